"""Damage that a checksum misses, or that has none to fail, and what several copies make of it."""

import json
from dataclasses import replace
from functools import cache
from random import Random

import numpy as np
import pytest

import loaders
from loaders import File
from loaders.recording.copies import alignment
from loaders.recording.edges.noise_gate import CHUNK
from loaders.recording.readings.reading import Reading
from tests.loaders import accidents, wear
from tests.loaders import build as b
from tests.tools import noise

DATA = noise(400)
MACHINES = ["msx", "spectrum", "cpc"]


@cache
def packed(machine):
    """A tape, its samples, and the seconds at which its last record's data starts and ends."""
    tape = loaders.pack_tape([File("A", DATA, load=0x9000)], machine)
    last, wave = tape.records[-1], wear.samples_of(tape)
    return tape, wave, *(0.5 + time / loaders.CLOCK for time in (last.data_start, last.end))


def heard(wave):
    return loaders.read(wear.as_file(wear.noise(wave, 30)))


def samples(*blocks):
    return wear.samples_of(loaders.read(b.tzx(*blocks)))


@pytest.mark.parametrize("machine", MACHINES)
@pytest.mark.parametrize("seed", range(len(accidents.ACCIDENTS)))
def test_an_accident_is_never_silent_and_mild_wear_is_no_fault(machine, seed):
    struck = accidents.outcome(machine, seed, accidents.ACCIDENTS[seed])
    assert struck.is_right or not struck.is_called_good, struck.story
    worn = accidents.outcome(machine, seed, None)
    assert worn.is_right and worn.is_called_good, worn.story


@pytest.mark.parametrize("seconds", [0.05, 11 / 1200, -0.05])
def test_an_msx_splice_that_keeps_the_beat(seconds):
    _, wave, start, _ = packed("msx")
    assert heard(wear.splice(wave, start + 1, seconds)).files[0].ok is False


def test_an_msx_click_is_placed():
    _, wave, start, _ = packed("msx")
    assert f"0:{start + 1:04.1f}" in heard(wear.click(wave, start + 1)).faults[0]


def test_bytes_heard_twice_whose_xor_holds():
    twice = DATA[:100] + bytes(2) + DATA[100:]
    image = heard(samples(b.standard(b.header(b"A", 400)), b.standard(b.flagged(255, twice))))
    assert "heard twice" in image.faults[0]


@pytest.mark.parametrize("machine", MACHINES)
@pytest.mark.parametrize("seconds", [0.06, 0.5])
def test_a_gap_over_a_header(machine, seconds):
    tape, wave, *_ = packed(machine)
    assert heard(wear.drop_out(wave, 0.48 + tape.records[0].data_start / loaders.CLOCK, seconds, 0)).faults


@pytest.mark.parametrize("machine", MACHINES)
def test_a_gap_within_a_pilot_is_harmless(machine):
    image = heard(wear.drop_out(packed(machine)[1], 2, 0.3, 0))
    assert ([file.data for file in image.files], image.faults) == ([DATA], [])


def test_a_pilot_with_nothing_after_it_unless_the_tape_has_a_loader_of_its_own():
    start = [b.standard(b.flagged(255, DATA)), b.tone(2168, 3000), b.pause(1000)]
    assert "a pilot tone is all that is left" in heard(samples(*start)).faults[0]
    assert heard(samples(*start, b.pure(DATA, 500, 1000, pause=500))).faults == []


def test_a_turbo_block_is_judged_by_its_siblings():
    sound, unsound = ([b.turbo(make(noise(100, n))) for n in range(3)] for make in (lambda d: b.flagged(7, d), bytes))
    assert "other blocks holds" in heard(samples(*sound[:2], unsound[0])).faults[0]
    assert heard(samples(sound[0], *unsound)).faults == []


