"""From the first file to the winner: on the Spectrum's real ROM, in openMSX, and on a model of the CPC."""

import os
import sys
from dataclasses import replace
from itertools import chain, cycle, islice
from pathlib import Path

import pytest

import loaders
from loaders import Machine
from milenio import native
from milenio.assets.sources import packaged
from milenio.release import RELEASES, layout, pack
from milenio.release.recipes.table import recipe_of
from scripts import build_native
from tests.milenio.test_releases import files, media
from tests.native.cassette import Cassette
from tests.native.simulator import CARRY, SIMULATORS, SYMBOLS, Cpc, has_won
from tests.tools import ROOT, program, saved, tool

SET_UP, PLAY = " 2A\r1B\r2", "4\r"
"""4 moves, and means little elsewhere. ENTER takes the first choice. In turn, the two bring any game to its end."""
ONE_INTERFACE, TWO_INTERFACES = 0xDE77, 0xD245
"""An MSX's HIMEM."""
BASIC_BUFFERS = 0x2F8
"""From there down to its stack: two files' buffers, the strings, and what BLOAD has pushed."""
ROOM = {"spectrum": (0x6000, 0x10000), "msx": (0x4000, TWO_INTERFACES), "cpc": (0x0040, 0xA67C)}
"""The memory that is free of BASIC, the disk system and the firmware. The MSX has 64 KB and two disk interfaces."""


def test_the_committed_programs_are_what_sdcc_makes(tmp_path):
    if " 4.2.0 " not in tool("sdcc", "--version").decode():
        pytest.skip("sdcc 4.2.0 is not installed")
    tool(sys.executable, ROOT / "scripts" / "build_native.py", tmp_path)
    assert {p.name: p.read_bytes() for p in tmp_path.iterdir()} == {
        p.name: p.read_bytes() for p in (native.FOLDER / "bin").iterdir()
    }


def test_the_build_refuses_a_call_up_the_layers():
    rules, scene = Path(saved("rules.rel", b"S _play Def0\nS _ask Ref0\n")), Path("board.rel")
    scene.write_text("S _ask Def0\n")
    build_native.check_layers([rules, scene])
    scene.write_text("S _ask Def0\nS _play Ref0\n")
    with pytest.raises(SystemExit, match=r"board\.c uses play of rules\.c"):
        build_native.check_layers([rules, scene])


@pytest.mark.parametrize("name", RELEASES)
def test_everything_fits_the_memory_map(name):
    machine = RELEASES[name].machine
    (loader, picture, game), recipe, (low, high) = files(name), recipe_of(machine), ROOM[machine]
    variables = range(recipe.variables, recipe.variables + SYMBOLS[machine]["l__DATA"])
    assert low <= game.load and game.load + len(game.data) <= (loader.load or high)
    assert game.load + len(layout.in_memory(game)) <= variables.start and variables.stop + 256 <= recipe.stack <= high
    if machine is Machine.MSX:
        assert loader.load >= 0xC000, "a 16 KB machine must be able to run it"
        assert loader.load + len(loader.data) + 128 <= high - BASIC_BUFFERS
        assert game.load + 0x3800 <= picture.load <= loader.load - len(picture.data)


def test_the_beepers_loop_is_clear_of_contended_memory():
    assert min(SYMBOLS["spectrum"]["machine_start"], recipe_of(Machine.SPECTRUM).variables) >= 0x8000


@pytest.mark.parametrize("machine", Machine)
def test_the_game_file_expands_itself(machine):
    z80 = SIMULATORS[machine]()
    z80.start(game := z80.files[2]).run_to("machine_start")
    expected = native.program(f"{machine}-game") + pack.encode(packaged("es"), machine)
    assert bytes(z80.memory[game.load :][: len(expected)]) == expected == layout.in_memory(game)


class Keyboard:
    """The Spectrum's matrix, for SkoolKit's simulator."""

    ROWS = "^ZXCV", "ASDFG", "QWERT", "12345", "09876", "POIUY", "\rLKJH", " $MNB"

    def __init__(self):
        self.down, self.flips, self.border, self.speaker = "", 0, 0, 0

    def read_port(self, registers, port):
        rows = (keys for number, keys in enumerate(self.ROWS) if not port >> 8 + number & 1)
        return 0xFF - sum({1 << bit for keys in rows for bit, key in enumerate(keys) if key in self.down})

    def write_port(self, registers, port, value, offset=0):
        self.flips += value & 0x10 != self.speaker
        self.speaker = value & 0x10


