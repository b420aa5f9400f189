"""Naming a tape's protected loaders by their pilots. This only informs: nothing is read differently for it."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from loaders.tape import signal
from loaders.tape.record import cycles
from loaders.tape.signal import Lengths, Segment

_SPEED = 0.1
"""A deck may run fast or slow by this fraction."""
_STEP = 0.13
"""A pulse that differs from the last by more than this fraction ends a tone. A sample's jitter is less."""
_OPENING = 0.2
"""A pulse after a pilot may be off by this fraction, since it is measured alone."""
_BITS = 0.04
"""The bits may be off by this fraction, which is small because hundreds of them are averaged."""
_SHORTEST_TONE = 60
"""The shortest pilot in the table has more pulses than this."""
_LONGEST_TONE = 20_000
"""No more pulses of a tone than this are kept in memory. The longest pilot in the table has far fewer."""
_FOLLOWING = 400
"""This many pulses after a tone are looked at, which is enough to hold both kinds of bit."""


class _Pilot(NamedTuple):
    """A tone on the tape, and the pulses after it."""

    pulse: float
    pulses: int
    following: Lengths


class _Mark(NamedTuple):
    """A pilot that a scheme has. Lengths are in T-states."""

    pulse: int
    pulses: range
    opening: tuple[int, ...] = ()
    """The lengths of the pulses that follow the pilot."""
    bits: int = 0
    """A 0's pulse plus a 1's, after two sync pulses. Mastering shifts the two apart, but keeps their sum."""
    least: int = 1
    """The least number of such pilots that the tape must have."""

    def fits(self, pilot: _Pilot) -> bool:
        speed = pilot.pulse / self.pulse
        if pilot.pulses not in self.pulses or abs(speed - 1) > _SPEED or len(pilot.following) < _FOLLOWING:
            return False
        following = pilot.following / speed
        if (abs(following[: len(self.opening)] / np.array(self.opening) - 1) > _OPENING).any():
            return False
        if not self.bits:
            return True
        data = following[2:]
        both = cycles(data[: np.argmax(np.append(data > 0.85 * self.bits, True))]) / 2  # Up to the next pilot.
        zeros, ones = both[both < self.bits / 2], both[both >= self.bits / 2]
        return bool(len(zeros) and len(ones) and abs((zeros.mean() + ones.mean()) / self.bits - 1) < _BITS)


_CLICKS = (715, 715, 2222)
"""In Speedlock's clicking pilot, pulses of these lengths follow each short tone: a click, then the next tone."""
_LAST_CLICK = (3150, 3150)
"""Pulses of these lengths follow the last tone of Speedlock's clicking pilot."""
_SCHEMES = (
    ("Speedlock", [_Mark(2222, range(190, 250), _CLICKS, least=8), _Mark(2222, range(190, 250), _LAST_CLICK)]),
    ("Speedlock", [_Mark(2165, range(1400, 1700), (714, 714, 714, 714, 1428, 1428, 2120, 2120))]),
    ("Alkatraz", [_Mark(2165, range(5900, 6400), bits=1693)]),
    ("Zydroload", [_Mark(1700, range(1480, 1580), bits=1785), _Mark(1700, range(70, 90), bits=1785)]),
    ("Gremlin 2", [_Mark(2670, range(980, 1060), (*[630] * 20, 1260, 1260, 630, 630))]),
    ("Software Projects", [_Mark(2168, range(3100, 3300), (667, 735, *[780, 1170] * 4, 780, 780))]),
)
"""Each name has the marks that a tape must all have. Each row was checked on tapes that archivists labelled."""


def _pilots(chunks: Iterable[Lengths]) -> Iterator[_Pilot]:
    held = np.empty(0)
    for chunk in chain(chunks, [np.zeros(_FOLLOWING + 1)]):
        held = np.concatenate([held, chunk])
        ends = np.flatnonzero(abs(np.diff(held[:-_FOLLOWING])) > _STEP * held[: -_FOLLOWING - 1]) + 1
        counts = np.diff(ends, prepend=0)
        for end, count in zip(*(each[counts >= _SHORTEST_TONE].tolist() for each in (ends, counts)), strict=True):
            yield _Pilot(float(held[end - count : end].mean()), count, held[end : end + _FOLLOWING])
        held = held[ends[-1] if len(ends) else 0 :][-_LONGEST_TONE:]


def protections(segments: Iterable[Segment]) -> list[str]:
    """Return the names of the protected loaders whose timings a signal has."""
    counts = {mark: 0 for _, marks in _SCHEMES for mark in marks}
    for pilot in _pilots(signal.pulses(segments)):
        for mark in counts:
            counts[mark] += mark.fits(pilot)
    return list(dict.fromkeys(name for name, marks in _SCHEMES if all(counts[mark] >= mark.least for mark in marks)))
