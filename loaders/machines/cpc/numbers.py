"""Locomotive BASIC's real numbers: 32 bits of mantissa, whose top bit is the sign and stands for a 1, and a power."""

import math
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

_BITS, _BIAS = 32, 128 + 32
_ZERO = bytes([0, 0, 0, 0x28, 0])
"""Only the last byte counts. The 28h is what the firmware leaves there."""
_KEPT_FIGURES, _LARGEST_STEP = 12, 13
"""The firmware reads this many figures, and scales them by at most this power of ten at a time."""
_MOST_TENS = 65
"""Scaled by more than this power of ten, any figures are too big or are zero."""
_FIGURES = 9
"""That LIST shows."""
_TENS_A_BIT = 77 / 256
"""The firmware's logarithm of 2."""
_HALF = Fraction(1, 2)


def value(raw: bytes) -> float:
    size = math.ldexp(int.from_bytes(raw[:4], "little") | 1 << 31, raw[4] - _BIAS) if raw[4] else 0
    return -size if raw[3] & 0x80 else size


def _split(number: Fraction) -> tuple[int, int]:
    power = number.numerator.bit_length() - number.denominator.bit_length() - _BITS - 1
    while (mantissa := math.floor(number / Fraction(2) ** power + _HALF)) >> _BITS:
        power += 1
    return mantissa, power


def _rounded(number: Fraction) -> Fraction:
    mantissa, power = _split(number)
    return mantissa * Fraction(2) ** power


def _scaled(number: Fraction, tens: int) -> Fraction:
    while tens:
        step = max(min(tens, _LARGEST_STEP), -_LARGEST_STEP)
        number, tens = _rounded(number * Fraction(10) ** step), tens - step
    return number


@lru_cache(maxsize=1024)
def typed(digits: str) -> bytes:
    """Return what the firmware stores for a number such as `1.5e3`. Raises `OverflowError` where it says `Overflow`."""
    figures, _, exponent = digits.upper().partition("E")
    whole, _, fraction = figures.partition(".")
    figures = (whole + fraction).lstrip("0")
    if not figures:
        return _ZERO
    tens = int(exponent.lstrip("+-0")[:4] or 0) * (-1 if exponent.startswith("-") else 1) - len(fraction)
    kept = figures[:_KEPT_FIGURES]
    tens = max(min(tens + len(figures) - len(kept), _MOST_TENS), -_MOST_TENS)
    mantissa, power = _split(_scaled(_rounded(Fraction(int(kept))), tens))
    if power + _BIAS > 255:
        raise OverflowError
    return (mantissa & 0x7FFFFFFF).to_bytes(4, "little") + bytes([power + _BIAS]) if power + _BIAS > 0 else _ZERO


def listed(raw: bytes) -> str:
    """As LIST shows it. The firmware scales it to a whole number of nine figures, and the last may be one out."""
    if not raw[4]:
        return "0"
    tens = _FIGURES - math.floor((raw[4] - 128) * _TENS_A_BIT)
    scaled = _scaled(Fraction(abs(value(raw))), tens)
    while scaled * 10 < 10**_FIGURES - _HALF:
        scaled, tens = _scaled(scaled, 1), tens + 1
    while scaled >= 10**_FIGURES - _HALF:
        scaled, tens = _scaled(scaled, -1), tens - 1
    number = Decimal(f"{'-' * (raw[3] >> 7)}{math.floor(scaled + _HALF)}E{-tens}").normalize()
    if int(number.as_tuple().exponent) >= -_FIGURES and number.adjusted() < _FIGURES:
        return f"{number:f}"
    figures, _, power = f"{number:E}".partition("E")
    return f"{figures}E{int(power):+03d}"


def in_full(raw: bytes) -> str:
    """With as many figures as it takes to be typed as the same real number, or nothing if there is no such way."""
    for figures in range(_FIGURES, _KEPT_FIGURES + 1):
        text = f"{value(raw):.{figures}G}"
        with suppress(OverflowError):
            if value(raw) >= 0 and typed(text) == raw:
                return text + ".0" * text.isdigit()
    return ""
