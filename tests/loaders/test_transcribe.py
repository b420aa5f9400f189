"""Loaders of any scheme come back from a recording: playing the same pulses, in little room."""

from pathlib import Path
from random import Random

import numpy as np
import pytest

import loaders
from loaders import Block, Tape, Timing
from tests.loaders import build as b
from tests.loaders import wear
from tests.tools import noise, tool

NO_SIGNAL = "from start to end, it has no tape signal; check the cable and the volume"
SAMPLE = loaders.CLOCK / wear.RATE
HEADER = Block.from_data(b.header(b"loader", 40)), Block.from_data(b.flagged(0xFF, noise(40)))


def worn(tape, seed=0):
    """As a recording, 1 % fast, dull, a little hissy, and upside down for an odd seed."""
    wave = wear.high_pass(wear.low_pass(wear.speed(wear.samples_of(tape), 1), 6000), 100)
    return wear.as_file(wear.noise(wave, 30, seed) * (-1) ** seed)


def copy_of(tape, seed=0):
    """The TZX of its recording, which has no fault."""
    heard = loaders.read(worn(tape, seed))
    assert heard.faults == []
    return loaders.to_bytes(heard, "tzx")


def place_in(played, wanted):
    """The index from which `played` has those pulses, or None.

    Each is within 8 % and a sample and a half; but one in a hundred, kept as the deck's filters left it, within three.
    """
    wanted = np.asarray(wanted) / 1.01
    slack, places = 1.5 * SAMPLE + 0.08 * wanted, np.arange(len(played) - len(wanted) + 1)
    for at in np.linspace(0, len(wanted) - 1, 200).astype(int):
        places = places[abs(played[places + at] - wanted[at]) <= slack[at] + 1.5 * SAMPLE]
    errors = ((int(at), abs(played[at : at + len(wanted)] - wanted) - slack) for at in places)
    return next((at for at, over in errors if over.max() <= 1.5 * SAMPLE and np.mean(over > 0) < 0.01), None)


def made_up(random, with_pilot):
    """A block's pulses in some scheme, and the bytes that the smallest TZX block for them would take."""
    lengths = [random.uniform(420, 900)]
    while len(lengths) < 4:
        lengths.append(lengths[-1] * random.uniform(1.5, 2.1))
    short, long = lengths[:2]
    alphabet = random.choice(
        [
            [(short, short), (long, long)],
            [(short, short), (lengths[2], lengths[2])],
            [(short, long), (long, short)],
            [(short, short), (short, long)],
            [(short,), (long,)],
            [(long,) * 2, (short,) * 4],
            [(short,) * 8, (long,) * 6],
            [(length, length) for length in lengths],
            [(length,) for length in lengths],
            [(short, length) for length in lengths[:3]],
        ]
    )
    count = 24_000 // len(alphabet[-1]) // len(alphabet)
    pilot, lead = random.uniform(0.8, 3) * long, []
    for _ in range(random.choice([0, 1, 1, 5][with_pilot:])):
        lead += [pilot] * random.randint(60, 500) + random.choices(lengths, k=random.randint(0, 5))
    data = [pulse for symbol in random.choices(alphabet, k=count) for pulse in symbol]
    return np.rint(lead + data), count * (len(alphabet) - 1).bit_length() / 8


@pytest.mark.parametrize("seed", range(30))
def test_any_made_up_scheme_survives_the_way_to_audio_and_back(seed):
    random = Random(seed)
    sections = [made_up(random, with_pilot) for with_pilot in (False, True)]
    blocks = [Block.from_pulses(pulses, pause=random.choice([0, 0.03, 0.5])) for pulses, _ in sections]
    content = copy_of(Tape.from_blocks([*HEADER[: 2 * (seed % 3 == 0)], *blocks]), seed)
    played = loaders.read(content).pulses()
    places = [place_in(played, pulses[3:-2]) for pulses, _ in sections]
    assert None not in places and places == sorted(places)
    assert len(content) < 1.5 * sum(size for _, size in sections) + 1000


