"""Clock recovery: following a record's cycles through noise, with a phase-locked loop on a matched filter's output.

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
from loaders.recording.readings.matched_filter import MatchedFilter, Shape
from loaders.tape.signal import CLOCK, Lengths

_SPEED_RANGE = 0.2
"""The speed may stray from the pilot's by this fraction."""
_PILOT_PHASE_GAIN, _PILOT_SPEED_GAIN = 0.08, 0.004
"""The loop's gains on a pilot. They are low, as a tone needs no agility."""
_PHASE_TRIALS, _TRIAL_CYCLES = 8, 6
"""So many starting phases are tried on a pilot, each for so many cycles."""
_CLEAR_OPENING, _CLEAR_PILOT, _LOCK_CYCLES = 1.5, 1, 12
"""The response of two edges, of about 3.4 when clean, that counts as a sync; as pilot; and the pilot needed first."""
_RECENT_CYCLES, _FADED_PILOT = 8, 0.35
"""A pilot whose response over its last 8 cycles is under this share of its best has stopped."""
_PHASE_DAMPING, _SPEED_DAMPING = 8, 80
"""They turn one gain into the loop's two, for a response that does not ring."""
_SPEED_RETURN = 0.0005
"""The pull, each cycle, back to the pilot's speed. It stops the clock from wandering in a drop-out."""
_FIRST_STOP, _HALF_BITS = 18, 22
"""In a Kansas City byte, the stop bits start and end after so many short cycles."""
_CLEAR_ZERO, _KNOWN = 0.8, 1.2
"""A stop bit is taken as heard, with the second response, unless it is a 0 with the first. MP3 can drop one."""


class Cycles(NamedTuple):
    starts: Lengths
    """In T-states."""
    soft_bits: Lengths
    """Positive for a long cycle and negative for a short one; about 1.7 either way on a clean signal."""
    strengths: Lengths
    """Of the edges that each cycle must have, on the same scale."""


class Clock(NamedTuple):
    time: float
    """Of the next cycle's start, in T-states."""
    stretch: float = 1
    """How much longer than their shape the pulses are now."""
    follows_gap: bool = False
    """The pilot was not heard just before, so the record may have started earlier."""
    half_bit: int | None = None
    """Where in a Kansas City byte it is, if it counts them. Then no wrong cycle can put the rest out of step."""


def pilot_breaks(matched: MatchedFilter, wave: Any, shape: Shape, start: float) -> Iterator[tuple[Clock, float]]:
    """Follow the pilot, and give each cycle that seems to end it: when it starts, and how clear it is."""
    pulse, (first, second) = shape.pilot / matched.step, (length / matched.step for length in shape.opening)
    offset, at = shape.short / matched.step / 2, (start - matched.origin) / matched.step + 0.5
    at = max(
        (at + 2 * pulse * trial / _PHASE_TRIALS for trial in range(_PHASE_TRIALS)),
        key=lambda at: sum(
            wave[int(at + 2 * n * pulse)] - wave[int(at + (2 * n + 1) * pulse)] for n in range(_TRIAL_CYCLES)
        ),
    )
    stretch, steady, recent, best = 1.0, 0, 0.0, 0.0
    while at + 6 * pulse < matched.end:
        middle, end = at + pulse * stretch, at + 2 * pulse * stretch
        goes_on = wave[int(end)] - wave[int(middle)]
        opens = wave[int(at + (first + second) * stretch)] - wave[int(at + first * stretch)]
        if opens > goes_on and opens > _CLEAR_OPENING and steady > _LOCK_CYCLES:
            yield Clock(matched.origin + (at - 0.5) * matched.step, stretch, recent < _FADED_PILOT * best), opens / 2
        steady += goes_on > _CLEAR_PILOT
        recent += (goes_on - recent) / _RECENT_CYCLES
        best = recent if recent > best else best
        error = (
            wave[int(end + offset)] - wave[int(end - offset)] - wave[int(middle + offset)] + wave[int(middle - offset)]
        )
        at = end + _PILOT_PHASE_GAIN * error * offset
        stretch = min(max(stretch + _PILOT_SPEED_GAIN * error * offset / pulse, 1 - _SPEED_RANGE), 1 + _SPEED_RANGE)


def recover_cycles(
    matched: MatchedFilter, wave: Any, shape: Shape, clock: Clock, gain: float, most: int = 1 << 30
) -> tuple[Cycles, Clock]:
    """Return the cycles to the end of this stretch, and the clock after them.

    `gain` is how readily the clock gives way.
    """
    short, long = shape.short / matched.step, shape.long / matched.step
    at, stretch = (clock.time - matched.origin) / matched.step + 0.5, clock.stretch
    decision, offset, stop = short + long / 2, short / 2, matched.end - 4 * long
    pull, drift = gain * short / _PHASE_DAMPING, gain * gain / _SPEED_DAMPING
    rows: list[tuple[float, float, float, float]] = []
    half_bit, soft_bit, least = clock.half_bit, 0.0, -np.inf
    while (at < stop and len(rows) < most) or (half_bit and half_bit % 2):
        if half_bit is None:
            soft_bit = -wave[int(at + decision * stretch)]
        else:
            if not half_bit % 2:  # Otherwise it is the second cycle of a 1.
                soft_bit, least = -wave[int(at + decision * stretch)], -np.inf
                if half_bit >= _FIRST_STOP and soft_bit < _CLEAR_ZERO:
                    soft_bit, least = min(soft_bit, -_KNOWN), _KNOWN
            half_bit = (half_bit + 1 + (soft_bit > 0)) % _HALF_BITS
        half = (long if soft_bit > 0 else short) * stretch
        middle = at + half
        end = middle + half
        rows.append((at, soft_bit, wave[int(end)] - wave[int(middle)], least))
        error = (
            wave[int(end + offset)] - wave[int(end - offset)] - wave[int(middle + offset)] + wave[int(middle - offset)]
        )
        at = end + pull * error
        stretch += drift * error + (1 - stretch) * _SPEED_RETURN
        if not 1 - _SPEED_RANGE < stretch < 1 + _SPEED_RANGE:
            stretch = 1
    table: NDArray[np.float64] = np.array(rows).reshape(-1, 4)
    strengths = np.maximum(table[:, 2] / 2, table[:, 3])
    cycles = Cycles(matched.origin + (table[:, 0] - 0.5) * matched.step, table[:, 1], strengths)
    return cycles, Clock(matched.origin + (at - 0.5) * matched.step, stretch, half_bit=half_bit)


def track(source: Source, mix: Wave, shape: Shape, clock: Clock, degrees: float, gain: float) -> Iterator[Cycles]:
    """Yield the cycles of each second, to the end of the recording."""
    power = 0.0
    while clock.time < source.frames * CLOCK / source.rate:
        matched = MatchedFilter(source, mix, shape, clock.time, 1, power)
        power = matched.power
        cycles, clock = recover_cycles(matched, matched.at_phase(degrees), shape, clock, gain)
        yield cycles
