"""The signal of TZX's generalized data block: an alphabet of pulse trains, and a stream of its symbols."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from loaders.tape.signal import CHUNK, Lengths, Segment, gather


class Start(IntEnum):
    """How a symbol's first pulse begins."""

    EDGE = 0
    NO_EDGE = 1
    LOW = 2
    HIGH = 3


@dataclass(frozen=True, eq=False)
class Symbols(Segment):
    starts: NDArray[np.uint8]
    """A `Start` for each symbol."""
    table: NDArray[np.uint16]
    """A row of pulses for each symbol, which ends at its first 0."""
    stream: NDArray[np.uint8]
    repeats: NDArray[Any] | None = None

    @cached_property
    def _sizes(self) -> NDArray[np.intp]:
        sizes: NDArray[np.intp] = np.cumprod(self.table > 0, axis=1).sum(axis=1)
        return sizes

    @cached_property
    def _uses(self) -> NDArray[Any]:
        return np.bincount(self.stream, self.repeats, len(self.table))

    @cached_property
    def duration(self) -> float:
        return float(self._uses @ (self.table * np.cumprod(self.table > 0, axis=1)).sum(axis=1, dtype=np.float64))

    @cached_property
    def count(self) -> int:
        return int(self._uses @ np.maximum(self._sizes, 1))

    def _chunks(self) -> Iterator[NDArray[np.uint8]]:
        step = CHUNK // (self.table.shape[1] + 1)
        if self.repeats is None:
            yield from (self.stream[start : start + step] for start in range(0, len(self.stream), step))
            return
        ends = np.cumsum(self.repeats, dtype=np.int64)
        total = int(ends[-1]) if len(ends) else 0
        for start in range(0, total, step):
            yield self.stream[np.searchsorted(ends, np.arange(start, min(start + step, total)), side="right")]

    def play(self, high: bool) -> Iterator[Lengths]:
        # Each symbol gets a second row that opens with a pulse of no length, for when its level must be flipped first.
        blank = np.zeros((len(self.table), 1))
        table = np.vstack([np.hstack([self.table, blank]), np.hstack([blank, self.table])])
        sizes = np.concatenate([self._sizes, self._sizes + 1])
        for symbols in self._chunks():
            starts = self.starts[symbols]
            flips = starts == Start.NO_EDGE
            edges = self._sizes[symbols] + flips
            unforced = (np.cumsum(edges) - edges + high) & 1
            forced = np.flatnonzero(starts >= Start.LOW)
            wrong = unforced[forced] != (starts[forced] == Start.HIGH)
            flips[forced] = np.diff(wrong, prepend=False)
            lengths = gather(table, sizes, symbols + flips * len(self.table))
            high ^= len(lengths) % 2 == 1
            yield lengths
