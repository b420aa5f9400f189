"""Telling signal from hiss, among the pulses that are part of no record."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from loaders.audio.demodulate.edge_detector import BLOCK, Calibration, regular
from loaders.audio.source import Source, Wave
from loaders.tape.decoder import Undecoded
from loaders.tape.record import SILENCE
from loaders.tape.signal import CLOCK, Pulses

WINDOW = 64
CHUNK = 1 << 17


class RawSignal(NamedTuple):
    """Signal that is no record, and no hiss either."""

    start: float
    pulses: Pulses

    @property
    def end(self) -> float:
        return self.start + self.pulses.duration


class NoiseGate:
    """Tells signal from hiss among stray pulses: it is regular, or it stands well above the quietest moments."""

    def __init__(self, source: Source, calibration: Calibration) -> None:
        self.unit = CLOCK / source.rate
        self.levels = np.zeros(source.frames // BLOCK + 2 * CHUNK // BLOCK, np.float16)
        self.filled, self.calibration, self.quietest = 0, calibration, calibration.quietest

    def note(self, levels: Wave) -> None:
        self.levels[self.filled :][: len(levels)] = np.minimum(levels / max(self.calibration.loudest, 1e-9), 100)
        self.filled += len(levels)
        moments = levels[: len(levels) // 8 * 8].reshape(-1, 8).mean(axis=1)
        self.quietest = min(self.quietest, float(np.percentile(moments, 10))) if len(moments) else self.quietest

    def sift(self, stray: Undecoded) -> Iterator[RawSignal]:
        lengths, calibration = stray.lengths, self.calibration
        starts = stray.start + np.cumsum(lengths) - lengths
        windows = np.arange(0, len(lengths), WINDOW)
        sizes = np.diff(windows, append=len(lengths))
        levels = self.levels[(starts / self.unit / BLOCK).astype(np.intp).clip(0, len(self.levels) - 1)]
        hiss = np.add.reduceat(lengths < self.unit * (1.5 * calibration.smoothing + 1), windows) > 0.25 * sizes
        # Where the recording has its quiet moments, they say how loud hiss can be.
        has_pauses = self.quietest < 0.45 * calibration.loudest
        stands_out = levels > max(0.2, has_pauses * 2.5 * self.quietest / max(calibration.loudest, 1e-9))
        loud = (np.add.reduceat(stands_out, windows) > 0.8 * sizes) & (has_pauses | ~hiss)
        even = (np.add.reduceat(regular(lengths), windows) > 0.36 * WINDOW) & ~hiss
        even &= np.append(even[1:], False) | np.append(False, even[:-1])
        signal = loud | even
        beside = np.append(signal[1:], False) | np.append(False, signal[:-1])
        kept = (np.repeat(signal, sizes) | (np.repeat(beside, sizes) & stands_out)) & (lengths < SILENCE)
        bounds = np.flatnonzero(np.diff(kept, prepend=False, append=False)).reshape(-1, 2)
        for first, last in bounds[bounds[:, 1] - bounds[:, 0] >= 4]:
            edges = np.rint(np.append(starts[first:last], starts[last - 1] + lengths[last - 1]) / self.unit)
            yield RawSignal(float(edges[0]) * self.unit, Pulses(np.diff(edges).astype(np.uint16), self.unit))
