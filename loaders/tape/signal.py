"""A tape's signal, as segments that every format can express, and the pulses that they make.

A pulse holds the current level for its length and then flips it; a pulse of no length only flips it. A tape starts
low. Lengths are in T-states of a 3.5 MHz clock, as floats, so that nothing is rounded before it becomes a sample.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

CLOCK = 3_500_000
"""T-states a second, on every machine, as in TZX."""
MILLISECOND = CLOCK // 1000
CHUNK = 1 << 16
"""About how many pulses are handled at a time."""

Lengths = NDArray[np.float64]


def gather(table: Lengths, sizes: NDArray[Any], rows: NDArray[Any]) -> Lengths:
    """Return the chosen rows of a ragged table, end to end. Row n has `sizes[n]` entries."""
    chosen: Lengths = table[rows]
    if sizes.min() == table.shape[1]:
        return chosen.ravel()
    present: NDArray[np.bool_] = np.arange(table.shape[1]) < sizes[rows, np.newaxis]
    return chosen[present]


def ragged(rows: Iterable[tuple[float, ...]]) -> tuple[Lengths, NDArray[np.intp]]:
    """Rows of different lengths as a table and its sizes, for `gather`."""
    listed = list(rows)
    sizes = np.array([len(row) for row in listed])
    width = sizes.max()
    return np.array([row + (0,) * (width - len(row)) for row in listed], np.float64), sizes


class Code(NamedTuple):
    """How bytes become pulses."""

    zero: tuple[float, ...]
    one: tuple[float, ...]
    low_bit_first: bool = False
    before: tuple[int, ...] = ()
    """The bits that frame each byte."""
    after: tuple[int, ...] = ()

    def bits(self, data: bytes) -> NDArray[np.uint8]:
        """Return the bits that are played for these bytes, framing included."""
        column = np.frombuffer(data, np.uint8)[:, np.newaxis]
        bits = np.unpackbits(column, axis=1, bitorder="little" if self.low_bit_first else "big")
        if self.before or self.after:
            before, after = (np.tile(np.array(frame, np.uint8), (len(bits), 1)) for frame in (self.before, self.after))
            bits = np.hstack([before, bits, after])
        return bits.ravel()

    def data(self, bits: NDArray[np.uint8]) -> bytes:
        """Return the bytes that these bits spell, up to the first that is badly framed."""
        width, first = 8 + len(self.before + self.after), len(self.before)
        rows = bits[: len(bits) // width * width].reshape(-1, width)
        framed = (np.delete(rows, np.s_[first : first + 8], axis=1) == self.before + self.after).all(axis=1)
        whole = rows[: np.argmin(np.append(framed, False)), first : first + 8]
        return np.packbits(whole, axis=1, bitorder="little" if self.low_bit_first else "big").tobytes()

    def lengths(self, bits: NDArray[np.uint8]) -> Lengths:
        return gather(*_bit_table(self.zero, self.one), bits)


@lru_cache(maxsize=64)
def _bit_table(zero: tuple[float, ...], one: tuple[float, ...]) -> tuple[Lengths, NDArray[np.intp]]:
    return ragged([zero, one])


def _ones(data: bytes) -> int:
    """Return how many bits are set.

    It goes in parts, as a block that will be refused may be most of the memory allowed.
    """
    return sum(int.from_bytes(data[at : at + CHUNK]).bit_count() for at in range(0, len(data), CHUNK))


class Segment:
    """A stretch of signal. Its duration and pulse count are known without making its pulses."""

    @property
    def duration(self) -> float:
        return 0

    @property
    def count(self) -> int:
        return 0

    def play(self, high: bool) -> Iterator[Lengths]:
        """Return its pulses in chunks, given the level at its start."""
        return iter(())


class _Value(Segment):
    """Never changed, and equal to another with the same fields. `dataclass` would compile all this anew for each."""

    __match_args__: ClassVar[tuple[str, ...]]

    def _fields(self) -> tuple[object, ...]:
        return tuple(getattr(self, name) for name in self.__match_args__)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._fields() == other._fields()

    def __hash__(self) -> int:
        return hash(self._fields())

    def __repr__(self) -> str:
        return f"{type(self).__name__}{self._fields()}"


_FLIP = np.zeros(1)


@dataclass(eq=False, repr=False)
class Level(_Value):
    """Sets the level of the next pulse."""

    high: bool

    def play(self, high: bool) -> Iterator[Lengths]:
        if high != self.high:
            yield _FLIP


@dataclass(eq=False, repr=False)
class Stop(_Value):
    """Asks for the deck to be stopped here."""

    only_48k: bool = False


@dataclass(eq=False, repr=False)
class Pause(_Value):
    """Silence. The edge that closed the last pulse stands for a millisecond; then the level is low, and stays so."""

    length: float

    @property
    def duration(self) -> float:
        return self.length

    @property
    def count(self) -> int:
        return 1

    def play(self, high: bool) -> Iterator[Lengths]:
        held = min(self.length, MILLISECOND)
        yield np.array([held, self.length - held, 0] if high else [self.length, 0], np.float64)


@dataclass(eq=False, repr=False)
class Tone(_Value):
    length: float
    pulses: int

    @property
    def duration(self) -> float:
        return self.length * self.pulses

    @property
    def count(self) -> int:
        return self.pulses

    def play(self, high: bool) -> Iterator[Lengths]:
        for start in range(0, self.pulses, CHUNK):
            yield np.full(min(CHUNK, self.pulses - start), self.length, np.float64)


@dataclass(eq=False)
class Pulses(Segment):
    """Pulses given one by one, in whole units: T-states, or the samples of a recording."""

    runs: NDArray[Any]
    unit: float = 1

    @cached_property
    def duration(self) -> float:
        return float(self.runs.sum(dtype=np.float64)) * self.unit

    @property
    def count(self) -> int:
        return len(self.runs)

    def play(self, high: bool) -> Iterator[Lengths]:
        for start in range(0, len(self.runs), CHUNK):
            yield self.runs[start : start + CHUNK].astype(np.float64) * self.unit


@dataclass(eq=False, repr=False)
class Bits(_Value):
    """Data, in some code."""

    data: bytes
    code: Code
    unused: int = 0
    """How many bits at the end of the last byte are not played."""

    @cached_property
    def _tally(self) -> tuple[int, int]:
        code, size = self.code, len(self.data)
        unplayed = int.from_bytes(self.data[-1:]) & (1 << self.unused) - 1
        ones = _ones(self.data) - unplayed.bit_count() + size * sum(code.before + code.after)
        return max(size * (8 + len(code.before + code.after)) - self.unused, 0) - ones, ones

    @property
    def duration(self) -> float:
        return self._tally[0] * sum(self.code.zero) + self._tally[1] * sum(self.code.one)

    @property
    def count(self) -> int:
        return self._tally[0] * len(self.code.zero) + self._tally[1] * len(self.code.one)

    def play(self, high: bool) -> Iterator[Lengths]:
        step = CHUNK // 8 // max(len(self.code.zero), len(self.code.one), 1)
        for start in range(0, len(self.data) if self.count else 0, step):
            bits = self.code.bits(self.data[start : start + step])
            yield self.code.lengths(bits[: len(bits) - self.unused] if start + step >= len(self.data) else bits)


@dataclass(eq=False, repr=False)
class Samples(_Value):
    """The level itself, one bit a sample. It leaves the level as its last sample had it."""

    data: bytes
    unit: float
    unused: int = 0

    @property
    def duration(self) -> float:
        return max(len(self.data) * 8 - self.unused, 0) * self.unit

    @cached_property
    def count(self) -> int:
        packed = np.frombuffer(self.data, np.uint8)
        before = packed >> 1
        before[1:] |= packed[:-1] << 7
        return _ones((before ^ packed).tobytes())

    def play(self, high: bool) -> Iterator[Lengths]:
        packed = np.frombuffer(self.data, np.uint8)
        for start in range(0, len(packed), CHUNK):
            levels = np.unpackbits(packed[start : start + CHUNK]).view(np.bool_)
            levels = levels[: len(levels) - self.unused] if start + CHUNK >= len(packed) else levels
            if len(levels):
                edges = np.flatnonzero(np.diff(levels, prepend=high))
                yield np.diff(edges, prepend=0, append=[len(levels)] * 2).astype(np.float64) * self.unit
                high = bool(levels[-1])


def at_rate(segments: Iterable[Segment], rate: int) -> Iterator[Segment]:
    """Yield the segments, with each sample of a direct recording lasting a whole number of samples at this rate.

    That is done where it already does but for rounding: TZX stores 44,100 Hz as 79 T-states, for 79.37.
    """
    for segment in segments:
        if isinstance(segment, Samples):
            exact = max(round(segment.unit * rate / CLOCK), 1) * CLOCK / rate
            if abs(exact - segment.unit) < 1:
                segment = Samples(segment.data, exact, segment.unused)
        yield segment


def played(segments: Iterable[Segment], high: bool = False) -> Iterator[Lengths]:
    """Yield the segments' pulses as they come, those of no length included."""
    for segment in segments:
        for lengths in segment.play(high):
            high ^= len(lengths) % 2 == 1
            yield lengths


