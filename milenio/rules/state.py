"""A game at one moment, as plain immutable data."""

from collections.abc import Iterable
from enum import IntEnum, StrEnum
from typing import NamedTuple

from milenio.rules.values import FIRST_YEAR, LAST_YEAR

Triple = tuple[int, int, int]
"""Health, Money and Love, in that order."""


def triple(values: Iterable[int]) -> Triple:
    health, money, love = values
    return health, money, love


class Counter(IntEnum):
    HEALTH = 0
    MONEY = 1
    LOVE = 2


class Mode(StrEnum):
    WAR = "war"
    PEACE = "peace"


class Phase(StrEnum):
    """The choice that the game is waiting for."""

    MOVE = "move"
    TALKS = "talks"
    HATS = "hats"
    TUNNEL = "tunnel"
    DRAW = "draw"
    GIFTS = "gifts"
    OVER = "over"


class Calendar(NamedTuple):
    """One player's year. Months count from 1."""

    symbols: tuple[Counter, ...]
    talks: int
    tunnel: int
    visited: frozenset[int] = frozenset()
    """A visited month shows its symbol, and its talks or tunnel are used up."""


class Player(NamedTuple):
    name: str
    profession: int
    year: int = FIRST_YEAR
    month: int = 0
    counters: Triple = (0, 0, 0)
    star: int = 0
    chests: Triple = (0, 0, 0)
    calendars: tuple[Calendar | None, ...] = (None,) * (LAST_YEAR - FIRST_YEAR + 1)
    """One for each year, shuffled when the player first lands in it."""

    @property
    def calendar(self) -> Calendar | None:
        return self.calendars[self.year - FIRST_YEAR]

    @property
    def revealed(self) -> dict[int, Counter]:
        """The symbols that this year's calendar shows, by month."""
        calendar = self.calendar
        return {month: calendar.symbols[month - 1] for month in calendar.visited} if calendar else {}


class Talks(NamedTuple):
    rival: int
    mode: Mode
    hidden: int
    """The hat that hides the missile or the dove."""
    lifted: tuple[int, ...] = ()


class State(NamedTuple):
    players: tuple[Player, ...]
    random_state: int
    """The state of the game's random generator."""
    turn: int = 0
    phase: Phase = Phase.MOVE
    last_white: bool | None = None
    """The colour of the last ball of this turn, if there was one."""
    white: int = 0
    """How many white balls the robot shows, in the DRAW phase."""
    talks: Talks | None = None

    @property
    def player(self) -> Player:
        """The player in turn."""
        return self.players[self.turn]

    @property
    def chooser(self) -> int:
        """Who makes the next choice: the player in turn, except that every second hat is the rival's (rule 22)."""
        return self.talks.rival if self.talks and len(self.talks.lifted) % 2 else self.turn
