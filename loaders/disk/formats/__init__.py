"""The disk formats. Each knows how to tell its bytes, and how to read them as tracks of sectors."""

from collections.abc import Callable
from typing import NamedTuple

from loaders.common.match import Match, by_signature
from loaders.disk.formats import bare, dmk, dsk, raw, scl, trd
from loaders.disk.model import Volume


class DiskFormat(NamedTuple):
    match: Callable[[bytes], Match]
    read: Callable[[bytes], Volume]
    file_systems: tuple[str, ...]
    """The names of those that it may hold, in the order in which they are looked for."""


DISK_FORMATS = (
    DiskFormat(lambda content: by_signature(content, *dsk.SIGNATURES), dsk.read, ("fat12", "trdos", "cpm")),
    DiskFormat(lambda content: by_signature(content, scl.SIGNATURE), scl.read, ("trdos",)),
    DiskFormat(dmk.match, dmk.read, ("fat12",)),
    DiskFormat(bare.match, bare.read, ("cpm",)),
    DiskFormat(trd.match, trd.read, ("trdos",)),
    DiskFormat(raw.match, raw.read, ("fat12",)),
)
"""Of those that are equally sure of an image, the first that finds a file system in it has it."""
