"""What a player can decide, and when."""

from dataclasses import dataclass
from enum import StrEnum
from itertools import product

from milenio.rules.state import Mode, Phase, Player, State, Triple, triple
from milenio.rules.values import BALLS, HATS, LONGEST_MOVE


class Exit(StrEnum):
    """Where the tunnel's marker can stop."""

    FORWARD1 = "forward1"
    FORWARD2 = "forward2"
    STARS = "stars"
    BACK = "back"


@dataclass(frozen=True)
class Move:
    months: int


@dataclass(frozen=True)
class Talk:
    rival: int
    mode: Mode


@dataclass(frozen=True)
class WalkAway:
    pass


@dataclass(frozen=True)
class Lift:
    hat: int


@dataclass(frozen=True)
class Stop:
    exit: Exit


@dataclass(frozen=True)
class Draw:
    pass


@dataclass(frozen=True)
class Decline:
    pass


@dataclass(frozen=True)
class Give:
    points: Triple


Choice = Move | Talk | WalkAway | Lift | Stop | Draw | Decline | Give
_MOVES = tuple(Move(months) for months in range(1, LONGEST_MOVE + 1))


def largest_gift(player: Player) -> Triple:
    """Rule 18: no more than the player holds, and no more than fills the chest."""
    return triple(min(held, BALLS - chest) for held, chest in zip(player.counters, player.chests, strict=True))


def legal_choices(state: State) -> list[Choice]:
    """Every choice open to `state.chooser`; none once the game is over."""
    match state.phase:
        case Phase.MOVE:
            return list(_MOVES)
        case Phase.TALKS:
            rivals = (seat for seat in range(len(state.players)) if seat != state.turn)
            return [*(Talk(rival, mode) for rival in rivals for mode in Mode), WalkAway()]
        case Phase.HATS if state.talks:
            return [Lift(hat) for hat in range(HATS) if hat not in state.talks.lifted]
        case Phase.TUNNEL:
            return [Stop(way) for way in Exit]
        case Phase.DRAW:
            return [Draw(), Decline()]
        case Phase.GIFTS:
            ranges = (range(most + 1) for most in largest_gift(state.player))
            return [Give(triple(points)) for points in product(*ranges)]
    return []
