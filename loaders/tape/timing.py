"""An encoding together with the lengths of its pulses."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from loaders.errors import OptionError
from loaders.tape.encodings import ENCODINGS
from loaders.tape.record import Record, cycles
from loaders.tape.signal import Bits, Code, Lengths, Pulses, Segment, Tone

_TOLERANCE = 0.2
"""How far a pulse may be from a timing's, as a fraction of it. A 0 and a 1 are usually a factor of 2 apart."""
_LEAST_PILOT = 32
"""Pulses of pilot that `decode` needs to see, of a timing that has more."""
_SPEED_TOLERANCE, _SHAPE_TOLERANCE, _ROM_BIT_RATIO = 0.125, 0.07, (1.66, 2.4)
"""The ROM's timing on a real deck: up to an eighth fast or slow, its bits in step with its pilot, and a 1 twice a 0,
as far as samples of 315 T-states can show that: at worst as 5 samples to 3."""


@dataclass(frozen=True, kw_only=True)
class Timing:
    """How a loader writes bytes: a pilot tone, sync pulses, and the bits. Lengths are of one pulse, in T-states."""

    zero: float
    one: float
    pilot: float = 0
    pilot_pulses: int = 0
    sync: tuple[float, ...] = ()
    encoding: str = "two-pulse"

    def __post_init__(self) -> None:
        if self.encoding not in ENCODINGS:
            raise OptionError(f"the encodings are {' and '.join(ENCODINGS)}, not {self.encoding!r}")
        object.__setattr__(self, "sync", tuple(self.sync))
        if not all(0 <= n < math.inf for n in (self.zero, self.one, self.pilot, self.pilot_pulses, *self.sync)):
            raise OptionError("a timing's lengths and counts are numbers from 0 up")

    @property
    def code(self) -> Code:
        return ENCODINGS[self.encoding].code(self.zero, self.one)

    def segments(self, data: bytes, unused_bits: int = 0) -> tuple[Segment, ...]:
        """Return the signal of these bytes: any pilot, any sync, and the bits."""
        pilot = [Tone(self.pilot, self.pilot_pulses)] if self.pilot_pulses else []
        sync = [Pulses(np.array(self.sync))] if self.sync else []
        return *pilot, *sync, Bits(data, self.code, unused_bits)

    def _data_start(self, is_pilot: bytes, at: int) -> int | None:
        """Return the index of the first data pulse after the next pilot, or None if there is no further pilot."""
        start = is_pilot.find(b"\1" * min(self.pilot_pulses, _LEAST_PILOT), at)
        end = is_pilot.find(b"\0", start) if start >= 0 else -1
        return None if end < 0 else end + len(self.sync)

    def decode(self, pulses: ArrayLike) -> list[bytes]:
        """Return the bytes after each pilot of this timing among these pulses, as far as the pulses go on being bits.

        With no pilot, the bits start at the first pulse. No checksum is checked, and a last part of a byte is left out.
        """
        lengths: Lengths = np.asarray(pulses, np.float64)
        short, long = sorted((2 * self.zero, 2 * self.one))
        is_pilot = (abs(lengths - self.pilot) < _TOLERANCE * self.pilot).tobytes()
        both = lengths[:-1] + lengths[1:]
        is_bit = (both > short * (1 - _TOLERANCE)) & (both < long * (1 + _TOLERANCE))
        ends = [np.append(is_bit[parity::2], False).tobytes() for parity in (0, 1)]
        found, start = [], self._data_start(is_pilot, 0) if self.pilot_pulses else 0
        while start is not None:
            end = 2 * ends[start % 2].find(b"\0", start // 2) + start % 2
            if end > start:
                bits = ENCODINGS[self.encoding].bits_of(cycles(lengths[start:end]) > (short + long) / 2)[1]
                found.append(self.code.data(bits))
            start = self._data_start(is_pilot, max(end, start)) if self.pilot_pulses else None
        return [data for data in found if data]


ROM_HEADER = Timing(pilot=2168, pilot_pulses=8063, sync=(667, 735), zero=855, one=1710)
ROM_DATA = Timing(pilot=2168, pilot_pulses=3223, sync=(667, 735), zero=855, one=1710)
"""The Spectrum ROM's timings, which TAP and TZX's block 10h imply, and which tapes of the other machines borrow."""


def rom_timing(data: bytes) -> Timing:
    """Return the ROM's timing for a block, which hangs on its first byte."""
    return ROM_HEADER if data[:1] < b"\x80" else ROM_DATA


def has_rom_timing(record: Record) -> bool:
    """Return whether a record was saved at the ROM's timing, allowing for the deck."""
    speed = record.pilot.pulse / ROM_DATA.pilot
    bits = (record.zero + record.one) / (ROM_DATA.zero + ROM_DATA.one)
    in_step = abs(speed - 1) < _SPEED_TOLERANCE and abs(bits / speed - 1) < _SHAPE_TOLERANCE
    return in_step and _ROM_BIT_RATIO[0] < record.one / record.zero < _ROM_BIT_RATIO[1]
