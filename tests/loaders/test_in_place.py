"""Adding, removing and renaming files, with every other byte as it was."""

import gzip
import zipfile
from pathlib import Path
from random import Random

import pytest

import loaders
from loaders import Block, ExistsError, File, FileType, LoaderError, LossError, OptionError, Tape
from milenio.cli import main
from tests.tools import noise, saved, tool

TAPES = [("tap", "zx"), ("tzx", "zx"), ("cdt", "cpc"), ("cas", "msx"), ("tsx", "msx")]
TAPES += [("pzx", machine) for machine in ("zx", "cpc", "msx")]


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def code(name, size=300):
    return File(name, noise(size, size), load=0x9000)


def raw(name, size):
    return File(name, b"\0" * (size > 0) + noise(max(size - 1, 0), size), FileType.DATA)


def changed_at(old, path):
    new = Path(path).read_bytes()
    assert len(new) == len(old)
    return [at for at in range(len(old)) if old[at] != new[at]]


def refused(error, words, change, path, *arguments, **options):
    before = {file: file.read_bytes() for file in Path().iterdir()}
    with pytest.raises(error, match=words):
        change(path, *arguments, **options)
    assert {file: file.read_bytes() for file in Path().iterdir()} == before


def test_mtools_agrees_and_the_rest_stays():
    tool("mformat", "-C", "-f", 720, "-v", "MINE", "-i", "m.dsk", "::")
    tool("mmd", "-i", "m.dsk", "::GAMES")
    for name in ("KEEP.DAT", "a long name.txt", "GAMES/OLD.DAT"):
        tool("mcopy", "-i", "m.dsk", saved("x", noise(3000)), f"::{name}")
    old = Path("m.dsk").read_bytes()
    loaders.rename_file("m.dsk", "games/old.dat", "ole.dat")
    assert len(changed_at(old, "m.dsk")) == 1
    loaders.remove_files("m.dsk", ["ALONGN~1.TXT"])
    many = [raw(f"GAMES/F{n}", n) for n in range(40)]  # More than the folder's one cluster has room for.
    loaders.add_files("m.dsk", [raw("NEW.DAT", 400_000), *many])
    new = Path("m.dsk").read_bytes()
    entry = old.index(b"KEEP    DAT")
    assert (len(new), new[:512], new[entry : entry + 32]) == (len(old), old[:512], old[entry : entry + 32])
    assert b"long" not in tool("mdir", "-i", "m.dsk", "::")
    expected = {"NEW.DAT": raw("", 400_000).data, "GAMES/OLE.DAT": noise(3000), "GAMES/F39": many[-1].data}
    assert {name: tool("mtype", "-i", "m.dsk", f"::{name}") for name in expected} == expected


@pytest.mark.parametrize("container", ["dsk", "edsk"])
@pytest.mark.parametrize(("form", "name"), [("cpcsys", "cpcsys"), ("pcw180", "pcw"), ("pcw720", "cf2dd")])
def test_cpmtools_agrees_and_the_rest_stays(form, name, container):
    tool("dskform", "-type", container, "-format", form, "c.dsk")
    how = "-f", name, "-T", container, "c.dsk"
    tool("cpmcp", *how, saved("x", noise(40_000)), "3:OLD.DAT")
    tool("cpmcp", *how, "x", "0:GONE.DAT")
    tool("cpmchattr", *how, "rs", "3:OLD.DAT")
    old = Path("c.dsk").read_bytes()
    loaders.rename_file("c.dsk", "3/old.dat", "ole.dat")
    assert len(changed_at(old, "c.dsk")) == 3  # A letter in each extent: the attributes stay.
    loaders.remove_files("c.dsk", ["GONE.DAT"])
    assert len(changed_at(old, "c.dsk")) == 6
    loaders.add_files("c.dsk", [raw("NEW.DAT", 120_001), raw("EMPTY", 0)])
    assert changed_at(old, "c.dsk")[0] > 256 + (256 + 9 * 512) * (2 if form == "cpcsys" else 1)
    tool("fsck.cpm", "-n", *how)
    for file, data in (("0:NEW.DAT", raw("", 120_001).data), ("3:OLE.DAT", noise(40_000)), ("0:EMPTY", b"")):
        tool("cpmcp", *how, file, file[2:])
        assert Path(file[2:]).read_bytes() == data


