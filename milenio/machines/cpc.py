"""Mode 1: four inks for each scene, mixed in patterns to make more. The grid is centred in a frame."""

from collections.abc import Sequence
from functools import lru_cache
from types import MappingProxyType

import numpy as np

from loaders import CpcScreen, Machine, Picture
from milenio.machines.computer import Computer
from milenio.machines.sound import ay

# Pen 0 is black, 1 white, 2 the scene's light ink and 3 its dark one.
_PENS = {
    "k": "0",
    "w": "1",
    "e": "1",
    "g": "1",
    "y": "2",
    "r": "3",
    "c": "12 21",
    "b": "0",
    "m": "3",
    "o": "2",
    "t": "1 1 2 2 2 2 2 2",
    "h": "2",
    "a": "3",
    "p": "1",
}
"""For each line of a cell, the pens of its pixels. Both repeat as needed."""
_INKS = {
    "title": (1, 0, 26, 24, 6),
    "board": (1, 0, 26, 24, 6),
    "toll": (1, 0, 26, 25, 6),
    "chests": (3, 0, 26, 24, 4),
    "talks": (9, 0, 26, 24, 6),
    "tunnel": (0, 0, 26, 20, 7),
}
"""The border, then the four pens."""
_PILLAR = (
    "00000330222222222222222203300000",
    "00000330211111111111111203300000",
    "00000330212121212121212203300000",
    "00000330222222222222222203300000",
    "00000330232323232323232203300000",
    "00000330323232323232323303300000",
    "00000330333333333333333303300000",
    "00000330000000000000000003300000",
)
LEFT, TOP = 4, 4
"""Where the grid starts: in cells, and in lines."""


def _screen_bytes(rows: Sequence[str]) -> bytes:
    return CpcScreen.encode(np.array([[int(pen) for pen in row] for row in rows], np.uint8), 1).tobytes()


PILLAR = _screen_bytes(_PILLAR)
"""Eight lines of the frame, which repeat down each side."""
_COLOURS = {role: _screen_bytes([(line * 4)[:4] for line in (lines.split() * 8)[:8]]) for role, lines in _PENS.items()}


@lru_cache(maxsize=4096)
def _halves(pixels: bytes, ink: bytes, paper: bytes) -> tuple[bytes, bytes]:
    """The left and the right byte of each of a cell's lines."""
    left, right = (
        bytes(
            (mask := (row >> shift & 15) * 17) & fore | ~mask & back
            for row, fore, back in zip(pixels, ink, paper, strict=True)
        )
        for shift in (4, 0)
    )
    return left, right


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
    colours = MappingProxyType(_COLOURS)
    palettes = MappingProxyType({name: bytes(inks) for name, inks in _INKS.items()})
    width = 352

    def __init__(self) -> None:
        super().__init__(CpcScreen())
        self.mode, self.inks = self.video.mode, self.video.inks

    def set_palette(self, name: str) -> None:
        self.border, *self.inks = self.palettes[name]
        self.mode, self.changed = 1, True
        memory, pillar = np.frombuffer(self.memory, np.uint8), np.frombuffer(PILLAR, np.uint8).reshape(8, 8)
        memory[CpcScreen.OFFSETS[:TOP]] = memory[CpcScreen.OFFSETS[-TOP:]] = 0
        memory[CpcScreen.OFFSETS[:, :8]] = memory[CpcScreen.OFFSETS[:, -8:]] = np.tile(pillar, (25, 1))

    def put_cell(self, column: int, line: int, pixels: bytes, ink: str, paper: str) -> None:
        """At any line, so a cell may straddle two rows of characters."""
        first, split = line // 8 * 80 + column * 2, 8 - line % 8
        for at, half in enumerate(_halves(pixels, _COLOURS[ink], _COLOURS[paper]), first):
            self.memory[at + line % 8 * 2048 :: 2048] = half[:split]
            self.memory[at + 80 : at + 80 + line % 8 * 2048 : 2048] = half[split:]
        self.changed = True

    def put(self, x: int, y: int, pixels: bytes, ink: str, paper: str) -> None:
        self.put_cell(LEFT + x, TOP + 8 * y, pixels, ink, paper)

    def decode(self) -> Picture:
        """Mode 0's pixels are twice as wide. Mode 2's are half as wide, and the lighter of each two is shown."""
        self.video.mode, self.video.inks = self.mode, self.inks
        pixels, palette = self.video.picture()
        if self.mode != 1:
            pixels = pixels.repeat(2, axis=1) if self.mode == 0 else np.maximum(pixels[:, ::2], pixels[:, 1::2])
        return Picture(pixels, palette)
