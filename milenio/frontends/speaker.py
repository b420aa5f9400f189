"""The stage's sounds, on a front end's channels. With none, the game is silent and otherwise the same."""

import time
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from milenio.assets.model import Tune
from milenio.frontends.channel import Channel
from milenio.machines.sound import Chip
from milenio.stage import Stage
from milenio.storage.settings import LOUDEST

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from milenio.frontends.tape_sound import TapeSound

_TAPE_LOUDNESS = 0.03
"""For each step of the deck's volume."""


@lru_cache(maxsize=64)
def _samples(chip: Chip, tune: Tune) -> "NDArray[np.int16]":
    return chip.play(tune)


class Speaker:
    def __init__(self, channels: Sequence[Channel]) -> None:
        self._channels = channels
        self._tape: TapeSound | None = None
        self._drive_steps = 0
        self._music: tuple[Chip, Tune] | None = None
        self._making: Iterator[NDArray[np.int16]] | None = None
        """The music is made a chunk a frame, since all of it would hold up many frames."""
        self._made: list[NDArray[np.int16]] = []

    def close(self) -> None:
        """Stop every sound. Call this before pygame quits, which frees the channels while one may still be ending."""
        for channel in self._channels:
            channel.stop()

    def prepare(self, stage: Stage) -> None:
        """Make the tunes before play, so that none holds up a frame the first time that it is heard."""
        if self._channels and stage.computer:
            for tune in stage.assets.tunes.values():
                _samples(stage.computer.chip, tune)

    def _device(self, stage: Stage, channel: Channel) -> None:
        from milenio.boot.deck import Deck
        from milenio.boot.drive import Drive, noise
        from milenio.frontends.tape_sound import TapeSound

        device, audible = stage.device, not (stage.settings.mute or stage.fast_load.on)
        self._tape = self._tape or TapeSound(channel)
        loudness = _TAPE_LOUDNESS * (1 + device.volume) if isinstance(device, Deck) else 1
        channel.set_volume(loudness * stage.settings.sound_volume / LOUDEST)
        self._tape.follow(device if isinstance(device, Deck) and audible else None, time.monotonic())
        if isinstance(device, Drive) and device.busy and audible:
            if device.steps != self._drive_steps:
                self._drive_steps = device.steps
                channel.play(noise(step=device.track > 0))
        elif self._drive_steps:
            self._drive_steps = 0
            channel.stop()

    def _follow_music(self, stage: Stage, channel: Channel) -> None:
        music = (stage.computer.chip, stage.music) if stage.computer and stage.music else None
        if music != self._music:
            channel.stop()
            self._music, self._making, self._made = music, music[0].music(music[1]) if music else None, []
        volume = 0 if stage.settings.mute else stage.settings.music_volume / LOUDEST
        channel.set_volume(volume)
        if self._making and (chunk := next(self._making, None)) is not None:
            self._made.append(chunk)
        elif self._made:
            channel.play(np.concatenate(self._made), loop=True)
            self._made = []
        channel.pause(not volume)

    def update(self, stage: Stage) -> None:
        cues = list(stage.sounds)
        stage.sounds.clear()
        if not self._channels:
            return
        chip, machinery, music = self._channels
        self._follow_music(stage, music)
        chip.set_volume(stage.settings.sound_volume / LOUDEST)
        if stage.settings.mute or (cues and cues[-1] is None):
            chip.stop()
        elif cues and cues[-1] and stage.computer:
            chip.play(_samples(stage.computer.chip, cues[-1]))
        if stage.device or self._tape:
            self._device(stage, machinery)
