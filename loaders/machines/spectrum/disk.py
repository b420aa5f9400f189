"""Spectrum files on a +3 disk: a 128-byte +3DOS header, then the content."""

import re

from construct import Byte, Const, Default, Int16ul, Int32ul, Padded, Struct

from loaders.common.file import File, FileType, Machine, is_text, unpadded
from loaders.machines.spectrum import header

SIGNATURE = b"PLUS3DOS\x1a"
SIZE = 128
_MOST_PADDING = 512
"""Some tools count the rest of the last sector in the total."""
_LINE = re.compile(rb"[\0-\x3f].(?P<length>..)", re.DOTALL)
_COMMAND = re.compile(rb"(?:[ :]|[\x10-\x15].)*[\xa3\xa4\xce-\xff]", re.DOTALL)
_FIRST_VARIABLE = 0x41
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


def bare_program(name: str, data: bytes) -> File | None:
    """With no header, the bytes are a program only if they are whole lines, and then any variables."""
    at = 0
    while found := _LINE.match(data, at):
        end = found.end("length") + int.from_bytes(found["length"], "little")
        if data[end - 1 : end] != b"\r":
            return None
        at = end
    if not at or (at < len(data) and data[at] < _FIRST_VARIABLE):
        return None
    return File(name, data, FileType.BASIC, machine=Machine.SPECTRUM, variables=at) if _COMMAND.match(data, 4) else None


def to_disk(file: File) -> bytes:
    if file.type not in header.TYPES:
        return file.data
    fields: bytes = Header.build({"total": SIZE + len(file.data), **header.from_file(file)})
    return fields + bytes([sum(fields) % 256]) + file.data
