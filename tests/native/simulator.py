"""The real binaries on a Z80 simulator, with each machine's documented entry points modelled in Python."""

import json
from copy import copy

import pytest

from loaders import CpcScreen, MsxScreen
from milenio import native
from milenio.assets.sources import packaged
from milenio.machines import cpc
from milenio.machines.table import new_computer
from milenio.release import RELEASES
from milenio.release.build import release_files

SYMBOLS = json.loads((native.FOLDER / "bin" / "symbols.json").read_text())
CARRY, ZERO, JUNK = 0x01, 0x40, 0xDEAD
RESTART, RUBOUT = "\3", "\b"


class Simulator:
    """A method named `at_XXXX` stands for the routine at that address. It returns the registers that it spoils."""

    def __init__(self, language="es"):
        self.cpu = pytest.importorskip("z80", reason="z80 is not installed").Z80Machine()
        self.cpu.set_input_callback(lambda _: 0xFF)
        self.memory, self.symbols, self.keys = self.cpu.memory, SYMBOLS[self.machine], []
        self.cpu.set_memory_block(0, b"\x76" * 0x10000)  # Anything that strays meets a HALT, and runs out of time.
        self.computer = new_computer(self.machine)
        self.files = release_files(RELEASES[f"{self.machine}-tape"], packaged(language))
        self.calls = {int(name[3:], 16): getattr(self, name) for name in dir(self) if name.startswith("at_")}
        self.calls[self.symbols["machine_wait"]] = self.wait
        self.cpu.sp, self.sound_chip = 0xBFF0, [0] * 11
        for address in self.calls:
            self.cpu.set_breakpoint(address)

    def start(self, file):
        self.cpu.set_memory_block(file.load, file.data)
        self.cpu.pc = file.load
        return self

    def wait(self):
        """Time costs nothing here: each wait is one tick."""
        self.cpu.a = 1

    def word(self, address):
        return int.from_bytes(self.memory[address : address + 2], "little")

    def peek(self, name):
        return self.memory[self.symbols[name]]

    def run_to(self, *stops):
        """To any of these addresses or symbols, which it returns."""
        cpu, places = self.cpu, {self.symbols.get(stop, stop): stop for stop in stops}
        extra = places.keys() - self.calls.keys()
        for address in extra:
            cpu.set_breakpoint(address)
        for step in range(100_000):
            if cpu.pc in places and step:
                break
            if cpu.pc in self.calls:
                for register in (self.calls[cpu.pc]() or "").split():
                    setattr(cpu, register, JUNK)
                cpu.pc, cpu.sp = self.word(cpu.sp), cpu.sp + 2
            elif cpu.pc in places:
                cpu.step_over_breakpoint()
            else:
                cpu.run()
        else:
            pytest.fail(f"the Z80 never reached {stops}; it is at {cpu.pc:04X}h")
        for address in extra:
            cpu.clear_breakpoint(address)
        return places[cpu.pc]

    def press(self, key):
        self.keys.append(self.codes.get(key, ord(key)))


class Spectrum(Simulator):
    machine = "spectrum"
    codes = {RUBOUT: 12, "Ñ": ord(",")}  # noqa: RUF012

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.cpu.set_output_callback(lambda _, value: setattr(self.computer, "border", value & 7))

    def press(self, key):
        if key == RESTART:
            held = iter([0xFE, 0xFE])
            self.cpu.set_input_callback(lambda _: next(held, 0xFF))
        else:
            self.memory[0x5C08] = self.codes.get(key, ord(key))
            self.memory[0x5C3B] |= 0x20

    def picture(self):
        self.computer.memory[:] = self.memory[0x4000:0x5B00]
        return self.computer.picture()


