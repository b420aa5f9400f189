"""What every file system offers for changing a disk in place."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

from loaders.disk.layouts import SECTOR
from loaders.disk.model import Volume, is_filler
from loaders.errors import LossError


class Editor(ABC):
    """Changes a copy of an image's bytes. Making one raises `LossError` if the disk cannot be changed safely.

    Names are 8.3, after any folder or user number. A handle is an `Entry`'s.
    """

    def __init__(self, volume: Volume) -> None:
        self.content = bytearray(volume.content)
        self._loose = {sector.offset for sector in volume.loose_sectors}

    @abstractmethod
    def add(self, name: str, data: bytes) -> Any:
        """Returns the new file's handle."""

    @abstractmethod
    def remove(self, handle: Any) -> None: ...

    @abstractmethod
    def rename(self, handle: Any, name: str) -> Any:
        """Returns the file's new handle."""

    @abstractmethod
    def sector_offsets(self, unit: int) -> list[int]:
        """Return where in the image each sector of a block or cluster lies."""

    def allocate(self, name: str, size: int, unit_bytes: int, free: Iterable[int]) -> list[int]:
        """Return blocks or clusters for a file: blank ones first, then deleted files', and last any with loose data."""

        def cost(unit: int) -> tuple[bool, bool]:
            offsets = self.sector_offsets(unit)
            is_blank = all(is_filler(bytes(self.content[at : at + SECTOR])) for at in offsets)
            return not self._loose.isdisjoint(offsets), not is_blank

        units, needed = sorted(free, key=cost), -(-size // unit_bytes)
        if needed > len(units):
            taken, left = (f"{count * unit_bytes / 1024:g} KB" for count in (needed, len(units)))
            raise LossError(f"the disk is full: {name} takes {taken}, and {left} are free")
        return sorted(units[:needed])
