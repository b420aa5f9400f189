"""`milenio cassette`: to and from a real machine or deck."""

import math
import os
import sys
import time
import wave
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import numpy as np

import loaders
from loaders import Audio, DeviceError, FileType, LoaderError, OptionError, limits
from loaders.audio import output
from loaders.audio.line import cards, open_line
from loaders.audio.slicer import Slicer
from loaders.editing import as_tape
from loaders.images import Tape, clock_time, verdict
from loaders.names import printable
from loaders.storage import explained, new_file, refuse_existing
from loaders.systems import READERS, SYSTEMS
from loaders.tape.decoder import Decoder, Record
from loaders.tape.signal import CLOCK, Piece, Stop
from loaders.writing import format_of
from milenio.cli.console import complain, progress_bar, report
from milenio.cli.media import audio_of
from milenio.cli.parser import Options
from milenio.cli.sources import open_source

_STEPS_A_SECOND = 10
_CLIPPING = 32_500


def devices(_: Options) -> int:
    found = cards()
    for card in found:
        uses = " and ".join(verb for verb, able in (("plays", card.outputs), ("records", card.inputs)) if able)
        print(printable(f"{card.number:3}  {card.name} ({uses})"))
    if not found:
        raise DeviceError("there is no sound card")
    return 0


def _status(text: str, lasting: bool = False) -> None:
    """A passing line is shown only on a terminal, where the next one replaces it."""
    if sys.stderr.isatty():
        print(f"\r{printable(text)[: None if lasting else 78]:78}", end="\n" * lasting, file=sys.stderr, flush=True)
    elif lasting:
        print(printable(text), file=sys.stderr, flush=True)


@contextmanager
def _keyboard() -> Iterator[Callable[[], bool]]:
    """Gives a function that says, without waiting, whether a key has been pressed."""
    if not sys.stdin.isatty():
        yield lambda: False
    elif sys.platform == "win32":
        import msvcrt

        yield lambda: bool(msvcrt.kbhit() and msvcrt.getwch())
    else:
        import select
        import termios
        import tty

        usual = termios.tcgetattr(sys.stdin)
        try:
            tty.setcbreak(sys.stdin)
            yield lambda: bool(select.select([sys.stdin], [], [], 0)[0] and os.read(sys.stdin.fileno(), 64))
        finally:
            termios.tcsetattr(sys.stdin, termios.TCSADRAIN, usual)


def _wait(why: str, pressed: Callable[[], bool]) -> None:
    """With no terminal it waits for a line, so that a script can answer."""
    _status(f"{why} Press ENTER to go on.", lasting=True)
    if not sys.stdin.isatty():
        sys.stdin.readline()
    while sys.stdin.isatty() and not pressed():
        time.sleep(0.05)


def _runs(tape: Tape, first: int, is_48k: bool) -> list[tuple[list[Piece], list[tuple[float, int]]]]:
    """The tape from a block on, split wherever it asks to be stopped: the pieces, and when each block starts."""
    order = list(tape.reel.playing)
    if first not in order:
        raise OptionError(f"{tape.name}: there is no block {first + 1} to play; the tape has {len(tape.reel.blocks)}")
    runs: list[tuple[list[Piece], list[tuple[float, int]]]] = [([], [])]
    seconds = 0.0
    for index in order[order.index(first) :]:
        block = tape.reel.blocks[index]
        runs[-1][0].extend(block.pieces)
        runs[-1][1].append((seconds, index))
        seconds += block.duration / CLOCK
        if any(isinstance(piece, Stop) and (is_48k or not piece.only_48k) for piece in block.pieces):
            runs.append(([], []))
            seconds = 0
    return [run for run in runs if any(piece.duration for piece in run[0])]


def play(options: Options) -> int:
    audio, tape = audio_of(options), as_tape(open_source(options.source), options.baud)
    runs, blocks, step = (
        _runs(tape, options.start - 1, options.is_48k),
        tape.blocks,
        audio.rate // _STEPS_A_SECOND * audio.bits // 8,
    )
    left, named = sum(piece.duration for pieces, _ in runs for piece in pieces) / CLOCK, None
    with open_line(options.device, audio.rate, audio.bits, recording=False) as line, _keyboard() as pressed:
        for number, (pieces, starts) in enumerate(runs):
            if number:
                with line.paused():
                    _wait("The tape asks to be stopped here.", pressed)
            played = 0.0
            for chunk in output.samples(output.closed(pieces), audio):
                for part in (chunk[at : at + step] for at in range(0, len(chunk), step)):
                    block = blocks[starts[bisect_right(starts, (played, len(blocks))) - 1][1]]
                    if block is not named and (block.note or block.ok is not None or not named):
                        _status(f"Block {block.number} of {len(blocks)}: {block.note or block.kind}", lasting=True)
                    named = block
                    _status(f"Block {block.number}, {clock_time(max(left, 0))[:-2]} left. SPACE pauses, Ctrl+C stops.")
                    line.write(part)
                    seconds = len(part) * 8 / audio.bits / audio.rate
                    played, left = played + seconds, left - seconds
                    if pressed():
                        with line.paused():
                            _wait("Paused.", pressed)
    _status("The tape has ended.", lasting=True)
    return report(tape.name, tape.faults)


