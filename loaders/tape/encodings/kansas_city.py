"""Kansas City: a 0 is one long cycle and a 1 two short ones. A byte is a 0, eight bits, low first, and two 1s."""

import re
from typing import Self

import numpy as np
from numpy.typing import NDArray

from loaders.tape.record import Pilot, Reader, Record, Scheme, cycles
from loaders.tape.signal import Code, Lengths

# Cycles are spelled as letters, so that a pattern can do the framing: noise, short, long, gap.
_LETTERS = np.frombuffer(b"nsLg", np.uint8)
_THRESHOLD = 1.5
_BOUNDS = np.array([0.5, _THRESHOLD, 3.2])
"""Between those four, in short cycles. A long one is 2."""
_WEAK_MARGIN = 0.12
"""A cycle this near the threshold is a weak bit."""
_LOPSIDED = 0.33
"""Of a long cycle. If its two pulses differ by more, it may be a 1 that lost a pulse."""
_LONGEST_FIT = 2.5
"""Longer cycles count as this when a pairing is scored, so that a gap does not decide it."""
_INERTIA = 256
"""The weight of the speed so far, in short cycles, against new ones."""
_NEXT_PILOT = 64
"""So many short cycles in a row are no stop bits."""
_BYTE = re.compile(rb"L((?:L|ss){8})(s{2,%d})" % _NEXT_PILOT)
_OPENING = re.compile(rb"(?:L(?:L|ss){8}s{2,12}){5}|(?:L(?:L|ss){8}s{2,12}){1,4}(?:L?g|$)")
"""Five bytes; or fewer, and then silence."""
_LONGEST_BYTE = 17 + _NEXT_PILOT
_STOP = 4
"""Short cycles in the two stop bits."""
_SURE_PILOT, _SURE_BYTES = 2400, 16
"""Fewer bytes than this, after fewer pulses of pilot, are most likely a pattern in some other kind of data."""
_BITS_A_BYTE = 11
_TAIL = 8
"""So many cycles after the last byte are too few to be one more."""
_CUT_BYTE = re.compile(rb"L[sL]{0,17}")
_MOST_ODD_STOPS = 8
"""More bytes than this with stop bits of another length were written so."""
_SHORT_PULSE, _LONG_PULSE = (0.25, 0.75), (0.75, 1.25)
"""What a lone pulse may be, in short cycles."""
_VALUES = {b"".join(b"ss" if value >> bit & 1 else b"L" for bit in range(8)): value for value in range(256)}


def _spelled(both: Lengths, short: float) -> bytes:
    return _LETTERS[np.searchsorted(_BOUNDS * short, both)].tobytes()


