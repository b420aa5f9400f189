"""The whole game: title, set-up, and then a choice and its events, over and over."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from random import Random
from typing import NamedTuple

from milenio import journey
from milenio.keys import Key
from milenio.match import Match, Seat
from milenio.narration import story
from milenio.rules import events
from milenio.rules.choices import Choice
from milenio.rules.events import Event
from milenio.rules.state import Phase, State
from milenio.scenes import (
    board,
    chests,
    ending,
    lists,
    naming,
    offers,
    overlays,
    recap,
    setup,
    talks,
    title,
    toll,
    tunnel,
    winner,
    year,
)
from milenio.scenes.ui import GLANCE, Restart, Ui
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
_TOPICS = {Phase.GIFTS: "chests", Phase.TALKS: "talks", Phase.HATS: "talks", Phase.TUNNEL: "tunnel"}
"""What is explained before a person's first choice in a phase."""
_SUMMARY_TICKS = GLANCE * 5 // 6
"""For which a computer's summary is up before another computer plays. Before a person, it stays until they move."""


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


class _Decided(Exception):
    """The title is left by one of the window's own ways. Its argument is whether the saved game goes on."""


class Session(NamedTuple):
    """How the game is to start."""

    save_file: SaveFile
    seed: int | None = None
    resume: bool = False
    attended: bool = False
    """No script is typing, so the title may ask before replacing a saved game, and ENTER may take a name."""


