"""MSX files on tape: a block with the type and name, then the content. There is no checksum anywhere."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from loaders.common.file import File, FileType, Machine
from loaders.errors import LossError
from loaders.host.names import plain_ascii
from loaders.machines.firmware import TapeFile
from loaders.machines.msx import basic, charset, header
from loaders.sentences import Text
from loaders.tape.encodings.kansas_city import KansasCityReader
from loaders.tape.formats import cas
from loaders.tape.model import Block
from loaders.tape.record import Check, Header, Record, Scheme
from loaders.tape.signal import CLOCK

BAUDS = (cas.BAUD, 2400, 3675)
"""The BIOS saves at the first two. It measures each pilot, and the last is the fastest that it can follow."""
_SPEED_TOLERANCE = 0.125
"""A record this near a standard speed was saved at it, on a deck that is fast or slow."""
_SHORTEST_PILOT = 2400
"""A pilot needs this many pulses for the BIOS, which listens to 1,111 cycles before it times any."""
_FAST_PULSE = 500
"""A pilot whose pulses are shorter than this many T-states is at 2400 baud, where the BIOS's are about 317."""
_FAST_RATIOS = (2.24, 1.01)
"""At 2400 baud the BIOS's pulses in a 0 and a 1 are these multiples of the pilot's, as saved in openMSX."""
_TYPES = {cas.BINARY: FileType.CODE, cas.BASIC: FileType.BASIC, cas.ASCII: FileType.ASCII}
_MOST_PADDING = 8
"""A CAS may leave up to this many bytes of padding after a block."""
_END_OF_TEXT = b"\x1a"
_BASIC_TAIL = bytes(7)


def header_of(data: bytes) -> tuple[int, str] | None:
    """Return the type and name, or None if these bytes are no header."""
    kind = cas.header_type(data)
    return (kind, charset.decode(data[10:16]).rstrip(" \0")) if kind and cas.is_header(data) else None


def check(record: Record) -> bool | None:
    return False if record.broken else None


def _header(record: Record) -> Header | None:
    opened = header_of(record.data)
    return Header(name=opened[1], type=_TYPES[opened[0]]) if opened else None


def _surplus(record: Record, before: Record | None) -> int | None:
    """Return how many more bytes a record has than it should, or None if its length is not known.

    A program announces its own length line by line, so one with a line of the wrong length counts as short.
    """
    data, opened = record.data, header_of(before.data) if before else None
    if not opened and 0 < len(data) < 2 * cas.HEADER_BYTES and data[:1] * 2 == data[:2] and data[0] in _TYPES:
        size = cas.HEADER_BYTES
    elif opened and opened[0] == cas.BASIC:
        return 0 if basic.length(data) and basic.stray_link(data) is None else -1
    elif opened:
        size = cas.binary_length(data) if opened[0] == cas.BINARY else cas.ASCII_BYTES
    else:
        return None
    is_padded = 0 < len(data) - size < _MOST_PADDING and not any(data[size:])
    return 0 if is_padded else len(data) - size


SCHEME = Scheme(
    machine=Machine.MSX,
    reader=KansasCityReader,
    ratios=(2, 1),
    opening=(2, 2),
    pilot_range=(230, 950),  # 2400 and 1200 baud, on a deck up to a third off.
    check=check,
    header=_header,
    payload=lambda record: record.data,
    next_pilot=rb"(?P<kept>s{4})s{200}",
    strength=Check.NONE,
    surplus=_surplus,
    real_ratios=lambda pulse: _FAST_RATIOS if pulse < _FAST_PULSE else None,
)


def has_stop_bits(record: Record) -> bool:
    """Return whether a record's bytes have the BIOS's two stop bits. The BBC Micro has the same tones, and one."""
    return record.stop_bits > 1


def identifies(record: Record) -> bool:
    """Return whether a record shows an MSX tape: it has the BIOS's framing, and is damaged or too long for chance."""
    return has_stop_bits(record) and (record.broken or len(record.data) >= cas.HEADER_BYTES)


