"""An LZ77 compression simple enough for a Z80 to undo in forty bytes, and the same on every host, which zlib's is not.

A byte from 1 to 127 is followed by that many plain bytes. A byte from 128 up copies 3 more than its low seven bits,
from as far back as the next 16 bits say. A zero ends it.
"""

from collections import defaultdict

_LONGEST_RUN, _SHORTEST_COPY, _COPY = 127, 3, 128
_CANDIDATES = 48
"""How many earlier matches are tried at each byte. It bounds the time taken on long runs."""


def compress(data: bytes) -> bytes:
    """Return the data in the form above, taking the longest copy at each step."""
    packed, plain, at = bytearray(), bytearray(), 0
    seen: dict[bytes, list[int]] = defaultdict(list)

    def flush() -> None:
        for start in range(0, len(plain), _LONGEST_RUN):
            run = plain[start : start + _LONGEST_RUN]
            packed.extend([len(run), *run])
        plain.clear()

    def shared(earlier: int) -> int:
        ahead = data[at : at + _LONGEST_RUN + _SHORTEST_COPY]
        different = int.from_bytes(ahead) ^ int.from_bytes(data[earlier : earlier + len(ahead)])
        return len(ahead) - (different.bit_length() + 7) // 8

    while at < len(data):
        length, source = max(
            ((shared(earlier), earlier) for earlier in seen[data[at : at + 4]][-_CANDIDATES:]), default=(0, 0)
        )
        if length > _SHORTEST_COPY:
            flush()
            packed += bytes([_COPY + length - _SHORTEST_COPY]) + (at - source).to_bytes(2, "little")
        else:
            plain.append(data[at])
            length = 1
        for place in range(at, at + length):
            seen[data[place : place + 4]].append(place)
        at += length
    flush()
    return bytes(packed) + b"\0"


def decompress(packed: bytes, most: int = 0x10000) -> bytes:
    """Return the original bytes. Damaged input gives wrong ones, as on the Z80, and never more than about `most`."""
    data, at = bytearray(), 0
    while at < len(packed) and packed[at] and len(data) < most:
        code = packed[at]
        if code < _COPY:
            data += packed[at + 1 : at + 1 + code]
            at += 1 + code
        else:
            back, length = int.from_bytes(packed[at + 1 : at + 3], "little"), code - _COPY + _SHORTEST_COPY
            data += ((data[-back:][:length] or b"\0") * length)[:length]
            at += 3
    return bytes(data)
