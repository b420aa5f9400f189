"""The files of an image as another medium must hold them, for its programs to run."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple

from loaders import limits
from loaders.authoring.packing import renamed
from loaders.common.file import File, FileType, Machine
from loaders.common.loss import Ledger
from loaders.conversion.moving.obstacles import check_route
from loaders.conversion.moving.route import BACKUP, Route, Source
from loaders.disk.names import short_name
from loaders.host.names import unused
from loaders.machines.basic.moving import Memory, Target
from loaders.machines.basic.statements import CannotMoveError, Program, shortened
from loaders.machines.table import FIRMWARE
from loaders.messages import NOWHERE, Message, Place, Remedy, change, note
from loaders.sentences import Text

_FASTEST_TAPE = 300
"""No machine's own loader takes more bytes a second than this."""
_TELLING_NAME = 4
"""A name of this many letters seldom turns up in a program by chance."""
_MOST_OFFERED = 6
_NOW_CODE = Text("it is now code that puts the picture in video memory")


class _Moved(NamedTuple):
    files: dict[int, File]
    changes: list[Message]


def _routes(source: Source, chosen: Sequence[int]) -> tuple[dict[int, Route], set[int]]:
    """Return the route from each program that no other starts, with a disk's starter first; and all their files."""
    programs = [index for index in chosen if source.is_program(index)]
    if not source.is_tape:
        programs = [index for index in programs if not source.files[index].name.endswith(BACKUP)]
        asked = {index: source.asked_by(index) for index in programs}
        started = {other for index, others in asked.items() for other in others if other != index}
        is_starter = {index: source.files[index].name.upper() in source.rules.starters for index in programs}
        programs.sort(key=lambda index: (not is_starter[index], index in started, not asked[index]))
    routes, claimed = {}, set[int]()
    for index in programs:
        if index not in claimed:
            routes[index] = source.route(index)
            claimed.update(routes[index].order)
    return routes, claimed


def _names_another(files: Sequence[File], own: Collection[int]) -> bool:
    """Return whether the bytes of some files hold the name of another, which their code then most likely loads."""
    content = b"".join(files[index].data for index in own).upper()
    stems = {file.name.partition(".")[0] for file in files} - {files[index].name.partition(".")[0] for index in own}
    return any(len(stem) >= _TELLING_NAME and stem.encode("ascii", "replace").upper() in content for stem in stems)


def programs_in(files: Sequence[File], machine: Machine, is_tape: bool) -> Iterator[list[int]]:
    """Yield the indexes of the files of each program that seems to need no others.

    On a tape, a program's files go on up to the next program.
    """
    limits.MOVED_FILES.check(len(files))
    routes, _ = _routes(Source(files, machine, is_tape), range(len(files)))
    for (first, route), end in zip(routes.items(), [*list(routes)[1:], len(files)], strict=False):
        own = sorted({*route.order, *(range(first, end) if is_tape else ())})
        if not route.unlinked and (is_tape or not _names_another(files, own)):
            yield own


def _starters(source: Source, chosen: Sequence[int]) -> list[int]:
    """Return the code on a disk that has a start address, or those of it with the likeliest kind of name."""
    names = {n: source.files[n].name for n in chosen if source.files[n].type is FileType.CODE and source.files[n].exec}
    usual = [index for index, name in names.items() if name in source.rules.starters]
    return usual or [n for n, name in names.items() if name.partition(".")[2] in ("", "BAS", "BIN")] or list(names)


def _numbered(name: str, longest: int, number: str) -> str:
    return name[: longest - len(number)] + number