def test_the_spectrums_rom_loads_the_wav_and_keys_play_to_the_winner(cli):
    skoolkit = pytest.importorskip("skoolkit", reason="skoolkit is not installed")
    from skoolkit import simutils
    from skoolkit.snapshot import Snapshot

    cli("wav", "spectrum-tape", "-o", "a.wav")
    tool("tapeconv", "a.wav", "a.tzx")
    _, picture, game = files("spectrum-tape")
    tool(
        "tap2sna.py", "-c", "fast-load=0", "-c", "pause=0", "-c", "timeout=400", "--start", game.load, "a.tzx", "a.z80"
    )
    z80, keyboard, symbols = (
        simutils.from_snapshot(skoolkit.CSimulator, Snapshot.get("a.z80")),
        Keyboard(),
        SYMBOLS["spectrum"],
    )
    assert (
        bytes(z80.memory[0x4000:0x5B00]) == picture.data
        and bytes(z80.memory[game.load :][: len(game.data)]) == game.data
    )
    z80.set_tracer(keyboard)

    def press(keys):
        """Once the game looks at the keyboard. The ROM's interrupt comes once a frame."""
        z80.run(z80.registers[24], symbols["machine_key"], True)
        for frame in range(11):
            keyboard.down = keys * (frame < 3)
            z80.run(z80.registers[24], 0x38, True)

    for key in SET_UP:
        press(key)
    assert z80.memory[symbols["player_count"]] == 2
    press("^ ")
    assert z80.memory[symbols["player_count"]] == 0
    for key in chain(SET_UP, islice(cycle(PLAY), 20_000)):
        press(key)
        if has_won(z80.memory, symbols):
            break
    assert has_won(z80.memory, symbols) and keyboard.flips > 1000


class LoadingCpc(Cpc):
    """With the cassette manager, or AMSDOS in its place, answering from an image. `run` is BASIC's RUN."""

    def __init__(self, image, remote=True):
        super().__init__()
        self.on_disk, self.disk_started, self.motor, self.open = image.seconds is None, False, False, None
        self.image, self.cassette, self.screens = image, None if self.on_disk else Cassette(image, remote), []
        self.cpu.clear_breakpoint(self.symbols["machine_wait"])
        del self.calls[self.symbols["machine_wait"]]

    def run(self):
        return self.start(self.find(""))

    def find(self, name):
        if self.on_disk:
            return next(file for file in self.image.files if name in ("", file.name))
        return self.cassette.cpc_file(name, self.motor)

    def at_BC6B(self):  # CAS NOISY
        return "af"

    def at_BC6E(self):  # CAS START MOTOR
        self.cassette.start_cpc_motor()
        self.motor = True

    def at_BC71(self):  # CAS STOP MOTOR
        self.motor = False

    def at_BC77(self):  # CAS IN OPEN
        name = bytes(self.memory[self.cpu.hl : self.cpu.hl + self.cpu.b]).decode()
        assert self.on_disk == self.disk_started and not self.open
        self.cpu.set_memory_block(self.cpu.de, b"\x76" * 2048)
        self.screens.append((self.printed, self.computer.inks[self.pen] != self.computer.inks[0]))
        self.open = self.find(name)
        self.cpu.f = CARRY
        return "bc de hl ix"

    def at_BC7A(self):  # CAS IN CLOSE
        self.open, self.cpu.f = None, CARRY
        return "bc de hl"

    def at_BC83(self):  # CAS IN DIRECT
        self.cpu.set_memory_block(self.cpu.hl, self.open.data)
        self.cpu.f = CARRY
        return "bc de hl ix"

    def at_BCCE(self):  # KL INIT BACK
        self.disk_started = (self.cpu.c, self.cpu.hl) == (7, 0xABFF)
        return "af bc de hl"


@pytest.mark.parametrize("baud", [1000, 2000])
@pytest.mark.parametrize("remote", [True, False])
def test_the_cpc_has_something_to_show_before_it_reads_the_picture(baud, remote):
    image = loaders.read(loaders.to_bytes(loaders.read(media("cpc-tape")), "cdt", baud=baud))
    cpc = LoadingCpc(image, remote).run()
    cpc.run_to(image.files[2].exec)
    assert cpc.screens[0] == (layout.SIGNATURE.decode(), True)


