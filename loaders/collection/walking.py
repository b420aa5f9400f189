"""The files of a collection."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from loaders.audio import containers
from loaders.common import foreign
from loaders.errors import LoaderError
from loaders.host import archive, printable, storage_errors
from loaders.host.storage import PathLike

_EXTENSIONS = frozenset((*archive.IMAGE_EXTENSIONS, "zip", "gz", *containers.EXTENSIONS, *foreign.EXTENSIONS))


class Found(NamedTuple):
    """A file that may be an image."""

    path: str
    """As `read` takes it. One in a ZIP is `games.zip/a.tzx`."""
    parts: tuple[str, ...]
    """Its path below the folder that was given; a ZIP counts as a folder."""
    is_likely: bool
    """It was given itself, or is named like an image. Any other that is no image is no fault."""
    error: str | None = None
    """Why a folder or a ZIP could not be listed."""


def _is_likely(name: str) -> bool:
    return name.rpartition(".")[2].lower() in _EXTENSIONS


def _in_file(path: str, parts: tuple[str, ...], is_likely: bool) -> Iterator[Found]:
    try:
        with storage_errors(path, "read"), Path(path).open("rb") as stream:
            names = None
            if path.lower().endswith(".zip") and stream.read(4) in archive.SIGNATURES:
                with archive.opened(stream) as zipped:
                    names = sorted({info.filename for info in archive.members(zipped)})
    except LoaderError as error:
        yield Found(
            path, parts, is_likely, str(error) if str(error).startswith(path) else printable(f"{path}: {error}")
        )
        return
    if names is None:
        yield Found(path, parts, is_likely)
    for name in names or ():
        yield Found(f"{path}/{name}", (*parts, *name.split("/")), _is_likely(name))


def _in_folder(path: str) -> Iterator[Found]:
    waiting: list[tuple[str, tuple[str, ...]]] = [(path, ())]
    while waiting:
        folder, parts = waiting.pop()
        try:
            with storage_errors(folder, "read"), os.scandir(folder) as entries:
                listed = sorted((e.name, e.is_dir(follow_symlinks=False), os.path.isfile(e)) for e in entries)  # noqa: PTH113
        except LoaderError as error:
            yield Found(folder, parts, True, str(error))
            continue
        for name, _, is_file in listed:
            if is_file and not name.startswith("._"):  # Those hold what macOS knows about the real file.
                yield from _in_file(os.path.join(folder, name), (*parts, name), _is_likely(name))  # noqa: PTH118
        waiting += ((os.path.join(folder, name), (*parts, name)) for name, is_dir, _ in reversed(listed) if is_dir)  # noqa: PTH118


def walk(paths: Iterable[PathLike]) -> Iterator[Found]:
    """Every file that is given, is under a folder that is given, or is in a ZIP among those; by name, files first.

    Links to folders are not followed, and devices and pipes under a folder are left alone.
    """
    for path in (os.fspath(given) for given in paths):
        if os.path.isdir(path):  # noqa: PTH112
            yield from _in_folder(path)
        elif os.path.isfile(path):  # noqa: PTH113
            yield from _in_file(path, (Path(path).name,), True)
        else:
            yield Found(path, (Path(path).name,), True)
