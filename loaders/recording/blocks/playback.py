"""Playing a record back against what was heard, to learn whether it may stand for those pulses."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from loaders.recording.blocks.tones import find_tones
from loaders.recording.edges.signals import Signals
from loaders.tape.record import SILENCE, Check, Record, cycles
from loaders.tape.signal import MILLISECOND

_REACH = 60 * MILLISECOND
"""Signal that runs on into a record, or out of it, for this long is part of one whole with it."""
_SHORTEST_TONE, _LONGEST_MARK = 16, 16
"""A tone between two breaks of a pilot has at least 16 pulses, and a break that was written on purpose at most 16."""
_TONE_SHARE = 0.85
"""If a smaller share of a pilot's pulses are in tones, it is noise that breaks them."""
_MARKED = 0.3
"""A mark has a pulse that differs from the pilot's by this share."""
_OFF_BEAT = 0.15
"""A click leaves the pilot within this share of a pulse of its beat. Pulses that were written into it seldom do."""
_SHORTEST_WRITTEN = 3
"""A pulse of fewer samples is a click."""
_ALIKE_MARKS, _ALIKE_SAMPLES = 3, 2
"""So many breaks whose pulses agree within so many samples were written, wherever they fall."""
_SAMPLES, _DRIFT, _SPREAD = 1.5, 0.05, 3.2
"""A cycle may be off by so many samples and this share; or, if that is more, by so many times the record's jitter."""
_JITTER_PERCENTILE, _JITTER_STRIDE = 95, 37
_BURST, _BURST_CYCLES = 6, 32
"""So many cycles that are off, among so many, are another timing. Fewer are clicks."""
_LAST_CYCLES = 8
"""The signal dies away over so many cycles at a record's end."""
_SAME_DURATION = 0.02
_LOPSIDED, _BALANCE_CYCLES = 0.1, 1 << 14
"""A share of a cycle, and how many are looked at for it."""


def has_marked_pilot(record: Record, recorded: Signals) -> bool:
    """Return whether its pilot is broken by pulses that were written there, which its loader may listen for."""
    lead = recorded.unbroken(record.start, record.data_start)
    if lead is None:
        return False
    pulses = lead.pulses.runs.astype(np.float64)
    tones = list(find_tones(pulses, lead.sample, _SHORTEST_TONE))
    if sum(tone.last - tone.first for tone in tones) < _TONE_SHARE * len(pulses):
        return False
    # Each is taken with a pulse of tone at either end, since noise that moves an edge takes from one what it gives.
    breaks = [pulses[a.last - 1 : b.first + 1] for a, b in pairwise(tones) if b.first > a.last]
    shortest, pulse = _SHORTEST_WRITTEN * lead.sample, record.pilot.pulse
    marks = [
        m for m in breaks if len(m) <= _LONGEST_MARK and m.min() >= shortest and abs(m / pulse - 1).max() > _MARKED
    ]
    off_beat = sum(
        abs((mark.sum() / pulse + 0.5) % 1 - 0.5) * pulse > _OFF_BEAT * pulse + lead.sample for mark in marks
    )
    alike = sum(len(m) == len(marks[-1]) and abs(m - marks[-1]).max() <= _ALIKE_SAMPLES * lead.sample for m in marks)
    return 2 * max(off_beat, alike * (alike >= _ALIKE_MARKS)) > max(len(breaks), len(tones) - 1)


def _runs_on(recorded: Signals, start: float, end: float) -> bool:
    signal = recorded.unbroken(start, end)
    if signal is None or signal.pulses.duration < end - start - SILENCE or signal.pulses.runs.max() >= SILENCE:
        return False
    return bool(np.mean(signal.pulses.runs >= _SHORTEST_WRITTEN * signal.sample) > _TONE_SHARE)


def _is_lopsided(runs: NDArray[np.uint16], sample: float) -> bool:
    """Return whether cycles are shared out unevenly in more than one way, which no off-centre threshold makes them."""
    pairs = runs[: len(runs) // 2 * 2].reshape(-1, 2).astype(np.float64)
    return bool(len(pairs) and np.std(pairs[:, 0] - pairs[:, 1]) > 2 * _LOPSIDED * pairs.mean() + sample)


def _data_matches(record: Record, recorded: Signals) -> bool:
    assert record.scheme
    signal = recorded.unbroken(record.data_start, record.end)
    if signal is None:
        return True  # The gate took some of it for hiss, so there is nothing to hold against it.
    code = record.scheme.reader.code(record.zero, record.one)
    bits, found = code.bits(record.data), cycles(signal.pulses.runs.astype(np.float32))
    if len(code.zero) != len(code.one):  # An odd pulse between two bytes is harmless, and puts the cycles out of step.
        ones = np.count_nonzero(bits)
        return bool(
            signal.pulses.count <= (ones * len(code.one) + (len(bits) - ones) * len(code.zero)) * (1 + _SAME_DURATION)
        )
    if _is_lopsided(signal.pulses.runs[: 2 * _BALANCE_CYCLES], signal.sample):
        return False
    count = min(len(found), len(bits)) - _LAST_CYCLES
    played = np.array([sum(code.zero), sum(code.one)], np.float32)[bits[: max(count, 0)]]
    errors = abs(found[: len(played)] - played) - np.float32(_DRIFT) * played
    if not len(errors) or errors.max() <= _SAMPLES * signal.sample:
        return True
    jitter = np.percentile((errors + _DRIFT * played)[::_JITTER_STRIDE], _JITTER_PERCENTILE)
    off = np.flatnonzero(errors > np.maximum(_SAMPLES * signal.sample, _SPREAD * jitter - _DRIFT * played))
    return not (off[_BURST - 1 :] - off[: max(len(off) - _BURST + 1, 0)] < _BURST_CYCLES).any()


def plays_back(record: Record, recorded: Signals, neighbours: tuple[float, float]) -> bool:
    """Return whether a record that was heard clearly is all that was heard there.

    `neighbours` is when the record before it ends, and when the one after it starts.
    """
    before, after = record.start - _REACH, record.end + _REACH
    if (before > neighbours[0] and _runs_on(recorded, before, record.start)) or (
        after < neighbours[1] and _runs_on(recorded, record.end, after)
    ):
        return False
    is_proven = bool(record.ok and record.scheme and record.scheme.strength is Check.CRC)
    return not has_marked_pilot(record, recorded) and (is_proven or _data_matches(record, recorded))