class _Mover:
    def __init__(self, source: Source, chosen: Sequence[int], to_disk: bool) -> None:
        self.source, self.chosen, self.to_disk = source, chosen, to_disk
        self.files, self.rules, self.firmware = source.files, source.rules, FIRMWARE[source.machine]
        self.medium = Text("disk") if to_disk else Text("tape")
        self.routes, self.claimed = _routes(source, chosen)
        self.starters = [] if self.routes or source.is_tape else _starters(source, chosen)
        """On a disk with no BASIC, the code that a person might start it with."""
        self.taken: set[str] = set()
        self.names = self._disk_names() if to_disk else self._tape_names()

    def _disk_names(self) -> dict[int, str]:
        first = next(iter(self.routes), None) if self.rules.first_on_disk else None
        wanted = {} if first is None else {first: self.rules.first_on_disk}
        wanted |= {
            n: self.files[n].name for n in self.chosen if n != first and self.files[n].type is not FileType.BLOCK
        }
        return {index: short_name(name, self.source.machine, self.taken) for index, name in wanted.items()}

    def _tape_names(self) -> dict[int, str]:
        """Return the files' names on a tape, where those that a program asks for must differ in name or in type."""
        names, taken = {}, defaultdict[bool, set[str]](set)
        for index in dict.fromkeys(index for route in self.routes.values() for index in route.order):
            name = self.firmware.tape_name(self.files[index].name).replace('"', "'")
            alike = taken[self.files[index].type is FileType.CODE and self.source.machine is not Machine.CPC]
            names[index] = unused(partial(_numbered, name, self.source.longest_name), alike, "")
        return names

    def _edited(self, index: int, targets: Sequence[Target], changes: list[Message]) -> File:
        program = self.source.parsed(index)
        self.rules.rewrite(program, targets, self.to_disk)
        for statement, text in program.changes():
            if text:
                what = Text("{statement} is now {new}", statement=statement.quote, new=shortened(text))
            else:
                what = Text("{statement} is left out", statement=statement.quote)
            changes.append(change(what, Place(file=self.names[index], line=statement.number)))
        return program.edited([place - self.rules.start for place in self.source.calls(index) if place])

    def remarks(self, route: Route) -> Iterator[Message]:
        """Yield any advice on running a route from the new medium."""
        if self.to_disk:
            yield from map(note, filter(None, map(self.rules.check_on_disk, route.memories)))
        elif route.goes_back:
            yield note(Text("a program may ask for a file that the tape has passed; rewind it then"))

    def moved(self, route: Route) -> _Moved:
        """Return a route's files for the new medium, and what was changed. Raises `CannotMoveError`."""
        check_route(self.source, route, self.claimed, set(self.chosen), self.to_disk)
        files, changes, targets = {n: self.files[n] for n in route.order}, list[Message](), defaultdict(list)
        for program, statement, load, index, memory in route.links:
            if not self.to_disk and (made := self.rules.for_tape(self.files[index], load, memory)) != self.files[index]:
                files[index] = made
                changes.append(change(_NOW_CODE, Place(file=self.names[index])))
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
                    files[index] = Program(file, self.rules.dialect, self.rules.remark).as_text()
                    what = Text("it is now text, so that a program can start it from a tape")
                    changes.append(change(what, Place(file=self.names[index])))
            except CannotMoveError as error:
                raise CannotMoveError(error.cause, error.line, index) from None
        return _Moved(files, [*changes, *self.remarks(route)])

    def loose(self, index: int, ledger: Ledger) -> File:
        """Return a file that no program loads, in a form that a typed command can."""
        file = self.files[index]
        with suppress(CannotMoveError):  # Packing it names the loss.
            if not self.to_disk and (made := self.rules.for_tape(file, None, Memory())) != file:
                ledger.change(_NOW_CODE, Place(file=file.name))
                return made
        return file

    def lose(self, index: int, error: CannotMoveError, ledger: Ledger, is_first_cause: bool) -> None:
        """Note that the program with this index would not run, at the line that is at fault."""
        culprit = index if error.program is None else error.program
        cause, medium = error.cause, self.medium
        if culprit == index or not (name := self.files[index].name):
            what = Text("it would not run from a {medium}: {cause}", medium=medium, cause=cause)
        else:
            what = Text("{name} would not run from a {medium}: {cause}", name=name, medium=medium, cause=cause)
        ledger.lose(what, Place(file=self.files[culprit].name, line=error.line), is_fatal=is_first_cause)

    def order(self, moved: Collection[int]) -> list[int]:
        """Return the files in their old order; or for a tape, with each program that was moved before its files."""
        if self.to_disk:
            return list(self.chosen)
        first = [index for index in self.routes if index in moved][:1]
        first = first if first and self.routes[first[0]].links else self.starters[:1]
        placed = {index for start in moved for index in self.routes[start].order}
        starts = [*first, *(n for n in self.chosen if n not in first and (n in moved or n not in placed))]
        order = [index for start in starts for index in (self.routes[start].order if start in moved else [start])]
        size = sum(len(self.files[index].data) for index in order)
        limits.PLAYING_TIME.check(size / _FASTEST_TAPE)
        return order

    def say_how(self, file: File, ledger: Ledger) -> None:
        if commands := self.firmware.loading.command(file, self.to_disk).splitlines():
            typed = reduce(lambda first, then: Text("{first}, and then type {then}", first=first, then=then), commands)
            ledger.advise(Text("to start it, type {command}", command=typed))
            if (hint := self.rules.hints.get(self.to_disk)) and (not self.to_disk or len(commands) == 1):
                ledger.advise(hint)


