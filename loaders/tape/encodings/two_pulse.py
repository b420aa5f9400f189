"""The scheme that the Spectrum and the CPC share: a pilot, two short pulses, and a pair of pulses for each bit."""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from loaders.tape.decoder import SILENCE, Pilot, Reader, Record, cycles
from loaders.tape.formats.tzx import blocks as tzx_blocks
from loaders.tape.formats.tzx import reader as tzx
from loaders.tape.model import Block
from loaders.tape.signal import Code, Lengths

_RUN = 48
"""So many cycles in a row that are too long for a 1 are the next pilot."""


class PairReader(Reader):
    @staticmethod
    def code(zero: float, one: float) -> Code:
        return Code((zero, zero), (one, one))

    def __init__(self, pilot: Pilot, pulses: Lengths, skip: int, zero: float, one: float) -> None:
        super().__init__(pilot, skip)
        self.sync = tuple(pulses[skip - 2 : skip].tolist())
        self.zero, self.one = zero, one  # Of whole cycles, followed as the speed drifts.
        self.spare: NDArray[np.bool_] = np.empty(0, np.bool_)
        self.totals, self.counts = np.array([zero, one]) * 1e-6, np.full(2, 1e-6)
        self.weak_bits = 0

    @classmethod
    def _levels(cls, pilot: Pilot, both: Lengths) -> tuple[float, float, float]:
        """The cycles of a 0 and a 1, and how badly these cycles fit them."""
        cycle = 2 * pilot.pulse
        zero, one = (cycle * ratio for ratio in cls.ratios)
        misfit = np.minimum(abs(both / zero - 1), abs(both / one - 1))
        if misfit[:24].max() < 0.06:
            both = both[: np.argmax(np.append(misfit, 1) > 0.2)]
        else:
            ordered = np.sort(both)
            zero, one = ordered[len(both) // 64], ordered[-1 - len(both) // 64]
            if one < 1.4 * zero:  # All its bits are alike: `_reconsider` will check this guess.
                mean = float(both.mean())
                zero, one = (mean, 2 * mean) if mean < 0.47 * cycle else (mean / 2, mean)
        ones = both > (zero + one) / 2
        zero, one = (both[~ones].sum() + zero) / ((~ones).sum() + 1), (both[ones].sum() + one) / (ones.sum() + 1)
        return float(zero), float(one), float(abs(both - np.where(ones, one, zero)).mean() / (one - zero))

    @classmethod
    def lock(cls, pilot: Pilot, pulses: Lengths) -> Self | None:
        if pulses[0] + pulses[1] > 2 * pilot.pulse:
            return None
        fits = []
        for skip in (2, 3):
            both = cycles(pulses[skip:])
            both = both[: np.argmax(np.append(both, np.inf) > min(5 * pilot.pulse, SILENCE))]
            unlike_pilot = np.count_nonzero(abs(both[:16] / (2 * pilot.pulse) - 1) > 0.1)  # Or it was only a flaw.
            if len(both) >= 8 and both.min() > 0 and unlike_pilot >= 4:
                zero, one, misfit = cls._levels(pilot, both)
                fits.append((misfit + 0.02 * (pulses[skip - 2] > 0.75 * pilot.pulse), skip, zero, one))
        if not fits:
            return None
        misfit, skip, zero, one = min(fits)
        reader = cls(pilot, pulses, skip, zero, one)
        has_a_byte = reader._end(cycles(pulses[skip:])[:8]) is None
        return reader if has_a_byte and misfit < 0.22 and 1.4 < one / zero < 3.5 else None

    def _end(self, both: Lengths) -> int | None:
        """Where these cycles stop being bits, if they do."""
        wrong = np.flatnonzero((both > 1.5 * self.one) | (both < 0.5 * self.zero))
        end = int(wrong[0]) if len(wrong) else None
        long = both[:end] > 1.06 * self.one
        at = long.tobytes().find(b"\1" * _RUN) if long.any() else -1
        return end if at < 0 else at

    def settle(self, bits: NDArray[np.bool_], ended: bool) -> tuple[int, bool]:
        """How many of these bits belong to the record for certain, and whether it ends there."""
        return (len(bits), True) if ended else (max(len(bits) - _RUN, 0) // 8 * 8, False)

    def _reconsider(self, both: Lengths) -> None:
        """While only one kind of bit has come, which kind it is was a guess. The first of the other kind settles it."""
        guess = int(self.counts[1] >= 1 if self.data else both[0] > (self.zero + self.one) / 2)
        ratios = both / (self.zero, self.one)[guess]
        others = ratios[abs(ratios - 1) > 0.25]
        factor = 2 if guess else 0.5
        if self.counts[1 - guess] < 1 and len(others) > 1 and abs(others[:2] / factor - 1).max() < 0.15:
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
        if ended and len(both) % 8 == 7 and len(odd) and 0.3 * self.zero < odd[0] < 0.65 * self.one:
            both = np.append(both, 2 * odd)  # No edge closed the last pulse, so its twin must speak for it.
        middle = (self.zero + self.one) / 2
        count, self.finished = self.settle(both > middle, ended)
        both, whole = both[:count], count // 8 * 8
        bits = both > middle
        self.data += np.packbits(bits[:whole]).tobytes()
        self.spare = bits[whole:]
        astray = abs(both - np.where(bits, self.one, self.zero))[:whole]
        self.weak_bits += int(np.count_nonzero(astray > 0.38 * (self.one - self.zero)))
        totals, counts = np.bincount(bits, both, 2), np.bincount(bits, minlength=2)
        self.totals, self.counts = self.totals + totals, self.counts + counts
        drift = (totals.sum() + 256 * middle) / (counts[0] * self.zero + counts[1] * self.one + 256 * middle)
        self.zero, self.one = self.zero * drift, self.one * drift
        return min(2 * count - (count > 0 and pulses[2 * count - 1 : 2 * count].sum() > 1.5 * self.one), len(pulses))

    def record(self, end: float) -> Record:
        zero, one = (self.totals / self.counts / 2).tolist()
        spare = tuple(map(int, self.spare))
        data = bytes(self.data)
        return Record(
            self.machine, data, self.pilot, self.data_start, end, zero, one, self.sync, spare, False, self.weak_bits
        )


def turbo_block(record: Record, pause: int) -> Block:
    """A record of this scheme as a TZX block, with the timing that it was found with."""
    return tzx.block(
        tzx_blocks.TURBO,
        pilot=round(record.pilot.pulse),
        pilot_pulses=min(record.pilot.pulses, 0xFFFF),
        sync=[round(length) for length in record.sync],
        zero=round(record.zero),
        one=round(record.one),
        used_bits=len(record.spare) or 8,
        pause=pause,
        data=record.data + np.packbits(np.array(record.spare, np.uint8)).tobytes(),
    )
