"""What a front end shows and plays, and the runner that drives a script with its ticks and keys.

Scripts never see the stage. `app` hands each the parts that it needs, and alone decides what is on show.
"""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Final, Protocol

from loaders import Picture
from milenio.assets.model import Assets, Tune
from milenio.keys import Key
from milenio.machines.computer import Computer
from milenio.script import PASSED, Button, Controls, FastLoad, Hint, Script, Sounds
from milenio.storage.settings import Settings

_MOST_SOUNDS = 4
"""Tunes that are kept between two frames. Only the last is heard, so with no front end the rest may go."""

Menu = Script[Script[None] | None]
"""Runs while all else waits. Returns the script that is to take the place of the one that waited, if any."""


class Pointer(Protocol):
    """What the mouse does on a screen. Places are its pixels."""

    def key_at(self, x: int, y: int) -> str | None:
        """Return the key that a click stands for."""

    def hover(self, place: tuple[int, int] | None) -> None:
        """Light up what is there. With None, the mouse has left or a key has taken over."""

    def buttons(self) -> list[Button]:
        """Return a button for each thing that can be chosen."""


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
        self.assets = assets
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
        self.menu: Callable[[], Menu] | None = None
        self.translators: dict[str, Callable[[Assets], None]] = {}
        """These are told of a new language: one for the game, and one for the menu."""
        self.controls: Controls | None = None
        self.quitting = False
        self._cover: tuple[Computer, Pointer] | None = None
        self._screen: Screen | None = None
        self._computer: Computer | None = None
        self._load: Load | None = None
        self._pointer: Pointer | None = None

    def translate(self, assets: Assets) -> None:
        """Go on in the language of these assets."""
        self.assets = assets
        for translate in self.translators.values():
            translate(assets)

    def show(self, screen: Screen, pointer: Pointer) -> None:
        """Put up a screen that is no machine's."""
        self._screen, self._computer, self._load, self._pointer = screen, None, None, pointer
        self.sounds.append(None)
        self.music = None

    def switch_on(self, computer: Computer, load: Load | None = None) -> None:
        self._screen, self._computer, self._load, self._pointer = computer, computer, load, None
        self.sounds.append(None)
        self.music = None

    def play_music(self, tune: Tune | None) -> None:
        self.music = tune

    def point_with(self, pointer: Pointer) -> None:
        self._pointer = pointer

    @contextmanager
    def covered(self, computer: Computer, pointer: Pointer) -> Iterator[None]:
        """Show a spare machine for a while. The one that is on, its deck and its advice stay as they are."""
        advice = self.hint.name, self.hint.values
        self._cover = computer, pointer
        try:
            yield
        finally:
            self._cover, (self.hint.name, self.hint.values) = None, advice

    @property
    def is_covered(self) -> bool:
        return bool(self._cover)

    @property
    def screen(self) -> Screen | None:
        return self._cover[0] if self._cover else self._screen

    @property
    def computer(self) -> Computer | None:
        return self._cover[0] if self._cover else self._computer

    @property
    def pointer(self) -> Pointer | None:
        return self._cover[1] if self._cover else self._pointer

    @property
    def device(self) -> Device | None:
        """The deck or the drive, until the game has loaded."""
        return self._load.device if self._load and not self._cover else None

    @property
    def failure(self) -> str | None:
        """Why the last load failed, if it did."""
        return self._load.failure if self._load else None


class Runner:
    """Drives a script with ticks and keys."""

    _TYPING_TICKS = 5
    """Between two keys of the typeahead: ten a second, slow enough to watch."""

    def __init__(self, stage: Stage, script: Script[None]) -> None:
        self.stage, self.script = stage, script
        self.wait = next(script)
        self.waited = self._since_typed = 0
        self._menu: Menu | None = None
        self._under_menu = self.wait, 0, stage.assets
        self._holding = False
        """A person opened the menu, so the keys that are left to type are not for it."""

    def replace(self, script: Script[None]) -> None:
        """End the script, and start another."""
        self.script.close()
        self.script, self.wait, self.waited = script, next(script), 0

    def close_menu(self) -> None:
        if self._menu:
            self._menu.close()
            self._menu, self._holding = None, False
            self.wait, self.waited, assets = self._under_menu
            if assets is not self.stage.assets:
                self.redraw()

    def _resume(self, key: str | None) -> None:
        try:
            self.wait, self.waited = (self._menu or self.script).send(key), 0
        except StopIteration as end:
            self.close_menu()
            if end.value:
                self.stage.fast_load.on = False
                self.replace(end.value)

    def redraw(self) -> None:
        """Have a scene that waits for a key draw itself again, as it must once its language has changed."""
        if self.wait.for_key:
            self._resume(None)

    def press(self, key: str, typed: bool = False) -> None:
        """`typed` is for a key of the typeahead."""
        if key == Key.MENU and self.stage.menu and not self._menu and not self.wait.closable:
            self._under_menu, self._holding = (self.wait, self.waited, self.stage.assets), not typed
            self._menu = self.stage.menu()
            self._resume(None)
            return
        if key == Key.RESTART:
            self.close_menu()
        device = self.stage.device
        self._resume(None if device and device.press(key) else key)

    @property
    def _typing(self) -> bool:
        return bool(self.stage.typeahead) and not self._holding

    def tick(self) -> None:
        """A fiftieth of a second."""
        if self.stage.device:
            self.stage.device.tick()
        self.waited += 1
        self._since_typed += 1
        if self.wait.for_key and self._typing and (self.stage.fast_load.on or self._since_typed >= self._TYPING_TICKS):
            self._since_typed = 0
            self.press(self.stage.typeahead.popleft(), typed=True)
        elif self.wait.for_reader and self._typing:
            self._resume(PASSED)
        elif self.wait.ticks is not None and self.waited >= self.wait.ticks:
            self._resume(None)

    def step(self) -> bool:
        """End one wait at once. Returns False if only a key can end it, and none is left to type."""
        if self.stage.quitting:
            return False
        if not self.wait.for_key:
            self._resume(PASSED if self.wait.for_reader else None)
        elif self._typing:
            self.press(self.stage.typeahead.popleft(), typed=True)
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
