"""Scenery, from the shapes in desktop/scenery.txt to pixels."""

from functools import cache
from random import Random

import numpy as np
from PIL import Image, ImageDraw

from milenio.assets import FOLDER
from milenio.assets.model import ROLES
from milenio.assets.sources import sections

_MIXED = len(ROLES)
"""A mix of two roles is drawn as the first, plus this many times the second."""


@cache
def _drawings() -> dict[str, list[list[str]]]:
    found = sections(FOLDER / "desktop" / "scenery.txt")
    return {name: [line.split() for line in body.splitlines()] for name, _, body in found}


def _point(word: str) -> complex:
    return complex(*map(float, word.split(",")))


def _draw(pen: ImageDraw.ImageDraw, words: list[str], origin: complex, scale: float) -> None:
    shape, what, *rest = words
    if shape == "row":
        for count in range(int(what)):
            _draw(pen, rest[1:], origin + count * scale * _point(rest[0]), scale)
        return
    if shape == "use":
        for line in _drawings()[what]:
            _draw(pen, line, origin + scale * _point(rest[0]), scale * float(rest[1]) if rest[1:] else scale)
        return
    colour = sum(ROLES.index(role) * _MIXED**place for place, role in enumerate(what))
    points = [(round(at.real), round(at.imag)) for at in (origin + scale * _point(word) for word in rest)]
    if shape in ("poly", "line"):
        (pen.polygon if shape == "poly" else pen.line)(points, colour)
        return
    (left, top), far = points[0], origin + scale * (_point(rest[0]) + _point(rest[1]))
    right, bottom = max(round(far.real) - 1, left), max(round(far.imag) - 1, top)
    if shape == "stars":
        random = Random(" ".join(words))
        pen.point([(random.randint(left, right), random.randint(top, bottom)) for _ in range(int(rest[2]))], colour)
    else:
        outline = {"rect": pen.rectangle, "oval": pen.ellipse, "ring": pen.ellipse}[shape]
        outline((left, top, right, bottom), None if shape == "ring" else colour, colour)


def drawn(name: str, width: int, height: int) -> bytes:
    """Return a drawing's pixels by row, each the place of its colour in `ROLES`."""
    picture = Image.new("I", (width, height), ROLES.index("k"))
    pen = ImageDraw.Draw(picture)
    for line in _drawings()[name]:
        _draw(pen, line, 0, 1)
    second, first = np.divmod(np.asarray(picture), _MIXED)
    is_odd = np.add.outer(np.arange(height), np.arange(width)) % 2 == 1
    return np.where(is_odd & (second > 0), second, first).astype(np.uint8).tobytes()
