"""What keeps a program from being moved by rewriting: anything in it that is not understood."""

from collections.abc import Collection, Sequence
from itertools import takewhile

from loaders.common.file import File, FileType
from loaders.conversion.moving.flow import may_loop
from loaders.conversion.moving.route import BACKUP, Route, Source
from loaders.machines.basic.statements import CannotMoveError
from loaders.machines.basic.vetting import check_statements, hidden_bytes, trouble_in
from loaders.sentences import Text

_OF_THE_SYSTEM = ".COM", ".SYS", BACKUP
"""Such files are MSX-DOS's, CP/M's or AMSDOS's, and no BASIC program's."""


def _called(file: File) -> str:
    return file.name or Text("a file with no name")


def _is_started(source: Source, index: int) -> bool:
    return source.files[index].type is FileType.CODE and bool(source.files[index].exec)


def _spare(source: Source, route: Route, claimed: Collection[int]) -> list[int]:
    """Return the files that no statement asks for. On a tape, only those between this program and the next count."""
    if source.is_tape:
        later = (index for index in range(route.order[0], len(source.files)) if index not in route.order)
        spare = list(takewhile(lambda index: not source.is_program(index), later))
    else:
        own = (index for index, file in enumerate(source.files) if not file.name.endswith(_OF_THE_SYSTEM))
        spare = [index for index in own if index not in claimed and not source.is_program(index)]
    # After code that is started by hand, more of that is another program.
    return [index for index in spare if index not in route.order and (route.followed or not _is_started(source, index))]


def _runs_code(source: Source, route: Route) -> bool:
    starts_code = any(link.load.starts and source.files[link.file].type is FileType.CODE for link in route.links)
    return _is_started(source, route.order[0]) or starts_code or any(map(source.calls, route.followed))


def _check_unlinked(source: Source, route: Route) -> None:
    """Raise `CannotMoveError` if a statement that loads gets no file."""
    for program, step, load in route.unlinked:
        statement, name = step.statement.quote, source.name_in(load) or Text("the next file")
        if load.name is None:
            cause = Text("{statement} works out the name of the file that it loads", statement=statement)
        elif source.named_by(load) is not None:
            cause = Text(
                "{statement} cannot load {name}, whose header is missing or of another kind",
                statement=statement,
                name=name,
            )
        else:
            cause = Text("{statement} asks for {name}, which is not there", statement=statement, name=name)
        raise CannotMoveError(cause, step.statement.number, program)


def _check_links(source: Source, route: Route, chosen: Collection[int]) -> None:
    """Raise `CannotMoveError` unless each file that is loaded is chosen, and leaves the rewritten lines alone."""
    for program, each, load, index, memory in route.links:
        file, start = source.files[index], source.rules.start
        code = load.placed(file)
        is_over = code.start < start + memory.program and start < code.end
        if index not in chosen:
            cause = Text("{statement} loads {name}, which is left out", statement=each.quote, name=_called(file))
        elif is_over and file.type is FileType.CODE and not (load.starts or load.to_video):
            cause = Text("{statement} loads {name} over the program itself", statement=each.quote, name=_called(file))
        else:
            continue
        raise CannotMoveError(cause, each.number, program)


def _check_bytes(source: Source, route: Route, to_disk: bool) -> None:
    """Raise `CannotMoveError` if any byte of a route's files is code that would not work from the new medium."""
    pictures = {link.file for link in route.links if link.load.to_video}
    with_data = set(route.followed) - {link.program for link in route.links if link.load.by_our_routine}
    for index in (index for index in dict.fromkeys(route.order) if index not in pictures):
        contents = [source.files[index].data, *(hidden_bytes(source.program(index)) if index in with_data else ())]
        if does := trouble_in(contents, source.rules.troubles(source.is_tape, to_disk)):
            name = Text("it") if index == route.order[0] else _called(source.files[index])
            raise CannotMoveError(Text("{name} {does}", name=name, does=does))


def _check_spare(source: Source, route: Route, spare: Sequence[int]) -> None:
    """Raise `CannotMoveError` if the route may need any of these files, which no statement was seen to get."""
    for file in (source.files[index] for index in spare):
        if file.type is not FileType.ASCII and _runs_code(source, route):
            name = Text("a block with no header") if file.type is FileType.BLOCK else _called(file)
            cause = Text("no line of BASIC loads {name}, and machine code that does cannot be rewritten", name=name)
            raise CannotMoveError(cause)
        for link in route.links if source.is_tape else ():
            if (
                file.type in link.load.types
                and source.name_in(link.load) in ("", file.name)
                and may_loop(source.program(link.program))
            ):
                cause = Text(
                    "{statement} would get {name} too if it ran again, as in a loop",
                    statement=link.statement.quote,
                    name=_called(file),
                )
                raise CannotMoveError(cause, link.statement.number, link.program)


def check_route(source: Source, route: Route, claimed: Collection[int], chosen: Collection[int], to_disk: bool) -> None:
    """Raise `CannotMoveError` unless all that a route does is understood, and would work from the new medium."""
    if route.obstacle:
        raise route.obstacle
    _check_bytes(source, route, to_disk)
    _check_unlinked(source, route)
    _check_spare(source, route, [index for index in _spare(source, route, claimed) if index in chosen])
    _check_links(source, route, chosen)
    for memory in route.memories if to_disk else ():
        source.rules.check_on_disk(memory)
    for index in route.followed:
        try:
            rewritten = {link.statement for link in route.links if link.program == index}
            check_statements(
                source.program(index), source.rules, rewritten, Text("tape") if source.is_tape else Text("disk")
            )
        except CannotMoveError as error:
            raise CannotMoveError(error.cause, error.line, index) from None
