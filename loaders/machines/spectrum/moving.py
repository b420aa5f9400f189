"""Moving a Spectrum program between a tape and a +3's disk, or to either from a TR-DOS disk."""

import re
from collections.abc import Sequence
from itertools import pairwise

from loaders.common.file import File, FileType
from loaders.machines.basic.dialect import any_of
from loaders.machines.basic.moving import LOADER, SAVER, Load, Memory, Rules, Target, Trouble, classed
from loaders.machines.basic.statements import FLAGS, STRING, CannotMoveError, Program, Statement, constant, quoted
from loaders.machines.spectrum.loader import LOADING, PRINTER_BUFFER, PROGRAM, TO_SWALLOWER, WORKING_ROOM
from loaders.machines.spectrum.tokeniser import DIALECT
from loaders.machines.spectrum.video import SpectrumScreen
from loaders.sentences import Text

_TRDOS = r'(?:RANDOMIZE|PRINT|LET \w+=) *USR *(?:VAL *")?1561[69]"? *'
"""Such a call has TR-DOS carry out the command in the remark after it."""
_LOAD = re.compile(
    rf"(?P<trdos>{_TRDOS}: *REM *: *)?(?(trdos)\{{)(?P<word>LOAD|MERGE|(?(trdos)RUN|(?!)))(?(trdos)\}}|\b) *"
    rf'(?P<rest>(?:(?P<name>{STRING}) *(?=$|\{{?(?:CODE|SCREEN|DATA)))?(?(name)|[^*!](?:{STRING}|[^"])*?)'
    r"(?:\{?(?P<type>CODE|SCREEN\$|DATA)\}?(?P<argument>[^,]*).*)?)$",
    FLAGS,
)
_DRIVE = re.compile(rb"[ABMT]:", re.IGNORECASE)
_DEFAULT_DRIVE = re.compile(r'LOAD *"[ABT]:"', FLAGS)
KEYWORDS = classed(
    harmless="""RND INKEY$ PI FN POINT SCREEN$ ATTR AT TAB VAL$ CODE VAL LEN SIN COS TAN ASN ACS ATN LN EXP INT SQR SGN
    ABS PEEK IN STR$ CHR$ NOT BIN OR AND <= >= <> LINE THEN TO STEP DEF_FN BEEP CIRCLE INK PAPER FLASH BRIGHT INVERSE
    OVER STOP READ DATA RESTORE BORDER CONTINUE DIM REM FOR GO_TO GO_SUB INPUT LIST LET PAUSE NEXT PRINT
    PLOT RUN RANDOMIZE IF CLS DRAW CLEAR RETURN PLAY""",
    rewritten="LOAD MERGE",
    reaches="POKE USR OUT",
    tied="CAT FORMAT MOVE ERASE OPEN_# CLOSE_# VERIFY SAVE",
    unsure="COPY LLIST LPRINT NEW SPECTRUM",
)
_RAMTOP, _TRDOS_PROGRAM = 65367, 23867
_STACK, _NAME = 64, 12
"""BASIC's stack takes this many bytes under RAMTOP as it loads, and a file's name on a disk up to this many."""
_TAPE_ROUTINES, _TRDOS_ENTRIES = range(0x04C2, 0x09F4), range(0x3D00, 0x3E00)
_PLAIN_VARIABLES = {*range(23560, 23563), *range(23606, 23610), 23617, 23624, 23658, *range(23670, 23728), 23739, 23740}
"""These system variables are about the keys, the letters, the colours and the clock, and mean the same on a +3."""
_TAPE_LOADER = re.compile(LOADING.reads_tape, re.DOTALL)
_TAPE_SAVER = re.compile(rb"[\xcd\xc3][\xc2\xc6]\x04")
_DISK_LOADER = re.compile(rb"\xcd[\x06\x12\x63]\x01|\x01\xfd[\x2f\x3f]|[\xcd\xc3][\x03\x13\x2f\x30]\x3d")
"""A call to +3DOS, the port of the +3's controller, or a way into TR-DOS."""
_ON_A_PLUS_3 = (
    Trouble(re.compile(rb"\x01\xfd[\x7f\x1f]"), Text("pages memory, as the +3's disk system does")),
    Trouble(re.compile(rb"[\x11\x31]\x00\x5b"), Text("uses the memory at 23296, which a +3 needs")),
)
_ONLY_A_PLUS_3 = Trouble(re.compile(rb"\x01\xfd\x1f"), Text("pages memory as only a +3 can"))
_TAKES_INTERRUPTS = re.compile(rb"\xed\x47.{0,24}\xed\x5e|\xed\x5e.{0,24}\xed\x47", re.DOTALL)
"""LD I,A and IM 2. The +3's BASIC pages out the top of memory, where such code keeps its handler."""
_LAST_GRAPHICS = re.compile(r'\{UDG [TU]\}|USR *"[TUtu]"|(?:CHR\$|TO) *16[34]\b')


def _loads(program: Program, statement: Statement, to_disk: bool) -> list[Load]:
    if not (found := _LOAD.match(statement.text)) or _DEFAULT_DRIVE.match(statement.text):
        return []
    name = program.string(statement, *found.span("name")) if found["name"] else None
    if name and _DRIVE.match(name):
        if name[:1] in b"Mm" or (name[:1] in b"Tt" and not to_disk):
            return []
        name = name[2:]
    word, kind = found["word"].upper(), (found["type"] or "").upper()
    if kind == "DATA":
        return [Load(name, (FileType.STRINGS if "$" in found["argument"] else FileType.NUMBERS,))]
    if kind:
        place = constant(found["argument"]) if kind == "CODE" else SpectrumScreen.ADDRESS
        return [Load(name, (FileType.CODE,), starts=word == "RUN", address=place)]
    return [Load(name, (FileType.BASIC,), starts=word != "MERGE", ends=word != "MERGE")]


