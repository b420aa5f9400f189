"""The screens that a key brings up at any time: the help and the scores."""

from milenio.keys import Key
from milenio.rules.state import State
from milenio.scenes import robot, talks
from milenio.scenes.ui import Ui
from milenio.script import Script

_ENTRIES_A_PAGE = 4
_SYMBOLS = (0, 1, robot.STAR, 1, 2, 2, robot.STAR, robot.STAR)


def help_pages(ui: Ui) -> Script[None]:
    entries = list(
        zip(_SYMBOLS, ui.assets.texts["desktop.help_titles"], ui.assets.texts["desktop.help_texts"], strict=True)
    )
    pages = range(0, len(entries), _ENTRIES_A_PAGE)
    ui.canvas.set_palette("board")
    for number, first in enumerate(pages, 1):
        ui.draw("clear")
        ui.draw("help", text=ui.text("desktop.help", page=number, pages=len(pages)))
        for place, (symbol, title, text) in enumerate(entries[first : first + _ENTRIES_A_PAGE]):
            ui.draw("help_entry", place, frame=symbol, word=title, text=text)
        ui.draw("keys", text=ui.text("desktop.help_keys" if number < len(pages) else "desktop.any_key"))
        if (yield from ui.any_key()) not in (" ", Key.ENTER, Key.RIGHT, Key.DOWN):
            return


def scores(ui: Ui, state: State) -> Script[None]:
    ui.canvas.set_palette("talks")
    ui.draw("stage")
    talks.draw_table(ui, state.players, ui.text("desktop.standings"))
    ui.prompt("", ui.text("desktop.any_key"))
    yield from ui.any_key()
