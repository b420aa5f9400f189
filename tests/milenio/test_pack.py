"""`pack` makes what was meant of each file, says what it changed, and refuses what cannot work."""

import re
from pathlib import Path

import PIL.Image
import pytest

import loaders
from loaders import File, FileType

CODE = bytes.fromhex("000000 3E02 D3FE C9")
TAPES = {"spectrum": "a.tap", "msx": "a.cas", "cpc": "a.cdt"}
LISTING = b'100 CLS\n110 PRINT "FARO"\n'


def saved(name, data):
    Path(name).write_bytes(data)
    return name


def picture(name="cover.png"):
    PIL.Image.linear_gradient("L").resize((40, 30)).save(name)
    return name


def files(path):
    return loaders.read(path).files


@pytest.mark.parametrize("data", [b"\xff" + CODE + bytes(40) + CODE, b"\xffrh)M\0\0\0" + CODE * 9, b"\xff\0\0" + CODE])
@pytest.mark.parametrize("address", [[], ["--load", "0xA000"]])
def test_bytes_that_start_as_an_msx_program_does_are_still_bytes(cli, data, address):
    cli("pack", saved("a.bin", data), *address, "-o", "a.cas")
    (file,) = files("a.cas")
    assert (file.type, file.data, file.load) == (FileType.CODE, data, 0xA000 if address else 0x9000)


def test_a_real_msx_program_keeps_its_type(cli):
    program = loaders.tokenise(LISTING, "msx")
    assert "CLOAD" in cli("pack", saved("a.bas", loaders.file_bytes(program, True)), "-o", "a.cas").out
    assert loaders.listing(files("a.cas")[0]) == loaders.listing(program)


def test_bytes_that_a_header_leaves_out_are_named(cli):
    headed = loaders.file_bytes(File("A", CODE, load=0x9000, machine=loaders.Machine.MSX), True)
    assert "last 4 bytes" in cli("pack", saved("a.bin", headed + b"more"), "-o", "a.cas", status=1).err
    cli("pack", "a.bin", "--type", "data", "-o", "b.cas")
    assert files("b.cas")[0].data == headed + b"more"


@pytest.mark.parametrize("end", [b"\n", b"\r"])
@pytest.mark.parametrize(("machine", "out"), [("cpc", "a.cdt"), ("cpc", "a.dsk"), ("msx", "a.cas"), ("msx", "a.dsk")])
def test_a_listing_gains_the_machines_line_ends(cli, machine, out, end):
    said = cli("pack", saved("a.bas", LISTING.replace(b"\n", end)), "--machine", machine, "-o", out)
    assert "CR LF" in said.err and 'RUN"' in said.out
    assert files(out)[0].data == LISTING.replace(b"\n", b"\r\n")


@pytest.mark.parametrize("machine", TAPES)
def test_a_listing_is_tokenised(cli, machine):
    told = [] if machine == "spectrum" else ["--type", "basic"]
    cli("pack", saved("a.bas", LISTING.lower()), *told, "--name", "FARO", "-o", TAPES[machine])
    (file,) = files(TAPES[machine])
    assert (file.name, file.type) == ("FARO", FileType.BASIC)
    assert loaders.listing(file).split() == ["100", "CLS", "110", "PRINT", '"faro"']


def test_letters_beyond_ascii_become_the_machines(cli):
    cli("pack", saved("a.bas", '10 PRINT "ñ"\n'.encode()), saved("b.txt", "el año pasado\n".encode()), "-o", "a.cas")
    program, text = files("a.cas")
    assert b'"\xa4"' in program.data and text.data == b"el a\xa4o pasado\r\n"
    assert (
        "line 2, column 2" in cli("pack", saved("c", "a\nb€".encode()), "--type", "ascii", "-o", "b.cas", status=1).err
    )


def test_a_spectrum_program_starts_at_its_line(cli):
    assert "RUN" not in cli("pack", saved("a.bas", LISTING), "--line", 110, "-o", "a.tap").out
    assert files("a.tap")[0].exec == 110


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("a.bin --load 40000 --exec 40003 -o a.tap", "RANDOMIZE USR 40003; add --loader"),
        ("a.bin --load 40000 --exec 40003 --machine zx -o a.dsk", "RANDOMIZE USR 40003; add --loader"),
        ("a.bin --load 40000 --exec 50000 -o a.cdt", "outside"),
        ("a.bin --load 65535 -o a.tap", "memory ends at 65535"),
        ("a.bin --load 0x4000 -o a.cas", "BASIC's ROM"),
        ("a.bin --type code --machine cpc -o a.dsk", "stored as code at 16384"),
        ("a.bas --loader --name lighthouse --machine cpc -o a.dsk", "named LIGHTHOU"),
        ("a.bin -o a.tap", "stored as code at 32768"),
        ("a.bin --name lighthouse -o a.cas", "named lighth"),
        ("a.bin --machine cpc --baud 2000 -o a.dsk", "--baud is not used"),
        ("a.bas --type basic --load 40000 -o a.tap", "not used: none of the files is code; leave out --load"),
        ("a.bas --exec 40000 -o a.cdt", "not used: none of the files is code; leave out --exec"),
        ("cover.png -o a.tap", "scaled from 40×30 to 256×192"),
    ],
)
def test_nothing_is_dropped_or_changed_in_silence(cli, words, said):
    saved("a.bin", CODE), saved("a.bas", LISTING), picture()
    assert said in cli("pack", *words.split()).err


