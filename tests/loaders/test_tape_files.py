"""Files on tapes, with the traps of real ones."""

from binascii import crc_hqx

import numpy as np
import pytest

import loaders
from loaders import File, FileType
from tests.loaders import build as b
from tests.tools import noise

CODE = noise(300)
HEADER, BLOCK = b.header(b"game", 300), b.flagged(0xFF, CODE)
PROGRAM = b"\x0b\x80\x0a\0\x91\x1c\0\1\0\0\0"
"""10 PRINT 256: its number holds a zero."""


def summary(content, **options):
    return [(file.name, file.data, file.ok) for file in loaders.read(content, **options).files]


def lengths(content):
    return loaders.read(content).pulses()


def carriers(data):
    bits = len(data) * 8
    pilot_tone = b.tone(2168, 3223) + b.sequence(667, 735)
    rom = [(0, 855, 855), (0, 1710, 1710)]
    samples = np.diff(np.rint(np.cumsum(lengths(b.tzx(b.standard(data, 100)))) / 79), prepend=0).astype(int)
    return {
        "turbo": b.turbo(data),
        "odd pilot, no pause": b.turbo(data, count=1999, pause=0),
        "parts": pilot_tone + b.pure(data[:7]) + b.pure(data[7:], pause=100),
        "bit by bit": pilot_tone
        + b"".join(b.sequence(*rom[int(bit)][1:]) for bit in f"{int.from_bytes(data):0{bits}b}"),
        "generalized": b.generalized([(0, 2168, 0), (0, 667, 735)], [(0, 3223), (1, 1)], rom, bits, data, 100),
        "direct": b.direct(np.packbits(np.repeat(np.arange(len(samples)) % 2, samples)).tobytes()),
        "csw": b.csw_block(samples.clip(max=255).astype(np.uint8).tobytes(), pause=100),
    }


@pytest.mark.parametrize("carrier", carriers(HEADER))
def test_files_come_from_the_signal_whatever_carried_it(carrier):
    assert summary(b.tzx(carriers(HEADER)[carrier], carriers(BLOCK)[carrier])) == [("game", CODE, True)]


@pytest.mark.parametrize("fill", [0x00, 0xFF])
def test_a_turbo_block_whose_bits_are_all_alike(fill):
    assert summary(b.tzx(b.turbo(b.flagged(fill, bytes([fill]) * 600)))) == [("", bytes([fill]) * 600, True)]


@pytest.mark.parametrize(("zero", "fill"), [(300, 0xFF), (950, 0x00)])
def test_a_wrong_guess_at_such_bits_is_put_right(zero, fill):
    data = bytes([fill]) * 2000 + CODE
    assert summary(b.tzx(b.turbo(b.flagged(fill, data), zero=zero, one=2 * zero, pilot=1700))) == [("", data, True)]


def test_spectrum_headers_give_types_and_addresses():
    image = loaders.read(
        b.tap(b.header(b"p", 300, 0, 10, 200), BLOCK, b.header(b"a", 300, 1, 0x8100), BLOCK, HEADER, BLOCK)
    )
    assert [(f.type, f.load, f.exec, f.variables) for f in image.files] == [
        ("basic", None, 10, 200),
        ("numbers", None, None, 0x81),
        ("code", 0x8000, None, None),
    ]


def test_tap_blocks_of_no_bytes_and_one_survive():
    content = b.tap(b"", b"\7", HEADER, BLOCK)
    assert summary(content) == [("", b"\7", None), ("game", CODE, True)]
    assert loaders.to_bytes(loaders.read(loaders.to_bytes(loaders.read(content), "tzx")), "tap") == content


def test_headers_that_do_not_pair():
    assert summary(b.tap(HEADER, HEADER, BLOCK, BLOCK)) == [
        ("game", b"", False),
        ("game", CODE, True),
        ("", CODE, True),
    ]
    image = loaders.read(b.tap(b.header(b"game", 10), BLOCK))
    assert (image.files[0].data, image.faults, len(image.warnings)) == (CODE, [], 1)


