"""A file is taken for what it is, and what the user states wins over any guess."""

import csv
import io
import zipfile
from pathlib import Path

import PIL.Image
import pytest

import loaders
from loaders import File, FileType, MsxScreen
from loaders.audio import soundcard
from loaders.machines.cpc.header import scramble
from milenio.storage.settings import Settings
from tests.tools import noise, saved


def disk_with(machine, name, content):
    return saved("a.dsk", loaders.pack_disk([File(name, content, FileType.DATA)], machine).content)


def packed(cli, name, content, *words, output="a.cas"):
    cli("pack", saved(name, content), *words, "-o", output, "--force")
    return loaders.read(output).files[0]


def test_a_jpeg_on_an_msx_disk_is_not_basic(cli):
    PIL.Image.new("RGB", (99, 99)).save(jpeg := io.BytesIO(), "JPEG")
    cli("extract", disk_with("msx", "A.JPG", jpeg.getvalue()), "--no-header", "-o", "out")
    assert Path("out/A.JPG").read_bytes() == jpeg.getvalue()


def test_protected_code_on_a_cpc_disk_is_unscrambled():
    head = bytearray(loaders.file_bytes(File("A", b"PLAIN TEXT HERE!", load=0x4000, machine="cpc"), True)[:128])
    head[18] |= 1
    head[67:69] = sum(head[:67]).to_bytes(2, "little")
    disk = loaders.read(disk_with("cpc", "A", bytes(head) + scramble(b"PLAIN TEXT HERE!")))
    assert disk.files[0].data == loaders.as_tape(disk).files[0].data == b"PLAIN TEXT HERE!"


def test_a_file_of_user_20_is_listed():
    content = bytearray(Path(disk_with("cpc", "HIDDEN.BIN", noise(256))).read_bytes())
    content[content.index(b"HIDDEN  BIN") - 1] = 20
    assert [(file.name, file.data) for file in loaders.read(content).files] == [("20/HIDDEN.BIN", noise(256))]


def test_a_file_shorter_than_its_header_says_is_only_odd(cli):
    stored = loaders.file_bytes(File("A", noise(2000), load=0x4000, machine="cpc"), True)
    assert "warning: A: it is shorter" in cli("extract", disk_with("cpc", "A", stored[:1024]), "-o", "out").err


def test_msx_dos_2_keeps_its_last_fat_for_undel(cli):
    before = Path(disk_with("msx", "OLD", noise(3000))).read_bytes()
    cli("remove", "a.dsk", "OLD")
    content = bytearray(Path("a.dsk").read_bytes())
    content[0x20:0x27], content[0x600:0xA00] = b"VOL_ID\1", before[0x600:0xA00]
    assert not cli("add", saved("a.dsk", content), saved("A.BIN", noise(99))).err
    content = Path("a.dsk").read_bytes()
    assert content[0x26] == 0 and content[0x200:0x600] == content[0x600:0xA00]


@pytest.mark.parametrize(
    ("machine", "tape", "text", "end"),
    [
        ("msx", "a.cas", b'10 PRINT "\1Y\1N\xa4"\r\n20 END\r\n', b"\x1a"),
        ("cpc", "a.cdt", b"10 PRINT 654\r\n20 END\r\n", bytes(106)),
    ],
)
@pytest.mark.parametrize("name", ["A.BAS", "A.ASC"])
def test_text_that_a_machine_saved(cli, machine, tape, text, end, name):
    assert cli("list", disk_with(machine, name, text + end)).out.endswith("20 END\n")
    file = packed(cli, name, text + end, output=tape)
    assert (file.type, file.data) == ("ascii", text)


def test_text_that_was_extracted_from_a_tape_goes_back_as_it_was(cli):
    assert packed(cli, "NOTES", b"Aqu\xa1 y all\xa0\r\n").data == b"Aqu\xa1 y all\xa0\r\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(("name", "text"), [("a.bas", '10 PRINT "Año"\r\n'), ("a.txt", "Año nuevo\r\n")])
def test_any_editors_encoding_gives_the_same_file(cli, encoding, name, text):
    file = packed(cli, name, text.encode(encoding))
    assert file == packed(cli, name, text.encode()) and b"A\xa4o" in file.data


@pytest.mark.parametrize(
    ("text", "output", "causes"),
    [
        ('10 PRINT "A"\r\n\x1a20 PRINT "B"\r\n', "a.tap", ["line 2, column 1: 1Ah"]),
        ('10 PRINT "A"\r\n\x1a20 PRINT "B"\r\n', "a.cas", ["line 2, column 1: 1Ah"]),
        (f'20 END\n10 PRINT "{"x" * 300}"\n99999 END\n', "a.cas", ["line 2, column 2", "line 3, column 1"]),
    ],
)
def test_every_fault_in_a_listing_is_named(cli, text, output, causes):
    said = cli("pack", saved("a.bas", text.encode()), "-o", output, status=1).err
    assert all(cause in said for cause in causes) and not Path(output).exists()


def test_names_that_a_spectrum_calls_nonsense():
    text, said = '1 LET ab$="x"\n2 FOR ab=1 TO 6\n3 NEXT ab\n4 DIM ab(3)\n5 DEF FN ab()=1\n6 FOR a=ab TO cd', []
    loaders.tokenise(text, "spectrum", warn=said.append)
    assert [warning.partition(",")[0] for warning in said] == [f"line {row}" for row in range(1, 6)]


