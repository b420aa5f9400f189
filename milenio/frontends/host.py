"""What the window and the page both do with a stage: keep time, act on their own keys, and give advice."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from milenio.assets.model import ROWS
from milenio.frontends.bindings import Bindings
from milenio.frontends.controls import HostControls
from milenio.keys import Key
from milenio.machines.computer import HEIGHT
from milenio.script import TICKS_A_SECOND, Script
from milenio.stage import Runner, Stage
from milenio.storage.settings import PACES

TICK = 1 / TICKS_A_SECOND
_LONGEST_CATCH_UP = 0.5
"""Seconds. After a longer stall the lost ticks are dropped, so that the game does not race."""
_FAST_LOAD_SECONDS = 2 * TICK
"""How long a fast load may run between two frames, so that keys are still answered."""
NOTICE_SECONDS, ERROR_SECONDS = 2, 8
"""Time to read a few words, and a whole message."""
_SWITCHES = (Key.MUTE, Key.SCAN_LINES, Key.CALM, Key.FULL_SCREEN)


class Area(NamedTuple):
    left: int
    top: int
    width: int
    height: int


def in_view(stage: Stage) -> Area:
    """Return the pixels of the screen that are shown: in a load the whole border, and in play one cell of it."""
    assert stage.screen
    if not stage.computer or stage.device:
        return Area(0, 0, stage.screen.width, HEIGHT)
    width, height = 8 * (stage.computer.columns + 2), 8 * (ROWS + 2)
    return Area((stage.screen.width - width) // 2, (HEIGHT - height) // 2, width, height)


class Host:
    """A front end with a picture, less all that depends on what draws it."""

    def __init__(self, stage: Stage, script: Script[None], bindings: Bindings) -> None:
        self.stage, self.bindings = stage, bindings
        self.controls = stage.controls = HostControls(stage, bindings)
        self.runner = Runner(stage, script)
        self._notice = "", 0.0
        self._due = time.monotonic()

    @property
    def notice(self) -> str:
        """What has just been said, for as long as it takes to read."""
        notice, until = self._notice
        return notice if time.monotonic() < until else ""

    def say(self, notice: str, seconds: float = NOTICE_SECONDS) -> None:
        self._notice = notice, time.monotonic() + seconds

    def press(self, key: str) -> None:
        settings = self.stage.settings
        if key == Key.QUIT:
            self.stage.quitting = True
        elif key in (*_SWITCHES, Key.SPEED):
            value = (settings.speed + 1) % len(PACES) if key == Key.SPEED else not getattr(settings, key)
            settings.change(**{key: value})
            if key != Key.FULL_SCREEN:
                self.say(self.stage.assets.text(f"window.{key}", value))
        else:
            self.runner.press(key)

    def ticks_due(self) -> int:
        """Return the ticks since the last call, by the clock. So a slow display drops pictures and never time."""
        now = time.monotonic()
        self._due = max(self._due, now - _LONGEST_CATCH_UP)
        ticks = int((now - self._due) / TICK)
        self._due += ticks * TICK
        return ticks

    def advance(self, ticks: int) -> None:
        for _ in range(ticks):
            self.runner.tick()
        fast_until = time.monotonic() + _FAST_LOAD_SECONDS
        while self.stage.fast_load.on and time.monotonic() < fast_until and self.runner.step():
            pass

    def complaints(self) -> Iterator[str]:
        """Yield each message that has come up since the last call."""
        for waiting in (self.stage.settings.problems, self.stage.complaints):
            while waiting:
                yield waiting.pop(0)