def test_a_flipped_bit_is_named_with_its_block_and_offset():
    image = loaders.read(b.tap(HEADER, BLOCK[:9] + bytes([BLOCK[9] ^ 4]) + BLOCK[10:]))
    assert image.faults == ["block 2 at offset 21: game: its checksum fails"]
    assert [block.ok for block in image.blocks] == [True, False]


def test_a_custom_block_has_no_checksum_to_fail():
    assert summary(b.tzx(b.turbo(b"\x99" + CODE), b.standard(b"\x42" + CODE))) == [
        ("", b"\x99" + CODE, None),
        ("", b"\x42" + CODE, None),
    ]


def test_a_header_with_a_byte_too_many_and_data_that_runs_into_a_faster_pilot():
    content = b.tzx(b.standard(HEADER + b"\x55", 0), b.standard(BLOCK, 0), b.turbo(BLOCK, pilot=1898))
    assert summary(content) == [("game", CODE, True), ("", CODE, True)]


def test_data_with_no_pilot_is_one_file_and_its_zeros_are_no_msx_pilot():
    data = bytes(400) + b"\xff\x0f" + bytes(400) + b"\1"
    assert summary(b.tzx(b.pure(data, pause=50))) == [("", data, None)]
    tiny = (b.sequence(9000) + b.pure(CODE[at : at + 3]) for at in range(0, 300, 3))
    assert summary(b.tzx(*tiny)) == [("", CODE, None)]


def test_a_pilot_with_clicks_in_it_is_no_file():
    assert summary(b.tzx(b.loop(30, b.tone(2165, 220), b.sequence(714, 714)))) == []


BINARY, BASIC, ASCII = (b.msx_header(kind, b"A") for kind in (0xD0, 0xD3, 0xEA))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        pytest.param(
            b.cas(BINARY, b.msx_binary(b"abc"), b"12345678"),
            [("A", b"abc", None), ("", b"12345678", None)],
            id="padding",
        ),
        pytest.param(
            b.cas(BINARY, b.msx_binary(b"xx" + b.MARKER * 3)), [("A", b"xx" + b.MARKER * 3, None)], id="marker in data"
        ),
        pytest.param(
            b.cas(b"abc" + b.MARKER + b"defgh"), [("", b"abc" + b.MARKER + b"defgh", None)], id="marker off the grid"
        ),
        pytest.param(
            b.MARKER.join([b"", BINARY, b.msx_binary(b"abc"), BINARY, b.msx_binary(b"d")]),
            [("A", b"abc", None), ("A", b"d", None)],
            id="unaligned",
        ),
        pytest.param(b.cas(BINARY + b"\xff" * 8, b.msx_binary(b"ab") + b"junk" * 4), [("A", b"ab", None)], id="junk"),
        pytest.param(b.cas(BINARY + CODE[:80]), [("", BINARY + CODE[:80], None)], id="starts like a header"),
        pytest.param(
            b.cas(BINARY, b.msx_binary(CODE[:11])[:-1], BINARY),
            [("A", CODE[:10], False), ("A", b"", False)],
            id="short",
        ),
        pytest.param(
            b.cas(ASCII, b"x" * 256 + b"junkjunk", bytes(8), b"y\x1a".ljust(256)),
            [("A", b"x" * 256 + b"y", None)],
            id="ascii",
        ),
        pytest.param(
            b.cas(ASCII, b"x" * 256, BASIC, PROGRAM),
            [("A", b"x" * 256, None), ("A", PROGRAM, None)],
            id="no 1Ah, no zeros",
        ),
        pytest.param(b.cas(BASIC, PROGRAM.ljust(256, b"\0")), [("A", PROGRAM, None)], id="padded program"),
        pytest.param(b"junk" * 2 + b.cas(BASIC, PROGRAM[:7])[:-1], [("A", PROGRAM[:7], False)], id="cut program"),
    ],
)
def test_cas_traps(content, expected):
    assert summary(content) == expected


