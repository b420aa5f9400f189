"""Text as people's editors save it."""

from loaders.errors import FormatError

_NAMES = {"cp1252": "Windows-1252", "cp932": "Shift JIS"}


def decoded(raw: bytes, legacy: str = "cp1252") -> str:
    """Return the text in a file of UTF-8, UTF-16 or one older encoding, or raise `FormatError`."""
    from charset_normalizer import from_bytes  # Only text pays for importing it.

    # Each accepts more than the one before it. UTF-16 is tried only where a file opens with its mark.
    encodings = ["utf_16", "utf_8", legacy]
    # The library scores text as prose, which a listing is not. So any reading that decodes counts, in our order.
    readings = from_bytes(raw, cp_isolation=encodings, threshold=float("inf"), preemptive_behaviour=False)
    if not readings:
        raise FormatError(f"it is not text in UTF-8, UTF-16 or {_NAMES[legacy]}; save it as UTF-8")
    return str(min(readings, key=lambda reading: encodings.index(reading.encoding)))
