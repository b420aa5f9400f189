"""New images from files and from other images."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, islice, takewhile

from loaders.common.file import File, FileType, Machine
from loaders.errors import LossError, OptionError
from loaders.host.names import short_name
from loaders.images.tape import Disk, Image, Tape, clock_time, verdict
from loaders.machines.table import FIRMWARE, READERS, machine_named
from loaders.reading import naming, read
from loaders.tape.decoder import SILENCE, Record, decode
from loaders.tape.model import BlockList, joined
from loaders.tape.signal import CLOCK, MILLISECOND, Pause, Segment, pulses


def _check_baud(machine: Machine | None, baud: int | None) -> None:
    bauds = FIRMWARE[machine].bauds if machine else ()
    if baud is not None and baud not in bauds:
        speeds = f"its speeds are {bauds[0]} and {bauds[1]} baud" if bauds else "it has no choice of speed"
        raise OptionError(
            f"{f'the {FIRMWARE[machine].title}' if machine else 'this tape'} has no {baud} baud: {speeds}"
        )


def _same_machine(files: Sequence[File], machine: Machine | None) -> Machine:
    machine = machine or next((file.machine for file in files if file.machine), None)
    if machine is None:
        raise OptionError("say which machine the files are for: msx, spectrum or cpc")
    for file in files:
        if file.machine not in (None, machine) and file.type not in (FileType.ASCII, FileType.DATA):
            raise LossError(f"{file.name or 'a block'} is for the {file.machine}, and would not load on the {machine}")
    return machine


def pack_tape(files: Iterable[File], machine: Machine | str | None = None, *, baud: int | None = None) -> Image:
    """A new tape with these files, as the machine would have saved them, with any lead-in that it needs."""
    listed = list(files)
    firmware = FIRMWARE[_same_machine(listed, machine_named(machine))]
    _check_baud(firmware.machine, baud)
    block_list = BlockList(machine=firmware.machine)
    for file in listed:
        for block in firmware.tape_blocks(file, baud):
            block_list.add(block)
    block_list.check_length()
    return Tape("<new tape>", "tzx", block_list)


def pack_disk(files: Iterable[File], machine: Machine | str | None = None) -> Image:
    """A new disk with these files. Names become 8.3, and a file that came from a disk is stored as it was there."""
    listed, taken = list(files), set[str]()
    firmware = FIRMWARE[_same_machine(listed, machine_named(machine))]
    stored = []
    for file in listed:
        if file.type is FileType.BLOCK:
            raise LossError(f"a block of {len(file.data):,} bytes has no header, so a disk has no way to load it")
        name = short_name(file.name, taken)
        as_it_was = file.stored is not None and firmware.from_disk(file.name, file.stored) == replace(
            file, machine=firmware.machine
        )
        stored.append(
            (name, file.stored if as_it_was and file.stored is not None else firmware.to_disk(replace(file, name=name)))
        )
    return read(firmware.make_disk(stored), machine=firmware.machine)


def whole_records(tape: Tape, loss: str) -> list[Record]:
    """The tape's records, provided that they are all of its signal."""
    for index, block in enumerate(tape.block_list.blocks):
        if block.unplayable:
            raise LossError(f"{tape.block_list.place_of(index)} is {block.kind}, {loss}")
    if tape.unknown_signal:
        index = tape.block_at(tape.unknown_signal[0] + 1)
        where = f"{tape.block_list.place_of(index)}, at {clock_time(tape.unknown_signal[0] / CLOCK)},"
        raise LossError(f"{where} has a signal of its own kind, {loss}")
    return tape.records


def as_tape(image: Image, baud: int | None = None) -> Tape:
    """A disk's files on a tape, or a tape as it is. With `baud`, its standard blocks are written anew at that speed."""
    if isinstance(image, Disk):
        with naming(image.name):
            if not image.files:
                raise LossError("the disk has no files, and its sectors cannot go on a tape")
            tape = pack_tape(image.files, image.machine, baud=baud)
    else:
        tape = image
    assert isinstance(tape, Tape)
    if baud is None or tape is not image:
        return tape
    _check_baud(tape.machine, baud)
    block_list = BlockList(machine=tape.machine, notes=tape.block_list.notes, report=tape.block_list.report)
    with naming(image.name):
        records = whole_records(tape, "which would be lost at another speed")
        for record, start in zip(
            records, [*(record.start for record in records[1:]), tape.block_list.duration], strict=False
        ):
            own = record.machine is tape.machine and (verdict(record) is not None or record.machine is Machine.MSX)
            if record.machine is None or not own:
                raise LossError(
                    f"the block at {clock_time(record.start / CLOCK)} is for a loader with a speed of its own"
                )
            pause = min(max(round((start - record.end) / MILLISECOND), 0), 0xFFFF)
            block_list.add(FIRMWARE[record.machine].record_block(record, pause, baud))
    return Tape(image.name, "tzx", block_list)


def with_lead_in(tape: Tape, segments: Iterable[Segment] | None = None) -> list[Segment]:
    """The tape's segments, or these of them, after enough silence for its machine to hear the first block.

    The silence that they start with counts. A signal of no known machine is left as it is.
    """
    listed = list(tape.block_list.segments() if segments is None else segments)
    opening = list(islice(pulses(listed), 1))  # `Tape.machine` would decode the whole tape.
    machines = {tape.block_list.machine, tape.hint}
    if not tape.block_list.machine:
        machines.add(next((item.machine for item in decode(opening, READERS) if isinstance(item, Record)), None))
    wanted = max((FIRMWARE[machine].hearing.lead_in for machine in machines if machine), default=0) * CLOCK
    silence = sum(takewhile(lambda length: length > SILENCE, chain.from_iterable(opening)))
    missing = round((wanted - silence) / MILLISECOND)
    return [Pause(missing * MILLISECOND), *listed] if missing > 0 else listed


def as_disk(image: Image) -> Disk:
    """A tape's files on a disk, or a disk as it is."""
    if isinstance(image, Tape):
        with naming(image.name):
            whole_records(image, "which a disk cannot hold")
            image = pack_disk(image.files, image.machine)
    assert isinstance(image, Disk)
    return image


def join(images: Iterable[Image]) -> Image:
    """Several images as one: tapes end to end, with any disk's files among them; or disks' files on a new disk."""
    listed = list(images)
    if not listed:
        raise OptionError("there is nothing to join")
    if len(listed) == 1:
        return listed[0]
    if all(isinstance(image, Disk) and image.volume.has_file_system for image in listed):
        return pack_disk(file for image in listed for file in image.files)
    tapes = [as_tape(image) for image in listed]
    return Tape(
        " + ".join(image.name for image in listed),
        "tzx",
        joined([tape.block_list for tape in tapes]),
        hint=tapes[0].hint,
    )


def pick(image: Image, blocks: Iterable[int]) -> Image:
    """Only these blocks of a tape, numbered from 1 as in `Image.blocks`."""
    if not isinstance(image, Tape):
        raise OptionError(f"{image.name}: blocks can be picked from a tape, and this is a disk")
    indexes = set()
    for number in blocks:
        if not 1 <= number <= len(image.block_list.blocks):
            raise OptionError(f"{image.name}: there is no block {number}; the tape has {len(image.block_list.blocks)}")
        indexes.add(number - 1)
    return Tape(image.name, image.format, image.block_list.pick(indexes), hint=image.machine)
