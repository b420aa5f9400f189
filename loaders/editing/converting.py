"""A tape as a disk, a disk as a tape, and each in another speed or layout."""

from loaders.common.loss import Ledger, Tell, accounted
from loaders.common.report import clock_time, naming
from loaders.disk.layouts import layout_named
from loaders.editing.packing import check_baud, packed_disk, packed_tape
from loaders.errors import LossError
from loaders.images.disk import Disk, described
from loaders.images.image import Image
from loaders.images.tape import Tape
from loaders.machines.table import FIRMWARE
from loaders.tape.model import BlockList
from loaders.tape.signal import CLOCK

_LONGEST_PAUSE = 65.535
"""A TZX block can end with no more seconds than this."""


def take_only_files(disk: Disk, ledger: Ledger) -> None:
    """Note what stays behind when a disk's files go elsewhere without it."""
    if loose := disk.volume.loose_sectors:
        what = f"{described(loose)}, is in no file and is left out, though a program may read it"
        ledger.lose(what, "keep the disk as it is")


def tape_of(image: Image, baud: int | None, ledger: Ledger) -> Tape:
    """Return a disk's files on a tape, or a tape as it is or at another speed."""
    if isinstance(image, Tape):
        return image if baud is None else _at_speed(image, baud, ledger)
    assert isinstance(image, Disk)
    if not image.files:
        raise LossError("the disk has no files, and its sectors cannot go on a tape")
    take_only_files(image, ledger)
    return packed_tape(image.files, image.machine, baud, ledger)


def _at_speed(tape: Tape, baud: int, ledger: Ledger) -> Tape:
    check_baud(tape.machine, baud)
    assert tape.machine
    firmware, old = FIRMWARE[tape.machine], tape.block_list
    block_list = BlockList(machine=tape.machine, notes=old.notes, report=old.report)
    remedy = "leave the speed as it is"
    records = tape.all_records("which would be lost at another speed", remedy, ledger)
    for record, following in zip(records, [*(record.start for record in records[1:]), old.duration], strict=False):
        if record.machine is tape.machine and firmware.is_standard(record):
            pause = min(max((following - record.end) / CLOCK, 0), _LONGEST_PAUSE)
            block_list.add(firmware.record_block(record, pause, baud))
        else:
            when = clock_time(record.start / CLOCK)
            ledger.lose(f"the block at {when} is for a loader with a speed of its own, and is left out", remedy)
    return Tape(tape.name, "tzx", block_list)


def disk_of(image: Image, layout: str | None, ledger: Ledger) -> Disk:
    """Return a tape's files on a disk, or a disk as it is or with its files in another layout."""
    if isinstance(image, Tape):
        image.all_records("which a disk cannot hold", "keep it on a tape", ledger)
        if image.block_list.has_notes:
            ledger.change("the tape's notes are left out, as a disk has no place for them")
        return packed_disk(image.files, image.machine, layout, ledger)
    assert isinstance(image, Disk)
    if layout is None or layout_named(layout) == image.volume.layout or layout == image.layout:
        return image
    if not image.volume.has_file_system:
        raise LossError("it has no file system, so its sectors cannot go in another layout")
    take_only_files(image, ledger)
    left = "boot sector, system tracks, folders, user numbers, attributes and dates"
    ledger.change(f"only the files of {image.name} are on the new disk, and not its {left}")
    return packed_disk(image.files, image.machine, layout, ledger)


def as_tape(image: Image, *, baud: int | None = None, allow_loss: bool = False, tell: Tell | None = None) -> Tape:
    """Return a disk's files on a tape, or a tape as it is. With `baud`, its blocks are written anew at that speed."""
    with naming(image.name), accounted(allow_loss, tell) as ledger:
        return tape_of(image, baud, ledger)


def as_disk(image: Image, *, layout: str | None = None, allow_loss: bool = False, tell: Tell | None = None) -> Disk:
    """Return a tape's files on a disk, or a disk as it is. With another `layout`, a disk's files go on a new one."""
    with naming(image.name), accounted(allow_loss, tell) as ledger:
        return disk_of(image, layout, ledger)
