"""Several images as one, and some of a tape's blocks as another."""

from collections.abc import Iterable, Sequence

from loaders.authoring.packing import NEW_DISK, new_disk, packed_disk, same_machine, stored_files
from loaders.common.file import Machine
from loaders.common.loss import Ledger, accounted
from loaders.conversion.converting import disk_of, take_only_files, tape_of
from loaders.disk.layouts import TRDOS_LAYOUT
from loaders.errors import ExistsError, LossError, OptionError, naming
from loaders.images.disk import Disk
from loaders.images.disk_changes import DiskEditor
from loaders.images.image import Image
from loaders.images.tape import Tape
from loaders.machines.table import FIRMWARE
from loaders.messages import Tell
from loaders.tape.model import joined


def _without_trdos(disk: Disk, ledger: Ledger) -> Disk:
    """Return a TR-DOS disk moved to a +3's, or any other as it is."""
    with naming(disk.name), ledger.about(disk.name):
        return disk_of(disk, None, ledger) if disk.is_trdos else disk


def _joined_disks(disks: Sequence[Disk], ledger: Ledger) -> Disk:
    """Return the first disk with the others' files added, or else a new one in its layout or in the usual one."""
    if all(disk.is_trdos for disk in disks):
        for disk in disks:
            with ledger.about(disk.name):
                take_only_files(disk, ledger)
        return packed_disk([file for disk in disks for file in disk.files], Machine.SPECTRUM, TRDOS_LAYOUT, ledger)
    disks = [_without_trdos(disk, ledger) for disk in disks]
    first, files = disks[0], [file for disk in disks for file in disk.files]
    machine = same_machine(files, None if files else first.machine)
    for disk in disks[1:]:
        with ledger.about(disk.name):
            take_only_files(disk, ledger)
    added = stored_files(files[len(first.files) :], machine, {file.name.casefold() for file in first.files}, ledger)
    try:
        if first.file_system not in FIRMWARE[machine].file_systems:
            raise LossError(f"it is no disk for the {machine}")
        with ledger.about(first.name):
            editor = DiskEditor(first, ledger)
            for name, data in added:
                editor.add(name, data)
            disk, _ = editor.result()
        disk.name = NEW_DISK
        return disk
    except (LossError, ExistsError) as error:
        cause = f"the files are on a new disk, without the boot sector and dates of {first.name}: {error}"
    with ledger.about(first.name):
        take_only_files(first, ledger)
    try:
        disk = new_disk(files, machine, first.volume.layout if machine is first.machine else None, ledger)
    except LossError:
        disk = new_disk(files, machine, None, ledger)
    ledger.change(f"{cause}. {disk.notes[0]}")
    return disk


def join(images: Iterable[Image], *, allow_loss: bool = False, tell: Tell | None = None) -> Image:
    """Return several images as one: tapes end to end, with any disk's files among them, or all disks' on the first."""
    listed = list(images)
    if not listed:
        raise OptionError("there is nothing to join")
    if len(listed) == 1:
        return listed[0]
    with accounted(allow_loss, tell) as ledger:
        if all(isinstance(image, Disk) and image.volume.has_file_system for image in listed):
            return _joined_disks([image for image in listed if isinstance(image, Disk)], ledger)
        tapes = []
        for image in listed:
            with naming(image.name), ledger.about(image.name):
                tapes.append(tape_of(image, None, ledger))
        name = " + ".join(image.name for image in listed)
        return Tape(name, "tzx", joined([tape.block_list for tape in tapes]), hint=tapes[0].hint)


def pick(image: Image, blocks: Iterable[int]) -> Image:
    """Return the tape without its other blocks. They are numbered from 1, as in `Image.blocks`.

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
        block_list.report.warn("the blocks were picked once each, in the tape's own order")
    return Tape(image.name, image.format, block_list, hint=image.machine)
