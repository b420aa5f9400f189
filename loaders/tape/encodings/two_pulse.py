"""Two equal pulses for each bit, short for a 0 and long for a 1, after a pilot and two sync pulses.

The Spectrum and the CPC use it, and so do most custom loaders on any machine.
"""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from loaders.tape.record import SILENCE, Pilot, Reader, Record, Scheme, cycles
from loaders.tape.signal import Code, Lengths

# Tolerances are fractions of the length in question.
_RUN, _OVER_ONE = 48, 1.06
"""So many cycles in a row, each this much longer than a 1, are the next pilot."""
_USUAL_CYCLES, _USUAL_TOLERANCE, _USUAL_LIMIT = 24, 0.06, 0.2
"""If the first 3 bytes are this near the scheme's own timing, that is taken, as far as cycles stay within the limit."""
_OUTLIERS = 64
"""One cycle in so many is ignored at each extreme, when a custom timing is measured."""
_BIT_RATIO = 1.4, 3.5
"""A 1 over a 0. Nearer than this they are the same bit with jitter, and no loader puts them further apart."""
_LONGEST_LONE_ZERO = 0.47
"""Of the pilot's cycle. The ROM's 0 is 0.39, and a turbo loader's 1 is over a half."""
_LONGEST_BIT_PULSES = 5
"""A cycle of more pilot pulses than this is no bit."""
_UNLIKE_PILOT, _UNLIKE_PILOT_CYCLES = 0.1, 4
"""Of the first 16 cycles, 4 must be this far from the pilot's, or the break was only a flaw in it."""
_LONGEST_SYNC, _LONG_SYNC_PENALTY = 0.75, 0.02
"""Of the pilot's pulse. A pairing whose first sync pulse is longer loses a tie."""
_WORST_FIT = 0.22
"""The mean error of the first cycles, as a share of the step from a 0 to a 1. Noise gives about a quarter."""
_BIT_LIMITS = 0.5, 1.5
"""A cycle under half a 0, or over one and a half 1s, ends the data."""
_OTHER_BIT, _OTHER_BIT_TOLERANCE = 0.25, 0.15
"""A cycle this far from the only kind seen is another kind, if it is this near to half or double."""
_HALF_BIT_LIMITS = 0.3, 0.65
"""Of a 0's cycle and of a 1's: what a lone pulse may be, to count as the first half of a bit."""
_WEAK_BIT = 0.38
"""Of the step from a 0 to a 1. The decision falls at a half."""
_INERTIA = 256
"""The weight of the timing so far, in cycles, against new ones."""
_PRIOR = 1e-6
"""The weight of the first guess in the mean lengths, which only keeps them defined."""


