"""Compute the expert's table by value iteration: python scripts/solve_expert.py [FILE]

It solves the game of one player who wants to win in the fewest turns. To keep that small, every square's symbol
is drawn afresh, a player who jumps over the tunnel knows it, and talks are a steady chance of a dove.
"""

import sys
from itertools import combinations_with_replacement
from math import prod
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from milenio.players import expert_table as table
from milenio.players.expert_odds import FINDS, TOLLS, WHITE_CHANCES, tunnel_chances
from milenio.rules import values
from milenio.rules.choices import Exit
from milenio.rules.engine import TUNNEL_YEARS
from milenio.rules.state import Counter, Triple, triple
from milenio.rules.values import BALLS, FIRST_YEAR, LAST_YEAR, MAX_STAR, MONTHS

Turns = NDArray[np.float32]
"""Turns left to win. The last two axes are the Star and the holding."""
Index = NDArray[np.intp]

SWEEPS = 30
"""By then a sweep changes no value by as much as the table can store."""
DOVE = 2 * FINDS / MONTHS
"""The chance of a dove at each landing: from the player's own talks, and as much again from the rivals'."""
FRESH, BLACK, WHITE = map(table.RUNS.index, (None, False, True))
GONE, AHEAD = 0, 1
SINGLE = [triple(int(counter is other) for other in Counter) for counter in Counter]


def with_stars(turns: Turns, change: int) -> Turns:
    return turns.take(np.clip(np.arange(MAX_STAR + 1) + change, 0, MAX_STAR), axis=-2)


def at(turns: Turns, holdings: Index) -> Turns:
    return turns.take(holdings, axis=-1)


