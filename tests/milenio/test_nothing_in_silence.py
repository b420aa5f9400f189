"""No wrong file is left, and no file is misread or dropped, without a word."""

import gzip
import io
import shutil
import struct
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
import soundfile

import loaders
from loaders import File, FileType
from tests.loaders import build as b
from tests.loaders.test_other_disks import CODE, GAME, scl
from tests.tools import noise, saved, tool, tree


def tape(path, seed=0, machine="zx"):
    Path(path).parent.mkdir(exist_ok=True)
    files = [File(name, noise(99, seed), load=0x9000) for name in ("ONE", "TWO")]
    loaders.write(loaders.pack_tape(files, machine), path, overwrite=True)
    return path


def zipped(**members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name.replace("_", "."), content)
    return packed.getvalue()


@pytest.mark.parametrize(
    "command", [["convert", "{}", "out"], ["wav", "{}", "-o", "out"], ["extract", "{}", "-o", "out"]]
)
def test_an_output_is_skipped_only_if_it_is_what_the_job_would_write(cli, command):
    def run(box, *more, status=0):
        return cli(*(word.format(box) for word in command), *more, status=status).err

    tape("box1/side-a.tap"), tape("box2/side-a.tap", 1)
    assert "1 written" in run("box1") and "1 already there" in run("box1")
    first = tree("out")
    assert "not what this would write; --force" in run("box2", status=1) and tree("out") == first
    Path("out", name := min(first)).write_bytes(b"")
    assert "1 failed" in run("box1", status=1)
    Path("out", name).unlink()
    assert "1 written" in run("box1") and tree("out") == first
    assert "1 written" in run("box2", "--force") and tree("out").keys() == first.keys() and tree("out") != first


def test_another_speed_is_another_output(cli):
    tape("in/a.cas", machine="msx")
    cli("convert", "in", "out")
    cli("convert", "in", "out", "--baud", 2400, status=1)


def test_a_second_run_reports_the_same_damage(cli):
    saved("in/a.tap", Path(tape("in/a.tap")).read_bytes()[:-1] + b"?")
    assert all("checksum fails" in cli("convert", "in", "out", status=1).err for _ in range(2))


def test_files_and_blocks_may_be_given_twice(cli):
    cli("convert", tape("a.tap"), "b.tap", "--files", "one", "--files", "two")
    cli("convert", "a.tap", "c.tap", "--blocks", "1-2", "--blocks", "3-4")
    assert Path("a.tap").read_bytes() == Path("b.tap").read_bytes() == Path("c.tap").read_bytes()


@pytest.mark.parametrize("name", ["hello", "Hello.bas", "#1"])
def test_a_name_means_the_same_file_in_every_command(cli, name):
    files = loaders.tokenise("10 CLS", "cpc", name="HELLO.BAS"), File("OTHER", b"x", load=0x4000)
    saved("a.dsk", loaders.pack_disk(files).content)
    assert (
        cli("extract", "a.dsk", name, "-o", ".").out == "HELLO.BAS\n" and cli("list", "a.dsk", name).out == "10 CLS\n"
    )
    cli("convert", "a.dsk", "b.dsk", "--files", name)
    cli("rename", "b.dsk", name, "NEW.BAS")
    cli("remove", "a.dsk", name)
    assert [file.name for disk in ("a.dsk", "b.dsk") for file in loaders.read(disk).files] == ["OTHER", "NEW.BAS"]


def test_a_name_that_means_two_files_removes_neither(cli):
    before = loaders.pack_disk([File(name, b"x", load=0x4000) for name in ("A.BIN", "A.SCR")], "cpc").content
    assert (
        "#1 or #2" in cli("remove", saved("a.dsk", before), "a", status=1).err and Path("a.dsk").read_bytes() == before
    )


@pytest.mark.parametrize("line", [None, 0, 20, 12345])
def test_a_spectrum_program_is_listed_edited_and_added_back_whole(cli, line):
    lines = loaders.tokenise('10 CLS\n20 PRINT a;"old"', "zx", name="GAME")
    rest = b"\xc9\xc9" + b"a\0\0\7\0\0" * 9
    loaders.write(
        loaders.pack_tape([replace(lines, data=lines.data + rest, exec=line, variables=len(lines.data) + 2)]), "a.tap"
    )
    cli(
        "add",
        "a.tap",
        saved("g.bas", cli("list", "a.tap", "GAME").out.replace("old", "new!").encode()),
        "--name",
        "GAME",
        "--force",
    )
    [new] = loaders.read("a.tap").files
    assert (new.exec, new.variables) == (line, len(lines.data) + 3) and new.data.endswith(b'new!"\r' + rest)


