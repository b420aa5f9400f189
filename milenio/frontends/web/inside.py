"""What the page shows of a file that is dropped on it."""

from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

import loaders
from loaders import FORMATS, Disk, File, FileType, Image, Message, Text
from loaders.host import printable
from milenio.frontends.description import block_row, file_row, notes, summary, track_rows
from milenio.frontends.web.pictures import Reply, rgba

_MOST_ROWS = 2000
"""A table has no more rows than this, since a phone takes seconds to lay out more."""


def _shown(cell: object) -> str:
    """Return a cell as text that is safe to show. The library's own words are made so as they are translated."""
    return cell if isinstance(cell, Text) else printable("" if cell is None else str(cell))


def _texts(rows: Iterable[Sequence[object]]) -> list[list[str]]:
    return [[_shown(cell) for cell in row] for row in rows]


def _view(file: File) -> str | None:
    """Return how a file can be shown."""
    if file.machine and (file.is_program or file.type is FileType.ASCII):
        return "listing"
    return "screen" if file.machine and loaders.find_screen([file]) else None


def screen_of(image: Image, files: Iterable[File]) -> Reply | None:
    """Return the likeliest screen among some of its files."""
    file = loaders.screen_file(image, files)
    picture = loaders.picture(file) if file else None
    return rgba(picture) if picture else None


def described(image: Image) -> Reply:
    """Return its summary, its damage, its files, its blocks or tracks, its screen, and what it can be written as."""
    files, is_disk = image.files[:_MOST_ROWS], isinstance(image, Disk)
    blocks = track_rows(image.blocks, whole=False) if is_disk else list(map(block_row, image.blocks[:_MOST_ROWS]))
    formats = [name for name, machine in FORMATS.items() if machine in (None, image.machine) or not image.machine]
    formats.remove("flac")  # It is written by a library that the page lacks.
    return {
        "name": printable(image.name),
        "stem": PurePosixPath(image.name).stem,
        "summary": summary(image),
        "notes": [_shown(note) for note in (*notes(image), *loaders.loading_schemes(image))],
        "faults": loaders.grouped(image.faults)[:_MOST_ROWS],
        "warnings": loaders.grouped(image.warnings)[:_MOST_ROWS],
        "files": [
            {"cells": cells, "view": _view(file), "saveAs": path.name, "bad": file.ok is False}
            for file, cells, path in zip(files, _texts(map(file_row, files)), loaders.host_files(image), strict=False)
        ],
        "isDisk": is_disk,
        "blocks": _texts(blocks),
        "leftOut": max(len(image.files), len(image.blocks), _MOST_ROWS) - _MOST_ROWS,
        "screen": screen_of(image, files),
        "formats": formats,
    }


def viewed(image: Image, index: int) -> Reply:
    """Return one file's listing, with what is odd in it, or else its screen."""
    file, warnings = image.files[index], list[Message]()
    if _view(file) == "listing":
        return {"listing": loaders.listing(file, whole=True, warn=warnings.append), "warnings": warnings}
    return {"screen": screen_of(image, [file]), "warnings": warnings}
