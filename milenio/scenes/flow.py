"""The manual's game: title, set-up, and then a choice and its events, over and over.

The Z80 game matches this one pixel for pixel. Whatever the window adds to it is in `additions`.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from random import Random
from typing import NamedTuple

from milenio.game.match import Match, Seat
from milenio.game.narration import story
from milenio.rules import events
from milenio.rules.choices import Choice
from milenio.rules.events import Event
from milenio.rules.house import HouseRules
from milenio.rules.state import Phase, State
from milenio.scenes import board, chests, setup, talks, title, toll, tunnel, winner
from milenio.scenes.ui import Restart, Ui
from milenio.script import Script
from milenio.storage.saves import SaveFile

_QUESTIONS: dict[Phase, Callable[[Ui, State, Choice | None], Script[Choice]]] = {
    Phase.MOVE: board.ask_move,
    Phase.DRAW: board.ask_draw,
    Phase.GIFTS: chests.ask_gift,
    Phase.TALKS: talks.ask_talks,
    Phase.HATS: talks.ask_hat,
    Phase.TUNNEL: tunnel.ask_stop,
}
"""Each is given a computer player's choice to act out, or None to ask a person."""


class Session(NamedTuple):
    """How the game is to start."""

    save_file: SaveFile
    seed: int | None = None
    resume: bool = False
    attended: bool = False
    """No script is typing, so the set-up may offer the house rules, and ENTER may take a name or the saved game."""
    short: bool = False


class Game:
    """The game on the machine that is switched on."""

    def __init__(self, ui: Ui, session: Session) -> None:
        self.ui, self.session = ui, session
        self.match: Match | None = None
        self.questions = dict(_QUESTIONS)
        self._number = 0
        """Of the game in hand, from 0. It is added to the seed."""
        self._running = False

    @property
    def next_seed(self) -> int | None:
        return None if self.session.seed is None else self.session.seed + self._number

    def _seed(self) -> int:
        return Random().getrandbits(32) if self.next_seed is None else self.next_seed

    def _set_up(self) -> Script[tuple[list[Seat], HouseRules]]:
        return (yield from setup.show(self.ui)), HouseRules(self.session.short)

    def new_match(self) -> Script[Match]:
        self.match = None
        seats, house = yield from self._set_up()
        self.ui.told = self.ui.text("begin")
        return Match.begin(seats, self._seed(), self.session.save_file, house)

    def _from_title(self) -> Script[Match]:
        yield from self.ui.redrawn(partial(title.show, self.ui))
        return (yield from self.new_match())

    def _choice(self, match: Match) -> Script[Choice]:
        question = partial(self.questions[match.state.phase], self.ui, match.state, match.computer_choice())
        return (yield from self.ui.redrawn(question))

    def _show(self, match: Match, event: Event, before: State) -> Script[None]:
        """`before` is the state in which the choice was made."""
        ui = self.ui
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
                yield from toll.asked(ui, event, before.player)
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

    def _step(self, match: Match) -> Script[None]:
        """Ask for one choice, and show what comes of it."""
        before, choice = match.state, (yield from self._choice(match))
        for event in match.advance(choice):
            yield from self._show(match, event, before)

    def _play(self, match: Match) -> Script[Match | None]:
        """Play to the end, and return the match that is to follow at once, if any."""
        while match.state.phase is not Phase.OVER:
            yield from self._step(match)
        return None

    def _reset(self) -> None:
        """Forget whatever the last game left behind."""
        self.match, self.ui.scene, self.ui.skipping = None, None, False

    def run(self, begin: Callable[[], Script[Match]] | None = None) -> Script[None]:
        """Play game after game. `begin` is the way to the first, if that is not the title."""
        self._number += self._running
        self._running, following = True, None
        while True:
            self._reset()
            start, begin, match, following = begin or self._from_title, None, following, None
            with suppress(Restart):
                self.match = match or (yield from start())
                following = yield from self._play(self.match)
            self._number += 1
