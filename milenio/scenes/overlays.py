"""The screens that a key brings up at any time: the help and the scores. Also the first-time explanations."""

from milenio.keys import Key
from milenio.rules.state import State
from milenio.scenes import robot, talks
from milenio.scenes.ui import Ui
from milenio.script import TICKS_A_SECOND, Script
from milenio.standings import year_reached

_ENTRIES_A_PAGE = 4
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


def help_pages(ui: Ui) -> Script[None]:
    entries = list(
        zip(_SYMBOLS, ui.assets.texts["desktop.help_titles"], ui.assets.texts["desktop.help_texts"], strict=True)
    )
    pages = range(0, len(entries), _ENTRIES_A_PAGE)
    ui.canvas.set_palette("page")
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
    ui.draw("clear")
    ui.draw("panel")
    ui.draw("story", text=ui.text("desktop.scores_legend"))
    players = [player._replace(year=year_reached(state, seat)) for seat, player in enumerate(state.players)]
    talks.draw_table(ui, players, ui.text("desktop.standings"))
    ui.prompt("", ui.text("desktop.any_key"))
    yield from ui.any_key()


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
