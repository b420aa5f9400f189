"""What every tape format is read into, and written from."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from loaders import limits
from loaders.common.file import Machine
from loaders.common.loss import Ledger
from loaders.common.report import Report
from loaders.errors import OptionError
from loaders.messages import Place, Remedy
from loaders.sentences import Text
from loaders.tape import signal
from loaders.tape.record import Record
from loaders.tape.signal import CLOCK, MILLISECOND, Lengths, Pause, Pulses, Segment, Stop
from loaders.tape.timing import Timing, rom_timing

_MOST_PILOT_PULSES = 0xFFFF
"""A pilot has at most this many pulses. No format holds more in one block, and no loader needs them."""


def _pause(seconds: float) -> tuple[Pause, ...]:
    if not 0 <= seconds < math.inf:
        raise OptionError(f"a pause is a number of seconds from 0 up, not {seconds}")
    return (Pause(round(seconds * 1000) * MILLISECOND),) if round(seconds * 1000) else ()


@dataclass(frozen=True, eq=False)
class Block:
    """One block of a tape. `from_data` and `from_pulses` make them."""

    kind: str
    segments: tuple[Segment, ...] = field(default=(), repr=False)
    data: bytes | None = field(default=None, repr=False)
    """The bytes that it spells out, if it holds bytes."""
    note: str = ""
    offset: int | None = None
    timing: Timing | None = None
    """How its bytes are played, where that is one of the encodings."""
    stored: object = field(default=None, repr=False)
    """How its format had it, for that format to write back. Nothing else looks inside."""
    cut: bool = False
    is_flow_control: bool = False
    """Whether the block is a jump, loop, call or the like, which means nothing away from its neighbours."""
    unplayable: bool = False
    """Whether the library is unable to play the block."""
    may_have_signal: bool = True
    """This is false for a block of a kind that no specification has, which players pass over."""
    is_label: bool = False
    """Whether its note may name what follows it, as a group's name does."""
    damage: str = ""
    """For a block of a recording, what was heard to be wrong with it."""

    @classmethod
    def from_data(cls, data: bytes, timing: Timing | None = None, *, pause: float = 1, used_bits: int = 8) -> "Block":
        """Return a block that plays these bytes, and then is silent for `pause` seconds.

        With no timing it has the Spectrum ROM's. Nothing is added: flags and checksums are part of `data`.
        """
        data = bytes(data)
        timing = timing or rom_timing(data)
        if used_bits not in range(1 if timing.encoding == "two-pulse" else 8, 9):
            raise OptionError(f"the last byte of a {timing.encoding} block cannot have {used_bits} bits")
        if timing.encoding != "two-pulse":
            kind = Text("kansas-city data")
        elif timing == rom_timing(data) and used_bits == 8:
            kind = Text("standard speed data")
        else:
            kind = Text("turbo speed data")
        return cls(kind, (*timing.segments(data, 8 - used_bits), *_pause(pause)), data, timing=timing)

    @classmethod
    def from_pulses(cls, pulses: ArrayLike, *, pause: float = 0) -> "Block":
        """Return a block of these pulses, in T-states, and then `pause` seconds of silence."""
        lengths = np.array(pulses, np.float64)
        if lengths.ndim != 1 or not (np.isfinite(lengths) & (lengths >= 0)).all():
            raise OptionError("pulses are a row of lengths, each a number from 0 up")
        kind = Text("pulses") if len(lengths) else Text("pause")
        return cls(kind, (*[Pulses(lengths)][: len(lengths)], *_pause(pause)))

    @classmethod
    def from_record(cls, record: Record, pause: float) -> "Block":
        """Return a two-pulse record as a block, with the timing that it was found with."""
        timing = Timing(
            pilot=round(record.pilot.pulse),
            pilot_pulses=min(record.pilot.pulses, _MOST_PILOT_PULSES),
            sync=tuple(map(round, record.sync)),
            zero=round(record.zero),
            one=round(record.one),
        )
        data = record.data + np.packbits(np.array(record.spare, np.uint8)).tobytes()
        return cls.from_data(data, timing, pause=pause, used_bits=len(record.spare) or 8)

    @cached_property
    def duration(self) -> float:
        """The block's playing time, in T-states."""
        return sum(segment.duration for segment in self.segments)

    @cached_property
    def count(self) -> int:
        """The number of pulses in the block."""
        return sum(segment.count for segment in self.segments)

    @property
    def seconds(self) -> float:
        """The block's playing time in seconds, with its pause."""
        return self.duration / CLOCK

    @property
    def pause(self) -> float:
        """The seconds of silence that it ends with."""
        return self.segments[-1].duration / CLOCK if self.segments and isinstance(self.segments[-1], Pause) else 0

    def stops(self, *, is_48k: bool = False) -> bool:
        """Return whether it asks for the deck to be stopped. Some blocks ask that only of a 48K Spectrum."""
        return any(isinstance(segment, Stop) and (is_48k or not segment.only_48k) for segment in self.segments)

    def pulses(self) -> Lengths:
        """Return the time from each of its edges to the next, in T-states, without its closing pause."""
        lengths = signal.joined_pulses(self.segments[: -1 if self.pause else None])
        return lengths[1:] if len(lengths) and not lengths[0] else lengths