@pytest.mark.parametrize("machine", MACHINES)
@pytest.mark.parametrize("percent", [15, 30])
def test_heavy_wow(machine, percent):
    image = loaders.read(wear.as_file(wear.wow(packed(machine)[1], percent)))
    assert (loaders.read(loaders.to_bytes(image, "tzx")).files[0].data, image.faults) == (DATA, [])


def as_mp3(seed, baud, kilobits):
    random = Random(seed)
    data = random.randbytes(random.choice((100, 400, 1000)))
    tape = loaders.pack_tape([File("A", data, load=0x9000)], "msx", baud=baud)
    return data, loaders.read(wear.as_file(wear.mp3(wear.samples_of(tape)[4 * wear.RATE :], kilobits)))


def test_an_mp3_that_drops_an_msx_s_stop_bits():
    data, image = as_mp3(1, 1200, 32)
    assert (image.files[0].data, image.faults) == (data, [])


def test_heavy_wow_in_the_data_alone():
    _, wave, start, _ = packed("spectrum")
    at = round(start * wear.RATE)
    image = loaders.read(wear.as_file(np.append(wave[:at], wear.wow(wave[at:], 25))))
    assert ([file.data for file in image.files], image.faults) == ([DATA], [])


def test_heavy_wow_hides_no_splice():
    _, wave, start, _ = packed("msx")
    assert loaders.read(wear.as_file(wear.wow(wear.splice(wave, start + 1, -0.0093), 25))).faults


@pytest.mark.parametrize("machine", ["msx", "spectrum"])
@pytest.mark.parametrize("place", range(3))
def test_a_bad_copy_that_passes_its_check_never_beats_two_clean_ones(machine, place):
    swapped = DATA[:9] + DATA[10:8:-1] + DATA[11:]
    tapes = [loaders.pack_tape([File("A", swapped if n == place else DATA, load=0x9000)], machine) for n in range(3)]
    best = loaders.read_best(loaders.to_bytes(tape, "tzx") for tape in tapes)
    assert ([file.data for file in best.files], best.faults) == ([DATA], [])


@pytest.mark.parametrize("machine", MACHINES)
def test_two_spliced_copies_mend_each_other(machine):
    _, wave, start, end = packed(machine)
    places = (start + 0.2 * (end - start), 0.0313), (start + 0.6 * (end - start), -0.1007)
    copies = [wear.as_file(wear.noise(wear.splice(wave, *place), 30)) for place in places]
    assert all(loaders.read(copy).faults for copy in copies)
    best = loaders.read_best(copies)
    assert (loaders.read(loaders.to_bytes(best, "tzx")).files[0].data, best.faults) == (DATA, [])
    assert loaders.read_best(copies[:1] * 2).faults


def test_a_loader_s_own_signal_comes_from_the_copy_with_no_break():
    wave = samples(b.standard(b.flagged(255, DATA[:50])), b.tone(1300, 900), b.pure(DATA, 500, 1000, pause=500))
    good, bad = (wear.as_file(wear.noise(w, 30)) for w in (wave, wear.drop_out(wave, 5, 0.05, 0)))
    assert loaders.read(bad).faults
    for copies in ([good, bad], [bad, good], [good]):
        best = loaders.read_best(copies)
        assert best.faults == []
        assert np.array_equal(best.pulses(), loaders.read(good).pulses())


def test_aligning_takes_work_in_step_with_the_blocks(monkeypatch):
    record, calls = packed("spectrum")[0].records[1], []
    likeness = alignment._likeness
    monkeypatch.setattr(alignment, "_likeness", lambda *pair: calls.append(1) or likeness(*pair))

    def work(count):
        calls.clear()
        ours, theirs = ([alignment.member_of(n, Reading(replace(record)), True) for _ in range(count)] for n in (0, 1))
        assert all(len(group) == 2 for group in alignment.aligned([[item] for item in ours], theirs))
        return len(calls)

    assert work(1000) < 11 * work(100)


