"""Any image in any format that can hold it."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import BinaryIO, NamedTuple

from loaders.audio.excerpt import Progress
from loaders.audio.render import pcm
from loaders.audio.render.files import AUDIO_FORMATS, Marks
from loaders.audio.render.pcm import Audio
from loaders.common.file import Machine
from loaders.common.loss import Ledger, summary
from loaders.conversion.converting import as_tape, by_running, carried_by, disk_of, tape_of
from loaders.conversion.parts import parts_of
from loaders.conversion.remedies import converted
from loaders.disk.layouts import TRDOS_LAYOUT, layout_named
from loaders.errors import LossError, OptionError, naming
from loaders.host.storage import PathLike, new_file, refuse_existing
from loaders.images.image import Image
from loaders.images.tape import FOREIGN_NOTE, Tape
from loaders.messages import Remedy, Tell, clock_time
from loaders.sentences import Text
from loaders.tape.formats import BY_EXTENSION
from loaders.tape.formats.labels import LABELLERS
from loaders.tape.model import Block
from loaders.tape.signal import CLOCK, MILLISECOND, Pause, Segment, at_rate

_AT_A_STOP = 5
"""Audio has this many seconds of silence where a tape asks to be stopped, for a hand to reach the player."""
DISK_EXTENSIONS = "dsk", "trd"
FORMATS: Mapping[str, Machine | None] = MappingProxyType(
    {extension: format.extensions[extension] for extension, format in BY_EXTENSION.items()}
    | dict.fromkeys([*AUDIO_FORMATS, "dsk"])
    | dict.fromkeys(["trd", "z80"], Machine.SPECTRUM)
)
"""The formats that can be written, by extension, each with the machine that it suggests."""


def format_of(path: PathLike, format: str | None = None) -> str:
    """Return the format that is given, or else that of the path's extension.

    Raises `OptionError` unless it is in FORMATS.
    """
    format = (format or Path(path).suffix).lower().lstrip(".")
    if format not in FORMATS:
        raise OptionError(f"{os.fspath(path)}: the output's extension must be one of {', '.join(FORMATS)}")
    return format


class _Sound(NamedTuple):
    segments: list[Segment]
    marks: Marks


def _audible(tape: Tape, rate: int, ledger: Ledger) -> _Sound:
    """Return a tape's signal for this sample rate, with a lead-in, a silence at each stop, and a closing edge."""
    tape = carried_by(tape, rate, ledger)
    heard = Tape(tape.name, tape.format, tape.bare_pulses, tape.hint) if tape.bare_pulses else tape
    segments: list[Segment] = [Pause(round(heard.lead_in * 1000) * MILLISECOND)] if heard.lead_in else []
    marks, added = list[tuple[float, str]](), heard.lead_in
    for number, part in enumerate(parts_of(tape), 1):
        name, time = part.name or Text("part {number}", number=number), part.start + added
        if part.stop:
            segments.append(Pause(_AT_A_STOP * CLOCK))
            added += _AT_A_STOP
            what = Text("pause the player at {time}, before {name}", time=clock_time(time), name=name)
            ledger.advise(what if part.waits() else Text("on a 48K, {what}", what=what))
        marks.append((part.start + added if marks else 0, name))
        segments += (each for block in part.blocks if heard is tape for each in tape.block(block.number).segments)
    segments += heard.block_list.segments() if heard is not tape else ()
    return _Sound(pcm.closed(at_rate(segments, rate)), marks if marks[1:] else [])


def render(image: Image, audio: Audio | None = None) -> Iterator[bytes]:
    """Return chunks of the samples that a WAV of the image would hold. A block that cannot be played is passed over."""
    audio = audio or Audio()
    return pcm.samples(_audible(as_tape(image), audio.rate, Ledger()).segments, audio)


def _labels(format: str, title: str | None, publisher: str | None, year: int | str | None) -> dict[str, str]:
    """Return the labels that are given, by topic. Raises `OptionError` unless the format has a place for them."""
    given = {"Title": title, "Publisher": publisher, "Year": year}
    labels = {topic: str(text) for topic, text in given.items() if text is not None}
    for topic, text in labels.items():
        if format not in BY_EXTENSION or BY_EXTENSION[format].name not in LABELLERS:
            raise OptionError(f"{format.upper()} has no place for a {topic.lower()}; TZX, CDT, TSX and PZX have")
        if not text.strip() or not text.isprintable():
            raise OptionError(f"the {topic.lower()} must be one line of text, not {text!r}")
    return labels


