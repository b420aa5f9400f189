"""Who is winning, in words. The window and the terminal say the same."""

from collections.abc import Iterator, Sequence
from itertools import permutations

from milenio.assets.model import Assets
from milenio.rules.standings import can_win, chance, distances
from milenio.rules.state import Player, State, Triple
from milenio.rules.values import LAST_YEAR


def percentage(share: float, assets: Assets) -> str:
    """Return a chance with its sign, to two figures at most, so that the least of all is still not 0."""
    return f"{float(f'{100 * share:.2g}'):g}%".replace(".", assets.text("chances.decimal_point"))


def gift_buys(assets: Assets, player: Player, gift: Triple) -> str:
    """Return what a gift does for the chance of getting into 2000, and whether another can follow it."""
    before, after = (percentage(chance(player, each), assets) for each in ((0, 0, 0), gift))
    said = assets.text("chances.gift", bool(player.star), before=before, after=after)
    said = said if before != after or not player.star else assets.text("chances.same", before=before)
    return f"{said} {assets.text('chances.last_gift')}" if player.year == LAST_YEAR else said


def calls(assets: Assets, places: Sequence[int], state: State) -> Iterator[str]:
    """Yield the robot's calls before a turn: the best overtake since these places, and that this player can win."""
    now, players = distances(state), state.players
    passes = [(a, b) for a, b in permutations(range(len(now)), 2) if places[a] < places[b] and now[a] > now[b]]
    if passes:
        one, other = max(passes, key=lambda pair: (now[pair[0]], now[pair[1]]))
        takes_lead = all(now[one] > place for seat, place in enumerate(now) if seat != one)
        yield assets.text("chances.overtake", takes_lead, name=players[one].name, rival=players[other].name)
    if can_win(state.player):
        yield assets.text("chances.can_win", name=state.player.name)
