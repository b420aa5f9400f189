"""What the window lays over scenes that it shares with the Z80 game, to be clicked on."""

from collections.abc import Sequence

from milenio.keys import Key
from milenio.rules.state import Phase
from milenio.scenes.mouse import Target
from milenio.scenes.ui import Ui


def in_phase(ui: Ui, phase: Phase) -> Sequence[Target]:
    """Return what can be clicked beside the scene's own options."""
    if phase is Phase.TALKS:
        return [ui.link("link_of_1", 0, "0", ui.text("button.mode", 2), pinned=True, text=ui.text("rival_keys"))]
    return ui.links("desktop.gift_links", ("0", Key.ENTER), "button.gift") if phase is Phase.GIFTS else ()
