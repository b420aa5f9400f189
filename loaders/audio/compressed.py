"""Any audio but a plain WAV, decoded by FFmpeg into a temporary file."""

import math
from collections.abc import Iterator
from itertools import chain, groupby
from typing import IO, Any

import numpy as np

from loaders import limits
from loaders.audio.containers import FFMPEG_FORMATS
from loaders.audio.excerpt import Excerpt
from loaders.audio.samples import Samples, Wave
from loaders.common.report import clock_time
from loaders.errors import FormatError, LoaderError
from loaders.host.storage import storage_errors

_BATCH = 1 << 16
"""Frames are converted and stored this many at a time."""
_LOUDEST = 1e4
"""Samples are stored as 16-bit floats, which hold no more than 65,504."""
_EXACT_LENGTHS, _LENGTH_SLACK = ("flac", "m4a"), 0.25
"""These formats state their length truly, to within so many seconds of padding. An MP3's may be a guess."""


def _frames(container: Any, track: Any, faults: list[tuple[float, str]]) -> Iterator[Any]:
    """Yield each frame that can be decoded, and note the time and the cause of each that cannot."""
    import av

    seconds = 0.0
    try:
        for packet in container.demux(track):
            try:
                for frame in packet.decode():
                    seconds += frame.samples / frame.sample_rate
                    yield frame
            except av.FFmpegError as error:
                faults.append((seconds, error.strerror or "no cause is given"))
    except av.FFmpegError as error:
        faults.append((seconds, error.strerror or "no cause is given"))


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
        raise LoaderError("reading this recording needs PyAV, which is not installed; a WAV needs nothing") from error

    stream.seek(0)
    options = {"format_whitelist": ",".join(FFMPEG_FORMATS), "protocol_whitelist": "none"}
    # Before PyAV 19, a tag that is not UTF-8 is an error unless this is said. Since then it cannot be said.
    lenient: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.partition(".")[0]) < 19 else {}
    try:
        container = av.open(stream, "r", options=options, **lenient)
    except av.FFmpegError as error:
        raise FormatError(f"its audio header, at offset 0, cannot be read: {error.strerror}") from error
    with container:
        track = next(iter(container.streams.audio), None)
        if track is None or (codec := track.codec_context) is None:
            raise FormatError("it holds no audio that can be decoded")
        format, rate, channels = FFMPEG_FORMATS[container.format.name.split(",")[0]], codec.rate, codec.channels
        limits.check_audio(rate, channels)
        stated = float(track.duration * track.time_base) if track.duration and track.time_base else 0
        stated = min(stated if format in _EXACT_LENGTHS else 0, excerpt.end or math.inf)
        limits.check(stated, limits.LONGEST_TAPE, "seconds of playing time")
        count, faults = 0, list[tuple[float, str]]()
        for wave in _waves(_frames(container, track, faults), codec):
            with storage_errors("a temporary file for the decoded audio", "write"):
                spool.write(wave.clip(-_LOUDEST, _LOUDEST).astype("<f2").tobytes())
            count += len(wave)
            if excerpt.end is not None and count > excerpt.end * rate:
                break
            limits.check(count / rate, limits.LONGEST_TAPE, "seconds of playing time")
    # Tags at the end of a file, or where two were joined, also fail to decode, and they cost no sound.
    lost = [(time, cause) for time, cause in faults if (excerpt.start or 0) < time < count / rate - _LENGTH_SLACK]
    if count / rate < stated - _LENGTH_SLACK:
        lost.append((count / rate, f"it ends there, and should last until {clock_time(stated)}"))
    fault = "".join(f"at {clock_time(time)}, some audio cannot be decoded: {cause}" for time, cause in lost[:1])
    return Samples(spool, 0, count, rate, channels, 2, True, format, fault)
