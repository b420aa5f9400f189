"""Creative's VOC, in which many early tape archives were made. FFmpeg drops its silences and loops."""

import os
from collections.abc import Iterator
from struct import pack, unpack
from typing import IO, BinaryIO, NamedTuple

from loaders import limits
from loaders.audio.containers import VOC_SIGNATURE
from loaders.errors import FormatError
from loaders.messages import Message, damage
from loaders.sentences import Text

_VOC_WRAP = 1 << 24
"""A block's length goes back to 0 here."""
_STEP = 1 << 20
"""Samples are copied this many bytes at a time, so that a long block is never in memory whole."""
_VOC_SLACK = 9
"""This many bytes may follow the last block: the closing zero, and the 8 by which SoX understates its length."""
_VOC_CODECS = {0: (1, 8, 0x80), 4: (1, 16, 0), 6: (6, 8, 0xD5), 7: (7, 8, 0xFF)}
"""For each VOC codec, these are WAV's tag, the bits in a sample, and the byte that is silence."""


class _Piece(NamedTuple):
    size: int
    offset: int


def _voc_blocks(stream: BinaryIO, size: int) -> Iterator[tuple[int, int, int, bytes]]:
    """Yield each block's type, the offset and length of its body, and the first 12 bytes of that."""
    stream.seek(len(VOC_SIGNATURE))
    at = int.from_bytes(stream.read(2), "little")
    for count in range(limits.VOC_BLOCKS + 1):
        limits.VOC_BLOCKS.check(count + 1)
        stream.seek(at)
        head = stream.read(16)
        if len(head) < 4 or not head[0]:
            return
        start, length = at + 4, int.from_bytes(head[1:4], "little")
        if head[0] in (1, 2, 9) and (left := size - start - length) > 0 and left % _VOC_WRAP <= _VOC_SLACK:
            length += left - 1 if left % _VOC_WRAP == _VOC_SLACK else left - left % _VOC_WRAP
        yield head[0], start, length, head[4:].ljust(12, b"\0")
        at = start + length


def _parts(stream: BinaryIO, size: int) -> tuple[tuple[int, int, int], list[_Piece | float], str]:
    """Return the rate, channels and codec; the samples and silences in playing order; and any fault."""
    form: tuple[int, int, int] | None = None  # The rate, the channels and the codec.
    extended, fault, loop = None, "", (0, 0)
    parts: list[_Piece | float] = []  # A number is so many seconds of silence.
    for kind, start, length, body in _voc_blocks(stream, size):
        stated, skip = form, {1: 2, 9: 12}.get(kind, 0)
        if kind == 1:
            stated, extended = extended or (round(1e6 / (256 - body[0])), 1, body[1]), None
        elif kind == 9:
            stated = unpack("<IxBH", body[:8])
        elif kind == 8:
            constant, codec, stereo = unpack("<HBB", body[:4])
            extended = round(256e6 / (65536 - constant) / (stereo + 1)), stereo + 1, codec
        elif kind == 3:
            parts.append((int.from_bytes(body[:2], "little") + 1) * (256 - body[2]) / 1e6)
        elif kind == 6:
            loop = len(parts), int.from_bytes(body[:2], "little") % 0xFFFF  # A loop with no end plays once.
        elif kind == 7:
            limits.VOC_BLOCKS.check(len(parts) + (len(parts) - loop[0]) * loop[1])
            parts += parts[loop[0] :] * loop[1] if loop[1] else []
            loop = 0, 0
        if kind > 9 or stated != (form := form or stated):
            cause = Text("is of no known type") if kind > 9 else Text("changes the rate or the kind of sample")
            fault = Text("the VOC block at offset {at} {cause}, so the rest is not read", at=start - 4, cause=cause)
            break
        if kind in (1, 2, 9):
            parts.append(_Piece(max(min(length, size - start) - skip, 0), start + skip))
            if start + length > size + _VOC_SLACK:
                fault = Text("the file ends inside the VOC block at offset {at}", at=start - 4)
    if form is None:
        raise FormatError(fault or Text("its VOC samples are missing"))
    if form[2] not in _VOC_CODECS:
        raise FormatError(fault or Text("its VOC samples are packed by codec {id}, which cannot be read", id=form[2]))
    return form, parts, fault


def write_as_wav(stream: BinaryIO, wav: IO[bytes]) -> Message | None:
    """Write a VOC's blocks as the samples of a WAV, and return any fault in them."""
    (rate, channels, codec), parts, fault = _parts(stream, stream.seek(0, os.SEEK_END))
    limits.check_audio(rate, channels)
    tag, bits, silence = _VOC_CODECS[codec]
    width = channels * bits // 8
    sizes = [part.size if isinstance(part, _Piece) else round(part * rate) * width for part in parts]
    limits.PLAYING_TIME.check(sum(sizes) / width / rate)
    wav.write(
        pack("<4si4s4sIHHIIHH", b"RIFF", -1, b"WAVE", b"fmt ", 16, tag, channels, rate, rate * width, width, bits)
    )
    wav.write(pack("<4si", b"data", -1))  # As in a pipe, the samples run to the end.
    for part, size in zip(parts, sizes, strict=True):
        for at in range(0, size, _STEP):
            if isinstance(part, _Piece):
                stream.seek(part.offset + at)
                wav.write(stream.read(min(size - at, _STEP)))
            else:
                wav.write(bytes([silence]) * min(size - at, _STEP))
    wav.flush()
    return damage(fault) if fault else None
