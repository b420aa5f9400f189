"""The patient ear: it knows what a record's cycles must look like, and follows them through noise with a clock.

Every scheme here is made of short cycles and long ones, about twice as long. Both start with a rising edge. Two short
pulses later there is another edge: a rising one if the cycle was short, and a falling one if it is long. So the wave
goes through a filter matched to an edge, and one look at its output decides each cycle. The edges that must be there
either way keep the clock in step, and say whether there is any signal at all.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from loaders.audio.source import Source, Wave
from loaders.tape.signal import CLOCK, Lengths

_POINTS = 10
"""The filter's output has about this many points to a short pulse, whatever the recording's rate."""
_SIZES = sorted(base << shift for base in (4, 5, 6, 7) for shift in range(6, 19))
"""Lengths that an FFT is quick at."""
_LEVEL_PULSES = 24
_FAINTEST = 1e-4
_SPEED_RANGE = 0.2


class Shape(NamedTuple):
    """A record's pulses, in ticks."""

    pilot: float
    opening: tuple[float, ...]
    """The two pulses that end the pilot."""
    short: float
    long: float
    muffled: bool = False
    """The treble is lost, and short cycles must be lifted back to the level of long ones."""


class Cycles(NamedTuple):
    starts: Lengths
    """In ticks."""
    soft_bits: Lengths
    """Positive for a long cycle and negative for a short one; about 1.7 either way on a clean signal."""
    strengths: Lengths
    """Of the edges that each cycle must have, on the same scale."""


class Edges:
    """The matched filter's output for one stretch of a recording, at any phase."""

    def __init__(self, source: Source, mix: Wave, shape: Shape, start: float, seconds: float, power: float = 0) -> None:
        """The output is levelled, but what is far below `power`, the record's loudest so far, stays faint."""
        rate, short = source.rate, shape.short / CLOCK
        size = 1 << int(np.ceil(np.log2((seconds + 0.06) * rate)))
        points = min(_SIZES, key=lambda points: abs(points - size * _POINTS / short / rate))
        first = int(start / CLOCK * rate - 0.03 * rate)
        self.step = size / points * CLOCK / rate
        self.origin = (first + 0.5) * CLOCK / rate
        self.end = points - int(0.03 * CLOCK / self.step)
        samples = source.read(first, first + size) @ mix
        spectrum = np.fft.rfft(samples - samples.mean())[: points // 2]
        # The sum over a short pulse ahead, less the sum over one behind; and nothing of mains hum.
        hertz = np.arange(len(spectrum)) * (rate / size)
        response = 1j * hertz * short * np.sinc(hertz * short) ** 2 / (1 + (140 / np.maximum(hertz, 1)) ** 4)
        if shape.muffled:
            response *= (hertz * short) ** 2 / (1 + (hertz * short / 0.65) ** 8)
        self._wave = np.fft.ifft(spectrum * response.astype(np.complex64), points)
        span = _POINTS * _LEVEL_PULSES
        powers = np.add.reduceat(abs(self._wave) ** 2, np.arange(0, points, span // 4)) / (span // 4)
        powers = np.convolve(powers, np.ones(5) / 10, "same")
        self.power = max(power, float(powers.max()), 1e-12)
        levels = np.sqrt(np.maximum(powers, self.power * _FAINTEST)).astype(np.float32)
        self._wave /= levels.repeat(span // 4)[:points]

    def at_phase(self, degrees: float) -> Any:
        """Half a turn is the other polarity. Anything between undoes what tapes and amplifiers do to the phase."""
        return np.ascontiguousarray((self._wave * np.complex64(np.exp(1j * np.radians(degrees)))).real).data


class Clock(NamedTuple):
    time: float
    """Of the next cycle's start, in ticks."""
    stretch: float = 1
    """How much longer than their shape the pulses are now."""


def pilot_breaks(edges: Edges, wave: Any, shape: Shape, start: float) -> Iterator[tuple[Clock, float]]:
    """Follow the pilot, and give each cycle that seems to end it: when it starts, and how clear it is."""
    pulse, (first, second) = shape.pilot / edges.step, (length / edges.step for length in shape.opening)
    nudge, at = shape.short / edges.step / 2, (start - edges.origin) / edges.step + 0.5
    at = max(
        (at + pulse * eighth / 4 for eighth in range(8)),
        key=lambda at: sum(wave[int(at + 2 * n * pulse)] - wave[int(at + (2 * n + 1) * pulse)] for n in range(6)),
    )
    stretch, steady = 1.0, 0
    while at + 6 * pulse < edges.end:
        middle, end = at + pulse * stretch, at + 2 * pulse * stretch
        goes_on = wave[int(end)] - wave[int(middle)]
        opens = wave[int(at + (first + second) * stretch)] - wave[int(at + first * stretch)]
        if opens > goes_on and opens > 1.5 and steady > 12:
            yield Clock(edges.origin + (at - 0.5) * edges.step, stretch), opens / 2
        steady += goes_on > 1
        error = wave[int(end + nudge)] - wave[int(end - nudge)] - wave[int(middle + nudge)] + wave[int(middle - nudge)]
        at = end + 0.08 * error * nudge
        stretch = min(max(stretch + 0.004 * error * nudge / pulse, 1 - _SPEED_RANGE), 1 + _SPEED_RANGE)


def follow(
    edges: Edges, wave: Any, shape: Shape, clock: Clock, gain: float, most: int = 1 << 30
) -> tuple[Cycles, Clock]:
    """Cycle by cycle, to the end of this stretch. `gain` is how readily the clock gives way."""
    short, long = shape.short / edges.step, shape.long / edges.step
    at, stretch = (clock.time - edges.origin) / edges.step + 0.5, clock.stretch
    look, nudge, stop = short + long / 2, short / 2, edges.end - 4 * long
    pull, drift = gain * short / 8, gain * gain / 80
    rows: list[tuple[float, float, float]] = []
    while at < stop and len(rows) < most:
        soft_bit = -wave[int(at + look * stretch)]
        half = (long if soft_bit > 0 else short) * stretch
        middle = at + half
        end = middle + half
        rows.append((at, soft_bit, wave[int(end)] - wave[int(middle)]))
        error = wave[int(end + nudge)] - wave[int(end - nudge)] - wave[int(middle + nudge)] + wave[int(middle - nudge)]
        at = end + pull * error
        stretch += drift * error + (1 - stretch) * 0.0005
        if not 1 - _SPEED_RANGE < stretch < 1 + _SPEED_RANGE:
            stretch = 1
    table: NDArray[np.float64] = np.array(rows).reshape(-1, 3)
    cycles = Cycles(edges.origin + (table[:, 0] - 0.5) * edges.step, table[:, 1], table[:, 2] / 2)
    return cycles, Clock(edges.origin + (at - 0.5) * edges.step, stretch)


def track(source: Source, mix: Wave, shape: Shape, clock: Clock, degrees: float, gain: float) -> Iterator[Cycles]:
    """Stretch after stretch, to the end of the recording."""
    power = 0.0
    while clock.time < source.frames * CLOCK / source.rate:
        edges = Edges(source, mix, shape, clock.time, 1, power)
        power = edges.power
        cycles, clock = follow(edges, edges.at_phase(degrees), shape, clock, gain)
        yield cycles
