"""A Spectrum tape's own loader is run, for its picture, a snapshot or a +3 disk."""

from importlib.resources import files as package_files

import pytest

import loaders
from loaders import Block, LossError, SpectrumScreen, Tape
from loaders.running import restorer, simulator
from loaders.running.snapshot import Snapshot
from tests.loaders import build as b
from tests.tools import drawing, noise, saved

pytest.importorskip("skoolkit")
PICTURE, DATA = bytes(drawing(SpectrumScreen).memory), noise(6000)
READS_KEYS = "AF DBFE 18FB"
WAITS = "FB 76 18FC"


def word(number):
    return number.to_bytes(2, "little").hex()


def loads(start, size):
    """LD IX; LD DE; LD A,FFh; SCF; CALL LD-BYTES; JP NC,0"""
    return f"DD21{word(start)} 11{word(size)} 3EFF 37 CD5605 D20000"


def tape_of(code, *blocks, line=10):
    """Return a tape whose BASIC starts some code, with blocks that have no header."""
    program = loaders.tokenise('10 CLEAR 32767: LOAD ""CODE : RANDOMIZE USR 32768', "zx", name="GAME", line=line)
    start = loaders.pack_tape([program, loaders.File("CODE", bytes.fromhex(code), load=32768)], "zx")
    return Tape.from_blocks(
        [*map(start.block, start.order), *(Block.from_data(b.flagged(255, each)) for each in blocks)]
    )


def game(ending=WAITS, *more, line=10):
    """Its picture comes backwards, and is wiped at the end."""
    turns = "2100A0 11FF5A 01001B 7E 12 23 1B 0B 78 B1 20F7"
    wipes = "210040 110140 01FF1A 3600 EDB0"
    code = loads(0xA000, 6912) + turns + loads(0xC000, len(DATA)) + loads(0xE000, len(DATA)) + wipes + ending
    return tape_of(code, PICTURE[::-1], DATA, DATA[::-1], *more, line=line)


def test_the_picture_is_the_one_that_stood_while_the_tape_loaded():
    found = loaders.find_picture(game())
    assert found.file.data == PICTURE and 50 < found.seconds < game().seconds


@pytest.mark.parametrize("line", [10, None])
def test_a_snapshot_has_all_that_was_loaded(line):
    content = loaders.to_bytes(game(line=line), "z80")
    memory = Snapshot(content).memory
    assert (memory[0xC000:][:6000], memory[0xE000:][:6000]) == (DATA, DATA[::-1])
    assert loaders.is_snapshot("a.z80", content) and not Snapshot(content).is_128k


COUNTS_A_FRAME = "FD213A5C FB 76 21785C 7E 110000 13 BE 28FC 2129F5 19 DA0000"
"""It counts turns of 25 T-states from one interrupt to the next, and resets if there are more than on a 48K."""
PAGES = "01FD7F 3E11 ED79"


@pytest.mark.parametrize(
    ("tape", "cause"),
    [
        (game(WAITS, noise(2000, 1)), "part of the tape is left to load"),
        (game(READS_KEYS, noise(2000, 1)), "part of the tape is left to load"),
        (game(loads(0x9000, 99)), "still waiting for the tape"),
        (game("C7"), "the machine resets"),
        (game("F3 18FE"), "the machine hangs"),
        (game("FD213A5C CF1A"), "BASIC stops with an error"),
        (game("3E39 ED47 3E18 32FFFF 3EC9 32F4FF ED5E" + READS_KEYS + "00"), "the 48K's own ROM"),
        (game(WAITS + "DBFF FE40 20FA"), "floating bus"),
        (game(COUNTS_A_FRAME + "18E6"), "the 48K's own timing"),
        (tape_of(PAGES + loads(0xC000, 6000) + WAITS, DATA), "uses the memory of a 128K"),
    ],
)
def test_a_tape_that_does_not_leave_a_whole_48k_game_is_refused_with_the_reason(tape, cause):
    with pytest.raises(LossError, match=f"cannot be rewritten; its loader was run, and .*{cause}"):
        loaders.as_disk(tape)


def test_code_that_nothing_starts_is_no_game():
    with pytest.raises(LossError, match="nothing on the tape starts by itself"):
        loaders.to_bytes(loaders.pack_tape([loaders.File("A", DATA, load=40000)], "zx"), "z80")


def test_a_128k_program_gets_a_128k_snapshot():
    content = loaders.to_bytes(tape_of(PAGES + loads(0xC000, 6000) + WAITS, DATA), "z80")
    assert Snapshot(content).banks[1].startswith(DATA)


def test_basic_for_the_ram_disk_gets_a_128k_before_it_is_reached():
    program = loaders.tokenise('10 PAUSE 0: SAVE !"pic"SCREEN$', "zx", name="A", line=10)
    assert Snapshot(loaders.to_bytes(loaders.pack_tape([program]), "z80")).is_128k


def test_a_tape_that_does_not_load_has_its_damage_named():
    with pytest.raises(LossError, match=r"since it is damaged: .*the file ends 3,000 bytes before") as caught:
        loaders.as_disk(loaders.read(loaders.to_bytes(game(), "tap")[:-3000]))
    assert not caught.value.remedies


