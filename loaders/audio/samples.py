"""Samples that lie one after another in a file, as in a WAV."""

from typing import IO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from loaders.messages import Message, Place, clock_time, damage
from loaders.sentences import Text

Wave = NDArray[np.float32]
_LOUDEST = 1e9
"""Floating-point samples are kept within this, so that their squares can be summed."""
LENGTH_SLACK = 0.25
"""An encoder pads a recording by less than this many seconds."""


def cut_short(seconds: float, stated: float) -> Message | None:
    """Return the fault of audio that ends before its file says that it does, or None if it does not."""
    cause = Text("some audio cannot be decoded: it ends there, and should last until {end}", end=clock_time(stated))
    return damage(cause, Place(seconds=seconds)) if seconds < stated - LENGTH_SLACK else None


class Samples(NamedTuple):
    """Where in a stream some audio lies, and in what form."""

    stream: IO[bytes]
    start: int
    frames: int
    rate: int
    channels: int
    width: int
    """The number of bytes in one sample."""
    is_float: bool = False
    format: str = "wav"
    """The format of the user's file, which may have been decoded into this stream."""
    fault: Message | None = None

    def read(self, first: int, count: int) -> Wave:
        """Return frames by channels, from -1 to 1. There are fewer than `count` if the file ends."""
        size = self.width * self.channels
        self.stream.seek(self.start + first * size)
        raw = self.stream.read(count * size)
        values = len(raw) // size * self.channels
        if self.is_float:
            wave = np.frombuffer(raw, f"<f{self.width}", values)
            floats = wave.astype(np.float32) if self.width == 2 else wave.clip(-_LOUDEST, _LOUDEST).astype(np.float32)
            return np.nan_to_num(floats, copy=False).reshape(-1, self.channels)
        if self.width == 1:
            whole = np.frombuffer(raw, np.uint8, values).astype(np.int16) - 128
        elif self.width == 3:  # Each is read with the byte before it, which is then shifted out.
            whole = np.ndarray(values, "<i4", b"\0" + raw, strides=3) >> 8
        else:
            whole = np.frombuffer(raw, f"<i{self.width}", values)
        scaled: Wave = np.multiply(whole, np.float32(2.0 ** (1 - 8 * self.width)), dtype=np.float32)
        return scaled.reshape(-1, self.channels)
