"""The card in the case of a tape or a disk."""

from functools import lru_cache

import pygame
from pygame import draw

from milenio.assets import sources
from milenio.frontends.label import BALLPOINT, RULE, Label
from milenio.frontends.lettering import WIDTH, write

INLAY_SIZE = 122, 56
PAPER, _NIGHT, _DUSK = (238, 230, 204), (6, 6, 40), (96, 24, 104)
_GOLD, _FLAME, _WHITE = (255, 226, 64), (236, 64, 40), (250, 250, 250)
_SUBTITLE = "el juego del", "año 2000"
_TOWERS = 9, 15, 6, 12, 19, 8, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 7, 17, 11, 20, 8, 13
"""Heights in pixels, with a gap for the subtitle."""


def _logo() -> pygame.Surface:
    """Return the title screen's, at half its size, from gold down to red."""
    width, height, (cells, *_) = sources.pictures()["logo"]
    logo = pygame.Surface((4 * width, 4 * height), pygame.SRCALPHA)
    for y in range(logo.height):
        colour = pygame.Color(_GOLD).lerp(_FLAME, y / logo.height)
        for x in range(logo.width):
            if cells[y // 4 * width + x // 4].pixels[y % 4 * 2] >> 7 - x % 4 * 2 & 1:
                logo.set_at((x, y), colour)
    return logo


def _printed(card: pygame.Surface, label: Label) -> None:
    width, ground = card.width, card.height - 11
    for y in range(ground):
        draw.line(card, pygame.Color(_NIGHT).lerp(_DUSK, (y / ground) ** 2), (0, y), (width, y))
    for place, height in enumerate(_TOWERS):
        draw.rect(card, _NIGHT, (5 * place - 1, ground - height, 5, height))
        for y in range(ground - height + 2, ground - 1, 3):
            card.set_at((5 * place + y % 3, y), _GOLD if (place + y) % 4 else _NIGHT)
    logo = _logo()
    card.blit(logo, ((width - logo.width) // 2, 4))
    for row, words in enumerate(_SUBTITLE):
        write(card, width // 2, 25 + 9 * row, words, _WHITE)
    draw.rect(card, label.band, (0, ground, width, 11))
    write(card, width // 2, ground + 2, label.machine, _WHITE)


def _written(card: pygame.Surface, label: Label) -> None:
    """A blank tape's index card, with the names of its files."""
    card.fill(PAPER)
    draw.rect(card, label.band, (0, 0, card.width, 11))
    write(card, card.width // 2, 2, label.machine, _WHITE)
    for row in range(4):
        draw.line(card, RULE, (3, 21 + 11 * row), (card.width - 4, 21 + 11 * row))
        for name in label.contents[row : row + 1]:
            line = f"{row + 1}. {name[:16]}"
            write(card, 4 + WIDTH * len(line) // 2, 13 + 11 * row, line, BALLPOINT)


@lru_cache(maxsize=2)
def inlay(label: Label) -> pygame.Surface:
    card = pygame.Surface(INLAY_SIZE)
    (_printed if label.is_ours else _written)(card, label)
    draw.rect(card, (150, 160, 176), card.get_rect(), 1)
    return card
