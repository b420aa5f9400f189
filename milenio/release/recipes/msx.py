"""The MSX's tape and disk: three binaries. The picture is compressed, or the tape would take over five minutes."""

import struct

import numpy as np
from numpy.typing import NDArray

from loaders import File, MsxScreen, compress
from milenio import native
from milenio.errors import MilenioError
from milenio.machines.msx import END
from milenio.release.layout import COMPRESSED, SIGNATURE, Payload, Recipe

GAME, PICTURE, LOADER, LOADER_END, VARIABLES, STACK = 0x4000, 0x8000, 0xC000, 0xC400, 0xC800, 0xD200
"""The game starts in the RAM that BASIC's ROM hides, so it needs 64 KB. The loader is where even a 16 KB machine has
memory, so that it can say so. STACK is just under what two disk interfaces take. The picture is expanded at GAME."""
TITLE_AT, DOTS_AT = 10 * 40 + 12, 12 * 40 + 10
"""Where on the text screen the loader shows its signature, and a dot for each 256 bytes of the picture on a tape."""


def loader(on_disk: bool, payload: Payload) -> File:
    """It ends with the first address that no file reaches, and the first that the game leaves alone."""
    ends = struct.pack("<2H", max(payload.game_end, PICTURE + len(payload.picture.data)), STACK)
    data = native.program("msx-disk" if on_disk else "msx-tape") + SIGNATURE + ends
    if (excess := LOADER + len(data) - LOADER_END) > 0:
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
    LOADER,
    VARIABLES,
    STACK,
    ("msx", "ay"),
    {
        "PICTURE": PICTURE,
        "LOADER": LOADER,
        "LOADER_END": LOADER_END,
        "COMPRESSED_HEADER": len(COMPRESSED),
        "SIGNATURE_LENGTH": len(SIGNATURE),
        "TITLE_AT": TITLE_AT,
        "DOTS_AT": DOTS_AT,
    },
)
