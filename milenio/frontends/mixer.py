"""pygame's mixer, used in the one way that is safe: a channel plays one whole sound, and never has one queued.

When a sound ends or is cut short, pygame starts the queued one and drops its references from inside SDL's callback.
With a queue, that frees a sound that is still playing. So nothing is queued, and each channel keeps its own reference
until SDL has let go.
"""

import os
import sys
from typing import TYPE_CHECKING

import pygame

from loaders.host import muted_stderr
from milenio.frontends.channel import CHANNELS, Channel
from milenio.machines.sound import RATE

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_BUFFER_SAMPLES = 512
"""12 ms, so that a key's click is heard with the key."""


class MixerChannel:
    def __init__(self, number: int) -> None:
        self._channel = pygame.mixer.Channel(number)
        self._sound: pygame.mixer.Sound | None = None
        self._volume = 1.0

    def play(self, samples: "NDArray[np.int16]", loop: bool = False) -> None:
        sound = pygame.mixer.Sound(buffer=samples.data)
        sound.set_volume(self._volume)
        self._channel.play(sound, loops=-loop)
        self._sound = sound

    def stop(self) -> None:
        if self._sound:
            self._channel.stop()
            self._sound = None

    def pause(self, paused: bool) -> None:
        if self._sound:
            (self._channel.pause if paused else self._channel.unpause)()

    def set_volume(self, volume: float) -> None:
        self._volume = volume
        if self._sound:
            self._sound.set_volume(volume)


def _has_no_card() -> bool:
    """Return whether Windows says that there is none.

    SDL takes 8 s to find that out, and freezes the window meanwhile.
    """
    if sys.platform == "win32" and not os.environ.get("SDL_AUDIODRIVER"):
        import ctypes

        return not ctypes.windll.winmm.waveOutGetNumDevs()
    return False


def open_channels() -> list[Channel]:
    """Return the game's channels on the sound device, or none if there is no device."""
    if _has_no_card():
        return []
    try:
        with muted_stderr():
            pygame.mixer.init(RATE, -16, 1, _BUFFER_SAMPLES, allowedchanges=0)
    except (pygame.error, NotImplementedError):
        return []
    return [MixerChannel(number) for number in range(CHANNELS)]
