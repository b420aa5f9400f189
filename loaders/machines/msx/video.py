"""SCREEN 2 of the TMS9918A: for each third of the screen, 256 patterns with two colours to a line."""

from collections.abc import Sequence

import numpy as np

from loaders.common.file import File, FileType
from loaders.common.picture import Picture

PATTERNS, NAMES, COLOURS, END, VRAM_BYTES = 0x0000, 0x1800, 0x2000, 0x3800, 0x4000
TABLE_BYTES = 0x1800
_RGB = "000000 000000 21C842 5EDC78 5455ED 7D76FC D4524D 42EBF5 FC5554 FF7978 D4C154 E6CE80 21B03B C95BBA CCCCCC FFFFFF"
PALETTE = tuple((red, green, blue) for red, green, blue in map(bytes.fromhex, _RGB.split()))
IN_ORDER = bytes(range(256)) * 3
"""The name table that makes the screen a bitmap."""


def decode(vram: bytes | bytearray, backdrop: int = 1) -> Picture:
    """Colour 0 shows the backdrop. Sprites are not drawn."""
    raw = np.frombuffer(vram, np.uint8, END)
    tiles = raw[NAMES : NAMES + 768] + np.arange(768) // 256 * 256
    bits, colours = (
        raw[start : start + TABLE_BYTES].reshape(768, 8)[tiles].reshape(24, 32, 8).swapaxes(1, 2).reshape(192, 32)
        for start in (PATTERNS, COLOURS)
    )
    ink, paper = (np.where(half == 0, np.uint8(backdrop), half) for half in (colours >> 4, colours & 15))
    return Picture(paper.repeat(8, axis=1) ^ np.unpackbits(bits, axis=1) * (ink ^ paper).repeat(8, axis=1), PALETTE)


def vram_of(file: File) -> bytes | None:
    """Video memory as a file would leave it: a dump of it, or the two tables of a tape's loading screen."""
    data = file.data
    dump = file.load == 0 or (file.type is FileType.DATA and len(data) in (END, VRAM_BYTES))
    if dump and END <= len(data) <= VRAM_BYTES + 128:
        return data[:END]
    # A tape cannot load video memory, so its screens come with a few bytes of code that copy them there.
    extra = len(data) - 2 * TABLE_BYTES
    if file.type in (FileType.CODE, FileType.BLOCK, FileType.DATA) and 0 <= extra < 256:
        code_first = file.load is not None and file.exec is not None and 0 <= file.exec - file.load < extra
        tables = data[extra:] if code_first else data
        return tables[:TABLE_BYTES] + IN_ORDER.ljust(COLOURS - NAMES, b"\0") + tables[TABLE_BYTES : 2 * TABLE_BYTES]
    return None


def picture(file: File, mode: int | None = None, inks: Sequence[int] | None = None) -> Picture | None:
    vram = vram_of(file)
    return decode(vram) if vram else None
