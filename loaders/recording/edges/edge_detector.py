"""Samples to pulses, by where the wave crosses its own local mean. It needs no level and no polarity."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from loaders.audio.source import Wave
from loaders.tape.signal import CLOCK, Lengths

BLOCK = 128
"""The level is measured over this many samples at a time."""
_MEAN_SECONDS = 0.003
"""The local mean follows DC and mains hum, and is subtracted. That never flips a clean square wave."""
_HYSTERESIS = 0.3
"""The threshold is this share of the local level. It rides out hiss, and lets a dull tape's shortest pulses through."""
_SLOW_SECONDS, _SLOW_HYSTERESIS = 0.0008, 0.2
"""Pulses longer than this sag past the middle on any deck, and need this share of the nearby peak."""
_SAGGING_SECONDS, _STEP_SECONDS, _STEP_WEIGHT = 0.00035, 70e-6, 0.8
"""Among pulses this long, a short one may hardly cross the middle. So the wave's steps are added, with this weight:
the mean of so long after each moment, less that before it."""
_FAINTEST, _DYNAMIC_RANGE = 2e-5, 1e-3
"""The least threshold: under a 16-bit step, and 60 dB below the loudest nearby, so that rounding makes no edges."""
_STEP_REACH = 130e-6
"""An edge's step is sought so many seconds either way. The next step the same way is further off on any tape."""
_SAGGED_REACHES, _EARLIEST_REACHES, _STEEPER = 3, 4, 3
"""A pulse of over 3 such reaches may sag past the threshold up to 4 before its end, which is 3 times as steep."""
_CROWDED = 0.7
"""Steps that are nearer than this share of that reach cannot be told apart."""
_SEAM_EDGES, _SEAM_SHARE = 64, 0.25
"""The lag at a call's end is the median over so many edges. It is eased into over this share of the call's samples."""
_HISS_SAMPLES, _MEAN_STRIDE = 3.5, 61
"""Pulses that average fewer samples are hiss, which has no steps to seek. One sample in so many gives the mean."""
USUAL_SMOOTHING = 70e-6
"""So many seconds are under half of the shortest pulse that any ROM writes."""
_REGULAR = 0.06
"""Two cycles within this fraction are the same bit, as sampling and wow leave them."""


class Filtered(NamedTuple):
    wave: Wave
    """Smoothed, and less its local mean, in whole blocks."""
    sums: Wave
    """The running sum of the samples that it came from."""
    levels: Wave


def schmitt_trigger(wave: NDArray[np.float32], threshold: float | NDArray[np.float32], high: bool) -> NDArray[np.intp]:
    """The samples at which a Schmitt trigger flips: it goes high above the threshold, and low below its negative."""
    sides = ((wave > threshold).view(np.int8) - (wave < -threshold).view(np.int8)).ravel()
    is_change = np.ones(len(sides), np.bool_)
    np.not_equal(sides[1:], sides[:-1], out=is_change[1:])
    changes = np.flatnonzero(is_change)
    changes = changes[sides[changes] != 0]
    reached = sides[changes]
    flips: NDArray[np.intp] = changes[reached != np.concatenate([[1 if high else -1], reached[:-1]])]
    return flips


def _widest(values: Wave) -> Wave:
    """Return the greatest of each value and its neighbours."""
    widest = values.copy()
    np.maximum(widest[1:], values[:-1], out=widest[1:])
    np.maximum(widest[:-1], values[1:], out=widest[:-1])
    return widest


def _at_steps(wave: Wave, signs: Wave, flips: NDArray[np.intp], reach: int) -> NDArray[np.intp]:
    """Return the flips, with any that a long pulse's sagging brought early moved on to the step that follows."""
    gaps = np.diff(flips, prepend=flips[0], append=len(wave))
    late = np.flatnonzero(gaps[:-1] > _SAGGED_REACHES * reach)
    offsets = np.arange(-1, _EARLIEST_REACHES * reach)[:, np.newaxis]
    slopes = np.diff(wave.take(flips[late] + offsets, mode="clip"), axis=0) * signs[late]
    slopes[offsets[1:] >= gaps[late + 1]] = 0
    moved = flips.copy()
    moved[late] += slopes.argmax(axis=0) * (slopes.max(axis=0) > _STEEPER * slopes[0])
    return moved


