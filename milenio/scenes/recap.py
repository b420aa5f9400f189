"""What a computer player did in its turn, for the story panel."""

from collections.abc import Iterator
from typing import NamedTuple

from milenio.assets.model import Assets
from milenio.rules import events
from milenio.rules.events import Event
from milenio.rules.state import Mode, Player
from milenio.scenes.canvas import wrap

_WIDTH, _LINES = 30, 3
"""Of the story panel on the narrowest machine."""


class Turn(NamedTuple):
    before: Player
    happened: list[Event]

    @property
    def after(self) -> Player:
        return self.happened[-1].player


def _gains(turn: Turn, assets: Assets) -> str:
    """Return each of Health, Money, Love and the Star that changed, with the change."""
    old, new = ((*player.counters, player.star) for player in (turn.before, turn.after))
    changes = zip(old, new, (*assets.texts["counter"], "★"), strict=True)
    return ", ".join(f"{now - was:+} {label}" for was, now, label in changes if now != was)


def _balls(balls: list[events.BallDrawn], assets: Assets) -> str:
    white = sum(ball.white for ball in balls)
    counts = ("recap.white", white), ("recap.black", len(balls) - white)
    first, *second = (assets.text(key, count > 1, points=count) for key, count in counts if count)
    return assets.text("recap.draws", len(second), word=first, text="".join(second))


def _deeds(turn: Turn, assets: Assets) -> Iterator[str]:
    """Yield all that it did, in order. The balls are counted together, where the first was drawn."""
    balls = [event for event in turn.happened if isinstance(event, events.BallDrawn)]
    for event in turn.happened:
        match event:
            case events.BallDrawn() if event is balls[0]:
                yield _balls(balls, assets)
            case events.Declined():
                yield assets.text("recap.passes")
            case events.Donated() if any(event.given):
                yield assets.text("recap.gives", gift=sum(event.given))
            case events.TollAsked():
                yield assets.text("recap.toll", event.paid)
            case events.WalkedAway():
                yield assets.text("recap.walks_away")
            case events.TalksEnded():
                key = "recap.finds" if event.finder == event.seat else "recap.rival_finds"
                yield assets.text(key, event.mode is Mode.WAR, rival=event.players[event.finder].name)
            case events.TunnelStopped():
                yield assets.text("recap.tunnel")
            case events.FinalDraws():
                yield assets.text("recap.final")


def pages(turn: Turn, assets: Assets) -> list[str]:
    """Return the whole of a turn, in as many panels as it takes. The last one makes sense alone, as it stays up."""
    name, year, deeds = turn.after.name, turn.after.year, ", ".join(_deeds(turn, assets))
    place = assets.text("recap.place", (year > turn.before.year) + 2 * (year < turn.before.year), year=year)
    end = f": {gains}." if (gains := _gains(turn, assets)) else "."
    whole = assets.text("recap.turn", name=name, text=deeds, word=place) + end
    if len(wrap(whole, _WIDTH)) <= _LINES:
        return [whole]
    lines = wrap(f"{name} {deeds}.", _WIDTH)
    return [
        *(" ".join(lines[first : first + _LINES]) for first in range(0, len(lines), _LINES)),
        f"{name} {place}{end}",
    ]
