"""How sure a format is that some bytes are its own. The surest is tried first."""

from enum import IntEnum


class Match(IntEnum):
    NO = 0
    TRACE = 1
    """Its signature is there, but not at the start."""
    POSSIBLE = 2
    """Nothing rules it out."""
    STRUCTURE = 3
    """It has no signature, but its lengths or checksums add up."""
    SIZE = 4
    """It has just the size of one; reading it will show whether it is."""
    SIGNATURE = 5


def by_signature(content: bytes, *signatures: bytes) -> Match:
    """SIGNATURE if the content starts with one of these, and otherwise NO."""
    return Match.SIGNATURE if content.startswith(signatures) else Match.NO
