"""A disk with files added, removed or renamed, and every other byte as it was."""

from loaders.common.loss import Ledger
from loaders.disk.filesystems import EDITORS
from loaders.errors import LossError
from loaders.images.disk import Disk, described, open_disk

_BLANK = b"\xe5"


class DiskEditor:
    """An editor that changes a disk's files, which are given by index, and checks the result."""

    def __init__(self, disk: Disk, ledger: Ledger) -> None:
        """Start to edit a disk. Raises `LossError` if it cannot be changed safely."""
        volume = disk.volume
        if disk.is_trdos:
            raise LossError(
                "a TR-DOS disk cannot be changed in place; convert it to a new TRD with only some of its files, "
                "or together with a TRD of the files to add"
            )
        if volume.layout is None:
            raise LossError("it has no file system, and may be copy-protected")
        if disk.faults:
            raise LossError(f"it is damaged or copy-protected: {disk.faults[0]}")
        self.image, self._ledger, self._editor = disk, ledger, EDITORS[type(volume.layout)](volume)
        self._expected = {entry.handle: entry.data for entry in volume.entries}

    def remove(self, index: int) -> None:
        entry = self.image.volume.entries[index]
        self._editor.remove(entry.handle)
        del self._expected[entry.handle]
        if entry.read_only:
            self._ledger.lose(f"{self.image.files[index].name} is marked read-only")

    def rename(self, index: int, name: str) -> None:
        handle = self.image.volume.entries[index].handle
        self._expected[self._editor.rename(handle, name)] = self._expected.pop(handle)

    def add(self, name: str, data: bytes) -> None:
        self._expected[self._editor.add(name, data)] = data

    def result(self) -> tuple[Disk, bytes]:
        """Return the changed disk and its bytes. Raises `LossError` unless it reads back as it should."""
        old, disk = self.image, open_disk(self.image.name, bytes(self._editor.content), self.image.machine)
        if {entry.handle: entry.data for entry in disk.volume.entries} != self._expected or disk.faults:
            raise LossError("its files would not read back as they should")
        if taken := [each for each in old.volume.loose_sectors if not disk.content.startswith(each.data, each.offset)]:
            self._ledger.lose(f"{described(taken)}, is in no file and is written over, though a program may read it")
        disk = _without_orphans(disk, old)
        return disk, disk.content


def _without_orphans(disk: Disk, before: Disk) -> Disk:
    """Return the disk with blanks for the remains of any deleted file whose directory entry has just been reused.

    Nothing could bring that file back, and the next change would take its remains for a program's data.
    """
    content = bytearray(disk.content)
    for sector in disk.volume.loose_sectors:
        if sector.offset in before.volume.accounted:
            content[sector.offset : sector.offset + len(sector.data)] = _BLANK * len(sector.data)
    return disk if content == disk.content else open_disk(disk.name, bytes(content), disk.machine)
