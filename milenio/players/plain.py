"""The two plain players. `sensible` is the fixed yardstick for the others: do not tune it."""

from random import Random

from milenio.players.view import View
from milenio.rules.choices import Choice, Decline, Draw, Exit, Give, Move, Stop, Talk, largest_gift
from milenio.rules.state import Mode, Phase, Player, Triple, triple
from milenio.rules.values import LAST_YEAR, TOLL_POINTS

AMPLE_POINTS, AMPLE_CHEST, LATE_YEAR = 2, 8, 1997
"""The sensible player rushes once each counter covers any toll; from this year, only with chests this white too."""
RUSH_MONTHS, GATHER_MONTHS = 6, 2
"""Its moves: the longest, or short ones that leave more balls to draw before the toll."""
EVEN_ODDS = 5
"""White balls of ten. With fewer, it does not risk a Star."""
STARS_YEAR = 1998
"""From here the tunnel cannot jump two years, so it aims at the Stars."""


def random(view: View, rng: Random) -> Choice:
    return rng.choice(view.choices)


def sensible_gift(player: Player) -> Triple:
    """Return the usual gift: all above what the next toll can ask; in the last year, everything."""
    kept = 0 if player.year == LAST_YEAR else TOLL_POINTS
    spare = (max(held - kept, 0) for held in player.counters)
    return triple(map(min, spare, largest_gift(player)))


def sensible(view: View, rng: Random) -> Choice:
    me = view.me
    match view.phase:
        case Phase.MOVE:
            ready = min(me.counters) >= AMPLE_POINTS and (me.year < LATE_YEAR or min(me.chests) >= AMPLE_CHEST)
            return Move(RUSH_MONTHS if ready else GATHER_MONTHS)
        case Phase.DRAW:
            return Decline() if view.last_white is False and view.white < EVEN_ODDS and me.star else Draw()
        case Phase.GIFTS:
            return Give(sensible_gift(me))
        case Phase.TALKS:
            return Talk((view.seat + 1) % len(view.players), Mode.PEACE)
        case Phase.TUNNEL:
            return Stop(Exit.STARS if me.year >= STARS_YEAR else Exit.FORWARD2)
    return random(view, rng)
