"""Fitting a picture to a machine that allows two colours in each of its cells."""

import numpy as np
from numpy.typing import NDArray

from milenio.errors import MilenioError

Bytes = NDArray[np.uint8]


def two_colours(pixels: Bytes, lines: int, black: int) -> tuple[Bytes, Bytes, Bytes]:
    """For cells of 8 pixels by so many lines: each line's bytes of pixels, and each cell's ink and paper."""
    cells = np.where(pixels == black, 0, pixels).reshape(-1, lines, pixels.shape[1] // 8, 8)
    ink, paper = cells.max(axis=(1, 3), keepdims=True), cells.min(axis=(1, 3), keepdims=True)
    if len(wrong := np.argwhere((cells != ink) & (cells != paper))):
        row, line, column, _ = wrong[0]
        raise MilenioError(f"the loading screen has a third colour in the cell at {8 * column},{row * lines + line}")
    bits = np.packbits((cells != paper).reshape(pixels.shape), axis=1)
    return bits, ink[:, 0, :, 0].astype(np.uint8), paper[:, 0, :, 0].astype(np.uint8)
