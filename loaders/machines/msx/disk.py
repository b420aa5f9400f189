"""MSX files on disk: FEh and the addresses before a binary, FFh before a tokenised program, nothing before text."""

from dataclasses import replace

from loaders.common.file import File, FileType, Machine, is_text
from loaders.machines.msx import basic, header

_BINARY, _BASIC = b"\xfe", b"\xff"
_BINARY_PADDING, _TEXT_PADDING = 1024, 256
"""Bytes that may follow the content: the rest of a cluster, or of BASIC's buffer."""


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


def to_disk(file: File) -> bytes:
    if file.type is FileType.CODE:
        return _BINARY + header.from_file(file)
    if file.type is FileType.ASCII:
        return file.data + b"\x1a"
    return _BASIC + file.data if file.type is FileType.BASIC else file.data
