"""What the computer players did, in the few lines of the story panel. Their turns go by too fast to follow."""

from collections.abc import Iterator, Sequence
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


def _changes(turn: Turn) -> list[str]:
    """Each of Health, Money, Love and the Star that changed, as "+2♥"."""
    old, new = ((*player.counters, player.star) for player in (turn.before, turn.after))
    return [f"{now - was:+}{sign}" for was, now, sign in zip(old, new, _SIGNS, strict=True) if now != was]


def _deeds(turn: Turn, assets: Assets) -> list[str]:
    """What it did, in order, and each thing once."""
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
    """A turn in ever fewer words. The deeds that are left out first are the earliest."""
    name, year, changes, deeds = turn.after.name, turn.after.year, _changes(turn), _deeds(turn, assets)
    place = assets.text("recap.place", year != turn.before.year, year=year)
    gains = " ".join(changes)
    for first in range(len(deeds)):
        told = assets.text("recap.turn", name=name, text=", ".join(deeds[first:]), word=place)
        yield f"{told}: {gains}" if gains else f"{told}."
    yield f"{name} {year} {gains}".strip() + "."
    yield " ".join([name, str(year), *(change for change in changes if change.endswith(_SIGNS[-1]))]) + "."
    yield f"{name} {year}."


def summary(turns: Sequence[Turn], assets: Assets) -> str:
    """These turns, in as much detail as fits. The wordiest is cut down first; at their shortest, six fit."""
    tellings = [list(_tellings(turn, assets)) for turn in turns]
    while len(wrap(text := " ".join(own[0] for own in tellings), _WIDTH)) > _LINES:
        max((own for own in tellings if len(own) > 1), key=lambda own: len(own[0])).pop(0)
    return text
