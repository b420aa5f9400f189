"""The strongest player: it makes the choice that leaves it the fewest turns to win, on average."""

from random import Random

from milenio.players.expert_odds import FINDS
from milenio.players.expert_outlook import Outlook
from milenio.players.expert_table import turns_left
from milenio.players.view import View
from milenio.rules.choices import Choice, Decline, Draw, Give, Move, Stop, Talk, WalkAway, largest_gift
from milenio.rules.state import Mode, Phase, Player, Triple, triple
from milenio.rules.values import DOVE_POINTS, LAST_YEAR, LONGEST_MOVE, MONTHS, TOLL_POINTS

RESERVE = 2 * TOLL_POINTS
"""Kept in each counter until the last year: enough for any two tolls."""


def _gift(me: Player) -> Triple:
    """Return all above the reserve. An early gift wins nothing that a late one would not, but it is safe from a war."""
    return triple(min(max(held - RESERVE, 0), most) for held, most in zip(me.counters, largest_gift(me), strict=True))


def _turns(player: Player, found: Mode | None = None) -> float:
    """Return a player's turns to win, as things stand or after finding the missile or the dove."""
    counters = player.counters
    if found:
        counters = triple(0 if found is Mode.WAR else held + DOVE_POINTS for held in counters)
    return turns_left(player.year, player.month, None, player.star, 1 - player.month / MONTHS, counters, player.chests)


def _talks(view: View) -> Choice:
    """Return the choice that most widens the lead, on average. The nearer a rival is to winning, the more it counts."""
    rivals = {seat: _turns(player) for seat, player in enumerate(view.players) if seat != view.seat}
    threats = {seat: 1 / (1 + turns) ** 2 for seat, turns in rivals.items()}
    gains: dict[Choice, float] = {WalkAway(): 0}
    for mode in Mode:
        mine = _turns(view.me, mode) - _turns(view.me)
        for seat, turns in rivals.items():
            theirs = (_turns(view.players[seat], mode) - turns) * threats[seat] / sum(threats.values())
            gains[Talk(seat, mode)] = (1 - FINDS) * theirs - FINDS * mine
    return max(gains, key=gains.__getitem__)


def expert(view: View, rng: Random) -> Choice:
    me = view.me
    match view.phase:
        case Phase.MOVE:
            longest = min(LONGEST_MOVE, MONTHS + 1 - me.month)
            return Move(min(range(1, longest + 1), key=Outlook(view).move))
        case Phase.DRAW:
            return Draw() if Outlook(view).should_draw() else Decline()
        case Phase.GIFTS:
            return Give(Outlook(view).last_gift(me.counters)[1] if me.year == LAST_YEAR else _gift(me))
        case Phase.TALKS:
            return _talks(view)
        case Phase.TUNNEL:
            exits = Outlook(view).exits(me.month)
            return Stop(min(exits, key=exits.__getitem__))
    return rng.choice(view.choices)
