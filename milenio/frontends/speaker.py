"""Sound through pygame's mixer. With no sound device, the game is silent and otherwise the same."""

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
import pygame

from loaders.audio.hush import hushed
from milenio.assets.model import Tune
from milenio.machines.sound import RATE, Chip
from milenio.stage import Stage

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from milenio.frontends.tape_line import TapeLine

_TAPE_LOUDNESS = 0.03
"""For each step of the deck's volume. A square wave at full scale would be painful."""


class _Channel:
    def __init__(self, number: int) -> None:
        self.channel = pygame.mixer.Channel(number)
        self.stop = self.channel.stop
        self.volume = 1.0

    def _sound(self, samples: "NDArray[np.int16]") -> pygame.mixer.Sound:
        sound = pygame.mixer.Sound(buffer=samples.tobytes())
        sound.set_volume(self.volume)
        return sound

    def play(self, samples: "NDArray[np.int16]") -> None:
        self.channel.play(self._sound(samples))

    def queue(self, samples: "NDArray[np.int16]") -> None:
        self.channel.queue(self._sound(samples))

    def has_queued(self) -> bool:
        return self.channel.get_queue() is not None


@lru_cache(maxsize=64)
def _samples(chip: Chip, tune: Tune) -> "NDArray[np.int16]":
    return chip.play(tune)


class Speaker:
    def __init__(self) -> None:
        try:
            with hushed():
                pygame.mixer.init(RATE, -16, 1, 512, allowedchanges=0)
            self._channels = [_Channel(number) for number in range(2)]
        except (pygame.error, NotImplementedError):
            self._channels = []
        self._tape: TapeLine | None = None
        self._drive_steps = 0

    def prepare(self, stage: Stage) -> None:
        """Make the tunes before play, so that none holds up a frame the first time that it is heard."""
        if self._channels and stage.computer:
            for tune in stage.assets.tunes.values():
                _samples(stage.computer.chip, tune)

    def _device(self, stage: Stage, channel: _Channel) -> None:
        from milenio.boot.deck import Deck
        from milenio.boot.drive import Drive, noise
        from milenio.frontends.tape_line import TapeLine

        device, audible = stage.device, not (stage.settings.mute or stage.hurry)
        self._tape = self._tape or TapeLine(channel)
        channel.volume = _TAPE_LOUDNESS * (1 + device.volume) if isinstance(device, Deck) else 1
        self._tape.follow(device if isinstance(device, Deck) and audible else None)
        if isinstance(device, Drive) and device.busy and audible:
            if device.steps != self._drive_steps:
                self._drive_steps = device.steps
                channel.play(noise(step=device.track > 0))
        elif self._drive_steps:
            self._drive_steps = 0
            channel.stop()

    def update(self, stage: Stage) -> None:
        cues = list(stage.sounds)
        stage.sounds.clear()
        if not self._channels:
            return
        chip, machinery = self._channels
        if stage.settings.mute or (cues and cues[-1] is None):
            chip.stop()
        elif cues and cues[-1] and stage.computer:
            chip.play(_samples(stage.computer.chip, cues[-1]))
        if stage.device or self._tape:
            self._device(stage, machinery)
