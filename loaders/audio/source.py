"""A recording in any form that soundfile reads, a stretch at a time."""

import os
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from itertools import accumulate
from typing import IO, Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from loaders import limits
from loaders.audio.containers import Piece, mended
from loaders.audio.excerpt import WHOLE, Excerpt
from loaders.audio.excerpt import Progress as Progress
from loaders.audio.interrupts import InterruptShield
from loaders.audio.plain_wav import PlainWav
from loaders.common.report import clock_time
from loaders.errors import FormatError, LoaderError, OptionError
from loaders.host.stderr import muted_stderr
from loaders.host.storage import storage_errors

Wave = NDArray[np.float32]
_RATES, _MOST_CHANNELS = range(8000, 384_001), 8
_WIDTHS = {
    "PCM_S8": 1,
    "PCM_U8": 1,
    "ULAW": 1,
    "ALAW": 1,
    "PCM_16": 2,
    "PCM_24": 3,
    "PCM_32": 4,
    "FLOAT": 4,
    "DOUBLE": 8,
}
"""The bytes of each kind of sample that needs none of those before it. Only among these is a seek exact."""
_STEP = 1 << 15
"""Frames asked for at once. If the decoder fails, they are all lost."""
_SPOOL_STEP = 1 << 19
_MOST_UNREAD = 1 << 16
"""Bytes that may follow the last frame of an MP3 without being a tag."""


class _Feed:
    """Pieces of a stream, as the one file that libsndfile reads. A callback cannot raise, so `check` does."""

    def __init__(self, stream: BinaryIO, pieces: list[Piece]) -> None:
        self._stream, self._pieces, self._at = stream, pieces, 0
        self._ends = list(accumulate(piece.size for piece in pieces))
        self.size = self._ends[-1]
        self.failure: Exception | None = None

    def tell(self) -> int:
        return self._at

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> None:
        at = offset + (0, self._at, self.size)[whence]
        self._at = at if 0 <= at < 1 << 62 else self._at  # A bad header points anywhere; `tell` shows that it failed.

    def read(self, wanted: int) -> bytes:
        parts = []
        while wanted > 0 and self._at < self.size:
            index = bisect_right(self._ends, self._at)
            (size, origin), left = self._pieces[index], self._ends[index] - self._at
            count = min(wanted, left)
            if isinstance(origin, bytes):
                data = origin * count if len(origin) == 1 else origin[size - left :][:count]
            else:
                try:
                    self._stream.seek(origin + size - left)
                    data = self._stream.read(count)
                except (OSError, ValueError) as error:
                    self.failure, data = error, b""
            if not data:
                break
            parts.append(data)
            wanted, self._at = wanted - len(data), self._at + len(data)
        return b"".join(parts)

    def readinto(self, buffer: Any) -> int:
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def check(self) -> None:
        if self.failure:
            raise self.failure


