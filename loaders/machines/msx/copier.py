"""Video memory as code that copies itself there, which is how a tape can load what a disk loads with BLOAD ,S."""

import struct
from dataclasses import replace

from loaders.common.file import File

LDIRVM = 0x005C
_COPY = struct.Struct("<BHBHBHBH")
_LD_HL, _LD_DE, _LD_BC, _CALL, _JP = 0x21, 0x11, 0x01, 0xCD, 0xC3
BYTES = _COPY.size


def copy(source: int, target: int, size: int, *, returns: bool = True) -> bytes:
    """Return Z80 code that has the BIOS copy some bytes to video memory."""
    return _COPY.pack(_LD_HL, source, _LD_DE, target, _LD_BC, size, _JP if returns else _CALL, LDIRVM)


def wrapped(file: File, target: int, address: int) -> File:
    """Return code for this address that puts the file's bytes in video memory."""
    data = copy(address + BYTES, target, len(file.data)) + file.data
    return replace(file, data=data, load=address, exec=address, stored=None)


def unwrapped(file: File) -> File | None:
    """Return the file that `wrapped` was given, if it made this one."""
    if file.load is None or len(file.data) <= BYTES or file.load + len(file.data) > 0x10000:
        return None
    inner = replace(file, data=file.data[BYTES:], load=(target := _COPY.unpack_from(file.data)[3]))
    return inner if wrapped(inner, target, file.load).data == file.data else None
