"""Recordings as tapes: one at a time, or the best of several copies."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import BinaryIO

import numpy as np

from loaders.audio.demodulate.demodulator import RawSignal, listen
from loaders.audio.demodulate.voting import vote
from loaders.audio.render.pcm import Progress
from loaders.audio.source import open_source
from loaders.common.file import Machine
from loaders.errors import OptionError
from loaders.host.storage import PathLike
from loaders.images.tape import Image, Tape, verdict
from loaders.machines.table import FIRMWARE, READERS
from loaders.reading import read
from loaders.tape.decoder import Record
from loaders.tape.model import Block, BlockList
from loaders.tape.signal import CLOCK, MILLISECOND, Pause

_LONGEST_PAUSE = 0xFFFF


class Recording(Tape):
    """Its blocks are clean ones, made from what was heard. Its times are still those of the recording."""

    is_recording = True

    def __init__(
        self, name: str, format: str, heard: Sequence[Record | RawSignal], duration: float, machine: Machine | None
    ) -> None:
        super().__init__(name, format, BlockList(machine=machine))
        self.heard, self.duration = sorted(heard, key=lambda item: item.start), duration
        self._starts: list[float] = []
        followers = [*(item.start for item in self.heard[1:]), np.inf]
        for item, following in zip(self.heard, followers, strict=False):
            gap = max(min(following, max(duration, item.end + CLOCK / 2)) - item.end, 0)
            pause = min(round(gap / MILLISECOND), _LONGEST_PAUSE)
            if isinstance(item, Record):
                self._add(item.start, FIRMWARE[item.machine or Machine.SPECTRUM].record_block(item, pause, None))
            else:
                self._add(
                    item.start, Block("unknown signal", (item.pulses, *[Pause(pause * MILLISECOND)] * (pause > 0)))
                )

    def _add(self, start: float, block: Block) -> None:
        self._starts.append(start)
        self.block_list.add(block)

    @cached_property
    def _timeline(self) -> list[tuple[float, int]]:
        return [(start, index) for index, start in enumerate(self._starts)]

    @cached_property
    def records(self) -> list[Record]:
        return [item for item in self.heard if isinstance(item, Record)]

    @property
    def unknown_signal(self) -> list[float]:
        """Not clicks; and not the rest of a damaged record, whose loss is already a fault."""
        starts, damaged = [], False
        for item in self.heard:
            if isinstance(item, Record):
                damaged = verdict(item) is False
            elif item.pulses.count >= 128 and not damaged:
                starts.append(item.start)
        return starts

    @property
    def seconds(self) -> float:
        return self.duration / CLOCK


def read_recording(name: str, stream: BinaryIO, machine: Machine | None, progress: Progress | None) -> Image:
    with open_source(stream) as source:
        records, unknown = listen(source, READERS, verdict, progress or (lambda *_: None))
        recording = Recording(name, source.format, [*records, *unknown], source.frames * CLOCK / source.rate, machine)
    recording.block_list.report.faults += [source.fault] if source.fault else []
    if not records:
        cause = (
            "no block of the MSX, Spectrum or CPC can be made out in its signal" if unknown else "it has no tape signal"
        )
        (recording.block_list.report.warnings if unknown else recording.block_list.report.faults).append(
            f"from start to end, {cause}"
        )
    return recording


def _likeness(first: Record, second: Record) -> float:
    """How likely two records are to be copies of one: by their first bytes, and by how long their signal lasts."""
    if first.machine is not second.machine:
        return -1
    size = min(len(first.data), len(second.data), 64)
    same = sum(a == b for a, b in zip(first.data[:size], second.data[:size], strict=True)) / size
    spans = [(record.reach - record.data_start) / record.pilot.pulse for record in (first, second)]
    if verdict(first) and verdict(second) and first.data[:-8] != second.data[:-8]:
        return -1
    return same + min(spans) / max(spans) - 0.9


def _bad_files(groups: Sequence[Sequence[Record]]) -> int:
    records = [max(group, key=lambda record: len(record.data)) for group in groups]
    found = (
        firmware.tape_files([r for r in records if r.machine is machine]) for machine, firmware in FIRMWARE.items()
    )
    return sum(item.file.ok is False for items in found for item in items)


def _aligned(groups: list[list[Record]], records: Sequence[Record]) -> list[list[Record]]:
    """Add one more copy's records to the groups, in order, for the most likeness. Either side may lack some."""
    totals = np.zeros((len(groups) + 1, len(records) + 1))
    for row, group in enumerate(groups, 1):
        likeness = [max(_likeness(member, record) for member in group) for record in records]
        totals[row, 1:] = np.maximum.accumulate(np.maximum(totals[row - 1, 1:], totals[row - 1, :-1] + likeness))

    def merged(theirs_last: bool) -> list[list[Record]]:
        found, row, column = [], len(groups), len(records)
        while row or column:
            theirs = column and totals[row, column] == totals[row, column - 1]
            ours = row and totals[row, column] == totals[row - 1, column]
            if theirs and (theirs_last or not ours):
                found.append([records[column := column - 1]])
            elif ours:
                found.append(groups[row := row - 1])
            else:
                row, column = row - 1, column - 1
                found.append([*groups[row], records[column]])
        return found[::-1]

    # Where each side has a record that the other lacks, the order is the one that makes more whole files.
    return min(map(merged, (True, False)), key=_bad_files)