def test_a_loader_may_run_on_after_a_header_and_after_its_data():
    records = loaders.pack_tape([File("A", DATA, load=0x9000)], "spectrum").records
    blocks = [
        loaders.Block.from_data(record.data + more, used_bits=4, pause=1)
        for record, more in zip(records, (bytes(3), DATA[:99]), strict=True)
    ]
    image = loaders.read(wear.as_file(wear.samples_of(loaders.Tape.from_blocks(blocks))))
    assert (image.files[0].data, image.faults) == (DATA, [])


@pytest.mark.parametrize("count", [1, 2])
def test_a_header_that_keeps_its_xor_when_bits_are_heard_twice(count):
    """Among its opening 0s, so that no clock breaks and all its bytes shift alike."""
    header, data = (record.data for record in loaders.pack_tape([File("AC", DATA, load=0x9000)], "spectrum").records)
    bits = np.insert(np.unpackbits(np.frombuffer(header, np.uint8)), 4, [0] * count)
    shifted = loaders.Block.from_data(np.packbits(bits).tobytes(), used_bits=count, pause=1)
    image = loaders.read(
        wear.as_file(wear.samples_of(loaders.Tape.from_blocks([shifted, loaders.Block.from_data(data)])))
    )
    assert image.records[0].ok and "in the middle of a byte" in image.faults[0]


@pytest.mark.parametrize(("pulses", "is_whole"), [(-3, False), (-2, False), (-0.4, True), (0, True)])
def test_an_msx_block_with_no_header_must_have_its_stop_bits(pulses, is_whole):
    """A real MSX leaves the last pulse open, so that may be of any length."""
    tape = loaders.pack_tape([File("", DATA, loaders.FileType.BLOCK)], "msx")
    wave, end = wear.samples_of(tape), tape.records[0].end + (pulses + 0.1) * tape.records[0].one
    assert (heard(wear.drop_out(wave, 0.5 + end / loaders.CLOCK, 1, 0)).faults == []) == is_whole


def test_blocks_with_no_pilot_that_open_alike_are_not_one_with_a_gap():
    def faults(opening):
        blocks = [b.pure(start + noise(300, len(start)), 500, 1000, pause=1000) for start in (b" " * 12, opening)]
        return heard(samples(b.standard(b.flagged(255, DATA[:50])), *blocks)).faults

    assert faults(b" " * 13) == []
    assert faults(b"@" * 13) == []  # The same, less its first bit.
    assert "breaks off" in faults(b"")[0]


@pytest.mark.parametrize(("longer_by", "is_written"), [(0, True), (0.004, False)])
def test_a_break_that_recurs_is_the_loader_s_own_though_its_edges_are_ragged(longer_by, is_written):
    data = np.trim_zeros(samples(b.pure(DATA[:100], 500, 1000)))
    gaps = [np.zeros(round(seconds * wear.RATE), np.float32) for seconds in (0.013, 0.013, 0.013, 0.013 + longer_by)]
    parts = [samples(b.standard(b.flagged(255, DATA[:50]))), data, *(part for gap in gaps for part in (gap, data))]
    assert (heard(np.pad(np.concatenate(parts), 1000)).faults == []) == is_written


def test_a_loader_s_pattern_is_not_taken_for_another_machine_s_block():
    cpc = loaders.pack_tape([File("A", DATA[:50], load=0x9000)], "cpc")
    pattern = loaders.Tape.from_pulses([555] * 2618 + [1110] * 18 + [555] * 8 + [1110, 1110, 2830, 2830] * 40)
    image = heard(wear.samples_of(loaders.join([cpc, pattern])))
    assert (image.faults, image.machine) == ([], "cpc")


@pytest.mark.parametrize("filling", [b"\0", b"\x15"])
@pytest.mark.parametrize("hiss", [0, 0.3], ids=["a gap", "a burst of noise"])
def test_a_break_among_equal_bytes_with_no_checksum(filling, hiss):
    data = DATA[:100] + filling * 400 + DATA[100:]
    wave = samples(b.standard(b.flagged(255, DATA[:50])), b.tone(2000, 100), b.pure(data, 500, 1000, pause=500))
    assert heard(wave).faults == []
    assert "breaks off" in heard(wear.drop_out(wave, 4.2, 0.05, hiss)).faults[0]


