"""The Spectrum's screen: 6144 bytes of pixels in three thirds, then 768 attributes."""

from collections.abc import Sequence

import numpy as np

from loaders.common.file import File, FileType
from loaders.common.picture import Picture

SCREEN, SCREEN_BYTES, PIXEL_BYTES = 0x4000, 6912, 6144
PALETTE = tuple(
    (level * (colour >> 1 & 1), level * (colour >> 2), level * (colour & 1))
    for level in (0xD7, 0xFF)
    for colour in range(8)
)
"""Black, blue, red, magenta, green, cyan, yellow and white; then the same with BRIGHT."""

_LINE = np.arange(192)[:, np.newaxis]
OFFSETS = (_LINE & 0xC0) << 5 | (_LINE & 7) << 8 | (_LINE & 0x38) << 2 | np.arange(32)
"""Where each line's 32 bytes are."""


def decode(memory: bytes | bytearray, flash: bool = False) -> Picture:
    """`flash` is the half of the time in which flashing cells are inverted."""
    raw = np.frombuffer(memory, np.uint8, SCREEN_BYTES)
    attributes = raw[PIXEL_BYTES:].reshape(24, 32).repeat(8, axis=0)
    bits = raw[OFFSETS] ^ (attributes >> 7) * np.uint8(255 * flash)
    paper, change = attributes >> 3 & 15, (attributes ^ attributes >> 3) & 7
    return Picture(paper.repeat(8, axis=1) ^ np.unpackbits(bits, axis=1) * change.repeat(8, axis=1), PALETTE)


def memory_of(file: File) -> bytes | None:
    """Screen memory as a file would leave it, if the file looks like a screen."""
    data, size = file.data, len(file.data)
    if file.type is FileType.CODE and file.load is not None and 0 <= SCREEN - file.load <= size - PIXEL_BYTES:
        data = data[SCREEN - file.load :]
    elif file.type is FileType.BLOCK and size in (SCREEN_BYTES + 1, SCREEN_BYTES + 2):
        data = data[1:]  # Its flag is still on.
    elif size != SCREEN_BYTES and not (file.load == SCREEN and file.ok is False and size):
        return None
    return data.ljust(PIXEL_BYTES, b"\0").ljust(SCREEN_BYTES, b"\x38")[:SCREEN_BYTES]


def picture(file: File, mode: int | None = None, inks: Sequence[int] | None = None) -> Picture | None:
    memory = memory_of(file)
    return decode(memory) if memory else None
