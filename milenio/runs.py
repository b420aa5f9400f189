"""A tape for a real machine, in the stretches between the places where it asks to be stopped."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from loaders import OptionError, Tape


class Run(NamedTuple):
    """A stretch of tape that plays with no stop."""

    tape: Tape
    starts: list[tuple[float, int]]
    """The second at which each block starts, and its index in the whole tape. The first takes in any lead-in."""
    seconds: float

    @classmethod
    def of(cls, whole: Tape, numbers: Sequence[int]) -> "Run":
        blocks = [whole.block(number) for number in numbers]
        tape = Tape.from_blocks(blocks, whole.machine)
        _, *ends = accumulate((block.seconds for block in blocks), initial=tape.lead_in)
        return cls(tape, [(start, number - 1) for start, number in zip([0, *ends], numbers, strict=False)], ends[-1])


def runs_of(tape: Tape, first: int, is_48k: bool) -> list[Run]:
    """Return the tape from the block of that number on, split wherever it asks to be stopped."""
    order = tape.order
    if first not in order:
        raise OptionError(f"{tape.name}: there is no block {first} to play; the tape has {len(tape.blocks)}")
    runs: list[list[int]] = [[]]
    for number in order[order.index(first) :]:
        runs[-1].append(number)
        runs += [[]] if tape.block(number).stops(is_48k=is_48k) else []
    return [Run.of(tape, numbers) for numbers in runs if any(tape.block(number).seconds for number in numbers)]
