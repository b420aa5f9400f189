"""An image's picture is never static, and has the colours that the image gives it."""

from dataclasses import replace

import pytest

import loaders
from loaders import CpcScreen, File, MsxScreen, SpectrumScreen
from tests.tools import drawing, noise, saved

RINGS = bytearray(drawing(CpcScreen).memory)
RINGS[0x17D0:0x17E1] = bytes(17)  # It does not say its own mode and inks.
RINGS[-4:] = [9, 8, 7, 6]
ART = File("ART.BIN", bytes(RINGS), load=0xC000, machine=loaders.Machine.CPC)
PALETTE = bytes([0, 0, 0, *(colour for colour in b"TLRK" * 4 + b"T" for _ in range(12))]).ljust(239, b"\0")


def colours(image):
    screen = CpcScreen.from_file(loaders.find_picture(image).file)
    return screen.mode, list(screen.inks[:4])


@pytest.mark.parametrize("kind", [CpcScreen, SpectrumScreen, MsxScreen])
@pytest.mark.parametrize("content", [noise, bytes, lambda size: b"\xe5" * size, lambda size: noise(size // 3)])
def test_static_is_passed_over_for_a_picture_or_for_none(kind, content):
    static, picture = kind(content(kind.SIZE)).to_file("A", on_disk=True), drawing(kind).to_file("B", on_disk=True)
    assert loaders.find_picture(loaders.pack_disk([static])) is None
    assert loaders.find_picture(loaders.pack_disk([static, picture])).file.name == picture.name


@pytest.mark.parametrize(
    ("loader", "expected"),
    [
        ('10 MODE 0:INK 0,3:INK 1,&1A,2:LOAD"art",&C000:MODE 2:INK 0,9', (0, [3, 26, 20, 6])),
        ('10 FOR i=0 TO 3:INK i,0:NEXT:MODE 1:LOAD"art.bin":INK 1,2:INK 2,24:LOAD"x":INK 1,0', (1, [0, 2, 24, 0])),
        (
            '10 DATA 1\n20 DATA 5,6,7,8\n30 RESTORE 20:MODE 2:FOR i=0 TO 3:READ a:INK i,a:NEXT:LOAD"art"',
            (2, [5, 6, 7, 8]),
        ),
        ('10 MODE 0:FOR a=0 TO 3:READ c(a):INK a,0:NEXT:LOAD"art":DATA 4,3,2,1', (0, [4, 3, 2, 1])),
        ('10 MODE 1:LOAD"art":FOR r=0 TO 3:INK r,PEEK(65532+r):NEXT', (1, [9, 8, 7, 6])),
        ('10 MODE 0:FOR i=0 TO 15:INK i,0:NEXT:LOAD"art":CALL 9000', (0, [1, 24, 20, 6])),
        ('10 GOSUB 90:LOAD"art":END\n90 MODE 0:INK 1,5:RETURN', (0, [1, 5, 20, 6])),
        ('10 MODE 2:INK 0,9:LOAD"art.ldr"', (1, [1, 24, 20, 6])),
    ],
)
def test_a_cpc_picture_has_the_mode_and_inks_that_its_loader_sets(loader, expected):
    assert colours(loaders.pack_disk([loaders.tokenise(loader, "cpc", name="DISC.BAS"), ART])) == expected


def test_a_tapes_loader_asks_for_its_picture_by_no_name():
    loader = loaders.tokenise('10 MODE 0:INK 1,3:LOAD"!",&C000', "cpc", name="A")
    assert colours(loaders.pack_tape([loader, ART])) == (0, [1, 3, 20, 6])


def test_a_palette_is_taken_from_the_same_disk_or_the_same_folder():
    files = [replace(ART, name="ART.SCR"), replace(ART, name="ART.PAL", data=PALETTE, load=0x8809)]
    assert colours(loaders.pack_disk(files)) == (0, [0, 6, 18, 26])
    for file in files:
        saved(file.name, loaders.file_bytes(file, header=True))
    assert colours(loaders.read("ART.SCR", or_file=True)) == (0, [0, 6, 18, 26])
