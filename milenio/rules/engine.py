"""A state and a choice give the next state and its events. The rule numbers are those of docs/how-to-play.md."""

from collections.abc import Sequence
from typing import Any

from milenio.rules import events, values
from milenio.rules.choices import Choice, Decline, Draw, Exit, Give, Lift, Move, Stop, Talk, WalkAway, legal_choices
from milenio.rules.events import Event
from milenio.rules.generator import RandomGenerator, seed_state
from milenio.rules.state import Calendar, Counter, Mode, Phase, Player, State, Talks, Triple, triple

TUNNEL_YEARS = {Exit.FORWARD1: 1, Exit.FORWARD2: 2, Exit.STARS: 0, Exit.BACK: -1}  # Rule 23


class RuleError(ValueError):
    """A set-up or a choice that the rules do not allow."""


def is_name(name: str) -> bool:
    """Return whether a player may have this name: rules 1 and 2."""
    return 0 < len(name) <= values.NAME_LENGTH and all(letter in values.NAME_LETTERS for letter in name)


def new_game(entries: Sequence[tuple[str, int]], seed: int) -> State:
    """Return the state before the first move: rules 1 to 4. An entry is a name and a profession, counted from 0."""
    players = tuple(Player(name.upper(), profession) for name, profession in entries)
    if not values.MIN_PLAYERS <= len(players) <= values.MAX_PLAYERS:
        raise RuleError(f"a game takes {values.MIN_PLAYERS} to {values.MAX_PLAYERS} players, not {len(players)}")
    for seat, player in enumerate(players):
        if not is_name(player.name):
            raise RuleError(f"a name is 1 to {values.NAME_LENGTH} letters, not {player.name!r}")
        if any(player.name == other.name for other in players[:seat]):
            raise RuleError(f"two players are named {player.name}")
        if player.profession not in range(values.PROFESSIONS):
            raise RuleError(f"there is no profession {player.profession}")
    return State(players, seed_state(seed))


def step(state: State, choice: Choice) -> tuple[State, list[Event]]:
    """Return the state after one choice, and the events on the way. Raises `RuleError` if the choice is not legal."""
    if choice not in legal_choices(state):
        raise RuleError(f"{choice} is not allowed in the {state.phase} phase")
    play = _Play(state)
    match choice:
        case Move(months):
            play.move(months)
        case Talk(rival, mode):
            play.begin_talks(rival, mode)
        case WalkAway():
            play.tell(events.WalkedAway)
            play.show_odds()
        case Lift(hat):
            play.lift(hat)
        case Stop(way):
            play.leave_tunnel(way)
        case Draw():
            play.draw_ball()
        case Decline():
            play.tell(events.Declined)
            play.end_turn()
        case Give(points):
            play.give(points)
    return play.state._replace(random_state=play.generator.state), play.events


def _shuffled_calendar(generator: RandomGenerator) -> Calendar:
    """Return a new year's calendar: rules 5 to 7."""
    symbols = [Counter(month % len(Counter)) for month in range(values.MONTHS)]
    for last in range(values.MONTHS - 1, 0, -1):
        other = generator.below(last + 1)
        symbols[last], symbols[other] = symbols[other], symbols[last]
    talks = generator.below(values.MONTHS)
    tunnel = (talks + 1 + generator.below(values.MONTHS - 1)) % values.MONTHS
    return Calendar(tuple(symbols), talks + 1, tunnel + 1)


def _draw_toll(generator: RandomGenerator) -> Triple:
    """Return the points that a toll asks of each counter: rule 15."""
    points = [generator.below(len(Counter)) for _ in range(values.TOLL_POINTS)]
    return triple(points.count(counter) for counter in Counter)


def _plus(first: Triple, second: Triple, sign: int = 1) -> Triple:
    return triple(a + sign * b for a, b in zip(first, second, strict=True))


