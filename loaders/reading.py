"""Opening anything: tell the format by its content, and hand it to the right reader."""

import io
import os
from collections.abc import Callable, Iterable
from contextlib import nullcontext, suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple, cast

from loaders import limits
from loaders.audio import containers
from loaders.audio.containers import is_audio
from loaders.audio.excerpt import WHOLE, Excerpt, Progress
from loaders.common import foreign
from loaders.common.file import Machine, machine_named
from loaders.common.match import Match
from loaders.disk.filesystems import trdos
from loaders.disk.formats import DISK_FORMATS, DiskFormat
from loaders.errors import ForeignError, FormatError, LoaderError, OptionError, naming
from loaders.files import read_file
from loaders.host import archive, holder_of, storage_errors
from loaders.host.storage import PathLike
from loaders.images.disk import open_disk
from loaders.images.image import Image
from loaders.images.single_file import SingleFile
from loaders.images.tape import Tape
from loaders.messages import NOWHERE, Place, Remedy, clock_time
from loaders.pictures.screens import PALETTES, find_screen
from loaders.sentences import Text
from loaders.tape.formats import BY_EXTENSION, TAPE_FORMATS, TapeFormat
from loaders.tape.model import BlockList

if TYPE_CHECKING:
    from loaders.audio.source import Source

_BYTES = "<bytes>"
"""This is the name of an image that was read from bytes."""
_EXTENSIONS = frozenset((*archive.IMAGE_EXTENSIONS, "zip", *containers.EXTENSIONS, *foreign.EXTENSIONS))
_HEAD = 64
"""This many bytes are enough to tell a recording or a ZIP."""
_MEMBERS_TRIED = 32
"""This many of a ZIP's files are tried, with the likeliest first. A ZIP of photographs is then refused quickly."""


class _How(NamedTuple):
    """What the caller asked of a reading."""

    machine: Machine | None
    progress: Progress | None
    keep_pulses: bool
    excerpt: Excerpt
    listener: "Callable[[Source], None] | None" = None
    """This is given a recording's samples, in place of the demodulator."""


def _tape(name: str, content: bytes, machine: Machine | None, format: TapeFormat) -> Tape:
    block_list, extension = format.read(content), name.rpartition(".")[2].lower()
    block_list.check_length()
    block_list.machine = block_list.machine or machine
    hint = BY_EXTENSION[extension].extensions[extension] if extension in BY_EXTENSION else None
    return Tape(name, format.name, block_list, hint)


def _refuse_as(what: str | None) -> None:
    if what:
        raise ForeignError(Text("it is {what}", what=what))


def image_in(name: str, content: bytes, machine: Machine | None) -> Image:
    """Return the tape or disk in these bytes, by the format that is surest of them."""
    if not content:
        raise FormatError(Text("the file is empty"))
    _refuse_as(foreign.by_signature(content))
    formats: list[TapeFormat | DiskFormat] = [*TAPE_FORMATS, *DISK_FORMATS]
    for match, format in sorted(((format.match(content), format) for format in formats), key=lambda pair: -pair[0]):
        if match is not Match.SIGNATURE:  # Any bytes may look a little like a format that has none.
            _refuse_as(foreign.by_name(name))
        if match <= Match.BY_NAME:
            _refuse_as(foreign.by_content(content))
        if match and isinstance(format, DiskFormat):
            with nullcontext() if match is Match.SIGNATURE else suppress(FormatError):
                return open_disk(name, content, machine, format)
        elif isinstance(format, TapeFormat) and match:
            if match > Match.BY_NAME or name == _BYTES or name.rpartition(".")[2].lower() in format.extensions:
                return _tape(name, content, machine, format)
        else:
            break
    if trdos.hobeta(content):
        raise FormatError(Text("it is one file with a Hobeta header, and no disk; pack it on a tape or a disk first"))
    raise FormatError(
        Text("its first bytes, at offset 0, are not those of any tape, disk or recording of the MSX, Spectrum or CPC")
    )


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
        error.locate(image=name)
        raise
    if how.keep_pulses and how.excerpt.start:
        tape.report.warn(f"its pulses, and so its times, start at {clock_time(how.excerpt.start)}")
    tape.listen = lambda *_: None  # Until `read` says where it came from.
    return tape


def is_listed(name: str) -> bool:
    """Return whether a file is named like an image, or like something else that may hold a program."""
    *_, inner, last = f".{name}".lower().split(".")
    if last == "gz":
        return inner in _EXTENSIONS or name.count(".") == 1
    return last in _EXTENSIONS


