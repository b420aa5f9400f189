"""Places where silence, a click or noise breaks into data of any timing."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from loaders.recording.blocks.coverage import SHORTEST_WRITTEN
from loaders.recording.blocks.stretches import PILOT, Stretch
from loaders.recording.strays.stray import Sort, Stray
from loaders.tape.record import SILENCE
from loaders.tape.signal import CLOCK, Bits, Code, Pulses, Tone
from loaders.tape.symbols import Symbols

_LEAST_BYTES = 8
"""There is so much data on each side of a gap."""
_SAME_TIMING = 0.06
_LONGEST_RUN = 512
"""A tone of more pulses, or data that opens with more that are all alike, is a new block's pilot."""
_LONGEST_GAP, _PAUSE = 3 * CLOCK, CLOCK / 2
"""After the first, data is another block's. After the second it is too, if it opens as the last block did."""
_HISS_SHARE = 0.25
"""Pulses are hiss if this share of them are clicks."""
_CLICK = 0.6
"""A pulse under this share of a 0's is a click."""
_LIKE_A_BIT, _BIT_SHARE, _WEIGHED_PULSES = 0.1, 0.8, 1 << 14
"""Pulses are data, if too uneven to be written as bits, where four cycles in five are within a tenth of the bits'."""


def _is_same(code: Code, other: Code) -> bool:
    ours, theirs = sorted(code.zero + code.one), sorted(other.zero + other.one)
    return all(abs(ours[end] / theirs[end] - 1) < _SAME_TIMING for end in (0, -1))


def _is_rough(pulses: Pulses, code: Code) -> bool:
    """Return whether these pulses have a click or a silence among them, or are many and not the code's."""
    short, long = min(code.zero + code.one), max(code.zero + code.one)
    both = np.convolve(pulses.runs[:_WEIGHED_PULSES], np.ones(2))[1:-1]
    misfits = abs(both[:, np.newaxis] / [2 * short, short + long, 2 * long] - 1).min(axis=1)
    is_noise = pulses.count >= PILOT and np.mean(misfits < _LIKE_A_BIT) < _BIT_SHARE
    return bool(is_noise or pulses.runs.min() < _CLICK * short or pulses.runs.max() >= SILENCE)


def _is_hiss(pulses: Pulses, sample: float) -> bool:
    return pulses.count >= _LONGEST_RUN and bool(np.mean(pulses.runs < SHORTEST_WRITTEN * sample) > _HISS_SHARE)


class _Data(NamedTuple):
    """The data that was heard last."""

    code: Code
    end: float
    opening: bytes
    """Its block's first bytes."""
    pilot: float
    """The pulse of the tone that led to it, or 0."""

    def may_be_led_by(self, pulse: float, start: float) -> bool:
        """Return whether a long run of these pulses may be the next pilot, and not only a run of equal bits."""
        return not self.pilot or abs(pulse / self.pilot - 1) < _LIKE_A_BIT or start - self.end > _PAUSE

    def goes_on_as(self, segment: Bits | Tone, start: float) -> bool:
        """Return whether this is more of the same block."""
        if start - self.end > _LONGEST_GAP:
            return False
        if isinstance(segment, Tone):
            is_a_bit = any(abs(segment.length / bit[0] - 1) < _SAME_TIMING for bit in (self.code.zero, self.code.one))
            return is_a_bit and (segment.count < _LONGEST_RUN or not self.may_be_led_by(segment.length, start))
        code, data = segment.code, segment.data
        pulse = {0x00: code.zero[0], 0xFF: code.one[0]}.get(data[0], 0)
        has_pilot = len(set(data[: _LONGEST_RUN // 16])) == 1 and self.may_be_led_by(pulse, start)
        # Hiss can spoil the first bits of either block, so those are left out of the comparison.
        sought, head = (
            np.unpackbits(np.frombuffer(part, np.uint8)) for part in (self.opening[1:], data[: _LEAST_BYTES + 1])
        )
        opens_alike = start - self.end > _PAUSE and sought.tobytes() in head.tobytes()
        return _is_same(code, self.code) and not (has_pilot or opens_alike)


def _bursts(stretch: Stretch) -> Iterator[Stray]:
    """Yield each burst of hiss between symbols, which have no one timing to compare."""
    parts = [part for part in stretch.timed() if part[0].count >= _LONGEST_RUN]
    for (before, *_), (segment, start, end), (after, *_) in zip(parts, parts[1:], parts[2:], strict=False):
        is_among_symbols = isinstance(before, Symbols) and isinstance(after, Symbols)
        if is_among_symbols and isinstance(segment, Pulses) and _is_hiss(segment, stretch.signal.sample):
            yield Stray(start, end, Sort.GAP)


def gaps(stretches: Sequence[Stretch]) -> Iterator[Stray]:
    """Yield each place where data stops, and then goes on at the same timing with no pilot."""
    last: _Data | None = None
    pilot, recorded, is_rough = 0.0, 0.0, False
    for stretch in stretches:
        yield from _bursts(stretch)
        is_rough, recorded = is_rough or stretch.start > recorded + 2, stretch.end
        for segment, start, end in stretch.timed():
            is_bits = isinstance(segment, Bits) and len(segment.data) >= _LEAST_BYTES
            if isinstance(segment, Bits | Tone) and (is_bits or (isinstance(segment, Tone) and segment.count >= PILOT)):
                if last and last.goes_on_as(segment, start):
                    if is_bits or segment.count >= _LONGEST_RUN:
                        if is_rough:
                            yield Stray(last.end, start, Sort.GAP)
                        last, is_rough = last._replace(end=end), False
                elif isinstance(segment, Bits):
                    last, pilot, is_rough = _Data(segment.code, end, segment.data[:_LEAST_BYTES], pilot), 0, False
                else:
                    last, pilot = None, segment.length
            elif last and isinstance(segment, Pulses):
                is_rough = is_rough or _is_rough(segment, last.code)
            elif isinstance(segment, Symbols):
                last = None
