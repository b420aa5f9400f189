"""A tape: its blocks and pulses, and the records and files that they make."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice, pairwise, takewhile
from typing import NamedTuple

from numpy.typing import ArrayLike

from loaders.common.file import File, FileType, Machine, machine_named
from loaders.common.loss import Ledger
from loaders.errors import OptionError
from loaders.images.image import BlockInfo, Image
from loaders.images.small_blocks import with_runs_joined
from loaders.machines.firmware import TapeFile
from loaders.machines.table import FIRMWARE, SCHEMES
from loaders.messages import Message, MessageKind, Place, Remedy, in_order
from loaders.sentences import Text, joined
from loaders.tape import signal
from loaders.tape.decoder import Undecoded, decode
from loaders.tape.formats import tape_format_for
from loaders.tape.model import Block, BlockList
from loaders.tape.protections import protections
from loaders.tape.record import SILENCE, Check, Pilot, Record, is_varied
from loaders.tape.signal import CLOCK, MILLISECOND, Lengths
from loaders.tape.spelled import decode_blocks
from loaders.tape.timing import ROM_DATA, ROM_HEADER

_SMALLEST_CUSTOM_BLOCK = 16
"""Fewer bytes than this, with no pilot, are a loader's sync pattern and no file."""
_LOWEST_PILOT = 1.5
"""No loader's pilot has pulses of so many times the longest that a deck makes of its scheme's."""
FOREIGN_NOTE = "This is not a tape of the MSX, the Spectrum or the CPC."
"""The image of another computer's recording ends with this text."""
_TINY_BLOCK = 64
"""A block of fewer bytes than this may only go on with the data of the last, as in loaders that check every row."""
_TINY_GAP = 20 * MILLISECOND
"""Such a block goes on with the last one's data if it starts this soon, since a loader cannot wait longer."""
_LONGEST_STRAY = 2
"""Lost signal of more seconds than this is taken for a part of a program, and less for a click or a signature."""
_CUT = Text("its end is missing")
_OVERLAP = 10 * MILLISECOND
"""A record's first and last edges may lie this far into the blocks on either side."""
_LEAST_SIGNAL = 16
"""It takes this many pulses in a row to make a signal, since any silence is surrounded by a few edges."""


class _Decoded(NamedTuple):
    records: list[Record]
    unknown: list[float]
    misread: set[int]
    """The indexes of the blocks that state other bytes than a scheme made of their pulses."""


