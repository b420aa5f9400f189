"""Moving an MSX program between tape and disk."""

import re
from collections.abc import Sequence

from loaders.common.file import File, FileType
from loaders.machines.basic.moving import Load, Memory, Rules, Target
from loaders.machines.basic.statements import FLAGS, STRING, CannotMoveError, Program, Statement, constant, quoted
from loaders.machines.loading import address
from loaders.machines.msx import basic, copier, disk
from loaders.machines.msx.loader import ONE_DRIVE, RAM, TWO_INTERFACES, WORK_AREA, WORKING_ROOM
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
    remark="REM|'",
    loads=_loads,
    rewrite=_rewrite,
    check_on_disk=_check_on_disk,
    start=basic.START,
    call=re.compile(r"^DEF *USR *[0-9]? *=(?P<address>.*)", FLAGS),
    firmware=range(RAM),
    reserve=re.compile(r"CLEAR(?P<strings>[^,]+)(?:,(?P<top>.*))?", FLAGS),
    disk_only=re.compile(r"(?:CALL|_) *SYSTEM|FIELD|KILL|NAME *[\"A-Z]|DSKO\$|.*DSKI\$", FLAGS),
    # The BIOS's TAPION; and the BDOS, or its sector routine.
    routines={True: re.compile(rb"[\xcd\xc3]\xe1\x00"), False: re.compile(rb"[\xcd\xc3](?:\x7d\xf3|\x44\x01)")},
    starters=("AUTOEXEC.BAS",),
    hints={},
    disk_variables=re.compile(rb"\x3a[\x41-\x44]\xf3"),  # LD A,(RAMAD0) to RAMAD3, which say where the RAM is.
    for_tape=_for_tape,
    chains_only_text=True,
)
