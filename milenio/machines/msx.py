"""Two colours to each line of a cell, so a role can be a gradient."""

from functools import cache
from types import MappingProxyType

from loaders import Machine, MsxScreen, Picture
from milenio.machines.computer import Computer
from milenio.machines.sound import ay

PATTERNS, NAMES, COLOURS, END = 0x0000, 0x1800, 0x2000, 0x3800
"""The tables of SCREEN 2, in video memory."""
_LINES = {
    "k": "11111111",
    "w": "FFFFFFFF",
    "e": "EEEEEEEE",
    "g": "33333333",
    "y": "BBBBBBBB",
    "r": "88888888",
    "c": "77777777",
    "b": "44444444",
    "m": "DDDDDDDD",
    "o": "99888666",
    "t": "FBBBAAA9",
    "h": "F7777555",
    "a": "55444444",
    "p": "FFFFFFFF",
}
"""The colour of each of a cell's eight lines."""
_BORDERS = {"title": 4, "board": 4, "toll": 6, "chests": 4, "talks": 12, "tunnel": 1}


@cache
def _colour_bytes(ink: str, paper: str) -> bytes:
    return bytes.fromhex("".join(fore + back for fore, back in zip(_LINES[ink], _LINES[paper], strict=True)))


class Msx(Computer):
    machine = Machine.MSX
    title = "MSX"
    restart_key = "CTRL+STOP"
    rubout_key = "BS"
    chooser_prompt = "b", "w", "Ok"
    portrait = """
llllllllllllllllllllllllllllllllllllllllllllllllllllll
llllllllllllllllllllllllllllllkkkkkkkkkkkkkkkkllllllll
lrrlllllllllllllllllllllllllllllllllllllllllllllllllll
eeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeee
llbbbbblbbbbblbbbbblbbbbblbbbbblllrrrlllllllllllllllll
llllllllllllllllllllllllllllllllllllllllllllllllllllll
llddlddlddlddlddlddlddlddlddlddlddlddlddlllllllbbbllll
llllllllllllllllllllllllllllllllllllllllllllllllllllll
lllddlddlddlddlddlddlddlddlddlddlddlddlddlllbbblllbbbl
llllllllllllllllllllllllllllllllllllllllllllllllllllll
llllddlddlddlddlddlddlddlddlddlddlddlddlddlllllbbbllll
llllllllllllllllllllllllllllllllllllllllllllllllllllll
lllllllllllddddddddddddddddddddddlllllllllllllllllllll
eeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeee
"""
    video: MsxScreen
    chip = ay(1_789_773)
    colours = MappingProxyType({role: bytes(int(line, 16) for line in lines) for role, lines in _LINES.items()})
    palettes = MappingProxyType({name: bytes([border]) for name, border in _BORDERS.items()})

    def __init__(self) -> None:
        super().__init__(MsxScreen())
        self.as_bitmap()

    def as_bitmap(self) -> None:
        self.memory[NAMES : NAMES + 768] = bytes(range(256)) * 3
        self.changed = True

    def set_palette(self, name: str) -> None:
        self.border = self.palettes[name][0]
        self.as_bitmap()

    def put(self, x: int, y: int, pixels: bytes, ink: str, paper: str) -> None:
        at = (y * 32 + x) * 8
        self.memory[PATTERNS + at : PATTERNS + at + 8] = pixels
        self.memory[COLOURS + at : COLOURS + at + 8] = _colour_bytes(ink, paper)
        self.changed = True

    def decode(self) -> Picture:
        self.video.backdrop = int(self.border)
        return self.video.picture()
