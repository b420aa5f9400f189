"""Two colours to each line of a cell, so a role can be a gradient."""

from functools import cache
from types import MappingProxyType

from loaders.common.file import Machine
from loaders.common.picture import Picture
from loaders.machines.msx import video
from milenio.machines.computer import Computer
from milenio.machines.sound import ay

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
    first_sight = "b", "w", "Ok"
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
    chip = ay(1_789_773)
    colours = MappingProxyType({role: bytes(int(line, 16) for line in lines) for role, lines in _LINES.items()})
    palettes = MappingProxyType({name: bytes([border]) for name, border in _BORDERS.items()})

    def __init__(self) -> None:
        super().__init__(video.VRAM_BYTES)
        self.as_bitmap()

    def as_bitmap(self) -> None:
        self.memory[video.NAMES : video.NAMES + len(video.IN_ORDER)] = video.IN_ORDER
        self.changed = True

    def set_palette(self, name: str) -> None:
        self.border = self.palettes[name][0]
        self.as_bitmap()

    def put(self, x: int, y: int, pixels: bytes, ink: str, paper: str) -> None:
        at = (y * 32 + x) * 8
        self.memory[video.PATTERNS + at : video.PATTERNS + at + 8] = pixels
        self.memory[video.COLOURS + at : video.COLOURS + at + 8] = _colour_bytes(ink, paper)
        self.changed = True

    def decode(self) -> Picture:
        return video.decode(self.memory, int(self.border))


COMPUTER = Msx
