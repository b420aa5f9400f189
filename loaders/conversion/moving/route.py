"""Which file each load statement gets, from one program on through those that it starts."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import NamedTuple

from loaders import limits
from loaders.common.file import File, FileType, Machine
from loaders.conversion.moving.flow import Step, main_path
from loaders.machines.basic.moving import Load, Memory, Rules
from loaders.machines.basic.statements import CannotMoveError, Program, Statement, constant
from loaders.machines.loading import Code
from loaders.machines.table import FIRMWARE
from loaders.sentences import Text

BACKUP = ".BAK"
"""AMSDOS and +3DOS keep the last version of a saved file under this extension."""
_LISTING = re.compile(rb"\s*[0-9]+ *[A-Za-z?'|_]")


class Link(NamedTuple):
    """A statement of one file that loads another. Files go by their index."""

    program: int
    statement: Statement
    load: Load
    file: int
    memory: Memory


@dataclass
class Route:
    """All that follows from starting one program."""

    order: list[int]
    """The indexes of the route's files, in the order in which a tape must hold them."""
    links: list[Link] = field(default_factory=list)
    followed: list[int] = field(default_factory=list)
    """The indexes of the programs that the route goes through."""
    memories: list[Memory] = field(default_factory=list)
    """Each state that memory passes through."""
    unlinked: list[tuple[int, Step, Load]] = field(default_factory=list)
    """The loads that get no file, each with its program."""
    goes_back: bool = False
    """Whether the route may ask for a file that a tape has passed."""
    obstacle: CannotMoveError | None = None
    """The reason why the route's programs cannot be moved, if one is known."""


def _as_on_disk(name: str) -> str:
    stem, _, suffix = name.upper().partition(".")
    return f"{stem.strip()[:8]}.{suffix.strip()[:3]}".rstrip(".")


