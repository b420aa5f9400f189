"""The window's contents: the machine's picture, the deck beside it and a line of advice below, as large as they fit."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import product
from math import ceil

import pygame

from loaders import Picture
from milenio.frontends.advice import ADVICE_HEIGHT, ONE_LINE_HEIGHT, SURROUND, AdviceBar
from milenio.frontends.host import in_view
from milenio.keys import Key
from milenio.machines.computer import HEIGHT
from milenio.stage import Stage

PANEL_WIDTH = 128
_CELL = 8
"""The scale goes in eighths, so that every cell of 8 by 8 is a whole number of the window's pixels, and looks alike."""
_PART = 32, 24
"""The picture is redrawn in parts of this size.
The border's sides are parts of their own, as stripes change just those."""


def shown(stage: Stage) -> tuple[pygame.Rect, pygame.Rect]:
    """Return the part of the screen's picture that is shown, and where the advice goes, in the picture's pixels."""
    view, height = (
        pygame.Rect(in_view(stage)),
        ONE_LINE_HEIGHT if stage.computer and not stage.device else ADVICE_HEIGHT,
    )
    return view, pygame.Rect(view.bottomleft, (view.width + PANEL_WIDTH * bool(stage.device), height))


@lru_cache(maxsize=8)
def _scan_lines(size: tuple[int, int], scale: int) -> pygame.Surface:
    shade = pygame.Surface(size)
    shade.fill("white")
    for y in range(scale - 1, size[1], scale):
        shade.fill((150, 150, 150), (0, y, size[0], 1))
    return shade


class Display:
    def __init__(self) -> None:
        self.scale = 1.0
        self.corner = pygame.Vector2()
        """Where the picture's first pixel is in the window, or would be if the whole border were shown."""
        self.view, self.bar = pygame.Rect(), pygame.Rect()
        self.advice = AdviceBar()
        self.lit_on_deck: Key | None = None
        self._drawn: dict[object, object] = {}

    def place_of(self, position: tuple[int, int]) -> tuple[int, int]:
        """Return a point of the window, in pixels from the picture's corner."""
        x, y = (position - self.corner) // self.scale
        return int(x), int(y)

    def forget(self) -> None:
        """The window has lost what was drawn."""
        self._drawn.clear()

    def _stale(self, part: object, state: object) -> bool:
        stale = part not in self._drawn or self._drawn[part] != state
        self._drawn[part] = state
        return stale

    def _blit(
        self, window: pygame.Surface, part: pygame.Surface, at: tuple[int, int], scan_lines: bool = False
    ) -> pygame.Rect:
        """Enlarge a part by a whole number and then shrink it to size, so that only the edges of its pixels blend."""
        whole, size = ceil(self.scale), pygame.Vector2(part.size) * self.scale
        large = pygame.transform.scale_by(part.convert(32), whole)
        if scan_lines and whole > 1:
            large.blit(_scan_lines(large.size, whole), special_flags=pygame.BLEND_RGB_MULT)
        fitted = large if whole == self.scale else pygame.transform.smoothscale(large, size)
        return window.blit(fitted, self.corner + pygame.Vector2(at) * self.scale)

    def _picture(self, window: pygame.Surface, picture: Picture, scan_lines: bool) -> list[pygame.Rect]:
        """Draw the parts that differ from the last picture, and return where they are."""
        places, width = [], picture.pixels.shape[1]
        whole = pygame.image.frombuffer(picture.pixels.data, (width, HEIGHT), "P")
        whole.set_palette(picture.palette)
        for corner in product(range(0, width, _PART[0]), range(0, HEIGHT, _PART[1])):
            part = self.view.clip(corner, _PART)
            if part and self._stale(corner, picture.pixels[part.top : part.bottom, part.left : part.right].tobytes()):
                places.append(self._blit(window, whole.subsurface(part), part.topleft, scan_lines))
        return places

    def _fit(self, window: pygame.Surface) -> None:
        content = self.view.union(self.bar)
        eighths = min(_CELL * window.width // content.width, _CELL * window.height // content.height)
        self.scale = max(eighths, 1) / _CELL
        margins = (pygame.Vector2(window.size) - pygame.Vector2(content.size) * self.scale) // 2
        self.corner = margins - pygame.Vector2(content.topleft) * self.scale

    def draw(
        self, window: pygame.Surface, stage: Stage, advice: str, labels: Mapping[str, object], links: Mapping[str, Key]
    ) -> list[pygame.Rect]:
        """Draw what has changed, and return where."""
        screen, places, lines = stage.screen, [], stage.settings.scan_lines
        assert screen
        self.view, self.bar = shown(stage)
        if self._stale("window", (window.size, screen, self.bar, lines)):
            self._drawn, screen.changed = {"window": self._drawn["window"]}, True
            self._fit(window)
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
                places.append(self._blit(window, panel, self.view.topright))
        if self._stale("advice", (advice, self.advice.lit)):
            places.append(self._blit(window, self.advice.render(advice, links, self.bar.size), self.bar.topleft))
        return places
