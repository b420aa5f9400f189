"""What it takes to move a machine's programs between tape and disk. Each `moving.py` fills in one `Rules`."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from loaders.common.file import File, FileType
from loaders.machines.basic.statements import Program, Statement
from loaders.machines.loading import Code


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
    disk_only: re.Pattern[str]
    """This matches a statement that cannot work without the old disk."""
    routines: dict[bool, re.Pattern[bytes]]
    """This finds a call in machine code that would no longer load a file."""
    starters: tuple[str, ...]
    """The names of the program that a disk starts with."""
    hints: dict[bool, str]
    """Further advice on the command that starts the program, for each medium."""
    disk_variables: re.Pattern[bytes] | None = None
    """This finds machine code that reads what only a disk system sets."""
    extensions: tuple[str, ...] = ()
    """These are tried in turn for a name that a disk does not have."""
    first_on_disk: str = ""
    """The name that a tape's first program takes on a disk."""
    for_tape: Callable[[File, Load | None, Memory], File] = lambda file, *_: file
    """A function that returns a file in a form that a tape can load by this statement, or by one that is typed."""
    chains_only_text: bool = False
    """Whether a program can start another from a tape only if that is text."""
