"""What every tape container is read into, and written from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from loaders import limits
from loaders.files import Machine, Report
from loaders.tape.signal import CLOCK, Piece, Rest


@dataclass(frozen=True, eq=False)
class Block:
    kind: str
    pieces: tuple[Piece, ...] = ()
    data: bytes | None = None
    """The bytes that it spells out, if it holds bytes."""
    note: str = ""
    offset: int | None = None
    tzx: bytes | None = None
    """The block as TZX has it, where TZX has a block for just this."""
    cut: bool = False
    steers: bool = False
    """It is a jump, loop, call or the like, which means nothing away from its neighbours."""
    unplayable: bool = False
    """It may hold signal that the library cannot make."""

    @cached_property
    def duration(self) -> float:
        return sum(piece.duration for piece in self.pieces)

    @cached_property
    def count(self) -> int:
        return sum(piece.count for piece in self.pieces)


def place(number: int, offset: int | None) -> str:
    """How a message names a block. They count from 1."""
    return f"block {number}" + ("" if offset is None else f" at offset {offset}")


@dataclass(eq=False)
class Reel:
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

    def pieces(self) -> Iterator[Piece]:
        return (piece for index in self.playing for piece in self.blocks[index].pieces)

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

    def pick(self, indexes: set[int]) -> "Reel":
        """Only these blocks, with loops and jumps played out."""
        blocks = [self.blocks[index] for index in self.playing if index in indexes and not self.blocks[index].steers]
        reel = Reel(blocks, machine=self.machine)
        reel.report.faults += self.report.faults if any(block.cut for block in blocks) else []
        return reel


def joined(reels: Sequence[Reel]) -> Reel:
    """Several tapes end to end, with a second of silence where one would run straight into the next."""
    whole = Reel(machine=reels[0].machine)
    order: list[int] = []
    for reel in reels:
        last = next((piece for piece in reversed(list(whole.pieces())) if piece.duration), None)
        if last and not isinstance(last, Rest):
            order.append(len(whole.blocks))
            whole.add(Block("pause", (Rest(CLOCK),)))
        order += (len(whole.blocks) + index for index in reel.playing)
        for block in reel.blocks:
            whole.add(replace(block, offset=None))
        whole.notes += reel.notes
        whole.report.faults += reel.report.faults
        whole.order = order
    whole.check_length()
    return whole
