"""The title screen."""

from collections.abc import Collection

from milenio.keys import Key
from milenio.scenes import robot
from milenio.scenes.robot import Face
from milenio.scenes.ui import Ui
from milenio.script import Script

_IDLING = ((Face.CALM, 120), (Face.BLINKING, 6), (Face.CALM, 70), (Face.LOOKING, 40), (Face.HAPPY, 60))
"""The robot's faces in turn, and for how many ticks. Twice round takes as long as the tune and a breath."""


def show(ui: Ui, more: Collection[str] = (), notice: str = "") -> Script[str]:
    """Return the key that leaves the title: SPACE, ENTER or one of `more`."""
    ui.scene = None
    ui.canvas.set_palette("title")
    ui.draw("title")
    robot.draw(ui, white=robot.IDLE_WHITE, symbol=robot.STAR, low=True)
    for symbol in range(4):
        ui.draw("title_symbol", symbol)
    ui.draw("title_keys")
    if notice:
        ui.draw("notice", text=notice)
    while True:
        ui.sound("title")
        for face, ticks in _IDLING * 2:
            ui.draw("face", 1, frame=face)
            key = yield from ui.key(ticks, does="button.start")
            if key and key in (" ", Key.ENTER, *more):
                ui.sound("click")
                return key
