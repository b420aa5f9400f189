"""Where scenes meet a front end. A scene is a generator that changes the stage and then says what it waits for."""

from collections import deque
from collections.abc import Callable, Generator
from typing import NamedTuple, Protocol, TypeVar

from loaders import Picture
from milenio.assets.model import Assets, Tune
from milenio.machines.computer import Computer
from milenio.storage.settings import Settings

TICKS_A_SECOND = 50


class Wait(NamedTuple):
    """A key ends any wait, and the scene is sent it; when the ticks run out, it is sent None."""

    ticks: int | None
    for_key: bool
    """Nothing will happen without one. Otherwise this is an animation, which a script of keys lets run."""


T = TypeVar("T")
Script = Generator[Wait, str | None, T]


class Screen(Protocol):
    changed: bool

    @property
    def width(self) -> int: ...

    def picture(self) -> Picture: ...


class Device(Protocol):
    """Something beside the machine that runs on its own, as the deck does."""

    def tick(self) -> None: ...

    def press(self, key: str) -> bool:
        """True if the key was one of its own."""


class Stage:
    def __init__(self, assets: Assets, settings: Settings) -> None:
        self.assets = assets
        """The package's, in the user's language."""
        self.settings = settings
        self.screen: Screen | None = None
        self.computer: Computer | None = None
        self.device: Device | None = None
        self.hint: tuple[str, dict[str, object]] = "", {}
        """A text for the line outside the picture, and its values."""
        self.sounds: deque[Tune | None] = deque(maxlen=4)
        """Each cuts the one before short. None is silence."""
        self.typeahead: deque[str] = deque()
        self.hurry = False
        """Skip the waiting of a load."""
        self.on_click: Callable[[int, int], str | None] | None = None
        """The key that a click on this pixel of the screen stands for."""
        self.complaints: list[str] = []
        """For standard error."""
        self.failure: str | None = None
        """Why the last load failed."""

    def switch_on(self, computer: Computer) -> None:
        self.screen = self.computer = computer
        self.on_click = self.device = self.failure = None
        self.sounds.append(None)

    def advise(self, name: str, **values: object) -> None:
        self.hint = f"window.{name}", values


class Runner:
    """Drives a scene with ticks and keys."""

    _TYPING_TICKS = 5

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
        if self.wait.for_key and self.stage.typeahead and (self.stage.hurry or self._since_typed >= self._TYPING_TICKS):
            self._since_typed = 0
            self.press(self.stage.typeahead.popleft())
        elif self.wait.ticks is not None and self.waited >= self.wait.ticks:
            self._resume(None)

    def step(self) -> bool:
        """Go on with no waiting. False if only a key can move things on, and none is left to type."""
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
            self.stage.hurry = True
            if not self.step():
                break
        self.stage.hurry = False
