"""Where tones and data describe a recording's pulses, and whether any computer wrote them."""

from collections.abc import Sequence

import numpy as np

from loaders.recording.blocks.parts import PILOT, Stretch
from loaders.recording.edges.edge_detector import regular
from loaders.tape.record import SILENCE
from loaders.tape.signal import CLOCK, Bits, Lengths, Pulses, Segment
from loaders.tape.symbols import Symbols

SHORTEST_WRITTEN = 3
"""A pulse of fewer samples is a click."""
_PAUSE = CLOCK / 2
"""So much of the silence after data or a tone is as clear as they are."""
_LEAST_VARIETY, _WEIGHED_BYTES = 32, 1 << 14
"""Data has so many different bytes among so many. A chord's beat repeats, and makes fewer."""
_ROW, _MOST_ROWS = 1024, 64
"""Pulses are weighed so many at a time, in up to so many places of each stretch."""
_BIN, _COMMONEST, _FEW_LENGTHS = 1.12, 8, 0.9
"""A computer's pulses have few lengths. Sorted in steps of this ratio, nine in ten are in the eight commonest."""
_LEAST_REGULAR = 0.25
"""In data, at least this share of the cycles come again straight after."""
_PATTERN, _LEAST_PATTERNS = 16, 150
"""In a row of data, so many runs of 16 long and short pulses differ. A note or a chord's beat repeats, and has fewer."""


def _variety(segment: Segment) -> int:
    """Return how many different runs of eight bits or symbols its data starts with."""
    if isinstance(segment, Symbols):
        stream = segment.stream[: 8 * _WEIGHED_BYTES].tobytes()
        return len({stream[at : at + 8] for at in range(0, len(stream), 8)})
    return len(set(segment.data[:_WEIGHED_BYTES])) if isinstance(segment, Bits) else 0


def _is_data(pulses: Lengths) -> bool:
    bins = np.log(np.maximum(pulses, 1)) // np.log(_BIN)
    commonest = np.sort(np.bincount(bins.astype(np.intp)))[-_COMMONEST:]
    if commonest.sum() < _FEW_LENGTHS * len(pulses) or regular(pulses).mean() < _LEAST_REGULAR:
        return False
    cycles = pulses[:-1] + pulses[1:]
    short, long = np.percentile(cycles, (5, 95))
    letters = (cycles > (short + long) / 2).tobytes()
    patterns = {letters[at : at + _PATTERN] for at in range(len(letters) - _PATTERN)}
    return bool(long > _BIN**2 * short) and len(patterns) >= _LEAST_PATTERNS


def holds_data(stretches: Sequence[Stretch]) -> bool:
    """Return whether any of this is some computer's signal, and not music or noise."""
    segments = [part.segment for stretch in stretches for part in stretch.parts]
    described = sum(segment.count for segment in segments if not isinstance(segment, Pulses))
    is_orderly = 2 * described > sum(segment.count for segment in segments)
    if is_orderly and any(_variety(segment) >= _LEAST_VARIETY for segment in segments):
        return True
    for stretch in stretches:  # Where wear blurs its lengths too much for them to be described, they are still few.
        runs = stretch.signal.pulses.runs
        for start in range(0, len(runs) - _ROW // 2, max(_ROW // 2, len(runs) // _MOST_ROWS)):
            row = runs[start : start + _ROW].astype(np.float64)
            if _is_data(row[row < SILENCE]):
                return True
    return False


class Clarity:
    """Where data and tones describe the signal."""

    def __init__(self, stretches: Sequence[Stretch]) -> None:
        spans = []
        for stretch, following in zip(stretches, [*(s.start for s in stretches[1:]), np.inf], strict=False):
            for segment, start, end in stretch.timed():
                if not isinstance(segment, Pulses):
                    spans.append((start, min(following, end + _PAUSE) if end > stretch.end - 1 else end))
                elif segment.count < PILOT and segment.runs.min() > SHORTEST_WRITTEN * stretch.signal.sample:
                    spans.append((start, end))
        self._times = np.array([(-1, 0), *spans], np.float64).ravel()
        self._covered = np.cumsum(np.diff(self._times, prepend=-1) * (np.arange(len(self._times)) % 2))

    def share(self, start: float | Lengths, end: float | Lengths) -> Lengths:
        """Return how much of the time from each start to its end they do, from 0 to 1. A pause after them counts."""
        before, after = (np.interp(times, self._times, self._covered) for times in (start, end))
        return np.asarray((after - before) / np.subtract(end, start))
