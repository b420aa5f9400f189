"""One row for each image of a collection."""

import io
import json
import pickle
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from functools import partial
from hashlib import sha256
from typing import NamedTuple

from loaders.collection.titles import Title, digest_of, read_titles
from loaders.collection.walking import Found, walk
from loaders.collection.workers import in_parallel
from loaders.common.file import FileType, Machine, machine_named
from loaders.disk.model import is_filler
from loaders.errors import ForeignError, LoaderError, OptionError, StorageError
from loaders.host.storage import PathLike
from loaders.images.disk import Disk
from loaders.images.image import Image
from loaders.images.tape import Tape
from loaders.messages import NOWHERE, Message, Place, Remedy, Tell, damage, note
from loaders.pictures.finding import find_picture
from loaders.pictures.screens import screen
from loaders.reading import read
from loaders.running.simulator import INSTALL, is_installed

_BATCH = 16
"""A process takes this many images at a time. Most take a millisecond or two, and so does handing them over."""
_MOST_NAMED = 20
"""A row names this many other copies. A thousand copies of one tape would otherwise make a million names."""
_ONLY = {"damaged": "is_damaged", "copies": "copies", "unknown": "named IS NULL"}
_PULSES_A_BYTE = 64
"""A tape with unknown signal, and more pulses than this to each byte of its files, is told by its pulses too."""


class Entry(NamedTuple):
    """What `catalog` says of one image."""

    path: str
    machine: Machine | None = None
    format: str | None = None
    seconds: float | None = None
    files: tuple[str, ...] = ()
    faults: tuple[Message, ...] = ()
    error: Message | None = None
    content: str | None = None
    """A hash that is equal for images that hold the same data, in any container and order."""
    copies: int = 0
    """The number of other images that have the same content."""
    same_as: tuple[str, ...] = ()
    """The paths of the first twenty other images that have the same content."""
    title: str | None = None
    """What the lists call it, or else a copy of it."""
    year: str | None = None
    publisher: str | None = None
    picture: bytes | None = None
    """Its picture as a PNG, if pictures were asked for."""

    @property
    def damage(self) -> tuple[Message, ...]:
        """Its faults, or else why it cannot be read."""
        return (self.error.at(image=None),) if self.error else self.faults


_Examined = tuple[Entry | Message | None, bytes]
"""What a file is, and its SHA-1 if that is wanted."""


def _png(image: Image) -> bytes | None:
    if not (found := find_picture(image)) or not (shown := screen(found.file)):
        return None
    shown.quantize().save(stream := io.BytesIO(), "PNG")
    return stream.getvalue()


def _content(image: Image) -> str | None:
    # CAS pads a block with zeros, which only a header can tell from its data.
    parts = [file.data.rstrip(b"\0") if file.type is FileType.BLOCK else file.data for file in image.files]
    size = sum(map(len, parts))
    if isinstance(image, Disk):
        # A disk with no files has only its sectors to go by.
        others = image.volume.loose_sectors if size else [s for s in image.sectors if not is_filler(s.data)]
        in_order = sorted(others, key=lambda sector: (sector.track, sector.side, sector.id))
        parts += [b"".join(sector.data for sector in in_order)] if others else []
    elif isinstance(image, Tape) and image.unknown_signal:
        pulses = sum(image.block(number).count for number in image.order)
        parts += [b"%d" % pulses] * (pulses > _PULSES_A_BYTE * size)
    hashes = sorted(sha256(part).digest() for part in parts)
    return sha256(b"".join(hashes)).hexdigest()[:32] if any(parts) else None


def _entry(found: Found, machine: Machine | None, pictures: bool) -> Entry | Message | None:
    """Return a file's entry, or a message that says what else it is, or None if it is of no interest."""
    try:
        if not (image := found.read(partial(read, machine=machine))):
            return None
        names, faults = tuple(file.name for file in image.files), tuple(image.faults)
        entry = Entry(found.path, image.machine, image.format, image.seconds, names, faults, None, _content(image))
        return entry._replace(picture=_png(image)) if pictures else entry
    except ForeignError as error:
        return error.messages[0]
    except LoaderError as error:
        return Entry(found.path, error=error.messages[0]) if found.is_likely else None
    except Exception as error:  # A fault of ours on one file must not cost the rest of the collection.
        return Entry(found.path, error=damage(f"reading it failed unexpectedly: {error!r}", Place(found.path)))


