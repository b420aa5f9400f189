"""The assets as data, whether they came from the package or off a tape."""

import re
from collections.abc import Mapping
from typing import NamedTuple

ROLES = ".kwegyrcbmothaps"
"""Colours by role; each machine gives them real ones. `.` is whatever the layout says.

k black, w white, e grey, g Health, y Money, r Love, c the robot's metal, b the panel, m hats and show business,
o wood, t titles and the Star, h hints, a bars and cloth, p a blank page, s a player's own colour.
"""
SEAT_ROLES = "hmgyrw"
"""What `s` stands for at each seat."""
COLLARS = b"\xff\xff\xcc\xcc\x00\xff\xf0\x0f\x3c\x3c\xff\x33"
"""For each seat, the last two lines of its pawn, so that two of one profession differ in shape as well as colour."""
PALETTES = ("title", "board", "toll", "chests", "talks", "tunnel", "page", "news", "race", "chart")
"""The scenes that a machine may give a border or a mode of their own. A page is mostly text.

The Z80 game has only those up to `page`, and keeps their number in three bits.
"""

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

REGISTER_OF = {value: register for register, values in REGISTERS.items() for value in values}
COLUMNS, ROWS = 32, 24
"""The grid that layouts are written for. A machine may have more columns."""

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
        """These assets, with whatever they lack taken from `base`: whole entries, and the ends of lists.

        So is what no longer fits: a picture of another size, a text that asks for a value which it is not given, and
        a font whose capitals stand at another height than the letters that it would be mixed with.
        """
        texts = {
            name: own + base.texts.get(name, ())[len(own) :]
            for name, own in self.texts.items()
            if name not in base.texts or _registers(own) <= _registers(base.texts[name])
        }
        pictures = {
            name: own
            for name, own in self.pictures.items()
            if (new := base.pictures.get(name, own))[:2] == own[:2] and len(own.frames) >= len(new.frames)
        }
        font = self.font if _cap_lines(self.font) == _cap_lines(base.font) else {}
        parts = (base.font, font), (base.pictures, pictures), (base.texts, texts), (base.tunes, self.tunes)
        return Assets(self.language, *({**old, **new} for old, new in parts))  # type: ignore[arg-type]

    def for_touch(self) -> "Assets":
        """Return these assets with each text that names a key in its form for a touch screen."""
        own = {name.removeprefix("touch."): text for name, text in self.texts.items() if name.startswith("touch.")}
        return self._replace(texts={**self.texts, **own})

    def text(self, key: str, index: int = 0, /, **values: object) -> str:
        return filled(self.texts[key][index], values)


def _cap_lines(font: Font) -> list[bool]:
    return [bool(line) for line in font.get("H", b"")]


def _registers(texts: tuple[str, ...]) -> set[str]:
    values = {value for text in texts for value in re.findall(r"\{(\w+)\}", text)}
    return {REGISTER_OF.get(value, value) for value in values}


def filled(template: str, values: Mapping[str, object]) -> str:
    """Return the text with values in place of their {names}. A {register} takes whichever of its values is given.

    Not `str.format`: a text may come from anyone's tape.
    """

    def value(key: str) -> object:
        return next((values[name] for name in (*REGISTERS.get(key, ()), key) if name in values), "")

    first, *rest = template.split("{")
    return first + "".join(f"{value(key)}{after}" for key, _, after in (part.partition("}") for part in rest))
