"""How much input is accepted. Each limit is well above any real file; docs/formats.md lists them."""

import zlib

from loaders.errors import FormatError, LimitError
from loaders.messages import NOWHERE, Place
from loaders.sentences import Text


class Limit(int):
    """The most of something that is accepted."""

    excess: Text
    """The words for an input that is past it."""

    def check(self, amount: float, place: Place = NOWHERE) -> None:
        """Raise `LimitError` if the amount is past the limit."""
        if amount > self:
            raise self.error(place)

    def error(self, place: Place = NOWHERE) -> LimitError:
        """Return the error for an input that is past the limit."""
        return LimitError(Text("{excess}, which is the limit", excess=self.excess), place=place)


def _limit(most: int, excess: str) -> Limit:
    """Return a limit. The template of its words may give it as a count, in megabytes or in hours."""
    limit = Limit(most)
    limit.excess = Text(excess, most=most, megabytes=most >> 20, hours=most // 3600)
    return limit


IMAGE_BYTES = _limit(64 << 20, "it is larger than {megabytes} MB")
EXPANDED_BYTES = _limit(32 << 20, "it expands to more than {megabytes} MB")
ZIP_DIRECTORY_BYTES = _limit(1 << 20, "the ZIP's list of files is larger than {megabytes} MB")
ZIPPED_RECORDING_BYTES = _limit(1 << 30, "it holds more than {megabytes:,} MB of zipped audio")
GZIP_MEMBERS = _limit(50_000, "the gzip file has more than {most:,} members")
BLOCKS = _limit(50_000, "it has more than {most:,} blocks")
COMPLEX_BLOCKS = _limit(6_000, "it has more than {most:,} generalized, CSW or Kansas City blocks")
BLOCKS_PLAYED = _limit(200_000, "its jumps or loops play more than {most:,} blocks")
PULSES = _limit(120_000_000, "it has more than {most:,} pulses")
LONG_CSW_PULSES = _limit(500_000, "it has more than {most:,} pulses of over 255 samples")
PZX_REPEATS = _limit(1_000_000, "it has more than {most:,} repeated or long pulses")
VOC_BLOCKS = _limit(400_000, "it has more than {most:,} blocks")
PLAYING_TIME = _limit(4 * 3600, "its playing time is more than {hours} hours")
LONGEST_TAPE = int(PLAYING_TIME)
"""The longest playing time that is accepted, in seconds."""
RUNNING_TIME = _limit(1800, "it plays for more than {most:,} seconds, to be run in the simulator")
DISK_FILES = _limit(10_000, "it has more than {most:,} files and folders")
MOVED_FILES = _limit(1_000, "it has more than {most:,} files to move")
PROGRAM_LOADS = _limit(250, "it has more than {most:,} statements that load")
PICTURE_PIXELS = _limit(64_000_000, "it has more than {most:,} pixels")
SAMPLE_RATES = range(8000, 384_001)
CHANNELS = 8
"""A recording with more channels than this is refused."""


def inflate(packed: bytes, used: int) -> tuple[bytes, bool]:
    """Return what can be read of a zlib stream, and whether that was all of it. `used` counts against the limit."""
    stream, data = zlib.decompressobj(), bytearray()
    try:
        for start in range(0, len(packed), 4096):
            data += stream.decompress(packed[start : start + 4096])
            EXPANDED_BYTES.check(used + len(data))
            if stream.eof:
                break
    except zlib.error as error:
        if not data:
            raise FormatError(Text("its compressed data cannot be expanded")) from error
    return bytes(data), stream.eof


def check_audio(rate: int, channels: int) -> None:
    """Raise `FormatError` for a sample rate or a number of channels that no recording of a tape has."""
    if rate not in SAMPLE_RATES or not 1 <= channels <= CHANNELS:
        raise FormatError(
            Text("{channels} channels at {rate} Hz are no recording of a tape", channels=channels, rate=rate)
        )
