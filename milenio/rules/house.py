"""Our house rules, which are not in the manual. They change only where the players start."""

from typing import NamedTuple

from milenio.rules.state import Counter, Player, State, triple

SHORT_YEAR, SHORT_CHESTS, SHORT_STAR = 1997, 5, 5
"""Where a short game starts. It takes a third of the moves, and skill still wins it (docs/measurements.md)."""
HEAD_YEARS, HEAD_CHESTS, HEAD_STAR, HEAD_POINTS = 1, 2, 2, 2
"""What a head start adds. The points pay the first toll, whatever it asks."""
_MINUTES_EACH = {False: 10, True: 4}
"""A full game and a short one take about this long for each player (docs/measurements.md)."""


class HouseRules(NamedTuple):
    short: bool = False
    head_starts: frozenset[int] = frozenset()
    """The seats that have one."""


MANUAL = HouseRules()


def minutes(players: int, is_short: bool) -> int:
    """Return about how long a game takes."""
    return players * _MINUTES_EACH[is_short]


def starting_whites(house: HouseRules, seat: int) -> int:
    """Return how many white balls a seat's three chests start with."""
    return len(Counter) * (SHORT_CHESTS * house.short + HEAD_CHESTS * (seat in house.head_starts))


def _ahead(player: Player) -> Player:
    return player._replace(
        year=player.year + HEAD_YEARS,
        chests=triple(white + HEAD_CHESTS for white in player.chests),
        star=player.star + HEAD_STAR,
        counters=(HEAD_POINTS, HEAD_POINTS, HEAD_POINTS),
    )


def applied(house: HouseRules, state: State) -> State:
    """Return a new game with its players where the house rules put them."""
    players = list(state.players)
    if house.short:
        chests = SHORT_CHESTS, SHORT_CHESTS, SHORT_CHESTS
        players = [player._replace(year=SHORT_YEAR, chests=chests, star=SHORT_STAR) for player in players]
    for seat in house.head_starts:
        players[seat] = _ahead(players[seat])
    return state._replace(players=tuple(players))
