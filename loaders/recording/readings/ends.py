"""Flaws at the two ends of a reading, which the signal beside it shows."""

from collections.abc import Iterator

import numpy as np

from loaders.recording.edges.pilot_tones import NEAR
from loaders.recording.edges.raw import runs_of
from loaders.recording.edges.signals import Signals
from loaders.recording.readings.reading import Fragment, Kind, Reading
from loaders.tape.record import SILENCE
from loaders.tape.signal import CLOCK

_LIKE_A_BIT, _SHORTEST_FRAGMENT = 0.15, 24
"""Data goes on where so many cycles in a row are within this share of a bit's."""
_LONGEST_GAP = 3 * CLOCK
"""Data that comes after a longer silence is another block's."""
_PILOT, _PILOT_OF_BITS = 400, 2800
"""So many pulses at the pilot's pitch are the next pilot. It takes more where a run of 1s has that pitch too."""
_OF_EACH_KIND = 6
"""A run with fewer short cycles, or fewer long ones, is no data."""
_MARGIN = 4
"""So many cycles next to a gap may be of its making."""
_STRAY_BITS = 2
"""So many may follow a whole block, as its signal dies away."""
_BYTE = 0.02 * CLOCK
"""The stop bits of a byte, and the signal's coming back, take no longer than this."""
_LONG_PULSE, _LONG_SHARE = 1.5, 0.12
"""A pulse so many times the pilot's is a 0's. A third of the pulses of random bytes are."""


def _far_side(reading: Reading, recorded: Signals, until: float) -> Iterator[Fragment]:
    """Yield the runs of pulses after the record that are more of its bits, with no pilot before them."""
    record = reading.record
    short, long = sorted((2 * record.zero, 2 * record.one))
    reached = record.end
    for signal in recorded.between(record.end, until):
        if signal.start > reached + _LONGEST_GAP:
            return
        pulses, found = signal.pulses.runs.astype(np.float64), []
        is_pilot = abs((pulses[:-1] + pulses[1:]) / (2 * record.pilot.pulse) - 1) < _LIKE_A_BIT
        pilots = runs_of(is_pilot, _PILOT_OF_BITS if abs(record.one / record.pilot.pulse - 1) < _LIKE_A_BIT else _PILOT)
        pulses = pulses[: pilots[0][0]] if pilots else pulses
        for parity in (0, 1):
            both = pulses[parity:-1:2] + pulses[parity + 1 :: 2]
            is_bit = np.minimum(abs(both / short - 1), abs(both / long - 1)) < _LIKE_A_BIT
            runs = runs_of(is_bit, _SHORTEST_FRAGMENT)
            found += [(parity + 2 * first, 2 * both[first:last] > short + long) for first, last in runs]
        starts = signal.starts() if found else np.empty(0)
        for first, is_long in sorted(found, key=lambda run: (run[0] // 2, -len(run[1]))):
            start, end = float(starts[first]), float(starts[first + 2 * len(is_long)])
            if start > reached + _LONGEST_GAP:
                return
            if start >= reached - 1 and np.bincount(is_long, minlength=2).min() >= _OF_EACH_KIND:
                skipped, bits = reading.scheme.reader.bits_of(is_long[_MARGIN:])
                yield Fragment(float(starts[first + 2 * (_MARGIN + skipped)]), end, bits)
                reached = end
        if pilots:
            return


def _has_lost_its_start(reading: Reading, recorded: Signals) -> bool:
    """Return whether a byte may be lost between the pilot and the data, in a gap or among pulses that were misread."""
    record = reading.record
    start = record.data_start

    def long_share(first: float, last: float) -> float:
        runs = [signal.pulses.runs for signal in recorded.between(first, last)]
        return float(np.mean(np.concatenate(runs) > _LONG_PULSE * record.pilot.pulse)) if runs else 0

    lead = recorded.unbroken(start - _BYTE, start)
    is_whole = lead and lead.pulses.duration >= _BYTE - SILENCE and lead.pulses.runs.max() <= SILENCE
    if not is_whole and recorded.unbroken(start, start + NEAR) and recorded.between(record.start, start - NEAR):
        return True
    if reading.scheme.reader.has_sync:
        return False
    return long_share(start - _BYTE, start) > _LONG_SHARE + 2 * long_share(start - 2 * NEAR, start - NEAR)


def with_flaws_at_its_ends(reading: Reading, recorded: Signals, until: float) -> Reading:
    """Return the reading with any gap before or after it, and any cut. The next record starts at `until`."""
    record = reading.record
    if _has_lost_its_start(reading, recorded):
        reading = reading.flawed(Kind.GAP, [record.data_start])
    if reading.end == record.end and (far_side := tuple(_far_side(reading, recorded, until))):
        reading = reading._replace(fragments=reading.pieces + far_side).flawed(Kind.GAP, [record.end])
    is_ragged = len(record.spare) > _STRAY_BITS or (record.spare and (reading.flaws or record.stop_bits))
    return reading.flawed(Kind.CUT, [record.end]) if record.broken or record.is_cut or is_ragged else reading
