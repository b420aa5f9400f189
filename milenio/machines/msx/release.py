"""The MSX's tape and disk: three binaries. The picture is squeezed, or the tape would take over five minutes."""

import numpy as np

from loaders.files import File
from loaders.msx import video
from milenio import native
from milenio.machines.cells import Bytes, two_colours
from milenio.release.layout import SIGNATURE, SQUEEZED, Recipe
from milenio.release.squeeze import squeeze

GAME, PICTURE, VARIABLES, LOADER, STACK = 0x8000, 0xB800, 0xD200, 0xD800, 0xDA00
"""The picture is expanded at GAME, below itself. Everything ends where BASIC's stack may be, with two drives."""
_BLACK = 1


def loader(on_disk: bool) -> File:
    return File("MILENIO", native.program("msx-disk" if on_disk else "msx-tape") + SIGNATURE, load=LOADER, exec=LOADER)


def picture(pixels: Bytes) -> File:
    bits, ink, paper = two_colours(pixels, 1, _BLACK)
    colours = np.maximum(ink, _BLACK) << 4 | np.maximum(paper, _BLACK)
    patterns, colours_in_order = (table.reshape(24, 8, 32).swapaxes(1, 2).tobytes() for table in (bits, colours))
    vram = (
        patterns + video.IN_ORDER.ljust(video.COLOURS - video.NAMES, b"\xd0") + colours_in_order
    )  # D0h hides the sprites.
    return File("MILENIO.PIC", SQUEEZED + squeeze(vram), load=PICTURE, exec=PICTURE)


RECIPE = Recipe(
    video.PALETTE,
    loader,
    picture,
    File("MILENIO.DAT", b"", load=GAME, exec=GAME),
    LOADER,
    VARIABLES,
    STACK,
    ("msx", "ay"),
    {"PICTURE": PICTURE, "LOADER": LOADER, "SQUEEZED_HEADER": len(SQUEEZED)},
)
