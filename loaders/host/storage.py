"""Files on the host: whole or not at all, and never over another without being told."""

import errno
import os
import re
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from loaders.errors import ExistsError, StorageError
from loaders.messages import Place

PathLike = str | os.PathLike[str]

_WINDOWS_DEVICE = r"(?i)\\\\\.\\(NUL|CON|CONOUT\$|AUX|PRN|COM\d|LPT\d)"
_RETRY_SECONDS = (0.01, 0.04, 0.15, 0.3) if os.name == "nt" else ()
"""Windows replaces no file that is open, and a virus scanner or an indexer opens each new one for a moment."""


def _cause(error: OSError, name: str, verb: str) -> str:
    """Return why a file failed. Windows calls a bad name an invalid argument, and a folder a denied permission."""
    if os.name == "nt" and error.filename:
        if error.errno == errno.EINVAL and {"*", "?"} & set(name):
            return "no file matches it" if verb == "read" else "a name cannot hold * or ?"
        if error.errno == errno.EACCES and os.path.isdir(name):  # noqa: PTH112  (Path.is_dir can raise.)
            return os.strerror(errno.EISDIR)
    return error.strerror or str(error)


@contextmanager
def storage_errors(path: PathLike, verb: str) -> Iterator[None]:
    """Turn the system's errors into ours, naming the file."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = f"cannot {verb}: {_cause(error, os.fspath(path), verb)}"
        raise StorageError(cause, place=Place(os.fspath(path))) from error


def is_link(path: PathLike) -> bool:
    """Return whether it is a symbolic link, or on Windows a junction."""
    try:
        found = os.lstat(path)
    except OSError:
        return False
    if sys.platform == "win32" and found.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
        return True
    return stat.S_ISLNK(found.st_mode)


def holder_of(path: PathLike) -> Path:
    """Return the file to open for a path: itself, or for `games.zip/side-b.tzx`, the ZIP."""
    whole = Path(path)
    return whole if whole.exists() else next((parent for parent in whole.parents if parent.is_file()), whole)


def _is_device(path: PathLike) -> bool:
    """Return whether a path is a device or a pipe, which holds nothing to lose and must never be replaced."""
    # Windows finds a device by its name in any folder and with any extension, as the full path then shows.
    if os.name == "nt" and re.fullmatch(_WINDOWS_DEVICE, os.path.abspath(path)):  # noqa: PTH100
        if Path(path).suffix:
            raise StorageError(f"{os.fspath(path)}: cannot write: Windows keeps this name for a device")
        return True
    with suppress(OSError):
        return stat.S_IFMT(Path(path).stat().st_mode) in (stat.S_IFCHR, stat.S_IFIFO)
    return False


def refuse_existing(path: PathLike, overwrite: bool) -> None:
    if not overwrite and not _is_device(path) and os.path.lexists(path):
        raise ExistsError("already exists", place=Place(os.fspath(path)))


def _destination(path: PathLike) -> tuple[Path, os.stat_result | None]:
    """Return the file that a path leads to, past any links, and its status if it is already there."""
    target = Path(os.path.realpath(path) if is_link(path) else path)
    try:
        old = target.stat()
    except FileNotFoundError:
        return target, None
    if not stat.S_ISREG(old.st_mode):
        raise OSError(0, "it is a folder" if stat.S_ISDIR(old.st_mode) else "it is not an ordinary file")
    return target, old


def _inherit(descriptor: int, old: os.stat_result | None) -> None:
    """Give a new file the owner, group and mode of the one that it replaces, as far as the system lets us."""
    if sys.platform != "win32" and old:
        for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
            with suppress(OSError):
                os.fchown(descriptor, owner, group)
        with suppress(OSError):  # The FAT of a memory card has no modes.
            os.fchmod(descriptor, old.st_mode & 0o777)


def _replace(source: Path, target: Path) -> None:
    for seconds in _RETRY_SECONDS:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(seconds)
    source.replace(target)


@contextmanager
def new_file(path: PathLike, overwrite: bool = False, *, durable: bool = True) -> Iterator[BinaryIO]:
    """Yield a file that appears under its name only once it is complete. `durable` waits for it to reach the disk.

    Overwriting a link replaces the file that it leads to, and a file that is replaced keeps its mode.
    """
    with storage_errors(path, "write"):
        if _is_device(path):
            with Path(path).open("wb") as stream:
                yield stream
            return
        refuse_existing(path, overwrite)
        target, old = _destination(path)
        draft = target.parent / f".{target.name[:40]}.{os.urandom(4).hex()}.part"
        try:
            with draft.open("xb+") as stream:
                _inherit(stream.fileno(), old)
                yield stream
                stream.flush()
                if durable:
                    os.fsync(stream.fileno())
            refuse_existing(path, overwrite)
            _replace(draft, target)
        except BaseException:
            with suppress(OSError):
                draft.unlink()
            raise


def write_bytes(path: PathLike, data: bytes, overwrite: bool = False) -> None:
    with new_file(path, overwrite) as stream:
        stream.write(data)


def move_file(source: PathLike, path: PathLike, overwrite: bool = False) -> None:
    """Give a finished file another name, by the rules of `new_file`. If that fails, it stays where it was."""
    with storage_errors(path, "write"):
        if _is_device(path) or is_link(path):  # A link may lead to another disk.
            import shutil

            with Path(source).open("rb") as finished, new_file(path, overwrite) as stream:
                shutil.copyfileobj(finished, stream)
            Path(source).unlink()
            return
        refuse_existing(path, overwrite)
        target, old = _destination(path)
        with Path(source).open("rb") as finished:
            _inherit(finished.fileno(), old)
        _replace(Path(source), target)


def make_folder(path: PathLike) -> None:
    with storage_errors(path, "make the folder"):
        Path(path).mkdir(parents=True, exist_ok=True)
