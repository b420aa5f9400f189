"""What every machine offers the game: video memory to draw in, a picture of it, keys and a sound chip."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from loaders import Machine, Picture, Screen
from milenio.machines.sound import Chip

if TYPE_CHECKING:
    from numpy.typing import NDArray

HEIGHT = 240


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
    """For each scene, the border and any inks."""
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

    @abstractmethod
    def set_palette(self, name: str) -> None:
        """Also puts the machine in the game's screen mode."""

    @abstractmethod
    def put(self, x: int, y: int, pixels: bytes, ink: str, paper: str) -> None:
        """Write one cell of the game's grid into video memory."""

    @abstractmethod
    def decode(self) -> Picture:
        """Video memory through the library's decoder, with square pixels."""

    def picture(self) -> Picture:
        inside = self.decode()
        whole = np.full((HEIGHT, self.width), self.border, np.uint8)
        top, left = (HEIGHT - inside.pixels.shape[0]) // 2, (self.width - inside.pixels.shape[1]) // 2
        whole[top:-top, left:-left] = inside.pixels
        return Picture(whole, inside.palette)
