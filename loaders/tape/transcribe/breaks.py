"""Places where silence, a click or noise breaks into data that has no checksum."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from loaders.tape.record import Record, is_varied
from loaders.tape.signal import CLOCK, Bits, Code, Pulses, Tone
from loaders.tape.symbols import Symbols
from loaders.tape.transcribe.damage import SHORTEST_WRITTEN, timed
from loaders.tape.transcribe.parts import PILOT, Stretch

_LEAST_BITS = 8
"""Bytes on each side of a break."""
_SAME_TIMING, _LONGEST_RUN = 0.06, 512
"""A tone within this share of a bit's pulse, and of fewer pulses than this, is more of the data."""
LONGEST_BREAK = 3 * CLOCK
"""After a longer silence the data is another block's, with or without a pilot."""
_CLICK = 0.6
"""A pulse under this share of a 0's."""
_LIKE_A_BIT, _BIT_SHARE = 0.1, 0.8
"""Pulses are data, if too uneven to be written as bits, where four cycles in five are within a tenth of the bits'."""
_BY_DESIGN, _SAME_BREAK = 3, 0.03
"""So many breaks that are as long, within this share, were written."""
_RAGGED, _MOST_RAGGED = CLOCK / 1000, 0.1
"""Or within this time, up to such a share: a silence swallows the bit beside it, or hiss adds one."""
_PAUSE = CLOCK / 2
"""A shorter silence is seldom one between blocks."""
_HISS_SHARE, _WEIGHED_PULSES = 0.25, 1 << 14
"""Pulses are hiss if such a share of them are clicks. So many are enough to judge them by."""

_LEAST_NOISE, _LONGEST_BITS_RUN = CLOCK / 5, 2000
"""A loader's sync is far shorter than the first. A tone of more pulses is a pilot, even one that is made of bits."""


class _Break(NamedTuple):
    time: float
    duration: float


def _is_same(code: Code, other: Code) -> bool:
    ours, theirs = sorted(code.zero + code.one), sorted(other.zero + other.one)
    return all(abs(ours[end] / theirs[end] - 1) < _SAME_TIMING for end in (0, -1))


def _is_run_of_bits(tone: Tone, code: Code) -> bool:
    return any(abs(tone.length / bit[0] - 1) < _SAME_TIMING for bit in (code.zero, code.one))


def _is_noise(pulses: Pulses, code: Code) -> bool:
    """Whether they are many, and their cycles are not the code's."""
    if pulses.count < PILOT:
        return False
    short, long = min(code.zero + code.one), max(code.zero + code.one)
    both = np.convolve(pulses.runs[:_WEIGHED_PULSES], np.ones(2), "valid")
    misfits = abs(both[:, np.newaxis] / [2 * short, short + long, 2 * long] - 1).min(axis=1)
    return bool(np.mean(misfits < _LIKE_A_BIT) < _BIT_SHARE)


def _opens_with(data: bytes, opening: bytes) -> bool:
    """Give or take a byte's worth of bits, since hiss can spoil the first of either."""
    sought, head = (np.unpackbits(np.frombuffer(part, np.uint8)) for part in (opening[1:], data[: len(opening) + 1]))
    return sought.tobytes() in head.tobytes()


