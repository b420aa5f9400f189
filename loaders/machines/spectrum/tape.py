"""Spectrum files on tape: a header block and a data block, each a flag, the bytes and their XOR."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Self

import numpy as np
from construct import Byte, Bytes, Int16ul, Struct

from loaders.common.fields import Fields
from loaders.common.file import File, FileType, Machine
from loaders.errors import LossError
from loaders.host.names import plain_ascii
from loaders.machines.firmware import TapeFile
from loaders.machines.spectrum import charset, header
from loaders.sentences import Text
from loaders.tape.encodings.two_pulse import TwoPulseReader
from loaders.tape.model import Block
from loaders.tape.record import SILENCE, Check, Header, Pilot, Record, Scheme, cycles
from loaders.tape.signal import Lengths
from loaders.tape.timing import ROM_DATA, has_rom_timing, rom_timing

HEADER_FLAG, DATA_FLAG = 0x00, 0xFF
HeaderFields = Struct("type" / Byte, "name" / Bytes(10), "length" / Int16ul, "first" / Int16ul, "second" / Int16ul)
_HEADER_BLOCK: int = HeaderFields.sizeof() + 2
_SURE_PILOT = 1500
"""A tone of this many pulses is surely a pilot. The ROM's shortest has twice as many, and equal bytes seldom do."""
_LIKE_PILOT = 0.12
"""A cycle within this fraction of the pilot's is more of it."""
_MOST_LIKE_LONG_PILOT = 0.75
"""After a sure pilot, up to this share of the first bits may be like it, since the data may open with a run of 1s."""
_MOST_LIKE_SHORT_PILOT = 0.1
"""After a short tone, only this share of the first bits may be like it. With more, the tone is a part of the data."""
_PILOT_SHARES = 0.6, 1.1
"""A pilot has between these shares of the ROM's pulses. A worn one starts late; a longer may give a loader time."""
_SYNC_TOLERANCE = 0.3
"""Sync pulses count as the ROM's if their total length, allowing for speed, is off by less than this fraction."""
_LONGEST_STUB = 64
"""An accident leaves no more bytes than this of a header."""


class _Reader(TwoPulseReader):
    @classmethod
    def lock(cls, scheme: Scheme, pilot: Pilot, pulses: Lengths) -> Self | None:
        """Return a reader for the bits after a pilot, or None if the tone is no pilot.

        A short tone that goes on among the bits is a run of 1s, or a custom loader's clicks.
        """
        both = cycles(pulses)
        unbroken = both[: max(int(np.argmax(np.append(both, np.inf) > SILENCE)), 1)]
        like_pilot = np.mean(abs(unbroken / (2 * pilot.pulse) - 1) < _LIKE_PILOT)
        is_long = pilot.pulses >= _SURE_PILOT * (1 + pilot.flaws)
        most = _MOST_LIKE_LONG_PILOT if is_long else _MOST_LIKE_SHORT_PILOT
        return None if like_pilot > most else super().lock(scheme, pilot, pulses)


def parity(data: bytes | bytearray) -> int:
    """Return the XOR of the bytes, which is 0 if they end with their checksum."""
    return int(np.bitwise_xor.reduce(np.frombuffer(data, np.uint8)))


@lru_cache(maxsize=16)
def _parsed(data: bytes) -> Fields:
    """Return a header's fields. Judging a record asks for them dozens of times in a row."""
    fields: Fields = HeaderFields.parse(data)
    return fields


def header_of(record: Record) -> Fields | None:
    """Return the header in a record, sound or not. The ROM reads 19 bytes and never sees a stray one after them."""
    data = record.data
    if _HEADER_BLOCK <= len(data) <= _HEADER_BLOCK + 2 and data[0] == HEADER_FLAG and data[1] < len(header.TYPES):
        return _parsed(data[1:])
    return None


def check(record: Record) -> bool | None:
    """Return whether a record's XOR holds, or None if it may have no such checksum.

    A failed XOR is damage only in a block that the ROM could have saved. Other loaders may not use one.
    """
    data = record.data[:_HEADER_BLOCK] if header_of(record) else record.data
    if len(data) < 2:
        return None
    if not parity(data):
        return True
    return False if has_rom_timing(record) and data[0] in (HEADER_FLAG, DATA_FLAG) else None


def _header(record: Record) -> Header | None:
    if fields := header_of(record):
        file = header.to_file(charset.decode(fields.name).rstrip(" "), fields, b"")
        return Header(name=file.name, type=file.type, load=file.load, length=fields.length)
    return None


def _surplus(record: Record, before: Record | None) -> int | None:
    if header_of(record):
        return len(record.data) - _HEADER_BLOCK
    fields = header_of(before) if before and before.scheme is SCHEME else None
    return None if fields is None else len(record.data) - int(fields.length) - 2


SCHEME = Scheme(
    machine=Machine.SPECTRUM,
    reader=_Reader,
    ratios=(ROM_DATA.zero / ROM_DATA.pilot, ROM_DATA.one / ROM_DATA.pilot),
    opening=(ROM_DATA.sync[0] / ROM_DATA.pilot, ROM_DATA.sync[1] / ROM_DATA.pilot),
    pilot_range=(1600, 2900),  # On a deck up to a third off.
    check=check,
    header=_header,
    strength=Check.XOR,
    surplus=_surplus,
    payload=lambda record: record.data[1:-1],
)


