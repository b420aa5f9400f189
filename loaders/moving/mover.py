"""The files of an image as another medium must hold them, for its programs to run."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from loaders import limits
from loaders.common.file import File, FileType, Machine
from loaders.common.loss import Ledger
from loaders.disk.names import short_name
from loaders.host.names import unused
from loaders.machines.basic.moving import Memory, Target
from loaders.machines.basic.statements import CannotMoveError, Program
from loaders.machines.programs import DIALECTS
from loaders.machines.table import FIRMWARE
from loaders.moving.obstacles import check_code, check_route
from loaders.moving.route import BACKUP, Route, Source

_LONGEST_QUOTE = 60
"""Characters of a statement in a message."""
_FASTEST_TAPE = 300
"""Bytes a second."""


class _Moved(NamedTuple):
    files: dict[int, File]
    changes: list[str]


def _quote(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 1] + "…"


def _numbered(name: str, longest: int, number: str) -> str:
    return name[: longest - len(number)] + number


class _Mover:
    def __init__(self, source: Source, chosen: Sequence[int], to_disk: bool) -> None:
        self.source, self.chosen, self.to_disk = source, chosen, to_disk
        self.files, self.rules, self.firmware = source.files, source.rules, FIRMWARE[source.machine]
        self.medium = "disk" if to_disk else "tape"
        self.routes, self.claimed = self._routes()
        self.taken: set[str] = set()
        self.names = self._disk_names() if to_disk else self._tape_names()

    def _routes(self) -> tuple[dict[int, Route], set[int]]:
        """Return the route from each program that no other starts, with a disk's starter first; and all their files."""
        programs = [index for index in self.chosen if self.source.is_program(index)]
        if not self.source.is_tape:
            programs = [index for index in programs if not self.files[index].name.endswith(BACKUP)]
            asked = {index: self.source.asked_by(index) for index in programs}
            started = {other for index, others in asked.items() for other in others if other != index}
            is_starter = {index: self.files[index].name.upper() in self.rules.starters for index in programs}
            programs.sort(key=lambda index: (not is_starter[index], index in started, not asked[index]))
        routes, claimed = {}, set[int]()
        for index in programs:
            if index not in claimed:
                routes[index] = self.source.route(index)
                claimed.update(routes[index].order)
        return routes, claimed

    def _disk_names(self) -> dict[int, str]:
        first = next(iter(self.routes), None) if self.rules.first_on_disk else None
        wanted = {} if first is None else {first: self.rules.first_on_disk}
        wanted |= {
            n: self.files[n].name for n in self.chosen if n != first and self.files[n].type is not FileType.BLOCK
        }
        return {index: short_name(name, self.source.machine, self.taken) for index, name in wanted.items()}

    def _tape_names(self) -> dict[int, str]:
        """A tape is searched by name and type, so the files that a program asks for must differ in one of those."""
        names, taken = {}, defaultdict[bool, set[str]](set)
        for index in dict.fromkeys(index for route in self.routes.values() for index in route.order):
            name = self.firmware.tape_name(self.files[index].name).replace('"', "'")
            alike = taken[self.files[index].type is FileType.CODE and self.source.machine is not Machine.CPC]
            names[index] = unused(partial(_numbered, name, self.source.longest_name), alike, "")
        return names

    def _edited(self, index: int, targets: Sequence[Target], changes: list[str]) -> File:
        program = self.source.parsed(index)
        self.rules.rewrite(program, targets, self.to_disk)
        for statement, text in program.changes():
            what = f"{_quote(statement.text)} " + (f"is now {_quote(text)}" if text else "is left out")
            changes.append(f"{self.names[index]}, line {statement.number}: {what}")
        return program.edited([place - self.rules.start for place in self.source.calls(index) if place])

    def _remarks(self, route: Route) -> Iterator[str]:
        if self.to_disk:
            yield from filter(None, map(self.rules.check_on_disk, route.memories))
        elif route.goes_back:
            yield "a program may ask for a file that the tape has passed; rewind it then"
        for index, step, load in route.unlinked:
            asked = "a name that it works out" if load.name is None else self.source.name_in(load) or "the next file"
            yield f"{self.names[index]}, line {step.statement.number}: left as it is, since it asks for {asked}" + (
                ", which is not there" * (load.name is not None)
            )

    def moved(self, route: Route) -> _Moved:
        """Return a route's files for the new medium, and what was changed. Raises `CannotMoveError`."""
        check_route(self.source, route, self.claimed, set(self.chosen))
        files, changes, targets = {n: self.files[n] for n in route.order}, list[str](), defaultdict(list)
        for program, statement, load, index, memory in route.links:
            if not self.to_disk and (made := self.rules.for_tape(self.files[index], load, memory)) != self.files[index]:
                files[index] = made
                changes.append(f"{self.names[index]}: it is now code that puts the picture in video memory")
            targets[program].append(Target(statement, load, replace(files[index], name=self.names[index])))
        started = {link.file for link in route.links}
        for index in route.followed:
            try:
                files[index] = file = self._edited(index, targets[index], changes)
                if (
                    self.rules.chains_only_text
                    and not self.to_disk
                    and index in started
                    and file.type is FileType.BASIC
                ):
                    files[index] = Program(file, DIALECTS[self.source.machine], self.rules.remark).as_text()
                    changes.append(f"{self.names[index]}: it is now text, so that a program can start it from a tape")
            except CannotMoveError as error:
                raise self.source.error(route, index, str(error)) from None
        return _Moved(files, [*changes, *self._remarks(route)])

    def loose(self, index: int, ledger: Ledger) -> File:
        """Return a file that no program loads, in a form that a typed command can."""
        file = self.files[index]
        with suppress(CannotMoveError):  # Packing it names the loss.
            if not self.to_disk and (made := self.rules.for_tape(file, None, Memory())) != file:
                ledger.change(f"{file.name}: it is now code that puts the picture in video memory")
                return made
        return file

    def lose(self, index: int, error: CannotMoveError, ledger: Ledger) -> None:
        what = f"{self.files[index].name or 'the program'} would not run from a {self.medium}: {error}"
        ledger.lose(
            what, f"keep it on its {'tape' if self.source.is_tape else 'disk'}, choose other files with --files"
        )

    def order(self, moved: Collection[int]) -> list[int]:
        """Return the files in their old order; or for a tape, with each program that was moved before its files."""
        if self.to_disk:
            return list(self.chosen)
        first = [index for index in self.routes if index in moved][:1]
        first = first if first and self.routes[first[0]].links else []
        placed = {index for start in moved for index in self.routes[start].order}
        starts = [*first, *(n for n in self.chosen if n not in first and (n in moved or n not in placed))]
        order = [index for start in starts for index in (self.routes[start].order if start in moved else [start])]
        size = sum(len(self.files[index].data) for index in order)
        limits.check(size / _FASTEST_TAPE, limits.LONGEST_TAPE, "seconds of tape")
        return order

    def say_how(self, file: File, ledger: Ledger) -> None:
        if commands := self.firmware.loading.command(file, self.to_disk).splitlines():
            ledger.change("to start it, type " + ", and then type ".join(commands))
            if hint := self.rules.hints.get(self.to_disk):
                ledger.change(hint)


