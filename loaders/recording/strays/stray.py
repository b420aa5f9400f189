"""A stretch of a recording that is no block, and what it seems to be."""

from enum import Enum, auto
from typing import NamedTuple


class Sort(Enum):
    PILOT = auto()
    """It is a firmware's pilot."""
    DATA = auto()
    """It is bits at a firmware's timing."""
    OTHER = auto()
    """It is orderly in some other way, as a custom loader's signal is."""
    NOISE = auto()
    """It is noise, and about as loud as the data."""
    MUSIC = auto()
    """It is music or speech, as loud."""
    GAP = auto()
    """It is silence or noise between two runs of data at one timing, with no pilot before the second."""


class Stray(NamedTuple):
    start: float
    end: float
    sort: Sort
    is_framed: bool = False
    """Whether its data has the MSX's start and stop bits, which shows whose it is."""

    @property
    def duration(self) -> float:
        return self.end - self.start
