"""What a choice sets off. Each event happens to the player in turn, and carries the players as it leaves them."""

from dataclasses import dataclass

from milenio.rules.choices import Exit
from milenio.rules.state import Counter, Mode, Player, State, Triple


@dataclass(frozen=True, eq=False, repr=False)
class Event:
    seat: int
    players: tuple[Player, ...]

    @property
    def player(self) -> Player:
        return self.players[self.seat]

    # Written once here: `dataclass` would compile these for each kind of event, whenever the game starts.
    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash((type(self), self.seat, self.players))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({vars(self)})"


class TurnBegan(Event):
    pass


@dataclass(frozen=True, eq=False, repr=False)
class Moved(Event):
    months: int
    origin: int


class WalkedAway(Event):
    pass


@dataclass(frozen=True, eq=False, repr=False)
class HatWasEmpty(Event):
    lifter: int
    hat: int


@dataclass(frozen=True, eq=False, repr=False)
class TalksEnded(Event):
    rival: int
    mode: Mode
    finder: int
    hat: int


@dataclass(frozen=True, eq=False, repr=False)
class TunnelStopped(Event):
    exit: Exit
    years: int
    """Years really travelled and Stars really gained: a limit can cut them short."""
    stars: int


@dataclass(frozen=True, eq=False, repr=False)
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


@dataclass(frozen=True, eq=False, repr=False)
class BallDrawn(Event):
    counter: Counter
    white: bool
    ends_run: bool


@dataclass(frozen=True, eq=False, repr=False)
class RunEnded(Event):
    """Two balls of one colour in a row."""

    white: bool
    stars: int
    """The change in the Star: 0 when it was already at its limit."""


@dataclass(frozen=True, eq=False, repr=False)
class TollAsked(Event):
    asked: Triple
    paid: bool
    starless: bool


@dataclass(frozen=True, eq=False, repr=False)
class Donated(Event):
    given: Triple


@dataclass(frozen=True, eq=False, repr=False)
class FinalDraws(Event):
    chests: tuple[bool, ...]
    star: bool | None


class Won(Event):
    pass
