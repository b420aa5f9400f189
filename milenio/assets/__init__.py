"""The font, pictures, layouts, texts, tunes and loading screens, as files that a person can edit."""

from collections.abc import Callable
from pathlib import Path

FOLDER = Path(__file__).parent
ORIGINAL_LANGUAGE = "es"


def languages() -> list[str]:
    """A language is a file in texts/."""
    return sorted(path.stem for path in (FOLDER / "texts").glob("*.toml"))


MADE = FOLDER / "made"
"""Only the web site has this folder. It holds what is made with Pillow, which a browser's Python lacks."""


def made(name: str, make: Callable[[], bytes]) -> bytes:
    """Return the file of this name that was made when the site was built, or else what `make` returns."""
    return (MADE / name).read_bytes() if MADE.is_dir() else make()
