"""One row for each image of a collection."""

import json
import pickle
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from hashlib import sha256
from typing import NamedTuple

from loaders.collection.walking import Found, walk
from loaders.collection.workers import in_parallel
from loaders.common.file import FileType, Machine, machine_named
from loaders.disk.model import is_filler
from loaders.errors import ForeignError, LoaderError, StorageError
from loaders.host.storage import PathLike
from loaders.images.disk import Disk
from loaders.images.image import Image
from loaders.images.tape import Tape
from loaders.messages import Message, Place, Tell, damage
from loaders.reading import read

_BATCH = 16
"""A process takes this many images at a time. Most take a millisecond or two, and so does handing them over."""
_MOST_NAMED = 20
"""A row names this many other copies. A thousand copies of one tape would otherwise make a million names."""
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


def _entry(found: Found, machine: Machine | None) -> Entry | Message | None:
    """Return a file's entry, or a message that says what else it is, or None if it is of no interest."""
    try:
        if not (image := found.read(partial(read, machine=machine))):
            return None
        names, faults = tuple(file.name for file in image.files), tuple(image.faults)
        return Entry(found.path, image.machine, image.format, image.seconds, names, faults, None, _content(image))
    except ForeignError as error:
        return error.messages[0]
    except LoaderError as error:
        return Entry(found.path, error=error.messages[0]) if found.is_likely else None
    except Exception as error:  # A fault of ours on one file must not cost the rest of the collection.
        return Entry(found.path, error=damage(f"reading it failed unexpectedly: {error!r}", Place(found.path)))


def _crashed(found: Found) -> Entry | Message | None:
    return Entry(found.path, error=damage("the process that was reading it died", Place(found.path)))


def catalog(
    paths: Iterable[PathLike],
    *,
    machine: Machine | str | None = None,
    jobs: int | None = 1,
    progress: Callable[[float, float], None] | None = None,
    tell: Tell | None = None,
) -> Iterator[Entry]:
    """Yield an entry for each image that `walk` finds. One that cannot be read has an `error`, and stops nothing.

    All are read before the first comes, by `jobs` processes, or with None by one for each core. Meanwhile the entries
    wait in a temporary file. `progress` is told how many files are done, and of how many. `tell` hears what each
    file is that is left out as not ours, such as a snapshot.
    """
    listed = list(paths)
    total = sum(1 for _ in walk(listed)) if progress else 0
    job = partial(_entry, machine=machine_named(machine))
    try:
        with closing(sqlite3.connect("")) as store:
            store.execute("CREATE TABLE entries (content TEXT, path TEXT, entry BLOB)")
            for done, entry in enumerate(in_parallel(job, walk(listed), _crashed, jobs=jobs, batch=_BATCH), 1):
                if isinstance(entry, Entry):
                    row = entry.content, json.dumps(entry.path), pickle.dumps(entry)
                    store.execute("INSERT INTO entries VALUES (?, ?, ?)", row)
                elif entry and tell:
                    tell(entry)
                if progress:
                    progress(done, total)
            store.execute("CREATE INDEX by_content ON entries (content)")
            store.execute("CREATE TABLE counts (content TEXT PRIMARY KEY, copies INTEGER)")
            store.execute(
                "INSERT INTO counts SELECT content, count(*) - 1 FROM entries WHERE content NOT NULL GROUP BY 1"
            )
            rows = (
                "SELECT entries.rowid, content, entry, copies FROM entries LEFT JOIN counts USING (content) ORDER BY 1"
            )
            others = "SELECT path FROM entries WHERE content = ? AND rowid != ? ORDER BY rowid LIMIT ?"
            for number, content, stored, copies in store.execute(rows):
                same = store.execute(others, (content, number, _MOST_NAMED)).fetchall() if copies else []
                others_named = tuple(json.loads(other) for (other,) in same)
                yield pickle.loads(stored)._replace(copies=copies or 0, same_as=others_named)
    except sqlite3.Error as error:
        raise StorageError(f"the catalog's temporary file: {error}") from error
