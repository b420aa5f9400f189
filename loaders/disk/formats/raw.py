"""The MSX's DSK: sectors end to end, with no header."""

from loaders.common.file import Machine
from loaders.common.match import Match
from loaders.disk.layouts import SECTOR
from loaders.disk.model import Volume

_SIZES = range(4 * SECTOR, (3 << 20) + 1)
"""From a boot sector, two FATs and a directory, to the largest floppy."""


def match(content: bytes) -> Match:
    return Match.NO if len(content) not in _SIZES else Match.POSSIBLE if len(content) % SECTOR else Match.SIZE


def read(content: bytes) -> Volume:
    """Return a volume with no tracks as yet."""
    return Volume("msx-dsk", Machine.MSX, content, is_raw=True)
