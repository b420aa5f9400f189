"""The quick ear: samples to pulses, by where the wave crosses its own local mean. It needs no level and no polarity."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from loaders.audio.demodulate.schmitt import schmitt_trigger
from loaders.audio.source import Source, Wave
from loaders.tape.signal import CLOCK, Lengths

BLOCK = 128
"""The level is measured over this many samples at a time."""
_MEAN_SECONDS = 0.003
"""The local mean follows DC and mains hum, and is subtracted. That never flips a clean square wave."""
_HYSTERESIS, _FAINTEST = 0.3, 2e-5
_PROBES, _PROBE_BLOCKS = 32, 48


class EdgeDetector:
    def __init__(self, rate: int, smoothing: int | None = None) -> None:
        """`smoothing` is how many samples are averaged, to take the hiss off. By default it suits the ROMs' speeds."""
        self.rate, self.smoothing = rate, smoothing or max(round(rate * 70e-6), 1)
        self._reach = round(rate * _MEAN_SECONDS / 2)
        self._held: Wave | None = None
        self._done, self._last_edge, self._high = 0, 0.0, False
        self.levels: Wave = np.empty(0, np.float32)
        """Of each block that the last call finished."""

    def feed(self, samples: Wave) -> Lengths:
        """The pulses that end in these samples, in ticks. The last few milliseconds wait for the next call."""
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
            level * np.float32(_HYSTERESIS), np.float32(max(_FAINTEST, 1e-3 * float(level.max())))
        ).repeat(BLOCK)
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
    return np.append(abs(both[2:] - both[:-2]) < 0.06 * both[2:], [False] * 3)[: len(pulses)]


class Calibration(NamedTuple):
    mixes: list[Wave]
    """Ways to make one wave of the channels, as weights, with the clearest first."""
    smoothing: int
    quietest: float
    loudest: float


def calibrate(source: Source) -> Calibration:
    """Try each channel, and several degrees of smoothing, on moments from all through the recording."""
    size = _PROBE_BLOCKS * BLOCK * -(-source.rate // 48_000)
    starts = np.linspace(0, max(source.frames - size, 0), _PROBES).astype(int)
    probes = np.concatenate([source.read(start, start + size) for start in dict.fromkeys(starts.tolist())])
    mixes = list(np.eye(source.channels, dtype=np.float32))
    if source.channels == 2:
        mixes += [np.array([0.5, sign], np.float32) for sign in (0.5, -0.5)]
    trials = []
    for number, mix in enumerate(mixes):
        for seconds in (0, 70e-6, 160e-6):
            detector = EdgeDetector(source.rate, max(round(seconds * source.rate), 1))
            pulses = detector.feed(probes @ mix)
            # The time spent in regular pulses. Smoothing must earn its place, as it blunts the fastest loaders.
            score = pulses[regular(pulses) & (pulses < 0.002 * CLOCK)].sum() * (1 - 300 * seconds) * (1 - number / 1000)
            levels = detector.levels[: len(detector.levels) // 8 * 8].reshape(-1, 8).mean(axis=1)
            quietest, loudest = np.percentile(levels, [1, 90]).tolist()
            trials.append((float(score), number, detector.smoothing, quietest, loudest))
    trials.sort(reverse=True)
    _, _, smoothing, quietest, loudest = trials[0]
    useful = dict.fromkeys(number for score, number, *_ in trials if score >= trials[0][0] / 2)
    return Calibration([mixes[number] for number in useful], smoothing, quietest, loudest)
