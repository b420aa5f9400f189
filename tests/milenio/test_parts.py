"""A tape's parts: in the library, in sound files, as images, and on the page's deck."""

from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile

import loaders
from loaders import Audio, File, FileType
from tests.tools import MEDIA, noise, saved
from tests.web.test_calls import Tab

STOP, STOP_48K, SHORT_PAUSE = b"\x20\0\0", b"\x2a\0\0\0\0", b"\x20\x64\0"


def label(words, kind=0x21):
    return bytes([kind, len(words)]) + words.encode()


def blocks(*files, machine="zx"):
    return loaders.to_bytes(loaders.pack_tape(files, machine), "tzx")[10:]


def tzx(*pieces, name="a.tzx"):
    return saved(name, b"ZXTape!\x1a\1\x14" + b"".join(pieces))


def basic(name, text, machine="zx"):
    return replace(loaders.tokenise(text, machine, name=name), exec=10 if machine == "zx" else None)


def level(seed):
    return blocks(File("", noise(200, seed), FileType.BLOCK))


def code(name, **how):
    return File(name, noise(300), **{"load": 0x9000} | how)


def levels():
    first = label("Created with a tool", 0x30) + blocks(basic("GAME", "10 PRINT"))
    return tzx(
        first, STOP, label("Level 1"), level(1), label("Level 2", 0x30), STOP, SHORT_PAUSE, level(2), STOP, SHORT_PAUSE
    )


def test_a_part_runs_from_a_stop_or_a_label_and_every_block_is_in_one():
    tape = loaders.read(levels())
    parts = loaders.parts_of(tape)
    assert [(part.name, part.waits()) for part in parts] == [("GAME", False), ("Level 1", True), ("Level 2", True)]
    assert [block.number for part in parts for block in part.blocks] == tape.order
    assert sum(part.seconds for part in parts) == pytest.approx(tape.seconds)
    assert [block.holds for block in parts[0].blocks] == ["", "header", "program", ""]


@pytest.mark.parametrize(
    ("machine", "files", "names"),
    [
        ("zx", [basic("A", '10 LOAD ""CODE: LOAD ""'), code("x"), basic("B", "10 STOP"), basic("C", "10 STOP")], "AC"),
        ("zx", [basic("A", "10 STOP"), code("B"), code("x")], "AB"),
        ("zx", [basic("A", "10 RANDOMIZE USR 23760"), code("x")], "A"),
        ("msx", [code("A", exec=0x9000), code("B", exec=0x9000), basic("C", "10 END", "msx")], "ABC"),
        ("msx", [File("A", b"\xcd\xe1\0", load=0x9000, exec=0x9000), code("B", exec=0x9000)], "A"),
        ("cpc", [basic("A", '10 RUN"!B"', "cpc"), code("B", exec=0x9000), code("C", exec=0x9000)], "AC"),
    ],
)
def test_a_program_starts_where_nothing_before_loads_the_file(machine, files, names):
    assert [name for name, _ in loaders.programs_of(loaders.pack_tape(files, machine))] == list(names)


def test_another_machines_file_starts_a_program():
    side = tzx(blocks(basic("A", '10 LOAD ""CODE')), blocks(code("B"), machine="cpc"))
    programs = loaders.programs_of(loaders.read(side))
    assert [(name, tape.machine) for name, tape in programs] == [("A", "spectrum"), ("B", "cpc")]


def test_a_tape_that_ends_with_a_millisecond_of_pause_is_parted_from_the_next():
    first = loaders.read(tzx(b"\x10\1\0\3\0\xff\1\xfe"))
    assert loaders.join([first, first]).seconds == pytest.approx(2 * first.seconds + 1)


@pytest.mark.parametrize("name", ["a.wav", "a.flac"])
def test_a_sound_file_has_a_silence_a_time_and_a_mark_for_each_stop(cli, name):
    said, tape = cli("wav", levels(), "-o", name).err, loaders.read("a.tzx")
    starts = [part.start + 5 * stops for stops, part in enumerate(loaders.parts_of(tape))]
    assert f"pause the player at {loaders.clock_time(starts[1] - 5)}, before Level 1" in said
    assert soundfile.info(name).duration == pytest.approx(tape.seconds + 10, abs=0.05)
    with av.open(name) as container:
        chapters = [
            (each["metadata"]["title"], float(each["start"] * each["time_base"])) for each in container.chapters()
        ]
    assert chapters == list(
        zip(["GAME", "Level 1", "Level 2"], (pytest.approx(time, abs=0.001) for time in starts), strict=True)
    )
    assert [file.data for file in loaders.read(name).files] == [file.data for file in tape.files]


