"""A tape's parts. One runs from a stop, a label or a new program to the next, and every block is in one."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile
from typing import NamedTuple, cast

from loaders.common.file import FileType
from loaders.conversion.joining import pick
from loaders.conversion.moving.programs import first_files
from loaders.images.image import BlockInfo
from loaders.images.tape import Tape
from loaders.tape.model import Block
from loaders.tape.signal import CLOCK

_LONGEST_LABEL = 40
"""A longer text is a description, and names nothing."""
_CREDIT = re.compile(r"created|converted|downloaded|dumped|ripped|tzxed|www\.|https?:|@", re.IGNORECASE)
"""Many tools and archives sign a tape in the kind of block that also holds its labels."""


@dataclass(frozen=True, kw_only=True)
class Part:
    """A stretch of a tape, such as a program or a level."""

    name: str
    """The tape's own label for it, or else its first file's name. It is empty if there is neither."""
    start: float
    seconds: float
    blocks: Sequence[BlockInfo]
    """In the order in which they play, each with the time at which it plays here."""
    is_program: bool
    """Whether a program starts with it. If not, it is more of the last one."""
    stop: Block | None
    """The block that asks for the deck to be stopped before it."""

    def waits(self, *, is_48k: bool = False) -> bool:
        """Return whether the tape stops before it. Some tapes ask that only of a 48K Spectrum."""
        return bool(self.stop and self.stop.stops(is_48k=is_48k))


def has_signal(block: Block) -> bool:
    """Return whether a block plays more than a silence."""
    return block.count > 1


def _label(block: Block) -> str:
    words = " ".join(block.note.split()) if block.is_label else ""
    return words if len(words) <= _LONGEST_LABEL and not _CREDIT.search(words) else ""


def _program_starts(tape: Tape) -> Collection[int]:
    """Return the indexes of the files with which a program starts."""
    files = tape.files
    return range(len(files[:1])) if all(file.type is FileType.BLOCK for file in files[1:]) else first_files(files)


def _cuts(blocks: Sequence[Block], programs: Collection[int]) -> Iterator[int]:
    """Yield the place among these blocks at which each part starts. Each part has some signal."""
    yield 0
    cut, has_begun = None, False
    for place, block in enumerate(blocks):
        if has_signal(block):
            if has_begun and (cut or place in programs):
                yield cut or place
            cut, has_begun = None, True
        if block.stops(is_48k=True) and not any(map(_label, blocks[cut or place : place])):
            cut = place + 1
        elif not cut and _label(block):
            cut = place


def parts_of(tape: Tape) -> list[Part]:
    """Return a tape's parts, in order. A tape with no blocks has none."""
    timeline = tape.block_list.timeline()
    blocks, infos = [tape.block_list.blocks[index] for _, index in timeline], tape.blocks
    firsts = [tape.span(item.records[0]).start for item in tape.tape_files]
    first_place = {index: place for place, (_, index) in reversed(list(enumerate(timeline)))}
    programs = {first_place[firsts[index]] for index in _program_starts(tape)}
    names = {first_place[first]: file.name for first, file in zip(firsts[::-1], tape.files[::-1], strict=True)}
    times = [*(time / CLOCK for time, _ in timeline), tape.seconds]
    parts: list[Part] = []
    for first, end in pairwise([*_cuts(blocks, programs), len(blocks)] if blocks else []):
        opening = list(takewhile(lambda block: not has_signal(block), blocks[first:end]))
        closing = list(takewhile(lambda block: not has_signal(block), (blocks[n] for n in range(first - 1, -1, -1))))
        stops = [each for each in (*blocks[max(first - 1, 0) : first], *closing, *opening) if each.stops(is_48k=True)]
        called = [*map(_label, reversed(opening)), *(names.get(place, "") for place in range(first, end))]
        own = ((infos[timeline[place][1]], times[place]) for place in range(first, end))
        part = Part(
            name=next(filter(str.strip, called), "").strip(),
            start=times[first],
            seconds=times[end] - times[first],
            blocks=[info if info.start == time else replace(info, start=time) for info, time in own],
            is_program=not parts or first + len(opening) in programs,
            stop=max(stops, key=Block.stops) if stops and parts else None,
        )
        parts.append(part)
    return parts


class Run(NamedTuple):
    """Parts that play one after another with no stop."""

    parts: Sequence[Part]
    tape: Tape
    """Their signal, to be rendered."""
    offset: float
    """Add this to a time on the whole tape to get its time in that audio, which may open with a lead-in."""


def run_of(tape: Tape, parts: Sequence[Part], *, is_48k: bool = False) -> Run:
    """Return the first of these parts of a tape, with those that follow it up to a stop."""
    own = [parts[0], *takewhile(lambda part: not part.waits(is_48k=is_48k), parts[1:])]
    blocks = (tape.block(info.number) for part in own for info in part.blocks)
    signal = Tape.from_blocks((each for each in blocks if each.seconds or not each.stops(is_48k=True)), tape.machine)
    signal.name = tape.name
    return Run(own, signal, signal.lead_in - own[0].start)


def programs_of(tape: Tape) -> list[tuple[str, Tape]]:
    """Return each program on a tape as a tape of its own, with its name. Its levels stay with it."""
    programs: list[list[Part]] = []
    for part in parts_of(tape):
        programs += [[]] * part.is_program
        programs[-1].append(part)
    numbers = (sorted({block.number for part in parts for block in part.blocks}) for parts in programs)
    return [(parts[0].name, cast(Tape, pick(tape, own))) for parts, own in zip(programs, numbers, strict=True)]