def bits(data, zero=564, one=1129):
    return Block.from_data(data, Timing(zero=zero, one=one), pause=0).pulses().tolist()


CLICKING = ([2168] * 256 + [667, 735]) * 12
TRAITS = {
    "a pilot of short tones with syncs between": CLICKING + bits(b.flagged(0xFF, noise(300)), 855, 1710),
    "a pilot of 79 pulses": [1700] * 79 + [667, 735] + bits(noise(300), 595, 1190),
    "a timing that changes within the data": [2165] * 1600
    + [714, 714]
    + (bits(noise(200), 714, 1428) + bits(b"\x07\xff\x00", 875, 1750) + bits(b"\x5a\xc3", 714, 1428)) * 4,
    "a tune of tones with slow bits between": [
        pulse
        for n, tone in enumerate((1687, 942, 2251, 707) * 3)
        for pulse in [tone] * (60 + 9 * n) + [7154, 11760, 4100, 4100]
    ]
    + bits(noise(300)),
    "a mark after every 16 bytes": [2857] * 1024
    + [pulse for n in range(30) for pulse in [*bits(noise(16, n)), 2857, 2857]],
    "the ROM's timing with no checksum": [2168] * 3223 + [667, 735] + bits(b"\x81" + noise(300), 855, 1710),
}


@pytest.mark.parametrize("trait", TRAITS)
def test_the_traits_of_protected_tapes_come_back_in_plain_blocks(trait):
    tape = Tape.from_blocks([*HEADER, Block.from_pulses(TRAITS[trait], pause=1)])
    Path("a.tzx").write_bytes(content := copy_of(tape))
    copy = loaders.read(content)
    assert place_in(copy.pulses(), TRAITS[trait][3:-2]) and len(content) < 1600
    assert copy.seconds == pytest.approx(tape.seconds / 1.01 + 0.5, abs=0.1)
    assert not any(word in block.kind for block in copy.blocks for word in ("generalized", "recording"))
    assert "Block #" in str(tool("tzxlist", "a.tzx"))


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("pilots", [(1001, 1000), (1000, 1001)])
def test_levels_come_back_whichever_way_up_the_deck_is(seed, pilots):
    timings = [Timing(pilot=1500, pilot_pulses=count, sync=(400, 450), zero=500, one=1000) for count in pilots]
    contents = [noise(200), b.flagged(0x99, noise(200, 1))]
    tape = Tape.from_blocks([*HEADER, *map(Block.from_data, contents, timings)])
    copy = loaders.read(copy_of(tape, seed))
    for data in contents:
        wanted = np.array(bits(data, 500, 1000)[:-1])
        assert place_in(copy.pulses(), wanted) % 2 == place_in(tape.pulses(), wanted * 1.01) % 2