class Source:
    """The files of a tape or disk, as its machine finds them."""

    def __init__(self, files: Sequence[File], machine: Machine, is_tape: bool) -> None:
        self.files, self.machine, self.is_tape = files, machine, is_tape
        self.rules: Rules = import_module(f"loaders.machines.{machine}.moving").RULES  # Each takes 10 ms to import.
        self._fold = _as_on_disk if not is_tape else str.upper if machine is Machine.CPC else str
        self.longest_name = len(FIRMWARE[machine].tape_name("A" * 255))
        """The most letters that a name has on a tape."""
        self._by_name = defaultdict[str, list[int]](list)
        for index, file in enumerate(files):
            self._by_name[self._fold(file.name)].append(index)
        self.program, self._steps = cache(self.parsed), cache(self._steps_of)

    def is_program(self, index: int) -> bool:
        file = self.files[index]
        if file.type is FileType.ASCII:
            return self.machine is not Machine.SPECTRUM and bool(_LISTING.match(file.data))
        return file.is_program and file.machine is self.machine

    def parsed(self, index: int) -> Program:
        """Return a program afresh, with no edits."""
        return Program(self.files[index], self.rules.dialect, self.rules.remark)

    def calls(self, index: int) -> list[int | None]:
        """Return the addresses of the code that a program starts, other than the firmware's. None is an unknown one."""
        texts = (each.text for each in self.program(index).statements if not re.match(self.rules.remark, each.text))
        places = (constant(found["address"]) for text in texts for found in self.rules.call.finditer(text))
        return [place for place in places if place is None or place not in self.rules.firmware]

    def name_in(self, load: Load) -> str:
        return FIRMWARE[self.machine].decode(load.name or b"").rstrip()

    def _find(self, load: Load, head: int, is_on_path: bool) -> int | None:
        """Return the file that a load gets when a tape has just passed the file `head`."""
        found: Sequence[int] = ()
        name = self.name_in(load)
        if load.name is not None and not name and self.is_tape:
            # Off the main path, a load is most often for the user's own data, so it skips no file to find one.
            found = range(head + 1, len(self.files) if is_on_path else min(head + 2, len(self.files)))
        elif name and self.is_tape:
            found = sorted(
                self._by_name.get(self._fold(name[: self.longest_name].rstrip()), ()), key=lambda index: index <= head
            )
        elif name:
            for whole in (name + extension for extension in ("", *self.rules.extensions)):
                alike = self._by_name.get(self._fold(whole), ())
                found = [*found, *sorted(alike, key=lambda index: self.files[index].name != whole)]
        return next((index for index in found if self.files[index].type in load.types), None)

    def named_by(self, load: Load) -> int | None:
        """Return the file that has the name which a load asks for, whatever its type."""
        return self._find(load._replace(types=tuple(FileType)), -1, True) if self.name_in(load) else None

    def _steps_of(self, index: int) -> list[tuple[Step, list[Load], bool]]:
        """Return the main path and then the other statements that load, with their loads and whether they are on it."""
        program = self.program(index)
        loads, count = {}, 0
        for each in program.statements:
            loads[each] = self.rules.loads(program, each, self.is_tape)
            if (count := count + len(loads[each])) > limits.PROGRAM_LOADS:
                raise CannotMoveError(limits.PROGRAM_LOADS.error().text)
        path = main_path(program, lambda statement: any(load.ends for load in loads[statement]))
        taken = {step.statement for step in path}
        others = (Step(each, False) for each in program.statements if loads[each] and each not in taken)
        return [(step, loads[step.statement], step.statement in taken) for step in (*path, *others)]

    def asked_by(self, index: int) -> set[int]:
        """Return the files of a disk that a program itself asks for."""
        with suppress(CannotMoveError):
            found = (self._find(load, index, True) for _, loads, _ in self._steps(index) for load in loads)
            return {other for other in found if other is not None}
        return set()

    def loads_nothing(self, index: int) -> bool:
        """Return whether a file is a program that asks for no other, and starts no code that could."""
        with suppress(CannotMoveError):
            return self.is_program(index) and not (self.calls(index) or any(own for _, own, _ in self._steps(index)))
        return False

    def last_loaded(self, index: int) -> int:
        """Return the last file of a tape that a program goes on to load by itself, or else the program."""
        head, program = index, index
        while self.is_program(program):
            loads, start = list[Load](), program
            with suppress(CannotMoveError):
                loads = [load for step, own, _ in self._steps(program) if step.is_sure for load in own]
            for load in loads:
                # A file that is further on is another program's, which only happens to be of the type.
                if self._find(load, head, is_on_path=False) == head + 1:
                    head += 1
                    program = head if self.is_program(head) else program
            if program == start:
                break
        return head

    def _reserved(self, statement: Statement, memory: Memory) -> Memory:
        if not (found := self.rules.reserve.match(statement.text)):
            return memory
        return memory._replace(top=constant(found["top"]) or memory.top, strings=constant(found["strings"]) or 0)

    def _links(self, route: Route, index: int, memory: Memory) -> Iterator[tuple[Link, bool]]:
        """Yield a program's links in the order of its steps, each with whether it is sure to be reached."""
        head, memory = index, memory._replace(program=len(self.files[index].data))
        conditions, taken = defaultdict[FileType, set[object]](set), set[Statement]()
        for step, loads, is_on_path in self._steps(index):
            statement = step.statement
            if is_on_path and memory is not (memory := self._reserved(statement, memory)):
                route.memories.append(memory)
            for load in loads:
                if (found := self._find(load, head, is_on_path)) is None:
                    route.unlinked.append((index, step, load))
                    continue
                link, file = Link(index, statement, load, found, memory), self.files[found]
                if not self.name_in(load):
                    conditions[file.type].add(step.is_sure or (statement.row, statement.condition))
                    if len(conditions[file.type]) > 1 or statement in taken:
                        cause = Text(
                            "which file {statement} gets depends on what ran before it", statement=statement.quote
                        )
                        raise CannotMoveError(cause, statement.number)
                head = found if self.is_tape and not (load.ends and not step.is_sure) else head
                if file.type is FileType.CODE and not load.to_video and file.load is not None:
                    route.memories.append(after := memory._replace(code=(*memory.code, load.placed(file))))
                    memory = after if is_on_path else memory
                yield link, step.is_sure
            taken.update([statement] * bool(loads))

    def _is_merged(self, link: Link) -> bool:
        """Return whether a link brings in a program. A text that is opened is data, however it starts."""
        return self.is_program(link.file) and FileType.DATA not in link.load.types

    def route(self, first: int) -> Route:
        """Return the route from a program, or from code that is loaded by hand. It goes up to its first obstacle."""
        route, waiting, placed = Route([]), [(first, Memory())], set[int]()
        if (file := self.files[first]).type is FileType.CODE and file.load is not None:
            route.memories.append(Memory(code=(Code(file, file.load),)))
        while waiting:
            index, memory = waiting.pop()
            if index in placed:
                route.goes_back = True
                continue
            placed.add(index)
            route.order.append(index)
            if not self.is_program(index):
                continue
            route.followed.append(index)
            try:
                links = list(self._links(route, index, memory))
            except CannotMoveError as error:
                route.obstacle = CannotMoveError(error.cause, error.line, index)
                break
            route.links += (link for link, _ in links)
            # Whatever replaces the program comes after all that it reads, and the likeliest of those first.
            successors = [pair for pair in links if pair[0].load.ends or self._is_merged(pair[0])]
            for link, is_sure in links:
                if (link, is_sure) not in successors and (is_sure or link.file not in placed):
                    placed.add(link.file)
                    route.order.append(link.file)
            successors.sort(key=lambda pair: not pair[1])
            waiting += ((link.file, link.memory) for link, _ in reversed(successors))
        return route