def _steepest(wave: Wave, signs: Wave, flips: NDArray[np.intp], reach: int) -> Lengths:
    """The middle of the step near each flip. A wave that has sagged passes the threshold well before or after it.

    `signs` are the sides that the flips go to.
    """
    flips, offsets = _at_steps(wave, signs, flips, reach), np.arange(-reach, reach + 1)[:, np.newaxis]
    slopes = np.diff(wave.take(flips + offsets, mode="clip"), axis=0) * signs
    weights = np.maximum(slopes, 0) ** 2 + np.float32(1e-30)
    steepest: Lengths = flips + (offsets[1:, 0].astype(np.float32) - 0.5) @ weights / weights.sum(axis=0)
    return steepest


class EdgeDetector:
    """Finds the pulses in samples from -1 to 1, as they come."""

    def __init__(self, rate: int, smoothing: int | None = None) -> None:
        """`smoothing` is how many samples are averaged, to take the hiss off. By default it suits the ROMs' speeds."""
        self.rate, self.smoothing = rate, smoothing or max(round(rate * USUAL_SMOOTHING), 1)
        self._reach = round(rate * _MEAN_SECONDS / 2)
        self._held: Wave | None = None
        self._done, self._last_edge, self._high = 0, 0.0, False
        self._lag: float | None = None
        """The samples by which the last call's final edges lay after their steps, if it sought them."""
        self.levels: Wave = np.empty(0, np.float32)
        """Of each block that the last call finished."""
        self.hysteresis = 0.0
        """For a deck that rings, the share of the nearby peak that the wave must pass to make an edge."""
        self.floor = 0.0
        """The wave must also pass this level, which is over the hiss."""
        self.seeks_steps = False
        """Whether to put each edge where the wave is steepest. That is slower, and for a wave with little hiss."""

    def feed(self, samples: Wave) -> Lengths:
        """Return the pulses that end in these samples, in T-states.

        The last few milliseconds wait for the next call.
        """
        samples = np.asarray(samples, np.float32)
        return self.pulses_in(self.filtered(samples)) if len(samples) else np.empty(0)

    def filtered(self, samples: Wave) -> Filtered:
        """Return the first half of `feed`. It may run ahead of the second, on another thread."""
        reach, width = self._reach, self.smoothing
        held = np.concatenate([np.full(reach + 1, samples[0]) if self._held is None else self._held, samples])
        count = max(len(held) - 2 * reach - 1, 0) // BLOCK * BLOCK
        self._held = held[count:].copy()
        held -= held[::_MEAN_STRIDE].mean()  # It keeps the running sum small enough for single precision.
        sums = np.cumsum(held)
        wave = sums[:count] - sums[2 * reach + 1 :][:count]
        wave *= np.float32(1 / (2 * reach + 1))
        if width == 1:
            wave += held[reach + 1 :][:count]
        else:
            first = reach - width // 2
            wave += (sums[first + width :][:count] - sums[first:][:count]) * np.float32(1 / width)
        return Filtered(wave, sums, np.einsum("ij->i", abs(wave).reshape(-1, BLOCK)) / BLOCK)

    def pulses_in(self, filtered: Filtered) -> Lengths:
        """Return the second half of `feed`."""
        wave, sums, self.levels = filtered
        rows, count, reach = wave.reshape(-1, BLOCK), len(wave), self._reach
        if not count:
            return np.empty(0)
        level = _widest(self.levels)
        least = max(self.floor, _FAINTEST, _DYNAMIC_RANGE * float(level.max()))
        threshold = np.maximum(level * np.float32(_HYSTERESIS), np.float32(least))
        if self.hysteresis:
            threshold = np.maximum(threshold, _widest(_widest(abs(rows).max(axis=1))) * np.float32(self.hysteresis))
        flips = schmitt_trigger(rows, threshold[:, np.newaxis], self._high)
        counts = np.diff(np.searchsorted(flips, np.arange(0, count + 1, BLOCK)))
        nearby = np.convolve(np.concatenate([counts[:1], counts, counts[-1:]]), np.ones(3), "valid")
        is_slow = (nearby > 1) & (counts < BLOCK / (self.rate * _SLOW_SECONDS))
        sags = is_slow | (self.seeks_steps & (nearby > 1) & (nearby < 3 * BLOCK / (self.rate * _SAGGING_SECONDS)))
        if not self.hysteresis and (sags[1:] & sags[:-1]).any():
            step = max(round(self.rate * _STEP_SECONDS), 1)
            after, before = (sums[reach + n * step :][:count] for n in (1, -1))
            steps = (after - 2 * sums[reach:][:count] + before) * (sags * np.float32(_STEP_WEIGHT / step)).repeat(BLOCK)
            rows = (wave := wave + steps).reshape(-1, BLOCK)
            peaks = _widest(abs(rows).max(axis=1)) * np.float32(_SLOW_HYSTERESIS)
            threshold = np.maximum(threshold, peaks * is_slow)
            flips = schmitt_trigger(rows, threshold[:, np.newaxis], self._high)
        # Each edge is put where the wave passed the threshold, between two samples.
        now, before = wave[flips], wave[np.maximum(flips - 1, 0)]
        early = ((abs(now) - threshold[flips // BLOCK]) / np.maximum(abs(now - before), 1e-12)).clip(0, 1) * (flips > 0)
        places = flips - early.astype(np.float64)
        if self.seeks_steps and 0 < _HISS_SAMPLES * len(flips) < count:
            places = self._by_steps(filtered.wave, np.sign(now), flips, places)
        else:
            self._lag = None
        edges = self._done + places + 0.5
        pulses: Lengths = np.diff(edges, prepend=self._last_edge) * (CLOCK / self.rate)
        self._done += count
        self._last_edge, self._high = edges[-1] if len(edges) else self._last_edge, self._high ^ (len(edges) % 2 == 1)
        return pulses

    def _by_steps(self, wave: Wave, signs: Wave, flips: NDArray[np.intp], places: Lengths) -> Lengths:
        """Return the places of the edges, spaced as their steps are. On the whole they stay where they were.

        A threshold lags a step by less in a pilot than in data. That must not show as a break between two calls.
        """
        reach = round(self.rate * _STEP_REACH)
        steepest = _steepest(wave, signs, flips, reach)
        lags, count = places - steepest, len(wave)
        first, usual, last = (float(np.median(part)) for part in (lags[:_SEAM_EDGES], lags, lags[-_SEAM_EDGES:]))
        knots = [0, _SEAM_SHARE * count, (1 - _SEAM_SHARE) * count, count]
        steepest += np.interp(flips, knots, [first if self._lag is None else self._lag, usual, usual, last])
        self._lag = last
        found: Lengths = np.where((flips > reach) & (flips < count - reach), steepest, places)
        # Clicks and hiss have no steps of their own. A short pulse after a long one has, though it hardly crosses over.
        is_crowded = (np.diff(flips) <= reach / 2) & (np.diff(steepest) <= _CROWDED * reach)
        found = np.where(np.append(is_crowded, False) | np.append(False, is_crowded), places, found)
        return np.maximum.accumulate(found)


def regular(pulses: Lengths) -> NDArray[np.bool_]:
    """For each pulse, whether its cycle comes again just after it. In data about half do, and in noise few."""
    both = pulses[:-1] + pulses[1:]
    return np.append(abs(both[2:] - both[:-2]) < _REGULAR * both[2:], [False] * 3)[: len(pulses)]
