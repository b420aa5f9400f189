"""Moving a CPC program between tape and disk."""

import re
from collections.abc import Sequence

from loaders.common.file import FileType
from loaders.machines.basic.dialect import any_of
from loaders.machines.basic.moving import DRIVE, LOADER, SAVER, Load, Memory, Rules, Target, Trouble, classed
from loaders.machines.basic.statements import FLAGS, STRING, CannotMoveError, Program, Statement, constant, quoted
from loaders.machines.basic.vetting import check_room
from loaders.machines.cpc.header import BASIC_START
from loaders.machines.cpc.loader import LOADING, ROUTINE, ROUTINE_END, WITH_DRIVE, routine, routine_arguments
from loaders.machines.cpc.tokeniser import DIALECT
from loaders.machines.loading import address
from loaders.sentences import Text

_LOAD = re.compile(
    r'(?P<word>LOAD|RUN(?=.*[$"])|CHAIN(?: +MERGE)?|MERGE|OPENIN)(?![A-Z0-9.$%!]) *'
    rf"(?:(?P<name>{STRING}) *(?:,(?P<address>.*))?$)?",
    FLAGS,
)
_PREFIX = re.compile(rb"^!?(?:[0-9]{0,2}[AB]?:)?", re.IGNORECASE)
"""A ! silences the tape's messages. A user number and a drive may follow."""
_SWITCH = {True: re.compile(r"\|TAPE(?:\.IN)?$", FLAGS), False: re.compile(r"\|(?:DISC(?:\.IN)?|A|B)$", FLAGS)}
"""The commands that turn to the old medium."""
_PROGRAMS = FileType.BASIC, FileType.PROTECTED, FileType.ASCII
_AMSDOS = range(0xA700, 0xAC00), range(0xBE40, ROUTINE)
_OWN_SYMBOLS, _BUFFER, _REAL = re.compile(r"SYMBOL AFTER(.*)", FLAGS), 0x1000, 5
_OUR_POKE = f"FOR a=&{ROUTINE:X} TO "
_OUR_DATA = re.compile(r"DATA ((?:[0-9A-F]{2},?)+)$")
KEYWORDS = classed(
    harmless=r"""AFTER AUTO BORDER CLEAR CLG CLOSEIN CLOSEOUT CLS CONT DATA DEF DEFINT DEFREAL DEFSTR DEG DELETE DIM
    DRAW DRAWR EDIT ELSE END ENT ENV ERASE ERROR EVERY FOR GOSUB GOTO IF INK INPUT KEY LET LINE LIST LOCATE MEMORY MID$
    MODE MOVE MOVER NEXT NEW ON ON_BREAK ON_ERROR_GOTO_0 ON_SQ ORIGIN PAPER PEN PLOT PLOTR PRINT ' RAD RANDOMIZE READ
    RELEASE REM RENUM RESTORE RESUME RETURN SOUND SPEED STOP SYMBOL TAG TAGOFF TROFF TRON WAIT WEND WHILE WIDTH WINDOW
    WRITE ZONE DI EI FILL GRAPHICS MASK FRAME CURSOR ERL FN SPC STEP SWAP TAB THEN TO USING > = >= < <> <= + - * / ^ \
    AND MOD OR XOR NOT ABS ASC ATN CHR$ CINT COS CREAL EXP FIX FRE INKEY INP INT JOY LEN LOG LOG10 LOWER$ PEEK REMAIN
    SGN SIN SPACE$ SQ SQR STR$ TAN UNT UPPER$ VAL EOF ERR HIMEM INKEY$ PI RND TIME XPOS YPOS BIN$ DEC$ HEX$ INSTR LEFT$
    MAX MIN POS RIGHT$ ROUND STRING$ TEST TESTR COPYCHR$ VPOS""",
    rewritten="CHAIN LOAD MERGE OPENIN RUN",
    reaches="CALL OUT POKE",
    tied="CAT DERR OPENOUT SAVE |CPM |DIR |DRIVE |ERA |REN |USER",
    unsure="{E2} {E8} {E9}",
)
_CASSETTE_MANAGER = range(0xBC71, 0xBCA7)
"""The firmware's jumps for files, which AMSDOS takes over."""
_LOADER = re.compile(LOADING.reads_tape, re.DOTALL)
_SAVER = re.compile(rb"[\xcd\xc3][\x8c\x9e]\xbc")
_DRIVE = re.compile(rb"\x01[\x7e\x7f][\xfa\xfb]|\xcd[\xd4\xce\xcb\x9b]\xbc|\x2a\x7d\xbe")
"""The controller's ports; a call that finds an AMSDOS command, starts its ROM or lists a disk; or its variables."""


def _our_routine(program: Program, statement: Statement) -> tuple[list[tuple[bytes, int]], int] | None:
    """Return the files and the entry address, if this statement calls the routine of a loader that we made."""
    if not statement.text.startswith("CALL &BE") or not program.statements[0].text.startswith(_OUR_POKE):
        return None
    digits = "".join(found[1] for each in program.statements if (found := _OUR_DATA.match(each.text)))
    return routine_arguments(bytes.fromhex(digits.replace(",", "")), constant(statement.text[len("CALL") :]) or 0)


