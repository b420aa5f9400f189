"""The licences of all that the site holds, as one text."""

import re
import sys
import sysconfig
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from scripts.website.downloads import MEDIABUNNY, ROOT

_IN_WHEEL = re.compile(r"\.dist-info/(.*/)?(LICEN[CS]E|COPYING)[^/]*$")
_MOZILLA = (
    "Pyodide and Mediabunny. They are unchanged, and their source is in the npm packages of those names and in the "
    "GitHub projects pyodide/pyodide and Vanilagy/mediabunny"
)


def _parts(wheels: Sequence[Path]) -> Iterator[tuple[str, bytes]]:
    yield "Milenio", (ROOT / "LICENSE").read_bytes()
    yield _MOZILLA, (MEDIABUNNY / "LICENSE").read_bytes()
    # Pyodide ships no copy of Python's licence, and every Python has one.
    folder = sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib")
    yield "Python", Path(folder, "LICENSE.txt").read_bytes()
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as archive:
            yield from ((name, archive.read(name)) for name in archive.namelist() if _IN_WHEEL.search(name))


def licences(wheels: Sequence[Path]) -> bytes:
    """Return each part's name and the whole text of its licence."""
    return b"\n\n".join(f"======== {name}\n\n".encode() + text for name, text in _parts(wheels))
