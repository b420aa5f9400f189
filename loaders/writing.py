"""Any image in any format that can hold it."""

import io
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import BinaryIO

from loaders.audio.excerpt import Progress
from loaders.audio.render import pcm
from loaders.audio.render.files import AUDIO_FORMATS
from loaders.audio.render.pcm import Audio
from loaders.common.file import Machine
from loaders.common.report import naming
from loaders.editing import as_disk, as_tape
from loaders.errors import LossError, OptionError
from loaders.host.storage import PathLike, new_file
from loaders.images.image import Image
from loaders.images.tape import Tape
from loaders.tape.formats import BY_EXTENSION
from loaders.tape.formats.labels import LABELLERS
from loaders.tape.signal import MILLISECOND, Pause, Segment

FORMATS: Mapping[str, Machine | None] = MappingProxyType(
    {extension: format.extensions[extension] for extension, format in BY_EXTENSION.items()}
    | dict.fromkeys([*AUDIO_FORMATS, "dsk"])
)
"""The formats that can be written, by extension, each with the machine that it suggests."""


def format_of(path: PathLike, format: str | None = None) -> str:
    """The format that is given, or else that of the path's extension. Raises `OptionError` unless it is in FORMATS."""
    format = (format or Path(path).suffix).lower().lstrip(".")
    if format not in FORMATS:
        raise OptionError(f"{os.fspath(path)}: the output's extension must be one of {', '.join(FORMATS)}")
    return format


def _audible(tape: Tape) -> list[Segment]:
    """Its signal with a lead-in and a closing edge."""
    lead_in = [Pause(round(tape.lead_in * 1000) * MILLISECOND)] if tape.lead_in else []
    return pcm.closed([*lead_in, *tape.block_list.segments()])


def render(image: Image, audio: Audio | None = None) -> Iterator[bytes]:
    """Chunks of the samples that a WAV of the image would hold. A block that cannot be played is passed over."""
    return pcm.samples(_audible(as_tape(image)), audio or Audio())


def _labels(format: str, title: str | None, publisher: str | None, year: int | str | None) -> dict[str, str]:
    """Those that are given, by topic. Raises `OptionError` unless the format has a place for them."""
    given = {"Title": title, "Publisher": publisher, "Year": year}
    labels = {topic: str(text) for topic, text in given.items() if text is not None}
    for topic, text in labels.items():
        if format not in BY_EXTENSION or BY_EXTENSION[format].name not in LABELLERS:
            raise OptionError(f"{format.upper()} has no place for a {topic.lower()}; TZX, CDT, TSX and PZX have")
        if not text.strip() or not text.isprintable():
            raise OptionError(f"the {topic.lower()} must be one line of text, not {text!r}")
    return labels


def _write_to(
    image: Image,
    stream: BinaryIO,
    format: str,
    audio: Audio | None,
    baud: int | None,
    progress: Progress | None,
    keep_pulses: bool,
    labels: Mapping[str, str],
) -> None:
    if format == "dsk":
        stream.write(as_disk(image).content)
        return
    tape = as_tape(image, baud=baud)
    if tape.format == "csw" and not (keep_pulses or tape.is_recording) and format not in (*AUDIO_FORMATS, "csw"):
        from loaders.images.recording import transcribe  # Only pulses pay for importing the transcriber.

        tape = transcribe(tape)
    with naming(image.name):
        if format in AUDIO_FORMATS:
            tape.block_list.check_playable()
            AUDIO_FORMATS[format](_audible(tape), stream, audio or Audio(), progress)
        elif content := BY_EXTENSION[format].write(tape, audio.rate if audio and audio != Audio() else None):
            stream.write(LABELLERS[BY_EXTENSION[format].name](content, labels) if labels else content)
        else:
            raise LossError("there is no block to write")


def to_bytes(
    image: Image,
    format: str,
    *,
    audio: Audio | None = None,
    baud: int | None = None,
    keep_pulses: bool = False,
    title: str | None = None,
    publisher: str | None = None,
    year: int | str | None = None,
) -> bytes:
    """The image in a format, named by its usual extension. Raises `LossError` if signal or data would be lost."""
    stream, format = io.BytesIO(), format_of(format, format)
    _write_to(image, stream, format, audio, baud, None, keep_pulses, _labels(format, title, publisher, year))
    return stream.getvalue()


def write(
    image: Image,
    path: PathLike | BinaryIO,
    *,
    format: str | None = None,
    overwrite: bool = False,
    audio: Audio | None = None,
    baud: int | None = None,
    progress: Progress | None = None,
    keep_pulses: bool = False,
    title: str | None = None,
    publisher: str | None = None,
    year: int | str | None = None,
) -> None:
    """Write the image in `format`, or else in that of the path's extension. The file appears whole, or not at all.

    `path` may also be an open stream, which needs `format`. A CSW's pulses are written as blocks, unless `keep_pulses`.
    `title`, `publisher` and `year` go in a TZX's archive block or a PZX's header, and any other format refuses them.
    """
    format = format_of(path if isinstance(path, str | os.PathLike) else "<stream>", format)
    labels = _labels(format, title, publisher, year)
    if not isinstance(path, str | os.PathLike):
        _write_to(image, path, format, audio, baud, progress, keep_pulses, labels)
        return
    with new_file(path, overwrite, durable=format not in AUDIO_FORMATS) as stream:
        _write_to(image, stream, format, audio, baud, progress, keep_pulses, labels)
