"""The robot, who is in several scenes."""

from enum import IntEnum

from milenio.scenes.ui import Ui

STAR, NOTHING = 3, 4
"""The frames of the picture `symbol` that follow the three counters."""
IDLE_WHITE = 5
"""White balls that he shows outside a game: his top row."""


class Face(IntEnum):
    CALM = 0
    LOOKING = 1
    HAPPY = 2
    SAD = 3
    BLINKING = 4


class Arm(IntEnum):
    DOWN = 0
    UP = 1
    HOLDING = 2


class Ball(IntEnum):
    BLACK = 0
    WHITE = 1
    POINTED_AT = 2
    TAKEN = 3


def draw(ui: Ui, face: Face = Face.CALM, white: int = 0, symbol: int = NOTHING, *, low: bool = False) -> None:
    ui.draw("robot", low)
    ui.draw("face", low, frame=face)
    ui.draw("balls", low, white=white)
    ui.draw("no_odds", low, frame=symbol)


def cheer(ui: Ui, up: bool) -> None:
    ui.draw("arm", frame=Arm(up))
    ui.draw("other_arm", frame=Arm(up))
