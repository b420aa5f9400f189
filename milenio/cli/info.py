"""`milenio info`: a table for people, or JSON."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

import loaders
from loaders import Disk, File, Image, LoaderError, OptionError, Part, Tape, grouped
from loaders.host import printable
from milenio.cli.console import explain, fail, report, with_remedies
from milenio.cli.parser import Options
from milenio.cli.sources import images_in
from milenio.frontends.description import block_rows, file_row, notes, summary, track_rows

_MOST_ROWS = 60
"""A table with more rows than this is cut short, unless the whole of it is asked for."""


def _file_fields(file: File) -> dict[str, object]:
    from hashlib import sha256

    data = loaders.file_bytes(file)
    about = {"name": file.name, "type": file.type, "size": len(data), "load": file.load, "exec": file.exec}
    modified = file.modified and file.modified.isoformat()
    return about | {"sha256": sha256(data).hexdigest(), "ok": file.ok, "modified": modified}


def _part_fields(part: Part) -> dict[str, object]:
    times = {"start": round(part.start, 3), "seconds": round(part.seconds, 3)}
    stops = {"waits": part.waits(), "waits_on_48k": part.waits(is_48k=True)}
    return {"name": part.name, **times, "blocks": [block.number for block in part.blocks], **stops}


def _as_json(source: str, image: Image | None, error: str | None = None) -> str:
    import json

    return json.dumps(
        {
            "path": source,
            "format": image.format if image else None,
            "machine": image.machine if image else None,
            "seconds": round(image.seconds, 3) if image and image.seconds is not None else None,
            "blocks": [asdict(block) for block in image.blocks] if image else [],
            "parts": list(map(_part_fields, loaders.parts_of(image))) if isinstance(image, Tape) else [],
            "warnings": [*image.faults, *image.warnings] if image else [error],
            "files": [_file_fields(file) for file in image.files] if image else [],
            "notes": notes(image) if image else [],
            "schemes": loaders.loading_schemes(image) if image else [],
            "ok": bool(image and not image.faults),
            "error": error,
        }
    )


def _table(header: str, rows: Sequence[Sequence[object] | str], whole: bool) -> Iterator[str]:
    """Yield a table's lines. A column whose name starts with > is aligned to the right, and a text is a title."""
    names = header.split()
    plain = [row for row in rows if not isinstance(row, str)]
    count = len(plain) if whole or len(plain) <= _MOST_ROWS else _MOST_ROWS - 10
    cells = [
        [name.lstrip(">") for name in names],
        *([printable("" if c is None else str(c)) for c in row] for row in plain[:count]),
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    columns = (zip(row, widths, names, strict=True) for row in cells)
    lines = ("  ".join(cell.rjust(n) if name[0] == ">" else cell.ljust(n) for cell, n, name in row) for row in columns)
    yield from ("", f"  {next(lines)}".rstrip())
    for row in rows:  # The titles are all shown, even where their rows are not.
        if line := printable(row) if isinstance(row, str) else next(lines, ""):
            yield f"  {line}".rstrip()
    if count < len(plain):
        yield f"  ... and {len(plain) - count:,} more (--all lists them)"


def _as_text(source: str, image: Image, whole: bool) -> Iterator[str]:
    yield printable(f"{source}: {summary(image)}")
    yield from (f"  {printable(note)}" for note in notes(image))
    if schemes := loaders.loading_schemes(image):
        yield f"  Loading scheme{'s' * (len(schemes) > 1)}, by the timings: {', '.join(schemes)}"
    if isinstance(image, Disk):
        yield from _table("tracks >bytes sectors note", track_rows(image.blocks, whole), whole)
    else:
        yield from _table(">block >offset >time kind >bytes check holds note", block_rows(image), whole)
    files = list(map(file_row, image.files))
    yield from _table("file type >bytes >load >start check", files, True) if files else ["", "  No files were found."]
    yield from (f"  Warning: {printable(with_remedies(each, each.remedies))}" for each in grouped(image.warnings))


def _show(source: str, options: Options, is_first: bool) -> int:
    """Print what is in one source, which may be a folder, and return the status."""
    status = count = 0
    for count, (path, image) in enumerate(images_in(source, options), 1):
        if isinstance(image, LoaderError):
            if options.json:
                print(_as_json(path, None, str(image)), flush=True)
            explain(image, options)
            status = max(status, 2 if isinstance(image, OptionError) else 1)
        else:
            lines = [_as_json(path, image)] if options.json else _as_text(path, image, options.all)
            print(*[""] * (not options.json and not (is_first and count == 1)), *lines, sep="\n", flush=True)
            status = max(status, report(path, image.faults))
    return status if count else fail(source, "there is no tape, disk or recording in it")


def info(options: Options) -> int:
    return max(_show(source, options, is_first=not number) for number, source in enumerate(options.sources))
