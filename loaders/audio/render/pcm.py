"""A tape's signal as PCM samples, and those as WAV or FLAC."""

import io
from _thread import start_new_thread
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from queue import SimpleQueue
from typing import BinaryIO

import numpy as np
from construct import Const, Int16ul, Int32ul, Struct
from numpy.typing import NDArray

from loaders.audio.interrupts import InterruptShield
from loaders.audio.render import smooth, square
from loaders.errors import OptionError
from loaders.tape.signal import MILLISECOND, Pause, Segment, Tone

Progress = Callable[[float, float], None]
"""Told now and then how many seconds of tape are done, and of how many."""

RATES = range(22_050, 96_001)
_PEAK = 0.75
"""Of full scale. It leaves room for the overshoot that any filter or resampler adds to a square wave."""
_CHUNKS_AHEAD = 8
"""How far the making of samples may run ahead of their writing: enough to ride out a slow write, in little memory."""

WavHeader = Struct(
    Const(b"RIFF"),
    "riff_length" / Int32ul,
    Const(b"WAVEfmt "),
    Const(16, Int32ul),
    "pcm" / Const(1, Int16ul),
    "channels" / Const(1, Int16ul),
    "rate" / Int32ul,
    "bytes_a_second" / Int32ul,
    "width" / Int16ul,
    "bits" / Int16ul,
    Const(b"data"),
    "length" / Int32ul,
)


@dataclass(frozen=True, kw_only=True)
class Audio:
    """How to write tape audio."""

    rate: int = 44_100
    bits: int = 16
    invert: bool = False
    smooth: bool = False
    """Band-limited instead of square."""

    def __post_init__(self) -> None:
        if self.rate not in RATES:
            raise OptionError(f"the sample rate must be from {RATES[0]} to {RATES[-1]} Hz, not {self.rate}")
        if self.bits not in (8, 16):
            raise OptionError(f"a sample has 8 or 16 bits, not {self.bits}")


def closed(segments: Iterable[Segment]) -> list[Segment]:
    """The segments, with an edge and a moment of silence after the last pulse if the tape gives it none."""
    listed = list(segments)
    last = next((segment for segment in reversed(listed) if segment.duration), None)
    return listed if isinstance(last, Pause) else [*listed, Tone(MILLISECOND, 1), Pause(20 * MILLISECOND)]


def pcm(wave: NDArray[np.float64], audio: Audio) -> bytes:
    scaled = np.rint(wave * (-_PEAK if audio.invert else _PEAK) * (1 << audio.bits - 1))
    if audio.bits == 8:
        return bytes((scaled.clip(-127, 127) + 128).astype(np.uint8).data)
    return bytes(scaled.clip(-32767, 32767).astype("<i2").data)


def samples(segments: list[Segment], audio: Audio, progress: Progress | None = None) -> Iterator[bytes]:
    """Chunks of samples as a WAV file holds them."""
    if audio.smooth:
        chunks: Iterator[bytes] = (pcm(wave, audio) for wave in smooth.render(segments, audio.rate))
    else:
        chunks = square.render(segments, audio.rate, [pcm(np.array([level]), audio) for level in (-1.0, 1.0)])
    total, done = sample_total(segments, audio), 0
    for chunk in chunks:
        yield chunk
        done += len(chunk) * 8 // audio.bits
        if progress:
            progress(done / audio.rate, total / audio.rate)


def sample_total(segments: list[Segment], audio: Audio) -> int:
    return square.sample_count(sum(segment.duration for segment in segments), audio.rate)


def wav_header(count: int, rate: int, bits: int) -> bytes:
    width = bits // 8
    length = count * width
    sizes = {"riff_length": WavHeader.sizeof() - 8 + length + length % 2, "length": length}
    return bytes(WavHeader.build(sizes | {"rate": rate, "bytes_a_second": rate * width, "width": width, "bits": bits}))


def _write_behind(chunks: Iterable[bytes], stream: BinaryIO) -> None:
    """Write in a second thread. The system takes about as long to store a chunk as the next one takes to make."""
    # Not `Thread` and `Queue`: their locks are taken in Python code, which an interrupt can leave broken.
    waiting: SimpleQueue[bytes | None] = SimpleQueue()
    written: SimpleQueue[bool] = SimpleQueue()  # True for each chunk, and false at the end.
    failures: list[Exception] = []

    def write() -> None:
        for chunk in iter(waiting.get, None):
            try:
                stream.write(b"" if failures else chunk)
            except Exception as error:
                failures.append(error)
            written.put(True)
        written.put(False)

    start_new_thread(write, ())
    try:
        for number, chunk in enumerate(takewhile(lambda _: not failures, chunks)):
            if number >= _CHUNKS_AHEAD:
                written.get()
            waiting.put(chunk)
    finally:
        waiting.put(None)
        while written.get():
            pass
    if failures:
        raise failures[0]


def write_wav(segments: list[Segment], stream: BinaryIO, audio: Audio, progress: Progress | None = None) -> None:
    """The length is known beforehand, so the stream may be a pipe."""
    count = sample_total(segments, audio)
    stream.write(wav_header(count, audio.rate, audio.bits))
    if stream.seekable():
        _write_behind(samples(segments, audio, progress), stream)
    else:  # A pipe can stall, and Ctrl+C must still get through.
        stream.writelines(samples(segments, audio, progress))
    stream.write(bytes(count * audio.bits // 8 % 2))


def write_flac(segments: list[Segment], stream: BinaryIO, audio: Audio, progress: Progress | None = None) -> None:
    encode_flac(samples(segments, audio, progress), stream, audio)


def encode_flac(chunks: Iterable[bytes], stream: BinaryIO, audio: Audio, channels: int = 1) -> None:
    import soundfile

    # Through memory: soundfile's callbacks would swallow a failed write to the stream.
    packed, shield, narrow = io.BytesIO(), InterruptShield(), audio.bits == 8
    subtype = "PCM_S8" if narrow else "PCM_16"
    with shield.holding(lambda: soundfile.SoundFile(packed, "w", audio.rate, channels, subtype, format="FLAC")) as out:
        for chunk in chunks:
            wave = (
                (np.frombuffer(chunk, np.uint8).astype(np.int16) - 128) << 8 if narrow else np.frombuffer(chunk, "<i2")
            )
            shield.run(partial(out.write, wave.reshape(-1, channels)))
    stream.write(packed.getbuffer())
