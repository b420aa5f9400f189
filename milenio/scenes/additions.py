"""The game as the window plays it: the manual's, with all that the Z80 game has no room for.

This is the one place where those additions join the game. No shared scene asks which of the two it is in.
"""

from collections.abc import Callable
from functools import partial

from milenio.game import journey
from milenio.game.chances import gift_buys
from milenio.game.match import Match, Seat
from milenio.game.remarks import remark
from milenio.keys import Key
from milenio.rules import events
from milenio.rules.choices import Choice, Move
from milenio.rules.events import Event
from milenio.rules.house import HouseRules
from milenio.rules.standings import distances
from milenio.rules.state import Phase, State
from milenio.rules.values import LONGEST_MOVE, MONTHS
from milenio.scenes import (
    board,
    chests,
    ending,
    finale,
    house_rules,
    naming,
    offers,
    overlays,
    prizes,
    race,
    recap,
    saved_games,
    scenery,
    setup,
    winner,
    year,
)
from milenio.scenes.flow import Game, Session
from milenio.scenes.ui import MOMENT, Ui
from milenio.script import Script

_TOPICS = {Phase.GIFTS: "chests", Phase.TALKS: "talks", Phase.HATS: "talks", Phase.TUNNEL: "tunnel"}
"""What is explained before a person's first choice in a phase."""
_ROUTINE = (Phase.MOVE, Phase.DRAW, Phase.GIFTS)
"""The parts of a computer's turn that are hurried. Talks, the tunnel and the final draws keep a person's pace."""


def _topic(state: State) -> str | None:
    """Return what a person should know before this choice. The toll is explained once a move can reach it."""
    if state.phase is Phase.MOVE and state.player.month + LONGEST_MOVE > MONTHS:
        return "toll"
    return _TOPICS.get(state.phase)


