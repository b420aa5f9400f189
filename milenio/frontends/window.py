"""The pygame window. It turns the clock into 50 ticks a second and events into keys, and shows the stage."""

import os
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import pygame

from loaders import LoaderError
from loaders.host import muted_stderr
from milenio.errors import MilenioError
from milenio.frontends.bindings import Bindings
from milenio.frontends.display import PANEL_WIDTH, Display, shown
from milenio.frontends.host import ERROR_SECONDS, TICK, Host
from milenio.frontends.keyboard import Keyboard, is_key
from milenio.frontends.mixer import open_channels
from milenio.frontends.speaker import Speaker
from milenio.keys import Key
from milenio.script import CHORD, Script
from milenio.stage import Stage

_WIDEST_PICTURE = 352
"""Pixels: the CPC's."""
_USABLE_HEIGHT = 0.88
"""The share of the desktop that is left by a title bar and a task bar."""
_LARGEST_SCALE = 6
"""Of a new window. It fills three quarters of a 4K display's height."""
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


class Window(Host):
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
        super().__init__(stage, script, Bindings(keys_file, is_key))
        self.on_drop, self.complain = on_drop, complain
        self.keyboard, self.display = Keyboard(), Display()
        self.speaker: Speaker | None = None
        self._mouse: tuple[int, int] | None = None
        """Where it is in the window, unless a key has been pressed since it moved."""
        self._hand = self._full_screen = False
        # With no machine on yet, leave room for the widest of them and its deck.
        view, bar = shown(stage)
        size = pygame.Vector2(bar.width if stage.computer else _WIDEST_PICTURE + PANEL_WIDTH, view.height + bar.height)
        desk_width, desk_height = pygame.display.get_desktop_sizes()[0]
        scale = min(max(min(desk_width // size.x, desk_height * _USABLE_HEIGHT // size.y), 1), _LARGEST_SCALE)
        self._windowed = int(size.x * scale), int(size.y * scale)
        pygame.display.set_caption("Milenio")
        self._set_mode()

    def _set_mode(self) -> None:
        full = self._full_screen = self.stage.settings.full_screen
        size = pygame.display.get_desktop_sizes()[0] if full else self._windowed
        with warnings.catch_warnings(action="ignore"):  # A window manager may choose another size, and any will do.
            if pygame.display.set_mode(size, pygame.FULLSCREEN if full else pygame.RESIZABLE).size != size and not full:
                pygame.display.set_mode(size, pygame.RESIZABLE)  # The first call may only have left the full screen.
        self.display.forget()

    @property
    def advice(self) -> str:
        hint = self.stage.hint
        return self.notice or self.stage.assets.text(hint.name, **self.controls.labels, **hint.values)

    def _links(self) -> dict[str, Key]:
        """Return the keys that the advice names, by label. A click on one presses it."""
        advice, labels = self.stage.assets.texts[self.stage.hint.name][0], self.controls.labels
        return {str(labels[key]): key for key in Key if f"{{{key}}}" in advice}

    def press(self, key: str) -> None:
        super().press(key)
        if self.stage.settings.full_screen != self._full_screen:
            self._set_mode()

    def _deck_key_at(self, x: int, y: int) -> Key | None:
        if not self.stage.device:
            return None
        from milenio.boot.deck import Deck
        from milenio.frontends.deck_panel import key_at

        key = key_at(x - self.display.view.right, y)
        return key if key is Key.FINISH or isinstance(self.stage.device, Deck) else None

    def key_at(self, position: tuple[int, int]) -> str | None:
        """Return the key that a click on a point of the window stands for."""
        x, y = self.display.place_of(position)
        view = self.display.view
        if y >= view.bottom:
            return self.display.advice.key_at(x - view.left, y - view.bottom)
        if self.stage.device and x >= view.right:
            return self._deck_key_at(x, y)
        return self.stage.pointer.key_at(x, y) if self.stage.pointer and view.collidepoint(x, y) else None

    def _hover(self, position: tuple[int, int] | None) -> None:
        self._mouse, place = position, position and self.display.place_of(position)
        self.display.lit_on_deck = self._deck_key_at(*place) if place else None
        self.display.advice.hover(place and (place[0] - self.display.bar.left, place[1] - self.display.bar.top))
        if self.stage.pointer:
            self.stage.pointer.hover(place)

    def _show_hand(self) -> None:
        """The mouse is a hand wherever a click would choose something."""
        above_bar = self._mouse and self.display.place_of(self._mouse)[1] < self.display.bar.top
        on_picture = above_bar and not self.stage.device
        hand = bool(self._mouse and self.key_at(self._mouse) and (self.runner.wait.for_key or not on_picture))
        if hand != self._hand:
            self._hand = hand
            with suppress(pygame.error):  # A display with no mouse has no cursors.
                pygame.mouse.set_cursor(pygame.SYSTEM_CURSOR_HAND if hand else pygame.SYSTEM_CURSOR_ARROW)

    def _click(self, button: int, position: tuple[int, int]) -> None:
        self._hover(position)
        if key := {pygame.BUTTON_LEFT: self.key_at(position), pygame.BUTTON_RIGHT: Key.MENU}.get(button):
            self.press(key)

    def _drop(self, path: str) -> None:
        try:
            if self.on_drop:
                self.runner.close_menu()
                self.runner.replace(self.on_drop(path))
        except (LoaderError, MilenioError) as error:
            self.complain(str(error))
            self.say(str(error).replace(path, Path(path).name), ERROR_SECONDS)

    def handle(self, event: pygame.Event) -> None:
        if event.type == pygame.QUIT:
            self.stage.quitting = True
        elif event.type == pygame.MOUSEBUTTONDOWN:
            self._click(event.button, event.pos)
        elif event.type in (pygame.MOUSEMOTION, pygame.WINDOWLEAVE):
            self._hover(event.dict.get("pos"))
        elif event.type == pygame.DROPFILE:
            self._drop(event.file)
        elif event.type in (pygame.WINDOWEXPOSED, pygame.WINDOWSIZECHANGED):
            self.display.forget()
        if self.controls.listening and event.type in (pygame.KEYDOWN, pygame.CONTROLLERBUTTONDOWN):
            keys = [f"{CHORD}{chord}"] if (chord := self.keyboard.chord(event)) else []
        else:
            keys = self.keyboard.keys(event, self.controls.bound)
        for key in keys:
            self._hover(None)
            self.press(key)

    def frame(self, ticks: int) -> None:
        """Keys come first, so that they count against the picture that the player saw."""
        for event in pygame.event.get():
            self.handle(event)
        self.advance(ticks)
        window = pygame.display.get_surface()
        assert window
        if changed := self.display.draw(window, self.stage, self.advice, self.controls.labels, self._links()):
            pygame.display.update(changed)
        self._show_hand()
        if self.speaker:
            self.speaker.update(self.stage)
        if self.stage.settings.problems:
            self.say(self.stage.assets.text("window.settings_problem"), ERROR_SECONDS)
        for complaint in self.complaints():
            self.complain(complaint)

    def run(self) -> None:
        try:
            self.frame(0)
            self.speaker = Speaker(open_channels())  # The first picture need not wait for the devices.
            self.speaker.prepare(self.stage)
            self.keyboard.open_gamepads()
            self._due = time.monotonic()
            while not self.stage.quitting:
                self.frame(self.ticks_due())
                if not self.stage.fast_load.on or self.runner.wait.for_key:
                    time.sleep(max(self._due + TICK - time.monotonic(), 0))
        finally:
            if self.speaker:
                self.speaker.close()
            pygame.quit()
