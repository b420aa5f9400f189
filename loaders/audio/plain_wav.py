"""The commonest recordings, read directly: loading libsndfile takes as long as reading minutes of one."""

import os
from struct import unpack_from
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

_HEAD = 4096
"""Bytes within which the samples must start."""
_PCM, _TYPES = 1, {8: ("PCM_U8", "u1"), 16: ("PCM_16", "<i2")}


class Stream(Protocol):
    def seek(self, offset: int, whence: int = ...) -> None: ...
    def tell(self) -> int: ...
    def read(self, size: int) -> bytes: ...


class PlainWav:
    """A WAV of 8 or 16 bits, with a `SoundFile`'s attributes."""

    format = "WAV"

    def __init__(self, stream: Stream, rate: int, channels: int, bits: int, start: int, length: int) -> None:
        self.samplerate, self.channels, (self.subtype, self._type) = rate, channels, _TYPES[bits]
        self._stream, self._start, self._width = stream, start, channels * bits // 8
        stream.seek(0, os.SEEK_END)
        self.frames = min(length, stream.tell() - start) // self._width
        self.seek(0)

    @classmethod
    def open(cls, stream: Stream) -> Self | None:
        """None for any other file, and for one with anything odd in its header."""
        head, at, layout = stream.read(_HEAD), 12, None
        stream.seek(0)
        while head[:4] + head[8:12] == b"RIFFWAVE" and at + 24 <= len(head):
            name, length = unpack_from("<4sI", head, at)
            if name == b"fmt " and length >= 16:
                layout = unpack_from("<HHI4xHH", head, at + 8)
            elif name == b"data" and layout:
                tag, channels, rate, width, bits = layout
                is_plain = tag == _PCM and bits in _TYPES and 0 < width == channels * bits // 8
                return cls(stream, rate, channels, bits, at + 8, length) if is_plain else None
            at += 8 + length + length % 2
        return None

    def seek(self, frame: int) -> None:
        self._stream.seek(self._start + frame * self._width)

    def read(self, frames: int) -> NDArray[np.float32]:
        """Frames by channels, from -1 to 1."""
        raw = self._stream.read(frames * self._width)
        wave = np.frombuffer(raw, self._type, len(raw) // self._width * self.channels).astype(np.float32)
        if self.subtype == "PCM_U8":
            wave -= 128
        wave *= 1 / 128 if self.subtype == "PCM_U8" else 1 / 32768
        return wave.reshape(-1, self.channels)
