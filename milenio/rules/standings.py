"""How a game went: each player's figures, and the ranking. The window and the terminal show the same."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import prod
from operator import add
from typing import NamedTuple

from milenio.rules import events
from milenio.rules.house import HouseRules, starting_whites
from milenio.rules.state import Mode, Phase, Player, State, Triple
from milenio.rules.values import BALLS, FIRST_YEAR, LAST_YEAR, MONTHS, STAR_TO_LEAVE, TOLL_POINTS, WHITE_POINTS


class Figures(NamedTuple):
    """What happened to one player, as far as the state does not tell."""

    draws: int = 0
    """Balls that the robot drew."""
    whites: int = 0
    odds: int = 0
    """The white balls that he showed at those draws, added up."""
    doves: int = 0
    missiles: int = 0

    @property
    def expected(self) -> int:
        """The white balls that the odds promised, to the nearest one."""
        return (self.odds + BALLS // 2) // BALLS

    @property
    def luck(self) -> int:
        """White balls over those expected; below 0 for bad luck."""
        return self.whites - self.expected


def counted(figures: Sequence[Figures], before: State, happened: Iterable[events.Event]) -> tuple[Figures, ...]:
    """Return each seat's figures after the events of one choice, which was made in the state `before`."""
    after = list(figures)
    for event in happened:
        if isinstance(event, events.BallDrawn):
            own = after[event.seat]
            after[event.seat] = own._replace(
                draws=own.draws + 1, whites=own.whites + event.white, odds=own.odds + before.white
            )
        elif isinstance(event, events.TalksEnded):
            own, war = after[event.finder], event.mode is Mode.WAR
            after[event.finder] = own._replace(doves=own.doves + (not war), missiles=own.missiles + war)
    return tuple(after)


class Standing(NamedTuple):
    """One row of the ranking."""

    place: int
    """From 1. Players who are level share a place."""
    seat: int
    player: Player
    year: int
    """The year reached: 2000 for the winner, whose state stays in 1999."""
    figures: Figures
    given: int
    """Points given to the chests. The white balls that a house rule put there are no gift."""


def chance(player: Player, gift: Triple = (0, 0, 0)) -> float:
    """Return the chance of four white balls in the final draws. Nobody gets to them with less than one Star."""
    whites = (*map(add, player.chests, gift), max(player.star, STAR_TO_LEAVE))
    return prod(whites) / float(BALLS ** len(whites))


def can_win(player: Player) -> bool:
    """Return whether a player who is in 1999 could pay the toll and draw four white balls, in one turn."""
    spare = sum(player.counters) + WHITE_POINTS * (player.month < MONTHS) - player.chests.count(0)
    has_whites = player.star >= STAR_TO_LEAVE and all(map(add, player.chests, player.counters))
    return player.year == LAST_YEAR and has_whites and spare >= TOLL_POINTS


def year_reached(state: State, seat: int) -> int:
    return LAST_YEAR + 1 if state.phase is Phase.OVER and seat == state.turn else state.players[seat].year


FINISH = (LAST_YEAR + 1 - FIRST_YEAR) * MONTHS
"""The length of the race, in months."""


def distance(state: State, seat: int) -> int:
    """Return how many months a player has come since the start of 1987. Only the winner reaches `FINISH`."""
    year = year_reached(state, seat)
    return FINISH if year > LAST_YEAR else (year - FIRST_YEAR) * MONTHS + max(state.players[seat].month - 1, 0)


def distances(state: State) -> tuple[int, ...]:
    return tuple(distance(state, seat) for seat in range(len(state.players)))


def ranking(state: State, figures: Sequence[Figures], house: HouseRules) -> list[Standing]:
    """Return everyone, best first: by year, then by the chance in the final draws, points given, Star and month."""
    given = [sum(player.chests) - starting_whites(house, seat) for seat, player in enumerate(state.players)]

    def merit(seat: int) -> tuple[int, ...]:
        player = state.players[seat]
        return year_reached(state, seat), prod(player.chests) * player.star, given[seat], player.star, player.month

    seats, places = sorted(range(len(state.players)), key=merit, reverse=True), [1]
    for ahead, seat in pairwise(seats):
        places.append(places[-1] if merit(seat) == merit(ahead) else len(places) + 1)
    return [
        Standing(place, seat, state.players[seat], year_reached(state, seat), figures[seat], given[seat])
        for place, seat in zip(places, seats, strict=True)
    ]