def test_a_last_bit_that_ends_with_the_recording_is_kept():
    timing = Timing(pilot=2165, pilot_pulses=144, sync=(714, 714), zero=564, one=1129)
    wave = wear.samples_of(Tape.from_blocks([Block.from_data(noise(300), timing, pause=0)]))
    cut = wave[: wear.RATE // 2 + round((144 * 2165 + 1428 + sum(bits(noise(300)))) / SAMPLE)]
    copy = loaders.read(wear.as_file(cut))
    assert [block.data for block in map(copy.block, copy.order)] == [noise(300)]


@pytest.mark.parametrize("seconds", [0.0004, 0.05])
def test_a_break_in_data_with_no_checksum_is_a_fault(seconds):
    tape = Tape.from_blocks([*HEADER, Block.from_pulses([1700] * 79 + [667, 735] + bits(noise(900)), pause=1)])
    wave = wear.drop_out(wear.samples_of(tape), tape.seconds - 2, seconds, hiss=0.01 if seconds > 0.01 else 1)
    assert any("0:10" in fault or "0:11" in fault for fault in loaders.read(wear.as_file(wave)).faults)


def test_a_csw_comes_back_as_blocks_unless_its_pulses_are_wanted(cli):
    tape = Tape.from_blocks([*HEADER, Block.from_pulses(TRAITS["a pilot of 79 pulses"], pause=1)])
    loaders.write(tape, "a.csw")
    cli("convert", "a.csw", "a.tzx")
    cli("convert", "a.csw", "b.tzx", "--keep-pulses")
    kinds = [[block.kind for block in loaders.read(name).blocks if block.seconds > 0.1] for name in ("a.tzx", "b.tzx")]
    assert kinds == [["standard speed data"] * 2 + ["turbo speed data"], ["direct recording"]]
    assert Path("a.tzx").read_bytes() == loaders.to_bytes(loaders.read("a.csw"), "tzx")


def test_every_pulse_of_a_recording_can_be_kept(cli):
    Path("a.wav").write_bytes(worn(tape := Tape.from_blocks(HEADER)))
    cli("convert", "a.wav", "a.csw", "--keep-pulses")
    kept = loaders.read("a.csw", keep_pulses=True)
    assert len(kept.pulses()) > len(tape.pulses()) + 1000 and kept.files[0].data == noise(40)
    assert kept.seconds == pytest.approx(loaders.read("a.wav").seconds, abs=0.001)


@pytest.mark.parametrize("scheme", ["TRS-80 at 500 baud", "TRS-80 at 1500 baud", "Dragon"])
def test_another_computers_tape_comes_back_as_nobodys(scheme):
    zero, one, pilot_tone = {
        "TRS-80 at 500 baud": ([600, 6400], [600, 2900, 600, 2900], bytes(255) + b"\xa5"),
        "TRS-80 at 1500 baud": ([1320] * 2, [660] * 2, b"\x55" * 255 + b"\x7f"),
        "Dragon": ([1458] * 2, [729] * 2, b"\xaa" * 128 + b"\x3c"),
    }[scheme]
    pulses = [
        pulse for bit in np.unpackbits(np.frombuffer(pilot_tone + noise(300), np.uint8)) for pulse in (zero, one)[bit]
    ]
    heard = loaders.read(worn(Tape.from_pulses(pulses)))
    assert heard.machine is None and not any(file.machine or file.ok for file in heard.files)
    assert "no block is in a format of the MSX, Spectrum or CPC" in heard.warnings[0]
    assert place_in(heard.pulses(), pulses[3:-2]) is not None


def music(seconds, seed):
    random, time = np.random.default_rng(seed), np.arange(wear.RATE // 2) / wear.RATE
    notes = 220 * 2 ** (random.integers(0, 40, (2 * seconds, 1 + seed % 3, 1)) / 12)
    return np.sin(2 * np.pi * notes * time).mean(axis=1).ravel() / 2


@pytest.mark.parametrize("seed", range(3))
def test_music_is_no_tape_and_has_no_files(seed):
    heard = loaders.read(wear.as_file(music(120, seed)))
    assert (heard.faults, heard.files, heard.machine) == ([NO_SIGNAL], [], None)


@pytest.mark.parametrize("corner", [1500, 20_000])
def test_noise_is_no_tape_however_much_of_it_passes_for_signal(corner):
    wave = wear.fades(wear.low_pass(np.random.default_rng(0).normal(0, 0.1, 20 * wear.RATE), corner), 30)
    assert loaders.read(wear.as_file(wave)).faults == [NO_SIGNAL]


def test_no_checksum_is_said_to_fail_on_a_loaders_block_that_only_looks_like_the_roms():
    timing = Timing(pilot=2140, pilot_pulses=540, sync=(870, 635), zero=798, one=1596)
    content = b"\xff" + noise(260)
    assert loaders.read(copy_of(Tape.from_blocks([Block.from_data(content, timing)]))).block(1).data == content


def test_a_long_silence_between_two_programs_keeps_its_length():
    wave = wear.samples_of(Tape.from_blocks(HEADER[1:]))[::2]
    heard = loaders.read(wear.as_file(np.concatenate([wave, np.zeros(70 * 22_050), wave]), 22_050))
    assert loaders.read(loaders.to_bytes(heard, "tzx")).seconds == pytest.approx(heard.seconds - 0.5, abs=0.1)
