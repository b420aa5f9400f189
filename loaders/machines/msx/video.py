"""SCREEN 2 of the TMS9918A: for each third of the screen, 256 patterns with two colours to a line."""

from typing import TYPE_CHECKING, Self

import numpy as np

from loaders.common.file import File, FileType, Machine
from loaders.common.picture import Colour, Picture
from loaders.machines.msx import copier, palette
from loaders.machines.screen import Screen, two_colours

if TYPE_CHECKING:
    from numpy.typing import NDArray

_PATTERNS, _NAMES, _COLOURS, _END, _TABLE_BYTES = 0x0000, 0x1800, 0x2000, 0x3800, 0x1800
_RGB = "000000 000000 21C842 5EDC78 5455ED 7D76FC D4524D 42EBF5 FC5554 FF7978 D4C154 E6CE80 21B03B C95BBA CCCCCC FFFFFF"
_BLACK = 1
_IN_ORDER = bytes(range(256)) * 3
"""The name table that makes the screen a bitmap."""
_NO_SPRITES = b"\xd0"
_SPRITES, _SPRITES_A_LINE = 0x1B00, 4
_PALETTE_AT = 0x1B80
"""An MSX2 keeps its palette here in SCREEN 2 and SCREEN 4."""
_EARLY = 32
"""Pixels by which the top bit of its colour moves a sprite to the left."""
_MOST_PADDING, _MOST_CODE = 128, 255
"""Bytes that may come with a screen: the rest of a disk's record, or the routine that copies it."""
_TAPE_ADDRESS = 0x9000
"""A tape's screen loads clear of a BASIC loader below it, and of two disk interfaces above."""
_TABLES = _TAPE_ADDRESS + 2 * copier.BYTES
_COPIER = copier.copy(_TABLES, _PATTERNS, _TABLE_BYTES, returns=False)
_COPIER += copier.copy(_TABLES + _TABLE_BYTES, _COLOURS, _TABLE_BYTES)


class MsxScreen(Screen):
    """Its tables are where BASIC puts them: patterns at 0000h, names at 1800h and colours at 2000h."""

    SIZE, ADDRESS, MACHINE = 0x4000, 0, Machine.MSX
    PALETTE = tuple((red, green, blue) for red, green, blue in map(bytes.fromhex, _RGB.split()))
    backdrop = _BLACK
    """What colour 0 shows."""
    sprite_size = 0
    """8 or 16 to draw the sprites, whose attributes are at 1B00h and patterns at 3800h. A file does not say which."""

    @classmethod
    def from_file(cls, file: File) -> Self | None:
        file = copier.unwrapped(file) or file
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

    def to_file(self, name: str, *, on_disk: bool = False) -> File:
        """For a disk, a file for BLOAD ,S. A tape cannot load video memory, so there it is code for BLOAD ,R."""
        if on_disk:
            return File(f"{name}.SC2", bytes(self.memory[:_END]), load=0, exec=0, machine=self.MACHINE)
        in_order = self.memory[_NAMES:].startswith(_IN_ORDER)
        memory = (self if in_order else self.from_pixels(self.picture().pixels)).memory
        data = _COPIER + memory[:_TABLE_BYTES] + memory[_COLOURS:_END]
        return File(name, data, load=_TAPE_ADDRESS, exec=_TAPE_ADDRESS, machine=self.MACHINE)

    @staticmethod
    def shows_itself(file: File) -> bool:
        """Return whether it is code that only puts a screen up, as `to_file` and `copier` make."""
        is_wrapped = bool(copier.unwrapped(file) and MsxScreen.from_file(file))
        return is_wrapped or (file.data.startswith(_COPIER) and file.load == _TAPE_ADDRESS)

    def picture(self) -> Picture:
        raw = np.frombuffer(self.memory, np.uint8)
        tiles = raw[_NAMES : _NAMES + 768] + np.arange(768) // 256 * 256
        bits, colours = (
            raw[start : start + _TABLE_BYTES].reshape(768, 8)[tiles].reshape(24, 32, 8).swapaxes(1, 2).reshape(192, 32)
            for start in (_PATTERNS, _COLOURS)
        )
        ink, paper = (np.where(half == 0, np.uint8(self.backdrop), half) for half in (colours >> 4, colours & 15))
        pixels = paper.repeat(8, axis=1) ^ np.unpackbits(bits, axis=1) * (ink ^ paper).repeat(8, axis=1)
        if self.sprite_size:
            self._draw_sprites(pixels)
        return Picture(pixels, self._own_palette() or self.PALETTE)

    def _own_palette(self) -> list[Colour] | None:
        """Return the colours that an MSX2 saved with the screen, unless they only imitate the MSX1's."""
        table = self.memory[_PALETTE_AT : _PALETTE_AT + palette.PALETTE_BYTES]
        return palette.colours(table) if palette.is_palette(table) and table != palette.AT_SWITCH_ON else None

    def _draw_sprites(self, pixels: "NDArray[np.uint8]") -> None:
        """The first is in front, and a line shows only the first four that cross it."""
        size, raw = self.sprite_size, np.frombuffer(self.memory, np.uint8)
        layer, crossing = np.zeros((256, _EARLY + 256 + size), np.uint8), np.zeros(256, np.uint8)
        for y, x, name, colour in raw[_SPRITES : _SPRITES + 128].reshape(32, 4).tolist():
            if y == _NO_SPRITES[0]:
                break
            start, lines = _END + 8 * (name & ~3 if size == 16 else name), (y + 1 + np.arange(size)) % 256
            shape = np.unpackbits(raw[start : start + size * size // 8].reshape(-1, size).T, axis=1)
            crossing[lines] += 1
            area = lines, slice(left := x + _EARLY * (colour < 0x80), left + size)
            shape[crossing[lines] > _SPRITES_A_LINE] = 0
            layer[area] = np.where(layer[area], layer[area], shape * (colour & 15))
        seen = layer[:192, _EARLY : _EARLY + 256]
        np.copyto(pixels, seen, where=seen > 0)
