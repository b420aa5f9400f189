"""Telling signal from hiss, among the pulses that are part of no record."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from loaders.audio.demodulate.calibration import MOMENT, Calibration
from loaders.audio.demodulate.edge_detector import BLOCK, regular
from loaders.audio.source import Source, Wave
from loaders.tape.decoder import Undecoded
from loaders.tape.record import SILENCE
from loaders.tape.signal import CLOCK, Pulses

CHUNK = 1 << 17
"""Samples that are read at a time."""
WINDOW = 64
"""Pulses that are judged together."""
_HISS_PULSE, _HISS_SHARE = 1.5, 0.25
"""A window is hiss if a quarter of its pulses are hardly longer than the smoothing, by this factor."""
_FLOOR_PERCENTILE = 10
_PAUSE_LEVEL = 0.45
"""If the quietest moments are under this share of the loudest, they are pauses, and show the level of the hiss."""
_LEAST_LEVEL, _OVER_HISS, _LOUD_SHARE = 0.2, 2.5, 0.8
"""Signal is over a fifth of the loudest and 8 dB over the hiss, for four pulses in five."""
_REGULAR_SHARE = 0.36
"""Of a window's pulses. About a half are regular in data, and few in noise."""
LEAST_PULSES = 4
"""Fewer in a row are not kept."""
_LOUDEST_RATIO = 100
"""It keeps a level within half precision."""


class RawSignal(NamedTuple):
    """Signal that is no record, and no hiss either."""

    start: float
    pulses: Pulses

    @property
    def end(self) -> float:
        return self.start + self.pulses.duration


class NoiseGate:
    """Tells signal from hiss among undecoded pulses: it is regular, or it stands well above the quietest moments."""

    def __init__(self, source: Source, calibration: Calibration) -> None:
        self.unit = CLOCK / source.rate
        self.levels = np.zeros(source.frames // BLOCK + 2 * CHUNK // BLOCK, np.float16)
        self.filled, self.calibration, self.quietest = 0, calibration, calibration.quietest

    def add_levels(self, levels: Wave) -> None:
        """Take the levels of the recording's next blocks."""
        self.levels[self.filled :][: len(levels)] = np.minimum(
            levels / max(self.calibration.loudest, 1e-9), _LOUDEST_RATIO
        )
        self.filled += len(levels)
        moments = levels[: len(levels) // MOMENT * MOMENT].reshape(-1, MOMENT).mean(axis=1)
        self.quietest = (
            min(self.quietest, float(np.percentile(moments, _FLOOR_PERCENTILE))) if len(moments) else self.quietest
        )

    def signal_in(self, undecoded: Undecoded) -> Iterator[RawSignal]:
        """The stretches of these pulses that are signal."""
        lengths, calibration = undecoded.lengths, self.calibration
        starts = undecoded.start + np.cumsum(lengths) - lengths
        windows = np.arange(0, len(lengths), WINDOW)
        sizes = np.diff(windows, append=len(lengths))
        levels = self.levels[(starts / self.unit / BLOCK).astype(np.intp).clip(0, len(self.levels) - 1)]
        hiss = (
            np.add.reduceat(lengths < self.unit * (_HISS_PULSE * calibration.smoothing + 1), windows)
            > _HISS_SHARE * sizes
        )
        # Where the recording has its quiet moments, they say how loud hiss can be.
        has_pauses = self.quietest < _PAUSE_LEVEL * calibration.loudest
        stands_out = levels > max(
            _LEAST_LEVEL, has_pauses * _OVER_HISS * self.quietest / max(calibration.loudest, 1e-9)
        )
        loud = (np.add.reduceat(stands_out, windows) > _LOUD_SHARE * sizes) & (has_pauses | ~hiss)
        even = (np.add.reduceat(regular(lengths), windows) > _REGULAR_SHARE * WINDOW) & ~hiss
        even &= np.append(even[1:], False) | np.append(False, even[:-1])
        signal = loud | even
        beside = np.append(signal[1:], False) | np.append(False, signal[:-1])
        kept = (np.repeat(signal, sizes) | (np.repeat(beside, sizes) & stands_out)) & (lengths < SILENCE)
        bounds = np.flatnonzero(np.diff(kept, prepend=False, append=False)).reshape(-1, 2)
        for first, last in bounds[bounds[:, 1] - bounds[:, 0] >= LEAST_PULSES]:
            edges = np.rint(np.append(starts[first:last], starts[last - 1] + lengths[last - 1]) / self.unit)
            yield RawSignal(float(edges[0]) * self.unit, Pulses(np.diff(edges).astype(np.uint16), self.unit))
