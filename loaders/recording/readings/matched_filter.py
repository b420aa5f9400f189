"""A filter matched to one edge of a record's pulses. Its output peaks at each edge, through noise that hides them."""

from typing import Any, NamedTuple

import numpy as np

from loaders.audio.source import Source, Wave
from loaders.tape.signal import CLOCK

_POINTS = 10
"""The filter's output has about this many points to a short pulse, whatever the recording's rate."""
_SIZES = sorted(base << shift for base in (4, 5, 6, 7) for shift in range(6, 19))
"""An FFT is quick at these lengths."""
_LEVEL_PULSES = 24
"""The output is levelled over about so many short pulses, which follows a fade and not the bits."""
_FAINTEST = 1e-4
"""What has less than this share of the record's greatest power, 40 dB down, is not lifted any further."""
_MARGIN_SECONDS = 0.03
"""So much is left out at each end of a stretch, where the FFT wraps round."""
_HUM_HERTZ = 140
"""The corner of the high-pass: over mains hum's second harmonic, and well under any tape's tones."""
_LIFT_CORNER = 0.65
"""Where a muffled tape's treble lift ends, in cycles for each short pulse: just over a short cycle's 0.5."""


class Shape(NamedTuple):
    """A record's pulses, in T-states."""

    pilot: float
    opening: tuple[float, ...]
    """The two pulses that end the pilot."""
    short: float
    long: float
    muffled: bool = False
    """The treble is lost, and short cycles must be lifted back to the level of long ones."""


class MatchedFilter:
    """The matched filter's output for one stretch of a recording, at any phase."""

    def __init__(self, source: Source, mix: Wave, shape: Shape, start: float, seconds: float, power: float = 0) -> None:
        """The output is levelled, but what is far below `power`, the record's loudest so far, stays faint."""
        rate, short = source.rate, shape.short / CLOCK
        size = 1 << int(np.ceil(np.log2((seconds + 2 * _MARGIN_SECONDS) * rate)))
        points = min(_SIZES, key=lambda points: abs(points - size * _POINTS / short / rate))
        first = int(start / CLOCK * rate - _MARGIN_SECONDS * rate)
        self.step = size / points * CLOCK / rate
        self.origin = (first + 0.5) * CLOCK / rate
        self.end = points - int(_MARGIN_SECONDS * CLOCK / self.step)
        samples = source.read(first, first + size) @ mix
        spectrum = np.fft.rfft(samples - samples.mean())[: points // 2]
        # The sum over a short pulse ahead, less the sum over one behind; and nothing of mains hum.
        hertz = np.arange(len(spectrum)) * (rate / size)
        response = 1j * hertz * short * np.sinc(hertz * short) ** 2 / (1 + (_HUM_HERTZ / np.maximum(hertz, 1)) ** 4)
        if shape.muffled:
            response *= (hertz * short) ** 2 / (1 + (hertz * short / _LIFT_CORNER) ** 8)
        self._wave = np.fft.ifft(spectrum * response.astype(np.complex64), points)
        span = _POINTS * _LEVEL_PULSES
        powers = np.add.reduceat(abs(self._wave) ** 2, np.arange(0, points, span // 4)) / (span // 4)
        powers = np.convolve(powers, np.ones(5) / 10, "same")
        self.power = max(power, float(powers.max()), 1e-12)
        levels = np.sqrt(np.maximum(powers, self.power * _FAINTEST)).astype(np.float32)
        self._wave /= levels.repeat(span // 4)[:points]

    def at_phase(self, degrees: float) -> Any:
        """Return the output, as floats. 180° is the other polarity, and between lies what tapes do to the phase."""
        return np.ascontiguousarray((self._wave * np.complex64(np.exp(1j * np.radians(degrees)))).real).data
