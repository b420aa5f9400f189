"""Sound through pygame's mixer. With no sound device, the game is silent and otherwise the same."""

import time
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from milenio.assets.model import Tune
from milenio.frontends.mixer import Channel, open_channels
from milenio.machines.sound import Chip
from milenio.stage import Stage

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from milenio.frontends.tape_sound import TapeSound

_TAPE_LOUDNESS = 0.03
"""For each step of the deck's volume. A square wave at full scale would be painful."""


@lru_cache(maxsize=64)
def _samples(chip: Chip, tune: Tune) -> "NDArray[np.int16]":
    return chip.play(tune)


class Speaker:
    def __init__(self) -> None:
        self._channels = open_channels(2)
        self._tape: TapeSound | None = None
        self._drive_steps = 0

    def close(self) -> None:
        """Call before pygame quits, which frees the channels while a sound may still be ending."""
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
        channel.set_volume(_TAPE_LOUDNESS * (1 + device.volume) if isinstance(device, Deck) else 1)
        self._tape.follow(device if isinstance(device, Deck) and audible else None, time.monotonic())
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
