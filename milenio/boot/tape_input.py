"""From the deck to the machine: its amplifier, the machine's fixed threshold, and the machine's decoder.

No setting is marked good or bad. Too little volume, or too dull a tone, and the shortest pulses fail to reach the
threshold where the tape's level dips. Too much, and the overdriven amplifier's noise crosses it by itself.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from loaders import CLOCK, Decoder, Machine, Record, schmitt_trigger
from milenio.boot.deck import TICK, Deck
from milenio.machines.sound import RATE

_THRESHOLD = 0.25
"""Of the machine's Schmitt trigger, as a share of the tape's level at the usual volume."""
_GAINS = (0.21, 0.24, 0.28, 0.33, 0.5, 0.72, 1.0, 1.3, 1.7, 2.6, 3.2)
"""By volume: the amplifier's gain. The lowest ones leave the signal under the threshold as it fades."""
_NOISE_LEVELS = (0.01, 0.01, 0.01, 0.01, 0.015, 0.02, 0.03, 0.04, 0.06, 0.55, 0.8)
"""By volume: the noise's deviation, in the threshold's unit. The top two settings overdrive the amplifier."""
_SMOOTHING = (16, 15, 13, 10, 7, 5, 4, 3, 2, 1, 1)
"""By tone: how many samples are averaged."""
_FADE_DEPTH, _FADE_SAMPLES = 0.35, 1 << 16
"""The share by which the tape's level rises and falls, and the samples in one such cycle: about 1.5 s."""
_STATES_A_SAMPLE = CLOCK / RATE
_GAP = 2 * TICK
"""Samples with no edge that end a record: 40 ms, far longer than any pulse."""


@cache
def _wear() -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Return one cycle of the fading, and of the noise.

    Both depend only on the place on the tape, so a load is repeatable.
    """
    places = np.arange(_FADE_SAMPLES, dtype=np.uint32)
    scrambled = (places * places ^ places << 9) * np.uint32(0x9E3779B1)
    hiss = ((scrambled >> 24) + (scrambled >> 16 & 255) + (scrambled >> 8 & 255) - 382.5) / 128
    return (1 + _FADE_DEPTH * np.sin(places * (2 * np.pi / _FADE_SAMPLES))).astype(np.float32), hiss.astype(np.float32)


def amplified(deck: Deck, start: int, end: int) -> NDArray[np.float32]:
    """Return what comes out of the deck's socket, for a stretch that does not cross a multiple of `_FADE_SAMPLES`."""
    width, (fade, hiss) = _SMOOTHING[deck.tone], _wear()
    lead = min(width - 1, start)
    levels = (
        np.pad(deck.levels(start - lead, end), (width - 1 - lead, 0))
        if lead < width - 1
        else deck.levels(start - lead, end)
    )
    sums = sum((levels[shift : shift + end - start] for shift in range(1, width)), levels[: end - start])
    here, gain = slice(start % _FADE_SAMPLES, start % _FADE_SAMPLES + end - start), _GAINS[deck.volume]
    wave = (sums.astype(np.float32) * np.float32(2 * gain / width) - np.float32(gain)) * fade[here]
    return wave + hiss[here] * np.float32(_NOISE_LEVELS[deck.volume])


class TapeInput:
    def __init__(self, deck: Deck, machine: Machine) -> None:
        self.deck, self._machine = deck, machine
        self.restart()

    def restart(self) -> None:
        """Forget all that was heard, and listen from where the tape is now."""
        self._heard = self._last_edge = self.deck.position
        self._jumps, self.high = self.deck.jumps, False
        self.decoder = Decoder(self._machine, start=self._heard * _STATES_A_SAMPLE)
        self._quiet = True
        self.edges: NDArray[np.intp] = np.empty(0, np.intp)
        """The edges that the last call found, as places on the tape."""

    def listen(self) -> list[Record]:
        """Return the records that have ended in what the deck played since the last call.

        A break in the signal ends one.
        """
        deck, parts = self.deck, [np.empty(0, np.intp)]
        jumped = deck.jumps != self._jumps
        while not jumped and self._heard < deck.position:
            end = min(deck.position, (self._heard // _FADE_SAMPLES + 1) * _FADE_SAMPLES)
            parts.append(self._heard + schmitt_trigger(amplified(deck, self._heard, end), _THRESHOLD, self.high))
            self.high ^= len(parts[-1]) % 2 == 1
            self._heard = end
        self.edges = np.concatenate(parts)
        pulses = np.diff(self.edges, prepend=self._last_edge) * _STATES_A_SAMPLE
        self._last_edge = int(self.edges[-1]) if len(self.edges) else self._last_edge
        quiet = jumped or not deck.playing or deck.position - self._last_edge > _GAP
        found = self.decoder.feed(pulses, last=quiet) if len(pulses) or quiet != self._quiet else []
        self._quiet = quiet
        if jumped:
            self.restart()
        return found

    def level_at(self, places: NDArray[np.intp]) -> NDArray[np.intp]:
        """Return the trigger's output at these places, which the last call took in."""
        return (len(self.edges) - np.searchsorted(self.edges, places, "right") + self.high) & 1

    def wind_back_to(self, record: Record) -> None:
        """After a fast load, put the tape where the machine really stopped reading."""
        self.deck.seek(min(round(record.end / _STATES_A_SAMPLE) + TICK // 4, self.deck.position))
