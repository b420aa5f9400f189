"""What the window makes of a hat's prize: the missile explodes and the counters drain, or the dove flies."""

from milenio.game.narration import MODES
from milenio.rules import events
from milenio.rules.state import Counter, Mode, Player
from milenio.scenes import board, talks
from milenio.scenes.ui import BLINK, GLANCE, MOMENT, READING, Ui
from milenio.script import Script

_FLIGHT, _BLASTS, _MOST_DRAINS = 10, 3, 12
"""These count the steps of a flight, the frames of the picture `blast`, and the most steps in which counters drain."""
_ROW = 40
"""A flier's place is its row times this, plus its column."""


def _counters(ui: Ui, player: Player, points: tuple[int, ...], seat: int) -> None:
    ui.draw("prize_counters", name=player.name, owner=seat)
    for counter in Counter:
        ui.draw("counter", counter, points=min(points[counter], board.MOST_SHOWN))


def found(ui: Ui, event: events.TalksEnded, before: Player) -> Script[None]:
    """Lift the hat, and take what was under it to the finder, who held `before`."""
    yield from talks.lifted(ui, event, GLANCE)
    after, is_war = event.players[event.finder], event.mode is Mode.WAR
    left, top = min(ui.draw("hat_lifted", event.hat, frame=talks.EMPTY))
    _counters(ui, after, before.counters, event.finder)
    goal = min(x for x, y in ui.drawn["talker", event.finder != event.seat] if y == 1)
    scene = ui.canvas.snapshot()
    for step in range(1, _FLIGHT + 1):
        ui.canvas.restore(scene)
        x, y = left + (goal - left) * step // _FLIGHT, top + 3 - (top - 3) * step // _FLIGHT
        ui.draw("flier", (y - (step % 2 and not is_war)) * _ROW + x, frame=MODES.index(event.mode))
        yield from ui.pause(BLINK if is_war else 2 * BLINK)
    ui.sound("desktop.blast" if is_war else "coins")
    if is_war:
        for frame in range(_BLASTS):
            ui.canvas.restore(scene)
            ui.draw("blast", _ROW + goal - 1, frame=frame)
            yield from ui.pause(MOMENT)
        ui.canvas.restore(scene)
    steps = min(max(abs(old - new) for old, new in zip(before.counters, after.counters, strict=True)), _MOST_DRAINS)
    for step in range(1, steps + 1):
        points = (old + (new - old) * step // steps for old, new in zip(before.counters, after.counters, strict=True))
        _counters(ui, after, tuple(points), event.finder)
        yield from ui.pause(MOMENT)
    ui.skipping = False  # A key that hurried the hats must not hide who found what.
    yield from ui.pause(READING - GLANCE)