class Tape(Image):
    """A tape image or a recording. `read`, `pack_tape`, `from_blocks` and `from_pulses` make them."""

    is_recording = False
    bare_pulses: BlockList | None = None
    """If its blocks were made of a file of pulses, such as a CSW, those pulses as the file had them."""

    def __init__(self, name: str, format: str, block_list: BlockList, hint: Machine | None = None) -> None:
        """Make a tape of these blocks. `hint` is its machine if the signal names none."""
        super().__init__(name, format, block_list.report)
        self.block_list, self.hint = block_list, hint

    @staticmethod
    def from_blocks(blocks: Iterable[Block], machine: Machine | str | None = None) -> "Tape":
        """Return a new tape that plays these blocks in this order.

        Jumps and loops are left out: `order` has played them.
        """
        block_list = BlockList(machine=machine_named(machine))
        for block in blocks:
            if block.cut:
                block_list.report.fault(_CUT, Place(block=len(block_list.blocks) + 1))
            if not block.is_flow_control:
                block_list.add(block)
        block_list.check_length()
        return Tape("<new tape>", "tzx", block_list)

    @staticmethod
    def from_pulses(pulses: ArrayLike, machine: Machine | str | None = None) -> "Tape":
        """Return a new tape of one block with these pulses, as `pulses` gives them."""
        return Tape.from_blocks([Block.from_pulses(pulses)], machine)

    def block(self, number: int) -> Block:
        """Return the block that `blocks` lists under this number, which counts from 1."""
        if not 1 <= number <= len(self.block_list.blocks):
            raise OptionError(f"{self.name}: there is no block {number}; the tape has {len(self.block_list.blocks)}")
        return self.block_list.blocks[number - 1]

    @property
    def order(self) -> Sequence[int]:
        """The blocks' numbers in the order in which they play, through any jumps, loops and calls."""
        return [index + 1 for index in self.block_list.playing]

    def pulses(self) -> Lengths:
        """Return the time from each edge to the next, in T-states.

        Levels alternate from low, so only the first can be 0.
        """
        return signal.joined_pulses(self.block_list.segments())

    @cached_property
    def lead_in(self) -> float:
        """The seconds of silence that its audio gains at the start, for its machine to hear the first block."""
        opening = list(islice(signal.pulses(self.block_list.segments()), 1))  # `machine` would decode the whole tape.
        machines = {self.block_list.machine, self.hint}
        first = next((block for block in self.block_list.blocks if block.count > 1), None)
        # Decoding is slow to start, and needless if the answer is plain, or could not lengthen the silence.
        if first and first.timing in (ROM_HEADER, ROM_DATA) and not self.block_list.machine:
            machines.add(Machine.SPECTRUM)
        elif not self.block_list.machine and self.hint is not max(FIRMWARE, key=lambda m: FIRMWARE[m].lead_in):
            machines.add(next((item.machine for item in decode(opening, SCHEMES) if isinstance(item, Record)), None))
        wanted = max((FIRMWARE[machine].lead_in for machine in machines if machine), default=0)
        silence = sum(takewhile(lambda length: length > SILENCE, chain.from_iterable(opening)))
        return max(round(wanted - float(silence) / CLOCK, 3), 0)

    @property
    def signal_faults(self) -> Sequence[Message]:
        """Those of `faults` that cost it signal. A checksum that fails in an image is not one: it plays as it was."""
        return self.faults if self.is_recording else self.report.faults

    @cached_property
    def _timeline(self) -> list[tuple[float, int]]:
        return self.block_list.timeline()

    def block_at(self, time: float) -> int:
        """Return the index of the block that plays at this time."""
        return self._timeline[max(bisect_right(self._timeline, (time, len(self.block_list.blocks))) - 1, 0)][1]

    def span(self, record: Record) -> range:
        """Return the indexes of the blocks that play a record."""
        start, end = min(record.start + _OVERLAP, record.data_start), max(record.end - _OVERLAP, record.data_start)
        return range(self.block_at(start), self.block_at(end) + 1)

    @cached_property
    def _decoded(self) -> _Decoded:
        records, unknown, misread = found = _Decoded([], [], set())
        for item in decode_blocks(self.block_list, SCHEMES):
            if isinstance(item, Record) and _is_chance(item):
                unknown.append(item.start)
            elif isinstance(item, Record) and self._is_misread(item):
                misread.add(self.block_at(item.data_start))
            elif isinstance(item, Record):
                records.append(item)
            elif (time := _first_signal(item)) is not None:
                unknown.append(time)
        return found

    def _is_misread(self, record: Record) -> bool:
        """Return whether a record has no check to speak for it, and lies in one block that states other bytes."""
        is_weak = record.scheme and (record.scheme.strength is Check.XOR or record.ok is None) and not record.stop_bits
        if not is_weak or record.ok or record.header or len(span := self.span(record)) > 1:
            return False
        stated = self.block_list.blocks[span.start].data
        return stated is not None and record.data not in stated and stated not in record.data

    @property
    def unknown_signal(self) -> list[float]:
        """The times at which signal starts that is part of no record."""
        return self._decoded.unknown

    @cached_property
    def records(self) -> list[Record]:
        """The records in its signal and, where that follows no known scheme, the bytes that its blocks spell out."""
        return sorted([*self._decoded.records, *self._spelled_out()], key=lambda record: record.data_start)

    def _spelled_out(self) -> Iterator[Record]:
        """Yield the data of blocks in which no record was found. Some loaders' data is split over thousands of them."""
        records, seen = self._decoded.records, set()
        ends = [record.end for record in records]
        runs: list[tuple[float, float, bytearray]] = []
        for (start, index), (until, _) in pairwise([*self._timeline, (float("inf"), 0)]):
            block, after = self.block_list.blocks[index], bisect_left(ends, start + _OVERLAP)
            end = start + block.duration
            is_free = after == len(records) or records[after].data_start >= until - 1
            is_pilot = after < len(records) and start > records[after].start - _OVERLAP and _is_a_tone(block.data)
            if block.data and index not in seen and is_free and not is_pilot:
                seen.add(index)
                goes_on = (
                    index not in self._decoded.misread
                    and runs
                    and start - runs[-1][1] < _TINY_GAP
                    and len(block.data) < _TINY_BLOCK
                )
                first, _, data = runs.pop() if goes_on else (start, end, bytearray())
                data += block.data
                runs.append((first, end, data))
        for start, end, data in runs:
            if len(data) >= _SMALLEST_CUSTOM_BLOCK or self.block_at(start + 1) in self._decoded.misread:
                scheme = next((known.scheme for known in FIRMWARE.values() if known.vouches_for(bytes(data))), None)
                yield Record(scheme, bytes(data), Pilot(start, 1, 0), start, end, 1, 1)

    @cached_property
    def protections(self) -> list[str]:
        """The names of the protected loaders that it uses."""
        return protections(self.block_list.segments())

    def place_at(self, time: float, start: float) -> Place:
        """Return the place of the block that plays at one time, in a record or a signal that starts at another."""
        return Place(block=self.block_at(time) + 1, seconds=start / CLOCK)

    def kept_records(
        self, fits: Callable[[Record], bool], cause: str, holder: str, ledger: Ledger, *remedies: Remedy
    ) -> list[Record]:
        """Return those of its records that fit in a holder, such as "a TAP". All other signal is noted as lost.

        `cause` says why a record does not fit, unless the tape's protection has a name.
        """
        for index, block in enumerate(self.block_list.blocks):
            if block.unplayable:
                what = Text("it is {kind}, which {holder} cannot hold", kind=block.kind, holder=holder)
                ledger.lose(what, self.block_list.place_of(index), *remedies)
        kept, others = list[Record](), list[Record]()
        for record in self.records:
            (kept if fits(record) else others).append(record)
        unknown = Text("it is signal of no known kind, which {holder} cannot hold", holder=holder)
        lost: list[tuple[Place, str]] = [(self.place_at(time + 1, time), unknown) for time in self.unknown_signal]
        lost += [(self.place_at(record.data_start, record.start), cause) for record in others]
        if not lost:
            return kept
        blocks = {self.block_list.blocks[self.block_at(time + 1)] for time in self.unknown_signal}
        seconds = sum(block.seconds - block.pause for block in blocks)
        seconds += sum(record.end - record.data_start for record in others) / CLOCK
        named = self.protections and Text(
            "it uses {name}, a protected loader, which {holder} cannot hold", name=self.protections[0], holder=holder
        )
        for _, (place, why) in sorted({place.block or 0: (place, what) for place, what in reversed(lost)}.items()):
            ledger.lose(named or why, place, *remedies, is_fatal=bool(named) or seconds > _LONGEST_STRAY)
        return kept

    def records_for(self, format: str, cause: Text, fits: Callable[[Record], bool], ledger: Ledger) -> list[Record]:
        """Return those of its records that fit in the format. The others are noted as lost, with this cause."""
        holder = Text("a {format}", format=format)
        return self.kept_records(fits, cause, holder, ledger, Remedy("format", tape_format_for(self.machine)))

    @cached_property
    def machine(self) -> Machine | None:
        """The machine that its format names, or else a record that only one would have, or else its extension."""
        if self.block_list.machine:
            return self.block_list.machine
        for record in self.records:
            if record.machine and FIRMWARE[record.machine].identifies(record):
                return record.machine
        if FOREIGN_NOTE in self.notes:
            return None
        checked = (r for r in self.records if r.machine and (FIRMWARE[r.machine].could_have_saved(r) or _is_vouched(r)))
        own = (record.machine for record in checked)
        return self.hint or next(own, None)

    @cached_property
    def tape_files(self) -> list[TapeFile]:
        found = [
            TapeFile(File("", record.data, FileType.BLOCK, machine=self.machine), [record])
            for record in self.records
            if record.machine is None
        ]
        for machine, firmware in FIRMWARE.items():
            for item in firmware.tape_files([record for record in self.records if record.machine is machine]):
                if self.machine is None:
                    item = item._replace(file=replace(item.file, machine=None))
                borrowed = machine is not self.machine and item.file.type is FileType.BLOCK
                if borrowed and item.file.ok is False:  # A custom loader that borrows a scheme, but not its checksum.
                    item = TapeFile(replace(item.file, data=item.records[0].data, ok=None), item.records)
                found.append(self._marked_if_cut(item))
        found.sort(key=lambda item: item.records[0].data_start)
        return list(map(self._marked_if_damaged, with_runs_joined(found)))

    def _marked_if_damaged(self, item: TapeFile) -> TapeFile:
        """Return the file as damaged if any of its blocks was heard to be."""
        for record in item.records:
            if damage := self.block_list.blocks[self.block_at(record.data_start)].damage:
                problem = joined([item.problem, damage], "; ") if item.file.ok is False else damage
                return TapeFile(replace(item.file, ok=False), item.records, problem, record)
        return item

    def _marked_if_cut(self, item: TapeFile) -> TapeFile:
        """Return the file as damaged if its block is cut, even where it has no checksum to say so."""
        if item.file.ok is None and self.block_list.blocks[self.block_at(item.records[-1].data_start)].cut:
            return item._replace(file=replace(item.file, ok=False), problem=_CUT)
        return item

    @property
    def files(self) -> Sequence[File]:
        return [item.file for item in self.tape_files]

    def _problems(self, kind: MessageKind) -> Iterator[Message]:
        """Yield the damage in its files, or else the notes about them."""
        for file, records, problem, bad_record in self.tape_files:
            if problem and (file.ok is False) == (kind is MessageKind.DAMAGE):
                record = bad_record or records[-1]
                place = self.block_list.place_of(self.block_at(record.data_start))._replace(file=file.name)
                is_timed = self.is_recording or len(self.block_list.blocks) == 1
                yield Message(kind, problem, place._replace(seconds=record.start / CLOCK if is_timed else None))

    @property
    def faults(self) -> Sequence[Message]:
        return in_order([*self.report.faults, *self._problems(MessageKind.DAMAGE)])

    @property
    def warnings(self) -> Sequence[Message]:
        return in_order([*self.report.warnings, *self._problems(MessageKind.NOTE)])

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
        contents: dict[int, str] = {}
        for item in self.tape_files:
            content = _content_of(item.file)
            for record in item.records:
                index = self.block_at(record.data_start)
                if item.file.ok is not False:
                    ok: bool | None = record.ok or item.file.ok
                else:
                    ok = record is not (item.bad_record or item.records[-1]) and record.ok
                verdicts[index] = verdicts.get(index) is not False and ok
                names.setdefault(index, item.file.name)
                is_header = item.file.type is not FileType.BLOCK and record.scheme and record.scheme.header(record)
                if index not in contents or not is_header:
                    contents[index] = Text("header") if is_header else content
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
                holds=contents.get(index, ""),
            )
            for index, block in enumerate(self.block_list.blocks)
        ]


