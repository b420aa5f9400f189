"""The last page of the set-up: the short game, and head starts."""

from collections.abc import Sequence
from typing import cast

from milenio.game.match import Seat
from milenio.rules.house import HouseRules, minutes
from milenio.scenes import lists
from milenio.scenes.lists import Pick, Row
from milenio.scenes.ui import Ui
from milenio.script import Script


def _rows(ui: Ui, seats: Sequence[Seat], house: HouseRules) -> list[Row]:
    text = ui.text
    length = text("house.timed_lengths", house.short, time=minutes(len(seats), house.short))
    rows = [
        Row("start", text("house.start"), about=text("house.about_length", house.short)),
        Row("short", text("house.length"), length, text("house.about_length", 1), gap=True),
    ]
    for number, seat in enumerate(seats):
        value = text("house.head_starts", number in house.head_starts)
        rows.append(Row(str(number), seat.name, value, text("house.about_head_start"), gap=not number))
    return rows


def ask(ui: Ui, seats: Sequence[Seat], house: HouseRules) -> Script[HouseRules]:
    """Return the house rules that the players choose, starting from these."""
    picked, house = Pick(""), cast(HouseRules, ui.draft.get("house", house))
    while True:
        ui.draft["house"] = house
        picked = yield from lists.pick(ui, ui.text("house.title"), _rows(ui, seats, house), picked.name)
        ui.sound("click")
        if picked == Pick("start"):
            ui.scene = None
            return house
        if picked.name == "short" and not picked.back:
            house = house._replace(short=not house.short)
        elif picked.name.isdigit() and not picked.back:
            house = house._replace(head_starts=house.head_starts ^ {int(picked.name)})
