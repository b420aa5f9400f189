"""The bar under the picture: the menu's button, and two lines of advice in which the keys can be clicked."""

import re
from collections.abc import Mapping

import pygame

from milenio.frontends import lettering
from milenio.keys import Key
from milenio.scenes.canvas import wrap

ADVICE_HEIGHT, ONE_LINE_HEIGHT = 24, 16
"""Under a load, and under the game, where a second line is rare and can do with no gap."""
SURROUND = 14, 14, 16
_PLAIN, _KEY, _LIT, _BUTTON_FACE = (176, 176, 170), (96, 204, 236), (255, 222, 40), (52, 52, 58)
_BUTTON = pygame.Rect(0, 0, 16, ADVICE_HEIGHT)


def advice_lines(advice: str, width: int) -> list[str]:
    return [line for part in advice.split("\n") for line in wrap(part, (width - _BUTTON.width) // lettering.WIDTH)]


class AdviceBar:
    def __init__(self) -> None:
        self._links = [(_BUTTON, Key.MENU)]
        self._mouse: tuple[int, int] | None = None

    def key_at(self, x: int, y: int) -> Key | None:
        return next((key for area, key in self._links if area.collidepoint(x, y)), None)

    def hover(self, place: tuple[int, int] | None) -> None:
        self._mouse = place

    @property
    def lit(self) -> Key | None:
        return self.key_at(*self._mouse) if self._mouse else None

    def render(self, advice: str, links: Mapping[str, Key], size: tuple[int, int]) -> pygame.Surface:
        """`links` are the labels of the keys in the advice. Each can be clicked, and so can the word after it."""
        (width, height), bar, lit = size, pygame.Surface(size), self.lit
        lines, pitch = advice_lines(advice, width)[:2], min(height // 2, 10)
        bar.fill(SURROUND)
        pygame.draw.rect(bar, _LIT if lit is Key.MENU else _BUTTON_FACE, (1, height // 2 - 7, 14, 14), border_radius=2)
        for y in range(height // 2 - 4, height // 2 + 3, 3):
            bar.fill(SURROUND if lit is Key.MENU else _KEY, (4, y, 8, 2))
        self._links = [(_BUTTON, Key.MENU)]
        middle = (width + _BUTTON.width) // 2
        for row, line in enumerate(lines):
            left, top = (
                middle - lettering.WIDTH * len(line) // 2,
                (height - 8 - pitch * (len(lines) - 1)) // 2 + pitch * row,
            )
            lettering.write(bar, middle, top, line, _PLAIN)
            for label, key in links.items():
                if found := re.search(rf"(?<![\w+]){re.escape(label)}(?![\w+])( \w+)?", line):
                    x, text = left + lettering.WIDTH * found.start(), found[0] if key is lit else label
                    self._links.append((pygame.Rect(x, top - 1, lettering.WIDTH * len(found[0]), pitch), key))
                    lettering.write(bar, x + lettering.WIDTH * len(text) // 2, top, text, _LIT if key is lit else _KEY)
        return bar
