"""The DSK images of the CPC and the +3, standard and extended: a table of tracks, each with a table of sectors."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from construct import Array, Byte, Bytes, Default, Int16ul, Padding, Struct

from loaders.common.file import Machine
from loaders.disk.model import CRC_ERROR, DELETED_DATA, Sector, Track, Volume, cut_track
from loaders.errors import FormatError
from loaders.messages import Place
from loaders.sentences import Text

STANDARD, EXTENDED = b"MV - CPCEMU Disk-File\r\nDisk-Info\r\n", b"EXTENDED CPC DSK File\r\nDisk-Info\r\n"
SIGNATURES = STANDARD[:8], EXTENDED[:8]
"""Only the first eight bytes of each signature are compared, since real files agree on no more."""
TRACK_TAG = b"Track-Info\r\n"

DiskHeader = Struct(
    "signature" / Bytes(34),
    "creator" / Bytes(14),
    "tracks" / Byte,
    "sides" / Byte,
    "track_bytes" / Int16ul,
    "track_pages" / Bytes(204),
)
TrackHeader = Struct(
    "tag" / Bytes(12),
    Padding(4),
    "track" / Byte,
    "side" / Byte,
    Padding(2),
    "size_code" / Byte,
    "sectors" / Byte,
    "gap" / Default(Byte, 0x52),
    "filler" / Default(Byte, 0xE5),
)
SectorHeader = Struct(
    "track" / Byte,
    "side" / Byte,
    "id" / Byte,
    "size_code" / Byte,
    "status1" / Default(Byte, 0),
    "status2" / Default(Byte, 0),
    "stored" / Int16ul,
)
_PAGE = 256
_DATA_ERROR, _DELETED_DATA = 0x20, 0x40
_MOST_SECTORS = 20_000
"""No more sectors than this are read. It is several times what any real disk has."""
_LARGEST_STORED = 0x1800
"""A standard image keeps this much of a sector that is larger than a track."""
_USUAL_TRACKS = 40
_NARROW_GAP = 0x10
"""With only this many bytes between them, ten sectors fit on a track."""


def _size(code: int) -> int:
    return 128 << min(code, 8)


def _track(content: bytes, number: int, side: int, offset: int, end: int, extended: bool) -> Track:
    track = TrackHeader.parse(content[offset : offset + TrackHeader.sizeof()])
    table = offset + TrackHeader.sizeof()
    count = min(track.sectors, (min(end, len(content)) - table) // SectorHeader.sizeof())
    table_bytes = count * SectorHeader.sizeof()
    at = offset - (TrackHeader.sizeof() + table_bytes) // -_PAGE * _PAGE  # Over 29 sectors take a second page.
    sectors, cylinders = [], Counter[int]()
    for header in Array(count, SectorHeader).parse(content[table : table + table_bytes]):
        size = _size(header.size_code)
        stored = header.stored if extended else min(_size(track.size_code), _LARGEST_STORED)
        data = content[at : min(at + min(stored, size), end)]
        flaw = Text("the image ends inside it") if at + min(stored, size) > len(content) else ""
        flaw = flaw or (CRC_ERROR if (header.status1 | header.status2) & _DATA_ERROR else "")
        copies = stored // size if extended and stored > size and stored % size == 0 else 1
        oddity = DELETED_DATA if header.status2 & _DELETED_DATA else ""
        oddity = oddity or (Text("it is stored at another size than its own") if size != len(data) else "")
        state: dict[str, Any] = {"flaw": flaw, "copies": copies, "oddity": oddity}
        sectors.append(Sector(track=number, side=side, id=header.id, data=data, offset=at, **state))
        at += stored
        cylinders[header.track] += 1
    return Track(number, side, offset, tuple(sectors), max(cylinders, key=cylinders.__getitem__, default=number))


def read(content: bytes) -> Volume:
    if len(content) < DiskHeader.sizeof():
        raise FormatError(Text("the file ends inside the DSK header, at offset {at}", at=len(content)))
    header, extended = DiskHeader.parse(content), content.startswith(SIGNATURES[1])
    volume = Volume("edsk" if extended else "dsk", Machine.CPC, content)
    sides, offset, sectors = 2 if header.sides & 3 == 2 else 1, DiskHeader.sizeof(), 0
    count = header.tracks * sides
    sizes = [pages * _PAGE for pages in header.track_pages[:count]] if extended else [header.track_bytes] * count
    for index, size in enumerate(sizes):
        number, side = divmod(index, sides)
        where = Place(track=number, side=side, offset=offset)
        track = Track(number, side, offset, (), number)
        if size and offset + TrackHeader.sizeof() <= len(content):
            if content.startswith(TRACK_TAG[:10], offset) and sectors < _MOST_SECTORS:
                track = _track(content, number, side, offset, offset + size, extended)
            elif len(set(content[offset : offset + _PAGE])) > 1:
                volume.report.fault(Text("it does not start with a track header"), where)
        sectors += len(found := track.sectors)
        volume.tracks.append(track)
        offset += size
        if offset > len(content):
            # Some tools declare the 42 tracks that a drive can reach, and store the 40 that are used.
            harmless = (number >= _USUAL_TRACKS and not found) or (
                found and index == len(sizes) - 1 and not found[-1].flaw
            )
            (volume.report.warn if harmless else volume.report.fault)(cut_track(offset - len(content)), where)
            break
    if offset < len(content) and not content.startswith(b"Offset-Info", offset):
        volume.report.warn(Text("{count:,} bytes follow the last track", count=len(content) - offset))
    return volume


def write(tracks: Sequence[Sequence[tuple[int, bytes]]], sides: int = 1) -> bytes:
    """Return an extended image. Each track is its 512-byte sectors with their IDs, in the order that they pass."""
    parts = []
    for index, sectors in enumerate(tracks):
        place = {"track": index // sides, "side": index % sides, "size_code": 2}
        gap = {"gap": _NARROW_GAP} if len(sectors) > 9 else {}
        table = TrackHeader.build(place | gap | {"tag": TRACK_TAG, "sectors": len(sectors)})
        table += b"".join(SectorHeader.build(place | {"id": id, "stored": len(data)}) for id, data in sectors)
        parts.append(table.ljust(_PAGE, b"\0") + b"".join(data for _, data in sectors))
    pages = bytes(len(part) // _PAGE for part in parts).ljust(204, b"\0")
    fields = {"tracks": len(tracks) // sides, "sides": sides, "track_bytes": 0, "track_pages": pages}
    header: bytes = DiskHeader.build(fields | {"signature": EXTENDED, "creator": b"Milenio".ljust(14, b"\0")})
    return header + b"".join(parts)
