"""What the machines' screens have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np

from loaders.common.file import File, Machine
from loaders.common.picture import Colour, Picture
from loaders.errors import LossError, OptionError

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Bytes = NDArray[np.uint8]


class Screen(ABC):
    """A machine's video memory, which may be changed freely, and the picture that it makes."""

    SIZE: ClassVar[int]
    """Bytes of video memory."""
    ADDRESS: ClassVar[int]
    """Where a file loads, to be on the screen."""
    PALETTE: ClassVar[Sequence[Colour]]
    MACHINE: ClassVar[Machine]

    def __init__(self, memory: bytes | bytearray = b"") -> None:
        if len(memory) > self.SIZE:
            raise OptionError(f"this screen has {self.SIZE:,} bytes, not {len(memory):,}")
        self.memory = bytearray(memory.ljust(self.SIZE, b"\0"))

    @classmethod
    @abstractmethod
    def from_file(cls, file: File) -> Self | None:
        """The screen as a file would leave it, or None if the file does not look like a screen."""

    @classmethod
    @abstractmethod
    def from_pixels(cls, pixels: "Bytes") -> Self:
        """Return the screen that shows just these rows of palette numbers. Raises `LossError` if the machine cannot."""

    @abstractmethod
    def picture(self) -> Picture:
        """Return what it shows, with no border."""

    def to_file(self, name: str, *, on_disk: bool = False) -> File:
        """Return a file that puts it on the machine's screen. On a disk, the name gains the usual extension."""
        return File(f"{name}.SCR" if on_disk else name, bytes(self.memory), load=self.ADDRESS, machine=self.MACHINE)

    def adjust(self, mode: int | None, inks: Sequence[int] | None) -> None:  # noqa: B027
        """Take the user's mode and inks, on a machine whose screens do not say theirs."""

    @classmethod
    def _check_pixels(cls, pixels: "Bytes", *shapes: tuple[int, int]) -> None:
        if pixels.shape not in shapes or pixels.max() >= len(cls.PALETTE):
            sizes = " or ".join(f"{width}×{height}" for height, width in shapes)
            raise LossError(f"this screen shows {sizes} pixels, each one of {len(cls.PALETTE)} colours")


def two_colours(pixels: "Bytes", lines: int, black: int) -> "tuple[Bytes, Bytes, Bytes]":
    """For cells of 8 pixels by so many lines: each line's bytes of pixels, and each cell's ink and paper."""
    cells = np.where(pixels == black, 0, pixels).reshape(-1, lines, pixels.shape[1] // 8, 8)
    ink, paper = cells.max(axis=(1, 3), keepdims=True), cells.min(axis=(1, 3), keepdims=True)
    if len(wrong := np.argwhere((cells != ink) & (cells != paper))):
        row, line, column, _ = wrong[0]
        raise LossError(f"the picture has a third colour in the cell at {8 * column},{row * lines + line}")
    bits = np.packbits((cells != paper).reshape(pixels.shape), axis=1)
    return bits, ink[:, 0, :, 0].astype(np.uint8), paper[:, 0, :, 0].astype(np.uint8)
