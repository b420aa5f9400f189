"""Moving a Spectrum program between a tape and a +3's disk, or to either from a TR-DOS disk."""

import re
from collections.abc import Sequence
from itertools import pairwise

from loaders.common.file import FileType
from loaders.machines.basic.moving import Load, Memory, Rules, Target
from loaders.machines.basic.statements import FLAGS, STRING, CannotMoveError, Program, Statement, constant, quoted
from loaders.machines.spectrum.loader import LOADING, PRINTER_BUFFER, PROGRAM, TO_SWALLOWER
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


def _rewrite(program: Program, targets: Sequence[Target], to_disk: bool) -> None:
    for statement, load, file in targets:
        found = _LOAD.match(statement.text)
        assert found
        if found["trdos"]:
            rest = re.sub(r"\{(CODE|SCREEN\$|DATA)\}", r"\1 ", statement.text[found.end("name") :]).rstrip()
            call = f": RANDOMIZE USR {load.address or file.load}" * (load.starts and file.type is FileType.CODE)
            word = found["word"].replace("RUN", "LOAD")
            program.edit(statement, 0, len(statement.text), f"{word} {quoted(file.name)}{rest}{call}")
        else:
            program.edit(statement, *found.span("name"), quoted(file.name))
    dropped = [each for each in program.statements if _DEFAULT_DRIVE.match(each.text)]
    if to_disk:  # Our own loader swallows the words that a tape prints. A disk prints none, so the program's would go.
        pairs = (pair for pair in pairwise(program.statements) if (pair[0].text, pair[1].text) == TO_SWALLOWER)
        dropped += (each for pair in pairs for each in pair)
    for each in dropped:
        program.edit(each, 0, len(each.text), "")


def _check_on_disk(memory: Memory) -> str:
    for each in memory.code:
        if each.start < PROGRAM and each.end > PRINTER_BUFFER:
            raise CannotMoveError(
                Text(
                    "{what}, and a +3 needs {first} to {last} to work its disk",
                    what=each.whereabouts,
                    first=PRINTER_BUFFER,
                    last=PROGRAM - 1,
                )
            )
    return ""


RULES = Rules(
    remark=f"REM|{_TRDOS}: *REM",
    loads=_loads,
    rewrite=_rewrite,
    check_on_disk=_check_on_disk,
    start=PROGRAM,
    call=re.compile(r'USR *(?P<address>VAL *"[0-9]+"|[^" ][^;,)]*)'),
    firmware=range(SpectrumScreen.ADDRESS),
    reserve=re.compile(r"CLEAR (?P<strings>)(?P<top>.+)"),
    disk_only=re.compile(f"{_TRDOS}|FORMAT|MOVE"),
    # The ROM's LD-BYTES; and +3DOS's DOS OPEN, or TR-DOS's entry for machine code.
    routines={True: re.compile(rb"[\xcd\xc3][\x56\x62]\x05"), False: re.compile(rb"\xcd(?:\x06\x01|\x13\x3d)")},
    starters=(LOADING.disk_name, "BOOT.B"),
    hints={True: Text("Loader, in the +3's menu, starts it too")},
    extensions=(".B", ".C", ".D"),
    first_on_disk=LOADING.disk_name,
)
