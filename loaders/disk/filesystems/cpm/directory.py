"""One file system under one layout: its blocks, its directory, and the files that those make."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from construct import Byte, Bytes, Struct

from loaders.common.fields import Fields
from loaders.disk.layouts import EXTENT, SECTOR, CpmLayout
from loaders.disk.surface import Surface, end_to_end, trouble
from loaders.sentences import Text

RECORD, SLOT, EMPTY, USERS = 128, 32, 0xE5, 16
_SPARE_TRACKS = 1.1
"""Tracks past the fortieth are often used, so block numbers may go a tenth past the layout's."""

Specification = Struct(
    "format" / Byte,
    "sidedness" / Byte,
    "tracks" / Byte,
    "sectors" / Byte,
    "size_code" / Byte,
    "reserved" / Byte,
    "block_code" / Byte,
    "directory_blocks" / Byte,
)
"""This record may open a +3 disk and describe its layout. A disk that is blank there has the usual layout."""
Extent = Struct(
    "user" / Byte,
    "stem" / Bytes(8),
    "suffix" / Bytes(3),
    "number_low" / Byte,
    "last_record_bytes" / Byte,
    "number_high" / Byte,
    "records" / Byte,
    "blocks" / Bytes(16),
)
_DATES = 0x21
"""Under CP/M Plus, every fourth entry may have this user number, and the dates of the three before it."""
_DAY_ZERO = datetime(1977, 12, 31)
"""CP/M Plus stores a date as the number of days after this one."""
_NO_ATTRIBUTES = bytes(range(128)) * 2


class Key(NamedTuple):
    """What tells one file from another."""

    user: int
    name: bytes
    """The eight characters of the name and the three of the extension, each padded with spaces."""


def key_of(slot: bytes) -> Key:
    """Return the user number and name in a directory entry, with spaces for the zeros with which some tools pad it."""
    raw = slot[1:12].translate(_NO_ATTRIBUTES)
    padded = raw[:8].rstrip(b"\0 ").ljust(8) + raw[8:].rstrip(b"\0 ").ljust(3)
    return Key(slot[0], padded if min(padded) >= 32 and padded[0] > 32 else raw)


def _number(extent: Fields) -> int:
    return int(extent.number_high * 32 + extent.number_low % 32)


