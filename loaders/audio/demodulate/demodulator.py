"""A whole recording to records and raw signal: a first pass through all of it, and a second where needed."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import filterfalse

import numpy as np

from loaders.audio.demodulate.calibration import Calibration, calibrate
from loaders.audio.demodulate.edge_detector import BLOCK, EdgeDetector
from loaders.audio.demodulate.noise_gate import CHUNK, LEAST_PULSES, WINDOW, NoiseGate, RawSignal
from loaders.audio.demodulate.pilot_tones import PilotTone, ToneFinder
from loaders.audio.demodulate.second_pass import read_again
from loaders.audio.source import Progress, Source
from loaders.tape.decoder import RecordDecoder
from loaders.tape.record import Pilot, Record, Scheme
from loaders.tape.signal import CLOCK, Pulses

_NEAR = 0.15 * CLOCK
"""How far the two passes may differ on where something is: about three of the tone finder's steps."""
_FLUSH_SECONDS = 0.02
"""Read past the end, to get the last samples through the edge detector."""
_LIKE_PILOT, _SAME_TONE = 0.2, 0.1
"""Fractions of a pilot's pulse: for ragged pulses beside it, and for a tone found by its spectrum."""
_LONGEST_SCRAP = 32
"""Pulses. Fewer, beside a record, are the ragged end of it."""
_LONGEST_DROP_OUT = 5 * _NEAR
"""If signal comes back this soon after a record, the record may have been cut short."""
_SURE_TONE = 0.6 * CLOCK
"""A shorter tone that leads to nothing good is more likely a run of equal bits in some custom loader's data."""


