"""Each row of the verdict's table, on a reading that is made for it; and the damage that needed those rows."""

import re
from dataclasses import replace

import numpy as np
import pytest

import loaders
from loaders import File, FileType, Tape
from loaders.recording.readings.reading import Flaw, Kind, Reading
from loaders.recording.verdict.rules import RULES, Case, Loader, rule_for
from tests.loaders import accidents, wear
from tests.loaders import build as b
from tests.loaders.test_verdicts import DATA, heard, packed
from tests.tools import ROOT, noise, saved


def case(machine, *, index=-1, data=bytes, flaw=None, risk=0, loader=None):
    """The case of one of a good tape's two records, with this done to it."""
    records = packed(machine)[0].records
    record = replace(records[index], data=data(records[index].data))
    flaws = (Flaw((record.data_start + record.end) / 2, flaw),) if flaw else ()
    before = records[0] if index and not loader else None
    return Case(Reading(record, flaws, risk), before, None if index else records[1], loader)


def spoilt(data):
    return data[:50] + bytes([data[50] ^ 1]) + data[51:]


def of_another_length(header):
    return header[:12] + bytes([header[12] ^ 1, header[13] ^ 1]) + header[14:]


CASES = [
    ("belied header", "spectrum", {"index": 0, "data": of_another_length, "flaw": Kind.CLICK}),
    ("custom scrap", "spectrum", {"data": lambda data: data[:30], "loader": Loader(9, 0, 0)}),
    ("custom jump", "spectrum", {"flaw": Kind.BREAK, "loader": Loader(9, 0, 1)}),
    ("custom odd one out", "spectrum", {"data": spoilt, "loader": Loader(2, 1, 0)}),
    ("custom with no checksum", "spectrum", {"data": spoilt, "loader": Loader(1, 1, 0)}),
    ("custom checksum", "spectrum", {"flaw": Kind.BREAK, "loader": Loader(9, 0, 3)}),
    ("CRC holds", "cpc", {"flaw": Kind.BREAK, "risk": 9}),
    ("checksum fails", "spectrum", {"data": spoilt}),
    ("checksum fails", "cpc", {"data": spoilt}),
    ("no CRC", "cpc", {"data": lambda data: b"\x55" + noise(200)}),
    ("flaw", "msx", {"flaw": Kind.CLICK}),
    ("flaw", "spectrum", {"flaw": Kind.BREAK}),
    ("flaw", "spectrum", {"flaw": Kind.FADE}),
    ("faint bits", "msx", {"risk": 0.05}),
    ("faint bits", "spectrum", {"risk": 1}),
    ("wrong length", "msx", {"data": lambda data: data[:-20]}),
    ("wrong length", "spectrum", {"data": lambda data: data[:99] + bytes(2) + data[99:]}),
    ("XOR holds", "spectrum", {"flaw": Kind.CLICK, "risk": 0.5}),
    ("no checksum", "msx", {"flaw": Kind.CUT}),
]


@pytest.mark.parametrize(("name", "machine", "harm"), CASES)
def test_each_rule_decides_its_own_case(name, machine, harm):
    assert rule_for(case(machine, **harm)).name == name


def test_the_guide_gives_the_same_table_and_every_row_has_a_case():
    guide = (ROOT / "docs" / "rescue.md").read_text("utf-8")
    rows = re.findall(r"^\| ([\w ]+) \| .* \| (damaged|unverified|verified) \|$", guide, re.MULTILINE)
    assert rows == [(rule.name, rule.verdict.name.lower()) for rule in RULES]
    assert {name for name, _, _ in CASES} == {rule.name for rule in RULES}


@pytest.mark.parametrize(
    ("machine", "seed", "accident"),
    [
        *(("spectrum", seed, "lost") for seed in (600650, 1000638)),
        *(("spectrum", seed, "heard twice") for seed in (300277, 930169)),
        *(("msx", seed, "lost") for seed in (300188, 600872)),
    ],
)
def test_accidents_that_leave_little_trace(machine, seed, accident):
    struck = accidents.outcome(machine, seed, accident)
    assert struck.is_right or not struck.is_called_good, struck.story


