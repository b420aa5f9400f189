"""Tunes as samples, the way each machine's sound chip would make them."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from milenio.assets.model import HOLD, LOWEST_NOTE, NOISE, Tune

if TYPE_CHECKING:
    from numpy.typing import NDArray

RATE = 44_100
_TICK = RATE // 50
LOUDEST, SUSTAIN, NOISE_PERIOD = 14, 9, 12
"""A note starts at the AY's volume 14, less 1 for each lower voice, and fades by 1 every other tick to 9."""
MUSIC_LOUDEST, MUSIC_FADE, MUSIC_FADE_TICKS = 12, 4, 4
"""The music starts 6 dB under the effects. Its notes lose 1 every 4 ticks, 4 times, so that they sound plucked."""
_CHUNK = 150
"""Ticks that are made at a time: few enough to make between two frames."""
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

    def ticks(self, steps: bytes, length: int, voice: int) -> list[tuple[int, int]]:
        """Return the note and the volume during each tick of one of an effect's voices."""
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

    def _waves(self, voices: Sequence["NDArray[np.int64]"]) -> Iterator["NDArray[np.int16]"]:
        """Yield the samples, a chunk at a time, of voices that give a note and a volume for each tick."""
        ramp = np.arange(_TICK, dtype=np.uint32)
        pitches = np.array([self.clock / max(self.period(n), 1) if n >= LOWEST_NOTE else 0 for n in range(256)])
        # The phase is a 32-bit counter that wraps once a cycle, so its top bit is the square wave.
        rates = [(pitches[voice[:, :1]] / RATE % 1 * 2**32).astype(np.uint32) for voice in voices]
        ends = [np.cumsum(rate * np.uint32(_TICK), axis=0, dtype=np.uint32) for rate in rates]
        for at in range(0, len(voices[0]), _CHUNK):
            part = slice(at, at + _CHUNK)
            mix = np.zeros((len(voices[0][part]), _TICK), np.float32)
            for voice, rate, end in zip(voices, rates, ends, strict=True):
                notes, volumes = voice[part].T
                phases = end[part] + rate[part] * (ramp - np.uint32(_TICK))
                noisy = np.flatnonzero(notes == NOISE)
                samples = (at + noisy[:, np.newaxis]) * _TICK + ramp
                held = (samples * (self.clock / NOISE_PERIOD / RATE)).astype(np.uint32)
                phases[noisy] = (held * held ^ held << 7) * np.uint32(0x9E3779B1)
                mix += ((phases >> 31).astype(np.float32) - 0.5) * _LEVELS[volumes][:, np.newaxis]
            yield (mix.ravel() * 12_000).astype(np.int16)

    def play(self, tune: Tune) -> "NDArray[np.int16]":
        """Return an effect's samples."""
        voices = enumerate(tune.voices[: self.voices])
        return np.concatenate([*self._waves([np.array(self.ticks(steps, tune.ticks, n)) for n, steps in voices])])

    def music(self, tune: Tune) -> Iterator["NDArray[np.int16]"]:
        """Yield the samples of music for under the effects, in chunks.
        A beeper has no voice to spare, and gives none."""
        if self.voices > 1:
            voices = enumerate(tune.voices[: self.voices])
            yield from self._waves([np.array(music_ticks(steps, tune.ticks, n)) for n, steps in voices])


def music_ticks(steps: bytes, length: int, voice: int) -> list[tuple[int, int]]:
    """Return the note and the volume during each tick of one of the music's voices."""
    ticks, note, volume, age = [], 0, 0, 0
    for step in steps:
        if step != HOLD:
            note, volume, age = step, MUSIC_LOUDEST - voice if step >= NOISE else 0, 0
        for _ in range(length):
            ticks.append((note, max(volume - min(age // MUSIC_FADE_TICKS, MUSIC_FADE), 0)))
            age += 1
    return ticks


def ay(clock: int) -> Chip:
    """Return the AY-3-8910 and 8912: three square waves."""
    return Chip(3, clock / 16, fades=True)


BEEPER = Chip(1, 3_500_000 / 2 / 26, fades=False)
"""One bit, which the Z80 flips after a period of 26-state loops."""
