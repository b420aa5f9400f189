"""`catalog`, and whole folders through `wav`, `convert` and `screen`."""

import csv
import io
import json
import os
from pathlib import Path

import pytest

import loaders
from loaders import File, FileType
from loaders.machines.table import SCHEMES
from loaders.tape import signal
from loaders.tape.decoder import decode
from tests.loaders import build as b
from tests.loaders.test_bad_input import zipped
from tests.tools import MEDIA, noise


def image(format, machine="spectrum", name="GAME", seed=0):
    return loaders.to_bytes(loaders.pack_tape([File(name, noise(300, seed), load=0x9000)], machine), format)


@pytest.fixture
def collection():
    damaged = bytearray(image("tap", seed=1))
    damaged[100] ^= 1
    contents = {
        "a.tap": image("tap"),
        "a.tzx": image("tzx"),
        "bad.tap": bytes(damaged),
        "broken.zip": b"PK\3\4 and no more",
        "empty.cdt": b"",
        "notes.txt": b"Not a tape.\n",
        "unnamed": image("cas", "msx", seed=2),
        "more/b.cdt": image("cdt", "cpc", seed=3),
        "more/b.dsk": image("dsk", "cpc", seed=3),
        "more/set.zip": zipped({"side/a.pzx": image("pzx"), "../out.tap": image("tap", seed=4), "read.me": b"Hello"}),
    }
    Path("in/more").mkdir(parents=True)
    for name, content in contents.items():
        Path("in", name).write_bytes(content)


def rows(outcome):
    return {Path(row["path"]).as_posix(): row for row in map(json.loads, outcome.out.splitlines())}


def test_one_row_for_each_image_and_no_bad_file_stops_it(cli, collection):
    outcome = cli("catalog", "in", "--json", status=1)
    found = rows(outcome)
    assert [name for name, row in found.items() if not row["ok"]] == ["in/bad.tap", "in/broken.zip", "in/empty.cdt"]
    assert len(found) == 10 and "in/notes.txt" not in found and found["in/unnamed"]["machine"] == "msx"
    assert "checksum" in found["in/bad.tap"]["faults"][0] and "empty" in found["in/empty.cdt"]["error"]
    assert found["in/a.tap"]["seconds"] == round(loaders.read("in/a.tap").seconds, 3)
    assert "10 images: 1 damaged, 2 unreadable, 5 with a copy" in outcome.err


def test_the_same_content_is_found_in_any_container(cli, collection):
    found = rows(cli("catalog", "in", "--json", status=1))
    same = {name: [Path(other).name for other in row["same_as"]] for name, row in found.items() if row["copies"]}
    assert (same["in/a.tap"], same["in/more/b.dsk"], len(same)) == (["a.tzx", "a.pzx"], ["b.cdt"], 5)


def test_many_processes_give_what_one_does_and_name_a_few_of_many_copies(cli):
    Path("in").mkdir()
    for number in range(60):
        Path(f"in/{number:02}.tap").write_bytes(image("tap", seed=number % 2))
    one, two = (cli("catalog", "in", "--json", "--jobs", jobs) for jobs in (1, 2))
    assert one.out == two.out and {(row["copies"], len(row["same_as"])) for row in rows(two).values()} == {(29, 20)}


@pytest.mark.parametrize("name", ["=1+1", "@SUM(A1)", "-2", "007", "1E5", "MAR 3", "1/2"])
def test_names_stay_text_in_a_spreadsheet(cli, name):
    Path("=a.tap").write_bytes(image("tap", name=name))
    (row,) = csv.DictReader(io.StringIO(cli("catalog", "=a.tap", "--csv").out))
    assert (row["path"], row["names"], row["files"]) == ("'=a.tap", f"'{name}", "1")


def test_the_table_is_safe_for_a_terminal(cli):
    Path("a.zip").write_bytes(zipped({"\x1b[2J.tap": image("tap")}))
    assert cli("catalog", "a.zip").out.replace("\n", "").isprintable()


def halved(number):
    return os._exit(1) if number == 7 else number // 2


def test_a_process_that_dies_costs_only_its_own_item():
    results = loaders.in_parallel(halved, range(30), lambda _: None, jobs=2, batch=3)
    assert list(results) == [None if number == 7 else number // 2 for number in range(30)]


def written(folder):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file())


def test_a_folder_is_converted_into_another(cli, collection):
    outcome = cli("convert", "in", "out", "--format", "tzx", status=1)
    names = ["a.tap", "a.tzx", "bad", "more/b.cdt", "more/b.dsk", "more/set/__/out", "more/set/side/a", "unnamed"]
    assert written("out") == [f"{name}.tzx" for name in names]
    assert Path("out/a.tap.tzx").read_bytes() == image("tzx")
    assert "12 files in in: 7 written, 1 written from damaged images, 2 failed, 2 left alone as no image" in outcome.err


@pytest.fixture
def shelf():
    """A tape for each machine, a disk, and a file that is no image."""
    Path("in/sub").mkdir(parents=True)
    for machine, name in (("zx", "a.tap"), ("cpc", "b.wav"), ("msx", "sub/c.cas"), ("cpc", "sub/d.dsk")):
        programs = [loaders.tokenise(f"10 PRINT {n}", machine, name=f"P{n}") for n in (1, 2)]
        loaders.write(loaders.pack_tape(programs), f"in/{name}")
    Path("in/notes.txt").write_text("Bought in 1987.")


