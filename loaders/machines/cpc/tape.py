"""CPC files on tape: 2 KB blocks, each a header record and a data record, made of 256-byte segments with a CRC."""

from binascii import crc_hqx
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import Self

import numpy as np
from construct import Bytes, Struct
from numpy.typing import NDArray

from loaders.common.fields import Fields
from loaders.common.file import File, FileType, Machine
from loaders.errors import LossError
from loaders.host.names import plain_ascii
from loaders.machines.cpc import charset, header
from loaders.machines.firmware import TapeFile
from loaders.sentences import Text
from loaders.tape.encodings.two_pulse import TwoPulseReader
from loaders.tape.model import Block
from loaders.tape.record import Check, Header, Pilot, Record, Scheme, cycles
from loaders.tape.signal import CLOCK, Lengths

BAUDS = (1000, 2000)
HEADER_SYNC, DATA_SYNC = 0x2C, 0x16
BLOCK_BYTES = 2048
HeaderFields = Struct("name" / Bytes(16), *header.FIELDS)
LEAD_IN = 3
"""A tape needs this many seconds of lead-in: the firmware hears nothing for up to 2.6 after it starts the motor."""

_SEGMENT = 256
_STORED = _SEGMENT + 2
_TRAILER = b"\xff" * 4
_PILOT_PULSES = 4096
_LEAST_PILOT = 0.75
"""A worn pilot still counts as the firmware's if it has more than this share of the firmware's pulses."""
_ONE_TOLERANCE = 0.15
"""A 1 may differ from the pilot's cycle by this fraction, since the pilot is made of 1s."""
_RUN_ON = b"\xff" * 64
"""A segment that starts so, and fails its CRC, is a trailer and the next pilot."""
_MOST_TRAILER = 8
"""Up to this many bytes after the last segment are only a trailer, with any noise."""
_HEADER_PAUSE = 0.015
"""This many seconds of silence part a header record from its data record, while the motor keeps running."""
_DATA_PAUSE = 2.6
"""This many seconds follow a data record, to cover the firmware's wait for the motor, which it stops between blocks."""


def _crc(segment: bytes) -> bytes:
    return (crc_hqx(segment, 0xFFFF) ^ 0xFFFF).to_bytes(2)


def _holds(stored: bytes) -> bool:
    return _crc(stored[:_SEGMENT]) == stored[_SEGMENT:]