class _Play:
    """The working copy of a game during one step."""

    def __init__(self, state: State) -> None:
        self.state = state
        self.generator = RandomGenerator(state.random_state)
        self.events: list[Event] = []

    def set(self, **changes: Any) -> None:
        self.state = self.state._replace(**changes)

    def change(self, seat: int | None = None, **changes: Any) -> None:
        """Change one player: the one in turn unless told."""
        players = list(self.state.players)
        seat = self.state.turn if seat is None else seat
        players[seat] = players[seat]._replace(**changes)
        self.set(players=tuple(players))

    def tell(self, event: type[Event], *details: object) -> None:
        self.events.append(event(self.state.turn, self.state.players, *details))

    def is_white(self, white_balls: int) -> bool:
        return self.generator.below(values.BALLS) < white_balls

    def add_stars(self, stars: int) -> int:
        """Rule 12. Returns the change that the limits allowed."""
        before = self.state.player.star
        self.change(star=min(max(before + stars, 0), values.MAX_STAR))
        return self.state.player.star - before

    def end_turn(self) -> None:
        """Rules 3 and 13."""
        self.set(turn=(self.state.turn + 1) % len(self.state.players), phase=Phase.MOVE, last_white=None, white=0)
        self.tell(events.TurnBegan)

    def move(self, months: int) -> None:
        """Rules 7 to 9, and 14."""
        player = self.state.player
        month = player.month + months
        if month > values.MONTHS:
            self.tell(events.Moved, months, player.month)
            self.ask_toll()
            return
        calendar = player.calendar or _shuffled_calendar(self.generator)
        calendars = list(player.calendars)
        calendars[player.year - values.FIRST_YEAR] = calendar._replace(visited=calendar.visited | {month})
        self.change(month=month, calendars=tuple(calendars))
        self.tell(events.Moved, months, player.month)
        if month in calendar.visited or month not in (calendar.talks, calendar.tunnel):
            self.show_odds()
        else:
            self.set(phase=Phase.TALKS if month == calendar.talks else Phase.TUNNEL)

    def show_odds(self) -> None:
        """Rule 10."""
        white = values.FEWEST_WHITE + self.generator.below(values.MOST_WHITE - values.FEWEST_WHITE + 1)
        self.set(phase=Phase.DRAW, white=white, talks=None)
        self.events.append(events.OddsShown.of(self.state))

    def draw_ball(self) -> None:
        """Rules 11 and 12."""
        white, square = self.is_white(self.state.white), self.state.player.revealed[self.state.player.month]
        if white:
            gain = triple(values.WHITE_POINTS * (counter == square) for counter in Counter)
            self.change(counters=_plus(self.state.player.counters, gain))
        ends_run = white == self.state.last_white
        self.tell(events.BallDrawn, square, white, ends_run)
        if ends_run:
            self.tell(events.RunEnded, white, self.add_stars(1 if white else -1))
            self.end_turn()
        else:
            self.set(phase=Phase.MOVE, last_white=white, white=0)

    def ask_toll(self) -> None:
        """Rules 15 to 17."""
        player, asked = self.state.player, _draw_toll(self.generator)
        left = _plus(player.counters, asked, -1)
        starless = player.year == values.LAST_YEAR and player.star < values.STAR_TO_LEAVE
        paid = min(left) >= 0 and not starless
        self.change(month=0, counters=left if paid else player.counters)
        self.tell(events.TollAsked, asked, paid, starless)
        if paid:
            self.set(phase=Phase.GIFTS)
        else:
            self.end_turn()

    def give(self, points: Triple) -> None:
        """Rules 18 and 19."""
        player = self.state.player
        self.change(counters=_plus(player.counters, points, -1), chests=_plus(player.chests, points))
        self.tell(events.Donated, points)
        if player.year == values.LAST_YEAR:
            self.final_draws()
        else:
            self.change(year=player.year + 1)
            self.set(phase=Phase.MOVE)

    def begin_talks(self, rival: int, mode: Mode) -> None:
        """Rules 20 and 22."""
        self.set(phase=Phase.HATS, talks=Talks(rival, mode, self.generator.below(values.HATS)))

    def lift(self, hat: int) -> None:
        """Rules 20 and 22."""
        talks, lifter = self.state.talks, self.state.chooser
        assert talks is not None
        if hat != talks.hidden:
            self.set(talks=talks._replace(lifted=(*talks.lifted, hat)))
            self.tell(events.HatWasEmpty, lifter, hat)
            return
        held = self.state.players[lifter].counters
        self.change(lifter, counters=triple(0 if talks.mode is Mode.WAR else n + values.DOVE_POINTS for n in held))
        self.tell(events.TalksEnded, talks.rival, talks.mode, lifter, hat)
        self.show_odds()

    def leave_tunnel(self, way: Exit) -> None:
        """Rules 7, 23 and 24."""
        before = self.state.player.year
        year = min(max(before + TUNNEL_YEARS[way], values.FIRST_YEAR), values.LAST_YEAR)
        stars = self.add_stars(values.TUNNEL_STARS) if way is Exit.STARS else 0
        if year != before:
            self.change(year=year, month=0)
            self.set(phase=Phase.MOVE)
        self.tell(events.TunnelStopped, way, year - before, stars)
        if year == before:
            self.show_odds()

    def final_draws(self) -> None:
        """Rules 25 and 26."""
        player = self.state.player
        chests = tuple(self.is_white(white_balls) for white_balls in player.chests)
        star = self.is_white(player.star) if all(chests) else None
        self.tell(events.FinalDraws, chests, star)
        if star:
            self.set(phase=Phase.OVER)
            self.tell(events.Won)
        else:
            self.end_turn()