def test_split_writes_a_numbered_and_named_sound_file_for_each_part(cli):
    cli("wav", levels(), "--split", "-o", "out")
    paths = sorted(Path("out").iterdir())
    assert [path.name for path in paths] == ["01 GAME.wav", "02 Level 1.wav", "03 Level 2.wav"]
    assert [file.data for path in paths for file in loaders.read(path).files] == [
        f.data for f in loaders.read("a.tzx").files
    ]
    paths[0].unlink()
    cli("wav", "a.tzx", "--split", "-o", "out")
    paths[0].unlink()
    paths[1].write_bytes(b"mine")
    assert "already exists" in cli("wav", "a.tzx", "--split", "-o", "out", status=1).err and not paths[0].exists()


def test_split_makes_an_image_of_each_program_on_a_recorded_side(cli):
    side = [basic("ONE", '10 LOAD ""CODE'), code("x"), basic("../TWO", "10 STOP")]
    cli("wav", tzx(blocks(*side), STOP, level(1), blocks(code("THREE", exec=0x9000), machine="msx")), "-o", "side.wav")
    cli("convert", "side.wav", "out", "--split")
    images = {path.name: loaders.read(path) for path in sorted(Path("out").iterdir())}
    assert [len(image.files) for image in images.values()] == [2, 2, 1]
    assert list(images) == ["01 ONE.tzx", "02 .._TWO.tzx", "03 THREE.tsx"]
    assert sum(len(image.blocks) for image in images.values()) == len(loaders.read("side.wav").blocks)


def test_another_speed_keeps_the_stops_and_the_labels():
    files = blocks(code("A"), machine="cpc")
    fast = loaders.as_tape(loaders.read(tzx(files, STOP, label("Two"), files)), baud=2000)
    assert [(part.name, part.waits()) for part in loaders.parts_of(fast)] == [("A", False), ("Two", True)]


@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize("smooth", [False, True])
def test_stereo_is_the_mono_signal_and_its_opposite_near_full_scale(bits, smooth):
    tape = loaders.pack_tape([code("A")], "zx")
    for name, stereo in (("mono.wav", False), ("two.wav", True), ("two.flac", True)):
        loaders.write(tape, name, audio=Audio(bits=bits, smooth=smooth, stereo=stereo))
    mono = soundfile.read("mono.wav")[0]
    assert 0.88 < abs(mono).max() < 0.995
    assert all(
        np.array_equal(soundfile.read(name)[0], np.column_stack([mono, -mono])) for name in ("two.wav", "two.flac")
    )


@pytest.mark.parametrize("rate", [22_050, 32_000, 44_100, 48_000, 96_000])
def test_the_fastest_msx_tapes_cycles_are_even_at_every_rate(rate):
    tape = loaders.as_tape(loaders.pack_tape([code("A")], "msx"), baud=3675)
    wave = np.frombuffer(b"".join(loaders.render(tape, Audio(rate=rate))), "<i2")[rate : 2 * rate].astype(float)
    rises = np.flatnonzero((wave[:-1] < 0) & (wave[1:] >= 0))
    cycles = np.diff(rises + wave[rises] / (wave[rises] - wave[rises + 1])) * (7350 if rate >= 44_100 else 4800) / rate
    assert 0.95 < cycles.min() <= cycles.max() < 1.05


def reel(path, is_48k=False):
    (tab := Tab()).call("read", use="deck", path=str(path))
    return tab.ask("thread", baud=None, is48k=is_48k)


def test_the_deck_has_a_row_for_each_parts_blocks_and_ends_with_the_last_signal():
    runs = reel(levels())["value"]["runs"]
    assert [[row["number"] for part in run["parts"] for row in part["rows"]] for run in runs] == [[2, 3], [6], [10]]
    assert runs[1]["parts"][0]["title"].startswith("Part 2: Level 1")
    path = tzx(level(1), STOP_48K, level(2), name="b.tzx")
    assert [len(reel(path, is_48k)["value"]["runs"]) for is_48k in (False, True)] == [1, 2]


@pytest.mark.parametrize("machine", ["msx", "cpc"])
def test_the_deck_answers_one_of_our_disks_with_our_tape(machine):
    disk, tape = (
        reel(path)["value"] for path in sorted(MEDIA.glob(f"milenio-{machine}.*"), key=lambda p: p.suffix != ".dsk")
    )
    assert disk["command"] == tape["command"] and len(disk["runs"][0]["parts"][0]["rows"]) >= 6


def test_code_that_lands_on_a_cpcs_stack_is_run():
    assert loaders.load_command(code("A", load=0xBE8D), "cpc") == 'RUN"'


def test_a_disk_with_no_basic_starts_with_its_starter_or_asks_which_that_is():
    def disk(*names):
        return loaders.pack_disk([code(name, exec=0x9000) for name in names], "cpc")

    assert loaders.as_tape(disk("DEMO.002", "DEMO", "DEMO.001")).files[0].name == "DEMO"
    with pytest.raises(loaders.LossError, match=r"any of A\.1, A\.2 may be the file to start") as refusal:
        loaders.as_tape(disk("A.1", "A.2"))
    assert ("files", ("A.2",)) in refusal.value.remedies
