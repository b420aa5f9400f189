"""A tape as a disk, a disk as a tape, and each in another speed or layout."""

from collections import deque
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import takewhile

from loaders.authoring.packing import check_baud, packed_disk, packed_tape
from loaders.common.file import File, FileType, Machine
from loaders.common.loss import Ledger
from loaders.conversion.remedies import Conversion, converted
from loaders.disk.filesystems import trdos
from loaders.disk.layouts import TRDOS_LAYOUT, FatLayout, layout_named
from loaders.disk.making import as_trd, in_usual_format
from loaders.errors import LossError
from loaders.images.disk import Disk, described, open_disk
from loaders.images.image import Image
from loaders.images.tape import Tape
from loaders.machines.table import FIRMWARE
from loaders.messages import Remedy, Tell
from loaders.sentences import Text
from loaders.tape.model import Block, BlockList
from loaders.tape.record import Record
from loaders.tape.signal import CLOCK

_WRITTEN = "dsk", "edsk", "msx-dsk"
"""An emulator takes these formats of disk in a file that is named .dsk."""
_RATE_FOR_ANY_SPEED, _TOO_FAST = 44_100, 1.2
"""Under this rate, an MSX loads no tape that is this many times as fast as 2400 baud, however its edges are drawn."""
_LONGEST_PAUSE = 65.535
"""A TZX block can end with no more seconds than this."""


def take_only_files(disk: Disk, ledger: Ledger) -> None:
    """Note what stays behind when a disk's files go elsewhere without it."""
    if loose := disk.volume.loose_sectors:
        what = Text("{data}, is in no file and is left out, though a program may read it", data=described(loose))
        ledger.lose(what, is_fatal=disk.is_mostly_loose)


def _as_they_are(image: Image, chosen: Sequence[int] | None) -> Sequence[File]:
    """Return an image's files, or the chosen ones with any further data that TR-DOS keeps in their sectors."""
    files = image.files
    more = {files[index].name + trdos.MORE for index in chosen or ()}
    return [file for index, file in enumerate(files) if not chosen or index in chosen or file.name in more]


def _moved(image: Image, chosen: Sequence[int] | None, to_disk: bool | None, ledger: Ledger) -> Sequence[File]:
    """Return an image's files, or the chosen ones, with their programs rewritten for a disk or a tape.

    None stands for a TR-DOS disk, for which nothing is rewritten, so that a program which needs that is a loss.
    """
    files, is_tape = image.files, isinstance(image, Tape)
    if not files or image.machine is None:
        return _as_they_are(image, chosen)
    from loaders.conversion.moving import mover  # Only a change of medium pays for importing the tokenisers.

    if to_disk is None:
        mover.check_for_trdos(files, image.machine, chosen or range(len(files)), is_tape, ledger)
        return _as_they_are(image, chosen)
    return mover.moved_files(files, image.machine, chosen or range(len(files)), is_tape, to_disk, ledger)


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
    ledger.change(Text("the files share their blocks with others, so they are written anew, as the machine saves them"))
    return packed_tape([tape.files[index] for index in chosen], tape.machine, None, ledger)


def tape_of(image: Image, baud: int | None, ledger: Ledger, chosen: Sequence[int] | None = None) -> Tape:
    """Return a disk's files on a tape, or a tape as it is or at another speed. `chosen` has the only files to keep."""
    if isinstance(image, Tape):
        tape = _with_only(image, chosen, ledger) if chosen else image
        return tape if baud is None else _at_speed(tape, baud, ledger)
    if not image.files:
        raise LossError(Text("the disk has no files, and its sectors cannot go on a tape"))
    if not chosen and isinstance(image, Disk):
        take_only_files(image, ledger)
    return packed_tape(_moved(image, chosen, False, ledger), image.machine, baud, ledger)


def _is_mark(block: Block) -> bool:
    """Return whether a block takes no time, and so means the same at any speed: a stop, a label or a note."""
    return not (block.duration or block.is_flow_control or block.unplayable)


def _at_speed(tape: Tape, baud: int, ledger: Ledger) -> Tape:
    check_baud(tape.machine, baud)
    assert tape.machine
    firmware, old = FIRMWARE[tape.machine], tape.block_list
    block_list = BlockList(machine=tape.machine, notes=old.notes, report=old.report)

    def is_standard(record: Record) -> bool:
        return record.machine is tape.machine and firmware.is_standard(record)

    cause = Text("it is for a loader with a speed of its own")
    tape.kept_records(is_standard, cause, Text("a tape at another speed"), ledger, Remedy("baud", None))
    starts = [record.start for record in tape.records]
    marks = deque((time, old.blocks[index]) for time, index in old.timeline() if _is_mark(old.blocks[index]))
    for record, following in zip(tape.records, [*starts[1:], old.duration], strict=False):
        while marks and marks[0][0] <= record.data_start:
            block_list.add(marks.popleft()[1])
        if is_standard(record):
            pause = min(max((following - record.end) / CLOCK, 0), _LONGEST_PAUSE)
            block_list.add(firmware.record_block(record, pause, baud))
    for _, block in marks:
        block_list.add(block)
    return Tape(tape.name, "tzx", block_list)


