"""Every TZX block: its pulses against libspectrum's or the specification's, and its bytes on the way back."""

import os
from struct import pack

import numpy as np
import pytest

import loaders
from loaders.tape import signal
from loaders.tape.formats.tzx import blocks as tzx_blocks
from tests.loaders import build as b
from tests.tools import minimodem, noise, saved, tool

DATA = b.flagged(0xFF, noise(40))
SYMBOLS = [(0, 300, 400, 0), (0, 500, 0, 0), (0, 600, 700, 800), (0, 900, 100, 200)]
FORCED = [(2, 300, 400), (3, 500, 0), (0, 600, 700), (0, 250, 0)]
PLAYED = {
    "standard header": b.standard(b.header(b"x", 1), 0),
    "standard data": b.standard(DATA, 0),
    "turbo": b.turbo(DATA, count=301, used=5, pause=0),
    "tone": b.tone(1234, 77),
    "sequence": b.sequence(100, 20000, 300),
    "pure data": b.pure(DATA, used=3),
    "direct": b.direct(b"\xf0\x33\x5a\xc0", used=3),
    "generalized, 1 bit": b.generalized([(0, 2168, 0), (0, 667, 735)], [(0, 99), (1, 1)], SYMBOLS[:2], 37, noise(5)),
    "generalized, 2 bits": b.generalized([], [], SYMBOLS, 80, b"\0" + noise(19)),
    "generalized, 8 bits": b.generalized([], [], [(0, 100 + n) for n in range(256)], 50, noise(50)),
    "generalized, forced levels": b.generalized([], [], FORCED, 120, b"\x40" + noise(29)),
    "jump": b.jump(2) + b.tone(100, 3) + b.tone(200, 4),
    "loop": b.loop(3, b.tone(100, 3), b.sequence(250)) + b.tone(200, 4),
    "set level": b.tone(100, 3) + b.sized(0x2B, b"\0") + b.tone(200, 2) + b.sized(0x2B, b"\1") + b.tone(300, 2),
    "notes": b"".join(
        [
            b"\x21\2ab" + b.tone(100, 2) + b"\x22" + b.text(b"hi") + b"\x31\5\2yo" + b.archive((0, b"T")),
            b"\x33\1\0\0\0" + b"\x35" + b"POKEs".ljust(16) + b"\1\0\0\0x" + b"\x5aXTape!\x1a\1\x14",
            b"\x28\5\0\1\1\0\1a" + b.tone(200, 2) + b.sized(0x2A, b""),
        ]
    ),
}
OTHERS = [
    b.sized(0x16, noise(40)),
    b.sized(0x17, noise(22)),
    b.csw_block(b"\x10\x20\0\0\1\0\0", compress=True),
    b.pause(0),
    b.call(2) + b.jump(3) + b.tone(9, 1) + b"\x27",
    b"\x34" + bytes(8),
    b"\x40\0\2\0\0ab",
    b.kansas(b"hello"),
    b.sized(0x77, b"from the future"),
]


def pulses(*blocks):
    """Signed: high is positive."""
    lengths = np.concatenate([[], *signal.pulses(loaders.read(b.tzx(*blocks)).block_list.segments())])
    return [length * (1 if index % 2 else -1) for index, length in enumerate(lengths.tolist()) if length]


def libspectrum(*blocks):
    tool("tape2pulses", saved("x.tzx", b.tzx(*blocks)), "x.txt")
    merged = []
    with open("x.txt") as lines:  # noqa: PTH123
        for length, level in (map(int, line.split(":")) for line in lines):
            signed = length if level else -length
            if merged and merged[-1] * signed > 0:
                merged[-1] += signed
            elif signed:
                merged.append(signed)
    return merged


@pytest.mark.parametrize("name", PLAYED)
def test_pulses_match_tape2pulses(name):
    """libspectrum starts high, where the specification starts low: both are told."""
    high = b.sized(0x2B, b"\1")
    assert pulses(high, PLAYED[name]) == libspectrum(high, PLAYED[name])


@pytest.mark.parametrize(
    "block", [b.standard(DATA, 25), b.turbo(DATA, pause=25), b.pure(DATA, pause=25), b.tone(70, 4) + b.pause(25)]
)
def test_a_pause_ends_where_tape2pulses_ends_it(block):
    """libspectrum holds one level for the whole pause. The specification drops it to low after a millisecond."""
    theirs, ours = (np.cumsum(np.abs(found)) for found in (libspectrum(block), pulses(block)))
    assert ours[-1] == theirs[-1]
    assert [edge for edge in ours if edge != theirs[-2] + 3500] == list(theirs)


def test_every_block_is_written_back_as_it_was():
    content = b.tzx(*PLAYED.values(), *OTHERS)
    image = loaders.read(content)
    assert {block.stored.raw[0] for block in image.block_list.blocks} == {*tzx_blocks.KINDS, 0x77}
    assert not image.block_list.report.faults
    assert loaders.to_bytes(image, "tzx") == content
    for block in image.block_list.blocks:
        kind = tzx_blocks.KINDS.get(block.stored.raw[0], tzx_blocks.UNKNOWN)
        assert kind.layout.build(kind.layout.parse(block.stored.raw[1:])) == block.stored.raw[1:]


def test_durations_are_known_without_playing():
    for block in [*PLAYED.values(), *OTHERS]:
        assert loaders.read(b.tzx(block)).seconds * 3_500_000 == pytest.approx(np.abs(pulses(block)).sum())


