"""What shows that a program would not run from the new medium, although each of its statements can be rewritten."""

from collections.abc import Collection, Sequence
from itertools import takewhile

from loaders.common.file import File, FileType
from loaders.conversion.moving.route import BACKUP, Route, Source
from loaders.machines.basic.statements import CannotMoveError
from loaders.sentences import Text

_OF_THE_SYSTEM = ".COM", ".SYS", BACKUP
"""Such files are MSX-DOS's, CP/M's or AMSDOS's, and no BASIC program's."""


def _called(file: File) -> str:
    return file.name or Text("a file with no name")


def _spare(source: Source, route: Route, claimed: Collection[int]) -> list[int]:
    """Return the files that no statement asks for. On a tape, only those between this program and the next count."""
    if source.is_tape:
        later = range(max(route.order) + 1, len(source.files))
        return list(takewhile(lambda index: not source.is_program(index), later))
    own = (index for index, file in enumerate(source.files) if not file.name.endswith(_OF_THE_SYSTEM))
    return [index for index in own if index not in claimed and not source.is_program(index)]


def check_code(source: Source, loaded: Sequence[int]) -> None:
    """Raise `CannotMoveError` if machine code among some files calls the routines that read the old medium."""
    for index, file in ((index, source.files[index]) for index in loaded):
        if file.type is FileType.CODE and source.rules.routines[source.is_tape].search(file.data):
            if index == loaded[0]:
                raise CannotMoveError(Text("it has a loader in machine code, which cannot be rewritten"))
            raise CannotMoveError(
                Text("{name} has a loader in machine code, which cannot be rewritten", name=_called(file))
            )


def _runs_code(source: Source, route: Route) -> bool:
    """Return whether a route calls machine code, or loads some over a program's lines, which then takes over."""
    start, code = source.rules.start, (each for memory in route.memories for each in memory.code[-1:])
    return (
        any(link.load.starts and source.files[link.file].type is FileType.CODE for link in route.links)
        or any(map(source.calls, route.followed))
        or any(each.start <= start < each.end for each in code)
    )


def check_route(source: Source, route: Route, claimed: Collection[int], chosen: Collection[int]) -> None:
    """Raise `CannotMoveError` unless each file that the route may need is chosen, and has a statement to load it."""
    if route.obstacle:
        raise route.obstacle
    files, everything = source.files, _spare(source, route, claimed)
    for link in route.links:
        if link.file not in chosen:
            cause = Text(
                "{statement} loads {name}, which is left out",
                statement=link.statement.quote,
                name=_called(files[link.file]),
            )
            raise CannotMoveError(cause, link.statement.number, link.program)
    spare = [index for index in everything if index in chosen]
    others = {*spare, max([*route.order, *everything]) + 1} if source.is_tape else set(chosen) - set(route.order)
    types = {files[index].type for index in others if index in chosen}
    for program, step, load in route.unlinked:
        if load.name is None and types.intersection(load.types):
            cause = Text("{statement} works out the name of the file that it loads", statement=step.statement.quote)
            raise CannotMoveError(cause, step.statement.number, program)
        if (index := source.named_by(load)) is not None and index in spare and _runs_code(source, route):
            cause = Text(
                "{statement} cannot load {name}, whose header is missing or of another kind",
                statement=step.statement.quote,
                name=files[index].name,
            )
            raise CannotMoveError(cause, step.statement.number, program)
    for link in route.repeats:
        if any(files[index].type in link.load.types for index in spare):
            cause = Text("{statement} loads one file after another, in a loop", statement=link.statement.quote)
            raise CannotMoveError(cause, link.statement.number, link.program)
    if everything:
        check_code(source, route.order)
    if not source.is_tape and (variables := source.rules.disk_variables):
        for file in (files[link.file] for link in route.links if not link.load.to_video):
            if file.type is FileType.CODE and variables.search(file.data):
                raise CannotMoveError(
                    Text("{name} reads the disk system's variables, so it needs a disk drive", name=file.name)
                )
    unread = [files[index] for index in spare if files[index].type is not FileType.ASCII]
    if unread and _runs_code(source, route):
        what = Text("a block with no header") if unread[0].type is FileType.BLOCK else _called(unread[0])
        raise CannotMoveError(
            Text("no line of BASIC loads {name}, and machine code that does cannot be rewritten", name=what)
        )
