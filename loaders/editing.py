"""New images from files and from other images."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from loaders.common.file import File, FileType, Machine, machine_named
from loaders.common.report import clock_time, naming
from loaders.disk.layouts import CPC_DATA, CPC_SYSTEM, DISK_LAYOUTS, Layout, layout_named
from loaders.disk.making import make_disk
from loaders.errors import ExistsError, LossError, OptionError
from loaders.host.names import short_name
from loaders.images.disk import Disk, open_disk
from loaders.images.disk_changes import changed_disk
from loaders.images.image import Image
from loaders.images.tape import Tape
from loaders.machines.table import FIRMWARE
from loaders.tape.model import BlockList, joined
from loaders.tape.signal import CLOCK

_LONGEST_PAUSE = 65.535
"""Seconds, which is the most that a TZX block can end with."""


def _check_baud(machine: Machine | None, baud: int | None) -> None:
    bauds = FIRMWARE[machine].bauds if machine else ()
    if baud is not None and baud not in bauds:
        speeds = f"its speeds are {bauds[0]} and {bauds[1]} baud" if bauds else "it has no choice of speed"
        raise OptionError(f"{f'the {machine.full_name}' if machine else 'this tape'} has no {baud} baud: {speeds}")


def _same_machine(files: Sequence[File], machine: Machine | None) -> Machine:
    machine = machine or next((file.machine for file in files if file.machine), None)
    if machine is None:
        raise OptionError("say which machine the files are for: msx, spectrum or cpc")
    for file in files:
        if file.machine not in (None, machine) and file.type not in (FileType.ASCII, FileType.DATA):
            raise LossError(f"{file.name or 'a block'} is for the {file.machine}, and would not load on the {machine}")
    return machine


def pack_tape(files: Iterable[File], machine: Machine | str | None = None, *, baud: int | None = None) -> Tape:
    """A new tape with these files, as the machine would have saved them, with any lead-in that it needs."""
    listed = list(files)
    firmware = FIRMWARE[_same_machine(listed, machine_named(machine))]
    _check_baud(firmware.machine, baud)
    return Tape.from_blocks((block for file in listed for block in firmware.tape_blocks(file, baud)), firmware.machine)


def stored_files(files: Sequence[File], machine: Machine, taken: set[str]) -> list[tuple[str, bytes]]:
    """Each file's 8.3 name, which is not among those taken, and its bytes as a disk holds them."""
    firmware, stored = FIRMWARE[_same_machine(files, machine)], []
    for file in files:
        if file.type is FileType.BLOCK:
            raise LossError(f"a block of {len(file.data):,} bytes has no header, so a disk has no way to load it")
        name = short_name(file.name, taken)
        as_it_was = file.stored is not None and firmware.from_disk(file.name, file.stored) == replace(
            file, machine=firmware.machine
        )
        stored.append(
            (name, file.stored if as_it_was and file.stored is not None else firmware.to_disk(replace(file, name=name)))
        )
    return stored


def _new_disk(files: Sequence[File], machine: Machine, layout: Layout | None) -> Disk:
    return open_disk("<new disk>", make_disk(stored_files(files, machine, set()), machine, layout), machine)


def pack_disk(files: Iterable[File], machine: Machine | str | None = None, *, layout: str | None = None) -> Disk:
    """A new disk with these files. Names become 8.3, and a file that came from a disk is stored as it was there.

    `layout` is one of DISK_LAYOUTS. It tells the machine, if nothing else does.
    """
    listed, shape = list(files), None if layout is None else layout_named(layout)
    told = machine_named(machine) or next((file.machine for file in listed if file.machine), shape and shape.machine)
    whose = _same_machine(listed, told or None)
    if shape and shape.machine is not whose and not (whose is Machine.SPECTRUM and shape in (CPC_DATA, CPC_SYSTEM)):
        own = ", ".join(name for name, owner in DISK_LAYOUTS.items() if owner is whose)
        raise OptionError(f"the {whose.full_name} cannot read a disk in {layout}; its layouts are {own}")
    return _new_disk(listed, whose, shape)


def as_tape(image: Image, *, baud: int | None = None) -> Tape:
    """A disk's files on a tape, or a tape as it is. With `baud`, its standard blocks are written anew at that speed."""
    with naming(image.name):
        if not isinstance(image, Tape):
            if not image.files:
                raise LossError("the disk has no files, and its sectors cannot go on a tape")
            return pack_tape(image.files, image.machine, baud=baud)
        return image if baud is None else _at_speed(image, baud)


