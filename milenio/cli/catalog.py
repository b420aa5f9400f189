"""`milenio catalog`: a collection as a table, CSV or JSON."""

import csv
import json
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import chain

import loaders
from loaders import Entry, clock_time
from loaders.host import printable
from milenio.cli.console import complain, counted, progress_bar, say
from milenio.cli.parser import Options

_HEADINGS = "path", "machine", "format", "seconds", "files", "names", "damage", "content", "copies", "same_as"
_PLAIN = re.compile(r"(?!TRUE$|FALSE$)(?![A-Z]{3,9}[\s,./-]*\d[\d\s,./:-]*$)[^\W\d]|[./\\]+[^\W\d]|$", re.IGNORECASE)
"""A spreadsheet takes a cell for text if it starts with a letter or as a path, and is no truth value or date."""
_HASH = re.compile(r"(?=.*[a-df])[0-9a-f]{32}")
_OTHER_CELL = re.compile(r"(?<=;)(?=\s*[-=+@\"])")
"""Where a semicolon parts the cells, as in Spain, this is the start of one that would be a formula."""


def _damage(entry: Entry) -> tuple[str, ...]:
    return (entry.error.at(image=None),) if entry.error else entry.faults


def _as_text(*texts: str) -> str:
    """Return a cell of these texts. An apostrophe in front tells a spreadsheet that it is text."""
    cell = _OTHER_CELL.sub("'", printable(" | ".join(texts)))
    return cell if _PLAIN.match(cell) or _HASH.fullmatch(cell) else f"'{cell}"


def _csv(entries: Iterable[Entry]) -> None:
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(_HEADINGS)
    for entry in entries:
        seconds = None if entry.seconds is None else round(entry.seconds, 1)
        names, same_as = _as_text(*filter(None, entry.files)), _as_text(*entry.same_as)
        about = _as_text(entry.path), entry.machine, entry.format, seconds, len(entry.files), names
        table.writerow([*about, _as_text(*_damage(entry)), _as_text(entry.content or ""), entry.copies, same_as])


def _json(entries: Iterable[Entry]) -> None:
    for entry in entries:
        seconds = None if entry.seconds is None else round(entry.seconds, 3)
        print(json.dumps(entry._asdict() | {"seconds": seconds, "ok": not _damage(entry)}))


def _table(entries: Iterable[Entry]) -> None:
    row = "{:8}  {:7}  {:>7}  {:>5}  {:5}  {}".format
    print(row("machine", "format", "time", "files", "check", "image"))
    for entry in entries:
        time, damage = "" if entry.seconds is None else clock_time(entry.seconds), _damage(entry)
        notes = [*damage[:1], *[f"and {counted(len(damage) - 1, 'more fault')}"] * (len(damage) > 1)]
        notes += [f"same as {', '.join(entry.same_as[:2])}" + f" and {entry.copies - 2:,} more" * (entry.copies > 2)][
            : entry.copies
        ]
        image = printable(entry.path + f"  ({'; '.join(notes)})" * bool(notes))
        print(row(entry.machine or "?", entry.format or "?", time, len(entry.files), "BAD" if damage else "ok", image))


def catalog(options: Options) -> int:
    images = damaged = unread = copies = 0

    def tallied(entries: Iterable[Entry]) -> Iterator[Entry]:
        nonlocal images, damaged, unread, copies
        for entry in entries:
            images, copies = images + 1, copies + bool(entry.copies)
            damaged, unread = damaged + bool(entry.faults), unread + bool(entry.error)
            yield entry

    with progress_bar("Reading the collection") as progress:
        entries = loaders.catalog(
            options.sources, machine=options.machine, jobs=options.jobs, progress=progress, tell=say
        )
        first = [entry for entry in [next(entries, None)] if entry]  # Then all have been read, and the bar can go.
    (_csv if options.csv else _json if options.json else _table)(tallied(chain(first, entries)))
    sys.stdout.flush()
    complain(f"{counted(images, 'image')}: {damaged:,} damaged, {unread:,} unreadable, {copies:,} with a copy")
    return int(bool(damaged or unread))
