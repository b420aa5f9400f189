"""What to write for a character that a machine lacks."""

import unicodedata
from collections.abc import Container

from loaders.messages import Remedy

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
"""These are the stand-ins for characters that Unicode does not take apart into a plain letter and its accents."""


def remedies_for(letter: str) -> list[Remedy]:
    """Return the character set that has a letter, if another one has."""
    is_kana = unicodedata.name(letter, "").startswith(("HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA"))
    return [Remedy("charset", "japanese")] if is_kana else []


def lacking(letter: str, known: Container[str]) -> str:
    """Return the words for a character that is not among those known, with one that could stand in for it."""
    cause = f"has no character {letter} (U+{ord(letter):04X})"
    if remedies_for(letter):
        return f"{cause}: only a Japanese MSX has kana"
    plain = _LIKE.get(letter) or "".join(
        c for c in unicodedata.normalize("NFKD", letter) if not unicodedata.combining(c)
    )
    choices = [each for each in (plain, letter.swapcase()) if each != letter and each and all(c in known for c in each)]
    return f"{cause}: write {' or '.join('a space' if each == ' ' else each for each in choices)}" if choices else cause
