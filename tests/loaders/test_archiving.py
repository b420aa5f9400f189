"""Labels, the names of loading schemes, and plots."""

import json
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
import soundfile

import loaders
from loaders import Block, File, Tape, Timing
from loaders.pictures.chart import HEIGHT, LEFT, STRIP, TOP, WIDTH
from tests.loaders import build as b
from tests.tools import noise, saved, tool

TAPE = loaders.pack_tape([File("ONE", noise(600), load=0x9000)], "spectrum")
LABELS = "--title", "El Año", "--publisher", "álea", "--year", 1987


@pytest.mark.parametrize("name", ["a.tzx", "a.pzx"])
def test_labels_are_merged_with_those_that_are_there(name, cli):
    archive = b"\x32\x0b\0\2" + b"\0\3Old" + b"\2\3Ana"
    saved("in.tzx", b.tzx(b.text(b"A note"), archive) + loaders.to_bytes(TAPE, "tzx")[10:])
    cli("convert", "in.tzx", name, *LABELS)
    tape = loaders.read(name)
    assert set(tape.notes) > {"Title: El Año", "Publisher: álea", "Author: Ana", "Year: 1987"}
    assert len(tape.notes) == 5 and tape.files == TAPE.files and not tape.faults


@pytest.mark.parametrize("name", ["a.tzx", "a.pzx"])
def test_fuse_reads_the_labels(name, cli):
    cli("pack", saved("code", b"abc"), "-o", name, "--title", "Uno", "--publisher", "Dos", "--year", 1987)
    listed = b" ".join(tool("tzxlist", name).split())
    assert b"Full Title: Uno" in listed
    assert name == "a.pzx" or b"Publisher: Dos Year: 1987" in listed  # Of any PZX, it shows only the title.


def test_a_pzxs_labels_go_in_the_archive_block():
    tape = loaders.read(loaders.to_bytes(TAPE, "pzx", title="Uno", year=1986))
    assert loaders.read(loaders.to_bytes(tape, "tzx", year=1987)).notes == ["Title: Uno", "Year: 1987"]


@pytest.mark.parametrize("name", ["a.tap", "a.cas", "a.csw", "a.wav", "a.dsk"])
def test_labels_are_never_dropped(name, cli):
    assert "no place for a title" in cli("convert", "spectrum-tape", name, *LABELS, status=2).err
    assert "no place for a title" in cli("cassette", "record", name, *LABELS, status=2).err
    assert not list(Path().iterdir())


@pytest.mark.parametrize("title", ["", "a\nb", "Тетрис", "x" * 256])
def test_a_title_that_a_tzx_cannot_hold(title, cli):
    assert "the title" in cli("convert", "spectrum-tape", "a.tzx", "--title", title, status=2).err


def loader(pilot, pulses, zero, one, sync=(714, 714)):
    return Block.from_data(noise(300), Timing(pilot=pilot, pilot_pulses=pulses, sync=sync, zero=zero, one=one))


CLICKS = Block.from_pulses(([2222] * 220 + [715, 715]) * 30)
SCHEMES = [
    (["Speedlock"], [CLICKS, loader(2222, 220, 565, 1130, (3150, 3150, 1130, 1130))]),
    (["Speedlock"], [loader(2165, 1600, 564, 1129, (*[714] * 4, 1428, 1428, 2142, 2142))]),
    (["Alkatraz"], [loader(2165, 6200, 564, 1129)]),
    (["Zydroload"], [loader(1700, 1535, 595, 1190), loader(1700, 79, 595, 1190)]),
    (["Gremlin 2"], [loader(2670, 1024, 630, 1260, (*[630] * 20, 1260, 1260, 630, 630))]),
    (["Software Projects"], [loader(2168, 3223, 780, 1560, (667, 735, *[780, 1170] * 4, 780, 780))]),
    ([], [CLICKS, loader(2222, 220, 855, 1710)]),
    ([], [loader(2165, 6200, 855, 1710)]),
    ([], [loader(2165, 3200, 564, 1129)]),
]


@pytest.mark.parametrize(("names", "blocks"), SCHEMES)
def test_schemes_are_named_in_images_and_recordings(names, blocks, cli):
    tape = Tape.from_blocks([TAPE.block(1), TAPE.block(2), *blocks])
    assert loaders.loading_schemes(tape) == ["Spectrum ROM", *names]
    soundfile.write("fast.wav", np.frombuffer(b"".join(loaders.render(tape)), "<i2"), 46_000)
    assert json.loads(cli("info", "--json", "fast.wav").out)["schemes"] == ["Spectrum ROM", *names]


def test_the_firmwares_are_named(cli):
    said = cli("info", "msx-tape", "cpc-tape", "cpc-disk").out
    assert said.count("Loading scheme") == 2 and "MSX BIOS" in said and "CPC firmware" in said


def pixels(name):
    with PIL.Image.open(name) as picture:
        return np.asarray(picture).astype(int)


@pytest.mark.parametrize("name", ["a.tzx", "a.wav"])
def test_a_plot_shows_the_pulses_and_the_damage(name, cli):
    content = bytearray(loaders.to_bytes(TAPE, "tzx"))
    content[-9] ^= 1
    loaders.write(loaders.read(bytes(content)), name)
    assert "checksum" in cli("plot", name, "-o", "a.png", status=1).err
    picture, column = pixels("a.png"), lambda time: LEFT + int(time / TAPE.seconds * WIDTH)
    assert [picture[STRIP[0] + 1, column(time)].argmax() for time in (2, 10)] == [1, 0]  # Green, and red.
    for time, lengths in ((2, [2168]), (10, [855, 1710])):
        heights = 3000 * (1 - np.flatnonzero(picture[TOP : TOP + HEIGHT, column(time), 0] < 170) / HEIGHT)
        apart = abs(heights[:, np.newaxis] - lengths)
        assert apart.min(axis=0).max() < 80 and apart.min(axis=1).max() < 100


@pytest.mark.parametrize("name", ["a.tzx", "a.wav"])
def test_a_short_range_shows_the_wave(name, cli):
    loaders.write(TAPE, name)
    cli("plot", name, "-o", "a.png", "--from", 2, "--to", 2.01)
    dark = pixels("a.png")[TOP + HEIGHT // 2 - 9, LEFT : LEFT + WIDTH, 0] < 170
    assert (dark[1:] & ~dark[:-1]).sum() in (16, 17)  # The edges of a pilot in 10 ms.


def test_what_cannot_be_plotted(cli):
    assert "this is a disk" in cli("plot", "cpc-disk", "-o", "a.png", status=2).err
    assert "nothing to plot" in cli("plot", "cpc-tape", "-o", "a.png", "--from", "1:00:00", status=2).err