@pytest.mark.parametrize("layout", ["msx-320", "plus3-720", "cpc-ibm", "parados-40d", "romdos-d80"])
def test_any_run_of_changes_leaves_the_files_that_it_should(layout):
    random, files = Random(layout), {}
    loaders.write(loaders.pack_disk([], layout=layout), "a.dsk")
    for step in range(8):
        name, other = f"F{step}", random.choice([*files] or [""])
        if not other or step % 4 < 2:
            files[name] = raw(name, random.choice([0, 1, 128, 16384, 16385, 32768, 33_000])).data
            image = loaders.add_files("a.dsk", [File(name, files[name], FileType.DATA)])
        elif step % 4 == 2:
            files[name], image = files.pop(other), loaders.rename_file("a.dsk", other, name)
        else:
            image, _ = loaders.remove_files("a.dsk", [other]), files.pop(other)
        assert ({file.name: file.stored for file in image.files}, image.layout, image.warnings) == (files, layout, [])


@pytest.mark.parametrize(("layout", "entries"), [("msx-360", 112), ("cpc-data", 64)])
def test_a_disk_refuses_what_it_cannot_take(layout, entries):
    loaders.write(loaders.pack_disk([raw("A", 100_000), raw("B", 1)], layout=layout), "a.dsk")
    refused(LossError, "a.dsk: not changed: the disk is full", loaders.add_files, "a.dsk", [raw("C", 300_000)])
    refused(LossError, "directory is full", loaders.add_files, "a.dsk", [raw(f"F{n}", 0) for n in range(entries)])
    refused(ExistsError, "already a file named B", loaders.add_files, "a.dsk", [raw("C", 1), raw("b", 1)])
    refused(LossError, "two of the new", loaders.add_files, "a.dsk", [raw("LONGNAME1", 1), raw("LONGNAME2", 1)])
    refused(LossError, "already a file named B", loaders.rename_file, "a.dsk", "A", "b")
    refused(OptionError, "TOO.LONG can", loaders.rename_file, "a.dsk", "A", "too long a name")
    refused(OptionError, "folder", loaders.add_files, "a.dsk", [raw("NO/C", 1)])
    refused(OptionError, "no speed", loaders.add_files, "a.dsk", [raw("C", 1)], baud=2000)
    refused(LoaderError, "no file named C; its files are: A, B", loaders.remove_files, "a.dsk", ["A", "C"])
    assert len(loaders.add_files("a.dsk", [raw("A", 150_000)], overwrite=True).files) == 2


@pytest.mark.parametrize(
    ("layout", "at", "value", "words"),
    [
        ("cpc-data", 256 + 30 * 4864 + 28, 0x20, "track 30, side 0, sector C1h: it has a CRC error"),
        ("cpc-data", 256 + 30 * 4864 + 29, 0x40, "deleted-data mark"),
        ("cpc-data", 256 + 39 * 4864 + 26, 0x07, "track 39, side 0, has other sectors"),
        ("cpc-data", 256 + 20 * 4864 + 21, 0, "track 20, side 0, is unformatted"),
        ("msx-360", 3 * 512 + 100, 1, "copies of the FAT differ"),
        ("msx-360", 5 * 512 + 32 + 26, 2, "shares clusters"),
    ],
)
def test_a_damaged_or_protected_disk_is_left_alone(layout, at, value, words):
    content = bytearray(loaders.pack_disk([raw("A", 10), raw("B", 10)], layout=layout).content)
    content[at] = value
    refused(LossError, words, loaders.remove_files, saved("a.dsk", content), ["A"])


def test_data_that_no_file_owns_is_taken_last_and_only_if_allowed():
    disk, said = loaders.pack_disk([], "cpc"), []
    loaders.write(disk.patched(disk.sector(0, 0xC5), b"a game's level"), "a.dsk")
    loaders.add_files("a.dsk", [raw("A", 177 * 1024)])
    before = Path("a.dsk").read_bytes()
    with pytest.raises(loaders.LossRefusedError, match=r"512 bytes of data, from track 0 on"):
        loaders.add_files("a.dsk", [raw("B", 9)])
    assert b"a game's level" in before and Path("a.dsk").read_bytes() == before
    assert len(loaders.add_files("a.dsk", [raw("B", 9)], allow_loss=True, tell=said.append).files) == 2
    assert len(said) == 1 and said[0].kind == "loss" and said[0].startswith("512 bytes")


