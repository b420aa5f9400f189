"""What the game keeps in the user's folders. Every file has a format version, and later releases must open it."""

import os
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    return Path(os.environ.get("MILENIO_HOME") or platformdirs.user_data_dir("milenio", appauthor=False))


def settings_folder() -> Path:
    return Path(os.environ.get("MILENIO_HOME") or platformdirs.user_config_dir("milenio", appauthor=False))
