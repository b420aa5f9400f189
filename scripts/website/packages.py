"""The ZIP that the page's Python unpacks: our two packages, what they need, and what is made with Pillow."""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from milenio.assets import MADE, languages
from milenio.assets.sources import packaged
from milenio.release import RELEASES
from milenio.release.build import release_bytes
from milenio.scenes import scenery
from scripts.website.downloads import ROOT

_UNUSED = re.compile(r"/(tests|testing|f2py|include|_examples|_pyinstaller)/|_tests\.|^numpy/.*\.(pyi|pxd|a)$")
"""Of NumPy's wheel, these parts are for developing with it."""
_NOT_FOR_THE_PAGE = re.compile(r"__pycache__|^milenio/(cli|native/bin|frontends/web/page)/|\.[chs]$")


def _members(wheels: Sequence[Path]) -> Iterator[tuple[str, bytes]]:
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as archive:
            names = (name for name in archive.namelist() if not name.endswith("/") and not _UNUSED.search(name))
            yield from ((name, archive.read(name)) for name in names)
    for path in sorted([*(ROOT / "loaders").rglob("*"), *(ROOT / "milenio").rglob("*")]):
        if not _NOT_FOR_THE_PAGE.search(name := path.relative_to(ROOT).as_posix()) and path.is_file():
            yield name, path.read_bytes()
    made = MADE.relative_to(ROOT).as_posix()
    for name in scenery.DRAWINGS:
        yield f"{made}/{name}", scenery.draw(name)
    for language in languages():
        for name, release in RELEASES.items():
            yield f"{made}/{language}-{name}", release_bytes(release, packaged(language))


def packages(wheels: Sequence[Path]) -> bytes:
    """Return the ZIP. The same sources give the same bytes."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in _members(wheels):
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 9)
    return packed.getvalue()
