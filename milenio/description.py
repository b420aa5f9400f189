"""An image in words and rows, as `milenio info` and the page both show it."""

from collections.abc import Sequence
from pathlib import Path

import loaders
from loaders import BlockInfo, Disk, File, Image, clock_time
from loaders.host import host_name

ORIGINALS = {
    "57c266a2b6e55a82a5908ffac90a32ed78b7144a": "the original MILENIO (álea, 1987) for the CPC, as MAME lists it",
    "241cca9ade4bede4f5b394b7a82022173e3afb77": "a CPC disk that MAME lists as Milenio; only the name matches",
}
"""By the SHA-1 of the image."""

PALETTES = (".PL5", ".PL6", ".PL7", ".PAL")
"""The extensions of a file that holds the palette for the MSX2 picture of the same name."""
_CHECKS = {True: "ok", False: "BAD", None: "-"}
_LONGEST_NOTE = 60


def summary(image: Image) -> str:
    """Return its format, its machine and how long it plays."""
    what = [image.format.upper(), image.machine.full_name if image.machine else "machine unknown"]
    return ", ".join(what + ([] if image.seconds is None else [clock_time(image.seconds)]))


def notes(image: Image) -> list[str]:
    """Return its notes, and what it is if it is a known dump."""
    if not isinstance(image, Disk):
        return list(image.notes)
    from hashlib import sha1  # This and json are slow to import, and a tape's table needs neither.

    known = ORIGINALS.get(sha1(image.content, usedforsecurity=False).hexdigest())
    return [*image.notes, *([f"Known dump: {known}"] if known else [])]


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
            first.kind + f" to {run[-1].kind}" * (len(run) > 1),
            first.size,
            bytes(first.sectors).hex(" ").upper(),
            first.note,
        )
        for run in runs
        for first in run[:1]
    ]


def _address(file: File, value: int | None) -> str | None:
    return None if value is None else f"line {value}" if file.load is None else f"{value:04X}h"


def block_row(block: BlockInfo) -> Sequence[object]:
    """Return a block's number, offset, time, kind, size, check and note."""
    time = None if block.start is None else clock_time(block.start)
    return block.number, block.offset, time, block.kind, block.size, _CHECKS[block.ok], block.note[:_LONGEST_NOTE]


def file_row(file: File) -> Sequence[object]:
    """Return a file's name, type, size, load address, start and check."""
    addresses = _address(file, file.load), _address(file, file.exec)
    return file.name or "(no name)", file.type, len(loaders.file_bytes(file)), *addresses, _CHECKS[file.ok]


def host_paths(files: Sequence[File], has_folders: bool) -> list[Path]:
    """Return where each file goes, below the output folder. No two share a path, and none is a folder of another."""
    taken: dict[Path, set[str]] = {Path(): set()}
    folders: dict[tuple[Path, str], Path] = {}
    paths = []
    for number, file in enumerate(files, 1):
        *parents, name = file.name.split("/") if has_folders else [file.name]
        folder = Path()
        for parent in parents:
            if (folder, parent) not in folders:
                folders[folder, parent] = folder / host_name(parent, taken[folder])
            folder = folders[folder, parent]
            taken.setdefault(folder, set())
        paths.append(folder / host_name(name.strip() or f"file{number:03}", taken[folder]))
    return paths
