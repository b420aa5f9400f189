"""pygame's keyboard and gamepad events as the scenes' keys."""

import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import pygame

from milenio.frontends.bindings import Chord
from milenio.keys import Key

_MODIFIERS = {"ctrl": pygame.KMOD_CTRL, "shift": pygame.KMOD_SHIFT, "alt": pygame.KMOD_LALT}
_COMMAND = pygame.KMOD_CTRL | pygame.KMOD_LALT
_PAD_DIGITS = {getattr(pygame, f"K_KP{digit}"): str(digit) for digit in range(10)}
_CURSOR_PAD = {
    pygame.K_KP_PERIOD: "delete",
    **dict(
        zip(
            _PAD_DIGITS,
            ("insert", "end", "down", "page down", "left", "clear", "right", "home", "up", "page up"),
            strict=True,
        )
    ),
}
_LATIN_LETTERS = dict(enumerate("abcdefghijklmnopqrstuvwxyz", pygame.KSCAN_A))
"""By scancode: the letter that a US keyboard has in that place."""
_BUTTONS = {
    **{getattr(pygame, f"CONTROLLER_BUTTON_{name.upper()}"): name for name in ("a", "b", "x", "y", "back", "start")},
    **{getattr(pygame, f"CONTROLLER_BUTTON_DPAD_{name.upper()}"): name for name in ("up", "down", "left", "right")},
}
_STICK = {pygame.CONTROLLER_AXIS_LEFTX: ("left", "right"), pygame.CONTROLLER_AXIS_LEFTY: ("up", "down")}
_PUSHED, _RELEASED = 20_000, 10_000
"""Of a stick's 32,767. They lie apart so that a stick held near one does not repeat."""
ESCAPE = "escape"
"""While it is not bound it stands for nothing, but skips an animation and closes the help as any key does."""


def is_key(name: str) -> bool:
    with suppress(ValueError):
        return bool(pygame.key.key_code(name))
    return False


def _is_cursor_pad(event: pygame.Event) -> bool:
    """Return whether this is a key of the keypad with NumLock off.

    A Mac has no NumLock, and its keypad always types.
    """
    return event.key in _CURSOR_PAD and not event.mod & pygame.KMOD_NUM and sys.platform != "darwin"


def _chord(event: pygame.Event) -> Chord:
    # Windows reports AltGr, which types signs, as the right ALT with CTRL.
    held = event.mod & ~pygame.KMOD_CTRL if event.mod & pygame.KMOD_RALT else event.mod
    modifiers = frozenset(name for name, mask in _MODIFIERS.items() if held & mask)
    if _is_cursor_pad(event):
        return Chord(_CURSOR_PAD[event.key], modifiers)
    name = pygame.key.name(event.key).lower()
    if event.key > ord("z"):  # A layout of another alphabet has its shortcuts where the Latin letters would be.
        name = _LATIN_LETTERS.get(event.dict.get("scancode", 0), name) if modifiers - {"shift"} else name
    return Chord(name, modifiers)


def _pressed(event: pygame.Event, bound: Mapping[Chord, Key]) -> str | None:
    """Return what a key press stands for, or None if only the text that it types counts."""
    name, modifiers = _chord(event)
    key = bound.get(Chord(name, modifiers))
    if not key and modifiers == {"shift"} and len(name) > 1:  # SHIFT may still be down from a capital or a quote.
        key = bound.get(Chord(name))
    if key or _is_cursor_pad(event):
        return key
    return ESCAPE if event.key == pygame.K_ESCAPE else _PAD_DIGITS.get(event.key)


class Keyboard:
    """Characters come from text events, so that every layout and its dead keys work as they do anywhere else."""

    def __init__(self) -> None:
        self._handled = False
        """The key that is down has already counted, so its text, and the repeats of its text, must not."""
        self._unless_digit: str | None = None
        """What SHIFT with a digit stands for, unless it turns out to type that digit, as it does on AZERTY."""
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

    def chord(self, event: pygame.Event) -> Chord | None:
        """Return the key or button that an event presses, whatever it is bound to.

        CTRL, SHIFT and ALT alone are none.
        """
        if event.type == pygame.KEYDOWN and not pygame.K_LCTRL <= event.key <= pygame.K_MODE:
            self._handled = True
            return _chord(event)
        if event.type == pygame.CONTROLLERBUTTONDOWN and event.button in _BUTTONS:
            return Chord(f"pad {_BUTTONS[event.button]}")
        return None

    def keys(self, event: pygame.Event, bound: Mapping[Chord, Key]) -> list[str]:
        key: str | None = None
        if event.type == pygame.KEYDOWN:
            key = _pressed(event, bound)
            self._unless_digit = None
            if (
                key
                and event.mod & pygame.KMOD_SHIFT
                and not event.mod & _COMMAND
                and pygame.K_0 <= event.key <= pygame.K_9
            ):
                key, self._unless_digit = None, key
            self._handled = key is not None and not _is_cursor_pad(event)
        elif event.type == pygame.KEYUP:
            key, self._unless_digit, self._handled = self._unless_digit, None, False
        elif event.type == pygame.TEXTINPUT and self._unless_digit:
            key = event.text if event.text.isdigit() else self._unless_digit
            self._unless_digit, self._handled = None, True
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
