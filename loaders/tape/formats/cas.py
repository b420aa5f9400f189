"""CAS: the bytes of an MSX tape, with a marker wherever there was a pilot. Markers belong at multiples of 8."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from loaders import limits
from loaders.common.file import Machine
from loaders.common.loss import Ledger
from loaders.common.match import Match, by_signature
from loaders.errors import LossError
from loaders.messages import Place, Remedy
from loaders.sentences import Text
from loaders.tape.model import Block, BlockList, DecodedTape
from loaders.tape.signal import CLOCK
from loaders.tape.timing import Timing

MARKER = bytes.fromhex("1FA6DEBACC137D74")
BINARY, BASIC, ASCII = 0xD0, 0xD3, 0xEA
HEADER_BYTES, ASCII_BYTES = 16, 256
BAUD = 1200
_LONG_PILOT = 16000
"""At 1200 baud the BIOS writes this many cycles before a header."""
_SHORT_PILOT = 4000
"""At 1200 baud the BIOS writes this many cycles before data."""
_PAUSE = 1
"""These seconds of silence follow a block within a file, for a deck whose motor the MSX cannot stop."""
_LAST_PAUSE = 1.5
"""These seconds of silence follow a file, which the MSX may take a moment to start."""
_BYTES_A_SECOND = 110
"""About this many bytes play in a second at 1200 baud, by which a CAS is checked against the limit on playing time."""
_LONGEST_JUNK = 4096
"""A file with up to this many bytes before its first marker is still taken for a CAS."""


def header_type(data: bytes) -> int | None:
    """Return the type of file, if these bytes start like a header: ten times its code, and then a name."""
    return (
        data[0]
        if len(data) >= HEADER_BYTES and data[:10] == data[:1] * 10 and data[0] in (BINARY, BASIC, ASCII)
        else None
    )


def is_header(data: bytes) -> bool:
    """Return whether a block is a header. A long one that only starts like a header belongs to a custom loader."""
    return header_type(data) is not None and len(data) < 2 * HEADER_BYTES


def block(data: bytes, baud: float | None, pause: float) -> Block:
    """Return a block as the BIOS would save it, which is what CAS implies."""
    baud = baud or BAUD
    short = CLOCK / baud / 4
    pulses = min(round(2 * (_LONG_PILOT if is_header(data) else _SHORT_PILOT) * baud / BAUD), 0xFFFE)
    timing = Timing(encoding="kansas-city", pilot=short, pilot_pulses=pulses, zero=2 * short, one=short)
    return replace(Block.from_data(data, timing, pause=pause), kind=Text("header") if is_header(data) else Text("data"))


def blocks(contents: Sequence[bytes], baud: int | None = None) -> list[Block]:
    """Return blocks as the BIOS would save them, with a longer pause after each file."""
    ends_file = [*map(is_header, contents[1:]), True]
    return [block(data, baud, _LAST_PAUSE if last else _PAUSE) for data, last in zip(contents, ends_file, strict=False)]


def binary_length(data: bytes) -> int:
    """Return the length of a binary's block, which starts with its first, last and entry addresses."""
    return 6 + (int.from_bytes(data[2:4], "little") - int.from_bytes(data[:2], "little")) % 0x10000 + 1


def _end(content: bytes, start: int, expected: int, aligned: bool) -> int:
    """Return where the block that starts here ends.

    A marker's bytes can also be data, so its expected length comes first.
    """
    if expected:
        end = start + expected
        if (marker := content.find(MARKER, max(end - 1, start), end + 7 + len(MARKER))) >= 0:
            return marker
        if end - 1 <= len(content) < end + 8:
            return len(content)
    marker = content.find(MARKER, start)
    while marker >= 0 and aligned and marker % 8 and not header_type(content[marker + 8 : marker + 24]):
        marker = content.find(MARKER, marker + 1)
    return len(content) if marker < 0 else marker


def split(content: bytes) -> Iterator[tuple[int, bytes]]:
    """Yield each block's offset and bytes, without the padding where that can be told from data."""
    limits.BLOCKS.check(content.count(MARKER))
    offset, aligned, opened, count = content.find(MARKER), True, None, 0
    while offset < len(content):
        count += 1
        start = offset + len(MARKER)
        aligned &= offset % 8 == 0
        head = content[start : start + HEADER_BYTES]
        if opened == BINARY:
            expected = binary_length(head)
        else:
            expected = HEADER_BYTES if header_type(head) else ASCII_BYTES if opened == ASCII else 0
        end = _end(content, start, expected, aligned)
        limits.PLAYING_TIME.check(2 * count + end / _BYTES_A_SECOND, Place(block=count, offset=offset))
        data = content[start:end]
        padded = expected and 0 < len(data) - expected < 8 and not any(data[expected:]) and end < len(content)
        yield offset, data[:expected] if padded else data
        if is_header(data):
            opened = data[0]
        elif opened != ASCII or 0x1A in data:
            opened = None
        offset = end


def match(content: bytes) -> Match:
    return by_signature(content, MARKER) or (Match.TRACE if MARKER in content[:_LONGEST_JUNK] else Match.NO)


def read(content: bytes) -> BlockList:
    block_list, found = BlockList(machine=Machine.MSX), list(split(content))
    if found[0][0]:
        block_list.report.warn(Text("{count:,} bytes come before the first block", count=found[0][0]))
    for (offset, _), made in zip(found, blocks([data for _, data in found]), strict=True):
        block_list.add(replace(made, offset=offset))
    return block_list


def write(tape: DecodedTape, ledger: Ledger) -> bytes:
    cause = Text("it is not one of the MSX's own blocks, which are all that a CAS can hold")
    records = tape.records_for("CAS", cause, lambda record: record.machine is Machine.MSX, ledger)
    content = bytearray()
    for record in records:
        content += bytes(-len(content) % 8) + MARKER + record.data
    if content and sum(bool(data) for _, data in split(bytes(content))) != len(records):
        cause = Text("a block holds the very bytes that CAS uses to mark the start of one")
        raise LossError(cause, remedies=[Remedy("format", "tsx")])
    return bytes(content)
