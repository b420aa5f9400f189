"""The Spectrum's characters. Codes with no likeness in Unicode keep their number."""

_CHANGES = {0x60: "£", 0x7F: "©"} | dict(enumerate("\u2800▝▘▀▗▐▚▜▖▞▌▛▄▟▙█", 0x80))


def decode(raw: bytes) -> str:
    return raw.decode("latin-1").translate(_CHANGES)
