"""A chart against time, with a title, a strip above it, a legend and some lines of text below."""

import math
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from loaders.common.picture import Colour
from loaders.sentences import printable

WIDTH = 1420
"""The width in pixels of the area inside the axes."""
HEIGHT = 540
"""The height in pixels of the area inside the axes."""
LEFT = 90
"""This many pixels on each side of the axes leave room for a scale and its name."""
TOP = 124
"""This many pixels above the axes leave room for the title, the subtitle and the strip."""
STRIP = TOP - 40, TOP - 10
"""The top and the bottom of the strip."""
_LINE = 22
"""A line of text takes this many pixels of height."""
INK, FAINT, GRID, PAPER = (30, 34, 42), (100, 106, 118), (228, 231, 236), (255, 255, 255)
_LONG_STEPS = 10, 15, 30, 60, 120, 300, 600, 900, 1800
"""Marks on the time axis may be these many seconds apart, where powers of ten would not be round minutes."""


@cache
def _font(size: int) -> Any:
    return ImageFont.load_default(size)


def _step(least: float) -> float:
    """Return the smallest of 1, 2 and 5 times a power of ten that is at least this."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * times for times in (1, 2, 5, 10) if power * times >= least)


def _marks(low: float, high: float, step: float) -> list[float]:
    return [n * step for n in range(math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6) + 1)]


class Chart:
    def __init__(self, start: float, end: float, low: float, high: float, lines: int) -> None:
        """Make an empty chart from `start` to `end` seconds, with room for `lines` lines of text below the legend."""
        self.start, self.end, self.low, self.high = start, end, low, high
        self.image = Image.new("RGB", (WIDTH + 2 * LEFT, TOP + HEIGHT + 104 + _LINE * lines), PAPER)
        self.draw = ImageDraw.Draw(self.image, "RGBA")

    def x(self, time: float) -> int:
        """Return a time's column in the picture, or the nearest one inside the axes."""
        return LEFT + min(max(int((time - self.start) / (self.end - self.start) * WIDTH), 0), WIDTH - 1)

    def y(self, value: float) -> float:
        return TOP + (self.high - value) / (self.high - self.low) * HEIGHT

    def width(self, text: str, size: int = 15) -> float:
        return float(_font(size).getlength(text))

    def text(
        self, x: float, y: float, text: str, anchor: str = "lm", colour: Colour = INK, size: int = 15, room: int = WIDTH
    ) -> None:
        """Draw a text, cut short to `room` pixels. The font has only ASCII, so accents are dropped."""
        letters = (c for c in unicodedata.normalize("NFKD", printable(text[:400])) if not unicodedata.combining(c))
        text = "".join(letters).encode("ascii", "replace").decode()
        while len(text) > 3 and self.width(text, size) > room:
            text = text[:-4] + "..."
        self.draw.text((x, y), text, colour, _font(size), anchor)

    def heading(self, title: str, subtitle: str) -> None:
        self.text(LEFT, 26, title, size=22)
        self.text(LEFT, 56, subtitle, colour=FAINT)

    def time_axis(self) -> None:
        least = (self.end - self.start) / 14
        step = _step(least) if least <= 5 else next((long for long in _LONG_STEPS if long >= least), 3600)
        places = max(-math.floor(math.log10(step) + 1e-6), 0)
        for time in _marks(self.start, self.end, step):
            minutes, seconds = divmod(round(time, places), 60)
            self.draw.line((self.x(time), TOP, self.x(time), TOP + HEIGHT + 5), GRID)
            label = f"{minutes:.0f}:{seconds:0{2 + places + bool(places)}.{places}f}"
            self.text(self.x(time), TOP + HEIGHT + 18, label, "mm")
        self.text(LEFT + WIDTH / 2, TOP + HEIGHT + 42, "time, in minutes and seconds", "mm", FAINT)

    def value_axis(self, name: str, unit: float = 1, on_right: bool = False) -> None:
        """Draw a vertical axis and its name. `unit` is how many of the chart's own values make one of this axis's."""
        low, high, edge = self.low / unit, self.high / unit, LEFT + WIDTH * on_right
        for value in _marks(low, high, _step((high - low) / 10)):
            y = self.y(value * unit)
            self.draw.line((edge, y, edge + 5, y) if on_right else (edge - 5, y, LEFT + WIDTH, y), GRID)
            self.text(edge + (9 if on_right else -9), y, f"{value:g}", "lm" if on_right else "rm")
        label = Image.new("L", (HEIGHT, _LINE))
        ImageDraw.Draw(label).text((HEIGHT / 2, _LINE / 2), name, 255, _font(15), "mm")
        self.image.paste(FAINT, (edge + 58 if on_right else 8, TOP), label.rotate(90, expand=True))

    def shade(self, cover: NDArray[Any], colour: Colour) -> None:
        """Paint inside the axes. `cover` goes from 0 to 1, in rows from the top, at any size."""
        mask = Image.fromarray((cover * 255).astype(np.uint8)).resize((WIDTH, HEIGHT), Image.Resampling.BOX)
        self.image.paste(colour, (LEFT, TOP), mask)

    def finish(self, legend: Sequence[tuple[Colour, str]], lines: Sequence[str], colour: Colour) -> Image.Image:
        self.draw.rectangle((LEFT - 1, TOP - 1, LEFT + WIDTH, TOP + HEIGHT), outline=FAINT)
        x, y = float(LEFT), TOP + HEIGHT + 74
        for swatch, meaning in legend:
            self.draw.rectangle((x, y - 7, x + 20, y + 7), swatch)
            self.text(x + 28, y, meaning)
            x += 60 + self.width(meaning)
        for number, line in enumerate(lines):
            self.text(LEFT, y + 30 + _LINE * number, line, colour=colour)
        return self.image
