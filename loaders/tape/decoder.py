"""Pulses to records: find a pilot tone, let a machine's reader lock on to what follows, and read to the end.

The decoder is fed as the pulses come, so the same one serves a whole image, a long recording, the sound card and
the emulated machines. It measures cycles (two pulses), which an off-centre threshold does not disturb.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from loaders.common.file import Machine
from loaders.tape.signal import MILLISECOND, Code, Lengths

LOOKAHEAD = 272
"""The pulses that a reader is shown to decide whether a record is its own."""
SILENCE = 5 * MILLISECOND
"""Anything longer between two edges is a gap, not a pulse."""

_ROW = 48
_SHORTEST_PILOT = 160
_WINDOW = 1 << 14
_LONGEST_RECORD = 1 << 20


class Pilot(NamedTuple):
    start: float
    pulse: float
    pulses: int
    flaws: int = 0


class Fragment(NamedTuple):
    """Bits that were heard clearly, between two flaws of a recording."""

    start: float
    end: float
    bits: NDArray[np.uint8]


@dataclass(frozen=True)
class Record:
    """The bytes after one pilot. Times are in ticks from the start of the tape."""

    machine: Machine | None
    """Whose way of writing it is; None for bytes that only the container vouches for."""
    data: bytes
    pilot: Pilot
    data_start: float
    end: float
    zero: float = 0
    """The length of a 0's pulses, and below of a 1's."""
    one: float = 0
    sync: tuple[float, ...] = ()
    spare: tuple[int, ...] = ()
    """Bits after the last whole byte."""
    broken: bool = False
    """The signal did not end where a record can, or too many of its bits were guesses."""
    weak_bits: int = 0
    """How many bits were far from what a 0 or a 1 should be."""
    fragments: tuple[Fragment, ...] = field(default=(), compare=False, repr=False)
    """From a worn recording: all that was heard of it, also past where its reading ended."""

    @property
    def is_garbled(self) -> bool:
        """Too much of it fits the scheme badly. Unless a check speaks for it, it was written in some other way."""
        heard = sum(len(fragment.bits) for fragment in self.fragments)
        return self.weak_bits > 8 + len(self.data) // 100 or len(self.fragments) > 4 + heard // 400

    @property
    def reach(self) -> float:
        """Where its signal ends, past any drop-out that ended its reading."""
        return max(self.end, self.fragments[-1].end) if self.fragments else self.end

    @property
    def start(self) -> float:
        return self.pilot.start


class Undecoded(NamedTuple):
    """Pulses that belong to no record."""

    start: float
    lengths: Lengths


class Reader(ABC):
    """Reads one record in one machine's way."""

    machine: ClassVar[Machine]
    ratios: ClassVar[tuple[float, float]]
    """A 0's and a 1's pulses against the pilot's, as the machine's ROM writes them."""

    # What the patient ear needs to know.
    pilots: ClassVar[tuple[float, float]]
    """The shortest and the longest pilot pulse that could be this machine's."""
    pilot_pulses: ClassVar[int | None] = None
    """The usual length of a pilot, where data can pass for more of it."""
    opening: ClassVar[tuple[float, float]]
    """The two pulses that end the pilot, against its own."""
    opening_is_data: ClassVar[bool] = False
    next_pilot: ClassVar[bytes] = b""
    """Where a pilot is made of the same cycles as data, a pattern that finds it among `s`hort, `L`ong and `-`."""
    bearable_risk: ClassVar[float] = 1
    """How many wrong bits may be expected in a record that passes its check, for it still to count as good."""
    proves_its_end: ClassVar[bool] = False
    """Its check is strong enough to settle all doubt."""

    def __init__(self, pilot: Pilot, skip: int) -> None:
        self.pilot = pilot
        self.skip = skip
        """How many pulses, of those shown to `lock`, come before the first bit."""
        self.data = bytearray()
        self.finished = False
        self.data_start = 0.0

    @staticmethod
    @abstractmethod
    def code(zero: float, one: float) -> Code: ...

    @staticmethod
    def bits_of(long: NDArray[np.bool_]) -> tuple[int, NDArray[np.uint8]]:
        """Cycles from anywhere in a record as bits, and how many came before the first whole bit."""
        return 0, long.astype(np.uint8)

    @classmethod
    @abstractmethod
    def lock(cls, pilot: Pilot, pulses: Lengths) -> Self | None:
        """A reader, if these pulses start one of its records. The first two of them broke the pilot."""

    @abstractmethod
    def read(self, pulses: Lengths, last: bool) -> int:
        """Add to `data` what is certain, and return how many pulses that used. If these are the last, finish."""

    @abstractmethod
    def record(self, end: float) -> Record: ...


