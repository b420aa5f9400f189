"""The year 2000."""

from itertools import count

from milenio.game.narration import story
from milenio.keys import Key
from milenio.rules import events
from milenio.rules.values import BALLS
from milenio.scenes import robot
from milenio.scenes.robot import Face
from milenio.scenes.ui import GLANCE, MOMENT, Ui
from milenio.script import Script

_BURSTS = 4
"""The frames of the picture `firework`."""
_BEATS = 40
"""Of the fireworks before the ranking: 6 s."""


def _open(ui: Ui, event: events.Won, keys: str) -> None:
    player = event.player
    ui.open("winner", "board")
    ui.draw("winner", frame=player.profession, name=player.name)
    robot.draw(ui, Face.HAPPY, white=BALLS, symbol=robot.STAR)
    ui.tell(story(event, ui.assets))
    ui.prompt(ui.text("won", name=player.name), keys)
    ui.sound("winner")
    ui.skipping = False


def _cheer(ui: Ui, beat: int) -> None:
    robot.cheer(ui, up=beat % _BURSTS in (1, 2))
    for side in range(2):
        ui.draw("firework", side, frame=(beat + side) % _BURSTS)


def show(ui: Ui, event: events.Won) -> Script[None]:
    """As the Z80 game ends: fireworks until a key."""
    _open(ui, event, ui.text("again"))
    yield from ui.pause(GLANCE)  # So that a key meant to skip the draws does not also close this.
    for beat in count(1):
        _cheer(ui, beat)
        if (yield from ui.key(MOMENT)) in (" ", Key.ENTER):
            return


def celebrate(ui: Ui, event: events.Won) -> Script[None]:
    """As the window ends: fireworks for a while, before the ranking."""
    _open(ui, event, ui.text("desktop.to_ranking"))
    yield from ui.let_read(GLANCE)  # So that a key meant to skip the draws does not also close this.
    for beat in range(1, _BEATS):
        _cheer(ui, beat)
        yield from ui.pause(MOMENT)
