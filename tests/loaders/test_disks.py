"""Disks: against mtools, libdsk and cpmtools, and with the traps of real images."""

from pathlib import Path
from struct import pack

import pytest

import loaders
from loaders import File, FileType, LossError
from loaders.disk.formats import dsk
from tests.tools import noise, saved, tool

FILES = {"BIG.DAT": noise(40_000, 1), "ODD": noise(129, 2), "EMPTY.TXT": b"", "EVEN.BIN": noise(16384, 3)}
TRACK = 256 + 9 * 512


def contents(source):
    return {file.name: file.stored for file in loaders.read(source).files}


def ours(machine, files=FILES):
    return loaders.to_bytes(
        loaders.pack_disk([File(name, data, FileType.DATA) for name, data in files.items()], machine), "dsk"
    )


def patched(content, offset, new):
    return content[:offset] + new + content[offset + len(new) :]


@pytest.mark.parametrize("shape", ["-f 720", "-t 80 -h 1 -s 9", "-f 360", "-t 80 -h 2 -s 8", "-f 1440"])
def test_disks_from_mtools(shape):
    tool("mformat", "-C", *shape.split(), "-v", "LABEL", "-i", "m.dsk", "::")
    tool("mmd", "-i", "m.dsk", "::A", "::A/B")
    tool("mcopy", "-i", "m.dsk", saved("gap", noise(3000)), saved("ODD", FILES["ODD"]), "::")
    tool("mdel", "-i", "m.dsk", "::gap")
    tool("mcopy", "-i", "m.dsk", saved("BIG.DAT", FILES["BIG.DAT"]), saved("a long name.txt", b"x"), "::A/B")
    assert contents("m.dsk") == {"ODD": FILES["ODD"], "A/B/BIG.DAT": FILES["BIG.DAT"], "A/B/ALONGN~1.TXT": b"x"}


@pytest.mark.parametrize(("extra", "size"), [(1, 368_640), (400_000, 737_280)])
def test_mtools_reads_our_disks(extra, size):
    files = FILES | {"MORE": noise(extra)}
    assert Path(saved("m.dsk", ours("msx", files))).stat().st_size == size
    assert {name: tool("mcopy", "-i", "m.dsk", f"::{name}", "-") for name in files} == files


@pytest.mark.parametrize("container", ["dsk", "edsk"])
@pytest.mark.parametrize(("format", "layout"), [("cpcdata", "cpcdata"), ("cpcsys", "cpcsys"), ("pcw180", "pcw")])
def test_disks_from_cpmtools(container, format, layout):
    tool("dskform", "-type", container, "-format", format, "x.dsk")
    for name, data in FILES.items():
        tool("cpmcp", "-f", layout, "-T", container, "x.dsk", saved("f", data), f"0:{name}")
    tool("cpmcp", "-f", layout, "-T", container, "x.dsk", saved("f", b"other"), "3:ODD")
    tool("cpmchattr", "-f", layout, "-T", container, "x.dsk", "rs", "0:BIG.DAT")
    tool("cpmrm", "-f", layout, "-T", container, "x.dsk", "0:EVEN.BIN")
    assert contents("x.dsk") == {name: FILES[name] for name in FILES if name != "EVEN.BIN"} | {"3/ODD": b"other"}


@pytest.mark.parametrize(("machine", "layout"), [("cpc", "cpcdata"), ("spectrum", "pcw")])
def test_cpmtools_reads_our_disks(machine, layout):
    tool("fsck.cpm", "-n", "-f", layout, "-T", "edsk", saved("x.dsk", ours(machine)))
    for name, data in FILES.items():
        tool("cpmcp", "-f", layout, "-T", "edsk", "x.dsk", f"0:{name}", f"out-{name}")
        assert Path(f"out-{name}").read_bytes() == data


@pytest.mark.parametrize(
    "spoil",
    [
        pytest.param(lambda disk: patched(disk, 0, bytes(512)), id="no boot sector"),
        pytest.param(lambda disk: patched(disk, 19, pack("<HBH", 1440, 0xF9, 3)), id="boot sector of another size"),
        pytest.param(lambda disk: patched(patched(disk, 0, noise(512)), 512, b"\xf9"), id="wrong media byte too"),
        pytest.param(lambda disk: disk + bytes(368_640), id="padded"),
        pytest.param(lambda disk: disk[:102_400], id="only the used sectors"),
        pytest.param(lambda disk: patched(disk, 515, bytes(200)), id="first FAT wiped"),
    ],
)
def test_the_msx_layout_that_makes_sense_wins(spoil):
    assert contents(spoil(ours("msx"))) == FILES


