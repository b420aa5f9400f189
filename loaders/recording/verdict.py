"""All the judging of a recording: each block is verified, unverified or damaged.

docs/rescue.md lists these rules. Each describes something that happens to real tapes.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import IntEnum
from itertools import pairwise
from math import log
from typing import NamedTuple

import numpy as np

from loaders.machines.table import FIRMWARE
from loaders.messages import Moment
from loaders.recording.readings.reading import Flaw, Kind, Reading
from loaders.recording.strays.stray import Sort, Stray
from loaders.sentences import Text
from loaders.tape.record import Check, Record
from loaders.tape.signal import CLOCK

_TOLERATED_ERRORS = {Check.NONE: 0.03, Check.XOR: 1}
"""A block may be expected to have so many wrong bits. An XOR shows any one, and can miss two."""
_BY_DESIGN = 3
"""What a custom loader's signal has this many times was written so."""
_SAME_GAP = 0.03
"""Two gaps are alike if their lengths differ by less than this fraction, which is more than a deck's wow."""
_RAGGED = CLOCK / 1000
"""A silence swallows the bit beside it, so two gaps are also alike if they differ by less than this time."""
_MOST_RAGGED = 0.1
"""That time counts only up to this fraction of a gap, or all short gaps would be alike."""
_SAME_LOADER = 1.04
"""Blocks are one loader's if the lengths of their bits are within this ratio, which covers a deck's drift."""
_LEAST_BYTES = 64
"""A record of fewer bytes than this may be no block at all, but a chance pattern."""
_SAME_PITCH = 0.05
"""Two leaders are alike if their pitches differ by less than this fraction."""
_WHOLE_LEADER = 0.75
"""A leader is as long as another if it has this fraction of its pulses, since the first ones are often lost."""
_SHORTEST_HEADER = 16
"""The shortest header is the MSX's, which has this many bytes."""
_LONGEST_HEADER_BYTES = 270
"""The longest header is the CPC's, which has this many bytes with its sync byte, CRC and trailer."""
_OWN_LOADER = 0.2 * CLOCK
"""A tape with so much orderly signal in no firmware's timing has a loader of its own."""
SHORTEST_BLOCK = 1.2 * CLOCK
"""No firmware's block takes less. The shortest leader is the CPC's at 2000 baud, of 1.4 s."""
_LONGEST_HEADER = 3.5 * CLOCK
"""A header and the pause after it take no longer than this."""
_BESIDE = 0.25 * CLOCK
"""Signal that starts within this time comes straight after other signal, since any pause between blocks is longer."""
_LONGEST_DROP_OUT = 1.6 * CLOCK
"""Data that starts later than this after a leader is no part of that leader's block."""


class Verdict(IntEnum):
    DAMAGED = 0
    UNVERIFIED = 1
    VERIFIED = 2


class Judgement(NamedTuple):
    verdict: Verdict
    reason: str = ""
    """Why it is damaged, unless that is just that its check fails."""


def is_firmware_format(record: Record) -> bool:
    """Return whether a record has the bits of a machine's own firmware, and not those of a custom loader."""
    return bool(record.machine and FIRMWARE[record.machine].has_own_timing(record))


def _described(flaw: Flaw) -> Text:
    time = Moment(flaw.time / CLOCK)
    return {
        Kind.GAP: Text("its signal breaks off at {time} and goes on", time=time),
        Kind.BREAK: Text("its beat jumps at {time}, as at a splice", time=time),
        Kind.CLICK: Text("a click at {time} leaves its bits in doubt", time=time),
        Kind.CUT: Text("it ends at {time} in the middle of a byte", time=time),
    }[flaw.kind]


def _has_repeat(data: bytes, size: int) -> bool:
    """Return whether so many bytes could have been heard twice. The byte at the splice may be neither's."""
    values = np.frombuffer(data, np.uint8)
    return b"\1" * (size - 1) in (values[size:] == values[:-size]).tobytes()


