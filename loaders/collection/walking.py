"""The files of a collection."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from loaders.errors import FormatError, LimitError, LoaderError, naming
from loaders.host import archive, storage_errors
from loaders.host.storage import PathLike
from loaders.images.image import Image
from loaders.messages import Message
from loaders.reading import is_listed, read


class Found(NamedTuple):
    """A file that may be an image."""

    path: str
    """Its path, as `read` takes it. One in a ZIP is `games.zip/a.tzx`."""
    parts: tuple[str, ...]
    """Its path below the folder that was given; a ZIP counts as a folder."""
    is_likely: bool
    """Whether it was given itself, or is named like an image. Any other that is no image is no fault."""
    error: Message | None = None
    """The reason why a folder or a ZIP could not be listed."""

    def read(self, reader: Callable[[str], Image] = read) -> Image | None:
        """Return what a reader, such as `read`, makes of it, or None if it is no image and is not named like one."""
        if self.error:
            if self.is_likely:
                raise FormatError(self.error)
            return None
        try:
            image = reader(self.path)
        except (FormatError, LimitError):
            if self.is_likely:
                raise
            return None
        # A song or a video reads as a recording that has no tape signal.
        return image if self.is_likely or not image.faults or any(f.ok is not False for f in image.files) else None


def _in_file(path: str, parts: tuple[str, ...], is_likely: bool, may_be_zip: bool) -> Iterator[Found]:
    names = None
    try:
        with naming(path), storage_errors(path, "read"), Path(path).open("rb") as stream:
            if may_be_zip and stream.read(4) in archive.SIGNATURES:
                with archive.opened(stream) as zipped:
                    names = sorted({info.filename for info in archive.members(zipped)})
    except LoaderError as error:
        yield Found(path, parts, is_likely, error.messages[0])
        return
    if names is None:
        yield Found(path, parts, is_likely)
    for name in names or ():
        yield Found(f"{path}/{name}", (*parts, *name.split("/")), is_listed(name))


def _in_folder(path: str) -> Iterator[Found]:
    waiting: list[tuple[str, tuple[str, ...]]] = [(path, ())]
    while waiting:
        folder, parts = waiting.pop()
        try:
            with storage_errors(folder, "read"), os.scandir(folder) as entries:
                listed = sorted((e.name, e.is_dir(follow_symlinks=False), os.path.isfile(e)) for e in entries)  # noqa: PTH113
        except LoaderError as error:
            yield Found(folder, parts, True, error.messages[0])
            continue
        for name, _, is_file in listed:
            if is_file and not name.startswith("._"):  # Those hold what macOS knows about the real file.
                may_be_zip = name.lower().endswith(".zip") or not is_listed(name)
                yield from _in_file(os.path.join(folder, name), (*parts, name), is_listed(name), may_be_zip)  # noqa: PTH118
        waiting += ((os.path.join(folder, name), (*parts, name)) for name, is_dir, _ in reversed(listed) if is_dir)  # noqa: PTH118


def walk(paths: Iterable[PathLike]) -> Iterator[Found]:
    """Yield every file that is given, is under a folder that is given, or is in a ZIP among those, in order of name.

    Links to folders are not followed, and devices and pipes under a folder are left alone.
    """
    for path in (os.fspath(given) for given in paths):
        if os.path.isdir(path):  # noqa: PTH112
            yield from _in_folder(path)
        elif os.path.isfile(path):  # noqa: PTH113
            yield from _in_file(path, (Path(path).name,), True, True)
        else:
            yield Found(path, (Path(path).name,), True)
