"""`milenio cassette play`."""

import io
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from loaders import BlockInfo, as_tape, clock_time, open_playback, render
from milenio.cli.cassette.terminal import keyboard, status_line, wait_for_key
from milenio.cli.console import fail, loss_policy, report
from milenio.cli.media import audio_of
from milenio.cli.parser import Options
from milenio.cli.sources import open_source
from milenio.runs import Run, runs_of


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
    run: Run, blocks: Sequence[BlockInfo], later: float, options: Options, pressed: Callable[[], bool]
) -> int:
    """Play up to a stop, with `later` seconds still to come after it. Return how many gaps the card left."""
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
    runs, gaps = runs_of(tape, options.start, options.is_48k), 0
    with keyboard() as pressed:
        for number, run in enumerate(runs):
            if number:
                wait_for_key("The tape asks to be stopped here.", pressed)
            gaps += _play_run(run, tape.blocks, sum(other.seconds for other in runs[number + 1 :]), options, pressed)
    status_line("The tape has ended.", lasting=True)
    spoilt = "the sound card left a gap, which spoils a load. Close other programs; --start goes back to a block"
    return report(tape.name, tape.faults, tape.warnings) | fail(tape.name, *[spoilt] * bool(gaps))