def test_recordings_archives_and_read_only_files_are_left_alone():
    tape = loaders.pack_tape([code("A"), code("B")], "zx")
    for name in ("a.wav", "a.csw", "a.tap"):
        loaders.write(tape, name)
    with zipfile.ZipFile("a.zip", "w") as zipped:
        zipped.write("a.tap")
    saved("a.tap.gz", gzip.compress(Path("a.tap").read_bytes()))
    for name in ("a.wav", "a.csw"):
        refused(LossError, "a recording", loaders.remove_files, name, ["A"])
    for name in ("a.zip", "a.zip/a.tap", "a.tap.gz"):
        refused(LossError, "inside an archive", loaders.remove_files, name, ["A"])
    Path("a.tap").chmod(0o444)
    refused(loaders.StorageError, "read-only", loaders.remove_files, "a.tap", ["A"])


@pytest.mark.parametrize(("format", "machine"), TAPES)
def test_a_changed_tape_is_the_one_that_would_have_been_packed(format, machine):
    def packed(*files):
        return loaders.to_bytes(loaders.pack_tape(files, machine), format)

    def holds(*files):
        if (format, machine) != ("pzx", "msx"):
            return path.read_bytes() == packed(*files)
        found, expected = (loaders.read(each).pulses() for each in (path, packed(*files)))
        return len(found) == len(expected) and abs(found - expected).max() <= 1  # Its times are rounded as they add up.

    a, b, c = code("A", 101), code("B", 2100), code("C", 77)
    path = Path(saved(f"a.{format}", packed(a, b)))
    loaders.add_files(path, [c])
    assert holds(a, b, c)
    loaders.rename_file(path, "b", "NEW")
    assert holds(a, code("NEW", 2100), c)
    loaders.add_files(path, [code("NEW", 50)], overwrite=True)
    assert holds(a, code("NEW", 50), c)
    loaders.remove_files(path, ["#1", "NEW"])
    assert holds(c)


def test_a_tapes_other_blocks_stay_and_tzxlist_agrees():
    one, two = (loaders.to_bytes(loaders.pack_tape([code(name)], "zx"), "tzx")[10:] for name in ("ONE", "TWO"))
    head, text = b"ZXTape!\x1a\1\x0a", b"\x30\4note"
    path = Path(saved("a.tzx", head + text + one + text + bytes(9)))
    loaders.add_files(path, [code("TWO")])
    assert path.read_bytes() == head + text + one + text + two + bytes(9)
    loaders.remove_files(path, ["ONE"])
    assert path.read_bytes() == head + text + text + two + bytes(9)
    loaders.rename_file(saved("b.tzx", head + one), "ONE", "Uno dos")
    listed = tool("tzxlist", "b.tzx")
    assert (b'"Uno dos   "' in listed, listed.count(b"(PASS)")) == (True, 2)


def test_a_tape_refuses_what_it_cannot_take():
    loaders.write(
        tape := loaders.pack_tape([code("A"), code("A", 5), code("B"), File("", b"x", FileType.BLOCK)], "zx"), "a.tap"
    )
    refused(ExistsError, "already a file named B", loaders.add_files, "a.tap", [code("B")])
    refused(LossError, "#1 or #2", loaders.remove_files, "a.tap", ["A"])
    refused(LossError, "already", loaders.rename_file, "a.tap", "#1", "B")
    refused(LossError, "no header", loaders.rename_file, "a.tap", "#4", "C")
    refused(OptionError, "0123456789 can", loaders.rename_file, "a.tap", "B", "0123456789A")
    refused(LossError, "cannot be empty", loaders.remove_files, "a.tap", ["#1", "#2", "#3", "#4"])
    refused(LossError, "not the cpc", loaders.add_files, "a.tap", [code("C")], machine="cpc")
    refused(LossError, "damaged", loaders.remove_files, saved("cut.tap", Path("a.tap").read_bytes()[:-9]), ["B"])
    jump = saved("jump.tzx", loaders.to_bytes(tape, "tzx") + b"\x23\1\0")
    refused(LossError, "jump", loaders.remove_files, jump, ["B"])
    pulses = [Random(n).randrange(300, 3000) for n in range(500)]
    loaders.write(Tape.from_blocks([tape.block(5), tape.block(6), Block.from_pulses(pulses)]), "own.tzx")
    refused(LossError, "copy-protected", loaders.add_files, "own.tzx", [code("C")])
    loaders.write(Tape.from_pulses(tape.pulses()), "pulses.pzx")
    refused(LossError, "both B and other data", loaders.remove_files, "pulses.pzx", ["B"])


