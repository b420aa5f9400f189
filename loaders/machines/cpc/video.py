"""The CPC's screen: 16 KB, with each line of a character row 2 KB from the next, and pixels' bits interleaved."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from loaders.common.file import File, FileType
from loaders.common.picture import Picture
from loaders.errors import OptionError

SCREEN, SCREEN_BYTES = 0xC000, 0x4000
_LEVELS = (0x00, 0x80, 0xFF)
PALETTE = tuple((_LEVELS[number // 3 % 3], _LEVELS[number // 9], _LEVELS[number % 3]) for number in range(27))
DEFAULT_INKS = (1, 24, 20, 6, 26, 0, 2, 8, 10, 12, 14, 16, 18, 22, 1, 16)
SETTINGS = 0x17D0
"""Where paint programs leave the mode and the 16 inks, among the bytes that the screen does not show."""

_LINE = np.arange(200)[:, np.newaxis]
OFFSETS = _LINE // 8 * 80 + _LINE % 8 * 2048 + np.arange(80)
"""Where each line's 80 bytes are."""

_INK_BITS = ((7, 3, 5, 1), (7, 3), (7,))
"""For each mode, which bits of a byte make the ink of its first pixel, lowest first. Each next pixel is one lower."""


@cache
def pixels_of_byte(mode: int) -> NDArray[np.uint8]:
    values, pixel = np.arange(256)[:, np.newaxis], np.arange(2 << mode)
    inks = [(values >> bit - pixel & 1) << weight for weight, bit in enumerate(_INK_BITS[mode])]
    return np.array(np.sum(inks, axis=0), np.uint8)


def encode(pens: NDArray[np.uint8], mode: int) -> NDArray[np.uint8]:
    """Rows of pixels, each a pen number, as rows of screen bytes."""
    groups = pens.reshape(len(pens), -1, 2 << mode)
    bits = [(groups >> weight & 1) << bit - np.arange(2 << mode) for weight, bit in enumerate(_INK_BITS[mode])]
    return np.array(np.sum(bits, axis=(0, 3)), np.uint8)


def decode(memory: bytes | bytearray, mode: int, inks: Sequence[int]) -> Picture:
    """160, 320 or 640 pixels by 200."""
    colours = np.array([*inks, *DEFAULT_INKS[len(inks) :]], np.uint8)[pixels_of_byte(mode)]
    return Picture(colours.take(np.frombuffer(memory, np.uint8)[OFFSETS], axis=0).reshape(200, -1), PALETTE)


def memory_of(file: File) -> bytes | None:
    """Screen memory as a file would leave it, if the file looks like a screen."""
    size = len(file.data)
    whole = OFFSETS.max() < size <= SCREEN_BYTES + 128 and file.type is not FileType.ASCII
    if (whole and (file.load == SCREEN or size <= SCREEN_BYTES)) or (file.load == SCREEN and file.ok is False):
        return file.data[:SCREEN_BYTES].ljust(SCREEN_BYTES, b"\0")
    return None


def settings_of(memory: bytes | bytearray) -> tuple[int, Sequence[int]]:
    """The mode and inks stored with a screen. Without them, the likelier mode, and the inks at switch-on."""
    mode, *inks = memory[SETTINGS : SETTINGS + 17]
    if mode <= 2 and max(inks) < len(PALETTE) and len(set(inks)) > 1:
        return mode, inks
    # Neighbouring pixels tend to be alike. In mode 0 a byte's two pixels are its odd and its even bits, while
    # in mode 1 those are neighbours too: what tells them apart is whether bits two places apart also agree.
    raw = np.frombuffer(memory, np.uint8)[OFFSETS]
    inside = np.bitwise_count((raw ^ raw >> 1) & 0x22).mean()
    across = np.bitwise_count((raw[:, :-1] ^ raw[:, 1:] >> 3) & 0x11).mean()
    between = np.bitwise_count((raw ^ raw >> 1) & 0x55).mean() / 2
    return (0 if min(inside, across) > 1.3 * between else 1), DEFAULT_INKS


def picture(file: File, mode: int | None = None, inks: Sequence[int] | None = None) -> Picture | None:
    if mode not in (None, 0, 1, 2):
        raise OptionError(f"the CPC has modes 0, 1 and 2, not {mode}")
    if inks and (len(inks) > len(DEFAULT_INKS) or not all(0 <= ink < len(PALETTE) for ink in inks)):
        raise OptionError("the CPC takes up to 16 inks, each from 0 to 26")
    memory = memory_of(file)
    if memory is None:
        return None
    own_mode, own_inks = settings_of(memory)
    return decode(memory, own_mode if mode is None else mode, inks or own_inks)
