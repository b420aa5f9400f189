"""Adding, removing and renaming the files of an image on the host."""

import os
import re
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from loaders import limits
from loaders.audio.containers import is_audio
from loaders.changing.tape import FORMATS, TapeEditor
from loaders.common.file import File, FileType, Machine, machine_named
from loaders.editing import pack_tape, stored_files
from loaders.errors import ExistsError, LimitError, LoaderError, LossError, OptionError, StorageError
from loaders.host import archive, holder_of, printable, storage_errors, write_bytes
from loaders.host.names import short_name
from loaders.host.storage import PathLike
from loaders.images.disk import Disk
from loaders.images.disk_changes import changed_disk
from loaders.images.image import Image
from loaders.images.tape import Tape
from loaders.reading import image_in

_NAMES_SHOWN = 20
_OF_ANY_MACHINE = FileType.ASCII, FileType.DATA, FileType.BLOCK


def _opened(path: PathLike, machine: Machine | str | None) -> tuple[Image, bytes]:
    """The image and its bytes, if it is of a kind that can be changed."""
    name, told = os.fspath(path), machine_named(machine)
    if "\0" in name:
        raise LoaderError(printable(f"{name}: a path cannot hold a zero byte"))
    with storage_errors(name, "read"):
        holder = holder_of(path)
        if not stat.S_ISREG(mode := holder.stat().st_mode):
            raise OSError(0, "it is not an ordinary file")
        with holder.open("rb") as stream:
            content = stream.read(limits.IMAGE_BYTES + 1)
    with _refusing(name):
        if content.startswith((*archive.SIGNATURES, archive.GZIP_SIGNATURE)):
            raise LossError("an image inside an archive cannot be changed in place; unpack it first")
        if holder != Path(path):
            raise StorageError("there is no such file")
        if not mode & 0o222 or not os.access(holder, os.W_OK):  # Replacing it would ask only the folder's leave.
            raise StorageError("the file is read-only")
        limits.check(len(content), limits.IMAGE_BYTES, "bytes in an image")
        image = None if is_audio(content[:64]) else image_in(name, content, told)
        if image is None or (isinstance(image, Tape) and image.format not in FORMATS):
            raise LossError("a recording cannot be changed in place; convert it to a tape image first")
        if told:  # It settles only what the files' headers leave open.
            headed = (file for file in image_in(name, content, None).files if file.type not in _OF_ANY_MACHINE)
            owners = [image.machine, *(file.machine for file in islice(headed, 1))]
            if other := next((owner for owner in owners if owner not in (None, told)), None):
                raise LossError(f"it is for the {other}, not the {told}")
    return image, content


def open_to_change(path: PathLike, *, machine: Machine | str | None = None) -> Image:
    """The image, as `read` gives it. Raises whatever would refuse any change to it."""
    image, content = _opened(path, machine)
    with _refusing(image.name):
        if isinstance(image, Disk):
            changed_disk(image)
        elif isinstance(image, Tape):
            TapeEditor(image, content)
    return image


@contextmanager
def _refusing(name: str) -> Iterator[None]:
    try:
        yield
    except LoaderError as error:
        raise type(error)(printable(f"{name}: not changed: {error}")) from error


def _saved(path: PathLike, image: Image, content: bytes) -> Image:
    if len(content) > limits.IMAGE_BYTES:
        raise LimitError(printable(f"{image.name}: not changed: it would be past {limits.IMAGE_BYTES:,} bytes"))
    write_bytes(path, content, overwrite=True)
    return image


def _index(files: Sequence[File], name: str) -> int:
    """Of the one file that has this name, in this letter case or else in any; or of the Nth, for `#N`."""
    for fold in (str, str.casefold):
        found = [index for index, file in enumerate(files) if name and fold(file.name) == fold(name)]
        if found[1:]:
            numbers = " or ".join(f"#{index + 1}" for index in found[:_NAMES_SHOWN])
            raise LossError(f"{len(found)} files are named {name}; say which by its number: {numbers}")
        if found:
            return found[0]
    if re.fullmatch(r"#[0-9]{1,6}", name) and 1 <= int(name[1:]) <= len(files):
        return int(name[1:]) - 1
    there = ", ".join(file.name or f"#{n}" for n, file in enumerate(files[:_NAMES_SHOWN], 1)) or "none"
    raise LoaderError(f"there is no file named {name}; its files are: {there}{', …' * (len(files) > _NAMES_SHOWN)}")


def _namesakes(files: Sequence[File], name: str, machine: Machine | None) -> list[int]:
    """On a tape. Only the CPC takes no notice of letter case."""
    fold = str.upper if machine is Machine.CPC else str
    return [index for index, file in enumerate(files) if name and fold(file.name) == fold(name)]


