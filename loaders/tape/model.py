"""What every tape container is read into, and written from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from loaders import limits
from loaders.common.file import Machine, Report
from loaders.tape.signal import CLOCK, Pause, Segment


@dataclass(frozen=True, eq=False)
class Block:
    kind: str
    segments: tuple[Segment, ...] = ()
    data: bytes | None = None
    """The bytes that it spells out, if it holds bytes."""
    note: str = ""
    offset: int | None = None
    tzx: bytes | None = None
    """The block as TZX has it, where TZX has a block for just this."""
    cut: bool = False
    is_flow_control: bool = False
    """It is a jump, loop, call or the like, which means nothing away from its neighbours."""
    unplayable: bool = False
    """It may hold signal that the library cannot make."""

    @cached_property
    def duration(self) -> float:
        return sum(segment.duration for segment in self.segments)

    @cached_property
    def count(self) -> int:
        return sum(segment.count for segment in self.segments)


def place(number: int, offset: int | None) -> str:
    """How a message names a block. They count from 1."""
    return f"block {number}" + ("" if offset is None else f" at offset {offset}")


@dataclass(eq=False)
class BlockList:
    """A tape's blocks, and the order in which they play."""

    blocks: list[Block] = field(default_factory=list)
    order: Sequence[int] | None = None
    """Indexes into `blocks`; None plays each once."""
    report: Report = field(default_factory=Report)
    notes: list[str] = field(default_factory=list)
    machine: Machine | None = None
    """The machine that the container speaks of, if it does."""
    tzx_version: tuple[int, int] = (1, 20)
    trailer: bytes = b""

    def add(self, block: Block) -> None:
        limits.check(len(self.blocks) + 1, limits.BLOCKS, "blocks")
        self.blocks.append(block)

    def place_of(self, index: int) -> str:
        return place(index + 1, self.blocks[index].offset)

    def fault(self, offset: int, cause: str) -> None:
        """Report damage in the block that is being read."""
        self.report.faults.append(f"{place(len(self.blocks) + 1, offset)}: {cause}")

    def cut_short(self, offset: int, missing: int) -> None:
        if missing:
            self.fault(offset, f"the file ends {missing:,} byte{'s' * (missing > 1)} before the block does")

    @property
    def playing(self) -> Sequence[int]:
        return range(len(self.blocks)) if self.order is None else self.order

    def segments(self) -> Iterator[Segment]:
        return (segment for index in self.playing for segment in self.blocks[index].segments)

    def timeline(self) -> list[tuple[float, int]]:
        """When each block starts playing, with its index."""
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
            if time > limits.SECONDS * CLOCK or count > limits.PULSES:
                where = f"by {self.place_of(index)}"
                limits.check(time / CLOCK, limits.SECONDS, f"seconds of playing time {where}")
                limits.check(count, limits.PULSES, f"pulses {where}")

    def pick(self, indexes: set[int]) -> "BlockList":
        """Only these blocks, with loops and jumps played out."""
        blocks = [
            self.blocks[index] for index in self.playing if index in indexes and not self.blocks[index].is_flow_control
        ]
        block_list = BlockList(blocks, machine=self.machine)
        block_list.report.faults += self.report.faults if any(block.cut for block in blocks) else []
        return block_list


def joined(block_lists: Sequence[BlockList]) -> BlockList:
    """Several tapes end to end, with a second of silence where one would run straight into the next."""
    whole = BlockList(machine=block_lists[0].machine)
    order: list[int] = []
    for block_list in block_lists:
        last = next((segment for segment in reversed(list(whole.segments())) if segment.duration), None)
        if last and not isinstance(last, Pause):
            order.append(len(whole.blocks))
            whole.add(Block("pause", (Pause(CLOCK),)))
        order += (len(whole.blocks) + index for index in block_list.playing)
        for block in block_list.blocks:
            whole.add(replace(block, offset=None))
        whole.notes += block_list.notes
        whole.report.faults += block_list.report.faults
        whole.order = order
    whole.check_length()
    return whole
