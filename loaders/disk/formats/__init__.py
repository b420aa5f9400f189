"""The disk formats. Each knows how to tell its bytes, and how to read them as tracks of sectors."""

from collections.abc import Callable
from typing import NamedTuple

from loaders.common.match import Match, by_signature
from loaders.disk.formats import dsk, raw
from loaders.disk.model import Volume


class DiskFormat(NamedTuple):
    match: Callable[[bytes], Match]
    read: Callable[[bytes], Volume]
    file_systems: tuple[str, ...]
    """The names of those that it may hold."""


DISK_FORMATS = (
    DiskFormat(lambda content: by_signature(content, *dsk.SIGNATURES), dsk.read, ("cpm",)),
    DiskFormat(raw.match, raw.read, ("fat12",)),
)