def _announced_part(record: Record, surplus: int | None) -> Record:
    """Return the record as far as the firmware reads it. A loader's own data may run on from there."""
    return replace(record, data=record.data[:-surplus]) if surplus and surplus > 0 else record


def judge(reading: Reading, before: Record | None) -> Judgement:
    """Return the verdict on a reading, by its check, its announced length and its flaws. `before` precedes it."""
    record, flaws = reading.record, reading.flaws
    surplus = reading.scheme.surplus(record, before)
    holds = record.ok or _announced_part(record, surplus).ok
    check = reading.scheme.strength if holds else Check.NONE
    if check is Check.CRC:
        return Judgement(Verdict.VERIFIED)
    if record.ok is False and not holds and reading.scheme.strength is not Check.NONE:
        return Judgement(Verdict.DAMAGED, _described(flaws[0]) if flaws else "")
    if reading.scheme.strength is Check.CRC and is_firmware_format(record):
        return Judgement(Verdict.DAMAGED, Text("it starts as the firmware's blocks do, and no CRC holds"))
    if surplus is not None and surplus >= 0:
        # A ragged end loses nothing past the announced length. With that length and an XOR, nor does another flaw.
        others = [flaw for flaw in flaws if flaw.kind is not Kind.CUT]
        flaws = () if check is Check.XOR and surplus == 0 and len(others) == len(flaws) else tuple(others)
    if flaws:
        return Judgement(Verdict.DAMAGED, _described(flaws[0]))
    if reading.risk >= _TOLERATED_ERRORS[check]:
        return Judgement(Verdict.DAMAGED, Text("noise leaves some of its bits too faint to trust"))
    if surplus and (_has_repeat(record.data, surplus) if surplus > 0 else check is Check.NONE):
        return Judgement(Verdict.DAMAGED, Text("it is not as long as it says, so part of it was lost or heard twice"))
    return Judgement(Verdict.UNVERIFIED if check is Check.NONE else Verdict.VERIFIED)


def _is_header_belied(reading: Reading, after: Reading | None) -> bool:
    """Return whether a header has a flaw, and the next block is not as long as it says.

    Bytes that have all moved by a bit keep their XOR, and then announce the wrong length.
    """
    if not (reading.record.header and reading.flaws and after and is_firmware_format(after.record)):
        return False
    surplus = 0 if after.record.header else after.scheme.surplus(after.record, reading.record)
    return bool(surplus) and not _announced_part(after.record, surplus).ok


def _may_be_its_header(reading: Reading, after: Reading) -> bool:
    """Return whether a block that cannot be read lies where the next one's header should be, with a header's leader."""
    record, headless = reading.record, after.record
    if record.header or headless.header or not headless.pilot.pulses or not is_firmware_format(headless):
        return False
    if (
        abs(record.pilot.pulse / headless.pilot.pulse - 1) > _SAME_PITCH
        or headless.start - record.end > _LONGEST_HEADER
    ):
        return False
    leader, size = record.pilot.pulses / headless.pilot.pulses, len(record.data)
    if reading.flaws or reading.risk >= _TOLERATED_ERRORS[Check.XOR]:
        return leader > _WHOLE_LEADER and size <= _LONGEST_HEADER_BYTES and (size < _SHORTEST_HEADER or not record.ok)
    return leader > 1 and size < _LEAST_BYTES and not record.ok and reading.scheme.strength is not Check.NONE


def _loader_of(record: Record) -> int:
    return round(log(record.zero + record.one, _SAME_LOADER))