def _examined(found: Found, machine: Machine | None, pictures: bool, digests: bool) -> _Examined:
    entry = _entry(found, machine, pictures)
    with suppress(LoaderError):
        return entry, digest_of(found.path) if digests and isinstance(entry, Entry) else b""
    return entry, b""


def _crashed(found: Found) -> _Examined:
    return Entry(found.path, error=damage("the process that was reading it died", Place(found.path))), b""


def _entries(store: sqlite3.Connection, only: str | None) -> Iterator[Entry]:
    """Yield the stored entries, each with its copies, and with a copy's title if it has none."""
    store.execute("CREATE INDEX by_content ON entries (content)")
    store.execute("CREATE TABLE twins (content TEXT PRIMARY KEY, copies INTEGER, first INTEGER, title TEXT)")
    store.execute(
        "INSERT INTO twins SELECT content, count(*) - 1, min(rowid), min(title) FROM entries "
        "WHERE content NOT NULL GROUP BY 1"
    )
    rows = (
        "SELECT entries.rowid, content, copies, coalesce(entries.title, twins.title) AS named "
        "FROM entries LEFT JOIN twins USING (content) "
        + (f"WHERE {_ONLY[only]} ORDER BY coalesce(first, entries.rowid), 1" if only else "ORDER BY 1")
    )
    others = "SELECT path FROM entries WHERE content = ? AND rowid != ? ORDER BY rowid LIMIT ?"
    for number, content, copies, title in store.execute(rows):
        entry = pickle.loads(store.execute("SELECT entry FROM entries WHERE rowid = ?", (number,)).fetchone()[0])
        same = store.execute(others, (content, number, _MOST_NAMED)).fetchall() if copies else []
        entry = entry._replace(copies=copies or 0, same_as=tuple(json.loads(other) for (other,) in same))
        yield entry._replace(**Title(*json.loads(title))._asdict()) if title else entry


def catalog(
    paths: Iterable[PathLike],
    *,
    machine: Machine | str | None = None,
    lists: Iterable[PathLike] = (),
    only: str | None = None,
    pictures: bool = False,
    jobs: int | None = 1,
    progress: Callable[[float, float], None] | None = None,
    tell: Tell | None = None,
) -> Iterator[Entry]:
    """Yield an entry for each image that `walk` finds. One that cannot be read has an `error`, and stops nothing.

    All are read before the first comes, by `jobs` processes, or with None by one for each core. Meanwhile the entries
    wait in a temporary file. `progress` is told how many files are done, and of how many. `tell` hears what each
    file is that is left out as not ours, such as a snapshot.
    `lists` are TOSEC's or MAME's, or folders of them, for the titles. `only` is "damaged", "copies" or "unknown", and
    keeps only those entries, with copies next to each other. `pictures` gives each entry its picture.
    """
    if only not in (None, *_ONLY):
        raise OptionError(f"the entries to keep are {', '.join(_ONLY)}, not {only!r}")
    listed, titles = list(paths), read_titles(lists)
    if only == "unknown" and not titles:
        raise OptionError("it takes a list of titles to tell which images are unknown", remedies=[Remedy("lists")])
    total = sum(1 for _ in walk(listed)) if progress else 0
    lacks_pictures = False
    job = partial(_examined, machine=machine_named(machine), pictures=pictures, digests=bool(titles))
    try:
        with closing(sqlite3.connect("")) as store:
            store.execute("CREATE TABLE entries (content TEXT, path TEXT, is_damaged INTEGER, title TEXT, entry BLOB)")
            results = in_parallel(job, walk(listed), _crashed, jobs=jobs, batch=1 if pictures else _BATCH)
            for done, (entry, digest) in enumerate(results, 1):
                if isinstance(entry, Entry):
                    lacks_pictures |= pictures and entry.machine is Machine.SPECTRUM and not entry.picture
                    title = json.dumps(titles[digest]) if digest in titles else None
                    row = entry.content, json.dumps(entry.path), bool(entry.damage), title, pickle.dumps(entry)
                    store.execute("INSERT INTO entries VALUES (?, ?, ?, ?, ?)", row)
                elif entry and tell:
                    tell(entry)
                if progress:
                    progress(done, total)
            if tell and lacks_pictures and not is_installed():
                tell(
                    note(
                        "with SkoolKit, the loaders of Spectrum tapes could be run for their pictures", NOWHERE, INSTALL
                    )
                )
            yield from _entries(store, only)
    except sqlite3.Error as error:
        raise StorageError(f"the catalog's temporary file: {error}") from error
