"""The MSX's tape and disk: three binaries. The picture is compressed, or the tape would take over five minutes."""

import struct

import numpy as np
from numpy.typing import NDArray

from loaders import File, MsxScreen
from milenio import native
from milenio.errors import MilenioError
from milenio.machines.msx import END
from milenio.release.compression import compress
from milenio.release.layout import COMPRESSED, SIGNATURE, Payload, Recipe

LOADER, GAME, PICTURE, VARIABLES = 0x8000, 0x8300, 0xBB00, 0xD500
"""The loader is lowest, where no disk system can be, so that it always lives to check the rest. Its place then becomes
the game's stack. The picture is expanded at GAME, below itself."""
TOP = 0xDB00
"""Just under BASIC's stack, on a machine with one disk interface."""
TITLE_AT, DOTS_AT = 10 * 40 + 12, 12 * 40 + 10
"""Where on the text screen the loader shows its signature, and a dot for each 256 bytes of the picture on a tape."""


def loader(on_disk: bool, payload: Payload) -> File:
    """It ends with the first address that no file reaches, and the first that the variables do not."""
    ends = struct.pack("<2H", max(payload.game_end, PICTURE + len(payload.picture.data)), payload.variables_end)
    data = native.program("msx-disk" if on_disk else "msx-tape") + SIGNATURE + ends
    if (excess := LOADER + len(data) - GAME) > 0:
        raise MilenioError(f"the MSX's loader is {excess} bytes too large for its place")
    return File("MILENIO", data, load=LOADER, exec=LOADER)


def picture(pixels: NDArray[np.uint8]) -> File:
    vram = bytes(MsxScreen.from_pixels(pixels).memory[:END])
    return File("MILENIO.PIC", COMPRESSED + compress(vram), load=PICTURE, exec=PICTURE)


RECIPE = Recipe(
    MsxScreen.PALETTE,
    loader,
    picture,
    File("MILENIO.DAT", b"", load=GAME, exec=GAME),
    TOP,
    VARIABLES,
    GAME,
    ("msx", "ay"),
    {
        "PICTURE": PICTURE,
        "LOADER": LOADER,
        "COMPRESSED_HEADER": len(COMPRESSED),
        "SIGNATURE_LENGTH": len(SIGNATURE),
        "TITLE_AT": TITLE_AT,
        "DOTS_AT": DOTS_AT,
    },
)