def test_other_tools_directives_and_escapes(cli):
    assert packed(cli, "a.bas", b"#autostart 513\n10 STOP\n513 CLS\n", output="a.tap").exec == 513
    assert loaders.listing(loaders.tokenise("#autoline 60,1\nCLS\nSTOP", "spectrum")) == "60 CLS\n61 STOP\n"
    assert b'"\xe9\x10\4\x11\2\x14\1"' in loaders.tokenise(r'1 PRINT "\#233\{i4p2}\{vi}"', "spectrum").data


def test_a_snapshot_is_packed_only_as_data(cli):
    assert "snapshot" in cli("pack", saved("a.sna", noise(49_179)), "-o", "a.tap", status=1).err
    assert packed(cli, "a.sna", noise(49_179), "--type", "data", output="a.tap").data == noise(49_179)


def test_files_that_we_know_and_do_not_read_are_named_and_counted(cli):
    Path("in").mkdir()
    kinds = {"a.hfe": (b"HXCPICFE", "HFE"), "a.ipf": (b"CAPS\0", "IPF"), "a.mgt": (b"", "MGT"), "a.sna": (b"", "snap")}
    for name, (signature, _) in kinds.items():
        saved(f"in/{name}", signature + noise(999))
    for words in (["catalog", "--json", "in"], ["convert", "in", "out"]):
        outcome = cli(*words)
        *lines, _ = outcome.err.splitlines()
        assert all(word in line for line, (_, word) in zip(lines, kinds.values(), strict=True)) and not outcome.out
    assert "4 left alone as no image" in outcome.err


def test_an_msx2s_palette_in_screen_2_or_4():
    screen = MsxScreen(bytes([0xF0]) * 0x1800 + bytes(0x800) + bytes([0x23]) * 0x1800)
    screen.memory[0x1B84:0x1B88] = b"\x70\0\x07\0"
    picture = loaders.screen(screen.to_file("A", on_disk=True)).convert("RGB")
    assert {colour for _, colour in picture.getcolors()} == {(255, 0, 0), (0, 0, 255)}


def test_a_photograph_with_odd_exif_is_set_upright():
    photo, exif = PIL.Image.new("RGB", (192, 256)), PIL.Image.Exif()
    photo.paste("white", (0, 0, 96, 256))
    exif.update({0x112: 6, 0x10F: "72"})
    photo.save(jpeg := io.BytesIO(), "JPEG", exif=exif)
    odd = jpeg.getvalue().replace(b"\x01\x0f\0\2", b"\x01\x1a\0\2")  # The maker's name becomes the resolution.
    shown = loaders.to_screen(saved("a.jpg", odd), "spectrum").picture().to_pillow().convert("L")
    assert odd != jpeg.getvalue() and shown.getpixel((128, 20)) > 200 > shown.getpixel((128, 170))


def test_an_animation_is_mentioned(cli):
    first, second = (PIL.Image.new("RGB", (9, 9), colour) for colour in ("red", "blue"))
    first.save("a.gif", save_all=True, append_images=[second])
    assert "only its first frame" in cli("pack", "a.gif", "-o", "a.tap").err


@pytest.mark.parametrize("name", ["1 May 87", "May 1, 87", "#N/A", "a;=1+1", "=1+1", "12:30 PM"])
def test_a_name_stays_text_in_a_spreadsheet(cli, name):
    loaders.write(loaders.pack_tape([File(name, b"1", load=1)], "spectrum"), "a.tap")
    table = cli("catalog", "--csv", "a.tap").out
    assert next(csv.DictReader(io.StringIO(table)))["names"] == ("a;'=1+1" if ";" in name else f"'{name}")


def test_a_zips_directory_is_read_once_for_all_its_members(monkeypatch):
    content, opened = loaders.to_bytes(loaders.pack_tape([File("A", b"1", load=1)], "spectrum"), "tap"), []
    with zipfile.ZipFile("a.zip", "w") as archive:
        for number in range(30):
            archive.writestr(f"{number}.tap", content)
    monkeypatch.setattr(zipfile, "ZipFile", lambda stream, real=zipfile.ZipFile: opened.append(1) or real(stream))
    assert [entry.files for entry in loaders.catalog(["a.zip"])] == [("A",)] * 30 and len(opened) == 1


def test_windows_gets_no_more_processes_than_it_allows(monkeypatch):
    from concurrent.futures import ThreadPoolExecutor

    from loaders.collection import workers

    asked = []
    monkeypatch.setattr(workers.sys, "platform", "win32")
    monkeypatch.setattr(workers, "ProcessPoolExecutor", lambda jobs, **_: asked.append(jobs) or ThreadPoolExecutor(1))
    monkeypatch.setattr(workers, "_each", lambda job, batch: list(map(job, batch)))
    assert list(loaders.in_parallel(abs, [-1, -2, -3], abs, jobs=128)) == [1, 2, 3] and asked == [61]


@pytest.mark.parametrize(("code_page", "given"), [("cp1252", "LÃ\xadnea"), ("cp1252", "Línea"), ("utf-8", "Línea")])
def test_a_sound_cards_name_survives_the_code_page(monkeypatch, code_page, given):
    monkeypatch.setattr(soundcard.locale, "getpreferredencoding", lambda _: code_page)
    assert soundcard._name(given) == "Línea"


def test_a_settings_key_in_any_letter_case():
    settings = Settings(Path(saved("settings.json", b'{"Machine": "CPC", "Full screen": true}')))
    assert (settings.machine, settings.full_screen) == ("cpc", True)
    settings.change(machine="msx")
    assert Settings(Path("settings.json")).machine == "msx"