class Msx(Simulator):
    machine = "msx"
    codes = {"Ñ": 0xA4}  # noqa: RUF012

    def at_0047(self):  # WRTVDP
        if self.cpu.c == 1:
            self.computer.video.sprite_size = 16 if self.cpu.b & 3 == 2 else 8
        else:
            assert self.cpu.c == 7
            self.computer.border = self.cpu.b
        return "af bc"

    def at_0056(self):  # FILVRM
        cpu = self.cpu
        self.computer.memory[cpu.hl : cpu.hl + cpu.bc] = bytes([cpu.a]) * cpu.bc
        return "af bc"

    def at_005C(self):  # LDIRVM
        cpu = self.cpu
        self.computer.memory[cpu.de : cpu.de + cpu.bc] = self.memory[cpu.hl : cpu.hl + cpu.bc]
        return "af bc de hl"

    def at_0072(self):  # INIGRP
        self.computer.memory[:] = bytes(MsxScreen.SIZE)
        self.computer.as_bitmap()
        self.computer.memory[0x1B00:0x1B80:4] = bytes([209]) * 32
        return "af bc de hl"

    def at_0093(self):  # WRTPSG
        assert self.cpu.a < 11 and (self.cpu.a != 7 or self.cpu.e >> 6 == 2), "this could harm a real MSX"
        self.sound_chip[self.cpu.a] = self.cpu.e

    def at_009C(self):  # CHSNS
        self.cpu.f = 0 if self.keys else ZERO

    def at_009F(self):  # CHGET
        self.cpu.a = self.keys.pop(0)

    def at_00B7(self):  # BREAKX
        self.cpu.f = CARRY if self.keys[:1] == [3] and self.keys.pop() else 0

    def at_0156(self):  # KILBUF
        return "hl"

    def picture(self):
        return self.computer.picture()


class Cpc(Simulator):
    machine, each_frame = "cpc", None
    codes = {RESTART: 0xE1, RUBOUT: 0x7F, "Ñ": 0xAB}  # noqa: RUF012

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.computer.inks, self.clock, self.printed, self.pen = list(CpcScreen.inks), 0, "", 1

    def at_BB09(self):  # KM READ CHAR
        self.cpu.a, self.cpu.f = (self.keys.pop(0), CARRY) if self.keys else (0x55, 0)

    def at_BB5A(self):  # TXT OUTPUT
        self.printed += chr(self.cpu.a)

    def at_BB75(self):  # TXT SET CURSOR
        return "af hl"

    def at_BB90(self):  # TXT SET PEN
        self.pen = self.cpu.a
        return "af hl"

    def at_BC0E(self):  # SCR SET MODE
        self.computer.mode = self.cpu.a
        self.cpu.set_memory_block(0xC000, bytes(0x4000))
        return "af bc de hl"

    def at_BC32(self):  # SCR SET INK
        assert self.cpu.b == self.cpu.c
        self.computer.inks[self.cpu.a] = self.cpu.b
        return "af bc de hl"

    def at_BC38(self):  # SCR SET BORDER
        self.computer.border = self.cpu.b
        return "af bc de hl"

    def at_BCD7(self):  # KL NEW FRAME FLY
        assert 0x4000 <= self.cpu.hl < 0xC000 and not self.each_frame
        self.each_frame = self.cpu.de
        return "af de hl"

    def at_BCDD(self):  # KL DEL FRAME FLY
        self.each_frame = None
        return "af de hl"

    def at_BCE0(self):  # KL NEW FAST TICKER, and the others that link or unlink an event's block
        assert 0x4000 <= self.cpu.hl < 0xC000
        return "af de hl"

    at_BCE6 = at_BCE9 = at_BCEC = at_BCEF = at_BCE0

    def at_BD1C(self):  # MC SET MODE
        return "af"

    def at_BD0D(self):  # KL TIME PLEASE
        self.clock += 3
        self.cpu.de, self.cpu.hl = divmod(self.clock, 0x10000)

    def at_BD34(self):  # MC SOUND REGISTER
        assert self.cpu.a < 11 and (self.cpu.a != 7 or self.cpu.c < 0x40), "this would cut the keyboard off"
        self.sound_chip[self.cpu.a] = self.cpu.c
        return "af bc"

    def picture(self):
        self.computer.memory[:] = self.memory[0xC000:0x10000]
        inks = {hardware: ink for ink, hardware in cpc.HARDWARE_COLOURS.items()}
        if ink := inks.get(self.peek("scene_ink")):
            assert self.computer.inks[3] == ink, "the firmware would set another ink now and then"
            coarse = range(self.peek("coarse_rows"))
            self.computer.rows = cpc.rows_of(coarse, ink)
            shown = copy(self.computer)
            shown.inks = [*shown.inks[:3], cpc.NAVY, *shown.inks[4:]]
            return shown.picture()
        return self.computer.picture()


SIMULATORS = {kind.machine: kind for kind in (Spectrum, Msx, Cpc)}


WINNER_SCENE = 17


def has_won(memory, symbols):
    """The winner's scene is up, and the player in turn stands in 1999."""
    me = memory[symbols["me"]] | memory[symbols["me"] + 1] << 8
    return memory[symbols["scene"]] == WINNER_SCENE and memory[me] == 12
