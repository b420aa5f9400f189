"""What is written on a tape or a disk."""

from functools import lru_cache
from pathlib import PurePath
from typing import NamedTuple

from loaders import Image, Machine
from milenio.machines.table import new_computer
from milenio.release.layout import is_ours

Rgb = tuple[int, int, int]
INK, BALLPOINT, RULE = (14, 14, 16), (30, 50, 150), (170, 190, 214)
_BANDS = {Machine.MSX: (36, 84, 200), Machine.SPECTRUM: (214, 56, 44), Machine.CPC: (232, 132, 16)}
"""Shops told the machines apart by the colour of a band."""


class Label(NamedTuple):
    title: str
    colour: Rgb
    """Of the title: printed on ours, written by hand on any other."""
    band: Rgb
    machine: str
    is_ours: bool
    contents: tuple[str, ...]


@lru_cache(maxsize=2)
def label_of(image: Image | None) -> Label:
    if image is None or image.machine is None:
        return Label("", BALLPOINT, RULE, "", False, ())
    band, machine = _BANDS[image.machine], new_computer(image.machine).title.upper()
    if is_ours(image.files):
        return Label("M I L E N I O", INK, band, machine, True, ())
    names = tuple(file.name.strip() for file in image.files if file.name.strip())
    return Label(PurePath(image.name).stem, BALLPOINT, band, machine, False, names)