@pytest.mark.parametrize("layout", ["msx-720", "cpc-system", "romdos-d20"])
def test_convert_keeps_the_first_disk(layout):
    first = loaders.pack_disk([code("A")], layout=layout)
    first = first.patched(first.sectors[0], b"our boot code", at=300 if layout != "romdos-d20" else 481)
    loaders.write(first, "a.dsk")
    loaders.write(loaders.pack_disk([code("A", 9)], first.machine), "b.dsk")
    assert main(["convert", "a.dsk", "b.dsk", "c.dsk"]) == 0
    joined = loaders.read("c.dsk")
    assert (joined.layout, [file.name for file in joined.files]) == (layout, ["A", "A2"])
    assert b"our boot code" in joined.content


def test_convert_says_when_it_needs_a_larger_disk(capsys):
    for name in "AB":
        loaders.write(loaders.pack_disk([raw(name, 200_000)], "msx"), f"{name}.dsk")
    assert main(["convert", "A.dsk", "B.dsk", "c.dsk"]) == 0
    assert "on a new disk" in capsys.readouterr().err
    assert loaders.read("c.dsk").layout == "msx-720"


def test_the_commands(capsys):
    saved("one.bin", noise(100))
    loaders.write(loaders.pack_disk([code("ONE.BIN")], layout="cpc-system"), "a.dsk")
    assert main(["add", "a.dsk", "one.bin", "--load", "0x5000"]) == 1
    assert "already a file named ONE.BIN" in capsys.readouterr().err
    assert main(["add", "a.dsk", saved("two.bin", noise(9)), "--load", "0x5000"]) == 0
    assert main(["add", "a.dsk", "two.bin", "--load", "0x6000", "--force"]) == 0
    assert main(["add", "a.dsk", "a.dsk"]) == 2
    assert main(["rename", "a.dsk", "two.bin", "three.bin"]) == main(["remove", "a.dsk", "one.bin"]) == 0
    disk = loaders.read("a.dsk")
    assert (disk.layout, [(file.name, file.load) for file in disk.files]) == ("cpc-system", [("THREE.BIN", 0x6000)])


def test_convert_takes_a_layout():
    loaders.write(loaders.pack_tape([code("A")], "cpc"), "a.cdt")
    assert main(["convert", "a.cdt", "a.dsk", "--layout", "cpc-system"]) == 0
    assert main(["convert", "a.dsk", "b.dsk", "--layout", "parados-80"]) == 0
    assert main(["convert", "a.dsk", "b.cdt", "--layout", "parados-80"]) == 2
    disks = [loaders.read(name) for name in ("a.dsk", "b.dsk")]
    assert [(disk.layout, disk.files[0].data) for disk in disks] == [
        (layout, code("A").data) for layout in ("cpc-system", "parados-80")
    ]


@pytest.mark.parametrize("pause", [0, 0.001])
def test_a_new_file_does_not_run_on_from_the_last_block(pause):
    loaders.write(Tape.from_blocks([Block.from_data(b"\x42" + noise(200), pause=pause)]), "a.cdt")
    tape = loaders.add_files("a.cdt", [code("A")], machine="cpc")
    assert ([file.name for file in tape.files], tape.blocks[1].seconds) == (["", "A"], 1)


@pytest.mark.parametrize("format", ["cdt", "dsk"])
def test_add_says_what_it_changed_and_keeps_to_the_images_machine(format, capsys):
    loaders.write(loaders.pack_tape([code("A")], "cpc"), image := f"a.{format}")
    words = ["add", image, saved("a much longer name.bin", noise(50)), "--load", "0x9000"]
    assert main([*words, "--machine", "spectrum"]) == 1
    assert "it is for the cpc, not the spectrum" in capsys.readouterr().err
    assert main(words) == 0
    assert f"named {loaders.read(image).files[1].name} on the" in capsys.readouterr().err