def test_the_command_tells_what_it_did_and_still_copies_the_files_if_asked(cli):
    saved("game.tzx", loaders.to_bytes(game(), "tzx"))
    said = cli("convert", "game.tzx", "game.dsk").err
    assert 'type LOAD "DISK"' in said and "CODE has a loader in machine code" in said
    files = loaders.read("game.dsk").files
    assert [file.name for file in files] == ["DISK", "GAME.SCR", "GAME.1", "GAME.2"] and files[1].data == PICTURE
    cli("convert", "game.tzx", "files.dsk", "--allow-loss")
    assert [file.name for file in loaders.read("files.dsk").files] == ["GAME", "CODE"]
    assert "made of a Spectrum tape" in cli("convert", "cpc-tape", "a.z80", status=1).err


@pytest.mark.parametrize("words", [["screen", "-o", "a.png"], ["convert", "a.z80"], ["convert", "a.dsk"]])
def test_without_the_simulator_one_line_says_what_it_would_give(cli, words, without_simulator):
    saved("game.tzx", loaders.to_bytes(tape_of(loads(0xC000, 6000) + WAITS, DATA), "tzx"))
    [line] = cli(words[0], "game.tzx", *words[1:], status=1).err.splitlines()
    assert "with SkoolKit" in line and "pip install skoolkit" in line


class Plus3:
    """A Z80 with a +3's two paging ports, and the 48 BASIC ROM."""

    def __init__(self):
        self.cpu, self.ports = pytest.importorskip("z80").Z80Machine(), {0x7FFD: 0x10, 0x1FFD: 4}
        self.banks = {"rom": (package_files("skoolkit") / "resources/48.rom").read_bytes()}
        self.banks |= {number: noise(0x4000, number) for number in range(8)}
        self.paged = []
        self.page()
        self.cpu.set_output_callback(self.out)

    def page(self):
        self.banks |= {bank: bytes(self.cpu.memory[n << 14 : n + 1 << 14]) for n, bank in enumerate(self.paged)}
        self.paged = {4: ["rom", 5, 2, self.ports[0x7FFD] & 7], 5: [4, 5, 6, 3]}[self.ports[0x1FFD]]
        self.cpu.set_memory_block(0, b"".join(self.banks[bank] for bank in self.paged))

    def out(self, port, value):
        self.ports[port if port & 1 else 0xFE] = value
        self.page()

    def run(self, start, until):
        self.cpu.pc, self.cpu.sp, self.cpu.ticks_to_stop = start, 0x5F00, 2_000_000
        self.cpu.set_memory_block(0x5F00, until.to_bytes(2, "little"))
        self.cpu.set_breakpoint(until)
        while self.cpu.pc != until and self.cpu.ticks_to_stop:
            self.cpu.run()
        assert self.cpu.pc == until


@pytest.mark.parametrize("interrupts", ["F3", "FB"])
def test_the_disk_restores_every_register_and_all_but_ten_bytes(interrupts):
    sets = "010201 110403 210605 D9 010807 110A09 210C0B DD210E0D 3E81 B7 08 3E05 D3FE 3EF3 ED4F 3E3F B7"
    tape = tape_of(loads(0xC000, 6000) + "3100B0" + sets + interrupts + "F5 F5 F5 F5 F5 DBFE F1 F1 F1 F1 F1 18F2", DATA)
    snapshot = simulator.go_on(Snapshot(loaders.to_bytes(tape, "z80")), 0.5).snapshot
    snapshot = restorer._with_room(snapshot)
    _, low, high = restorer.plus_3_files(snapshot, None)
    machine, registers = Plus3(), snapshot.registers
    cpu = machine.cpu
    cpu.set_memory_block(0x5B5C, b"\x10")  # BANKM
    cpu.set_memory_block(low.load, low.data)
    machine.run(0x6000, 0x2D2B)
    cpu.set_memory_block(high.load, high.data)
    machine.run(0x6020, snapshot.pc)
    names = "af", "bc", "de", "hl", "ix", "iy", "sp", "i"
    assert [getattr(cpu, name) for name in names] == [registers[name] for name in names]
    assert [getattr(cpu, f"alt_{name}") for name in names[:4]] == [registers[f"other_{name}"] for name in names[:4]]
    assert (cpu.r, bool(cpu.iff1)) == (snapshot.refresh, interrupts == "FB")
    assert machine.ports == {0x7FFD: 0x30, 0x1FFD: 4, 0xFE: 5}
    changed = {at for at in range(0x4000, 0x10000) if cpu.memory[at] != snapshot.memory[at]}
    assert changed <= set(range(registers.sp - 10, registers.sp))


def test_a_program_in_basic_finds_the_clock_of_the_plus_3():
    program = loaders.tokenise('10 RANDOMIZE : PAUSE 0\n20 SAVE "A"', "zx", name="A", line=10)
    _, low, high = loaders.as_disk(loaders.pack_tape([program])).files
    machine = Plus3()
    machine.cpu.set_memory_block(0x5B5C, b"\x10")
    machine.cpu.set_memory_block(23672, b"\x12\x34")
    machine.cpu.set_memory_block(low.load, low.data)
    machine.run(0x6000, 0x2D2B)
    machine.cpu.set_memory_block(high.load, high.data)
    machine.run(0x6020, 0x1E7D)
    assert bytes(machine.cpu.memory[23672:23674]) == b"\x12\x34"
