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
_BEATS_A_TUNE = 40
"""The winner's tune comes again after this many beats, which leaves it a breath of two seconds."""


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
    """As the window ends: fireworks and the winner's tune until a key, which a script of keys does not need."""
    _open(ui, event, ui.text("desktop.to_ranking"))
    yield from ui.let_read(GLANCE)  # So that a key meant to skip the chimes does not also close this.
    for beat in count(1):
        _cheer(ui, beat)
        if not beat % _BEATS_A_TUNE:
            ui.sound("winner")
        if (yield from ui.let_read(MOMENT, does="button.results")):
            return
