"""A disk with files added, removed or renamed, and every other byte as it was."""

from collections.abc import Iterable, Sequence

from loaders.common.loss import Ledger
from loaders.disk.filesystems import EDITORS
from loaders.errors import LossError
from loaders.images.disk import Disk, described, open_disk

_BLANK = b"\xe5"


def changed_disk(
    disk: Disk,
    ledger: Ledger,
    *,
    removed: Sequence[int] = (),
    renamed: Iterable[tuple[int, str]] = (),
    added: Sequence[tuple[str, bytes]] = (),
) -> Disk:
    """Return the changed disk, or raise `LossError` unless it reads back as it should. Files go by their index."""
    volume = disk.volume
    if volume.layout is None and volume.has_file_system:
        raise LossError("a TR-DOS disk can only be read; convert it to a +3 DSK first")
    if volume.layout is None:
        raise LossError("it has no file system, and may be copy-protected")
    if disk.faults:
        raise LossError(f"it is damaged or copy-protected: {disk.faults[0]}")
    editor = EDITORS[type(volume.layout)](volume)
    expected = {entry.handle: entry.data for entry in volume.entries}
    for index in removed:
        editor.remove(volume.entries[index].handle)
        del expected[volume.entries[index].handle]
    for index, name in renamed:
        handle = volume.entries[index].handle
        expected[editor.rename(handle, name)] = expected.pop(handle)
    for name, data in added:
        expected[editor.add(name, data)] = data
    result = open_disk(disk.name, bytes(editor.content), disk.machine)
    if {entry.handle: entry.data for entry in result.volume.entries} != expected or result.volume.report.faults:
        raise LossError("its files would not read back as they should")
    for index in removed:
        if volume.entries[index].read_only:
            ledger.lose(f"{disk.files[index].name} is marked read-only", "leave it on the disk")
    taken = [
        sector
        for sector in volume.loose_sectors
        if result.content[sector.offset : sector.offset + len(sector.data)] != sector.data
    ]
    if taken:
        what = f"{described(taken)}, is in no file and is written over, though a program may read it"
        ledger.lose(what, "use another disk")
    return _without_orphans(result, disk)


def _without_orphans(disk: Disk, before: Disk) -> Disk:
    """Return the disk with blanks for the remains of any deleted file whose directory entry has just been reused.

    Nothing could bring that file back, and the next change would take its remains for a program's data.
    """
    content = bytearray(disk.content)
    for sector in disk.volume.loose_sectors:
        if sector.offset in before.volume.accounted:
            content[sector.offset : sector.offset + len(sector.data)] = _BLANK * len(sector.data)
    return disk if content == disk.content else open_disk(disk.name, bytes(content), disk.machine)