def identifies(record: Record) -> bool:
    """Return whether a record is a header. Tapes for the MSX and the CPC may go on in this scheme, but have none."""
    return check(record) is not None and header_of(record) is not None


def _headerless(record: Record) -> TapeFile:
    ok = check(record)
    data = record.data if ok is None else record.data[1:-1]
    file = File("", data, FileType.BLOCK, ok=ok, machine=Machine.SPECTRUM)
    return TapeFile(file, [record], Text("its checksum fails") if ok is False else "")


def _with_header(first: Record, fields: Fields, second: Record | None) -> TapeFile:
    block, expected = second.data if second else b"", fields.length + 2
    problem, ok, bad_record = "", True, second
    if len(block) >= expected and not parity(block[:expected]) and (len(block) <= expected + 2 or parity(block)):
        data = block[1 : expected - 1]
    elif len(block) > expected and not parity(block):
        data, problem = (
            block[1:-1],
            Text("its header says {size:,} bytes, and it has {got:,}", size=fields.length, got=len(block) - 2),
        )
    elif len(block) >= expected:
        data, problem, ok = block[1 : expected - 1], Text("its checksum fails"), False
    else:
        data, ok = block[1:-1] if not parity(block) else block[1:], False
        problem = Text("only {got:,} of its {size:,} bytes are there", got=len(data), size=fields.length)
        problem = problem if len(data) < fields.length else Text("it is a byte short")
    if not check(first):
        problem, ok, bad_record = Text("the checksum of its header fails"), False, first
    file = header.to_file(charset.decode(fields.name).rstrip(" "), fields, data, ok=ok)
    return TapeFile(file, [first, second] if second else [first], problem, bad_record)


def _follows(fields: Fields, record: Record) -> bool:
    """Return whether a record is the data of this header, and not the next header or a sound block of its own."""
    if record.data[:1] == bytes([DATA_FLAG]) or len(record.data) == fields.length + 2 != _HEADER_BLOCK:
        return True
    return not header_of(record) and check(record) is not True


def files(records: Sequence[Record]) -> list[TapeFile]:
    found, waiting = [], list(reversed(records))
    while waiting:
        record = waiting.pop()
        fields = header_of(record)
        if fields and check(record) is not None:
            second = waiting.pop() if waiting and _follows(fields, waiting[-1]) else None
            found.append(_with_header(record, fields, second))
            # The ROM stops at the header's length. What runs on from there is for the program's own loader.
            if second and len(rest := second.data[max(len(found[-1].file.data), fields.length) + 2 :]) > 2:
                found.append(TapeFile(File("", rest, FileType.BLOCK, machine=Machine.SPECTRUM), [second]))
        else:
            found.append(_headerless(record))
    return found


def has_own_timing(record: Record) -> bool:
    """Return whether a record is the ROM's own, by its pilot and its timing.

    Custom loaders borrow the ROM's timing too. A long block with no flag or XOR of the ROM's is one of theirs.
    """
    is_led = record.pilot.pulses > _SURE_PILOT or header_of(record) is not None
    return is_led and has_rom_timing(record) and (check(record) is not None or len(record.data) < _LONGEST_STUB)


def pilot_time(record: Record) -> float:
    return rom_timing(record.data).pilot_pulses * record.pilot.pulse


def _block(flag: int, data: bytes) -> Block:
    if len(data) > 0xFFFD:
        raise LossError(Text("a Spectrum tape block holds 65,533 bytes, not {size:,}", size=len(data)))
    flagged = bytes([flag]) + data
    return Block.from_data(flagged + bytes([parity(flagged)]))


def tape_name(name: str) -> str:
    """Return as much of this name as a header holds."""
    return plain_ascii(name)[:10].rstrip()


def blocks(file: File, baud: int | None = None) -> list[Block]:
    if file.type is FileType.BLOCK:
        return [_block(DATA_FLAG, file.data)]
    name = tape_name(file.name).encode("ascii").ljust(10)
    return [
        _block(HEADER_FLAG, HeaderFields.build({"name": name, **header.from_file(file)})),
        _block(DATA_FLAG, file.data),
    ]


def could_have_saved(record: Record) -> bool:
    """Return whether a record has the ROM's pulses, and about as long a pilot."""
    usual, speed = rom_timing(record.data), record.pilot.pulse / ROM_DATA.pilot
    return (
        has_rom_timing(record)
        and len(record.data) <= 0xFFFF
        and _PILOT_SHARES[0] < record.pilot.pulses / usual.pilot_pulses < _PILOT_SHARES[1]
        and (not record.sync or abs(sum(record.sync) / speed / sum(usual.sync) - 1) < _SYNC_TOLERANCE)
    )


def record_block(record: Record, pause: float, baud: int | None = None) -> Block:
    if could_have_saved(record) and (not record.spare or check(record)):
        return Block.from_data(record.data, pause=pause)
    return Block.from_record(record, pause)


def renamed(data: bytes, name: str) -> bytes:
    summed = data[:2] + name.encode("ascii").ljust(10) + data[12 : _HEADER_BLOCK - 1]
    return summed + bytes([parity(summed)]) + data[_HEADER_BLOCK:]
