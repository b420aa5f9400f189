"""The verdict on a block: verified, unverified or damaged. The first of `RULES` that fits it decides."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from enum import IntEnum
from math import log
from typing import NamedTuple

import numpy as np

from loaders.machines.table import FIRMWARE
from loaders.messages import Moment
from loaders.recording.readings.reading import Flaw, Kind, Reading
from loaders.sentences import Text
from loaders.tape.record import Check, Record, is_varied
from loaders.tape.signal import CLOCK

TOLERATED_ERRORS = {Check.NONE: 0.03, Check.XOR: 1}
"""A block may be expected to have so many wrong bits. An XOR shows any one, and can miss two."""
BY_DESIGN = 3
"""What a custom loader's signal has this many times was written so."""
LEAST_BYTES = 64
"""A record of fewer bytes than this may be no block at all, but a chance pattern."""
_SAME_LOADER = 1.04
"""Blocks are one loader's if the lengths of their bits are within this ratio, which covers a deck's drift."""
_FRAGMENT_COST = 64
"""In the ranking, one more gap costs a reading as much as this many bits."""
_SHIFTING = Kind.BREAK, Kind.FADE
"""These flaws can move every later bit by one place, which an XOR does not notice."""


class Verdict(IntEnum):
    DAMAGED = 0
    UNVERIFIED = 1
    VERIFIED = 2


def could_have_saved(record: Record) -> bool:
    """Return whether a record is just as a machine's firmware writes them, with its whole pilot."""
    return bool(record.machine and FIRMWARE[record.machine].could_have_saved(record))


def is_firmware_format(record: Record) -> bool:
    """Return whether a record has the bits of a machine's own firmware, and not those of a custom loader."""
    return bool(record.machine and FIRMWARE[record.machine].has_own_timing(record))


def _described(flaw: Flaw) -> Text:
    time = Moment(flaw.time / CLOCK)
    return {
        Kind.GAP: Text("its signal breaks off at {time} and goes on", time=time),
        Kind.BREAK: Text("its beat jumps at {time}, as at a splice", time=time),
        Kind.CLICK: Text("a click at {time} leaves its bits in doubt", time=time),
        Kind.FADE: Text("its last bits, at {time}, are missing from its pulses", time=time),
        Kind.CUT: Text("it ends at {time} in the middle of a byte", time=time),
    }[flaw.kind]


def _has_repeat(data: bytes, size: int) -> bool:
    """Return whether so many bytes could have been heard twice. The byte at the splice may be neither's."""
    values = np.frombuffer(data, np.uint8)
    return b"\1" * (size - 1) in (values[size:] == values[:-size]).tobytes()


def _announced_part(record: Record, surplus: int | None) -> Record:
    """Return the record as far as the firmware reads it. A loader's own data may run on from there."""
    return replace(record, data=record.data[:-surplus]) if surplus and surplus > 0 else record


class Loader(NamedTuple):
    """What all the blocks of one custom loader show together."""

    held: int
    """So many of them pass an XOR."""
    failed: int
    breaks: int


class Case:
    """A reading, with all that the rules ask about it."""

    def __init__(
        self, reading: Reading, before: Record | None, after: Record | None = None, loader: Loader | None = None
    ) -> None:
        """`before` and `after` are its neighbours. With a `loader`, it is judged as a custom loader's."""
        self.reading, self.record, self.after = reading, reading.record, after
        self.surplus = reading.scheme.surplus(self.record, before)
        """How many more bytes it has than were announced."""
        self.loader = loader if self.surplus is None else None
        self.holds = self.record.ok or _announced_part(self.record, self.surplus).ok
        self.check = reading.scheme.strength if self.holds else Check.NONE

    @property
    def flaws(self) -> Sequence[Flaw]:
        """Those that its check and its length do not answer for."""
        if self.surplus is None or self.surplus < 0:
            return self.reading.flaws
        inside = [flaw for flaw in self.reading.flaws if flaw.kind is not Kind.CUT]  # What comes after is not read.
        is_exact = self.check is Check.XOR and self.surplus == 0 and len(inside) == len(self.reading.flaws)
        return [flaw for flaw in inside if not is_exact or flaw.kind in _SHIFTING]

    @property
    def inner_breaks(self) -> Sequence[Flaw]:
        """The jumps in its beat, away from its ends, where a loader may have bits of another kind."""
        record = self.record
        margin = LEAST_BYTES / 2 * 8 * (record.zero + record.one)
        times = self.reading.times_of(Kind.BREAK)
        return [Flaw(time, Kind.BREAK) for time in times if record.data_start + margin < time < record.end - margin]

    def is_belied(self) -> bool:
        """Return whether it is a header with a flaw, and the next block is not as long as it says."""
        after = self.after
        if not (self.record.header and self.reading.flaws and after and after.scheme and is_firmware_format(after)):
            return False
        surplus = 0 if after.header else after.scheme.surplus(after, self.record)
        return bool(surplus) and not _announced_part(after, surplus).ok

    def has_wrong_length(self) -> bool:
        """Return whether it is too long and repeats itself, or is too short with no check to say that it is whole."""
        surplus = self.surplus or 0
        return _has_repeat(self.record.data, surplus) if surplus > 0 else surplus < 0 and self.check is Check.NONE


