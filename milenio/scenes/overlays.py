"""The pages that cover the game for a while: the help, and the first-time explanations."""

from collections.abc import Iterator

from milenio.keys import Key
from milenio.scenes import robot
from milenio.scenes.ui import Ui
from milenio.script import TICKS_A_SECOND, Script

_ENTRIES_A_PAGE = 4
_LISTED_KEYS = (Key.MENU, Key.TABLE, Key.MUTE, Key.SPEED, Key.FULL_SCREEN, Key.QUIT)
_SYMBOLS = (0, 1, robot.STAR, 1, 2, 2, robot.STAR, robot.STAR)
_BLANK_PAGE = 3
"""The frame of the picture `page` that follows the three counters."""
_PICTURES = {
    "toll": (("points", 0), ("again", _BLANK_PAGE), ("symbol", robot.STAR)),
    "chests": (("balls", robot.Ball.WHITE), ("prize", 1), ("symbol", robot.STAR)),
    "talks": (("hat", 0), ("prize", 0), ("prize", 1)),
    "tunnel": (("onward", 0), ("symbol", robot.STAR), ("back", 0)),
}
"""What is explained the first time, and the layout and frame beside each of its points."""
_EXPLANATION_TICKS = 20 * TICKS_A_SECOND
"""Time for a child to read forty words."""


def _keys(ui: Ui) -> Iterator[tuple[str, str]]:
    """Yield the host's keys and what each does. Two of them stand for keys of the machine's own."""
    controls, computer = ui.controls(), ui.canvas.computer
    if controls and not ui.settings.is_touch:
        yield from ((controls.label(key), ui.text(f"actions.{key}")) for key in _LISTED_KEYS)
        for key, own in ((Key.RESTART, computer.restart_key), (Key.RUBOUT, computer.rubout_key)):
            yield controls.label(key), f"{ui.text(f'actions.{key}')} ({own})"


def help_pages(ui: Ui) -> Script[None]:
    """Show the rules, and then the keys."""
    entries = list(
        zip(_SYMBOLS, ui.assets.texts["desktop.help_titles"], ui.assets.texts["desktop.help_texts"], strict=True)
    )
    keys, firsts = list(_keys(ui)), range(0, len(entries), _ENTRIES_A_PAGE)
    pages = len(firsts) + bool(keys)
    ui.canvas.set_palette("page")
    for page in range(pages):
        ui.draw("clear")
        ui.draw("help", text=ui.text("desktop.help", page=page + 1, pages=pages))
        for place, (symbol, title, text) in enumerate(entries[page * _ENTRIES_A_PAGE :][:_ENTRIES_A_PAGE]):
            ui.draw("help_entry", place, frame=symbol, word=title, text=text)
        for place, (label, action) in enumerate(keys if page == len(firsts) else ()):
            ui.draw("help_key", place, word=label, text=action)
        ui.draw("keys", text=ui.text("desktop.help_keys" if page + 1 < pages else "desktop.any_key"))
        if (yield from ui.any_key()) not in (" ", Key.ENTER, Key.RIGHT, Key.DOWN):
            return


def explanation(ui: Ui, topic: str) -> Script[None]:
    """What is at stake. It is a pause and not a question, so it takes no key from a script."""
    ui.canvas.set_palette("page")
    ui.draw("clear")
    title, *points = ui.assets.texts[f"explain.{topic}"]
    ui.draw("explanation", text=title)
    for place, point in enumerate(points):
        ui.draw("explanation_point", place, text=point)
    for place, (layout, frame) in enumerate(_PICTURES[topic]):
        ui.draw(f"explaining_{layout}", place, frame=frame)
    ui.draw("keys", text=ui.text("desktop.any_key"))
    ui.sound("turn")
    yield from ui.let_read(_EXPLANATION_TICKS)
