"""Spectrum files on a +3 disk: a 128-byte +3DOS header, then the content."""

from construct import Byte, Const, Default, Int16ul, Int32ul, Padded, Struct

from loaders.common.file import File, FileType, Machine, is_text, unpadded
from loaders.machines.spectrum import header

SIGNATURE = b"PLUS3DOS\x1a"
SIZE = 128
_MOST_PADDING = 512
"""Some tools count the rest of the last sector in the total."""
Header = Padded(
    SIZE - 1,
    Struct(
        Const(SIGNATURE),
        "issue" / Default(Byte, 1),
        "version" / Default(Byte, 0),
        "total" / Int32ul,
        "type" / Byte,
        "length" / Int16ul,
        "first" / Int16ul,
        "second" / Int16ul,
    ),
)


def from_disk(name: str, stored: bytes) -> File:
    if len(stored) >= SIZE and stored.startswith(SIGNATURE) and sum(stored[: SIZE - 1]) % 256 == stored[SIZE - 1]:
        fields = Header.parse(stored)
        data, ok = stored[SIZE : max(fields.total, SIZE)], None if len(stored) >= fields.total else False
        if fields.type < len(header.TYPES):
            data = data[: fields.length] if 0 <= len(data) - fields.length < _MOST_PADDING and fields.length else data
            return header.to_file(name, fields, data, ok=ok, stored=stored)
    is_plain = is_text(stored) and len(stored) - len(unpadded(stored)) <= _MOST_PADDING
    return File(name, stored, FileType.ASCII if is_plain else FileType.DATA, machine=Machine.SPECTRUM, stored=stored)


def to_disk(file: File) -> bytes:
    if file.type not in header.TYPES:
        return file.data
    fields: bytes = Header.build({"total": SIZE + len(file.data), **header.from_file(file)})
    return fields + bytes([sum(fields) % 256]) + file.data
