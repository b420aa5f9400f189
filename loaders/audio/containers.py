"""Telling audio files, and mending those that libsndfile would cut short or refuse. Nothing is copied."""

import os
import re
from collections.abc import Iterator
from struct import pack, unpack
from typing import BinaryIO, NamedTuple

from loaders import limits
from loaders.errors import FormatError

_VOC = b"Creative Voice File\x1a"
_SIGNATURES = (
    *(b"RIFF", b"RIFX", b"RF64", b"riff", b"FORM", b"fLaC", b"OggS", b"ID3", b"caff", b".snd", b"dns.", _VOC),
    *(b"NIST_1A", b" paf", b"fap ", b"PVF1", b"2BIT", b"ALawSoundFile", b"Extended Instrument:", b"MATLAB 5"),
    *(b"\x64\xa3%c\0" % kind for kind in range(1, 5)),  # IRCAM, in both byte orders.
    *(b"\0%c\xa3\x64" % kind for kind in range(1, 5)),
)
_MOST_CHUNKS = 64
"""Of a WAV, before its samples."""
_WAV_WRAP, _VOC_WRAP = 1 << 32, 1 << 24
"""Where each format's lengths go back to 0."""
_VOC_SLACK = 9
"""Bytes that may follow a last block: the closing zero, and the 8 by which SoX understates its length."""
_VOC_CODECS = {0: (1, 8, 0x80), 4: (1, 16, 0), 6: (6, 8, 0xD5), 7: (7, 8, 0xFF)}
"""For each: WAV's tag, the bits of a sample, and the byte that is silence."""


class Piece(NamedTuple):
    """So many bytes: of the file from an offset, or of a pattern over and over."""

    size: int
    origin: int | bytes


class Mended(NamedTuple):
    """A file as libsndfile should see it."""

    pieces: list[Piece]
    format: str = ""
    """Its own, where the pieces are in another."""
    fault: str = ""


def is_audio(head: bytes) -> bool:
    """Whether a file that starts with these bytes is in a format of audio."""
    is_mpeg_frame = len(head) > 2 and head[0] == 0xFF and head[1] & 0xE6 in (0xE2, 0xE4) and head[2] < 0xF0
    return is_mpeg_frame or head.startswith(_SIGNATURES)


def _literal(data: bytes) -> Piece:
    return Piece(len(data), data)


def _rf64(chunks: Piece, samples: list[Piece]) -> list[Piece]:
    """A WAV with 64-bit lengths."""
    length = sum(piece.size for piece in samples)
    head = pack("<4si4s4sI3QI", b"RF64", -1, b"WAVE", b"ds64", 28, 48 + chunks.size + length, length, 0, 0)
    return [_literal(head), chunks, _literal(b"data\xff\xff\xff\xff"), *samples]


def _ends_samples(stream: BinaryIO, at: int, size: int) -> bool:
    """Whether the file ends here, or goes on with a chunk or a tag."""
    stream.seek(min(at, size))
    after = stream.read(9).lstrip(b"\0")
    fits = after[:3] in (b"TAG", b"ID3") or int.from_bytes(after[4:8], "little") <= size - at
    return size - at <= 8 or bool(re.match(rb"[ -~]{4}", after) and fits)


def _wav(stream: BinaryIO, size: int) -> list[Piece]:
    """A recorder that was stopped short, wrote to a pipe or went past 4 GB leaves too small a length."""
    at, layout = 12, Piece(0, 0)
    for _ in range(_MOST_CHUNKS):
        stream.seek(at)
        name, length, start = stream.read(4), int.from_bytes(stream.read(4), "little"), at + 8
        if name == b"fmt ":
            layout = Piece(8 + length + length % 2, at)
        if name == b"data":
            room = size - start
            if size >= _WAV_WRAP:
                length += (room - length) // _WAV_WRAP * _WAV_WRAP
                length = length if length > 0 and _ends_samples(stream, start + length, size) else room
                return _rf64(layout, [Piece(length, start)])
            if _ends_samples(stream, start + length, size):
                break
            riff, data = _literal(pack("<4sI", b"RIFF", size - 8)), _literal(pack("<I", room))
            return [riff, Piece(start - 12, 8), data, Piece(room, start)]
        at = start + length + length % 2
    return [Piece(size, 0)]


def _voc_blocks(stream: BinaryIO, size: int) -> Iterator[tuple[int, int, int, bytes]]:
    """Each block's type, the offset and length of its body, and the first 12 bytes of that."""
    stream.seek(len(_VOC))
    at = int.from_bytes(stream.read(2), "little")
    for count in range(limits.VOC_BLOCKS + 1):
        limits.check(count + 1, limits.VOC_BLOCKS, "blocks in a VOC")
        stream.seek(at)
        head = stream.read(16)
        if len(head) < 4 or not head[0]:
            return
        start, length = at + 4, int.from_bytes(head[1:4], "little")
        if head[0] in (1, 2, 9) and (left := size - start - length) > 0 and left % _VOC_WRAP <= _VOC_SLACK:
            length += left - 1 if left % _VOC_WRAP == _VOC_SLACK else left - left % _VOC_WRAP
        yield head[0], start, length, head[4:].ljust(12, b"\0")
        at = start + length


def _voc(stream: BinaryIO, size: int) -> Mended:
    """libsndfile reads only a VOC of one block, so its blocks become the samples of a WAV."""
    form: tuple[int, int, int] | None = None  # The rate, the channels and the codec.
    extended, fault, loop = None, "", (0, 0)
    parts: list[Piece | float] = []  # A number is so many seconds of silence.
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
            limits.check(len(parts) + (len(parts) - loop[0]) * loop[1], limits.VOC_BLOCKS, "blocks in a VOC")
            parts += parts[loop[0] :] * loop[1] if loop[1] else []
            loop = 0, 0
        if kind > 9 or stated != (form := form or stated):
            cause = "is of no known type" if kind > 9 else "changes the rate or the kind of sample"
            fault = f"the VOC block at offset {start - 4} {cause}, so the rest is not read"
            break
        if kind in (1, 2, 9):
            parts.append(Piece(max(min(length, size - start) - skip, 0), start + skip))
            fault = f"the file ends inside the VOC block at offset {start - 4}" * (start + length > size + _VOC_SLACK)
    if form is None or form[2] not in _VOC_CODECS:
        cause = f"are packed by codec {form[2]}, which cannot be read" if form else "are missing"
        raise FormatError(fault or f"its VOC samples, after offset {len(_VOC)}, {cause}")
    rate, channels, (tag, bits, silence) = *form[:2], _VOC_CODECS[form[2]]
    width = channels * bits // 8
    layout = pack("<4sIHHIIHH", b"fmt ", 16, tag, channels, rate, rate * width % _WAV_WRAP, width, bits)
    samples = [
        part if isinstance(part, Piece) else Piece(round(part * rate) * width, b"%c" % silence) for part in parts
    ]
    return Mended(_rf64(_literal(layout), samples), "voc", fault)


def mended(stream: BinaryIO) -> Mended:
    size = stream.seek(0, os.SEEK_END)
    stream.seek(0)
    head = stream.read(len(_VOC))
    if head == _VOC:
        return _voc(stream, size)
    return Mended(_wav(stream, size), "wav") if head.startswith(b"RIFF") else Mended([Piece(size, 0)])
