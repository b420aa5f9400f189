"""The files of a +3 disk that put a 48K Spectrum's state back, and go on from there.

BASIC shows the picture, and loads the restorer with the first 16 KB, which it puts aside in a spare bank. BASIC then
loads the other 32 KB in place. The restorer moves to another spare bank, brings the first 16 KB back and sets the
registers. The ROM does the last steps, from a few words under the stack, so that no code of ours is left in memory.
"""

import re
import struct
from collections.abc import Iterator

from loaders.common.file import File, Machine
from loaders.errors import LossError
from loaders.machines.programs import tokenise
from loaders.machines.spectrum.loader import LOADING
from loaders.messages import Remedy
from loaders.running.loading import goes_on
from loaders.running.simulator import go_on
from loaders.running.snapshot import BANK, LOCKED_48K, Snapshot
from loaders.sentences import Text

_START, _RESTORE, _REST, _CODE_BYTES = 0x6000, 0x6020, 0x6040, 0x100
"""The routine that puts memory aside, the one that restores it, its part in bank 3, and their room."""
_HIGH = 0x8000
_OUT_C_A, _POP_BC, _POP_AF, _POP_AF_EI = 0x1E7D, 0x2FB8, 0x1E92, 0x0050
"""Every +3's 48 BASIC ROM has these instructions, each followed by RET."""
_AS_SNAPSHOT = Remedy("format", "z80")
_LAST_FETCHES = 9
"""From LD R,A on, this many opcodes are fetched before the program's own, and EI is one more. R counts them."""
_MOMENTS = 0, 0.5, 2, 5, 10
"""The state is taken so many seconds after the tape's end: one at which the stack has room."""
_PROOF = 10
"""A program is given this many seconds to show that it does without the bytes under its stack."""
_EMPTY_IN_48K_ROM = range(0x38, 0x3D)
"""Only a 48K's ROM has FFh in these pages, where some games take their interrupt's address from."""
_WAITS_FOR_BUS = re.compile(rb"\xdb\xff(?:\xfe.|[\x3c\xb8-\xbd])[\x20\x28\x30\x38][\xf4-\xfb]", re.DOTALL)
"""IN A,(FFh), a comparison, and a jump back. No +3 shows the screen's bytes on that port."""


def _last_words(snapshot: Snapshot) -> dict[int, int]:
    """Return the bytes under the stack, by their addresses, from which the ROM takes BC, AF and where to go."""
    registers = snapshot.registers
    last = _POP_AF_EI if registers.interrupts else _POP_AF
    words = struct.pack("<5H", _POP_BC, registers.bc, last, registers.af, snapshot.pc)
    return dict(enumerate(words, (registers.sp or 0x10000) - len(words)))


def _code(lines: list[str | int]) -> bytes:
    """Return the bytes of instructions that are given in hexadecimal, and of the words between them."""
    return b"".join(bytes.fromhex(each) if isinstance(each, str) else each.to_bytes(2, "little") for each in lines)


def _restorer(snapshot: Snapshot, keeps_clock: bool) -> bytes:
    registers = snapshot.registers
    refresh = snapshot.refresh & 0x80 | (snapshot.refresh - _LAST_FETCHES - bool(registers.interrupts)) & 0x7F
    # fmt: off
    put_aside = _code([
        "F3 01FD7F 3E14 ED79",                          # DI; bank 4 to the top
        "21", _START + _CODE_BYTES, "1100C0 010040 EDB0",  # LDIR
        "01FD7F 3A5C5B ED79 FB C9",                     # the banks as BASIC had them; EI; RET
    ])
    in_bank_3 = _code([
        "01FD1F 3E05 ED79",                             # banks 4, 5, 6 and 3, with the motor off
        "2A785C 22781C" * keeps_clock,                  # FRAMES, as the +3 has counted them
        "210000 110040 010040 EDB0",                    # LDIR from bank 4 to bank 5
        "01FD1F 3E04 ED79",                             # the ROM again
        f"3E{snapshot.border:02X} D3FE",                # the border
        f"3E{registers.i:02X} ED47",                    # LD I,A
        ("ED46", "ED56", "ED5E")[snapshot.interrupt_mode],
        "3100C1 01", registers.other_af, "C5 F1 08",    # AF', through a stack in this bank
        "01", registers.other_bc, "11", registers.other_de, "21", registers.other_hl, "D9",
        "11", registers.de, "21", registers.hl, "DD21", registers.ix, "FD21", registers.iy,
        "31", min(_last_words(snapshot)), "01FD7F",
        f"3E{refresh:02X} ED4F",                        # LD R,A
        f"3E{LOCKED_48K:02X} C3", _OUT_C_A,            # bank 0 to the top, for good
    ])
    restore = _code([
        "F3 01FD7F 3E13 ED79",                          # DI; bank 3 to the top
        "21", _REST, "1100C0 01", len(in_bank_3), "EDB0 C300C0",  # LDIR; JP
    ])
    # fmt: on
    code = put_aside.ljust(_RESTORE - _START, b"\0") + restore.ljust(_REST - _RESTORE, b"\0") + in_bank_3
    return code.ljust(_CODE_BYTES, b"\0")


