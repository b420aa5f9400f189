"""A script is a generator that draws, and then says what it waits for. Scenes and prompts are scripts.

Here too are the few things that one may be handed, to reach the front end with.
"""

from collections import deque
from collections.abc import Generator, Mapping
from typing import NamedTuple, Protocol, TypeVar

from milenio.assets.model import Tune
from milenio.keys import Key

TICKS_A_SECOND = 50


class Wait(NamedTuple):
    """A key ends any wait, and the scene is sent it; when the ticks run out, it is sent None."""

    ticks: int | None
    for_key: bool
    """Nothing will happen without one. Otherwise this is an animation, which a script of keys lets run."""
    for_reader: bool = False
    """This is time to read in, which a script of keys does not wait out."""
    closable: bool = False
    """A page is up over the game. The menu's key closes that, and does not open the menu."""
    scene: object = None
    """Whatever tells the screen that waits from the last one, so that a press meant for that is not taken for this."""
    does: str = ""
    """The name of the text that says what ENTER does, where nothing else can be chosen and it does more than go on."""


class Button(NamedTuple):
    """A choice as a front end offers it at a finger's size."""

    key: str
    words: str
    is_pinned: bool = False
    """Whether it leads on from the screen, and so stays in view and in its place while the others scroll."""


PASSED = ""
"""A wait for a reader is sent this when a script of keys passes it."""
T = TypeVar("T")
Script = Generator[Wait, str | None, T]


Sounds = deque[Tune | None]
"""Tunes for the front end to play. Each cuts the one before short, and None is silence."""


class Hint:
    """The line of advice outside the picture: a text's name, and its values."""

    def __init__(self) -> None:
        self.name = ""
        self.values: Mapping[str, object] = {}

    def show(self, name: str, **values: object) -> None:
        self.name, self.values = f"window.{name}", values


class FastLoad:
    """While it is on, a load does not wait for the tape or the disk. Either side may switch it."""

    def __init__(self) -> None:
        self.on = False


CHORD = "chord "
"""Starts the key that a script is sent while `Controls.listening` is on. The rest names the host's key."""


class Controls(Protocol):
    """The host's keys and gamepad, to be shown and changed."""

    listening: bool

    def label(self, action: Key, pad: bool = False) -> str: ...

    def change(self, action: Key, chord: str, pad: bool) -> bool:
        """Make that the action's first key or button. Returns False, and does nothing, if it cannot be."""

    def reset(self, pad: bool) -> None: ...
