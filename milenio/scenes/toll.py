"""The toll at the end of a year."""

from milenio.game.narration import story, toll_points
from milenio.rules import events
from milenio.rules.state import Counter, Player
from milenio.rules.values import LAST_YEAR
from milenio.scenes import board, robot
from milenio.scenes.robot import Face
from milenio.scenes.ui import BLINK, GLANCE, READING, REVEAL, Ui
from milenio.script import Script

AT_BARRIER, PAST_BARRIER = 3, 6
"""How many strides the pawn has taken."""


def _walk(ui: Ui, profession: int, strides: range) -> Script[None]:
    for stride in strides:
        if stride:
            ui.draw("toll_trail", stride - 1)
        ui.draw("toll_pawn", stride, frame=profession)
        yield from ui.pause(BLINK + 1)


def _spin(ui: Ui, place: int, asked: int) -> Script[None]:
    """The sign spins through the three counters, and stops on what is asked."""
    yield from ui.build_up(lambda beat: ui.draw("toll_point", place, frame=beat % len(Counter)))
    ui.draw("toll_point", place, frame=asked)


def asked(ui: Ui, event: events.TollAsked, before: Player) -> Script[None]:
    player = event.player
    ui.open("toll", "toll")
    ui.draw("toll", year=player.year + 1, frame=player.year == LAST_YEAR)
    board.draw_counters(ui, before)
    ui.tell(ui.text("toll_reached", name=player.name))
    yield from _walk(ui, player.profession, range(AT_BARRIER))
    ui.draw("toll_face", frame=Face.LOOKING)
    for place, symbol in enumerate([robot.STAR] if event.starless else toll_points(event)):
        yield from _spin(ui, place, symbol)
    ui.tell(story(event, ui.assets))
    board.draw_counters(ui, player)
    ui.draw("toll_face", frame=Face.HAPPY if event.paid else Face.SAD)
    ui.sound("coins" if event.paid else "loss")
    yield from ui.pause(REVEAL if event.paid else READING)
    if event.paid:
        ui.draw("toll_open")
        yield from _walk(ui, player.profession, range(AT_BARRIER, PAST_BARRIER))
        yield from ui.pause(GLANCE // 2)
