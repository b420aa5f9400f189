"""What the signal itself says of a recording: whether it holds data, and where that is clear."""

from collections.abc import Iterator, Sequence

import numpy as np

from loaders.tape.record import Record
from loaders.tape.signal import CLOCK, Bits, Pulses, Segment, Tone
from loaders.tape.symbols import Symbols
from loaders.tape.transcribe.parts import PILOT, Stretch

LEAST_VARIETY, _WEIGHED_BYTES = 32, 1 << 14
"""Different bytes that data has, among so many. A chord's beat repeats, and makes fewer."""
_LEAST_SHARE = 0.5
"""Of all the pulses, that data and tones must describe for a recording to be of a tape."""
SHORTEST_WRITTEN = 3
"""Samples. A shorter pulse is a click."""
SHORTEST_BLOCK = 1.2 * CLOCK
"""No firmware's block takes less. The shortest leader is the CPC's at 2000 baud, of 1.4 s."""
_PAUSE = CLOCK / 2
"""So much of the silence after data or a tone is as clear as they are."""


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


def timed(stretch: Stretch) -> Iterator[tuple[Segment, float, float]]:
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
            for segment, start, end in timed(stretch):
                if not isinstance(segment, Pulses):
                    spans.append((start, min(following, end + _PAUSE) if end > stretch.end - 1 else end))
                elif segment.count < PILOT and segment.runs.min() > SHORTEST_WRITTEN * stretch.signal.sample:
                    spans.append((start, end))
        self._times = np.array([(-1, 0), *spans], np.float64).ravel()
        self._covered = np.cumsum(np.diff(self._times, prepend=-1) * (np.arange(len(self._times)) % 2))

    def share(self, start: float, end: float) -> float:
        """How much of the time between these they do, from 0 to 1. A pause after such signal counts with it."""
        before, after = np.interp([start, end], self._times, self._covered)
        return float(after - before) / (end - start)
