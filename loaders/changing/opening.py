"""Opening an image on the host so as to change it, and saving it again."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from loaders import limits
from loaders.audio.containers import is_audio
from loaders.changing.tape import FORMATS, TapeEditor
from loaders.common.file import FileType, Machine, machine_named
from loaders.common.loss import Ledger, Tell, accounted
from loaders.errors import LimitError, LoaderError, LossError, StorageError
from loaders.host import archive, holder_of, locked, printable, storage_errors, write_bytes
from loaders.host.storage import PathLike
from loaders.images.disk import Disk
from loaders.images.disk_changes import changed_disk
from loaders.images.image import Image
from loaders.images.tape import Tape
from loaders.reading import image_in

_OF_ANY_MACHINE = FileType.ASCII, FileType.DATA, FileType.BLOCK


def _opened(path: PathLike, machine: Machine | str | None) -> tuple[Image, bytes]:
    """Return the image and its bytes, if it is of a kind that can be changed."""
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
    """Return the image, as `read` gives it. Raise whatever would refuse any change to it."""
    image, content = _opened(path, machine)
    with _refusing(image.name):
        if isinstance(image, Disk):
            changed_disk(image, Ledger())
        elif isinstance(image, Tape):
            TapeEditor(image, content)
    return image


@contextmanager
def _refusing(name: str) -> Iterator[None]:
    try:
        yield
    except LoaderError as error:
        raise type(error)(printable(f"{name}: not changed: {error}")) from error


@dataclass
class Change:
    """An image that is being changed. Whoever changes it puts the new image and its bytes in place of the old."""

    image: Image
    content: bytes
    ledger: Ledger


@contextmanager
def changing(path: PathLike, machine: Machine | str | None, allow_loss: bool, tell: Tell | None) -> Iterator[Change]:
    """Yield the image at `path`, locked against other changes, and save it afterwards unless a loss is refused."""
    _opened(path, machine)  # What cannot be changed is refused before a lock is put beside it.
    with locked(path):
        image, content = _opened(path, machine)
        said: list[str] = []
        with _refusing(image.name), accounted(allow_loss, said.append) as ledger:
            yield (change := Change(image, content, ledger))
            if len(change.content) > limits.IMAGE_BYTES:
                raise LimitError(f"it would be past {limits.IMAGE_BYTES:,} bytes")
        write_bytes(path, change.content, overwrite=True)
    if tell:
        for line in said:
            tell(line)
