"""What a Spectrum says about a file. Tape headers and +3DOS headers hold the same four fields."""

from typing import Any

from loaders.common.fields import Fields
from loaders.common.file import File, FileType, Machine
from loaders.errors import LossError
from loaders.machines.spectrum.video import SpectrumScreen
from loaders.sentences import Text

TYPES = (FileType.BASIC, FileType.NUMBERS, FileType.STRINGS, FileType.CODE)
_NONE = 0x8000


def to_file(name: str, header: Fields, data: bytes, **more: Any) -> File:
    kind = TYPES[header.type]
    if kind is FileType.BASIC:
        more |= {"exec": header.first if header.first < _NONE else None, "variables": header.second}
    elif kind is FileType.CODE:
        more["load"] = header.first
    else:
        more["variables"] = header.first >> 8
    return File(name, data, kind, machine=Machine.SPECTRUM, **more)


def from_file(file: File) -> dict[str, int]:
    """Return the type, the length and the two parameters. Whatever the Spectrum has no type for is saved as code."""
    size = len(file.data)
    if size > 0xFFFF:
        raise LossError(Text("{name} has {size:,} bytes, and a Spectrum file holds 65,535", name=file.name, size=size))
    kind = file.type if file.type in TYPES else FileType.CODE
    if kind is FileType.BASIC:
        first, second = _NONE if file.exec is None else file.exec, size if file.variables is None else file.variables
    elif kind is FileType.CODE:
        usual = SpectrumScreen.ADDRESS if size == SpectrumScreen.SIZE else min(0x8000, 0x10000 - size)
        first, second = usual if file.load is None else file.load, _NONE
    else:
        first, second = (file.variables or (0x81 if kind is FileType.NUMBERS else 0xC1)) << 8, _NONE
    return {"type": TYPES.index(kind), "length": size, "first": first, "second": second}
