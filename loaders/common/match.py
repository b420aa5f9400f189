"""How sure a format is that some bytes are its own. The surest is tried first."""

from enum import IntEnum


class Match(IntEnum):
    NO = 0
    BY_NAME = 1
    """Something speaks for it, but that is enough only for a file that is named like one."""
    TRACE = 2
    """Its signature is there, but not at the start."""
    POSSIBLE = 3
    """Nothing rules it out."""
    STRUCTURE = 4
    """It has no signature, but its lengths or checksums add up."""
    SIZE = 5
    """It has just the size of one; reading it will show whether it is."""
    SIGNATURE = 6


def by_signature(content: bytes, *signatures: bytes) -> Match:
    """Return SIGNATURE if the content starts with one of these, and otherwise NO."""
    return Match.SIGNATURE if content.startswith(signatures) else Match.NO