def _moments(snapshot: Snapshot) -> Iterator[Snapshot]:
    return (go_on(snapshot, seconds).snapshot if seconds else snapshot for seconds in _MOMENTS)


def _with_room(snapshot: Snapshot) -> Snapshot:
    """Return the program at a moment from which it goes on just the same with our words under its stack."""
    unharmed = None
    for moment in _moments(snapshot):
        if min(words := _last_words(moment)) < BANK:
            continue
        own, other = (go_on(moment, _PROOF, pokes).snapshot for pokes in (None, words))
        if own.content == other.content:  # The program has written over them all.
            return moment
        changed = {at for at, (one, another) in enumerate(zip(own.memory, other.memory, strict=True)) if one != another}
        if changed <= words.keys() and own.pc == other.pc:
            unharmed = moment  # The latest is best: a game's own stack has more room than its loader's.
    if not unharmed:
        raise LossError(Text("its stack leaves no room for the few bytes that start it"), remedies=[_AS_SNAPSHOT])
    return unharmed


def _check_for_plus_3(snapshot: Snapshot) -> None:
    later = go_on(snapshot, _PROOF).snapshot
    if later.interrupt_mode == 2 and later.registers.i in _EMPTY_IN_48K_ROM:
        raise LossError(Text("its interrupts need the 48K's own ROM, which a +3 lacks"), remedies=[_AS_SNAPSHOT])
    if _WAITS_FOR_BUS.search(later.memory):
        raise LossError(Text("it waits for the 48K's floating bus, which a +3 lacks"), remedies=[_AS_SNAPSHOT])
    if not goes_on(snapshot.on_128k()):
        raise LossError(Text("it needs the 48K's own timing or ROM, which a +3 lacks"), remedies=[_AS_SNAPSHOT])


def plus_3_files(snapshot: Snapshot, picture: bytes | None, keeps_clock: bool = False) -> list[File]:
    """Return the files that show a screen, and then restore a 48K's state. Raises `LossError` if no +3 could go on.

    With `keeps_clock`, the program finds the +3's own time, so that its RANDOMIZE is not the same at each start.
    """
    if snapshot.is_128k:
        raise LossError(
            Text("it uses the memory of a 128K, and only a 48K's can be restored from a disk"), remedies=[_AS_SNAPSHOT]
        )
    _check_for_plus_3(snapshot := _with_room(snapshot))
    memory = bytearray(snapshot.memory)
    for address, value in _last_words(snapshot).items():
        memory[address] = value
    files = [
        File("GAME.SCR", picture or b"", load=BANK, machine=Machine.SPECTRUM),
        File(
            "GAME.1",
            _restorer(snapshot, keeps_clock and snapshot.pc < BANK) + memory[BANK:_HIGH],
            load=_START,
            machine=Machine.SPECTRUM,
        ),
        File("GAME.2", bytes(memory[_HIGH:]), load=_HIGH, machine=Machine.SPECTRUM),
    ]
    statements = [
        f"BORDER 0:PAPER 0:INK 7:CLEAR {_START - 1}",
        *['LOAD "GAME.SCR"SCREEN$'] * bool(picture),
        f'LOAD "GAME.1"CODE :RANDOMIZE USR {_START}:LOAD "GAME.2"CODE :RANDOMIZE USR {_RESTORE}',
    ]
    loader = tokenise(f"10 {':'.join(statements)}\n", Machine.SPECTRUM, name=LOADING.disk_name, line=10)
    return [loader, *(file for file in files if file.data)]
