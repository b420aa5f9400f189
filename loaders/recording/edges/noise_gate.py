"""Telling signal from hiss, among a recording's pulses."""

import numpy as np
from numpy.typing import NDArray

from loaders.audio.source import Source, Wave
from loaders.recording.edges.calibration import MOMENT, PAUSE_LEVEL, Calibration
from loaders.recording.edges.edge_detector import BLOCK, regular
from loaders.tape.record import SILENCE
from loaders.tape.signal import CLOCK, Lengths

CHUNK = 1 << 17
"""So many samples are read at a time."""
WINDOW = 64
"""So many pulses are judged together."""
_HISS_PULSE, _HISS_SHARE = 1.5, 0.25
"""A window is hiss if a quarter of its pulses are hardly longer than the smoothing, by this factor."""
_FLOOR_PERCENTILE = 10
_LEAST_LEVEL, _OVER_HISS, _LOUD_SHARE = 0.2, 2.5, 0.8
"""Signal is over a fifth of the loudest and 8 dB over the hiss, for four pulses in five."""
_HISS_PEAKS = 6
"""Hiss passes so many times its mean level about once in a million samples."""
_FAINT = 0.15
"""Pulses at the level of the hiss, and under this share of the signal beside them, are the hiss in a gap."""
_REGULAR_SHARE = 0.36
"""A window is signal if this share of its pulses are regular. About a half are in data, and few in noise."""
_LOUDEST_RATIO = 100
"""It keeps a level within half precision."""


class NoiseGate:
    """Tells signal from hiss among pulses: it is regular, or it stands well above the quietest moments."""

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
        if len(moments):
            floor = len(moments) * _FLOOR_PERCENTILE // 100
            self.quietest = min(self.quietest, float(np.partition(moments, floor)[floor]))

    @property
    def floor(self) -> float:
        """The level that the hiss heard so far never passes, as far as that is well under the signal."""
        loudest = self.calibration.loudest
        return min(_HISS_PEAKS * self.quietest, _LEAST_LEVEL * loudest) if self.quietest < PAUSE_LEVEL * loudest else 0

    def is_signal(self, start: float, lengths: Lengths) -> NDArray[np.bool_]:
        """Return which of these pulses are signal."""
        calibration, starts = self.calibration, start + np.cumsum(lengths) - lengths
        windows = np.arange(0, len(lengths), WINDOW)
        sizes = np.diff(windows, append=len(lengths))
        blocks = (starts / self.unit / BLOCK).astype(np.intp).clip(1, len(self.levels) - 2)
        levels = self.levels[blocks].astype(np.float32)
        hiss = (
            np.add.reduceat(lengths < self.unit * (_HISS_PULSE * calibration.smoothing + 1), windows)
            > _HISS_SHARE * sizes
        )
        # Where the recording has its quiet moments, they say how loud hiss can be.
        has_pauses = self.quietest < PAUSE_LEVEL * calibration.loudest
        least_level = max(_LEAST_LEVEL, has_pauses * _OVER_HISS * self.quietest / max(calibration.loudest, 1e-9))
        stands_out = levels > least_level
        loud = (np.add.reduceat(stands_out, windows) > _LOUD_SHARE * sizes) & (has_pauses | ~hiss)
        even = (np.add.reduceat(regular(lengths), windows) > _REGULAR_SHARE * WINDOW) & ~hiss
        even &= np.append(even[1:], False) | np.append(False, even[:-1])
        is_hum = 2 * np.add.reduceat(lengths > SILENCE, windows) > sizes
        signal = (loud | even) & ~is_hum
        stands_out &= ~np.repeat(is_hum, sizes) | (lengths < SILENCE)
        beside = np.append(signal[1:], True) | np.append(True, signal[:-1])  # What lies past each end is not known.
        beside[[0, -1]] &= has_pauses | ~hiss[[0, -1]]
        peaks = np.pad(np.maximum.reduceat(levels, windows), 1)
        nearby = np.maximum.reduce([levels, self.levels[blocks - 1], self.levels[blocks + 1]])
        is_faint = nearby < np.repeat(_FAINT * np.maximum.reduce([peaks[:-2], peaks[1:-1], peaks[2:]]), sizes)
        is_faint &= levels < _OVER_HISS * self.quietest / max(calibration.loudest, 1e-9)
        opens = (self.levels[blocks + 1] > least_level) & (lengths < self.unit * BLOCK)  # It starts at a block's end.
        kept: NDArray[np.bool_] = (np.repeat(signal, sizes) & ~is_faint) | (
            np.repeat(beside, sizes) & (stands_out | opens)
        )
        return kept
