"""Images inside ZIP and gzip files."""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING, BinaryIO

from loaders import limits
from loaders.errors import FormatError

if TYPE_CHECKING:
    import zipfile  # Only a ZIP pays for importing it.

SIGNATURES = b"PK\3\4", b"PK\5\6"
GZIP_SIGNATURE = b"\x1f\x8b\x08"
_GZIP_WINDOW = 16 + zlib.MAX_WBITS
"""Tells zlib to expect gzip's header and checksum."""
_GZIP_STEP = 1 << 12
"""Packed bytes taken at a time. They expand to 4 MB at most."""
_LIKELY = (".tzx", ".cdt", ".tsx", ".tap", ".cas", ".csw", ".pzx", ".dsk", ".wav", ".flac", ".ogg", ".mp3")
_END_RECORD_REACH = 0x10100
"""How far from its end a ZIP's closing record can be, behind the longest comment."""


@contextmanager
def opened(stream: BinaryIO) -> "Iterator[zipfile.ZipFile]":
    """The archive. Whatever goes wrong with it inside the block becomes our error."""
    import zipfile

    stream.seek(max(stream.seek(0, os.SEEK_END) - _END_RECORD_REACH, 0))
    end = stream.read().rpartition(SIGNATURES[1])[2]
    # Before zipfile reads the directory, which it does whole and at a cost for each entry.
    limits.check(
        int.from_bytes(end[8:12], "little") * (len(end) < _END_RECORD_REACH),
        limits.ZIP_DIRECTORY_BYTES,
        "bytes of ZIP directory",
    )
    try:
        with zipfile.ZipFile(stream) as archive:
            yield archive
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        NotImplementedError,
        UnicodeError,
        OverflowError,
        OSError,
    ) as error:
        raise FormatError(f"the ZIP is damaged: {error or 'it ends early'}") from error


def members(archive: "zipfile.ZipFile") -> "list[zipfile.ZipInfo]":
    """The files, with those first whose names suggest an image."""
    files = (info for info in archive.infolist() if info.file_size and not info.filename.startswith("__MACOSX/"))
    return sorted(files, key=lambda info: not is_likely(info))


def is_likely(info: "zipfile.ZipInfo") -> bool:
    return info.filename.lower().endswith(_LIKELY)


def open_member(archive: "zipfile.ZipFile", info: "zipfile.ZipInfo") -> IO[bytes]:
    """Only stored and deflated files: for the other methods, zipfile cannot bound what one read expands to."""
    import zipfile

    if info.flag_bits & 1:
        raise FormatError("it needs a password")
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise FormatError("it is compressed with a method other than deflate: unpack it first")
    if info.header_offset < 0:
        raise zipfile.BadZipFile("a file starts before the archive does")
    return archive.open(info)


def gunzipped(stream: BinaryIO) -> Iterator[bytes]:
    """What a gzip file holds, in chunks, through all its members. Zeros may follow the last."""
    stream.seek(0)
    inflater, count = zlib.decompressobj(_GZIP_WINDOW), 1
    while packed := stream.read(_GZIP_STEP):
        while packed := packed.lstrip(b"\0") if inflater.eof else packed:
            if inflater.eof:
                limits.check(count := count + 1, limits.GZIP_MEMBERS, "members in a gzip file")
                inflater = zlib.decompressobj(_GZIP_WINDOW)
            try:
                yield inflater.decompress(packed)
            except zlib.error as error:
                cause = str(error).rpartition(": ")[2]
                raise FormatError(f"the gzip file is damaged before offset {stream.tell()}: {cause}") from error
            packed = inflater.unused_data
    if not inflater.eof:
        raise FormatError(f"the gzip file is damaged: it ends early, at offset {stream.tell()}")
