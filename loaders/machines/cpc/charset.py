"""The CPC's characters. Codes with no likeness here keep their number."""

_CHANGES = dict(enumerate("\u2800▘▝▀▖▌▞▛▗▚▐▜▄▙▟█·╵╶└╷│┌├╴┘─┴┐┤┬┼^´¨£©¶§‘¼½¾±÷¬¿¡αβγδεθλμπσφψχωΣΩ", 0x80))


def decode(raw: bytes) -> str:
    return raw.decode("latin-1").translate(_CHANGES)