def test_the_last_pulse_is_closed_before_a_pause_in_both_polarities():
    assert pulses(b.tone(100, 1), b.pause(3), b.tone(100, 2)) == [-100, 3500, -7100, 100]
    assert pulses(b.tone(100, 2), b.pause(3)) == [-100, 100, -10500]
    assert pulses(b.direct(b"\xf0", 10, pause=2)) == [40, -40, 3500, -3500]


def test_a_pause_of_zero_is_none_after_data_and_a_stop_by_itself():
    assert pulses(b.pure(b"\0", 10, 20, used=1), b.tone(30, 1)) == [-10, 10, -30]
    assert loaders.read(b.tzx(b.pause(0))).blocks[0].note == "stop the tape"


def test_a_symbol_with_no_edge_prolongs_the_pulse_before_it():
    """So says the specification. tape2pulses joins the symbol's first pulse to its second instead."""
    assert pulses(b.tone(50, 1), b.generalized([], [], [(0, 10, 20), (1, 30, 40)], 3, b"\x40")) == [
        -50,
        10,
        -50,
        40,
        -10,
        20,
    ]


def test_calls_return_and_loops_nest():
    one, two = b.tone(100, 2), b.tone(200, 2)
    assert pulses(b.call(4, 2, 4), b.jump(5), one, b"\x27", two, b"\x27") == [-200, 200, -100, 100, -200, 200]
    assert len(pulses(b.loop(3, b.loop(2, one), two))) == 18


@pytest.mark.parametrize("compress", [False, True])
def test_a_csw_block_plays_its_runs(compress):
    assert pulses(b.csw_block(b"\2\3\0\0\1\0\0", 35_000, compress=compress), b.tone(7, 2)) == [-200, 300, -25607, 7]


def test_block_4b_follows_its_framing():
    assert pulses(b.kansas(b"\x80", 10, 0, 0, bits=0x12, frame=0b01_1_00_0_0_1)) == [-10, 10] * 2 + [-20, 20] * 3 + [
        -20
    ]


@pytest.mark.parametrize("baud", [1200, 2400])
def test_minimodem_reads_block_4b(baud):
    data = noise(600)
    loaders.write(loaders.read(b.tzx(b.kansas(data, one=round(875_000 / baud)))), "x.wav")
    assert data in minimodem("x.wav", baud)


def test_text_after_the_last_block_is_kept_and_is_no_fault():
    content = b.tzx(b.standard(DATA)) + b"** Preserved by an archive **\r\n"
    image = loaders.read(content)
    assert (len(image.blocks), image.faults, len(image.warnings)) == (1, [], 1)
    assert loaders.to_bytes(image, "cdt") == content


def test_glued_files_and_latin_1_notes():
    image = loaders.read(b.tzx(b.archive((0, "Año".encode("latin-1"))), b.standard(DATA)) * 2)
    assert (image.notes, [file.data for file in image.files]) == (["Title: Año"] * 2, [DATA[1:-1]] * 2)


def test_a_cut_block_gives_what_it_has_and_says_where():
    content = b.tzx(b.standard(b.header(b"game", 40)), b.standard(DATA))[:-11]
    image = loaders.read(content)
    assert image.faults[0] == "block 2 at offset 34: the file ends 11 bytes before the block does"
    assert (image.files[0].data, image.files[0].ok) == (DATA[1:31], False)
    assert loaders.to_bytes(image, "tzx") == content
    assert [
        file.ok
        for file in loaders.read(loaders.to_bytes(loaders.join([image, loaders.read(b.tap(DATA))]), "tzx")).files
    ] == [False, True]


@pytest.mark.parametrize(
    ("block", "cause"),
    [
        (b.jump(-9), "outside the tape"),
        (b.sized(0x19, b"abc"), "do not fit"),
        (b.generalized([], [], SYMBOLS[:3], 4, b"\xff"), "symbol 3 of an alphabet of 3"),
        (b.generalized([], [], SYMBOLS, 400, b"\xff"), "promises 400 symbols"),
        (b.csw_block(b"\1", rate=0), "means nothing"),
    ],
)
def test_a_block_that_contradicts_itself_costs_only_itself(block, cause):
    image = loaders.read(b.tzx(block, b.standard(DATA)))
    assert len(image.faults) == 1 and "block 1 at offset 10" in image.faults[0] and cause in image.faults[0]
    assert image.files[0].ok


def test_pzx_blocks():
    puls = pack("<6H", 0, 0x8003, 100, 0x8001, 0x8001, 4)
    data = pack("<IHBB3H", 3 | 1 << 31, 9, 1, 2, 10, 20, 30) + b"\xa0"
    image = loaders.read(
        b.pzx((b"PULS", puls), (b"DATA", data), (b"PAUS", pack("<I", 50)), (b"STOP", b"\0\0"), (b"ODD?", b""))
    )
    assert image.pulses().tolist() == [
        0,
        100,
        100,
        100,
        65540,
        20,
        30,
        10,
        20,
        30,
        59,
    ]
    assert image.notes == ["Title: Song", "Year: 1987"]


@pytest.mark.parametrize("format", ["pzx", "csw"])
def test_libspectrum_reads_our_pzx_and_csw(format):
    loaders.write(loaders.read(b.tap(b.header(b"x", 40), DATA)), f"x.{format}")
    tool("tape2pulses", f"x.{format}", "x.txt")
    lengths = np.loadtxt("x.txt", delimiter=":")[:, 0]
    assert np.count_nonzero(abs(lengths - 1710) < 90) == 2 * sum(map(int.bit_count, b.header(b"x", 40) + DATA))
    assert os.path.getsize(f"x.{format}") < 2000  # noqa: PTH202
