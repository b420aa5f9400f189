"""A file as one of the machines knows it, whatever carried it."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Self

from loaders.errors import OptionError

_MOST_NON_ASCII = 0.25
"""Of a text's bytes. Accents and graphics stay well under this, and machine code is about half."""


class Machine(StrEnum):
    """The three machines. `Machine("Amstrad")` and `Machine("ZX")` work too."""

    MSX = "msx"
    SPECTRUM = "spectrum"
    CPC = "cpc"

    @property
    def full_name(self) -> str:
        """Such as "ZX Spectrum"."""
        return {"msx": "MSX", "spectrum": "ZX Spectrum", "cpc": "Amstrad CPC"}[self]

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        name = str(value).lower()
        return cls.__members__.get({"amstrad": "cpc", "zx": "spectrum"}.get(name, name).upper())


def machine_named(name: Machine | str | None) -> Machine | None:
    """The machine of that name, or None for None. Raises `OptionError` for any other name."""
    try:
        return None if name is None else Machine(name)
    except ValueError:
        raise OptionError(f"the machines are msx, spectrum and cpc, not {name!r}") from None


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

    @property
    def is_program(self) -> bool:
        """Whether it is BASIC: tokenised, or as text that starts with a line number."""
        numbered = self.type is FileType.ASCII and self.data.lstrip()[:1].isdigit()
        return numbered or self.type in (FileType.BASIC, FileType.PROTECTED)


def is_text(data: bytes) -> bool:
    """Whether these bytes, up to any end-of-file mark, are lines that BASIC could read."""
    text = data.partition(b"\x1a")[0]
    controls = set(range(32)) - set(b"\t\n\f\r")
    return (
        bool(text)
        and controls.isdisjoint(text)
        and sum(map(text.count, range(128, 256))) <= _MOST_NON_ASCII * len(text)
    )