def judge_all(readings: Sequence[Reading]) -> Iterator[Judgement]:
    """Yield the verdict on each of a tape's readings.

    A custom loader may write anything, so its block is damaged only where it differs from that loader's other blocks.
    """
    custom = [
        item for item in readings if not is_firmware_format(item.record) and len(item.record.data) >= _LEAST_BYTES
    ]
    checks = Counter((_loader_of(item.record), bool(item.record.ok)) for item in custom)
    breaks = Counter(_loader_of(item.record) for item in custom for _ in item.times_of(Kind.BREAK))
    for reading, before, after in zip(readings, [None, *readings], [*readings[1:], None], strict=False):
        record = reading.record
        if _is_header_belied(reading, after):
            yield Judgement(Verdict.DAMAGED, _described(reading.flaws[0]))
            continue
        if is_firmware_format(record) or reading.scheme.surplus(record, before.record if before else None) is not None:
            yield judge(reading, before.record if before else None)
            continue
        alike = range(_loader_of(record) - 1, _loader_of(record) + 2)
        held, failed = (sum(checks[loader, holds] for loader in alike) for holds in (True, False))
        margin = _LEAST_BYTES / 2 * 8 * (record.zero + record.one)  # It may open or close with bits of another kind.
        inside = [
            time for time in reading.times_of(Kind.BREAK) if record.data_start + margin < time < record.end - margin
        ]
        if len(record.data) < _LEAST_BYTES or record.is_garbled:
            yield Judgement(Verdict.UNVERIFIED)
        elif inside and sum(breaks[loader] for loader in alike) < _BY_DESIGN:
            yield Judgement(Verdict.DAMAGED, _described(Flaw(inside[0], Kind.BREAK)))
        elif not record.ok and held >= 2 * failed:
            yield Judgement(Verdict.DAMAGED, Text("its checksum fails, where that of the loader's other blocks holds"))
        else:
            yield Judgement(Verdict.VERIFIED if record.ok else Verdict.UNVERIFIED)


def has_own_loader(readings: Sequence[Reading], strays: Sequence[Stray]) -> bool:
    """Return whether a tape has signal that no firmware reads. That may be bare leaders or bare data, by design."""
    if sum(stray.duration for stray in strays if stray.sort is Sort.OTHER) > _OWN_LOADER:
        return True
    return any(len(item.record.data) >= _LEAST_BYTES and not is_firmware_format(item.record) for item in readings)


def _rare_gaps(strays: Sequence[Stray]) -> Iterator[Stray]:
    gaps = [stray for stray in strays if stray.sort is Sort.GAP]
    lengths = np.sort([gap.duration for gap in gaps])
    for gap in gaps:
        slack = max(_SAME_GAP * gap.duration, min(_RAGGED, _MOST_RAGGED * gap.duration))
        first, last = np.searchsorted(lengths, [gap.duration - slack, gap.duration + slack])
        if last - first < _BY_DESIGN:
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
        return stray.sort in (Sort.LEADER, Sort.DATA) and bool(is_near.any())

    heard = [stray for stray in strays if stray.sort is not Sort.GAP and not is_a_chord(stray)]
    is_plain = not has_own_loader(readings, strays)
    records = [item.record for item in readings if is_firmware_format(item.record)]
    nameless = np.array([b.start for a, b in pairwise([None, *records]) if b and not (b.header or (a and a.header))])
    open_ends = np.array([record.end for record in records if not record.ok and record.start in nameless])
    for stray, following in pairwise([*heard, None]):
        assert stray
        to_data = following.start - stray.end if following and following.sort is Sort.DATA else np.inf
        is_long = stray.duration > SHORTEST_BLOCK
        is_for_a_header = ((stray.end - _BESIDE < nameless) & (nameless < stray.end + _LONGEST_HEADER)).any()
        if stray.sort is Sort.NOISE:
            if is_long or to_data < _BESIDE or (abs(open_ends - stray.start) < _BESIDE).any():
                yield stray, Text("loud noise may hide a block, or a part of one")
        elif stray.sort in (Sort.LEADER, Sort.MUSIC) and is_long and is_for_a_header:
            yield stray, Text("this sound may hide the header of the next block, which has none")
        elif is_plain and stray.sort in (Sort.LEADER, Sort.DATA):
            if 0 < to_data < _LONGEST_DROP_OUT:
                yield stray, Text("a block has lost its start, so its data cannot be read")
            elif readings:  # With none, it is as likely another computer's.
                what = Text("a leader") if stray.sort is Sort.LEADER else Text("some data")
                yield stray, Text("{what} is all that is left of a block", what=what)
