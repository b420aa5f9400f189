"""Loading on a CPC: a BASIC loader, which leaves the lowest addresses to a routine of its own, and what to type."""

import struct
from collections.abc import Sequence

from loaders.common.file import File, FileType
from loaders.errors import OptionError
from loaders.machines.cpc.header import BASIC_START
from loaders.machines.cpc.video import CpcScreen
from loaders.machines.loading import Loading, Plan, address
from loaders.machines.screen import Screen

_RESTARTS_END, WITH_DRIVE, _WITHOUT_DRIVE = 0x40, 0xA67C, 0xAB80
"""The last two are HIMEM + 1 at switch-on."""
_WORKING_ROOM = 0x1000 + 0x100
"""Bytes that BASIC needs under HIMEM while it loads: a buffer of 4 KB, and some for strings."""
ROUTINE, ROUTINE_END = 0xBE80, 0xBF40
"""Unused memory between AMSDOS's variables and the deepest that the stack goes."""
_KM_WAIT_KEY, _CAS_NOISY, _CAS_IN_OPEN, _CAS_IN_CLOSE, _CAS_IN_DIRECT = 0xBB18, 0xBC6B, 0xBC77, 0xBC7A, 0xBC83
_LD_A, _LD_B, _LD_DE, _LD_HL, _CALL, _JP_C, _RESET = 0x3E, 0x06, 0x11, 0x21, 0xCD, 0xDA, 0xC7
_PUSH_DE, _POP_HL, _CALL_C = 0xD5, 0xE1, 0xDC
_ONE_FILE, _BEFORE_FILES, _AFTER_FILES = struct.Struct("<BHBBBHBH"), 5, 4
"""The call that loads one file, and the bytes of code on either side of those."""
_BYTES_A_LINE = 48
_FIRMWARE_AREA = 0xB100
"""From here to the screen, memory is the firmware's: its variables, its jumps and the stack."""


def routine(files: Sequence[tuple[bytes, int]], entry: int) -> tuple[bytes, int]:
    """Return Z80 code for ROUTINE that loads each name to its address and calls the entry; and where it starts."""
    # Loads the file named by HL and B to DE, which is also the buffer for a tape's first block. If that fails, the
    # firmware has said why, and a key resets the machine.
    code = struct.pack("<BBHB", _PUSH_DE, _CALL, _CAS_IN_OPEN, _POP_HL)
    code += struct.pack("<BHBHBHB", _CALL_C, _CAS_IN_DIRECT, _JP_C, _CAS_IN_CLOSE, _CALL, _KM_WAIT_KEY, _RESET)
    calls = struct.pack("<BBBH", _LD_A, 1, _CALL, _CAS_NOISY)
    for name, start in files:
        calls += _ONE_FILE.pack(_LD_HL, ROUTINE + len(code), _LD_B, len(name), _LD_DE, start, _CALL, ROUTINE)
        code += name
    return code + calls + struct.pack("<BHB", _CALL, entry, _RESET), ROUTINE + len(code)


def routine_arguments(code: bytes, start: int) -> tuple[list[tuple[bytes, int]], int] | None:
    """Return what `routine` was given, if it made this code."""
    calls = code[start - ROUTINE + _BEFORE_FILES : -_AFTER_FILES]
    if start < ROUTINE or not calls or len(calls) % _ONE_FILE.size:
        return None
    files = [(code[at - ROUTINE :][:size], to) for _, at, _, size, _, to, *_ in _ONE_FILE.iter_unpack(calls)]
    entry = int.from_bytes(code[-3:-1], "little")
    return (files, entry) if len(code) <= ROUTINE_END - ROUTINE and routine(files, entry) == (code, start) else None


def _setting(screen: Screen) -> str:
    assert isinstance(screen, CpcScreen)
    inks = screen.inks[: CpcScreen.PENS[screen.mode]]
    return f"MODE {screen.mode}:BORDER {inks[0]}:" + ":".join(f"INK {pen},{ink}" for pen, ink in enumerate(inks))


def _name(file: File, on_disk: bool) -> str:
    """On a tape, the next file, with no messages."""
    return f'"{file.name if on_disk else "!"}"'


