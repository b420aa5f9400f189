"""Records read again from their pulses, with the deck's changes of speed taken out.

Heavy wow leaves every edge clear, and only moves the line between a 0 and a 1 faster than a clock can follow. A long
pulse is twice a short one, so where a pulse's length lies within its octave gives the speed, whichever kind it is.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from loaders.audio.demodulate.flaws import moving_mean, with_flaws_of_pulses
from loaders.tape.decoder import decode
from loaders.tape.record import SILENCE, Record, Scheme
from loaders.tape.signal import CLOCK, Lengths, Pulses
from loaders.tape.transcribe.heard import LONGEST_PULSE, Heard
from loaders.tape.transcribe.part import RawSignal

_SPEED_PULSES = 65
"""The speed is the mean over so many, which is 10 to 30 ms."""
_LEAST_PILOT, _MOST_PILOT, _RAGGED = 2000, 1 << 17, 16
"""Pulses: less than any firmware's pilot, more than any, and those at its start that wear may have bent."""
_ABRUPT = 1.3
"""A cycle so many times longer or shorter than the one before ends a pilot."""
_WOW, _GROUP = 1.17, 16
"""A pilot has heavy wow if its slowest 16 pulses last so many times as long as its quickest."""


def _pieces(signal: RawSignal) -> Iterator[RawSignal]:
    """Those between its pauses that are long enough to hold a record."""
    runs, time, done = signal.pulses.runs, signal.start, 0
    for before, last in pairwise([-1, *np.flatnonzero(runs >= SILENCE).tolist(), len(runs)]):
        if last - before > _LEAST_PILOT:
            time, done = time + float(runs[done : before + 1].sum()), before + 1
            yield signal.between(done, last, time)


def _pilot_pulses(signal: RawSignal) -> int:
    """How many of its first pulses change only gradually."""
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


def _record(signal: RawSignal, pilot: int, scheme: Scheme) -> Record | None:
    """The one record that all the signal makes at an even speed, if none of its bits is weak; in the signal's times."""
    pulses = _evened(signal.pulses.runs.astype(np.float64), pilot, scheme).clip(max=LONGEST_PULSE).round()
    found = [item for item in decode([np.append(pulses, CLOCK)], [scheme], signal.start) if isinstance(item, Record)]
    even = signal._replace(pulses=Pulses(pulses.astype(np.uint16)))
    if len(found) != 1 or found[0].weak_bits or found[0].end < even.end - SILENCE:
        return None
    record, clocks = with_flaws_of_pulses(found[0], Heard([even])), (even.starts(), signal.starts())

    def heard(*times: float) -> tuple[float, ...]:
        return tuple(np.interp(times, *clocks).tolist())

    start, data_start, end = heard(record.start, record.data_start, record.end)
    record = replace(record, pilot=record.pilot._replace(start=start), data_start=data_start, end=end)
    return replace(record, breaks=heard(*record.breaks), clicks=heard(*record.clicks))


def steadied(
    heard: Heard, garbled: Sequence[Record], schemes: Sequence[Scheme], is_good: Callable[[Record], bool]
) -> Iterator[Record]:
    """The good records that an even speed gives, after each pilot with heavy wow and where `garbled` ones lie."""
    starts = np.array([record.data_start for record in garbled])
    for signal in (piece for whole in heard.signals for piece in _pieces(whole)):
        pilot, within = _pilot_pulses(signal), starts[(signal.start < starts) & (starts < signal.end)]
        if len(within) == 1 and pilot < _LEAST_PILOT:
            pilot = int(np.searchsorted(signal.starts(), within[0]))
        if len(within) == 1 or _has_wow(signal, pilot):
            readings = (_record(signal, pilot, scheme) for scheme in schemes)
            yield from [record for record in readings if record and is_good(record)][:1]
