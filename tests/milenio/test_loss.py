"""Nothing is lost by default: a loss is refused or, with --allow-loss, named; and a change is said once."""

import json
import subprocess
from dataclasses import replace
from pathlib import Path

import PIL.Image
import pytest
import soundfile

import loaders
from loaders import Block, File, FileType, MsxScreen, Tape, Timing
from tests.loaders import build
from tests.tools import MILENIO, link, noise, saved, tool, tree

CODE = File("GAME.BIN", noise(3000), load=0x9000)


def with_loose_data(name, machine="cpc", seed=1):
    """A disk whose last two sectors hold data that no file owns."""
    disk = loaders.pack_disk([CODE], machine)
    for sector in disk.sectors[-2:]:
        disk = disk.patched(sector, noise(512, seed + sector.id))
    return saved(name, disk.content)


def refused(cli, *words, because):
    """The command changes nothing and says why. With --allow-loss it goes on, and names the same loss."""
    before = tree(".")
    said = cli(*words, status=1).err
    assert because in said and said.rstrip().endswith(" add --allow-loss") and tree(".") == before
    said = cli(*words, "--allow-loss").err
    assert said.count(because) == 1 and "loss allowed" in said and tree(".") != before


@pytest.mark.parametrize(("machine", "tape"), [("cpc", "a.cdt"), ("spectrum", "a.tzx"), ("msx", "a.cas")])
def test_sectors_that_no_file_owns(cli, machine, tape):
    disk = with_loose_data("a.dsk", machine)
    refused(cli, "convert", disk, tape, because="1 KB of data, from track")
    refused(cli, "wav", disk, "-o", "a.wav", because="is in no file")
    loaders.write(loaders.pack_disk([replace(CODE, name="OTHER")], machine), "first.dsk")
    refused(cli, "convert", "first.dsk", disk, "both.dsk", because="a.dsk: 1 KB of data")


def test_sectors_that_no_file_owns_in_another_layout_and_under_a_new_file(cli):
    disk = with_loose_data("a.dsk")
    refused(cli, "convert", disk, "b.dsk", "--layout", "cpc-system", because="is in no file")
    refused(cli, "add", disk, saved("BIG", noise(174 * 1024)), "--type", "data", because="is written over")


def test_the_catalogue_tells_disks_apart_by_such_sectors(cli):
    disks = with_loose_data("a.dsk"), with_loose_data("b.dsk", seed=9), with_loose_data("c.dsk")
    rows = map(json.loads, cli("catalog", "--json", *disks).out.splitlines())
    assert [row["same_as"] for row in rows] == [["c.dsk"], [], ["a.dsk"]]


@pytest.mark.parametrize(("machine", "tape", "room"), [("cpc", "a.cdt", 174), ("msx", "a.cas", 350)])
def test_deleted_files_are_no_loss_even_once_their_entries_are_reused(cli, machine, tape, room):
    loaders.write(loaders.pack_disk([CODE, File("OLD", noise(40_000, 3), load=0x100)], machine), "a.dsk")
    cli("remove", "a.dsk", "OLD")
    cli("convert", "a.dsk", tape)
    cli("add", "a.dsk", saved("SMALL", noise(99, 4)), "--type", "data")
    cli("add", "a.dsk", saved("BIG", noise(room * 1024 - 1024, 5)), "--type", "data")


def test_a_disk_that_mtools_has_deleted_from_goes_to_tape(cli):
    loaders.write(loaders.pack_disk([CODE], "msx"), "a.dsk")
    tool("mcopy", "-i", "a.dsk", saved("old.bin", noise(50_000, 2)), "::")
    tool("mdel", "-i", "a.dsk", "::old.bin")
    assert "loss" not in cli("convert", "a.dsk", "a.cas").err


@pytest.mark.parametrize(("machine", "at", "bit"), [("cpc", 9, 0x80), ("msx", 11, 1)])
def test_a_read_only_file(cli, machine, at, bit):
    content = bytearray(loaders.pack_disk([CODE], machine).content)
    content[content.index(b"GAME    BIN") + at - (machine == "cpc")] |= bit
    refused(cli, "remove", saved("a.dsk", content), "GAME.BIN", because="GAME.BIN is marked read-only")
    refused(cli, "add", saved("b.dsk", content), saved("game.bin", b"\0new"), "--force", because="read-only")


def test_blocks_that_a_format_cannot_hold(cli):
    plain = loaders.pack_tape([CODE], "spectrum")
    turbo = Block.from_data(b"\xff" + noise(200), Timing(pilot=1500, pilot_pulses=3000, zero=400, one=800))
    loaders.write(Tape.from_blocks([plain.block(1), plain.block(2), turbo]), "a.tzx")
    refused(cli, "convert", "a.tzx", "a.tap", because="at 0:26.7: it is not whole bytes")
    refused(cli, "convert", "a.tzx", "a.dsk", because="has no header")
    assert [file.data for file in loaders.read("a.tap").files] == [CODE.data]


def test_files_that_a_tape_cannot_hold_or_load(cli):
    picture = MsxScreen(noise(0x3800)).to_file("TITLE", on_disk=True)
    saved("TITLE.SC2", loaders.file_bytes(picture, header=True))
    refused(cli, "pack", "TITLE.SC2", "-o", "a.cas", because="TITLE.SC2: it is a picture for video memory")
    loaders.write(loaders.pack_disk([CODE, File("A.COM", b"\0\x1a\1", FileType.DATA)], "msx"), "b.dsk")
    refused(cli, "convert", "b.dsk", "b.cas", because="A.COM has no load address")


