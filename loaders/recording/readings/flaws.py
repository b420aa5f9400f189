"""Places where a record's signal is far worse than the rest of it: clicks, and breaks in its clock.

Wear is all over a record, and a splice or a click is in one place. So each measure is held against its own scatter in
that record, and nothing here needs to know how worn the tape is.
"""

import re
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from loaders.recording.edges.raw import moving_mean
from loaders.recording.edges.signals import Signals
from loaders.recording.readings.clock_recovery import Cycles
from loaders.recording.readings.reading import Kind, Reading
from loaders.tape.record import cycles
from loaders.tape.signal import Lengths

_WINDOW, _NEIGHBOURS, _USUAL, _OUTLIER = 32, 6, 0.75, 2.3
"""The worst of each 32 cycles is held against the upper quartile of such, in the record and in the 6 windows to each
side. It must be 2.3 times that, which for hiss is six standard deviations."""
_MOST_FLAWS = 64
"""No more than this many are looked at in one record."""
_SPEED_CYCLES = 97
"""The deck's speed is the mean over so many, which follows any wow that the record can be read through."""
_STEP_CYCLES, _STEP_REACH = 4, 12
"""The clock takes up a break within 4 cycles. Its phase is compared up to 12 before and after, as a click leaves it."""
_LEAST_STEP, _LEAST_SAMPLES = 0.06, 1.5
"""A break moves the clock by more than this share of a short cycle, and by more than so many samples."""
_LEAST_SKEW = 0.12
"""A click moves an edge by more than this share of a short cycle."""
_LEAST_RESPONSE = 0.55
"""A click moves the matched filter's output by more than this, of 1.7."""
_CONTEXTS, _LEAST_TWINS = ((9, 4), (8, 2)), 2
"""The cycles before and after one that a filter's ringing reaches, and fewer for a rare pattern. An error is of the
filter's making if the same cycles bring it in so many other places."""
_LAST_CYCLES = 3
"""The signal dies away over so many cycles at a record's end."""


def _usual_there(errors: Lengths, long: NDArray[np.bool_], at: int) -> float:
    """The median error in the other places that have the same cycles round them as this, or 0 if they are too few."""
    letters = long[: len(errors)].tobytes()
    for before, after in _CONTEXTS:
        first = max(at - before, 0)
        found = re.finditer(re.escape(letters[first : at + after]), letters)
        twins = [match.start() + at - first for match in islice(found, _WINDOW) if match.start() != first]
        if len(twins) >= _LEAST_TWINS:
            return float(np.median(errors[twins]))
    return 0.0


def _outliers(errors: Lengths, long: NDArray[np.bool_], least: float) -> list[int]:
    """The indexes of the errors that are over `least`, far over those round them, and not what their cycles bring."""
    sizes = abs(errors)
    if sizes.max(initial=0) <= least:
        return []
    starts = np.arange(0, len(sizes), _WINDOW)
    worst = np.maximum.reduceat(sizes, starts)
    limit = max(least, _OUTLIER * float(np.quantile(worst, _USUAL, method="lower")))
    found = [
        int(starts[at] + sizes[starts[at] :][:_WINDOW].argmax())
        for at in np.flatnonzero(worst > limit)[:_MOST_FLAWS].tolist()
        if worst[at]
        > _OUTLIER * np.quantile(worst[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS + 1], _USUAL, method="lower")
    ]
    usual = [_usual_there(errors, long, at) for at in found]
    return [at for at, error in zip(found, usual, strict=True) if abs(errors[at] - error) > max(least, sizes[at] / 2)]


def _patterns(long: NDArray[np.bool_]) -> NDArray[np.intp]:
    """A number for each cycle's kind and its neighbours'. Any filter bends each such pattern in a way of its own."""
    kinds = np.pad(long, 1, "edge").view(np.uint8)
    return (4 * kinds[:-2] + 2 * kinds[1:-1] + kinds[2:]).astype(np.intp)


def _expected(values: Lengths, patterns: NDArray[np.intp]) -> Lengths:
    means: Lengths = np.bincount(patterns, values) / np.maximum(np.bincount(patterns), 1)
    return means[patterns]


def _lateness(lengths: Lengths, patterns: NDArray[np.intp]) -> Lengths:
    """Return how much longer each cycle is than its pattern's are, at the deck's speed there."""
    expected = _expected(lengths, patterns)
    return lengths - expected * (moving_mean(lengths, _SPEED_CYCLES) / moving_mean(expected, _SPEED_CYCLES))


def _breaks(lateness: Lengths, long: NDArray[np.bool_], least: float) -> list[int]:
    """The cycles at which the clock's phase steps, and stays there."""
    phase = np.cumsum(lateness)

    def step(at: int) -> float:
        before, after = phase[max(at - _STEP_REACH, 0) : at + 1], phase[at + _STEP_CYCLES :][:_STEP_REACH]
        return abs(float(np.median(after) - np.median(before)))

    found = _outliers(phase[_STEP_CYCLES:] - phase[:-_STEP_CYCLES], long[_STEP_CYCLES // 2 :], least)
    return [at + _STEP_CYCLES // 2 for at in found if step(at) > least]


def with_flaws_of_pulses(reading: Reading, recorded: Signals) -> Reading:
    """Return the reading with the breaks and clicks that its pulses show."""
    record = reading.record
    signal = recorded.unbroken(record.data_start, record.end)
    if signal is None or signal.pulses.count < 4 * _STEP_REACH:
        return reading
    pulses = signal.pulses.runs[: -2 * _LAST_CYCLES].astype(np.float64)
    both, short = cycles(pulses), 2 * min(record.zero, record.one)
    long = both > record.zero + record.one
    patterns, finest = _patterns(long), _LEAST_SAMPLES * signal.sample
    lateness = _lateness(both, patterns)
    breaks = _breaks(lateness, long, max(_LEAST_STEP * short, finest))
    halves, least = pulses[: 2 * len(both) : 2] - both / 2, max(_LEAST_SKEW * short, finest)
    clicks = _outliers(lateness, long, least) + _outliers(halves - _expected(halves, patterns), long, least)
    times = signal.start + np.cumsum(both)
    return reading.flawed(Kind.BREAK, times[breaks].tolist()).flawed(Kind.CLICK, times[clicks].tolist())


def with_flaws_of_cycles(reading: Reading, recorded: Cycles, sample: float) -> Reading:
    """Return the reading with the breaks and clicks that its cycles show. `sample` is the T-states in one."""
    starts, soft_bits, strengths = (column[:-_LAST_CYCLES] for column in recorded)
    if len(starts) < 2 * _STEP_REACH:
        return reading
    long = soft_bits > 0
    patterns, short = _patterns(long), 2 * min(reading.record.zero, reading.record.one)
    breaks = _breaks(_lateness(np.diff(starts), patterns[:-1]), long, max(_LEAST_STEP * short, _LEAST_SAMPLES * sample))
    breaks = [at for at in breaks if at > 2 * _STEP_CYCLES]  # Until then the clock is still settling.
    errors = (values - _expected(values, patterns) for values in (soft_bits, strengths))
    clicks = [at for error in errors for at in _outliers(error, long, _LEAST_RESPONSE)]
    return reading.flawed(Kind.BREAK, starts[breaks].tolist()).flawed(Kind.CLICK, starts[clicks].tolist())
