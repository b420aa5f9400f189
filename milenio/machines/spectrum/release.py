"""The Spectrum's tape: a line of BASIC, a SCREEN$ and the game."""

import re

import numpy as np

from loaders.common.file import File, FileType
from loaders.machines.spectrum import basic, video
from milenio.machines.cells import Bytes, two_colours
from milenio.release.layout import SIGNATURE, Cargo, Recipe

GAME, VARIABLES, STACK = 0x8000, 0xF000, 0xFF00
"""Above the memory that the Z80 shares with the screen, where the beeper's timing would waver."""
_LINES = {
    10: f"REM {SIGNATURE.decode()}",
    20: f"BORDER 0:PAPER 0:INK 7:CLEAR {GAME - 1}",
    # The POKE turns the upper screen's output off, so that the next file's name does not spoil the picture.
    30: 'LOAD ""SCREEN$ :POKE 23739,111:LOAD ""CODE :POKE 23739,244',
    40: f"RANDOMIZE USR {GAME}",
}
_CODES = {word: code for code, word in basic.KEYWORDS.items()}


def _tokens(line: str) -> bytes:
    if line.startswith("REM "):
        return bytes([_CODES["REM"]]) + line[4:].encode()
    parts = []
    for word, number, other in re.findall(r"([A-Z$]+) |(\d+)|(.)", line):
        value = bytes([basic.NUMBER, 0, 0, *int(number).to_bytes(2, "little"), 0]) if number else b""
        parts.append(bytes([_CODES[word]]) if word else (number + other).encode() + value)
    return b"".join(parts)


def loader(on_disk: bool, cargo: Cargo) -> File:
    lines = (
        basic.Line.build({"number": n, "data": _tokens(text) + bytes([basic.ENTER])}) for n, text in _LINES.items()
    )
    return File("MILENIO", b"".join(lines), FileType.BASIC, exec=min(_LINES))


def picture(pixels: Bytes) -> File:
    bits, ink, paper = two_colours(pixels, 8, black=8)
    memory = np.zeros(video.SCREEN_BYTES, np.uint8)
    memory[video.OFFSETS] = bits
    memory[video.PIXEL_BYTES :] = ((ink & 8 | paper & 7) << 3 | ink & 7).ravel()
    return File("MILENIO", memory.tobytes(), load=video.SCREEN)


RECIPE = Recipe(
    video.PALETTE, loader, picture, File("MILENIO", b"", load=GAME), VARIABLES, VARIABLES, STACK, ("spectrum",), {}
)
