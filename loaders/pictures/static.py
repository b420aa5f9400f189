"""Telling a picture from the static that code or packed data makes on a screen."""

import numpy as np
from numpy.typing import NDArray

from loaders.common.picture import Picture

_BUSY = 0.3
"""Where fewer of a line's pixels than this differ from the next, it has text or shapes. Static starts at 0.39."""
_LEAST_LIKENESS = 0.08
"""Neighbours must be so much more alike than distant pixels. Static gives up to 0.05, and fine dithering 0.11."""
_DISTANCES = 4, 5, 6, 7, 8
"""Distant pixels are so many sixteenths of the screen apart."""
_LEAST_SHAPE, _PATCHES = 0.01, 8
"""Seen as so many patches each way, a picture keeps this share of its contrast. A mere texture keeps half of that."""
_CLEAR_SHAPE = 0.15
"""What keeps this share is a picture, however finely it is dithered. Static keeps up to 0.08."""
_CELL = 8


def _shape(pixels: NDArray[np.uint8]) -> float:
    """Return the share of the variance of each colour that is left when the pixels are blurred into patches."""
    colours = pixels[:, :, np.newaxis] == np.unique(pixels)
    rows = np.array_split(colours, min(_PATCHES, len(colours)))
    patches = [patch.mean(axis=(0, 1)) for row in rows for patch in np.array_split(row, _PATCHES, axis=1)]
    return float(np.var(patches, axis=0).sum() / colours.var(axis=(0, 1)).sum())


def is_picture(picture: Picture) -> bool:
    """Return whether a screen shows something, and is neither blank nor static."""
    pixels = picture.pixels
    changes = np.mean(pixels[:, 1:] != pixels[:, :-1], axis=1)
    if not (drawn := changes > 0).any():
        return bool(pixels.min() != pixels.max())
    if drawn.mean() < 1 / 3 and not (drawn[1:] & drawn[:-1]).any():  # Memory fills a screen in lines that lie apart.
        return False
    if np.median(changes[drawn]) < _BUSY:
        return True
    if not _LEAST_SHAPE < (shape := _shape(pixels[drawn])) < _CLEAR_SHAPE:
        return shape >= _CLEAR_SHAPE
    far = min(
        np.mean([(pixels != np.roll(pixels, size * n // 16 + 1, axis))[drawn].mean() for n in _DISTANCES])
        for axis, size in enumerate(pixels.shape)
    )
    # Every other pixel counts too, for dithering. Within a row of cells, one colour of ink makes even static alike.
    tops = np.flatnonzero(drawn[_CELL::_CELL]) * _CELL + _CELL
    down = min(np.mean(pixels[tops] != pixels[tops - step]) for step in (1, 2)) if len(tops) else 0
    across = min(np.mean((pixels[:, step:] != pixels[:, :-step])[drawn]) for step in (1, 2))
    return bool(max(down, across) < (1 - _LEAST_LIKENESS) * far)
