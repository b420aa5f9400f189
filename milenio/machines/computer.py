"""What every machine offers the game: video memory to draw in, a picture of it, keys and a sound chip."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np

from loaders import Machine, Picture, Screen
from milenio.assets.model import COLUMNS
from milenio.machines.sound import Chip

if TYPE_CHECKING:
    from numpy.typing import NDArray

HEIGHT = 240


@lru_cache(maxsize=4096)
def _shades(ink: bytes, row: int, rows: int) -> bytes:
    return bytes(ink[(8 * row + line) // rows] for line in range(8))


class Tile(NamedTuple):
    """A cell of the screen."""

    pixels: bytes
    ink: str
    paper: str
    row: int = 0
    rows: int = 1
    """It is this row of something so many rows high, down the whole of which the ink's shades are spread."""
    letter: str | None = None
    """The letter that it shows. Of a large letter, the first cell has it, and the others have an empty string."""
    painted: str = ""
    """Each pixel's role, for a machine that can show more than two colours in a cell."""
    is_owned: bool = False
    """Whether its ink is a player's own colour."""

    def shades(self, ink: bytes) -> bytes:
        """Return which of an ink's eight shades each line takes."""
        return _shades(ink, self.row, self.rows)


class Overlay(NamedTuple):
    """A hardware sprite, two cells by two."""

    x: int
    y: int
    pixels: bytes
    """The left half's sixteen lines, then the right half's."""
    ink: str


class Computer(ABC):
    machine: ClassVar[Machine]
    title: ClassVar[str]
    restart_key: ClassVar[str]
    """As its keyboard is labelled."""
    rubout_key: ClassVar[str]
    chip: ClassVar[Chip]
    colours: ClassVar[Mapping[str, bytes]]
    """What each colour role is here. The Z80 game is compiled with these same tables."""
    palettes: ClassVar[Mapping[str, bytes]]
    """For each scene, the border."""
    seat_borders: ClassVar[bytes]
    """The border during each player's turn."""
    columns: ClassVar[int] = COLUMNS
    portrait: ClassVar[str]
    """The machine as the chooser draws it, in the chooser's colours."""
    chooser_prompt: ClassVar[tuple[str, str, str]]
    """The paper, the ink and the words on the chooser's television."""
    width: ClassVar[int] = 320

    def __init__(self, video: Screen) -> None:
        self.video, self.memory = video, video.memory
        self.border: int | NDArray[np.uint8] = 0
        """A colour, or one for each pixel."""
        self.changed = True

    def set_palette(self, name: str, seat: int | None = None) -> None:
        """Set the border for a scene, or for a player's turn. Also puts the machine in the game's screen mode."""
        self.border, self.changed = self.palettes[name][0] if seat is None else self.seat_borders[seat], True

    def arrange(self, palette: str, cells: Mapping[tuple[int, int], Tile], row_by_row: bool) -> bool:
        """Choose the screen modes for these cells. Returns True if they all have to be put again.

        With `row_by_row`, modes and inks may change at any row, which the Z80 game has no time for.
        """
        return False

    @abstractmethod
    def put(self, x: int, y: int, tile: Tile) -> None:
        """Write one cell of the game's grid into video memory."""

    def put_all(self, cells: Mapping[tuple[int, int], Tile]) -> None:
        for (x, y), tile in cells.items():
            self.put(x, y, tile)

    def put_overlays(self, overlays: Sequence[Overlay]) -> None:  # noqa: B027
        """Show just these sprites, the first in front. Only a machine that has any is given any."""

    @abstractmethod
    def decode(self) -> Picture:
        """Video memory through the library's decoder, with square pixels."""

    def picture(self) -> Picture:
        inside = self.decode()
        whole = np.full((HEIGHT, self.width), self.border, np.uint8)
        top, left = (HEIGHT - inside.pixels.shape[0]) // 2, (self.width - inside.pixels.shape[1]) // 2
        whole[top:-top, left:-left] = inside.pixels
        return Picture(whole, inside.palette)
