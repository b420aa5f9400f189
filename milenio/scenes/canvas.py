"""Drawing layouts on the 32 by 24 grid. assets/layouts.txt describes them; native/draw.c does the same on the Z80."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import product
from typing import Any

from milenio.assets import sources
from milenio.assets.model import Assets, Cell, Item, Sprite, filled
from milenio.machines.computer import Computer

COLUMNS, ROWS = 32, 24


def wrap(text: str, width: int) -> list[str]:
    """Lines that break at spaces, or inside a word that is longer than one."""
    lines = []
    while len(text) > width:
        space = text.rfind(" ", 1, width + 1)
        lines.append(text[: width if space < 0 else space])
        text = text[width if space < 0 else space + 1 :]
    return [*lines, text]


@lru_cache(maxsize=1024)
def _enlarged(pixels: bytes, wide: bool) -> list[tuple[int, int, bytes]]:
    """A tile at twice the height, and perhaps twice the width, as the tiles that it becomes and where each goes."""
    rows = [int(f"{row:08b}".replace("0", "00").replace("1", "11"), 2) if wide else row for row in pixels]
    return [
        (x, y, bytes(rows[4 * y + line // 2] >> 8 * (wide - x) & 255 for line in range(8)))
        for x, y in product(range(1 + wide), range(2))
    ]


class Canvas:
    def __init__(self, computer: Computer, assets: Assets) -> None:
        self.computer, self.assets = computer, assets
        self.layouts = sources.layouts() | sources.layouts("desktop-layouts")
        self.cells: dict[tuple[int, int], tuple[bytes, str, str]] = {}
        self.palette = ""
        self.overflowed: list[str] = []
        """Texts that did not fit their box."""

    def set_palette(self, name: str) -> None:
        if name != self.palette:
            self.palette = name
            self.computer.set_palette(name)

    def put(self, x: int, y: int, cell: tuple[bytes, str, str]) -> None:
        if self.cells.get((x, y)) != cell and 0 <= x < COLUMNS and 0 <= y < ROWS:
            self.cells[x, y] = cell
            self.computer.put(x, y, *cell)

    def draw(self, layout: str, i: int = 0, **values: Any) -> None:
        items, at, step, (across,) = self.layouts[layout]
        x, y = at[0] + i % across * step[0], at[1] + i // across * step[1]
        values, tallied = {"k": 0, **values, "i": i, "": 0}, 0
        for item in items:
            left, top, frame = x + item.x, y + item.y, values[item.by]
            if item.kind == "text":
                template = item.what.strip('"') if item.what[0] == '"' else self.assets.texts[item.what][frame]
                self._text(item, left, top, filled(template, values))
            elif item.kind == "tally":
                self._tally(item, left, top, values, tallied)
                tallied += item.width * item.height
            else:
                self._area(item, left, top, self.assets.pictures[item.what], frame, i * ("nested" in item.flags))

    def _cell(self, item: Item, left: int, top: int, x: int, y: int, cell: Cell) -> None:
        """The cell at x, y of an item, which is enlarged if its flags say so."""
        ink, paper = item.ink if cell.ink == "." else cell.ink, item.paper if cell.paper == "." else cell.paper
        if (wide := "double" in item.flags) or "tall" in item.flags:
            for dx, dy, pixels in _enlarged(cell.pixels, wide):
                self.put(left + (x << wide) + dx, top + 2 * y + dy, (pixels, ink, paper))
        else:
            self.put(left + x, top + y, (cell.pixels, ink, paper))

    def _area(self, item: Item, left: int, top: int, sprite: Sprite, frame: int, inset: int = 0) -> None:
        sized = item.kind in ("fill", "box")
        width, height = (item.width - 2 * inset, item.height - 2 * inset) if sized else sprite[:2]
        cells = sprite.frames[frame]
        for y, x in product(range(height), range(width)):
            if item.kind != "box":
                self._cell(item, left, top, x, y, cells[y % sprite.height * sprite.width + x % sprite.width])
            elif (part := 3 * ((y > 0) + (y == height - 1)) + (x > 0) + (x == width - 1)) != 4:
                self._cell(item, left + inset, top + inset, x, y, cells[part % len(cells)])

    def _tally(self, item: Item, left: int, top: int, values: Mapping[str, Any], before: int) -> None:
        sprite = self.assets.pictures[item.what]
        for count, (y, x) in enumerate(product(range(item.height), range(item.width)), before):
            frame = 1 if count < values["n"] else 2 if count < values["n"] + values.get("m", 0) else 0
            self._area(item, left + x * sprite.width, top + y * sprite.height, sprite, frame)

    def _text(self, item: Item, left: int, top: int, text: str) -> None:
        lines, font = wrap(text, item.width), self.assets.font
        if len(lines) > item.height and item.width > 1:  # A box of one cell asks for an initial.
            self.overflowed.append(text)
        for y, line in enumerate((lines + [""] * item.height)[: item.height]):
            spare = item.width - len(line)
            indent = spare // 2 if "centre" in item.flags else spare * ("right" in item.flags)
            for x, letter in enumerate((" " * indent + line).ljust(item.width)):
                self._cell(item, left, top, x, y, Cell(font.get(letter) or font["?"], ".", "."))
