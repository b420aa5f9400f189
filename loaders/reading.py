"""Opening anything: tell the format by its content, and hand it to the right reader."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from loaders import limits
from loaders.audio.render.pcm import Progress
from loaders.common.file import Machine
from loaders.disk.filesystems import cpm, fat
from loaders.disk.formats import dsk
from loaders.errors import FormatError, LimitError, LoaderError, LossError
from loaders.host.names import printable
from loaders.host.storage import PathLike, explained, holder_of
from loaders.images.tape import Disk, Image, Tape
from loaders.machines.msx.tape import read_cas
from loaders.machines.table import machine_named
from loaders.tape.formats import cas, csw, pzx, tap
from loaders.tape.formats.tzx import reader as tzx
from loaders.tape.model import BlockList

HINTS = {"cdt": Machine.CPC, "tsx": Machine.MSX, "cas": Machine.MSX} | dict.fromkeys(
    ("tzx", "tap", "pzx"), Machine.SPECTRUM
)
"""The machine that an extension suggests, for when the signal does not say."""

_TAPES: tuple[tuple[bytes, str, Callable[[bytes], BlockList]], ...] = (
    (tzx.SIGNATURE, "tzx", tzx.read),
    (pzx.SIGNATURE, "pzx", pzx.read),
    (csw.SIGNATURE, "csw", csw.read),
    (cas.MARKER, "cas", read_cas),
)
_OTHER_MACHINES = {
    b"C64-TAPE-RAW": "a Commodore 64 tape",
    b"C16-TAPE-RAW": "a Commodore 16 tape",
    b"\x16\x16\x16": "an Oric tape",
    b"FUJI": "an Atari 8-bit tape",
    b"U" * 16 + b"\x7f": "a Spectravideo SVI tape",
    b"U" * 8: "a Tandy CoCo or Dragon tape",
    b"U\x3c": "a Tandy CoCo or Dragon tape",
    b"\xc3KC-TAPE": "a KC 85 tape",
    b"UEF File!": "an Acorn tape",
}
_UNKNOWN = "its first bytes, at offset 0, are not those of any tape, disk or recording of the MSX, Spectrum or CPC"
_HEAD = 64


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Put the file's name before any message about its content."""
    try:
        yield
    except (FormatError, LimitError, LossError) as error:
        raise type(error)(printable(f"{name}: {error}")) from error


def _is_recording(head: bytes) -> bool:
    mpeg = len(head) > 2 and head[0] == 0xFF and head[1] & 0xE6 == 0xE2 and head[2] < 0xF0
    return mpeg or head.startswith(
        (b"RIFF", b"RIFX", b"RF64", b"riff", b"FORM", b"fLaC", b"OggS", b"ID3", b"Creative V")
    )


def _image(name: str, content: bytes, machine: Machine | None) -> Image:
    def tape(format: str, block_list: BlockList) -> Tape:
        block_list.check_length()
        block_list.machine = block_list.machine or machine
        return Tape(name, format, block_list, hint=HINTS.get(name.rpartition(".")[2].lower()))

    if not content:
        raise FormatError("the file is empty")
    for signature, format, reader in _TAPES:
        if content.startswith(signature):
            return tape(format, reader(content))
    if content.startswith(dsk.SIGNATURES):
        volume = dsk.read(content)
        cpm.read(volume)
        return Disk(name, volume, content, machine)
    for signature, what in _OTHER_MACHINES.items():
        if content.startswith(signature):
            raise FormatError(f"it is {what}, not one for the MSX, Spectrum or CPC")
    is_tap = tap.looks_like(content)
    if (not is_tap or not len(content) % fat.SECTOR) and (disk := fat.read(content)):
        return Disk(name, disk, content)
    if is_tap:
        return tape("tap", tap.read(content))
    if cas.MARKER in content[:4096]:
        return tape("cas", read_cas(content))
    raise FormatError(_UNKNOWN)


def _recording(name: str, stream: BinaryIO, machine: Machine | None, progress: Progress | None) -> Image:
    from loaders.images.recording import read_recording  # Only recordings pay for soundfile and the filters.

    return read_recording(name, stream, machine, progress)


def _unzipped(name: str, stream: BinaryIO, wanted: str, machine: Machine | None, progress: Progress | None) -> Image:
    import shutil
    import tempfile

    from loaders.host import archive

    with archive.opened(stream) as zipped:
        members = [info for info in archive.members(zipped) if wanted in ("", info.filename)]
        failure, total = None, 0
        for index, info in enumerate(members[:32]):
            try:
                with naming(info.filename), archive.open_member(zipped, info) as member:
                    head = member.read(_HEAD)
                    if _is_recording(head):
                        limits.check(info.file_size, limits.ZIPPED_RECORDING_BYTES, "bytes of zipped audio")
                        with tempfile.TemporaryFile() as copy:
                            copy.write(head)
                            shutil.copyfileobj(member, copy)
                            image = _recording(name, cast(BinaryIO, copy), machine, progress)
                    else:
                        limits.check(total := total + info.file_size, limits.EXPANDED_BYTES, "bytes once expanded")
                        image = _image(info.filename, head + member.read(info.file_size), machine)
            except FormatError as error:
                failure = failure or (error if archive.is_likely(info) or wanted else None)
                continue
            image.name = name
            others = [other.filename for other in members[index + 1 :] if archive.is_likely(other)]
            report = image.block_list.report if isinstance(image, Tape) else cast(Disk, image).volume.report
            if others:
                report.warnings.append(f"this is {info.filename}; to open another, write it as {name}/{others[0]}")
            return image
    raise failure or FormatError(f"the ZIP holds no {wanted or 'tape, disk or recording'}")


def _opened(name: str, stream: BinaryIO, wanted: str, machine: Machine | None, progress: Progress | None) -> Image:
    head = stream.read(_HEAD)
    if head.startswith((b"PK\3\4", b"PK\5\6")):
        return _unzipped(name, stream, wanted, machine, progress)
    if wanted:
        raise FormatError("there is no such file")
    if _is_recording(head) and not tap.looks_like(head):
        return _recording(name, stream, machine, progress)
    content = head + stream.read(limits.IMAGE_BYTES + 1 - len(head))
    limits.check(len(content), limits.IMAGE_BYTES, "bytes in an image")
    return _image(name, content, machine)


def read(source: PathLike | bytes, *, machine: Machine | str | None = None, progress: Progress | None = None) -> Image:
    """Open a tape, disk or recording, or a ZIP that holds one, from a path or from its bytes.

    Damage raises nothing: the image has all that could be read, and says the rest in `faults`. `machine` settles
    whose it is where the content cannot. One of several images in a ZIP can be named as `games.zip/side-b.tzx`.
    """
    told = machine_named(machine)
    if isinstance(source, bytes | bytearray):
        with naming("<bytes>"):
            return _opened("<bytes>", io.BytesIO(source), "", told, progress)
    name, path = os.fspath(source), Path(source)
    if "\0" in name:
        raise LoaderError(printable(f"{name}: a path cannot hold a zero byte"))
    with explained(name, "read"), naming(name):
        holder = holder_of(path)
        with holder.open("rb") as stream:
            seekable: BinaryIO = stream if stream.seekable() else io.BytesIO(stream.read(limits.IMAGE_BYTES + 1))
            if isinstance(seekable, io.BytesIO):
                limits.check(len(seekable.getbuffer()), limits.IMAGE_BYTES, "bytes through a pipe")
            return _opened(
                name, seekable, "" if holder == path else path.relative_to(holder).as_posix(), told, progress
            )