class KansasCityReader(Reader):
    encoding = "kansas-city"
    has_sync = False

    @staticmethod
    def code(zero: float, one: float) -> Code:
        return Code((zero,) * 2, (one,) * 4, low_bit_first=True, before=(0,), after=(1, 1))

    @staticmethod
    def bits_of(long: NDArray[np.bool_]) -> tuple[int, NDArray[np.uint8]]:
        first = int(long.argmax())
        letters = long[first:].tobytes().replace(b"\0\0", b"s").replace(b"\0", b"")
        return first, (np.frombuffer(letters, np.uint8) == ord("s")).astype(np.uint8)

    def __init__(self, scheme: Scheme, pilot: Pilot, skip: int) -> None:
        super().__init__(scheme, pilot, skip)
        self.short = 2 * pilot.pulse
        self.broken = False
        self.weak_bits = 0
        self.stops = _STOP
        self.odd_stops: list[int] = []
        """The bytes that end in more or fewer stop cycles than the one before, counted from 1."""
        self._last_stops: int | None = None
        self.spare: tuple[int, ...] = ()
        self.is_cut = False
        self._stops_heard = _STOP

    @classmethod
    def lock(cls, scheme: Scheme, pilot: Pilot, pulses: Lengths) -> Self | None:
        """The start bit breaks the pilot. The first bytes must be framed, or it was only a flaw in the tone."""
        fits = []
        for skip in (0, 1):
            both = cycles(pulses[skip:]) / (2 * pilot.pulse)
            if opening := _OPENING.match(_spelled(both, 1)):
                framed = both[: opening.end()].clip(max=_LONGEST_FIT)
                fits.append((float(abs(framed - np.rint(framed)).mean()), skip))
        return cls(scheme, pilot, min(fits)[1]) if fits else None

    def read(self, pulses: Lengths, last: bool) -> int:
        both = cycles(pulses)
        letters, at = _spelled(both, self.short), 0
        gap = letters.find(b"g")
        sure = len(letters) if last or gap >= 0 else len(letters) - _LONGEST_BYTE
        while at <= sure and not self.finished:
            match = _BYTE.match(letters, at)
            if match is None:
                # An odd pulse between two bytes leaves the cycles paired the wrong way.
                for step in (-1, 1) if at else (1,):
                    if _BYTE.match(_spelled(cycles(pulses[2 * at + step :][: 2 * _LONGEST_BYTE]), self.short)):
                        self._measure(pulses[: 2 * at])
                        self.weak_bits += 1
                        return 2 * at + step
                self.finished, self.broken = True, b"g" not in (letters[at:] + b"g")[:_TAIL]
                self.is_cut = self._stops_raggedly(float(pulses[2 * at : 2 * at + 1].sum()) / self.short)
                if cut := _CUT_BYTE.match(letters, at):
                    self.spare = tuple(int(bit == b"ss") for bit in re.findall(rb"L|ss", cut[0]))
            else:
                self.data.append(_VALUES[match[1]])
                stops = self._stops_heard = len(match[2])
                self.finished = stops == _NEXT_PILOT
                at = match.end(1) + _STOP if self.finished else match.end()
                if letters[at : at + 1] == b"L" and not self.finished:
                    if self._last_stops not in (None, stops):
                        self.odd_stops.append(len(self.data))
                    self._last_stops = stops
                if stops < self.stops and letters[at : at + 1] == b"L":
                    self.weak_bits += len(self.data) > 1
                    self.stops = self.stops if len(self.data) > 1 else stops
        self._measure(pulses[: 2 * at])
        return 2 * at

    def _stops_raggedly(self, pulse: float) -> bool:
        """Whether the last byte's stop bits are cut, or a start bit follows. `pulse` is the next, in short cycles.

        No edge need close their last pulse, so that it may run on into the silence.
        """
        missing = (self._last_stops or _STOP) - self._stops_heard
        if missing == 1:
            return not _SHORT_PULSE[0] < pulse < _SHORT_PULSE[1]
        return missing > 1 or (not missing and _LONG_PULSE[0] < pulse < _LONG_PULSE[1])

    def _measure(self, pulses: Lengths) -> None:
        """Follow the speed, and count the weak bits."""
        both = cycles(pulses)
        ratios = both / self.short
        lopsided = (ratios > _THRESHOLD) & (abs(pulses[::2] - pulses[1::2]) > _LOPSIDED * both)
        self.weak_bits += int(np.count_nonzero((abs(ratios - _THRESHOLD) < _WEAK_MARGIN) | lopsided))
        longs = int(np.count_nonzero(ratios > _THRESHOLD))
        self.short = float(both.sum() + _INERTIA * self.short) / (len(both) + longs + _INERTIA)

    def record(self, end: float) -> Record:
        timing = self.data_start, end, self.short, self.short / 2
        by_chance = self.pilot.pulses < _SURE_PILOT and len(self.data) < _SURE_BYTES
        weak_bits = self.weak_bits + _BITS_A_BYTE * len(self.data) * by_chance
        odd = [count for count in self.odd_stops if count < len(self.data) and len(self.odd_stops) <= _MOST_ODD_STOPS]
        times = tuple(self.data_start + (end - self.data_start) * count / max(len(self.data), 1) for count in odd)
        return Record(
            self.scheme,
            bytes(self.data),
            self.pilot,
            *timing,
            broken=self.broken,
            weak_bits=weak_bits,
            spare=self.spare,
            stop_bits=self.stops / 2,
            odd_stops=times,
            is_cut=self.is_cut,
        )
