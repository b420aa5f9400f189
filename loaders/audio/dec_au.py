"""AU files in DEC's byte order, with the low byte first. FFmpeg reads only Sun's."""

import os
from typing import BinaryIO

from construct import Bytes, Int32ul, Struct

from loaders.audio.containers import DEC_AU_SIGNATURES
from loaders.audio.samples import Samples
from loaders.errors import FormatError
from loaders.sentences import Text

Header = Struct(
    "signature" / Bytes(4),
    "start" / Int32ul,
    "size" / Int32ul,
    "encoding" / Int32ul,
    "rate" / Int32ul,
    "channels" / Int32ul,
)
_ENCODINGS = {3: (2, False), 4: (3, False), 5: (4, False), 6: (4, True), 7: (8, True)}
"""For each encoding of plain samples, these are the bytes in one, and whether it is a floating-point number."""


def dec_au(stream: BinaryIO) -> Samples | None:
    """Return the samples of an AU file in DEC's byte order, or None for any other file."""
    size = stream.seek(0, os.SEEK_END)
    stream.seek(0)
    if not (head := stream.read(Header.sizeof())).startswith(DEC_AU_SIGNATURES):
        return None
    header = Header.parse(head.ljust(Header.sizeof(), b"\0"))
    if header.encoding not in _ENCODINGS or not header.channels:
        raise FormatError(Text("it is AU audio in a form that cannot be read; save it as WAV"))
    width, is_float = _ENCODINGS[header.encoding]
    frames = min(header.size, max(size - header.start, 0)) // (width * header.channels)
    return Samples(stream, header.start, frames, header.rate, header.channels, width, is_float, "au")
