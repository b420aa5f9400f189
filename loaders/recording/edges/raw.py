"""Pulses as they were heard, and the arithmetic that every step does on them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from loaders.tape.signal import Lengths, Pulses


class RawSignal(NamedTuple):
    """Pulses that follow one another with no gap. They are in whole T-states."""

    start: float
    pulses: Pulses
    high: bool
    """The level of the first, as it was heard."""
    sample: float
    """The T-states in one sample of the recording, which is how far an edge may be off."""

    @property
    def end(self) -> float:
        return self.start + self.pulses.duration

    def starts(self) -> NDArray[np.float64]:
        """Return when each pulse begins, and last when the final one ends."""
        whole = np.concatenate([[0], self.pulses.runs], dtype=np.int64)  # Integers add up three times as fast.
        return np.cumsum(whole, out=whole) + np.float64(self.start)

    def between(self, first: int, last: int, start: float) -> "RawSignal":
        """Return the pulses from one index up to another. `start` is when the first of them begins."""
        return RawSignal(start, Pulses(self.pulses.runs[first:last]), self.high ^ bool(first % 2), self.sample)


def runs_of(mask: NDArray[np.bool_], least: int = 1) -> list[list[int]]:
    """Return the first index, and the one after the last, of each run of at least so many True."""
    bounds = np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)
    found: list[list[int]] = bounds[bounds[:, 1] - bounds[:, 0] >= least].tolist()
    return found


def moving_mean(values: Lengths, width: int) -> Lengths:
    """Return the mean of each value and its neighbours, as far as there are any."""
    half, count = width // 2, len(values)
    sums = np.pad(np.cumsum(np.append(0, values)), half, "edge")
    counts = np.pad(np.arange(count + 1), half, "edge")
    means: Lengths = (sums[2 * half + 1 :] - sums[:count]) / (counts[2 * half + 1 :] - counts[:count])
    return means
