"""How sure a format is that some bytes are its own. The surest is tried first."""

from enum import IntEnum


class Match(IntEnum):
    NO = 0
    BY_NAME = 1
    """Something suggests the format, but that is enough only for a file that has the format's extension."""
    TRACE = 2
    """The format's signature is there, but not at the start."""
    POSSIBLE = 3
    """Nothing in the bytes rules the format out."""
    STRUCTURE = 4
    """The format has no signature, but the lengths or checksums in the bytes add up."""
    SIZE = 5
    """The file has just the size that the format has, and reading it will show whether it is one."""
    SIGNATURE = 6


def by_signature(content: bytes, *signatures: bytes) -> Match:
    """Return SIGNATURE if the content starts with one of these, and otherwise NO."""
    return Match.SIGNATURE if content.startswith(signatures) else Match.NO