@dataclass(eq=False)
class BlockList:
    """A tape's blocks, and the order in which they play."""

    blocks: list[Block] = field(default_factory=list)
    order: Sequence[int] | None = None
    """The indexes of the blocks as they play, or None if each plays once."""
    report: Report = field(default_factory=Report)
    notes: list[str] = field(default_factory=list)
    machine: Machine | None = None
    """The machine that the format speaks of, if it does."""
    stored: object = None
    """Whatever else its format had, for that format to write back."""

    def add(self, block: Block) -> None:
        limits.BLOCKS.check(len(self.blocks) + 1)
        self.blocks.append(block)

    def place_of(self, index: int) -> Place:
        """Return the place of the block with this index."""
        return Place(block=index + 1, offset=self.blocks[index].offset)

    def next_place(self, offset: int) -> Place:
        """Return the place of the block that is being read."""
        return Place(block=len(self.blocks) + 1, offset=offset)

    def fault(self, offset: int, cause: str) -> None:
        """Report damage in the block that is being read."""
        self.report.fault(cause, self.next_place(offset))

    def cut_short(self, offset: int, missing: int) -> None:
        """Report how many bytes of the block that is being read are missing, if any are."""
        if missing:
            cause = Text.plural(
                "the file ends {count:,} byte before the block does",
                "the file ends {count:,} bytes before the block does",
                count=missing,
            )
            self.fault(offset, cause)

    @property
    def playing(self) -> Sequence[int]:
        return range(len(self.blocks)) if self.order is None else self.order

    def segments(self) -> Iterator[Segment]:
        return (segment for index in self.playing for segment in self.blocks[index].segments)

    def timeline(self) -> list[tuple[float, int]]:
        """Return when each block starts playing, with its index."""
        time, starts = 0.0, []
        for index in self.playing:
            starts.append((time, index))
            time += self.blocks[index].duration
        return starts

    @property
    def duration(self) -> float:
        return sum(self.blocks[index].duration for index in self.playing)

    def check_length(self) -> None:
        time, count = 0.0, 0
        for index in self.playing:
            block = self.blocks[index]
            time += block.duration
            count += block.count
            if time > limits.LONGEST_TAPE * CLOCK or count > limits.PULSES:
                limits.PLAYING_TIME.check(time / CLOCK, self.place_of(index))
                limits.PULSES.check(count, self.place_of(index))

    def note_unplayable(self, ledger: Ledger) -> None:
        """Note as lost each block whose signal cannot be played."""
        for index, block in enumerate(self.blocks):
            if block.unplayable and block.may_have_signal:
                cause = Text("it is {kind}, which only TZX can hold", kind=block.kind)
                ledger.lose(cause, self.place_of(index), Remedy("format", "tzx"))

    @property
    def has_notes(self) -> bool:
        """Whether any block is there only for a person to read, such as a title or a message."""
        return any(block.note and not block.segments and not block.is_flow_control for block in self.blocks)

    def pick(self, indexes: set[int]) -> "BlockList":
        """Return a list of only these blocks, in the order in which they play, with loops and jumps played out."""
        blocks = [
            self.blocks[index] for index in self.playing if index in indexes and not self.blocks[index].is_flow_control
        ]
        block_list = BlockList(blocks, machine=self.machine)
        block_list.report.faults += self.report.faults if any(block.cut for block in blocks) else []
        return block_list


class DecodedTape(Protocol):
    """What a format is given to write."""

    block_list: BlockList

    def records_for(self, format: str, cause: Text, fits: Callable[[Record], bool], ledger: Ledger) -> list[Record]:
        """Return those of its records that fit in the format. The others are noted as lost, with this cause."""


_LEAST_GAP = CLOCK / 10
"""A shorter pause at a tape's end only closes its last pulse, and does not part it from the next tape."""


def joined(block_lists: Sequence[BlockList]) -> BlockList:
    """Return several tapes end to end, with a second of silence where one would run straight into the next."""
    whole = BlockList(machine=block_lists[0].machine)
    order: list[int] = []
    for block_list in block_lists:
        ending = [segment for segment in reversed(list(whole.segments())) if segment.duration]
        silence = takewhile(lambda segment: isinstance(segment, Pause), ending)
        if ending and sum(segment.duration for segment in silence) < _LEAST_GAP:
            order.append(len(whole.blocks))
            whole.add(Block(Text("pause"), (Pause(CLOCK),)))
        order += (len(whole.blocks) + index for index in block_list.playing)
        for block in block_list.blocks:
            whole.add(replace(block, offset=None))
        whole.notes += block_list.notes
        whole.report.faults += block_list.report.faults
        whole.order = order
    whole.check_length()
    return whole
