"""WAV files of plain samples. They are read where they lie, even past the length that their header states."""

import os
import re
from struct import unpack_from
from typing import BinaryIO

from loaders.audio.samples import Samples, cut_short

_MOST_CHUNKS = 64
"""No more than this are looked through for the samples."""
_WRAP = 1 << 32
"""A length goes back to 0 here."""
_PLACEHOLDER = 0x7FFF_0000
"""A program that writes to a pipe cannot know the length, and states one of at least this."""
_PCM, _FLOAT, _EXTENSIBLE = 1, 3, 0xFFFE
_WIDTHS = {_PCM: (1, 2, 3, 4), _FLOAT: (4, 8)}


def _ends_samples(stream: BinaryIO, at: int, size: int) -> bool:
    """Return whether the file ends here, or goes on with a chunk or a tag."""
    stream.seek(min(at, size))
    after = stream.read(9).lstrip(b"\0")
    fits = after[:3] in (b"TAG", b"ID3") or int.from_bytes(after[4:8], "little") <= size - at
    return size - at <= 8 or bool(re.match(rb"[ -~]{4}", after) and fits)


def _real_length(stream: BinaryIO, start: int, stated: int, size: int) -> int:
    """Return the bytes of samples. A recorder that was stopped short, or went past 4 GB, states too few."""
    room = size - start
    length = stated + max(room - stated, 0) // _WRAP * _WRAP
    return min(length, room) if _ends_samples(stream, start + length, size) else room


def plain_wav(stream: BinaryIO) -> Samples | None:
    """Return the samples of a WAV of whole or floating-point numbers, or None for any other file."""
    size = stream.seek(0, os.SEEK_END)
    stream.seek(0)
    head, at, layout, long_length = stream.read(12), 12, b"", 0
    if head[:4] not in (b"RIFF", b"RF64") or head[8:] != b"WAVE":
        return None
    for _ in range(_MOST_CHUNKS):
        stream.seek(at)
        name, length, start = stream.read(4), int.from_bytes(stream.read(4), "little"), at + 8
        if name == b"fmt ":
            layout = stream.read(min(length, 26))
        elif name == b"ds64":
            long_length = int.from_bytes(stream.read(16)[8:], "little")
        elif name == b"data" and len(layout) >= 16:
            tag, channels, rate, frame_bytes, bits = unpack_from("<HHI4xHH", layout)
            tag, width = int.from_bytes(layout[24:], "little") if tag == _EXTENSIBLE else tag, -(-bits // 8)
            if width not in _WIDTHS.get(tag, ()) or not 0 < frame_bytes == channels * width:
                return None
            frames = _real_length(stream, start, long_length or length, size) // frame_bytes
            stated = (long_length or length * (length < _PLACEHOLDER)) // frame_bytes
            fault = cut_short(frames / rate, stated / rate) if rate else None
            format = "rf64" if long_length else "wav"
            return Samples(stream, start, frames, rate, channels, width, tag == _FLOAT, format, fault)
        at = start + length + length % 2
    return None
