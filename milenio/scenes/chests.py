"""The three chests: the gifts between years, and the four draws at the end."""

from collections.abc import Sequence
from enum import IntEnum
from math import prod

from milenio.keys import Key
from milenio.narration import story
from milenio.players.plain import sensible_gift
from milenio.rules import events
from milenio.rules.choices import Choice, Give, largest_gift
from milenio.rules.state import Counter, Player, State, triple
from milenio.rules.values import BALLS
from milenio.scenes import board, robot
from milenio.scenes.robot import Ball
from milenio.scenes.ui import BLINK, GLANCE, MOMENT, READING, Ui, digits
from milenio.script import Script

SHUFFLES = 8
"""How often a ball flickers, ever slower, before its colour shows."""


class Lid(IntEnum):
    SHUT = 0
    OPENING = 1
    OPEN = 2


def _row(ui: Ui, heading: str, player: Player) -> None:
    ui.open(heading, "chests")
    ui.draw("heading", text=ui.text(heading))
    for chest in Counter:
        ui.draw("chest", chest)
        ui.draw("lid", chest, frame=Lid.SHUT)
        ui.draw("chest_balls", chest, white=player.chests[chest])


def _swing(ui: Ui, chests: range, lids: tuple[Lid, ...]) -> Script[None]:
    for lid in lids:
        yield from ui.pause(BLINK + 1)
        for chest in chests:
            ui.draw("lid", chest, frame=lid)


def _draw_chances(ui: Ui, player: Player, gift: Sequence[int]) -> None:
    """The chance of three white balls once the gift is made, and of the Star's too. No chance is rounded to none."""
    in_thousand = prod(held + given for held, given in zip(player.chests, gift, strict=True))
    with_star = in_thousand * player.star
    for place, chance in enumerate((in_thousand, with_star // BALLS or min(with_star, 1))):
        ui.draw("chance", place, percent=chance // 10, tenths=chance % 10)


def ask_gift(ui: Ui, state: State, planned: Choice | None) -> Script[Choice]:
    player, most = state.player, largest_gift(state.player)
    _row(ui, "chests", player)
    board.draw_bar(ui, state.players, state.turn)
    ui.tell(ui.text("chests_stake"))
    yield from _swing(ui, range(3), (Lid.OPENING, Lid.OPEN))
    ui.prompt(ui.text("ask_gift"), ui.text("desktop.skip" if planned else "gift_keys"))
    gift, at = list(planned.points if isinstance(planned, Give) else sensible_gift(player)), 0
    while True:
        for chest in Counter:
            ui.draw("chest_symbol", chest)
            ui.draw("chest_balls", chest, white=player.chests[chest], gift=gift[chest])
            ui.draw("gift", chest, chest=chest + 1, gift=gift[chest], left=player.counters[chest] - gift[chest])
        _draw_chances(ui, player, gift)
        ui.draw("gift_on", at, chest=at + 1)
        if planned:
            yield from ui.pause(2 * GLANCE)
        key = Key.ENTER if planned else (yield from ui.key())
        if key == Key.ENTER:
            return Give(triple(gift))
        if key in (Key.LEFT, Key.RIGHT):
            at = (at + (1 if key == Key.RIGHT else -1)) % len(Counter)
        elif key in (*digits(len(Counter)), Key.UP, Key.DOWN):
            at = int(key) - 1 if key.isdigit() else at
            gift[at] = (gift[at] + (-1 if key == Key.DOWN else 1)) % (most[at] + 1)
            ui.sound("click")
        elif key == "0":
            gift = [0, 0, 0]


def donated(ui: Ui, event: events.Donated) -> Script[None]:
    ui.prompt("")
    ui.tell(story(event, ui.assets))
    for chest in Counter:
        ui.draw("chest_balls", chest, white=event.player.chests[chest])
    ui.sound("coins" if any(event.given) else "click")
    yield from _swing(ui, range(3), (Lid.OPENING, Lid.SHUT))
    yield from ui.pause(MOMENT)


def _suspense(ui: Ui, layout: str, place: int, white: bool) -> Script[None]:
    for shuffle in range(SHUFFLES):
        ui.draw(layout, place, frame=Ball.POINTED_AT if shuffle % 2 else Ball.TAKEN)
        ui.sound("click")
        yield from ui.pause(BLINK + shuffle // 2)
    ui.draw(layout, place, frame=Ball(white))
    ui.sound("white" if white else "black")
    yield from ui.pause(GLANCE)


def final_draws(ui: Ui, event: events.FinalDraws) -> Script[None]:
    _row(ui, "draws", event.player)
    ui.draw("star_draw", frame=robot.STAR, white=event.player.star)
    ui.tell(ui.text("final", name=event.player.name))
    yield from ui.pause(GLANCE)
    for chest, white in enumerate(event.chests):
        yield from _swing(ui, range(chest, chest + 1), (Lid.OPENING, Lid.OPEN))
        yield from _suspense(ui, "drawn_ball", chest, white)
    if event.star is not None:
        yield from _suspense(ui, "star_ball", 0, event.star)
    if not event.star:
        ui.tell(story(event, ui.assets))
        ui.sound("loss")
        yield from ui.pause(READING)