def _loader(plan: Plan) -> tuple[list[str], list[File]]:
    top, opening = WITH_DRIVE if plan.on_disk else _WITHOUT_DRIVE, []
    for each in plan.code:
        each.avoid(0, _RESTARTS_END, "the firmware's restarts are below 64 (0040h)")
        owners = "AMSDOS, BASIC and the firmware" if plan.on_disk else "BASIC and the firmware"
        each.avoid(top, CpcScreen.ADDRESS, f"{owners} work from {address(top)} up to the screen")
        if plan.picture:
            each.avoid(CpcScreen.ADDRESS, 0x10000, "the picture is at 49152 (C000h) and up")
    under_screen = [each for each in plan.code if each.start < CpcScreen.ADDRESS]
    if (end := max((each.end for each in under_screen), default=0)) > WITH_DRIVE:
        opening.append(f'IF HIMEM<{end - 1} THEN PRINT"Not enough memory: this needs a CPC with no disc drive":END')
        plan.tell(f"the code goes above {address(WITH_DRIVE - 1)}, so it needs a CPC with no disk drive")
    if plan.screen and plan.picture:
        opening += [_setting(plan.screen), f"LOAD{_name(plan.picture, plan.on_disk)},&C000"]

    lowest = min(under_screen, key=lambda each: each.start, default=None)
    lines = [*opening, f"MEMORY &{lowest.start - 1:X}"] if lowest else [*opening]
    lines += [f"LOAD{_name(each.file, plan.on_disk)},&{each.start:X}" for each in plan.code]
    start = _KM_WAIT_KEY if plan.entry is None else plan.entry
    lines.append(f"RUN{_name(plan.program, plan.on_disk)}" if plan.program else f"CALL &{start:X}")
    if lowest and lowest.start < (floor := BASIC_START + plan.basic_bytes(lines) + _WORKING_ROOM):
        files = [(each.file.name.encode("ascii") if plan.on_disk else b"", each.start) for each in plan.code]
        code, start = routine(files, start)
        if plan.program or ROUTINE + len(code) > ROUTINE_END:
            cause = "BASIC needs that memory" if plan.program else "so many files can be loaded only above BASIC"
            raise OptionError(f"{lowest}, but {cause}: load it at {address(floor)} or above")
        poke = f'FOR a=&{ROUTINE:X} TO &{ROUTINE + len(code) - 1:X}:READ b$:POKE a,VAL("&"+b$):NEXT'
        data = (code[at : at + _BYTES_A_LINE].hex(",").upper() for at in range(0, len(code), _BYTES_A_LINE))
        lines = [poke, *opening, f"CALL &{start:X}", *(f"DATA {each}" for each in data)]
        plan.tell(f"{lowest.file.name} loads over BASIC's memory, so the machine resets if the code returns")
    return lines, [*filter(None, [plan.picture, *(each.file for each in plan.code), plan.program])]


def _command(file: File, on_disk: bool) -> str:
    name = file.name if on_disk else ""
    if file.is_program or (file.type is FileType.CODE and file.exec):
        return f'RUN"{name}'
    if file.type is not FileType.CODE or file.load is None:
        return ""
    if not on_disk and file.load < CpcScreen.ADDRESS and file.load + len(file.data) > _FIRMWARE_AREA:
        return 'RUN"'  # BASIC cannot load it, and it starts itself by what it overwrites, such as the stack.
    if file.load == CpcScreen.ADDRESS and (screen := CpcScreen.from_file(file)):
        return f"{_setting(screen)}:LOAD{_name(file, on_disk)},&C000:CALL &{_KM_WAIT_KEY:X}"
    if file.load >= CpcScreen.ADDRESS:
        return f'LOAD"{name}'
    return f'MEMORY &{file.load - 1:X}:LOAD"{name}' if file.load >= BASIC_START + _WORKING_ROOM else ""


_READS_TAPE = rb"[\xcd\xc3][\x77\xa1]\xbc"
"""A call to CAS IN OPEN or CAS READ."""
LOADING = Loading(_loader, _command, "DISC.BAS", _READS_TAPE)
