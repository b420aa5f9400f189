"""New tapes and disks from files."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from types import MappingProxyType

from loaders.common.file import HEADERLESS, File, FileType, Machine, machine_named, required_machine, unpadded
from loaders.common.loss import Ledger, accounted, summary
from loaders.disk.filesystems import trdos
from loaders.disk.layouts import CPC_DATA, CPC_SYSTEM, DISK_LAYOUTS, TRDOS_LAYOUT, Layout, layout_named
from loaders.disk.making import make_disk
from loaders.disk.model import is_filler
from loaders.disk.names import short_name
from loaders.errors import LossError, OptionError
from loaders.images.disk import Disk, open_disk
from loaders.images.tape import Tape
from loaders.machines.firmware import Firmware
from loaders.machines.table import FIRMWARE
from loaders.messages import Place, Remedy, Tell
from loaders.sentences import Text
from loaders.tape.model import Block

BAUDS: Mapping[Machine, tuple[int, ...]] = MappingProxyType({machine: own.bauds for machine, own in FIRMWARE.items()})
"""The speeds at which each machine's tapes can be written, with the usual one first. The Spectrum has no choice."""
_SMALLEST_PROGRAM = 1024
"""A block of fewer bytes than this is a table of scores or the like, without which a program still runs."""
NEW_DISK = "<new disk>"
_LARGEST_LAYOUTS = {Machine.MSX: "msx-720", Machine.SPECTRUM: "plus3-720", Machine.CPC: "romdos-d1"}
"""These are offered for files that do not fit. Each is the one that most drives and emulators take."""


def check_baud(machine: Machine | None, baud: int | None) -> None:
    """Raise `OptionError` unless the machine can load at this speed."""
    bauds = FIRMWARE[machine].bauds if machine else ()
    if baud is not None and baud not in bauds:
        speeds = (
            f"its speeds are {', '.join(map(str, bauds[:-1]))} and {bauds[-1]} baud"
            if bauds
            else "it has no choice of speed"
        )
        raise OptionError(f"{f'the {machine.full_name}' if machine else 'this tape'} has no {baud} baud: {speeds}")


def renamed(name: str, on_disk: bool) -> Text:
    """Return the words for a file that gets this new name on a disk, or on a tape."""
    return Text("named {name} on the disk", name=name) if on_disk else Text("named {name} on the tape", name=name)


def same_machine(files: Sequence[File], machine: Machine | None) -> Machine:
    """Return the machine that all these files are for, or raise the reason why there is none."""
    machine = required_machine(machine or next((file.machine for file in files if file.machine), None))
    for file in files:
        if file.machine not in (None, machine) and file.type not in HEADERLESS:
            cause = Text("it is for the {own}, and would not load on the {other}", own=file.machine, other=machine)
            raise LossError(cause, place=Place(file=file.name))
    return machine


def _note_surplus(file: File, firmware: Firmware, ledger: Ledger) -> None:
    """Note as lost what a disk's file holds beyond the length in its header, since a program may read on into it."""
    if file.stored is not None and file.type not in HEADERLESS and file.ok is not False:
        surplus = file.stored[len(firmware.to_disk(file)) :]
        if not is_filler(surplus[firmware.disk_padding :].rstrip(b"\0\x1a\xe5")):
            what = Text(
                "it has {count:,} bytes more than its header says, and only a disk holds those", count=len(surplus)
            )
            ledger.lose(what, Place(file=file.name), Remedy("type", "data"))


def tape_blocks(file: File, machine: Machine, baud: int | None, ledger: Ledger) -> list[Block]:
    """Return the blocks that the machine would save for this file, or none if a tape cannot hold it."""
    firmware = FIRMWARE[machine]
    try:
        blocks = firmware.tape_blocks(file, baud)
    except LossError as error:
        ledger.lose(error.text)
        return []
    _note_surplus(file, firmware, ledger)
    if firmware.loads_only_from_disk(file):
        what = Text("it is a picture for video memory, which BASIC loads only from a disk")
        ledger.lose(what, Place(file=file.name), Remedy("type", "screen"))
    if file.type is not FileType.BLOCK and (name := firmware.tape_name(file.name)).upper() != file.name.upper():
        ledger.change(renamed(name, on_disk=False), Place(file=file.name))
    return blocks


def packed_tape(files: Sequence[File], machine: Machine | None, baud: int | None, ledger: Ledger) -> Tape:
    """Return a new tape with those of the files that it can hold."""
    machine = same_machine(files, machine)
    check_baud(machine, baud)
    blocks = [block for file in files for block in tape_blocks(file, machine, baud, ledger)]
    if files and not blocks:
        raise LossError(*summary(ledger.losses))
    return Tape.from_blocks(blocks, machine)


