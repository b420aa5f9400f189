"""Opening anything: tell the format by its content, and hand it to the right reader."""

import io
import os
from collections.abc import Callable, Iterable
from contextlib import nullcontext, suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple, cast

from loaders import limits
from loaders.audio.containers import is_audio
from loaders.audio.excerpt import WHOLE, Excerpt, Progress
from loaders.common import foreign
from loaders.common.file import Machine, machine_named
from loaders.common.match import Match
from loaders.common.report import clock_time, naming
from loaders.disk.formats import DISK_FORMATS, DiskFormat
from loaders.errors import FormatError, LoaderError, OptionError
from loaders.host import archive, holder_of, printable, storage_errors
from loaders.host.storage import PathLike
from loaders.images.disk import open_disk
from loaders.images.image import Image
from loaders.images.tape import Tape
from loaders.tape.formats import BY_EXTENSION, TAPE_FORMATS, TapeFormat
from loaders.tape.model import BlockList

if TYPE_CHECKING:
    from loaders.audio.source import Source

_UNKNOWN = "its first bytes, at offset 0, are not those of any tape, disk or recording of the MSX, Spectrum or CPC"
_HEAD = 64
"""Bytes that are enough to tell a recording or a ZIP."""
_MEMBERS_TRIED = 32
"""Of a ZIP's files, with the likeliest first."""


class _How(NamedTuple):
    """What the caller asked of a reading."""

    machine: Machine | None
    progress: Progress | None
    keep_pulses: bool
    excerpt: Excerpt
    listener: "Callable[[Source], None] | None" = None
    """Is given a recording's samples, in place of the demodulator."""


def _tape(name: str, content: bytes, machine: Machine | None, format: TapeFormat) -> Tape:
    block_list, extension = format.read(content), name.rpartition(".")[2].lower()
    block_list.check_length()
    block_list.machine = block_list.machine or machine
    hint = BY_EXTENSION[extension].extensions[extension] if extension in BY_EXTENSION else None
    return Tape(name, format.name, block_list, hint)


def image_in(name: str, content: bytes, machine: Machine | None) -> Image:
    """Return the tape or disk in these bytes, by the format that is surest of them."""
    if not content:
        raise FormatError("the file is empty")
    if what := foreign.by_signature(content):
        raise FormatError(f"it is {what}")
    by_name = foreign.by_name(name)
    formats: list[TapeFormat | DiskFormat] = [*TAPE_FORMATS, *DISK_FORMATS]
    for match, format in sorted(((format.match(content), format) for format in formats), key=lambda pair: -pair[0]):
        if by_name and match is not Match.SIGNATURE:  # Any bytes may look a little like a format that has none.
            raise FormatError(f"it is {by_name}")
        if match and isinstance(format, TapeFormat):
            return _tape(name, content, machine, format)
        if match and isinstance(format, DiskFormat):
            with nullcontext() if match is Match.SIGNATURE else suppress(FormatError):
                return open_disk(name, content, machine, format)
    raise FormatError(_UNKNOWN)


def _recording(name: str, stream: BinaryIO, how: _How) -> Image:
    from loaders.audio.source import open_source  # Only recordings pay for importing the demodulator.
    from loaders.recording.tape import read_recording

    try:
        with open_source(stream, how.excerpt) as source:
            if how.listener:
                how.listener(source)
                return Tape(name, source.format, BlockList())
            if how.keep_pulses:  # Or its first pulse would be as long as all that was skipped.
                source.rebase()
            tape = read_recording(name, source, how.machine, how.progress, how.keep_pulses)
    except OptionError as error:
        raise OptionError(printable(f"{name}: {error}")) from error
    if how.keep_pulses and how.excerpt.start:
        tape.report.warnings.append(f"its pulses, and so its times, start at {clock_time(how.excerpt.start)}")
    tape.listen = lambda *_: None  # Until `read` says where it came from.
    return tape


def _unzipped(name: str, stream: BinaryIO, wanted: str, how: _How) -> Image:
    import shutil
    import tempfile

    with archive.opened(stream) as zipped:
        members = archive.named(zipped, wanted) if wanted else archive.members(zipped)
        failure, total = None, 0
        for index, info in enumerate(members[:_MEMBERS_TRIED]):
            try:
                with naming(info.filename), archive.open_member(zipped, info) as member:
                    head = member.read(_HEAD)
                    if is_audio(head):
                        limits.check(info.file_size, limits.ZIPPED_RECORDING_BYTES, "bytes of zipped audio")
                        with tempfile.TemporaryFile() as copy:
                            copy.write(head)
                            shutil.copyfileobj(member, copy)
                            image = _recording(name, cast(BinaryIO, copy), how)
                    else:
                        limits.check(total := total + info.file_size, limits.EXPANDED_BYTES, "bytes once expanded")
                        image = image_in(info.filename, head + member.read(info.file_size), how.machine)
            except FormatError as error:
                failure = failure or (error if archive.is_likely(info) or wanted else None)
                continue
            image.name = name
            others = [other.filename for other in members[index + 1 :] if archive.is_likely(other)]
            if others:
                image.report.warnings.append(
                    f"this is {info.filename}; to open another, write it as {name}/{others[0]}"
                )
            return image
    raise failure or FormatError(f"the ZIP holds no {wanted or 'tape, disk or recording'}")


