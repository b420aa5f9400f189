"""A screen's mode and inks, from the palette file beside it or from the BASIC that loads it."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice, takewhile

from loaders.common.file import File, FileType
from loaders.machines.basic.statements import Program, Statement, constant
from loaders.machines.cpc.moving import RULES
from loaders.machines.cpc.tokeniser import DIALECT
from loaders.machines.cpc.video import CpcScreen

_PALETTE_BYTES, _FIRST_PEN, _FRAMES = 239, 3, 12
"""OCP Art Studio's palette has the mode, two bytes about animation, and then so many colours in turn for each pen."""
_INK_OF_HARDWARE = bytes.fromhex("0D0D1319 01070A10 0719181A 06080F11 01131214 0002090B 04161517 03050C0E")
"""The firmware's number for each of the gate array's 32 colours."""
_STATEMENT = re.compile(
    r"MODE (?P<mode>[012])$|INK (?P<pen>[^,]+),(?:PEEK ?\((?P<table>[^+]+)\+(?P=pen)\)|(?P<ink>[^,]+))"
    r"|FOR (?P<counter>[^=]+)=(?P<first>\S+) TO (?P<last>\S+)$|(?P<next>NEXT)|(?P<read>READ)|RESTORE(?P<line>.*)"
    r"|(?P<leaves>CALL|RUN|END$)"
)
_LONGEST_SUBROUTINE = 64
"""A subroutine that sets the colours has no more statements than this."""
Colours = tuple[int | None, dict[int, int]]
"""A mode, if one was set, and the inks of the pens that were."""


def _in_palette(screen: File, files: Sequence[File]) -> Colours | None:
    name = f"{screen.name.upper().partition('.')[0]}.PAL"
    for data in (file.data for file in files if file.name.upper() == name and len(file.data) >= _PALETTE_BYTES):
        colours = data[_FIRST_PEN::_FRAMES][: len(CpcScreen.inks)]
        if data[0] < len(CpcScreen.PENS) and all(colour >> 5 == 2 for colour in colours):
            return data[0], {pen: _INK_OF_HARDWARE[colour & 31] for pen, colour in enumerate(colours)}
    return None


def _data(program: Program, line: int) -> Iterator[int | None]:
    for each in program.statements[program.index_of(line) :]:
        yield from map(constant, each.text[len("DATA") :].split(",")) if each.text.startswith("DATA") else ()


def _in_order(program: Program) -> Iterator[Statement]:
    """Yield a program's statements, each plain GOSUB followed by those of its subroutine."""
    for statement in program.statements:
        yield statement
        if statement.text.startswith("GOSUB") and (line := constant(statement.text[len("GOSUB") :])):
            called = program.statements[program.index_of(line) :][:_LONGEST_SUBROUTINE]
            yield from takewhile(lambda each: each.text != "RETURN", called)


def _set_by(program: Program, names: Collection[str], screen: CpcScreen) -> Colours | None:
    """Return what a program has set by the time that it goes on from a file of such a name, or None if it loads none.

    No jump is followed.
    """
    mode, inks, data, is_loaded = None, dict[int, int](), _data(program, 0), False
    counter, turns, read = "", range(0), list[int | None]()
    for statement in _in_order(program):
        if loads := RULES.loads(program, statement, False):
            if is_loaded:
                break
            asked = loads[0].name
            is_loaded = asked is not None and asked.decode("latin-1").upper() in names
        elif not (found := _STATEMENT.match(statement.text)):
            continue
        elif is_loaded and (found["leaves"] or (found["mode"] and mode is not None)):
            break
        elif found["mode"]:
            mode = int(found["mode"])
        elif found["counter"]:
            counter, turns, read = (
                found["counter"],
                range(constant(found["first"]) or 0, (constant(found["last"]) or 0) + 1),
                [],
            )
        elif found["next"]:
            counter = ""
        elif found["read"]:
            read = list(islice(data, len(turns) if counter else 1))
        elif found["line"] is not None:
            data = _data(program, constant(found["line"]) or 0)
        elif found["pen"]:
            pens = turns[:16] if found["pen"].upper() == counter.upper() else [constant(found["pen"])]
            values = read if read and counter else [constant(found["ink"])] * len(pens)
            if (table := constant(found["table"])) and table >= screen.ADDRESS:
                values = list(screen.memory[table - screen.ADDRESS :])
            inks |= {p: v for p, v in zip(pens, values, strict=False) if p is not None and v is not None and v < 27}
    return (mode, inks) if is_loaded else None


def _in_loader(screen: CpcScreen, source: File, files: Sequence[File]) -> Colours | None:
    place = next((index for index, file in enumerate(files) if file.data == source.data), 0)
    name = source.name.upper()
    programs = [index for index, file in enumerate(files) if file.type in (FileType.BASIC, FileType.PROTECTED)]
    for index in programs:
        names = {name, name.removesuffix(".BIN"), *[""] * (index == place - 1)}
        if colours := _set_by(Program(files[index], DIALECT, RULES.remark), names, screen):
            return colours
    return None


def with_colours(file: File, source: File, files: Sequence[File]) -> File:
    """Return a screen that came from one of these files, with the mode and inks that the others give it."""
    if not (screen := CpcScreen.from_file(file)):
        return file
    colours = _in_palette(source, files) or (None if screen.has_settings else _in_loader(screen, source, files))
    if not colours:
        return file
    mode, inks = colours
    screen.mode = screen.mode if mode is None else mode
    every = [inks.get(pen, ink) for pen, ink in enumerate(CpcScreen.inks)]
    # A loader that blacks out the picture leaves it to machine code to bring the inks up.
    screen.inks = every if len(set(every[: screen.PENS[screen.mode]])) > 1 else CpcScreen.inks
    screen.store_settings()
    return replace(file, data=bytes(screen.memory), load=screen.ADDRESS, stored=None)
