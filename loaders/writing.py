"""Any image in any format that can hold it."""

import io
import os
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from loaders.audio.render import pcm as output
from loaders.audio.render.pcm import Audio, Progress
from loaders.common.file import Machine
from loaders.editing import as_disk, as_tape, whole_records, with_lead_in
from loaders.errors import LossError, OptionError
from loaders.host.storage import PathLike, new_file
from loaders.images.tape import Image, Tape, clock_time, verdict
from loaders.machines.spectrum.tape import has_rom_timing
from loaders.reading import naming
from loaders.tape.decoder import Record
from loaders.tape.formats import cas, csw, pzx, tap
from loaders.tape.formats.tzx import blocks as tzx_blocks
from loaders.tape.formats.tzx import writer as tzx_writer
from loaders.tape.model import BlockList
from loaders.tape.signal import CLOCK, Pulses


def _playable(tape: Tape) -> BlockList:
    for index, block in enumerate(tape.block_list.blocks):
        if block.unplayable and not block.kind.startswith("unknown"):
            raise LossError(f"{tape.block_list.place_of(index)} is {block.kind}, which only TZX can hold")
    return tape.block_list


def _only(tape: Tape, fits: Callable[[Record], bool], format: str, holds: str) -> list[bytes]:
    records = whole_records(tape, f"which {format} cannot hold")
    for record in records:
        if not fits(record):
            index = tape.block_at(record.data_start)
            where = f"{tape.block_list.place_of(index)}, at {clock_time(record.start / CLOCK)},"
            raise LossError(f"{where} would be lost: {format} holds only {holds}")
    return [record.data for record in records]


def _tap(tape: Tape, _: Audio) -> bytes:
    def fits(record: Record) -> bool:
        whole = len(record.data) <= 0xFFFF and (not record.spare or tape.is_recording or bool(verdict(record)))
        return record.machine is Machine.SPECTRUM and has_rom_timing(record) and whole

    played = [tape.block_list.blocks[index] for index in tape.block_list.playing]
    with_signal = [block for block in played if block.count > 1 or block.unplayable]
    if all(block.tzx and block.tzx[0] == tzx_blocks.STANDARD.id for block in with_signal):
        return tap.write(block.data or b"" for block in with_signal)  # Empty blocks too, which the signal cannot show.
    return tap.write(_only(tape, fits, "TAP", "whole bytes at the speed of the Spectrum's ROM"))


def _cas(tape: Tape, _: Audio) -> bytes:
    blocks = _only(tape, lambda record: record.machine is Machine.MSX, "CAS", "the MSX's own blocks")
    content = cas.write(blocks)
    if content and sum(bool(data) for _, data in cas.split(content)) != len(blocks):
        raise LossError("a block holds the very bytes that CAS uses to mark the start of one")
    return content


def _csw(tape: Tape, audio: Audio) -> bytes:
    """At the rate of the tape's own samples, if that is all that it has."""
    timed = [segment for segment in tape.block_list.segments() if segment.duration]
    if len(timed) == 1 and isinstance(timed[0], Pulses) and timed[0].unit > 1 and audio == Audio():
        return csw.write(tape.block_list, round(CLOCK / timed[0].unit))
    return csw.write(_playable(tape), audio.rate)


_TAPES: dict[str, Callable[[Tape, Audio], bytes]] = {
    **dict.fromkeys(("tzx", "cdt", "tsx"), lambda tape, _: tzx_writer.write(tape.block_list)),
    "tap": _tap,
    "cas": _cas,
    "pzx": lambda tape, _: pzx.write(_playable(tape)),
    "csw": _csw,
}
_SOUNDS = {"wav": output.write_wav, "flac": output.write_flac}
FORMATS = (*_TAPES, *_SOUNDS, "dsk")


def format_of(path: PathLike, format: str | None = None) -> str:
    format = (format or Path(path).suffix).lower().lstrip(".")
    if format not in FORMATS:
        raise OptionError(f"{os.fspath(path)}: the output's extension must be one of {', '.join(FORMATS)}")
    return format


def write_to(
    image: Image, stream: BinaryIO, format: str, audio: Audio, baud: int | None, progress: Progress | None = None
) -> None:
    if format == "dsk":
        stream.write(as_disk(image).content)
        return
    tape = as_tape(image, baud)
    with naming(image.name):
        if format in _SOUNDS:
            _SOUNDS[format](output.closed(with_lead_in(tape, _playable(tape).segments())), stream, audio, progress)
        elif content := _TAPES[format](tape, audio):
            stream.write(content)
        else:
            raise LossError("there is no block to write")


def to_bytes(image: Image, format: str, *, audio: Audio | None = None, baud: int | None = None) -> bytes:
    """The image in a format, named by its usual extension. Raises `LossError` if signal or data would be lost."""
    stream = io.BytesIO()
    write_to(image, stream, format_of(format, format), audio or Audio(), baud)
    return stream.getvalue()


def write(
    image: Image,
    path: PathLike,
    *,
    format: str | None = None,
    overwrite: bool = False,
    audio: Audio | None = None,
    baud: int | None = None,
    progress: Progress | None = None,
) -> None:
    """Write the image in the format of the path's extension. The file appears whole, or not at all."""
    format = format_of(path, format)
    with new_file(path, overwrite, durable=format not in _SOUNDS) as stream:
        write_to(image, stream, format, audio or Audio(), baud, progress)