class Year:
    """One year's holdings, where each event takes them, and the turns left from each place."""

    def __init__(self, year: int) -> None:
        self.year = year
        threes = combinations_with_replacement(table.stocks(year), len(Counter))
        pairs = [tuple(map(triple, zip(*three, strict=True))) for three in threes]
        pairs.sort(key=lambda pair: table.holding(year, *pair))
        self.counters, self.chests = np.array(pairs).transpose(1, 0, 2)
        self.whites = [self.after(values.WHITE_POINTS * np.array(one)) for one in SINGLE]
        self.dove = self.after(values.DOVE_POINTS)
        self.tolls = [(chance, self.after(-np.array(asked)), self.can_pay(asked)) for asked, chance in TOLLS.items()]
        self.gifts = [self.gift(one) for one in SINGLE]
        self.jumps = {to: self.after(0, to) for to in table.YEARS if to - year in TUNNEL_YEARS.values()}
        self.turns: Turns = np.zeros((MONTHS + 1, 2, len(table.RUNS), MAX_STAR + 1, len(pairs)), np.float32)

    def after(self, gain: ArrayLike, year: int | None = None, given: ArrayLike = 0) -> Index:
        """Each holding's number, in this year or another, once its counters and chests have changed."""
        counters, chests = np.maximum(self.counters + gain, 0).tolist(), (self.chests + given).tolist()
        return np.array([table.holding(year or self.year, *pair) for pair in zip(counters, chests, strict=True)])

    def can_pay(self, asked: Triple) -> NDArray[np.bool_]:
        return np.asarray((self.counters >= asked).all(axis=1))

    def gift(self, points: Triple) -> Index:
        given = np.minimum(np.minimum(self.counters, BALLS - self.chests), points)
        return self.after(-given, given=given)

    def last_gifts(self) -> Turns:
        """Rules 25 and 26, with the best gift, found one point at a time."""
        wins = np.outer(np.arange(MAX_STAR + 1) / BALLS, (self.chests / BALLS).prod(axis=1)).astype(np.float32)
        turns: Turns = (1 - wins) * (1 + self.turns[0, GONE, FRESH])
        for _ in range(len(Counter) * table.MOST_HELD):
            turns = np.minimum.reduce([turns, *(at(turns, gift) for gift in self.gifts)])
        return turns

    def year_end(self, years: "dict[int, Year]") -> Turns:
        """Rules 15 to 19, by run."""
        unpaid = 1 + self.turns[0, GONE, FRESH]
        if self.year == LAST_YEAR:
            paid = np.stack([self.last_gifts()] * len(table.RUNS))
            allowed = np.arange(MAX_STAR + 1)[:, None] >= values.STAR_TO_LEAVE
        else:
            paid = at(years[self.year + 1].turns[0, AHEAD], self.jumps[self.year + 1])
            allowed = np.array(True)
        turns = np.zeros_like(paid)
        for chance, left, can_pay in self.tolls:
            turns += chance * np.where(can_pay & allowed, at(paid, left), unpaid)
        return turns

    def square(self, then: Turns) -> Turns:
        """Rules 10 to 12, by run, given the turns left from the same month."""
        ended = 1 + then[FRESH]
        turns = np.zeros_like(then)
        for run in (FRESH, BLACK, WHITE):
            black = with_stars(ended, -1) if run == BLACK else then[BLACK]
            white = with_stars(ended, 1) if run == WHITE else then[WHITE]
            for gained in self.whites:
                edge = at(white, gained) - black
                for chance in WHITE_CHANCES:
                    turns[run] += np.minimum(black + chance * edge, ended)
        turns /= len(self.whites) * len(WHITE_CHANCES)
        turns += DOVE * (at(turns, self.dove) - turns)
        return turns

    def tunnel(self, square: Turns, years: "dict[int, Year]") -> Turns:
        """Rules 23 and 24, with the best aim."""
        exits = []
        for way, jump in TUNNEL_YEARS.items():
            year = min(max(self.year + jump, FIRST_YEAR), LAST_YEAR)
            if year == self.year:
                exits.append(with_stars(square, values.TUNNEL_STARS * (way is Exit.STARS)))
            else:
                exits.append(at(years[year].turns[0, AHEAD if jump > 0 else GONE], self.jumps[year]))
        hit, miss = tunnel_chances()
        turns: Turns = (hit - miss) * np.minimum.reduce(exits) + miss * np.add.reduce(exits)
        return turns

    def improve(self, years: "dict[int, Year]") -> None:
        """Rule 9: the best move from each month, December first."""
        year_end = self.year_end(years)
        landings: dict[int, tuple[Turns, Turns, Turns]] = {}
        for month in range(MONTHS, -1, -1):
            best = self.turns[month]
            best[:] = year_end if month + values.LONGEST_MOVE > MONTHS else np.inf
            for to in range(month + 1, min(month + values.LONGEST_MOVE, MONTHS) + 1):
                gone, ahead, tunnel = landings[to]
                hopeful = ((to - month - 1) * gone + tunnel + (MONTHS - to) * ahead) / (MONTHS - month)
                np.minimum(best, np.stack([gone, hopeful]), out=best)
            if month:
                gone = self.square(best[GONE])
                landings[month] = gone, self.square(best[AHEAD]), self.tunnel(gone, years)

    def factors(self) -> bytes:
        """The nearest matrix of the table's rank, as `expert_table` reads it."""
        matrix = self.turns.transpose(0, 2, 3, 1, 4).reshape(prod(table.PLACES), -1).astype(np.float64)
        places = np.linalg.eigh(matrix @ matrix.T).eigenvectors[:, -table.RANK :]
        places *= np.sign(places[0])
        holdings = matrix.T @ places
        balance = np.sqrt(abs(holdings).max(axis=0) / abs(places).max(axis=0))
        vectors = np.rint(np.vstack([places * balance, holdings / balance]) * table.SCALE)
        assert abs(vectors).max() <= np.iinfo(np.int16).max
        return bytes(vectors.astype("<i2").tobytes())


def solve() -> list[Year]:
    """A failed toll and the tunnel lead backwards, so one sweep from the last year is not enough."""
    years = {year: Year(year) for year in table.YEARS}
    for _ in range(SWEEPS):
        for year in reversed(years.values()):
            year.improve(years)
    return list(years.values())


if __name__ == "__main__":
    path = Path(sys.argv[1]) if len(sys.argv) > 1 else table.PATH
    path.write_bytes(b"".join(year.factors() for year in solve()))
