"""A record read again from its pulses, with the deck's changes of speed taken out.

Heavy wow leaves every edge clear, and only moves the line between a 0 and a 1 faster than a clock can follow.
"""

from dataclasses import replace

import numpy as np

from loaders.audio.demodulate.flaws import moving_mean, with_flaws_of_pulses
from loaders.audio.demodulate.matched_filter import Shape
from loaders.audio.demodulate.second_pass import record_from
from loaders.tape.record import Record, cycles
from loaders.tape.transcribe.heard import Heard

_SPEED_CYCLES = 25
"""The speed is the mean over so many, which is about 20 ms."""
_ROUNDS = 4
"""Of telling the bits by the speed, and the speed by the bits."""


def steadied(record: Record, heard: Heard) -> Record | None:
    """The record at an even speed, if its checksum then holds and none of its bits is weak."""
    signal = heard.unbroken(record.data_start, record.end)
    if not (record.scheme and record.scheme.has_checksum and record.weak_bits and signal):
        return None
    both = cycles(signal.pulses.runs.astype(np.float64))
    stretch = np.ones(len(both))
    for _ in range(_ROUNDS):
        expected = 2 * np.where(both > stretch * (record.zero + record.one), record.one, record.zero)
        stretch = moving_mean(both, _SPEED_CYCLES) / moving_mean(expected, _SPEED_CYCLES)
    shape = Shape(record.pilot.pulse, record.sync, record.zero, record.one)
    pulses = signal.pulses.runs / np.append(stretch.repeat(2), stretch[-1:])[: signal.pulses.count]
    even = record_from(record.scheme, shape, pulses)
    if even is None or not even.ok or even.weak_bits or len(even.data) < len(record.data):
        return None
    return with_flaws_of_pulses(replace(record, data=even.data, spare=even.spare, weak_bits=0, breaks=()), heard)