@pytest.mark.parametrize("machine", ["msx", "cpc"])
def test_code_after_a_programs_lines_comes_back_from_its_listing(machine):
    lines = loaders.tokenise("10 CLS", machine)
    program = replace(lines, data=lines.data + noise(70))
    assert loaders.tokenise(loaders.listing(program, whole=True), machine) == program


def test_a_program_that_no_longer_starts_by_itself_is_mentioned(cli):
    cli("pack", saved("g.bas", b"10 CLS"), "--line", 10, "-o", "a.tap")
    assert "started by itself at line 10" in cli("add", "a.tap", "g.bas", "--force").err


@pytest.mark.parametrize("way_out", [b.jump(4), b.jump(-3)], ids=["to the end", "back to the menu"])
def test_a_menus_other_programs_are_still_the_tapes(cli, way_out):
    def program(name):
        text = loaders.tokenise(f"10 REM {name}", "zx").data
        return b.standard(b.header(name.encode(), len(text), 0, 10, len(text))) + b.standard(b.flagged(255, text))

    menu = b"\x28\x09\0\2\1\0\1a\4\0\1b"
    saved("menu.tzx", b.tzx(menu, program("A"), way_out, program("B"), b.pause(1)))
    assert "REM A" in (listed := cli("list", "menu.tzx").out) and "REM B" in listed
    cli("convert", "menu.tzx", "a.tap"), cli("wav", "menu.tzx", "-o", "a.wav")
    assert [file.name for name in ("a.tap", "a.wav") for file in loaders.read(name).files] == ["A", "B"] * 2


def test_data_that_a_jump_passes_over_is_still_the_tapes():
    blocks = [b.standard(b.flagged(255, noise(20, seed))) for seed in range(2)]
    assert [file.data for file in loaders.read(b.tzx(b.jump(2), *blocks)).files] == [noise(20, 1), noise(20, 0)]


def test_an_scl_whose_checksum_fails_gives_no_file_as_good(cli):
    saved("bad.scl", GAME[:99] + b"?" + GAME[100:])
    cli("extract", "bad.scl", "Game.C", "-o", ".", status=1), cli("list", "bad.scl", status=1)
    cli("convert", "bad.scl", "a.tap", "--files", "Game.C", status=1)


MODULES = scl(*((b"TUNE    p", int.from_bytes(rest, "little"), 300, noise(300)) for rest in (b"t2", b"t3")))
MONOLOADER = scl((b"boot    B", 9, 9, noise(9) + b"\x80\xaa\x0a\0" + noise(700)))


def test_a_tr_dos_type_may_have_three_letters():
    assert [file.name for file in loaders.read(MODULES).files] == ["TUNE.pt2", "TUNE.pt3"]


@pytest.mark.parametrize("content", [GAME, MODULES, MONOLOADER], ids=["game", "modules", "monoloader"])
def test_a_trd_is_what_scl2trd_writes_but_for_its_label_and_its_signature(cli, content):
    tool("scl2trd", saved("a.scl", content), "theirs.trd")
    cli("convert", "a.scl", "a.trd")
    ours, theirs = (Path(name).read_bytes() for name in ("a.trd", "theirs.trd"))
    assert ours[:0x8F5] + ours[0x902:] == theirs[:0x8F5] + theirs[0x902:]
    files = loaders.read("a.scl").files
    assert loaders.pack_disk(files, layout="trdos").content == ours


def test_a_disk_of_one_side_in_an_image_of_two():
    content = bytearray(loaders.pack_disk([File("A", noise(9000), load=0x8000)], layout="trdos").content[:0x50000])
    content[0x8E3] = 0x18
    both = b"".join(content[at : at + 0x1000] + bytes(0x1000) for at in range(0, len(content), 0x1000))
    for image in (bytes(content), bytes(content).ljust(len(both), b"\0"), gzip.compress(both)):
        assert loaders.read(image).files[0].data == noise(9000)
        assert loaders.read(loaders.to_bytes(loaders.read(image), "trd")).files[0].data == noise(9000)


def test_a_tape_goes_on_a_trd_only_if_it_loads_nothing(cli):
    cli("pack", saved("a.bas", b"10 CLS"), "-o", "a.tap"), cli("pack", saved("b.bas", b'10 LOAD ""'), "-o", "b.tap")
    cli("convert", "a.tap", "a.trd")
    assert cli("list", "a.trd").out == "10 CLS\n" and "would not run" in cli("convert", "b.tap", "b.trd", status=1).err


@pytest.mark.parametrize("output", ["a.tap", "a.dsk", "a.trd"])
def test_a_hobeta_header_gives_the_type_address_and_length(cli, output):
    head = struct.pack("<9sHHxB", b"Game    C", 30000, len(CODE), 3)
    cli(
        "pack",
        saved("a.$C", head + struct.pack("<H", (sum(head) * 257 + 105) % 65536) + CODE.ljust(768, b"?")),
        "-o",
        output,
    )
    [file] = loaders.read(output).files
    assert (file.name.upper(), file.type, file.load, file.data) == ("GAME.C", FileType.CODE, 30000, CODE)
    assert "Hobeta header" in cli("info", "a.$C", status=1).err


