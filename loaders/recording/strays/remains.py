"""Pulses that are a firmware's pilot or bits, though no record was read there."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from loaders.recording.edges.raw import RawSignal, moving_mean, runs_of
from loaders.recording.strays.stray import Sort, Stray
from loaders.tape.encodings import ENCODINGS
from loaders.tape.record import SILENCE, cycles, is_varied
from loaders.tape.signal import CLOCK, Lengths
from loaders.tape.timing import Timing

_ROW, _SAME_CYCLE, _SAMPLES = 65, 0.13, 2
"""Cycles are judged 65 at a time, and are a timing's if they are within this share of it, or so many samples."""
_TONE_SHARE, _DATA_SHARE, _ORDERLY_SHARE = 0.9, 0.8, 0.35
"""These shares of a row are the pilot's cycles, or are bits, or are like the cycle before, which in noise few are."""
_ALIKE, _CLICK = 0.06, 0.5
"""Cycles within this share are alike, and a pulse under this share of the shortest is a click."""
_SYNC = 0.05 * CLOCK
"""A pilot and its data may seem this far apart, by the rows that they are judged in."""
_SHORTEST = {Sort.PILOT: 0.05 * CLOCK, Sort.DATA: 0.02 * CLOCK, Sort.OTHER: 0.02 * CLOCK}
"""Anything shorter may be the ragged end of a block."""
_FRAMED_PULSES, _FRAMED_BITS = 2000, 110
"""Framing is sought in so many pulses, from each of the first bits, which cover ten bytes."""
_MOST_PULSES = 1 << 17
"""No more of one run are looked at. It is well over any pilot."""


def _sorted(both: Lengths, timing: Timing, sample: float) -> dict[Sort, NDArray[np.bool_]]:
    def near(cycle: float) -> NDArray[np.bool_]:
        return abs(both - cycle) < max(_SAME_CYCLE * cycle, _SAMPLES * sample)

    def share(mask: NDArray[np.bool_]) -> Lengths:
        return moving_mean(mask.astype(np.float64), _ROW)

    is_pilot = share(near(2 * timing.pilot)) > _TONE_SHARE
    is_bit = near(2 * timing.zero) | near(2 * timing.one) | near(timing.zero + timing.one)
    is_known = share(is_bit | near(2 * timing.pilot)) > _DATA_SHARE
    is_orderly = share(abs(both - np.roll(both, 2)) < _ALIKE * both) > _ORDERLY_SHARE
    is_data = is_known & (share(is_bit) > _DATA_SHARE) & ~is_pilot
    return {Sort.PILOT: is_pilot, Sort.DATA: is_data, Sort.OTHER: is_orderly & ~is_known}


def _is_framed(pulses: Lengths, timing: Timing) -> bool:
    """Return whether these pulses soon fall into varied bytes, each with this timing's start and stop bits."""
    code = timing.code
    longs = (cycles(pulses[parity:_FRAMED_PULSES]) > timing.zero + timing.one for parity in range(2 * bool(code.after)))
    rows = [ENCODINGS[timing.encoding].bits_of(long)[1] for long in longs]
    return any(is_varied(code.data(bits[first:])) for bits in rows for first in range(_FRAMED_BITS))


def remains(signals: Iterable[RawSignal], timing: Timing) -> Iterator[Stray]:
    """Yield, in order, the runs of these signals that are this timing's pilot or data, or are otherwise orderly."""
    for signal in signals:
        pulses = signal.pulses.runs[:_MOST_PULSES].astype(np.float64)
        if len(pulses) < _ROW // 2:
            continue
        starts, both, found = signal.start + np.cumsum(pulses), pulses[:-1] + pulses[1:], []
        for sort, mask in _sorted(both, timing, signal.sample).items():
            # Where a pilot is made of 1s, a flaw in it passes for data for as long as it is in the row.
            least = _ROW + 2 if sort is Sort.DATA and timing.pilot == timing.one else _ROW // 2
            runs = runs_of(mask & (both < SILENCE), least)
            for first, last in runs:
                is_framed = sort is Sort.DATA and _is_framed(pulses[first:last], timing)
                found.append(Stray(float(starts[first]), float(starts[last]), sort, is_framed))
        found = sorted((stray for stray in found if stray.duration > _SHORTEST[stray.sort]), key=lambda s: s.start)
        interruptions = starts[(pulses >= SILENCE) | (pulses < _CLICK * min(timing.zero, timing.one))]
        for stray, before in zip(found, [None, *found], strict=False):
            # One that comes straight after another is made to touch it, though a row lies between them.
            between = np.searchsorted(interruptions, [before.end - _SYNC, stray.start + _SYNC]) if before else (0, 1)
            is_joined = before and stray.start - before.end < _SYNC and between[0] == between[1]
            yield stray._replace(start=before.end) if before and is_joined else stray
