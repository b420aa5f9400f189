"""Any audio but a plain WAV, decoded by FFmpeg into a temporary file."""

import math
from collections.abc import Iterator
from itertools import chain, groupby
from typing import IO, Any

import numpy as np

from loaders import limits
from loaders.audio.containers import FFMPEG_FORMATS
from loaders.audio.excerpt import Excerpt
from loaders.audio.samples import LENGTH_SLACK, Samples, Wave, cut_short
from loaders.errors import FormatError, LoaderError
from loaders.host.storage import storage_errors
from loaders.messages import Place, damage
from loaders.sentences import Text

_BATCH = 1 << 16
"""Frames are converted and stored this many at a time."""
_LOUDEST = 1e4
"""Samples are stored as 16-bit floats, which hold no more than 65,504."""
_EXACT_LENGTHS = "flac", "m4a"
"""These formats state their length truly. An MP3's may be a guess."""


def _frames(container: Any, track: Any, failures: list[float]) -> Iterator[Any]:
    """Yield each frame that can be decoded, and note the time of each that cannot."""
    import av

    seconds = 0.0
    try:
        for packet in container.demux(track):
            try:
                for frame in packet.decode():
                    seconds += frame.samples / frame.sample_rate
                    yield frame
            except av.FFmpegError:
                failures.append(seconds)
    except av.FFmpegError:
        failures.append(seconds)


def _waves(frames: Iterator[Any], codec: Any) -> Iterator[Wave]:
    """Yield frames by channels. Where files were joined, later ones take the rate and the channels of the first."""
    import av

    rate, layout = codec.rate, codec.layout
    for _, alike in groupby(frames, lambda frame: (frame.format.name, frame.layout.name, frame.sample_rate)):
        resampler = av.AudioResampler("flt", layout, rate, _BATCH)
        for frame in chain(alike, [None]):
            for batch in resampler.resample(frame):
                yield np.asarray(batch.to_ndarray(), np.float32).reshape(batch.samples, -1)


def decoded(stream: IO[bytes], excerpt: Excerpt, spool: IO[bytes]) -> Samples:
    """Decode a file's first audio track into `spool`, up to the excerpt's end, and return those samples."""
    try:
        import av  # It takes longer to import than minutes of a WAV take to read.
    except ImportError as error:
        cause = "reading this recording needs PyAV, which `pip install av` adds; or save it as WAV, which needs nothing"
        raise LoaderError(cause) from error

    stream.seek(0)
    options = {"format_whitelist": ",".join(FFMPEG_FORMATS), "protocol_whitelist": "none"}
    # Before PyAV 19, a tag that is not UTF-8 is an error unless this is said. Since then it cannot be said.
    lenient: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.partition(".")[0]) < 19 else {}
    try:
        container = av.open(stream, "r", options=options, **lenient)
    except av.FFmpegError as error:
        raise FormatError(Text("its audio header, at offset 0, cannot be read")) from error
    with container:
        track = next(iter(container.streams.audio), None)
        if track is None or (codec := track.codec_context) is None:
            raise FormatError(Text("it holds no audio that can be decoded"))
        format, rate, channels = FFMPEG_FORMATS[container.format.name.split(",")[0]], codec.rate, codec.channels
        limits.check_audio(rate, channels)
        stated = float(track.duration * track.time_base) if track.duration and track.time_base else 0
        stated = min(stated if format in _EXACT_LENGTHS else 0, excerpt.end or math.inf)
        limits.PLAYING_TIME.check(stated)
        count, failures = 0, list[float]()
        for wave in _waves(_frames(container, track, failures), codec):
            with storage_errors("a temporary file for the decoded audio", "write"):
                spool.write(wave.clip(-_LOUDEST, _LOUDEST).astype("<f2").tobytes())
            count += len(wave)
            if excerpt.end is not None and count > excerpt.end * rate:
                break
            limits.PLAYING_TIME.check(count / rate)
    # Tags at the end of a file, or where two were joined, also fail to decode, and they cost no sound.
    lost = [time for time in failures if (excerpt.start or 0) < time < count / rate - LENGTH_SLACK]
    fault = (
        damage(Text("some audio cannot be decoded"), Place(seconds=lost[0]))
        if lost
        else cut_short(count / rate, stated)
    )
    return Samples(spool, 0, count, rate, channels, 2, True, format, fault)
