"""The Spectrum's screen: 6144 bytes of pixels in three thirds, then 768 attributes."""

from typing import TYPE_CHECKING, Self

import numpy as np

from loaders.common.file import File, FileType, Machine
from loaders.common.picture import Picture
from loaders.errors import LossError
from loaders.machines.screen import Screen, two_colours

if TYPE_CHECKING:
    from numpy.typing import NDArray

_PIXEL_BYTES, _BRIGHT, _BLACK_ON_WHITE = 6144, 8, b"\x38"
_LINE = np.arange(192)[:, np.newaxis]
_OFFSETS = (_LINE & 0xC0) << 5 | (_LINE & 7) << 8 | (_LINE & 0x38) << 2 | np.arange(32)
"""Where each line's 32 bytes are."""


class SpectrumScreen(Screen):
    SIZE, ADDRESS, MACHINE = 6912, 0x4000, Machine.SPECTRUM
    PALETTE = tuple(
        (level * (colour >> 1 & 1), level * (colour >> 2), level * (colour & 1))
        for level in (0xD7, 0xFF)
        for colour in range(8)
    )
    """Black, blue, red, magenta, green, cyan, yellow and white; then the same with BRIGHT."""
    flash = False
    """True in the half of the time in which flashing cells are inverted."""

    @classmethod
    def from_file(cls, file: File) -> Self | None:
        data, size = file.data, len(file.data)
        if file.type is FileType.CODE and file.load is not None and 0 <= cls.ADDRESS - file.load <= size - _PIXEL_BYTES:
            data = data[cls.ADDRESS - file.load :]
        elif file.type is FileType.BLOCK and size in (cls.SIZE + 1, cls.SIZE + 2):
            data = data[1:]  # Its flag is still on.
        elif size != cls.SIZE and not (file.load == cls.ADDRESS and file.ok is False and size):
            return None
        return cls(data.ljust(_PIXEL_BYTES, b"\0").ljust(cls.SIZE, _BLACK_ON_WHITE)[: cls.SIZE])

    @classmethod
    def from_pixels(cls, pixels: "NDArray[np.uint8]") -> Self:
        cls._check_pixels(pixels, (192, 256))
        bits, ink, paper = two_colours(pixels, 8, black=_BRIGHT)
        if len(mixed := np.argwhere((paper > 0) & ((ink ^ paper) >= _BRIGHT))):
            raise LossError(
                f"the picture has a bright colour and a plain one in the cell at {8 * mixed[0, 1]},{8 * mixed[0, 0]}"
            )
        screen = cls()
        memory = np.frombuffer(screen.memory, np.uint8)
        memory[_OFFSETS] = bits
        memory[_PIXEL_BYTES:] = ((ink & _BRIGHT | paper & 7) << 3 | ink & 7).ravel()
        return screen

    def picture(self) -> Picture:
        raw = np.frombuffer(self.memory, np.uint8)
        attributes = raw[_PIXEL_BYTES:].reshape(24, 32).repeat(8, axis=0)
        bits = raw[_OFFSETS] ^ (attributes >> 7) * np.uint8(255 * self.flash)
        paper, change = attributes >> 3 & 15, (attributes ^ attributes >> 3) & 7
        return Picture(paper.repeat(8, axis=1) ^ np.unpackbits(bits, axis=1) * change.repeat(8, axis=1), self.PALETTE)
