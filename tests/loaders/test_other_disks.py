"""TRD, SCL and DMK, an MSX disk in an extended DSK, and a +3's or a CPC's bare sectors."""

import os
import struct
from binascii import crc_hqx
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import loaders
from loaders import File, FileType, LossError, LossRefusedError
from tests.tools import noise, saved, tool

DATA = File("DATA.BIN", noise(9000), FileType.DATA)
CODE = noise(700, 1)
BOOT = loaders.tokenise('10 CLEAR 29999: RANDOMIZE USR 15619: REM :{RUN}"Game"{CODE}', "zx").data


def scl(*files):
    """Each file is its name with its type, two numbers, and its bytes."""
    padded = [data.ljust(-(-len(data) // 256) * 256, b"\0") for *_, data in files]
    entries = (struct.pack("<9sHHB", *file[:3], len(data) // 256) for file, data in zip(files, padded, strict=True))
    content = b"SINCLAIR" + bytes([len(files)]) + b"".join((*entries, *padded))
    return content + sum(content).to_bytes(4, "little")


GAME = scl((b"Game    C", 30000, len(CODE), CODE), (b"boot    B", len(BOOT), len(BOOT), BOOT + b"\x80\xaa\x0a\0"))


def dmk(raw, bad=()):
    """A one-sided MSX disk. The sectors in `bad` fail their CRC."""

    def field(mark, data, is_bad=False):
        marked = b"\xa1\xa1\xa1" + mark + data
        return bytes(12) + marked + (crc_hqx(marked, 0xFFFF) ^ is_bad).to_bytes(2) + b"N" * 22

    tracks = []
    for track in range(80):
        table, body = b"", b"N" * 80
        for id in range(1, 10):
            number = track * 9 + id - 1
            table += struct.pack("<H", 0x8000 | 128 + len(body) + 15)
            body += field(b"\xfe", bytes([track, 0, id, 2])) + field(b"\xfb", raw[number * 512 :][:512], number in bad)
        tracks.append((table.ljust(128, b"\0") + body).ljust(6378, b"N"))
    return struct.pack("<BBHB11x", 0, 80, 6378, 0x10) + b"".join(tracks)


MSX = loaders.pack_disk([DATA], "msx").content


@pytest.mark.parametrize("format", ["scl", "trd"])
def test_a_tr_dos_disk_gives_its_files(format):
    saved("a.scl", GAME)
    if format == "trd":
        tool("scl2trd", "a.scl", "a.trd")
    disk = loaders.read(f"a.{format}")
    assert (disk.format, disk.machine, disk.faults, disk.warnings) == (format, "spectrum", [], [])
    assert [(file.name, file.type, file.load, file.exec, file.data) for file in disk.files] == [
        ("Game.C", "code", 30000, None, CODE),
        ("boot.B", "basic", None, 10, BOOT),
    ]
    assert [entry.format for entry in loaders.catalog([f"a.{format}"])] == [format]
    with pytest.raises(LossError, match="TR-DOS disk cannot be changed in place"):
        loaders.remove_files(f"a.{format}", ["boot.B"])


@pytest.mark.parametrize(("format", "names"), [("tap", ["boot.B", "Game.C"]), ("dsk", ["GAME.C", "DISK"])])
def test_a_tr_dos_program_is_moved_to_a_tape_or_a_plus_3(format, names):
    files = loaders.read(loaders.to_bytes(loaders.read(GAME), format)).files
    program, code = sorted(files, key=lambda file: not file.is_program)
    assert [file.name for file in files] == names
    assert loaders.listing(program) == f'10 CLEAR 29999: LOAD "{code.name}"CODE : RANDOMIZE USR 30000\n'


def test_sectors_past_a_tr_dos_files_length_are_kept_and_an_array_is_named():
    disk = loaders.read(scl((b"boot    B", 9, 9, noise(256) + CODE), (b"words   D", 0, 5, b"\1\2\0ab\x80\xaa\0\xc2")))
    assert [(file.name, file.type) for file in disk.files] == [
        ("boot.B", "basic"),
        ("boot.B+", "data"),
        ("words.D", "strings"),
    ]
    assert disk.files[1].data.startswith(noise(256)[9:] + CODE)


def test_a_damaged_scl_says_so():
    assert "checksum" in loaders.read(GAME[:99] + b"?" + GAME[100:]).faults[0]
    cut = loaders.read(GAME[:-300])
    assert [file.ok for file in cut.files] == [False, False] and "track 0, side 1, sector 03h" in cut.faults[0]


def test_a_dmk_gives_its_files_and_becomes_a_plain_dsk():
    disk = loaders.read(saved("a.dmk", dmk(MSX)))
    assert (disk.format, disk.machine, disk.layout, disk.faults) == ("dmk", "msx", "msx-360", [])
    assert disk.files[0].data == DATA.data and loaders.to_bytes(disk, "dsk") == MSX
    with pytest.raises(LossError, match="only as a plain DSK") as refusal:
        loaders.remove_files("a.dmk", ["DATA.BIN"])
    assert refusal.value.remedies == [("layout", "msx-360")]


def test_a_bad_sector_in_a_dmk_damages_its_file_and_is_a_loss():
    disk = loaders.read(dmk(MSX, bad=[14]))
    assert disk.files[0].ok is False and "DATA.BIN: track 1, sector 06h" in disk.faults[0]
    with pytest.raises(LossRefusedError, match="a plain DSK cannot hold"):
        loaders.to_bytes(disk, "dsk")


def test_an_msx_disk_in_an_extended_dsk():
    raw = loaders.pack_disk([DATA], layout="msx-720").content
    tool("dsktrans", "-itype", "raw", "-otype", "edsk", "-format", "ibm720", saved("raw.dsk", raw), "a.dsk")
    disk = loaders.read("a.dsk")
    assert (disk.format, disk.machine, disk.files[0].data) == ("edsk", "msx", DATA.data)
    assert loaders.as_disk(disk, layout="msx-720").content == raw


@pytest.mark.parametrize(
    ("layout", "libdsk"),
    [("plus3", "pcw180"), ("plus3-720", "pcw720"), ("cpc-data", "cpcdata"), ("cpc-system", "cpcsys")],
)
def test_bare_sectors(layout, libdsk):
    made = loaders.pack_disk([File("CODE.BIN", CODE, load=0x8000)], layout=layout)
    tool("dsktrans", "-itype", "edsk", "-otype", "raw", "-format", libdsk, saved("a.dsk", made.content), "bare.dsk")
    disk = loaders.read("bare.dsk")
    assert (disk.format, disk.machine, disk.layout, disk.files) == ("bare-dsk", made.machine, layout, made.files)
    assert [file.name for file in loaders.add_files("bare.dsk", [DATA]).files] == ["CODE.BIN", "DATA.BIN"]
    again = loaders.read(loaders.to_bytes(disk, "dsk"))
    assert (again.format, again.layout, again.files) == ("edsk", layout, made.files)


def test_an_extracted_file_keeps_its_date(cli):
    when = datetime(1989, 8, 26, 21, 30, 14)
    os.utime(saved("OLD.DAT", CODE), (when.timestamp(),) * 2)
    tool("mcopy", "-m", "-i", saved("a.dsk", MSX), "OLD.DAT", "::")
    cli("extract", "a.dsk", "-o", "out")
    assert datetime.fromtimestamp(Path("out/OLD.DAT").stat().st_mtime) == when


def test_cp_m_plus_dates():
    disk = loaders.pack_disk([DATA], "zx")
    stamps = b"\x21" + struct.pack("<HBBHBB", 1, 0, 0, 4256, 0x21, 0x30) + bytes(23)
    assert disk.files[0].modified is None
    assert disk.patched(disk.sector(1, 1), stamps, at=96).files[0].modified == datetime(1989, 8, 26, 21, 30)


@given(st.sampled_from([GAME, dmk(MSX)[: 16 + 4 * 6378]]), st.data())
def test_any_damage_gives_an_image_or_one_of_our_errors(content, data):
    changed = bytearray(content[: data.draw(st.sampled_from([None, 9, 30, 300, 7000]))])
    for at, value in data.draw(
        st.lists(st.tuples(st.integers(0, min(len(changed), 900) - 1), st.integers(0, 255)), max_size=4)
    ):
        changed[at] = value
    try:
        assert all(file.name for file in loaders.read(bytes(changed)).files)
    except loaders.LoaderError as error:
        assert str(error).startswith("<bytes>: ")
