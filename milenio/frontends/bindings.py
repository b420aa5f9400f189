"""Which of the host's keys stands for which: assets/keys.toml, and the user's keys.toml over it."""

import re
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from loaders import Machine
from milenio.assets import FOLDER
from milenio.errors import MilenioError
from milenio.keys import Key

MODIFIERS = ("ctrl", "shift", "alt")
PAD_BUTTONS = ("a", "b", "x", "y", "back", "start", "up", "down", "left", "right")
_SECTIONS = ("all", *Machine)
_LARGEST = 1 << 16
_ENGRAVED = {"escape": "esc", "return": "enter"}


class Chord(NamedTuple):
    name: str
    modifiers: frozenset[str] = frozenset()

    @classmethod
    def parse(cls, text: str) -> "Chord":
        *modifiers, name = (part.strip() for part in re.split(r"\+(?=.)(?!\])", text.strip().lower()))
        return cls(name, frozenset(modifiers))

    @property
    def on_pad(self) -> bool:
        return self.name.startswith("pad ")

    @property
    def label(self) -> str:
        """As the key is engraved."""
        return str(self._replace(name=_ENGRAVED.get(self.name, self.name)))

    def __str__(self) -> str:
        return "+".join([*(modifier for modifier in MODIFIERS if modifier in self.modifiers), self.name]).upper()


Table = dict[str, dict[Key, list[Chord]]]


def _line_of(text: str, section: str, word: str | None = None) -> int:
    """Return where a section, or a word in it, is written. TOML's parser does not say."""
    opening = re.search(rf"^[\s\[\"']*{re.escape(section)}\b", text, re.MULTILINE)
    at = opening.end() if opening else 0
    found = (
        re.compile(rf"^[^#\n]*?(?<!\w)({re.escape(word)})(?!\w)", re.MULTILINE).search(
            text, text.rfind("\n", 0, at) + 1
        )
        if word
        else None
    )
    return text.count("\n", 0, found.start(1) if found else at) + 1


def _read(path: Path, is_key: Callable[[str], bool]) -> Table:
    def mistake(line: int, cause: str) -> MilenioError:
        return MilenioError(f"{path}, line {line}: {cause}")

    with path.open("rb") as stream:
        raw = stream.read(_LARGEST)
    text = raw.decode("utf-16" if raw.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig", "replace")
    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        raise mistake(int(line[1]) if line else len(text.splitlines()), str(error).partition(" (at")[0]) from error
    table: Table = {}
    for section, entries in document.items():
        if section not in _SECTIONS or not isinstance(entries, dict):
            raise mistake(_line_of(text, section), f"{section!r} is not one of the sections [{'], ['.join(_SECTIONS)}]")
        taken: dict[Chord, str] = {}
        for action, value in entries.items():
            if action not in list(Key):
                raise mistake(_line_of(text, section, action), f"{action!r} is not one of {', '.join(Key)}")
            chords = table.setdefault(section, {})[Key(action)] = []
            for written in value if isinstance(value, list) else [value]:
                if not isinstance(written, str):
                    raise mistake(_line_of(text, section, action), 'a key is written in quotes, as "f1" or "ctrl+r"')
                chord = Chord.parse(written)
                known = chord.name.removeprefix("pad ") in PAD_BUTTONS or is_key(chord.name)
                if not known or not chord.modifiers <= set(MODIFIERS):
                    raise mistake(_line_of(text, section, written or action), f"there is no key {written!r}")
                if taken.setdefault(chord, action) != action:
                    raise mistake(_line_of(text, section, action), f"{written!r} already stands for {taken[chord]}")
                chords.append(chord)
    return table


class Bindings:
    def __init__(self, user_file: Path | None = None, is_key: Callable[[str], bool] = bool) -> None:
        """`is_key` says whether the host has a key of that name."""
        self.is_key = is_key
        self.chosen: Mapping[Key, list[Chord]] = {}
        """From the menu. Each takes the place of its action's first key, or first button."""
        self._tables = [_read(FOLDER / "keys.toml", bool)]
        if user_file and user_file.is_file():
            self._tables.append(_read(user_file, is_key))

    def on(self, machine: Machine | None) -> dict[Chord, Key]:
        """A later line replaces the earlier ones for its action, and takes its keys from any other."""
        keys: dict[Chord, Key] = {}
        for table in self._tables:
            for action, chords in (*table.get("all", {}).items(), *table.get(machine or "", {}).items()):
                keys = {chord: key for chord, key in keys.items() if key is not action} | dict.fromkeys(chords, action)
        first: dict[Chord, Key] = {}
        for action, chords in self.chosen.items():
            for chord in chords:
                own = [old for old, key in keys.items() if key is action and old.on_pad == chord.on_pad]
                if own and chord not in own:
                    del keys[own[0]]
                first[chord] = action
        return first | {chord: key for chord, key in keys.items() if chord not in first}

    def labels(self, machine: Machine | None) -> dict[str, object]:
        """For each action, the first of its keys; or of its buttons, if it has no key."""
        bound = sorted(self.on(machine).items(), key=lambda pair: pair[0].on_pad)
        return {**dict.fromkeys(Key, "-"), **{key: chord.label for chord, key in reversed(bound)}}
