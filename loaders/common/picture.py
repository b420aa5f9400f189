"""What any machine's video memory decodes to."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    import PIL.Image
    from numpy.typing import NDArray

Colour = tuple[int, int, int]


class Picture(NamedTuple):
    """Pixels as indexes into a palette."""

    pixels: "NDArray[np.uint8]"
    palette: Sequence[Colour]

    def to_pillow(self) -> "PIL.Image.Image":
        import PIL.Image

        image = PIL.Image.fromarray(np.ascontiguousarray(self.pixels))
        image.putpalette([part for colour in self.palette for part in colour])
        return image.convert("RGB")
