"""Pulses to records: find a pilot tone, let a scheme's reader lock on to what follows, and read to the end.

The decoder is fed as the pulses come, so the same one serves a whole image, a long recording, the sound card and
the emulated machines. It measures cycles (two pulses), which an off-centre threshold does not disturb.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from loaders.tape.record import SILENCE, Pilot, Reader, Record, Scheme
from loaders.tape.signal import MILLISECOND, Lengths

_LOOKAHEAD = 272
"""Pulses that a reader is shown to decide whether a record is its own: the sync and over 16 bytes."""
_ROW, _ROW_SPREAD = 48, 1.45
"""A pilot is suspected where 48 cycles lie within this ratio. Those of a 0 and a 1 differ by about 2."""
_PILOT_TOLERANCE = 0.2
"""How far off the row's mean a cycle before it may be, and still be the pilot's start."""
_PILOT_LIMITS = 0.72, 1.38
"""A cycle outside these multiples of the pilot's ends it. They are about halfway to half and to double."""
_SHORTEST_PILOT = 160
"""Pulses. Fewer than this come by chance, as ten equal bytes."""
_LONGEST_FLAW, _SAME_PILOT = 100 * MILLISECOND, 0.08
"""A tone that comes back within this time, and this near its pitch, is still the same pilot."""
_INERTIA = 256
"""The weight of the pilot's pulse so far, in pulses, against new ones."""
_WINDOW, _PILOT_WINDOW = 1 << 14, 1 << 11
"""Pulses looked at in one step. They bound the work that a break wastes."""
_MOST_HELD = 400
"""Runs of undecoded pulses that are held back, in case they turn out to be a pilot."""
_LONGEST_RECORD = 1 << 20


class Undecoded(NamedTuple):
    """Pulses that belong to no record."""

    start: float
    lengths: Lengths


class RecordDecoder:
    def __init__(self, schemes: Sequence[Scheme], start: float = 0) -> None:
        self._schemes = schemes
        self._pulses: Lengths = np.empty(0)
        self._passed: list[Lengths] = []
        self._passed_since = self.time = start
        """When the first pulse that is not yet used begins."""
        self._lost: tuple[Pilot, float] | None = None
        self.pilot: Pilot | None = None
        """The tone being followed, if any."""
        self.reader: Reader | None = None
        """The record being read, if any."""

    @property
    def hears_pilot(self) -> bool:
        return self.pilot is not None and self.pilot.pulses >= _SHORTEST_PILOT

    def feed(self, pulses: Lengths, last: bool = False) -> list[Record | Undecoded]:
        """Take more pulses, and return what they complete."""
        self._pulses = np.concatenate([self._pulses, pulses])
        found: list[Record | Undecoded] = []
        while True:
            window, ends = self._pulses[:_WINDOW], last and len(self._pulses) <= _WINDOW
            if self.reader:
                moved = self._read(self.reader, window, ends, found)
            elif self.pilot:
                moved = self._follow_pilot(self.pilot, window, ends, found)
            else:
                moved = self._find_pilot(window[: _WINDOW // 4])
            if not moved:
                break
        if last:
            self._pass(len(self._pulses))
            self.pilot = None
        if last or (not self.pilot and not self._lost) or len(self._passed) > _MOST_HELD:
            found += self._undecoded(np.inf)
        return found

    def _use(self, count: int) -> Lengths:
        used, self._pulses = self._pulses[:count], self._pulses[count:]
        self.time += float(used.sum())
        return used

    def _pass(self, count: int) -> None:
        if not self._passed:
            self._passed_since = self.time
        self._passed.append(self._use(count).copy())

    def _undecoded(self, until: float) -> list[Undecoded]:
        """Return the pulses passed over, which are then forgotten.

        Those from `until` on were a pilot, and are left out.
        """
        lengths = np.concatenate(self._passed) if self._passed else np.empty(0)
        self._passed = []
        lengths = lengths[self._passed_since + np.cumsum(lengths) - lengths / 2 < until]
        return [Undecoded(self._passed_since, lengths)] if len(lengths) else []

    def _find_pilot(self, pulses: Lengths) -> bool:
        """Look for a row of cycles that are all alike. True if any pulses were used."""
        both = pulses[:-1] + pulses[1:]
        rows = both[: len(both) // _ROW * _ROW].reshape(-1, _ROW)
        longest = rows.max(axis=1, initial=0)
        steady = np.flatnonzero((longest < _ROW_SPREAD * rows.min(axis=1, initial=np.inf)) & (longest < SILENCE))
        if self._lost and self.time > self._lost[1] + _LONGEST_FLAW:
            self._lost = None
        if not len(steady):
            if len(rows) > 1:
                self._pass((len(rows) - 1) * _ROW)
            return len(rows) > 1
        pulse = float(rows[steady[0]].mean()) / 2
        odd = np.flatnonzero(abs(both[: steady[0] * _ROW] / (2 * pulse) - 1) > _PILOT_TOLERANCE)
        self._pass(int(odd[-1]) + 1 if len(odd) else 0)
        self.pilot = Pilot(self.time, pulse, 0)
        if (
            self._lost
            and abs(self._lost[0].pulse / pulse - 1) < _SAME_PILOT
            and self.time < self._lost[1] + _LONGEST_FLAW
        ):
            self.pilot = self._lost[0]._replace(pulse=pulse, flaws=self._lost[0].flaws + 1)
        self._lost = None
        return True

    def _follow_pilot(self, pilot: Pilot, pulses: Lengths, last: bool, found: list[Record | Undecoded]) -> bool:
        """Follow the tone to where it breaks, and offer what follows to each scheme. False if it needs more pulses."""
        pulses = pulses[:_PILOT_WINDOW]
        ratios = (pulses[:-1] + pulses[1:]) / (2 * pilot.pulse)
        breaks = np.flatnonzero((ratios < _PILOT_LIMITS[0]) | (ratios > _PILOT_LIMITS[1]))
        steady = int(breaks[0]) if len(breaks) else len(ratios)
        if steady:
            pulse = float(pulses[:steady].sum() + _INERTIA * pilot.pulse) / (steady + _INERTIA)
            self.pilot = pilot._replace(pulse=pulse, pulses=pilot.pulses + steady)
            self._pass(steady)
            return True
        ahead = pulses[:_LOOKAHEAD]
        if not len(breaks) or (len(ahead) < _LOOKAHEAD and not last and ahead.max() < SILENCE):
            return False
        if self.hears_pilot:
            self.reader = next(
                filter(None, (scheme.reader.lock(scheme, pilot, ahead) for scheme in self._schemes)), None
            )
        if self.reader:
            found += self._undecoded(pilot.start)
            self._use(self.reader.skip)
            self.reader.data_start = self.time
        else:
            self._pass(1)
            self._lost = (pilot, self.time) if self.hears_pilot else None
        self.pilot = None
        return True

    def _read(self, reader: Reader, pulses: Lengths, last: bool, found: list[Record | Undecoded]) -> bool:
        used = reader.read(pulses, last or len(reader.data) > _LONGEST_RECORD)
        self._use(used)
        if reader.finished:
            found.append(reader.record(self.time))
            self.reader = None
        return reader.finished or used > 0


def decode(chunks: Iterable[Lengths], schemes: Sequence[Scheme], start: float = 0) -> Iterator[Record | Undecoded]:
    """Yield all the records in these pulses, and what lies between them."""
    decoder = RecordDecoder(schemes, start)
    for chunk in chunks:
        yield from decoder.feed(chunk)
    yield from decoder.feed(np.empty(0), last=True)
