"""The title screen."""

from itertools import cycle

from milenio.keys import Key
from milenio.scenes import robot
from milenio.scenes.robot import Face
from milenio.scenes.ui import Ui
from milenio.script import Script

_IDLING = ((Face.CALM, 120), (Face.BLINKING, 6), (Face.CALM, 70), (Face.LOOKING, 40), (Face.HAPPY, 60))
"""The robot's faces in turn, and for how many ticks."""


def show(ui: Ui, can_resume: bool, notice: str = "") -> Script[bool]:
    """Returns True if the saved game is to go on, and False for a new one."""
    ui.scene = None
    ui.canvas.set_palette("title")
    ui.draw("title")
    robot.draw(ui, white=robot.IDLE_WHITE, symbol=robot.STAR, low=True)
    for symbol in range(4):
        ui.draw("title_symbol", symbol)
    ui.draw("title_keys")
    if can_resume:
        ui.draw("resume_keys")
    if notice:
        ui.draw("notice", text=notice)
    ui.sound("title")
    for face, ticks in cycle(_IDLING):
        ui.draw("face", 1, frame=face)
        key = yield from ui.key(ticks)
        if key in (" ", Key.ENTER) or (can_resume and key in ("C", Key.DOWN)):
            break
    ui.sound("click")
    return key in ("C", Key.DOWN)
