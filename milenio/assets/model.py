"""The assets as data, whether they came from the package or off a tape."""

from collections.abc import Mapping
from typing import NamedTuple

ROLES = ".kwegyrcbmothap"
"""Colours by role; each machine gives them real ones. `.` is whatever the layout says.

k black, w white, e grey, g Health, y Money, r Love, c the robot's metal, b the panel, m hats and show business,
o wood, t titles and the Star, h hints, a bars and cloth, p a blank page.
"""
PALETTES = ("title", "board", "toll", "chests", "talks", "tunnel")
"""The scenes that a machine may give a border or inks of their own."""

HOLD, SILENCE, NOISE, LOWEST_NOTE = 0, 1, 2, 24
"""The steps of a tune that are no note. Notes are MIDI numbers."""

REGISTERS = {
    "name": ("name",),
    "rival": ("rival",),
    "word": ("word",),
    "text": ("text",),
    "number": ("digit", "last", "left", "months", "points", "seat", "stars", "white", "year"),
    "second": ("gift", "in_chest"),
    "frame": ("chest",),
}
"""The Z80 game's seven variables for filling in a text, each with the {values} that it holds.

A text on a tape names only the register, so it cannot have two values that share one. The order is the pack's.
"""

Font = Mapping[str, bytes]


class Cell(NamedTuple):
    pixels: bytes
    ink: str
    paper: str


class Sprite(NamedTuple):
    width: int
    height: int
    frames: tuple[tuple[Cell, ...], ...]


class Tune(NamedTuple):
    ticks: int
    voices: tuple[bytes, ...]


class Item(NamedTuple):
    """One line of a layout."""

    kind: str
    what: str
    """A picture's or a text's name, or a text itself in quotes."""
    by: str
    """The value that picks the frame: "place", "frame" or none."""
    x: int
    y: int
    width: int = 1
    height: int = 1
    ink: str = "w"
    paper: str = "k"
    flags: frozenset[str] = frozenset()


class Layout(NamedTuple):
    items: list[Item]
    at: tuple[int, ...] = (0, 0)
    step: tuple[int, ...] = (0, 0)
    across: tuple[int, ...] = (1,)


class Assets(NamedTuple):
    language: str
    font: Font
    pictures: Mapping[str, Sprite]
    texts: Mapping[str, tuple[str, ...]]
    """Names with a dot, such as `desktop.help`, are not on the tapes."""
    tunes: Mapping[str, Tune]

    def on_tape(self) -> "Assets":
        """These assets without the pictures and tunes that only the window has."""
        pictures = {name: picture for name, picture in self.pictures.items() if "." not in name}
        tunes = {name: tune for name, tune in self.tunes.items() if "." not in name}
        return self._replace(pictures=pictures, tunes=tunes)

    def over(self, base: "Assets") -> "Assets":
        """These assets, with whatever they lack taken from `base`: whole entries, and the ends of lists."""
        texts = {name: own + base.texts.get(name, ())[len(own) :] for name, own in self.texts.items()}
        pictures = {
            name: own
            for name, own in self.pictures.items()
            if name not in base.pictures or len(own.frames) >= len(base.pictures[name].frames)
        }
        parts = (base.font, self.font), (base.pictures, pictures), (base.texts, texts), (base.tunes, self.tunes)
        return Assets(self.language, *({**old, **new} for old, new in parts))  # type: ignore[arg-type]

    def text(self, key: str, index: int = 0, /, **values: object) -> str:
        return filled(self.texts[key][index], values)


def filled(template: str, values: Mapping[str, object]) -> str:
    """The text with values in place of their {names}. A {register} takes whichever of its values is given.

    Not `str.format`: a text may come from anyone's tape.
    """

    def value(key: str) -> object:
        return next((values[name] for name in (*REGISTERS.get(key, ()), key) if name in values), "")

    first, *rest = template.split("{")
    return first + "".join(f"{value(key)}{after}" for key, _, after in (part.partition("}") for part in rest))
