"""Blocks that noise hides whole, and the sounds between blocks that hide nothing."""

from functools import cache

import numpy as np
import pytest

import loaders
from loaders import CLOCK, File
from tests.loaders import wear
from tests.tools import noise

MACHINES = ["msx", "spectrum", "cpc"]
NAMES = ["ONE", "TWO", "THREE"]
FILES = [File(name, noise(100, seed), load=0x9000) for seed, name in enumerate(NAMES)]


@cache
def packed(machine, count=3):
    """The samples of so many files, and the seconds at which each record starts and ends."""
    tape = loaders.pack_tape(FILES[:count], machine)
    return wear.samples_of(tape), [(0.5 + record.start / CLOCK, 0.5 + record.end / CLOCK) for record in tape.records]


def span(machine, first, last, count=3):
    """The start and the length of these records."""
    times = packed(machine, count)[1]
    return times[first][0] - 0.1, times[last][1] - times[first][0] + 0.1


def recorded(wave, hiss=0.01):
    return wear.as_file((wave + np.random.default_rng(9).normal(0, hiss, len(wave))) / 16)


def drowned(machine, first, last, decibels=-12, count=3):
    return recorded(wear.burst(packed(machine, count)[0], *span(machine, first, last, count), decibels))


def faded(machine, first, last, decibels):
    """Under hiss that is 20 dB down."""
    wave, (start, seconds) = packed(machine)[0].copy(), span(machine, first, last)
    wave[int(start * wear.RATE) : int((start + seconds) * wear.RATE)] *= 10 ** (decibels / 20)
    return recorded(wave, 0.05)


