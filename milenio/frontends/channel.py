"""What a front end must have for sound to be played through it."""

from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

CHANNELS = 3
"""For the sound chip, for the deck or the drive, and for the music."""


class Channel(Protocol):
    """It plays one whole sound at a time."""

    def play(self, samples: "NDArray[np.int16]", loop: bool = False) -> None:
        """Play these samples in place of whatever is playing. A loop's end joins its start with no gap."""

    def stop(self) -> None: ...

    def pause(self, paused: bool) -> None:
        """Hold the sound where it is, or let it go on."""

    def set_volume(self, volume: float) -> None:
        """Set the volume, from 0 to 1. It applies at once to the sound that is playing."""
