"""Pulses to MSX bytes. A 0 is one long cycle and a 1 two short ones; a byte is a 0, eight bits and two 1s."""

import re
from typing import Self

import numpy as np

from loaders.files import Machine
from loaders.tape.decoder import Leader, Reader, Record, cycles
from loaders.tape.signal import Lengths

# Cycles are spelled as letters, so that a pattern can do the framing: noise, short, long, gap.
_LETTERS = np.frombuffer(b"nsLg", np.uint8)
_BOUNDS = np.array([0.5, 1.5, 3.2])
_NEXT_LEADER = 64
_BYTE = re.compile(rb"L((?:L|ss){8})(s{2,%d})" % _NEXT_LEADER)
_OPENING = re.compile(rb"(?:L(?:L|ss){8}s{2,12}){5}|(?:L(?:L|ss){8}s{2,12}){1,4}(?:L?g|$)")
"""Five bytes; or fewer, and then silence."""
_LONGEST_BYTE = 17 + _NEXT_LEADER
_STOP = 4
_VALUES = {b"".join(b"ss" if value >> bit & 1 else b"L" for bit in range(8)): value for value in range(256)}


def _spelled(both: Lengths, short: float) -> bytes:
    return _LETTERS[np.searchsorted(_BOUNDS * short, both)].tobytes()


class MsxReader(Reader):
    machine = Machine.MSX

    def __init__(self, leader: Leader, skip: int) -> None:
        super().__init__(leader, skip)
        self.short = 2 * leader.pulse
        self.broken = False
        self.doubts = 0
        self.stops = _STOP

    @classmethod
    def lock(cls, leader: Leader, pulses: Lengths) -> Self | None:
        """The start bit breaks the leader. The first bytes must be framed, or it was only a flaw in the tone."""
        fits = []
        for skip in (0, 1):
            both = cycles(pulses[skip:]) / (2 * leader.pulse)
            if opening := _OPENING.match(_spelled(both, 1)):
                framed = both[: opening.end()].clip(max=2.5)
                fits.append((float(abs(framed - np.rint(framed)).mean()), skip))
        return cls(leader, min(fits)[1]) if fits else None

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
                        self._weigh(both[:at])
                        self.doubts += 1
                        return 2 * at + step
                self.finished, self.broken = True, not {*letters[at : at + 2]} & {*b"g"} and len(letters) > at + 1
            else:
                self.data.append(_VALUES[match[1]])
                stops = len(match[2])
                self.finished = stops == _NEXT_LEADER
                at = match.end(1) + _STOP if self.finished else match.end()
                if stops < self.stops and letters[at : at + 1] == b"L":
                    self.doubts += len(self.data) > 1
                    self.stops = self.stops if len(self.data) > 1 else stops
        self._weigh(both[:at])
        return 2 * at

    def _weigh(self, both: Lengths) -> None:
        """Follow the speed, and count the cycles that were nearly taken for the other kind."""
        ratios = both / self.short
        self.doubts += int(np.count_nonzero(abs(ratios - 1.5) < 0.12))
        self.short = float(both.sum() + 256 * self.short) / (len(both) + int(np.count_nonzero(ratios > 1.5)) + 256)

    def record(self, end: float) -> Record:
        timing = self.data_start, end, self.short, self.short / 2
        return Record(self.machine, bytes(self.data), self.leader, *timing, broken=self.broken, doubts=self.doubts)
