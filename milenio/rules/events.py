"""What a choice sets off. Each event happens to the player in turn, and carries the players as it leaves them."""

from dataclasses import dataclass

from milenio.rules.choices import Exit
from milenio.rules.state import Counter, Mode, Player, State, Triple


@dataclass(frozen=True)
class Event:
    seat: int
    players: tuple[Player, ...]

    @property
    def player(self) -> Player:
        return self.players[self.seat]


class TurnBegan(Event):
    pass


@dataclass(frozen=True)
class Moved(Event):
    months: int
    origin: int


class WalkedAway(Event):
    pass


@dataclass(frozen=True)
class HatWasEmpty(Event):
    lifter: int
    hat: int


@dataclass(frozen=True)
class TalksEnded(Event):
    rival: int
    mode: Mode
    finder: int
    hat: int


@dataclass(frozen=True)
class TunnelStopped(Event):
    exit: Exit
    years: int
    """Years really travelled and Stars really gained: a limit can cut them short."""
    stars: int


@dataclass(frozen=True)
class OddsShown(Event):
    counter: Counter
    white: int
    last_white: bool | None

    @classmethod
    def of(cls, state: State) -> "OddsShown":
        """For a game that waits in the DRAW phase."""
        return cls(state.turn, state.players, state.player.revealed[state.player.month], state.white, state.last_white)


class Declined(Event):
    pass


@dataclass(frozen=True)
class BallDrawn(Event):
    counter: Counter
    white: bool
    ends_run: bool


@dataclass(frozen=True)
class RunEnded(Event):
    """Two balls of one colour in a row."""

    white: bool
    stars: int
    """The change in the Star: 0 when it was already at its limit."""


@dataclass(frozen=True)
class TollAsked(Event):
    asked: Triple
    paid: bool
    starless: bool


@dataclass(frozen=True)
class Donated(Event):
    given: Triple


@dataclass(frozen=True)
class FinalDraws(Event):
    chests: tuple[bool, ...]
    star: bool | None


class Won(Event):
    pass
