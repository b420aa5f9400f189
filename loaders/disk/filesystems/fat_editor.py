"""Changing a FAT12 file system in place. A handle is the offset of a file's directory entry."""

import time
from collections.abc import Iterator
from itertools import takewhile

from loaders.disk.filesystems.editor import Editor
from loaders.disk.filesystems.fat import (
    DELETED,
    FOLDER,
    LABEL,
    LAST,
    LONG_NAME,
    SLOT,
    UNDELETE_FLAG,
    Slot,
    keeps_undelete_fat,
    sides_of,
)
from loaders.disk.layouts import MSX_720, SECTOR, FatLayout, name_of
from loaders.disk.model import Volume
from loaders.disk.names import split_short
from loaders.errors import ExistsError, LossError, OptionError
from loaders.messages import Remedy

_END, _BAD = 0xFFF, 0xFF7
_YEARS = 1980, 2107
_ROOT = 0
"""This stands for the root directory, in place of a folder's first cluster."""


def _now() -> dict[str, int]:
    now = time.localtime()
    year = min(max(now.tm_year, _YEARS[0]), _YEARS[1]) - _YEARS[0]
    return {
        "date": year << 9 | now.tm_mon << 5 | now.tm_mday,
        "time": now.tm_hour << 11 | now.tm_min << 5 | now.tm_sec // 2,
    }


