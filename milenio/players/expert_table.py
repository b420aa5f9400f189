"""How many more turns a position needs, on average, to win. scripts/solve_expert.py computes the table.

Each year is a matrix of places by holdings. With 23 million entries in all, each is stored as two thin
factors: an entry is the dot product of a place's vector and a holding's. Reading it does without numpy, whose
import would hold up the first decision.
"""

from functools import cache, lru_cache
from math import comb, prod
from operator import mul
from pathlib import Path
from struct import Struct

from milenio.rules.state import Triple
from milenio.rules.values import BALLS, FIRST_YEAR, LAST_YEAR, MAX_STAR, MONTHS

PATH = Path(__file__).with_name("expert_table.bin")
RANK = 16
"""Numbers in each vector. More would be closer to the solved table, and make the file larger in proportion."""
SCALE = 2048
"""The factors are 16-bit integers, in units of 1 / SCALE."""
VECTOR = Struct(f"<{RANK}h")

YEARS = range(FIRST_YEAR, LAST_YEAR + 1)
RUNS = (None, False, True)
"""The colour of the turn's last ball, as in `View.last_white`."""
PLACES = (MONTHS + 1, len(RUNS), MAX_STAR + 1, 2)
"""Month, run, Star, and whether the tunnel still lies ahead."""
MOST_POINTS = 15
"""More than this in one counter and its chest is next to useless."""
MOST_HELD = 3
"""In the last year, what is held above this counts as given already."""


def stock(year: int, held: int, chest: int) -> tuple[int, int]:
    """Return a counter and its chest, as finely as the table tells them apart.

    Only the sum matters until the last year, where failed draws leave points locked in the chests.
    """
    points = min(held + chest, MOST_POINTS)
    chest = min(max(chest, points - MOST_HELD), BALLS) if year == LAST_YEAR else 0
    return points - chest, chest


@cache
def stocks(year: int) -> dict[tuple[int, int], int]:
    """Return a number for each stock of the year."""
    found = {stock(year, held, chest) for held in range(MOST_POINTS + 1) for chest in range(BALLS + 1)}
    return {each: number for number, each in enumerate(sorted(found))}


def holding(year: int, counters: Triple, chests: Triple) -> int:
    """Return a number for three stocks in any order, since the rules treat the three counters alike."""
    numbers = stocks(year)
    low, middle, high = sorted(numbers[stock(year, *pair)] for pair in zip(counters, chests, strict=True))
    return low + comb(middle + 1, 2) + comb(high + 2, 3)


@cache
def _factors() -> dict[int, tuple[bytes, bytes]]:
    """Return the vectors of each year's places, and of its holdings."""
    with PATH.open("rb") as file:
        return {
            year: (file.read(prod(PLACES) * VECTOR.size), file.read(comb(len(stocks(year)) + 2, 3) * VECTOR.size))
            for year in YEARS
        }


@lru_cache(maxsize=4096)
def _holding_vector(year: int, counters: Triple, chests: Triple) -> tuple[int, ...]:
    return VECTOR.unpack_from(_factors()[year][1], holding(year, counters, chests) * VECTOR.size)


@lru_cache(maxsize=16384)
def _place_vector(year: int, month: int, run: bool | None, star: int, tunnel: float) -> tuple[float, ...]:
    places = _factors()[year][0]
    start = ((month * len(RUNS) + RUNS.index(run)) * (MAX_STAR + 1) + star) * 2 * VECTOR.size
    gone, ahead = VECTOR.unpack_from(places, start), VECTOR.unpack_from(places, start + VECTOR.size)
    return tuple((a + tunnel * (b - a)) / SCALE**2 for a, b in zip(gone, ahead, strict=True))


def turns_left(
    year: int, month: int, run: bool | None, star: int, tunnel: float, counters: Triple, chests: Triple
) -> float:
    """Return the expected turns to win, after this one, of a player about to move.

    `tunnel` is the chance of one ahead.
    """
    place = _place_vector(year, month, run, star, tunnel)
    turns: float = sum(map(mul, place, _holding_vector(year, counters, chests)))
    return turns
