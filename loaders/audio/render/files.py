"""Samples as WAV and FLAC files."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import BinaryIO

import numpy as np
from construct import (
    Aligned,
    Const,
    CString,
    GreedyBytes,
    Int16ul,
    Int24ub,
    Int32ul,
    PascalString,
    Prefixed,
    PrefixedArray,
    Struct,
)

from loaders.audio.excerpt import Progress
from loaders.audio.render.pcm import Audio, sample_total, samples
from loaders.audio.threads import second_thread
from loaders.errors import OptionError, StorageError
from loaders.tape.signal import Segment

_BATCHES_AHEAD, _BATCH_BYTES = 8, 1 << 18
"""How far the making of samples may run ahead of their writing: enough to ride out a slow write, in little memory."""
_MOST_WAV_BYTES = 0xFFFF_FF00
WavHeader = Struct(
    Const(b"RIFF"),
    "riff_length" / Int32ul,
    Const(b"WAVEfmt "),
    Const(16, Int32ul),
    "pcm" / Const(1, Int16ul),
    "channels" / Int16ul,
    "rate" / Int32ul,
    "bytes_a_second" / Int32ul,
    "width" / Int16ul,
    "bits" / Int16ul,
    Const(b"data"),
    "length" / Int32ul,
)
Marks = Sequence[tuple[float, str]]
"""The second at which each part of the audio starts, with its name."""
_Chunk = Aligned(2, Prefixed(Int32ul, GreedyBytes))
_Cues = PrefixedArray(Int32ul, Struct("id" / Int32ul, "at" / Int32ul, Const(b"data" + bytes(8)), "sample" / Int32ul))
_Label = Struct("id" / Int32ul, "text" / CString("utf8"))
_Comments = Struct(
    "vendor" / PascalString(Int32ul, "utf8"), "all" / PrefixedArray(Int32ul, PascalString(Int32ul, "utf8"))
)
_STREAM_INFO_END, _LAST_BLOCK, _COMMENTS = 42, 0x80, 4
"""In a FLAC file: where its first block of metadata ends, the bit that marks the last one, and the type of comments."""


def wav_header(count: int, rate: int, bits: int, channels: int = 1, after: int = 0) -> bytes:
    """Return the header for so many samples, with so many bytes of further chunks after them."""
    width = bits // 8 * channels
    length = count * width
    sizes = {"riff_length": WavHeader.sizeof() - 8 + length + length % 2 + after, "length": length, "width": width}
    return bytes(
        WavHeader.build(sizes | {"rate": rate, "bytes_a_second": rate * width, "channels": channels, "bits": bits})
    )


def _cues(marks: Marks, rate: int) -> bytes:
    """Return the chunks of a WAV file that mark and name its parts."""
    points = [{"id": n, "at": round(time * rate), "sample": round(time * rate)} for n, (time, _) in enumerate(marks, 1)]
    labels = (_Label.build({"id": n, "text": name.replace("\0", " ")}) for n, (_, name) in enumerate(marks, 1))
    listed = b"adtl" + b"".join(b"labl" + _Chunk.build(label) for label in labels)
    return bytes(b"cue " + _Chunk.build(_Cues.build(points)) + b"LIST" + _Chunk.build(listed)) if marks else b""


def _copy_with_chapters(flac: BinaryIO, stream: BinaryIO, marks: Marks) -> None:
    """Copy a FLAC file's opening, with chapters in place of any other metadata. libsndfile cannot write them."""
    head, comments = flac.read(_STREAM_INFO_END), list[str]()
    kind = head[4]
    while not kind & _LAST_BLOCK:
        kind = flac.read(1)[0]
        flac.read(Int24ub.parse_stream(flac))
    for number, (time, name) in enumerate(marks):
        minutes, seconds = divmod(round(time, 3), 60)
        clock = f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
        comments += f"CHAPTER{number:03}={clock}", f"CHAPTER{number:03}NAME={name}"
    body = _Comments.build({"vendor": "", "all": comments})
    stream.write(head[:4] + b"\0" + head[5:] + bytes([_LAST_BLOCK | _COMMENTS]) + Int24ub.build(len(body)) + body)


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


def write_wav(segments: list[Segment], marks: Marks, stream: BinaryIO, audio: Audio, progress: Progress | None) -> None:
    """The length is known beforehand, so the stream may be a pipe."""
    count, cues = sample_total(segments, audio), _cues(marks, audio.rate)
    if count * audio.frame_bytes + len(cues) > _MOST_WAV_BYTES:
        raise OptionError("that much sound does not fit in a WAV; write it as FLAC, or with fewer bits or a lower rate")
    stream.write(wav_header(count, audio.rate, audio.bits, 1 + audio.stereo, len(cues)))
    if stream.seekable():
        _write_behind(samples(segments, audio, progress), stream)
    else:  # A pipe can stall, and Ctrl+C must still get through.
        stream.writelines(samples(segments, audio, progress))
    stream.write(bytes(count * audio.frame_bytes % 2) + cues)


def write_flac(
    segments: list[Segment], marks: Marks, stream: BinaryIO, audio: Audio, progress: Progress | None
) -> None:
    """The file is made by name and then copied, as libsndfile would swallow a stream's errors, and a Ctrl+C."""
    import shutil
    import tempfile

    import soundfile

    is_narrow, channels = audio.bits == 8, 1 + audio.stereo
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "tape.flac")
        try:
            with soundfile.SoundFile(path, "w", audio.rate, channels, "PCM_S8" if is_narrow else "PCM_16") as flac:
                for chunk in samples(segments, audio, progress):
                    if is_narrow:
                        flac.write((np.frombuffer(chunk, np.uint8).reshape(-1, channels).astype(np.int16) - 128) << 8)
                    else:
                        flac.write(np.frombuffer(chunk, "<i2").reshape(-1, channels))
        except soundfile.SoundFileError as error:
            raise StorageError(f"a temporary file for the FLAC: cannot write: {error}") from error
        with path.open("rb") as made:
            _copy_with_chapters(made, stream, marks)
            shutil.copyfileobj(made, stream)


AUDIO_FORMATS = {"wav": write_wav, "flac": write_flac}
