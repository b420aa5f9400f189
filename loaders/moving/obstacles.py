"""What shows that a program would not run from the new medium, although each of its statements can be rewritten."""

from collections.abc import Collection, Sequence
from itertools import takewhile

from loaders.common.file import File, FileType
from loaders.machines.basic.statements import CannotMoveError
from loaders.moving.route import Route, Source


def _called(file: File) -> str:
    return file.name or "a file with no name"


def _spare(source: Source, route: Route, claimed: Collection[int]) -> list[int]:
    """Return the files that no statement asks for. On a tape, only those between this program and the next count."""
    if source.is_tape:
        later = range(max(route.order) + 1, len(source.files))
        return list(takewhile(lambda index: not source.is_program(index), later))
    return [index for index in range(len(source.files)) if index not in claimed and not source.is_program(index)]


def check_code(source: Source, loaded: Sequence[int], spare: Sequence[int]) -> None:
    """Raise `CannotMoveError` if machine code among some files calls the old medium's routines, and may have cause to."""
    for file in (source.files[index] for index in loaded if spare):
        if file.type is FileType.CODE and source.rules.routines[source.is_tape].search(file.data):
            raise CannotMoveError(f"{_called(file)} has a loader in machine code, which cannot be rewritten")


def check_route(source: Source, route: Route, claimed: Collection[int], chosen: Collection[int]) -> None:
    """Raise `CannotMoveError` unless every file that the route may need is chosen, and has a statement that loads it."""
    files = source.files
    if route.obstacle:
        raise CannotMoveError(route.obstacle)
    for link in route.links:
        if link.file not in chosen:
            raise CannotMoveError(f"line {link.statement.number} loads {_called(files[link.file])}, which is left out")
    everything = _spare(source, route, claimed)
    spare = [index for index in everything if index in chosen]
    following = max([*route.order, *everything]) + 1
    others = [*spare, following] if source.is_tape else [index for index in chosen if index not in route.order]
    for _, step, load in route.unlinked:
        if load.name is None and any(files[index].type in load.types for index in others if index in chosen):
            raise CannotMoveError(f"line {step.statement.number} works out the name of the file that it loads")
    for link in route.repeats:
        if any(files[index].type in link.load.types for index in spare):
            raise CannotMoveError(f"line {link.statement.number} loads one file after another, in a loop")
    check_code(source, route.order, everything)
    starts_code = any(link.load.starts and files[link.file].type is FileType.CODE for link in route.links)
    if starts_code or any(map(source.calls, route.followed)):
        for index in spare:
            if files[index].type is not FileType.ASCII:
                what = "a block with no header" if files[index].type is FileType.BLOCK else _called(files[index])
                raise CannotMoveError(
                    f"no line of BASIC loads {what}, so its machine code may, and that cannot be rewritten"
                )