def _at_speed(tape: Tape, baud: int) -> Tape:
    _check_baud(tape.machine, baud)
    assert tape.machine
    firmware, old = FIRMWARE[tape.machine], tape.block_list
    block_list = BlockList(machine=tape.machine, notes=old.notes, report=old.report)
    records = tape.all_records("which would be lost at another speed")
    for record, following in zip(records, [*(record.start for record in records[1:]), old.duration], strict=False):
        if record.machine is not tape.machine or not firmware.is_standard(record):
            raise LossError(f"the block at {clock_time(record.start / CLOCK)} is for a loader with a speed of its own")
        pause = min(max((following - record.end) / CLOCK, 0), _LONGEST_PAUSE)
        block_list.add(firmware.record_block(record, pause, baud))
    return Tape(tape.name, "tzx", block_list)


def as_disk(image: Image, *, layout: str | None = None) -> Disk:
    """A tape's files on a disk, or a disk as it is. With another `layout`, a disk's files go on a new one."""
    with naming(image.name):
        if isinstance(image, Tape):
            image.all_records("which a disk cannot hold")
            return pack_disk(image.files, image.machine, layout=layout)
        assert isinstance(image, Disk)
        if layout is None or layout_named(layout) == image.volume.layout or layout == image.layout:
            return image
        if not image.volume.has_file_system:
            raise LossError("it has no file system, so its sectors cannot go in another layout")
        disk = pack_disk(image.files, image.machine, layout=layout)
    lost = "boot sector, system tracks, folders, user numbers, attributes and dates"
    disk.report.warnings.append(f"only the files of {image.name} are on the new disk, and not its {lost}")
    return disk


def _joined_disks(disks: Sequence[Disk]) -> Disk:
    """The first with the others' files added. Failing that, a new disk: in its layout, or else in the usual one."""
    first, files = disks[0], [file for disk in disks for file in disk.files]
    machine = _same_machine(files, None if files else first.machine)
    added = stored_files(files[len(first.files) :], machine, {file.name.casefold() for file in first.files})
    try:
        if first.format not in FIRMWARE[machine].disk_formats:
            raise LossError(f"it is no disk for the {machine}")
        disk = changed_disk(first, added=added)
        disk.name = "<new disk>"
        return disk
    except (LossError, ExistsError) as error:
        cause = f"the files are on a new disk, without the boot sector and dates of {first.name}: {error}"
    try:
        disk = _new_disk(files, machine, first.volume.layout if machine is first.machine else None)
    except LossError:
        disk = _new_disk(files, machine, None)
    disk.report.warnings.append(f"{cause}. {disk.notes[0]}")
    return disk


def join(images: Iterable[Image]) -> Image:
    """Several images as one: tapes end to end, with any disk's files among them; or all disks' files on the first."""
    listed = list(images)
    if not listed:
        raise OptionError("there is nothing to join")
    if len(listed) == 1:
        return listed[0]
    if all(isinstance(image, Disk) and image.volume.has_file_system for image in listed):
        return _joined_disks([image for image in listed if isinstance(image, Disk)])
    tapes = [as_tape(image) for image in listed]
    return Tape(
        " + ".join(image.name for image in listed),
        "tzx",
        joined([tape.block_list for tape in tapes]),
        hint=tapes[0].hint,
    )


def pick(image: Image, blocks: Iterable[int]) -> Image:
    """The tape without its other blocks. They are numbered from 1, as in `Image.blocks`.

    What is kept plays as often, and in the order, that it did: `[4, 3, 3]` is the same as `[3, 4]`, and `warnings`
    then says so. `Tape.from_blocks` reorders and repeats.
    """
    if not isinstance(image, Tape):
        raise OptionError(f"{image.name}: blocks can be picked from a tape, and this is a disk")
    numbers = []
    for number in blocks:
        image.block(number)  # It refuses the first that is not there, so an endless range ends.
        numbers.append(number)
    block_list = image.block_list.pick({number - 1 for number in numbers})
    if numbers != sorted(set(numbers)):
        block_list.report.warnings.append("the blocks were picked once each, in the tape's own order")
    return Tape(image.name, image.format, block_list, hint=image.machine)
