"""What the prompts answer, besides loading; and the screens that they find on other people's tapes."""

import numpy as np
import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st

import loaders
from loaders import Block, CpcScreen, File, MsxScreen, Tape
from milenio.assets import FOLDER
from milenio.boot.prompts.expressions import evaluate
from milenio.release.build import screen_pixels
from tests.milenio.driver import Player
from tests.tools import noise


def prompt(machine):
    return Player(loaders.pack_tape([File("A", b"a")], machine))


@pytest.mark.parametrize(
    ("machine", "typed", "answer"),
    [
        ("msx", 'print "Hola";2+2*3;1/2,-1', "Hola 8  .5    -1 \nOk"),
        ("cpc", '?"a:b";1/2:PRINT 2^10', "a:b 0.5 \n 1024 \nReady"),
        ("spectrum", 'PRINT "A"+"B",1/3', "AB              0.33333333"),
        ("msx", "PRINT 1/0", "Division by zero\nOk"),
        ("msx", "PRINT X", " 0 \nOk"),
        ("spectrum", "PRINT X", "2 Variable not found, 0:1"),
        ("cpc", 'PRINT 1+"A"', "Syntax error"),
        ("cpc", "BORDER 40", "Improper argument"),
        ("msx", "COLOR 16", "Illegal function call"),
        ("spectrum", "INK 12", "K Invalid colour, 0:1"),
        ("msx", "LIST", "LIST\nOk"),
        ("cpc", '20 PRINT "B"\n10 PRINT "A";\n30 CLS\n30\nLIST', 'LIST\n10 PRINT "A";\n20 PRINT "B"\nReady'),
        ("msx", '10 PRINT "HOLA ";\n20 GOTO 10\nRUN\n{RESTART}LIST', "Break\nOk\nLIST"),
    ],
)
def test_simple_basic_gets_the_machines_answer(machine, typed, answer):
    assert answer in prompt(machine).type(typed + "\n").said


def test_a_program_runs_until_it_is_stopped():
    player = prompt("cpc").type('10 PRINT "HOLA ";\n20 GOTO 10\nRUN\n')
    for _ in range(40):
        player.runner.tick()
    assert player.said.count("HOLA") == 1 + 20 and player.type("{RESTART}").said.rstrip().endswith("Break\nReady")


@pytest.mark.parametrize(
    ("machine", "typed", "border", "paper", "ink"),
    [
        ("msx", "COLOR 10,1:CLS", 1, 1, 10),
        ("cpc", "BORDER 6:INK 2,18:PAPER 3:PEN 2:CLS", 6, 6, 18),
        ("spectrum", 'BORDER 2:PAPER 6:INK 1:CLS:PRINT "HOLA"', 2, 6, 1),
    ],
)
def test_colours(machine, typed, border, paper, ink):
    player = prompt(machine).type(typed + "\n")
    pixels = player.stage.computer.picture().pixels
    assert (pixels[0, 0], pixels[120, 160]) == (border, paper) and ink in pixels[20:32, 16:100]
    assert "Microsoft" not in player.said and "Amstrad" not in player.said


def test_the_restart_key_at_an_idle_msx_only_drops_the_line():
    said = prompt("msx").type("BLO{RESTART}PRINT 1\n").said
    assert "error" not in said and "BLO\nPRINT 1\n 1" in said


@given(st.text('0123456789+-*/^(). "EA$_[', max_size=12))
def test_any_expression_gives_a_value_or_one_of_four_errors(text):
    try:
        assert isinstance(evaluate(text, lambda _: 0.0), float | str)
    except (SyntaxError, ValueError, ZeroDivisionError, OverflowError):
        return


def own_screen(kind, machine):
    return kind.from_pixels(screen_pixels(machine, kind.PALETTE))


@pytest.mark.parametrize(
    "saved_as",
    [
        lambda memory: b"\x98" + memory + b"\0",
        lambda memory: memory[::-1],
        lambda memory: np.frombuffer(memory, np.uint8)[CpcScreen.OFFSETS].tobytes(),
    ],
    ids=["flagged", "backwards", "in lines"],
)
def test_a_cpc_screen_in_a_custom_loaders_block(saved_as):
    screen = own_screen(CpcScreen, "cpc")
    loader = loaders.pack_tape([File("LOADER", noise(100))], "cpc", baud=2000)
    blocks = [*map(loader.block, loader.order), *map(Block.from_data, (noise(16384), saved_as(bytes(screen.memory))))]
    shown = Player(Tape.from_blocks(blocks), auto=True).type().stage.computer.memory
    assert np.array_equal(*(np.frombuffer(memory, np.uint8)[CpcScreen.OFFSETS] for memory in (shown, screen.memory)))


@pytest.mark.parametrize("how", ["copied", "bare"])
def test_an_msx_screen_inside_a_program(how, cli):
    memory = bytes(own_screen(MsxScreen, "msx").memory)
    patterns, colours = memory[:0x1800], memory[0x2000:0x3800]
    if how == "copied":
        code = bytes.fromhex("2100A0 110000 010018 CD5C00  010018 110020 2100B8 C35C00")
        data = code.ljust(0x1000, b"\1") + patterns + colours + noise(3000)
    else:
        data = noise(1003) + colours + patterns + noise(400)
    loaders.write(loaders.pack_tape([File("PIC", data, load=0x9000, exec=0x9000)], "msx"), "a.cas")
    cli("screen", "a.cas", "-o", "a.png")
    with PIL.Image.open("a.png") as found, PIL.Image.open(FOLDER / "screens" / "msx.png") as drawn:
        assert found.tobytes() == drawn.convert("RGB").tobytes()
    assert Player(loaders.read("a.cas"), auto=True).type().stage.computer.memory[:0x1800] == patterns


@pytest.mark.parametrize(("machine", "size"), [("msx", 12288), ("msx", 14000), ("cpc", 16500)])
def test_a_program_of_a_screens_size_is_not_taken_for_one(machine, size):
    assert (
        loaders.find_screen([File("GAME", noise(size), load=0x8000, exec=0x9000, machine=loaders.Machine(machine))])
        is None
    )


@pytest.mark.parametrize("release", ["milenio-msx.cas", "milenio-msx.dsk"])
def test_the_library_shows_our_compressed_msx_screen(release):
    found = loaders.screen(loaders.find_screen(loaders.read(FOLDER.parent.parent / "media" / release).files))
    with PIL.Image.open(FOLDER / "screens" / "msx.png") as drawn:
        assert found.convert("RGB").tobytes() == drawn.convert("RGB").tobytes()
