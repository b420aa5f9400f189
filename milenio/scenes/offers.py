"""What the window lays over scenes that it shares with the Z80 game: things to click on, and the saved game."""

from collections.abc import Sequence

from milenio.keys import Key
from milenio.rules.state import Counter, Phase, State
from milenio.scenes.mouse import Target, box_round
from milenio.scenes.ui import Ui

NEW_BY_MOUSE = "new game"
"""What a click on "new game" stands for while there is a saved one."""


def in_phase(ui: Ui, phase: Phase) -> Sequence[Target]:
    """Return what can be clicked beside the options of `Ui.choose`."""
    if phase is Phase.TALKS:
        return [ui.link("link_of_1", 0, "0", text=ui.text("rival_keys"))]
    if phase is not Phase.GIFTS:
        return ()
    targets = ui.links("desktop.gift_links", ("0", Key.ENTER))
    for chest in Counter:
        spots = box_round(spot for part in ("lid", "chest", "gift") for spot in ui.drawn[part, chest])
        label = ui.link("gift_more", chest, str(chest + 1), chest=chest + 1)
        targets.append(label._replace(spots={*spots, *label.spots}))
    return targets


def at_title(ui: Ui, saved: State, notice: str) -> Sequence[Target]:
    """Return the saved game, with its players and their years, and under it a new one."""
    ui.draw("saved")
    for seat, player in enumerate(saved.players):
        ui.draw("saved_player", seat, name=player.name, year=player.year, owner=seat)
    if notice:
        ui.draw("saved_notice", text=notice)
    go_on = ui.link("saved_go_on", 0, "C")
    card = box_round(spot for seat in range(len(saved.players)) for spot in ui.drawn["saved_player", seat])
    return go_on._replace(spots={*go_on.spots, *card}), ui.link("saved_new", 0, NEW_BY_MOUSE)
