"""A tape's signal as the simulator is given it."""

from collections.abc import Iterator, Sequence

import numpy as np

from loaders.images.tape import Tape
from loaders.tape.signal import CLOCK, Bits, Level, Pause, Pulses, Segment, Stop, Tone

_LEAST_DATA = 64
"""Fewer pulses than this in a row are a loader's sync or a click, and no data."""
_ENDING = 4096
"""This many pulses of a tape's ending are put out of order, which changes some hundreds of its bytes."""
_SAME_PULSE = 0.2
"""Pulses that differ by less than this share are the same bit to any loader."""


def _plain(tape: Tape, seconds: float) -> Iterator[Segment]:
    high, time = False, 0.0
    for segment in tape.block_list.segments():
        if time > seconds * CLOCK:
            return
        time += segment.duration
        if isinstance(segment, Bits):
            high ^= segment.count % 2 == 1
            yield segment
        elif not isinstance(segment, Stop):
            lengths = np.concatenate([np.empty(0), *segment.play(high)])
            high ^= len(lengths) % 2 == 1
            yield segment if isinstance(segment, Tone | Pause | Level) else Pulses(lengths)


def signal_of(tape: Tape, seconds: float) -> list[Segment]:
    """Return about so many seconds of a tape's signal, without its stops, and up to the last of its data."""
    signal = list(_plain(tape, seconds))
    while signal and not (isinstance(signal[-1], Bits | Pulses) and signal[-1].count >= _LEAST_DATA):
        signal.pop()
    return signal


def with_other_ending(signal: Sequence[Segment]) -> list[Segment]:
    """Return a signal whose last data is backwards. All else is the same, and comes at the same time."""
    other, changed = list(signal), 0
    for index, segment in reversed(list(enumerate(signal))):
        if changed >= _ENDING:
            break
        # The first bytes or pulses stay, since a loader finds its block by them.
        if isinstance(segment, Bits) and segment.count >= _LEAST_DATA:
            data = segment.data
            other[index] = Bits(data[:2] + data[-2:1:-1] + data[-1:], segment.code, segment.unused)
        elif isinstance(segment, Pulses) and segment.count >= _LEAST_DATA:
            other[index] = Pulses(
                np.concatenate([segment.runs[: _LEAST_DATA // 2], segment.runs[: _LEAST_DATA // 2 - 1 : -1]])
            )
        else:
            continue
        old, new = (np.concatenate(list(each.play(False))) for each in (segment, other[index]))
        changed += int(np.count_nonzero(~np.isclose(old, new, rtol=_SAME_PULSE)))
    return other
