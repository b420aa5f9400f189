"""The odds that the expert and its solver share."""

from collections import Counter as Tally
from itertools import product

from milenio.players.view import AIM
from milenio.rules.choices import Exit
from milenio.rules.state import Counter, Triple, triple
from milenio.rules.values import BALLS, FEWEST_WHITE, HATS, MOST_WHITE, TOLL_POINTS

WHITE_CHANCES = tuple(white / BALLS for white in range(FEWEST_WHITE, MOST_WHITE + 1))
"""Rule 10: the odds that the robot may show, all as likely."""

_ASKED = [triple(map(points.count, Counter)) for points in product(Counter, repeat=TOLL_POINTS)]
TOLLS: dict[Triple, float] = {asked: ways / len(_ASKED) for asked, ways in Tally(_ASKED).items()}
"""Rule 15: each toll and its chance."""

FINDS = len(range(0, HATS, 2)) / HATS
"""Rule 22: the chance that who lifts first finds the missile or the dove."""


def tunnel_chances() -> tuple[float, float]:
    """Return the chance of the exit aimed at, and of each of the others."""
    return AIM, (1 - AIM) / (len(Exit) - 1)
