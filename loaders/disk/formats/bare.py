"""A +3's or a CPC's sectors end to end, as cpmtools writes them. Only the directory's place tells their IDs."""

import re

from loaders.common.match import Match
from loaders.disk.layouts import CPC_DATA, CPC_SYSTEM, PLUS3, SECTOR, CpmLayout
from loaders.disk.model import Volume

_FILE, _OTHER = rb"[\0-\x0f][!-~\xa1-\xfe][ -~\xa0-\xfe]{10}[\0-\x1f].{2}[\0-\x80].{16}", rb"[\x20\x21\xe5].{31}"
_DIRECTORY = re.compile(b"(?=(?:%b){0,63}%b)(?:%b|%b){64}" % (_OTHER, _FILE, _FILE, _OTHER), re.DOTALL)
"""It has at least one file, and nothing else but free entries, a label and dates."""
_TRACK = PLUS3.sectors * SECTOR
_MOST_CYLINDERS = 84


def _layout(content: bytes) -> CpmLayout | None:
    layouts = CPC_DATA, PLUS3, CPC_SYSTEM
    return next((layout for layout in layouts if _DIRECTORY.match(content, layout.reserved * _TRACK)), None)


def match(content: bytes) -> Match:
    fits = len(content) % SECTOR == 0 and len(content) <= 2 * _MOST_CYLINDERS * _TRACK
    return Match.SIZE if fits and _layout(content) else Match.NO


def read(content: bytes) -> Volume:
    layout = _layout(content)
    assert layout
    is_specified_with_two = layout is PLUS3 and content[0] == 3 and content[1] & 3 > 0
    sides = 2 if is_specified_with_two or len(content) > _MOST_CYLINDERS * _TRACK else 1
    volume = Volume("bare-dsk", layout.machine, content)
    volume.cut_into_tracks(layout.sectors, sides, layout.first_id)
    return volume
