"""SCL: a TR-DOS disk's catalogue entries, less their places, and then its files' sectors and a checksum."""

from dataclasses import replace

from construct import Byte, Bytes, Const, ConstructError, PrefixedArray, Struct

from loaders.common.file import Machine
from loaders.disk.layouts import TRDOS_FILES, TRDOS_SECTOR, TRDOS_TRACK_SECTORS, TrdosSystem
from loaders.disk.model import Volume
from loaders.errors import FormatError

SIGNATURE = b"SINCLAIR"
Catalogue = Struct(Const(SIGNATURE), "files" / PrefixedArray(Byte, Struct("about" / Bytes(13), "sectors" / Byte)))
_TRACK = TRDOS_TRACK_SECTORS * TRDOS_SECTOR
_MOST_SECTORS = 255 * TRDOS_TRACK_SECTORS
_CHECKSUM = 4


def read(content: bytes) -> Volume:
    """Return the disk that the files would make, one after another from track 1. Its track 0 is only implied."""
    try:
        catalogue = Catalogue.parse(content)
    except ConstructError:
        raise FormatError(f"the file ends inside the SCL's catalogue, at offset {len(content)}") from None
    start, place, entries = len(Catalogue.build(catalogue)), TRDOS_TRACK_SECTORS, b""
    if len(catalogue.files) > TRDOS_FILES or sum(file.sectors for file in catalogue.files) > _MOST_SECTORS:
        raise FormatError(f"its catalogue, at offset {len(SIGNATURE)}, lists more than a TR-DOS disk holds")
    for file in catalogue.files:
        entries += file.about + bytes([file.sectors, *reversed(divmod(place, TRDOS_TRACK_SECTORS))])
        place += file.sectors
    end = start + place * TRDOS_SECTOR - _TRACK
    first = (entries.ljust(8 * TRDOS_SECTOR, b"\0") + TrdosSystem.build({})).ljust(_TRACK, b"\0")
    volume = Volume("scl", Machine.SPECTRUM, first + content[start:end])
    volume.cut_into_tracks(TRDOS_TRACK_SECTORS, 2, sector_bytes=TRDOS_SECTOR)

    def in_file(offset: int) -> int:
        return offset - _TRACK + start if offset >= _TRACK else -1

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
        volume.report.warnings.append(f"the file ends at offset {len(content)}, before its checksum")
    elif sum(content[:end]) != int.from_bytes(content[end : end + _CHECKSUM], "little"):
        volume.report.faults.append(f"its checksum, at offset {end}, fails")
    return volume
