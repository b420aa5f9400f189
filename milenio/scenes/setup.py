"""How many players, their names and their professions."""

from collections.abc import Callable, Sequence
from functools import partial

from milenio.game.match import STRENGTHS, Seat, computer_seat, name_letter
from milenio.keys import Key
from milenio.rules.values import MAX_PLAYERS, MIN_PLAYERS, NAME_LENGTH, NAME_LETTERS, PROFESSIONS
from milenio.scenes import robot
from milenio.scenes.robot import Face
from milenio.scenes.ui import Ui, digits, numbered
from milenio.script import Script


def _desk(ui: Ui, step: object, face: Face) -> None:
    ui.open(step, "page")
    ui.canvas.seat = None
    ui.draw("setup")
    robot.draw(ui, face, white=robot.IDLE_WHITE, symbol=robot.STAR)


def _count(ui: Ui) -> Script[int]:
    _desk(ui, "count", Face.HAPPY)
    ui.draw("count")
    counts = {count: ui.text("button.players", digit=count) for count in digits(MAX_PLAYERS, MIN_PLAYERS)}
    for option, count in enumerate(counts):
        ui.draw("count_choice", option, digit=count)
    ui.tell(ui.text("welcome"))
    ui.prompt(ui.text("count_keys"))
    return MIN_PLAYERS + (
        yield from ui.choose(counts, lambda option, lit: ui.draw("count_pointer", option, frame=not lit))
    )


def rolled(name: str, step: int) -> str:
    """Return the name with its last letter rolled on, for a gamepad.

    A first letter also rolls to the computer players.
    """
    wheel: list[str] = [*NAME_LETTERS, *(STRENGTHS if len(name) <= 1 else ())]
    return name[:-1] + wheel[(wheel.index(name[-1]) + step) % len(wheel) if name else min(step, 0)]


def _name(ui: Ui, seats: Sequence[Seat]) -> Script[str]:
    """A name, or one of `STRENGTHS`."""
    _desk(ui, ("name", len(seats)), Face.CALM)
    ui.draw("name", seat=len(seats) + 1)
    for index, seat in enumerate(seats):
        ui.draw("entered", index, frame=seat.profession, name=seat.name, owner=index)
    ui.tell(ui.text("desktop.ask_name"))
    ui.prompt(ui.text("name_keys"), ui.text("desktop.computer_keys"))
    name = ""
    while True:
        ui.draw("name_typed", name=name.ljust(NAME_LENGTH, "_"))
        key = yield from ui.key()
        if key in STRENGTHS and not name:
            return key
        if key == Key.ENTER and name and all(name != seat.name for seat in seats):
            return name
        if key == Key.ENTER:
            ui.tell(ui.text("name_taken" if name else "desktop.ask_name"))
            ui.sound("refused")
        elif key in (Key.RUBOUT, Key.LEFT):
            name = name[:-1]
        elif key in (Key.UP, Key.DOWN):
            name = rolled(name, 1 if key == Key.DOWN else -1)
        elif key and name not in STRENGTHS and (letter := "A" if key == Key.RIGHT else name_letter(key)):
            name = (name + letter)[:NAME_LENGTH]
            ui.sound("click")


def _profession(ui: Ui, name: str, seat: int) -> Script[int]:
    ui.open("profession", "page")
    for profession in range(PROFESSIONS):
        ui.draw("profession", profession)
    ui.tell(ui.text("ask_profession", name=name))
    ui.prompt(ui.text("digit_keys", last=PROFESSIONS))

    def mark(option: int, lit: bool) -> None:
        ui.draw("profession_key_on" if lit else "profession_key", option, digit=option + 1)
        if lit:
            ui.draw("profession_shown", frame=option, owner=seat)

    return (yield from ui.choose(numbered(map(str.capitalize, ui.assets.texts["profession"])), mark, across=2))


def show(ui: Ui, ask_name: Callable[[Ui, Sequence[Seat]], Script[str]] | None = None) -> Script[list[Seat]]:
    seats: list[Seat] = []
    for _ in range((yield from ui.redrawn(partial(_count, ui)))):
        name = yield from ui.redrawn(partial(ask_name or _name, ui, seats))
        if name in STRENGTHS:
            seats.append(computer_seat(STRENGTHS[name], seats, ui.assets))
        else:
            seats.append(Seat(name, (yield from ui.redrawn(partial(_profession, ui, name, len(seats))))))
    return seats