@pytest.mark.parametrize("flags", [[], ["--format", "auto"]])
def test_a_folders_tapes_get_their_machines_format_and_a_second_run_does_what_is_missing(cli, shelf, flags):
    assert "3 written, 1 left alone as disks" in cli("convert", "in", "out", *flags).err
    assert written("out") == ["a.tzx", "b.cdt", "sub/c.tsx"]
    Path("out/b.cdt").unlink()
    Path("out/a.tzx").write_bytes(b"mine")
    assert "1 written, 1 already there, 1 failed" in cli("convert", "in", "out", *flags, status=1).err
    assert Path("out/a.tzx").read_bytes() == b"mine" and loaders.read("out/b.cdt").machine == "cpc"
    assert "3 written" in cli("convert", "in", "out", "--force", *flags).err


def test_info_list_and_extract_take_a_folder(cli, shelf):
    paths = [str(Path("in", name)) for name in ("a.tap", "b.wav", "sub/c.cas", "sub/d.dsk")]
    assert [json.loads(line)["path"] for line in cli("info", "in", "--json").out.splitlines()] == paths
    assert cli("list", "in").out == "".join(f"# {path}: P{n}\n10 PRINT {n}\n\n" for path in paths for n in (1, 2))
    assert "4 written" in cli("extract", "in", "-o", "out").err
    assert written("out") == [f"{folder}/P{n}" for folder in ("a", "b", "sub/c", "sub/d") for n in (1, 2)]
    assert cli("list", "out").out.count("10 PRINT") == 8
    Path("empty").mkdir()
    assert "no tape, disk or recording" in cli("info", "empty", status=1).err


def test_list_shows_every_program_or_the_one_that_is_named(cli, shelf):
    assert cli("list", "in/a.tap").out == "# P1\n10 PRINT 1\n\n# P2\n10 PRINT 2\n\n"
    assert cli("list", "in/a.tap", "p2").out == cli("list", "in/a.tap", "#2").out == "10 PRINT 2\n"


def test_an_output_folder_inside_the_input_is_no_input(cli):
    Path("in").mkdir()
    Path("in/a.tap").write_bytes(image("tap"))
    for _ in range(2):
        cli("wav", "in", "-o", "in/audio", "--force", "--bits", 8)
    assert written("in") == ["a.tap", "audio/a.wav"] and loaders.read("in/audio/a.wav").files[0].data == noise(300)


def test_the_screens_of_a_folder(cli):
    Path("in").mkdir()
    Path("in/a.tap").write_bytes(image("tap"))
    Path("in/b.tzx").write_bytes((MEDIA / "milenio-spectrum.tzx").read_bytes())
    assert "1 written, 1 with no screen" in cli("screen", "in", "-o", "out").err and written("out") == ["b.png"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("convert in out --format mp3", "--format is auto or one of"),
        ("extract in GAME -o out", "this is a folder"),
        ("list in GAME", "this is a folder"),
        ("convert in in --format tap", "a folder of their own"),
        ("convert in in/a.tap out --format tap", "by itself"),
        ("convert in out --format tap --best", "--best"),
        ("convert in/a.tap b.tzx --format tap", "--format is for a folder"),
        ("wav in -o -", "a folder of their own"),
        ("screen in/a.tap -o a.png --jobs 2", "--jobs is for a folder"),
    ],
)
def test_what_cannot_work_with_a_folder_is_refused(cli, collection, words, cause):
    assert cause in cli(*words.split(), status=2).err


@pytest.mark.parametrize(("machine", "baud"), [("spectrum", None), ("msx", 1200), ("msx", 2400), ("cpc", 2000)])
def test_an_images_records_are_those_of_its_pulses(machine, baud):
    files = [File("A", noise(3000), load=0x9000), File("", bytes(200) + b"\xff" * 99, FileType.BLOCK)]
    odd = loaders.read(b.tzx(b.turbo(noise(50), pause=0), b.standard(b.flagged(255, noise(40)))))
    tape = loaders.read(
        loaders.to_bytes(loaders.pack_tape(files, machine, baud=baud), "tzx") + loaders.to_bytes(odd, "tzx")[10:]
    )
    heard = [
        item for item in decode(signal.pulses(tape.block_list.segments()), SCHEMES) if isinstance(item, loaders.Record)
    ]
    assert [(r.machine, r.data, r.ok) for r in tape.records] == [(r.machine, r.data, r.ok) for r in heard]
    assert [r.data_start for r in tape.records] == pytest.approx([r.data_start for r in heard], abs=5000)


def test_one_file_is_extracted_to_standard_output(capsysbinary):
    from milenio.cli import main

    files = [File("A", noise(300), load=0x9000), File("B", b"10 CLS\r\n", FileType.ASCII)]
    loaders.write(loaders.pack_tape(files, "msx"), "a.cas")
    statuses = [main(["extract", "a.cas", *words, "-o", "-"]) for words in ([], ["A"], ["B", "--header"])]
    assert (statuses, capsysbinary.readouterr().out) == ([2, 0, 0], noise(300) + b"10 CLS\r\n\x1a")
    assert not Path("-").exists()
