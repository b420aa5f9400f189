"""Pictures and labels in the form that the page draws."""

from collections.abc import Iterable, Sequence

import numpy as np

import loaders
from loaders import File, Image, Machine, Picture
from milenio.frontends.label import label_of
from milenio.frontends.web.replies import Colours, Label, Pixels, Screen

_CPC_SHAPE = 640, 400
"""A CPC's screen has this shape in every mode, and this is the least size at which each mode's pixels are whole."""
_MSX2_WIDE = 512
"""An MSX2's pixels are half as wide as they are tall, in the modes of this width."""


def rgba(picture: Picture) -> Pixels:
    """Return a picture as the bytes of a canvas."""
    palette = np.array([(*colour, 255) for colour in picture.palette], np.uint8).view(np.uint32).ravel()
    height, width = picture.pixels.shape
    return Pixels(width=width, height=height, rgba=palette.take(picture.pixels).tobytes())


def _hexadecimal(colour: Iterable[int]) -> str:
    return f"#{bytes(colour).hex()}"


def screen_of(
    image: Image, files: Iterable[File] | None = None, mode: int | None = None, inks: Sequence[int] | None = None
) -> Screen | None:
    """Return the likeliest screen among an image's files, or some of them. A CPC's takes a mode and inks."""
    found = loaders.find_picture(image, files)
    if not found or not (picture := loaders.picture(file := found.file, mode=mode, inks=inks)):
        return None
    if file.machine is Machine.CPC and (own := loaders.CpcScreen.from_file(file)):
        mode, given = own.mode if mode is None else mode, inks or own.inks
        every = [*given, *loaders.CpcScreen.inks[len(given) :]]
        colours = Colours(mode=mode, inks=every[: own.PENS[mode]], palette=list(map(_hexadecimal, own.PALETTE)))
        return Screen(pixels=rgba(picture), shape=_CPC_SHAPE, colours=colours)
    height, width = picture.pixels.shape
    return Screen(pixels=rgba(picture), shape=(width, 2 * height if width == _MSX2_WIDE else height), colours=None)


def label(image: Image | None) -> Label:
    """Return what is written on its cassette or disk."""
    written = label_of(image)
    return Label(title=written.title, machine=written.machine, band=_hexadecimal(written.band))
