"""Commercial tapes with loaders of their own, played through each of three decks' responses and read back."""

import sys
from collections.abc import Iterator
from contextlib import chdir
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import soundfile

import loaders

from .common import Row, Setting, listed, run, tally, wear

_GROWTH, _SLACK = 1.5, 4096
"""A copy may be so many times the original's size, and so many bytes more."""
_MOST_DIFFERENT = 1000
"""A game that is running by the end of its tape has changed up to this many bytes, depending on the moment."""
_LEAST_BYTES = 16


def _memory(tape: str) -> bytes:
    """Return a Spectrum's memory after it has loaded the tape's audio, in SkoolKit's simulator with the real ROM."""
    run("tape2wav", tape, "played.wav")
    run("tapeconv", "played.wav", "played.tzx")
    settings = ("-c", "finish-tape=1", "-c", "fast-load=0", "-c", "pause=0", "-c", "timeout=1500")
    run(Path(sys.executable).with_name("tap2sna.py"), *settings, "played.tzx", "loaded.z80")
    return bytes(import_module("skoolkit.snapshot").get_snapshot("loaded.z80"))


def _missing_blocks(original: loaders.Tape, copy: loaders.Tape) -> int:
    """Return how many of the original's blocks of data are not among the copy's pulses, bit for bit."""
    pulses, missing = copy.pulses(), 0
    cycles = pulses[:-1] + pulses[1:]
    for block in map(original.block, original.order):
        if block.timing and block.data and len(block.data) >= _LEAST_BYTES:
            bits = np.unpackbits(np.frombuffer(block.data[1:-4], np.uint8)).tobytes()
            is_long = cycles > block.timing.zero + block.timing.one
            missing += not any(bits in is_long[parity::2].tobytes() for parity in (0, 1))
    return missing


def _complaint(deck: str, row: dict[str, Any]) -> str:
    """Return what is wrong with the copy. A CPC's tape is judged by its bits, as the project has no CPC to load it."""
    with TemporaryDirectory() as folder, chdir(folder):
        Path("original.tzx").write_bytes(row["content"])
        run("tape2wav", "original.tzx", "clean.wav")
        soundfile.write("worn.wav", wear.deck(soundfile.read("clean.wav", dtype="float32")[0], deck), wear.RATE)
        recording = loaders.read("worn.wav")
        loaders.write(recording, "copy.tzx")
        wrong, size = list[str](recording.faults[:2]), Path("copy.tzx").stat().st_size
        if size > _GROWTH * len(row["content"]) + _SLACK:
            wrong.append(f"it has {size:,} bytes for {len(row['content']):,}")
        if row["path"].endswith(".cdt"):
            tapes = [loaders.as_tape(loaders.read(name)) for name in ("original.tzx", "copy.tzx")]
            wrong += [f"{missing} blocks differ"] if (missing := _missing_blocks(*tapes)) else []
        else:
            different = sum(a != b for a, b in zip(_memory("original.tzx"), _memory("copy.tzx"), strict=True))
            wrong += [f"it does not load: {different:,} bytes differ"] if different > _MOST_DIFFERENT else []
    return f"{Path(row['path']).name}, {deck}: {'; '.join(wrong)}" if wrong else ""


def rows(setting: Setting) -> Iterator[Row]:
    """Yield a row for each deck."""
    tapes = listed("protected-tapes.jsonl", setting.clones)
    for deck in wear.DECKS if tapes else ():
        title = f"protected tapes through the {deck} deck that load, are small and have no fault"
        yield tally(title, list(setting.pool.map(partial(_complaint, deck), tapes)))
