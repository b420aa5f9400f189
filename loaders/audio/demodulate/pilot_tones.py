"""Pilot tones, found by their spectrum, which shows them through noise that hides every pulse."""

from typing import NamedTuple

import numpy as np

from loaders.audio.source import Wave
from loaders.tape.signal import CLOCK

_LOWEST, _HIGHEST = 450, 6000
_SHORTEST_SECONDS = 0.25


class Tone(NamedTuple):
    """Times are in ticks."""

    start: float
    end: float
    pulse: float
    """Towards its end."""


class ToneFinder:
    def __init__(self, rate: int) -> None:
        self.rate = rate
        self.size = 512 << round(np.log2(rate / 44_100) + 1) >> 1 if rate >= 22_050 else 256
        self.hop = 4 * self.size
        self._window = np.hanning(self.size).astype(np.float32)
        self._pitches: list[Wave] = []

    def feed(self, samples: Wave) -> None:
        """A whole number of hops at a time."""
        frames = samples.reshape(-1, self.hop)[:, : self.size]
        low, high = _LOWEST * self.size // self.rate, min(_HIGHEST * self.size // self.rate, self.size // 2)
        power = abs(np.fft.rfft((frames - frames.mean(axis=1, keepdims=True)) * self._window))[:, low - 1 : high] ** 2
        bins = power[:, 1:-1].argmax(axis=1)[:, np.newaxis] + np.arange(3)
        peak = np.take_along_axis(power, bins, axis=1) + np.float32(1e-20)
        below, top, above = np.log(peak).T
        offset = ((below - above) / np.minimum(2 * (below - 2 * top + above), -1e-6)).clip(-0.5, 0.5)
        is_tone = (peak.sum(axis=1) > 0.4 * power.sum(axis=1)) & (peak[:, 1] > 1e-9)
        self._pitches.append(
            np.where(is_tone, (bins[:, 0] + low + offset) * self.rate / self.size, np.nan).astype(np.float32)
        )

    def tones(self) -> list[Tone]:
        """Runs of one pitch. A flaw of up to a fifth of a second does not end one."""
        pitches, ticks = np.concatenate([np.empty(0, np.float32), *self._pitches]), self.hop * CLOCK / self.rate
        steady = (
            np.flatnonzero(
                (abs(pitches[2:] / pitches[1:-1] - 1) < 0.07) & (abs(pitches[1:-1] / pitches[:-2] - 1) < 0.07)
            )
            + 1
        )
        breaks = (np.diff(steady) * ticks > 0.3 * CLOCK) | (abs(pitches[steady[1:]] / pitches[steady[:-1]] - 1) > 0.09)
        return [
            Tone(int(run[0] - 1) * ticks, int(run[-1] + 1) * ticks, CLOCK / 2 / float(np.median(pitches[run[-12:]])))
            for run in np.split(steady, np.flatnonzero(breaks) + 1)
            if (len(run) + 2) * ticks >= _SHORTEST_SECONDS * CLOCK
        ]
