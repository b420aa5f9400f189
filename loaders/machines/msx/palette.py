"""The MSX2's palette. BASIC keeps a copy of it in video memory, so a saved screen carries it."""

import numpy as np

from loaders.common.picture import Colour

PALETTE_BYTES = 32
AT_SWITCH_ON = bytes.fromhex("00000000 11063307 17012703 51012706 71017303 61066406 11046502 55057707")
"""For each colour, red and blue are in the halves of one byte and green is in the next, each from 0 to 7."""


def colour(red: int, green: int, blue: int) -> Colour:
    """Return the colour that has these levels, each from 0 to 7."""
    return round(red * 255 / 7), round(green * 255 / 7), round(blue * 255 / 7)


def colours(table: bytes | bytearray) -> list[Colour]:
    """Return the sixteen colours of a palette."""
    return [colour(both >> 4, green, both & 7) for both, green in zip(table[::2], table[1::2], strict=True)]


def is_palette(table: bytes | bytearray) -> bool:
    """Return whether these bytes can be a palette, and are not blank."""
    return len(table) == PALETTE_BYTES and any(table) and not any(np.frombuffer(table, "<u2") & 0xF888)
