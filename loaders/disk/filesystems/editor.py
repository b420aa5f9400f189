"""What every file system offers for changing a disk in place."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

from loaders.disk.model import Volume
from loaders.errors import LossError


class Editor(ABC):
    """Changes a copy of an image's bytes. Making one raises `LossError` if the disk cannot be changed safely.

    Names are 8.3, after any folder or user number. A handle is an `Entry`'s.
    """

    def __init__(self, volume: Volume) -> None:
        self.content = bytearray(volume.content)
        self.warnings: list[str] = []

    @abstractmethod
    def add(self, name: str, data: bytes) -> Any:
        """Returns the new file's handle."""

    @abstractmethod
    def remove(self, handle: Any) -> None: ...

    @abstractmethod
    def rename(self, handle: Any, name: str) -> Any:
        """Returns the file's new handle."""

    @abstractmethod
    def holds(self, unit: int) -> bytes:
        """The bytes of a block or cluster."""

    def allocate(self, name: str, size: int, unit_bytes: int, free: Iterable[int], deleted: set[int]) -> list[int]:
        """Blocks or clusters for a file: blank ones first, and then those of deleted files.

        Others come last, with a warning, as a program may read its data from sectors that no file owns.
        """
        costs = {unit: 0 if len(set(self.holds(unit))) == 1 else 1 if unit in deleted else 2 for unit in free}
        needed = -(-size // unit_bytes)
        if needed > len(costs):
            taken, left = (f"{count * unit_bytes / 1024:g} KB" for count in (needed, len(costs)))
            raise LossError(f"the disk is full: {name} takes {taken}, and {left} are free")
        units = sorted(sorted(costs, key=costs.__getitem__)[:needed])
        if lost := sum(costs[unit] == 2 for unit in units):
            self.warnings.append(f"{name} was written over {lost * unit_bytes / 1024:g} KB of data that no file owned")
        return units
