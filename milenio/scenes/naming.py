"""A player's name in the window: typed, rolled with a gamepad, spelt with the mouse, or taken as suggested."""

from collections.abc import Sequence

from milenio.game.match import STRENGTHS, Seat, name_letter
from milenio.keys import Key
from milenio.rules.values import NAME_LENGTH, NAME_LETTERS
from milenio.scenes import robot
from milenio.scenes.mouse import Target
from milenio.scenes.setup import rolled
from milenio.scenes.ui import Ui
from milenio.script import Script

_ACCEPT, _ANOTHER = "accept name", "another name"


def _targets(ui: Ui, shown: str) -> list[Target]:
    letters = (ui.link("letter", place, letter, letter, text=letter) for place, letter in enumerate(NAME_LETTERS))
    return [
        ui.link("name_rubout", 0, Key.RUBOUT, ui.text("button.rubout"), pinned=True),
        ui.link("name_another", 0, _ANOTHER, ui.text("button.another"), pinned=True),
        ui.link("name_accept", 0, _ACCEPT, ui.text("button.accept", name=shown), pinned=True, name=shown),
        *ui.links("desktop.strengths", list(STRENGTHS), "button.strengths", pinned=False),
        *letters,
    ]


def ask(ui: Ui, seats: Sequence[Seat], known: Sequence[str], attended: bool) -> Script[str]:
    """Return a name, or one of `STRENGTHS`. `known` are the names to suggest first.

    With nothing typed, ENTER takes the suggestion if `attended`. For a script of keys it is refused, as on the Z80.
    """
    taken = {seat.name for seat in seats}
    every = dict.fromkeys((*known, *ui.assets.texts["desktop.names"]))
    ideas = [name for name in every if name not in taken and name not in ui.assets.texts["robots"]]
    ui.open(("name", len(seats)), "page")
    ui.canvas.seat = None
    ui.draw("naming", seat=len(seats) + 1)
    robot.draw(ui, white=robot.IDLE_WHITE, symbol=robot.STAR)
    for index, seat in enumerate(seats):
        ui.draw("named", index, digit=index + 1, name=seat.name, owner=index)
    ui.tell(ui.text("desktop.ask_name"))
    name: str = ui.draft.get("name", "")
    while True:
        ui.draft["name"] = name
        ui.draw("prompt", text=ui.text("desktop.name_keys", attended and not name, name=ideas[0]))
        ui.draw("name_own" if name else "name_idea", name=name.ljust(NAME_LENGTH, "_") if name else ideas[0])
        key = yield from ui.key(targets=_targets(ui, name or ideas[0]))
        if key is None:
            continue
        if key in STRENGTHS and not name:
            return key
        if key == _ACCEPT or (key == Key.ENTER and (name or attended)):
            if name not in taken:
                return name or ideas[0]
            ui.tell(ui.text("name_taken"))
            ui.sound("refused")
        elif key == _ANOTHER:
            name, ideas = "", ideas if name else [*ideas[1:], ideas[0]]
            ui.sound("click")
        elif key in (Key.RUBOUT, Key.LEFT):
            name = name[:-1]
        elif key in (Key.UP, Key.DOWN):
            name = rolled(name, 1 if key == Key.DOWN else -1)
        elif name not in STRENGTHS and (letter := "A" if key == Key.RIGHT else name_letter(key)):
            name = (name + letter)[:NAME_LENGTH]
            ui.sound("click")