def tune(seconds, level=0.5):
    time = np.arange(wear.RATE // 2) / wear.RATE
    notes = 220 * 2 ** (np.random.default_rng(0).integers(0, 40, (2 * seconds, 3, 1)) / 12)
    return level * np.sin(2 * np.pi * notes * time).sum(axis=1).ravel()


def names(tape):
    return [file.name for file in tape.files]


@pytest.mark.parametrize("machine", MACHINES)
@pytest.mark.parametrize("decibels", [-7, -18])
def test_noise_over_a_header_and_its_pilot(machine, decibels):
    heard = loaders.read(drowned(machine, 0, 0, decibels, count=1))
    assert names(heard) == [""] and "noise may hide a block" in heard.faults[-1]


@pytest.mark.parametrize("machine", MACHINES)
@pytest.mark.parametrize(("first", "left"), [(0, NAMES[1:]), (2, NAMES[::2]), (4, NAMES[:2])])
def test_noise_over_a_whole_file(machine, first, left):
    heard = loaders.read(drowned(machine, first, first + 1))
    assert names(heard) == left and "noise may hide a block" in heard.faults[0]


@pytest.mark.parametrize("machine", MACHINES)
def test_a_file_that_fades_under_the_hiss_and_one_that_is_only_an_echo(machine):
    assert "a pilot tone is all that is left" in loaders.read(faded(machine, 2, 3, -30)).faults[0]
    assert loaders.read(faded(machine, 2, 3, -45)).faults == []


def test_an_msx_header_that_noise_turns_into_a_spectrums_block():
    wave, (_, end) = packed("msx", 1)[0], packed("msx", 1)[1][0]
    header = loaders.Block.from_data(noise(16), loaders.Timing(pilot=729, pilot_pulses=30_000, zero=300, one=600))
    misread = wear.samples_of(loaders.Tape.from_blocks([header]))[: -wear.RATE // 2]
    heard = loaders.read(recorded(np.concatenate([misread, wave[int((end + 0.1) * wear.RATE) :]])))
    assert "may have been the header" in heard.faults[0]


@pytest.mark.parametrize("machine", MACHINES)
def test_music_is_a_fault_only_in_the_place_of_a_header(machine):
    wave, times = packed(machine, 1)
    between = loaders.read(recorded(np.concatenate([tune(4), wave, tune(4), wave, tune(4)])))
    assert (names(between), between.faults) == (["ONE", "ONE"], [])
    over = loaders.read(recorded(np.concatenate([tune(6), wave[int(times[0][1] * wear.RATE) :]])))
    assert "may hide the header" in over.faults[-1]


@pytest.mark.parametrize("machine", MACHINES)
def test_hiss_a_whine_and_a_short_burst_hide_nothing(machine):
    wave, pause = packed(machine, 1)[0], np.zeros(4 * wear.RATE)
    side = np.concatenate([pause, wave, pause, wave])
    pitch = CLOCK / 2 / loaders.pack_tape(FILES[:1], machine).records[0].pilot.pulse
    whine = 0.02 * np.sin(2 * np.pi * pitch * np.arange(len(side)) / wear.RATE)
    for worn in (wear.noise(side, 6), side + whine, wear.burst(side, 1, 0.5, -12)):
        heard = loaders.read(recorded(worn))
        assert (names(heard), heard.faults) == (["ONE", "ONE"], [])


def test_noise_over_the_start_of_a_pilot_hides_nothing():
    heard = loaders.read(recorded(wear.burst(packed("spectrum", 1)[0], 0.5, 3, -18)))
    assert (names(heard), heard.faults) == (["ONE"], [])


@pytest.mark.parametrize("machine", MACHINES)
def test_copies_keep_the_fault_unless_one_has_heard_the_place(machine):
    header, file, other = drowned(machine, 0, 0), drowned(machine, 2, 3), drowned(machine, 4, 5)
    assert "noise may hide a block" in loaders.read_best([header, header]).faults[-1]
    assert "noise may hide a block" in loaders.read_best([file, file]).faults[0]
    for copies in ([header, other], [drowned(machine, 0, 1), other]):
        best = loaders.read_best(copies)
        assert (names(best), best.faults) == (NAMES, [])


@pytest.mark.parametrize("machine", MACHINES)
def test_copies_that_each_lose_one_of_two_neighbours_give_both_and_doubt_what_lies_between(machine):
    best = loaders.read_best([drowned(machine, 4, 5), drowned(machine, 2, 3)])
    assert [(file.name, file.data) for file in best.files] == [(file.name, file.data) for file in FILES]
    assert len(best.faults) == 1 and "noise may hide a block" in best.faults[0]


def test_a_copy_that_stops_early_says_nothing_of_noise_after_its_end():
    short = recorded(packed("spectrum", 2)[0])
    assert "noise may hide a block" in loaders.read_best([short, drowned("spectrum", 4, 5)]).faults[0]
    wave = packed("spectrum", 2)[0]
    blank = np.concatenate([wave, np.zeros(10 * wear.RATE)])
    noisy = wear.burst(blank, len(wave) / wear.RATE, 8, -12)
    assert loaders.read(recorded(noisy)).faults and not loaders.read_best(map(recorded, [noisy, blank])).faults


@pytest.mark.parametrize("machine", MACHINES)
@pytest.mark.parametrize("decibels", [-2, -12])
def test_a_pilot_that_noise_breaks_into_is_written_whole(machine, decibels):
    wave, times = packed(machine, 1)
    heard = loaders.read(recorded(wear.burst(wave, times[1][0] + 0.5, 0.6, decibels)))
    written, clean = loaders.read(loaders.to_bytes(heard, "tzx")), loaders.pack_tape(FILES[:1], machine)
    assert (names(heard), heard.faults, written.unknown_signal) == (["ONE"], [], [])
    assert [record.data for record in written.records] == [record.data for record in clean.records]
    assert written.records[1].pilot.pulses == pytest.approx(clean.records[1].pilot.pulses, rel=0.1)


@pytest.mark.parametrize("machine", MACHINES)
def test_hum_40_db_over_the_signal_hides_no_header(machine):
    heard = loaders.read(wear.as_file(wear.hum(packed(machine, 1)[0], 40)))
    assert (names(heard), heard.faults) == (["ONE"], [])


def test_a_header_that_a_custom_block_runs_into_is_reported():
    timing = loaders.Timing(pilot=2200, pilot_pulses=3300, sync=(900, 900), zero=990, one=2200)
    own, plain = loaders.Block.from_data(noise(900), timing, pause=0), loaders.pack_tape(FILES[:1], "zx")
    heard = loaders.read(loaders.to_bytes(loaders.Tape.from_blocks([own, *map(plain.block, plain.order)]), "wav"))
    [fault] = heard.faults
    assert "a header comes with no pause" in fault and fault.place.seconds > own.seconds
