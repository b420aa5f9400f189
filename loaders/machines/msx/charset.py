"""The international MSX character set. It follows the IBM PC's, but for one row and the graphics."""

_ROW_B0 = dict(zip(bytes(range(0xB0, 0xC0)).decode("cp437"), "ÃãĨĩÕõŨũĲĳ¾∽◇‰¶§", strict=True))
_GRAPHICS = dict(zip(bytes(range(0xC0, 0xDB)).decode("cp437"), "▂▚▆🮂▬🮅▎▞▊🮇🮊🮙🮘🭭🭯🭬🭮🮚🮛▘▗▝▖▒Δ‡ω", strict=True))
_CHANGES = str.maketrans(_ROW_B0 | _GRAPHICS)


def decode(raw: bytes) -> str:
    return raw.decode("cp437").translate(_CHANGES)