def cycles(pulses: Lengths) -> Lengths:
    """Pulses taken two by two."""
    return pulses[: len(pulses) - 1 : 2] + pulses[1::2]


class Decoder:
    def __init__(self, readers: Sequence[type[Reader]], start: float = 0) -> None:
        self._readers = readers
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
                moved = self._follow(self.pilot, window, ends, found)
            else:
                moved = self._hunt(window[: _WINDOW // 4])
            if not moved:
                break
        if last:
            self._pass(len(self._pulses))
            self.pilot = None
        if last or (not self.pilot and not self._lost) or len(self._passed) > 2000:
            found += self._strays(np.inf)
        return found

    def _use(self, count: int) -> Lengths:
        used, self._pulses = self._pulses[:count], self._pulses[count:]
        self.time += float(used.sum())
        return used

    def _pass(self, count: int) -> None:
        if not self._passed:
            self._passed_since = self.time
        self._passed.append(self._use(count).copy())

    def _strays(self, until: float) -> list[Undecoded]:
        """Give up the pulses passed over. Those from `until` on were a pilot."""
        lengths = np.concatenate(self._passed) if self._passed else np.empty(0)
        self._passed = []
        lengths = lengths[self._passed_since + np.cumsum(lengths) - lengths / 2 < until]
        return [Undecoded(self._passed_since, lengths)] if len(lengths) else []

    def _hunt(self, pulses: Lengths) -> bool:
        """Look for a row of cycles that are all alike."""
        both = pulses[:-1] + pulses[1:]
        rows = both[: len(both) // _ROW * _ROW].reshape(-1, _ROW)
        longest = rows.max(axis=1, initial=0)
        steady = np.flatnonzero((longest < 1.45 * rows.min(axis=1, initial=np.inf)) & (longest < SILENCE))
        if self._lost and self.time > self._lost[1] + 100 * MILLISECOND:
            self._lost = None
        if not len(steady):
            if len(rows) > 1:
                self._pass((len(rows) - 1) * _ROW)
            return len(rows) > 1
        pulse = float(rows[steady[0]].mean()) / 2
        odd = np.flatnonzero(abs(both[: steady[0] * _ROW] / (2 * pulse) - 1) > 0.2)
        self._pass(int(odd[-1]) + 1 if len(odd) else 0)
        self.pilot = Pilot(self.time, pulse, 0)
        if self._lost and abs(self._lost[0].pulse / pulse - 1) < 0.08 and self.time < self._lost[1] + 100 * MILLISECOND:
            self.pilot = self._lost[0]._replace(pulse=pulse, flaws=self._lost[0].flaws + 1)
        self._lost = None
        return True

    def _follow(self, pilot: Pilot, pulses: Lengths, last: bool, found: list[Record | Undecoded]) -> bool:
        """Follow the tone to where it breaks, and offer what comes there to the readers."""
        pulses = pulses[:2048]
        ratios = (pulses[:-1] + pulses[1:]) / (2 * pilot.pulse)
        breaks = np.flatnonzero((ratios < 0.72) | (ratios > 1.38))
        steady = int(breaks[0]) if len(breaks) else len(ratios)
        if steady:
            pulse = float(pulses[:steady].sum() + 256 * pilot.pulse) / (steady + 256)
            self.pilot = pilot._replace(pulse=pulse, pulses=pilot.pulses + steady)
            self._pass(steady)
            return True
        ahead = pulses[:LOOKAHEAD]
        if not len(breaks) or (len(ahead) < LOOKAHEAD and not last and ahead.max() < SILENCE):
            return False
        if self.hears_pilot:
            self.reader = next(filter(None, (kind.lock(pilot, ahead) for kind in self._readers)), None)
        if self.reader:
            found += self._strays(pilot.start)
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


def decode(
    chunks: Iterable[Lengths], readers: Sequence[type[Reader]], start: float = 0
) -> Iterator[Record | Undecoded]:
    decoder = Decoder(readers, start)
    for chunk in chunks:
        yield from decoder.feed(chunk)
    yield from decoder.feed(np.empty(0), last=True)
