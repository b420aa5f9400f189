"""`milenio catalog`: a collection as a table, CSV, JSON or a page."""

import csv
import json
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import chain

import loaders
from loaders import Entry, OptionError, clock_time
from loaders.host import printable
from milenio.cli.console import complain, counted, progress_bar, say
from milenio.cli.gallery import print_gallery
from milenio.cli.parser import Options

_HEADINGS = "path", "machine", "format", "seconds", "files", "names", "damage", "content", "copies", "same_as"
_OF_A_TITLE = "title", "year", "publisher"
_PLAIN = re.compile(r"(?!TRUE$|FALSE$)(?![A-Z]{3,9}[\s,./-]*\d[\d\s,./:-]*$)[^\W\d]|[./\\]+[^\W\d]|$", re.IGNORECASE)
"""A spreadsheet takes a cell for text if it starts with a letter or as a path, and is no truth value or date."""
_HASH = re.compile(r"(?=.*[a-df])[0-9a-f]{32}")
_OTHER_CELL = re.compile(r"(?<=;)(?=\s*[-=+@\"])")
"""Where a semicolon parts the cells, as in Spain, this is the start of one that would be a formula."""


def _as_text(*texts: str) -> str:
    """Return a cell of these texts. An apostrophe in front tells a spreadsheet that it is text."""
    cell = _OTHER_CELL.sub("'", printable(" | ".join(texts)))
    return cell if _PLAIN.match(cell) or _HASH.fullmatch(cell) else f"'{cell}"


def _csv(entries: Iterable[Entry], has_titles: bool) -> None:
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(_HEADINGS + _OF_A_TITLE * has_titles)
    for entry in entries:
        seconds = None if entry.seconds is None else round(entry.seconds, 1)
        names, same_as = _as_text(*filter(None, entry.files)), _as_text(*entry.same_as)
        about = _as_text(entry.path), entry.machine, entry.format, seconds, len(entry.files), names
        year = entry.year if (entry.year or "").isdecimal() else _as_text(entry.year or "")
        title = (_as_text(entry.title or ""), year, _as_text(entry.publisher or "")) * has_titles
        table.writerow([*about, _as_text(*entry.damage), _as_text(entry.content or ""), entry.copies, same_as, *title])


def _json(entries: Iterable[Entry], has_titles: bool) -> None:
    left_out = "picture", *_OF_A_TITLE * (not has_titles)
    for entry in entries:
        seconds = None if entry.seconds is None else round(entry.seconds, 3)
        fields = {name: value for name, value in entry._asdict().items() if name not in left_out}
        print(json.dumps(fields | {"seconds": seconds, "ok": not entry.damage}))


def _table(entries: Iterable[Entry]) -> None:
    row = "{:8}  {:7}  {:>7}  {:>5}  {:5}  {}".format
    print(row("machine", "format", "time", "files", "check", "image"))
    for entry in entries:
        time, damage = "" if entry.seconds is None else clock_time(entry.seconds), entry.damage
        notes = [*damage[:1], *[f"and {counted(len(damage) - 1, 'more fault')}"] * (len(damage) > 1)]
        notes += [f"same as {', '.join(entry.same_as[:2])}" + f" and {entry.copies - 2:,} more" * (entry.copies > 2)][
            : entry.copies
        ]
        about = ", ".join(filter(None, [entry.year, entry.publisher]))
        title = f"  = {entry.title}" + f", {about}" * bool(about) if entry.title else ""
        image = printable(entry.path + title + f"  ({'; '.join(notes)})" * bool(notes))
        print(row(entry.machine or "?", entry.format or "?", time, len(entry.files), "BAD" if damage else "ok", image))


def catalog(options: Options) -> int:
    if len(set(options.only)) > 1:
        raise OptionError("--only takes one kind of row; run catalog once for each")
    images = damaged = unread = copies = named = 0

    def tallied(entries: Iterable[Entry]) -> Iterator[Entry]:
        nonlocal images, damaged, unread, copies, named
        for entry in entries:
            images, copies, named = images + 1, copies + bool(entry.copies), named + bool(entry.title)
            damaged, unread = damaged + bool(entry.faults), unread + bool(entry.error)
            yield entry

    with progress_bar("Reading the collection") as progress:
        entries = loaders.catalog(
            options.sources,
            machine=options.machine,
            lists=options.lists,
            only=next(iter(options.only), None),
            pictures=options.html,
            jobs=options.jobs,
            progress=progress,
            tell=say,
        )
        first = [entry for entry in [next(entries, None)] if entry]  # Then all have been read, and the bar can go.
    rows = tallied(chain(first, entries))
    if options.csv or options.json:
        (_csv if options.csv else _json)(rows, bool(options.lists))
    else:
        (print_gallery if options.html else _table)(rows)
    sys.stdout.flush()
    counts = f"{damaged:,} damaged, {unread:,} unreadable, {copies:,} with a copy"
    complain(
        f"{counted(images, 'image')}{' kept' * bool(options.only)}: {counts}"
        + f", {named:,} with a title" * bool(options.lists)
    )
    return int(bool(damaged or unread))
