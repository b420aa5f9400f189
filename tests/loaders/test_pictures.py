"""Any picture as each machine's screen, and the MSX2's screens as pictures."""

from pathlib import Path

import numpy as np
import PIL.Image
import pytest

import loaders
from loaders import CpcScreen, File, FileType, Machine, MsxScreen, SpectrumScreen


def shown(screen):
    return screen.picture().to_pillow()


def noise(size, seed=1):
    return np.random.default_rng(seed).bytes(size)


def cpc(mode, inks):
    screen = CpcScreen(noise(CpcScreen.SIZE))
    screen.adjust(mode, inks)
    return screen


@pytest.mark.parametrize("times", [1, 2])
@pytest.mark.parametrize(
    "screen",
    [
        SpectrumScreen(noise(6912)),
        MsxScreen(noise(0x3800)),
        cpc(0, range(5, 21)),
        cpc(1, [3, 0, 26, 9]),
        cpc(2, [25, 1]),
        cpc(0, [0] * 16),
    ],
)
def test_a_picture_that_the_machine_can_show_comes_back_exactly(screen, times):
    picture, told = shown(screen), []
    large = picture.resize((picture.width * times, picture.height * times), PIL.Image.Resampling.NEAREST)
    made = loaders.to_screen(large, screen.MACHINE, tell=told.append)
    for on_disk in (False, True):
        assert loaders.screen(made.to_file("A", on_disk=on_disk)).tobytes() == picture.tobytes()
    assert not told


@pytest.mark.parametrize("machine", Machine)
def test_dithering_keeps_tones_that_flat_colours_lose(machine):
    ramp = PIL.Image.linear_gradient("L").convert("RGB")

    def error(dither):
        picture = shown(loaders.to_screen(ramp, machine, dither=dither, fit="stretch")).convert("L")
        light, wanted = ((np.asarray(each.convert("L")) / 255) ** 1.6 for each in (picture, ramp.resize(picture.size)))
        return np.abs((light - wanted).reshape(len(light) // 8, -1).mean(1)).mean()

    assert error(True) < min(0.04, error(False) / 2)


@pytest.mark.parametrize("machine", Machine)
def test_without_dithering_a_flat_colour_stays_flat(machine):
    flat = PIL.Image.new("RGB", (50, 50), (150, 100, 60))
    assert len(shown(loaders.to_screen(flat, machine, dither=False, fit="fill")).getcolors()) == 1


def test_a_picture_of_another_shape():
    wide = PIL.Image.new("RGB", (512, 192), "white")
    wide.paste("red", (0, 0, 100, 192))
    whole, fill, stretch = (shown(loaders.to_screen(wide, "zx", fit=fit)) for fit in ("whole", "fill", "stretch"))
    assert whole.getbbox() == (0, 48, 256, 144) and whole.getpixel((9, 96)) == (255, 0, 0)
    assert fill.getcolors() == [(256 * 192, (255, 255, 255))] and stretch.getpixel((9, 0)) == (255, 0, 0)


def test_the_cpcs_inks_keep_the_order_that_was_asked_for():
    screen = loaders.to_screen(PIL.Image.linear_gradient("L"), "cpc", mode=1, inks=[26, 13, 0])
    assert (screen.mode, list(screen.inks)) == (1, [26, 13, 0]) and len(shown(screen).getcolors()) == 3


def test_transparency_and_sixteen_bits():
    clear, deep = PIL.Image.new("RGBA", (256, 192), (255, 255, 255, 0)), PIL.Image.new("I;16", (256, 192), 0xD7D7)
    assert shown(loaders.to_screen(clear, "zx")).getpixel((0, 0)) == (0, 0, 0)
    assert shown(loaders.to_screen(deep, "zx")).getpixel((0, 0)) == (0xD7,) * 3


def test_a_screen_file_keeps_its_flash_and_serves_another_machine():
    Path("a.scr").write_bytes(memory := noise(6912))
    assert loaders.to_screen("a.scr", "spectrum").memory == memory
    assert isinstance(loaders.to_screen("a.scr", "cpc"), CpcScreen)


def test_a_huge_picture_is_refused_unread():
    Path("a.pbm").write_bytes(b"P4 9000 9000 ")
    with pytest.raises(loaders.LimitError, match="pixels"):
        loaders.to_screen("a.pbm", "msx")


def dump(name, start, size, palette_at=None):
    memory = bytearray(start.ljust(size, b"\0"))
    if palette_at:
        memory[palette_at : palette_at + 32] = bytes([0, 0, 0x70, 0, 0x07, 3]).ljust(32, b"\0")
    return File(name, bytes(memory), load=0, machine=Machine.MSX)


RED, AZURE = (255, 0, 0), (0, 109, 255)


@pytest.mark.parametrize(
    ("file", "size", "first"),
    [
        (dump("A.SC5", b"\x12", 0x76A0, 0x7680), (256, 212), [RED, AZURE]),
        (dump("A.DAT", b"\x12", 0x76A0, 0x7680), (256, 212), [RED, AZURE]),
        (dump("A.SC5", b"\xf4", 0x6000), (256, 192), [(255, 255, 255), (36, 36, 255)]),
        (dump("A.SC6", b"\x60", 0x76A0, 0x7680), (512, 212), [RED, AZURE]),
        (dump("A.GE7", b"\x12", 0xFAA0, 0xFA80), (512, 212), [RED, AZURE]),
        (dump("A.DAT", b"\x12", 0xFAA0, 0xFA80), (512, 212), [RED, AZURE]),
        (dump("A.SC8", b"\x1c\x63", 0xD400), (256, 212), [RED, AZURE]),
        (dump("A.PIC", b"\x1c\x63", 0xD400), (256, 212), [RED, AZURE]),
    ],
)
def test_msx2_screens(file, size, first):
    picture = loaders.screen(loaders.find_screen(loaders.pack_disk([file]).files))
    assert picture.size == size and [picture.getpixel((x, 0)) for x in (0, 1)] == first


def test_an_msx2_palette_may_be_a_file_of_its_own():
    palette = File("A.PL5", bytes([0, 0, 0x70, 0]).ljust(256, b"\0"), FileType.DATA)
    disk = loaders.pack_disk([dump("A.SR5", b"\x10", 0x6A00), palette])
    assert loaders.screen(loaders.find_screen(disk.files)).getpixel((0, 0)) == RED


def test_an_msx2_plus_picture_is_not_shown_in_wrong_colours():
    assert loaders.screen(dump("A.SCC", b"\x12", 0xD400)) is None
