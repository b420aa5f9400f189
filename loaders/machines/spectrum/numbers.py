"""The five bytes that follow a number's digits, worked out with the ROM's own arithmetic, rounding errors and all."""

import math
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

_BITS, _BIAS = 32, 128 + 32
_MOST_DIGITS = 80
"""On either side of the point. By then the number is too big, or the next digit's weight is zero."""


class _Real(NamedTuple):
    """`mantissa` × 2 ** `power`."""

    mantissa: int
    power: int


_Number = int | _Real
"""The ROM keeps whole numbers up to 65535 as they are, for as long as it can."""


def _halved(mantissa: int, times: int) -> int:
    return ((mantissa >> times - 1) + 1) >> 1 if times > 0 else mantissa << -times


def _rounded(mantissa: int, power: int) -> _Real:
    while extra := mantissa and mantissa.bit_length() - _BITS:
        mantissa, power = _halved(mantissa, extra), power + extra
    if power + _BIAS > 255:
        raise OverflowError
    if not mantissa or power + _BIAS < 0:
        return _Real(0, -_BIAS)
    return _Real(mantissa, power) if power + _BIAS else _Real(1 << _BITS - 1, 1 - _BIAS)


def _real(number: _Number) -> _Real:
    return _rounded(number, 0) if isinstance(number, int) else number


def _tidy(real: _Real) -> _Number:
    return real if real.mantissa else 0


def _add(a: _Number, b: _Number) -> _Number:
    if isinstance(a, int) and isinstance(b, int) and a + b <= 0xFFFF:
        return a + b
    small, large = sorted((_real(a), _real(b)), key=lambda real: real.power)
    return _tidy(_rounded(large.mantissa + _halved(small.mantissa, large.power - small.power), large.power))


def _multiply(a: _Number, b: _Number) -> _Number:
    if isinstance(a, int) and isinstance(b, int) and a * b <= 0xFFFF:
        return a * b
    x, y = _real(a), _real(b)
    return _tidy(_rounded(x.mantissa * y.mantissa, x.power + y.power))


def _divide(a: _Number, b: _Number) -> _Number:
    """Return the ROM works out one bit too few, so half of all quotients are cut short where they should be rounded."""
    x, y = _real(a), _real(b)
    return _tidy(_rounded((x.mantissa << _BITS) // y.mantissa, x.power - y.power - _BITS))


def _packed(number: _Number) -> bytes:
    if isinstance(number, int):
        return (number << 16).to_bytes(5, "little")
    return bytes([number.power + _BIAS]) + (number.mantissa & 0x7FFFFFFF).to_bytes(4)


@lru_cache(maxsize=1024)
def typed(digits: str) -> bytes:
    """Return what the ROM stores for a number such as `1.5e3`.

    Raises `OverflowError` where it says `Number too big`.
    """
    figures, _, exponent = digits.upper().partition("E")
    whole, _, fraction = figures.partition(".")
    number: _Number = 0
    weight: _Number = 1
    for digit in whole.lstrip("0")[:_MOST_DIGITS]:
        number = _add(int(digit), _multiply(number, 10))
    for digit in fraction[:_MOST_DIGITS]:
        weight = _divide(weight, 10)
        number = _add(number, _multiply(int(digit), weight))
    weight, left = 10, int(exponent.lstrip("+-0")[:4] or 0)
    while left:
        if left & 1:
            number = (_divide if exponent.startswith("-") else _multiply)(number, weight)
        if left := left >> 1:
            weight = _multiply(weight, weight)
    return _packed(number)


def nearest(number: float) -> bytes:
    """Return the five bytes that come closest. Raises `OverflowError` if none do."""
    if number.is_integer() and abs(number) <= 0xFFFF:
        return bytes([0, 0xFF * (number < 0)]) + (int(number) % 0x10000).to_bytes(3, "little")
    top, bottom = Fraction(abs(number)).as_integer_ratio()
    raw = _packed(_tidy(_rounded(top, 1 - bottom.bit_length())))
    return bytes([raw[0], raw[1] | 0x80 * (number < 0)]) + raw[2:]


def value(raw: bytes) -> float:
    if not raw[0]:
        return float(int.from_bytes(raw[2:4], "little") - 0x10000 * bool(raw[1]))
    return math.ldexp(int.from_bytes(raw[1:]) | 1 << 31, raw[0] - _BIAS) * (-1 if raw[1] & 0x80 else 1)
