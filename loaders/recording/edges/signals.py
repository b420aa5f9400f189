"""All the pulses of a recording that are signal, by their times."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from loaders.recording.edges.raw import RawSignal, runs_of
from loaders.tape.record import Record
from loaders.tape.signal import CLOCK, Lengths, Pulses

LONGEST_PULSE = 0xFFFF
"""Anything longer than so many T-states is a pause, as no TZX block has room for it."""
LEAST_PULSES = 4
"""Fewer in a row are not kept."""
_MOST_PULSES = 1_200_000
"""A `RawSignal` has no more pulses than this, to bound the memory that describing it takes.
The next goes on from it."""
_NEAR = 0.15 * CLOCK
"""A record's ragged ends may reach this far."""
_LIKE_PILOT = 0.2
"""A fraction of a pilot's pulse."""
_LEAST_LONG = 0.04
"""The share of long pulses in an MSX byte of 1s, which has only its start bit."""
_LONGEST_HISS, _HISS_SAMPLES = 128, 3
"""Fewer pulses than this, a quarter of them under so many samples, are hiss."""
_LONGEST_SCRAP = 32
"""Fewer pulses than this, beside a record, are the ragged end of it."""


def raw_signals(
    start: float, lengths: Lengths, kept: NDArray[np.bool_], high: bool, sample: float
) -> Iterator[RawSignal]:
    """Yield the runs of pulses that are kept. `start` and `high` are the first pulse's."""
    edges = np.cumsum(np.concatenate([[start], lengths])).round()
    runs, kept = np.diff(edges), kept & (lengths < LONGEST_PULSE - 1)
    for first, last in [[0, len(kept)]] if kept.all() else runs_of(kept):
        yield RawSignal(float(edges[first]), Pulses(runs[first:last].astype(np.uint16)), high ^ bool(first % 2), sample)


def touches(earlier: RawSignal, later: RawSignal) -> bool:
    return abs(later.start - earlier.end) <= 2


def _joined(signals: Sequence[RawSignal]) -> RawSignal:
    if len(signals) == 1:
        return signals[0]
    return signals[0]._replace(pulses=Pulses(np.concatenate([signal.pulses.runs for signal in signals])))


def _chains(signals: Iterable[RawSignal]) -> Iterator[RawSignal]:
    """Yield those that touch, as one."""
    chain, count = list[RawSignal](), 0
    for signal in signals:
        if chain and (not touches(chain[-1], signal) or count + signal.pulses.count > _MOST_PULSES):
            if count >= LEAST_PULSES:
                yield _joined(chain)
            chain, count = [], 0
        chain.append(signal)
        count += signal.pulses.count
    if count >= LEAST_PULSES:
        yield _joined(chain)


def _is_hiss(signal: RawSignal) -> bool:
    """Return a short burst of tiny pulses, which the gate let through beside signal."""
    runs = signal.pulses.runs
    return len(runs) < _LONGEST_HISS and int(np.count_nonzero(runs < _HISS_SAMPLES * signal.sample)) > len(runs) // 4


def _is_scrap(signal: RawSignal, record: Record) -> bool:
    """A worn pilot starts raggedly, and a worn record ends so."""
    if not (signal.start > record.start - _NEAR and signal.end < record.end + _NEAR / 4):
        return False
    ratios = signal.pulses.runs / record.pilot.pulse
    like_pilot = abs(float(np.median(ratios)) - 1) < _LIKE_PILOT
    # Most of an MSX's data is made of its pilot's pulses too, and the rest are twice as long.
    is_data = signal.start > record.data_start and np.mean(abs(ratios / 2 - 1) < _LIKE_PILOT) > _LEAST_LONG
    return (like_pilot and not is_data) or signal.pulses.count < _LONGEST_SCRAP


class Signals:
    def __init__(self, signals: Iterable[RawSignal]) -> None:
        """They come in order."""
        self.signals = list(_chains(signals))
        self._ends = [signal.end for signal in self.signals]
        self._starts_of = lru_cache(maxsize=2)(lambda index: self.signals[index].starts())

    def between(self, start: float, end: float) -> list[RawSignal]:
        """Return the pulses whose middles lie between these times, in as many runs as gaps make of them."""
        found = []
        for index in range(bisect_right(self._ends, start), len(self.signals)):
            if (signal := self.signals[index]).start >= end:
                break
            if start <= signal.start and signal.end <= end:
                found.append(signal)
                continue
            starts = self._starts_of(index)
            near = np.searchsorted(starts, [start, end]).clip(1, len(starts) - 1)
            first, last = (near - (starts[near] + starts[near - 1] > [2 * start, 2 * end])).tolist()
            if last > first:
                found.append(signal.between(first, last, float(starts[first])))
        return found

    def unbroken(self, start: float, end: float) -> RawSignal | None:
        """Return the same as one run, or None if there is no such pulse or a gap among them."""
        found = self.between(start, end)
        return _joined(found) if found and all(map(touches, found, found[1:])) else None

    def outside(self, records: Sequence[Record]) -> list[RawSignal]:
        """Return what is left once these records, which are in order, have taken what lies within them."""
        left = []
        for before, after in zip([None, *records], [*records, None], strict=True):
            found = self.between(before.end if before else -np.inf, after.start if after else np.inf)
            left += [
                signal
                for signal in found
                if signal.pulses.count >= LEAST_PULSES
                and not _is_hiss(signal)
                and not any(_is_scrap(signal, record) for record in (before, after) if record)
            ]
        return left