def carried_by(tape: Tape, rate: int, ledger: Ledger) -> Tape:
    """Return an MSX tape at 2400 baud if it is faster than this sample rate can carry, or else the tape as it is."""
    if rate >= _RATE_FOR_ANY_SPEED or tape.machine is not Machine.MSX:
        return tape
    firmware = FIRMWARE[tape.machine]
    baud, fastest = firmware.bauds[1], max((CLOCK / 4 / record.one for record in tape.records), default=0)
    if fastest < _TOO_FAST * baud or tape.unknown_signal or not all(map(firmware.is_standard, tape.records)):
        return tape
    ledger.change(Text("it is slowed to {baud} baud, since {rate:,} Hz cannot carry it faster", baud=baud, rate=rate))
    return _at_speed(tape, baud, ledger)


def _sector_by_sector(disk: Disk, format: str, ledger: Ledger) -> Disk:
    content, lost = (as_trd if format == "TRD" else in_usual_format)(disk.volume)
    if lost:
        what = Text(
            "{data}, is in sectors that a plain {format} cannot hold, and may be a copy protection",
            data=described(lost),
            format=format,
        )
        ledger.lose(what)
    return open_disk(disk.name, content, disk.machine)


def _leave_tape(tape: Tape, ledger: Ledger) -> None:
    """Note the signal that stays behind when a tape's files go on a disk."""
    nameless = {id(each) for item in tape.tape_files if item.file.type is FileType.BLOCK for each in item.records}
    protected = nameless if nameless and tape.protections else set()  # Of other such blocks, packing tells.
    tape.kept_records(lambda record: id(record) not in protected, "", Text("a disk"), ledger)


def _as_it_stands(disk: Disk, layout: str | None, ledger: Ledger) -> Disk | None:
    """Return all of a disk in the format that emulators take, or None if this layout needs a new one."""
    volume = disk.volume
    if layout == TRDOS_LAYOUT:
        return _sector_by_sector(disk, "TRD", ledger) if disk.is_trdos else None
    if layout is not None and layout_named(layout) != volume.layout and layout != disk.layout:
        return None
    if disk.format in _WRITTEN and (layout is None or volume.is_raw or not isinstance(volume.layout, FatLayout)):
        return disk
    return _sector_by_sector(disk, "DSK", ledger) if volume.layout else None


def disk_of(image: Image, layout: str | None, ledger: Ledger, chosen: Sequence[int] | None = None) -> Disk:
    """Return a tape's files on a disk, or a disk as a DSK or in another layout. `chosen` has the only files to keep."""
    if isinstance(image, Disk):
        if not chosen and (whole := _as_it_stands(image, layout, ledger)):
            return whole
        if not image.volume.has_file_system:
            raise LossError(Text("it has no file system, so its sectors cannot go on another kind of disk"))
        if not chosen:
            take_only_files(image, ledger)
        left = Text(
            "only the files of {name} are on the new disk, and not its boot sector, system tracks, folders, "
            "user numbers, attributes and dates",
            name=image.name,
        )
        ledger.change(left)
    elif isinstance(image, Tape):
        if not chosen:
            _leave_tape(image, ledger)
        if image.block_list.has_notes:
            ledger.change(Text("the tape's notes are left out, as a disk has no place for them"))
    is_trdos = isinstance(image, Disk) and image.is_trdos
    if layout == TRDOS_LAYOUT:
        files = _as_they_are(image, chosen) if is_trdos else _moved(image, chosen, None, ledger)
    elif isinstance(image, Disk) and image.volume.layout:
        files = _as_they_are(image, chosen)
        layout = layout or (image.layout if image.volume.layout.machine is image.machine else None)
    else:
        files = _moved(image, chosen, True, ledger)
    return packed_disk(files, image.machine, layout, ledger)


def by_running(image: Image, layout: str | None) -> Conversion[Disk] | None:
    """Return the conversion that moves an image to a disk by running its loader, if it is a tape that can be run."""
    if not isinstance(image, Tape) or image.machine is not Machine.SPECTRUM:
        return None

    def convert(ledger: Ledger, chosen: Sequence[int] | None) -> Disk:
        from loaders.conversion.by_running import restoring_disk  # Only such a tape pays for importing the simulator.

        return restoring_disk(tape_of(image, None, ledger, chosen), layout, ledger)

    return convert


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
    return converted(image, partial(tape_of, image, baud), files, allow_loss, tell)


def as_disk(
    image: Image,
    *,
    layout: str | None = None,
    files: Iterable[str] | None = None,
    allow_loss: bool = False,
    tell: Tell | None = None,
) -> Disk:
    """Return a tape's files on a disk, with its programs rewritten to run from there; or a disk as a DSK.

    A Spectrum's loader that cannot be rewritten is run, if SkoolKit is installed, and the disk restores its memory.
    With another `layout`, or with `files` as for `as_tape`, a disk's files go on a new one.
    """
    return converted(image, partial(disk_of, image, layout), files, allow_loss, tell, by_running(image, layout))