def check_for_trdos(
    files: Sequence[File], machine: Machine, chosen: Sequence[int], is_tape: bool, ledger: Ledger
) -> None:
    """Note as lost each program that would not run from a TR-DOS disk as it is."""
    source = Source(files, machine, is_tape)
    for index, route in _routes(source, chosen)[0].items() if machine is Machine.SPECTRUM else ():
        loads = [link.statement for link in route.links] + [step.statement for _, step, _ in route.unlinked]
        inside = range(source.rules.start, source.rules.start + len(files[index].data))
        if loads or route.obstacle:
            cause, line = Text("its LOAD statements would not read that disk"), loads[0].number if loads else None
        elif any(address in inside for address in source.calls(index)):
            cause, line = Text("TR-DOS moves BASIC in memory, and with it the machine code in its lines"), None
        else:
            continue
        what = Text("it would not run from a {medium}: {cause}", medium=Text("TR-DOS disk"), cause=cause)
        ledger.lose(what, Place(file=files[index].name, line=line), is_fatal=True)


def moved_files(
    files: Sequence[File], machine: Machine, chosen: Sequence[int], is_tape: bool, to_disk: bool, ledger: Ledger
) -> list[File]:
    """Return the chosen files of a tape or a disk for the new medium, with their programs rewritten and in order.

    A program that cannot be made to run is a loss, and its files stay as they are.
    """
    limits.MOVED_FILES.check(len(chosen))
    mover, result, moved = _Mover(Source(files, machine, is_tape), chosen, to_disk), dict[int, File](), set[int]()
    changes: list[Message] = []
    is_first_cause = not ledger.fatal  # If a protection dooms the program already, a refusal names only that.
    for start, route in mover.routes.items():
        try:
            new = mover.moved(route)
        except CannotMoveError as error:
            mover.lose(start, error, ledger, is_first_cause)
            if to_disk and mover.names[start] == mover.rules.first_on_disk:
                mover.names[start] = short_name(files[start].name, machine, mover.taken)
        else:
            result |= new.files
            changes += new.changes
            moved.add(start)
    for index in (n for n in chosen if n not in mover.claimed and files[n].type is FileType.CODE):
        try:
            check_route(mover.source, route := mover.source.route(index), mover.claimed, chosen, to_disk)
            changes += mover.remarks(route)
        except CannotMoveError as error:
            if not (ledger.losses and mover.routes):  # It is most likely a part of the program that was refused.
                mover.lose(index, error, ledger, is_first_cause)
    if not mover.routes and len(files) > 1:
        stems = {files[index].name.partition(".")[0] for index in mover.starters}
        if len(stems) < len(mover.starters) and len(chosen) == len(files):  # Else each is a program.
            names = [files[index].name for index in mover.starters[:_MOST_OFFERED]]
            what = Text("it has no BASIC, and any of {names} may be the file to start", names=", ".join(names))
            ledger.lose(what, NOWHERE, *(Remedy("files", (name,)) for name in names))
    order = mover.order(moved)
    for index in dict.fromkeys(order):
        old = files[index].name
        file = result.get(index) or (files[index] if index in mover.claimed else mover.loose(index, ledger))
        name = mover.names.get(index, old) if to_disk or index in result else old
        if name.upper() != old.upper():
            ledger.change(renamed(name, to_disk), Place(file=old))
        result[index] = replace(file, name=name)
    ledger.remarks |= dict.fromkeys(changes)
    first = next((index for index in order if index in mover.routes or not to_disk), order[0])
    is_startable = first in mover.starters or (is_tape and not mover.routes and files[first].exec)
    if first in moved or result[first].data != files[first].data or (is_startable and not ledger.losses):
        mover.say_how(result[first], ledger)
    return [result[index] for index in order]
