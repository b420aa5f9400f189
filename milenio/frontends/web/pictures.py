"""Pictures and labels in the form that the page draws."""

import numpy as np

from loaders import Image, Picture
from milenio.frontends.label import label_of

Reply = dict[str, object]
"""What goes to the script. page/replies.ts has the type of each."""


def rgba(picture: Picture) -> Reply:
    """Return a picture as the bytes of a canvas."""
    palette = np.array([(*colour, 255) for colour in picture.palette], np.uint8).view(np.uint32).ravel()
    height, width = picture.pixels.shape
    return {"width": width, "height": height, "rgba": palette.take(picture.pixels).tobytes()}


def label(image: Image | None) -> Reply:
    """Return what is written on its cassette or disk."""
    written = label_of(image)
    return {"title": written.title, "machine": written.machine, "band": f"#{bytes(written.band).hex()}"}
