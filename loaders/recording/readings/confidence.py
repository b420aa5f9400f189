"""How far to trust the bits of a second reading."""

import numpy as np

from loaders.recording.edges.raw import moving_mean
from loaders.recording.readings.clock_recovery import Cycles
from loaders.recording.readings.equaliser import whole_bits

# Responses are on the matched filter's scale, on which a clean edge is about 1.7.
WEAK_BIT, _WEAK_CHANCE = 0.2, 0.05
"""A weaker bit is wrong at least this often, however slight the noise. An MP3's errors come in bursts."""
_WEAK_COUNTED_BIT = 0.33
"""Bits are counted only where cycles could not be followed, and there wrong ones have been seen as strong as 0.26."""
_LEVEL_MEAN, _SCATTER_MEAN = 65, 513
"""The signal and the noise are each measured over so many cycles."""
_LEAST_SCATTER, _MOST_ODDS = 0.01, 50
"""They keep the odds of a wrong bit finite on a clean signal."""


def _expected_errors(cycles: Cycles, weak: float) -> float:
    """How many bits are likely wrong: by how near each decision was for the noise, and by cycles that lack an edge."""
    sizes, missing = abs(cycles.soft_bits), np.count_nonzero(cycles.strengths < WEAK_BIT)
    mean = moving_mean(sizes, _LEVEL_MEAN)
    scatter = np.maximum(moving_mean(np.minimum(sizes - mean, 0) ** 2, _SCATTER_MEAN) * 2, _LEAST_SCATTER)
    chances = 1 / (1 + np.exp(np.minimum(2 * mean * sizes / scatter, _MOST_ODDS)))
    return float(np.maximum(chances, _WEAK_CHANCE * (sizes < weak)).sum() + missing)


def expected_errors(cycles: Cycles, is_counted: bool) -> float:
    """Return how many of these cycles' bits are likely wrong. `is_counted` says that the clock counted whole bits."""
    return _expected_errors(whole_bits(cycles), _WEAK_COUNTED_BIT) if is_counted else _expected_errors(cycles, WEAK_BIT)