def _content(kind: int, name: str, records: Sequence[Record]) -> tuple[File, str]:
    data = records[0].data if records else b""
    if kind == cas.ASCII:
        parts = [
            record.data[: cas.ASCII_BYTES]
            for record in records
            if len(record.data) > _MOST_PADDING or 0x1A in record.data
        ]
        text, mark, _ = b"".join(parts).partition(_END_OF_TEXT)
        short = any(len(part) < cas.ASCII_BYTES for part in (parts[:-1] if mark else parts)) or not parts
        problem = Text("part of it is missing") if short else "" if mark else Text("it has no end-of-file mark")
        return File(name, text, FileType.ASCII, ok=False if short else None), problem
    if kind == cas.BASIC:
        length = basic.length(data)
        file = File(name, data[:length], FileType.BASIC, ok=None if length else False)
        # Some programs carry machine code after their last line, and CLOAD reads on to a run of zeros.
        return replace(file, data=data) if length and len(data.rstrip(b"\0")) > length + _MOST_PADDING else file, (
            "" if length else Text("its last line is missing")
        )
    if len(data) < header.Addresses.sizeof():
        return File(name, b"", FileType.CODE, ok=False), Text("its content is missing")
    file = header.to_file(name, data)
    size = cas.binary_length(data) - header.Addresses.sizeof()
    return file, Text(
        "only {got:,} of its {size:,} bytes are there", got=len(file.data), size=size
    ) if file.ok is False else ""


def _is_content(kind: int, taken: Sequence[Record], record: Record) -> bool:
    """Return whether a record belongs to the file that is open."""
    if kind == cas.ASCII:
        ended = taken and _END_OF_TEXT in taken[-1].data[: cas.ASCII_BYTES]
        return not ended and not header_of(record.data) and len(record.data) < 2 * cas.ASCII_BYTES
    return not taken and not header_of(record.data)


def files(records: Sequence[Record]) -> list[TapeFile]:
    found, waiting = [], list(reversed(records))
    while waiting:
        first = waiting.pop()
        taken: list[Record] = []
        if opened := header_of(first.data):
            while waiting and _is_content(opened[0], taken, waiting[-1]):
                taken.append(waiting.pop())
            file, problem = _content(*opened, taken)
        else:
            file, problem = File("", first.data, FileType.BLOCK), ""
        bad_record = next((record for record in (first, *taken) if record.broken), None)
        if bad_record and file.ok is None:
            file, problem = replace(file, ok=False), Text("some of its bytes are badly framed")
        found.append(TapeFile(replace(file, machine=Machine.MSX), [first, *taken], problem, bad_record))
    return found


def pilot_time(record: Record) -> float:
    timing = cas.block(record.data[: 2 * cas.HEADER_BYTES], None, 0).timing
    assert timing
    return timing.pilot * timing.pilot_pulses


def _with_tail(program: bytes) -> bytes:
    """Return a program with the zeros at which CLOAD stops. One that carries code after its lines may have them."""
    length = basic.length(program) or len(program)
    has_tail = len(program) > length and program.endswith(_BASIC_TAIL)
    return program if has_tail else program + _BASIC_TAIL


def tape_name(name: str) -> str:
    """Return as much of this name as a header holds."""
    return plain_ascii(name.partition(".")[0] or name)[:6].rstrip()


def blocks(file: File, baud: int | None = None) -> list[Block]:
    contents: Iterable[bytes]
    if file.type is FileType.BLOCK:
        return cas.blocks([file.data], baud)
    if file.type is FileType.BASIC:
        kind, contents = cas.BASIC, [_with_tail(file.data)]
    elif file.type is FileType.CODE:
        kind, contents = cas.BINARY, [header.from_file(file)]
    elif _END_OF_TEXT in file.data:
        raise LossError(
            Text("{name} has no load address, and an MSX would stop reading it at its first 1Ah", name=file.name)
        )
    else:
        text, size = file.data, cas.ASCII_BYTES
        kind, contents = (
            cas.ASCII,
            (text[at : at + size].ljust(size, _END_OF_TEXT) for at in range(0, len(text) + 1, size)),
        )
    name = tape_name(file.name).encode("ascii").ljust(6)
    return cas.blocks([bytes([kind]) * 10 + name, *contents], baud)


def could_have_saved(record: Record) -> bool:
    """Return whether a record has the BIOS's stop bits and a pilot that it can measure. It saves at any speed."""
    return record.pilot.pulses >= _SHORTEST_PILOT and has_stop_bits(record)


def record_block(record: Record, pause: float, baud: int | None = None) -> Block:
    own = CLOCK / 4 / record.one
    return cas.block(
        record.data, baud or next((usual for usual in BAUDS if abs(own / usual - 1) < _SPEED_TOLERANCE), own), pause
    )


def renamed(data: bytes, name: str) -> bytes:
    return data[:10] + name.encode("ascii").ljust(6) + data[cas.HEADER_BYTES :]
