"""The font, pictures, layouts, texts, tunes and loading screens, as files that a person can edit."""

from pathlib import Path

FOLDER = Path(__file__).parent
ORIGINAL_LANGUAGE = "es"


def languages() -> list[str]:
    """A language is a file in texts/."""
    return sorted(path.stem for path in (FOLDER / "texts").glob("*.toml"))
