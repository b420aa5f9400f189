"""New tapes and disks from files."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType

from loaders.common.file import File, FileType, Machine, machine_named, unpadded
from loaders.common.loss import Ledger, Tell, accounted
from loaders.disk.layouts import CPC_DATA, CPC_SYSTEM, DISK_LAYOUTS, Layout, layout_named
from loaders.disk.making import make_disk
from loaders.disk.model import is_filler
from loaders.disk.names import short_name
from loaders.errors import LossError, OptionError
from loaders.images.disk import Disk, open_disk
from loaders.images.tape import Tape
from loaders.machines.firmware import Firmware
from loaders.machines.table import FIRMWARE
from loaders.tape.model import Block

BAUDS: Mapping[Machine, tuple[int, ...]] = MappingProxyType({machine: own.bauds for machine, own in FIRMWARE.items()})
"""The speeds at which each machine's tapes can be written, with the usual one first. The Spectrum has no choice."""
_HEADERLESS = FileType.ASCII, FileType.DATA


def check_baud(machine: Machine | None, baud: int | None) -> None:
    """Raise `OptionError` unless the machine can load at this speed."""
    bauds = FIRMWARE[machine].bauds if machine else ()
    if baud is not None and baud not in bauds:
        speeds = f"its speeds are {bauds[0]} and {bauds[1]} baud" if bauds else "it has no choice of speed"
        raise OptionError(f"{f'the {machine.full_name}' if machine else 'this tape'} has no {baud} baud: {speeds}")


def same_machine(files: Sequence[File], machine: Machine | None) -> Machine:
    """Return the machine that all these files are for, or raise the reason why there is none."""
    machine = machine or next((file.machine for file in files if file.machine), None)
    if machine is None:
        raise OptionError("say which machine the files are for: msx, spectrum or cpc")
    for file in files:
        if file.machine not in (None, machine) and file.type not in _HEADERLESS:
            raise LossError(f"{file.name or 'a block'} is for the {file.machine}, and would not load on the {machine}")
    return machine


def _note_surplus(file: File, firmware: Firmware, ledger: Ledger) -> None:
    """A file from a disk may be longer than its header says, and a program may read on into the rest."""
    if file.stored is not None and file.type not in _HEADERLESS and file.ok is not False:
        surplus = file.stored[len(firmware.to_disk(file)) :]
        if not is_filler(surplus[firmware.disk_padding :].rstrip(b"\0\x1a\xe5")):
            what = f"{file.name} has {len(surplus):,} bytes more than its header says, and only a disk holds those"
            ledger.lose(what, "keep it on a disk, or pack it with --type data")


def tape_blocks(file: File, machine: Machine, baud: int | None, ledger: Ledger) -> list[Block]:
    """Return the blocks that the machine would save for this file, or none if a tape cannot hold it."""
    firmware = FIRMWARE[machine]
    try:
        blocks = firmware.tape_blocks(file, baud)
    except LossError as error:
        ledger.lose(str(error), "keep that file on a disk")
        return []
    _note_surplus(file, firmware, ledger)
    if firmware.loads_only_from_disk(file):
        what = f"{file.name} is a picture for video memory, which BASIC loads only from a disk"
        ledger.lose(what, "pack it with --type screen, which makes one that a tape can load")
    if file.type is not FileType.BLOCK and (name := firmware.tape_name(file.name)).upper() != file.name.upper():
        ledger.change(f"{file.name}: named {name} on the tape")
    return blocks


def packed_tape(files: Sequence[File], machine: Machine | None, baud: int | None, ledger: Ledger) -> Tape:
    """Return a new tape with those of the files that it can hold."""
    machine = same_machine(files, machine)
    check_baud(machine, baud)
    blocks = [block for file in files for block in tape_blocks(file, machine, baud, ledger)]
    if files and not blocks:
        raise LossError("; ".join(ledger.named_losses()))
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


def _named(files: Sequence[File]) -> list[File]:
    """Return all but the blocks with no header, which a custom loader may have saved in another machine's way."""
    return [file for file in files if file.type is not FileType.BLOCK]


def stored_files(files: Sequence[File], machine: Machine, taken: set[str], ledger: Ledger) -> list[tuple[str, bytes]]:
    """Return each file's 8.3 name, which is not among those taken, and its bytes as a disk holds them."""
    firmware, stored = FIRMWARE[same_machine(_named(files), machine)], []
    for file in files:
        if file.type is FileType.BLOCK:
            what = f"a block of {len(file.data):,} bytes has no header, so a disk has no way to load it"
            ledger.lose(what, "keep it on a tape")
            continue
        name = short_name(file.name, machine, taken)
        if name != file.name.upper():
            ledger.change(f"{file.name or 'a file with no name'}: named {name} on the disk")
        if file.stored is not None and _is_as_stored(file, firmware):
            stored.append((name, file.stored))
        else:
            _note_surplus(file, firmware, ledger)
            stored.append((name, firmware.to_disk(replace(file, name=name))))
    if files and not stored:
        raise LossError(ledger.named_losses()[-1])
    return stored


def new_disk(files: Sequence[File], machine: Machine, layout: Layout | None, ledger: Ledger) -> Disk:
    """Return a new disk with these files, in this layout or else in the machine's usual one."""
    return open_disk("<new disk>", make_disk(stored_files(files, machine, set(), ledger), machine, layout), machine)


def packed_disk(files: Sequence[File], machine: Machine | None, layout: str | None, ledger: Ledger) -> Disk:
    """Return a new disk with these files, if the machine can read the layout that has this name."""
    shape = None if layout is None else layout_named(layout)
    told = machine or next((file.machine for file in files if file.machine), shape.machine if shape else None)
    whose = same_machine(_named(files), told)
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

    `layout` is one of DISK_LAYOUTS. It tells the machine, if nothing else does.
    """
    with accounted(allow_loss, tell) as ledger:
        return packed_disk(list(files), machine_named(machine), layout, ledger)
