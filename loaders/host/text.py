"""Text as people's editors save it."""

from loaders.errors import FormatError


def decoded(raw: bytes) -> str:
    """Return the text in a file of UTF-8, UTF-16 or Windows-1252, or raise `FormatError`."""
    from charset_normalizer import from_bytes  # Only text pays for importing it.

    # The threshold is off, since listings have more symbols than the library expects of prose.
    best = from_bytes(raw, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=float("inf")).best()
    if best is None:
        raise FormatError("it is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    return str(best)
