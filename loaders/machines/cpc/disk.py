"""CPC files on disk: a 128-byte AMSDOS header, then the content. ASCII files have no header."""

from construct import Byte, Bytes, Default, Int24ul, Padding, Struct

from loaders.common.file import File, FileType, Machine, is_text, unpadded
from loaders.disk.names import short_name, split_short
from loaders.machines.cpc import header

SIZE = 128
Header = Struct(
    "user" / Default(Byte, 0),
    "stem" / Bytes(8),
    "suffix" / Bytes(3),
    Padding(4),
    *header.FIELDS,
    "size" / Int24ul,
)
_SUMMED = Header.sizeof()
_LINE_BYTES = range(6, 1024)
"""Variables and numbers take more bytes than the 255 characters that they are typed with."""
_SURE_LINES = 4
"""Fewer may come by chance in a table of numbers, so nothing may follow them."""


def from_disk(name: str, stored: bytes) -> File:
    total = sum(stored[:_SUMMED])
    if len(stored) >= SIZE and total and total == int.from_bytes(stored[_SUMMED : _SUMMED + 2], "little"):
        fields = Header.parse(stored)
        size = fields.size or fields.length
        if fields.length and size > len(stored):  # AMSDOS goes by the 16-bit length, so some tools set only that.
            size = fields.length
        data = stored[SIZE : SIZE + size]
        if fields.type & header.PROTECTED and fields.type != header.TYPES[FileType.PROTECTED]:
            data = header.scramble(data)  # Only a protected program has a type of its own, which says that it is so.
        return header.to_file(name, fields, fields.load, data, ok=None if len(data) == size else False, stored=stored)
    if is_text(stored) and len(stored) - len(text := unpadded(stored)) <= SIZE:
        return File(name, text, FileType.ASCII, machine=Machine.CPC, stored=stored)
    return File(name, stored, FileType.DATA, machine=Machine.CPC, stored=stored)


def bare_program(name: str, data: bytes) -> File | None:
    """With no header, the bytes are a program only if each line's length leads to the next, in order, and to an end."""
    at = last = count = 0
    while size := int.from_bytes(data[at : at + 2], "little"):
        number, end = int.from_bytes(data[at + 2 : at + 4], "little"), at + size
        if size not in _LINE_BYTES or number <= last or data[end - 1 : end] != b"\0":
            return None
        at, last, count = end, number, count + 1
    is_whole = data[at:] == b"\0\0" if count < _SURE_LINES else data[at : at + 2] == b"\0\0"
    return File(name, data, FileType.BASIC, header.BASIC_START, machine=Machine.CPC) if count and is_whole else None


def to_disk(file: File) -> bytes:
    if file.type is FileType.ASCII:
        return file.data + b"\x1a" * (len(file.data) % 128 > 0)  # AMSDOS reads whole records, up to this mark.
    if file.type not in header.TYPES:
        return file.data
    stem, suffix = split_short(short_name(file.name, Machine.CPC, set()))
    fields: bytes = Header.build({"stem": stem, "suffix": suffix, "size": len(file.data), **header.from_file(file)})
    data = header.scramble(header.unscrambled(file)) if file.type is FileType.PROTECTED else file.data
    return (fields + sum(fields).to_bytes(2, "little")).ljust(SIZE, b"\0") + data
