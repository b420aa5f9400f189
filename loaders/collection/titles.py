"""The titles that TOSEC's lists and MAME's give to images, by the SHA-1 of a whole file."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple
from xml.etree import ElementTree

from loaders.collection.walking import walk
from loaders.errors import FormatError, naming
from loaders.host import archive, holder_of, storage_errors
from loaders.host.storage import PathLike
from loaders.messages import Place

_EXTENSIONS = ".dat", ".xml"
_ROOTS, _ITEMS = ("datafile", "softwarelist"), ("game", "machine", "software")
"""These are the elements of a list in Logiqx's form, which TOSEC uses, and in MAME's."""
_TOSEC_NAME = re.compile(r"(?P<title>.+?) \((?P<year>[12][0-9x]{3})[-0-9x]*\)\((?P<publisher>[^)]*)\)")
_UNKNOWN = "", "-", "<unknown>"


class Title(NamedTuple):
    title: str
    year: str | None
    """It may have x or ? for a digit that is not known."""
    publisher: str | None


@contextmanager
def _opened(path: str) -> Iterator[IO[bytes]]:
    """Yield a file, which may be in a ZIP."""
    with naming(path), storage_errors(path, "read"), (holder := holder_of(Path(path))).open("rb") as stream:
        if holder == Path(path):
            yield stream
            return
        with archive.opened(stream) as zipped:
            if not (found := archive.named(zipped, Path(path).relative_to(holder).as_posix())):
                raise FormatError("there is no such file")
            with archive.open_member(zipped, found[0]) as member:
                yield member


def digest_of(path: str) -> bytes:
    """Return the SHA-1 by which the lists know an image: that of its own bytes, out of any ZIP or gzip file."""
    digest = hashlib.sha1(usedforsecurity=False)
    with _opened(path) as stream:
        is_gzip = stream.read(len(archive.GZIP_SIGNATURE)) == archive.GZIP_SIGNATURE
        stream.seek(0)
        for chunk in archive.gunzipped(stream) if is_gzip else iter(lambda: stream.read(1 << 20), b""):
            digest.update(chunk)
    return digest.digest()


def _title_of(item: ElementTree.Element) -> Title:
    title, year = item.findtext("description") or item.get("name", ""), item.findtext("year")
    publisher = item.findtext("publisher") or item.findtext("manufacturer")
    if year is None and (found := _TOSEC_NAME.match(title)):
        title, year, publisher = found.groups()
    return Title(title, year or None, None if publisher in _UNKNOWN else publisher)


def _listed(stream: IO[bytes]) -> Iterator[tuple[bytes, Title]]:
    events = ElementTree.iterparse(stream, ("start", "end"))
    _, root = next(events)
    if root.tag not in _ROOTS:
        return
    for event, item in events:
        if event == "end" and item.tag in _ITEMS:
            title, digests = _title_of(item), (rom.get("sha1", "") for rom in item.iter("rom"))
            yield from ((bytes.fromhex(each), title) for each in digests if re.fullmatch("[0-9A-Fa-f]{40}", each))
            root.clear()


def read_titles(paths: Iterable[PathLike]) -> dict[bytes, Title]:
    """Return the titles in some lists, or in folders or ZIPs of them. Where two have an image, the first names it."""
    titles: dict[bytes, Title] = {}
    for path in (os.fspath(each) for each in paths):
        has_any = False
        for found in walk([path]):
            if found.error and found.is_likely:
                raise FormatError(found.error)
            if found.path != path and not found.path.lower().endswith(_EXTENSIONS):
                continue
            with _opened(found.path) as stream:
                try:
                    for digest, title in _listed(stream):
                        has_any = titles.setdefault(digest, title) is not None
                except (ElementTree.ParseError, LookupError, ValueError) as error:
                    cause = f"it cannot be read as XML ({error}); take a whole list, in TOSEC's form or MAME's"
                    raise FormatError(cause) from None
        if not has_any:
            raise FormatError("it lists no image with a SHA-1; take a list of TOSEC's or MAME's", place=Place(path))
    return titles
