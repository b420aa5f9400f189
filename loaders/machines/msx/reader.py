"""Pulses to MSX bytes. A 0 is one long cycle and a 1 two short ones; a byte is a 0, eight bits and two 1s."""

import re
from typing import Self

import numpy as np
from numpy.typing import NDArray

from loaders.common.file import Machine
from loaders.tape.decoder import Pilot, Reader, Record, cycles
from loaders.tape.signal import Code, Lengths

# Cycles are spelled as letters, so that a pattern can do the framing: noise, short, long, gap.
_LETTERS = np.frombuffer(b"nsLg", np.uint8)
_BOUNDS = np.array([0.5, 1.5, 3.2])
_NEXT_PILOT = 64
_BYTE = re.compile(rb"L((?:L|ss){8})(s{2,%d})" % _NEXT_PILOT)
_OPENING = re.compile(rb"(?:L(?:L|ss){8}s{2,12}){5}|(?:L(?:L|ss){8}s{2,12}){1,4}(?:L?g|$)")
"""Five bytes; or fewer, and then silence."""
_LONGEST_BYTE = 17 + _NEXT_PILOT
_STOP, _ROM_PILOT = 4, 2400
_TAIL = 8
"""So many cycles after the last byte are too few to be one more."""
_VALUES = {b"".join(b"ss" if value >> bit & 1 else b"L" for bit in range(8)): value for value in range(256)}


def _spelled(both: Lengths, short: float) -> bytes:
    return _LETTERS[np.searchsorted(_BOUNDS * short, both)].tobytes()


class MsxReader(Reader):
    machine = Machine.MSX
    ratios = 2, 1
    pilots = 230, 950
    opening = 2, 2
    opening_is_data = True
    next_pilot = rb"(?P<kept>s{4})s{200}"
    bearable_risk = 0.03
    """A wrong bit leaves the framing whole, and there is no checksum."""

    @staticmethod
    def code(zero: float, one: float) -> Code:
        return Code((zero,) * 2, (one,) * 4, low_bit_first=True, before=(0,), after=(1, 1))

    @staticmethod
    def bits_of(long: NDArray[np.bool_]) -> tuple[int, NDArray[np.uint8]]:
        first = int(long.argmax())
        letters = long[first:].tobytes().replace(b"\0\0", b"s").replace(b"\0", b"")
        return first, (np.frombuffer(letters, np.uint8) == ord("s")).astype(np.uint8)

    def __init__(self, pilot: Pilot, skip: int) -> None:
        super().__init__(pilot, skip)
        self.short = 2 * pilot.pulse
        self.broken = False
        self.weak_bits = 0
        self.stops = _STOP

    @classmethod
    def lock(cls, pilot: Pilot, pulses: Lengths) -> Self | None:
        """The start bit breaks the pilot. The first bytes must be framed, or it was only a flaw in the tone."""
        fits = []
        for skip in (0, 1):
            both = cycles(pulses[skip:]) / (2 * pilot.pulse)
            if opening := _OPENING.match(_spelled(both, 1)):
                framed = both[: opening.end()].clip(max=2.5)
                fits.append((float(abs(framed - np.rint(framed)).mean()), skip))
        return cls(pilot, min(fits)[1]) if fits else None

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
                        self._weigh(pulses[: 2 * at])
                        self.weak_bits += 1
                        return 2 * at + step
                self.finished, self.broken = True, b"g" not in (letters[at:] + b"g")[:_TAIL]
            else:
                self.data.append(_VALUES[match[1]])
                stops = len(match[2])
                self.finished = stops == _NEXT_PILOT
                at = match.end(1) + _STOP if self.finished else match.end()
                if stops < self.stops and letters[at : at + 1] == b"L":
                    self.weak_bits += len(self.data) > 1
                    self.stops = self.stops if len(self.data) > 1 else stops
        self._weigh(pulses[: 2 * at])
        return 2 * at

    def _weigh(self, pulses: Lengths) -> None:
        """Follow the speed, and count the doubtful cycles. A 1 that loses a pulse looks like a lopsided 0."""
        both = cycles(pulses)
        ratios = both / self.short
        lopsided = (ratios > 1.5) & (abs(pulses[::2] - pulses[1::2]) > 0.33 * both)
        self.weak_bits += int(np.count_nonzero((abs(ratios - 1.5) < 0.12) | lopsided))
        self.short = float(both.sum() + 256 * self.short) / (len(both) + int(np.count_nonzero(ratios > 1.5)) + 256)

    def record(self, end: float) -> Record:
        timing = self.data_start, end, self.short, self.short / 2
        # A few bytes after a pilot too short for the ROM are most likely a pattern in some other kind of data.
        by_chance = self.pilot.pulses < _ROM_PILOT and len(self.data) < 16
        weak_bits = self.weak_bits + 11 * len(self.data) * by_chance
        return Record(self.machine, bytes(self.data), self.pilot, *timing, broken=self.broken, weak_bits=weak_bits)
