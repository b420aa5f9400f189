"""What the computer players have to say of a turn. Nothing is said twice in a game."""

from collections.abc import Iterator, Sequence

from milenio.assets.model import Assets
from milenio.game.match import REMARK, Match
from milenio.rules import events
from milenio.rules.events import Event
from milenio.rules.state import Mode, Player

_MOODS = "pleased", "vexed", "unmoved"
_OWN_REMARKS = 2
"""Each computer player has this many of its own for each mood, and then shares the others."""
_LARGE_GIFT = 4
"""A gift of this many points is more than most, and worth a word."""


def _deed(event: Event) -> str | None:
    """Return the name of the replies to something that a player did, if it deserves one."""
    match event:
        case events.FinalDraws():
            return "final"
        case events.TalksEnded(mode=Mode.WAR):
            return "missile" if event.finder == event.seat else "war"
        case events.TollAsked(paid=False):
            return "toll"
        case events.RunEnded() if event.stars:
            return "star_won" if event.white else "star_lost"
        case events.TunnelStopped() if event.years:
            return "leap" if event.years > 0 else "back"
        case events.Donated():
            return "gift" if sum(event.given) >= _LARGE_GIFT else "year"
        case events.Declined():
            return "passed"
    return None


def _mood(before: Player, happened: Sequence[Event]) -> str:
    after = happened[-1].player
    if {"final", "missile", "toll", "star_lost", "back"} & set(map(_deed, happened)):
        return "vexed"
    return "pleased" if after.year > before.year or after.star > before.star else "unmoved"


def _every(assets: Assets, name: str) -> Iterator[tuple[str, int]]:
    return ((name, index) for index in range(len(assets.texts[name])))


def remark(match: Match, before: Player, happened: Sequence[Event], assets: Assets) -> str:
    """Return what a computer player says of its own turn or of a person's, or nothing if all has been said."""
    seat, robots = happened[-1].seat, [seat for seat, kind in enumerate(match.kinds) if kind]
    if not robots:
        return ""
    if seat in robots:
        mood = _mood(before, happened)
        first = (robots.index(seat) * len(_MOODS) + _MOODS.index(mood)) * _OWN_REMARKS
        fitting = [*(("remarks.own", first + n) for n in range(_OWN_REMARKS)), *_every(assets, f"remarks.{mood}")]
    else:
        deeds = [f"replies.{deed}" for deed in map(_deed, reversed(happened)) if deed]  # The latest is still on show.
        fitting, seat = (
            [each for name in deeds for each in _every(assets, name)],
            robots[len(match.rounds) % len(robots)],
        )
    for name, index in fitting:
        if match.first_time(f"{REMARK}{name} {index}"):
            return f"{match.state.players[seat].name}: {assets.text(name, index, name=before.name)}"
    return ""
