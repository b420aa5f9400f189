"""Opening an image on the host so as to change it, and saving it again."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from loaders import limits
from loaders.audio.containers import is_audio
from loaders.common.file import HEADERLESS, FileType, Machine, machine_named
from loaders.common.loss import Ledger, accounted
from loaders.editing.tape import FORMATS, TapeEditor
from loaders.errors import LoaderError, LossError, StorageError
from loaders.host import archive, holder_of, locked, storage_errors, write_bytes
from loaders.host.storage import PathLike
from loaders.images.disk import Disk
from loaders.images.disk_changes import DiskEditor
from loaders.images.image import Image
from loaders.images.tape import Tape
from loaders.messages import Message, Place, Tell, ignore
from loaders.reading import image_in

_HEAD = 64
"""This many bytes are enough to tell a recording or an archive."""
_RECORDING = "a recording cannot be changed in place; convert it to a tape image first"


def _content(path: PathLike, size: int = limits.IMAGE_BYTES + 1) -> bytes:
    """Return a file's bytes, or its first ones, unless it is of a kind that cannot be changed."""
    if "\0" in os.fspath(path):
        raise LoaderError("a path cannot hold a zero byte")
    with storage_errors(path, "read"):
        holder = holder_of(path)
        if not stat.S_ISREG(mode := holder.stat().st_mode):
            raise OSError(0, "it is not an ordinary file")
        with holder.open("rb") as stream:
            content = stream.read(size)
    if content.startswith((*archive.SIGNATURES, archive.GZIP_SIGNATURE)):
        raise LossError("an image inside an archive cannot be changed in place; unpack it first")
    if holder != Path(path):
        raise StorageError("there is no such file")
    if not mode & 0o222 or not os.access(holder, os.W_OK):  # Replacing it would ask only the folder's leave.
        raise StorageError("the file is read-only")
    if is_audio(content[:_HEAD]):
        raise LossError(_RECORDING)
    limits.IMAGE_BYTES.check(len(content))
    return content


def _for_machine(image: Image, machine: Machine) -> Image:
    """Return the image as this machine's. That settles only what its format and its files' headers leave open."""
    headed = (file.machine for file in image.files if file.type not in (*HEADERLESS, FileType.BLOCK))
    if isinstance(image, Tape):
        told: Image = Tape(
            image.name, image.format, replace(image.block_list, machine=image.block_list.machine or machine)
        )
    else:
        assert isinstance(image, Disk)
        told = Disk(image.name, image.volume, image.file_system, machine)
    if other := next((owner for owner in (told.machine, next(headed, None)) if owner not in (None, machine)), None):
        raise LossError(f"it is for the {other}, not the {machine}")
    return image if image.machine is machine else told


def _editor(path: PathLike, machine: Machine | None, ledger: Ledger) -> "TapeEditor | DiskEditor":
    """Return an editor for the image at a path, or raise whatever would refuse any change to it."""
    image = image_in(os.fspath(path), content := _content(path), None)
    if isinstance(image, Tape) and image.format not in FORMATS:
        raise LossError(_RECORDING)
    image = _for_machine(image, machine) if machine else image
    if isinstance(image, Tape):
        return TapeEditor(image, content)
    assert isinstance(image, Disk)
    return DiskEditor(image, ledger)


@contextmanager
def _refusing(path: PathLike) -> Iterator[None]:
    """Make any error about the image say that it is as it was."""
    try:
        yield
    except LoaderError as error:
        first, name = error.messages[0], os.fspath(path)
        if first.place.image is None or (first.place.image == name and not isinstance(error, StorageError)):
            error.messages[0] = Message(first.kind, f"not changed: {first.at(image=None)}", Place(name))
        raise


def open_to_change(path: PathLike, *, machine: Machine | str | None = None) -> Image:
    """Return the image, as `read` gives it. Raise whatever would refuse any change to it."""
    told = machine_named(machine)
    with _refusing(path):
        return _editor(path, told, Ledger()).image


def changed(
    path: PathLike,
    edit: "Callable[[TapeEditor | DiskEditor, Ledger], None]",
    machine: Machine | str | None,
    allow_loss: bool = False,
    tell: Tell | None = None,
) -> Image:
    """Have a function edit the image at a path, under a lock, and return the image as it then is saved."""
    told, said = machine_named(machine), list[Message]()
    with _refusing(path):
        _content(path, _HEAD)  # What cannot be changed at all is refused before a lock is put beside it.
    with locked(path):
        with _refusing(path), accounted(allow_loss, said.append) as ledger:
            edit(editor := _editor(path, told, ledger), ledger)
            image, content = editor.result()
            limits.IMAGE_BYTES.check(len(content))
        write_bytes(path, content, overwrite=True)
    for message in said:
        (tell or ignore)(message)
    return image
