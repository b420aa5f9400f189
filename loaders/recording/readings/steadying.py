"""Records read again from their pulses, with the deck's changes of speed taken out.

Heavy wow leaves every edge clear, and only moves the line between a 0 and a 1 faster than a clock can follow. A long
pulse is twice a short one, so where a pulse's length lies within its octave gives the speed, whichever kind it is.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from loaders.recording.edges.raw import RawSignal, moving_mean
from loaders.recording.edges.signals import LONGEST_PULSE, Signals
from loaders.recording.readings.flaws import with_flaws_of_pulses
from loaders.recording.readings.reading import Flaw, Kind, Reading
from loaders.tape.decoder import decode
from loaders.tape.record import SILENCE, Record, Scheme
from loaders.tape.signal import CLOCK, Lengths, Pulses

_SPEED_PULSES = 65
"""The speed is the mean over so many, which is 10 to 30 ms."""
_LEAST_PILOT, _MOST_PILOT, _RAGGED = 2000, 1 << 17, 16
"""Every firmware's pilot has a number of pulses between the first two. Wear may have bent the first 16 of them."""
_ABRUPT = 1.3
"""A cycle so many times longer or shorter than the one before ends a pilot."""
_WOW, _GROUP = 1.17, 16
"""A pilot has heavy wow if its slowest 16 pulses last so many times as long as its quickest."""
_SETTLING = 8
"""The speed is in doubt for so many cycles after the pilot, since it is measured across both."""


def _pieces(signal: RawSignal) -> Iterator[RawSignal]:
    """Yield those between its pauses that are long enough to hold a record."""
    runs, time, done = signal.pulses.runs, signal.start, 0
    for before, last in pairwise([-1, *np.flatnonzero(runs >= SILENCE).tolist(), len(runs)]):
        if last - before > _LEAST_PILOT:
            time, done = time + float(runs[done : before + 1].sum()), before + 1
            yield signal.between(done, last, time)


def _pilot_pulses(signal: RawSignal) -> int:
    """Return how many of its first pulses change only gradually."""
    pulses = signal.pulses.runs[:_MOST_PILOT].astype(np.float32)
    both = np.maximum(pulses[:-1] + pulses[1:], 1)
    steps = both[_RAGGED:] / both[_RAGGED - 2 : -2]
    return _RAGGED + 1 + int(np.append((steps > _ABRUPT) | (steps < 1 / _ABRUPT), True).argmax())


def _has_wow(signal: RawSignal, pilot: int) -> bool:
    groups = signal.pulses.runs[_RAGGED : pilot // _GROUP * _GROUP].reshape(-1, _GROUP).sum(axis=1)
    return pilot >= _LEAST_PILOT and bool(groups.max() > _WOW * groups.min())


def _evened(pulses: Lengths, pilot: int, scheme: Scheme) -> Lengths:
    """The pulses as a steady deck would have played them, in the same time."""
    turns = 2 * np.pi * np.log2(np.maximum(pulses, 1))
    turns[:pilot] += 2 * np.pi * np.log2(scheme.ratios[1])
    angles = np.arctan2(*(moving_mean(part(turns), _SPEED_PULSES) for part in (np.sin, np.cos)))
    even: Lengths = pulses / np.exp2(np.unwrap(angles) / (2 * np.pi))
    return even * float(pulses.sum() / even.sum())


def _record(signal: RawSignal, pilot: int, scheme: Scheme) -> Reading | None:
    """Return the one record that all the signal makes at an even speed, if none of its bits is weak; in the signal's
    times."""
    pulses = _evened(signal.pulses.runs.astype(np.float64), pilot, scheme).clip(max=LONGEST_PULSE).round()
    found = [item for item in decode([np.append(pulses, CLOCK)], [scheme], signal.start) if isinstance(item, Record)]
    even = signal._replace(pulses=Pulses(pulses.astype(np.uint16)))
    if len(found) != 1 or found[0].weak_bits or found[0].end < even.end - SILENCE:
        return None
    record, flaws, *_ = with_flaws_of_pulses(Reading(found[0]), Signals([even]))
    flaws = tuple(flaw for flaw in flaws if flaw.time > record.data_start + _SETTLING * 2 * record.one)
    clocks = even.starts(), signal.starts()

    def recorded(time: float) -> float:
        return float(np.interp(time, *clocks))

    pilot_recorded = record.pilot._replace(start=recorded(record.start))
    record = replace(record, pilot=pilot_recorded, data_start=recorded(record.data_start), end=recorded(record.end))
    reading = Reading(record, tuple(Flaw(recorded(time), kind) for time, kind in flaws), is_rescued=True)
    return reading.flawed(Kind.BREAK, map(recorded, record.odd_stops))


def steadied(recorded: Signals, garbled: Sequence[Record], schemes: Sequence[Scheme]) -> Iterator[Reading]:
    """Yield the readings that an even speed gives, after each pilot with heavy wow and where `garbled` records lie."""
    starts = np.array([record.data_start for record in garbled])
    for signal in (piece for whole in recorded.signals for piece in _pieces(whole)):
        pilot, within = _pilot_pulses(signal), starts[(signal.start < starts) & (starts < signal.end)]
        if len(within) == 1 and pilot < _LEAST_PILOT:
            pilot = int(np.searchsorted(signal.starts(), within[0]))
        if len(within) == 1 or _has_wow(signal, pilot):
            yield from filter(None, (_record(signal, pilot, scheme) for scheme in schemes))