def _exported(
    image: Image,
    format: str,
    rate: int | None,
    baud: int | None,
    layout: str | None,
    keep_pulses: bool,
    ledger: Ledger,
    chosen: Sequence[int] | None,
) -> bytes | _Sound:
    """Return the bytes of an image in this format or, for audio, the signal to render."""
    if format in DISK_EXTENSIONS:
        return disk_of(image, TRDOS_LAYOUT if format == "trd" else layout, ledger, chosen).content
    if format == "z80":
        from loaders.conversion.by_running import snapshot_of  # Only a snapshot pays for importing the simulator.

        return snapshot_of(tape_of(image, baud, ledger, chosen) if isinstance(image, Tape) else image, ledger)
    tape = tape_of(image, baud, ledger, chosen)
    if tape.bare_pulses and format not in AUDIO_FORMATS and (keep_pulses or format == "csw"):
        tape = Tape(tape.name, tape.format, tape.bare_pulses, tape.hint)
    if format in (*AUDIO_FORMATS, "csw", "pzx"):
        tape.block_list.note_unplayable(ledger)
    if format in AUDIO_FORMATS:
        return _audible(tape, rate or Audio().rate, ledger)
    if tape.is_recording and not tape.machine and format == "tzx":  # Or that name would make it a Spectrum's.
        tape = Tape.from_blocks([*tape.block_list.blocks, Block(Text("text"), note=FOREIGN_NOTE)])
    had_notes = isinstance(image, Tape) and image.block_list.has_notes
    if had_notes and (BY_EXTENSION[format].name not in LABELLERS or not tape.block_list.has_notes):
        ledger.change(Text("the tape's notes, such as its title, are left out of the {format}", format=format.upper()))
    if content := BY_EXTENSION[format].write(tape, rate, ledger):
        return content
    raise LossError(
        *summary(ledger.losses)[:1], Text("there is no block that a {format} can hold", format=format.upper())
    )


def to_bytes(
    image: Image,
    format: str,
    *,
    audio: Audio | None = None,
    baud: int | None = None,
    layout: str | None = None,
    files: Iterable[str] | None = None,
    keep_pulses: bool = False,
    title: str | None = None,
    publisher: str | None = None,
    year: int | str | None = None,
    allow_loss: bool = False,
    tell: Tell | None = None,
) -> bytes:
    """Return the image in a format, which is named by its usual extension. The other arguments are those of `write`."""
    stream = io.BytesIO()
    write(
        image,
        stream,
        format=format_of(format, format),
        audio=audio,
        baud=baud,
        layout=layout,
        files=files,
        keep_pulses=keep_pulses,
        title=title,
        publisher=publisher,
        year=year,
        allow_loss=allow_loss,
        tell=tell,
    )
    return stream.getvalue()


def write(
    image: Image,
    path: PathLike | BinaryIO,
    *,
    format: str | None = None,
    overwrite: bool = False,
    audio: Audio | None = None,
    baud: int | None = None,
    layout: str | None = None,
    files: Iterable[str] | None = None,
    progress: Progress | None = None,
    keep_pulses: bool = False,
    title: str | None = None,
    publisher: str | None = None,
    year: int | str | None = None,
    allow_loss: bool = False,
    tell: Tell | None = None,
) -> None:
    """Write the image in `format`, or else in that of the path's extension. The file appears whole, or not at all.

    `path` may also be an open stream, which needs `format`. A CSW's pulses are written as blocks, unless `keep_pulses`.
    `title`, `publisher` and `year` go in a TZX's archive block or a PZX's header, and any other format refuses them.
    `baud`, `layout` and `files` are as for `as_tape` and `as_disk`.
    Raises `LossRefusedError` if signal or data would be lost, unless `allow_loss`. `tell` hears each loss and change.
    """
    format = format_of(path if isinstance(path, str | os.PathLike) else "<stream>", format)
    labels = _labels(format, title, publisher, year)
    if isinstance(path, str | os.PathLike):
        refuse_existing(path, overwrite)
    if layout and format != "dsk":
        raise OptionError(f"a layout is for a DSK, and this is a {format.upper()}", remedies=[Remedy("layout", None)])
    if layout:
        layout_named(layout)  # It refuses "trdos" too, which no DSK holds.
    rate = audio.rate if audio and audio != Audio() else None
    running = by_running(image, layout) if format == "dsk" else None
    content = converted(
        image,
        partial(_exported, image, format, rate, baud, layout, keep_pulses),
        files,
        allow_loss,
        tell,
        (lambda ledger, chosen: running(ledger, chosen).content) if running else None,
    )
    durable = format not in AUDIO_FORMATS
    opened = new_file(path, overwrite, durable=durable) if isinstance(path, str | os.PathLike) else nullcontext(path)
    with opened as stream, naming(image.name):
        if isinstance(content, bytes):
            stream.write(LABELLERS[BY_EXTENSION[format].name](content, labels) if labels else content)
        else:
            AUDIO_FORMATS[format](*content, stream, audio or Audio(), progress)
