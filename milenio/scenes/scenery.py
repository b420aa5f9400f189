"""Each year's scenery, and the emblem of a profession, which fills with colour as the Star grows."""

from collections.abc import Collection
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np

from milenio.assets import made
from milenio.assets.model import ROLES, Sprite
from milenio.machines.computer import Tile
from milenio.rules.state import Player
from milenio.rules.values import FIRST_YEAR, LAST_YEAR, MAX_STAR
from milenio.scenes.canvas import Cells
from milenio.scenes.ui import Ui

Roles = np.ndarray[Any, np.dtype[np.uint8]]
Area = Collection[tuple[int, int]]
DRAWINGS = {
    name: size
    for year in range(FIRST_YEAR, LAST_YEAR + 1)
    for name, size in ((str(year), (320, 96)), (f"{year}_band", (160, 24)))
} | {"midnight": (320, 96)}
"""The two drawings that each year has, and that of the chimes, with their sizes."""
_BLACK, _UNEARNED = ROLES.index("k"), ROLES.index("e")
_LETTERS = "".join(ROLES).encode().ljust(256)


@lru_cache(maxsize=64)
def _cells(roles: bytes, left: int, top: int, columns: int) -> Cells:
    """A machine with two colours to a cell shows the commonest as paper, and everything else in the next commonest."""
    grid = np.frombuffer(roles, np.uint8).reshape(-1, 8, columns, 8).swapaxes(1, 2).reshape(-1, 64)
    bins = grid + len(ROLES) * np.arange(len(grid))[:, np.newaxis]
    counts = np.bincount(bins.ravel(), minlength=len(grid) * len(ROLES)).reshape(len(grid), -1)
    counts[:, _BLACK] *= 3  # The night stays black, and what stands against it clashes.
    order, is_plain = np.argsort(-counts, kind="stable"), (np.count_nonzero(counts, axis=1) == 1).tolist()
    pixels, painted = np.packbits(grid != order[:, :1]).tobytes(), grid.tobytes().translate(_LETTERS).decode()
    cells, rows = {}, len(grid) // columns
    for at, (paper, ink) in enumerate(order[:, :2].tolist()):
        (y, x), colours = divmod(at, columns), ("w" if is_plain[at] else ROLES[ink], ROLES[paper])
        cells[left + x, top + y] = Tile(pixels[8 * at : 8 * at + 8], *colours, y, rows, None, painted[64 * at :][:64])
    return cells


def size_of(area: Area) -> tuple[int, int]:
    """Return its width and height in pixels."""
    (left, top), (right, bottom) = min(area), max(area)
    return 8 * (right - left + 1), 8 * (bottom - top + 1)


def paint(ui: Ui, area: Area, roles: Roles) -> None:
    ui.canvas.put(_cells(roles.tobytes(), *min(area), roles.shape[1] // 8))


def draw(name: str) -> bytes:
    """Return the pixels of one of `DRAWINGS`."""
    from milenio.assets.drawings import drawn  # The title need not wait for Pillow.

    return drawn(name, *DRAWINGS[name])


@cache
def _pixels(name: str) -> Roles:
    return np.frombuffer(made(name, partial(draw, name)), np.uint8).reshape(DRAWINGS[name][::-1])


def _drawing(name: str, width: int) -> Roles:
    """Return the middle of a drawing, repeated if it is too narrow."""
    return _pixels(name).take(np.arange(width) + (DRAWINGS[name][0] - width) // 16 * 8, axis=1, mode="wrap")


def _emblem(sprite: Sprite, player: Player, size: int) -> Roles:
    cells = sprite.frames[player.profession]
    inks, papers = (
        np.array([ROLES.index(role.replace(".", usual)) for role in roles]).reshape(sprite.height, sprite.width)
        for roles, usual in (([cell.ink for cell in cells], "w"), ([cell.paper for cell in cells], "k"))
    )
    lines = np.frombuffer(b"".join(cell.pixels for cell in cells), np.uint8).reshape(sprite.height, sprite.width, 8)
    bits = np.unpackbits(lines.swapaxes(1, 2).reshape(-1, sprite.width), axis=1)
    roles = np.where(bits, *(np.kron(colours, np.ones((8, 8), int)) for colours in (inks, papers)))
    steps = (2 * np.arange(size) + 1) * len(roles) // (2 * size)
    roles, unearned = roles[np.ix_(steps, steps)], size - size * player.star // MAX_STAR
    roles[:unearned] = np.where(roles[:unearned] == _BLACK, _BLACK, _UNEARNED)
    roles[1:unearned:2] = _BLACK  # In grey stripes, which no machine takes for white or loses against black.
    emblem: Roles = roles.astype(np.uint8)
    return emblem


def emblem(ui: Ui, player: Player, area: Area) -> None:
    """Draw it over a square of cells."""
    paint(ui, area, _emblem(ui.assets.pictures["ending"], player, size_of(area)[1]))


def view(ui: Ui, name: str, area: Area) -> None:
    paint(ui, area, _drawing(name, size_of(area)[0]))


def band(ui: Ui, player: Player, area: Area) -> None:
    """Draw the board's strip of a player's year, with their emblem at its end."""
    width, height = size_of(area)
    strip = _pixels(f"{player.year}_band").take(range(width - height - 8), axis=1, mode="wrap")
    gap = np.full((height, 8), _BLACK, np.uint8)
    paint(ui, area, np.hstack([strip, gap, _emblem(ui.assets.pictures["ending"], player, height)]))
