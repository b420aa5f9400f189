"""`milenio cassette play`."""

import io
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from loaders import BlockInfo, OptionError, Tape, as_tape, clock_time, open_playback, render
from milenio.cli.cassette.terminal import keyboard, status_line, wait_for_key
from milenio.cli.console import loss_policy, report
from milenio.cli.media import audio_of
from milenio.cli.parser import Options
from milenio.cli.sources import open_source


class _Run(NamedTuple):
    """A stretch of tape that plays with no stop."""

    tape: Tape
    starts: list[tuple[float, int]]
    """The second at which each block starts, and its index in the whole tape. The first takes in any lead-in."""
    seconds: float

    @classmethod
    def of(cls, whole: Tape, numbers: Sequence[int]) -> "_Run":
        blocks = [whole.block(number) for number in numbers]
        tape = Tape.from_blocks(blocks, whole.machine)
        _, *ends = accumulate((block.seconds for block in blocks), initial=tape.lead_in)
        return cls(tape, [(start, number - 1) for start, number in zip([0, *ends], numbers, strict=False)], ends[-1])


def _runs(tape: Tape, first: int, is_48k: bool) -> list[_Run]:
    """Return the tape from the block of that number on, split wherever it asks to be stopped."""
    order = tape.order
    if first not in order:
        raise OptionError(f"{tape.name}: there is no block {first} to play; the tape has {len(tape.blocks)}")
    runs: list[list[int]] = [[]]
    for number in order[order.index(first) :]:
        runs[-1].append(number)
        runs += [[]] if tape.block(number).stops(is_48k=is_48k) else []
    return [_Run.of(tape, numbers) for numbers in runs if any(tape.block(number).seconds for number in numbers)]


class _Chunks(io.RawIOBase):
    """Chunks of bytes as a stream."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._held = chunks, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._held = self._held or memoryview(next(filter(None, self._chunks), b""))
        part, self._held = self._held[: len(buffer)], self._held[len(buffer) :]
        buffer[: len(part)] = part
        return len(part)


def _play_run(
    run: _Run, blocks: Sequence[BlockInfo], later: float, options: Options, pressed: Callable[[], bool]
) -> int:
    """Play up to a stop, with `later` seconds still to come after it. Returns how many gaps the card left."""
    audio = audio_of(options)
    source = io.BufferedReader(_Chunks(render(run.tape, audio)))
    times = [time for time, _ in run.starts]
    played, named, gaps = 0.0, 0, 0

    def block_at(seconds: float) -> BlockInfo:
        return blocks[run.starts[max(bisect_right(times, seconds) - 1, 0)][1]]

    while source.peek(1):
        with open_playback(source, device=options.device, rate=audio.rate, bits=audio.bits) as line:
            goes_on, paused = True, False
            while goes_on:
                goes_on, now = line.wait(), played + line.seconds
                for place in range(named, named := bisect_right(times, now)):
                    block = blocks[run.starts[place][1]]
                    if block.note or block.ok is not None or not place:
                        status_line(f"Block {block.number} of {len(blocks)}: {block.note or block.kind}", lasting=True)
                while line.gaps:
                    gaps, at = gaps + 1, played + line.gaps.pop(0)
                    block = block_at(at)
                    when = clock_time((block.start or 0) + at - times[bisect_right(times, at) - 1])
                    status_line(
                        f"{when}  GAP in block {block.number}: the sound card ran out of samples.", lasting=True
                    )
                left = clock_time(max(run.seconds + later - now, 0))[:-2]
                status_line(f"Block {block_at(now).number}, {left} left. SPACE pauses, Ctrl+C stops.")
                if not paused and pressed():
                    paused = True
                    line.stop()
            played += line.seconds
        if paused and source.peek(1):
            wait_for_key("Paused.", pressed)
    return gaps


def play(options: Options) -> int:
    tape = as_tape(open_source(options.source, options), baud=options.baud, **loss_policy(options))
    runs, gaps = _runs(tape, options.start, options.is_48k), 0
    with keyboard() as pressed:
        for number, run in enumerate(runs):
            if number:
                wait_for_key("The tape asks to be stopped here.", pressed)
            gaps += _play_run(run, tape.blocks, sum(other.seconds for other in runs[number + 1 :]), options, pressed)
    status_line("The tape has ended.", lasting=True)
    spoilt = "the sound card left a gap, which spoils a load. Close other programs; --start goes back to a block"
    return report(tape.name, [*tape.faults, *[spoilt] * bool(gaps)], tape.warnings)
