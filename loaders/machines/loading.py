"""What the machines' loaders have in common: what one is asked to do, and what it comes to."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from loaders.common.file import File
from loaders.errors import OptionError
from loaders.machines.screen import Screen
from loaders.sentences import Text


class Code(NamedTuple):
    """A file that loads at a known address."""

    file: File
    start: int

    @property
    def end(self) -> int:
        """The first address after the code."""
        return self.start + len(self.file.data)

    @property
    def whereabouts(self) -> Text:
        """The words that say where it would lie."""
        return Text(
            "{name} would lie at {first} to {last}",
            name=self.file.name,
            first=address(self.start),
            last=address(self.end - 1),
        )

    def __str__(self) -> str:
        return str(self.whereabouts)

    def avoid(self, start: int, end: int, why: str) -> None:
        """Raise `OptionError` if any of it is from `start` up to, but not at, `end`."""
        if self.start < end and start < self.end:
            raise OptionError(f"{self}, but {why}")


class Plan(NamedTuple):
    """What a loader has to do. It starts `program`, or else `entry`, or else waits for a key."""

    on_disk: bool
    screen: Screen | None
    picture: File | None
    """The file that holds the screen."""
    code: Sequence[Code]
    entry: int | None
    program: File | None
    size_of: Callable[[str], int]
    """The bytes that a listing takes once it is tokenised."""
    tell: Callable[[str], None]

    def basic_bytes(self, statements: Iterable[str]) -> int:
        """Return the size of a loader of these lines, or of the program that follows it if that is larger."""
        return max(self.size_of(numbered(statements)), len(self.program.data) if self.program else 0)


class Loading(NamedTuple):
    """How one machine is made to load things. Each machine's `loader.py` fills one in."""

    loader: Callable[[Plan], tuple[list[str], list[File]]]
    """The loader's lines, and the files to follow it in order. Raises `OptionError` for what cannot work."""
    command: Callable[[File, bool], str]
    """What to type to load a file; the flag is for a disk. It is empty if BASIC has no command for it."""
    disk_name: str
    """The name by which a disk's loader is started with the least typing."""
    reads_tape: bytes
    """A pattern for machine code that reads a tape."""
    text_on_tape: bool = False
    """Whether a tape's loader is left as text, because no command both loads and starts a tokenised one."""


def address(value: int) -> str:
    return f"{value} ({value:04X}h)"


def numbered(lines: Iterable[str]) -> str:
    return "".join(f"{10 * number} {line}\n" for number, line in enumerate(lines, 1))
