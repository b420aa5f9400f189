"""What tapes, recordings and disks have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from loaders.common.file import File, Machine
from loaders.common.report import Report
from loaders.messages import Message


@dataclass(frozen=True, kw_only=True)
class BlockInfo:
    """One block of a tape, or one track of a disk."""

    number: int
    """Blocks are numbered from 1."""
    kind: str
    offset: int | None = None
    """Where it starts in the image file."""
    size: int | None = None
    start: float | None = None
    """When it first plays, in seconds."""
    seconds: float | None = None
    ok: bool | None = None
    note: str = ""
    sectors: tuple[int, ...] = ()
    """A track's sector IDs, in the order in which they pass the head."""
    holds: str = ""
    """What a tape's block is part of, such as a header, a program or a picture."""


class Image(ABC):
    """A tape, a recording or a disk. `read`, `pack_tape` and `pack_disk` make them."""

    def __init__(self, name: str, format: str, report: Report) -> None:
        self.name = name
        self.format = format
        self.report = report
        """The faults and warnings that the image's format found."""
        self.listen: Callable[[float, float, Callable[[Any], None]], None] | None = None
        """If it was read from audio, this opens that again between two times, and hands the `Source` to a function."""

    def __repr__(self) -> str:
        return f"<{self.format} image {self.name!r}>"

    @property
    @abstractmethod
    def machine(self) -> Machine | None: ...

    @property
    @abstractmethod
    def files(self) -> Sequence[File]: ...

    @property
    @abstractmethod
    def blocks(self) -> Sequence[BlockInfo]: ...

    @property
    @abstractmethod
    def seconds(self) -> float | None:
        """The playing time, or None for a disk."""

    @property
    @abstractmethod
    def notes(self) -> Sequence[str]: ...

    @property
    def faults(self) -> Sequence[Message]:
        """The damage, each with its place and cause, in the image's order. Whatever could be read is still there."""
        return self.report.faults

    @property
    def warnings(self) -> Sequence[Message]:
        """The oddities, which lose nothing."""
        return self.report.warnings
