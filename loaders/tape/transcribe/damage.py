"""What the signal itself says of data that has no checksum."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from loaders.tape.record import Record
from loaders.tape.signal import CLOCK, Bits, Code, Pulses, Segment, Tone
from loaders.tape.symbols import Symbols
from loaders.tape.transcribe.parts import PILOT, Stretch

LEAST_VARIETY, _WEIGHED_BYTES = 32, 1 << 14
"""Different bytes that data has, among so many. A chord's beat repeats, and makes fewer."""
_LEAST_SHARE = 0.5
"""Of all the pulses, that data and tones must describe for a recording to be of a tape."""
_LEAST_BITS = 8
"""Bytes on each side of a break."""
_SAME_TIMING, _LONGEST_RUN = 0.06, 512
"""A tone within this share of a bit's pulse, and of fewer pulses than this, is more of the data."""
_LONGEST_BREAK = 3 * CLOCK
"""After a longer silence the data is another block's, with or without a pilot."""
_CLICK = 0.6
"""A pulse under this share of a 0's."""
_LIKE_A_BIT, _BIT_SHARE = 0.1, 0.8
"""Pulses are data, if too uneven to be written as bits, where four cycles in five are within a tenth of the bits'."""
_SHORTEST_WRITTEN = 3
"""Samples. A shorter pulse is a click."""
_PAUSE = CLOCK / 2
"""So much of the silence after data or a tone is as clear as they are."""
_BY_DESIGN, _SAME_BREAK = 3, 0.03
"""So many breaks that are as long, within this share, were written."""


def _variety(segment: Segment) -> int:
    """How many different runs of eight bits or symbols its data starts with."""
    if isinstance(segment, Symbols):
        stream = segment.stream[: 8 * _WEIGHED_BYTES].tobytes()
        return len({stream[at : at + 8] for at in range(0, len(stream), 8)})
    return len(set(segment.data[:_WEIGHED_BYTES])) if isinstance(segment, Bits) else 0


def holds_data(played: Sequence[Record | Stretch]) -> bool:
    """Whether this is some computer's signal, and not music or noise."""
    if any(len(set(item.data)) >= LEAST_VARIETY for item in played if isinstance(item, Record)):
        return True
    segments = [part.segment for item in played if isinstance(item, Stretch) for part in item.parts]
    described = sum(segment.count for segment in segments if not isinstance(segment, Pulses))
    is_orderly, pilot = described > _LEAST_SHARE * sum(segment.count for segment in segments), -np.inf
    for index, segment in enumerate(segments):
        pilot = index if isinstance(segment, Tone) and segment.count >= PILOT else pilot
        if (is_orderly or index - pilot <= 2) and _variety(segment) >= LEAST_VARIETY:
            return True
    return False


def _timed(stretch: Stretch) -> Iterator[tuple[Segment, float, float]]:
    """Each of its parts, with when it was heard to start and to end."""
    signal, parts = stretch
    durations = np.add.reduceat(signal.pulses.runs, [part.first for part in parts], dtype=np.float64)
    edges = (signal.start + np.cumsum([0, *durations])).tolist()
    return zip((part.segment for part in parts), edges, edges[1:], strict=False)


class Clarity:
    """Where data and tones describe the signal."""

    def __init__(self, stretches: Sequence[Stretch]) -> None:
        spans = []
        for stretch, following in zip(stretches, [*(s.start for s in stretches[1:]), np.inf], strict=False):
            for segment, start, end in _timed(stretch):
                if not isinstance(segment, Pulses):
                    spans.append((start, min(following, end + _PAUSE) if end > stretch.end - 1 else end))
                elif segment.count < PILOT and segment.runs.min() > _SHORTEST_WRITTEN * stretch.signal.sample:
                    spans.append((start, end))
        self._times = np.array([(-1, 0), *spans], np.float64).ravel()
        self._covered = np.cumsum(np.diff(self._times, prepend=-1) * (np.arange(len(self._times)) % 2))

    def share(self, start: float, end: float) -> float:
        """How much of the time between these they do, from 0 to 1. A pause after such signal counts with it."""
        before, after = np.interp([start, end], self._times, self._covered)
        return float(after - before) / (end - start)


class _Break(NamedTuple):
    time: float
    duration: float
    is_rough: bool


def _is_same(code: Code, other: Code) -> bool:
    ours, theirs = sorted(code.zero + code.one), sorted(other.zero + other.one)
    return all(abs(ours[end] / theirs[end] - 1) < _SAME_TIMING for end in (0, -1))


def _is_run_of_bits(tone: Tone, code: Code) -> bool:
    return any(abs(tone.length / bit[0] - 1) < _SAME_TIMING for bit in (code.zero, code.one))


def _is_noise(pulses: Pulses, code: Code) -> bool:
    """Whether they are many, and their cycles are not the code's."""
    if pulses.count < PILOT:
        return False
    short, long = min(code.zero + code.one), max(code.zero + code.one)
    both = np.convolve(pulses.runs[:_WEIGHED_BYTES], np.ones(2), "valid")
    misfits = abs(both[:, np.newaxis] / [2 * short, short + long, 2 * long] - 1).min(axis=1)
    return bool(np.mean(misfits < _LIKE_A_BIT) < _BIT_SHARE)


def _breaks(played: Sequence[Record | Stretch]) -> Iterator[_Break]:
    """Each place where data stops, then goes on at the same timing, with no pilot between.

    After a pause, data that opens as the last did is a new block of the same loader.
    """
    last: Code | None = None
    ended, heard, is_rough, run, opening = 0.0, 0.0, False, 0, b""
    for stretch in played:
        if isinstance(stretch, Record):  # One in 256 that a drop-out cuts short passes a simple checksum.
            is_open = stretch.scheme and stretch.scheme.has_checksum and not stretch.scheme.has_strong_check
            last = Code((stretch.zero,) * 2, (stretch.one,) * 2) if is_open else None
            ended, heard, is_rough, run = stretch.end, stretch.end, False, 0
            continue
        is_rough, heard = is_rough or stretch.start > heard + 2, stretch.end
        for segment, start, end in _timed(stretch):
            if isinstance(segment, Bits) and len(segment.data) >= _LEAST_BITS:
                same = last and _is_same(segment.code, last)
                has_pilot = len(set(segment.data[: _LONGEST_RUN // 16])) == 1  # It is made of bits.
                is_anew = start - ended > _PAUSE and segment.data.startswith(opening) and bool(opening)
                if same and not (has_pilot or is_anew) and 2 < start - ended < _LONGEST_BREAK:
                    yield _Break(ended, start - ended, is_rough)
                opening = opening if same else segment.data[:_LEAST_BITS]
                last, ended, is_rough, run = segment.code, end, False, 0
            elif isinstance(segment, Tone) and segment.count >= PILOT:
                run += segment.count
                last = last if last and run < _LONGEST_RUN and _is_run_of_bits(segment, last) else None
            elif isinstance(segment, Symbols):
                last = None
            elif isinstance(segment, Pulses) and last:
                is_rough |= _is_noise(segment, last) or segment.runs.min() < _CLICK * min(last.zero)


def breaks_in_data(played: Sequence[Record | Stretch]) -> list[float]:
    """The times at which silence, a click or noise breaks into data. Breaks that recur alike are a loader's own."""
    found = list(_breaks(played))
    durations = np.sort([item.duration for item in found])

    def alike(duration: float) -> int:
        return int(np.diff(np.searchsorted(durations, [duration * (1 - _SAME_BREAK), duration * (1 + _SAME_BREAK)]))[0])

    return [item.time for item in found if item.is_rough and alike(item.duration) < _BY_DESIGN]
