"""Samples as WAV and FLAC files."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import BinaryIO

import numpy as np
from construct import Const, Int16ul, Int32ul, Struct

from loaders.audio.excerpt import Progress
from loaders.audio.render.pcm import Audio, sample_total, samples
from loaders.audio.threads import second_thread
from loaders.errors import StorageError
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
    with second_thread() as thread:
        writes = deque[Future[None]]()
        for batch in _batches(chunks):
            if len(writes) >= _BATCHES_AHEAD:
                writes.popleft().result()
            writes.append(thread.submit(stream.writelines, batch))
        for write in writes:
            write.result()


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
    """The file is made by name and then copied, as libsndfile would swallow a stream's errors, and a Ctrl+C."""
    import shutil
    import tempfile

    import soundfile

    is_narrow = audio.bits == 8
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "tape.flac")
        try:
            with soundfile.SoundFile(path, "w", audio.rate, 1, "PCM_S8" if is_narrow else "PCM_16") as flac:
                for chunk in samples(segments, audio, progress):
                    if is_narrow:
                        flac.write((np.frombuffer(chunk, np.uint8).astype(np.int16) - 128) << 8)
                    else:
                        flac.write(np.frombuffer(chunk, "<i2"))
        except soundfile.SoundFileError as error:
            raise StorageError(f"a temporary file for the FLAC: cannot write: {error}") from error
        with path.open("rb") as made:
            shutil.copyfileobj(made, stream)


AUDIO_FORMATS = {"wav": write_wav, "flac": write_flac}
