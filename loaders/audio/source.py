"""A recording in any form that soundfile reads, a stretch at a time."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from loaders import limits
from loaders.audio.interrupts import InterruptShield
from loaders.errors import FormatError, LoaderError
from loaders.host.stderr import muted_stderr

Wave = NDArray[np.float32]
Progress = Callable[[float, float], None]
"""Told now and then how many seconds of tape are done, and of how many."""
_SIGNATURES = b"RIFF", b"RIFX", b"RF64", b"riff", b"FORM", b"fLaC", b"OggS", b"ID3", b"Creative V"
_RATES, _MOST_CHANNELS = range(8000, 384_001), 8
_MOST_CHUNKS = 64
"""Of a WAV, before its samples."""
_CHUNK_NAME = re.compile(rb"[ -~]{4}")


def is_audio(head: bytes) -> bool:
    """Whether a file that starts with these bytes is in a format of audio."""
    is_mpeg_frame = len(head) > 2 and head[0] == 0xFF and head[1] & 0xE6 == 0xE2 and head[2] < 0xF0
    return is_mpeg_frame or head.startswith(_SIGNATURES)


class _Feed:
    """The stream as libsndfile reads it, with `patches` laid over it. A callback cannot raise, so `check` does."""

    def __init__(self, stream: BinaryIO, patches: dict[int, int]) -> None:
        self.stream, self.tell = stream, stream.tell
        self.bytes = {
            at + n: byte for at, value in patches.items() for n, byte in enumerate(value.to_bytes(4, "little"))
        }
        self.failure: Exception | None = None

    def seek(self, offset: int, whence: int = 0) -> None:
        with suppress(OSError, ValueError, OverflowError):  # A bad header points anywhere; `tell` shows that it failed.
            self.stream.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        try:
            start, data = self.stream.tell(), self.stream.read(len(buffer))
        except (OSError, ValueError) as error:
            self.failure = error
            return 0
        buffer[: len(data)] = data
        for at, byte in self.bytes.items():
            if 0 <= at - start < len(data):
                buffer[at - start : at - start + 1] = bytes([byte])
        return len(data)

    def check(self) -> None:
        if self.failure:
            raise self.failure


def _true_lengths(stream: BinaryIO) -> dict[int, int]:
    """The right values of a WAV's two lengths, by offset, if they are wrong.

    A recorder that was stopped short, or wrote to a pipe, leaves the length of the samples at 0 or too small.
    """
    size, at = stream.seek(0, os.SEEK_END), 12
    stream.seek(0)
    for _ in range(_MOST_CHUNKS * stream.read(4).startswith(b"RIFF")):
        stream.seek(at)
        name, length = stream.read(4), int.from_bytes(stream.read(4), "little")
        at += 8 + length + length % 2
        if name == b"data":
            start = stream.tell()
            stream.seek(min(at - length % 2, size))
            after = stream.read(9)
            follows = _CHUNK_NAME.match(after.lstrip(b"\0")) and (
                after.lstrip(b"\0")[:3] in (b"TAG", b"ID3")
                or int.from_bytes(after.lstrip(b"\0")[4:8], "little") <= size - at
            )
            if size - at > 8 and not follows and size < 1 << 32:
                return {4: size - 8, start - 4: size - start}
            break
    return {}


class Source:
    def __init__(self, file: Any, feed: _Feed, shield: InterruptShield) -> None:
        self._file, self._feed, self._shield = file, feed, shield
        self.format: str = {"WAVEX": "wav"}.get(file.format, file.format.lower())
        self.rate: int = file.samplerate
        self.channels: int = file.channels
        self.frames: int = file.frames
        """What the file claims, until its real end is met."""
        self.fault = ""
        self._held: Wave = np.empty((0, self.channels), np.float32)
        self._next = 0

    def _take(self, start: int, count: int) -> Wave:
        import soundfile

        parts: list[Wave] = []
        self._next, was = start, self._next

        def read() -> None:
            nonlocal count
            if start != was:
                self._file.seek(start)
            while count > 0 and len(part := self._file.read(min(count, 1 << 15), "float32", always_2d=True)):
                parts.append(part)
                self._next, count = self._next + len(part), count - len(part)

        try:
            with muted_stderr() if self.format == "mp3" else nullcontext():
                self._shield.run(read)
        except soundfile.SoundFileError as error:
            self.fault = (
                f"at {self._next / self.rate:.1f} s: the audio cannot be read on: {str(error).rpartition(': ')[2]}"
            )
        self._feed.check()
        if count > 0:
            self.frames = min(self.frames, self._next)
            self._next = -1
        taken: Wave = np.concatenate([self._held[:0], *parts])
        return np.nan_to_num(taken.clip(-1e9, 1e9)) if self._file.subtype in ("FLOAT", "DOUBLE") else taken

    def read(self, start: int, end: int) -> Wave:
        """Frames by channels. Beyond either end, the nearest frame goes on. Reading forwards never seeks."""
        first = min(max(start, 0), self.frames)
        held = (
            self._held[len(self._held) - (self._next - first) :]
            if 0 <= self._next - first <= len(self._held)
            else self._held[:0]
        )
        wanted = min(end, self.frames) - first - len(held)
        if wanted > 0:
            self._held = held = np.concatenate([held, self._take(first + len(held), wanted)])
        inside = held[: max(end - first, 0)]
        if len(inside) == end - start:
            return inside
        if not len(inside):
            return np.zeros((end - start, self.channels), np.float32)
        return np.pad(inside, ((first - start, end - first - len(inside)), (0, 0)), "edge")


@contextmanager
def open_source(stream: BinaryIO) -> Iterator[Source]:
    try:
        import soundfile
    except OSError as error:
        raise LoaderError("reading a recording needs libsndfile, which is not installed") from error
    stream.flush()
    # Never by descriptor: on Windows, libsndfile closes the handle behind one and leaves the descriptor itself open.
    feed, shield = _Feed(stream, _true_lengths(stream)), InterruptShield()
    stream.seek(0)
    with ExitStack() as stack:
        try:
            with muted_stderr():
                source = Source(
                    stack.enter_context(shield.holding(lambda: soundfile.SoundFile(feed, "r"))), feed, shield
                )
        except soundfile.SoundFileError as error:
            feed.check()
            raise FormatError(
                f"its audio header, at offset 0, cannot be read: {str(error).rpartition(': ')[2]}"
            ) from error
        if source.rate not in _RATES or source.channels > _MOST_CHANNELS:
            raise FormatError(f"{source.channels} channels at {source.rate} Hz are no recording of a tape")
        if source.frames < 1 << 62:  # Which stands for a length that is not known.
            limits.check(source.frames / source.rate, limits.LONGEST_TAPE, "seconds of playing time")
        source.frames = min(source.frames, limits.LONGEST_TAPE * source.rate)
        yield source
