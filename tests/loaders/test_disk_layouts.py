"""Disks as people have them: two sides, double steps, and the layouts of ParaDOS and ROMDOS."""

import os
from functools import partial
from pathlib import Path

import pytest

import loaders
from loaders import DISK_LAYOUTS, File, FileType, OptionError
from loaders.disk import layouts
from loaders.disk.filesystems.cpm.writing import make
from loaders.disk.formats import dsk
from tests.tools import noise, tool

TRACK = 256 + 9 * 512
BIG = noise(150_000)

# First ID, sectors, cylinders, sides, reserved tracks, block, directory entries, and logical extents an entry.
PUBLISHED = {
    "cpc-system": (0x41, 9, 40, 1, 2, 1024, 64, 1),
    "cpc-ibm": (0x01, 8, 40, 1, 1, 1024, 64, 1),
    "plus3-720": (0x01, 9, 80, 2, 1, 2048, 256, 1),
    "parados-41": (0x81, 10, 41, 1, 0, 1024, 64, 1),
    "parados-40d": (0xA1, 10, 40, 2, 0, 2048, 128, 2),
    "parados-80": (0x91, 10, 80, 1, 0, 2048, 128, 2),
    "romdos-d1": (0x01, 9, 80, 2, 0, 2048, 128, 1),
    "romdos-d2": (0x21, 9, 80, 2, 0, 2048, 256, 1),
    "romdos-d10": (0x11, 10, 80, 2, 0, 2048, 128, 1),
    "romdos-d20": (0x31, 10, 80, 2, 0, 2048, 256, 1),
    "romdos-d40": (0x51, 10, 40, 2, 0, 2048, 128, 1),
    "romdos-d80": (0x71, 10, 80, 1, 0, 2048, 128, 1),
}
READ_ONLY = {
    "D40 on one side": (0x51, 10, 80, 1, 0, 2048, 128, 2),
    "data, two sides": (0xC1, 9, 40, 2, 0, 2048, 128, 2),
    "data, 80 tracks": (0xC1, 9, 80, 1, 0, 2048, 128, 2),
    "data, both": (0xC1, 9, 80, 2, 0, 4096, 128, 4),
    "system, both": (0x41, 9, 80, 2, 2, 4096, 128, 4),
    "Vortex": (0x01, 9, 80, 2, 2, 4096, 128, 4),
}


def stored(content):
    image = loaders.read(content)
    assert not image.faults
    return {file.name: file.stored for file in image.files}


def described(shape, folder, order="alt"):
    """Runs libdsk's and cpmtools' programs in a folder where they know this shape as "it"."""
    first_id, sectors, cylinders, sides, reserved, block, entries, extents = shape
    Path(folder, ".libdskrc").write_text(
        f"[it]\nsides = {order}\ncylinders = {cylinders}\nheads = {sides}\nsectors = {sectors}\n"
        f"secbase = {first_id}\nsecsize = 512\ndatarate = SD\n"
    )
    Path(folder, "diskdefs").write_text(
        f"diskdef it\n seclen 512\n tracks {cylinders * sides}\n sectrk {sectors}\n blocksize {block}\n"
        f" maxdir {entries}\n boottrk {reserved}\n logicalextents {extents}\n os 2.2\n libdsk:format it\nend\n"
    )
    return partial(tool, cwd=folder, env=os.environ | {"HOME": str(folder)})


@pytest.mark.parametrize("name", [*(name for name in PUBLISHED if name != "plus3-720"), *READ_ONLY])
def test_we_read_what_cpmtools_writes(name, tmp_path):
    run = described((PUBLISHED | READ_ONLY)[name], tmp_path)
    run("dskform", "-type", "edsk", "-format", "it", "a.dsk")
    files = {"BIG.DAT": BIG, "SMALL.DAT": noise(300, 1)}
    for file, data in files.items():
        (tmp_path / file).write_bytes(data)
    run("cpmcp", "-f", "it", "-T", "edsk", "a.dsk", *files, "0:")
    disk = loaders.read(tmp_path / "a.dsk")
    assert {file.name: file.stored for file in disk.files} == files
    assert (disk.layout, disk.warnings, disk.faults) == (name if name in PUBLISHED else None, [], [])