@pytest.mark.parametrize(
    ("words", "why"),
    [
        ("a.bin --screen cover.png -o a.tap", "add --loader"),
        ("a.bin --line 10 -o a.tap", "--line"),
        ("a.bas --line 10 -o a.cas", "--line"),
        ("a.bin a.bas --name X -o a.tap", "one file"),
        ("a.bin --no-dither -o a.tap", "no picture among the files; leave out --dither"),
        ("a.bin --layout plus3 -o a.tap", "for a DSK"),
        ("cover.png --mode 1 -o a.tap", "for the CPC"),
        ("cover.png --mode 2 --inks 1,2,3 -o a.cdt", "2 inks"),
        ("a.bin --loader -o a.tap", "nothing to start"),
        ("a.bin --loader --load 100 -o a.tap", "ROM"),
        ("a.bin --loader --load 23800 -o a.tap", "BASIC needs"),
        ("a.bin --loader --load 23300 --machine zx -o a.dsk", "paging"),
        ("a.bin --loader --load 20000 --screen cover.png -o a.tap", "the picture is"),
        ("a.bin --loader --load 65535 -o a.tap", "memory ends"),
        ("a.bin --loader --load 40000 --exec 40008 -o a.tap", "nothing is loaded at 40008"),
        ("a.bin a.bin --loader --load 40000 -o a.tap", "a.bin is at 40000"),
        ("a.bin --loader --load 0x4000 -o a.cas", "ROM"),
        ("a.bin --loader --load 0xF37C -o a.cas", "BIOS"),
        ("a.bin --loader --load 0xF000 --machine msx -o a.dsk", "disk system"),
        ("a.bas a.bin --loader --load 0x8000 -o a.cas", "BASIC needs"),
        ("a.bin --loader --load 0x3F -o a.cdt", "restarts"),
        ("a.bin --loader --load 0xA678 --machine cpc -o a.dsk", "AMSDOS"),
        ("a.bin --loader --load 0xB000 -o a.cdt", "firmware"),
        ("a.bas a.bin --loader --load 0x200 -o a.cdt", "BASIC needs"),
    ],
)
def test_what_cannot_work_is_refused_with_the_reason(cli, words, why):
    saved("a.bin", CODE), saved("a.bas", LISTING), picture()
    assert why in cli("pack", *words.split(), status=2).err
    assert not Path(words.split()[-1]).exists()


def test_the_picture_is_not_written_over(cli):
    PIL.Image.new("RGB", (8, 8)).save("a.tap", "PNG")
    cli("pack", saved("a.bas", LISTING), "--loader", "--screen", "a.tap", "-o", "a.tap", "--force", status=2)


@pytest.mark.parametrize(
    ("machine", "out", "typed", "statements"),
    [
        ("spectrum", "a.tap", 'LOAD ""', ['CLEAR VAL "36863"', 'LOAD ""SCREEN$', 'LOAD ""CODE', "USR 36867"]),
        ("spectrum", "a.dsk", 'LOAD "DISK"', ['LOAD "GAME.SCR"SCREEN$', 'LOAD "GAME.BIN"CODE', "USR 36867"]),
        ("msx", "a.cas", 'RUN"CAS:"', ['SCREEN 2:BLOAD"CAS:",R', "CLEAR 200,&H8FFF", "DEFUSR=&H9003"]),
        ("msx", "a.dsk", 'RUN"AUTOEXEC.BAS"', ['BLOAD"GAME.SC2",S', 'BLOAD"GAME.BIN"', "DEFUSR=&H9003"]),
        ("cpc", "a.cdt", 'RUN"', ["MODE 0", "INK 1,26", "MEMORY &8FFF", 'LOAD"!",&9000', "CALL &9003"]),
        ("cpc", "a.dsk", 'RUN"DISC.BAS', ['LOAD"GAME.SCR",&C000', 'LOAD"GAME.BIN",&9000', "CALL &9003"]),
    ],
)
def test_a_loader_shows_the_picture_and_starts_the_code(cli, machine, out, typed, statements):
    addresses = "--load", "0x9000", "--exec", "0x9003"
    said = cli(
        "pack", saved("game.bin", CODE), *addresses, "--loader", "--screen", picture(), "--machine", machine, "-o", out
    )
    assert f"  {typed}\n" in said.out
    loader, _, code = files(out)
    places = [loaders.listing(loader).index(statement) for statement in statements]
    assert places == sorted(places) and (code.data, code.load) == (CODE, 0x9000)
    cli("screen", out, "-o", "back.png")
    with PIL.Image.open("back.png") as back:
        assert back.tobytes() == loaders.to_screen("cover.png", machine).picture().to_pillow().tobytes()


