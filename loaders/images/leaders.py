"""Leaders that noise broke into.

Kept as it was heard, such a leader may not load: a firmware can take the noise for the start of the data. So can the
first pass, which makes a scrap of a record there.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from loaders.machines.table import FIRMWARE
from loaders.tape.record import SILENCE, Record
from loaders.tape.signal import CLOCK, Pulses, Segment, Tone
from loaders.tape.transcribe.damage import timed
from loaders.tape.transcribe.parts import PILOT, Stretch
from loaders.tape.transcribe.transcript import Transcript, is_vouched_for

_LONGEST_LEADER = 1.05
"""Times the firmware's own. What lies further back may be another block's."""
_SAME_PITCH = 0.06
_LEAST_NOISE, _LONGEST_SCRAP = 0.03 * CLOCK, 0.15 * CLOCK
"""A loader's marks in a leader are shorter than the first. Noise passes for bits or a tone for less than the second."""
_TOUCHING = 4 * SILENCE
_SCRAP_BYTES = 16
"""No header has fewer."""


class _Segments:
    """All that no record stands for, by its times."""

    def __init__(self, stretches: Sequence[Stretch]) -> None:
        self._all = [item for stretch in stretches for item in timed(stretch)]
        self._starts = [start for _, start, _ in self._all]

    def back_from(self, time: float) -> Iterator[tuple[Segment, float, float]]:
        """Those that start before then, the latest first, for as long as each touches the next."""
        for at in range(bisect_left(self._starts, time) - 1, -1, -1):
            if self._all[at][2] < time - _TOUCHING:
                return
            yield self._all[at]
            time = self._starts[at]


def _is_noise(segment: Segment) -> bool:
    return isinstance(segment, Pulses) and segment.count >= PILOT


def _is_worn(record: Record) -> bool:
    """Whether its own pilot was read through flaws."""
    return bool(record.pilot.flaws or record.fragments)


def opens_with_noise(stretch: Stretch) -> bool:
    segment, start, end = next(timed(stretch))
    return _is_noise(segment) and end - start > _LONGEST_SCRAP


def _is_scrap(record: Record, following: Record | None, segments: _Segments) -> bool:
    """Whether it is a few bytes at the start of some noise, or within the next record's leader as noise broke that."""
    if record.header or len(record.data) >= _SCRAP_BYTES or record.end - record.data_start > _LONGEST_SCRAP:
        return False
    if following and _is_worn(following) and following.start < record.end + _LEAST_NOISE:
        return abs(following.pilot.pulse / record.pilot.pulse - 1) < _SAME_PITCH
    after = record.end + _LEAST_NOISE
    spans = ((start, end) for segment, start, end in segments.back_from(after) if _is_noise(segment))
    start, end = next(spans, (0, 0))
    return end > record.end and end - start > _LEAST_NOISE


def _restored(record: Record, segments: _Segments, earliest: float, stands: bool) -> Record | None:
    """The record with all its leader; or None if it needs no mending, or is no firmware's own."""
    assert record.machine
    firmware, pulse = FIRMWARE[record.machine], record.pilot.pulse
    earliest = max(earliest, record.data_start - _LONGEST_LEADER * firmware.leader(record))
    first, noise, is_needed = record.start, 0.0, not (stands and firmware.could_have_saved(record))
    is_noisy = stands and _is_worn(record)
    for segment, start, end in segments.back_from(record.start if stands else record.data_start - _TOUCHING):
        is_leader = isinstance(segment, Tone) and abs(segment.length / pulse - 1) < _SAME_PITCH
        if end <= earliest or not (is_leader or isinstance(segment, Pulses) or end - start < _LONGEST_SCRAP):
            break
        start = max(start, earliest)
        first, noise = min(first, start), noise + (end - start) * _is_noise(segment)
        is_needed |= is_leader and (noise > 0 or is_noisy)
    if not (is_needed and (noise > _LEAST_NOISE or (is_noisy and first < record.start))):
        return None
    pulses = record.pilot.pulses + 2 * int((record.start - first) / pulse / 2)
    whole = replace(record, pilot=record.pilot._replace(start=first, pulses=pulses))
    return whole if firmware.could_have_saved(whole) else None


def restore_leaders(transcript: Transcript) -> None:
    """Drop the scraps, and let each sound record of a firmware's stand for the noise in its leader too."""
    stretches = transcript.stretches()
    segments, following = _Segments(stretches), {id(a): b for a, b in pairwise(transcript.records)}
    transcript.described[:] = [r for r in transcript.described if not _is_scrap(r, following.get(id(r)), segments)]
    records, standing = transcript.records, set(map(id, transcript.standing))
    for record, before in zip(records, [None, *records], strict=False):
        if record.machine and is_vouched_for(record):
            earliest = before.signal_end + _TOUCHING if before else 0
            if whole := _restored(record, segments, earliest, id(record) in standing):
                transcript.add_rescued(whole, clarity=0)