class FileSystem:
    def __init__(self, surface: Surface, layout: CpmLayout, side: int = 0) -> None:
        """Read the directory under this layout. `side` says which side holds it, if the layout is one-sided."""
        self.surface, self.layout, self.side = surface, layout, side
        directory, self.problem = self.read(0, layout.directory_blocks * layout.block)
        self.slots = [directory[at : at + SLOT] for at in range(0, len(directory), SLOT)]
        self.files: dict[Key, list[Fields]] = defaultdict(list)
        self.odd = 0
        """The number of directory entries that cannot be a file's."""
        for slot in self.slots:
            if slot[0] < USERS and any(slot):
                if self._is_sane(extent := Extent.parse(slot), key := key_of(slot)):
                    self.files[key].append(extent)
                else:
                    self.odd += 1
            elif USERS <= slot[0] != EMPTY and self._is_hidden_file(extent := Extent.parse(slot), key := key_of(slot)):
                self.files[key].append(extent)

    @property
    def exists(self) -> bool:
        return bool(self.files) or (not self.problem and any(slot[0] == EMPTY for slot in self.slots))

    @cached_property
    def dates(self) -> dict[Key, datetime]:
        """When each file that has a date was last changed, or else when it was made."""
        dates = {}
        for index, slot in enumerate(self.slots):
            if index % 4 < 3 and (stamps := self.slots[index | 3])[0] == _DATES:
                for at in (1 + index % 4 * 10, 5 + index % 4 * 10):
                    if day := int.from_bytes(stamps[at : at + 2], "little"):
                        with suppress(ValueError):
                            clock = datetime.strptime(stamps[at + 2 : at + 4].hex(), "%H%M")
                            dates[key_of(slot)] = datetime.combine(_DAY_ZERO + timedelta(day), clock.time())
        return dates

    def places(self, block: int, size: int) -> Iterator[tuple[int, int, int]]:
        """Yield the cylinder, side and ID of each sector that so many bytes take, from the start of a block."""
        layout = self.layout
        for index in range(-(-size // SECTOR)):
            track, number = divmod(block * layout.block // SECTOR + index, layout.sectors)
            cylinder, side = layout.place(track + layout.reserved)
            yield cylinder, side + self.side, layout.first_id + number

    def sector_offsets(self, block: int) -> list[int]:
        """Return where in the image each sector of a block lies, echoes included."""
        places = self.places(block, self.layout.block)
        return [sector.offset for place in places for sector in self.surface.readings(*place)]

    def accounted(self) -> set[int]:
        """Return the offsets of the sectors of the system tracks, the directory, the files and the deleted files."""
        layout = self.layout
        deleted = (slot for slot in self.slots if slot[0] == EMPTY and slot[15] <= 128)
        blocks = {*range(layout.directory_blocks), *self.used_blocks}
        blocks.update(number for slot in deleted for number in self.numbers(slot[16:]))
        offsets = {offset for block in blocks for offset in self.sector_offsets(block)}
        for cylinder, side in map(layout.place, range(layout.reserved)):
            if track := self.surface.tracks.get((cylinder, side + self.side)):
                offsets.update(sector.offset for sector in track.sectors)
        return offsets

    def read(self, block: int, size: int) -> tuple[bytes, str]:
        """Return the first bytes of a block, with zeros for what cannot be read, and the first reason why."""
        sectors = [self.surface.sector(*place) for place in self.places(block, size)]
        return end_to_end(sectors)[:size], next(filter(None, map(trouble, sectors)), "")

    def numbers(self, blocks: bytes) -> list[int]:
        """Return the block numbers in the last 16 bytes of a directory entry."""
        width = self.layout.number_bytes
        return [int.from_bytes(blocks[at : at + width], "little") for at in range(0, 16, width)]

    def _is_sane(self, extent: Fields, key: Key) -> bool:
        layout = self.layout
        inside = all(
            n == 0 or layout.directory_blocks <= n < layout.blocks * _SPARE_TRACKS for n in self.numbers(extent.blocks)
        )
        # CP/M looks at five bits of the extent number. The others are believed where the entry is plainly a file's.
        is_plain = extent.number_low % 32 == 0 and key.name[0] > 32 and min(key.name) >= 32 and self._fits(extent)
        return bool(
            inside and extent.records <= 128 and (extent.number_low < 32 or is_plain) and extent.number_high < 2
        )

    def _is_hidden_file(self, extent: Fields, key: Key) -> bool:
        """Return whether an entry with a user number past 15 is plainly a file, and not a password, label or dates."""
        is_named = key.name[0] > 32 and min(key.name) >= 32
        return bool(is_named and extent.records and self._is_sane(extent, key) and self._fits(extent))

    def _fits(self, extent: Fields) -> bool:
        """Return whether a directory entry has just the blocks that its length takes."""
        size = _number(extent) * EXTENT % self.layout.entry_bytes + extent.records * RECORD
        return bool(sum(map(bool, self.numbers(extent.blocks))) == -(-size // self.layout.block))

    def content(self, extents: Sequence[Fields]) -> tuple[bytes, str]:
        """Return a file's bytes, and the first reason why any are missing."""
        layout, placed, size = self.layout, dict[int, int](), 0
        for extent in sorted(extents, key=_number):
            start = _number(extent) * EXTENT
            first = (start - start % layout.entry_bytes) // layout.block
            placed |= {first + index: block for index, block in enumerate(self.numbers(extent.blocks)) if block}
            spare = -extent.last_record_bytes % RECORD if extent.records and extent.last_record_bytes < RECORD else 0
            size = start + extent.records * RECORD - spare
        parts = [
            self.read(placed[index], min(size - at, layout.block))
            if index in placed
            else (bytes(min(size - at, layout.block)), Text("the directory has no block for its offset {at}", at=at))
            for index, at in enumerate(range(0, size if placed else 0, layout.block))
        ]
        return b"".join(data for data, _ in parts), next((problem for _, problem in parts if problem), "")

    @cached_property
    def used_blocks(self) -> list[int]:
        return sorted({n for extents in self.files.values() for e in extents for n in self.numbers(e.blocks) if n})

    @cached_property
    def sense(self) -> tuple[int, int]:
        """A score for the layout: first by the entries that have the blocks they need, then by what those hold."""
        extents = [extent for key, found in self.files.items() if min(key.name) >= 32 for extent in found]
        fitting = sum(1 if self._fits(extent) else -1 for extent in extents)
        starts = (self.read(block, RECORD) for block in self.used_blocks)
        return fitting, sum(not problem and set(data) != {EMPTY} for data, problem in starts)
