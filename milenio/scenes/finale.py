"""The window's Nochevieja: the four draws, one at a time, and the twelve chimes at the Puerta del Sol."""

from math import prod

from milenio.game.chances import percentage
from milenio.game.narration import story
from milenio.rules import events
from milenio.rules.state import Counter
from milenio.rules.values import BALLS, LAST_YEAR
from milenio.scenes import chests, robot, scenery
from milenio.scenes.chests import Lid
from milenio.scenes.robot import Face
from milenio.scenes.ui import GLANCE, READING, REVEAL, Ui
from milenio.script import Script

CHIMES = 12
_CHIME_TICKS = 40
"""The real clock takes 3 seconds over each, which is for eating a grape. Nobody here has any."""


def _lose(ui: Ui, event: events.FinalDraws, is_person: bool) -> Script[None]:
    ui.tell(story(event, ui.assets))
    ui.sound("desktop.lament")
    ui.prompt(ui.text("finale.near", sum(event.chests[: (*event.chests, False).index(False)])))
    for face in (Face.SAD, Face.BLINKING, Face.SAD):
        ui.draw("draws_face", frame=face)
        yield from ui.pause(GLANCE)
    if is_person:
        ui.draw("keys", text=ui.text("desktop.any_key"))
    yield from ui.hold(page="lost") if is_person else ui.pause(READING)


def draws(ui: Ui, event: events.FinalDraws, is_person: bool) -> Script[None]:
    """Show each draw's chance, and let a person make it. The first black ball ends them."""
    player = event.player
    whites, names = (*player.chests, player.star), (*ui.assets.texts["scourge"], ui.text("star"))
    chests.open_row(ui, "draws", player)
    ui.draw("door", name=player.name, owner=event.seat)
    ui.draw("star_draw", frame=robot.STAR, white=player.star)
    for place, white in enumerate(whites):
        ui.draw("chest_chance" if place < len(Counter) else "star_chance", place, white=100 * white // BALLS)
    for place, is_white in enumerate((*event.chests, event.star)):
        left = percentage(prod(white / BALLS for white in whites[place:]), ui.assets)
        ui.tell(ui.text("finale.before", place, name=player.name, chance=left))
        ui.draw("draws_face", frame=Face.CALM)
        is_star = place == len(Counter)
        if is_person:
            ui.prompt(ui.text("finale.ask", place, name=player.name), ui.text("desktop.any_key"))
            yield from ui.hold(page=names[place], does="button.draw_star" if is_star else "button.open_chest")
        else:
            yield from ui.pause(REVEAL)
        ui.prompt("")
        if not is_star:
            yield from chests.swing(ui, range(place, place + 1), (Lid.OPENING, Lid.OPEN))
        yield from chests.suspense(ui, "star_ball" if is_star else "drawn_ball", place % len(Counter), bool(is_white))
        if not is_white:
            yield from _lose(ui, event, is_person)
            return


def chimes(ui: Ui, name: str) -> Script[None]:
    """Ring in the year 2000, with a grape for each chime."""
    ui.open("chimes", "board")
    ui.draw("midnight", text=ui.text("finale.place"))
    scenery.view(ui, "midnight", ui.draw("year_view"))
    ui.tell(ui.text("finale.grapes", name=name))
    ui.prompt("", ui.text("desktop.skip"))
    ui.skipping = False
    for rung in range(CHIMES + 1):
        ui.draw("grapes", white=rung, digit=rung or "")
        if rung and not ui.skipping:
            ui.sound("desktop.chime")
        yield from ui.pause(_CHIME_TICKS if rung else REVEAL)
    scenery.view(ui, str(LAST_YEAR), ui.draw("year_view"))
    ui.draw("new_year")
    ui.sound("desktop.rockets")
    yield from ui.pause(READING)
