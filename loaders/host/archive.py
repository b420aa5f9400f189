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
from loaders.sentences import Text

if TYPE_CHECKING:
    import zipfile  # Only a ZIP pays for importing it.

SIGNATURES = b"PK\3\4", b"PK\5\6"
GZIP_SIGNATURE = b"\x1f\x8b\x08"
_GZIP_WINDOW = 16 + zlib.MAX_WBITS
"""This window size tells zlib to expect gzip's header and checksum."""
_GZIP_STEP = 1 << 12
"""This many packed bytes are taken at a time, since they expand to 4 MB at most."""
IMAGE_EXTENSIONS = "tzx", "cdt", "tsx", "tap", "cas", "csw", "pzx", "dsk", "edsk", "dmk", "trd", "scl"
_LIKELY = tuple(f".{extension}" for extension in (*IMAGE_EXTENSIONS, "wav", "flac", "ogg", "mp3", "m4a", "webm"))
_END_RECORD_REACH = 0x10100
"""How far from its end a ZIP's closing record can be, behind the longest comment."""


class _Lent(io.RawIOBase):
    """A stand-in for whichever open stream a remembered archive is to read now."""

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
    """Yield the archive in a stream. Whatever goes wrong with it inside the block becomes our error."""
    import zipfile

    stream.seek(max(stream.seek(0, os.SEEK_END) - _END_RECORD_REACH, 0))
    _, found, end = stream.read().rpartition(SIGNATURES[1])
    if not found:
        raise FormatError(Text("the ZIP is damaged: it ends early, before its list of files; download it again"))
    # Before zipfile reads the directory, which it does whole and at a cost for each entry.
    limits.ZIP_DIRECTORY_BYTES.check(int.from_bytes(end[8:12], "little"))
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
        raise FormatError(Text("the ZIP is damaged, and cannot be unpacked; download it again")) from error


def members(archive: "zipfile.ZipFile") -> "list[zipfile.ZipInfo]":
    """Return a ZIP's files, with those first whose names suggest an image."""
    files = (info for info in archive.infolist() if info.file_size and not info.filename.startswith("__MACOSX/"))
    return sorted(files, key=lambda info: not is_likely(info))


def named(archive: "zipfile.ZipFile", name: str) -> "list[zipfile.ZipInfo]":
    """Return a list of the ZIP's one file of this name, or an empty list if it has none."""
    try:
        return [archive.getinfo(name)]
    except KeyError:
        return []


def is_likely(info: "zipfile.ZipInfo") -> bool:
    return info.filename.lower().endswith(_LIKELY)


def open_member(archive: "zipfile.ZipFile", info: "zipfile.ZipInfo") -> IO[bytes]:
    """Return a stored or deflated file. For the other methods, zipfile cannot bound what one read expands to."""
    import zipfile

    if info.flag_bits & 1:
        raise FormatError(Text("it needs a password"))
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise FormatError(Text("it is compressed with a method other than deflate: unpack it first"))
    if info.header_offset < 0:
        raise zipfile.BadZipFile("a file starts before the archive does")
    return archive.open(info)


def gunzipped(stream: IO[bytes]) -> Iterator[bytes]:
    """Yield what a gzip file holds, in chunks, through all its members. Zeros may follow the last."""
    stream.seek(0)
    inflater, count = zlib.decompressobj(_GZIP_WINDOW), 1
    while packed := stream.read(_GZIP_STEP):
        while packed := packed.lstrip(b"\0") if inflater.eof else packed:
            if inflater.eof:
                limits.GZIP_MEMBERS.check(count := count + 1)
                inflater = zlib.decompressobj(_GZIP_WINDOW)
            try:
                yield inflater.decompress(packed)
            except zlib.error as error:
                cause = Text("the gzip file is damaged before offset {offset}", offset=stream.tell())
                raise FormatError(cause) from error
            packed = inflater.unused_data
    if not inflater.eof:
        raise FormatError(Text("the gzip file is damaged: it ends early, at offset {offset}", offset=stream.tell()))
