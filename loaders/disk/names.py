"""The 8.3 names that each machine's disk system accepts."""

import re
from typing import NamedTuple

from loaders.common.file import Machine
from loaders.host.names import plain_ascii, unused


class _Rules(NamedTuple):
    barred: str
    """A pattern for whatever the system refuses in either part of a name."""
    filler: str
    """This takes the place of each barred character."""
    devices: tuple[str, ...] = ()
    """The system takes these names for devices, whatever their extension."""


_RULES = {
    Machine.MSX: _Rules(r"[^A-Z0-9!#$%&'()@^_`{}~-]", "_", ("AUX", "CON", "LST", "NUL", "PRN")),
    Machine.SPECTRUM: _Rules(r"[^A-Z0-9#$%'@^_`{}~]", "_"),
    # The CPC's BASIC takes an opening ! to mean "load with no messages", and drops it.
    Machine.CPC: _Rules(r"[^A-Z0-9!#$&'+@^`{}~-]|^!", "-"),
}


def short_name(name: str, machine: Machine, taken: set[str]) -> str:
    """Return the nearest 8.3 name that this machine can open and that is not taken. It is added to `taken`."""
    rules = _RULES[machine]
    whole = plain_ascii(name.rpartition("/")[2]).strip().upper()
    stem, _, suffix = whole.rpartition(".") if "." in whole[1:] else (whole, "", "")
    stem = stem or "UNNAMED"
    legal = re.sub(rules.barred, rules.filler, stem + suffix)
    stem, suffix = legal[: len(stem)], legal[len(stem) :]
    if stem in rules.devices:
        stem += rules.filler
    return unused(lambda number: f"{stem[: 8 - len(number)]}{number}.{suffix[:3]}".rstrip("."), taken, "")


def split_short(name: str) -> tuple[bytes, bytes]:
    """Return the two padded parts of an 8.3 name, as a directory holds them."""
    stem, _, suffix = name.encode("ascii").partition(b".")
    return stem.ljust(8), suffix.ljust(3)


def join_short(stem: str, suffix: str) -> str:
    """Return the 8.3 name that has these padded parts."""
    stem, suffix = stem.rstrip(" "), suffix.rstrip(" ")
    return f"{stem}.{suffix}" if suffix else stem