def test_a_burst_of_noise_among_symbols():
    pulses = np.random.default_rng(0).choice([600, 1100, 1800], 12_000)
    wave = wear.samples_of(loaders.Tape.from_pulses([2000] * 1000 + pulses.tolist()))
    assert heard(wave).faults == []
    assert "breaks off" in heard(wear.drop_out(wave, 3, 0.05, 0.3)).faults[0]


def test_noise_on_2400_baud_as_the_bios_really_saves_it():
    """Its 0s are longer than its 1s, unlike those of any image."""
    tape = loaders.pack_tape([File("A", DATA, load=0x9000)], "msx", baud=2400)
    blocks = [
        loaders.Block.from_data(block.data, replace(block.timing, pilot=317, pilot_pulses=8000, zero=712, one=320))
        for block in map(tape.block, tape.order)
    ]
    image = loaders.read(wear.as_file(wear.noise(wear.samples_of(loaders.Tape.from_blocks(blocks, "msx")), 7)))
    assert ([file.data for file in image.files], image.faults) == ([DATA], [])


def test_a_block_whose_pulses_are_unreadable_is_written_from_its_bytes():
    tape = loaders.pack_tape([File("A", Random(0).randbytes(2048), load=0x9000)], "cpc")
    image = loaders.read(wear.as_file(wear.phase(wear.samples_of(tape), 90)))
    assert (loaders.read(loaders.to_bytes(image, "tzx")).files[0].data, image.faults) == (tape.files[0].data, [])


def test_a_click_in_a_block_that_is_kept_for_its_pilot_is_not_mended_in_silence():
    """A second pass reads through it, but the pulses that are written do not."""
    pilot_tone = [b.tone(2168, 256), b.tone(700, 2)] * 11
    wave = samples(*pilot_tone, b.turbo(b.flagged(255, DATA), 2168, 256, 855, 1710, sync=(667, 735)))
    assert heard(wave).faults == []
    wave[round(3.5 * wear.RATE) :][:2] *= -1.5
    image = heard(wave)
    assert image.faults or image.files[0].data == DATA


@pytest.mark.parametrize("seconds", [0.2, 0.45, 0.6])
def test_the_seam_between_two_chunks_of_samples_is_no_flaw(seconds):
    tape = loaders.read(b.tzx(b.turbo(b"\6" + Random(1).randbytes(900), 2168, 6000, 564, 1129, sync=(667, 735))))
    seam = round((0.5 + tape.records[0].data_start / loaders.CLOCK + seconds) * wear.RATE)
    wave = np.pad(wear.samples_of(tape), (-seam % CHUNK, 0))
    image = loaders.read(wear.as_file(wear.noise(wear.band(wave, 200, 6000), 50) / 2))
    assert [(item.record.data, item.flaws) for item in image.transcript.readings] == [(tape.records[0].data, ())]


@pytest.mark.parametrize(
    ("harm", "amount", "seed"), [("all_pass", 1500, 0), ("all_pass", 1500, 2), ("phase", 75, 2), ("phase", 90, 1)]
)
def test_a_header_that_a_phase_shift_turns_into_scraps_is_read_again(harm, amount, seed):
    data = Random(seed).randbytes(200)
    wave = wear.samples_of(loaders.pack_tape([File("A", data, load=0x9000)], "cpc", baud=1000))
    image = loaders.read(wear.as_file(getattr(wear, harm)(np.pad(wave, (seed * 30_011, 0)), amount)))
    assert ([(file.name, file.data) for file in image.files], image.faults) == ([("A", data)], [])