def _added_to_disk(disk: Disk, files: Sequence[File], overwrite: bool) -> Disk:
    added = {}
    for file in files:
        [(short, data)] = stored_files([file], disk.machine, set())
        name = "".join(file.name.rpartition("/")[:2]) + short
        if name in added:
            raise LossError(f"two of the new files would be named {name}")
        added[name] = data
    names = {name.casefold() for name in added} if overwrite else set()
    removed = [index for index, file in enumerate(disk.files) if file.name.casefold() in names]
    return changed_disk(disk, removed=removed, added=list(added.items()))


def add_files(
    path: PathLike,
    files: Iterable[File],
    *,
    machine: Machine | str | None = None,
    overwrite: bool = False,
    baud: int | None = None,
) -> Image:
    """Put files on the disk at `path`, or at the end of the tape, and return the image as it then is.

    Names are shortened as by `pack_disk` and `pack_tape`. One that is taken raises `ExistsError`, unless `overwrite`.
    All else in the image stays byte for byte, and after any error all of it does.
    """
    listed, (image, content) = list(files), _opened(path, machine)
    with _refusing(image.name):
        if baud is not None and image.format not in ("tzx", "pzx"):
            raise OptionError(f"a {'disk' if isinstance(image, Disk) else image.format.upper()} image holds no speed")
        if isinstance(image, Disk):
            disk = _added_to_disk(image, listed, overwrite)
            result: tuple[Image, bytes] = disk, disk.content
        else:
            assert isinstance(image, Tape)
            editor, replaced = TapeEditor(image, content), set[int]()
            for file in listed:
                name = "".join(new.name for new in pack_tape([file], image.machine).files[:1])
                taken = _namesakes(image.files, name, image.machine)
                if taken and not overwrite:
                    raise ExistsError(f"there is already a file named {name}")
                # A Spectrum program and its code often share a name.
                taken = [n for n in taken if n not in replaced]
                taken = [n for n in taken if image.files[n].type is file.type] or taken
                if taken[1:]:
                    raise LossError(f"{len(taken)} files are named {name}; remove the one to be replaced first")
                editor.add(file, baud, *taken)
                replaced.update(taken)
            result = editor.result()
    return _saved(path, *result)


def remove_files(path: PathLike, names: Iterable[str], *, machine: Machine | str | None = None) -> Image:
    """Take files off the tape or disk at `path`, and return the image as it then is. `#3` names its third file."""
    image, content = _opened(path, machine)
    with _refusing(image.name):
        indexes = sorted({_index(image.files, name) for name in ([names] if isinstance(names, str) else names)})
        if isinstance(image, Disk):
            disk = changed_disk(image, removed=indexes)
            result: tuple[Image, bytes] = disk, disk.content
        else:
            assert isinstance(image, Tape)
            editor = TapeEditor(image, content)
            for index in indexes:
                editor.remove(index)
            result = editor.result()
    return _saved(path, *result)


def _disk_name(name: str) -> str:
    folder, slash, last = name.rpartition("/")
    if (short := short_name(last, set())) != last.upper():
        raise OptionError(f"{name!r} cannot be a name on a disk, which has 8 plain letters and 3; {short} can")
    return folder + slash + short


def _tape_name(name: str, file: File) -> str:
    if file.type is FileType.BLOCK:
        raise LossError("that block has no header, so it has no name")
    fitted = pack_tape([File(name, b"\0", load=0x9000)], file.machine).files[0].name
    if not name or fitted not in (name, name.upper()):
        raise OptionError(f"{name!r} cannot be a name on this tape" + f"; {fitted} can" * bool(fitted))
    return fitted


def rename_file(path: PathLike, old: str, new: str, *, machine: Machine | str | None = None) -> Image:
    """Give a file on the tape or disk at `path` another name, and return the image as it then is.

    A name that is taken raises `LossError`, and one that the image cannot hold, `OptionError`.
    """
    image, content = _opened(path, machine)
    with _refusing(image.name):
        index = _index(image.files, old)
        try:
            if isinstance(image, Disk):
                disk = changed_disk(image, renamed=[(index, _disk_name(new))])
                result: tuple[Image, bytes] = disk, disk.content
            else:
                assert isinstance(image, Tape)
                editor, name = TapeEditor(image, content), _tape_name(new, image.files[index])
                if set(_namesakes(image.files, name, image.machine)) - {index}:
                    raise ExistsError(f"there is already a file named {name}")
                editor.rename(index, name)
                result = editor.result()
        except ExistsError as error:  # Nothing overwrites it here.
            raise LossError(str(error)) from error
    return _saved(path, *result)
