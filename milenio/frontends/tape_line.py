"""Keeping the sound of the tape in step with the deck. The picture follows the clock, and a sound card has its own."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from loaders.audio.output import Audio, pcm
from milenio.boot.deck import Deck
from milenio.machines.sound import RATE

_CHUNK = RATE // 2
_SLACK = RATE * 28 // 1000
_LEVELS = np.frombuffer(pcm(np.array([-1.0, 1.0]), Audio()), "<i2")


class Line(Protocol):
    """A channel that plays one sound, and holds one more for after it."""

    def play(self, samples: NDArray[np.int16]) -> None: ...

    def queue(self, samples: NDArray[np.int16]) -> None: ...

    def has_queued(self) -> bool: ...

    def stop(self) -> None: ...


class TapeLine:
    def __init__(self, line: Line) -> None:
        self.line = line
        self._source: tuple[Deck, int] | None = None
        self._queued_from = self._seen = 0

    def _chunk(self, deck: Deck, start: int) -> NDArray[np.int16]:
        samples = np.full(_CHUNK, _LEVELS[0], np.int16)
        levels = deck.levels(start, start + _CHUNK) if start < deck.length else np.empty(0, np.uint8)
        samples[: len(levels)] = _LEVELS[levels]
        return samples

    def follow(self, deck: Deck | None) -> None:
        """Call once a frame, with the deck if it is to be heard.

        The queued chunk starts somewhere between two calls. If that is not where the deck was, both start afresh.
        """
        if deck is None or not deck.playing:
            if self._source:
                self.line.stop()
            self._source = None
            return
        waiting = self.line.has_queued()
        adrift = deck.position > self._queued_from + _SLACK if waiting else deck.position < self._queued_from - _SLACK
        stalled = not waiting and deck.position - self._seen > _CHUNK // 2
        if self._source != (deck, deck.jumps) or adrift or stalled:
            self._source, self._queued_from, waiting = (deck, deck.jumps), deck.position, False
            self.line.play(self._chunk(deck, deck.position))
        if not waiting:
            self._queued_from += _CHUNK
            self.line.queue(self._chunk(deck, self._queued_from))
        self._seen = deck.position