@pytest.mark.parametrize("machine", TAPES)
def test_a_loader_runs_a_basic_program_last(cli, machine):
    cli("pack", saved("a.bas", LISTING), saved("b.bin", CODE), "--load", 40000, "--loader", "-o", TAPES[machine])
    loader, code, program = files(TAPES[machine])
    assert code.data == CODE and "FARO" in loaders.listing(program)
    assert loaders.listing(loader).split(":" if machine == "spectrum" else " ")[-1].strip().startswith(("LOAD", "RUN"))
    assert machine != "spectrum" or program.exec is not None


def test_msx_code_over_basic_is_started_by_its_own_header(cli):
    said = cli("pack", saved("a.bin", CODE), "--load", "0x8000", "--exec", "0x8003", "--loader", "-o", "a.cas")
    loader, code = files("a.cas")
    assert loaders.listing(loader) == '10 BLOAD"CAS:",R\n' and code.exec == 0x8003 and "must not return" in said.err


@pytest.mark.parametrize("release", ["spectrum-tape", "msx-tape", "cpc-disk"])
def test_what_screen_wrote_comes_back_exactly(cli, release):
    out = TAPES[release.split("-")[0]]
    cli("screen", release, "-o", "a.png")
    assert "dither" not in cli("pack", "a.png", "-o", out).err
    cli("screen", out, "-o", "b.png")
    assert Path("a.png").read_bytes() == Path("b.png").read_bytes()


def test_a_damaged_picture_is_named(cli):
    saved("cut.png", Path(picture()).read_bytes()[:60]), saved("text.png", b"hello")
    for name in ("cut.png", "text.png"):
        assert f"{name}: cannot be read as a picture" in cli("pack", name, "-o", "a.tap", status=1).err


@pytest.mark.parametrize("out", ["a.tap", "a.dsk"])
def test_spectrum_code_may_load_at_24000_behind_a_picture(cli, out):
    cli("pack", saved("a.bin", CODE), "--load", 24000, "--loader", "--screen", picture(), "--machine", "zx", "-o", out)
    assert 'CLEAR VAL "23999"' in loaders.listing(files(out)[0])


def test_the_cpcs_routine_loads_low_code_through_the_firmware(cli):
    cli("pack", saved("a.bin", CODE), "--load", "0x40", "--exec", "0x43", "--loader", "--machine", "cpc", "-o", "a.dsk")
    text = loaders.listing(files("a.dsk")[0])
    cpu, calls = pytest.importorskip("z80", reason="z80 is not installed").Z80Machine(), []
    cpu.set_memory_block(0xBE80, bytes.fromhex("".join(re.findall(r"DATA (.*)", text)).replace(",", "")))
    for address in (0xBC6B, 0xBC77, 0xBC83, 0xBC7A, 0x43):
        cpu.set_memory_block(address, b"\x37\xc9")  # Each succeeds, and returns.
        cpu.set_breakpoint(address)
    cpu.pc, cpu.sp = int(re.search(r"CALL &(\w+)", text)[1], 16), 0xBFF0
    for _ in range(5):
        cpu.ticks_to_stop = 1000
        cpu.run()
        calls.append((cpu.pc, cpu.hl, bytes(cpu.memory[cpu.hl : cpu.hl + cpu.b])))
        cpu.clear_breakpoint(cpu.pc)
    assert [call[0] for call in calls] == [0xBC6B, 0xBC77, 0xBC83, 0xBC7A, 0x43]
    assert calls[1][2] == b"A.BIN" and calls[2][1] == 0x40


def test_a_cpc_screen_file_takes_the_mode_and_inks_given(cli):
    saved("a.scr", bytes(range(256)) * 64)
    assert "does not say its inks" in cli("pack", "a.scr", "--type", "screen", "-o", "a.cdt").err
    said = cli("pack", "a.scr", "--type", "screen", "--mode", 2, "--inks", "3,25", "-o", "b.cdt")
    assert "MODE 2:BORDER 3:INK 0,3:INK 1,25:LOAD" in said.out


def test_screen_finds_an_msx2_pictures_palette_beside_it(cli):
    saved("A.SR5", b"\xfe\0\0\xff\x69\0\0" + b"\x11" * 0x6A00), saved("A.PL5", b"\0\0\x70\0".ljust(256, b"\0"))
    cli("pack", "A.SR5", "A.PL5", "-o", "a.dsk")
    for source in (["A.SR5"], ["a.dsk", "A.SR5"]):
        cli("screen", *source, "-o", "a.png", "--force")
        with PIL.Image.open("a.png") as shown:
            assert shown.getcolors() == [(256 * 212, (255, 0, 0))]
