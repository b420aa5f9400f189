"""The compression of the game's file: an LZ77 with Elias gamma codes, which native/unpack.s undoes in place.

Whole bytes and single bits share one stream. A byte of bits is read when the last has run out, high bit first. A number
starts at 1, and each 0 bit is followed by its next binary digit; a 1 bit ends it.

| step   | is                                                                       | then a 0 bit | a 1 bit |
|--------|--------------------------------------------------------------------------|--------------|---------|
| plain  | a number, and that many bytes. The stream starts with one                | again        | copy    |
| copy   | the distance's high byte plus 1, its low byte, and the length less 1     | plain        | copy    |
| again  | a length, to copy from the last distance                                 | plain        | copy    |

A copy whose first number is 256 ends the stream.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

_END = 256
_LONGEST_SOUGHT = 24
"""Bytes. A longer copy is found by extending one of this length."""
_LARGEST = 0xFE00
"""Bytes, so that no distance looks like the end."""


class Crunched(NamedTuple):
    stream: bytes
    room: int
    """The bytes needed to undo it in place, with the stream at their end and the output at their start."""


def _nearest_copies(data: bytes) -> list[dict[int, int]]:
    """For each place, the distance to the nearest earlier copy of its next 2, 3, 4... bytes, by length."""
    copies: list[dict[int, int]] = [{} for _ in data]
    values = np.frombuffer(data, np.uint8).astype(np.int64)
    places, ranks = np.arange(len(data)), values
    for length in range(2, _LONGEST_SOUGHT + 1):
        fits = places + length <= len(data)
        places = places[fits]
        keys = ranks[fits] << 8 | values[places + length - 1]
        order = np.lexsort((places, keys))
        places, keys = places[order], keys[order]
        same = np.flatnonzero(keys[1:] == keys[:-1])
        for place, earlier in zip(places[same + 1].tolist(), places[same].tolist(), strict=True):
            copies[place][length] = place - earlier
        repeated = np.union1d(same, same + 1)
        places, ranks = places[repeated], np.unique(keys[repeated], return_inverse=True)[1]
    return copies


def _steps(data: bytes) -> list[tuple[int, int]]:
    """Return a cheap way through the data, as lengths and distances. A distance of 0 stands for plain bytes."""
    size, copies = len(data), _nearest_copies(data)
    bits, plain, last = [0] + [10 * size + 1] * size, [0] * (size + 1), [1] * (size + 1)
    came = [1] * (size + 1)
    for at in range(size):
        spent, run, distance = bits[at], plain[at], last[at]
        cost = spent + (2 if not run else 2 * (not run & run + 1)) + 8
        if cost < bits[at + 1]:
            bits[at + 1], plain[at + 1], last[at + 1], came[at + 1] = cost, run + 1, distance, 1
        length = 0
        while (
            run
            and length < _LONGEST_SOUGHT
            and at + length < size
            and data[at + length] == data[at + length - distance]
        ):
            length += 1
            if (cost := spent + 2 * length.bit_length()) < bits[at + length]:
                bits[at + length], plain[at + length], last[at + length], came[at + length] = cost, 0, distance, length
        for sought, distance in copies[at].items():
            length = sought
            while (
                _LONGEST_SOUGHT <= length < min(_END, size - at) and data[at + length] == data[at + length - distance]
            ):
                length += 1
            cost = spent + 7 + 2 * ((distance >> 8) + 1).bit_length() + 2 * (length - 1).bit_length()
            if cost < bits[at + length]:
                bits[at + length], plain[at + length], last[at + length], came[at + length] = cost, 0, distance, length
    steps, at = [], size
    while at:
        steps.append((plain[at], 0) if plain[at] else (came[at], last[at]))
        at -= steps[-1][0]
    return steps[::-1]


class _Writer:
    def __init__(self) -> None:
        self.stream, self._at, self._mask = bytearray(), 0, 0

    def bit(self, bit: int) -> None:
        if not self._mask:
            self._at, self._mask = len(self.stream), 0x80
            self.stream.append(0)
        self.stream[self._at] |= self._mask * bit
        self._mask >>= 1

    def number(self, number: int) -> None:
        for digit in f"{number:b}"[1:]:
            self.bit(0)
            self.bit(digit == "1")
        self.bit(1)


@lru_cache(maxsize=8)
def crunch(data: bytes) -> Crunched:
    """Return the data in the form above. Raises ValueError if there is none, or more than a Z80 could hold."""
    if not 0 < len(data) <= _LARGEST:
        raise ValueError(f"{len(data)} bytes cannot be crunched")
    out, at, last, after_plain, lead = _Writer(), 0, 1, False, 0
    for length, distance in _steps(data):
        again = after_plain and distance == last
        if at:
            out.bit(bool(distance) and not again)
        if not distance:
            out.number(length)
            out.stream += data[at : at + length]
        elif again:
            out.number(length)
        else:
            out.number((distance >> 8) + 1)
            out.stream.append(distance & 255)
            out.number(length - 1)
        at, last, after_plain = at + length, distance or last, not distance
        lead = max(lead, at - len(out.stream))
    out.bit(1)
    out.number(_END)
    return Crunched(bytes(out.stream), lead + len(out.stream))


class _Reader:
    def __init__(self, stream: bytes) -> None:
        self.stream, self._at, self._bits, self._mask = stream, 0, 0, 0

    def take(self, count: int) -> bytes:
        self._at += count
        if self._at > len(self.stream):
            raise ValueError("the compressed data is cut short")
        return self.stream[self._at - count : self._at]

    def bit(self) -> bool:
        self._mask >>= 1
        if not self._mask:
            self._bits, self._mask = self.take(1)[0], 0x80
        return bool(self._bits & self._mask)

    def number(self) -> int:
        number = 1
        while not self.bit():
            if (number := 2 * number + self.bit()) > _LARGEST:
                raise ValueError("the compressed data holds too large a number")
        return number


def expand(stream: bytes) -> bytes:
    """Return the original bytes. Raises ValueError if this is no such stream."""
    source, distance = _Reader(stream), 1
    data, after_plain = bytearray(source.take(source.number())), True
    while len(data) <= _LARGEST:
        if source.bit():
            if (high := source.number()) >= _END:
                return bytes(data)
            distance, length = (high - 1) << 8 | source.take(1)[0], source.number() + 1
        elif after_plain:
            length = source.number()
        else:
            data += source.take(source.number())
            after_plain = True
            continue
        if not 0 < distance <= len(data):
            raise ValueError("the compressed data copies from before its start")
        copied, after_plain = data[len(data) - distance : len(data) - distance + length], False
        data += (copied * (length // len(copied) + 1))[:length]
    raise ValueError("the compressed data is larger than a Z80's memory")