class Game:
    """The game on the machine that is switched on."""

    def __init__(self, ui: Ui, session: Session, complain: Callable[[str], None]) -> None:
        self.ui, self.session, self._complain = ui, session, complain
        self.match: Match | None = None
        self._number = 0
        """Of the game in hand, from 0. It is added to the seed."""
        self._running = self._warned = False

    def _saved(self) -> tuple[Saved | None, str]:
        """Return the saved game, if there is one, and what to say of any that cannot be read."""
        save_file = self.session.save_file
        saved = save_file.load()
        for problem in save_file.problems:
            self._complain(problem)
        return saved, self.ui.text("desktop.save_damaged") if save_file.problems else ""

    @property
    def next_seed(self) -> int | None:
        return None if self.session.seed is None else self.session.seed + self._number

    def _deal(self, seats: Iterable[Seat], explained: frozenset[str] = frozenset()) -> Match:
        seed = Random().getrandbits(32) if self.next_seed is None else self.next_seed
        self.ui.told = self.ui.text("begin")
        return Match.begin(seats, seed, self.session.save_file, explained)

    # The ways to come by a match.

    def new_match(self) -> Script[Match]:
        ui, self.match = self.ui, None
        known = [tally.name for tally in self.session.save_file.wins.tallies()]
        ask_name = partial(naming.ask, known=known, attended=self.session.attended)
        return self._deal((yield from setup.show(ui, ask_name if ui.extras else None)))

    def rematch(self) -> Script[Match]:
        assert self.match
        yield from ()
        return self._deal(self.match.seats, self.match.explained)

    def go_on(self, match: Match) -> Script[Match]:
        yield from ()
        self.ui.canvas.set_palette("board")  # The machine may have shown nothing yet.
        self.ui.told = self.ui.text("desktop.resumed")
        return match

    def _title(self, saved: Saved | None, notice: str) -> Script[bool]:
        """Returns whether the saved game is to go on."""
        ui = self.ui

        def ask() -> Script[None]:
            if (yield from lists.confirm(ui, "menu.throw_away")):
                raise _Decided(False)

        def go_on() -> Script[None]:
            raise _Decided(True)

        if not (saved and ui.extras):
            return (yield from title.show(ui, saved is not None, notice))
        usual = ui.overlays
        ui.overlays = usual | {offers.NEW_BY_MOUSE: ask}
        if self.session.attended:
            ui.overlays |= {" ": ask, Key.ENTER: go_on}
        try:
            with ui.offering(partial(offers.at_title, ui, saved.state, notice)):
                return (yield from title.show(ui, True, notice))
        except _Decided as decided:
            ui.sound("click")
            return bool(decided.args[0])
        finally:
            ui.overlays, ui.scene = usual, None

    def _from_title(self) -> Script[Match]:
        self.match = None
        saved, notice = self._saved()
        at_once = self.session.resume and not self._number
        if (saved and at_once) or ((yield from self.ui.redrawn(partial(self._title, saved, notice))) and saved):
            assert saved
            return (yield from self.go_on(Match(saved, self.session.save_file)))
        return (yield from self.new_match())

    # Playing it.

    def _explain(self, match: Match, topic: str | None) -> Script[None]:
        if topic and self.ui.extras and match.first_time(topic):
            yield from self.ui.overlay(partial(overlays.explanation, self.ui, topic))

    def _choice(self, match: Match) -> Script[Choice]:
        ui, state, planned = self.ui, match.state, match.computer_choice()
        ui.is_computer = bool(planned and match.kinds[state.turn])
        if not planned:
            yield from self._explain(match, _TOPICS.get(state.phase))
        with ui.offering(partial(offers.in_phase, ui, state.phase)):
            return (yield from ui.redrawn(partial(_QUESTIONS[state.phase], ui, state, planned)))

    def _hand_over(self, match: Match, event: events.TurnBegan, turns: list[recap.Turn], before: State) -> Script[None]:
        """`turns` are those that computers have played since a person's, the one that is ending included."""
        ui, to_computer = self.ui, bool(match.kinds[event.seat])
        if turns and ui.extras:
            ui.tell(recap.summary(turns[-1:] if to_computer else turns, ui.assets))
            if to_computer:
                ui.is_computer = False
                yield from ui.pause(_SUMMARY_TICKS)
        ui.begin_turn(to_computer)
        yield from _show(ui, event, before)

    def _turn(self, match: Match, turns: list[recap.Turn]) -> Script[None]:
        """One player's turn, or what is left of it."""
        ui, seat = self.ui, match.state.turn
        is_computer, turn = bool(match.kinds[seat]), recap.Turn(match.state.player, [])
        turns[:] = [*turns[1 - len(match.kinds) :], turn] if is_computer else []
        while match.state.turn == seat and match.state.phase is not Phase.OVER:
            if match.save_failure and not self._warned:
                ui.told = f"{ui.text('desktop.save_failed')}."
                self._complain(match.save_failure)
                ui.scene = None
            self._warned, before = bool(match.save_failure), match.state
            choice = yield from self._choice(match)
            happened = match.advance(choice)
            turn.happened.extend(happened)
            ui.is_computer &= not any(isinstance(event, events.Won) for event in happened)  # A win is worth watching.
            for event in happened:
                if isinstance(event, events.TollAsked) and not is_computer:
                    yield from self._explain(match, "toll")
                if isinstance(event, events.TurnBegan):
                    yield from self._hand_over(match, event, turns, before)
                elif not (isinstance(event, events.Won) and ui.extras):
                    yield from _show(ui, event, before)
                has_risen = journey.rank(event.players[seat]) > journey.rank(before.player)
                if has_risen and isinstance(event, events.RunEnded | events.TunnelStopped) and not is_computer:
                    yield from ui.redrawn(partial(year.promotion, ui, match.state, seat)) if ui.extras else ()
            if ui.extras and not is_computer and match.state.players[seat].year != before.player.year:
                yield from ui.redrawn(partial(year.front_page, ui, match.state, seat))

    def _play(self, match: Match) -> Script[bool]:
        """Returns whether a rematch is wanted."""
        ui, self._warned = self.ui, False
        ui.overlays[Key.TABLE] = lambda: overlays.scores(ui, match.state)
        turns: list[recap.Turn] = []
        if match.state.phase is not Phase.OVER:
            ui.music("desktop.play")
            ui.begin_turn(bool(match.kinds[match.state.turn]))
            if ui.extras and not all(match.kinds):
                yield from ui.redrawn(partial(year.front_page, ui, match.state, match.state.turn))
        while match.state.phase is not Phase.OVER:
            yield from self._turn(match, turns)
        ui.music(None)
        if not ui.extras:
            return False
        tallies = match.save_file.wins.tallies()
        for problem in (*match.save_file.wins.problems, *filter(None, [match.save_failure])):
            self._complain(problem)
        yield from winner.celebrate(ui, events.Won(match.state.turn, match.state.players))
        return (yield from ui.redrawn(ending.Ending(ui, match, tallies).show))

    def run(self, begin: Callable[[], Script[Match]] | None = None) -> Script[None]:
        """Game after game. `begin` is the way to the first, if that is not the title."""
        ui = self.ui
        self._number += self._running
        self._running = True
        while True:
            ui.overlays, ui.scene, ui.skipping = {Key.HELP: lambda: overlays.help_pages(ui)}, None, False
            ui.begin_turn(is_computer=False)
            ui.music(None)
            start, begin = begin or self._from_title, None
            with suppress(Restart):
                self.match = yield from start()
                begin = self.rematch if (yield from self._play(self.match)) else None
            self._number += 1
