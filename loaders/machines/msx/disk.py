"""MSX files on disk: FEh and the addresses before a binary, FFh before a tokenised program, nothing before text."""

from dataclasses import replace

from loaders.common.file import File, FileType, Machine, is_text
from loaders.machines.msx import basic, header

_BINARY, _BASIC = b"\xfe", b"\xff"
_BINARY_PADDING, _TEXT_PADDING = 1024, 256
"""Bytes that may follow the content: the rest of a cluster, or of BASIC's buffer."""
_PROGRAM_START, _LONGEST_LINE = 0x8001, 320


def from_disk(name: str, stored: bytes) -> File:
    """The file in these bytes. Its first byte tells its type if the rest agrees; a binary may be a byte short."""
    if stored.startswith(_BINARY) and len(stored) > 1 + header.Addresses.sizeof():
        file = header.to_file(name, stored[1:], stored=stored)
        fields = header.Addresses.parse(stored[1:])
        if fields.first <= fields.last and -1 <= len(stored) - 8 - (fields.last - fields.first) < _BINARY_PADDING:
            return replace(file, ok=None)
    if stored.startswith(_BASIC) and basic.length(stored[1:]):
        return File(name, stored[1:], FileType.BASIC, machine=Machine.MSX, stored=stored)
    if is_text(stored) and len(stored) - len(text := stored.partition(b"\x1a")[0]) <= _TEXT_PADDING:
        return File(name, text, FileType.ASCII, machine=Machine.MSX, stored=stored)
    return File(name, stored, FileType.DATA, machine=Machine.MSX, stored=stored)


def bears_out_header(file: File) -> bool:
    """A program's header is one FFh, which proves nothing. So it must end with the file, or its first link be right."""
    if file.type is not FileType.BASIC:
        return True
    data, size = file.data, basic.length(file.data) or 0
    link = int.from_bytes(data[:2], "little")
    fills_file = len(data) - size < _TEXT_PADDING and not data[size:].strip(b"\0\x1a")
    is_linked = 0 < (end := link - _PROGRAM_START) < min(size, _LONGEST_LINE) and data[end - 1] == 0
    return is_linked or (fills_file and (link >= _PROGRAM_START or not link))


def to_disk(file: File) -> bytes:
    if file.type is FileType.CODE:
        return _BINARY + header.from_file(file)
    if file.type is FileType.ASCII:
        return file.data + b"\x1a"
    return _BASIC + file.data if file.type is FileType.BASIC else file.data
