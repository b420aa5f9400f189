"""TRD: a TR-DOS disk's sectors end to end. Those after the last file are often left out."""

from loaders.common.file import Machine
from loaders.common.match import Match
from loaders.disk.layouts import TRDOS_SECTOR, TRDOS_TRACK, TRDOS_TRACK_SECTORS, trdos_sides
from loaders.disk.model import Volume, is_filler

_SYSTEM_SECTOR = slice(8 * TRDOS_SECTOR, 9 * TRDOS_SECTOR)
_LARGEST = 256 * TRDOS_TRACK_SECTORS * TRDOS_SECTOR
"""A TRD has at most this many bytes, since the catalogue counts tracks in one byte."""
_MOST_CYLINDERS = 86
"""No drive reaches more than this many tracks on one side."""


def match(content: bytes) -> Match:
    return Match.SIZE if len(content) <= _LARGEST and trdos_sides(content[_SYSTEM_SECTOR]) else Match.NO


def _has_idle_side(content: bytes) -> bool:
    """Return whether a disk of one side was copied on both, so that every second track of the image is not its own."""
    tracks = [content[at : at + TRDOS_TRACK] for at in range(0, len(content), TRDOS_TRACK)]
    return all(map(is_filler, tracks[1::2])) or not all(map(is_filler, tracks[_MOST_CYLINDERS:]))


def read(content: bytes) -> Volume:
    volume = Volume("trd", Machine.SPECTRUM, content)
    sides = 2 if trdos_sides(content[_SYSTEM_SECTOR]) == 2 or _has_idle_side(content) else 1
    volume.cut_into_tracks(TRDOS_TRACK_SECTORS, sides, sector_bytes=TRDOS_SECTOR)
    return volume
