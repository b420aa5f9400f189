"""A disk with files added, removed or renamed, and every other byte as it was."""

from collections.abc import Iterable, Sequence

from loaders.disk.filesystems import EDITORS
from loaders.errors import LossError
from loaders.images.disk import Disk, open_disk


def changed_disk(
    disk: Disk,
    *,
    removed: Iterable[int] = (),
    renamed: Iterable[tuple[int, str]] = (),
    added: Sequence[tuple[str, bytes]] = (),
) -> Disk:
    """Files are given by their index in `files`. Raises `LossError` unless the result reads back as it should."""
    volume = disk.volume
    if volume.layout is None:
        raise LossError("it has no file system, and may be copy-protected")
    if disk.faults:
        raise LossError(f"it is damaged or copy-protected: {disk.faults[0]}")
    editor = EDITORS[type(volume.layout)](volume)
    expected = {entry.handle: entry.data for entry in volume.entries}
    for handle in (volume.entries[index].handle for index in removed):
        editor.remove(handle)
        del expected[handle]
    for index, name in renamed:
        handle = volume.entries[index].handle
        expected[editor.rename(handle, name)] = expected.pop(handle)
    for name, data in added:
        expected[editor.add(name, data)] = data
    result = open_disk(disk.name, bytes(editor.content), disk.machine)
    if {entry.handle: entry.data for entry in result.volume.entries} != expected or result.volume.report.faults:
        raise LossError("its files would not read back as they should")
    result.report.warnings += editor.warnings
    return result
