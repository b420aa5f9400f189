"""The lines of a listing that start with #, and hold what a program has besides its lines of BASIC."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from loaders.errors import FormatError
from loaders.machines.basic.source import UNCHECKED
from loaders.messages import Place

_AUTOSTART = re.compile(rf"[ \t]*#autostart\b[ \t]*([0-9]{{0,5}})({re.escape(UNCHECKED)})?", re.IGNORECASE)
_BYTES = re.compile(r"[ \t]*#(tail|variables):(.*)")
_ROW = 32
"""A line spells out this many bytes, which fit in 80 columns."""


class Extras(NamedTuple):
    """What a program has besides its lines."""

    start: int | None = None
    """The line at which a Spectrum's program starts by itself."""
    is_start_checked: bool = True
    """Whether the start line is checked. It is not if it could not be typed, as in some protected programs."""
    tail: bytes = b""
    """Any bytes after its last line, which are most often machine code."""
    variables: bytes = b""
    """The variables that a Spectrum saved with it."""

    def heading(self) -> list[str]:
        """Return the lines that go before the program's own."""
        return [] if self.start is None else [f"#autostart {self.start}{UNCHECKED * (not self.is_start_checked)}"]

    def ending(self) -> Iterator[str]:
        """Yield the lines that go after the program's own."""
        for word, data in (("tail", self.tail), ("variables", self.variables)):
            yield from (f"#{word}: {data[at : at + _ROW].hex().upper()}" for at in range(0, len(data), _ROW))


def extras_in(text: str) -> Extras:
    """Return what a listing's directives say. An `#autostart` with no number means line 0."""
    start, spelled = None, {"tail": bytearray(), "variables": bytearray()}
    for row, line in enumerate(re.split(r"\r\n?|\n", text.removeprefix("\ufeff").rstrip("\0\x1a")), 1):
        start = start or _AUTOSTART.match(line)
        if found := _BYTES.match(line):
            try:
                spelled[found[1]] += bytes.fromhex(found[2])
            except ValueError:
                cause = f"#{found[1]}: is followed by bytes, each written as two hexadecimal digits"
                raise FormatError(cause, place=Place(line=row, column=found.start(2) + 1)) from None
    line_number = None if start is None else int(start[1] or 0)
    return Extras(line_number, not (start and start[2]), bytes(spelled["tail"]), bytes(spelled["variables"]))
