"""DMK: each track as the controller reads it whole, after a table of the places of its sectors' ID fields."""

import re
from binascii import crc_hqx
from collections.abc import Iterator

from construct import Array, Byte, Const, Int16ul, Padding, Struct

from loaders.common.file import Machine
from loaders.common.match import Match
from loaders.disk.model import CRC_ERROR, DELETED_DATA, Sector, Track, Volume, cut_track
from loaders.messages import Place
from loaders.sentences import Text

Header = Struct(
    "write_protected" / Byte, "tracks" / Byte, "track_bytes" / Int16ul, "options" / Byte, Padding(7), Const(bytes(4))
)
Table = Array(64, Int16ul)
_ONE_SIDE, _SINGLE_BYTES = 0x10, 0xC0
"""These are bits of the header's options. Without _SINGLE_BYTES, a single-density sector has each byte twice."""
_DOUBLE_DENSITY, _PLACE = 0x8000, 0x3FFF
_SYNC, _ID_MARK, _ID_BYTES = b"\xa1" * 3, 0xFE, 7
_DATA_MARK = {True: re.compile(rb"(?<=\xa1{3})[\xf8-\xfb]"), False: re.compile(rb"(?<=\0)[\xf8-\xfb]")}
_USUAL_MARK = 0xFB
_LONGEST_GAP = 50
"""The controller looks for a sector's data within this many bytes after its ID field."""
_MOST_TRACKS = 96
"""A file whose header claims more tracks than this is not taken for a DMK."""


def _sectors(raw: bytes, number: int, side: int, offset: int, options: int) -> Iterator[tuple[int, Sector]]:
    """Yield each sector of a track, after the cylinder that it says it is on."""
    for pointer in filter(None, Table.parse(raw.ljust(Table.sizeof(), b"\0"))):
        is_double, at = bool(pointer & _DOUBLE_DENSITY), pointer & _PLACE
        step, sync = 1 if is_double or options & _SINGLE_BYTES else 2, _SYNC * is_double
        onwards = (raw[at:] + raw[Table.sizeof() : at])[::step]  # A sector may run on over the index hole.
        if len(onwards) < _ID_BYTES or onwards[0] != _ID_MARK:
            continue
        cylinder, _, id, size_code = onwards[1:5]
        mark = _DATA_MARK[is_double].search(onwards, _ID_BYTES, _ID_BYTES + _LONGEST_GAP)
        start, size = mark.end() if mark else 0, 128 << size_code % 4 if mark else 0
        fields = onwards[:_ID_BYTES], onwards[start - 1 : start + size + 2]
        flaw: str = "" if mark else Text("it has no data")
        if mark and any(crc_hqx(sync + field, 0xFFFF) for field in fields):
            flaw = CRC_ERROR
        is_in_one_piece = step == 1 and at + start + size <= len(raw)
        yield (
            cylinder,
            Sector(
                track=number,
                side=side,
                id=id,
                data=onwards[start : start + size],
                offset=offset + at + start if is_in_one_piece else -1,
                flaw=flaw,
                oddity=DELETED_DATA if mark and mark[0][0] != _USUAL_MARK else "",
            ),
        )


def match(content: bytes) -> Match:
    """Return SIGNATURE if the header and the first table lead to a whole sector, which is as good as a signature."""
    if not re.match(rb"[\0\xff].{11}\0{4}", content, re.DOTALL):
        return Match.NO
    header, start = Header.parse(content), Header.sizeof()
    if not (0 < header.tracks <= _MOST_TRACKS and Table.sizeof() < header.track_bytes <= _PLACE):
        return Match.NO
    first = _sectors(content[start : start + header.track_bytes], 0, 0, start, header.options)
    return Match.SIGNATURE if any(not sector.flaw for _, sector in first) else Match.NO


def read(content: bytes) -> Volume:
    header, volume = Header.parse(content), Volume("dmk", Machine.MSX, content)
    sides = 1 if header.options & _ONE_SIDE else 2
    for index in range(header.tracks * sides):
        (number, side), offset = divmod(index, sides), Header.sizeof() + index * header.track_bytes
        raw = content[offset : offset + header.track_bytes]
        found = list(_sectors(raw, number, side, offset, header.options))
        cylinder = found[0][0] if found else number
        volume.tracks.append(Track(number, side, offset, tuple(sector for _, sector in found), cylinder))
        if missing := header.track_bytes - len(raw):
            volume.report.fault(cut_track(missing), Place(track=number, side=side, offset=offset))
            break
    return volume
