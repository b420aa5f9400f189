"""The window's contents: the machine's picture, the deck beside it and a line of advice below, in whole pixels."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise, product

import pygame

from loaders import Picture
from milenio.frontends.advice import ADVICE_HEIGHT, SURROUND, AdviceBar
from milenio.keys import Key
from milenio.machines.computer import HEIGHT
from milenio.stage import Stage

PANEL_WIDTH = 128
_BANDS, _SIDE = (0, 24, 72, 120, 168, 216, HEIGHT), 32


@lru_cache(maxsize=8)
def _scan_lines(size: tuple[int, int], scale: int) -> pygame.Surface:
    shade = pygame.Surface(size)
    shade.fill("white")
    for y in range(scale - 1, size[1], scale):
        shade.fill((150, 150, 150), (0, y, size[0], 1))
    return shade


class Display:
    def __init__(self) -> None:
        self.scale, self.picture_width = 1, 0
        self.corner = pygame.Vector2()
        self.advice = AdviceBar()
        self.lit_on_deck: Key | None = None
        self._drawn: dict[str, object] = {}

    def place_of(self, position: tuple[int, int]) -> tuple[int, int]:
        """Return a point of the window, in pixels from the picture's corner."""
        x, y = (position - self.corner) // self.scale
        return int(x), int(y)

    def forget(self) -> None:
        """The window has lost what was drawn."""
        self._drawn.clear()

    def _stale(self, part: str, state: object) -> bool:
        stale = part not in self._drawn or self._drawn[part] != state
        self._drawn[part] = state
        return stale

    def _blit(self, window: pygame.Surface, part: pygame.Surface, x: int, y: int) -> pygame.Rect:
        place = pygame.Rect(self.corner + pygame.Vector2(x, y) * self.scale, pygame.Vector2(part.size) * self.scale)
        if window.get_rect().contains(place):
            pygame.transform.scale(part.convert(window), place.size, window.subsurface(place))
        else:
            window.blit(pygame.transform.scale(part, place.size), place)
        return place

    def _picture(self, window: pygame.Surface, picture: Picture, scan_lines: bool) -> list[pygame.Rect]:
        """Only the parts that differ from the last one. The border's sides are apart, as stripes change just those."""
        places, width = [], picture.pixels.shape[1]
        whole = pygame.image.frombuffer(picture.pixels.data, (width, HEIGHT), "P")
        whole.set_palette(picture.palette)
        for rows, (left, right) in product(pairwise(_BANDS), pairwise((0, _SIDE, width - _SIDE, width))):
            if self._stale(f"{rows} {left}", picture.pixels[slice(*rows), left:right].tobytes()):
                part = whole.subsurface(left, rows[0], right - left, rows[1] - rows[0])
                places.append(place := self._blit(window, part, left, rows[0]))
                if scan_lines and self.scale > 1:
                    window.blit(_scan_lines(place.size, self.scale), place, special_flags=pygame.BLEND_RGB_MULT)
        return places

    def draw(
        self, window: pygame.Surface, stage: Stage, advice: str, labels: Mapping[str, object], links: Mapping[str, Key]
    ) -> list[pygame.Rect]:
        """Draw what has changed, and return where."""
        screen, places = stage.screen, []
        assert screen
        width, lines = screen.width + PANEL_WIDTH * bool(stage.device), stage.settings.scan_lines
        if self._stale("window", (window.size, screen, width, lines)):
            self._drawn = {"window": self._drawn["window"]}
            self.scale = max(min(window.width // width, window.height // (HEIGHT + ADVICE_HEIGHT)), 1)
            self.corner = (
                pygame.Vector2(window.size) - pygame.Vector2(width, HEIGHT + ADVICE_HEIGHT) * self.scale
            ) // 2
            self.picture_width, screen.changed = screen.width, True
            places.append(window.fill(SURROUND))
        if screen.changed:
            screen.changed = False
            places += self._picture(window, screen.picture(), lines)
        if stage.device:
            from milenio.frontends import deck_panel  # Only a load has a deck, and it brings the tape library.

            if self._stale("device", (deck_panel.appearance(stage.device), self.lit_on_deck)):
                panel = deck_panel.render(stage.device, stage.assets, labels)
                if self.lit_on_deck:
                    pygame.draw.rect(panel, "white", deck_panel.area_of(self.lit_on_deck), 1, border_radius=3)
                places.append(self._blit(window, panel, screen.width, 0))
        if self._stale("advice", (advice, self.advice.lit)):
            places.append(self._blit(window, self.advice.render(advice, links, width), 0, HEIGHT))
        return places
