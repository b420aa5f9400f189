"""An opened tape or disk: its blocks, its files and what is wrong with it."""

from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from loaders.common.file import File, FileType, Machine
from loaders.disk.model import Track, Volume
from loaders.machines.firmware import TapeFile
from loaders.machines.spectrum.tape import parity
from loaders.machines.table import FIRMWARE, READERS
from loaders.tape import signal
from loaders.tape.decoder import SILENCE, Pilot, Record, Undecoded, decode
from loaders.tape.model import BlockList
from loaders.tape.signal import CLOCK

_SMALLEST_CUSTOM_BLOCK, _TINY_BLOCK = 16, 64


@dataclass(frozen=True, kw_only=True)
class BlockInfo:
    """One block of a tape, or one track of a disk."""

    number: int
    """From 1."""
    kind: str
    offset: int | None = None
    """In the image file."""
    size: int | None = None
    start: float | None = None
    """When it first plays, in seconds."""
    seconds: float | None = None
    ok: bool | None = None
    note: str = ""
    sectors: tuple[int, ...] = ()
    """A track's sector IDs, in the order in which they pass the head."""


class Image(ABC):
    """A tape, a recording or a disk. `read`, `pack_tape` and `pack_disk` make them."""

    def __init__(self, name: str, format: str) -> None:
        self.name = name
        self.format = format

    def __repr__(self) -> str:
        return f"<{self.format} image {self.name!r}>"

    @property
    @abstractmethod
    def machine(self) -> Machine | None: ...

    @property
    @abstractmethod
    def files(self) -> Sequence[File]: ...

    @property
    @abstractmethod
    def blocks(self) -> Sequence[BlockInfo]: ...

    @property
    @abstractmethod
    def seconds(self) -> float | None:
        """The playing time; None for a disk."""

    @property
    @abstractmethod
    def notes(self) -> Sequence[str]: ...

    @property
    @abstractmethod
    def faults(self) -> Sequence[str]:
        """The damage, each with its place and cause. Whatever could be read is still there."""

    @property
    @abstractmethod
    def warnings(self) -> Sequence[str]:
        """Oddities that lose nothing."""


def clock_time(seconds: float) -> str:
    tenths = round(seconds * 10)
    return f"{tenths // 600}:{tenths % 600 / 10:04.1f}"


class Tape(Image):
    is_recording = False

    def __init__(self, name: str, format: str, block_list: BlockList, hint: Machine | None = None) -> None:
        """`hint` counts if the signal names no machine."""
        super().__init__(name, format)
        self.block_list, self.hint = block_list, hint

    @cached_property
    def _timeline(self) -> list[tuple[float, int]]:
        return self.block_list.timeline()

    def block_at(self, time: float) -> int:
        """The index of the block that plays then."""
        return self._timeline[max(bisect_right(self._timeline, (time, len(self.block_list.blocks))) - 1, 0)][1]

    @cached_property
    def _decoded(self) -> tuple[list[Record], list[float]]:
        records, strays = [], []
        for item in decode(signal.pulses(self.block_list.segments()), READERS):
            if isinstance(item, Record) and item.is_garbled and verdict(item) is None:
                strays.append(item.start)
            elif isinstance(item, Record):
                records.append(item)
            elif (time := _first_signal(item)) is not None:
                strays.append(time)
        return records, strays

    @property
    def unknown_signal(self) -> list[float]:
        """When the tape has signal that is part of no record."""
        return self._decoded[1]

    @cached_property
    def records(self) -> list[Record]:
        """From the signal; and where that follows no known scheme, the bytes that the container spells out."""
        return sorted([*self._decoded[0], *self._spelled_out()], key=lambda record: record.data_start)

    def _spelled_out(self) -> Iterator[Record]:
        """The data of blocks in which no record was found. Some loaders' data is split over thousands of them."""
        records, seen = self._decoded[0], set()
        ends = [record.end for record in records]
        runs: list[tuple[float, float, bytearray]] = []
        for start, index in self._timeline:
            block, after = self.block_list.blocks[index], bisect_left(ends, start + 10 * signal.MILLISECOND)
            end = start + block.duration
            if block.data and index not in seen and (after == len(records) or records[after].data_start >= end - 1):
                seen.add(index)
                goes_on = runs and start - runs[-1][1] < 20 * signal.MILLISECOND and len(block.data) < _TINY_BLOCK
                first, _, data = runs.pop() if goes_on else (start, end, bytearray())
                data += block.data
                runs.append((first, end, data))
        for start, end, data in runs:
            if len(data) >= _SMALLEST_CUSTOM_BLOCK:
                yield Record(
                    None if parity(data) else Machine.SPECTRUM, bytes(data), Pilot(start, 1, 0), start, end, 1, 1
                )

    @cached_property
    def machine(self) -> Machine | None:
        """Tapes for the MSX and the CPC may go on in the Spectrum's way, but they never start in it."""
        if self.block_list.machine:
            return self.block_list.machine
        for record in self.records:
            if record.machine and (
                verdict(record) is not None or (record.machine is Machine.MSX and len(record.data) > 15)
            ):
                named = any(
                    found.file.type is not FileType.BLOCK for found in FIRMWARE[record.machine].tape_files([record])
                )
                if named or record.machine is not Machine.SPECTRUM:
                    return record.machine
        return self.hint or next((record.machine for record in self.records if record.machine), None)

    @cached_property
    def found(self) -> list[TapeFile]:
        found = [
            TapeFile(File("", record.data, FileType.BLOCK, machine=self.machine), [record])
            for record in self.records
            if record.machine is None
        ]
        for machine, firmware in FIRMWARE.items():
            for item in firmware.tape_files([record for record in self.records if record.machine is machine]):
                borrowed = machine is not self.machine and item.file.type is FileType.BLOCK and not self.is_recording
                if borrowed and item.file.ok is False:  # A custom loader that borrows a scheme, but not its checksum.
                    item = TapeFile(replace(item.file, data=item.records[0].data, ok=None), item.records)
                found.append(self._minding_cuts(item))
        return sorted(found, key=lambda item: item.records[0].data_start)

    def _minding_cuts(self, item: TapeFile) -> TapeFile:
        """Data is missing from a file in a cut block, even where it has no checksum to say so."""
        if item.file.ok is None and self.block_list.blocks[self.block_at(item.records[-1].data_start)].cut:
            return item._replace(file=replace(item.file, ok=False), problem="its end is missing")
        return item

    @property
    def files(self) -> Sequence[File]:
        return [item.file for item in self.found]

    def _problems(self, damage: bool) -> list[str]:
        problems = []
        for file, records, problem, bad_record in self.found:
            if problem and (file.ok is False) == damage:
                record = bad_record or records[-1]
                where = self.block_list.place_of(self.block_at(record.data_start))
                if self.is_recording or len(self.block_list.blocks) == 1:
                    where += f" at {clock_time(record.start / CLOCK)}"
                problems.append(f"{where}: {file.name or 'a file with no name'}: {problem}")
        return problems

    @property
    def faults(self) -> Sequence[str]:
        return self.block_list.report.faults + self._problems(damage=True)

    @property
    def warnings(self) -> Sequence[str]:
        return self.block_list.report.warnings + self._problems(damage=False)

    @property
    def notes(self) -> Sequence[str]:
        return self.block_list.notes

    @property
    def seconds(self) -> float:
        return self.block_list.duration / CLOCK

    @cached_property
    def blocks(self) -> Sequence[BlockInfo]:
        starts = {index: time / CLOCK for time, index in reversed(self._timeline)}
        verdicts: dict[int, bool | None] = {}
        names: dict[int, str] = {}
        for item in self.found:
            for record in item.records:
                index = self.block_at(record.data_start)
                if item.file.ok is not False:
                    ok: bool | None = verdict(record) or item.file.ok
                else:
                    ok = record is not (item.bad_record or item.records[-1]) and verdict(record)
                verdicts[index] = verdicts.get(index) is not False and ok
                names.setdefault(index, item.file.name)
        return [
            BlockInfo(
                number=index + 1,
                kind=block.kind,
                offset=block.offset,
                size=None if block.data is None else len(block.data),
                start=starts.get(index),
                seconds=block.duration / CLOCK,
                ok=False if block.cut else verdicts.get(index),
                note=block.note or names.get(index, ""),
            )
            for index, block in enumerate(self.block_list.blocks)
        ]


