"""What a recording's image will play: the readings that stand for their pulses, and all other signal as it was
heard."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from loaders.machines.table import FIRMWARE
from loaders.recording.blocks.playback import has_marked_pilot, plays_back
from loaders.recording.edges.raw import RawSignal
from loaders.recording.edges.signals import Signals
from loaders.recording.readings.reading import Reading
from loaders.recording.strays.remains import remains
from loaders.recording.strays.stray import Sort, Stray
from loaders.recording.verdict.rules import could_have_saved, is_firmware_format, is_good
from loaders.tape.record import SILENCE, Check, Record, is_varied
from loaders.tape.signal import CLOCK, Pulses
from loaders.tape.timing import ROM_DATA, Timing, has_rom_timing

_SAME_SPEED = 0.04
"""A record this much off the speed of the tape's headers has a timing of its own, however like the ROM's."""
_LONGEST_PILOT = 1.05
"""A pilot lasts no more than so many times the firmware's own. What lies further back may be another block's."""
_LONGEST_SCRAP, _SCRAP_BYTES = 0.15 * CLOCK, 16
"""Noise in a pilot passes for data for less than this time, and for fewer bytes than any header has."""
_NOISY_PILOT = 4
"""A pilot with so many flaws has noise in it. One or two are clicks."""


class Transcript(NamedTuple):
    """Its times are those of the recording."""

    as_bytes: Sequence[Reading]
    """These are played from their bytes."""
    others: Sequence[Reading]
    """These only say what is in the signals."""
    signals: Sequence[RawSignal]
    sounds: Sequence[Stray]
    """The strays that only the wave shows."""
    duration: float

    @property
    def readings(self) -> list[Reading]:
        return sorted([*self.as_bytes, *self.others], key=lambda reading: reading.record.data_start)


def timing_of(record: Record) -> Timing:
    """Return the lengths of a record's pulses, which have the deck's speed."""
    return Timing(pilot=record.pilot.pulse, zero=record.zero, one=record.one)


def _with_whole_pilot(record: Record, earliest: float, recorded: Signals) -> Record:
    """Return a firmware's record with a pilot that takes in any noise or gap in it, which could stop it loading."""
    assert record.machine
    earliest = max(earliest, record.data_start - _LONGEST_PILOT * FIRMWARE[record.machine].pilot_time(record))
    signals = recorded.between(earliest, record.start) if earliest < record.start else []
    if not signals:
        return record
    strays = remains(signals, timing_of(record))
    if sum(stray.duration for stray in strays if stray.sort is not Sort.PILOT) > _LONGEST_SCRAP:
        return record
    more = 2 * int((record.start - signals[0].start) / record.pilot.pulse / 2)
    pilot = record.pilot._replace(start=signals[0].start, pulses=record.pilot.pulses + more)
    whole = replace(record, pilot=pilot._replace(flaws=pilot.flaws + _NOISY_PILOT * (more > _SCRAP_BYTES)))
    return whole if could_have_saved(whole) else record


def _with_whole_pilots(readings: Sequence[Reading], recorded: Signals) -> list[Reading]:
    """Return the readings less the scraps that were made of noise in a good one's pilot."""
    kept: list[Reading] = []
    real: Reading | None = None
    for reading in readings:
        record = reading.record
        if is_good(reading, real.record if real else None):
            record = _with_whole_pilot(record, real.end + 4 * SILENCE if real else 0, recorded)
            while kept and kept[-1] is not real and kept[-1].record.data_start > record.start:
                kept.pop()
        kept.append(reading._replace(record=record))
        real = kept[-1] if len(record.data) >= _SCRAP_BYTES else real
    return kept


def _speed(record: Record) -> float:
    return (record.zero + record.one) / (ROM_DATA.zero + ROM_DATA.one)


