"""Files on the host: whole or not at all, and never over another without being told."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from loaders.errors import StorageError

PathLike = str | os.PathLike[str]


@contextmanager
def explained(path: PathLike, verb: str) -> Iterator[None]:
    """Turn the system's errors into ours, naming the file."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise StorageError(f"{os.fspath(path)}: cannot {verb}: {error.strerror or error}") from error


def refuse_existing(path: PathLike, overwrite: bool) -> None:
    if not overwrite and os.path.lexists(path):
        raise StorageError(f"{os.fspath(path)}: already exists (--force overwrites it)")


@contextmanager
def new_file(path: PathLike, overwrite: bool = False, *, durable: bool = True) -> Iterator[BinaryIO]:
    """A file that appears under its name only once it is complete. `durable` also waits for it to reach the disk."""
    target = Path(path)
    with explained(path, "write"):
        if target.is_char_device() or target.is_fifo():  # Such as /dev/null: it must never be replaced.
            with target.open("wb") as stream:
                yield stream
            return
        refuse_existing(path, overwrite)
        draft = target.parent / f".{target.name[:40]}.{os.urandom(4).hex()}.part"
        try:
            with draft.open("xb+") as stream:
                yield stream
                stream.flush()
                if durable:
                    os.fsync(stream.fileno())
            refuse_existing(path, overwrite)
            draft.replace(target)
        except BaseException:
            with suppress(OSError):
                draft.unlink()
            raise


def write_bytes(path: PathLike, data: bytes, overwrite: bool = False) -> None:
    with new_file(path, overwrite) as stream:
        stream.write(data)


def make_folder(path: PathLike) -> None:
    with explained(path, "make the folder"):
        Path(path).mkdir(parents=True, exist_ok=True)
