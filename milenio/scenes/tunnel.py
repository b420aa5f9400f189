"""The tunnel. Its marker moves with the machine's 50 Hz tick, whatever the speed setting or the display."""

from itertools import count

from milenio.game.narration import story
from milenio.keys import Key
from milenio.rules import events
from milenio.rules.choices import Choice, Exit, Stop
from milenio.rules.state import Player, State
from milenio.rules.values import FIRST_YEAR, LAST_YEAR, MAX_STAR
from milenio.scenes import board
from milenio.scenes.ui import GLANCE, READING, Ui
from milenio.script import Script

ON, FAR, STARS, BACK = Exit
WAYS = (ON, STARS, ON, BACK, FAR, BACK, ON, STARS, ON)
"""From left to right. The longest jump lies between the two steps back."""
WAY_COLUMNS, COLUMN_TICKS = 3, 2
"""Columns to a way, and ticks to a column: the marker is over each way for 0.12 s."""
RINGS, RING_COLOURS = 6, 4
COLUMNS = len(WAYS) * WAY_COLUMNS
WAY_LAYOUTS = {ON: "way_on", FAR: "way_far", STARS: "way_stars", BACK: "way_back"}


def marker_at(tick: int) -> int:
    """Return the marker's column at a tick. It goes to and fro."""
    step = tick // COLUMN_TICKS % (2 * COLUMNS - 2)
    return min(step, 2 * COLUMNS - 2 - step)


def sign(way: Exit, player: Player) -> int | None:
    """Which of the texts `sign` says what this way would really do for the player; None if it would do nothing."""
    ahead, room = LAST_YEAR - player.year, MAX_STAR - player.star
    if not {STARS: room, BACK: player.year - FIRST_YEAR}.get(way, ahead):
        return None
    if way is STARS and room == 1:
        return len(Exit)
    return list(Exit).index(ON if way is FAR and ahead == 1 else way)


def _ring(ui: Ui, tick: int) -> None:
    """One ring a tick, each taking the colour of the one inside it, so that the walls fly past."""
    ui.draw("ring", tick % RINGS, frame=(tick % RINGS + tick // RINGS) % RING_COLOURS)


def ask_stop(ui: Ui, state: State, planned: Choice | None) -> Script[Choice]:
    ui.open("tunnel", "tunnel")
    board.draw_bar(ui, state.players, state.turn)
    for tick in range(RINGS):
        _ring(ui, tick)
    ui.draw("tunnel_pawn", frame=state.player.profession)
    for place, way in enumerate(WAYS):
        said = sign(way, state.player)
        ui.draw("way_shut" if said is None else WAY_LAYOUTS[way], place, frame=said or 0)
    ui.tell(ui.text("tunnel_stake"))
    ui.sound("warp")
    yield from ui.pause(GLANCE)
    ui.prompt(ui.text("ask_stop", name=state.player.name), ui.text("desktop.skip" if planned else "start"))
    for tick in count():
        ui.draw("marker", marker_at(tick))
        if not ui.settings.calm:
            _ring(ui, tick)
        choice = Stop(WAYS[marker_at(tick) // WAY_COLUMNS])
        if planned is None:
            while (key := (yield from ui.key(1, does="button.stop"))) not in (None, " ", Key.ENTER):
                pass  # Other keys must not speed up the marker.
            if key:
                break
        elif choice == planned and tick > COLUMNS * COLUMN_TICKS and marker_at(tick) % WAY_COLUMNS == 1:
            break
        else:
            yield from ui.pause(1)
        ui.draw("marker", marker_at(tick), frame=1)
    return choice


def stopped(ui: Ui, event: events.TunnelStopped) -> Script[None]:
    ui.prompt("")
    ui.tell(story(event, ui.assets))
    ui.sound("star" if event.stars else "warp" if event.years > 0 else "loss")
    yield from ui.pause(READING * 2 // 3)
