"""The choices that the window remembers."""

import json
from contextlib import suppress
from pathlib import Path

from loaders.errors import StorageError
from loaders.files import Machine
from loaders.storage import make_folder, write_bytes

FORMAT = 1
PACES = (1.5, 1.0, 0.5)
"""How long animations take at each speed setting."""

_CHOICES: dict[str, tuple[object, ...]] = {
    "machine": tuple(Machine),
    "way": ("tape", "disk", "direct"),
    "speed": tuple(range(len(PACES))),
    **dict.fromkeys(("mute", "scan_lines", "calm", "full_screen"), (False, True)),
}


class Settings:
    """With no path, nothing is read or kept. A value that makes no sense gives way to the default."""

    machine: Machine = Machine.SPECTRUM
    way: str = "tape"
    speed: int = 1
    mute: bool = False
    scan_lines: bool = False
    calm: bool = False
    full_screen: bool = False

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self._stored: dict[str, object] = {}
        with suppress(OSError, ValueError, TypeError, RecursionError):
            self._stored = dict(json.loads(path.read_bytes())) if path else {}
        for name, choices in _CHOICES.items():
            if self._stored.get(name) in choices:
                setattr(self, name, choices[choices.index(self._stored[name])])

    def change(self, **values: object) -> None:
        """Entries that a later release wrote are kept. A folder that cannot be written costs only the remembering."""
        vars(self).update(values)
        self._stored = {"format": FORMAT} | self._stored | values
        if self._path:
            with suppress(StorageError):
                make_folder(self._path.parent)
                write_bytes(self._path, json.dumps(self._stored, indent=2).encode() + b"\n", overwrite=True)
