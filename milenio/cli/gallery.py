"""A collection as one page of loading screens, which needs no other file."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from html import escape
from pathlib import PurePath

from loaders import Entry, clock_time
from loaders.host import printable

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>Tapes and disks</title>
<style>
body { margin: 16px; background: #16161d; color: #eee; font: 15px/1.35 system-ui, sans-serif }
main { display: grid; gap: 24px 16px; grid-template-columns: repeat(auto-fill, minmax(256px, 1fr)) }
figure { margin: 0; overflow-wrap: anywhere }
img, .none { width: 100%; aspect-ratio: 4 / 3; background: #000; display: grid; place-items: center; color: #999 }
h2 { margin: 6px 0 0; font-size: 17px }
p { margin: 0; color: #bbb }
.damage { color: #ff9b8f }
</style>
<h1>Tapes and disks</h1>
<main>"""


def _text(tag: str, words: str, attributes: str = "") -> str:
    # References keep the page right in whatever encoding standard output has.
    safe = escape(printable(words)).encode("ascii", "xmlcharrefreplace").decode()
    return f"<{tag}{attributes}>{safe}</{tag}>" if words else ""


def _figure(entry: Entry) -> Iterator[str]:
    if entry.picture:
        yield f'<figure><img alt="Its screen" src="data:image/png;base64,{b64encode(entry.picture).decode()}">'
    else:
        yield '<figure><div class="none">No picture</div>'
    medium = (
        entry.machine and entry.machine.full_name,
        entry.format and (f"tape of {clock_time(entry.seconds)}" if entry.seconds else "disk"),
    )
    yield "<figcaption>" + _text("h2", entry.title or PurePath(entry.path).stem)
    yield _text("p", ", ".join(filter(None, [entry.year, entry.publisher])))
    yield _text("p", " · ".join(str(each) for each in medium if each))
    yield _text("p", entry.path)
    yield _text("p", f"The same as {entry.same_as[0]}" if entry.same_as else "")
    yield _text(
        "p",
        f"{'Unreadable' if entry.error else 'Damaged'}: {entry.damage[0]}" if entry.damage else "",
        ' class="damage"',
    )
    yield "</figcaption></figure>"


def print_gallery(entries: Iterable[Entry]) -> None:
    """Print the page."""
    print(_HEAD)
    for entry in entries:
        print("".join(_figure(entry)))
    print("</main>\n</html>")
