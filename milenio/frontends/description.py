"""An image in words and rows, as `milenio info` and the page both show it."""

from collections.abc import Sequence

import loaders
from loaders import BlockInfo, Disk, File, FileType, Image, Part, Tape, Text, clock_time

ORIGINALS = {
    "57c266a2b6e55a82a5908ffac90a32ed78b7144a": Text("the original MILENIO (álea, 1987) for the CPC, as MAME lists it"),
    "241cca9ade4bede4f5b394b7a82022173e3afb77": Text("a CPC disk that MAME lists as Milenio; only the name matches"),
}
"""These are the known dumps of the 1987 game, by the SHA-1 of the image."""

_CHECKS = {True: Text("ok"), False: Text("BAD"), None: "-"}
_TYPES = {
    FileType.BASIC: Text("basic"),
    FileType.PROTECTED: Text("protected"),
    FileType.CODE: Text("code"),
    FileType.ASCII: Text("ascii"),
    FileType.NUMBERS: Text("numbers"),
    FileType.STRINGS: Text("strings"),
    FileType.DATA: Text("data"),
    FileType.BLOCK: Text("block"),
}
_LONGEST_NOTE = 60
"""A block's note is cut to this many characters, so that its row fits a wide terminal."""


def summary(image: Image) -> str:
    """Return its format, its machine and how long it plays."""
    machine = image.machine.full_name if image.machine else Text("machine unknown")
    what = Text("{format}, {machine}", format=image.format.upper(), machine=machine)
    return what if image.seconds is None else Text("{what}, {time}", what=what, time=clock_time(image.seconds))


def notes(image: Image) -> list[str]:
    """Return its notes, and what it is if it is a known dump."""
    if not isinstance(image, Disk):
        return list(image.notes)
    from hashlib import sha1  # This and json are slow to import, and a tape's table needs neither.

    known = ORIGINALS.get(sha1(image.content, usedforsecurity=False).hexdigest())
    return [*image.notes, *([Text("Known dump: {what}", what=known)] if known else [])]


def track_rows(tracks: Sequence[BlockInfo], whole: bool) -> list[Sequence[object]]:
    """Return the tracks, bytes, sectors and note of each row. Unless `whole`, tracks that are alike share one."""
    runs: list[list[BlockInfo]] = []
    for track in tracks:
        last = runs[-1][-1] if runs and not whole else None
        if last and (sorted(last.sectors), last.size, last.note) == (sorted(track.sectors), track.size, track.note):
            runs[-1].append(track)
        else:
            runs.append([track])
    return [
        (
            Text("{first} to {last}", first=first.kind, last=run[-1].kind) if run[1:] else first.kind,
            first.size,
            bytes(first.sectors).hex(" ").upper(),
            first.note,
        )
        for run in runs
        for first in run[:1]
    ]


def _address(file: File, value: int | None) -> str | None:
    return None if value is None else Text("line {number}", number=value) if file.load is None else f"{value:04X}h"


def block_row(block: BlockInfo) -> Sequence[object]:
    """Return a block's number, offset, time, kind, size, check, content and note."""
    time = None if block.start is None else clock_time(block.start)
    note = block.note[:_LONGEST_NOTE] if len(block.note) > _LONGEST_NOTE else block.note
    return block.number, block.offset, time, block.kind, block.size, _CHECKS[block.ok], block.holds, note


def part_title(number: int, part: Part) -> str:
    """Return a part's number, name and length, and whether the tape stops before it."""
    title = (
        Text("Part {number}: {name}", number=number, name=part.name)
        if part.name
        else Text("Part {number}", number=number)
    )
    title = Text("{what}, {time}", what=title, time=clock_time(part.seconds))
    if part.waits():
        return Text("{what}, after a stop", what=title)
    return Text("{what}, after a stop on a 48K", what=title) if part.stop else title


def block_rows(image: Image) -> list[Sequence[object] | str]:
    """Return a row for each block of a tape. Where it has several parts, each one's title comes before its blocks."""
    parts = loaders.parts_of(image) if isinstance(image, Tape) else []
    titles = {
        part.blocks[0].number: part_title(n, part) for n, part in reversed(list(enumerate(parts, 1))) if parts[1:]
    }
    return [row for block in image.blocks for row in (titles.get(block.number), block_row(block)) if row]


def file_row(file: File) -> Sequence[object]:
    """Return a file's name, type, size, load address, start and check."""
    addresses = _address(file, file.load), _address(file, file.exec)
    return (
        file.name or Text("(no name)"),
        _TYPES[file.type],
        len(loaders.file_bytes(file)),
        *addresses,
        _CHECKS[file.ok],
    )
