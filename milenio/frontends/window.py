"""The pygame window. It turns the clock into 50 ticks a second and events into keys, and shows the stage."""

import os
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import pygame

from loaders import LoaderError
from loaders.host import muted_stderr
from milenio.errors import MilenioError
from milenio.frontends.bindings import Bindings, Chord
from milenio.frontends.display import ADVICE_HEIGHT, PANEL_WIDTH, Display
from milenio.frontends.keyboard import Keyboard, is_key
from milenio.frontends.speaker import Speaker
from milenio.keys import Key
from milenio.machines.computer import HEIGHT
from milenio.script import TICKS_A_SECOND, Script
from milenio.stage import Runner, Stage
from milenio.storage.settings import PACES

_TICK = 1 / TICKS_A_SECOND
_LONGEST_CATCH_UP = 0.5
"""Seconds. After a longer stall the lost ticks are dropped, so that the game does not race."""
_FAST_LOAD_SECONDS = 2 * _TICK
"""How long a fast load may run between two frames, so that the window still answers."""
_NOTICE_SECONDS, _ERROR_SECONDS = 2, 8
"""Time to read a few words, and a whole message."""
_WIDEST_PICTURE = 352
"""Pixels: the CPC's."""
_USABLE_HEIGHT = 0.88
"""The share of the desktop that is left by a title bar and a task bar."""
_LARGEST_SCALE = 6
"""Of a new window. It fills three quarters of a 4K display's height."""
_SWITCHES = (Key.MUTE, Key.SCAN_LINES, Key.CALM, Key.FULL_SCREEN)
_NO_DISPLAY = (
    "there is no display to open a window on. These work without one: play --text, play and load with --screenshot, "
    "info, extract, pack, list, screen, convert, wav, cassette, build and simulate"
)


def _open_display() -> None:
    try:
        with muted_stderr():
            pygame.display.init()
    except pygame.error as error:
        raise MilenioError(_NO_DISPLAY) from error
    if pygame.display.get_driver() in ("offscreen", "dummy") and not os.environ.get("SDL_VIDEODRIVER"):
        raise MilenioError(_NO_DISPLAY)
    if pygame.display.get_driver() == "x11":
        # X takes just the rectangles that changed. Through OpenGL, every update would send the whole window.
        os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")


