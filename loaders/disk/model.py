"""What every disk image is read into."""

from dataclasses import dataclass, field
from typing import NamedTuple

from loaders.common.file import Machine, Report


class Sector(NamedTuple):
    id: int
    data: bytes
    offset: int
    size_code: int = 2
    flaw: str = ""
    """Why a drive would fail to read it."""
    copies: int = 1
    """A weak sector is stored several times. `data` is the first."""


class Track(NamedTuple):
    number: int
    side: int
    offset: int
    sectors: tuple[Sector, ...]


class Entry(NamedTuple):
    """A file as the file system has it."""

    name: bytes
    """With `/` after a folder or a user number."""
    data: bytes
    whole: bool = True


@dataclass
class Volume:
    format: str
    machine: Machine
    tracks: list[Track] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    report: Report = field(default_factory=Report)
    has_file_system: bool = False