@pytest.mark.parametrize("name", PUBLISHED)
def test_cpmtools_reads_what_we_write(name, tmp_path):
    loaders.write(loaders.pack_disk([File("BIG.DAT", BIG, FileType.DATA)], layout=name), tmp_path / "a.dsk")
    described(PUBLISHED[name], tmp_path)("cpmcp", "-f", "it", "-T", "edsk", "a.dsk", "0:BIG.DAT", "out")
    assert (tmp_path / "out").read_bytes() == BIG


def test_cpmtools_reads_what_we_add_on_the_way_back(tmp_path):
    layout = layouts.PLUS3._replace(sides=2, block=2048, is_specified=True, order=layouts.Order.OUT_AND_BACK)
    (tmp_path / "a.dsk").write_bytes(dsk.write(make([("A", BIG)], layout), 2))
    loaders.add_files(tmp_path / "a.dsk", [File("B", BIG[::-1], FileType.DATA)])
    described((1, 9, 40, 2, 1, 2048, 128, 2), tmp_path, "outback")(
        "cpmcp", "-f", "it", "-T", "edsk", "a.dsk", "0:B", "b"
    )
    assert (tmp_path / "b").read_bytes() == BIG[::-1]


@pytest.mark.parametrize("name", DISK_LAYOUTS)
@pytest.mark.parametrize("size", [None, 1, 40_000])
def test_a_new_disk_is_known_for_what_it_is(name, size):
    disk = loaders.pack_disk([File("A", noise(size), FileType.DATA)] if size else [], layout=name)
    again = loaders.read(disk.content)
    assert (again.layout, again.machine, again.warnings) == (name, DISK_LAYOUTS[name], [])


def test_a_layout_must_be_the_machines():
    with pytest.raises(OptionError, match="its layouts are msx-360"):
        loaders.pack_disk([], "msx", layout="cpc-data")
    with pytest.raises(OptionError, match="no disk layout 'big'"):
        loaders.pack_disk([], "msx", layout="big")


@pytest.mark.parametrize("order", list(layouts.Order))
def test_the_sides_run_in_any_order(order):
    layout = layouts.PLUS3._replace(sides=2, block=2048, is_specified=True)
    tracks = make([("A", data := noise(200_000))], layout)
    if order is not layouts.Order.ALTERNATE:
        tracks[0][0] = 1, b"\3\2" + tracks[0][0][1][2:]
        back = tracks[:39:-1] if order is layouts.Order.OUT_AND_BACK else tracks[40:]
        tracks = [track for pair in zip(tracks[:40], back, strict=True) for track in pair]
    assert stored(dsk.write(tracks, 2)) == {"A": data}


