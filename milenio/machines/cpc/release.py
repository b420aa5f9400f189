"""The CPC's tape and disk: a binary loader, a mode 0 screen that carries its inks, and the game."""

import numpy as np

from loaders.common.file import File
from loaders.machines.cpc import video
from milenio import native
from milenio.errors import MilenioError
from milenio.machines.cells import Bytes
from milenio.machines.cpc.computer import LEFT, PILLAR, TOP
from milenio.release.layout import SIGNATURE, Cargo, Recipe

GAME, BUFFER, LOADER, STACK = 0x4000, 0x9800, 0xA000, 0xA600
"""BUFFER is the 2 KB that the firmware reads files through, and then holds the variables. AMSDOS is above STACK."""
TITLE_COLUMN, TITLE_ROW = 2, 12
"""Where the loader shows its signature until the picture covers it, in mode 0's characters, from 0."""


def loader(on_disk: bool, cargo: Cargo) -> File:
    """It ends with the picture's 16 inks, so that the picture can be seen as it comes. The last is the lightest."""
    inks = np.maximum.accumulate(np.array(list(video.settings_of(cargo.picture.data)[1]), np.uint8)).tobytes()
    program = native.program("cpc-disk" if on_disk else "cpc-tape")
    return File("MILENIO", program + SIGNATURE + inks, load=LOADER, exec=LOADER)


def picture(pixels: Bytes) -> File:
    inks, pens = np.unique(pixels, return_inverse=True)
    if len(inks) > 16:
        raise MilenioError(f"the loading screen has {len(inks)} colours, and mode 0 has 16")
    memory = np.zeros(video.SCREEN_BYTES, np.uint8)
    memory[video.OFFSETS] = video.encode(pens.reshape(pixels.shape).astype(np.uint8), 0)
    memory[video.SETTINGS + 1 :][: len(inks)] = inks
    return File("MILENIO.SCR", memory.tobytes(), load=video.SCREEN)


RECIPE = Recipe(
    video.PALETTE,
    loader,
    picture,
    File("MILENIO.DAT", b"", load=GAME, exec=GAME),
    BUFFER,
    BUFFER,
    STACK,
    ("cpc", "ay"),
    {
        "BUFFER": BUFFER,
        "LOADER": LOADER,
        "SIGNATURE_LENGTH": len(SIGNATURE),
        "TITLE_COLUMN": TITLE_COLUMN,
        "TITLE_ROW": TITLE_ROW,
        "PILLAR": PILLAR,
        "GRID_LEFT": LEFT,
        "GRID_TOP": TOP,
    },
    baud=2000,
)
