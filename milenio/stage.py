"""What a front end shows and plays, and the runner that drives a script with its ticks and keys.

Scripts never see the stage. `app` hands each the parts that it needs, and alone decides what is on show.
"""

from collections import deque
from collections.abc import Callable
from typing import Final, Protocol

from loaders import Picture
from milenio.assets.model import Assets, Tune
from milenio.machines.computer import Computer
from milenio.script import FastLoad, Hint, Script, Sounds
from milenio.storage.settings import Settings

_MOST_SOUNDS = 4
"""Tunes that are kept between two frames. Only the last is heard, so with no front end the rest may go."""

KeyAt = Callable[[int, int], str | None]
"""Returns the key that a click on a pixel of the screen stands for."""


class Screen(Protocol):
    changed: bool

    @property
    def width(self) -> int: ...

    def picture(self) -> Picture: ...


class Device(Protocol):
    """Something beside the machine that runs on its own, as the deck does."""

    def tick(self) -> None: ...

    def press(self, key: str) -> bool:
        """Act on a key, and return whether it was one of its own."""


class Load(Protocol):
    """A load from tape or disk, as the front end sees it."""

    @property
    def device(self) -> Device | None: ...

    @property
    def failure(self) -> str | None: ...


class Stage:
    def __init__(self, assets: Assets, settings: Settings) -> None:
        self.assets: Final = assets
        """The package's, in the user's language."""
        self.settings: Final = settings
        self.hint: Final = Hint()
        self.sounds: Final[Sounds] = deque(maxlen=_MOST_SOUNDS)
        self.music: Tune | None = None
        """To be played over and over, under the sounds."""
        self.typeahead: Final[deque[str]] = deque()
        self.fast_load: Final = FastLoad()
        self.complaints: Final[list[str]] = []
        """Messages for standard error."""
        self._screen: Screen | None = None
        self._computer: Computer | None = None
        self._load: Load | None = None
        self._key_at: KeyAt | None = None

    def show(self, screen: Screen, key_at: KeyAt) -> None:
        """Put up a screen that is no machine's."""
        self._screen, self._computer, self._load, self._key_at = screen, None, None, key_at

    def switch_on(self, computer: Computer, load: Load | None = None) -> None:
        self._screen, self._computer, self._load, self._key_at = computer, computer, load, None
        self.sounds.append(None)
        self.music = None

    def play_music(self, tune: Tune | None) -> None:
        self.music = tune

    @property
    def screen(self) -> Screen | None:
        return self._screen

    @property
    def computer(self) -> Computer | None:
        return self._computer

    @property
    def device(self) -> Device | None:
        """The deck or the drive, until the game has loaded."""
        return self._load.device if self._load else None

    @property
    def failure(self) -> str | None:
        """Why the last load failed, if it did."""
        return self._load.failure if self._load else None

    def key_at(self, x: int, y: int) -> str | None:
        """The key that a click on this pixel of the screen stands for, if any."""
        return self._key_at(x, y) if self._key_at else None


class Runner:
    """Drives a script with ticks and keys."""

    _TYPING_TICKS = 5
    """Between two keys of the typeahead: ten a second, slow enough to watch."""

    def __init__(self, stage: Stage, script: Script[None]) -> None:
        self.stage, self.script = stage, script
        self.wait = next(script)
        self.waited = self._since_typed = 0

    def _resume(self, key: str | None) -> None:
        self.wait, self.waited = self.script.send(key), 0

    def press(self, key: str) -> None:
        device = self.stage.device
        self._resume(None if device and device.press(key) else key)

    def tick(self) -> None:
        """A fiftieth of a second."""
        if self.stage.device:
            self.stage.device.tick()
        self.waited += 1
        self._since_typed += 1
        if (
            self.wait.for_key
            and self.stage.typeahead
            and (self.stage.fast_load.on or self._since_typed >= self._TYPING_TICKS)
        ):
            self._since_typed = 0
            self.press(self.stage.typeahead.popleft())
        elif self.wait.ticks is not None and self.waited >= self.wait.ticks:
            self._resume(None)

    def step(self) -> bool:
        """End one wait at once. Returns False if only a key can end it, and none is left to type."""
        if not self.wait.for_key:
            self._resume(None)
        elif self.stage.typeahead:
            self.press(self.stage.typeahead.popleft())
        else:
            return False
        return True

    def settle(self) -> None:
        """Run with no waiting until the keys are used up."""
        while True:
            self.stage.fast_load.on = True
            if not self.step():
                break
        self.stage.fast_load.on = False
