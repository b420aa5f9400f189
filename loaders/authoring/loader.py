"""A first file that loads the others, and the words that start it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from loaders.common.file import File, FileType, Machine, required_machine
from loaders.disk.names import short_name
from loaders.errors import OptionError
from loaders.machines.loading import Code, Plan, address, numbered
from loaders.machines.programs import tokenise
from loaders.machines.screen import Screen
from loaders.machines.table import FIRMWARE
from loaders.messages import Tell, change, ignore, note

_MEMORY = 0x10000
_FIRST_LINE = 10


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


def _named_for_disk(files: list[File], machine: Machine, taken: set[str], tell: Tell) -> list[File]:
    """Return the files with the names that a disk gives them, by which the loader has to ask for them."""
    named = [replace(file, name=short_name(file.name, machine, taken)) for file in files]
    for old, new in zip(files, named, strict=True):
        if new.name != old.name.upper():
            tell(change(f"{old.name} is named {new.name}"))
    return named


def _entry(code: Sequence[Code], program: File | None, exec: int | None) -> int | None:
    """Return the address that the loader calls, or None if it calls none. Raises `OptionError` if that cannot work."""
    if program or not code:
        if exec is not None:
            raise OptionError(
                f"the loader {f'runs {program.name}' if program else 'has no code'}, so it calls no address"
            )
        return None
    entry = next((each for each in (exec, *(each.file.exec for each in code)) if each is not None), code[0].start)
    if not any(each.start <= entry < each.end for each in code):
        raise OptionError(f"nothing is loaded at {address(entry)}, where the code is to start: {code[0]}")
    return entry


def _loader_file(name: str, lines: Iterable[str], machine: Machine, on_disk: bool) -> File:
    if FIRMWARE[machine].loading.text_on_tape and not on_disk:
        return File(name, numbered(lines).replace("\n", "\r\n").encode("ascii"), FileType.ASCII, machine=machine)
    line = _FIRST_LINE if machine is Machine.SPECTRUM else None
    return tokenise(_literal(numbered(lines)), machine, name=name, line=line)


def with_loader(
    files: Iterable[File],
    machine: Machine | str,
    *,
    screen: Screen | None = None,
    name: str | None = None,
    exec: int | None = None,
    on_disk: bool = False,
    tell: Tell | None = None,
) -> list[File]:
    """Return a loader, the screen's file and these files, in the order and with the names to pack them.

    The loader shows the screen and loads all the code. It then runs the first BASIC program, if there is one, and
    otherwise calls `exec`, the first entry address among the files, or the first code's first byte. Other files come
    last, for the program to read. Raises `OptionError`, with the reason, for an address that cannot work. `tell` is
    called with whatever an author should know.
    """
    target, listed, tell = required_machine(machine), list(files), tell or ignore
    firmware = FIRMWARE[target]
    if screen is not None and not isinstance(screen, firmware.screen):
        raise OptionError(f"the {target.full_name}'s loader shows a {firmware.screen.__name__}")
    stem = (name or (listed[0].name if listed else "")).partition(".")[0] or "LOADER"
    asked = name = name or (firmware.loading.disk_name if on_disk else stem)
    picture = screen.to_file(stem, on_disk=on_disk) if screen else None
    if on_disk:
        taken = set[str]()
        if (name := short_name(asked, target, taken)) != asked.upper():
            tell(change(f"the loader is named {name}"))
        listed = _named_for_disk(listed, target, taken, tell)
        picture = picture and replace(picture, name=short_name(picture.name, target, taken))

    code, runs_text = _placed(listed), target is not Machine.SPECTRUM
    program = next((file for file in listed if file.is_program and (runs_text or file.type is FileType.BASIC)), None)
    others = [file for file in listed if file is not program and file.type is not FileType.CODE]
    if not code and not program and (others or not picture):
        raise OptionError("the loader has nothing to start: it needs a BASIC program, or code with a load address")

    def size_of(text: str) -> int:
        return len(tokenise(_literal(text), target).data)

    entry = _entry(code, program, exec)
    plan = Plan(on_disk, screen, picture, code, entry, program, size_of, lambda words: tell(note(words)))
    lines, loaded = firmware.loading.loader(plan)
    for file in others:
        tell(note(f"the loader leaves {file.name} for the program to read"))
    return [_loader_file(name, lines, target, on_disk), *loaded, *others]


def load_command(file: File, machine: Machine | str | None = None, *, on_disk: bool = False) -> str:
    """Return the line or two to type on the machine to load this file and to start it, or "" if nothing loads it.

    On a tape it has to be the next file. Take it from the packed image, where it has its final name and addresses.
    """
    return FIRMWARE[required_machine(machine or file.machine)].loading.command(file, on_disk)
