"""The Spectrum's tape: a line of BASIC, a SCREEN$ and the game."""

import re

import numpy as np
from numpy.typing import NDArray

from loaders import File, FileType, SpectrumScreen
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
_CODES = {
    "SCREEN$": 0xAA,
    "CODE": 0xAF,
    "USR": 0xC0,
    "INK": 0xD9,
    "PAPER": 0xDA,
    "BORDER": 0xE7,
    "REM": 0xEA,
    "LOAD": 0xEF,
    "POKE": 0xF4,
    "RANDOMIZE": 0xF9,
    "CLEAR": 0xFD,
}
_NUMBER = 0x0E


def _tokens(line: str) -> bytes:
    if line.startswith("REM "):
        return bytes([_CODES["REM"]]) + line[4:].encode()
    parts = []
    for word, number, other in re.findall(r"([A-Z$]+) |(\d+)|(.)", line):
        value = bytes([_NUMBER, 0, 0, *int(number).to_bytes(2, "little"), 0]) if number else b""
        parts.append(bytes([_CODES[word]]) if word else (number + other).encode() + value)
    return b"".join(parts)


def loader(on_disk: bool, payload: Payload) -> File:
    bodies = {number: _tokens(text) + b"\r" for number, text in _LINES.items()}
    lines = (number.to_bytes(2) + len(body).to_bytes(2, "little") + body for number, body in bodies.items())
    return File("MILENIO", b"".join(lines), FileType.BASIC, exec=min(_LINES))


def picture(pixels: NDArray[np.uint8]) -> File:
    return File("MILENIO", bytes(SpectrumScreen.from_pixels(pixels).memory), load=SpectrumScreen.ADDRESS)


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
