"""BASIC listings and screens."""

from struct import pack

import numpy as np
import pytest

import loaders
from loaders import File, FileType, Machine
from tests.loaders import build as b
from tests.tools import noise, saved, tool


def listed(machine, data, **more):
    return loaders.listing(File("P", data, FileType.BASIC, machine=Machine(machine), **more))


def sinclair(number, text):
    return pack(">H", number) + pack("<H", len(text) + 1) + text + b"\r"


def test_every_sinclair_keyword_is_as_listbasic_has_it():
    program = b"".join(sinclair(code, b"a" + bytes([code]) + b"1\x0e\0\0\1\0\0") for code in range(0xA5, 0x100))
    theirs = tool(
        "listbasic", saved("p.tap", b.tap(b.header(b"p", len(program), 0, 10, len(program)), b.flagged(255, program)))
    )
    assert [line.replace(" ", "") for line in listed("spectrum", program).splitlines()] == [
        line.replace(" ", "") for line in theirs.decode().splitlines()
    ]


def test_sinclair_spacing_controls_and_variables():
    program = sinclair(10, b'\xfaa\xc7\xa5\xcb\xf5"\x10\2\x90`\x1b":\xec20\x0e\0\0\x14\0\0')
    assert (
        listed("spectrum", program + b"\x61\0\0\1\0\0") == '10 IF a<=RND THEN PRINT "{INK 2}{UDG A}£{1B}": GO TO 20\n'
    )


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        (b"\x91\x0f\x0a,\x1c\0\1,\x0c\0\xc0,\x0b\x08\0,\x11,\x1a", "PRINT10,256,&HC000,&O10,0,9"),
        (b"A\xef\x1d\x41\x31\x41\x59\xf1\x1d\x45\x50\0\0\xf2\x1d\x3f\x50\0\0", "A=3.14159+50000!-.05"),
        (b"A\xef\x1f\x41\x12\x34\x56\x78\x90\0\0\xf3\x1d\x55\x15\0\0", "A=1.23456789#*1.5E+20"),
        (b"\x8bA\xda\x0e\x0a\0:\xa1\x89\x0d\0\x80:\x8f\xe6\x91 \xa4", "IFATHEN10ELSEGOTO10'æ ñ"),
        (b'\x84\x82,":":\x91\xff\x96(\x12)"\x82"', 'DATAé,":":PRINTCHR$(1)"é"'),
    ],
)
def test_msx_lines(tokens, text):
    assert listed("msx", b"\1\x90\x0a\0" + tokens + b"\0\0\0") == f"10 {text}\n"


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        (b"\xbf \x0e,\x18,\x19\x0b,\x1a\0\1,\x1c\0\xc0,\x1b\5\0", "PRINT 0,10,11,256,&C000,&X101"),
        (b"\x0d\0\0p\xe9\xef\x1f\xa2\xda\x0f\x49\x82\1\3\0\0\xe1\xef\xff\3(\x0f)", "pi=3.14159265:a$=CHR$(1)"),
        (b"\xa1 \2\0\0\xee \xeb \x1e\x0a\0 \1\x97 \xa0 \x1d\x6f\1\1\xc0\xa3", "IF n% THEN 10 ELSE GOTO 10'£"),
        (b'|\0DIS\xc3\1\xbf"\xa4\x0c"', '|DISC:PRINT"©{0C}"'),
    ],
)
def test_locomotive_lines(tokens, text):
    assert listed("cpc", pack("<HH", len(tokens) + 5, 10) + tokens + b"\0\0\0") == f"10 {text}\n"


def test_an_ascii_program_lists_with_no_control_codes():
    file = File("P", b'10 PRINT"\x1b[2J"\r\n20 END\r\n', FileType.ASCII, machine=Machine.MSX)
    assert loaders.listing(file) == '10 PRINT"{1B}[2J"\n20 END\n'


def pixels(machine, data, load, **options):
    return np.asarray(loaders.screen(File("S", bytes(data), load=load, machine=Machine(machine)), **options))


def test_the_spectrum_screen_is_as_tzxcat_draws_it():
    import PIL.Image

    memory = noise(6144) + bytes(byte & 0x7F for byte in noise(768, 1))
    tool("tzxcat", "-b", 0, "-S", "-o", "s.png", saved("s.tzx", b.tzx(b.standard(b.flagged(255, memory)))))
    theirs, ours = np.asarray(PIL.Image.open("s.png").convert("RGB")), pixels("spectrum", memory, 16384)
    assert ((theirs > 0) == (ours > 0)).all() and ((theirs == 255) == (ours == 255)).all()


def test_msx_screen_2_goes_through_the_name_table_of_each_third():
    vram = bytearray(0x3800)
    vram[0x1800 + 256 + 33], vram[0x800 + 5 * 8 + 2], vram[0x2800 + 5 * 8 + 2] = 5, 0x40, 0x8F
    assert pixels("msx", vram, 0)[74, 7:11].tolist() == [[0, 0, 0], [255] * 3, [0xFC, 0x55, 0x54], [255] * 3]


@pytest.mark.parametrize(("mode", "pens"), [(0, [1 + 4 + 8, 2]), (1, [1, 0, 1, 0]), (2, [1, 0, 1, 0, 0, 1, 1, 0])])
def test_cpc_modes(mode, pens):
    memory = bytearray(0x4000)
    memory[2048 + 80] = 0b1010_0110
    picture = pixels("cpc", memory, 0xC000, mode=mode, inks=range(16))
    pens = [1, 2, 3, 0] if mode == 1 else pens
    assert picture.shape == (200, 160 << mode, 3)
    assert picture[9, : len(pens)].tolist() == [
        [(0, 128, 255)[n] for n in (pen // 3 % 3, pen // 9, pen % 3)] for pen in pens
    ]


def test_a_file_of_another_size_is_no_screen():
    assert [loaders.screen(File("S", bytes(5000), load=0x8000, machine=machine)) for machine in Machine] == [None] * 3