def _best(copies: Sequence[Record]) -> Record:
    firmware = FIRMWARE[copies[0].machine or Machine.SPECTRUM]
    sound = next((copy for copy in copies if verdict(copy)), None)
    if sound or len(copies) == 1 or all(copy.data == copies[0].data and not copy.broken for copy in copies):
        return sound or copies[0]
    voted = vote(copies, firmware.reader) or max(copies, key=lambda copy: len(copy.data))
    return firmware.mend(voted, copies)


def read_best(
    sources: Iterable[PathLike | bytes], *, machine: Machine | str | None = None, progress: Progress | None = None
) -> Image:
    """One tape from several damaged recordings or images of it.

    Each block comes from a copy where it is whole. Where none is, the copies vote.
    """
    tapes, groups = list[Tape](), list[list[Record]]()
    for source in sources:
        if not isinstance(tape := read(source, machine=machine, progress=progress), Tape):
            raise OptionError(f"{tape.name}: only tapes can be taken as copies, and this is a disk")
        tapes.append(tape)
        groups = _aligned(groups, [record for record in tape.records if record.pilot.pulses])
    if not tapes:
        raise OptionError("there is no copy to read")
    # The pauses, and any signal that is no record, are those of the copy that lacks least.
    guide = max(tapes, key=lambda tape: (len(tape.records), -len(tape.faults)))
    heard: list[Record | RawSignal] = []
    time = 0.0
    for group in groups:
        record, own = _best(group), next((member for member in group if any(member is r for r in guide.records)), None)
        shift = time - record.start
        pilot = record.pilot._replace(start=time)
        heard.append(
            replace(record, pilot=pilot, data_start=record.data_start + shift, end=record.end + shift, fragments=())
        )
        time = record.end + shift
        rest = own.reach if own else np.inf
        following = next(
            (other.start for other in guide.records if other.start > rest - CLOCK / 10 and other is not own), np.inf
        )
        between = (
            [item for item in guide.heard if isinstance(item, RawSignal) and rest < item.start < following]
            if isinstance(guide, Recording)
            else []
        )
        heard += [item._replace(start=time + item.start - rest) for item in between]
        time += max(following - rest, 0) if following < np.inf else (between[-1].end - rest if between else 0) + CLOCK
    best = Recording(", ".join(tape.name for tape in tapes), guide.format, heard, time, guide.block_list.machine)
    if guide.unknown_signal and not isinstance(guide, Recording):
        best.block_list.report.faults.append(f"{guide.name} has signal that is no block, and it was left out")
    best.block_list.report.faults += [] if heard else ["from start to end, no copy has a block that can be made out"]
    return best
