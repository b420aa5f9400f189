"""Two colours to a cell, which share their brightness."""

from types import MappingProxyType

from loaders import Machine, Picture, SpectrumScreen
from milenio.assets.model import PALETTES, SEAT_ROLES
from milenio.machines.computer import Computer, Tile
from milenio.machines.sound import BEEPER

BLACK, BLUE, RED, MAGENTA, GREEN, CYAN, YELLOW, WHITE = range(8)
BRIGHT, FLASH = 0x40, 0x80
ATTRIBUTES = 0x1800
"""Where they start in video memory."""

_BRIGHT_ROLES = {
    "w": WHITE,
    "g": GREEN,
    "y": YELLOW,
    "r": RED,
    "m": MAGENTA,
    "t": YELLOW,
    "h": CYAN,
    "a": BLUE,
    "p": WHITE,
}
_PLAIN_ROLES = {"k": BLACK, "e": WHITE, "c": CYAN, "b": BLUE, "o": YELLOW}


class Spectrum(Computer):
    machine = Machine.SPECTRUM
    title = "ZX Spectrum"
    restart_key = "BREAK"
    rubout_key = "CAPS SHIFT+0"
    chooser_prompt = "l", "k", "© 1982"
    portrait = """
kkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkk
kllkllllkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkk
dddddddddddddddddddddddddddddddddddddddddddd
kkeeekeeekeeekeeekeeekeeekeeekeeekeeekkkkkkk
kkeeekeeekeeekeeekeeekeeekeeekeeekeeekkkkkkk
kkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkk
kkkeeekeeekeeekeeekeeekeeekeeekeeekeeekkkkkk
kkkeeekeeekeeekeeekeeekeeekeeekeeekeeekkkkkk
kkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkry
kkeeekeeekeeekeeekeeekeeekeeekeeekeeekkkkryg
kkeeekeeekeeekeeekeeekeeekeeekeeekeeekkkrygc
kkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkrygck
kkkeeekeeekeeekeeekeeekeeekeeekeeekeeerygckk
kkkeeekeeekeeekeeekeeekeeekeeekeeekeerygckkk
"""
    chip = BEEPER
    video: SpectrumScreen
    colours = MappingProxyType(
        {role: bytes([colour | BRIGHT]) for role, colour in _BRIGHT_ROLES.items()}
        | {role: bytes([colour]) for role, colour in _PLAIN_ROLES.items()}
    )
    palettes = MappingProxyType(dict.fromkeys(PALETTES, bytes([BLACK])))
    seat_borders = bytes(_BRIGHT_ROLES[role] for role in SEAT_ROLES)

    def __init__(self) -> None:
        super().__init__(SpectrumScreen())
        self.flash = False

    def put_cell(self, x: int, y: int, pixels: bytes, attribute: int) -> None:
        first = (y & 0x18) << 8 | (y & 7) << 5 | x
        self.memory[first : first + 0x800 : 0x100] = pixels
        self.memory[ATTRIBUTES + y * 32 + x] = attribute
        self.changed = True

    def put(self, x: int, y: int, tile: Tile) -> None:
        """The paper decides the brightness, so that it stays even. Black has none, and leaves that to the ink."""
        fore, back = self.colours[tile.ink][0], self.colours[tile.paper][0]
        self.put_cell(x, y, tile.pixels, (back or fore) & BRIGHT | (back & 7) << 3 | fore & 7)

    def decode(self) -> Picture:
        self.video.flash = self.flash
        return self.video.picture()
