"""The two plain players. `sensible` is the fixed yardstick for the others: do not tune it."""

from random import Random

from milenio.players.view import View
from milenio.rules.choices import Choice, Decline, Draw, Exit, Give, Move, Stop, Talk, largest_gift
from milenio.rules.state import Mode, Phase, Player, Triple, triple
from milenio.rules.values import LAST_YEAR, TOLL_POINTS


def random(view: View, whim: Random) -> Choice:
    return whim.choice(view.choices)


def sensible_gift(player: Player) -> Triple:
    """All above what the next toll can ask; in the last year, everything."""
    kept = 0 if player.year == LAST_YEAR else TOLL_POINTS
    spare = (max(held - kept, 0) for held in player.counters)
    return triple(map(min, spare, largest_gift(player)))


def sensible(view: View, whim: Random) -> Choice:
    me = view.me
    match view.phase:
        case Phase.MOVE:
            ready = min(me.counters) >= 2 and (me.year < 1997 or min(me.chests) >= 8)
            return Move(6 if ready else 2)
        case Phase.DRAW:
            return Decline() if view.last_white is False and view.white < 5 and me.star else Draw()
        case Phase.GIFTS:
            return Give(sensible_gift(me))
        case Phase.TALKS:
            return Talk((view.seat + 1) % len(view.players), Mode.PEACE)
        case Phase.TUNNEL:
            return Stop(Exit.STARS if me.year >= 1998 else Exit.FORWARD2)
    return random(view, whim)
