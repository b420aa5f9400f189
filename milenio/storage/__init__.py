"""What the game keeps in the user's folders. Every file has a format version, and later releases must open it."""

import os
from itertools import count
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    return Path(os.environ.get("MILENIO_HOME") or platformdirs.user_data_dir("milenio", appauthor=False))


def settings_folder() -> Path:
    return Path(os.environ.get("MILENIO_HOME") or platformdirs.user_config_dir("milenio", appauthor=False))


def set_aside(path: Path) -> str | None:
    """Rename a damaged file to NAME-damaged-N. Returns its new name, or None if it could not be renamed."""
    names = (path.with_stem(f"{path.stem}-damaged-{number}") for number in count(1))
    try:
        return path.rename(next(name for name in names if not os.path.lexists(name))).name
    except OSError:
        return None
