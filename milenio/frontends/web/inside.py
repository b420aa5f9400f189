"""What the page shows of a file that is dropped on it."""

from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

import loaders
from loaders import FORMATS, Disk, File, FileType, Image
from loaders.host import printable
from milenio.description import PALETTES, block_row, file_row, host_paths, notes, summary, track_rows
from milenio.frontends.web.pictures import Reply, rgba

_MOST_ROWS = 2000
"""Of a table. A phone takes seconds to lay out more."""


def _texts(rows: Iterable[Sequence[object]]) -> list[list[str]]:
    return [[printable("" if cell is None else str(cell)) for cell in row] for row in rows]


def _view(file: File) -> str | None:
    """Return how a file can be shown."""
    if file.machine and (file.is_program or file.type is FileType.ASCII):
        return "listing"
    return "screen" if file.machine and loaders.find_screen([file]) else None


def screen_of(image: Image, files: Iterable[File]) -> Reply | None:
    """Return the likeliest screen among some of its files."""
    file = loaders.find_screen((file for file in files if file.machine), image.machine)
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
        "notes": [printable(note) for note in (*notes(image), *loaders.loading_schemes(image))],
        "faults": [printable(fault) for fault in image.faults[:_MOST_ROWS]],
        "warnings": [printable(warning) for warning in image.warnings[:_MOST_ROWS]],
        "files": [
            {"cells": cells, "view": _view(file), "saveAs": path.name, "bad": file.ok is False}
            for file, cells, path in zip(files, _texts(map(file_row, files)), host_paths(files, is_disk), strict=True)
        ],
        "isDisk": is_disk,
        "blocks": _texts(blocks),
        "leftOut": max(len(image.files), len(image.blocks), _MOST_ROWS) - _MOST_ROWS,
        "screen": screen_of(image, files),
        "formats": formats,
    }


def viewed(image: Image, index: int) -> Reply:
    """Return one file's listing, with what is odd in it, or else its screen."""
    file, warnings = image.files[index], list[str]()
    if _view(file) == "listing":
        return {"listing": loaders.listing(file, warn=warnings.append), "warnings": warnings}
    palettes = [other for other in image.files if other.name.upper().endswith(PALETTES)]
    return {"screen": screen_of(image, [file, *palettes]), "warnings": warnings}
