"""A file as one of the machines knows it, whatever carried it."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Self


class Machine(StrEnum):
    """The three machines. `Machine("Amstrad")` and `Machine("ZX")` work too."""

    MSX = "msx"
    SPECTRUM = "spectrum"
    CPC = "cpc"

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        name = str(value).lower()
        return cls.__members__.get({"amstrad": "cpc", "zx": "spectrum"}.get(name, name).upper())


class FileType(StrEnum):
    BASIC = "basic"
    """A tokenised program."""
    PROTECTED = "protected"
    """A CPC program saved with `,P`."""
    CODE = "code"
    """Bytes that load at an address."""
    ASCII = "ascii"
    NUMBERS = "numbers"
    """A Spectrum array of numbers."""
    STRINGS = "strings"
    """A Spectrum array of characters."""
    DATA = "data"
    """A disk file with no header, and not text."""
    BLOCK = "block"
    """A tape block with no header."""


@dataclass(frozen=True)
class File:
    name: str
    data: bytes = field(repr=False)
    """The content alone: no tape framing, no disk header, no padding that a header accounts for."""
    type: FileType = FileType.CODE
    load: int | None = None
    exec: int | None = None
    """The entry address; for a Spectrum program, the line where it starts by itself."""
    ok: bool | None = field(default=None, kw_only=True)
    """True if a checksum holds, False if one fails or data is missing, None if there is none to check."""
    machine: Machine | None = field(default=None, kw_only=True)
    stored: bytes | None = field(default=None, kw_only=True, repr=False, compare=False)
    """For a file on a disk, its bytes exactly as they are there."""
    variables: int | None = field(default=None, kw_only=True)
    """In a Spectrum program, the offset where its variables begin; in an array, the byte that names it."""


def is_text(data: bytes) -> bool:
    """Whether these bytes, up to any end-of-file mark, are lines that BASIC could read."""
    text = data.partition(b"\x1a")[0]
    controls = set(range(32)) - set(b"\t\n\f\r")
    return bool(text) and controls.isdisjoint(text) and sum(map(text.count, range(128, 256))) * 4 <= len(text)


class Report:
    """What a reader found wrong. Faults mean damage; warnings are only oddities."""

    def __init__(self) -> None:
        self.faults: list[str] = []
        self.warnings: list[str] = []