def moved_files(
    files: Sequence[File], machine: Machine, chosen: Sequence[int], is_tape: bool, to_disk: bool, ledger: Ledger
) -> list[File]:
    """Return the chosen files of a tape or a disk for the new medium, with their programs rewritten and in order.

    A program that cannot be made to run is a loss, and its files stay as they are.
    """
    limits.check(len(chosen), limits.MOVED_FILES, "files to move")
    mover, result, moved = _Mover(Source(files, machine, is_tape), chosen, to_disk), dict[int, File](), set[int]()
    changes: list[str] = []
    for start, route in mover.routes.items():
        try:
            new = mover.moved(route)
        except CannotMoveError as error:
            mover.lose(start, error, ledger)
            if to_disk and mover.names[start] == mover.rules.first_on_disk:
                mover.names[start] = short_name(files[start].name, machine, mover.taken)
        else:
            result |= new.files
            changes += new.changes
            moved.add(start)
    if not mover.routes and len(files) > 1:
        try:
            check_code(mover.source, chosen[:1])
        except CannotMoveError as error:
            mover.lose(chosen[0], error, ledger)
    order = mover.order(moved)
    for index in dict.fromkeys(order):
        old = files[index].name
        file = result.get(index) or (files[index] if index in mover.claimed else mover.loose(index, ledger))
        name = mover.names.get(index, old) if to_disk or index in result else old
        if name.upper() != old.upper():
            ledger.change(f"{old or 'a file with no name'}: named {name} on the {mover.medium}")
        result[index] = replace(file, name=name)
    for change in changes:
        ledger.change(change)
    first = next((index for index in order if index in mover.routes or not to_disk), order[0])
    if first in moved or result[first].data != files[first].data:
        mover.say_how(result[first], ledger)
    return [result[index] for index in order]
