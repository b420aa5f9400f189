"""What the computer players did, in the few lines of the story panel. Their turns go by too fast to follow."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from milenio.assets.model import Assets
from milenio.rules import events
from milenio.rules.events import Event
from milenio.rules.state import Mode, Player
from milenio.scenes.canvas import wrap

_WIDTH, _LINES = 30, 3
"""Of the story panel on the narrowest machine."""
_SIGNS = "✚¤♥★"


class Turn(NamedTuple):
    before: Player
    happened: list[Event]

    @property
    def after(self) -> Player:
        return self.happened[-1].players[self.happened[0].seat]


def _changes(turn: Turn, labels: Sequence[str], form: str) -> list[str]:
    """Return each of Health, Money, Love and the Star that changed, in a form that takes its label and the change."""
    old, new = ((*player.counters, player.star) for player in (turn.before, turn.after))
    return [form.format(label, now - was) for was, now, label in zip(old, new, labels, strict=True) if now != was]


def _deeds(turn: Turn, assets: Assets) -> list[str]:
    """Return what it did, in order, and each thing once."""
    deeds = {}
    balls = "".join(assets.text("run", 1 + e.white) for e in turn.happened if isinstance(e, events.BallDrawn))
    given = sum(turn.after.chests) - sum(turn.before.chests)
    for event in turn.happened:
        match event:
            case events.BallDrawn():
                deeds["draws"] = assets.text("recap.draws", text=balls)
            case events.Declined():
                deeds["passes"] = assets.text("recap.passes")
            case events.Donated() if given:
                deeds["gives"] = assets.text("recap.gives", gift=given)
            case events.TollAsked(paid=False):
                deeds["stopped"] = assets.text("recap.stopped")
            case events.TalksEnded():
                war, rival = event.mode is Mode.WAR, event.players[event.finder].name
                found = assets.text("recap.finds", war) if event.finder == event.seat else None
                deeds[f"talks {war}"] = found or assets.text("recap.rival_finds", war, rival=rival)
            case events.TunnelStopped():
                deeds["tunnel"] = assets.text("recap.tunnel")
            case events.FinalDraws():
                deeds["final"] = assets.text("recap.final")
    return list(deeds.values())


def _tellings(turn: Turn, assets: Assets) -> Iterator[str]:
    """Yield a turn in ever fewer words. The deeds that are left out first are the earliest."""
    name, year, deeds = turn.after.name, turn.after.year, _deeds(turn, assets)
    place = assets.text("recap.place", year != turn.before.year, year=year)
    words = ", ".join(_changes(turn, (*assets.texts["counter"], _SIGNS[-1]), "{1:+} {0}"))
    signs = _changes(turn, _SIGNS, "{0}{1:+}")  # The sign goes first, since after a digit the coin looks like a 0.
    for first, gains in product(range(len(deeds)), (words, " ".join(signs))):
        told = assets.text("recap.turn", name=name, text=", ".join(deeds[first:]), word=place)
        yield f"{told}: {gains}." if gains else f"{told}."
    yield " ".join([name, str(year), *signs]) + "."
    yield " ".join([name, str(year), *(change for change in signs if change.startswith(_SIGNS[-1]))]) + "."
    yield f"{name} {year}."


def summary(turns: Sequence[Turn], assets: Assets) -> str:
    """These turns, all in the most detail that fits. At their shortest, six do."""
    tellings = [list(_tellings(turn, assets)) for turn in turns]
    depths = range(max(map(len, tellings)), 0, -1)
    texts = [" ".join(own[-depth:][0] for own in tellings) for depth in depths]
    return next((text for text in texts if len(wrap(text, _WIDTH)) <= _LINES), texts[-1])
