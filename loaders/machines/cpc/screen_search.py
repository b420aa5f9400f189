"""Finding a loading screen in a block that does not say that it is one, by how each line resembles the next."""

import numpy as np
from numpy.typing import NDArray

from loaders.common.file import File
from loaders.machines.cpc.video import CpcScreen

_SHOWN = 16_000
_MOST_EXTRA = 320
"""Bytes round a screen: a loader's flags and checksums, or a routine that sets the inks."""
_IN_LINES = np.arange(_SHOWN).reshape(200, 80)
"""Some loaders save the lines from top to bottom, so that the picture unrolls."""
_FAR = 37
"""Columns. Bytes this far apart, on neighbouring lines, show how often bytes are equal by chance."""
_LEAST_LIKENESS = 0.3
"""How much of what chance leaves must be equal from line to line. Code gives under 0.1."""
_LEAST_LINE_LIKENESS = 0.45
"""For a picture in lines it takes more, as one of a slightly different width still gives about 0.35."""
_BACKWARDS_MARGIN = 0.85
"""How much better a picture must join up backwards. One of wide shapes is about the same either way."""
_LEAST_VARIETY = 0.2
"""The share of bytes that must differ from far ones, or the block is mostly blank."""


def _likeness(lines: NDArray[np.uint8]) -> float:
    """From 0 for bytes in no order, to 1 for lines that are all alike. Every other line counts too, for dithering."""
    by_chance = np.mean(lines[1:] == np.roll(lines[:-1], _FAR, axis=1))
    # Only from one row of characters into the next: within a row, a screen of another width looks as good.
    alike = max(np.mean(lines[8::8] == lines[8 - step : -step : 8]) for step in (1, 2))
    return float((alike - by_chance) / (1 - by_chance)) if by_chance < 1 - _LEAST_VARIETY else 0


def _wrap(data: NDArray[np.uint8], start: int, offsets: NDArray[np.intp]) -> float:
    """How well a screen that starts here fits: the bytes at its two sides are not neighbours, and all others are."""
    lines = data[start + offsets]
    return float(np.mean(lines[1:] == lines[:-1]) + np.mean(lines[:, 1:] == lines[:, :-1]))


def _is_backwards(lines: NDArray[np.uint8]) -> bool:
    """Whether each byte's last pixel is less like the next byte's first than its first is like the next one's last."""

    def differences(left: NDArray[np.uint8], right: NDArray[np.uint8]) -> float:
        in_mode_1, in_mode_0 = (left ^ right >> 3) & 0x11, (left ^ right >> 1) & 0x55
        return float(np.bitwise_count(in_mode_1).mean() + np.bitwise_count(in_mode_0).mean() / 2)

    return differences(lines[:, 1:], lines[:, :-1]) < _BACKWARDS_MARGIN * differences(lines[:, :-1], lines[:, 1:])


def hidden_screen(file: File) -> File | None:
    """Return the screen that is most of a file, or that a larger one loads over, as a plain screen file; or None."""
    content = file.data
    if file.load is not None and file.load < CpcScreen.ADDRESS < file.load + len(content):
        content = content[CpcScreen.ADDRESS - file.load :]
    if not _SHOWN <= len(content) <= CpcScreen.SIZE + _MOST_EXTRA:
        return None
    data = np.frombuffer(content.ljust(CpcScreen.SIZE, b"\0"), np.uint8)
    offsets = max((CpcScreen.OFFSETS, _IN_LINES), key=lambda offsets: _likeness(data[offsets]))
    if _likeness(data[offsets]) < (_LEAST_LINE_LIKENESS if offsets is _IN_LINES else _LEAST_LIKENESS):
        return None
    if _is_backwards(data[offsets]):  # Some loaders fill memory downwards.
        data = np.frombuffer(content[::-1].ljust(CpcScreen.SIZE, b"\0"), np.uint8)
    spare = max(len(content) - (_SHOWN if offsets is _IN_LINES else CpcScreen.SIZE), 0)
    start = max(range(spare + 1), key=lambda start: _wrap(data, start, offsets))
    memory = np.zeros(CpcScreen.SIZE, np.uint8) if offsets is _IN_LINES else data[start:][: CpcScreen.SIZE].copy()
    memory[CpcScreen.OFFSETS] = data[start + offsets]
    return File(file.name, memory.tobytes(), load=CpcScreen.ADDRESS, ok=file.ok, machine=file.machine)
