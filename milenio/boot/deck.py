"""The cassette deck. Its tape holds the very samples that `milenio wav` writes."""

import numpy as np
from numpy.typing import NDArray

from loaders import Audio, Tape, render
from milenio.keys import Key
from milenio.machines.sound import RATE
from milenio.script import TICKS_A_SECOND

TICK = RATE // TICKS_A_SECOND
"""Samples in a tick."""
KNOB_STEPS, USUAL_VOLUME, USUAL_TONE = 10, 6, 7
"""The highest setting of a knob, and where each starts: a step either way still loads."""
_WINDING_SPEED = 60
"""Times the playing speed, so that a release rewinds in a few seconds."""
_KNOBS = {Key.VOLUME_UP: (1, 0), Key.VOLUME_DOWN: (-1, 0), Key.TONE_UP: (0, 1), Key.TONE_DOWN: (0, -1)}
BUTTONS = (Key.PLAY, Key.STOP, Key.REWIND, Key.FORWARD)


def _packed(samples: bytes) -> NDArray[np.uint8]:
    """8-bit samples as a bit each."""
    return np.packbits(np.frombuffer(samples, np.uint8) > 128)


class Deck:
    def __init__(self, tape: Tape | None, has_remote: bool) -> None:
        """With a remote lead, the machine switches the motor. Winding does not need it."""
        self.tape = tape
        self.has_remote, self.motor = has_remote, not has_remote
        self.button = Key.STOP
        self.volume, self.tone = USUAL_VOLUME, USUAL_TONE
        self.position = self.length = 0
        """In samples."""
        self.block: int | None = None
        """The number of the block being read, for a machine that counts them."""
        self.jumps = 0
        """Goes up whenever the tape moves other than by playing."""
        packed, spare = [], b""
        for chunk in render(tape, Audio(rate=RATE, bits=8)) if tape else ():
            self.length += len(chunk)
            levels = spare + chunk
            whole = len(levels) // 8 * 8
            packed.append(_packed(levels[:whole]))
            spare = levels[whole:]
        self._levels = np.concatenate([*packed, _packed(spare)])

    def levels(self, start: int, end: int) -> NDArray[np.uint8]:
        """Return the tape's samples, as 0 and 1."""
        return np.unpackbits(self._levels[start // 8 : (end + 7) // 8])[start % 8 :][: min(end, self.length) - start]

    @property
    def playing(self) -> bool:
        return self.button is Key.PLAY and self.motor

    @property
    def moving(self) -> bool:
        return self.playing or self.button in (Key.REWIND, Key.FORWARD)

    @property
    def at_end(self) -> bool:
        return self.position == self.length

    def set_motor(self, on: bool) -> None:
        self.motor = on or not self.has_remote

    def seek(self, position: int) -> None:
        self.position = min(max(position, 0), self.length)
        self.jumps += 1

    def tick(self, ticks: int = 1) -> None:
        if self.playing:
            self.position = min(self.position + ticks * TICK, self.length)
        elif self.moving:
            self.seek(
                self.position + ticks * TICK * (_WINDING_SPEED if self.button is Key.FORWARD else -_WINDING_SPEED)
            )
        if self.moving and self.position == (0 if self.button is Key.REWIND else self.length):
            self.button = Key.STOP

    def press(self, key: str) -> bool:
        if key in BUTTONS:
            self.button = Key(key)
        elif key in _KNOBS:
            turns = zip((self.volume, self.tone), _KNOBS[Key(key)], strict=True)
            self.volume, self.tone = (min(max(knob + turn, 0), KNOB_STEPS) for knob, turn in turns)
        return key in BUTTONS or key in _KNOBS
