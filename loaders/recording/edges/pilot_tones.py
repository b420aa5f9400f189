"""Pilot tones, found by their spectrum, which shows them through noise that hides every pulse."""

from typing import NamedTuple

import numpy as np

from loaders.audio.source import Wave
from loaders.tape.signal import CLOCK

NEAR = 0.15 * CLOCK
"""A tone's ends may be this far from where its pulses put them, which is about three steps of the search."""
_SAME_TONE = 0.1
"""A fraction of a pilot's pulse, for a tone found by its spectrum."""
_LOWEST, _HIGHEST = 450, 6000
"""Pilots lie between these pitches in hertz, from a slow Spectrum's to a fast MSX's."""
_SHORTEST_SECONDS = 0.25
"""A shorter tone may be a run of equal bytes."""
_FRAME, _HOP_FRAMES = 512, 4
"""A frame has so many samples at 44,100 Hz. One frame in four is looked at, which is enough for a tone."""
_PEAK_SHARE, _FAINTEST = 0.4, 1e-9
"""A tone has this share of the band's power in its three bins.
Data has two tones and their sidebands, so it has less."""
_STEADY, _SAME_PITCH = 0.07, 0.09
"""The most that the pitch may change from frame to frame, and across a flaw."""
_LONGEST_FLAW = 0.3 * CLOCK
_LAST_FRAMES = 12
"""Their pitch is the tone's, as the data follows at that speed."""

_TREND_DEGREE = 3
"""A cubic follows mains hum through a frame. Loud hum would otherwise leak over the tones."""


class PilotTone(NamedTuple):
    """Times are in T-states."""

    start: float
    end: float
    pulse: float
    """Towards its end."""

    def has_pitch_of(self, pulse: float) -> bool:
        return abs(self.pulse / pulse - 1) < _SAME_TONE


class ToneFinder:
    def __init__(self, rate: int) -> None:
        self.rate = rate
        self.size = _FRAME << round(np.log2(rate / 44_100) + 1) >> 1 if rate >= 22_050 else _FRAME // 2
        self.hop = _HOP_FRAMES * self.size
        self._window = np.hanning(self.size).astype(np.float32)
        self._trends = np.linalg.qr(np.vander(np.linspace(-1, 1, self.size), _TREND_DEGREE + 1))[0].astype(np.float32)
        self._low, self._high = _LOWEST * self.size // rate, min(_HIGHEST * self.size // rate, self.size // 2)
        self._pitches: list[Wave] = []

    def feed(self, samples: Wave) -> None:
        """Take more samples, in a whole number of hops."""
        frames = samples.reshape(-1, self.hop)[:, : self.size]
        low, high = self._low, self._high
        power = (
            abs(np.fft.rfft((frames - frames @ self._trends @ self._trends.T) * self._window))[:, low - 1 : high] ** 2
        )
        bins = power[:, 1:-1].argmax(axis=1)[:, np.newaxis] + np.arange(3)
        peak = np.take_along_axis(power, bins, axis=1) + np.float32(1e-20)
        below, top, above = np.log(peak).T
        offset = ((below - above) / np.minimum(2 * (below - 2 * top + above), -1e-6)).clip(-0.5, 0.5)
        is_tone = (peak.sum(axis=1) > _PEAK_SHARE * power.sum(axis=1)) & (peak[:, 1] > _FAINTEST)
        self._pitches.append(
            np.where(is_tone, (bins[:, 0] + low + offset) * self.rate / self.size, np.nan).astype(np.float32)
        )

    def skip(self, samples: int) -> None:
        """Pass over so many samples, a whole number of hops, that are known to be no pilot."""
        self._pitches.append(np.full(samples // self.hop, np.nan, np.float32))

    def tones(self) -> list[PilotTone]:
        """Return the runs of one pitch so far. A short flaw does not end one."""
        pitches, ticks = np.concatenate([np.empty(0, np.float32), *self._pitches]), self.hop * CLOCK / self.rate
        steady = (
            np.flatnonzero(
                (abs(pitches[2:] / pitches[1:-1] - 1) < _STEADY) & (abs(pitches[1:-1] / pitches[:-2] - 1) < _STEADY)
            )
            + 1
        )
        breaks = (np.diff(steady) * ticks > _LONGEST_FLAW) | (
            abs(pitches[steady[1:]] / pitches[steady[:-1]] - 1) > _SAME_PITCH
        )
        return [
            PilotTone(
                int(run[0] - 1) * ticks,
                int(run[-1] + 1) * ticks,
                CLOCK / 2 / float(np.median(pitches[run[-_LAST_FRAMES:]])),
            )
            for run in np.split(steady, np.flatnonzero(breaks) + 1)
            if (len(run) + 2) * ticks >= _SHORTEST_SECONDS * CLOCK
        ]
