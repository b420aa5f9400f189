"""How much input is accepted. Each limit is well above any real file; docs/formats.md lists them."""

import zlib

from loaders.errors import FormatError, LimitError

IMAGE_BYTES = 64 << 20
EXPANDED_BYTES = 32 << 20
ZIP_DIRECTORY_BYTES = 1 << 20
ZIPPED_RECORDING_BYTES = 1 << 30
GZIP_MEMBERS = 50_000
BLOCKS = 50_000
COMPLEX_BLOCKS = 6_000
"""The TZX blocks that are slow to parse: generalized, CSW and Kansas City."""
BLOCKS_PLAYED = 200_000
PULSES = 120_000_000
LONG_CSW_PULSES = 500_000
PZX_REPEATS = 1_000_000
VOC_BLOCKS = 400_000
LONGEST_TAPE = 4 * 3600
"""In seconds."""
DISK_FILES = 10_000
MOVED_FILES = 1_000
PROGRAM_LOADS = 250
"""Statements that load, in one program that is moved between tape and disk."""
PICTURE_PIXELS = 64_000_000
SAMPLE_RATES = range(8000, 384_001)
CHANNELS = 8


def check(amount: float, limit: int, what: str) -> None:
    if amount > limit:
        raise LimitError(f"more than {limit:,} {what}, which is the limit")


def inflate(packed: bytes, used: int) -> tuple[bytes, bool]:
    """As much of a zlib stream as can be read, and whether that was all of it. `used` counts against the limit."""
    stream, data = zlib.decompressobj(), bytearray()
    try:
        for start in range(0, len(packed), 4096):
            data += stream.decompress(packed[start : start + 4096])
            check(used + len(data), EXPANDED_BYTES, "bytes once expanded")
            if stream.eof:
                break
    except zlib.error as error:
        if not data:
            raise FormatError("its compressed data cannot be expanded") from error
    return bytes(data), stream.eof


def check_audio(rate: int, channels: int) -> None:
    """Raise `FormatError` for a sample rate or a number of channels that no recording of a tape has."""
    if rate not in SAMPLE_RATES or not 1 <= channels <= CHANNELS:
        raise FormatError(f"{channels} channels at {rate} Hz are no recording of a tape")
