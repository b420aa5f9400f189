"""The three chests: the gifts between years, and the four draws at the end."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import partial

from milenio.game.narration import story
from milenio.keys import Key
from milenio.players.plain import sensible_gift
from milenio.rules import events
from milenio.rules.choices import Choice, Give, largest_gift
from milenio.rules.state import Counter, Player, State, Triple, triple
from milenio.scenes import board, robot
from milenio.scenes.mouse import Target, box_round
from milenio.scenes.robot import Ball, Face
from milenio.scenes.ui import BLINK, GLANCE, MOMENT, READING, REVEAL, Ui
from milenio.script import Script

LESS_KEYS = "QWE"
"""They lie under 1, 2 and 3, which give more, on all three machines."""


class Lid(IntEnum):
    SHUT = 0
    OPENING = 1
    OPEN = 2


def open_row(ui: Ui, heading: str, player: Player) -> None:
    ui.open(heading, "chests")
    ui.draw("heading", text=ui.text(heading))
    for chest in Counter:
        ui.draw("chest", chest)
        ui.draw("lid", chest, frame=Lid.SHUT)
        ui.draw("chest_balls", chest, white=player.chests[chest])


def swing(ui: Ui, chests: range, lids: tuple[Lid, ...]) -> Script[None]:
    for lid in lids:
        yield from ui.pause(BLINK + 1)
        for chest in chests:
            ui.draw("lid", chest, frame=lid)


def _draw_gift(ui: Ui, player: Player, gift: Sequence[int]) -> None:
    """Show what the gift does: each chest's white balls before and after it, and the points that are left."""
    for chest, (white, held, given) in enumerate(zip(player.chests, player.counters, gift, strict=True)):
        ui.draw("chest_symbol", chest)
        ui.draw("chest_balls", chest, white=white, gift=given)
        ui.draw("gift", chest, white=white, in_chest=white + given)
        ui.draw("gift_left", chest, left=held - given)


def ask_gift(
    ui: Ui, state: State, planned: Choice | None, weigh: Callable[[Player, Triple], str] | None = None
) -> Script[Choice]:
    """Return the gift. `weigh` has the words for the one that is in hand."""
    player, most = state.player, largest_gift(state.player)
    open_row(ui, "chests", player)
    board.draw_bar(ui, state.players, state.turn)
    at, opening = 0, planned.points if isinstance(planned, Give) else sensible_gift(player)
    gift: list[int] = ui.draft.setdefault("gift", list(opening))
    ui.tell(weigh(player, triple(gift)) if weigh else ui.text("chests_stake"))
    yield from swing(ui, range(3), (Lid.OPENING, Lid.OPEN))
    ui.prompt("" if planned else ui.text("ask_gift"), ui.text("desktop.skip" if planned else "gift_keys"))

    def point(chest: int, lit: bool = True) -> None:
        nonlocal at
        at = chest if lit else at
        for each in Counter:
            ui.draw("gift_less", each)
            ui.draw("gift_key_on" if each == at else "gift_key", each, digit=each + 1)

    def targets(chest: int) -> list[Target]:
        less, more = (ui.text("button.less_more", way, word=ui.text("counter", chest)) for way in range(2))
        whole, plus = (
            [*ui.drawn["lid", chest], *ui.drawn["chest", chest]],
            "gift_key_on" if chest == at else "gift_key",
        )
        return [
            Target(LESS_KEYS[chest], box_round(ui.drawn["gift_less", chest]), lambda _: None, less),
            Target(str(chest + 1), box_round(whole) | box_round(ui.drawn[plus, chest]), partial(point, chest), more),
        ]

    while True:
        _draw_gift(ui, player, gift)
        point(at)
        if weigh:
            ui.tell(weigh(player, triple(gift)))
            suggested = ui.text("chances.suggested", text=" · ".join(map(str, opening)))
            ui.draw("prompt", text="" if planned else ui.text("ask_gift") if triple(gift) == opening else suggested)
        if planned:
            yield from ui.pause(2 * GLANCE)
        key = Key.ENTER if planned else (yield from ui.key(targets=[each for n in Counter for each in targets(n)]))
        if key == Key.ENTER:
            return Give(triple(gift))
        changes = {Key.UP: (at, 1), "+": (at, 1), Key.DOWN: (at, -1), "-": (at, -1)}
        changes |= {str(n + 1): (n, 1) for n in Counter} | {LESS_KEYS[n]: (n, -1) for n in Counter}
        if key in (Key.LEFT, Key.RIGHT):
            at = (at + (1 if key == Key.RIGHT else -1)) % len(Counter)
        elif key in changes:
            at, change = changes[key]
            is_allowed = 0 <= gift[at] + change <= most[at]
            gift[at] += change * is_allowed
            ui.sound("click" if is_allowed else "refused")
        elif key == "0":
            gift[:] = 0, 0, 0
            ui.sound("click")


def donated(ui: Ui, event: events.Donated) -> Script[None]:
    ui.prompt("")
    ui.tell(story(event, ui.assets))
    for chest in Counter:
        ui.draw("chest_balls", chest, white=event.player.chests[chest])
    ui.sound("coins" if any(event.given) else "click")
    yield from swing(ui, range(3), (Lid.OPENING, Lid.SHUT))
    yield from ui.pause(MOMENT)


def suspense(ui: Ui, layout: str, place: int, white: bool) -> Script[None]:
    ui.draw("draws_face", frame=Face.LOOKING)
    yield from ui.build_up(lambda beat: ui.draw(layout, place, frame=Ball.POINTED_AT if beat % 2 else Ball.TAKEN))
    ui.draw(layout, place, frame=Ball(white))
    ui.draw("draws_face", frame=Face.HAPPY if white else Face.SAD)
    ui.sound("white" if white else "black")
    yield from ui.pause(REVEAL)


def final_draws(ui: Ui, event: events.FinalDraws) -> Script[None]:
    open_row(ui, "draws", event.player)
    ui.draw("star_draw", frame=robot.STAR, white=event.player.star)
    ui.tell(ui.text("final", name=event.player.name))
    yield from ui.pause(READING)
    for chest, white in enumerate(event.chests):
        yield from swing(ui, range(chest, chest + 1), (Lid.OPENING, Lid.OPEN))
        yield from suspense(ui, "drawn_ball", chest, white)
    if event.star is not None:
        yield from suspense(ui, "star_ball", 0, event.star)
    if not event.star:
        ui.tell(story(event, ui.assets))
        ui.draw("draws_face", frame=Face.SAD)
        ui.sound("loss")
        yield from ui.pause(READING)
