"""Records, which are the bytes after one pilot tone, and the schemes and encodings by which they are read."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from loaders.common.file import FileType, Machine
from loaders.tape.signal import MILLISECOND, Code, Lengths

SILENCE = 5 * MILLISECOND
"""Anything longer between two edges is a gap, not a pulse: the slowest pulse of any scheme is about 1 ms."""
_GARBLED_BITS, _GARBLED_BYTES_A_BIT = 8, 100
"""Wear leaves fewer weak bits than 8, plus one for each 100 bytes. Another encoding, misread, leaves far more."""
_LEAST_VARIETY = 8
"""Different bytes. A pilot, a chord or another scheme, misread, gives a few over and over, whose XOR is often 0."""


class Pilot(NamedTuple):
    """The tone before a record. Times are in T-states."""

    start: float
    pulse: float
    pulses: int
    flaws: int = 0


class Check(IntEnum):
    """How well a scheme's blocks can be checked, from the weakest up."""

    NONE = 0
    XOR = 1
    """It holds by chance once in 256, and misses lost zeros and pairs of wrong bits."""
    CRC = 2


@dataclass(frozen=True, kw_only=True)
class Header:
    """What a header record on a tape says of the data that follows it."""

    name: str
    type: FileType
    load: int | None = None
    length: int | None = None
    block: int = 1
    """The CPC saves a file in numbered blocks, and `load` and `length` are the block's."""
    is_first: bool = True
    is_last: bool = True


@dataclass(frozen=True)
class Record:
    """The bytes after one pilot tone. Times are in T-states from the start of the tape."""

    scheme: "Scheme | None" = field(repr=False)
    """None for bytes that only the format vouches for."""
    data: bytes = field(repr=False)
    pilot: Pilot
    data_start: float
    end: float
    zero: float = 0
    """The length of a 0's pulses, and below of a 1's."""
    one: float = 0
    sync: tuple[float, ...] = ()
    spare: tuple[int, ...] = ()
    """Bits after the last whole byte."""
    broken: bool = False
    """Its framing failed while its signal went on."""
    weak_bits: int = 0
    """How many bits were far from what a 0 or a 1 should be."""
    stop_bits: float = 0
    """How many follow each byte, where bytes are framed."""
    odd_stops: tuple[float, ...] = field(default=(), compare=False, repr=False)
    """When the few bytes come that have more or fewer stop bits than the one before."""
    is_cut: bool = field(default=False, compare=False, repr=False)
    """Its signal stops a little before its last byte ends, or a little after, so more may have followed."""

    @property
    def machine(self) -> Machine | None:
        """The machine whose scheme it follows, which need not be the tape's."""
        return self.scheme.machine if self.scheme else None

    @cached_property
    def ok(self) -> bool | None:
        """Whether its own checksum or framing holds; None if it has nothing to check."""
        return self.scheme.check(self) if self.scheme else None

    @cached_property
    def header(self) -> Header | None:
        """What it says, if it is a header, sound or not."""
        return self.scheme.header(self) if self.scheme else None

    @property
    def payload(self) -> bytes:
        """Its bytes without the scheme's flag, sync byte and checksums."""
        return self.scheme.payload(self) if self.scheme else self.data

    @property
    def pilot_pulses(self) -> int:
        return self.pilot.pulses

    @property
    def start(self) -> float:
        return self.pilot.start

    @property
    def is_garbled(self) -> bool:
        """Whether too much of it fits the scheme badly. Unless its check holds, it was written in some other way."""
        return self.weak_bits > _GARBLED_BITS + len(self.data) // _GARBLED_BYTES_A_BIT


class Reader(ABC):
    """One encoding, at any timing. The class turns bits into pulses, and an instance reads one record back."""

    encoding: ClassVar[str]
    has_sync: ClassVar[bool]
    """Whether two sync pulses end the pilot. Otherwise the first bit does."""

    def __init__(self, scheme: "Scheme", pilot: Pilot, skip: int) -> None:
        self.scheme, self.pilot = scheme, pilot
        self.skip = skip
        """How many pulses, of those shown to `lock`, come before the first bit."""
        self.data = bytearray()
        self.finished = False
        self.data_start = 0.0

    @staticmethod
    @abstractmethod
    def code(zero: float, one: float) -> Code:
        """Return how bytes become pulses, given the length of a 0's pulses and of a 1's."""

    @staticmethod
    @abstractmethod
    def bits_of(long: NDArray[np.bool_]) -> tuple[int, NDArray[np.uint8]]:
        """Given which cycles are long, from anywhere in a record: how many precede a whole bit, and the bits."""

    @classmethod
    @abstractmethod
    def lock(cls, scheme: "Scheme", pilot: Pilot, pulses: Lengths) -> Self | None:
        """Return a reader, if these pulses start a record of the scheme. The first two of them broke the pilot."""

    @abstractmethod
    def read(self, pulses: Lengths, last: bool) -> int:
        """Add to `data` what is certain, and return how many pulses that used. If these are the last, finish."""

    @abstractmethod
    def record(self, end: float) -> Record:
        """Return what has been read, as a record that ends at that time."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Scheme:
    """An encoding as one machine's firmware uses it: its timing, and what it puts round the data."""

    machine: Machine
    reader: type[Reader]
    ratios: tuple[float, float]
    """A 0's and a 1's pulses, as multiples of the pilot's."""
    opening: tuple[float, float]
    """The two pulses that end the pilot, likewise."""
    pilot_range: tuple[float, float]
    """The shortest and the longest pilot pulse that could be this scheme's, in T-states."""
    check: Callable[[Record], bool | None]
    header: Callable[[Record], Header | None]
    payload: Callable[[Record], bytes]
    pilot_pulses: int | None = None
    """The usual length of a pilot, where data can pass for more of it."""
    next_pilot: bytes = b""
    """Where a pilot is made of the same cycles as data, a pattern that finds it among `s`hort, `L`ong and `-`."""
    strength: Check
    surplus: Callable[[Record, Record | None], int | None] = lambda *_: None
    """Given the record before it too: how many more bytes a record has than were announced, or None if none were."""
    repair: Callable[[Record, Sequence[Record]], Record] = lambda record, _: record
    """Improves on one reading of a record from others, where its parts have checksums of their own."""
    real_ratios: Callable[[float], tuple[float, float] | None] = lambda _: None
    """Given a pilot's pulse: `ratios` as the firmware really writes them at that speed, if they are far off."""


def cycles(pulses: Lengths) -> Lengths:
    """Return the sums of the pulses, two by two."""
    return pulses[: len(pulses) - 1 : 2] + pulses[1::2]


def is_varied(data: bytes) -> bool:
    """Return whether it has too many different bytes to be a tone or a pattern that was read as bits."""
    return len(set(data)) >= _LEAST_VARIETY