def pack_tape(
    files: Iterable[File],
    machine: Machine | str | None = None,
    *,
    baud: int | None = None,
    allow_loss: bool = False,
    tell: Tell | None = None,
) -> Tape:
    """Return a new tape with these files, as the machine would have saved them, with any lead-in that it needs."""
    with accounted(allow_loss, tell) as ledger:
        return packed_tape(list(files), machine_named(machine), baud, ledger)


def _is_as_stored(file: File, firmware: Firmware) -> bool:
    """Return whether the file's stored bytes still say all that it does."""
    if file.type is FileType.ASCII and file.data == unpadded(file.stored or b""):
        return True
    stored = firmware.from_disk(file.name, file.stored or b"")
    return replace(stored, ok=file.ok) == replace(file, machine=firmware.machine)


def _named(files: Sequence[File], ledger: Ledger) -> list[File]:
    """Return the files that have a header or a name. The others are noted as lost, since a disk cannot load them."""
    named = [file for file in files if file.type is not FileType.BLOCK]
    if count := len(files) - len(named):
        size, kept = (sum(len(file.data) for file in some) for some in (files, named))
        what = Text.plural(
            "a block of {size:,} bytes has no header, so a disk has no way to load it",
            "{count:,} blocks, of {size:,} bytes in all, have no header, so a disk has no way to load them",
            count=count,
            size=size - kept,
        )
        if not named:
            raise LossError(what)
        # Where they are most of a program, the rest is only their loader.
        ledger.lose(what, is_fatal=size - kept > max(kept, _SMALLEST_PROGRAM) and not ledger.fatal)
    return named


def stored_files(files: Sequence[File], machine: Machine, taken: set[str], ledger: Ledger) -> list[tuple[str, bytes]]:
    """Return each file's 8.3 name, which is not among those taken, and its bytes as a disk holds them."""
    files, stored = _named(files, ledger), []
    firmware = FIRMWARE[same_machine(files, machine)]
    for file in files:
        name = short_name(file.name, machine, taken)
        if name != file.name.upper():
            ledger.change(renamed(name, on_disk=True), Place(file=file.name))
        if file.stored is not None and _is_as_stored(file, firmware):
            stored.append((name, file.stored))
        else:
            _note_surplus(file, firmware, ledger)
            stored.append((name, firmware.to_disk(replace(file, name=name))))
    return stored


def new_disk(files: Sequence[File], machine: Machine, layout: Layout | None, ledger: Ledger) -> Disk:
    """Return a new disk with these files, in this layout or else in the machine's usual one."""
    stored = stored_files(files, machine, set(), ledger)
    try:
        return open_disk(NEW_DISK, make_disk(stored, machine, layout), machine)
    except LossError as error:
        with suppress(LossError):
            make_disk(stored, machine, layout_named(_LARGEST_LAYOUTS[machine]))
            error.remedies.append(Remedy("layout", _LARGEST_LAYOUTS[machine]))
        raise


def _trdos_disk(files: Sequence[File], machine: Machine | None, ledger: Ledger) -> Disk:
    if (machine := same_machine(files, machine or Machine.SPECTRUM)) is not Machine.SPECTRUM:
        raise LossError(Text("a TR-DOS disk is for the Spectrum, and this is for the {other}", other=machine.full_name))
    disk = open_disk(NEW_DISK, trdos.make(files), machine)
    held = (file for file in disk.files if not file.name.endswith(trdos.MORE))
    for old, new in zip((file for file in files if not file.name.endswith(trdos.MORE)), held, strict=False):
        if old.name not in (new.name, new.name.rpartition(".")[0]):
            ledger.change(renamed(new.name, on_disk=True), Place(file=old.name))
    return disk


def packed_disk(files: Sequence[File], machine: Machine | None, layout: str | None, ledger: Ledger) -> Disk:
    """Return a new disk with these files, if the machine can read the layout that has this name."""
    files = _named(files, ledger)
    if layout == TRDOS_LAYOUT:
        return _trdos_disk(files, machine, ledger)
    shape = None if layout is None else layout_named(layout)
    told = machine or next((file.machine for file in files if file.machine), shape.machine if shape else None)
    whose = same_machine(files, told)
    if shape and shape.machine is not whose and not (whose is Machine.SPECTRUM and shape in (CPC_DATA, CPC_SYSTEM)):
        own = ", ".join(name for name, owner in DISK_LAYOUTS.items() if owner is whose)
        raise OptionError(f"the {whose.full_name} cannot read a disk in {layout}; its layouts are {own}")
    return new_disk(files, whose, shape, ledger)


def pack_disk(
    files: Iterable[File],
    machine: Machine | str | None = None,
    *,
    layout: str | None = None,
    allow_loss: bool = False,
    tell: Tell | None = None,
) -> Disk:
    """Return a new disk with these files. Names become 8.3, and a file from a disk is stored as it was there.

    `layout` is one of DISK_LAYOUTS, or "trdos". It tells the machine, if nothing else does.
    """
    with accounted(allow_loss, tell) as ledger:
        return packed_disk(list(files), machine_named(machine), layout, ledger)
