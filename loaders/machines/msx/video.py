"""SCREEN 2 of the TMS9918A: for each third of the screen, 256 patterns with two colours to a line."""

from typing import TYPE_CHECKING, Self

import numpy as np

from loaders.common.file import File, FileType
from loaders.common.picture import Picture
from loaders.machines.screen import Screen, two_colours

if TYPE_CHECKING:
    from numpy.typing import NDArray

_PATTERNS, _NAMES, _COLOURS, _END, _TABLE_BYTES = 0x0000, 0x1800, 0x2000, 0x3800, 0x1800
_RGB = "000000 000000 21C842 5EDC78 5455ED 7D76FC D4524D 42EBF5 FC5554 FF7978 D4C154 E6CE80 21B03B C95BBA CCCCCC FFFFFF"
_BLACK = 1
_IN_ORDER = bytes(range(256)) * 3
"""The name table that makes the screen a bitmap."""
_NO_SPRITES = b"\xd0"
_MOST_PADDING, _MOST_CODE = 128, 255
"""Bytes that may come with a screen: the rest of a disk's record, or the routine that copies it."""


class MsxScreen(Screen):
    """Its tables are where BASIC puts them: patterns at 0000h, names at 1800h and colours at 2000h."""

    SIZE, ADDRESS = 0x4000, 0
    PALETTE = tuple((red, green, blue) for red, green, blue in map(bytes.fromhex, _RGB.split()))
    backdrop = _BLACK
    """What colour 0 shows."""

    @classmethod
    def from_file(cls, file: File) -> Self | None:
        data = file.data
        dump = file.load == 0 or (file.type is FileType.DATA and len(data) in (_END, cls.SIZE))
        if dump and _END <= len(data) <= cls.SIZE + _MOST_PADDING:
            return cls(data[:_END])
        # A tape cannot load video memory, so its screens are the two tables, with code that copies them there.
        extra = len(data) - 2 * _TABLE_BYTES
        if file.type in (FileType.CODE, FileType.BLOCK, FileType.DATA) and 0 <= extra <= _MOST_CODE:
            code_first = file.load is not None and file.exec is not None and 0 <= file.exec - file.load < extra
            tables = data[extra:] if code_first else data
            return cls._bitmap(tables[:_TABLE_BYTES], tables[_TABLE_BYTES : 2 * _TABLE_BYTES])
        return None

    @classmethod
    def _bitmap(cls, patterns: bytes, colours: bytes) -> Self:
        return cls(patterns + _IN_ORDER.ljust(_COLOURS - _NAMES, _NO_SPRITES) + colours)

    @classmethod
    def from_pixels(cls, pixels: "NDArray[np.uint8]") -> Self:
        cls._check_pixels(pixels, (192, 256))
        bits, ink, paper = two_colours(pixels, 1, _BLACK)
        colours = np.maximum(ink, _BLACK) << 4 | np.maximum(paper, _BLACK)
        return cls._bitmap(*(table.reshape(24, 8, 32).swapaxes(1, 2).tobytes() for table in (bits, colours)))

    def picture(self) -> Picture:
        """Sprites are not drawn."""
        raw = np.frombuffer(self.memory, np.uint8)
        tiles = raw[_NAMES : _NAMES + 768] + np.arange(768) // 256 * 256
        bits, colours = (
            raw[start : start + _TABLE_BYTES].reshape(768, 8)[tiles].reshape(24, 32, 8).swapaxes(1, 2).reshape(192, 32)
            for start in (_PATTERNS, _COLOURS)
        )
        ink, paper = (np.where(half == 0, np.uint8(self.backdrop), half) for half in (colours >> 4, colours & 15))
        pixels = paper.repeat(8, axis=1) ^ np.unpackbits(bits, axis=1) * (ink ^ paper).repeat(8, axis=1)
        return Picture(pixels, self.PALETTE)
