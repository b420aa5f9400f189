"""A text from the host as a machine reads one."""

import re
import unicodedata

from loaders.common.file import File, FileType, Machine, is_saved_text, required_machine, unpadded
from loaders.errors import FormatError
from loaders.host.text import decoded
from loaders.machines.basic.dialect import Dialect
from loaders.machines.basic.source import all_at_once, numbered_lines
from loaders.machines.basic.stand_ins import lacking, remedies_for
from loaders.machines.programs import dialect_of
from loaders.messages import Place, Tell, change, damage, ignore


def _encoded(text: str, machine: Machine, dialect: Dialect) -> bytes:
    codes = {dialect.decode(bytes([code])): bytes([code]) for code in range(255, -1, -1)} | dict(dialect.compounds)
    codes |= {chr(code): bytes([code]) for code in range(128)}
    if not codes.keys() >= set(text):
        faults = (
            damage(
                f"the {machine.full_name} {lacking(letter, codes)}",
                Place(line=number, column=line.index(letter) + 1),
                *remedies_for(letter),
            )
            for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1)
            for letter in dict.fromkeys(line)
            if letter not in codes
        )
        raise all_at_once(faults)
    return b"".join(codes[letter] for letter in text)


def text_file(
    text: str | bytes,
    machine: Machine | str,
    *,
    name: str = "",
    is_listing: bool = False,
    charset: str | None = None,
    tell: Tell | None = None,
) -> File:
    """Return an ASCII file with the machine's letters and line ends. `tell` is called with a few words on each change.

    A text that the machine saved itself stays as it is. With `is_listing`, any other must be BASIC that it can read.
    """
    target, tell = required_machine(machine), tell or ignore
    dialect = dialect_of(target, charset)
    if isinstance(text, bytes) and is_saved_text(text):
        data = unpadded(text)
    else:
        source = (
            (text if isinstance(text, str) else decoded(text, dialect.host_encoding))
            .removeprefix("\ufeff")
            .rstrip("\x1a")
        )
        if "\x1a" in source:
            place = source.index("\x1a")
            raise FormatError(f"character {place:,} is 1Ah, at which the machine would stop reading, and more follows")
        if is_listing:
            numbered_lines(source, dialect, ignore, any_order=True)
        data = _encoded(unicodedata.normalize("NFC", source), target, dialect)
        if not data.isascii():
            tell(change(f"its letters are now in the {target.full_name}'s character set"))
    end, called = (b"\r", "CR") if target is Machine.SPECTRUM else (b"\r\n", "CR LF")
    if (ended := re.sub(rb"\r\n|\r|\n", end, data)) != data:
        tell(change(f"its line ends are now {called}, as the {target.full_name} needs"))
    return File(name, ended, FileType.ASCII, machine=target)
