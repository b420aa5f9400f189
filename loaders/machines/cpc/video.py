"""The CPC's screen: 16 KB, with each line of a character row 2 KB from the next, and pixels' bits interleaved."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Self

import numpy as np

from loaders.common.file import File, FileType, Machine
from loaders.common.picture import Picture
from loaders.errors import LossError, OptionError
from loaders.machines.screen import Screen

if TYPE_CHECKING:
    from numpy.typing import NDArray

_LEVELS = (0x00, 0x80, 0xFF)
_SETTINGS = 0x17D0
"""Where paint programs leave the mode and the 16 inks, among the bytes that the screen does not show."""
_MOST_PADDING = 128
_MODE_0_MARGIN = 1.3
"""How much more mode 1's neighbouring pixels must differ than mode 0's, for a screen to be taken as mode 0."""
_LINE = np.arange(200)[:, np.newaxis]
_INK_BITS = ((7, 3, 5, 1), (7, 3), (7,))
"""For each mode, which bits of a byte make the ink of its first pixel, lowest first. Each next pixel is one lower."""


@cache
def _pens_of_byte(mode: int) -> "NDArray[np.uint8]":
    """For each value of a byte, the pens of its pixels."""
    values, pixel = np.arange(256)[:, np.newaxis], np.arange(2 << mode)
    inks = [(values >> bit - pixel & 1) << weight for weight, bit in enumerate(_INK_BITS[mode])]
    return np.array(np.sum(inks, axis=0), np.uint8)


class CpcScreen(Screen):
    SIZE, ADDRESS, MACHINE = 0x4000, 0xC000, Machine.CPC
    PENS = (16, 4, 2)
    """How many each mode has."""
    PALETTE = tuple((_LEVELS[number // 3 % 3], _LEVELS[number // 9], _LEVELS[number % 3]) for number in range(27))
    OFFSETS = _LINE // 8 * 80 + _LINE % 8 * 2048 + np.arange(80)
    """Where each line's 80 bytes are."""
    mode = 1
    inks: Sequence[int] = (1, 24, 20, 6, 26, 0, 2, 8, 10, 12, 14, 16, 18, 22, 1, 16)
    """Each pen's colour. Those left out are as at switch-on."""
    has_settings = False
    """Whether its file gave the mode and inks."""

    @staticmethod
    def encode(pens: "NDArray[np.uint8]", mode: int) -> "NDArray[np.uint8]":
        """Rows of pixels, each a pen number, as rows of screen bytes."""
        groups = pens.reshape(len(pens), -1, 2 << mode)
        bits = [(groups >> weight & 1) << bit - np.arange(2 << mode) for weight, bit in enumerate(_INK_BITS[mode])]
        return np.array(np.sum(bits, axis=(0, 3)), np.uint8)

    @classmethod
    def from_file(cls, file: File) -> Self | None:
        """With the mode and inks that are stored in it; otherwise the likelier mode, and the inks at switch-on."""
        size = len(file.data)
        whole = cls.OFFSETS.max() < size <= cls.SIZE + _MOST_PADDING and file.type is not FileType.ASCII
        in_place = file.load == cls.ADDRESS
        if not (whole and (in_place or size <= cls.SIZE)) and not (in_place and file.ok is False):
            return None
        screen = cls(file.data[: cls.SIZE])
        mode, *inks = screen.memory[_SETTINGS : _SETTINGS + 17]
        if mode <= 2 and max(inks) < len(cls.PALETTE) and len(set(inks)) > 1:
            screen.mode, screen.inks, screen.has_settings = mode, inks, True
        else:
            screen.mode = screen._likelier_mode()
        return screen

    def _likelier_mode(self) -> int:
        # Neighbouring pixels tend to be alike. In mode 0 a byte's two pixels are its odd and its even bits, while
        # in mode 1 those are neighbours too: what tells them apart is whether bits two places apart also agree.
        raw = np.frombuffer(self.memory, np.uint8)[self.OFFSETS]
        inside = np.bitwise_count((raw ^ raw >> 1) & 0x22).mean()
        across = np.bitwise_count((raw[:, :-1] ^ raw[:, 1:] >> 3) & 0x11).mean()
        between = np.bitwise_count((raw ^ raw >> 1) & 0x55).mean() / 2
        return 0 if min(inside, across) > _MODE_0_MARGIN * between else 1

    @classmethod
    def from_pixels(cls, pixels: "NDArray[np.uint8]") -> Self:
        """The width gives the mode. The mode and inks are also stored in the screen, as paint programs do."""
        cls._check_pixels(pixels, (200, 160), (200, 320), (200, 640))
        inks, pens = np.unique(pixels, return_inverse=True)
        return cls.from_pens(pens.reshape(pixels.shape).astype(np.uint8), inks.tolist())

    @classmethod
    def from_pens(cls, pens: "NDArray[np.uint8]", inks: Sequence[int]) -> Self:
        """As `from_pixels`, from rows of pen numbers and each pen's ink."""
        cls._check_pixels(pens, (200, 160), (200, 320), (200, 640))
        screen = cls()
        screen.mode, screen.inks = pens.shape[1] // 320, inks
        if (used := max(len(inks), int(pens.max()) + 1)) > (most := cls.PENS[screen.mode]):
            raise LossError(f"the picture has {used} colours, and mode {screen.mode} has {most}")
        memory = np.frombuffer(screen.memory, np.uint8)
        memory[cls.OFFSETS] = cls.encode(pens, screen.mode)
        screen.store_settings()
        return screen

    def store_settings(self) -> None:
        """Write the mode and inks among the bytes that the screen does not show, where `from_file` finds them."""
        self.memory[_SETTINGS : _SETTINGS + 1 + len(self.inks)] = [self.mode, *self.inks]

    def adjust(self, mode: int | None, inks: Sequence[int] | None) -> None:
        if mode not in (None, 0, 1, 2):
            raise OptionError(f"the CPC has modes 0, 1 and 2, not {mode}")
        if inks and (len(inks) > len(CpcScreen.inks) or not all(0 <= ink < len(self.PALETTE) for ink in inks)):
            raise OptionError("the CPC takes up to 16 inks, each from 0 to 26")
        self.mode, self.inks = self.mode if mode is None else mode, inks or self.inks

    def picture(self) -> Picture:
        """160, 320 or 640 pixels by 200."""
        colours = np.array([*self.inks, *CpcScreen.inks[len(self.inks) :]], np.uint8)[_pens_of_byte(self.mode)]
        lines = np.frombuffer(self.memory, np.uint8)[self.OFFSETS]
        return Picture(colours.take(lines, axis=0).reshape(200, -1), self.PALETTE)