class _Reader(TwoPulseReader):
    @classmethod
    def lock(cls, scheme: Scheme, pilot: Pilot, pulses: Lengths) -> Self | None:
        """Return a reader if the pilot is a run of 1s, followed by a 0 and either sync byte, or else None."""
        reader = super().lock(scheme, pilot, pulses)
        if reader is None or abs(reader.one / (2 * pilot.pulse) - 1) > _ONE_TOLERANCE:
            return None
        first = np.packbits(cycles(pulses[reader.skip :])[:8] > (reader.zero + reader.one) / 2)[0]
        return reader if first in (HEADER_SYNC, DATA_SYNC) else None

    def certain_bits(self, bits: NDArray[np.bool_], ended: bool) -> tuple[int, bool]:
        """Return how many bits are surely the record's, and whether it ends there.

        With no pause, the trailer runs on into the next pilot. That shows as a segment of 1s with a wrong CRC.
        """
        data, at = np.packbits(bits[: len(bits) // 8 * 8]).tobytes(), 0 if self.data else 1
        while len(stored := data[at : at + _STORED]) == _STORED:
            if (self.data or at > 1) and stored.startswith(_RUN_ON) and not _holds(stored):
                return 8 * (at + len(_TRAILER)), True
            at += _STORED
        return (len(bits), True) if ended else (8 * at if at > 1 else 0, False)


def segments(record: Record) -> list[bytes]:
    """Return the segments after the sync byte, with their CRCs. The last may be cut; the trailer is left out."""
    stored = [record.data[at : at + _STORED] for at in range(1, len(record.data), _STORED)]
    if stored and len(stored[-1]) < _STORED and (len(stored[-1]) <= _MOST_TRAILER or stored[-1].startswith(_TRAILER)):
        stored.pop()
    return stored


def _content(stored: Sequence[bytes]) -> bytes:
    return b"".join(segment[:_SEGMENT] for segment in stored)


def is_in_shape(record: Record) -> bool:
    """Return whether a record is whole segments and then a trailer, to which hiss may have added a few faint bytes."""
    count, rest = divmod(len(record.data) - 1, _STORED)
    is_trailer = rest in (3, 4, 5) and record.data[-3:-1] == _TRAILER[:2]
    has_hiss = bool(record.weak_bits) and 0 < rest <= _MOST_TRAILER and record.data[-rest:].startswith(_TRAILER)
    return count > 0 and (is_trailer or has_hiss)


def check(record: Record) -> bool | None:
    """Return whether every CRC holds, or None for a custom block that only happens to start with a sync byte."""
    sound = [_holds(segment) for segment in segments(record)]
    if any(sound):
        return all(sound)
    return False if is_in_shape(record) else None


def repair(voted: Record, copies: Sequence[Record]) -> Record:
    """Return the voted record with each segment that fails its CRC taken from a copy in which it holds."""
    data = bytearray(voted.data)
    for at in range(1, len(data), _STORED):
        choices = (record.data[at : at + _STORED] for record in (voted, *copies))
        data[at : at + _STORED] = next(filter(_holds, choices), data[at : at + _STORED])
    return replace(voted, data=bytes(data))


_parsed_header: Callable[[bytes], Fields] = lru_cache(maxsize=1024)(HeaderFields.parse)
"""A tape has a header for every 2 KB, and each is asked for several times."""


def header_of(record: Record) -> Fields | None:
    """Return the header in a record, sound or not."""
    stored = segments(record) if record.data[:1] == bytes([HEADER_SYNC]) else []
    is_header = len(stored) == 1 and len(stored[0]) == _STORED and check(record) is not None
    return _parsed_header(stored[0]) if is_header else None


def name_of(fields: Fields) -> str:
    return charset.decode(fields.name.rstrip(b"\0 "))


def _header(record: Record) -> Header | None:
    if fields := header_of(record):
        file = header.to_file(name_of(fields), fields, fields.load, b"")
        place = {"block": fields.block, "is_first": bool(fields.is_first), "is_last": bool(fields.is_last)}
        return Header(name=file.name, type=file.type, load=fields.load, length=fields.block_length, **place)
    return None


SCHEME = Scheme(
    machine=Machine.CPC,
    reader=_Reader,
    ratios=(0.5, 1.0),
    opening=(0.5, 0.5),
    pilot_range=(550, 3600),  # From about 4000 baud down to 650, which is what the firmware can write.
    check=check,
    header=_header,
    payload=lambda record: _content(segments(record)),
    pilot_pulses=_PILOT_PULSES,
    next_pilot=rb"-[sL]{0,16}L{1700}|(?P<kept>L{48})L{2026}",  # After a gap, or longer than a segment of 1s can be.
    strength=Check.CRC,
    repair=repair,
)


def identifies(record: Record) -> bool:
    return check(record) is not None


def _segments_in(fields: Fields) -> int:
    return -(-fields.block_length // _SEGMENT) or 1


def _surplus(fields: Fields, record: Record) -> int:
    """Return how many more segments than its header says a record has, if they are sound and a trailer follows."""
    count = len(segments(record))
    is_whole = count != _segments_in(fields) and record.data[1 + count * _STORED :][:3] == _TRAILER[:3]
    return count - _segments_in(fields) if is_whole and check(record) else 0


def block_content(fields: Fields, record: Record | None, may_be_short: bool = False) -> tuple[bytes, str]:
    """Return the data of one block, and what is wrong with it."""
    stored, count = segments(record) if record else [], _segments_in(fields)
    if record and (surplus := _surplus(fields, record)) and (surplus > 0 or may_be_short):
        return _content(stored), ""  # Whole, but of a length that only a custom loader expects.
    stored = stored[:count]
    data = _content(stored)[: fields.block_length]
    if len(data) < fields.block_length:
        return data, Text(
            "only {got:,} of the {size:,} bytes of its block {number} are there",
            got=len(data),
            size=fields.block_length,
            number=fields.block,
        )
    return data, "" if all(map(_holds, stored)) else Text("a CRC fails in its block {number}", number=fields.block)


class _Assembly:
    """One file, block by block."""

    def __init__(self, fields: Fields) -> None:
        self.first = self.last = fields
        self.records: list[Record] = []
        self.parts: dict[int, tuple[bytes, str, Record]] = {}

    def takes(self, fields: Fields, sound: bool) -> bool:
        """Return whether a header is of this file, one of whose blocks may be on the tape twice or be missing."""
        if self.last.is_last and (fields.block != self.last.block or not self.parts[self.last.block][1]):
            return False
        same = fields.name == self.first.name or not sound or not check(self.records[0])
        return same and (fields.block >= self.last.block + bool(fields.is_first) or not sound)

    def add(self, fields: Fields, first: Record, second: Record | None, may_be_short: bool) -> None:
        if not check(first) and self.parts:
            fields.block = self.last.block + 1
        data, problem = block_content(fields, second, may_be_short)
        part = (data, problem, second or first) if check(first) else (data, Text("the CRC of a header fails"), first)
        if fields.block not in self.parts or not part[1]:
            self.parts[fields.block] = part
        self.last = fields
        self.records += filter(None, (first, second))

    def found(self) -> TapeFile:
        numbers = range(self.first.block, self.last.block + 1)
        parts = [
            self.parts.get(n, (b"", Text("its block {number} is missing", number=n), self.records[-1])) for n in numbers
        ]
        data = b"".join(part.ljust(BLOCK_BYTES if problem else 0, b"\0") for part, problem, _ in parts[:-1])
        data += parts[-1][0]
        problems = [(problem, record) for _, problem, record in parts if problem]
        if not self.first.is_first and self.first.block > 1:
            problems.append((Text("it starts at its block {number}", number=self.first.block), self.records[0]))
        if not self.last.is_last and (len(data) < self.first.length or not self.first.length):
            problems.append(
                (Text("it ends at its block {number}, which is not its last", number=self.last.block), self.records[-1])
            )
        file = header.to_file(name_of(self.first), self.first, self.first.load, data, ok=not problems)
        return TapeFile(file, self.records, *problems[0]) if problems else TapeFile(file, self.records)


def _headerless(record: Record) -> TapeFile:
    ok = check(record)
    data = record.data if ok is None else _content(segments(record))
    return TapeFile(
        File("", data, FileType.BLOCK, ok=ok, machine=Machine.CPC), [record], Text("a CRC fails") if ok is False else ""
    )


def files(records: Sequence[Record]) -> list[TapeFile]:
    found: list[TapeFile | _Assembly] = []
    # One short block may have been cut where its data looks like a trailer. Several are a loader's habit.
    pairs = ((header_of(first), second) for first, second in pairwise(records) if second.data[0] == DATA_SYNC)
    may_be_short = sum(bool(fields and _surplus(fields, second) < 0) for fields, second in pairs) > 1
    waiting, current = list(reversed(records)), None
    while waiting:
        record = waiting.pop()
        fields = header_of(record)
        if fields is None:
            found.append(_headerless(record))
            continue
        if current is None or not current.takes(fields, bool(check(record))):
            found.append(current := _Assembly(fields))
        second = waiting.pop() if waiting and waiting[-1].data[0] == DATA_SYNC else None
        current.add(fields, record, second, may_be_short)
    return [item.found() if isinstance(item, _Assembly) else item for item in found]


def _with_lead_in(record: Record) -> Record:
    """Return the record with a pilot that outlasts the wait for the motor, so that it loads from a tape's start.

    Silence would do as well, but in a CDT it is a block of its own: it would shift every block's number, and be left
    behind when a file is picked.
    """
    pulses = _PILOT_PULSES + 2 * round(LEAD_IN * CLOCK / record.pilot.pulse / 2)
    return replace(record, pilot=record.pilot._replace(pulses=max(pulses, record.pilot.pulses)))


def has_own_timing(record: Record) -> bool:
    """Return whether a record is the firmware's, by its CRCs or, if damage leaves none, by its pilot and shape."""
    is_shaped = len(record.data) <= _STORED + len(_TRAILER) or _TRAILER[:3] in record.data[-_MOST_TRAILER:]
    return check(record) is not None or (record.pilot.pulses > _LEAST_PILOT * _PILOT_PULSES and is_shaped)


def pilot_time(record: Record) -> float:
    return _PILOT_PULSES * record.pilot.pulse + LEAD_IN * CLOCK * _opens_file(record)


def _opens_file(record: Record) -> bool:
    fields = header_of(record)
    return bool(fields and fields.is_first and check(record))


def _timed(data: bytes, baud: int, pause: float, alone: bool = False) -> Block:
    """Return a record's bytes as a block at this speed. `alone` is for one that is a whole file, with no header."""
    zero = round(CLOCK / 3 / baud)  # The speed is that of as many 1s as 0s, and a 1 is twice as long.
    pilot = Pilot(0, 2 * zero, _PILOT_PULSES)
    record = Record(SCHEME, data, pilot, 0, 0, zero, 2 * zero, (zero, zero))
    return Block.from_record(_with_lead_in(record) if alone or _opens_file(record) else record, pause)


def _record(sync: int, data: bytes, baud: int, pause: float, alone: bool = False) -> Block:
    parts = (data[at : at + _SEGMENT].ljust(_SEGMENT, b"\0") for at in range(0, len(data) or 1, _SEGMENT))
    return _timed(bytes([sync]) + b"".join(part + _crc(part) for part in parts) + _TRAILER, baud, pause, alone)


def tape_name(name: str) -> str:
    """Return as much of this name as a header holds."""
    return plain_ascii(name).upper()[:16]


def blocks(file: File, baud: int | None = None) -> list[Block]:
    baud = baud or BAUDS[0]
    if file.type is FileType.BLOCK:
        return [_record(DATA_SYNC, file.data, baud, _DATA_PAUSE, alone=True)]
    starts = range(0, len(file.data) or 1, BLOCK_BYTES)
    if len(starts) > 255:
        raise LossError(
            Text(
                "{name} has {size:,} bytes, and a CPC tape file holds {most:,}",
                name=file.name,
                size=len(file.data),
                most=255 * BLOCK_BYTES,
            )
        )
    fields, content, result = header.from_file(file), header.unscrambled(file), []
    name = tape_name(file.name).encode("ascii").ljust(16, b"\0")
    for number, at in enumerate(starts, 1):
        data = content[at : at + BLOCK_BYTES]
        place = {"block": number, "is_first": 255 * (at == 0), "is_last": 255 * (at == starts[-1])}
        extent = {"block_length": len(data), "load": (fields["load"] + at) % 0x10000}
        result.append(
            _record(HEADER_SYNC, HeaderFields.build({"name": name} | fields | place | extent), baud, _HEADER_PAUSE)
        )
        result.append(_record(DATA_SYNC, data, baud, _DATA_PAUSE))
    return result


def record_block(record: Record, pause: float, baud: int | None = None) -> Block:
    if check(record):  # A recording can lose the end of the trailer, or add noise to it.
        record = replace(record, data=record.data[: 1 + _STORED * len(segments(record))] + _TRAILER, spare=())
    if baud:
        return _timed(record.data, baud, pause)
    return Block.from_record(_with_lead_in(record) if _opens_file(record) else record, pause)


def renamed(data: bytes, name: str) -> bytes:
    segment = name.encode("ascii").ljust(16, b"\0") + data[17 : 1 + _SEGMENT]
    return data[:1] + segment + _crc(segment) + data[1 + _STORED :]
