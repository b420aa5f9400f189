"""Places where silence, a click or noise breaks into data of any timing."""

from collections.abc import Iterator, Sequence

import numpy as np

from loaders.recording.blocks.parts import PILOT, Stretch
from loaders.recording.strays.stray import Sort, Stray
from loaders.tape.signal import CLOCK, Bits, Code, Pulses, Tone
from loaders.tape.symbols import Symbols

_LEAST_BYTES = 8
"""There is so much data on each side of a gap."""
_SAME_TIMING = 0.06
_LONGEST_RUN = 512
"""A tone of more pulses, or data that opens with more that are all alike, is a new block's leader."""
_LONGEST_GAP, _PAUSE = 3 * CLOCK, CLOCK / 2
"""After the first, data is another block's. After the second it is too, if it opens as the last block did."""
_CLICK = 0.6
"""A pulse under this share of a 0's is a click."""
_LIKE_A_BIT, _BIT_SHARE, _WEIGHED_PULSES = 0.1, 0.8, 1 << 14
"""Pulses are data, if too uneven to be written as bits, where four cycles in five are within a tenth of the bits'."""


def _is_same(code: Code, other: Code) -> bool:
    ours, theirs = sorted(code.zero + code.one), sorted(other.zero + other.one)
    return all(abs(ours[end] / theirs[end] - 1) < _SAME_TIMING for end in (0, -1))


def _is_run_of_bits(tone: Tone, code: Code) -> bool:
    is_a_bit = any(abs(tone.length / bit[0] - 1) < _SAME_TIMING for bit in (code.zero, code.one))
    return is_a_bit and tone.count < _LONGEST_RUN


def _is_rough(pulses: Pulses, code: Code) -> bool:
    """Return whether these pulses have a click among them, or are many and not the code's."""
    short, long = min(code.zero + code.one), max(code.zero + code.one)
    both = np.convolve(pulses.runs[:_WEIGHED_PULSES], np.ones(2))[1:-1]
    misfits = abs(both[:, np.newaxis] / [2 * short, short + long, 2 * long] - 1).min(axis=1)
    is_noise = pulses.count >= PILOT and np.mean(misfits < _LIKE_A_BIT) < _BIT_SHARE
    return bool(is_noise or pulses.runs.min() < _CLICK * short)


def _opens_a_block(bits: Bits, opening: bytes, pause: float) -> bool:
    """Hiss can spoil the first bits of either block, so those are left out of the comparison."""
    sought, head = (
        np.unpackbits(np.frombuffer(part, np.uint8)) for part in (opening[1:], bits.data[: len(opening) + 1])
    )
    has_leader = len(set(bits.data[: _LONGEST_RUN // 16])) == 1
    return has_leader or (pause > _PAUSE and sought.tobytes() in head.tobytes())


def gaps(stretches: Sequence[Stretch]) -> Iterator[Stray]:
    """Yield each place where data stops, and then goes on at the same timing with no leader."""
    code: Code | None = None
    opening, stopped, heard, is_rough = b"", 0.0, 0.0, False
    for stretch in stretches:
        is_rough, heard = is_rough or stretch.start > heard + 2, stretch.end
        for segment, start, end in stretch.timed():
            if isinstance(segment, Bits) and len(segment.data) >= _LEAST_BYTES:
                goes_on = code is not None and _is_same(segment.code, code) and start - stopped < _LONGEST_GAP
                if goes_on and is_rough and not _opens_a_block(segment, opening, start - stopped):
                    yield Stray(stopped, start, Sort.GAP)
                opening = opening if goes_on else segment.data[:_LEAST_BYTES]
                code, stopped, is_rough = segment.code, end, False
            elif code and isinstance(segment, Pulses):
                is_rough = is_rough or _is_rough(segment, code)
            elif code and isinstance(segment, Tone) and segment.count >= PILOT:
                code = code if _is_run_of_bits(segment, code) else None
            elif isinstance(segment, Symbols):
                code = None