class _Monitor:
    """Says how loud the signal is, and names each block as it ends."""

    def __init__(self, rate: int) -> None:
        self.rate, self.frames, self.warned = rate, 0, -math.inf
        self.slicer, self.decoder = Slicer(rate, round(rate * 70e-6)), Decoder(READERS)

    def _name(self, record: Record) -> None:
        system = SYSTEMS[record.machine] if record.machine else None
        file = system.tape_files([record])[0].file if system else None
        what = f"header of {file.name}" if file and file.type is not FileType.BLOCK else f"{len(record.data):,} bytes"
        check = {True: ", checksum holds", False: ", DAMAGED as first heard", None: ""}[verdict(record)]
        _status(f"{clock_time(record.start / CLOCK)}  {system.title if system else ''}: {what}{check}", lasting=True)

    def hear(self, raw: bytes) -> None:
        samples = np.frombuffer(raw, "<i2").astype(np.float32)
        self.frames += len(samples)
        seconds, peak = self.frames / self.rate, float(abs(samples).max())
        if peak >= _CLIPPING and seconds > self.warned + 30:
            self.warned = seconds
            _status(f"{clock_time(seconds)}  The signal is clipping: turn the volume down.", lasting=True)
        decibels = 20 * math.log10(max(peak, 1) / 32768)
        bar = "#" * max(round(30 + decibels / 2), 0)
        level = "CLIPPING" if peak >= _CLIPPING else f"{decibels:.0f} dB"
        _status(f"{clock_time(seconds)[:-2]} [{bar:30}] {level:8} Ctrl+C stops.")
        pulses = self.slicer.feed(samples / np.float32(32768))
        for item in self.decoder.feed(pulses, last=not len(pulses)):
            if isinstance(item, Record):
                self._name(item)


def _capture(path: Path, options: Options) -> DeviceError | None:
    """The file is a whole WAV after every step, so that even a kill or a power cut keeps what was recorded."""
    rate, monitor = options.rate, _Monitor(options.rate)
    total = min(options.seconds or limits.SECONDS, limits.SECONDS) * rate
    with (
        open_line(options.device, rate, 16, recording=True) as line,
        explained(path, "write"),
        path.open("xb") as stream,
        wave.open(stream, "wb") as file,
        suppress(KeyboardInterrupt),
    ):
        file.setparams((1, 2, rate, 0, "NONE", ""))
        while monitor.frames < total:
            try:
                raw = line.read(min(rate // _STEPS_A_SECOND, total - monitor.frames))
            except DeviceError as error:
                return error
            file.writeframes(raw)
            monitor.hear(raw)
    return None


def _as_flac(source: Path, target: str, overwrite: bool) -> None:
    with wave.open(str(source)) as file, new_file(target, overwrite) as stream:
        output.encode_flac(iter(lambda: file.readframes(1 << 18), b""), stream, Audio(rate=file.getframerate()))


def record(options: Options) -> int:
    format, target = format_of(options.output), Path(options.output)
    Audio(rate=options.rate)
    refuse_existing(target, options.force)
    raw = next(path for n in count(1) if not (path := target.with_name(f"{target.stem}-recording-{n}.wav")).exists())
    lost = _capture(raw, options)
    _status("Recording has stopped.", lasting=True)
    faults = [str(lost)] if lost else []
    try:
        if format == "wav":
            with explained(target, "write"):
                raw.replace(target)
            return report(options.output, faults)
        if format == "flac":
            _as_flac(raw, options.output, options.force)
        else:
            with progress_bar("Reading the recording") as progress:
                image = loaders.read(raw, progress=progress)
            faults += image.faults
            loaders.write(image, target, overwrite=options.force)
    except LoaderError as error:
        faults.append(str(error))
    if faults:
        status = report(options.output, faults)
        complain(f"the recording itself is kept as {raw}")
        return status
    raw.unlink()
    return 0
