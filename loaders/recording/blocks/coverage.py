"""Where tones and data describe a recording's pulses, and whether any computer wrote them."""

from collections.abc import Sequence

import numpy as np

from loaders.recording.blocks.stretches import PILOT, Stretch
from loaders.tape.record import cycles
from loaders.tape.signal import CLOCK, Bits, Lengths, Pulses, Segment
from loaders.tape.symbols import Symbols

SHORTEST_WRITTEN = 3
"""A pulse of fewer samples is a click."""
_PAUSE = CLOCK / 2
"""So much of the silence after data or a tone is as clear as they are."""
LEAST_VARIETY, _WEIGHED_BYTES = 32, 1 << 14
"""Data has so many different bytes among so many. A chord's beat repeats, and makes fewer."""
_ROW, _MOST_ROWS, _LEAST_ROWS = 1024, 128, 0.25
"""Pulses are weighed so many at a time, in up to so many places. On a tape, this share of those that are not one
tone have the same kinds of cycle. In music they change with each note."""
_RAREST, _APART, _APART_SAMPLES = 8, 1.15, 1.5
"""A computer's cycles are of distinct kinds, each at least 8 in 100. Between two kinds lies this ratio and so many
samples, where no more than 1 in 100 falls. The cycles of noise and speech have every length."""
_LONGEST_CHANCE = 1024
"""Noise keeps to a few lengths for fewer pulses than this."""
_PATTERN, _LEAST_PATTERNS = 24, 150
"""In a row of data, so many runs of 24 long and short cycles differ. A chord's beat repeats, and has fewer."""


def _variety(segment: Segment) -> int:
    """Return how many different runs of eight bits or symbols its data starts with."""
    if isinstance(segment, Symbols):
        stream = segment.stream[: 8 * _WEIGHED_BYTES].tobytes()
        return len({stream[at : at + 8] for at in range(0, len(stream), 8)})
    return len(set(segment.data[:_WEIGHED_BYTES])) if isinstance(segment, Bits) else 0


def _divide(both: Lengths, sample: float) -> float | None:
    """Return the length that parts these cycles into two kinds, if they come in an order that does not repeat."""
    lengths = np.percentile(both, range(_RAREST, 101 - _RAREST))
    at = int((lengths[1:] / lengths[:-1].clip(1)).argmax())
    short, long = lengths[at : at + 2].tolist()
    if long < max(_APART * short, short + _APART_SAMPLES * sample):
        return None
    letters = (both > (short + long) / 2).tobytes()
    patterns = {letters[first : first + _PATTERN] for first in range(len(letters) - _PATTERN)}
    return float(short + long) / 2 if len(patterns) >= _LEAST_PATTERNS else None


def without_chance(stretch: Stretch, opening: float) -> Stretch:
    """Return a stretch with plain pulses in place of data that came by chance.

    That is short data in a stretch that is mostly shapeless, or before the tape's `opening`, where nothing reads it.
    """
    described = sum(piece.segment.count for piece in stretch.pieces if not isinstance(piece.segment, Pulses))
    until, runs = np.inf if 2 * described < stretch.signal.pulses.count else opening, stretch.signal.pulses.runs
    if until <= stretch.start:
        return stretch
    pieces = [
        piece._replace(segment=Pulses(runs[piece.first : piece.last]))
        if end <= until and isinstance(segment, Bits | Symbols) and segment.count < _LONGEST_CHANCE
        else piece
        for piece, (segment, _, end) in zip(stretch.pieces, stretch.timed(), strict=True)
    ]
    return stretch._replace(pieces=pieces)


def holds_data(stretches: Sequence[Stretch]) -> bool:
    """Return whether any of this is some computer's signal, and not music or noise."""
    segments = [piece.segment for stretch in stretches for piece in stretch.pieces]
    described = sum(segment.count for segment in segments if not isinstance(segment, Pulses))
    is_orderly = 2 * described > sum(segment.count for segment in segments)
    if is_orderly and any(_variety(segment) >= LEAST_VARIETY for segment in segments):
        return True
    # Where wear blurs its lengths too much for them to be described, they still fall into kinds.
    rows = [(s.signal, at) for s in stretches for at in range(0, s.signal.pulses.count - _ROW // 2, _ROW // 2)]
    divides, weighed = [], 0
    for signal, at in rows[:: 1 + len(rows) // _MOST_ROWS]:
        row = signal.pulses.runs[at : at + _ROW].astype(np.float64)
        divides += list(filter(None, (_divide(cycles(row[parity:]), signal.sample) for parity in (0, 1))))[:1]
        short, long = np.percentile(cycles(row), (_RAREST, 100 - _RAREST))
        weighed += bool(long > _APART * short)
    alike = (sum(abs(other / divide - 1) < _APART - 1 for other in divides) for divide in divides)
    return max(alike, default=0) > _LEAST_ROWS * weighed


class Coverage:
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
