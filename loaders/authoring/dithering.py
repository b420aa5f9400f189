"""Choosing each pixel's colour, where a few inks serve the whole screen or two serve each cell."""

from collections.abc import Sequence

import numpy as np
import PIL.Image
from numpy.typing import ArrayLike, NDArray

from loaders.common.picture import Colour

Floats = NDArray[np.float32]
Numbers = NDArray[np.uint8]

_GAMMA = 1.6
"""Dots mix as light does, at 2.2, but differences are seen as at 1. Between them, shadows keep both tone and detail."""
_AXES = np.array([[0.299, 0.587, 0.114], [-0.09, -0.18, 0.27], [0.31, -0.26, -0.05]], np.float32)
"""Brightness and two colour differences, scaled by how much an error in each is noticed."""
_GRAIN = 0.06
"""What the dots of a mixture cost, beside an error in its average. It favours mixing colours that are alike."""
_KEPT = 0.95
"""The share of an error that is passed on. With all of it, a colour that cannot be had smears over its neighbours."""
_SAMPLES = 256
"""This many colours stand for a picture when its inks are chosen."""


def _seen(colours: ArrayLike) -> Floats:
    """Return red, green and blue as points whose distances are about what the eye makes of them."""
    return np.asarray((np.asarray(colours, np.float32) / 255) ** _GAMMA @ _AXES.T, np.float32)


def _mixtures(points: Floats, first: Floats, second: Floats, dither: bool) -> tuple[Floats, Floats]:
    """Return the nearest to each point that two colours can make, and what it costs."""
    span = second - first
    length = (span * span).sum(-1)
    share = np.clip(((points - first) * span).sum(-1) / np.maximum(length, 1e-9), 0, 1)
    share = share if dither else share.round()
    mixed = first + share[..., None] * span
    return mixed, ((points - mixed) ** 2).sum(-1) + _GRAIN * share * (1 - share) * length


def _diffused(row: Floats, colours: Floats) -> tuple[NDArray[np.intp], NDArray[np.bool], Floats]:
    """Return one line of cells, each tried in each of its pairs of colours with Floyd and Steinberg's diffusion.

    Returns each cell's best pair, whether each pixel takes the second colour of it, and each pixel's error.
    """
    first, second = colours[..., 0, :], colours[..., 1, :]
    carried, bits, errors = np.zeros(3, np.float32), [], []
    for x in range(8):
        wanted = row[:, None, x] + carried
        bits.append(((wanted - second) ** 2).sum(-1) < ((wanted - first) ** 2).sum(-1))
        errors.append(wanted - np.where(bits[-1][..., None], second, first))
        carried = errors[-1] * (_KEPT * 7 / 16)
    error, cells = np.stack(errors, 2), np.arange(len(row))
    best = (error**2).sum((2, 3)).argmin(1)
    return best, np.stack(bits, 2)[cells, best], error[cells, best]


def in_cells(
    picture: PIL.Image.Image, palette: Sequence[Colour], pairs: Sequence[tuple[int, int]], lines: int, dither: bool
) -> Numbers:
    """Return rows of palette numbers in which each cell, of 8 pixels by these lines, has just one of these pairs."""
    points, choices = _seen(np.asarray(picture)).reshape(picture.height, -1, 8, 3), np.array(pairs, np.uint8)
    colours, cells = _seen(palette)[choices], np.arange(points.shape[1])
    result, below = np.zeros(points.shape[:3], np.uint8), np.zeros(points.shape[1:], np.float32)
    for top in range(0, picture.height, lines):
        band = points[top : top + lines]
        if lines > 1 or not dither:  # The pair is settled first, and only what it can make is asked of it.
            mixed, cost = _mixtures(band[..., None, :], colours[:, 0], colours[:, 1], dither)
            settled = cost.sum((0, 2)).argmin(1)
            band = mixed[:, cells, :, settled].swapaxes(0, 1)
        for y, row in enumerate(band, top):
            if lines > 1 or not dither:
                pair, (_, bits, error) = settled, _diffused(row + below, colours[settled, None])
            else:
                pair, bits, error = _diffused(row + below, colours[None])
            result[y] = np.take_along_axis(choices[pair], bits.astype(np.intp), 1)
            if dither:
                error[:, -1] *= 16 / 9  # The next cell is done already, so its share goes down too.
                edged = np.pad(error.reshape(-1, 3), ((1, 1), (0, 0))) * (_KEPT / 16)
                below = (edged[:-2] + 5 * edged[1:-1] + 3 * edged[2:]).reshape(below.shape)
    return result.reshape(picture.height, -1)


def best_inks(picture: PIL.Image.Image, palette: Sequence[Colour], count: int, dither: bool) -> list[int]:
    """Return the numbers of up to so many colours that show the picture best, alone or mixed in twos."""
    reduced = picture.quantize(_SAMPLES).convert("RGB")
    weights, samples = zip(*(reduced.getcolors(_SAMPLES) or []), strict=True)
    colours = _seen(palette)
    _, costs = _mixtures(_seen(samples)[:, None, None], colours[:, None], colours[None], dither)

    def cost(inks: list[int]) -> float:
        return float(costs[:, inks][:, :, inks].min((1, 2)) @ np.array(weights))

    def grown(inks: list[int]) -> list[int]:
        return min(([*inks, ink] for ink in range(len(palette)) if ink not in inks), key=cost)

    inks: list[int] = []
    while len(inks) < count:
        inks = grown(inks)
    for _ in range(2 * count):  # Each in turn gives way to a better one, now that the others are known.
        inks = grown(inks[1:])
    return inks


def in_inks(picture: PIL.Image.Image, inks: Sequence[Colour], dither: bool) -> Numbers:
    """Return the picture as rows of the numbers of these inks."""
    points, colours = _seen(np.asarray(picture)), _seen(inks)
    height, width, _ = points.shape
    if dither:  # An error that no ink can make up for would only pile up.
        points = np.clip(points, colours.min(0), colours.max(0))
    pens, errors = np.zeros((height, width), np.uint8), np.zeros((height + 1, width + 2, 3), np.float32)
    # A pixel needs those on its left and above it, so all on a line that slopes by two can be done at once.
    for step in range(width + 2 * height):
        y = np.arange(max((step - width) // 2 + 1, 0), min(step // 2 + 1, height))
        x = step - 2 * y
        wanted = points[y, x] + errors[y, x + 1]
        pens[y, x] = ((wanted[:, None] - colours) ** 2).sum(-1).argmin(1)
        if dither:
            error = (wanted - colours[pens[y, x]]) * (_KEPT / 16)
            for down, across, share in ((0, 2, 7), (1, 0, 3), (1, 1, 5), (1, 2, 1)):
                errors[y + down, x + across] += share * error
    return pens