def _batched(chunks: Iterable[Lengths]) -> Iterator[Lengths]:
    batch, size = [], 0
    for chunk in chunks:
        batch.append(chunk)
        size += len(chunk)
        if size >= CHUNK:
            yield np.concatenate(batch)
            batch, size = [], 0
    if batch:
        yield np.concatenate(batch)


def pulses(segments: Iterable[Segment]) -> Iterator[Lengths]:
    """Yield the time from each edge to the next, in chunks. Levels alternate from low, so only the first can be 0."""
    held, held_high, high = 0.0, False, False
    for batch in _batched(played(segments)):
        real = np.flatnonzero(batch)
        levels = np.concatenate([[held_high], (real & 1).astype(np.bool_) ^ high])
        high ^= len(batch) % 2 == 1
        lengths = np.concatenate([[held], batch[real]])
        starts = np.flatnonzero(np.diff(levels, prepend=not held_high))
        merged = lengths if len(starts) == len(lengths) else np.add.reduceat(lengths, starts)
        held, held_high = merged[-1], bool(levels[-1])
        if len(merged) > 1:
            yield merged[:-1]
    if held:
        yield np.array([held])


def rounded(chunks: Iterable[Lengths], unit: float) -> Iterator[NDArray[np.int64]]:
    """Pulses in whole units. It is the running total that is rounded, so the errors never add up."""
    time, done = 0.0, 0
    for chunk in chunks:
        if len(chunk):
            ends = time + np.cumsum(chunk)
            whole = np.rint(ends / unit).astype(np.int64)
            yield np.diff(whole, prepend=done)
            time, done = ends[-1], whole[-1]


def joined_pulses(segments: Iterable[Segment]) -> Lengths:
    """Return what `pulses` gives, as one array."""
    return np.concatenate([np.empty(0), *pulses(segments)])
