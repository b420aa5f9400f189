"""What the page shows of a file that is dropped on it."""

from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from typing import Literal

import loaders
from loaders import FORMATS, Disk, File, FileType, Image, Text
from loaders.host import printable
from milenio.frontends.description import block_rows, file_row, notes, summary, track_rows
from milenio.frontends.web.replies import Description, Listing

_MOST_ROWS = 2000
"""A table has no more rows than this, since a phone takes seconds to lay out more."""


def _shown(cell: object) -> str:
    """Return a cell as text that is safe to show. The library's own words are made so as they are translated."""
    return cell if isinstance(cell, Text) else printable("" if cell is None else str(cell))


def _texts(rows: Iterable[Sequence[object]]) -> list[list[str]]:
    return [[_shown(cell) for cell in row] for row in rows]


def _view(image: Image, file: File) -> Literal["program", "text", "screen"] | None:
    """Return how a file can be shown."""
    if not file.machine:
        return None
    if file.is_program or file.type is FileType.ASCII:
        return "program" if file.is_program else "text"
    return "screen" if loaders.find_picture(image, [file]) else None


def described(image: Image) -> Description:
    """Return its summary, its damage, its files, its blocks or tracks, and what it can be written as."""
    files, is_disk = image.files[:_MOST_ROWS], isinstance(image, Disk)
    blocks = (
        track_rows(image.blocks, whole=False)
        if is_disk
        else [[row] if isinstance(row, str) else row for row in block_rows(image)[:_MOST_ROWS]]
    )
    formats = [name for name, machine in FORMATS.items() if machine in (None, image.machine) or not image.machine]
    formats = [name for name in formats if name not in ("flac", "z80")]  # The page lacks what writes them.
    return {
        "name": printable(image.name),
        "stem": PurePosixPath(image.name).stem,
        "summary": summary(image),
        "notes": [_shown(note) for note in (*notes(image), *loaders.loading_schemes(image))],
        "faults": [*loaders.grouped(image.faults)[:_MOST_ROWS]],
        "warnings": [*loaders.grouped(image.warnings)[:_MOST_ROWS]],
        "files": [
            {"cells": cells, "view": _view(image, file), "saveAs": path.name, "bad": file.ok is False}
            for file, cells, path in zip(files, _texts(map(file_row, files)), loaders.host_files(image), strict=False)
        ],
        "isDisk": is_disk,
        "blocks": _texts(blocks),
        "leftOut": max(len(image.files), len(image.blocks), _MOST_ROWS) - _MOST_ROWS,
        "hasScreen": loaders.find_picture(image, files) is not None,
        "formats": formats,
    }


def listed(file: File) -> Listing:
    """Return a program's listing or a text, with what is odd in it."""
    warnings: list[str] = []
    return Listing(text=loaders.listing(file, whole=True, warn=warnings.append), warnings=warnings)
