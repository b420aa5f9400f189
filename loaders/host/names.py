"""Names from inside images are anyone's bytes. These make them safe to show and to use."""

import re
import unicodedata
from collections.abc import Callable
from itertools import count

_COUNTED_NAMES = 100
"""Names are numbered in turn below this. Then the number jumps by the count of names taken, to shorten the search."""
_LONGEST_NAME = 100
"""A name of this many characters, with a number and an accent or two, is within any file system's 255 bytes."""
_EXTENSION = re.compile(r"\.[A-Za-z0-9]{1,5}$")
_DEVICES = re.compile(r"(CON|PRN|AUX|NUL|COM[\d¹²³]|LPT[\d¹²³]|CONIN\$|CONOUT\$) *(\.|$)", re.IGNORECASE)


def plain_ascii(text: str) -> str:
    """Return the text without its accents, and with `_` for anything else that is not printable ASCII."""
    letters = (letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    return re.sub(r"[^ -~]", "_", "".join(letters))


def unused(numbered: Callable[[str], str], taken: set[str], mark: str) -> str:
    """Return the first free name of the series; it is added to `taken`. Names that differ only in case are the same."""
    for number in count(1):
        # Hundreds of files can share a name: do not count through them all for each one.
        name = numbered("" if number == 1 else f"{mark}{number if number < _COUNTED_NAMES else len(taken) + number}")
        if name.casefold() not in taken:
            break
    taken.add(name.casefold())
    return name


def host_name(name: str, taken: set[str]) -> str:
    """Return one path component that is legal on every system and not among those taken. It keeps its extension."""
    safe = "".join("_" if letter in '<>:"/\\|?*' or not letter.isprintable() else letter for letter in name).strip()
    if len(safe) > _LONGEST_NAME:
        extension = "".join(_EXTENSION.findall(safe))
        safe = safe[: _LONGEST_NAME - len(extension)] + extension
    safe = re.sub(r"^[.-]|[.]$", "_", safe) or "unnamed"
    stem, dot, suffix = ("_" + safe if _DEVICES.match(safe) else safe).partition(".")
    return unused(lambda number: stem + number + dot + suffix, taken, "-")