class Window:
    def __init__(
        self,
        stage: Stage,
        script: Script[None],
        *,
        keys_file: Path | None = None,
        on_drop: Callable[[str], Script[None]] | None = None,
        complain: Callable[[str], None] = print,
    ) -> None:
        _open_display()
        self.stage, self.on_drop, self.complain = stage, on_drop, complain
        self.bindings = Bindings(keys_file, is_key)
        self.runner = Runner(stage, script)
        self.keyboard, self.display = Keyboard(), Display()
        self.speaker: Speaker | None = None
        self.open = True
        self._notice = "", 0.0
        self._bound: tuple[object, dict[Chord, Key], dict[str, object]] | None = None
        # With no machine on yet, leave room for the widest of them and its deck.
        width = (
            stage.computer.width + PANEL_WIDTH * bool(stage.device) if stage.computer else _WIDEST_PICTURE + PANEL_WIDTH
        )
        desk_width, desk_height = pygame.display.get_desktop_sizes()[0]
        scale = min(
            max(min(desk_width // width, int(desk_height * _USABLE_HEIGHT) // (HEIGHT + ADVICE_HEIGHT)), 1),
            _LARGEST_SCALE,
        )
        self._windowed = width * scale, (HEIGHT + ADVICE_HEIGHT) * scale
        pygame.display.set_caption("Milenio")
        self._set_mode()
        self._due = time.monotonic()

    def _set_mode(self) -> None:
        full = self.stage.settings.full_screen
        size = pygame.display.get_desktop_sizes()[0] if full else self._windowed
        with warnings.catch_warnings(action="ignore"):  # A window manager may choose another size, and any will do.
            if pygame.display.set_mode(size, pygame.FULLSCREEN if full else pygame.RESIZABLE).size != size and not full:
                pygame.display.set_mode(size, pygame.RESIZABLE)  # The first call may only have left the full screen.
        self.display.forget()

    def _keys(self) -> tuple[dict[Chord, Key], dict[str, object]]:
        """The bindings on the machine that is switched on, and how to name them."""
        computer = self.stage.computer
        if self._bound is None or self._bound[0] is not computer:
            machine = computer.machine if computer else None
            own = {"restart_key": computer.restart_key, "rubout_key": computer.rubout_key} if computer else {}
            self._bound = computer, self.bindings.on(machine), self.bindings.labels(machine) | own
        return self._bound[1:]

    @property
    def advice(self) -> str:
        notice, until = self._notice
        name, values = self.stage.hint.name, self.stage.hint.values
        return notice if time.monotonic() < until else self.stage.assets.text(name, **self._keys()[1], **values)

    def _say(self, notice: str, seconds: float = _NOTICE_SECONDS) -> None:
        self._notice = notice, time.monotonic() + seconds

    def _press(self, key: str) -> None:
        settings = self.stage.settings
        if key == Key.QUIT:
            self.open = False
        elif key in (*_SWITCHES, Key.SPEED):
            value = (settings.speed + 1) % len(PACES) if key == Key.SPEED else not getattr(settings, key)
            settings.change(**{key: value})
            if key == Key.FULL_SCREEN:
                self._set_mode()
            else:
                self._say(self.stage.assets.text(f"window.{key}", value))
        else:
            self.runner.press(key)

    def _click(self, position: tuple[int, int]) -> None:
        x, y = self.display.place_of(position)
        if self.stage.device and x >= self.display.picture_width:
            from milenio.frontends.deck_panel import key_at

            key: str | None = key_at(x - self.display.picture_width, y)
        else:
            key = self.stage.key_at(x, y)
        if key:
            self._press(key)

    def _drop(self, path: str) -> None:
        try:
            if self.on_drop:
                self.runner = Runner(self.stage, self.on_drop(path))
        except (LoaderError, MilenioError) as error:
            self.complain(str(error))
            self._say(str(error).replace(path, Path(path).name), _ERROR_SECONDS)

    def handle(self, event: pygame.Event) -> None:
        if event.type == pygame.QUIT:
            self.open = False
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self._click(event.pos)
        elif event.type == pygame.DROPFILE:
            self._drop(event.file)
        elif event.type in (pygame.WINDOWEXPOSED, pygame.WINDOWSIZECHANGED):
            self.display.forget()
        for key in self.keyboard.keys(event, self._keys()[0]):
            self._press(key)

    def frame(self, ticks: int) -> None:
        """Keys come first, so that they count against the picture that the player saw."""
        for event in pygame.event.get():
            self.handle(event)
        for _ in range(ticks):
            self.runner.tick()
        fast_until = time.monotonic() + _FAST_LOAD_SECONDS
        while self.stage.fast_load.on and time.monotonic() < fast_until and self.runner.step():
            pass
        window = pygame.display.get_surface()
        assert window
        if changed := self.display.draw(window, self.stage, self.advice, self._keys()[1]):
            pygame.display.update(changed)
        if self.speaker:
            self.speaker.update(self.stage)
        while self.stage.settings.problems:
            self.complain(self.stage.settings.problems.pop(0))
            self._say(self.stage.assets.text("window.settings_problem"), _ERROR_SECONDS)
        while self.stage.complaints:
            self.complain(self.stage.complaints.pop(0))

    def ticks_due(self) -> int:
        """The ticks since the last call, by the clock. So a slow display drops pictures and never time."""
        now = time.monotonic()
        self._due = max(self._due, now - _LONGEST_CATCH_UP)
        ticks = int((now - self._due) / _TICK)
        self._due += ticks * _TICK
        return ticks

    def run(self) -> None:
        try:
            self.frame(0)
            self.speaker = Speaker()  # After the first picture, which need not wait for the devices.
            self.speaker.prepare(self.stage)
            self.keyboard.open_gamepads()
            self._due = time.monotonic()
            while self.open:
                self.frame(self.ticks_due())
                if not self.stage.fast_load.on or self.runner.wait.for_key:
                    time.sleep(max(self._due + _TICK - time.monotonic(), 0))
        finally:
            if self.speaker:
                self.speaker.close()
            pygame.quit()
