"""Where a wave changes sides."""

import numpy as np
from numpy.typing import NDArray


def schmitt_trigger(wave: NDArray[np.float32], threshold: float | NDArray[np.float32], high: bool) -> NDArray[np.intp]:
    """The samples at which a Schmitt trigger flips: it goes high above the threshold, and low below its negative."""
    sides = ((wave > threshold).view(np.int8) - (wave < -threshold).view(np.int8)).ravel()
    is_change = np.ones(len(sides), np.bool_)
    np.not_equal(sides[1:], sides[:-1], out=is_change[1:])
    changes = np.flatnonzero(is_change)
    changes = changes[sides[changes] != 0]
    reached = sides[changes]
    flips: NDArray[np.intp] = changes[reached != np.concatenate([[1 if high else -1], reached[:-1]])]
    return flips
