"""Changing a CP/M file system in place."""

import re
from collections.abc import Iterator

from loaders.disk.filesystems.cpm.directory import EMPTY, SLOT, USERS, FileSystem, Key, key_of
from loaders.disk.filesystems.cpm.reading import file_systems
from loaders.disk.filesystems.cpm.writing import entries, padded
from loaders.disk.filesystems.editor import Editor
from loaders.disk.layouts import SECTOR
from loaders.disk.model import OTHER_SIDE, Volume
from loaders.disk.names import split_short
from loaders.disk.surface import is_sound
from loaders.errors import ExistsError, LossError, OptionError

_LABEL, _DATES = 0x20, 0x21
"""In the user's place, these mark CP/M Plus's entries. Every fourth may hold the dates of the three before it."""
_DATE_BYTES = 10

Handle = tuple[int, Key]
"""The side of a file's file system, and its key there."""


def _irregularities(system: FileSystem) -> Iterator[str]:
    """Yield whatever a plain format would not have left. The last tracks may be unformatted, as in many dumps."""
    layout, gap = system.layout, ""
    for (cylinder, side), track in system.surface.tracks.items():
        where = f"track {track.number}, side {side},"
        if layout.sides == 1 and side != system.side:
            continue
        if not track.sectors:
            gap = gap or (f"{where} is unformatted" if cylinder < layout.tracks else "")
            continue
        if gap:
            yield gap
        if sorted(sector.id for sector in track.sectors) != list(layout.ids):
            yield f"{where} has other sectors than those of {layout.name}"
        for sector in track.sectors:
            odd = "it is weak" if sector.copies > 1 else "it is not of 512 bytes" * (len(sector.data) != SECTOR)
            if cause := sector.flaw or odd or sector.oddity:
                yield f"{where} sector {sector.id:02X}h: {cause}"


class CpmEditor(Editor):
    def __init__(self, volume: Volume) -> None:
        super().__init__(volume)
        systems, doubt = file_systems(volume)
        self.systems = {system.side: system for system in systems if system.exists}
        self.system = self.first = next(iter(self.systems.values()))
        """The file system that is being changed, and the one that takes a file unless its name says otherwise."""
        if doubt:
            raise LossError(f"its layout is in doubt: {doubt}")
        for system in self.systems.values():
            if cause := system.problem or next(_irregularities(system), ""):
                raise LossError(f"it is copy-protected or damaged: {cause}")

    def sector_offsets(self, unit: int) -> list[int]:
        return self.system.sector_offsets(unit)

    def _write(self, block: int, data: bytes, start: int = 0) -> None:
        """Write data into a block from its byte `start` on, and into any echo of its sectors too."""
        for index, place in enumerate(self.system.places(block, start + len(data))):
            at = index * SECTOR - start
            if at + SECTOR > 0:
                part = data[max(at, 0) : at + SECTOR]
                for sector in filter(is_sound, self.system.surface.readings(*place)):
                    offset = sector.offset + max(-at, 0)
                    self.content[offset : offset + len(part)] = part

    def _set(self, index: int, slot: bytes) -> None:
        self.system.slots[index] = slot
        self._write(0, slot, index * SLOT)

    def _slots_of(self, key: Key) -> list[int]:
        """Return a file's entries, and that of its password."""
        has_namesake = key._replace(user=key.user + USERS) in self.system.files
        users = (key.user,) if key.user >= USERS or has_namesake else (key.user, key.user + USERS)
        return [n for n, slot in enumerate(self.system.slots) if slot[0] in users and key_of(slot).name == key.name]

    def _free_key(self, name: str, system: FileSystem, user: int) -> Key:
        """Return the key for a name that no file has yet, and turn to `system`, or to the side that the name gives."""
        parts = re.fullmatch(rf"({OTHER_SIDE})?(?:([0-9]|1[0-5])/)?([^/]+)", name, re.IGNORECASE)
        if not parts or (parts[1] and 1 not in self.systems):
            raise OptionError(f"{name}: this disk has no such folder; user numbers go from 0 to 15, as in 1/NAME")
        self.system = self.systems[1] if parts[1] else system
        key = Key(int(parts[2] or user), b"".join(split_short(parts[3])))
        if any(key_of(slot) == key for slot in self.system.slots):
            raise ExistsError(f"there is already a file named {name}")
        return key

    def add(self, name: str, data: bytes) -> Handle:
        key = self._free_key(name, self.first, 0)
        system, layout = self.system, self.system.layout
        used = {n for slot in system.slots if slot[0] not in (EMPTY, _LABEL, _DATES) for n in system.numbers(slot[16:])}
        unused = (n for n in range(layout.directory_blocks, layout.blocks) if n not in used)
        free = (n for n in unused if not system.read(n, layout.block)[1])
        blocks = self.allocate(name, len(data), layout.block, free)
        new = list(entries(key, len(data), blocks, layout))
        # Entries that never were a file's go first, as a deleted file can be brought back.
        vacant = [n for n, slot in enumerate(system.slots) if slot[0] == EMPTY]
        vacant.sort(key=lambda n: system.slots[n][15] != EMPTY)
        if len(new) > len(vacant):
            raise LossError(
                f"the directory is full: {name} takes {len(new)} of its entries, and {len(vacant)} are free"
            )
        for index, slot in zip(sorted(vacant[: len(new)]), new, strict=True):
            self._set(index, slot)
            if (dates := system.slots[index | 3])[0] == _DATES:
                at = 1 + index % 4 * _DATE_BYTES
                self._set(index | 3, dates[:at] + bytes(_DATE_BYTES) + dates[at + _DATE_BYTES :])
        for index, block in enumerate(blocks):
            self._write(block, padded(data[index * layout.block : (index + 1) * layout.block]))
        return system.side, key

    def remove(self, handle: Handle) -> None:
        self.system = self.systems[handle[0]]
        for index in self._slots_of(handle[1]):
            self._set(index, bytes([EMPTY]) + self.system.slots[index][1:])

    def rename(self, handle: Handle, name: str) -> Handle:
        side, old = handle
        key = self._free_key(name, self.systems[side], old.user)
        if self.system.side != side:
            raise OptionError(f"{name}: a file cannot be renamed on to the other side")
        for index in self._slots_of(old):
            slot = self.system.slots[index]
            with_attributes = bytes(letter | was & 0x80 for letter, was in zip(key.name, slot[1:12], strict=True))
            self._set(index, bytes([slot[0] - old.user + key.user]) + with_attributes + slot[12:])
        return side, key
