"""A tape as a disk, a disk as a tape, and each in another speed or layout."""

from collections.abc import Iterable, Sequence
from itertools import takewhile

from loaders.common.choosing import indexes_of
from loaders.common.file import File
from loaders.common.loss import Ledger, Tell, accounted
from loaders.common.report import clock_time, naming
from loaders.disk.layouts import FatLayout, layout_named
from loaders.disk.making import in_usual_format
from loaders.editing.packing import check_baud, packed_disk, packed_tape
from loaders.errors import LoaderError, LossError, OptionError
from loaders.host.names import printable
from loaders.images.disk import Disk, described, open_disk
from loaders.images.image import Image
from loaders.images.tape import Tape
from loaders.machines.table import FIRMWARE
from loaders.tape.model import BlockList
from loaders.tape.signal import CLOCK

_WRITTEN = "dsk", "edsk", "msx-dsk"
"""The formats of disk that a file named .dsk may hold for an emulator."""
_LONGEST_PAUSE = 65.535
"""A TZX block can end with no more seconds than this."""


def take_only_files(disk: Disk, ledger: Ledger) -> None:
    """Note what stays behind when a disk's files go elsewhere without it."""
    if loose := disk.volume.loose_sectors:
        what = f"{described(loose)}, is in no file and is left out, though a program may read it"
        ledger.lose(what, "keep the disk as it is")


def _chosen(image: Image, names: Iterable[str] | None) -> list[int] | None:
    """Return the indexes of the files with these names, in the image's order."""
    if names is None:
        return None
    files, listed = image.files, [names] if isinstance(names, str) else list(names)
    if not listed:
        raise OptionError("no file is named")
    try:
        return sorted({index for name in listed for index in indexes_of(files, name)})
    except LoaderError as error:
        raise LoaderError(printable(f"{image.name}: {error}")) from None


def files_named(image: Image, names: Iterable[str]) -> list[File]:
    """Return the files of an image that have these names, in its own order. `#3` is the third."""
    files = image.files
    return [files[index] for index in _chosen(image, names) or ()]


def _moved(image: Image, chosen: Sequence[int] | None, to_disk: bool, ledger: Ledger) -> Sequence[File]:
    """Return an image's files, or the chosen ones, with their programs rewritten for another kind of medium."""
    files = image.files
    chosen = chosen or range(len(files))
    if not files or image.machine is None:
        return [files[index] for index in chosen]
    from loaders.moving.mover import moved_files  # Only a change of medium pays for importing the tokenisers.

    return moved_files(files, image.machine, chosen, isinstance(image, Tape), to_disk, ledger)


def _with_only(tape: Tape, chosen: Sequence[int], ledger: Ledger) -> Tape:
    """Return the blocks that play these files as they are, with any silence after them. They may play others too."""
    blocks, kept = tape.block_list.blocks, set[int]()
    for index in chosen:
        for record in tape.tape_files[index].records:
            kept.update(span := tape.span(record))
            kept.update(takewhile(lambda n: blocks[n].duration and blocks[n].count <= 2, range(span.stop, len(blocks))))
    picked = Tape(tape.name, tape.format, tape.block_list.pick(kept), tape.machine)
    if [file.data for file in picked.files] == [tape.files[index].data for index in chosen]:
        return picked
    ledger.change("the files share their blocks with others, so they are written anew, as the machine saves them")
    return packed_tape([tape.files[index] for index in chosen], tape.machine, None, ledger)


def tape_of(image: Image, baud: int | None, ledger: Ledger, chosen: Sequence[int] | None = None) -> Tape:
    """Return a disk's files on a tape, or a tape as it is or at another speed. `chosen` has the only files to keep."""
    if isinstance(image, Tape):
        tape = _with_only(image, chosen, ledger) if chosen else image
        return tape if baud is None else _at_speed(tape, baud, ledger)
    assert isinstance(image, Disk)
    if not image.files:
        raise LossError("the disk has no files, and its sectors cannot go on a tape")
    if not chosen:
        take_only_files(image, ledger)
    return packed_tape(_moved(image, chosen, False, ledger), image.machine, baud, ledger)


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


def _sector_by_sector(disk: Disk, ledger: Ledger) -> Disk:
    content, lost = in_usual_format(disk.volume)
    if lost:
        what = f"{described(lost)}, is in sectors that a plain DSK cannot hold, and may be a copy protection"
        ledger.lose(what, "keep the disk as it is")
    return open_disk(disk.name, content, disk.machine)


def disk_of(image: Image, layout: str | None, ledger: Ledger, chosen: Sequence[int] | None = None) -> Disk:
    """Return a tape's files on a disk, or a disk as a DSK or in another layout. `chosen` has the only files to keep."""
    if isinstance(image, Tape):
        if not chosen:
            image.all_records("which a disk cannot hold", "keep it on a tape", ledger)
        if image.block_list.has_notes:
            ledger.change("the tape's notes are left out, as a disk has no place for them")
        return packed_disk(_moved(image, chosen, True, ledger), image.machine, layout, ledger)
    assert isinstance(image, Disk)
    volume, is_dsk = image.volume, image.format in _WRITTEN
    if not chosen and (layout is None or layout_named(layout) == volume.layout or layout == image.layout):
        if is_dsk and (layout is None or volume.is_raw or not isinstance(volume.layout, FatLayout)):
            return image
        if volume.layout:
            return _sector_by_sector(image, ledger)
    if not volume.has_file_system:
        raise LossError(f"it has no file system, so its sectors cannot go in {'another layout' if is_dsk else 'a DSK'}")
    if not chosen:
        take_only_files(image, ledger)
    left = "boot sector, system tracks, folders, user numbers, attributes and dates"
    ledger.change(f"only the files of {image.name} are on the new disk, and not its {left}")
    files = image.files
    if volume.layout is None:  # TR-DOS, whose programs do not run on a +3 as they are.
        return packed_disk(_moved(image, chosen, True, ledger), image.machine, layout, ledger)
    same = image.layout if volume.layout.machine is image.machine else None
    return packed_disk([files[index] for index in chosen or range(len(files))], image.machine, layout or same, ledger)


def as_tape(
    image: Image,
    *,
    baud: int | None = None,
    files: Iterable[str] | None = None,
    allow_loss: bool = False,
    tell: Tell | None = None,
) -> Tape:
    """Return a disk's files on a tape, with its programs rewritten to run from there; or a tape as it is.

    With `baud`, its blocks are written anew at that speed. `files` names the only ones to keep, and `#3` is the third.
    """
    chosen = _chosen(image, files)
    with naming(image.name), accounted(allow_loss, tell) as ledger:
        return tape_of(image, baud, ledger, chosen)


def as_disk(
    image: Image,
    *,
    layout: str | None = None,
    files: Iterable[str] | None = None,
    allow_loss: bool = False,
    tell: Tell | None = None,
) -> Disk:
    """Return a tape's files on a disk, with its programs rewritten to run from there; or a disk as a DSK.

    With another `layout`, or with `files` as for `as_tape`, a disk's files go on a new one.
    """
    chosen = _chosen(image, files)
    with naming(image.name), accounted(allow_loss, tell) as ledger:
        return disk_of(image, layout, ledger, chosen)
