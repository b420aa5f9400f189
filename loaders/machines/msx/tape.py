"""MSX files on tape: a block with the type and name, then the content. There is no checksum anywhere."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from loaders.common.file import File, FileType, Machine
from loaders.errors import LossError
from loaders.host.names import plain_ascii
from loaders.machines.firmware import Hearing, TapeFile
from loaders.machines.msx import basic, charset, header
from loaders.machines.msx.reader import MsxReader
from loaders.tape.decoder import Record
from loaders.tape.formats import cas
from loaders.tape.formats.tzx import blocks as tzx_blocks
from loaders.tape.formats.tzx import reader as tzx
from loaders.tape.model import Block, BlockList
from loaders.tape.signal import CLOCK, MILLISECOND, Bits, Pause, Tone

BAUDS = (1200, 2400)
HEARING = Hearing(motor_wait=0, least_pilot=2 * (1111 + 256), lead_in=0)
"""The BIOS waits for 1111 even cycles, and takes the speed from 256 more."""
_LONG_PILOT, _SHORT_PILOT = 16000, 4000
"""In cycles at 1200 baud."""
_PAUSE, _LAST_PAUSE = 1000, 1500
"""In milliseconds: within a file, and after it."""
_END_OF_TEXT = b"\x1a"
_BASIC_TAIL = bytes(7)
_SHAPE = {"zero_pulses": 2, "one_pulses": 4, "start_bits": 1, "start_value": 0, "stop_bits": 2, "stop_value": 1}


def header_of(data: bytes) -> tuple[int, str] | None:
    """The type and name. A long block that only starts like a header belongs to a custom loader."""
    kind = cas.header_type(data)
    return (kind, charset.decode(data[10:16]).rstrip(" \0")) if kind and len(data) < 2 * cas.HEADER_BYTES else None


def check(record: Record) -> bool | None:
    return False if record.broken else None


def _content(kind: int, name: str, records: Sequence[Record]) -> tuple[File, str]:
    data = records[0].data if records else b""
    if kind == cas.ASCII:
        parts = [record.data[: cas.ASCII_BYTES] for record in records if len(record.data) > 8 or 0x1A in record.data]
        text, mark, _ = b"".join(parts).partition(_END_OF_TEXT)
        short = any(len(part) < cas.ASCII_BYTES for part in (parts[:-1] if mark else parts)) or not parts
        problem = "part of it is missing" if short else "" if mark else "it has no end-of-file mark"
        return File(name, text, FileType.ASCII, ok=False if short else None), problem
    if kind == cas.BASIC:
        length = basic.length(data)
        file = File(name, data[:length], FileType.BASIC, ok=None if length else False)
        # Some programs carry machine code after their last line, and CLOAD reads on to a run of zeros.
        return replace(file, data=data) if length and len(data.rstrip(b"\0")) > length + 8 else file, (
            "" if length else "its last line is missing"
        )
    if len(data) < header.Addresses.sizeof():
        return File(name, b"", FileType.CODE, ok=False), "its content is missing"
    file = header.to_file(name, data)
    size = cas.binary_length(data) - header.Addresses.sizeof()
    return file, f"only {len(file.data):,} of its {size:,} bytes are there" if file.ok is False else ""


def _is_content(kind: int, taken: Sequence[Record], record: Record) -> bool:
    """Whether a record belongs to the file that is open."""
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
            file, problem = replace(file, ok=False), "some of its bytes are badly framed, or in doubt"
        found.append(TapeFile(replace(file, machine=Machine.MSX), [first, *taken], problem, bad_record))
    return found


def block(data: bytes, baud: float | None, pause: int) -> Block:
    """The pulses are exact. The TZX form has to round them to whole ticks."""
    baud = baud or BAUDS[0]
    short = CLOCK / baud / 4
    pilot = min(round(2 * (_LONG_PILOT if header_of(data) else _SHORT_PILOT) * baud / BAUDS[0]), 0xFFFE)
    code = MsxReader.code(2 * short, short)
    timing = {"pilot": round(short), "pilot_pulses": pilot, "zero": round(2 * short), "one": round(short)}
    body = tzx_blocks.KansasBody.build(
        timing | {"pause": pause, "shape": _SHAPE | {"high_bit_first": False}, "data": data}
    )
    segments = Tone(short, pilot), Bits(data, code), *([Pause(pause * MILLISECOND)] if pause else [])
    return replace(
        tzx.block(tzx_blocks.KANSAS, data=body), kind="header" if header_of(data) else "data", segments=segments
    )


def _blocks(contents: Sequence[bytes], baud: int | None) -> list[Block]:
    ends_file = [bool(header_of(following)) for following in contents[1:]] + [True]
    return [block(data, baud, _LAST_PAUSE if last else _PAUSE) for data, last in zip(contents, ends_file, strict=False)]


def blocks(file: File, baud: int | None = None) -> list[Block]:
    contents: Iterable[bytes]
    if file.type is FileType.BLOCK:
        return _blocks([file.data], baud)
    if file.type is FileType.BASIC:
        kind, contents = cas.BASIC, [file.data + _BASIC_TAIL]
    elif file.type is FileType.CODE:
        kind, contents = cas.BINARY, [header.from_file(file)]
    elif _END_OF_TEXT in file.data:
        raise LossError(f"{file.name} has no load address, and an MSX would stop reading it at its first 1Ah")
    else:
        text, size = file.data, cas.ASCII_BYTES
        kind, contents = (
            cas.ASCII,
            (text[at : at + size].ljust(size, _END_OF_TEXT) for at in range(0, len(text) + 1, size)),
        )
    name = plain_ascii(file.name.partition(".")[0] or file.name).encode("ascii")[:6].ljust(6)
    return _blocks([bytes([kind]) * 10 + name, *contents], baud)


def record_block(record: Record, pause: int, baud: int | None = None) -> Block:
    own = CLOCK / 4 / record.one
    return block(record.data, baud or next((usual for usual in BAUDS if abs(own / usual - 1) < 0.125), own), pause)


def read_cas(content: bytes) -> BlockList:
    block_list, found = BlockList(machine=Machine.MSX), list(cas.split(content))
    if found[0][0]:
        block_list.report.warnings.append(f"{found[0][0]} bytes come before the first block")
    for (offset, _), made in zip(found, _blocks([data for _, data in found], None), strict=True):
        block_list.add(replace(made, offset=offset))
    return block_list
