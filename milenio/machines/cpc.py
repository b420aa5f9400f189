"""Forty columns, whose mode and inks change down the screen.

Pictures have mode 0's sixteen colours, with any text at twice the width. Text and fine drawings have mode 1's four.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache, lru_cache
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from loaders import CpcScreen, Machine, Picture
from milenio.assets.model import ROWS, SEAT_ROLES
from milenio.machines.computer import Computer, Tile
from milenio.machines.sound import ay

INKS = bytes([0, 26, 24, 1, 6, 3, 18, 9, 20, 10, 15, 13, 17, 4, 11, 2])
"""Black, white, yellow and navy, which are mode 1's too. Then from pen 4: red, maroon, green, dark green, cyan, teal,
orange, grey, pink, purple, sky blue and blue."""
NAVY, RED, SKY_BLUE = 1, 6, 11
HARDWARE_COLOURS = {NAVY: 0x44, RED: 0x4C, SKY_BLUE: 0x57}
"""What the gate array is sent for each colour that pen 3 can have in the Z80 game."""
_PENS = {
    "k": "00000000 0 0 00",
    "w": "11111111 B 1 11",
    "e": "111BBBBB E B 11",
    "g": "66666667 7 6 11",
    "y": "2222222A A 2 22",
    "r": "44444444 5 4 33",
    "c": "8888EEEF F 8 33",
    "b": "FFFF3333 3 3 33",
    "m": "CCCCCCCC D C 33",
    "o": "AAAAA445 5 A 33",
    "t": "222AAAA4 A 2 22",
    "h": "8888888E 9 8 11",
    "a": "EEFFFFDD 3 F 33",
    "p": "11111111 B 1 11",
}
"""In mode 0: as ink, its shades from the top of a picture to its foot; the pen of a pixel that it only half covers;
its pen as paper. Then its pens as ink and as paper in mode 1."""
_HALF, _PAPER, _FINE_INK, _FINE_PAPER = range(8, 12)
_SEAT_BORDERS = {"h": 10, "y": 12, "g": 9, "m": 4, "r": 3, "w": 13}
TOP = 4
"""The line at which the grid starts."""
SPLIT_ROW = 18
"""The mode changes somewhere in this row, which must be black: that is the same in both modes."""
_SCENES = {
    "title": (range(ROWS), NAVY),
    **dict.fromkeys(("board", "toll", "talks"), (range(SPLIT_ROW + 1), NAVY)),
    **dict.fromkeys(("chests", "tunnel"), (range(0), RED)),
    **dict.fromkeys(("page", "race"), (range(0), SKY_BLUE)),
    "news": (range(14), NAVY),
    "chart": (range(2, SPLIT_ROW + 1), NAVY),
}
"""For each palette: the rows in mode 0, and pen 3's colour above the panel. A black row lies between two modes."""
_LANE_INKS = {"h": 20, "m": 17, "g": 18, "r": 6}
"""In mode 1, pen 3 takes one of these in the rows that have a player's name, or something red."""
_COARSE_ROWS = {"chests": range(1), "tunnel": range(15)}
"""Row by row, these are in mode 0 too, so that each player's marker and pawn has its colour."""
_MOST_RECOLOURED = 2
"""This many cells of a row may change colour with pen 3: the sides of a frame, but not the robot."""
_LINES = CpcScreen.OFFSETS[TOP : TOP + 8 * ROWS].reshape(ROWS, 8, 80)
_ADDRESSES = _LINES.transpose(0, 2, 1).reshape(-1, 16)
"""For each cell of the grid, row by row: where its left eight bytes go, and then its right eight."""
_LINE_OF_PAIR = [at // 4 for at in range(32)]


class Row(NamedTuple):
    """How a row of the game's grid is shown."""

    mode: int
    ink: int
    """Pen 3's colour."""


def rows_of(coarse: range, ink: int, has_panel: bool = True) -> tuple[Row, ...]:
    """Return each row's mode and ink, given the rows in mode 0 and the ink above the panel."""
    return tuple(Row(int(y not in coarse), NAVY if has_panel and y > SPLIT_ROW else ink) for y in range(ROWS))


def _solid(pen: str, mode: int) -> int:
    return int(CpcScreen.encode(np.full((1, 2 << mode), int(pen, 16), np.uint8), mode)[0, 0])


@cache
def _bytes_of(role: str) -> bytes:
    return bytes(_solid(pen, int(at >= _FINE_INK)) for at, pen in enumerate(_PENS[role].replace(" ", "")))


@lru_cache(maxsize=4096)
def _fine(pixels: bytes, ink: int, paper: int) -> tuple[bytes, ...]:
    """Return the left and the right byte of each of a cell's lines, in mode 1."""
    return tuple(
        bytes((mask := (line >> shift & 15) * 17) & ink | ~mask & paper for line in pixels) for shift in (4, 0)
    )


def _coarse(tile: Tile) -> tuple[bytes, ...]:
    """Return the same in mode 0, where two of the tile's pixels make one. If they differ it is a darker pen."""
    ink, paper = _bytes_of(tile.ink), _bytes_of(tile.paper)
    half = (paper if tile.ink == "k" else ink)[_HALF]
    pens = [(paper[_PAPER], half, half, shade) for shade in tile.shades(ink)]
    lines = list(zip(tile.pixels, pens, strict=True))
    return tuple(
        bytes(pen[line >> shift + 2 & 3] & 0xAA | pen[line >> shift & 3] & 0x55 for line, pen in lines)
        for shift in (4, 0)
    )


def _painted(tile: Tile) -> tuple[bytes, ...]:
    """Return a painted tile in mode 0, where every pixel has its own pen.

    Of two that make one, the background gives way.
    """
    shades = {role: tile.shades(_bytes_of(role)) for role in set(tile.painted)}
    pairs = zip(_LINE_OF_PAIR, tile.painted[::2], tile.painted[1::2], strict=True)
    paper = tile.paper
    pens = [shades[right if left == paper else left][line] for line, left, right in pairs]
    both = bytes([left & 0xAA | right & 0x55 for left, right in zip(pens[::2], pens[1::2], strict=True)])
    return both[::2], both[1::2]


@lru_cache(maxsize=8192)
def _in_mode_0(tile: Tile) -> bytes:
    return b"".join(_painted(tile) if tile.painted else _coarse(tile))


@lru_cache(maxsize=4096)
def _in_mode_1(tile: Tile, lane: str) -> bytes:
    ink = tile.ink
    if lane and tile.is_owned and ink in _LANE_INKS:
        ink = "b" if ink == lane else "w"
    return b"".join(_fine(tile.pixels, _bytes_of(ink)[_FINE_INK], _bytes_of(tile.paper)[_FINE_PAPER]))


def _lanes(cells: Mapping[tuple[int, int], Tile], rows: tuple[Row, ...]) -> dict[int, str]:
    """Return the role that pen 3 takes in each row that wants one. White is for a row that cannot have its wish."""
    owners, reds, fixed = defaultdict[int, set[str]](set), set[int](), Counter[int]()
    for (_, y), tile in cells.items():
        if tile.is_owned and tile.ink in _LANE_INKS:
            owners[y].add(tile.ink)
        elif tile.ink == "r":
            reds.add(y)
        elif tile.ink == "c" or tile.paper in "ab":
            fixed[y] += 1
    wishes = {y: owners.get(y, {"r"}) for y in {*owners, *reds} if rows[y].mode}
    return {y: min(wish) if len(wish) == 1 and fixed[y] <= _MOST_RECOLOURED else "w" for y, wish in wishes.items()}


class Cpc(Computer):
    machine = Machine.CPC
    title = "Amstrad CPC"
    restart_key = "CTRL+TAB"
    rubout_key = "DEL"
    chooser_prompt = "n", "y", "Ready"
    portrait = """
eeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeee
dwwwwwddddddddddddddddddddddddddddrrggbbddddddddkkkkkkkkkkkkkkkkkkdd
ddddddddddddddddddddddddddddddddddddddddddddddddkkkkkkkkkkkkkkkkkkdd
ddrrdkkdkkdkkdkkdkkdkkdkkdkkdkkdkkdggddkkdkkdkkdkkkllllllllllllkkkdd
ddddddddddddddddddddddddddddddddddddddddddddddddkkkllllllllllllkkkdd
ddggdkkdkkdkkdkkdkkdkkdkkdkkdkkdkkdbbddkkdkkdkkdkkklkkllllkklllkkkdd
ddddddddddddddddddddddddddddddddddddddddddddddddkkklkkllllkklllkkkdd
ddggdkkdkkdkkdkkdkkdkkdkkdkkdkkdkkdbbddkkdkkdkkdkkkkkkkkkkkkkkkkkkdd
ddddddddddddddddddddddddddddddddddddddddddddddddkkkkkkkkkkkkkkkkkkdd
ddggdkkdkkdkkdkkdkkdkkdkkdkkdkkdkkdggddkkdkkdkkdrrklkllkllkllkllkkdd
dddddddddddddddddddddddddddddddddddddddddddddddddddddddddddddddddddd
dddddddddddkkkkkkkkkkkkkkkkkkdggdddddddddddbbddddddddddddddddddddddd
dddddddddddddddddddddddddddddddddddddddddddddddddddddddddddddddddddd
kkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkk
"""
    video: CpcScreen
    chip = ay(1_000_000)
    colours = MappingProxyType({role: _bytes_of(role) for role in _PENS})
    palettes = MappingProxyType(
        {name: bytes([0, len(coarse), ink, HARDWARE_COLOURS[ink]]) for name, (coarse, ink) in _SCENES.items()}
    )
    seat_borders = bytes(_SEAT_BORDERS[role] for role in SEAT_ROLES)
    columns, width = 40, 352

    def __init__(self) -> None:
        super().__init__(CpcScreen())
        self.mode, self.inks = self.video.mode, self.video.inks
        self.rows: tuple[Row, ...] = ()
        """Empty until the game takes over. Until then the whole screen is in `mode`."""
        self._lanes: dict[int, str] = {}

    def arrange(self, palette: str, cells: Mapping[tuple[int, int], Tile], row_by_row: bool) -> bool:
        """The panel is always navy, and in mode 1."""
        first, (coarse, ink) = cells.get((0, SPLIT_ROW + 1)), _SCENES[palette or "board"]
        coarse = _COARSE_ROWS.get(palette, coarse) if row_by_row else coarse
        rows = rows_of(coarse, ink, has_panel=bool(first and first.paper == "b"))
        lanes = _lanes(cells, rows) if row_by_row and len(coarse) <= SPLIT_ROW else {}
        rows = tuple(Row(mode, _LANE_INKS.get(lanes.get(y, ""), ink)) for y, (mode, ink) in enumerate(rows))
        if (rows, lanes) == (self.rows, self._lanes):
            return False
        self.rows, self._lanes, self.inks, self.changed = rows, lanes, INKS, True
        self.memory[:] = bytes(CpcScreen.SIZE)
        return True

    def _put(self, column: int, line: int, halves: tuple[bytes, ...]) -> None:
        """At any line, so a cell may straddle two rows of characters."""
        first, split = line // 8 * 80 + column * 2, 8 - line % 8
        for at, half in enumerate(halves, first):
            self.memory[at + line % 8 * 2048 :: 2048] = half[:split]
            self.memory[at + 80 : at + 80 + line % 8 * 2048 : 2048] = half[split:]
        self.changed = True

    def put_cell(self, column: int, line: int, pixels: bytes, ink: str, paper: str) -> None:
        """In mode 1."""
        self._put(column, line, _fine(pixels, _bytes_of(ink)[_FINE_INK], _bytes_of(paper)[_FINE_PAPER]))

    def put(self, x: int, y: int, tile: Tile) -> None:
        self.put_all({(x, y): tile})

    def put_all(self, cells: Mapping[tuple[int, int], Tile]) -> None:
        """In one go: cell by cell, a whole screen takes longer than a frame may."""
        coarse, lanes = {y for y, row in enumerate(self.rows) if not row.mode}, self._lanes
        stored = b"".join(
            [_in_mode_0(tile) if y in coarse else _in_mode_1(tile, lanes.get(y, "")) for (_, y), tile in cells.items()]
        )
        addresses = _ADDRESSES.take([y * self.columns + x for x, y in cells], axis=0)
        np.frombuffer(self.memory, np.uint8)[addresses.ravel()] = np.frombuffer(stored, np.uint8)
        self.changed = True

    def _in_mode(self, mode: int) -> Picture:
        """Mode 0's pixels are twice as wide. Mode 2's are half as wide, and the lighter of each two is shown."""
        self.video.mode, self.video.inks = mode, self.inks
        pixels, palette = self.video.picture()
        if mode != 1:
            pixels = pixels.repeat(2, axis=1) if mode == 0 else np.maximum(pixels[:, ::2], pixels[:, 1::2])
        return Picture(pixels, palette)

    def decode(self) -> Picture:
        if not self.rows:
            return self._in_mode(self.mode)
        pictures = {mode: self._in_mode(mode) for mode in {row.mode for row in self.rows}}
        whole = pictures[self.rows[0].mode]
        for y, (mode, ink) in enumerate(self.rows):
            lines = slice(TOP + 8 * y, TOP + 8 * y + 8)
            pixels = pictures[mode].pixels[lines]
            whole.pixels[lines] = np.where(pixels == NAVY, ink, pixels)
        return whole
