"""Drawing layouts on the machine's grid. assets/layouts.txt describes them; native/draw.c does the same on the Z80."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

from milenio.assets import sources
from milenio.assets.model import COLLARS, ROWS, SEAT_ROLES, Assets, Item, filled
from milenio.machines.computer import HEIGHT, Computer, Overlay, Tile

Cells = dict[tuple[int, int], Tile]
_Placed = Iterator[tuple[int, int, Tile]]
_Content = str | int | tuple[int, int]
_QUARTERS = tuple(product(range(2), repeat=2))
"""A sprite's four cells, in the order of its pixels."""


class Snapshot(NamedTuple):
    cells: Cells
    palette: str
    overlays: tuple[Overlay, ...]
    seat: int | None


def wrap(text: str, width: int) -> list[str]:
    """Lines that break at spaces, or inside a word that is longer than one."""
    lines = []
    while len(text) > width:
        space = text.rfind(" ", 1, width + 1)
        lines.append(text[: width if space < 0 else space])
        text = text[width if space < 0 else space + 1 :]
    return [*lines, text]


@lru_cache(maxsize=1024)
def _enlarged(pixels: bytes, across: int, down: int) -> list[tuple[int, int, bytes]]:
    """Return the tiles that one becomes when it is so many times as wide and as high, and where each goes."""
    rows = [
        int(f"{row:08b}".replace("0", "0" * across).replace("1", "1" * across), 2).to_bytes(across) for row in pixels
    ]
    return [
        (x, y, bytes(rows[(8 * y + line) // down][x] for line in range(8)))
        for x, y in product(range(across), range(down))
    ]


def _parts(tile: Tile, across: int, down: int) -> _Placed:
    """Yield an enlarged tile's parts."""
    for x, y, pixels in _enlarged(tile.pixels, across, down):
        letter = tile.letter and "" if x or y else tile.letter
        yield (
            x,
            y,
            Tile(pixels, tile.ink, tile.paper, down * tile.row + y, down * tile.rows, letter, is_owned=tile.is_owned),
        )


@lru_cache(maxsize=4096)
def _coloured(plain: Tile, ink: str, paper: str, own: bool, owner: int) -> Tile:
    """Return a tile with these colours where it has none. An `own` one is a pawn, in its seat's colour and collar."""
    ink = "s" if own else ink if plain.ink == "." else plain.ink
    paper = paper if plain.paper == "." else plain.paper
    is_owned = ink == "s"
    ink, paper = (SEAT_ROLES[owner] if role == "s" else role for role in (ink, paper))
    pixels = plain.pixels[:6] + COLLARS[2 * owner :][:2] if own and plain.row else plain.pixels
    return plain._replace(pixels=pixels, ink=ink, paper=paper, is_owned=is_owned)


class Canvas:
    def __init__(self, computer: Computer, assets: Assets) -> None:
        self.computer, self.assets, self.columns = computer, assets, computer.columns
        grid = computer.machine, self.columns
        self.layouts = sources.layouts(*grid) | sources.desktop_layouts(*grid)
        self.cells: Cells = {}
        self.overlays: tuple[Overlay, ...] = ()
        """Each lasts until one of the cells under it is drawn again."""
        self.palette = ""
        self.seat: int | None = None
        """Whose turn it is. The border has that player's colour, unless `plain_border` is on."""
        self.plain_border = False
        self.row_by_row = True
        """As for `Computer.arrange`."""
        self.overflowed: list[str] = []
        """Texts that did not fit their box."""
        self._shown = Snapshot({}, "", (), None)
        self._cells_of = lru_cache(maxsize=2048)(self._lay_out)

    def set_palette(self, name: str) -> None:
        """The title is nobody's turn."""
        self.palette, self.seat = name, None if name == "title" else self.seat

    def flush(self) -> None:
        """Write what has changed into video memory."""
        computer, shown, self._shown = self.computer, self._shown, self.snapshot()
        if self._shown == shown:
            return
        computer.set_palette(self.palette or "board", None if self.plain_border else self.seat)
        kept = {} if computer.arrange(self.palette, self.cells, self.row_by_row) else shown.cells
        was = kept.get
        computer.put_all(
            {place: tile for place, tile in self.cells.items() if (old := was(place)) is not tile and old != tile}
        )
        computer.put_overlays(self.overlays)

    def snapshot(self) -> Snapshot:
        """Everything that is on the screen, for `restore`."""
        return Snapshot(dict(self.cells), self.palette, self.overlays, self.seat)

    def restore(self, snapshot: Snapshot) -> None:
        cells, self.palette, self.overlays, self.seat = snapshot
        self.cells = dict(cells)

    def cell_at(self, x: int, y: int) -> tuple[int, int] | None:
        """Return the cell of the grid under a pixel of the computer's picture, or None in the border."""
        column, row = (x - (self.computer.width - 8 * self.columns) // 2) // 8, (y - (HEIGHT - 8 * ROWS) // 2) // 8
        return (column, row) if 0 <= column < self.columns and 0 <= row < ROWS else None

    def draw(self, layout: str, place: int = 0, **values: Any) -> set[tuple[int, int]]:
        """Draw a layout at one place of its grid, and return the cells that it covers.

        `values` fill its texts and tallies, and `frame` picks pictures. `owner` is the seat whose colour and pawn
        these are, if not that of the player in turn.
        """
        covered: set[tuple[int, int]] = set()
        items, at, step, (across,) = self.layouts[layout]
        x, y = at[0] + place % across * step[0], at[1] + place // across * step[1]
        values, tallied = {"frame": 0, "owner": self.seat or 0, **values, "place": place, "": 0}, 0
        for item in items:
            content: _Content = values[item.by]
            if item.kind == "text":
                template = (
                    item.what.strip('"') if item.what[0] == '"' else self.assets.texts[item.what][values[item.by]]
                )
                content = filled(template, values)
            elif item.kind == "tally":
                content = values["white"] - tallied, values["white"] + values.get("gift", 0) - tallied
                tallied += item.width * item.height
            inset = place * ("nested" in item.flags)
            owner = values["owner"] if "own" in item.flags or "s" in (item.ink, item.paper) else 0
            cells = self._cells_of(item, x + item.x + inset, y + item.y + inset, inset, content, owner)
            (self._lay_over if item.kind == "sprite" else self.put)(cells)
            covered.update(cells)
        return covered

    def put(self, cells: Cells) -> None:
        """Draw these cells, and take away any sprite that was over them."""
        self.cells.update(cells)
        if self.overlays:
            self.overlays = tuple(
                over for over in self.overlays if not any((over.x + x, over.y + y) in cells for x, y in _QUARTERS)
            )

    def _lay_over(self, cells: Cells) -> None:
        left, top = min(cells)
        for x, y in cells:
            if (x - left) % 2 == (y - top) % 2 == 0:
                pixels = b"".join(cells[x + dx, y + dy].pixels for dx, dy in _QUARTERS)
                self.overlays += (Overlay(x, y, pixels, cells[x, y].ink),)

    def _lay_out(self, item: Item, left: int, top: int, inset: int, content: _Content, owner: int) -> Cells:
        """Return one item's cells, given its text, its frame, or how far a tally's frames 1 and 2 go."""
        if isinstance(content, str):
            placed = self._text(item, content)
        else:
            placed = self._area(item, content, inset) if isinstance(content, int) else self._tally(item, *content)
        across, down = (2 if item.flags & {flag, "double"} else 1 for flag in ("wide", "tall"))
        cells, roles = {}, (item.ink, item.paper, "own" in item.flags, owner)
        for x, y, plain in placed:
            for dx, dy, part in _parts(_coloured(plain, *roles), across, down):
                cells[left + across * x + dx, top + down * y + dy] = part
        columns = self.columns
        return {place: cell for place, cell in cells.items() if 0 <= place[0] < columns and 0 <= place[1] < ROWS}

    def _area(self, item: Item, frame: int, inset: int = 0) -> _Placed:
        sprite, sized = self.assets.pictures[item.what], item.kind in ("fill", "box")
        width, height = (item.width - 2 * inset, item.height - 2 * inset) if sized else sprite[:2]
        tiles = [Tile(*cell, at // sprite.width, sprite.height) for at, cell in enumerate(sprite.frames[frame])]
        for y, x in product(range(height), range(width)):
            if item.kind != "box":
                yield x, y, tiles[y % sprite.height * sprite.width + x % sprite.width]
            elif (part := 3 * ((y > 0) + (y == height - 1)) + (x > 0) + (x == width - 1)) != 4:
                yield x, y, tiles[part % len(tiles)]

    def _tally(self, item: Item, ones: int, twos: int) -> _Placed:
        width, height, _ = self.assets.pictures[item.what]
        for count, (row, column) in enumerate(product(range(item.height), range(item.width))):
            for x, y, cell in self._area(item, 1 if count < ones else 2 if count < twos else 0):
                yield column * width + x, row * height + y, cell

    def _text(self, item: Item, text: str) -> _Placed:
        lines, font = wrap(text, item.width), self.assets.font
        if len(lines) > item.height:
            self.overflowed.append(text)
        tiles = {letter: Tile(font.get(letter) or font["?"], ".", ".", letter=letter) for letter in {" ", *text}}
        for y, line in enumerate((lines + [""] * item.height)[: item.height]):
            spare = item.width - len(line)
            indent = spare // 2 if "centre" in item.flags else spare * ("right" in item.flags)
            for x, letter in enumerate((" " * indent + line).ljust(item.width)):
                yield x, y, tiles[letter]
