"""The Spectrum's tape: a line of BASIC, a SCREEN$ and the game."""

import numpy as np
from numpy.typing import NDArray

from loaders import File, Machine, SpectrumScreen, tokenise
from milenio.release.layout import SIGNATURE, Payload, Recipe

GAME, VARIABLES, STACK = 0x6000, 0xF500, 0xFF00
"""The program starts in the memory that the Z80 shares with the screen. The beeper's loop, whose timing would waver
there, is at its end, above 8000h, and so are the variables and the stack."""
_LINES = {
    10: f"REM {SIGNATURE.decode()}",
    20: f"BORDER 0:PAPER 0:INK 7:CLEAR {GAME - 1}",
    # The POKE turns the upper screen's output off, so that the next file's name does not spoil the picture.
    30: 'LOAD ""SCREEN$ :POKE 23739,111:LOAD ""CODE :POKE 23739,244',
    40: f"RANDOMIZE USR {GAME}",
}


def loader(on_disk: bool, payload: Payload) -> File:
    text = "".join(f"{number} {line}\n" for number, line in _LINES.items())
    return tokenise(text, Machine.SPECTRUM, name="MILENIO", line=min(_LINES))


def picture(pixels: NDArray[np.uint8]) -> File:
    return SpectrumScreen.from_pixels(pixels).to_file("MILENIO")


RECIPE = Recipe(
    SpectrumScreen.PALETTE,
    loader,
    picture,
    File("MILENIO", b"", load=GAME),
    VARIABLES,
    VARIABLES,
    STACK,
    ("spectrum",),
    {},
)
