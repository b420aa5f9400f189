"""The whole game: title, set-up, and then a choice and its events, over and over."""

from collections.abc import Callable
from itertools import count
from random import Random
from typing import NamedTuple

from milenio.keys import Key
from milenio.match import Match
from milenio.narration import story
from milenio.rules import events
from milenio.rules.choices import Choice
from milenio.rules.events import Event
from milenio.rules.state import Phase, State
from milenio.scenes import board, chests, overlays, setup, talks, title, toll, tunnel, winner, year
from milenio.scenes.ui import Restart, Ui
from milenio.script import Script
from milenio.storage.saves import Saved, SaveFile

_QUESTIONS: dict[Phase, Callable[[Ui, State, Choice | None], Script[Choice]]] = {
    Phase.MOVE: board.ask_move,
    Phase.DRAW: board.ask_draw,
    Phase.GIFTS: chests.ask_gift,
    Phase.TALKS: talks.ask_talks,
    Phase.HATS: talks.ask_hat,
    Phase.TUNNEL: tunnel.ask_stop,
}
"""Each is given a computer player's choice to act out, or None to ask a person."""


def _show(ui: Ui, event: Event, before: State) -> Script[None]:
    match event:
        case events.TurnBegan():
            yield from board.turn_began(ui, event)
        case events.Moved():
            yield from board.moved(ui, event)
        case events.BallDrawn():
            yield from board.ball_drawn(ui, event, before.white)
        case events.RunEnded():
            yield from board.run_ended(ui, event)
        case events.TollAsked():
            yield from toll.asked(ui, event)
        case events.Donated():
            yield from chests.donated(ui, event)
        case events.FinalDraws():
            yield from chests.final_draws(ui, event)
        case events.HatWasEmpty() | events.TalksEnded():
            yield from talks.lifted(ui, event)
        case events.TunnelStopped():
            yield from tunnel.stopped(ui, event)
        case events.Won():
            yield from winner.show(ui, event)
        case _:
            ui.tell(story(event, ui.assets))


class Session(NamedTuple):
    """How the game is to start."""

    save_file: SaveFile
    seed: int | None = None
    resume: bool = False


class Game:
    """The game on the machine that is switched on."""

    def __init__(self, ui: Ui, session: Session, complain: Callable[[str], None]) -> None:
        self.ui, self.session, self._complain = ui, session, complain
        self.match: Match | None = None

    def _saved(self) -> tuple[Saved | None, str]:
        """The saved game, if there is one, and what to say of any that cannot be read."""
        save_file = self.session.save_file
        saved = save_file.load()
        for problem in save_file.problems:
            self._complain(problem)
        return saved, self.ui.text("desktop.save_damaged") if save_file.problems else ""

    def _begin(self, number: int) -> Script[Match]:
        ui, (save_file, seed, resume) = self.ui, self.session
        saved, notice = self._saved()
        if (saved and resume and not number) or ((yield from title.show(ui, saved is not None, notice)) and saved):
            assert saved
            ui.told = ui.text("desktop.resumed")
            return Match(saved, save_file)
        seats = yield from setup.show(ui)
        ui.told = ui.text("begin")
        return Match.begin(seats, Random().getrandbits(32) if seed is None else seed + number, save_file)

    def _play(self, match: Match) -> Script[None]:
        ui, warned = self.ui, False
        ui.overlays[Key.TABLE] = lambda: overlays.scores(ui, match.state)
        ui.music("desktop.play")
        if ui.extras:
            yield from year.show(ui, match.state.player, bool(match.kinds[match.state.turn]))
        while match.state.phase is not Phase.OVER:
            if match.save_failure and not warned:
                ui.told = f"{ui.text('desktop.save_failed')}."
                self._complain(match.save_failure)
                ui.scene = None
            warned, before = bool(match.save_failure), match.state
            ui.is_computer = bool(match.kinds[before.turn])
            choice = yield from _QUESTIONS[before.phase](ui, before, match.computer_choice())
            for event in match.advance(choice):
                yield from _show(ui, event, before)
            if ui.extras and (player := match.state.players[before.turn]).year != before.player.year:
                yield from year.show(ui, player, bool(match.kinds[before.turn]))

    def run(self) -> Script[None]:
        ui = self.ui
        for number in count():
            ui.overlays, self.match = {Key.HELP: lambda: overlays.help_pages(ui)}, None
            ui.is_computer = False
            ui.music(None)
            try:
                self.match = yield from self._begin(number)
                yield from self._play(self.match)
            except Restart:
                continue
