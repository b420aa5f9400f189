"""A first file that loads the others, and the words that start it."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import pairwise

from loaders.common.file import File, FileType, Machine, machine_named
from loaders.disk.names import short_name
from loaders.errors import OptionError
from loaders.machines.loading import Code, Plan, address, numbered
from loaders.machines.programs import tokenise
from loaders.machines.screen import Screen
from loaders.machines.table import FIRMWARE

_MEMORY = 0x10000
_FIRST_LINE = 10


def _machine(machine: Machine | str | None) -> Machine:
    if (named := machine_named(machine)) is None:
        raise OptionError("say which machine the files are for: msx, spectrum or cpc")
    return named


def _placed(files: Iterable[File]) -> list[Code]:
    """Return the code among these files. Raises `OptionError` unless all of it can be in memory at once."""
    placed = []
    for file in files:
        if file.type is FileType.CODE:
            if file.load is None or not file.data:
                raise OptionError(f"{file.name} {'has no load address' if file.data else 'is empty'}")
            placed.append(code := Code(file, file.load))
            if code.end > _MEMORY:
                raise OptionError(f"{code}, but memory ends at {address(_MEMORY - 1)}")
    for lower, upper in pairwise(sorted(placed, key=lambda code: code.start)):
        upper.avoid(lower.start, lower.end, f"{lower.file.name} is at {lower.start} to {lower.end - 1}")
    return placed


def _literal(listing: str) -> str:
    """Return a loader's text with the characters of file names spelled so that each becomes its ASCII code."""
    return re.sub(r"[{}`~^]", lambda found: f"{{{ord(found[0]):02X}}}", listing)


def with_loader(
    files: Iterable[File],
    machine: Machine | str,
    *,
    screen: Screen | None = None,
    name: str | None = None,
    exec: int | None = None,
    on_disk: bool = False,
    tell: Callable[[str], None] | None = None,
) -> list[File]:
    """Return a loader, the screen's file and these files, in the order and with the names to pack them.

    The loader shows the screen and loads all the code. It then runs the first BASIC program, if there is one, and
    otherwise calls `exec`, the first entry address among the files, or the first code's first byte. Other files come
    last, for the program to read. Raises `OptionError`, with the reason, for an address that cannot work. `tell` is
    called with whatever an author should know.
    """
    tell = tell or (lambda _: None)
    target, listed = _machine(machine), list(files)
    firmware = FIRMWARE[target]
    if screen is not None and not isinstance(screen, firmware.screen):
        raise OptionError(f"the {target.full_name}'s loader shows a {firmware.screen.__name__}")
    stem = (name or (listed[0].name if listed else "")).partition(".")[0] or "LOADER"
    name = name or (firmware.loading.disk_name if on_disk else stem)
    picture = screen.to_file(stem, on_disk=on_disk) if screen else None
    if on_disk:  # The loader asks for them by name, so the names are settled here.
        taken = set[str]()
        asked, name = name, short_name(name, target, taken)
        if name != asked.upper():
            tell(f"the loader is named {name}")
        for index, file in enumerate(listed):
            listed[index] = replace(file, name=short_name(file.name, target, taken))
            if listed[index].name != file.name.upper():
                tell(f"{file.name} is named {listed[index].name}")
        picture = picture and replace(picture, name=short_name(picture.name, target, taken))

    code = _placed(listed)
    runs_text = target is not Machine.SPECTRUM
    program = next((file for file in listed if file.is_program and (runs_text or file.type is FileType.BASIC)), None)
    others = [file for file in listed if file is not program and file.type is not FileType.CODE]
    if not code and not program and (others or not picture):
        raise OptionError("the loader has nothing to start: it needs a BASIC program, or code with a load address")
    if exec is not None and (program or not code):
        raise OptionError(f"the loader {f'runs {program.name}' if program else 'has no code'}, so it calls no address")
    if code and not program:
        exec = next((each for each in (exec, *(c.file.exec for c in code)) if each is not None), code[0].start)
        if not any(each.start <= exec < each.end for each in code):
            raise OptionError(f"nothing is loaded at {address(exec)}, where the code is to start: {code[0]}")

    def size_of(text: str) -> int:
        return len(tokenise(_literal(text), target).data)

    lines, loaded = firmware.loading.loader(Plan(on_disk, screen, picture, code, exec, program, size_of, tell))
    for file in others:
        tell(f"the loader leaves {file.name} for the program to read")
    if firmware.loading.text_on_tape and not on_disk:
        loader = File(name, numbered(lines).replace("\n", "\r\n").encode("ascii"), FileType.ASCII, machine=target)
    else:
        loader = tokenise(_literal(numbered(lines)), target, name=name, line=None if runs_text else _FIRST_LINE)
    return [loader, *loaded, *others]


def load_command(file: File, machine: Machine | str | None = None, *, on_disk: bool = False) -> str:
    """What to type on the machine to load this file and, if it can be, start it: a line or two, or "" if nothing does.

    On a tape it has to be the next file. Take it from the packed image, where it has its final name and addresses.
    """
    return FIRMWARE[_machine(machine or file.machine)].loading.command(file, on_disk)
