"""Tunes as samples, the way each machine's sound chip would make them."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from milenio.assets.model import HOLD, LOWEST_NOTE, NOISE, Tune

if TYPE_CHECKING:
    from numpy.typing import NDArray

RATE = 44_100
_TICK = RATE // 50
LOUDEST, SUSTAIN, NOISE_PERIOD = 14, 9, 12
"""A note starts at the AY's volume 14, less 1 for each lower voice, and fades by 1 every other tick to 9."""
_LEVELS = np.array([0, *(2 ** ((volume - 15) / 2) for volume in range(1, 16))], np.float32)


class Chip(NamedTuple):
    voices: int
    clock: float
    """A note's pitch is this over a whole number, its period."""
    fades: bool

    def period(self, note: int) -> int:
        """The Z80 game keeps the periods of the lowest octave and halves them, so this does too."""
        octave, step = divmod(note - LOWEST_NOTE, 12)
        return round(self.clock / (440 * 2 ** ((LOWEST_NOTE + step - 69) / 12))) >> octave

    def _ticks(self, steps: bytes, length: int, voice: int) -> list[tuple[int, int]]:
        """The note and the volume during each tick."""
        ticks, note, volume = [], 0, 0
        for step in steps:
            if step != HOLD:
                note, volume = step, LOUDEST - voice if step >= NOISE else 0
            for tick in range(length):
                # The beeper has no volume, so it parts two notes by a tick of silence.
                ticks.append(
                    (note, volume if self.fades else 13 * (volume > 0 and not (step and tick == 0 and length > 3)))
                )
                if note == NOISE:
                    volume = max(volume - 2, 0)
                elif volume > SUSTAIN:
                    volume -= tick & 1
        return ticks

    def play(self, tune: Tune) -> "NDArray[np.int16]":
        mix = np.zeros((len(tune.voices[0]) * tune.ticks, _TICK), np.float32)
        ramp = np.arange(_TICK, dtype=np.uint32)
        for voice, steps in enumerate(tune.voices[: self.voices]):
            notes, volumes = np.array(self._ticks(steps, tune.ticks, voice)).T
            pitches = [self.clock / max(self.period(note), 1) if note >= LOWEST_NOTE else 0 for note in notes.tolist()]
            # The phase is a 32-bit counter that wraps once a cycle, so its top bit is the square wave.
            rates = (np.array(pitches) / RATE % 1 * 2**32).astype(np.uint32)[:, np.newaxis]
            phases = np.cumsum(rates * np.uint32(_TICK), axis=0, dtype=np.uint32) + rates * (ramp - np.uint32(_TICK))
            noisy = np.flatnonzero(notes == NOISE)
            held = ((noisy[:, np.newaxis] * _TICK + ramp) * (self.clock / NOISE_PERIOD / RATE)).astype(np.uint32)
            phases[noisy] = (held * held ^ held << 7) * np.uint32(0x9E3779B1)
            mix += ((phases >> 31).astype(np.float32) - 0.5) * _LEVELS[volumes][:, np.newaxis]
        return (mix.ravel() * 12_000).astype(np.int16)


def ay(clock: int) -> Chip:
    """The AY-3-8910 and 8912: three square waves."""
    return Chip(3, clock / 16, fades=True)


BEEPER = Chip(1, 3_500_000 / 2 / 26, fades=False)
"""One bit, which the Z80 flips after a period of 26-state loops."""