def verdict(record: Record) -> bool | None:
    return FIRMWARE[record.machine].check(record) if record.machine else None


def _first_signal(stray: Undecoded) -> float | None:
    """When stray pulses begin, if they are more than the few edges that surround any silence."""
    short = stray.lengths < SILENCE
    in_a_row = short.tobytes().find(b"\1" * 16)
    return None if in_a_row < 0 else stray.start + float(stray.lengths[:in_a_row].sum())


class Disk(Image):
    def __init__(self, name: str, volume: Volume, content: bytes, machine: Machine | None = None) -> None:
        super().__init__(name, volume.format)
        self.volume, self.content, self._told = volume, content, machine

    @cached_property
    def machine(self) -> Machine:
        """The CPC and the +3 read each other's formats, so the files' headers say more than the layout."""
        if self.volume.machine is Machine.MSX:
            return Machine.MSX
        votes = {
            machine: sum(_has_header(FIRMWARE[machine].from_disk("", entry.data)) for entry in self.volume.entries)
            + (machine is self.volume.machine) / 2
            for machine in (Machine.CPC, Machine.SPECTRUM)
        }
        return self._told if self._told in votes else max(votes, key=votes.__getitem__)

    @cached_property
    def files(self) -> Sequence[File]:
        firmware = FIRMWARE[self.machine]
        files = (firmware.from_disk(firmware.decode(entry.name), entry.data) for entry in self.volume.entries)
        return [
            file if entry.whole else replace(file, ok=False)
            for file, entry in zip(files, self.volume.entries, strict=True)
        ]

    @property
    def faults(self) -> Sequence[str]:
        pairs = zip(self.files, self.volume.entries, strict=True)
        short = [
            f"{file.name}: it is shorter than its header says"
            for file, entry in pairs
            if entry.whole and file.ok is False
        ]
        return self.volume.report.faults + short

    @property
    def warnings(self) -> Sequence[str]:
        return self.volume.report.warnings

    @property
    def notes(self) -> Sequence[str]:
        return self.volume.notes

    @property
    def seconds(self) -> None:
        return None

    @property
    def blocks(self) -> Sequence[BlockInfo]:
        return [_track_info(number, track) for number, track in enumerate(self.volume.tracks, 1)]


def _has_header(file: File) -> bool:
    return file.type not in (FileType.ASCII, FileType.DATA)


def _track_info(number: int, track: Track) -> BlockInfo:
    oddities = [f"{sector.id:02X}h is weak" for sector in track.sectors if sector.copies > 1]
    oddities += [f"{sector.id:02X}h: {sector.flaw}" for sector in track.sectors if sector.flaw]
    return BlockInfo(
        number=number,
        kind=f"track {track.number}, side {track.side}",
        offset=track.offset,
        size=sum(len(sector.data) for sector in track.sectors),
        note="; ".join(oddities) if track.sectors else "unformatted",
        sectors=tuple(sector.id for sector in track.sectors),
    )
