"""Loading on an MSX with 32 KB or more: a BASIC loader, and what to type."""

from dataclasses import replace

from loaders.common.file import File, FileType
from loaders.errors import OptionError
from loaders.machines.loading import Code, Loading, Plan, address
from loaders.machines.msx.video import MsxScreen
from loaders.machines.msx.video2 import Msx2Screen

RAM, WORK_AREA = 0x8000, 0xF380
ONE_DRIVE, TWO_INTERFACES = 0xE480, 0xD245
"""About the most that HIMEM is with a disk system, when CTRL is held at start-up; and the least."""
WORKING_ROOM = 1024
"""Bytes that BASIC needs under HIMEM: two file buffers of 267, 200 for strings, and the stack."""
_TYPE_RUN = (
    'FOR I=0 TO 3:POKE &HFBF0+I,ASC(MID$("RUN"+CHR$(13),I+1)):NEXT:'
    "POKE &HF3FA,&HF0:POKE &HF3FB,&HFB:POKE &HF3F8,&HF4:POKE &HF3F9,&HFB"
)
"""Leaves RUN in the keyboard's buffer, because CLOAD always ends at the prompt."""
_TEXT_AT_PROMPT = "POKE &HFF0D,&HD2:POKE &HFF0E,0:POKE &HFF0C,&HC3"
"""Points the prompt's hook at TOTEXT, so that the picture stays while a program loads, and it starts in text."""
_LINGER = 'TIME=0:FOR I=0 TO 1:I=-(TIME>150 OR INKEY$>""):NEXT:SCREEN 0'
"""A disk is quick, so the picture stays for three seconds, or until a key."""


def _name(file: File, on_disk: bool) -> str:
    return f'"{file.name if on_disk else "CAS:"}"'


def _lines(plan: Plan, code: list[Code], over_basic: bool) -> list[str]:
    """With `over_basic` the last file replaces the loader, so BLOAD itself starts it, and the stack stays on top."""
    lines = []
    top = max((each.end for each in code), default=0) + WORKING_ROOM * over_basic
    if top > TWO_INTERFACES:
        advice = f"Not enough memory: restart with {'CTRL' if plan.on_disk else 'SHIFT'} held down"
        lines.append(f'IF PEEK(&HFC4A)+256*PEEK(&HFC4B)<{top} THEN PRINT"{advice}":END')
    if plan.picture:
        lines.append(f"COLOR 15,1,1:SCREEN 2:BLOAD{_name(plan.picture, plan.on_disk)},{'S' if plan.on_disk else 'R'}")
    if code and not over_basic:
        lines.append(f"CLEAR 200,&H{min(each.start for each in code) - 1:X}")
    lines += [f"BLOAD{_name(each.file, plan.on_disk)}" for each in code]
    if over_basic:
        lines[-1] += ",R"
    elif plan.program is None:
        lines.append("A$=INPUT$(1)" if plan.entry is None else f"DEFUSR=&H{plan.entry:X}:A=USR(0)")
    elif plan.on_disk or (plan.program.type is FileType.ASCII and not plan.picture):
        lines += [_LINGER] * bool(plan.picture) + [f"RUN{_name(plan.program, plan.on_disk)}"]
    else:
        load = 'LOAD"CAS:"' if plan.program.type is FileType.ASCII else "CLOAD"
        lines += [_TEXT_AT_PROMPT] * bool(plan.picture) + [_TYPE_RUN, load]
    return lines


def _loader(plan: Plan) -> tuple[list[str], list[File]]:
    code, top = list(plan.code), ONE_DRIVE if plan.on_disk else WORK_AREA
    owner = "the disk system" if plan.on_disk else "the BIOS"
    for each in code:
        each.avoid(0, RAM, "BASIC's ROM is below 32768 (8000h), and BLOAD cannot reach the RAM behind it")
        each.avoid(top, 0x10000, f"{owner} works from {address(top)} up")
    floor = RAM + plan.basic_bytes(_lines(plan, code, False)) + WORKING_ROOM
    low = [each for each in code if each.start < floor]
    if low and (plan.program or len(low) > 1):
        raise OptionError(f"{low[-1]}, but BASIC needs that memory: load it at {address(floor)} or above")
    if low:
        for each in code:
            why = f"with code below {address(floor)}, BASIC's stack stays at {address(top - WORKING_ROOM)} and up"
            each.avoid(top - WORKING_ROOM, 0x10000, why)
        code.remove(low[0])
        code.append(low[0]._replace(file=replace(low[0].file, exec=plan.entry)))
        plan.tell(f"{low[0].file.name} loads over BASIC's program, so the code must not return")
    lines = _lines(plan, code, bool(low))
    if lines[0].startswith("IF"):
        plan.tell("a disk system may need some of that memory: the loader checks, and says which key frees it")
    return lines, [*filter(None, [plan.picture, *(each.file for each in code), plan.program])]


def _command(file: File, on_disk: bool) -> str:
    name = _name(file, on_disk)
    if file.is_program:
        return "CLOAD\nRUN" if file.type is FileType.BASIC and not on_disk else f"RUN{name}"
    if file.type is not FileType.CODE:
        return ""
    if on_disk and (later := Msx2Screen.from_file(file)):
        palette = ":COLOR=RESTORE" * later.has_palette
        return f"SCREEN {later.mode}:BLOAD{name},S{palette}:A$=INPUT$(1)"
    if (on_disk and file.load == 0 and MsxScreen.from_file(file)) or MsxScreen.shows_itself(file):
        return f"SCREEN 2:BLOAD{name},{'R' if file.load else 'S'}:A$=INPUT$(1)"
    return f"BLOAD{name},R" if file.load is None or file.load >= RAM else ""


_READS_TAPE = rb"[\xcd\xc3][\xe1\xe4]\x00"
"""A call to the BIOS's TAPION or TAPIN."""
LOADING = Loading(_loader, _command, "AUTOEXEC.BAS", _READS_TAPE, text_on_tape=True)
