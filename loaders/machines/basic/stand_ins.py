"""What to write for a character that a machine lacks."""

import unicodedata
from collections.abc import Container

_LIKE = {
    **dict.fromkeys("“”„«»″", '"'),
    **dict.fromkeys("‘’‚´′", "'"),
    **dict.fromkeys("‐‑–—−", "-"),
    **dict(zip("¡¿×÷·•ºªøØłŁđĐ", "!?*/.*oaoOlLdD", strict=True)),
    "ß": "ss",
    "æ": "ae",
    "Æ": "AE",
    "œ": "oe",
    "Œ": "OE",
    "≤": "<=",
    "≥": ">=",
    "≠": "<>",
    "€": "EUR",
    "©": "(C)",
}
"""Those that Unicode does not take apart into a plain letter and its accents."""


def lacking(letter: str, known: Container[str]) -> str:
    """Return the words for a character that is not among those known, with one that could stand in for it."""
    cause = f"has no character {letter} (U+{ord(letter):04X})"
    if unicodedata.name(letter, "").startswith(("HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA")):
        return f"{cause}: only a Japanese MSX has kana, and --charset japanese writes them"
    plain = _LIKE.get(letter) or "".join(
        c for c in unicodedata.normalize("NFKD", letter) if not unicodedata.combining(c)
    )
    choices = [each for each in (letter.swapcase(), plain) if each != letter and each and all(c in known for c in each)]
    return (
        f"{cause}: write {' or '.join('a space' if each == ' ' else each for each in reversed(choices))}"
        if choices
        else cause
    )
