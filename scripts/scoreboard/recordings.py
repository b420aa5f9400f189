"""Recordings that other people made, of our machines and of others."""

import gzip
import io
import wave
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any

import loaders

from .common import Row, Setting, listed, tally

_CUT_BYTES = 76
"""The recording that is marked as cut holds so many."""


def audio_of(row: dict[str, Any]) -> bytes:
    """Return a row's file. One of bare samples is given a WAV's header."""
    if "raw" not in row:
        return bytes(row["content"])
    with wave.open(stream := io.BytesIO(), "wb") as file:
        file.setparams((1, 1, row["raw"], 0, "NONE", ""))
        file.writeframes(gzip.decompress(row["content"]))
    return stream.getvalue()


def _wrongs(row: dict[str, Any]) -> Iterator[str]:
    tape = loaders.read(audio_of(row))
    copy = loaders.read(loaders.to_bytes(tape, "tzx"))
    if [(file.name, file.data) for file in tape.files] != [(file.name, file.data) for file in copy.files]:
        sizes = [[len(file.data) for file in image.files] for image in (tape, copy)]
        yield f"it has files of {sizes[0]} bytes, and its TZX of {sizes[1]}"
    if row.get("cut"):
        if not tape.faults or _CUT_BYTES not in [len(file.data) for file in copy.files]:
            yield f"the cut gives {[len(file.data) for file in copy.files]} bytes and {tape.faults}"
    elif row["computer"] == "ZX Spectrum":
        yield from tape.faults[:2]
        if not set(row["sha256"]) <= {sha256(file.data).hexdigest() for file in tape.files}:
            yield "a file is missing or wrong"
        try:
            loaders.to_bytes(tape, "tzx" if row.get("turbo") else "tap")
        except loaders.LossError as error:
            yield str(error)
    else:
        yield from (fault for fault in tape.faults if "no tape signal" in fault)
        if row["computer"] != "Jupiter Ace" and (machine := tape.machine or copy.machine):
            yield f"it is called the {machine.full_name}'s"


def _complaint(row: dict[str, Any]) -> str:
    try:
        wrongs = list(_wrongs(row))
    except loaders.LoaderError as error:
        wrongs = [str(error)]
    return f"{Path(row['path']).name}: {'; '.join(wrongs)}" if wrongs else ""


def rows(setting: Setting) -> Iterator[Row]:
    """Yield one row."""
    if recordings := listed("recordings.jsonl", setting.clones):
        yield tally("real recordings read rightly", list(setting.pool.map(_complaint, recordings)))
