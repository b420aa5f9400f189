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
_GAINS = (0.21, 0.24, 0.28, 0.33, 0.5, 0.72, 1.0, 1.3, 1.7, 2.6, 3.2)
_HISSES = (0.01, 0.01, 0.01, 0.01, 0.015, 0.02, 0.03, 0.04, 0.06, 0.55, 0.8)
_SMOOTHING = (16, 15, 13, 10, 7, 5, 4, 3, 2, 1, 1)
"""By tone: how many samples are averaged."""
_DIP, _WAVER = 0.35, 1 << 16
"""How far the tape's level wavers, and in how many samples it does so once."""
_TICKS_A_SAMPLE = CLOCK / RATE
_GAP = 2 * TICK


@cache
def _wear() -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The wavering and the hiss. Both hang on the place on the tape, so a load is repeatable."""
    places = np.arange(_WAVER, dtype=np.uint32)
    scrambled = (places * places ^ places << 9) * np.uint32(0x9E3779B1)
    hiss = ((scrambled >> 24) + (scrambled >> 16 & 255) + (scrambled >> 8 & 255) - 382.5) / 128
    return (1 + _DIP * np.sin(places * (2 * np.pi / _WAVER))).astype(np.float32), hiss.astype(np.float32)


def amplified(deck: Deck, start: int, end: int) -> NDArray[np.float32]:
    """What comes out of the deck's socket, for a stretch that does not cross a multiple of `_WAVER`."""
    width, (waver, hiss) = _SMOOTHING[deck.tone], _wear()
    lead = min(width - 1, start)
    levels = (
        np.pad(deck.levels(start - lead, end), (width - 1 - lead, 0))
        if lead < width - 1
        else deck.levels(start - lead, end)
    )
    sums = sum((levels[shift : shift + end - start] for shift in range(1, width)), levels[: end - start])
    here, gain = slice(start % _WAVER, start % _WAVER + end - start), _GAINS[deck.volume]
    wave = (sums.astype(np.float32) * np.float32(2 * gain / width) - np.float32(gain)) * waver[here]
    return wave + hiss[here] * np.float32(_HISSES[deck.volume])


class Ear:
    def __init__(self, deck: Deck, machine: Machine) -> None:
        self.deck, self._machine = deck, machine
        self.restart()

    def restart(self) -> None:
        """Forget all that was heard, and listen from where the tape is now."""
        self._heard = self._last_edge = self.deck.position
        self._jumps, self.high = self.deck.jumps, False
        self.decoder = Decoder(self._machine, start=self._heard * _TICKS_A_SAMPLE)
        self._quiet = True
        self.edges: NDArray[np.intp] = np.empty(0, np.intp)
        """Those of the last call, as places on the tape."""

    def listen(self) -> list[Record]:
        """Take in what the deck has played since the last call. A break in the signal ends any record."""
        deck, parts = self.deck, [np.empty(0, np.intp)]
        jumped = deck.jumps != self._jumps
        while not jumped and self._heard < deck.position:
            end = min(deck.position, (self._heard // _WAVER + 1) * _WAVER)
            parts.append(self._heard + schmitt_trigger(amplified(deck, self._heard, end), _THRESHOLD, self.high))
            self.high ^= len(parts[-1]) % 2 == 1
            self._heard = end
        self.edges = np.concatenate(parts)
        pulses = np.diff(self.edges, prepend=self._last_edge) * _TICKS_A_SAMPLE
        self._last_edge = int(self.edges[-1]) if len(self.edges) else self._last_edge
        quiet = jumped or not deck.playing or deck.position - self._last_edge > _GAP
        found = self.decoder.feed(pulses, last=quiet) if len(pulses) or quiet != self._quiet else []
        self._quiet = quiet
        if jumped:
            self.restart()
        return found

    def level_at(self, places: NDArray[np.intp]) -> NDArray[np.intp]:
        """The trigger's output at these places, which the last call took in."""
        return (len(self.edges) - np.searchsorted(self.edges, places, "right") + self.high) & 1

    def wind_back_to(self, record: Record) -> None:
        """After listening in long strides, put the tape where the machine really stopped reading."""
        self.deck.seek(min(round(record.end / _TICKS_A_SAMPLE) + TICK // 4, self.deck.position))
