"""SCREEN 2: two colours to each line of a cell, so every ink is a gradient; and sprites of 16 by 16."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from types import MappingProxyType

from loaders import Machine, MsxScreen, Picture
from milenio.assets.model import PALETTES, SEAT_ROLES
from milenio.machines.computer import Computer, Overlay, Tile
from milenio.machines.sound import ay

PATTERNS, NAMES, SPRITES, COLOURS, END = 0x0000, 0x1800, 0x1B00, 0x2000, 0x3800
"""The tables of SCREEN 2, in video memory. The sprites' patterns start at END."""
_MOST_SPRITES, _NO_MORE_SPRITES = 32, b"\xd0"
_LINES = {
    "k": "11111111 11111111",
    "w": "FFFFFFEE FFFFFFFF",
    "e": "EEEEEEEE EEEEEEEE",
    "g": "333322CC 33333333",
    "y": "BBBBBBBA BBBBBBBB",
    "r": "99998866 88888888",
    "c": "77777554 77777777",
    "b": "55444444 44444444",
    "m": "DDDDDDDD DDDDDDDD",
    "o": "AAA99886 99999999",
    "t": "BBBAA998 BBBBBBBB",
    "h": "77777775 77777777",
    "a": "755544DD 54444444",
    "p": "FFFFFFFF FFFFFFFF",
}
"""As ink, its shades from the top of a picture to its foot. As paper, each line of a cell; a sprite has the last.

The first three shades of an ink for text are alike, so that an accent has the colour of its letter.
"""
_COLOURS = {role: bytes(int(line, 16) for line in lines.replace(" ", "")) for role, lines in _LINES.items()}
_SEAT_BORDERS = {"h": 7, "y": 10, "g": 12, "m": 13, "r": 6, "w": 14}
_BLACK, _BLUE = b"\x01", b"\x04"


@lru_cache(maxsize=2048)
def _colour_bytes(tile: Tile) -> bytes:
    inks, papers = tile.shades(_COLOURS[tile.ink]), _COLOURS[tile.paper][8:]
    return bytes(ink << 4 | paper for ink, paper in zip(inks, papers, strict=True))


@lru_cache(maxsize=2048)
def _painted(tile: Tile) -> tuple[bytes, bytes]:
    """Return a painted tile's pixels and colours. Each line has its own two commonest roles."""
    pixels, colours = bytearray(), bytearray()
    for line in range(8):
        roles = tile.painted[8 * line :][:8]
        paper, ink, *_ = 2 * sorted(dict.fromkeys(roles), key=lambda role: (role != tile.paper, -roles.count(role)))
        pixels.append(sum((role != paper) << 7 - x for x, role in enumerate(roles)))
        colours.append(tile.shades(_COLOURS[ink])[line] << 4 | tile.shades(_COLOURS[paper])[line])
    return bytes(pixels), bytes(colours)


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
    colours = MappingProxyType(_COLOURS)
    palettes = MappingProxyType(dict.fromkeys(PALETTES, _BLACK) | {"title": _BLUE})
    seat_borders = bytes(_SEAT_BORDERS[role] for role in SEAT_ROLES)

    def __init__(self) -> None:
        super().__init__(MsxScreen())
        self.as_bitmap()

    def as_bitmap(self) -> None:
        """With no sprites."""
        self.memory[NAMES : NAMES + 768] = bytes(range(256)) * 3
        self.video.sprite_size, self.changed = 0, True

    def put(self, x: int, y: int, tile: Tile) -> None:
        at = (y * 32 + x) * 8
        pixels, colours = _painted(tile) if tile.painted else (tile.pixels, _colour_bytes(tile))
        self.memory[PATTERNS + at : PATTERNS + at + 8] = pixels
        self.memory[COLOURS + at : COLOURS + at + 8] = colours
        self.changed = True

    def arrange(self, palette: str, cells: Mapping[tuple[int, int], Tile], row_by_row: bool) -> bool:
        if not self.video.sprite_size:
            self.as_bitmap()
            self.put_overlays(())
        return False

    def put_overlays(self, overlays: Sequence[Overlay]) -> None:
        shown = overlays[:_MOST_SPRITES]
        attributes = b"".join(
            bytes([(8 * y - 1) % 256, 8 * x, 4 * slot, _COLOURS[ink][-1]]) for slot, (x, y, _, ink) in enumerate(shown)
        )
        self.memory[SPRITES : SPRITES + len(attributes) + 1] = attributes + _NO_MORE_SPRITES
        self.memory[END : END + 32 * len(shown)] = b"".join(overlay.pixels for overlay in shown)
        self.video.sprite_size, self.changed = 16, True

    def decode(self) -> Picture:
        self.video.backdrop = int(self.border)
        return self.video.picture()