@pytest.mark.parametrize("name", ["cpc-tape", "cpc-disk"])
def test_the_cpc_loads_and_plays_to_the_winner(name):
    image = loaders.read(media(name))
    cpc = LoadingCpc(image).run()
    cpc.run_to(image.files[2].exec)
    assert (
        cpc.picture().pixels[20:-20, 16:-16:2] == loaders.CpcScreen.from_file(image.files[1]).picture().pixels
    ).all() and not cpc.motor
    cpc.cpu.alt_bc = 0x7F8D
    for key in chain(SET_UP, islice(cycle(PLAY), 20_000)):
        cpc.run_to("machine_key")
        if has_won(cpc.memory, cpc.symbols):
            break
        cpc.press(key)
    assert has_won(cpc.memory, cpc.symbols) and cpc.cpu.alt_bc == 0x7F8D


def openmsx(image, himem=ONE_INTERFACE, stack=None, machine="C-BIOS_MSX1"):
    """What the script saw: how many video accesses came too fast, and how it ended."""
    if image.seconds is None:
        for file in image.files:
            saved("{:8}{:3}".format(*file.name.partition(".")[::2]), file.stored)
    else:
        for number, block in enumerate(image.block_list.blocks[2:]):
            saved(f"block{number}", block.data)
    saved("loader", image.files[0].data)
    values = {
        "LOADER": image.files[0].exec,
        "GAME": recipe_of(Machine.MSX).game.load,
        "HIMEM": himem,
        "STACK": stack or himem - BASIC_BUFFERS,
        "SCENE": SYMBOLS["msx"]["scene"],
        "ME": SYMBOLS["msx"]["me"],
        "HOME": Path.cwd(),
    }
    script = Path(__file__).with_name("msx.tcl")
    program("openmsx")
    tool("openmsx", "-machine", machine, "-script", script, env=os.environ | {k: str(v) for k, v in values.items()})
    return Path("outcome").read_text().split(maxsplit=1)


@pytest.mark.parametrize("name", ["msx-tape", "msx-disk"])
def test_openmsx_loads_and_plays_to_the_winner(name):
    image = loaders.read(media(name))
    assert openmsx(image, TWO_INTERFACES) == ["0", "won\n"]
    assert Path("picture.vram").read_bytes()[:0x3800] == layout.unpacked(image.files[1]).data
    if image.seconds:  # With no remote lead the tape runs on while the loader works.
        cassette, pauses = Cassette(image, remote=False), [float(s) for s in Path("pauses").read_text().split()]
        cassette.hear("msx"), cassette.hear("msx")
        assert len(pauses) == 4 and max(pauses) > 0.1
        for pause, record in zip(pauses, image.records[2:], strict=True):
            cassette.work(2 * pause)
            assert cassette.hear("msx") is record
    assert packaged("es").font["¡"] in Path("winner.vram").read_bytes()[:256]


def test_the_msx_loader_refuses_a_tape_with_a_wrong_bit():
    content = bytearray(media("msx-tape").read_bytes())
    content[-5000] ^= 8
    assert openmsx(loaders.read(bytes(content)))[1].strip() == "Device I/O error"


@pytest.mark.parametrize(("name", "key"), [("msx-tape", "SHIFT"), ("msx-disk", "CTRL")])
def test_with_too_many_disk_interfaces_the_msx_loader_says_what_to_do(name, key):
    said = openmsx(loaders.read(media(name)), TWO_INTERFACES - 0x400)[1]
    assert f"pulsada {key}." in said and f"holding {key}." in said


def test_the_msx_loader_takes_just_the_room_that_the_game_needs():
    *first, game = files("msx-disk")
    spoiled = replace(game, data=b"\0" + game.data[1:])  # Once it is all in, the loader returns with an error.
    image, recipe = loaders.pack_disk([*first, spoiled], "msx"), recipe_of(Machine.MSX)
    himem, stack = recipe.stack, recipe.constants["LOADER_END"] + 128
    assert openmsx(image, himem, stack)[1].strip() == "Disk I/O error"
    assert "CTRL" in openmsx(image, himem - 1, stack)[1] and "CTRL" in openmsx(image, himem, stack - 1)[1]
