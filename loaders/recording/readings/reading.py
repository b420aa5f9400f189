"""A record as one attempt heard it, with what was wrong with its signal."""

from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from loaders.tape.record import Record, Scheme
from loaders.tape.signal import MILLISECOND, Code

_ONE_FLAW = 30 * MILLISECOND
"""Flaws of a kind that are nearer than this are one."""


class Kind(Enum):
    GAP = auto()
    """The signal stops or is drowned, and then goes on."""
    BREAK = auto()
    """The clock or the framing steps, as at a splice."""
    CLICK = auto()
    CUT = auto()
    """The signal ends within a byte."""
    FADE = auto()
    """The wave gives a last byte whose end its pulses lack."""


class Flaw(NamedTuple):
    time: float
    kind: Kind


class Fragment(NamedTuple):
    """Bits that were heard clearly, between two flaws."""

    start: float
    end: float
    bits: NDArray[np.uint8]


class Reading(NamedTuple):
    record: Record
    flaws: tuple[Flaw, ...] = ()
    risk: float = 0
    """How many of its bits are likely wrong, going by how weak they were."""
    fragments: tuple[Fragment, ...] = ()
    """All that was heard clearly, also past where the record ends. There are none if that is just the record."""
    is_rescued: bool = False
    """The pulses as they were heard do not give it."""

    @property
    def scheme(self) -> Scheme:
        assert self.record.scheme
        return self.record.scheme

    @property
    def code(self) -> Code:
        return self.scheme.reader.code(self.record.zero, self.record.one)

    @property
    def end(self) -> float:
        """When its signal ends, past any gap that ended the record."""
        return max(self.record.end, self.fragments[-1].end) if self.fragments else self.record.end

    @property
    def pieces(self) -> tuple[Fragment, ...]:
        """Its fragments, or else the whole record as one."""
        record = self.record
        return self.fragments or (Fragment(record.data_start, record.end, self.code.bits(record.data)),)

    def times_of(self, *kinds: Kind) -> list[float]:
        """Return when its flaws of these kinds are."""
        return [time for time, kind in self.flaws if kind in kinds]

    def flawed(self, kind: Kind, times: Iterable[float]) -> "Reading":
        """Return the reading with flaws of this kind at these times too."""
        ordered = sorted([*self.times_of(kind), *times])
        apart = (time for time, last in zip(ordered, [-np.inf, *ordered], strict=False) if time > last + _ONE_FLAW)
        flaws = [*(flaw for flaw in self.flaws if flaw.kind is not kind), *(Flaw(time, kind) for time in apart)]
        return self._replace(flaws=tuple(sorted(flaws, key=lambda flaw: flaw.time)))
