"""A text from the host as a machine reads one."""

import re
from collections.abc import Callable

from loaders.common.file import File, FileType, Machine, machine_named
from loaders.errors import FormatError, OptionError
from loaders.machines.table import FIRMWARE

_END_OF_TEXT = b"\x1a"


def _encoded(text: str, machine: Machine) -> bytes:
    codes = {FIRMWARE[machine].decode(bytes([code])): code for code in range(255, -1, -1)}
    codes |= {chr(code): code for code in range(128)}
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        for column, letter in enumerate(line, 1):
            if letter not in codes:
                raise FormatError(f"line {number}, column {column}: the {machine.full_name} has no {letter!r}")
    return bytes(codes[letter] for letter in text)


def text_file(
    text: str | bytes, machine: Machine | str, *, name: str = "", tell: Callable[[str], None] | None = None
) -> File:
    """An ASCII file with the machine's letters and line ends. `tell` is called with a few words on each change.

    Bytes that are not UTF-8 are taken to be in the machine's own character set already.
    """
    tell = tell or (lambda _: None)
    if (target := machine_named(machine)) is None:
        raise OptionError("say which machine the text is for: msx, spectrum or cpc")
    data = text.encode() if isinstance(text, str) else text
    data, _, rest = data.partition(_END_OF_TEXT)
    if rest.strip(b"\0" + _END_OF_TEXT):
        raise FormatError(f"byte {len(data):,} is 1Ah, at which the machine would stop reading, and more follows it")
    try:
        if not data.isascii():
            data = _encoded(data.decode("utf-8-sig"), target)
            tell(f"its UTF-8 is now in the {target.full_name}'s character set")
    except UnicodeDecodeError:
        pass
    end, called = (b"\r", "CR") if target is Machine.SPECTRUM else (b"\r\n", "CR LF")
    if (ended := re.sub(rb"\r\n|\r|\n", end, data)) != data:
        tell(f"its line ends are now {called}, as the {target.full_name} needs")
    return File(name, ended, FileType.ASCII, machine=target)
