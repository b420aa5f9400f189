"""Jobs that should take one command: programs out of a tape and back, other letters, every fault, and the help."""

import shlex
from pathlib import Path

import PIL.Image
import pytest

import loaders
from loaders import Block, FileType, Tape, Timing
from milenio.cli.parser import COMMANDS
from tests.milenio.driver import leave_unattended
from tests.milenio.test_cassette import BEST_CARD, file_card
from tests.tools import drawing, noise, saved

HELLO = '10 PRINT "HELLO"\n20 RUN\n'


@pytest.mark.parametrize("machine", ["msx", "spectrum", "cpc"])
def test_a_program_that_extract_wrote_from_a_tape_is_listed_and_packed_as_one(cli, machine):
    program = loaders.tokenise(HELLO, machine, name="HELLO")
    loaders.write(loaders.pack_tape([program]), "a.tzx")
    cli("extract", "a.tzx", "-o", ".")
    assert Path("HELLO").read_bytes() == program.data and cli("list", "HELLO").out == HELLO
    for name in ("b.pzx" if machine == "spectrum" else "b.wav", "b.dsk"):
        cli("pack", "HELLO", "-o", name)
        (packed,) = loaders.read(name).files
        assert (packed.type, packed.machine, packed.data) == ("basic", machine, program.data)
    cli("pack", "HELLO", "--load", 0x9000, "--machine", machine, "-o", "c.tzx")
    assert [(file.type, file.data) for file in loaders.read("c.tzx").files] == [("code", program.data)]


def test_random_bytes_are_no_program():
    files = (loaders.read_file(saved("a", noise(50 + seed % 900, seed) + bytes(seed % 4))) for seed in range(1500))
    assert not any(file.type is FileType.BASIC and file.data == file.stored for file in files)


JAPANESE = '10 PRINT"おすこさ カタカナ 月火♠¥"\n'
STORED = b'"\x95\x9d\x9a\x9b \xb6\xc0\xb6\xc5 \x01A\x01B\x80\\"'


@pytest.mark.parametrize("kind", ["basic", "ascii"])
def test_a_japanese_program_is_packed_and_listed(cli, kind):
    cli("pack", saved("a.bas", JAPANESE.encode()), "--type", kind, "--charset", "japanese", "-o", "a.cas")
    assert STORED in loaders.read("a.cas").files[0].data
    assert cli("list", "a.cas", "--charset", "japanese").out == JAPANESE


@pytest.mark.parametrize("encoding", ["utf-8", "cp932"])
def test_voiced_and_narrow_kana_become_the_machines_own(encoding):
    program = loaders.tokenise('10 PRINT"がパｶﾞ　"\\2'.encode(encoding), "msx", charset="japanese")
    assert b'"\x96\xde\xca\xdf\xb6\xde\xa0"\xfc' in program.data


def test_every_japanese_code_comes_back():
    codes = "".join(f"{{{code:02X}}}" for code in range(1, 256) if code != ord('"'))
    program = loaders.tokenise(f'10 PRINT"{codes[:500]}"\n20 PRINT"{codes[500:]}"', "msx")
    assert loaders.tokenise(loaders.listing(program, charset="japanese"), "msx", charset="japanese") == program


def test_only_the_msx_has_a_choice_of_characters(cli):
    assert "for the MSX" in cli("pack", saved("a.bas", b"10 REM"), "--charset", "japanese", "-o", "a.tap", status=2).err
    assert "--charset japanese" in cli("pack", saved("b.bas", JAPANESE.encode()), "-o", "a.cas", status=1).err


def test_every_fault_of_a_listing_is_reported_with_a_stand_in_for_each_letter(cli):
    text = "10 REM Año “nuevo”\n" + "".join(f"{n} PRINT 1E99\n" for n in range(11, 41)) + "5 STOP\n"
    lines = cli("pack", saved("a.bas", text.encode()), "-o", "a.tap", status=1).err.splitlines()
    assert len(lines) == 3 + 30 + 1 and all(line.startswith("milenio: a.bas: line ") for line in lines)
    assert lines[0].endswith("column 9: the machine has no character ñ (U+00F1): write n") and lines[1].endswith(
        'write "'
    )
    said = cli("pack", saved("a.txt", "Á\nß €".encode()), "--type", "ascii", "-o", "a.cas", status=1).err
    assert "write A or á" in said and "line 2, column 3" in said and "write EUR" in said


def test_a_custom_loaders_many_small_blocks_are_one_part():
    led, bare = Timing(pilot=2000, pilot_pulses=3000, sync=(600, 700), zero=500, one=1000), Timing(zero=500, one=1000)
    pieces = [noise(80, seed) for seed in range(200)]
    blocks = [*(Block.from_data(data, bare, pause=0.016) for data in pieces), Block.from_data(noise(5000), led)]
    tape = Tape.from_blocks(blocks, "cpc")
    assert [len(file.data) for file in tape.files] == [16_000, 5000] and tape.files[0].data == b"".join(pieces)


def test_the_help_lists_each_command_once_in_a_group(cli):
    groups = cli("--help").out.split("\n\n")[2:-2]
    assert len(groups) == 4 and [line.split()[0] for group in groups for line in group.splitlines()[1:]] == [*COMMANDS]


@pytest.mark.parametrize("name", COMMANDS)
def test_each_commands_examples_run(cli, name, monkeypatch):
    leave_unattended(monkeypatch)
    if name == "cassette":
        file_card(BEST_CARD, monkeypatch)
    program = loaders.tokenise(HELLO, "zx", name="OLD.BAS")
    Path("tapes").mkdir()
    for path in ("game.tzx", "tapes/game.tap", "game.dsk", "side-a.wav"):
        picture = [drawing(loaders.SpectrumScreen).to_file("PIC")] * (name == "screen")
        loaders.write((loaders.pack_disk if "dsk" in path else loaders.pack_tape)([program, *picture]), path)
    saved("hello.bas", HELLO.encode())
    PIL.Image.new("RGB", (160, 200), "red").save("cover.png")
    examples = cli(name, "--help").out.partition("for example:\n")[2].splitlines()
    assert examples
    for example in examples:
        if example.endswith(".z80"):
            pytest.importorskip("skoolkit")
        cli(*shlex.split(example)[1:])