def _first_pass(
    source: Source, calibration: Calibration, schemes: Sequence[Scheme], progress: Progress
) -> tuple[list[Record], list[RawSignal], list[PilotTone]]:
    detector, finder = EdgeDetector(source.rate, calibration.smoothing), ToneFinder(source.rate)
    decoder, gate, records, unknown = (
        RecordDecoder(schemes),
        NoiseGate(source, calibration),
        list[Record](),
        list[RawSignal](),
    )
    start, last = 0, False
    while not last:
        samples = source.read(start, start + CHUNK)
        wave = samples[:, 0] if source.channels == 1 else samples @ calibration.mixes[0]
        start += CHUNK
        last = start >= source.frames + round(source.rate * _FLUSH_SECONDS)
        finder.feed(wave)
        pulses = detector.feed(wave)
        gate.add_levels(detector.levels[: max(source.frames // BLOCK - gate.filled, 0)])
        for item in decoder.feed(np.append(pulses, [CLOCK] * last), last):
            if isinstance(item, Record):
                records.append(item)
            else:
                unknown += gate.signal_in(item)
        progress(min(start, source.frames) / source.rate, source.frames / source.rate)
    return records, unknown, finder.tones()


def _as_pulses(source: Source, calibration: Calibration, record: Record) -> RawSignal:
    """The pulses themselves, of what the first pass took for a record."""
    unit, detector = CLOCK / source.rate, EdgeDetector(source.rate, calibration.smoothing)
    first, last = int(record.start / unit) - BLOCK, int(record.end / unit) + BLOCK
    waves = (
        source.read(at, at + CHUNK) @ calibration.mixes[0]
        for at in range(first, last + round(source.rate * _FLUSH_SECONDS), CHUNK)
    )
    edges = first + np.rint(np.cumsum(np.concatenate([detector.feed(wave) for wave in waves])) / unit)
    edges = edges[(edges >= record.start / unit - 2) & (edges <= record.end / unit + 2)]
    return RawSignal(float(edges.min(initial=last)) * unit, Pulses(np.diff(edges).astype(np.uint32), unit))


def _outside(unknown: Sequence[RawSignal], records: Sequence[Record]) -> Iterator[RawSignal]:
    """What is left of the raw signal, once the records have taken what lies within them."""
    ends = [record.end for record in records]
    for item in unknown:
        runs = item.pulses.runs
        starts = item.start + (np.cumsum(runs, dtype=np.float64) - runs) * item.pulses.unit
        free = np.ones(len(runs), np.bool_)
        for record in records[bisect_left(ends, item.start - _NEAR) :]:
            if record.start - _NEAR > item.end:
                break
            free &= (starts < record.start) | (starts > record.end)
            # A worn pilot starts raggedly, and a worn record ends so.
            beside = item.start > record.start - _NEAR and item.end < record.end + _NEAR / 4
            like_pilot = abs(float(np.median(runs)) * item.pulses.unit / record.pilot.pulse - 1) < _LIKE_PILOT
            if beside and (record.fragments or like_pilot or len(runs) < _LONGEST_SCRAP):
                free[:] = False
        for first, last in np.flatnonzero(np.diff(free, prepend=False, append=False)).reshape(-1, 2):
            if last - first >= LEAST_PULSES:
                yield RawSignal(float(starts[first]), Pulses(runs[first:last], item.pulses.unit))


def _with_whole_pilot(record: Record, tones: Sequence[PilotTone], earliest: float) -> Record:
    """The record, with its pilot starting where the tone does. Noise can hide that from the first pass."""
    pulse = record.pilot.pulse
    same = (
        tone
        for tone in tones
        if abs(tone.pulse / pulse - 1) < _SAME_TONE and tone.start < record.start - _NEAR / 3 < tone.end + _NEAR
    )
    start = max(next((tone.start for tone in same), record.start), earliest)
    if start >= record.start:
        return record
    return replace(record, pilot=Pilot(start, pulse, round((record.data_start - start) / pulse)))


class _Judge:
    """Which readings to trust."""

    def __init__(self, unknown: Sequence[RawSignal]) -> None:
        self.signal_starts = [item.start for item in unknown if item.pulses.count >= WINDOW]

    def is_good(self, record: Record) -> bool:
        """Whether its check holds, or its scheme has none and nothing speaks against it."""
        verdict = record.ok
        return bool(record.scheme and not record.scheme.has_checksum) if verdict is None else verdict

    def is_sure(self, record: Record) -> bool:
        """Whether it needs no second pass. One that a drop-out cut short can look good, but its signal goes on."""
        after = bisect_left(self.signal_starts, record.end - _NEAR)
        goes_on = after < len(self.signal_starts) and self.signal_starts[after] < record.end + _LONGEST_DROP_OUT
        is_clear = record.ok is not False and not (record.weak_bits or goes_on)
        return is_clear or (self.is_good(record) and bool(record.scheme and record.scheme.has_strong_check))

    def is_foreign(self, record: Record) -> bool:
        """Whether it only starts like a record, so that writing it anew from its bits would spoil it."""
        has_a_check = replace(record, broken=False).ok is not None
        is_plain = bool(record.scheme and not record.scheme.has_checksum) and record.broken
        return record.is_garbled and not has_a_check and not is_plain

    def better(self, first: Record | None, second: Record | None) -> Record | None:
        """The reading to keep. A custom loader's block has no check for a second to pass, so a clear first stands."""
        if first is None or second is None:
            return first or second
        if self.is_good(second):
            return second
        if self.is_good(first) and second.signal_end < first.end + _NEAR / 3:
            agreed = second.data == first.data and (first.ok or not first.weak_bits)
            return first if agreed or (first.ok and not first.weak_bits) else second
        is_custom = first.ok is None and (second.machine is not first.machine or len(second.fragments) < 2)
        return first if is_custom and not first.weak_bits else second


def demodulate(source: Source, schemes: Sequence[Scheme], progress: Progress) -> tuple[list[Record], list[RawSignal]]:
    """The recording's records, and the signal that is part of none."""
    calibration = calibrate(source)
    first_pass, unknown, tones = _first_pass(source, calibration, schemes, progress)
    ends = [0, *(record.end for record in first_pass)]
    first_pass = [_with_whole_pilot(record, tones, end) for record, end in zip(first_pass, ends, strict=False)]
    judge = _Judge(unknown)
    records, unsure = list(filter(judge.is_sure, first_pass)), list(filterfalse(judge.is_sure, first_pass))
    # The first pass knows to the pulse where a pilot ends, and it also finds those too short to show as a tone.
    leads: list[tuple[PilotTone, Record | None]] = [
        (PilotTone(r.start, r.data_start, r.pilot.pulse), r) for r in unsure
    ]
    leads += [(tone, None) for tone in tones if not any(abs(tone.end - r.data_start) < _NEAR for r in unsure)]
    foreign: list[Record] = []
    for tone, first in sorted(leads, key=lambda lead: lead[0].end):
        progress(tone.end / CLOCK, source.frames / source.rate)
        if any(record.start < tone.end - _NEAR / 2 < record.signal_end for record in records + foreign):
            continue
        alike = (other.start for other in tones if abs(other.pulse / tone.pulse - 1) < _SAME_TONE)
        limit = next((start for start in alike if start > tone.end + _NEAR / 2), np.inf)
        tone = tone._replace(start=max([tone.start, *(record.end for record in records if record.end < tone.end)]))
        chosen = judge.better(first, read_again(source, calibration.mixes, tone, limit, schemes, first, judge.is_good))
        if chosen and any(map(judge.is_foreign, [chosen, first] if first and not judge.is_good(chosen) else [chosen])):
            foreign += [first] if first else []
        elif chosen and (first or judge.is_good(chosen) or tone.end - tone.start > _SURE_TONE):
            records = [record for record in records if not chosen.start < record.data_start < chosen.signal_end]
            records.append(chosen)
    records.sort(key=lambda record: record.data_start)
    unknown += (_as_pulses(source, calibration, record) for record in foreign)
    return records, list(_outside(unknown, records))
