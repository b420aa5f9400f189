"""The window's own text, outside the machine's picture."""

from functools import cache

import pygame

from milenio.assets import sources

WIDTH = 6
Rgb = tuple[int, int, int]


@cache
def _glyph(letter: str, colour: Rgb) -> pygame.Surface:
    font = sources.font("prompt")
    lines = font.get(letter) or font["?"]
    glyph = pygame.image.frombytes(bytes(line >> 7 - x & 1 for line in lines for x in range(WIDTH)), (WIDTH, 8), "P")
    glyph.set_palette([(1, 2, 3), colour])
    glyph.set_colorkey(0)
    return glyph


def write(surface: pygame.Surface, middle: int, y: int, text: str, colour: Rgb) -> None:
    left = middle - WIDTH * len(text) // 2
    surface.fblits([(_glyph(letter, colour), (left + WIDTH * index, y)) for index, letter in enumerate(text)])