def cpc_records(data=CODE * 10):
    return [
        block.data
        for block in loaders.pack_tape([File("GAME", data, load=0x4000, exec=0x4003)], "cpc").block_list.blocks
    ]


def cdt(records, pause=20):
    return b.tzx(*(b.turbo(record, 1166, 4096, 583, 1166, pause=pause, sync=(583, 583)) for record in records))


def test_cpc_records_are_as_the_firmware_writes_them():
    first, data, second, _ = cpc_records()
    assert first[:29] == b"\x2cGAME" + bytes(12) + bytes.fromhex("01 00 02 0008 0040 ff b80b 0340")
    assert second[17:25] == bytes.fromhex("02 ff 02 b803 0048 00")
    assert (len(data), data[0], data[-4:]) == (1 + 8 * 258 + 4, 0x16, b"\xff" * 4)
    assert crc_hqx(data[1:259], 0xFFFF) == 0x1D0F  # What a sound segment leaves, with its inverted CRC.


def test_cpc_records_shifted_by_a_bit_inside_pure_data():
    def shifted(record):
        return b.pure(
            b"\xff" * 256 + (int.from_bytes(record) << 7).to_bytes(len(record) + 1), 583, 1166, used=1, pause=10
        )

    assert summary(b.tzx(*map(shifted, cpc_records()))) == [("GAME", CODE * 10, True)]


@pytest.mark.parametrize("data", [CODE * 10, b"\xff" * 3000])
def test_cpc_records_a_byte_longer_or_with_no_pause(data):
    assert summary(cdt([record + b"\xff" for record in cpc_records(data)])) == [("GAME", data, True)]
    assert summary(cdt(cpc_records(data), pause=0)) == [("GAME", data, True)]


def test_custom_and_spectrum_blocks_on_a_cpc_tape():
    customs = [b"\x2c" + CODE * 3, b"\x16" + CODE]
    image = loaders.read(cdt(cpc_records() + customs) + b.standard(BLOCK[:-1] + b"\0"))
    assert (image.machine, image.faults) == ("cpc", [])
    assert [(file.data, file.ok) for file in image.files[1:3]] == [(custom, None) for custom in customs]


def test_a_cpc_record_shorter_than_its_header_says_is_cut_unless_the_tape_has_more_such():
    first, data, *_ = cpc_records(CODE * 6)
    short = [first, data[: 1 + 2 * 258] + b"\xff" * 4]
    assert summary(cdt(short)) == [("GAME", (CODE * 2)[:512], False)]
    assert summary(cdt(short * 2)) == [("GAME", (CODE * 2)[:512], True)] * 2


def test_cpc_blocks_that_are_missing_damaged_or_repeated():
    records = cpc_records(CODE * 20)
    bad = records[3][:50] + bytes([records[3][50] ^ 1]) + records[3][51:]
    assert "its block 2 is missing" in loaders.read(cdt(records[:2] + records[4:])).faults[0]
    assert "not its last" in loaders.read(cdt(records[:4])).faults[0]
    assert loaders.read(cdt([*records[:3], bad, *records[4:]])).faults == [
        "block 4 at offset 2662: GAME: a CRC fails in its block 2"
    ]
    assert summary(cdt([*records[:3], bad, *records[2:]])) == [("GAME", CODE * 20, True)]


@pytest.mark.parametrize("size", [0, 1, 255, 256, 2048, 4097])
@pytest.mark.parametrize(("machine", "format"), [("cpc", "cdt"), ("msx", "cas"), ("msx", "tsx"), ("spectrum", "tap")])
def test_what_is_packed_comes_back(machine, format, size):
    files = [File("A", noise(size + (machine == "msx")), load=0x9000)]
    files += [File("B", b"t" * size, FileType.ASCII)] * (machine != "spectrum")
    image = loaders.read(loaders.to_bytes(loaders.pack_tape(files, machine), format))
    assert [(f.name, f.data, f.type, f.load) for f in image.files] == [(f.name, f.data, f.type, f.load) for f in files]
    assert (image.machine, image.faults) == (machine, [])
