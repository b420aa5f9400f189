"""Whole games between computer players, and their event log."""

from collections.abc import Iterator, Sequence
from random import Random

from milenio.players import decide
from milenio.rules import events
from milenio.rules.engine import new_game, step
from milenio.rules.events import Event
from milenio.rules.house import MANUAL, HouseRules, applied
from milenio.rules.state import Phase, Player


def play_out(kinds: Sequence[str], seed: int, game: int = 0, house: HouseRules = MANUAL) -> Iterator[Event]:
    """Yield the events of one game of a series, from the first turn to the win."""
    rng = Random(f"{seed}/{game}")
    state = new_game([(chr(ord("A") + seat), seat) for seat in range(len(kinds))], rng.getrandbits(32))
    state = applied(house, state)
    yield events.TurnBegan(state.turn, state.players)
    while state.phase is not Phase.OVER:
        state, happened = step(state, decide(kinds[state.chooser], state, rng))
        yield from happened


def _standing(player: Player) -> dict[str, object]:
    health, money, love = player.counters
    place = {"year": player.year, "month": player.month}
    return place | {"health": health, "money": money, "love": love, "star": player.star, "chests": player.chests}


def log_entry(game: int, event: Event) -> dict[str, object] | None:
    """An event as a line of `simulate --log`, or None for one that the log leaves out."""
    fields: dict[str, object]
    match event:
        case events.TurnBegan():
            name, fields = "turn", {"players": [_standing(player) for player in event.players]}
        case events.Won():
            name, fields = "won", {"players": [_standing(player) for player in event.players]}
        case events.Moved():
            name, fields = "moved", {"months": event.months}
        case events.WalkedAway():
            name, fields = "talks", {"rival": None, "mode": None, "finder": None}
        case events.TalksEnded():
            name, fields = "talks", {"rival": event.rival, "mode": event.mode, "finder": event.finder}
        case events.TunnelStopped():
            name, fields = "tunnel", {"result": event.exit}
        case events.OddsShown():
            name, fields = "square", {"counter": event.counter.name.lower(), "white": event.white}
        case events.Declined():
            name, fields = "declined", {}
        case events.BallDrawn():
            name, fields = "ball", {"white": event.white}
        case events.TollAsked():
            name, fields = "toll", {"asked": event.asked, "paid": event.paid}
        case events.Donated():
            name, fields = "donated", {"given": event.given}
        case events.FinalDraws():
            name, fields = "final", {"chests": event.chests, "star": event.star}
        case _:
            return None
    return {"game": game, "event": name, "player": event.seat, **fields}
