"""The pages that cover the game for a while: the help, and the first-time explanations."""

from collections.abc import Iterator

from milenio.keys import Key
from milenio.rules.choices import Exit
from milenio.rules.state import Player
from milenio.rules.values import MAX_STAR
from milenio.scenes import robot, tunnel
from milenio.scenes.ui import Ui
from milenio.script import Script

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


def _points(ui: Ui, topic: str, player: Player) -> list[tuple[str, tuple[str, int]]]:
    """Return a card's points, each with its picture. The tunnel's are those of the ways that this player has."""
    points = list(zip(ui.assets.texts[f"explain.{topic}"][1:], _PICTURES[topic], strict=True))
    if topic != "tunnel":
        return points
    on, far, stars, back = (tunnel.sign(way, player) for way in Exit)
    _, stars_point, back_point = points
    if on is None or far == on:
        points[0] = ui.text("explain.short_tunnel", on is None), ("onward_1", 0) if on is not None else ("shut", 0)
        back_point = ui.text("explain.plain_back"), back_point[1]
    if player.star == MAX_STAR - 1:
        stars_point = ui.text("explain.last_star"), stars_point[1]
    return [points[0], *[stars_point] * (stars is not None), *[back_point] * (back is not None)]


def explanation(ui: Ui, topic: str, player: Player) -> Script[None]:
    """Show what is at stake, until a person presses a key."""
    ui.canvas.set_palette("page")
    ui.draw("clear")
    ui.draw("explanation", text=ui.text(f"explain.{topic}"))
    for place, (point, (layout, frame)) in enumerate(_points(ui, topic, player)):
        ui.draw("explanation_point", place, text=point)
        ui.draw(f"explaining_{layout}", place, frame=frame)
    ui.draw("keys", text=ui.text("desktop.any_key"))
    ui.sound("turn")
    yield from ui.hold()
