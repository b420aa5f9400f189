"""The year 2000."""

from itertools import count

from milenio.keys import Key
from milenio.narration import story
from milenio.rules import events
from milenio.rules.values import BALLS
from milenio.scenes import robot
from milenio.scenes.robot import Face
from milenio.scenes.ui import GLANCE, MOMENT, Ui
from milenio.script import Script

_BURSTS = 4
"""The frames of the picture `firework`."""


def show(ui: Ui, event: events.Won) -> Script[None]:
    player = event.player
    ui.open("winner", "board")
    ui.draw("winner", frame=player.profession, name=player.name)
    robot.draw(ui, Face.HAPPY, white=BALLS, symbol=robot.STAR)
    ui.tell(story(event, ui.assets))
    ui.prompt(ui.text("won", name=player.name), ui.text("again"))
    ui.sound("winner")
    ui.skipping = False
    yield from ui.pause(GLANCE)  # So that a key meant to skip the draws does not also close this.
    for beat in count(1):
        robot.cheer(ui, up=beat % _BURSTS in (1, 2))
        for side in range(2):
            ui.draw("firework", side, frame=(beat + side) % _BURSTS)
        if (yield from ui.key(MOMENT)) in (" ", Key.ENTER):
            return
