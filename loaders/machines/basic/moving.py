"""What it takes to move a machine's programs between tape and disk. Each `moving.py` fills in one `Rules`."""

import re
from collections.abc import Callable, Container, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from loaders.common.file import File, FileType
from loaders.machines.basic.dialect import Dialect
from loaders.machines.basic.statements import Program, Statement
from loaders.machines.loading import Code
from loaders.sentences import Text


class Use(Enum):
    """What a keyword means for a move. A statement is refused unless all its keywords are harmless in it."""

    HARMLESS = auto()
    REWRITTEN = auto()
    """It loads a file, and is harmless once it has been given that file's new name."""
    REACHES = auto()
    """It writes to memory or to a port, or starts code, and is harmless unless that is the medium's."""
    TIED = auto()
    """It needs the tape or the disk itself."""
    UNSURE = auto()
    """It may do something else on a machine with a drive, or be an extension's."""


def classed(**words: str) -> dict[str, Use]:
    """Return each keyword's class, from the keywords under each class's name. An underscore stands for a space."""
    return {word.replace("_", " "): Use[use.upper()] for use, listed in words.items() for word in listed.split()}


class Trouble(NamedTuple):
    """Machine code that would not work from the new medium."""

    pattern: re.Pattern[bytes]
    cause: str
    """The words that follow a file's name, to say what it does."""


LOADER = Text("has a loader in machine code, which cannot be rewritten")
SAVER = Text("saves with machine code, which cannot be rewritten")
DRIVE = Text("has machine code that works the disk drive")


class Load(NamedTuple):
    """The file that a statement asks for, and how it is to be loaded."""

    name: bytes | None
    """The file's name without its device. It is empty for a tape's next file, and None if the program works it out."""
    types: tuple[FileType, ...]
    starts: bool = False
    """Whether the statement runs what it loads."""
    ends: bool = False
    """Whether the program that asks stops there."""
    address: int | None = None
    """Where code goes, if not where its header says."""
    offset: int = 0
    """This is added to the address at which code goes."""
    to_video: bool = False
    by_our_routine: bool = False
    """Whether the program's DATA is a routine that we made, and make anew."""

    def placed(self, file: File) -> Code:
        """Return a file of code with the address at which this load puts it."""
        return Code(file, (((file.load or 0) if self.address is None else self.address) + self.offset) % 0x10000)


class Memory(NamedTuple):
    """What is in use as a load is reached."""

    program: int = 0
    """The bytes of BASIC."""
    top: int | None = None
    """The address under which a program has told BASIC to stay."""
    strings: int = 0
    """The bytes for strings that it has asked for, which lie under `top`."""
    code: tuple[Code, ...] = ()


class Target(NamedTuple):
    """A statement, and the file that it is to load from the new medium."""

    statement: Statement
    load: Load
    file: File


class Rules(NamedTuple):
    """How one machine's programs are moved.

    A `bool` among a function's arguments says whether the new medium is a disk. Any may raise `CannotMoveError`.
    """

    dialect: Dialect
    remark: str
    """A pattern for what opens a statement that takes the rest of its line."""
    loads: Callable[[Program, Statement, bool], list[Load]]
    """A function that returns what a statement loads from the old medium."""
    rewrite: Callable[[Program, Sequence[Target], bool], None]
    """This edits a program for the new medium."""
    check_on_disk: Callable[[Memory], str]
    """This refuses memory that the disk system needs, and returns any advice."""
    start: int
    """The address of a program's first line."""
    call: re.Pattern[str]
    """This finds the `address` of machine code that a statement starts."""
    firmware: range
    """The addresses of the machine's own routines."""
    reserve: re.Pattern[str]
    """This matches a statement that sets BASIC's `top`, or its room for `strings`."""
    keywords: Mapping[str, Use]
    word: re.Pattern[str]
    """This finds each keyword in a statement, and whatever else is not plain BASIC, such as an extension's command."""
    harmless: re.Pattern[str]
    """This matches the forms of a statement that have nothing to do with the medium, whatever their keywords."""
    reaches: re.Pattern[str]
    """This finds each `address` that a statement writes to, loads at or calls, and each `port` that it writes to."""
    reserved: Callable[[File], Container[int]]
    """A function that returns the addresses which are not the same for a program on every medium."""
    ports: Container[int]
    """The ports that are the same with every medium."""
    troubles: Callable[[bool, bool], Sequence[Trouble]]
    """A function that returns what no byte may be. It is told whether the old medium is a tape."""
    starters: tuple[str, ...]
    """The names of the program that a disk starts with."""
    hints: dict[bool, str]
    """Further advice on the command that starts the program, for each medium."""
    extensions: tuple[str, ...] = ()
    """These are tried in turn for a name that a disk does not have."""
    first_on_disk: str = ""
    """The name that a tape's first program takes on a disk."""
    for_tape: Callable[[File, Load | None, Memory], File] = lambda file, *_: file
    """A function that returns a file in a form that a tape can load by this statement, or by one that is typed."""
    chains_only_text: bool = False
    """Whether a program can start another from a tape only if that is text."""