class Source:
    def __init__(self, file: Any, feed: _Feed, shield: InterruptShield, format: str, channel: int | None) -> None:
        self._file, self._feed, self._shield = file, feed, shield
        self._columns = slice(channel - 1, channel) if channel else slice(None)
        self.format: str = format or file.format.lower()
        self.rate: int = file.samplerate
        self.channels: int = 1 if channel else file.channels
        self.first = 0
        """The first frame to be heard. Until then the level stands still, so times are those of the whole recording."""
        self.frames: int = file.frames
        """Where the excerpt ends: at most what the file claims, until its real end is met."""
        self.fault = ""
        self._held: Wave = np.empty((0, self.channels), np.float32)
        self._next = self._skipped = 0
        self._spool: IO[bytes] | None = None

    def _decode(self, start: int, count: int) -> Wave:
        if isinstance(self._file, PlainWav):
            self._file.seek(start + self._skipped)
            wave = self._file.read(count)[:, self._columns]
            self._feed.check()
            self._next = start + len(wave)
            self.frames = self.frames if len(wave) == count else self._next
            return wave
        import soundfile

        parts: list[Wave] = []
        self._next, was = start, self._next
        # libsndfile hands 16-bit samples over in one call, and converts any others a few thousand at a time.
        is_short = self._file.subtype == "PCM_16" and self.format == "wav"
        kind, step = ("int16", count) if is_short else ("float32", _STEP)

        def read() -> None:
            nonlocal count
            if start != was:
                self._file.seek(start + self._skipped)
            while count > 0 and len(part := self._file.read(min(count, step), kind, always_2d=True)):
                parts.append(part[:, self._columns])
                self._next, count = self._next + len(part), count - len(part)

        try:
            with muted_stderr() if self.format == "mp3" else nullcontext():
                self._shield.run(read)
        except soundfile.SoundFileError as error:
            time = (self._next + self._skipped) / self.rate
            self.fault = f"at {time:.1f} s: the audio cannot be read on: {str(error).rpartition(': ')[2]}"
        self._feed.check()
        if count > 0:
            self.frames = min(self.frames, self._next)
            self._next = -1
        if is_short and len(parts) == 1:
            return np.multiply(parts[0], np.float32(2**-15), dtype=np.float32)
        taken: Wave = np.concatenate([self._held[:0], *parts]) * np.float32(2**-15 if is_short else 1)
        return np.nan_to_num(taken.clip(-1e9, 1e9)) if self._file.subtype in ("FLOAT", "DOUBLE") else taken

    def spool(self, file: IO[bytes]) -> None:
        """Decode the excerpt into `file`, once and in order, and read from there from now on."""
        at = 0
        while at < self.frames:
            wave = self._decode(at, min(_SPOOL_STEP, self.frames - at))
            with storage_errors("a temporary file for the decoded audio", "write"):
                file.write(wave[max(self.first - at, 0) :].clip(-1e4, 1e4).astype(np.float16).tobytes())
            at += len(wave)
        is_cut = self.format == "mp3" and at == self._file.frames and self._feed.size - self._feed.tell() > _MOST_UNREAD
        if is_cut and b"APETAGEX" not in self._feed.read(_MOST_UNREAD):
            self.fault = f"at {clock_time(at / self.rate)}, the MP3 goes on past its stated length: decode it to WAV"
        self._spool, self._next = file, -1

    def rebase(self) -> None:
        """Count frames from the start of the excerpt."""
        self._skipped, self.frames, self.first, self._next = self.first, self.frames - self.first, 0, -1

    def _take(self, start: int, count: int) -> Wave:
        if self._spool is None:
            return self._decode(start, count)
        self._spool.seek((start - self.first) * 2 * self.channels)
        self._next, raw = start + count, self._spool.read(count * 2 * self.channels)
        return np.frombuffer(raw, np.float16).astype(np.float32).reshape(-1, self.channels)

    def read(self, start: int, end: int) -> Wave:
        """Frames by channels. Beyond either end, the nearest frame goes on. Reading forwards never seeks."""
        if start < end <= self.first:
            return self.read(self.first, self.first + 1).repeat(end - start, axis=0)
        first = min(max(start, self.first), self.frames)
        held = (
            self._held[len(self._held) - (self._next - first) :]
            if 0 <= self._next - first <= len(self._held)
            else self._held[:0]
        )
        wanted = min(end, self.frames) - first - len(held)
        if wanted > 0:
            taken = self._take(first + len(held), wanted)
            self._held = held = np.concatenate([held, taken]) if len(held) else taken
        inside = held[: max(end - first, 0)]
        if len(inside) == end - start:
            return inside
        if not len(inside):
            return np.zeros((end - start, self.channels), np.float32)
        return np.pad(inside, ((first - start, end - first - len(inside)), (0, 0)), "edge")


def _sound_file(feed: _Feed, shield: InterruptShield, stack: ExitStack) -> Any:
    try:
        import soundfile
    except OSError as error:
        raise LoaderError("reading this recording needs libsndfile, which is not installed") from error

    class Onward(soundfile.SoundFile):  # type: ignore[misc]
        def seekable(self) -> bool:
            """Or soundfile would seek after each read, which costs an MP3's decoder what it had in hand."""
            return False

    try:
        # Never by descriptor: on Windows, libsndfile closes the handle behind one and leaves the descriptor open.
        with muted_stderr():
            return stack.enter_context(shield.holding(lambda: Onward(feed, "r")))
    except soundfile.SoundFileError as error:
        feed.check()
        raise FormatError(f"its audio header, at offset 0, cannot be read: {str(error).rpartition(': ')[2]}") from error


@contextmanager
def open_source(stream: BinaryIO, excerpt: Excerpt = WHOLE) -> Iterator[Source]:
    stream.flush()
    pieces, format, fault = mended(stream)
    feed, shield = _Feed(stream, pieces), InterruptShield()
    with ExitStack() as stack:
        file = PlainWav.open(feed) or _sound_file(feed, shield, stack)
        source = Source(file, feed, shield, format, excerpt.channel)
        if source.rate not in _RATES or file.channels > _MOST_CHANNELS:
            raise FormatError(f"{file.channels} channels at {source.rate} Hz are no recording of a tape")
        if (excerpt.channel or 0) > file.channels:
            raise OptionError(f"there is no channel {excerpt.channel}: the recording has {file.channels}")
        source.fault, source.first = fault, round((excerpt.start or 0) * source.rate)
        if excerpt.end is not None:
            source.frames = min(source.frames, round(excerpt.end * source.rate))
        elif file.subtype in _WIDTHS and feed.size - file.frames * file.channels * _WIDTHS[file.subtype] > 1 << 31:
            source.fault = f"its header ends it at {clock_time(file.frames / source.rate)}, and gigabytes follow"
        if source.frames < 1 << 62:  # Which stands for a length that is not known.
            limits.check(source.frames / source.rate, limits.LONGEST_TAPE, "seconds of playing time")
        source.frames = min(source.frames, limits.LONGEST_TAPE * source.rate)
        if file.subtype not in _WIDTHS:
            import tempfile

            source.spool(stack.enter_context(tempfile.TemporaryFile()))
        if source.first and source.first >= source.frames:
            times = clock_time(source.frames / source.rate), clock_time(source.first / source.rate)
            raise OptionError("the recording ends at {}, so there is nothing from {} on".format(*times))
        yield source