def test_tr_dos_disks_are_joined_as_they_are(cli):
    for name, file in {"a.trd": File("boot", noise(99), load=0x9000), "b.trd": File("Game", CODE, load=30000)}.items():
        loaders.write(loaders.pack_disk([file], "zx", layout="trdos"), name)
    assert not cli("convert", "a.trd", "b.trd", "both.trd").err
    assert list(loaders.read("both.trd").files) == [*loaders.read("a.trd").files, *loaders.read("b.trd").files]


def test_two_images_files_are_never_mixed_in_one_folder(cli):
    tape("one/a.tap")
    Path("other").mkdir()
    loaders.write(loaders.pack_tape([File("THREE", CODE, load=0)], "zx"), "other/a.tap")
    cli("extract", "one", "-o", "out")
    before = tree("out")
    said = cli("extract", "other", "-o", "out", status=1).err
    assert "other/a.tap" in said and "not this image's" in said and tree("out") == before


def test_a_cartridge_is_not_packed_as_code(cli):
    rom = saved("a.bin", b"AB\x10\x40" + bytes(12) + noise(8176))
    assert (
        "cartridge" in cli("pack", rom, "-o", "a.cas", status=1).err and "cartridge" in cli("info", rom, status=1).err
    )
    cli("pack", rom, "--load", 0x9000, "-o", "a.cas")


@pytest.mark.parametrize("output", ["a.cas", "a.tap", "a.cdt"])
@pytest.mark.parametrize("code", [b"\0", b"\x1b"])
def test_a_stray_control_code_in_a_listing_is_named(cli, code, output):
    listing = saved("a.bas", b"10 CLS\n20 PRINT 1" + code + b"\n30 CLS\n")
    assert "a.bas: line 2, column 11" in cli("pack", listing, "-o", output, status=1).err


def picture(format):
    PIL.Image.new("RGB", (300, 200), "black").save(packed := io.BytesIO(), format)
    return packed.getvalue()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b.tap(b.flagged(0, b"FORTH     " + struct.pack("<H12x", 50)), b.flagged(1, noise(49))), "a Jupiter Ace tape"),
        *((picture(format), "a picture") for format in ("BMP", "WEBP", "PNG", "JPEG")),
        (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic" + noise(999), "a picture"),
        (b"7z\xbc\xaf\x27\x1c" + noise(99), "7Z format; unpack it first"),
        (zipped(a_zip=zipped(a_tap=b"x")), "inside this one; unpack it first"),
    ],
    ids=["Ace", "BMP", "WebP", "PNG", "JPEG", "HEIC", "7z", "ZIP in a ZIP"],
)
def test_a_file_that_is_not_ours_is_named_and_is_no_failure_in_a_folder(cli, content, words):
    tape("in/good.tap")
    assert words in cli("info", saved("in/a.tap", content), status=1).err
    for command in (["catalog", "in"], ["info", "in"], ["convert", "in", "out"]):
        assert words in cli(*command).err


def test_a_picture_in_a_zip_is_no_tape(cli):
    assert "0 images" in cli("catalog", saved("a.zip", zipped(a_bmp=picture("BMP")))).err


def test_one_lucky_checksum_makes_a_tap_only_of_a_file_that_is_named_so():
    content = b.tap(b.flagged(255, noise(99))) + noise(999)
    assert loaders.read(saved("a.tap", content)).files[0].data == noise(99)
    with pytest.raises(loaders.FormatError):
        loaders.read(saved("a.bin", content))


def test_a_zip_that_is_cut_short_is_damaged(cli):
    assert "the ZIP is damaged" in cli("info", saved("a.zip", zipped(a_tap=noise(9000))[:5000]), status=1).err


def test_an_au_with_its_low_bytes_first_is_audio():
    samples = np.frombuffer(b"".join(loaders.render(loaders.read(tape("a.tap")))), "<i2")
    soundfile.write("a.au", samples, 44_100, endian="LITTLE")
    assert loaders.read(shutil.copy("a.au", "a.bin")).files == loaders.read("a.tap").files


def test_an_image_is_parsed_once_to_be_changed(cli, monkeypatch):
    from loaders.editing import opening

    parsed, parse = [], opening.image_in
    monkeypatch.setattr(opening, "image_in", lambda *arguments: parsed.append(arguments) or parse(*arguments))
    cli("add", tape("a.tap"), saved("a.bin", b"\0"), "--load", 40000, "--machine", "zx")
    assert len(parsed) == 1
