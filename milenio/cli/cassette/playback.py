"""`milenio cassette play`."""

import io
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from loaders import BlockInfo, OptionError, Run, Tape, as_tape, clock_time, open_playback, parts_of, render, run_of
from milenio.cli.cassette.terminal import keyboard, status_line, wait_for_key
from milenio.cli.console import fail, loss_policy, report
from milenio.cli.media import audio_of
from milenio.cli.parser import Options
from milenio.cli.sources import open_source

_WINDING = {"b": -1, "r": 0, "n": 1}
_KEYS = "B last part, R this again, N next part"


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


class _Deck:
    """A tape that is being played, and the keys that wind it."""

    def __init__(self, tape: Tape, options: Options, pressed: Callable[[], str]) -> None:
        self.tape, self.options, self.pressed = tape, options, pressed
        self.parts, self.gaps = parts_of(tape), 0

    def _name(self, index: int) -> str:
        name = self.parts[index].name
        return f"Part {index + 1} of {len(self.parts)}{f': {name}' * bool(name)}"

    def _wound(self, key: str, index: int) -> int | None:
        """Return the part that a key winds to from this one, or None for any other key."""
        return min(max(index + _WINDING[key], 0), len(self.parts) - 1) if key in _WINDING else None

    def _play(self, first: int, run: Run) -> int | None:
        """Play a run that starts with this part. Return the part that a key winds to, or None at its end."""
        audio = audio_of(self.options)
        source = io.BufferedReader(_Chunks(render(run.tape, audio)))
        places = [(index, block) for index, part in enumerate(run.parts, first) for block in part.blocks]
        times = [0, *((block.start or 0) + run.offset for _, block in places[1:])]
        how = {"device": self.options.device, "rate": audio.rate, "bits": audio.bits, "channels": 1 + audio.stereo}
        played, named, key = 0.0, 0, ""

        def place_at(seconds: float) -> tuple[int, BlockInfo]:
            return places[bisect_right(times, seconds) - 1]

        while source.peek(1):
            with open_playback(source, **how) as line:
                goes_on, key = True, ""
                while goes_on:
                    goes_on, now = line.wait(), played + line.seconds
                    for place in range(named, named := bisect_right(times, now)):
                        index, block = places[place]
                        if self.parts[1:] and (not place or index != places[place - 1][0]):
                            status_line(self._name(index), lasting=True)
                        if block.note or block.ok is not None or not place:
                            words = ", ".join(filter(None, [block.note, block.holds])) or block.kind
                            status_line(f"Block {block.number} of {len(self.tape.blocks)}: {words}", lasting=True)
                    while line.gaps:
                        self.gaps, at = self.gaps + 1, played + line.gaps.pop(0)
                        where = f"{clock_time(max(at - run.offset, 0))}  GAP in block {place_at(at)[1].number}"
                        status_line(f"{where}: the sound card ran out of samples.", lasting=True)
                    left = clock_time(max(self.tape.seconds + run.offset - now, 0))[:-2]
                    status_line(f"{left} left. SPACE pause, {_KEYS}, Ctrl+C stop")
                    if not key and (key := self.pressed()):
                        line.stop()
                played += line.seconds
            if key and key not in _WINDING and source.peek(1):
                key = wait_for_key(f"Paused. {_KEYS}.", self.pressed)
            if key in _WINDING:
                return self._wound(key, place_at(played)[0])
        return None

    def play(self, number: int) -> None:
        """Play from the block of this number to the end."""
        found = ((at, n) for at, part in enumerate(self.parts) for n, b in enumerate(part.blocks) if b.number == number)
        if not (place := next(found, None)):
            raise OptionError(
                f"{self.tape.name}: there is no block {number} to play; the tape has {len(self.tape.blocks)}"
            )
        index, skipped = place
        while index < len(self.parts):
            blocks = self.parts[index].blocks[skipped:]
            first = replace(self.parts[index], blocks=blocks, start=blocks[0].start or 0)
            run, skipped = run_of(self.tape, [first, *self.parts[index + 1 :]], is_48k=self.options.is_48k), 0
            if (wound := self._play(index, run)) is not None:
                index = wound
            elif (index := index + len(run.parts)) < len(self.parts):
                index = self._wait_at(index)

    def _wait_at(self, index: int) -> int:
        """Wait before this part, and return the one that a key winds to. There, "again" means the last one played."""
        why, last = "The tape asks to be stopped here.", index - 1
        while (key := wait_for_key(f"{why} Next is {self._name(index)}. {_KEYS}.", self.pressed)) in _WINDING:
            why, index = "Stopped.", last if key == "r" else self._wound(key, index) or 0
        return index


def play(options: Options) -> int:
    tape = as_tape(open_source(options.source, options), baud=options.baud, **loss_policy(options))
    with keyboard() as pressed:
        (deck := _Deck(tape, options, pressed)).play(options.start)
    status_line("The tape has ended.", lasting=True)
    spoilt = "the sound card left a gap, which spoils a load. Close other programs; --start goes back to a block"
    return report(tape.name, tape.faults, tape.warnings) | fail(tape.name, *[spoilt] * bool(deck.gaps))