class TwoPulseReader(Reader):
    encoding = "two-pulse"
    has_sync = True

    @staticmethod
    def code(zero: float, one: float) -> Code:
        return Code((zero, zero), (one, one))

    @staticmethod
    def bits_of(long: NDArray[np.bool_]) -> tuple[int, NDArray[np.uint8]]:
        return 0, long.astype(np.uint8)

    def __init__(self, scheme: Scheme, pilot: Pilot, pulses: Lengths, skip: int, zero: float, one: float) -> None:
        super().__init__(scheme, pilot, skip)
        self.sync = tuple(pulses[skip - 2 : skip].tolist())
        self.zero, self.one = zero, one  # Of whole cycles, followed as the speed drifts.
        self.spare: NDArray[np.bool_] = np.empty(0, np.bool_)
        self.totals, self.counts = np.array([zero, one]) * _PRIOR, np.full(2, _PRIOR)
        self.weak_bits = 0

    @staticmethod
    def _bit_lengths(scheme: Scheme, pilot: Pilot, both: Lengths) -> tuple[float, float, float]:
        """Return the cycles of a 0 and a 1, and how badly these cycles fit them."""
        cycle = 2 * pilot.pulse
        zero, one = (cycle * ratio for ratio in scheme.ratios)
        misfit = np.minimum(abs(both / zero - 1), abs(both / one - 1))
        if misfit[:_USUAL_CYCLES].max() < _USUAL_TOLERANCE:
            both = both[: np.argmax(np.append(misfit, 1) > _USUAL_LIMIT)]
        else:
            ordered = np.sort(both)
            zero, one = ordered[len(both) // _OUTLIERS], ordered[-1 - len(both) // _OUTLIERS]
            if one < _BIT_RATIO[0] * zero:  # All its bits are alike: `_reconsider` will check this guess.
                mean = float(both.mean())
                zero, one = (mean, 2 * mean) if mean < _LONGEST_LONE_ZERO * cycle else (mean / 2, mean)
        ones = both > (zero + one) / 2
        zero, one = (both[~ones].sum() + zero) / ((~ones).sum() + 1), (both[ones].sum() + one) / (ones.sum() + 1)
        return float(zero), float(one), float(abs(both - np.where(ones, one, zero)).mean() / (one - zero))

    @classmethod
    def lock(cls, scheme: Scheme, pilot: Pilot, pulses: Lengths) -> Self | None:
        if pulses[0] + pulses[1] > 2 * pilot.pulse:
            return None
        fits = []
        for skip in (2, 3):
            both = cycles(pulses[skip:])
            both = both[: np.argmax(np.append(both, np.inf) > min(_LONGEST_BIT_PULSES * pilot.pulse, SILENCE))]
            unlike_pilot = np.count_nonzero(abs(both[:16] / (2 * pilot.pulse) - 1) > _UNLIKE_PILOT)
            if len(both) >= 8 and both.min() > 0 and unlike_pilot >= _UNLIKE_PILOT_CYCLES:
                zero, one, misfit = cls._bit_lengths(scheme, pilot, both)
                fits.append(
                    (misfit + _LONG_SYNC_PENALTY * (pulses[skip - 2] > _LONGEST_SYNC * pilot.pulse), skip, zero, one)
                )
        if not fits:
            return None
        misfit, skip, zero, one = min(fits)
        reader = cls(scheme, pilot, pulses, skip, zero, one)
        has_a_byte = reader._end(cycles(pulses[skip:])[:8]) is None
        return reader if has_a_byte and misfit < _WORST_FIT and _BIT_RATIO[0] < one / zero < _BIT_RATIO[1] else None

    def _end(self, both: Lengths) -> int | None:
        """Return the index of the first of these cycles that is no bit, or None."""
        wrong = np.flatnonzero((both > _BIT_LIMITS[1] * self.one) | (both < _BIT_LIMITS[0] * self.zero))
        end = int(wrong[0]) if len(wrong) else None
        long = both[:end] > _OVER_ONE * self.one
        at = long.tobytes().find(b"\1" * _RUN) if long.any() else -1
        return end if at < 0 else at

    def certain_bits(self, bits: NDArray[np.bool_], ended: bool) -> tuple[int, bool]:
        """Return how many of these bits belong to the record for certain, and whether it ends there."""
        return (len(bits), True) if ended else (max(len(bits) - _RUN, 0) // 8 * 8, False)

    def _reconsider(self, both: Lengths) -> None:
        """While only one kind of bit has come, which kind it is was a guess. The first of the other kind settles it."""
        guess = int(self.counts[1] >= 1 if self.data else both[0] > (self.zero + self.one) / 2)
        ratios = both / (self.zero, self.one)[guess]
        others = ratios[abs(ratios - 1) > _OTHER_BIT]
        factor = 2 if guess else 0.5
        if self.counts[1 - guess] < 1 and len(others) > 1 and abs(others[:2] / factor - 1).max() < _OTHER_BIT_TOLERANCE:
            self.zero, self.one = self.zero * factor, self.one * factor
            self.data[:] = bytes([0xFF * (1 - guess)]) * len(self.data)
            self.totals, self.counts = self.totals[::-1], self.counts[::-1]

    def read(self, pulses: Lengths, last: bool) -> int:
        both = cycles(pulses)
        if len(both) and self.counts.min() < 1:
            self._reconsider(both)
        end = self._end(both)
        ended = last or end is not None
        both = both[:end]
        odd = pulses[2 * len(both) : 2 * len(both) + 1]
        if (
            ended
            and len(both) % 8 == 7
            and len(odd)
            and _HALF_BIT_LIMITS[0] * self.zero < odd[0] < _HALF_BIT_LIMITS[1] * self.one
        ):
            both = np.append(both, 2 * odd)  # No edge closed the last pulse, so its twin must speak for it.
        middle = (self.zero + self.one) / 2
        count, self.finished = self.certain_bits(both > middle, ended)
        both, whole = both[:count], count // 8 * 8
        bits = both > middle
        self.data += np.packbits(bits[:whole]).tobytes()
        self.spare = bits[whole:]
        errors = abs(both - np.where(bits, self.one, self.zero))[:whole]
        self.weak_bits += int(np.count_nonzero(errors > _WEAK_BIT * (self.one - self.zero)))
        totals, counts = np.bincount(bits, both, 2), np.bincount(bits, minlength=2)
        self.totals, self.counts = self.totals + totals, self.counts + counts
        drift = (totals.sum() + _INERTIA * middle) / (counts[0] * self.zero + counts[1] * self.one + _INERTIA * middle)
        self.zero, self.one = self.zero * drift, self.one * drift
        return min(
            2 * count - (count > 0 and pulses[2 * count - 1 : 2 * count].sum() > _BIT_LIMITS[1] * self.one), len(pulses)
        )

    def record(self, end: float) -> Record:
        zero, one = (self.totals / self.counts / 2).tolist()
        spare = tuple(map(int, self.spare))
        data = bytes(self.data)
        return Record(
            self.scheme, data, self.pilot, self.data_start, end, zero, one, self.sync, spare, False, self.weak_bits
        )
