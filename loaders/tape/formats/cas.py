"""CAS: the bytes of an MSX tape, with a marker wherever there was a pilot. Markers belong at multiples of 8."""

from collections.abc import Iterable, Iterator

from loaders import limits
from loaders.tape.model import place

MARKER = bytes.fromhex("1FA6DEBACC137D74")
BINARY, BASIC, ASCII = 0xD0, 0xD3, 0xEA
HEADER_BYTES, ASCII_BYTES = 16, 256


def header_type(data: bytes) -> int | None:
    """The type of file, if these bytes start like a header: ten times its code, and then a name."""
    return (
        data[0]
        if len(data) >= HEADER_BYTES and data[:10] == data[:1] * 10 and data[0] in (BINARY, BASIC, ASCII)
        else None
    )


def binary_length(data: bytes) -> int:
    """Of a binary's block, which starts with its first, last and entry addresses."""
    return 6 + (int.from_bytes(data[2:4], "little") - int.from_bytes(data[:2], "little")) % 0x10000 + 1


def _end(content: bytes, start: int, expected: int, aligned: bool) -> int:
    """Where the block that starts here ends. A marker's bytes can also be data, so what is known comes first."""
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
    """Each block's offset and bytes, without the padding where that can be told from data."""
    limits.check(content.count(MARKER), limits.BLOCKS, "blocks")
    offset, aligned, opened, count = content.find(MARKER), True, None, 0
    while offset < len(content):
        count += 1
        limits.check(2 * count + offset / 110, limits.SECONDS, f"seconds of playing time by {place(count, offset)}")
        start = offset + len(MARKER)
        aligned &= offset % 8 == 0
        head = content[start : start + HEADER_BYTES]
        if opened == BINARY:
            expected = binary_length(head)
        else:
            expected = HEADER_BYTES if header_type(head) else ASCII_BYTES if opened == ASCII else 0
        end = _end(content, start, expected, aligned)
        data = content[start:end]
        padded = expected and 0 < len(data) - expected < 8 and not any(data[expected:]) and end < len(content)
        yield offset, data[:expected] if padded else data
        if header_type(data) and len(data) < 2 * HEADER_BYTES:
            opened = data[0]
        elif opened != ASCII or 0x1A in data:
            opened = None
        offset = end


def write(blocks: Iterable[bytes]) -> bytes:
    content = bytearray()
    for data in blocks:
        content += bytes(-len(content) % 8) + MARKER + data
    return bytes(content)
