"""TRD: a TR-DOS disk's sectors end to end. Those after the last file are often left out."""

from loaders.common.file import Machine
from loaders.common.match import Match
from loaders.disk.layouts import TRDOS_SECTOR, TRDOS_TRACK_SECTORS, trdos_sides
from loaders.disk.model import Volume

_SYSTEM_SECTOR = slice(8 * TRDOS_SECTOR, 9 * TRDOS_SECTOR)
_LARGEST = 256 * TRDOS_TRACK_SECTORS * TRDOS_SECTOR
"""The catalogue counts tracks in one byte."""


def match(content: bytes) -> Match:
    return Match.SIZE if len(content) <= _LARGEST and trdos_sides(content[_SYSTEM_SECTOR]) else Match.NO


def read(content: bytes) -> Volume:
    volume = Volume("trd", Machine.SPECTRUM, content)
    volume.cut_into_tracks(TRDOS_TRACK_SECTORS, trdos_sides(content[_SYSTEM_SECTOR]), sector_bytes=TRDOS_SECTOR)
    return volume
