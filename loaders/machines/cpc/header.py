"""What a CPC says about a file. After the name, tape headers and AMSDOS headers hold the same fields."""

from itertools import cycle
from typing import Any

from construct import Byte, Default, Int16ul, Padding

from loaders.common.fields import Fields
from loaders.common.file import File, FileType, Machine
from loaders.errors import LossError
from loaders.sentences import Text

FIELDS = (
    "block" / Default(Byte, 0),
    "is_last" / Default(Byte, 0),
    "type" / Byte,
    "block_length" / Default(Int16ul, 0),
    "load" / Int16ul,
    "is_first" / Default(Byte, 0),
    "length" / Int16ul,
    "entry" / Int16ul,
    Padding(36),
)
TYPES = {FileType.BASIC: 0, FileType.PROTECTED: 1, FileType.CODE: 2}
_ASCII = 0x16
PROTECTED = 1
"""With this bit of its type set, AMSDOS keeps any file scrambled."""
BASIC_START = 0x170
_KEYS = bytes.fromhex("E29DDB1A422939C6B3C690458A"), bytes.fromhex("49B136F02E1E062A2819EA")
_KEY = bytes(_KEYS[0][at % 13] ^ _KEYS[1][at % 11] for at in range(128))


def scramble(data: bytes) -> bytes:
    """Return the bytes scrambled as AMSDOS keeps a protected program, or unscrambled. A tape holds it plain."""
    return bytes(byte ^ key for byte, key in zip(data, cycle(_KEY)))


def unscrambled(file: File) -> bytes:
    return scramble(file.data) if file.type is FileType.PROTECTED and file.stored is not None else file.data


def to_file(name: str, header: Fields, load: int, data: bytes, **more: Any) -> File:
    """Return the file that a header describes. Bit 0 of its type is protection, and bits 1 to 3 are the content."""
    content = header.type >> 1 & 7
    if content == 0:
        return File(
            name, data, FileType.PROTECTED if header.type & 1 else FileType.BASIC, load, machine=Machine.CPC, **more
        )
    if content == _ASCII >> 1 & 7:
        return File(name, data, FileType.ASCII, machine=Machine.CPC, **more)
    return File(name, data, FileType.CODE, load, header.entry or None, machine=Machine.CPC, **more)


def from_file(file: File) -> dict[str, int]:
    """Return a file's header fields. A file with no CPC type is saved as ASCII, which holds any bytes."""
    size = len(file.data)
    if file.type not in TYPES:
        return {"type": _ASCII, "load": 0, "length": 0, "entry": 0}
    if size > 0xFFFF:
        raise LossError(Text("{name} has {size:,} bytes, and a CPC program holds 65,535", name=file.name, size=size))
    usual = BASIC_START if file.type is not FileType.CODE else 0xC000 if size == 0x4000 else 0x4000
    load = usual if file.load is None else file.load
    return {"type": TYPES[file.type], "load": load, "length": size, "entry": file.exec or 0}