def _gunzipped(name: str, stream: BinaryIO, how: _How) -> Image:
    chunks, content = archive.gunzipped(stream), bytearray()
    for chunk in chunks:
        content += chunk
        if len(content) >= _HEAD and is_audio(bytes(content[:_HEAD])):
            import tempfile

            with tempfile.TemporaryFile() as copy:
                for part in chain([bytes(content)], chunks):
                    limits.check(copy.tell() + len(part), limits.ZIPPED_RECORDING_BYTES, "bytes of zipped audio")
                    copy.write(part)
                return _recording(name, cast(BinaryIO, copy), how)
        limits.check(len(content), limits.EXPANDED_BYTES, "bytes once expanded")
    if content.startswith((*archive.SIGNATURES, archive.GZIP_SIGNATURE)):
        raise FormatError("it holds another archive: unpack it first")
    image = image_in(name[:-3] if name.lower().endswith(".gz") else name, bytes(content), how.machine)
    image.name = name
    return image


def _opened(name: str, stream: BinaryIO, wanted: str, how: _How) -> Image:
    head = stream.read(_HEAD)
    if head.startswith(archive.SIGNATURES):
        return _unzipped(name, stream, wanted, how)
    if wanted:
        raise FormatError("there is no such file")
    if head.startswith(archive.GZIP_SIGNATURE):
        return _gunzipped(name, stream, how)
    if is_audio(head) and not any(format.match(head) for format in TAPE_FORMATS):
        return _recording(name, stream, how)
    content = head + stream.read(limits.IMAGE_BYTES + 1 - len(head))
    limits.check(len(content), limits.IMAGE_BYTES, "bytes in an image")
    return image_in(name, content, how.machine)


def _read(source: PathLike | bytes, how: _How, name: str = "<bytes>") -> Image:
    if isinstance(source, bytes | bytearray):
        with naming(name):
            image = _opened(name, io.BytesIO(source), "", how)
    else:
        name, path = os.fspath(source), Path(source)
        if "\0" in name:
            raise LoaderError(printable(f"{name}: a path cannot hold a zero byte"))
        with storage_errors(name, "read"), (holder := holder_of(path)).open("rb") as stream:
            with naming(name):
                piped = None if stream.seekable() else stream.read(limits.IMAGE_BYTES + 1)
                limits.check(len(piped or b""), limits.IMAGE_BYTES, "bytes through a pipe")
            if piped is not None:
                return _read(piped, how, name)
            with naming(name):
                image = _opened(name, stream, "" if holder == path else path.relative_to(holder).as_posix(), how)
    if how.listener:
        return image
    if image.format == "csw" and isinstance(image, Tape) and not how.keep_pulses:
        from loaders.recording.tape import transcribe

        with naming(name):
            image = transcribe(image)
    if image.listen:

        def listen(start: float, end: float, listener: "Callable[[Source], None]") -> None:
            _read(source, how._replace(excerpt=Excerpt(start, end, how.excerpt.channel), listener=listener), name)

        image.listen = None if how.keep_pulses and how.excerpt.start else listen
    elif how.excerpt != WHOLE:
        what = f"this is a {image.format.upper()} image"
        raise OptionError(printable(f"{name}: times and channels can be chosen only in audio, and {what}"))
    return image


def read(
    source: PathLike | bytes,
    *,
    machine: Machine | str | None = None,
    progress: Progress | None = None,
    keep_pulses: bool = False,
    start: float | None = None,
    end: float | None = None,
    channel: int | None = None,
) -> Image:
    """Open a tape, disk or recording, or a ZIP or gzip file that holds one, from a path or from its bytes.

    Damage raises nothing: the image has all that could be read, and says the rest in `faults`. `machine` settles
    whose it is where the content cannot. One of several images in a ZIP can be named as `games.zip/side-b.tzx`.
    With `keep_pulses`, a recording or a CSW is one block of every pulse in it, hiss included.

    `start` and `end`, in seconds, and `channel`, from 1, choose a part of a recording. Its times stay as they were.
    """
    how = _How(machine_named(machine), progress, keep_pulses, Excerpt(start, end, channel))
    how.excerpt.check()
    return _read(source, how)


def read_best(
    sources: Iterable[PathLike | bytes],
    *,
    machine: Machine | str | None = None,
    progress: Progress | None = None,
    start: float | None = None,
    end: float | None = None,
    channel: int | None = None,
) -> Image:
    """Return one tape from several damaged recordings or images of it.

    Each block comes from a copy where it is whole. Where none is, the copies vote.
    """
    from loaders.recording.copies.best import best_of

    tapes = []
    for source in sources:
        tape = read(source, machine=machine, progress=progress, start=start, end=end, channel=channel)
        if not isinstance(tape, Tape):
            raise OptionError(f"{tape.name}: only tapes can be taken as copies, and this is a disk")
        tapes.append(tape)
    if not tapes:
        raise OptionError("there is no copy to read")
    return best_of(tapes)