def test_bytes_past_a_header(cli):
    content = b"\xfe\x00\xc8\xcd\xc8\x00\xc9" + bytes(range(1, 250))
    refused(cli, "pack", saved("a.bin", content), "-o", "a.cas", because="43 bytes more than its header says")
    cli("pack", "a.bin", "--type", "code", "--load", "0x9000", "-o", "b.cas")
    assert loaders.read("b.cas").files[0].data == content


def test_force_replaces_only_the_file_that_was_named(cli):
    loaders.write(loaders.pack_disk([File("level_one_a.bin", noise(99), load=0x4000)], "cpc"), "a.dsk")
    said = cli("add", "a.dsk", saved("level_one_b.bin", noise(99, 1)), "--load", 0x4000, status=1).err
    assert "shortens to LEVEL-ON.BIN" in said and "--force" not in said
    refused(cli, "add", "a.dsk", "level_one_b.bin", "--load", 0x4000, "--force", because="shortens to")


def test_a_picture_does_not_replace_a_loader_and_a_new_loader_keeps_its_order(cli):
    PIL.Image.new("RGB", (256, 192), "red").save("g.png")
    for name in ("a.tap", "b.tap"):
        cli("pack", saved("g.bin", noise(99)), "--load", 32768, "--loader", "-o", name)
    cli("add", "a.tap", "g.png", "--force")
    assert [(file.type, file.load) for file in loaders.read("a.tap").files][::2] == [("basic", None), ("code", 16384)]
    cli("add", "b.tap", "g.bin", "--load", 32768, "--loader", "--screen", "g.png", "--force")
    assert [file.load for file in loaders.read("b.tap").files] == [None, 16384, 32768]


def test_changes_made_at_once_all_arrive():
    loaders.write(loaders.pack_disk([], "cpc"), "a.dsk")
    names = [saved(f"{letter}.BIN", noise(999)) for letter in "ABCDEF"]
    runs = [subprocess.Popen([*MILENIO, "add", "a.dsk", name], stdout=subprocess.DEVNULL) for name in names]
    assert [run.wait(100) for run in runs] == [0] * 6
    assert sorted(file.name for file in loaders.read("a.dsk").files) == names
    assert sorted(tree(".")) == [*names, "a.dsk"]


@pytest.mark.parametrize("is_linked", [False, True])
def test_a_folders_conversion_spares_the_originals_in_it(cli, is_linked):
    out = "out" if is_linked else "in/out"
    Path("in").mkdir()
    Path(out).mkdir()
    loaders.write(loaders.pack_tape([CODE], "spectrum"), "in/a.tap")
    original = loaders.to_bytes(loaders.pack_tape([replace(CODE, name="RARE")], "spectrum"), "tzx")
    saved(f"{out}/a.tzx", original)
    if is_linked:
        link("in/b.tzx", "../out/a.tzx")
    assert "it is kept" in cli("convert", "in", out, "--format", "tzx", "--force", status=1).err
    assert Path(out, "a.tzx").read_bytes() == original


def test_audio_of_a_damaged_tape_is_written_and_reported(cli):
    content = bytearray(loaders.to_bytes(loaders.pack_tape([CODE], "spectrum"), "tap"))
    content[-9] ^= 1
    assert "checksum" in cli("wav", saved("a.tap", content), "-o", "a.wav", status=1).err
    assert soundfile.info("a.wav").duration > 10


def test_a_long_name_keeps_its_extension(cli):
    Path("in").mkdir()
    loaders.write(loaders.pack_tape([CODE], "spectrum"), f"in/{'n' * 140}.tap")
    cli("wav", "in", "-o", "out", "--format", "flac")
    [(name, content)] = tree("out").items()
    assert name.endswith(".flac") and content.startswith(b"fLaC")


@pytest.mark.parametrize("output", ["a.tap", "a.csw", "a.dsk"])
def test_notes_that_are_left_out_are_mentioned_once(cli, output):
    loaders.write(loaders.pack_tape([CODE], "spectrum"), "a.tzx", title="Lighthouse")
    assert cli("convert", "a.tzx", output).err.count("left out") == 1
    assert not cli("convert", "a.tzx", "b.pzx").err


def test_a_program_with_code_after_its_lines_does_not_grow_on_each_trip():
    program = loaders.tokenise("10 END", "msx", name="A")
    tape = first = loaders.pack_tape([replace(program, data=program.data + noise(99))])
    for _ in range(2):
        tape = loaders.as_tape(loaders.as_disk(tape))
    assert loaders.to_bytes(tape, "cas") == loaders.to_bytes(first, "cas")


def test_a_direct_recording_is_played_a_sample_for_each_sample():
    bits = noise(4000)
    tape = loaders.read(build.tzx(b"\x15\x4f\0\0\0\x08" + len(bits).to_bytes(3, "little") + bits))
    levels = "".join("1" if sample > 128 else "0" for sample in b"".join(loaders.render(tape, loaders.Audio(bits=8))))
    assert "".join(f"{byte:08b}" for byte in bits) in levels
