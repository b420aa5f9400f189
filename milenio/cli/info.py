"""`milenio info`: a table for people, or JSON."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

import loaders
from loaders import BlockInfo, Disk, File, Image, LoaderError, OptionError, clock_time
from loaders.host import printable
from milenio.cli.console import complain, report
from milenio.cli.parser import Options
from milenio.cli.sources import open_source

ORIGINALS = {
    "57c266a2b6e55a82a5908ffac90a32ed78b7144a": "the original MILENIO (álea, 1987) for the CPC, as MAME lists it",
    "241cca9ade4bede4f5b394b7a82022173e3afb77": "a CPC disk that MAME lists as Milenio; only the name matches",
}
"""By the SHA-1 of the image."""

_CHECKS = {True: "ok", False: "BAD", None: "-"}
_MOST_ROWS = 60


def _notes(image: Image) -> list[str]:
    if not isinstance(image, Disk):
        return list(image.notes)
    from hashlib import sha1  # This and json are slow to import, and a tape's table needs neither.

    known = ORIGINALS.get(sha1(image.content, usedforsecurity=False).hexdigest())
    return [*image.notes, *([f"Known dump: {known}"] if known else [])]


def _file_fields(file: File) -> dict[str, object]:
    from hashlib import sha256

    data = loaders.file_bytes(file)
    about = {"name": file.name, "type": file.type, "size": len(data), "load": file.load, "exec": file.exec}
    return about | {"sha256": sha256(data).hexdigest(), "ok": file.ok}


def _as_json(source: str, image: Image | None, error: str | None = None) -> str:
    import json

    return json.dumps(
        {
            "path": source,
            "format": image.format if image else None,
            "machine": image.machine if image else None,
            "seconds": round(image.seconds, 3) if image and image.seconds is not None else None,
            "blocks": [asdict(block) for block in image.blocks] if image else [],
            "warnings": [*image.faults, *image.warnings] if image else [error],
            "files": [_file_fields(file) for file in image.files] if image else [],
            "notes": _notes(image) if image else [],
            "schemes": loaders.loading_schemes(image) if image else [],
            "ok": bool(image and not image.faults),
            "error": error,
        }
    )


def _table(header: str, rows: Sequence[Sequence[object]], whole: bool) -> Iterator[str]:
    """Yield a table's lines. A column whose name starts with > is aligned to the right."""
    names = header.split()
    shown = rows if whole or len(rows) <= _MOST_ROWS else rows[: _MOST_ROWS - 10]
    cells = [
        [name.lstrip(">") for name in names],
        *([printable("" if c is None else str(c)) for c in row] for row in shown),
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    yield ""
    for row in cells:
        columns = zip(row, widths, names, strict=True)
        yield "  " + "  ".join(cell.rjust(n) if name[0] == ">" else cell.ljust(n) for cell, n, name in columns).rstrip()
    if len(shown) < len(rows):
        yield f"  ... and {len(rows) - len(shown):,} more (--all lists them)"


def _track_rows(tracks: Sequence[BlockInfo], whole: bool) -> list[Sequence[object]]:
    """Tracks that are alike go on one row."""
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


def _as_text(source: str, image: Image, whole: bool) -> Iterator[str]:
    what = [image.format.upper(), image.machine.full_name if image.machine else "machine unknown"]
    yield printable(f"{source}: {', '.join(what + ([] if image.seconds is None else [clock_time(image.seconds)]))}")
    yield from (f"  {printable(note)}" for note in _notes(image))
    if schemes := loaders.loading_schemes(image):
        yield f"  Loading scheme{'s' * (len(schemes) > 1)}, by the timings: {', '.join(schemes)}"
    if isinstance(image, Disk):
        yield from _table("tracks >bytes sectors note", _track_rows(image.blocks, whole), whole)
    else:
        rows = [
            (
                b.number,
                b.offset,
                None if b.start is None else clock_time(b.start),
                b.kind,
                b.size,
                _CHECKS[b.ok],
                b.note[:60],
            )
            for b in image.blocks
        ]
        yield from _table(">block >offset >time kind >bytes check note", rows, whole)
    files = [
        (
            f.name or "(no name)",
            f.type,
            len(loaders.file_bytes(f)),
            _address(f, f.load),
            _address(f, f.exec),
            _CHECKS[f.ok],
        )
        for f in image.files
    ]
    yield from _table("file type >bytes >load >start check", files, True) if files else ["", "  No files were found."]
    yield from (f"  Warning: {printable(warning)}" for warning in image.warnings)


def info(options: Options) -> int:
    status = 0
    for number, source in enumerate(options.sources):
        try:
            image = open_source(source, options)
        except LoaderError as error:
            if options.json:
                print(_as_json(source, None, str(error)), flush=True)
            complain(str(error))
            status = max(status, 2 if isinstance(error, OptionError) else 1)
            continue
        text = (
            _as_json(source, image)
            if options.json
            else "\n" * (number > 0) + "\n".join(_as_text(source, image, options.all))
        )
        print(text, flush=True)
        status = max(status, report(source, image.faults))
    return status
