"""SCL: a TR-DOS disk's catalogue entries, less their places, and then its files' sectors and a checksum."""

from dataclasses import replace

from construct import Byte, Bytes, Const, ConstructError, PrefixedArray, Struct

from loaders.common.file import Machine
from loaders.disk.layouts import (
    TRDOS_FILES,
    TRDOS_SECTOR,
    TRDOS_TRACK,
    TRDOS_TRACK_SECTORS,
    trdos_first_track,
)
from loaders.disk.model import Volume
from loaders.errors import FormatError
from loaders.sentences import Text

SIGNATURE = b"SINCLAIR"
Catalogue = Struct(Const(SIGNATURE), "files" / PrefixedArray(Byte, Struct("about" / Bytes(13), "sectors" / Byte)))
_MOST_SECTORS = 255 * TRDOS_TRACK_SECTORS
_CHECKSUM = 4


def read(content: bytes) -> Volume:
    """Return the disk that the files would make, one after another from track 1. Its track 0 is only implied."""
    try:
        catalogue = Catalogue.parse(content)
    except ConstructError:
        raise FormatError(Text("the file ends inside the SCL's catalogue, at offset {at}", at=len(content))) from None
    start, sectors = len(Catalogue.build(catalogue)), sum(file.sectors for file in catalogue.files)
    if len(catalogue.files) > TRDOS_FILES or sectors > _MOST_SECTORS:
        raise FormatError(Text("its catalogue, at offset {at}, lists more than a TR-DOS disk holds", at=len(SIGNATURE)))
    end = start + sectors * TRDOS_SECTOR
    first = trdos_first_track([(file.about, file.sectors) for file in catalogue.files])
    volume = Volume("scl", Machine.SPECTRUM, first + content[start:end])
    volume.cut_into_tracks(TRDOS_TRACK_SECTORS, 2, sector_bytes=TRDOS_SECTOR)

    def in_file(offset: int) -> int:
        return offset - TRDOS_TRACK + start if offset >= TRDOS_TRACK else -1

    volume.content, volume.tracks = (
        content,
        [
            track._replace(
                offset=max(in_file(track.offset), 0),
                sectors=tuple(replace(sector, offset=in_file(sector.offset)) for sector in track.sectors),
            )
            for track in volume.tracks
        ],
    )
    if len(content) < end + _CHECKSUM:
        volume.report.warn(Text("the file ends at offset {at}, before its checksum", at=len(content)))
    elif sum(content[:end]) != int.from_bytes(content[end : end + _CHECKSUM], "little"):
        volume.report.fault(Text("its checksum, at offset {at}, fails, so any of its files may be wrong", at=end))
        volume.is_in_doubt = True
    return volume
