"""The sound of the tape, kept in step with the deck.

The deck follows the computer's clock and a sound card has its own, whose position the mixer does not tell. So the
sound starts afresh from the deck's position every few seconds, and whenever the two may have come apart.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from milenio.boot.deck import Deck
from milenio.frontends.channel import Channel
from milenio.machines.sound import RATE

_RESTART_SAMPLES = 8 * RATE
"""A card that is 0.3 % off, which is a bad one, drifts 24 ms in this time."""
_SOUND_SAMPLES = _RESTART_SAMPLES + RATE
"""A second longer, so that a late frame leaves no gap."""
_STALL_SECONDS = 0.1
"""A frame this late may mean that the whole process was stopped, the mixer too."""
_LEVELS = np.array([-4096, 4096], np.int16)
"""This is an eighth of full scale. At the deck's usual volume, that is as loud as the game's music."""


class _Start(NamedTuple):
    deck: Deck
    jumps: int
    position: int


def _samples(deck: Deck) -> NDArray[np.int16]:
    return _LEVELS.take(deck.levels(deck.position, deck.position + _SOUND_SAMPLES))


class TapeSound:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._start: _Start | None = None
        self._last_frame = 0.0

    def follow(self, deck: Deck | None, now: float) -> None:
        """Call once a frame, with the deck if it is to be heard, and the time in seconds."""
        start, stalled = self._start, now - self._last_frame > _STALL_SECONDS
        self._last_frame = now
        if deck is None or not deck.playing or deck.at_end:
            if start:
                self._channel.stop()
            self._start = None
        elif (
            stalled
            or not start
            or start[:2] != (deck, deck.jumps)
            or deck.position - start.position >= _RESTART_SAMPLES
        ):
            self._start = _Start(deck, deck.jumps, deck.position)
            self._channel.play(_samples(deck))
