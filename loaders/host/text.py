"""Text as people's editors save it."""

from loaders.errors import FormatError

_ENCODINGS = ["utf_16", "utf_8", "cp1252"]
"""Each accepts more than the one before it. UTF-16 is tried only where a file opens with its mark."""


def decoded(raw: bytes) -> str:
    """Return the text in a file of UTF-8, UTF-16 or Windows-1252, or raise `FormatError`."""
    from charset_normalizer import from_bytes  # Only text pays for importing it.

    # The library scores text as prose, which a listing is not. So any reading that decodes counts, in our order.
    readings = from_bytes(raw, cp_isolation=_ENCODINGS, threshold=float("inf"), preemptive_behaviour=False)
    if not readings:
        raise FormatError("it is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    return str(min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding)))
