"""Loading on a Spectrum, from tape or from a +3's disk: a BASIC loader, and what to type."""

from dataclasses import replace

from loaders.common.file import File, FileType
from loaders.machines.loading import Loading, Plan, address
from loaders.machines.spectrum.video import SpectrumScreen

PRINTER_BUFFER, _SYSTEM_VARIABLES, PROGRAM = 23296, 23552, 23755
WORKING_ROOM, _FOR_VARIABLES = 160, 128
"""Bytes between a program and RAMTOP: two headers, the stack, and the 80 that the ROM insists on having spare.
A BASIC program that follows gets more, which is the least in which it could do anything."""
_BLACK = "BORDER 0:PAPER 0:INK 7"
_QUIET, _ALOUD = "POKE 23739,111", "POKE 23739,244"
"""They turn the upper screen's output off and on, so that the files' names do not spoil what is there."""
TO_SWALLOWER = "POKE 23739,161", "POKE 23740,92"
_QUIET_ONCE = ":".join(
    ["DATA 33,173,92,53,192,33,244,9,34,187,92,201,20:FOR a=23713 TO 23725:READ b:POKE a,b:NEXT a", *TO_SWALLOWER]
)
"""A program replaces the loader, which then cannot turn the output on again. So this puts a routine in the calculator's
memory that swallows the 20 characters of "Program:" and a name: LD HL,count; DEC (HL); RET NZ; LD HL,09F4h;
LD (23739),HL; RET."""


def _loader(plan: Plan) -> tuple[list[str], list[File]]:
    def load(file: File) -> str:
        return f'LOAD "{file.name if plan.on_disk else ""}"'

    lowest = min((code.start for code in plan.code if code.start >= _SYSTEM_VARIABLES), default=None)
    quiet = not plan.on_disk and any(plan.picture or code.start < PRINTER_BUFFER for code in plan.code)
    # A number in VAL takes three bytes fewer. It needs more stack, though, which is short after CLEAR.
    loads = [f'CLEAR VAL "{lowest - 1}"' if lowest else "CLS"]
    loads += [_QUIET] * quiet + ([f"{load(plan.picture)}SCREEN$"] if plan.picture else [])
    loads += [f"{load(code.file)}CODE" for code in plan.code] + [_ALOUD] * quiet
    program = plan.program
    if program:
        if program.exec is None:
            program = replace(program, exec=0)
            plan.tell(f"{program.name} now starts by itself, at its first line")
        if plan.picture and not plan.on_disk:
            loads.append(_QUIET_ONCE)
        loads.append(load(program))
    else:
        loads.append("PAUSE 0" if plan.entry is None else f"RANDOMIZE USR {plan.entry}")

    def floor_for(statements: list[str]) -> int:
        return PROGRAM + plan.basic_bytes([":".join(statements)]) + WORKING_ROOM + _FOR_VARIABLES * bool(program)

    if plan.picture and (lowest is None or lowest >= floor_for([_BLACK, *loads])):
        loads.insert(0, _BLACK)
    floor = floor_for(loads)
    for code in plan.code:
        code.avoid(0, SpectrumScreen.ADDRESS, "the ROM is below 16384 (4000h)")
        code.avoid(
            _SYSTEM_VARIABLES, floor, f"BASIC needs the memory from 23552 on: load it at {address(floor)} or above"
        )
        if plan.picture:
            code.avoid(SpectrumScreen.ADDRESS, PRINTER_BUFFER, "the picture is at 16384 to 23295")
        if plan.on_disk:
            code.avoid(PRINTER_BUFFER, _SYSTEM_VARIABLES, "a +3 keeps its paging routines at 23296 to 23551")
        elif code.start < _SYSTEM_VARIABLES and code.end > PRINTER_BUFFER:
            plan.tell(f"{code.file.name} is in the printer buffer, so a 128K Spectrum has to be in 48 BASIC")
    return [":".join(loads)], [*filter(None, [plan.picture, *(code.file for code in plan.code), program])]


def _command(file: File, on_disk: bool) -> str:
    load = f'LOAD "{file.name if on_disk else ""}"'
    if file.type is FileType.BASIC:
        return load if file.exec is not None else f"{load}\nRUN"
    if file.type in (FileType.NUMBERS, FileType.STRINGS):
        return f"{load} DATA a{'$' * (file.type is FileType.STRINGS)}()"
    if file.type is not FileType.CODE or file.load is None:
        return ""
    if (file.load, len(file.data)) == (SpectrumScreen.ADDRESS, SpectrumScreen.SIZE):
        return f"{load} SCREEN$: PAUSE 0"
    clear = f"CLEAR {file.load - 1}: " if file.load >= PROGRAM + WORKING_ROOM + _FOR_VARIABLES else ""
    return f"{clear}{load} CODE" + ("" if file.exec is None else f": RANDOMIZE USR {file.exec}")


_READS_TAPE = rb"[\xcd\xc3][\x56\x62\xe3\xe7]\x05|\xdb\xfe\x1f.?\xa9\xe6\x20"
"""A call into the ROM's LD-BYTES, or a copy of its loop."""
LOADING = Loading(_loader, _command, "DISK", _READS_TAPE)
