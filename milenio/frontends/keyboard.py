"""pygame's keyboard and gamepad events as the scenes' keys."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import pygame

from milenio.frontends.bindings import Chord
from milenio.keys import Key

_MODIFIERS = {"ctrl": pygame.KMOD_CTRL, "shift": pygame.KMOD_SHIFT, "alt": pygame.KMOD_LALT}
_PAD_DIGITS = {getattr(pygame, f"K_KP{digit}"): str(digit) for digit in range(10)}
_BUTTONS = {
    **{getattr(pygame, f"CONTROLLER_BUTTON_{name.upper()}"): name for name in ("a", "b", "x", "y", "back", "start")},
    **{getattr(pygame, f"CONTROLLER_BUTTON_DPAD_{name.upper()}"): name for name in ("up", "down", "left", "right")},
}
_STICK = {pygame.CONTROLLER_AXIS_LEFTX: ("left", "right"), pygame.CONTROLLER_AXIS_LEFTY: ("up", "down")}
_PUSHED, _RELEASED = 20_000, 10_000
ESCAPE = "escape"
"""Stands for nothing, but skips an animation and closes the help as any other key does."""


def is_key(name: str) -> bool:
    with suppress(ValueError):
        return bool(pygame.key.key_code(name))
    return False


class Keyboard:
    """Characters come from text events, so that every layout and its dead keys work as they do anywhere else."""

    def __init__(self) -> None:
        self._handled = False
        """The key that is down has already counted, so its text, and the repeats of its text, must not."""
        self._pushed: dict[int, bool] = {}
        self._pads: list[Any] = []

    def open_gamepads(self) -> None:
        from pygame._sdl2 import controller

        with suppress(pygame.error):
            controller.init()
            self._pads = [
                controller.Controller(n) for n in range(controller.get_count()) if controller.is_controller(n)
            ]

    def _stick(self, event: pygame.Event) -> str | None:
        was = self._pushed.get(event.axis, False)
        self._pushed[event.axis] = abs(event.value) > (_RELEASED if was else _PUSHED)
        return _STICK[event.axis][event.value > 0] if self._pushed[event.axis] and not was else None

    def keys(self, event: pygame.Event, bound: Mapping[Chord, Key]) -> list[str]:
        key: str | None = None
        if event.type == pygame.KEYDOWN:
            modifiers = frozenset(name for name, mask in _MODIFIERS.items() if event.mod & mask)
            name = pygame.key.name(event.key).lower()
            key = bound.get(Chord(name, modifiers)) or _PAD_DIGITS.get(event.key)
            # SHIFT may still be down from a capital or a quote.
            key = key or (bound.get(Chord(name)) if modifiers == {"shift"} and len(name) > 1 else None)
            key = key or (ESCAPE if event.key == pygame.K_ESCAPE else None)
            self._handled = key is not None
        elif event.type == pygame.KEYUP:
            self._handled = False
        elif event.type == pygame.TEXTINPUT and not self._handled:
            self._handled = event.text.isascii()  # A dead key's letter may come with no key event of its own.
            return list(event.text)
        elif event.type == pygame.CONTROLLERBUTTONDOWN:
            key = bound.get(Chord(f"pad {_BUTTONS.get(event.button)}"))
        elif event.type == pygame.CONTROLLERAXISMOTION and event.axis in _STICK:
            key = bound.get(Chord(f"pad {self._stick(event)}"))
        elif event.type == pygame.CONTROLLERDEVICEADDED:
            self.open_gamepads()
        return [key] if key else []