def _loads(program: Program, statement: Statement, to_disk: bool) -> list[Load]:
    if ours := _our_routine(program, statement):
        return [
            Load(name, (FileType.CODE,), starts=True, address=start, by_our_routine=True) for name, start in ours[0]
        ]
    if not (found := _LOAD.match(statement.text)):
        return []
    word = found["word"].upper()
    name = _PREFIX.sub(b"", program.string(statement, *found.span("name"))) if found["name"] else None
    if word == "OPENIN":
        return [Load(name, (FileType.ASCII, FileType.DATA))]
    if word == "LOAD":
        return [Load(name, (FileType.CODE, *_PROGRAMS), address=constant(found["address"]))]
    return [Load(name, (*_PROGRAMS, *[FileType.CODE] * (word == "RUN")), starts=word != "MERGE", ends=True)]


def _rewrite_routine(program: Program, call: Statement, entry: int, targets: Sequence[Target]) -> None:
    code, start = routine([(file.name.encode("ascii"), load.address or 0) for _, load, file in targets], entry)
    if ROUTINE + len(code) > ROUTINE_END:
        raise CannotMoveError(Text("its routine has no room for the names of so many files"))
    rows = [each for each in program.statements if _OUR_DATA.match(each.text)]
    share = -(-len(code) // len(rows))
    texts = {program.statements[0]: f"{_OUR_POKE}&{ROUTINE + len(code) - 1:X}", call: f"CALL &{start:X}"}
    texts |= {row: f"DATA {code[n * share :][:share].hex(',').upper()}" for n, row in enumerate(rows)}
    for statement, text in texts.items():
        program.edit(statement, 0, len(statement.text), text)


def _check_room(program: Program) -> None:
    """Raise `CannotMoveError` unless a program fits under AMSDOS, with its own characters and its buffer for files."""
    top = WITH_DRIVE
    for statement in program.statements:
        if found := _OWN_SYMBOLS.match(statement.text):
            top -= 8 * (240 - min(constant(found[1]) or 0, 240))
        elif statement.text.upper().startswith("OPENOUT"):
            top -= _BUFFER
        elif found := RULES.reserve.match(statement.text):
            if (wanted := constant(found["top"])) and top <= wanted < WITH_DRIVE:
                cause = Text("{statement} asks for more memory than AMSDOS leaves", statement=statement.quote)
                raise CannotMoveError(cause, statement.number)
            if wanted:  # From here on it has the same memory with either medium.
                return
    check_room(program, top - BASIC_START - _BUFFER, _REAL)


def _rewrite(program: Program, targets: Sequence[Target], to_disk: bool) -> None:
    for statement, load, file in targets:
        if ours := _our_routine(program, statement):
            _rewrite_routine(program, statement, ours[1], [each for each in targets if each.statement == statement])
        elif found := _LOAD.match(statement.text):
            is_right = (load.name or b"").upper() == file.name.encode("ascii") and ":" not in found["name"]
            if not is_right or not (to_disk or found["name"].startswith('"!')):
                program.edit(statement, *found.span("name"), quoted("!" * (not to_disk) + file.name))
    if to_disk:
        _check_room(program)
    for statement in program.statements:
        if _SWITCH[to_disk].match(statement.text):
            program.edit(statement, 0, len(statement.text), "")


def _check_on_disk(memory: Memory) -> str:
    if memory.top and memory.top >= WITH_DRIVE:
        raise CannotMoveError(
            Text(
                "it takes the memory up to {top}, and AMSDOS starts at {first}",
                top=address(memory.top),
                first=address(WITH_DRIVE),
            )
        )
    for each in memory.code:
        for area in _AMSDOS:
            if each.start < area.stop and area.start < each.end:
                raise CannotMoveError(
                    Text(
                        "{what}, and AMSDOS works at {first} to {last}",
                        what=each.whereabouts,
                        first=address(area.start),
                        last=address(area[-1]),
                    )
                )
    return ""


def _troubles(is_tape: bool, _: bool) -> list[Trouble]:
    return [Trouble(_LOADER, LOADER), Trouble(_SAVER, SAVER), *[Trouble(_DRIVE, DRIVE)] * (not is_tape)]


RULES = Rules(
    dialect=DIALECT,
    remark=r"REM(?![A-Z0-9.$%!])|'",
    loads=_loads,
    rewrite=_rewrite,
    check_on_disk=_check_on_disk,
    start=BASIC_START,
    call=re.compile(r"^CALL\b(?P<address>[^,]*)", FLAGS),
    firmware=range(0xB900, 0xBE00),
    reserve=re.compile(r"MEMORY\b(?P<strings>)(?P<top>.*)", FLAGS),
    keywords=KEYWORDS,
    word=re.compile(
        rf"(?<![A-Z.])(?:{any_of(filter(str.isupper, KEYWORDS))})(?![A-Z0-9.$%!])|\|[A-Z0-9.]*|# ?9\b", FLAGS
    ),
    # Opening a file and writing nothing is how loaders fix the place of BASIC's buffer.
    harmless=re.compile(r'\|(?:TAPE|DISC|A|B)(?:\.IN|\.OUT)?$|RUN *[0-9]*$|OPENOUT *"!?[A-Z0-9]{1,8}"?$', FLAGS),
    reaches=re.compile(r'^(?:POKE|CALL|LOAD *"[^"]*" *,)(?P<address>[^,]*)|^OUT\b(?P<port>[^,]*)', FLAGS),
    reserved=lambda _: {*range(WITH_DRIVE, _AMSDOS[0].stop), *_AMSDOS[1], *_CASSETTE_MANAGER},
    ports={port for high in (0x7F, 0xBC, 0xBD) for port in range(high << 8, high + 1 << 8)},  # The video chips.
    troubles=_troubles,
    starters=("DISC", "DISC.BAS", "DISC.BIN", "DISK", "DISK.BAS"),
    hints={False: Text("a CPC with a disk drive needs |TAPE first")},
    extensions=(".BAS", ".BIN"),
)