class Rule(NamedTuple):
    name: str
    fits: Callable[[Case], object]
    verdict: Verdict
    reason: Callable[[Case], str] = lambda _: ""
    """Why it is damaged. This is empty where that is just that its check fails."""


def _first_flaw(case: Case) -> str:
    return _described(case.reading.flaws[0]) if case.reading.flaws else ""


RULES = (
    Rule("belied header", Case.is_belied, Verdict.DAMAGED, _first_flaw),
    Rule(
        "custom scrap",
        lambda case: case.loader and (len(case.record.data) < LEAST_BYTES or case.record.is_garbled),
        Verdict.UNVERIFIED,
    ),
    Rule(
        "custom jump",
        lambda case: case.loader and case.loader.breaks < BY_DESIGN and case.inner_breaks,
        Verdict.DAMAGED,
        lambda case: _described(case.inner_breaks[0]),
    ),
    Rule(
        "custom odd one out",
        lambda case: case.loader and not case.record.ok and case.loader.held >= 2 * case.loader.failed,
        Verdict.DAMAGED,
        lambda _: Text("its checksum fails, where that of the loader's other blocks holds"),
    ),
    Rule("custom with no checksum", lambda case: case.loader and not case.record.ok, Verdict.UNVERIFIED),
    Rule("custom checksum", lambda case: case.loader, Verdict.VERIFIED),
    Rule("CRC holds", lambda case: case.check is Check.CRC, Verdict.VERIFIED),
    Rule(
        "checksum fails",
        lambda case: case.record.ok is False and not case.holds and case.reading.scheme.strength is not Check.NONE,
        Verdict.DAMAGED,
        _first_flaw,
    ),
    Rule(
        "no CRC",
        lambda case: case.reading.scheme.strength is Check.CRC and is_firmware_format(case.record),
        Verdict.DAMAGED,
        lambda _: Text("it starts as the firmware's blocks do, and no CRC holds"),
    ),
    Rule("flaw", lambda case: case.flaws, Verdict.DAMAGED, lambda case: _described(case.flaws[0])),
    Rule(
        "faint bits",
        lambda case: case.reading.risk >= TOLERATED_ERRORS[case.check],
        Verdict.DAMAGED,
        lambda _: Text("noise leaves some of its bits too faint to trust"),
    ),
    Rule(
        "wrong length",
        Case.has_wrong_length,
        Verdict.DAMAGED,
        lambda _: Text("it is not as long as it says, so part of it was lost or heard twice"),
    ),
    Rule("XOR holds", lambda case: case.check is Check.XOR, Verdict.VERIFIED),
    Rule("no checksum", lambda _: True, Verdict.UNVERIFIED),
)


def rule_for(case: Case) -> Rule:
    """Return the rule that decides a case."""
    return next(rule for rule in RULES if rule.fits(case))


def rank(reading: Reading, before: Record | None) -> tuple[int, int, int]:
    """Return what makes one reading of a stretch better than another: its verdict, its check, and how much it has."""
    verdict = rule_for(Case(reading, before)).verdict
    if not (is_firmware_format(reading.record) or is_varied(reading.record.data)):
        verdict = Verdict.DAMAGED  # A tone or a chord, read as bits, has an XOR of 0 as often as not.
    merit = 2 * verdict - (verdict is Verdict.UNVERIFIED and not is_firmware_format(reading.record))
    check = reading.scheme.strength if reading.record.ok is not None else Check.NONE
    bits = sum(len(piece.bits) - _FRAGMENT_COST for piece in reading.fragments) or 8 * len(reading.record.data)
    return merit, check, bits


def is_good(reading: Reading, before: Record | None) -> bool:
    """Return whether no other reading could be better: it is verified, or is a firmware's with nothing against it."""
    is_unchecked = reading.scheme.strength is Check.NONE
    return rank(reading, before)[0] >= 2 * (Verdict.UNVERIFIED if is_unchecked else Verdict.VERIFIED)


def _loader_of(record: Record) -> int:
    return round(log(record.zero + record.one, _SAME_LOADER))


def cases(readings: Sequence[Reading]) -> Iterator[Case]:
    """Yield the case of each of a tape's readings. A custom loader's block is held against that loader's others."""
    custom = [item for item in readings if not is_firmware_format(item.record) and len(item.record.data) >= LEAST_BYTES]
    checks = Counter((_loader_of(item.record), bool(item.record.ok)) for item in custom)
    breaks = Counter(_loader_of(item.record) for item in custom for _ in item.times_of(Kind.BREAK))
    records = [None, *(reading.record for reading in readings), None]
    for reading, before, after in zip(readings, records, records[2:], strict=False):
        alike = range(_loader_of(reading.record) - 1, _loader_of(reading.record) + 2)
        held, failed = (sum(checks[each, holds] for each in alike) for holds in (True, False))
        loader = Loader(held, failed, sum(breaks[each] for each in alike))
        yield Case(reading, before, after, None if is_firmware_format(reading.record) else loader)
