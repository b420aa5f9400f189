"""A recording in any form, a stretch at a time."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, BinaryIO, cast

import numpy as np

from loaders import limits
from loaders.audio import voc
from loaders.audio.compressed import decoded
from loaders.audio.containers import VOC_SIGNATURE
from loaders.audio.dec_au import dec_au
from loaders.audio.excerpt import WHOLE, Excerpt
from loaders.audio.excerpt import Progress as Progress
from loaders.audio.plain_wav import plain_wav
from loaders.audio.samples import Samples
from loaders.audio.samples import Wave as Wave
from loaders.errors import OptionError
from loaders.host.storage import storage_errors
from loaders.messages import clock_time


class Source:
    """The part of a recording that was asked for. Its times are those of the whole recording."""

    def __init__(self, samples: Samples, excerpt: Excerpt) -> None:
        self._samples, self._skipped = samples, 0
        self._columns = slice(excerpt.channel - 1, excerpt.channel) if excerpt.channel else slice(None)
        self.format, self.rate, self.fault = samples.format, samples.rate, samples.fault
        self.channels = 1 if excerpt.channel else samples.channels
        self.first = round((excerpt.start or 0) * self.rate)
        """The first frame to be heard. Until then the level stands still."""
        self.frames = samples.frames if excerpt.end is None else min(samples.frames, round(excerpt.end * self.rate))
        """The frame at which the excerpt ends."""
        if self.fault and (self.fault.place.seconds or 0) * self.rate > self.frames + 1:
            self.fault = None

    def rebase(self) -> None:
        """Count frames from the start of the excerpt."""
        self._skipped, self.frames, self.first = self.first, self.frames - self.first, 0

    def read(self, start: int, end: int) -> Wave:
        """Return frames by channels. Beyond either end, the nearest frame goes on."""
        if start < end <= self.first:
            return self.read(self.first, self.first + 1).repeat(end - start, axis=0)
        first = max(start, self.first)
        inside = self._samples.read(first + self._skipped, max(min(end, self.frames) - first, 0))[:, self._columns]
        if len(inside) == end - start:
            return inside
        if not len(inside):
            return np.zeros((end - start, self.channels), np.float32)
        return np.pad(inside, ((first - start, end - first - len(inside)), (0, 0)), "edge")


def _temporary_file(stack: ExitStack) -> IO[bytes]:
    import tempfile  # A plain WAV needs none.

    return stack.enter_context(tempfile.TemporaryFile())


def _samples(stream: BinaryIO, excerpt: Excerpt, stack: ExitStack) -> Samples:
    stream.seek(0)
    if stream.read(len(VOC_SIGNATURE)) == VOC_SIGNATURE:
        with storage_errors("a temporary file for the decoded audio", "write"):
            fault = voc.write_as_wav(stream, wav := _temporary_file(stack))
        return _samples(cast(BinaryIO, wav), excerpt, stack)._replace(format="voc", fault=fault)
    return plain_wav(stream) or dec_au(stream) or decoded(stream, excerpt, _temporary_file(stack))


@contextmanager
def open_source(stream: BinaryIO, excerpt: Excerpt = WHOLE) -> Iterator[Source]:
    """Yield the excerpt of the audio file in this stream."""
    stream.flush()
    with ExitStack() as stack:
        samples = _samples(stream, excerpt, stack)
        limits.check_audio(samples.rate, samples.channels)
        if (excerpt.channel or 0) > samples.channels:
            raise OptionError(f"there is no channel {excerpt.channel}: the recording has {samples.channels}")
        source = Source(samples, excerpt)
        limits.PLAYING_TIME.check(source.frames / source.rate)
        if source.first and source.first >= source.frames:
            times = clock_time(source.frames / source.rate), clock_time(source.first / source.rate)
            raise OptionError("the recording ends at {}, so there is nothing from {} on".format(*times))
        yield source