@pytest.mark.parametrize("seed", range(4))
def test_a_bit_lost_from_the_flag_moves_every_byte_and_is_not_made_up_at_the_end(seed):
    tape = loaders.pack_tape([File("A", noise(90, seed), load=0x9000)], "spectrum")
    start, bit = 0.5 + tape.records[1].data_start / loaders.CLOCK, 2 * 1710 / loaders.CLOCK
    wave = wear.band(wear.splice(wear.samples_of(tape), start + 3 * bit, -bit), 100, 7000)
    assert heard(wave).files[0].ok is False


def test_an_msx_block_that_is_spliced_in_its_first_bytes_is_a_loss_and_no_other_computers():
    tape = loaders.pack_tape([File("", DATA, FileType.BLOCK)], "msx")
    start = 0.5 + tape.records[0].data_start / loaders.CLOCK
    assert heard(wear.splice(wear.samples_of(tape), start + 0.02, -0.1583)).faults


def test_noise_before_the_first_header_is_no_file():
    pattern = np.random.default_rng(0).choice([1100, 2150, 3300], 430)
    tape = loaders.join([Tape.from_pulses([2150] * 114 + pattern.tolist()), packed("spectrum")[0]])
    assert [file.name for file in heard(wear.samples_of(tape)).files] == ["A"]


def test_where_an_image_states_a_blocks_bytes_those_are_the_file():
    opening = Tape.from_pulses([2168] * 3000 + [667, 735] + [855] * 290).block(1).segments
    stated = loaders.Block.from_data(DATA[:15], loaders.Timing(zero=855, one=1710))
    tape = Tape.from_blocks([replace(stated, segments=opening + stated.segments, timing=None)])
    assert [file.data for file in tape.files] == [DATA[:15]]


def test_a_wav_that_is_shorter_than_it_says_is_not_whole():
    content = loaders.to_bytes(loaders.join([packed("spectrum")[0]] * 2), "wav")
    assert "should last until" in loaders.read(content[: len(content) // 2]).faults[-1]
    assert not loaders.read(content[: len(content) // 2], end=11).faults


def test_what_the_rom_would_load_is_the_roms_format():
    blocks = [
        b.turbo(record.data, 2205, 8000 if record.header else 3200, 945, 1575)
        for record in packed("spectrum")[0].records
    ]
    assert loaders.to_bytes(loaders.read(b.tzx(*blocks)), "tap") == loaders.to_bytes(packed("spectrum")[0], "tap")


def test_another_computers_tape_is_no_spectrums_for_being_named_tzx():
    bits = np.unpackbits(np.frombuffer(b"\xaa" * 128 + DATA, np.uint8))
    loaders.write(heard(wear.samples_of(Tape.from_pulses(np.where(bits, 729, 1458).repeat(2)))), "dragon.tzx")
    assert loaders.read("dragon.tzx").machine is None


@pytest.mark.parametrize("rate", [44_100, 48_000])
def test_our_own_wav_of_a_fast_tape_has_no_fault(rate):
    tape = loaders.as_tape(loaders.pack_tape([File("A", noise(3000), load=0x9000)], "msx"), baud=3675)
    image = loaders.read(saved("fast.tsx", loaders.to_bytes(tape, "tsx")))
    back = loaders.read(loaders.to_bytes(image, "wav", audio=loaders.Audio(rate=rate)))
    assert (back.files, back.faults) == (image.files, [])


@pytest.mark.parametrize("seed", range(3))
def test_a_thump_that_hides_a_blocks_last_edges_loses_nothing(seed):
    file = File("A", noise(40, seed), load=0x8000)
    wave = 0.06 * wear.samples_of(loaders.pack_tape([file], "zx"))
    last = np.flatnonzero(wave)[-1]
    wave[last:] = 0.4 * np.sign(wave[last])
    tape = loaders.read(wear.as_file(wave))
    assert ([each.data for each in tape.files], tape.faults) == ([file.data], [])