def double_stepped(content, between):
    """`between` is what the drive found on odd tracks: the one "before", the one "after", or "nothing"."""
    tracks = [content[at : at + TRACK] for at in range(256, len(content), TRACK)]
    odd = {"before": tracks, "after": [*tracks[1:], b""], "nothing": [b""] * 40}[between]
    found = [track for pair in zip(tracks, odd, strict=True) for track in pair]
    sizes = bytes(len(track) // 256 for track in found).ljust(204, b"\0")
    return content[:48] + bytes([80, 1, 0, 0]) + sizes + b"".join(found)


@pytest.mark.parametrize("between", ["before", "after", "nothing"])
@pytest.mark.parametrize("layout", ["cpc-data", "cpc-system", "plus3"])
def test_double_steps_are_read_and_changed(layout, between, tmp_path):
    files = [File("A", BIG, FileType.DATA), File("B", noise(9000, 2), FileType.DATA)]
    path = tmp_path / "a.dsk"
    path.write_bytes(double_stepped(loaders.pack_disk(files[:1], layout=layout).content, between))
    assert stored(path) == {"A": BIG}
    assert "Double-stepped" in loaders.add_files(path, files[1:]).notes[1]
    assert path.read_bytes() == double_stepped(loaders.pack_disk(files, layout=layout).content, between)


def test_an_echo_stands_in_for_a_bad_sector():
    content = bytearray(double_stepped(loaders.pack_disk([File("A", BIG, FileType.DATA)], "cpc").content, "before"))
    content[256 + 4 * TRACK + 28] = 0x20
    content[256 + 4 * TRACK + 256] ^= 1
    assert stored(bytes(content)) == {"A": BIG}


def two_sides(front, back):
    return dsk.write([track for pair in zip(front, back, strict=True) for track in pair], 2)


@pytest.mark.parametrize("layout", [layouts.CPC_DATA, layouts.CPC_SYSTEM, layouts.PLUS3])
def test_each_side_may_have_a_file_system(layout, tmp_path):
    front, back = [("A", noise(500)), ("B", b"front")], [("B", b"back"), ("C", BIG)]
    path = tmp_path / "a.dsk"
    path.write_bytes(two_sides(make(front, layouts.CPC_DATA), make(back, layout)))
    assert stored(path) == {**dict(front), "side1/B": b"back", "C": BIG}
    loaders.remove_files(path, ["B"])
    changed = loaders.add_files(path, [File("side1/D", b"\0new", FileType.DATA)])
    assert changed.notes[1].endswith("with B, C, D")
    assert stored(path) == {"A": noise(500), "B": b"back", "C": BIG, "D": b"\0new"}


def test_a_second_side_is_never_passed_over_in_silence():
    front = make([("A", BIG)], layouts.CPC_DATA)
    junk = [[(id, noise(512, id)) for id, _ in track] for track in front]
    for back, warning in ((front, "side 1 is a copy of side 0"), (junk, "side 1 holds data, but no file system")):
        image = loaders.read(two_sides(front, back))
        assert ([file.stored for file in image.files], image.warnings) == ([BIG], [warning])
    assert stored(two_sides([[]] * 40, front)) == {"A": BIG}


def test_doubt_is_said_and_stops_a_change(tmp_path):
    """One block of a file is as long as it needs whatever the block's size, and both places hold something."""
    tracks = make([("A", noise(500))], layouts.CPC_DATA._replace(tracks=80, block=2048))
    tracks[0] = [(id, noise(512, 5) if id == 0xC5 else data) for id, data in tracks[0]]
    tracks[0] = [(id, b"\xe5" * 512 if 0xC5 < id < 0xC9 else data) for id, data in tracks[0]]
    (path := tmp_path / "a.dsk").write_bytes(dsk.write(tracks))
    assert any("the layout is in doubt" in warning for warning in loaders.read(path).warnings)
    with pytest.raises(loaders.LossError, match="in doubt"):
        loaders.remove_files(path, ["A"])


@pytest.mark.parametrize("entry", [b"\0NADA\0\0\0\0TXT\0", b"\0NADA    TXT\x20"])
def test_an_empty_file_may_have_an_odd_entry(entry):
    disk = loaders.pack_disk([], "cpc")
    assert stored(disk.patched(disk.sector(0, 0xC1), entry.ljust(32, b"\0")).content) == {"NADA.TXT": b""}


def test_a_one_sided_msx_disk_may_have_been_read_on_both(tmp_path):
    front, back = (loaders.pack_disk([File("A", data, FileType.DATA)], "msx").content for data in (BIG, b"\0back"))

    def both(other):
        return b"".join(side[at : at + 4608] for at in range(0, len(front), 4608) for side in (front, other))

    blank = b"\xe5" * len(front)
    assert stored(both(blank)) == stored(both(front)) == stored(front + blank) == {"A": BIG}
    assert stored(both(back)) == {"A": BIG, "side1/A": b"\0back"}
    (tmp_path / "a.dsk").write_bytes(both(blank))
    with pytest.raises(loaders.LossError, match="both sides"):
        loaders.remove_files(tmp_path / "a.dsk", ["A"])
