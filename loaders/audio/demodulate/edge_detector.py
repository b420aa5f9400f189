"""Samples to pulses, by where the wave crosses its own local mean. It needs no level and no polarity."""

import numpy as np
from numpy.typing import NDArray

from loaders.audio.demodulate.schmitt import schmitt_trigger
from loaders.audio.source import Wave
from loaders.tape.signal import CLOCK, Lengths

BLOCK = 128
"""The level is measured over this many samples at a time."""
_MEAN_SECONDS = 0.003
"""The local mean follows DC and mains hum, and is subtracted. That never flips a clean square wave."""
_HYSTERESIS = 0.3
"""Of the local level. It rides out hiss, and still lets the shortest pulses of a dull tape through."""
_SLOW_SECONDS, _SLOW_HYSTERESIS = 0.001, 0.6
"""Pulses longer than this sag past the middle on any deck, and need more."""
_FAINTEST, _DYNAMIC_RANGE = 2e-5, 1e-3
"""The least threshold: under a 16-bit step, and 60 dB below the loudest nearby, so that rounding makes no edges."""
USUAL_SMOOTHING = 70e-6
"""Seconds. It is under half of the shortest pulse that any ROM writes."""
_REGULAR = 0.06
"""Two cycles within this fraction are the same bit, as sampling and wow leave them."""


class EdgeDetector:
    """Finds the pulses in samples from -1 to 1, as they come."""

    def __init__(self, rate: int, smoothing: int | None = None) -> None:
        """`smoothing` is how many samples are averaged, to take the hiss off. By default it suits the ROMs' speeds."""
        self.rate, self.smoothing = rate, smoothing or max(round(rate * USUAL_SMOOTHING), 1)
        self._reach = round(rate * _MEAN_SECONDS / 2)
        self._held: Wave | None = None
        self._done, self._last_edge, self._high = 0, 0.0, False
        self.levels: Wave = np.empty(0, np.float32)
        """Of each block that the last call finished."""

    def feed(self, samples: Wave) -> Lengths:
        """The pulses that end in these samples, in T-states. The last few milliseconds wait for the next call."""
        samples = np.asarray(samples, np.float32)
        if not len(samples):
            return np.empty(0)
        reach, width = self._reach, self.smoothing
        held = np.concatenate([np.full(reach + 1, samples[0]) if self._held is None else self._held, samples])
        count = max(len(held) - 2 * reach - 1, 0) // BLOCK * BLOCK
        self._held = held[count:]
        sums = np.cumsum(held - held.mean())
        first = reach - width // 2
        wave = (sums[first + width :][:count] - sums[first:][:count]) * np.float32(1 / width)
        wave -= (sums[2 * reach + 1 :][:count] - sums[:count]) * np.float32(1 / (2 * reach + 1))
        self.levels = abs(wave).reshape(-1, BLOCK).mean(axis=1)
        if not count:
            return np.empty(0)
        near = np.pad(self.levels, 1, "edge")
        level = np.maximum(np.maximum(near[:-2], near[2:]), self.levels)
        threshold = np.maximum(
            level * np.float32(_HYSTERESIS), np.float32(max(_FAINTEST, _DYNAMIC_RANGE * float(level.max())))
        ).repeat(BLOCK)
        flips = schmitt_trigger(wave, threshold, self._high)
        crowding = np.convolve(np.bincount(flips // BLOCK, minlength=len(level)), np.ones(3), "full")[1:-1]
        is_slow = (crowding > 1) & (crowding < 3 * BLOCK / (self.rate * _SLOW_SECONDS))
        if (is_slow[1:] & is_slow[:-1]).any():
            threshold *= np.where(is_slow, np.float32(_SLOW_HYSTERESIS / _HYSTERESIS), np.float32(1)).repeat(BLOCK)
            flips = schmitt_trigger(wave, threshold, self._high)
        # Each edge is put where the wave passed the threshold, between two samples.
        now, before = wave[flips], wave[np.maximum(flips - 1, 0)]
        early = ((abs(now) - threshold[flips]) / np.maximum(abs(now - before), 1e-12)).clip(0, 1) * (flips > 0)
        edges = self._done + flips - early.astype(np.float64) + 0.5
        pulses: Lengths = np.diff(edges, prepend=self._last_edge) * (CLOCK / self.rate)
        self._done += count
        self._last_edge, self._high = edges[-1] if len(edges) else self._last_edge, self._high ^ (len(edges) % 2 == 1)
        return pulses


def regular(pulses: Lengths) -> NDArray[np.bool_]:
    """For each pulse, whether its cycle comes again just after it. In data about half do, and in noise few."""
    both = pulses[:-1] + pulses[1:]
    return np.append(abs(both[2:] - both[:-2]) < _REGULAR * both[2:], [False] * 3)[: len(pulses)]
