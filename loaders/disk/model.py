"""What every disk format is read into."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from loaders.common.file import File, Machine
from loaders.common.report import Report
from loaders.disk.layouts import SECTOR, Layout
from loaders.errors import LossError
from loaders.sentences import Text

OTHER_SIDE = "side1/"
"""This goes before the name of a file on the second side, if the first has one of that name too."""
_LISTING = re.compile(rb"\r\n[0-9]{1,5} [ -~]{8}")
"""BASIC reads a listing only from a file, so a sector with a line of one is what is left of an old file."""
_LONGEST_PATTERN = 32
"""Formatters fill a sector with one byte, or with a pattern of up to this many, such as their own name."""
CRC_ERROR, DELETED_DATA = Text("it has a CRC error"), Text("it has a deleted-data mark")


def cut_track(missing: int) -> Text:
    """Return the words for a track that the image's end cuts short by this many bytes."""
    return Text("the file ends {count:,} bytes before the track does", count=missing)


def too_large(taken: int, room: int, layout: str) -> LossError:
    """Return the error for files that take more kilobytes than a new disk has room for."""
    cause = Text(
        "the files take {taken} KB, and a disk in {layout} holds {room} KB", taken=taken, layout=layout, room=room
    )
    return LossError(cause)


def too_many(taken: int, room: int) -> LossError:
    """Return the error for files that take more entries than a new disk's directory has."""
    return LossError(Text("the files take {taken} directory entries, and the disk has {room}", taken=taken, room=room))


def is_filler(data: bytes) -> bool:
    """Return whether these bytes are only a short pattern over and over, as in a sector that was never written."""
    period = data.find(data[:_LONGEST_PATTERN], 1, 2 * _LONGEST_PATTERN)
    return not data.strip(data[:1]) or (period > 0 and data[period:] == data[:-period])


@dataclass(frozen=True, kw_only=True)
class Sector:
    """One sector of a disk."""

    track: int
    side: int
    id: int
    data: bytes = field(repr=False)
    offset: int
    """Where its data starts in the image file, or -1 if the file only implies this sector."""
    flaw: str = ""
    """The reason why a drive would fail to read the sector, or "" if it would not."""
    copies: int = 1
    """A weak sector is stored several times, one after another. `data` is the first."""
    oddity: str = ""
    """What else the controller would notice, such as a deleted-data mark."""


class Track(NamedTuple):
    number: int
    side: int
    offset: int
    sectors: tuple[Sector, ...]
    cylinder: int = 0
    """The track that most of its sectors say they are on."""


class Entry(NamedTuple):
    """A file as the file system has it."""

    name: bytes
    """Its name, with `/` after a folder or a user number."""
    data: bytes
    whole: bool = True
    handle: Any = None
    """Its file system finds it again by this. Nothing else looks inside."""
    read_only: bool = False
    modified: datetime | None = None
    file: File | None = None
    """The file, if the directory itself has its type and addresses, and so there is no header in `data`."""


@dataclass
class Volume:
    """A format fills in the tracks, and then a file system the entries."""

    format: str
    machine: Machine
    """The machine that the format or the layout suggests."""
    content: bytes
    tracks: list[Track] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    report: Report = field(default_factory=Report)
    has_file_system: bool = False
    why_no_files: str = Text("no known layout gives a directory")
    """The reason why it has no file system, if it has none."""
    is_in_doubt: bool = False
    """Whether a checksum over all of it fails, so that none of its files can be trusted."""
    is_raw: bool = False
    """Whether `content` is nothing but its sectors end to end, whose shape only the file system can tell."""
    layout: Layout | None = None
    """The layout of its file system, or of the first side's."""

    accounted: set[int] = field(default_factory=set)
    """The offsets of the sectors that the file system explains: its own, its files', and those of deleted files."""

    @cached_property
    def loose_sectors(self) -> list[Sector]:
        """The sectors whose data is found nowhere in the file system. A program may read them by their place."""
        sectors = [sector for track in self.tracks for sector in track.sectors if not is_filler(sector.data)]
        known = {sector.data for sector in sectors if sector.offset in self.accounted}
        return [sector for sector in sectors if sector.data not in known and not _LISTING.search(sector.data)]

    def note_layout(self, layout: str, side: int = 0, entries: Sequence[Entry] = ()) -> None:
        """Add a note that names a layout. For the second side it also names the files that are there."""
        if side:
            names = ", ".join(entry.name.decode("cp437") for entry in entries) or Text("no files")
            self.notes.append(Text("Side 1: {layout}, with {names}", layout=layout, names=names))
        else:
            self.notes.append(Text("Layout: {layout}", layout=layout))

    def cut_into_tracks(self, track_sectors: int, sides: int, first_id: int = 1, sector_bytes: int = SECTOR) -> None:
        """Add the tracks of an image that is nothing but sectors."""
        size = track_sectors * sector_bytes
        for index, start in enumerate(range(0, len(self.content), size)):
            track, side = divmod(index, sides)
            sectors = tuple(
                Sector(track=track, side=side, id=id, data=self.content[at : at + sector_bytes], offset=at)
                for id, at in enumerate(range(start, min(start + size, len(self.content)), sector_bytes), first_id)
            )
            self.tracks.append(Track(track, side, start, sectors, track))