class WindowGame(Game):
    def __init__(self, ui: Ui, session: Session, complain: Callable[[str], None]) -> None:
        super().__init__(ui, session)
        self._complain = complain
        ui.paint_skyline = partial(scenery.band, ui)
        self.questions[Phase.GIFTS] = partial(chests.ask_gift, weigh=lambda *gift: gift_buys(ui.assets, *gift))
        self._warned = False
        self._years_read: set[int] = set()
        """The years whose paper has been shown in this game."""
        self._turn_start: State | None = None
        self._happened: list[Event] = []
        """Since the turn began."""

    def _reset(self) -> None:
        super()._reset()
        ui = self.ui
        ui.overlays = {Key.HELP: partial(overlays.help_pages, ui)}
        ui.hurried = ui.canvas.plain_border = self._warned = False
        ui.music(None)

    # The ways to come by a match.

    def _set_up(self) -> Script[tuple[list[Seat], HouseRules]]:
        ui, session = self.ui, self.session
        known = [tally.name for tally in session.save_file.wins.tallies()]
        seats = yield from setup.show(ui, partial(naming.ask, known=known, attended=session.attended))
        house = HouseRules(session.short)
        return seats, (yield from ui.redrawn(partial(house_rules.ask, ui, seats, house))) if session.attended else house

    def go_on(self, match: Match) -> Script[Match]:
        yield from ()
        self.ui.scene, self.ui.told = None, self.ui.text("desktop.resumed")
        return match

    def _from_title(self) -> Script[Match]:
        session = self.session._replace(resume=self.session.resume and not self._number)
        if kept := (yield from self.ui.redrawn(partial(saved_games.at_title, self.ui, session, self._complain))):
            return (yield from self.go_on(Match.resume(kept, session.save_file)))
        return (yield from self.new_match())

    # Playing it.

    def _begin_turn(self, match: Match) -> None:
        """The border stays black while computers play, or it would flash from colour to colour."""
        self._turn_start, self._happened = match.state, []
        self.ui.canvas.plain_border = bool(match.kinds[match.state.turn])

    def _choice(self, match: Match) -> Script[Choice]:
        ui, state = self.ui, match.state
        if match.save_failure and not self._warned:
            ui.told, ui.scene = f"{ui.text('desktop.save_failed')}.", None
            self._complain(match.save_failure)
        self._warned, is_computer = bool(match.save_failure), bool(match.kinds[state.chooser])
        ui.hurried = is_computer and state.phase in _ROUTINE
        if not is_computer and (topic := _topic(state)) and match.first_time(topic):
            yield from ui.overlay(partial(overlays.explanation, ui, topic, state.player))
        if self.session.attended and not is_computer and state.phase is Phase.MOVE and state.player.month == MONTHS:
            board.show(ui, state.players, state.turn)  # From December, every move leads to the toll.
            yield from ui.pause(MOMENT)
            return Move(1)
        with ui.offering(tuple if is_computer else partial(offers.in_phase, ui, state.phase)):
            return (yield from super()._choice(match))

    def _hand_over(self, match: Match, event: events.TurnBegan) -> Script[None]:
        """Show the race between two turns, with what a computer did in the one that has ended."""
        ui, start = self.ui, self._turn_start
        assert start
        pages = recap.pages(recap.Turn(start.player, self._happened), ui.assets) if match.kinds[start.turn] else []
        said = remark(match, start.player, self._happened, ui.assets)
        ui.hurried = False
        self._begin_turn(match)
        yield from race.between_turns(ui, match, distances(start), pages, said)
        if len(match.rounds) == 1 and not match.kinds[event.seat] and event.player.year not in self._years_read:
            yield from self._front_page(match, event.seat)
        board.show(ui, event.players, event.seat)

    def _show(self, match: Match, event: Event, before: State) -> Script[None]:
        ui = self.ui
        if not isinstance(event, events.TurnBegan):
            self._happened.append(event)
        match event:
            case events.TurnBegan():
                yield from self._hand_over(match, event)
            case events.FinalDraws():
                ui.hurried = ui.skipping = False
                match.untold = before._replace(players=event.players)
                yield from finale.draws(ui, event, not match.kinds[event.seat])
                match.untold = None
            case events.TalksEnded():
                yield from prizes.found(ui, event, before.players[event.finder])
            case _ if not isinstance(event, events.Won):
                yield from super()._show(match, event, before)
        has_risen = journey.rank(event.players[before.turn]) > journey.rank(before.player)
        if has_risen and isinstance(event, events.RunEnded | events.TunnelStopped) and not match.kinds[before.turn]:
            yield from ui.redrawn(partial(year.promotion, ui, match.state, before.turn))

    def _front_page(self, match: Match, seat: int) -> Script[None]:
        self._years_read.add(match.state.players[seat].year)
        yield from self.ui.redrawn(partial(year.front_page, self.ui, match.state, seat, match.edition))

    def _step(self, match: Match) -> Script[None]:
        seat, year_before = match.state.turn, match.state.player.year
        yield from super()._step(match)
        if match.state.players[seat].year != year_before and not match.kinds[seat]:
            yield from self._front_page(match, seat)

    def _play(self, match: Match) -> Script[Match | None]:
        ui = self.ui
        ui.overlays[Key.TABLE] = partial(race.scores, ui, match)
        self._years_read = set()
        if match.state.phase is not Phase.OVER:
            ui.music("desktop.play")
            self._begin_turn(match)
            if not all(match.kinds):
                yield from self._front_page(match, match.state.turn)
        yield from super()._play(match)
        ui.music(None)
        tallies = match.save_file.wins.tallies()
        for problem in (*match.save_file.wins.problems, *filter(None, [match.save_failure])):
            self._complain(problem)
        yield from finale.chimes(ui, match.state.player.name)
        yield from winner.celebrate(ui, events.Won(match.state.turn, match.state.players))
        is_rematch = yield from ui.redrawn(ending.Ending(ui, match, tallies).show)
        match.save_file.finished = None
        if not is_rematch:
            return None
        ui.told = ui.text("begin")
        return match.rematch(self._seed() + 1)  # The seed of the game after this one.
