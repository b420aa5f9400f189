"""A player's arrival in a new year."""

from milenio.rules.state import Player
from milenio.scenes.ui import Ui
from milenio.script import Script


def show(ui: Ui, player: Player, is_computer: bool) -> Script[None]:
    yield from ()
