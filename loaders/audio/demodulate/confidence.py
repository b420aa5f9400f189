"""How far to trust the bits of a second reading."""

from collections.abc import Sequence

import numpy as np

from loaders.audio.demodulate.clock_recovery import Cycles
from loaders.audio.demodulate.equaliser import whole_bits
from loaders.audio.demodulate.flaws import moving_mean
from loaders.tape.record import Record

# Responses are on the matched filter's scale, on which a clean edge is about 1.7.
WEAK_BIT, _WEAK_CHANCE = 0.2, 0.05
"""A weaker bit is wrong at least this often, however slight the noise. An MP3's errors come in bursts."""
_WEAK_COUNTED_BIT = 0.33
"""Bits are counted only where cycles could not be followed, and there wrong ones have been seen as strong as 0.26."""
_LEVEL_MEAN, _SCATTER_MEAN = 65, 513
"""Widths in cycles: to measure the signal, and the noise."""
_LEAST_SCATTER, _MOST_ODDS = 0.01, 50
"""They keep the odds of a wrong bit finite on a clean signal."""
_AS_CLEAR, _DISPUTED_ERRORS = 2, 0.001
"""Against a reading that has at most 2 more weak bits, one with no checksum stands only with so few errors expected."""


def _expected_errors(cycles: Cycles, weak: float) -> float:
    """How many bits are likely wrong: by how near each decision was for the noise, and by cycles that lack an edge."""
    sizes, missing = abs(cycles.soft_bits), np.count_nonzero(cycles.strengths < WEAK_BIT)
    mean = moving_mean(sizes, _LEVEL_MEAN)
    scatter = np.maximum(moving_mean(np.minimum(sizes - mean, 0) ** 2, _SCATTER_MEAN) * 2, _LEAST_SCATTER)
    chances = 1 / (1 + np.exp(np.minimum(2 * mean * sizes / scatter, _MOST_ODDS)))
    return float(np.maximum(chances, _WEAK_CHANCE * (sizes < weak)).sum() + missing)


def _disputes(other: Record, record: Record) -> bool:
    """Whether another reading, about as clear, has other bytes. Its last may be of its own breaking off."""
    count = max(min(len(other.data), len(record.data)) - 1, 0)
    is_as_clear = other.scheme is record.scheme and other.weak_bits <= record.weak_bits + _AS_CLEAR
    return is_as_clear and other.data[:count] != record.data[:count]


def is_in_doubt(record: Record, cycles: Cycles, is_counted: bool, others: Sequence[Record]) -> bool:
    """Whether more of these cycles may be wrong than its check can answer for. `others` are earlier readings."""
    assert record.scheme
    risk = _expected_errors(whole_bits(cycles), _WEAK_COUNTED_BIT) if is_counted else _expected_errors(cycles, WEAK_BIT)
    is_disputed = not record.scheme.has_checksum and any(_disputes(other, record) for other in others)
    return risk > (_DISPUTED_ERRORS if is_disputed else record.scheme.tolerated_errors)