def _plays_from_bytes(
    reading: Reading, recorded: Signals, neighbours: tuple[float, float], deck_speed: float | None
) -> bool:
    """Return whether a reading is played from its bytes: the pulses did not give it, or it plays back all they hold."""
    record = reading.record
    if reading.is_rescued:
        return True
    if record.broken or (reading.scheme.strength is not Check.NONE and not record.ok):
        return record.ok is False and could_have_saved(record) and plays_back(record, recorded, neighbours)
    if not could_have_saved(record):  # An XOR is the check that loaders of any timing borrow.
        return (
            reading.scheme.strength is Check.XOR and is_varied(record.data) and plays_back(record, recorded, neighbours)
        )
    if (
        deck_speed
        and not record.header
        and has_rom_timing(record)
        and abs(_speed(record) / deck_speed - 1) > _SAME_SPEED
    ):
        return False
    is_only_noisy = record.pilot.flaws >= _NOISY_PILOT and not has_marked_pilot(record, recorded)
    return (is_only_noisy and not reading.flaws) or plays_back(record, recorded, neighbours)


def _far_side(reading: Reading) -> Iterator[RawSignal]:
    """Yield clean pulses for the bits that a rescued reading heard past a gap."""
    for start, _, bits in reading.fragments:
        if start > reading.record.end and len(bits):
            yield RawSignal(start, Pulses(reading.code.lengths(bits).round().astype(np.uint16)), False, 1)


def transcript_of(readings: Sequence[Reading], recorded: Signals, duration: float) -> Transcript:
    """Return the transcript of a recording with these readings and these pulses, as yet with no sounds."""
    readings = _with_whole_pilots(readings, recorded)
    records = [reading.record for reading in readings]

    def starts_high(record: Record) -> bool:
        return all(data.high for data in recorded.between(record.data_start, record.end)[:1])

    # A header of the Spectrum's ROM shows the deck's speed, and whether it turned the signal upside down.
    headers = [r.record for r in readings if r.record.ok and r.record.header and has_rom_timing(r.record)]
    deck_speed = float(np.median(list(map(_speed, headers)))) if headers else None
    is_inverted = bool(headers) and not starts_high(headers[0])
    ends, starts = [-np.inf, *(record.end for record in records)], [*(record.start for record in records[1:]), np.inf]
    as_bytes, others = list[Reading](), list[Reading]()
    for reading, neighbours in zip(readings, zip(ends, starts, strict=False), strict=False):
        record = reading.record
        if not _plays_from_bytes(reading, recorded, neighbours, deck_speed):
            others.append(reading)
            continue
        if not could_have_saved(record) and record.pilot.pulses % 2 != starts_high(record) ^ is_inverted:
            # With one more pulse of pilot, its data plays the same way up as it was heard.
            record = replace(record, pilot=record.pilot._replace(pulses=record.pilot.pulses + 1))
        as_bytes.append(reading._replace(record=record))
    covered = [replace(item.record, end=item.end) if item.is_rescued else item.record for item in as_bytes]
    signals = [signal._replace(high=signal.high ^ is_inverted) for signal in recorded.outside(covered)]
    signals += (signal for item in as_bytes if item.is_rescued for signal in _far_side(item))
    return Transcript(as_bytes, others, sorted(signals, key=lambda signal: signal.start), (), duration)


def strays_of(transcript: Transcript, usual: Sequence[Timing]) -> list[Stray]:
    """Return what is left of blocks outside every reading. With no firmware's record, the `usual` timings are tried."""
    readings = transcript.readings
    covered = [replace(reading.record, end=reading.end) for reading in readings]
    signals = Signals(transcript.signals).outside(covered)
    models = [reading.record for reading in readings if is_firmware_format(reading.record)]
    if not models:
        found = (list(remains(signals, timing)) for timing in usual)
        return max(found, key=lambda strays: sum(stray.duration for stray in strays if stray.sort is not Sort.OTHER))
    starts = [record.start for record in models]
    return [
        stray
        for signal in signals
        for stray in remains([signal], timing_of(models[min(bisect_left(starts, signal.start), len(models) - 1)]))
    ]