def _unzipped(name: str, stream: BinaryIO, wanted: str, how: _How) -> Image:
    import shutil
    import tempfile

    with archive.opened(stream) as zipped:
        members = archive.named(zipped, wanted) if wanted else archive.members(zipped)
        failure, total = None, 0
        for index, info in enumerate(members[:_MEMBERS_TRIED]):
            try:
                with (
                    naming(f"{name.removesuffix(wanted).rstrip('/')}/{info.filename}"),
                    archive.open_member(zipped, info) as member,
                ):
                    head = member.read(_HEAD)
                    if is_audio(head):
                        limits.ZIPPED_RECORDING_BYTES.check(info.file_size)
                        with tempfile.TemporaryFile() as copy:
                            copy.write(head)
                            shutil.copyfileobj(member, copy)
                            image = _recording(name, cast(BinaryIO, copy), how)
                    else:
                        limits.EXPANDED_BYTES.check(total := total + info.file_size)
                        image = image_in(info.filename, head + member.read(info.file_size), how.machine)
            except FormatError as error:
                failure = failure or (error if wanted or is_listed(info.filename) else None)
                continue
            image.name = name
            others = [other.filename for other in members[index + 1 :] if archive.is_likely(other)]
            if others:
                choices = (Remedy("member", f"{name}/{other}") for other in others[:_MEMBERS_TRIED])
                image.report.warn(Text("this is {name}, and the ZIP holds more", name=info.filename), NOWHERE, *choices)
            return image
    raise failure or FormatError(Text("the ZIP holds no {what}", what=wanted or Text("tape, disk or recording")))


def _gunzipped(name: str, stream: BinaryIO, how: _How) -> Image:
    chunks, content = archive.gunzipped(stream), bytearray()
    for chunk in chunks:
        content += chunk
        if len(content) >= _HEAD and is_audio(bytes(content[:_HEAD])):
            import tempfile

            with tempfile.TemporaryFile() as copy:
                for part in chain([bytes(content)], chunks):
                    limits.ZIPPED_RECORDING_BYTES.check(copy.tell() + len(part))
                    copy.write(part)
                return _recording(name, cast(BinaryIO, copy), how)
        limits.EXPANDED_BYTES.check(len(content))
    image = image_in(name[:-3] if name.lower().endswith(".gz") else name, bytes(content), how.machine)
    image.name = name
    return image


def _opened(name: str, stream: BinaryIO, wanted: str, how: _How) -> Image:
    head = stream.read(_HEAD)
    if head.startswith(archive.SIGNATURES):
        return _unzipped(name, stream, wanted, how)
    if wanted:
        raise FormatError(Text("there is no such file"))
    if head.startswith(archive.GZIP_SIGNATURE):
        return _gunzipped(name, stream, how)
    if is_audio(head) and not any(format.match(head) for format in TAPE_FORMATS):
        return _recording(name, stream, how)
    content = head + stream.read(limits.IMAGE_BYTES + 1 - len(head))
    limits.IMAGE_BYTES.check(len(content))
    return image_in(name, content, how.machine)


def _read(source: PathLike | bytes, how: _How, name: str = _BYTES) -> Image:
    if isinstance(source, bytes | bytearray):
        with naming(name):
            image = _opened(name, io.BytesIO(source), "", how)
    else:
        name, path = os.fspath(source), Path(source)
        if "\0" in name:
            raise LoaderError("a path cannot hold a zero byte", place=Place(name))
        with storage_errors(name, "read"), (holder := holder_of(path)).open("rb") as stream:
            with naming(name):
                piped = None if stream.seekable() else stream.read(limits.IMAGE_BYTES + 1)
                limits.IMAGE_BYTES.check(len(piped or b""))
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
        raise _no_audio(name, f"{image.format.upper()} image")
    return image


def _no_audio(name: str, what: str) -> OptionError:
    return OptionError(f"times and channels can be chosen only in audio, and this is a {what}", place=Place(name))


def _single_file(path: PathLike, machine: Machine | None) -> SingleFile | None:
    """Return a program, a screen or any file with a machine's header, with the palette beside it, or else None."""
    file = read_file(path, machine)
    if not file.machine and file.is_program and file.data.isascii():  # Every machine shows it alike.
        file = replace(file, machine=Machine.MSX)
    if not (found := file if file.machine else find_screen([file])):
        return None
    suffixes = (case(suffix) for suffix in PALETTES for case in (str.upper, str.lower))
    beside = filter(Path.is_file, map(Path(path).with_suffix, suffixes))
    return SingleFile(os.fspath(path), [found, *(read_file(each, found.machine) for each in beside)])


def read(
    source: PathLike | bytes,
    *,
    machine: Machine | str | None = None,
    progress: Progress | None = None,
    keep_pulses: bool = False,
    start: float | None = None,
    end: float | None = None,
    channel: int | None = None,
    or_file: bool = False,
) -> Image:
    """Return a tape, disk or recording, or the one in a ZIP or gzip file, from a path or from its bytes.

    Damage raises nothing: the image has all that could be read, and says the rest in `faults`. `machine` settles
    whose it is where the content cannot. One of several images in a ZIP can be named as `games.zip/side-b.tzx`.
    With `keep_pulses`, a recording or a CSW is one block of every pulse in it, hiss included.

    `start` and `end`, in seconds, and `channel`, from 1, choose a part of a recording. Its times stay as they were.
    With `or_file`, a program or a screen that is a file by itself comes as an image of that one file.
    """
    how = _How(machine_named(machine), progress, keep_pulses, Excerpt(start, end, channel))
    how.excerpt.check()
    try:
        return _read(source, how)
    except FormatError:
        if isinstance(source, bytes | bytearray) or not (or_file and Path(source).is_file()):
            raise
        if not (single := _single_file(source, how.machine)):
            raise
    if how.excerpt != WHOLE:
        raise _no_audio(single.name, "single file")
    return single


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
