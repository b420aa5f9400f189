"""A file as one of the machines knows it, whatever carried it."""

import codecs
import re
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Self

from loaders.errors import OptionError
from loaders.messages import Remedy

END_OF_TEXT = b"\x1a"
_RECORD = 128
_CONTROL = re.compile(rb"[\0-\x08\x0b\x0e-\x1f]")
_MSX_GRAPHIC = re.compile(rb"\x01[\x40-\x5f]")
_SAVED_LISTING = re.compile(rb"(?:[0-9]{1,5} [^\0\r]*\r\n)+(?:\r\n)*")
_MOST_NON_ASCII = 0.25
"""A text has at most this share of bytes beyond ASCII. Accents stay well under it, and machine code has half."""


class Machine(StrEnum):
    """The three machines. `Machine("Amstrad")` and `Machine("ZX")` work too."""

    MSX = "msx"
    SPECTRUM = "spectrum"
    CPC = "cpc"

    @property
    def full_name(self) -> str:
        """The machine's name as it is written, such as "ZX Spectrum"."""
        return {"msx": "MSX", "spectrum": "ZX Spectrum", "cpc": "Amstrad CPC"}[self]

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        name = str(value).lower()
        return cls.__members__.get({"amstrad": "cpc", "zx": "spectrum"}.get(name, name).upper())


def machine_named(name: Machine | str | None) -> Machine | None:
    """Return the machine of that name, or None for None. Raises `OptionError` for any other name."""
    try:
        return None if name is None else Machine(name)
    except ValueError:
        raise OptionError(f"the machines are msx, spectrum and cpc, not {name!r}") from None


def required_machine(name: Machine | str | None) -> Machine:
    """Return the machine of that name. Raises `OptionError` for any other name, and for None."""
    if (machine := machine_named(name)) is None:
        raise OptionError("say which machine the files are for: msx, spectrum or cpc", remedies=[Remedy("machine")])
    return machine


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


HEADERLESS = FileType.ASCII, FileType.DATA
"""A disk holds files of these types with no header, so they say nothing of their machine."""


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
    modified: datetime | None = field(default=None, kw_only=True, compare=False)
    """When it was last written, by the clock of the machine that wrote it, if its disk keeps dates."""

    @property
    def is_program(self) -> bool:
        """Whether it is BASIC: tokenised, or as text that starts with a line number."""
        numbered = self.type is FileType.ASCII and self.data.lstrip()[:1].isdigit()
        return numbered or self.type in (FileType.BASIC, FileType.PROTECTED)


def is_text(data: bytes) -> bool:
    """Return whether these bytes, up to any end-of-file mark or padding, are lines that a machine could read."""
    text = unpadded(data)
    if _SAVED_LISTING.fullmatch(text):  # Its strings may hold graphics and control codes.
        return True
    text = _MSX_GRAPHIC.sub(b"?", text)
    is_mostly_ascii = len(text.translate(None, bytes(range(128)))) <= _MOST_NON_ASCII * len(text)
    return bool(text) and not _CONTROL.search(text) and is_mostly_ascii


def unpadded(data: bytes) -> bytes:
    """Return a text up to its end-of-file mark, without any zeros that fill its last record."""
    return data.partition(END_OF_TEXT)[0].rstrip(b"\0")


def is_saved_text(data: bytes) -> bool:
    """Return whether a file on the host is text that a machine saved, and so is in that machine's character set.

    It has what no editor writes: an end-of-file mark, padding, or the MSX's two-byte graphics.
    """
    text = unpadded(data)
    rest = data[len(text) :]
    # After the mark, a disk's last record may hold anything.
    is_padding = not rest.strip(b"\0\x1a") or (len(data) % _RECORD == 0 and len(rest) <= 2 * _RECORD)
    is_marked = bool(rest or _MSX_GRAPHIC.search(text))
    return is_marked and is_padding and is_text(data) and not data.startswith(codecs.BOM_UTF8)