@pytest.mark.parametrize("machine", MACHINES)
@pytest.mark.parametrize("harm", ["cut", "gap", "noise"])
def test_a_recording_and_its_image_list_the_same_blocks_and_files(machine, harm):
    _, wave, start, end = packed(machine)
    middle = (start + end) / 2
    damaged = {
        "cut": wave[: round(middle * wear.RATE)],
        "gap": wear.drop_out(wave, middle, 0.1),
        "noise": wear.burst(wave, middle, 0.3, -12),
    }[harm]
    recording = heard(damaged)
    image = loaders.read(loaders.to_bytes(recording, "tzx"))
    assert recording.faults and recording.files[0].data[:100] == DATA[:100]
    assert [(file.name, file.data) for file in recording.files] == [(file.name, file.data) for file in image.files]
    assert [(block.kind, block.size) for block in recording.blocks] == [
        (block.kind, block.size) for block in image.blocks
    ]


def test_a_damaged_block_keeps_its_bits_on_both_sides_of_a_gap():
    _, wave, start, end = packed("spectrum")
    before, after = heard(wear.drop_out(wave, (start + end) / 2, 0.1)).files
    wanted, kept = (np.unpackbits(np.frombuffer(data, np.uint8)).tobytes() for data in (DATA[-150:], after.data))
    assert before.data[:180] == DATA[:180] and wanted in kept


@pytest.mark.parametrize("deck", wear.DECKS)
def test_a_loader_with_long_pulses_among_short_ones_comes_back_through_a_real_deck(deck):
    pulses = ([2168] * 200 + [714, 714]) * 8 + [3150, 3150] + ([714] * 16 + [9000, 1428, 1428, 5000]) * 60
    tape = loaders.join([packed("spectrum")[0], loaders.Tape.from_pulses(pulses)])
    image = loaders.read(wear.as_file(wear.deck(wear.samples_of(tape), deck)))
    played = image.pulses()[-len(pulses) - 5 : -5]  # The tape closes with five pulses of its own.
    moved = ~np.isclose(played, pulses, rtol=0.1, atol=160)
    assert not image.faults and moved.mean() < 0.01, "a long pulse may sag and end early, but none is lost or gained"


@pytest.mark.parametrize("rate", [11_025, 44_100])
def test_a_sound_recording_is_a_tap_despite_a_click_or_a_low_sample_rate(rate):
    tape, wave, _, end = packed("spectrum")
    clicked = wear.low_pass(wear.drop_out(wave, end + 0.3, 0.02, 0.3), rate / 2.5)[:: wear.RATE // rate]
    assert loaders.to_bytes(loaders.read(wear.as_file(clicked, rate)), "tap") == loaders.to_bytes(tape, "tap")


def test_the_msxs_tones_with_one_stop_bit_are_another_computers():
    bits = [bit for byte in DATA for bit in (0, *(byte >> place & 1 for place in range(8)), 1)]
    pulses = [729] * 8000 + [pulse for bit in bits for pulse in ([729] * 4 if bit else [1458] * 2)] + [729] * 2000
    image = heard(wear.samples_of(loaders.Tape.from_pulses(pulses)))
    assert (image.machine, image.faults) == (None, []) and len(image.pulses()) == pytest.approx(len(pulses), abs=9)


def test_tapes_with_one_header_and_different_data_are_not_copies():
    tapes = (loaders.pack_tape([File("A", noise(400, seed), load=0x9000)], "spectrum") for seed in (1, 2))
    assert "not copies" in loaders.read_best(loaders.to_bytes(tape, "tap") for tape in tapes).faults[0]


def test_a_csw_has_the_same_blocks_in_every_command(cli):
    loaders.write(packed("spectrum")[0], "a.csw")
    assert len(json.loads(cli("info", "--json", "a.csw").out)["blocks"]) == 2
    cli("convert", "a.csw", "a.wav", "--blocks", 2)
    assert [file.data for file in loaders.read("a.wav").files] == [DATA]