def test_a_fat_cycle_and_a_folder_inside_itself():
    disk = ours("msx")
    looped = patched(patched(disk, 515, b"\3\x20\0"), 1539, b"\3\x20\0")
    image = loaders.read(looped)
    assert image.faults == ["BIG.DAT: its chain in the FAT, at offset 516, comes back to cluster 2"]
    assert [(file.ok, len(file.data)) for file in image.files[:2]] == [(False, 2048), (None, 129)]
    folder = b"LOOP       \x10" + bytes(14) + pack("<HI", 2, 0)
    image = loaders.read(patched(ours("msx", {"A": folder}), 5 * 512, folder))
    assert "inside itself" in image.faults[0]


@pytest.mark.parametrize("machine", ["msx", "cpc"])
def test_a_cut_disk_gives_what_it_has(machine):
    image = loaders.read(ours(machine)[:30_000])
    assert image.files[0].ok is False and image.files[0].data[:18_000] == FILES["BIG.DAT"][:18_000]
    assert any("offset" in fault and ("sector" in fault or "track" in fault) for fault in image.faults)


@pytest.mark.parametrize(
    "spoil",
    [
        pytest.param(lambda disk: patched(disk, 8, b" something else entirely "), id="signature"),
        pytest.param(lambda disk: patched(disk, 48, b"\x63"), id="99 tracks"),
        pytest.param(lambda disk: patched(patched(disk, 48, b"\x2a"), 92, b"\x13\x13"), id="42 tracks, 40 stored"),
        pytest.param(lambda disk: disk + b"Offset-Info\r\n\0\0" + noise(99), id="offset info"),
        pytest.param(lambda disk: patched(disk, 704, bytes(15) + b"\x10\0\x50" + bytes(14)), id="junk entry"),
        pytest.param(lambda disk: disk + b"** an archive's text **", id="text"),
        pytest.param(lambda disk: patched(disk, 256 + 10, b"  "), id="track tag"),
        pytest.param(lambda disk: patched(disk, 256 + 39 * TRACK + 27, b"\xcb"), id="absurd size code"),
        pytest.param(lambda disk: patched(disk, 512, disk[544:576] + disk[512:544]), id="extents out of order"),
        pytest.param(
            lambda disk: patched(disk, 512 + 6 * 32, b"\0\x1f\1\1\x0e\1ART   " + bytes(20)), id="catalogue art"
        ),
    ],
)
def test_dsk_traps(spoil):
    image = loaders.read(spoil(ours("cpc")))
    assert ({file.name: file.stored for file in image.files}, image.faults) == (FILES, [])


def test_two_sides_with_the_files_on_the_first():
    disk = ours("cpc")
    both = patched(patched(disk, 49, b"\2"), 52, b"\x13\0" * 40)
    assert (contents(both), len(loaders.read(both).blocks)) == (FILES, 80)


def test_a_protected_disk_lists_its_tracks_and_sectors():
    weak, crowded = [(0x99, noise(1536))], [(id, bytes([id]) * 128) for id in range(32)]
    content = dsk.write([weak, []])[: 256 + 256 + 1536]
    track = dsk.write([crowded[:29]])[256 : 256 + 24 + 29 * 8] + b"".join(
        pack("<6BH", 0, 0, n, 0, 0, 0, 128) for n in (29, 30, 31)
    )
    track = patched(track, 21, b"\x20").ljust(512, b"\0") + b"".join(data for _, data in crowded)
    image = loaders.read(patched(content, 53, bytes([len(track) // 256])) + track)
    assert (image.files, image.faults, "no file system" in image.warnings[0]) == ([], [], True)
    assert [(block.sectors, block.note) for block in image.blocks] == [((0x99,), "99h is weak"), (tuple(range(32)), "")]
    assert image.volume.tracks[1].sectors[31].data == b"\x1f" * 128
    with pytest.raises(LossError):
        loaders.to_bytes(image, "cdt")


def test_headers_say_whose_disk_it_is_and_a_sum_of_zero_is_no_header():
    plus3 = loaders.file_bytes(File("A", b"abc", load=40000, machine=loaders.Machine.SPECTRUM), header=True)
    assert plus3[:24] == b"PLUS3DOS\x1a\1\0" + pack("<IBHHHH", 131, 3, 3, 40000, 0x8000, 0)
    image = loaders.read(ours("cpc", {"A": plus3}))
    assert (image.machine, image.files[0].data, image.files[0].load) == ("spectrum", b"abc", 40000)
    assert loaders.read(ours("cpc", {"Z": bytes(300)})).files[0].data == bytes(300)


@pytest.mark.parametrize("machine", ["msx", "cpc", "spectrum"])
def test_what_does_not_fit_is_refused(machine):
    for files in ({"A": bytes(800_000)}, {f"F{number}": b"x" for number in range(113)}):
        with pytest.raises(LossError):
            ours(machine, files)
