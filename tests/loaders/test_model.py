"""The public model: blocks, timings, pulses and sectors."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import loaders
from loaders import Block, File, LossError, OptionError, Tape, Timing
from tests.loaders import build as b
from tests.tools import MEDIA, noise, saved, tool

TURBO = Timing(pilot=1500, pilot_pulses=2000, sync=(400, 500), zero=430, one=860)


def test_a_turbo_block_is_what_libspectrum_reads():
    saved("a.tzx", loaders.to_bytes(Tape.from_blocks([Block.from_data(noise(50), TURBO, pause=0.25)]), "tzx"))
    assert "Turbo Speed Data" in (listed := tool("tzxlist", "a.tzx").decode())
    assert all(text in listed for text in ("2000 pilot pulses of 1500", "400 and 500", "430 (reset) and 860", "250 ms"))


def test_a_block_gives_its_pulses_and_its_timing():
    block = loaders.read(b.tzx(b.standard(b"\xff\x80"))).block(1)
    assert block.timing == Timing(pilot=2168, pilot_pulses=3223, sync=(667, 735), zero=855, one=1710)
    assert block.pulses().tolist() == [2168] * 3223 + [667, 735] + [1710] * 18 + [855] * 14
    assert (block.data, block.pause, block.stops()) == (b"\xff\x80", 1, False)


@st.composite
def timings(draw):
    short, pulses = draw(st.integers(200, 1500)), draw(st.sampled_from([0, 40, 501, 2000]))
    if draw(st.booleans()):
        return Timing(
            encoding="kansas-city", zero=2 * short, one=short, pilot=short * bool(pulses), pilot_pulses=pulses
        )
    sync = tuple(draw(st.lists(st.integers(100, short), min_size=1, max_size=4))) if pulses else ()
    return Timing(zero=short, one=2 * short, pilot=3 * short * bool(pulses), pilot_pulses=pulses, sync=sync)


@given(timings(), st.binary(min_size=1, max_size=40), st.sampled_from(["tzx", "pzx"]))
def test_any_timing_survives_a_format_and_decodes(timing, data, format):
    tape = Tape.from_blocks([Block.from_data(data, timing)])
    pulses = loaders.read(loaders.to_bytes(tape, format)).pulses()
    assert np.array_equal(pulses, tape.pulses())
    assert timing.decode(pulses) == timing.decode(pulses * 1.07) == [data]


def test_decoding_finds_each_block_and_nothing_in_other_pulses():
    tape = Tape.from_blocks([Block.from_data(b"one", TURBO), Block.from_data(b"no"), Block.from_data(b"two", TURBO)])
    assert TURBO.decode(tape.pulses()) == [b"one", b"two"]
    assert TURBO.decode([]) == TURBO.decode([1500] * 99) == TURBO.decode([1500] * 99 + [400]) == []


@pytest.mark.parametrize("name", ["msx.cas", "cpc.cdt", "spectrum.tzx"])
def test_a_tape_comes_back_from_its_pulses_and_from_its_blocks(name):
    tape = loaders.read(MEDIA / f"milenio-{name}")
    assert Tape.from_pulses(tape.pulses()).files == tape.files == loaders.files_in(tape.records)
    assert loaders.to_bytes(Tape.from_blocks(map(tape.block, tape.order)), "tzx") == loaders.to_bytes(tape, "tzx")


def test_pick_says_that_it_keeps_the_order_and_from_blocks_does_not_keep_it(cli):
    tape = loaders.pack_tape([File("A", b"a"), File("B", b"b")], "spectrum")
    picked = loaders.pick(tape, [3, 4, 1, 2, 2])
    assert [file.name for file in picked.files] == ["A", "B"] and "once each" in picked.warnings[0]
    assert not loaders.pick(tape, [1, 2]).warnings
    assert [file.name for file in Tape.from_blocks(map(tape.block, [3, 4, 1, 2, 1, 2])).files] == ["B", "A", "A"]
    assert "once" in cli("convert", "spectrum-tape", "a.tap", "--blocks", "3-4,1-2").err
    assert not cli("convert", "spectrum-tape", "b.tap", "--blocks", "1-2,3-").err


@pytest.mark.parametrize(
    "make",
    [
        lambda: Timing(zero=-1, one=2),
        lambda: Timing(zero=1, one=2, encoding="morse"),
        lambda: Block.from_data(b"a", pause=-1),
        lambda: Block.from_data(b"a", used_bits=0),
        lambda: Block.from_pulses([1, float("nan")]),
        lambda: Block.from_pulses([[1]]),
        lambda: Tape.from_blocks([]).block(1),
        lambda: loaders.read(MEDIA / "milenio-cpc.dsk").sector(0, 1),
    ],
)
def test_what_cannot_work_is_refused(make):
    with pytest.raises(OptionError):
        make()


@pytest.mark.parametrize(("name", "track", "id"), [("msx", 1, 4), ("cpc", 0, 0xC5)])
def test_a_patch_changes_its_bytes_alone(name, track, id):
    disk = loaders.read(MEDIA / f"milenio-{name}.dsk")
    sector = disk.sector(track, id)
    patched = disk.patched(sector, bytes([sector.data[200] ^ 1]), at=200)
    changed = np.flatnonzero(np.frombuffer(disk.content, np.uint8) != np.frombuffer(patched.content, np.uint8))
    assert changed.tolist() == [sector.offset + 200] and patched.files[0].data != disk.files[0].data
    with pytest.raises(OptionError, match="do not fit"):
        disk.patched(sector, b"ab", at=511)


@pytest.mark.parametrize("kind", [loaders.SpectrumScreen, loaders.MsxScreen, loaders.CpcScreen])
def test_a_screen_comes_back_from_its_picture(kind):
    picture = kind(noise(kind.SIZE)).picture()
    assert kind.from_pixels(picture.pixels).picture().to_pillow().tobytes() == picture.to_pillow().tobytes()
    with pytest.raises(LossError):
        kind.from_pixels((np.arange(picture.pixels.size) % 15).astype(np.uint8).reshape(picture.pixels.shape))


def test_the_librarys_errors_name_no_flag(cli):
    with pytest.raises(loaders.ExistsError) as caught:
        loaders.write(loaders.read(MEDIA / "milenio-cpc.dsk"), saved("a.dsk", b""))
    assert "--" not in str(caught.value) and "--force" in cli("convert", "cpc-disk", "a.dsk", status=1).err
