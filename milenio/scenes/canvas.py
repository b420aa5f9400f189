"""Drawing layouts on the 32 by 24 grid. assets/layouts.txt describes them; native/draw.c does the same on the Z80."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

from milenio.assets import sources
from milenio.assets.model import Assets, Cell, Item, filled
from milenio.machines.computer import HEIGHT, Computer

COLUMNS, ROWS = 32, 24
Cells = dict[tuple[int, int], Cell]
_Placed = Iterator[tuple[int, int, Cell]]


class Snapshot(NamedTuple):
    cells: Cells
    palette: str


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
        self.layouts = sources.layouts() | sources.desktop_layouts()
        self.cells: Cells = {}
        self._shown: Cells = {}
        self._cells_of = lru_cache(maxsize=2048)(self._lay_out)
        self.palette = ""
        self.overflowed: list[str] = []
        """Texts that did not fit their box."""

    def set_palette(self, name: str) -> None:
        if name != self.palette:
            self.palette = name
            self.computer.set_palette(name)

    def flush(self) -> None:
        """Write the cells that have changed into video memory."""
        for (x, y), cell in self.cells.items() - self._shown.items():
            self.computer.put(x, y, *cell)
        self._shown = dict(self.cells)

    def snapshot(self) -> Snapshot:
        """Everything that is on the screen, for `restore`."""
        return Snapshot(dict(self.cells), self.palette)

    def restore(self, snapshot: Snapshot) -> None:
        self.set_palette(snapshot.palette)
        self.cells = dict(snapshot.cells)

    def cell_at(self, x: int, y: int) -> tuple[int, int] | None:
        """The cell of the grid under a pixel of the computer's picture, or None in the border."""
        column, row = (x - (self.computer.width - 8 * COLUMNS) // 2) // 8, (y - (HEIGHT - 8 * ROWS) // 2) // 8
        return (column, row) if 0 <= column < COLUMNS and 0 <= row < ROWS else None

    def draw(self, layout: str, place: int = 0, **values: Any) -> set[tuple[int, int]]:
        """Draw a layout at one place of its grid, and return the cells that it covers.

        `values` fill its texts and tallies, and `frame` picks pictures.
        """
        covered: set[tuple[int, int]] = set()
        items, at, step, (across,) = self.layouts[layout]
        x, y = at[0] + place % across * step[0], at[1] + place // across * step[1]
        values, tallied = {"frame": 0, **values, "place": place, "": 0}, 0
        for item in items:
            content: str | int | tuple[int, int] = values[item.by]
            if item.kind == "text":
                template = (
                    item.what.strip('"') if item.what[0] == '"' else self.assets.texts[item.what][values[item.by]]
                )
                content = filled(template, values)
            elif item.kind == "tally":
                content = values["white"] - tallied, values["white"] + values.get("gift", 0) - tallied
                tallied += item.width * item.height
            inset = place * ("nested" in item.flags)
            self.cells.update(cells := self._cells_of(item, x + item.x + inset, y + item.y + inset, inset, content))
            covered.update(cells)
        return covered

    def _lay_out(self, item: Item, left: int, top: int, inset: int, content: str | int | tuple[int, int]) -> Cells:
        """One item's cells, given its text, its frame, or how far a tally's frames 1 and 2 go."""
        if isinstance(content, str):
            placed = self._text(item, content)
        else:
            placed = self._area(item, content, inset) if isinstance(content, int) else self._tally(item, *content)
        cells, wide = {}, "double" in item.flags
        for x, y, (pixels, ink, paper) in placed:
            colours = item.ink if ink == "." else ink, item.paper if paper == "." else paper
            if wide or "tall" in item.flags:
                for dx, dy, part in _enlarged(pixels, wide):
                    cells[left + (x << wide) + dx, top + 2 * y + dy] = Cell(part, *colours)
            else:
                cells[left + x, top + y] = Cell(pixels, *colours)
        return {(x, y): cell for (x, y), cell in cells.items() if 0 <= x < COLUMNS and 0 <= y < ROWS}

    def _area(self, item: Item, frame: int, inset: int = 0) -> _Placed:
        sprite, sized = self.assets.pictures[item.what], item.kind in ("fill", "box")
        width, height = (item.width - 2 * inset, item.height - 2 * inset) if sized else sprite[:2]
        cells = sprite.frames[frame]
        for y, x in product(range(height), range(width)):
            if item.kind != "box":
                yield x, y, cells[y % sprite.height * sprite.width + x % sprite.width]
            elif (part := 3 * ((y > 0) + (y == height - 1)) + (x > 0) + (x == width - 1)) != 4:
                yield x, y, cells[part % len(cells)]

    def _tally(self, item: Item, ones: int, twos: int) -> _Placed:
        width, height, _ = self.assets.pictures[item.what]
        for count, (row, column) in enumerate(product(range(item.height), range(item.width))):
            for x, y, cell in self._area(item, 1 if count < ones else 2 if count < twos else 0):
                yield column * width + x, row * height + y, cell

    def _text(self, item: Item, text: str) -> _Placed:
        lines, font = wrap(text, item.width), self.assets.font
        if len(lines) > item.height and item.width > 1:  # A box of one cell asks for an initial.
            self.overflowed.append(text)
        for y, line in enumerate((lines + [""] * item.height)[: item.height]):
            spare = item.width - len(line)
            indent = spare // 2 if "centre" in item.flags else spare * ("right" in item.flags)
            for x, letter in enumerate((" " * indent + line).ljust(item.width)):
                yield x, y, Cell(font.get(letter) or font["?"], ".", ".")