def _check_for_plus_3(program: Program, targets: Sequence[Target]) -> None:
    """Raise `CannotMoveError` for what works in a 48K's BASIC, and not in a +3's."""
    acting = [each for each in program.statements if not each.text.startswith(("REM", "DATA"))]
    for each in program.statements:
        if _LAST_GRAPHICS.search(each.text) and not each.text.startswith("REM"):
            raise CannotMoveError(Text("a +3 prints the graphics T and U as SPECTRUM and PLAY"), each.number)
    calls = (each for each in acting[:-1] if re.search(r'USR(?! *")', each.text))
    if (call := next(calls, None)) and any(_TAKES_INTERRUPTS.search(target.file.data) for target in targets):
        cause = Text(
            "BASIC goes on after {statement} has taken the interrupts, which crashes a +3", statement=call.quote
        )
        raise CannotMoveError(cause, call.number)


def _rewrite(program: Program, targets: Sequence[Target], to_disk: bool) -> None:
    for statement, load, file in targets:
        found = _LOAD.match(statement.text)
        assert found
        if found["trdos"]:
            if found["word"] == "RUN" and file.type is FileType.BASIC and file.exec is None:
                raise CannotMoveError(Text("{name} has no line to start at", name=file.name), statement.number)
            rest = re.sub(r"\{(CODE|SCREEN\$|DATA)\}", r"\1 ", statement.text[found.end("name") :]).rstrip()
            call = f": RANDOMIZE USR {load.address or file.load}" * (load.starts and file.type is FileType.CODE)
            word = found["word"].replace("RUN", "LOAD")
            program.edit(statement, 0, len(statement.text), f"{word} {quoted(file.name)}{rest}{call}")
        else:
            program.edit(statement, *found.span("name"), quoted(file.name))
    dropped = [each for each in program.statements if _DEFAULT_DRIVE.match(each.text)]
    if to_disk:
        _check_for_plus_3(program, targets)
        # Our own loader swallows the words that a tape prints. A disk prints none, so the program's would go.
        pairs = (pair for pair in pairwise(program.statements) if (pair[0].text, pair[1].text) == TO_SWALLOWER)
        dropped += (each for pair in pairs for each in pair)
    for each in dropped:
        program.edit(each, 0, len(each.text), "")


def _check_on_disk(memory: Memory) -> str:
    top = memory.top or _RAMTOP
    if memory.program and top < PROGRAM + memory.program + _NAME * len(memory.code) + WORKING_ROOM:
        raise CannotMoveError(Text("CLEAR {top} leaves BASIC no room for a disk's names", top=top))
    for each in memory.code:
        for first, last in ((PRINTER_BUFFER, PROGRAM - 1), (top - _STACK, top - 1))[: 1 + bool(memory.program)]:
            if each.start <= last and each.end > first:
                cause = Text(
                    "{what}, and a +3 needs {first} to {last} to work its disk",
                    what=each.whereabouts,
                    first=first,
                    last=last,
                )
                raise CannotMoveError(cause)
    return ""


def _reserved(program: File) -> set[int]:
    """Return the ROM's routines for each medium, and the system's memory. TR-DOS also has BASIC at another address."""
    end = _TRDOS_PROGRAM + len(program.data) if program.name.endswith(".B") else PROGRAM
    return {*_TAPE_ROUTINES, *_TRDOS_ENTRIES, *range(PRINTER_BUFFER, end)} - _PLAIN_VARIABLES


def _troubles(is_tape: bool, to_disk: bool) -> list[Trouble]:
    old = [Trouble(_TAPE_LOADER, LOADER), Trouble(_TAPE_SAVER, SAVER)] if is_tape else [Trouble(_DISK_LOADER, LOADER)]
    return [*old, *(_ON_A_PLUS_3 if to_disk else [_ONLY_A_PLUS_3])]


RULES = Rules(
    dialect=DIALECT,
    remark=f"REM|{_TRDOS}: *REM",
    loads=_loads,
    rewrite=_rewrite,
    check_on_disk=_check_on_disk,
    start=PROGRAM,
    call=re.compile(r'USR *(?P<address>VAL *"[0-9]+"|[^" ][^;,)]*)'),
    firmware=range(SpectrumScreen.ADDRESS),
    reserve=re.compile(r"CLEAR (?P<strings>)(?P<top>.+)"),
    keywords=KEYWORDS,
    word=re.compile(rf"(?<![A-Za-z])(?:{any_of(KEYWORDS)})(?![A-Za-z])|\{{UDG .\}}|# *3\b"),
    harmless=re.compile(f"{_DEFAULT_DRIVE.pattern}$", FLAGS),
    reaches=re.compile(r'(?:POKE|USR(?! *"[A-Sa-s]")|LOAD.*CODE(?=.))(?P<address>[^,;)]*)|OUT(?P<port>[^,]*)'),
    reserved=_reserved,
    ports=(0xFE, 0xFFFD, 0xBFFD),  # The border and the speaker, and the sound chip.
    troubles=_troubles,
    starters=(LOADING.disk_name, "BOOT.B"),
    hints={True: Text("Loader, in the +3's menu, starts it too")},
    extensions=(".B", ".C", ".D"),
    first_on_disk=LOADING.disk_name,
)
