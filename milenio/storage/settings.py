"""The choices that the window remembers."""

import json
from contextlib import suppress
from pathlib import Path

from loaders import Machine, StorageError
from loaders.host import make_folder, write_bytes
from milenio.assets import languages
from milenio.storage import set_aside

FORMAT = 1
_LARGEST = 1 << 20
PACES = (1.5, 1.0, 0.5)
"""How long animations take at each speed setting."""
LOUDEST = 10
"""Of a volume setting. 0 is silence."""

_CHOICES: dict[str, tuple[object, ...]] = {
    "machine": tuple(Machine),
    "way": ("tape", "disk", "direct"),
    "speed": tuple(range(len(PACES))),
    "language": tuple(languages()),
    **dict.fromkeys(("sound_volume", "music_volume"), tuple(range(LOUDEST + 1))),
    **dict.fromkeys(("mute", "scan_lines", "calm", "full_screen"), (False, True)),
}


def _name_of(key: str) -> str:
    """Return the setting that a key stands for, however a person has typed it."""
    return key.strip().lower().replace(" ", "_").replace("-", "_")


def _meant(value: object, name: str) -> object:
    """The choice that a stored value stands for, in any letter case and in quotes or not; None if there is none."""
    text = str(value).strip().lower()
    with suppress(ValueError):
        text = Machine(text) if name == "machine" else text
    spellings = {str(choice).lower(): choice for choice in _CHOICES[name]}
    if _CHOICES[name] == (False, True):
        spellings |= {"0": False, "no": False, "off": False, "1": True, "yes": True, "on": True}
    return spellings.get(text.removesuffix(".0"))


class Settings:
    """With no path, nothing is read or kept."""

    machine: Machine = Machine.SPECTRUM
    way: str = "tape"
    speed: int = 1
    language: str | None = None
    """None follows the system."""
    sound_volume: int = LOUDEST
    music_volume: int = 6
    mute: bool = False
    scan_lines: bool = False
    calm: bool = False
    full_screen: bool = False
    is_touch: bool = False
    """Whether the player has a touch screen and no keyboard. The front end says so, and it is not kept."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self.problems: list[str] = []
        """Messages for the user, which the front end takes away as it shows them."""
        self._reported: set[str] = set()
        self.keys: dict[str, str] = {}
        """For each action that was given a key in the menu, that key."""
        self.pad: dict[str, str] = {}
        self.load()

    def load(self) -> None:
        """Take the values that the file has now."""
        path = self._path
        for key, value in (self._stored() or {}).items():
            name = _name_of(key)
            if name in _CHOICES and (choice := _meant(value, name)) is not None:
                setattr(self, name, choice)
            elif name in _CHOICES:
                choices = ", ".join(str(choice).lower() for choice in _CHOICES[name])
                self._report(f"{path}: {name} is {json.dumps(value):.40}, not one of {choices}; the default is used")
            elif name in ("keys", "pad"):
                if isinstance(value, dict) and all(isinstance(chord, str) for chord in value.values()):
                    setattr(self, name, value)
                else:
                    self.report_entry(f"{name} is {json.dumps(value):.40}, not a key for each action")

    def _report(self, problem: str) -> None:
        if problem not in self._reported:
            self._reported.add(problem)
            self.problems.append(problem)

    def report_entry(self, fault: str) -> None:
        """Say that an entry which only the front end can judge is of no use."""
        self._report(f"{self._path}: {fault}; it is not used")

    def _stored(self) -> dict[str, object] | None:
        """Return the file's entries as they are now. None if there is a file that must not be replaced."""
        if self._path is None:
            return None
        try:
            with self._path.open("rb") as stream:
                entries = json.loads(stream.read(_LARGEST))
            if isinstance(entries, dict):
                return entries
            cause = ": it is not a JSON object"
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except OSError as error:
            self._report(f"{self._path}: cannot read the settings: {error.strerror}; no change will be remembered")
            return None
        except json.JSONDecodeError as error:
            cause = f", line {error.lineno}, column {error.colno}: {error.msg}"
        except (ValueError, RecursionError):
            cause = ": it is not JSON"
        name = set_aside(self._path)
        self._report(f"{self._path}{cause}; " + (f"it is set aside as {name}" if name else "it is left as it is"))
        return {} if name else None

    def change(self, **values: object) -> None:
        """Change and remember these. The file's other entries stay, be they another window's or a later release's."""
        vars(self).update(values)
        if self._path and (stored := self._stored()) is not None:
            stored = {key: value for key, value in stored.items() if key in values or _name_of(key) not in values}
            content = json.dumps({"format": FORMAT} | stored | values, indent=2).encode() + b"\n"
            try:
                make_folder(self._path.parent)
                write_bytes(self._path, content, overwrite=True)
            except StorageError as error:
                self._report(f"{error}; the change lasts until the game is closed")
