"""MSX files on disk: FEh and the addresses before a binary, FFh before a tokenised program, nothing before text."""

from dataclasses import replace

from loaders.common.file import File, FileType, Machine, is_text, unpadded
from loaders.machines.msx import basic, header

_BINARY, _BASIC = b"\xfe", b"\xff"
_BINARY_PADDING, _TEXT_PADDING = 1024, 256
"""Bytes that may follow the content: the rest of a cluster, or of BASIC's buffer."""
_BIOS_END = 0x4000
_PROGRAM_START, _LONGEST_LINE = 0x8001, 320
_STARTS = _PROGRAM_START, 0xC001, 0xE001
"""Where a program lies in an MSX with 32 KB or more, with 16 and with 8."""


def from_disk(name: str, stored: bytes) -> File:
    """Return the file in these bytes.

    Its first byte tells its type if the rest agrees; a binary may be a byte short.
    """
    if stored.startswith(_BINARY) and len(stored) > 1 + header.Addresses.sizeof():
        file = header.to_file(name, stored[1:], stored=stored)
        fields = header.Addresses.parse(stored[1:])
        if fields.first <= fields.last and -1 <= len(stored) - 8 - (fields.last - fields.first) < _BINARY_PADDING:
            return replace(file, ok=None)
    if stored.startswith(_BASIC) and _is_program(stored[1:]):
        return File(name, stored[1:], FileType.BASIC, machine=Machine.MSX, stored=stored)
    if is_text(stored) and len(stored) - len(text := unpadded(stored)) <= _TEXT_PADDING:
        return File(name, text, FileType.ASCII, machine=Machine.MSX, stored=stored)
    return File(name, stored, FileType.DATA, machine=Machine.MSX, stored=stored)


def _is_program(data: bytes) -> bool:
    """A program's header is one FFh, which proves nothing. So it must end with the file, or its first link be right."""
    if not (size := basic.length(data)):
        return False
    link = int.from_bytes(data[:2], "little")
    fills_file = len(data) - size < _TEXT_PADDING and not data[size:].strip(b"\0\x1a")
    is_linked = 0 < (end := link - _PROGRAM_START) < min(size, _LONGEST_LINE) and data[end - 1] == 0
    return is_linked or (fills_file and (link >= _PROGRAM_START or not link))


def bare_program(name: str, data: bytes) -> File | None:
    """With no header, the bytes are a program only if they have a proper end and their first link is right."""
    end = basic.first_end(data)
    is_linked = end < _LONGEST_LINE and int.from_bytes(data[:2], "little") - end in _STARTS
    return File(name, data, FileType.BASIC, machine=Machine.MSX) if end and is_linked and basic.length(data) else None


def to_disk(file: File) -> bytes:
    if file.type is FileType.CODE:
        return _BINARY + header.from_file(file)
    if file.type is FileType.ASCII:
        return file.data + b"\x1a"
    return _BASIC + file.data if file.type is FileType.BASIC else file.data


def is_for_video_memory(file: File) -> bool:
    """Return whether a disk's file was saved with BSAVE ,S. Its addresses are then those of the BIOS's ROM."""
    was_saved = file.stored is not None and from_disk(file.name, file.stored).load == file.load
    return file.type is FileType.CODE and was_saved and file.load is not None and file.load < _BIOS_END