def _is_chance(record: Record) -> bool:
    """Return whether a record is a tone, a tune or some other encoding, which only passed for a scheme's bits."""
    assert record.scheme
    if record.is_garbled and record.ok is None:
        return True
    is_led = record.header or FIRMWARE[record.scheme.machine].could_have_saved(record)
    is_too_low = record.pilot.pulse > _LOWEST_PILOT * record.scheme.pilot_range[1]
    return not is_led and is_too_low


def _content_of(file: File) -> Text:
    """Return the word for what a file holds."""
    if file.is_program:
        return Text("program")
    if file.machine and file.type in (FileType.CODE, FileType.BLOCK):
        firmware = FIRMWARE[file.machine]
        is_plain = file.load in (None, 0, firmware.screen.ADDRESS) and firmware.screen.from_file(file)
        if is_plain or firmware.shows_itself(file):
            return Text("picture")
    return {FileType.CODE: Text("code"), FileType.ASCII: Text("text")}.get(file.type, Text("data"))


def _is_vouched(record: Record) -> bool:
    """Return whether a record's check holds for a reason. A pattern's XOR is 0 as often as not."""
    return bool(record.ok and is_varied(record.data) and not record.is_garbled)


def _is_a_tone(data: bytes | None) -> bool:
    """Return whether most of its bytes are of one kind of bit, as when noise makes data of a pilot."""
    return bool(data and 2 * (data.count(0) + data.count(0xFF)) >= len(data))


def _first_signal(undecoded: Undecoded) -> float | None:
    """Return when the signal among these pulses begins, or None if they are only silence."""
    short = undecoded.lengths < SILENCE
    in_a_row = short.tobytes().find(b"\1" * _LEAST_SIGNAL)
    return None if in_a_row < 0 else undecoded.start + float(undecoded.lengths[:in_a_row].sum())