class _Data:
    """The data that was heard last, and what has come since."""

    def __init__(self, code: Code | None = None, end: float = 0, pilot: float = 0, opening: bytes = b"") -> None:
        """`pilot` is the pulse of the tone that led to it, and `opening` its block's first bytes, where known."""
        self.code, self.end, self.pilot, self.opening = code, end, pilot, opening
        self.is_rough, self.run = False, 0

    def _is_no_pilot(self, pulse: float, start: float) -> bool:
        """Whether a run of these pulses comes straight after a break, and is not like its block's pilot."""
        return bool(self.pilot and abs(pulse / self.pilot - 1) > _LIKE_A_BIT and start - self.end < _PAUSE)

    def goes_on_as_tone(self, tone: Tone, start: float) -> bool:
        """Whether a long tone is more of it: a run of equal bits."""
        return bool(self.code and self._is_no_pilot(tone.length, start) and _is_run_of_bits(tone, self.code))

    def goes_on_as_bits(self, bits: Bits, start: float) -> bool:
        """Whether these are more of it. A new block has a pilot made of bits, or opens as it did after a pause."""
        pulse = {0x00: bits.code.zero[0], 0xFF: bits.code.one[0]}.get(bits.data[0], 0)
        has_pilot = len(set(bits.data[: _LONGEST_RUN // 16])) == 1 and not self._is_no_pilot(pulse, start)
        is_anew = start - self.end > _PAUSE and bool(self.opening) and _opens_with(bits.data, self.opening)
        return not (has_pilot or is_anew) and 2 < start - self.end < LONGEST_BREAK


def _breaks(played: Sequence[Record | Stretch]) -> Iterator[_Break]:
    """Each place where silence, a click or noise stops data, and it then goes on at the same timing with no pilot."""
    last, heard = _Data(), 0.0
    for stretch in played:
        if isinstance(stretch, Record):  # One in 256 that a drop-out cuts short passes a simple checksum.
            is_open = stretch.scheme and stretch.scheme.has_checksum and not stretch.scheme.has_strong_check
            code = Code((stretch.zero,) * 2, (stretch.one,) * 2) if is_open else None
            last, heard = _Data(code, stretch.end), stretch.end
            continue
        last.is_rough, heard = last.is_rough or stretch.start > heard + 2, stretch.end
        for segment, start, end in timed(stretch):
            if isinstance(segment, Bits) and len(segment.data) >= _LEAST_BITS:
                is_same = last.code and _is_same(segment.code, last.code)
                if is_same and last.is_rough and last.goes_on_as_bits(segment, start):
                    yield _Break(last.end, start - last.end)
                pilot = last.pilot if is_same or not last.code else 0
                last = _Data(segment.code, end, pilot, last.opening if is_same else segment.data[:_LEAST_BITS])
            elif isinstance(segment, Tone) and segment.count >= PILOT:
                last.run += segment.count
                if segment.count >= _LONGEST_RUN and last.goes_on_as_tone(segment, start):
                    if last.is_rough:
                        yield _Break(last.end, start - last.end)
                    last = _Data(last.code, end, last.pilot, last.opening)
                elif not (last.code and last.run < _LONGEST_RUN and _is_run_of_bits(segment, last.code)):
                    last = _Data(pilot=segment.length)
            elif isinstance(segment, Symbols):
                last = _Data()
            elif isinstance(segment, Pulses) and last.code:
                last.is_rough |= _is_noise(segment, last.code) or segment.runs.min() < _CLICK * min(last.code.zero)


def _bursts(stretch: Stretch) -> Iterator[_Break]:
    """Each place where noise comes between data of any kind, with no silence or pilot beside it."""
    ended, burst = -np.inf, None
    for segment, start, end in timed(stretch):
        if isinstance(segment, Bits | Symbols) and segment.count >= _LONGEST_RUN:
            yield from [burst] if burst and start - burst.time - burst.duration < LONGEST_BREAK else []
            ended, burst = end, None
        elif isinstance(segment, Tone) and segment.count >= _LONGEST_RUN:
            ended, burst = -np.inf, None
        elif isinstance(segment, Pulses) and segment.count >= _LONGEST_RUN and start - ended < LONGEST_BREAK:
            is_hiss = np.mean(segment.runs < SHORTEST_WRITTEN * stretch.signal.sample) > _HISS_SHARE
            burst = _Break(start, end - start) if is_hiss else burst


def drowned_starts(stretches: Sequence[Stretch]) -> Iterator[float]:
    """The times at which data comes out of noise, with no pilot of its own between them."""
    noise: Pulses | None = None
    tones: list[Tone] = []
    heard = -np.inf
    for stretch in stretches:
        # The gate shuts for a moment where noise that is far louder than the data stops.
        noise, heard = noise if stretch.start - heard < _LEAST_NOISE else None, stretch.end
        for segment, start, end in timed(stretch):
            if isinstance(segment, Pulses) and end - start > _LEAST_NOISE:
                noise, tones = segment, []
            elif isinstance(segment, Tone) and segment.count >= _LONGEST_RUN:
                tones.append(segment)
            elif isinstance(segment, Bits | Symbols) and segment.count >= _LONGEST_RUN:
                if noise and isinstance(segment, Bits) and is_varied(segment.data) and _is_noise(noise, segment.code):
                    is_led = any(t.count > _LONGEST_BITS_RUN or not _is_run_of_bits(t, segment.code) for t in tones)
                    yield from [start] * (not is_led)
                noise = None


def breaks_in_data(played: Sequence[Record | Stretch]) -> list[float]:
    """The times at which silence, a click or noise breaks into data. Breaks that recur alike are a loader's own."""
    found = list(_breaks(played))
    durations = np.sort([item.duration for item in found])

    def alike(duration: float) -> int:
        slack = max(_SAME_BREAK * duration, min(_RAGGED, _MOST_RAGGED * duration))
        return int(np.diff(np.searchsorted(durations, [duration - slack, duration + slack]))[0])

    times = [item.time for item in found if alike(item.duration) < _BY_DESIGN]
    bursts = [burst.time for item in played if isinstance(item, Stretch) for burst in _bursts(item)]
    known = np.searchsorted(times, np.add.outer(bursts, [-_PAUSE, _PAUSE]))
    return sorted(times + [time for time, (first, last) in zip(bursts, known, strict=True) if first == last])
