"""A screen of rows to choose from with the cursor, a gamepad or the mouse: what every page of the menu is."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from milenio.keys import Key
from milenio.scenes.mouse import Target
from milenio.scenes.ui import Ui
from milenio.script import Script

_LINES = 15
"""The number of rows that fit on one page."""
_LEADING_ON = "go_on", "start", "back", "keep", "more", "yes"
"""The rows with these names lead on from a page, so their buttons are always in view. So "yes" is never where the
last page's "delete" was."""


class Row(NamedTuple):
    name: str
    label: str
    value: str = ""
    about: str = ""
    """What the panel says while the row is lit."""
    gap: bool = False
    """A blank line comes before it."""
    slider: bool = False
    """Each letter of its value can be clicked."""


class Pick(NamedTuple):
    name: str
    """The name of the row."""
    step: int = 0
    """-1 or 1 for left or right; 0 for ENTER or a click."""
    letter: int | None = None
    """Which letter of a slider's value was clicked, if one was."""
    back: bool = False
    """The page was left, from that row."""


def _words(row: Row, letter: int | None) -> str:
    """Return the words for a row's button. Of a slider, only the two ends have one."""
    if row.slider:
        return f"{row.label} {row.value[letter]}" if letter in (0, len(row.value) - 1) else ""
    return f"{row.label}: {row.value}" if row.value else row.label


def pick(ui: Ui, title: str, rows: Sequence[Row], start: str = "") -> Script[Pick]:
    """Return what was done to which row. The cursor starts on the row named `start`."""
    at = next((index for index, row in enumerate(rows) if row.name == start), 0)
    lines = [index + sum(row.gap for row in rows[: index + 1]) for index in range(len(rows))]
    lines = [line + (_LINES - 1 - lines[-1]) // 2 for line in lines]

    def mark(index: int) -> None:
        row, lit = rows[index], "_on" * (index == at)
        ui.draw(f"row{lit}", lines[index], text=row.label)
        if row.value:
            ui.draw(f"row_value{lit}", lines[index], text=row.value)
        if lit:
            ui.draw("story", text=row.about)

    def point(index: int, lit: bool = True) -> None:
        nonlocal at
        if lit:
            before, at = at, index
            mark(before)
            mark(at)

    ui.canvas.set_palette("page")
    ui.draw("clear")
    ui.draw("panel")
    ui.draw("list", text=title)
    ui.prompt("", ui.text("menu.list_keys"))
    targets, clicks = [], {}
    for index, row in enumerate(rows):
        mark(index)
        lit = "_on" * (index == at)
        letters = sorted(ui.drawn[f"row_value{lit}", lines[index]])[-len(row.value) :] if row.slider else []
        for letter, spots in (*enumerate([spot] for spot in letters), (None, ui.drawn[f"row{lit}", lines[index]])):
            clicks[key := f"row {index} {letter}"] = Pick(row.name, letter=letter)
            targets.append(Target(key, spots, partial(point, index), _words(row, letter), row.name in _LEADING_ON))
    targets.sort(key=lambda target: not rows[int(target.key.split()[1])].slider)  # Their buttons stay in pairs.
    while True:
        pressed = yield from ui.key(targets=targets, page=title)
        if pressed in clicks:
            return clicks[pressed]
        if pressed in (Key.UP, Key.DOWN):
            point((at + (1 if pressed == Key.DOWN else -1)) % len(rows))
        elif pressed in (Key.ENTER, " ", Key.LEFT, Key.RIGHT):
            return Pick(rows[at].name, (pressed == Key.RIGHT) - (pressed == Key.LEFT))
        elif pressed in (Key.MENU, Key.RUBOUT):
            return Pick(rows[at].name, back=True)


def choose(ui: Ui, title: str, rows: Sequence[Row]) -> Script[str | None]:
    """Return the name of the row chosen, or None if the page was left."""
    picked = Pick("", step=1)
    while picked.step:
        picked = yield from pick(ui, title, rows, picked.name)
    return None if picked.back else picked.name


def confirm(ui: Ui, question: str) -> Script[bool]:
    """Return whether the answer is yes. `question` names four texts: a title, what would be lost, no and yes."""
    title, about, no, yes = ui.assets.texts[question]
    return (yield from choose(ui, title, [Row("no", no, about=about), Row("yes", yes, about=about, gap=True)])) == "yes"