class FatEditor(Editor):
    def __init__(self, volume: Volume) -> None:
        super().__init__(volume)
        assert isinstance(volume.layout, FatLayout)
        self.layout = layout = volume.layout
        if not volume.is_raw:
            plain = name_of(layout) or name_of(MSX_720)
            raise LossError("an MSX disk is changed only as a plain DSK", remedies=[Remedy("layout", plain)])
        if len(self.content) < layout.sectors * SECTOR:
            raise LossError(
                f"it is damaged: the image ends at sector {len(self.content) // SECTOR} of {layout.sectors}"
            )
        if sides_of(volume.content):
            raise LossError("it is a one-sided disk read on both sides; extract its files, and pack them on a new one")
        size = layout.fat_sectors * SECTOR
        self.starts = [layout.reserved * SECTOR + copy * size for copy in range(layout.fats)]
        self.clusters = range(2, min(layout.clusters.stop, size * 2 // 3, _BAD))
        if keeps_undelete_fat(volume.content):  # MSX-DOS 2 too gives up the deleted files when it next writes.
            self.content[self.starts[-1] : self.starts[-1] + size] = self.content[
                self.starts[0] : self.starts[0] + size
            ]
            self.content[UNDELETE_FLAG] = 0
        # Some tools never write the second copy, and it then stays blank.
        self.starts[1:] = [start for start in self.starts[1:] if any(self.content[start : start + size])]
        if len({bytes(self.content[start : start + self.clusters.stop * 3 // 2]) for start in self.starts}) > 1:
            raise LossError("it is damaged: the two copies of the FAT differ")
        self.folders: dict[int, int] = {}
        """The first cluster of the folder that each entry is in."""
        self._survey()

    def _survey(self) -> None:
        """Note the folder of each entry. Raises `LossError` if a chain has no end or shares a cluster with another."""
        waiting, owned = [_ROOT], set[int]()
        for folder in waiting:
            for at in self._used(folder):
                slot = Slot.parse(self.content[at : at + SLOT])
                if slot.stem[0] != DELETED and not slot.attributes & LABEL and slot.stem.rstrip() not in (b".", b".."):
                    self.folders[at], chain = folder, self._chain(slot.cluster)
                    if not owned.isdisjoint(chain) or (chain and self._link(chain[-1]) < LAST):
                        cause = "shares clusters with another" if owned & set(chain) else "has no end in the FAT"
                        raise LossError(f"it is damaged: the file whose entry is at offset {at} {cause}")
                    owned.update(chain)
                    waiting += chain[:1] if slot.attributes & FOLDER else []

    def _link(self, cluster: int) -> int:
        at = self.starts[0] + cluster * 3 // 2
        return int.from_bytes(self.content[at : at + 2], "little") >> 4 * (cluster & 1) & 0xFFF

    def _set_link(self, cluster: int, link: int) -> None:
        shift = 4 * (cluster & 1)
        for at in (start + cluster * 3 // 2 for start in self.starts):
            word = int.from_bytes(self.content[at : at + 2], "little") & ~(0xFFF << shift) | link << shift
            self.content[at : at + 2] = word.to_bytes(2, "little")

    def _chain(self, cluster: int) -> list[int]:
        chain: dict[int, None] = {}
        while cluster in self.clusters and cluster not in chain:
            chain[cluster] = None
            cluster = self._link(cluster)
        return list(chain)

    def _slots(self, folder: int) -> list[int]:
        layout = self.layout
        if folder == _ROOT:
            return list(range(layout.root, layout.root + layout.root_entries * SLOT, SLOT))
        return [layout.offset(n) + at for n in self._chain(folder) for at in range(0, layout.cluster, SLOT)]

    def _used(self, folder: int) -> Iterator[int]:
        return takewhile(self.content.__getitem__, self._slots(folder))

    def _find(self, folder: int, name: str) -> int | None:
        raw = b"".join(split_short(name.upper()))
        named = (at for at in self._used(folder) if self.content[at : at + 11].upper() == raw)
        return next((at for at in named if not self.content[at + 11] & LABEL), None)

    def _folder_for(self, name: str, folder: int) -> int:
        """Return the folder that the name asks for, or else this one.

        Raises `ExistsError` if the name is taken there.
        """
        *path, last = name.split("/")
        folder = _ROOT if path else folder
        for part in path:
            at = self._find(folder, part) if part.isascii() else None
            if at is None or not self.content[at + 11] & FOLDER:
                raise OptionError(f"{name}: this disk has no folder {part}")
            folder = Slot.parse(self.content[at : at + SLOT]).cluster
        if (at := self._find(folder, last)) is not None:
            if self.content[at + 11] & FOLDER:
                raise LossError(f"there is already a folder named {name}")
            raise ExistsError(f"there is already a file named {name}")
        return folder

    def sector_offsets(self, unit: int) -> list[int]:
        return list(range(self.layout.offset(unit), self.layout.offset(unit + 1), SECTOR))

    def _store(self, name: str, data: bytes) -> int:
        """Write data into free clusters, and return the first of them, or 0 if there is no data."""
        size = self.layout.cluster
        chain = self.allocate(name, len(data), size, (n for n in self.clusters if not self._link(n)))
        for index, (cluster, link) in enumerate(zip(chain, [*chain[1:], _END], strict=False)):
            part, at = data[index * size : (index + 1) * size], self.layout.offset(cluster)
            self.content[at : at + len(part)] = part
            self._set_link(cluster, link)
        return chain[0] if chain else 0

    def _vacant_slot(self, folder: int, name: str) -> int:
        slots = self._slots(folder)
        for at, following in zip(slots, [*slots[1:], None], strict=True):
            if self.content[at] in (0, DELETED):
                if following and not self.content[at]:
                    self.content[following] = 0  # What lies past the directory's end need not be blank.
                return at
        if folder == _ROOT:
            raise LossError(f"the directory is full: its {len(slots)} entries leave none for {name}")
        more = self._store(name, bytes(self.layout.cluster))
        self._set_link(self._chain(folder)[-1], more)
        return self.layout.offset(more)

    def add(self, name: str, data: bytes) -> int:
        at = self._vacant_slot(self._folder_for(name, _ROOT), name)
        stem, suffix = split_short(name.rpartition("/")[2])
        fields = {"stem": stem, "suffix": suffix, "cluster": self._store(name, data), "size": len(data)}
        self.content[at : at + SLOT] = Slot.build(fields | _now())
        return at

    def _drop_long_name(self, handle: int) -> None:
        slots = self._slots(self.folders[handle])
        for at in takewhile(lambda at: self.content[at + 11] == LONG_NAME, reversed(slots[: slots.index(handle)])):
            self.content[at] = DELETED

    def remove(self, handle: int) -> None:
        for cluster in self._chain(Slot.parse(self.content[handle : handle + SLOT]).cluster):
            self._set_link(cluster, 0)
        self._drop_long_name(handle)
        self.content[handle] = DELETED

    def rename(self, handle: int, name: str) -> int:
        if self._folder_for(name, self.folders[handle]) != self.folders[handle]:
            raise OptionError(f"{name}: a file cannot be renamed into another folder")
        self._drop_long_name(handle)
        self.content[handle : handle + 11] = b"".join(split_short(name.rpartition("/")[2]))
        return handle
