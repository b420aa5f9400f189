"""One record out of several damaged copies of it.

A drop-out loses count of the bits, so each copy is a row of fragments. Each fragment is slid along the bits that are
already placed until it fits, and then every bit is voted on.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from loaders.recording.readings.matched_filter import Shape
from loaders.recording.readings.reading import Kind, Reading
from loaders.recording.readings.second_pass import record_from

_LEAST_OVERLAP, _MOST_OVERLAP = 20, 1 << 15
"""Fragments are compared over this range of bits. Fewer agree by chance, and more only cost time."""
_MISFIT = 0.04
"""The share of bits that may differ where a fragment fits."""
_LEAST_SLACK, _SLACK_SHARE = 16, 3
"""A fragment is sought 16 bits either way of where the clock puts it, and a third of the gap before it more."""
_SPARE_ROOM, _SPARE_BITS = 1.3, 256
"""The votes have this much more room than the longest copy needs, in case it was played fast."""


class _Votes:
    def __init__(self, size: int) -> None:
        self.sums = np.zeros(size)
        """Above 0 for a 1, and below for a 0."""
        self.length = 0

    def cast(self, bits: NDArray[np.uint8], at: int) -> None:
        part = self.sums[at : at + len(bits)]
        part += 2.0 * bits[: len(part)] - 1
        self.length = max(self.length, at + len(part))

    def fit(self, bits: NDArray[np.uint8], likely: int, slack: int) -> int | None:
        """Return where these bits agree best with what is known; of equal places, the nearest to the likely one."""
        first, signs = max(likely - slack, 0), 2.0 * bits[:_MOST_OVERLAP] - 1
        known = np.sign(self.sums[first : likely + slack + len(signs)])
        if len(known) < len(signs):
            return None
        agreeing, overlap = np.correlate(known, signs), np.correlate(abs(known), np.ones(len(signs)))
        misfit = np.where(overlap >= _LEAST_OVERLAP, (overlap - agreeing) / 2 / np.maximum(overlap, 1), 1)
        best = int(np.argmin(misfit + 1e-9 * abs(first + np.arange(len(misfit)) - likely)))
        return first + best if misfit[best] <= _MISFIT else None

    def bits_in(self, ticks: float, start: int, zero: float, one: float) -> int:
        """Return how many bits from `start` take this long."""
        ahead = np.sign(self.sums[start : start + int(ticks / min(zero, one)) + 2])
        return int(np.searchsorted(np.cumsum((zero + one) / 2 + ahead * (one - zero) / 2), ticks))


def vote(readings: Sequence[Reading]) -> Reading | None:
    """Return the reading that the majority of each bit makes, or None. A bit with no majority adds to its risk."""
    copies, codes = [reading.record for reading in readings], [reading.code for reading in readings]
    rows = [list(reading.pieces) for reading in readings]
    longest = max(
        (row[-1].end - copy.data_start) / min(sum(c.zero), sum(c.one))
        for row, copy, c in zip(rows, copies, codes, strict=True)
    )
    votes = _Votes(int(_SPARE_ROOM * longest) + _MOST_OVERLAP + _SPARE_BITS)
    reached = [(0, copy.data_start) for copy in copies]
    """For each copy, the bit and the time at which its last placed fragment ended."""

    def place(index: int, force: bool) -> bool:
        fragment, (bit, time), code = rows[index][0], reached[index], codes[index]
        gap = votes.bits_in(fragment.start - time, bit, sum(code.zero), sum(code.one))
        at = 0 if bit == gap == 0 else votes.fit(fragment.bits, bit + gap, _LEAST_SLACK + gap // _SLACK_SHARE)
        if at is None and not force:
            return False
        rows[index].pop(0)
        # One that fits nowhere is left out where others cover its place, and otherwise goes by the clock.
        if at is not None or votes.length <= bit + gap + _LEAST_OVERLAP:
            at = bit + gap if at is None else at
            votes.cast(fragment.bits, at)
            reached[index] = at + len(fragment.bits), fragment.end
        return True

    while waiting := [index for index, row in enumerate(rows) if row]:
        if not any([place(index, force=False) for index in waiting]):  # noqa: C419
            place(min(waiting, key=lambda index: rows[index][0].start - copies[index].data_start), force=True)
    sums = votes.sums[: votes.length]
    return reading_of((sums > 0).astype(np.uint8), np.flatnonzero(sums == 0), readings)


def reading_of(bits: NDArray[np.uint8], doubts: NDArray[np.intp], copies: Sequence[Reading]) -> Reading | None:
    """Return the reading that these bits make, timed as the copies are, or None.
    `doubts` are bits that were guessed."""
    fullest = max(copies, key=lambda copy: len(copy.record.data))
    model, scheme, code = fullest.record, fullest.scheme, fullest.code
    opening = model.sync or tuple(model.pilot.pulse * ratio for ratio in scheme.opening)
    shape = Shape(model.pilot.pulse, opening, min(model.zero, model.one), max(model.zero, model.one))
    record = record_from(scheme, shape, code.lengths(bits))
    if record is None:
        return None
    guesses = int(np.count_nonzero(doubts < len(code.bits(record.data)))) + len(record.odd_stops)
    end = model.data_start + record.end - record.data_start
    record = replace(record, pilot=model.pilot, data_start=model.data_start, end=end, odd_stops=())
    record = scheme.repair(record, [copy.record for copy in copies]) if record.ok is False else record
    return Reading(record, risk=guesses, is_rescued=True).flawed(Kind.CUT, [end] if record.broken else [])
