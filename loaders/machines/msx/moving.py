"""Moving an MSX program between tape and disk."""

import re
from collections.abc import Sequence

from loaders.common.file import File, FileType
from loaders.machines.basic.dialect import any_of
from loaders.machines.basic.moving import LOADER, SAVER, Load, Memory, Rules, Target, Trouble, classed
from loaders.machines.basic.statements import FLAGS, STRING, CannotMoveError, Program, Statement, constant, quoted
from loaders.machines.basic.vetting import check_room
from loaders.machines.loading import address
from loaders.machines.msx import basic, copier, disk
from loaders.machines.msx.loader import LOADING, ONE_DRIVE, RAM, TWO_INTERFACES, WORK_AREA, WORKING_ROOM
from loaders.machines.msx.tokeniser import DIALECT
from loaders.sentences import Text

_LOAD = re.compile(
    rf"(?P<word>[BC]?LOAD|RUN(?=.*[$\"])|MERGE|OPEN(?=.*FOR *INPUT)) *"
    rf"(?:(?P<name>{STRING}|) *(?:, *(?P<option>[RS])\b *)?(?:,(?P<offset>.*)|FOR.*)?$|[^?=])",
    FLAGS,
)
_DEVICE = re.compile(rb"(?:([A-Z]+):)?(.*)", re.IGNORECASE | re.DOTALL)
_TYPES = {"BLOAD": (FileType.CODE,), "CLOAD": (FileType.BASIC,), "OPEN": (FileType.ASCII, FileType.DATA)}
_TWO_DRIVES = 0xDE70
"""BASIC's memory ends at about this address with one disk interface, unless CTRL is held at start-up."""
KEYWORDS = classed(
    harmless=r"""END FOR NEXT DATA INPUT DIM READ LET GOTO IF RESTORE GOSUB RETURN REM STOP PRINT CLEAR LIST NEW ON WAIT
    DEF CONT LPRINT LLIST CLS WIDTH ELSE TRON TROFF SWAP ERASE ERROR RESUME DELETE AUTO RENUM DEFSTR DEFINT DEFSNG
    DEFDBL LINE CLOSE CIRCLE COLOR DRAW PAINT BEEP PLAY PSET PRESET SOUND SCREEN VPOKE SPRITE VDP BASE TIME KEY MAX
    LOCATE TO THEN TAB( STEP FN SPC( NOT ERL ERR STRING$ USING INSTR ' VARPTR CSRLIN OFF INKEY$ POINT > = < + - * / ^
    AND OR XOR EQV IMP MOD \ LEFT$ RIGHT$ MID$ SGN INT ABS SQR RND SIN LOG EXP COS TAN ATN FRE INP POS LEN STR$ VAL ASC
    CHR$ PEEK VPEEK SPACE$ OCT$ HEX$ LPOS BIN$ CINT CSNG CDBL FIX STICK STRIG PDL PAD EOF""",
    rewritten="BLOAD CLOAD LOAD MERGE OPEN RUN",
    reaches="OUT POKE USR",
    tied="""CSAVE FIELD FILES LSET RSET SAVE LFILES MOTOR BSAVE DSKO$ NAME KILL DSKI$ DSKF FPOS CVI CVS CVD LOC LOF MKI$
    MKS$ MKD$""",
    unsure="GET PUT CALL SET IPL COPY CMD ATTR$",
)
_HOOKS, _BIOS_ROUTINES = (*range(0xFD9A, 0xFF00), *range(0xFFA7, 0xFFCA)), (*range(0xE1, 0xF4, 3), 0x144)
"""A disk system takes many of these hooks. The routines are the tape's, and the one that reads a sector."""
_TAPE_LOADER = re.compile(LOADING.reads_tape, re.DOTALL)
_OF_A_TAPE = Trouble(_TAPE_LOADER, LOADER), Trouble(re.compile(rb"[\xcd\xc3]\xea\x00"), SAVER)
_OF_A_DISK = (
    Trouble(re.compile(rb"[\xcd\xc3](?:\x7d\xf3|\x44\x01)"), LOADER),  # The BDOS, or its sector routine.
    # LD A,(RAMAD0) to RAMAD3, which say where the RAM is.
    Trouble(re.compile(rb"\x3a[\x41-\x44]\xf3"), Text("reads the disk system's variables, so it needs a disk drive")),
)
_CLEAR = re.compile(r"CLEAR(?P<strings>[^,]+)(?:,(?P<top>.*))?", FLAGS)
_REAL = 8


