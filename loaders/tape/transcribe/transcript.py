"""A whole recording: the records that stand for their pulses, and the rest of its signal, transcribed."""

from bisect import insort
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from loaders.tape.record import Record, is_varied
from loaders.tape.signal import CLOCK
from loaders.tape.timing import ROM_DATA, has_rom_timing
from loaders.tape.transcribe.heard import Heard
from loaders.tape.transcribe.part import RawSignal
from loaders.tape.transcribe.parts import Stretch, stretches
from loaders.tape.transcribe.playback import has_marked_pilot, plays_back

_SAME_SPEED = 0.04
"""A record this much off the speed of the tape's headers has a timing of its own, however like the ROM's."""
_FLAWLESS, _NOISE = 0.9995, 0.5
"""The share of some pulses that data and tones describe: with no click among them, and with more noise than signal."""
_NOISY_PILOT = 4
"""Flaws. One or two are clicks."""
_WHOLE = CLOCK / 20
"""A reading that ends this near the end of its signal is whole."""


class Masked(NamedTuple):
    """A time in which a block could have gone unheard, under a sound that is no tape signal."""

    start: float
    end: float
    is_noise: bool
    """Music and speech are not: they are on a tape by design more often than by accident."""


def is_vouched_for(record: Record) -> bool:
    """Whether its check holds, or its scheme has none and nothing speaks against it."""
    verdict, scheme = record.ok, record.scheme
    if scheme is None or (record.is_garbled and not scheme.has_strong_check):  # One misreading in 256 passes an XOR.
        return False
    return not scheme.has_checksum if verdict is None else verdict


def _speed(record: Record) -> float:
    return (record.zero + record.one) / (ROM_DATA.zero + ROM_DATA.one)


def _is_within(other: Record, record: Record) -> bool:
    """Whether the other's data starts in the record, or its pilot is only a run of a sound record's equal bits."""
    is_misread = record.data_start < (other.start + other.data_start) / 2 < record.end and record.ok and not other.ok
    return bool(is_misread) or record.start < other.data_start < record.signal_end


class Transcript:
    def __init__(self, heard: Heard, is_firmware_own: Callable[[Record], bool]) -> None:
        """`is_firmware_own` says whether a record is just as a machine's firmware writes them."""
        self.heard, self._is_firmware_own = heard, is_firmware_own
        self.standing: list[Record] = []
        """The records that are played from their bytes, in order."""
        self.described: list[Record] = []
        """Those that only say what is in the stretches, which play as they were heard."""
        self.masked: list[Masked] = []
        self.is_inverted = False
        """Whether the deck turned the signal upside down, going by a ROM block, whose levels are known."""
        self._done: dict[tuple[float, int], list[Stretch]] = {}

    def _may_stand(self, record: Record, deck_speed: float | None) -> bool:
        if not is_vouched_for(record) or not record.scheme:
            return False
        if not self._is_firmware_own(record):  # A simple checksum is the one that loaders of any timing borrow.
            return record.scheme.has_checksum and not record.scheme.has_strong_check and is_varied(record.data)
        is_timed = deck_speed and not record.header and has_rom_timing(record)
        return not (deck_speed and is_timed and abs(_speed(record) / deck_speed - 1) > _SAME_SPEED)

    def _is_only_noisy(self, record: Record) -> bool:
        """Whether it is the firmware's own and its check holds, and noise rather than a loader breaks its pilot."""
        is_noisy = record.ok and record.pilot.flaws >= _NOISY_PILOT and self._is_firmware_own(record)
        return bool(is_noisy) and not has_marked_pilot(record, self.heard)

    def _starts_high(self, record: Record) -> bool:
        return all(data.high for data in self.heard.between(record.data_start, record.end)[:1])

    def _levelled(self, record: Record) -> Record:
        """With one more pulse of pilot, if its data would otherwise play upside down."""
        if self._is_firmware_own(record) or record.pilot.pulses % 2 == self._starts_high(record) ^ self.is_inverted:
            return record
        return replace(record, pilot=record.pilot._replace(pulses=record.pilot.pulses + 1))

    def add_clear(self, records: Sequence[Record]) -> None:
        """Take records that were heard clearly, in order. Each stands if it is sound and plays back what was heard."""
        headers = [record for record in records if record.ok and record.header and has_rom_timing(record)]
        deck_speed = sorted(map(_speed, headers))[len(headers) // 2] if headers else None
        if headers and not self._done:
            self.is_inverted = not self._starts_high(headers[0])
        ends, starts = [-np.inf, *(r.end for r in records)], [*(r.start for r in records[1:]), np.inf]
        for record, neighbours in zip(records, zip(ends, starts, strict=False), strict=False):
            if self._may_stand(record, deck_speed) and (
                self._is_only_noisy(record) or plays_back(record, self.heard, neighbours)
            ):
                insort(self.standing, self._levelled(record), key=lambda record: record.data_start)
            else:
                self.described.append(record)

    def add_rescued(self, record: Record, clarity: float) -> None:
        """Take a record that the pulses did not give, in place of any within it. `clarity` is theirs, from 0 to 1.

        It stands if its check holds. Where the pulses were clear all the same, they are more likely another scheme's,
        so it must also be the firmware's own. Where they were mostly noise, it stands with its failing checksum too.
        """
        for records in (self.standing, self.described):
            records[:] = [other for other in records if not _is_within(other, record)]
        is_sound = is_vouched_for(record) or (record.ok is None and bool(record.fragments) and not record.weak_bits)
        is_unlikely = clarity > _FLAWLESS or not is_varied(record.data)
        if is_unlikely and not (is_vouched_for(record) and self._is_firmware_own(record)):
            is_sound = False
        if clarity < _NOISE and record.signal_end - record.end < _WHOLE and self._is_firmware_own(record):
            is_sound |= replace(record, broken=False).ok is False
        heard = sum(signal.pulses.duration for signal in self.heard.between(record.data_start, record.end))
        is_all_there_is = heard < _NOISE * (record.end - record.data_start)  # The gate took its pulses for hiss.
        has_a_verdict = is_sound or is_vouched_for(record) or record.ok is not None
        is_plain = is_sound and (clarity < _NOISE or not has_marked_pilot(record, self.heard))
        stands = (is_all_there_is and has_a_verdict) or is_plain
        records = self.standing if stands else self.described
        insort(records, record, key=lambda record: record.data_start)

    @property
    def records(self) -> list[Record]:
        return sorted([*self.standing, *self.described], key=lambda record: record.data_start)

    def _transcribed(self, signals: Iterable[RawSignal]) -> list[Stretch]:
        found = []
        for signal in signals:
            key = signal.start, signal.pulses.count
            if key not in self._done:
                self._done[key] = stretches(signal._replace(high=signal.high ^ self.is_inverted))
            found += self._done[key]
        return found

    def stretches(self) -> list[Stretch]:
        """All the signal that no record stands for."""
        return self._transcribed(self.heard.outside(self.standing))
