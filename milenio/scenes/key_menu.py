"""The menu's pages for the keys and the gamepad."""

from milenio.keys import Key
from milenio.scenes import lists
from milenio.scenes.lists import Pick, Row
from milenio.scenes.ui import Ui
from milenio.script import CHORD, TICKS_A_SECOND, Controls, Script

_A_PAGE = 9
_LISTENING_TICKS = 10 * TICKS_A_SECOND
"""A gamepad has no button to spare for giving up, so the wait ends by itself."""


def _listen(ui: Ui, controls: Controls, action: Key, label: str, pad: bool) -> Script[None]:
    """Take a new key for an action. After one that cannot be used, it says why and goes on listening."""
    ui.draw("story", text=ui.text("menu.press", pad, word=label))
    ui.prompt("")
    while True:
        controls.listening = True
        try:
            key = yield from ui.key(_LISTENING_TICKS)
        finally:
            controls.listening = False
        if not key or not key.startswith(CHORD) or (key == f"{CHORD}ESCAPE" and (pad or action is not Key.MENU)):
            return
        if controls.change(action, key.removeprefix(CHORD), pad):
            ui.sound("click")
            return
        ui.sound("refused")
        ui.draw("story", text=ui.text("menu.refused", pad))


def show(ui: Ui, controls: Controls, pad: bool) -> Script[None]:
    actions, page, picked = list(Key), 0, Pick("")
    pages, labels = -(-len(actions) // _A_PAGE), {action: ui.text(f"actions.{action}") for action in Key}
    while True:
        rows = [
            Row(action, labels[action], controls.label(action, pad), ui.text("menu.change", pad))
            for action in actions[page * _A_PAGE :][:_A_PAGE]
        ]
        for name in ("more", "reset", "back"):
            label, about = ui.assets.texts[f"menu.{name}"]
            rows.append(Row(name, label, about=about, gap=name == "more"))
        title = f"{ui.text('menu.pad' if pad else 'menu.keys').upper()} {page + 1}/{pages}"
        picked = yield from lists.pick(ui, title, rows, picked.name)
        if picked.back or picked == Pick("back"):
            return
        if picked.step or picked.name == "more":
            page = (page + (picked.step or 1)) % pages
        elif picked.name == "reset":
            controls.reset(pad)
            ui.sound("click")
        else:
            yield from _listen(ui, controls, Key(picked.name), labels[Key(picked.name)], pad)