def _loads(program: Program, statement: Statement, to_disk: bool) -> list[Load]:
    if not (found := _LOAD.match(statement.text)):
        return []
    word, option, name = found["word"].upper(), (found["option"] or "").upper(), None
    if found["name"] is not None and (parts := _DEVICE.fullmatch(program.string(statement, *found.span("name")))):
        device, name = (parts[1] or b"").upper(), parts[2]
        if not (device in (b"", b"CAS") if to_disk else len(device) < 2 and word != "CLOAD"):
            return []
    types = _TYPES.get(word) or (FileType.ASCII, *[FileType.BASIC] * (not to_disk))
    starts, ends = option == "R" or word == "RUN", word not in ("BLOAD", "OPEN")
    offset = constant(found["offset"] or "0")
    if offset is None and option == "S":
        cause = Text("{statement} works out where in video memory a picture goes", statement=statement.quote)
        raise CannotMoveError(cause, statement.number)
    return [Load(name, types, starts, ends, offset=offset or 0, to_video=option == "S")]


def _rewrite(program: Program, targets: Sequence[Target], to_disk: bool) -> None:
    for statement, load, file in targets:
        found = _LOAD.match(statement.text)
        assert found
        program.edit(statement, *found.span("name"), quoted(file.name if to_disk else f"CAS:{file.name}"))
        if found["word"].upper() == "CLOAD":
            program.edit(statement, *found.span("word"), "LOAD")
        if load.to_video and not to_disk:
            program.edit(statement, found.start("option"), found.end(), "R")
    if to_disk:
        asked = (constant(found["strings"]) or 0 for each in program.statements if (found := _CLEAR.match(each.text)))
        check_room(program, _TWO_DRIVES - RAM - WORKING_ROOM - max(asked, default=0), _REAL)


def _check_on_disk(memory: Memory) -> str:
    """Return any advice on memory. Unless a program has moved BASIC's stack under its code, that needs room above."""
    ends = [each.end + WORKING_ROOM * (memory.top is None or memory.top > each.start) for each in memory.code]
    if (end := max([memory.top or 0, *ends])) > ONE_DRIVE:
        what = (
            memory.code[ends.index(end)].whereabouts
            if end in ends
            else Text("it takes the memory up to {top}", top=address(end))
        )
        raise CannotMoveError(Text("{what}, and the disk system and BASIC's stack need the top of that", what=what))
    return (
        Text("hold CTRL as the MSX starts, since it needs the memory of the second drive") if end > _TWO_DRIVES else ""
    )


def _for_tape(file: File, load: Load | None, memory: Memory) -> File:
    """Return a picture as code, as high in the free memory as it fits, so that it spares the program's variables."""
    if not (load.to_video if load else disk.is_for_video_memory(file)):
        return file
    size, floor = len(file.data) + copier.BYTES, RAM + memory.program + WORKING_ROOM
    for himem in (TWO_INTERFACES, WORK_AREA):
        ceiling = min(memory.top or himem, himem) - memory.strings - WORKING_ROOM
        for end in sorted({ceiling, *(each.start for each in memory.code if each.start < ceiling)}, reverse=True):
            if end - size >= floor and all(each.end <= end - size or end <= each.start for each in memory.code):
                return copier.wrapped(file, ((file.load or 0) + (load.offset if load else 0)) % 0x10000, end - size)
    raise CannotMoveError(
        Text(
            "the picture {name} has to pass through memory, which has no {size:,} bytes free", name=file.name, size=size
        )
    )


RULES = Rules(
    dialect=DIALECT,
    remark="REM|'",
    loads=_loads,
    rewrite=_rewrite,
    check_on_disk=_check_on_disk,
    start=basic.START,
    call=re.compile(r"^DEF *USR *[0-9]? *=(?P<address>.*)", FLAGS),
    firmware=range(RAM),
    reserve=_CLEAR,
    keywords=KEYWORDS,
    word=re.compile(rf"{any_of(KEYWORDS)}|_[A-Z]*", FLAGS),
    harmless=re.compile(
        r'OPEN *"(?:GRP|CRT|LPT):|PUT *SPRITE|MAX *FILES|RUN *[0-9]*$|SET *(?:PAGE|ADJUST|VIDEO)|COPY *\(.*TO *\(',
        FLAGS,
    ),
    reaches=re.compile(r"(?:^POKE|^DEF *USR *[0-9]? *=)(?P<address>[^,]*)|^OUT(?P<port>[^,]*)", FLAGS),
    reserved=lambda _: {*range(ONE_DRIVE, WORK_AREA), *_HOOKS, *_BIOS_ROUTINES},
    ports={*range(0x98, 0x9C), 0xA0, 0xA1, 0xAA, 0xAB},  # The video chip, the sound chip and the keys.
    troubles=lambda is_tape, _: _OF_A_TAPE if is_tape else _OF_A_DISK,
    starters=("AUTOEXEC.BAS",),
    hints={},
    for_tape=_for_tape,
    chains_only_text=True,
)
