"""Samples as WAV and FLAC files."""

import io
from _thread import start_new_thread
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import takewhile
from queue import SimpleQueue
from typing import BinaryIO

import numpy as np
from construct import Const, Int16ul, Int32ul, Struct

from loaders.audio.excerpt import Progress
from loaders.audio.interrupts import InterruptShield
from loaders.audio.render.pcm import Audio, sample_total, samples
from loaders.tape.signal import Segment

_BATCHES_AHEAD, _BATCH_BYTES = 8, 1 << 18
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


def wav_header(count: int, rate: int, bits: int) -> bytes:
    width = bits // 8
    length = count * width
    sizes = {"riff_length": WavHeader.sizeof() - 8 + length + length % 2, "length": length}
    return bytes(WavHeader.build(sizes | {"rate": rate, "bytes_a_second": rate * width, "width": width, "bits": bits}))


def _batches(chunks: Iterable[bytes]) -> Iterator[list[bytes]]:
    """Handing anything to another thread costs as much as writing a small chunk."""
    batch, size = [], 0
    for chunk in chunks:
        batch.append(chunk)
        if (size := size + len(chunk)) >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    yield batch


def _write_behind(chunks: Iterable[bytes], stream: BinaryIO) -> None:
    """Write in a second thread. The system takes about as long to store a chunk as the next one takes to make."""
    # Not `Thread` and `Queue`: their locks are taken in Python code, which an interrupt can leave broken.
    waiting: SimpleQueue[list[bytes] | None] = SimpleQueue()
    written: SimpleQueue[bool] = SimpleQueue()  # True for each batch, and false at the end.
    failures: list[Exception] = []

    def write() -> None:
        for batch in iter(waiting.get, None):
            try:
                for chunk in () if failures else batch:
                    stream.write(chunk)
            except Exception as error:
                failures.append(error)
            written.put(True)
        written.put(False)

    start_new_thread(write, ())
    try:
        for number, batch in enumerate(takewhile(lambda _: not failures, _batches(chunks))):
            if number >= _BATCHES_AHEAD:
                written.get()
            waiting.put(batch)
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
    import soundfile

    # Through memory: soundfile's callbacks would swallow a failed write to the stream.
    packed, shield, narrow = io.BytesIO(), InterruptShield(), audio.bits == 8
    subtype = "PCM_S8" if narrow else "PCM_16"
    with shield.holding(lambda: soundfile.SoundFile(packed, "w", audio.rate, 1, subtype, format="FLAC")) as out:
        for chunk in samples(segments, audio, progress):
            wave = (
                (np.frombuffer(chunk, np.uint8).astype(np.int16) - 128) << 8 if narrow else np.frombuffer(chunk, "<i2")
            )
            shield.run(partial(out.write, wave))
    stream.write(packed.getbuffer())


AUDIO_FORMATS = {"wav": write_wav, "flac": write_flac}
