"""The picture that a Spectrum tape's own loader shows."""

import zlib
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from loaders.images.tape import Tape
from loaders.machines.spectrum.video import SpectrumScreen
from loaders.pictures.static import is_picture
from loaders.running.playing import signal_of
from loaders.running.simulator import play, side_by_side

_LOOKS = 30, 50, 70, 90, 120, 160, 220, 300
"""The screen is looked at after so many seconds of tape. Most pictures are whole after about a minute."""
_MOST_CHANGED = 300
"""A picture stands if no more of its bytes than this change, as a loader's counter does."""
_COLOURS = 6144
"""The attributes start at this byte of a screen."""
_LEAST_DETAIL, _FULL_DETAIL = 500, 2000
"""Packed, a few lines of text take fewer bytes than the first. A screen of more than the second ends the search."""


class Shown(NamedTuple):
    memory: bytes
    seconds: float


def _looks(tape: Tape) -> Iterator[Shown]:
    def look(seconds: float) -> Shown:
        signal = signal_of(tape, seconds)
        screen = play(signal, seconds + (seconds >= tape.seconds)).snapshot.banks[5] if signal else b""
        return Shown(screen[: SpectrumScreen.SIZE].ljust(SpectrumScreen.SIZE, b"\0"), seconds)

    times = sorted({min(seconds, tape.seconds) for seconds in _LOOKS})
    with side_by_side() as pool:
        for first in range(0, len(times), 2):
            yield from pool.map(look, times[first : first + 2])


def shown_by(tape: Tape) -> Shown | None:
    """Return the most detailed picture that stands still while a tape loads, or that it ends with; or None."""
    best, most = None, _LEAST_DETAIL

    def standing() -> Iterator[Shown]:
        later = None
        for look, later in pairwise(_looks(tape)):
            first, second = (np.frombuffer(each.memory, np.uint8) for each in (look, later))
            if np.count_nonzero(first != second) <= _MOST_CHANGED:
                # The colours come last, and are few. Other changes are a counter's, or the game's first bytes.
                yield look if look.memory[_COLOURS:] == later.memory[_COLOURS:] else later
        yield from [later] if later and later.seconds >= tape.seconds and not best else []

    for look in standing():
        picture = SpectrumScreen(look.memory).picture()
        # What counts is what can be seen: a loader may keep code on the screen, in ink of the paper's colour.
        detail = len(zlib.compress(np.packbits(picture.pixels[:, 1:] != picture.pixels[:, :-1]).tobytes()))
        if detail > most and is_picture(picture):
            best, most = look, detail + _MOST_CHANGED
            if detail > _FULL_DETAIL:
                break
    return best
