"""The CPC's tape and disk: a binary loader, a mode 0 screen that carries its inks, and the game."""

import numpy as np
from numpy.typing import NDArray

from loaders import CpcScreen, File
from milenio import native
from milenio.machines.cpc import HARDWARE_COLOURS, INKS, NAVY, SPLIT_ROW, TOP
from milenio.release.layout import SIGNATURE, Payload, Recipe

GAME, BUFFER, VARIABLES, LOADER, STACK = 0x2000, 0x9800, 0x9C00, 0xA000, 0xA600
"""BUFFER is the 2 KB that the firmware reads files through. AMSDOS is above STACK. The firmware's ROM hides what is
below 4000h while it runs, so anything that it is to read or call must lie above: cpc.c does, at the program's end."""
TITLE_COLUMN, TITLE_ROW = 2, 12
"""Where the loader shows its signature until the picture covers it, in mode 0's characters, from 0."""


def loader(on_disk: bool, payload: Payload) -> File:
    """It ends with the picture's 16 inks, so that the picture can be seen as it comes. The last is the lightest."""
    screen = CpcScreen.from_file(payload.picture)
    assert screen
    inks = np.maximum.accumulate(np.array(list(screen.inks), np.uint8)).tobytes()
    program = native.program("cpc-disk" if on_disk else "cpc-tape")
    return File("MILENIO", program + SIGNATURE + inks, load=LOADER, exec=LOADER)


def picture(pixels: NDArray[np.uint8]) -> File:
    return CpcScreen.from_pixels(pixels).to_file("MILENIO", on_disk=True)  # The loader asks a tape for that name too.


RECIPE = Recipe(
    CpcScreen.PALETTE,
    loader,
    picture,
    File("MILENIO.DAT", b"", load=GAME, exec=GAME),
    BUFFER,
    VARIABLES,
    STACK,
    ("cpc", "ay"),
    {
        "BUFFER": BUFFER,
        "LOADER": LOADER,
        "SIGNATURE_LENGTH": len(SIGNATURE),
        "TITLE_COLUMN": TITLE_COLUMN,
        "TITLE_ROW": TITLE_ROW,
        "INKS": INKS,
        "SPLIT_ROW": SPLIT_ROW,
        "PANEL_INK": HARDWARE_COLOURS[NAVY],
        "GRID_TOP": TOP,
    },
    baud=2000,
)
