"""What lies between a recording's blocks, and may be or may hide a lost one."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from loaders.recording.readings.reading import Reading
from loaders.recording.strays.stray import Sort, Stray
from loaders.recording.verdict.rules import BY_DESIGN, LEAST_BYTES, TOLERATED_ERRORS, is_firmware_format
from loaders.sentences import Text
from loaders.tape.record import Check
from loaders.tape.signal import CLOCK

_SAME_GAP = 0.03
"""Two gaps are alike if their lengths differ by less than this fraction, which is more than a deck's wow."""
_RAGGED = CLOCK / 1000
"""A silence swallows the bit beside it, so two gaps are also alike if they differ by less than this time."""
_MOST_RAGGED = 0.1
"""That time counts only up to this fraction of a gap, or all short gaps would be alike."""
_SAME_PITCH = 0.05
"""Two pilots are alike if their pitches differ by less than this fraction."""
_WHOLE_PILOT = 0.75
"""A pilot is as long as another if it has this fraction of its pulses, since the first ones are often lost."""
_SHORTEST_HEADER = 16
"""The shortest header is the MSX's, which has this many bytes."""
_LONGEST_HEADER_BYTES = 270
"""The longest header is the CPC's, which has this many bytes with its sync byte, CRC and trailer."""
_OWN_LOADER = 0.2 * CLOCK
"""A tape with so much orderly signal in no firmware's timing has a loader of its own."""
SHORTEST_BLOCK = 1.2 * CLOCK
"""No firmware's block takes less. The shortest pilot is the CPC's at 2000 baud, of 1.4 s."""
_LONGEST_HEADER = 3.5 * CLOCK
"""A header and the pause after it take no longer than this."""
_BESIDE = 0.25 * CLOCK
"""Signal that starts within this time comes straight after other signal, since any pause between blocks is longer."""
_LONGEST_DROP_OUT = 1.6 * CLOCK
"""Data that starts later than this after a pilot is no part of that pilot's block."""


def _may_be_its_header(reading: Reading, after: Reading) -> bool:
    """Return whether a block that cannot be read lies where the next one's header should be, with a header's pilot."""
    record, headless = reading.record, after.record
    if record.header or headless.header or not headless.pilot.pulses or not is_firmware_format(headless):
        return False
    if (
        abs(record.pilot.pulse / headless.pilot.pulse - 1) > _SAME_PITCH
        or headless.start - record.end > _LONGEST_HEADER
    ):
        return False
    pilot_tone, size = record.pilot.pulses / headless.pilot.pulses, len(record.data)
    if reading.flaws or reading.risk >= TOLERATED_ERRORS[Check.XOR]:
        return (
            pilot_tone > _WHOLE_PILOT and size <= _LONGEST_HEADER_BYTES and (size < _SHORTEST_HEADER or not record.ok)
        )
    return pilot_tone > 1 and size < LEAST_BYTES and not record.ok and reading.scheme.strength is not Check.NONE


def has_own_loader(readings: Sequence[Reading], strays: Sequence[Stray]) -> bool:
    """Return whether a tape has signal that no firmware reads. That may be bare pilots or bare data, by design."""
    if sum(stray.duration for stray in strays if stray.sort is Sort.OTHER) > _OWN_LOADER:
        return True
    return any(len(item.record.data) >= LEAST_BYTES and not is_firmware_format(item.record) for item in readings)


def _rare_gaps(strays: Sequence[Stray]) -> Iterator[Stray]:
    gaps = [stray for stray in strays if stray.sort is Sort.GAP]
    lengths = np.sort([gap.duration for gap in gaps])
    for gap in gaps:
        slack = max(_SAME_GAP * gap.duration, min(_RAGGED, _MOST_RAGGED * gap.duration))
        first, last = np.searchsorted(lengths, [gap.duration - slack, gap.duration + slack])
        if last - first < BY_DESIGN:
            yield gap


def losses(readings: Sequence[Reading], strays: Sequence[Stray]) -> Iterator[tuple[Stray, str]]:
    """Yield each stray that may be, or may hide, a lost block or a lost part of one, and the reason."""
    for gap in _rare_gaps(strays):
        yield gap, Text("data breaks off and goes on, and no checksum says whether any is lost")
    for reading, after in pairwise(readings):
        if _may_be_its_header(reading, after):
            place = Stray(reading.record.data_start, reading.end, Sort.DATA)
            yield place, Text("a block cannot be read, and may have been the header of the next")
    tunes = np.array([(stray.start, stray.end) for stray in strays if stray.sort is Sort.MUSIC]).reshape(-1, 2)

    def is_a_chord(stray: Stray) -> bool:
        is_near = (tunes[:, 0] - SHORTEST_BLOCK < stray.start) & (stray.end < tunes[:, 1] + SHORTEST_BLOCK)
        return stray.sort in (Sort.PILOT, Sort.DATA) and bool(is_near.any())

    recorded = [stray for stray in strays if stray.sort is not Sort.GAP and not is_a_chord(stray)]
    is_plain = not has_own_loader(readings, strays)
    records = [item.record for item in readings if is_firmware_format(item.record)]
    nameless = np.array([b.start for a, b in pairwise([None, *records]) if b and not (b.header or (a and a.header))])
    open_ends = np.array([record.end for record in records if not record.ok and record.start in nameless])
    for stray, following in pairwise([*recorded, None]):
        assert stray
        to_data = following.start - stray.end if following and following.sort is Sort.DATA else np.inf
        is_long = stray.duration > SHORTEST_BLOCK
        is_for_a_header = ((stray.end - _BESIDE < nameless) & (nameless < stray.end + _LONGEST_HEADER)).any()
        if stray.sort is Sort.NOISE:
            if is_long or to_data < _BESIDE or (abs(open_ends - stray.start) < _BESIDE).any():
                yield stray, Text("loud noise may hide a block, or a part of one")
        elif stray.sort in (Sort.PILOT, Sort.MUSIC) and is_long and is_for_a_header:
            yield stray, Text("this sound may hide the header of the next block, which has none")
        elif is_plain and stray.sort in (Sort.PILOT, Sort.DATA):
            if 0 < to_data < _LONGEST_DROP_OUT:
                yield stray, Text("a block has lost its start, so its data cannot be read")
            elif readings or stray.is_framed:  # With neither, it is as likely another computer's.
                what = Text("a pilot tone") if stray.sort is Sort.PILOT else Text("some data")
                yield stray, Text("{what} is all that is left of a block", what=what)
