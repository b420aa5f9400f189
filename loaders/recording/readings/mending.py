"""One record out of copies that were cut or spliced in different places.

The copies' bits are walked side by side. Where they part, the majority goes on, or else the copy that is farthest from
a flaw of its own. One that was wrong is left behind until the bits just taken turn up in it again.
"""

from bisect import bisect_left, insort
from collections.abc import Sequence

import numpy as np

from loaders.recording.readings.reading import Kind, Reading
from loaders.recording.readings.voting import reading_of

_NEAR = 32
"""So many bits each side of a flaw may be of its making."""
_ANCHOR = 64
"""So many bits must turn up in a copy, and only once, for it to be in step again."""
_REACH = 1 << 14
"""No more bits than this, about ten seconds, are looked for as lost or heard twice."""
_EXPLAINS, _FARTHER = 4096, 4
"""In a run of equal bytes a splice shows only where the run ends. So a flaw up to 4,096 bits away still counts against
a copy, if the other's are four times as far."""
_STEP = 4096
"""So many bits are compared at a time."""


class _Copy:
    def __init__(self, reading: Reading) -> None:
        record, code, pieces = reading.record, reading.code, reading.pieces
        self.bits, self.flaws = b"", list[int]()
        for start, end, bits in pieces:
            if self.bits:
                self.flaws.append(len(self.bits))
            if times := [time for time in reading.times_of(Kind.BREAK, Kind.CLICK) if start <= time <= end]:
                ends = np.cumsum(np.where(bits, sum(code.one), sum(code.zero)))
                places = np.searchsorted(ends, (np.array(times) - start) / (end - start) * ends[-1])
                self.flaws += sorted((len(self.bits) + places).tolist())
            self.bits += bits.tobytes()
        if record.broken:  # Its framing failed there.
            insort(self.flaws, len(code.bits(record.data)))
        self.at = 0
        self.missed: int | None = None
        """How many bits have been taken since it fell out of step, if it has."""

    def clearance(self, ahead: int = 0) -> float:
        """Return the bits from there to its nearest flaw."""
        index = bisect_left(self.flaws, self.at + ahead)
        return min((abs(flaw - self.at - ahead) for flaw in self.flaws[max(index - 1, 0) : index + 1]), default=np.inf)

    def flaws_ahead(self, count: int) -> list[int]:
        first, last = (bisect_left(self.flaws, self.at + ahead) for ahead in (0, count))
        return [flaw - self.at for flaw in self.flaws[first:last]]

    def catch_up(self, taken: bytearray, count: int) -> None:
        assert self.missed is not None
        self.missed += count
        anchor, end = taken[-_ANCHOR:], self.at + self.missed + _REACH
        found = self.bits.find(anchor, max(self.at - _ANCHOR, 0), end) if len(anchor) == _ANCHOR else -1
        if found >= 0 and self.bits.find(anchor, found + 1, end) < 0:
            self.at, self.missed = found + _ANCHOR, None
            del self.flaws[: bisect_left(self.flaws, self.at)]  # They have had their effect.

    @property
    def has_more(self) -> bool:
        return self.at < len(self.bits) if self.missed is None else self.missed < _REACH


def _agreed(copies: Sequence[_Copy], most: int) -> int:
    most = min(most, *(len(copy.bits) - copy.at for copy in copies))
    rows = np.array([np.frombuffer(copy.bits, np.uint8, most, copy.at) for copy in copies])
    return int(np.argmax(np.append((rows != rows[0]).any(axis=0), True)))


def _settle(copies: Sequence[_Copy]) -> bool:
    """Leave behind the copies whose next bit is wrong. False if that was a guess."""

    def as_bytes(side: Sequence[_Copy]) -> tuple[int, float]:
        clearances = [copy.clearance() if len(copy.bits) - copy.at > _NEAR else 0 for copy in side]
        return sum(clearance > _NEAR for clearance in clearances) or len(side) - len(copies), max(clearances)

    first = copies[0].bits[copies[0].at]
    sides = ([copy for copy in copies if copy.bits[copy.at] == bit] for bit in (1 - first, first))
    wrong, right = sorted(sides, key=as_bytes)
    for copy in wrong:
        copy.missed = 0
    (votes, clearance), (against, theirs) = as_bytes(right), as_bytes(wrong)
    flawed = max(copy.clearance() for copy in wrong)
    return votes > against or (flawed < _EXPLAINS and clearance > _FARTHER * max(theirs, 1))


def mend(readings: Sequence[Reading]) -> Reading | None:
    """Return the reading that the copies make, or None. A place that is clear in none of them adds to its risk."""
    copies, taken = [_Copy(reading) for reading in readings], bytearray()
    doubts = []
    while in_step := [copy for copy in copies if copy.missed is None and copy.has_more]:
        behind = [copy for copy in copies if copy.missed is not None and copy.has_more]
        count = _agreed(in_step, _ANCHOR // 2 if behind else _STEP)
        if not count:
            doubts += [] if _settle(in_step) else [len(taken)]
            continue
        flaws = (ahead for copy in in_step for ahead in copy.flaws_ahead(count))
        doubts += [len(taken) + ahead for ahead in flaws if all(copy.clearance(ahead) <= _NEAR for copy in in_step)]
        taken += in_step[0].bits[in_step[0].at : in_step[0].at + count]
        for copy in in_step:
            copy.at += count
        for copy in behind:
            copy.catch_up(taken, count)
    if any(copy.missed is not None and len(copy.bits) - copy.at > copy.missed + _ANCHOR for copy in copies):
        doubts.append(0)  # A copy goes on past the end, and nothing joins it to the rest.
    return reading_of(np.frombuffer(taken, np.uint8), np.array(doubts), readings)
