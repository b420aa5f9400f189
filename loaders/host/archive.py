"""Images inside ZIP and gzip files."""

import io
import os
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING, BinaryIO, cast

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
IMAGE_EXTENSIONS = "tzx", "cdt", "tsx", "tap", "cas", "csw", "pzx", "dsk", "edsk", "dmk", "trd", "scl"
_LIKELY = tuple(f".{extension}" for extension in (*IMAGE_EXTENSIONS, "wav", "flac", "ogg", "mp3", "m4a", "webm"))
_END_RECORD_REACH = 0x10100
"""How far from its end a ZIP's closing record can be, behind the longest comment."""


class _Lent(io.RawIOBase):
    """Whichever open stream a remembered archive is to read now."""

    stream: BinaryIO

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self.stream.seek(offset, whence)

    def read(self, size: int = -1) -> bytes:
        return self.stream.read(size)


_last = threading.local()
"""The ZIP that this thread opened last. A collection's members are read one by one, and its directory only once."""


def _archive(stream: BinaryIO) -> "zipfile.ZipFile":
    import zipfile

    if isinstance(stream, io.BytesIO):
        return zipfile.ZipFile(stream)
    status = os.fstat(stream.fileno())
    identity = stream.name, status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    if getattr(_last, "identity", None) != identity:
        _last.identity, _last.lent = None, _Lent()
        _last.lent.stream = stream
        _last.archive, _last.identity = zipfile.ZipFile(_last.lent), identity
    _last.lent.stream = stream
    return cast("zipfile.ZipFile", _last.archive)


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
        yield _archive(stream)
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
    """Return the files, with those first whose names suggest an image."""
    files = (info for info in archive.infolist() if info.file_size and not info.filename.startswith("__MACOSX/"))
    return sorted(files, key=lambda info: not is_likely(info))


def named(archive: "zipfile.ZipFile", name: str) -> "list[zipfile.ZipInfo]":
    """Return the file of this name, or none."""
    try:
        return [archive.getinfo(name)]
    except KeyError:
        return []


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
    """Yield what a gzip file holds, in chunks, through all its members. Zeros may follow the last."""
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
