"""A whole recording to records and raw signal: a first pass through all of it, and a second where needed."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import filterfalse
from typing import NamedTuple

import numpy as np

from loaders.audio.demodulate.calibration import calibrate
from loaders.audio.demodulate.first_pass import read_through
from loaders.audio.demodulate.flaws import with_flaws_of_pulses
from loaders.audio.demodulate.mending import mend
from loaders.audio.demodulate.noise_gate import WINDOW
from loaders.audio.demodulate.pilot_tones import PilotTone
from loaders.audio.demodulate.second_pass import read_again
from loaders.audio.demodulate.steadying import steadied
from loaders.audio.source import Progress, Source
from loaders.tape.record import SILENCE, Pilot, Record, Scheme, is_varied
from loaders.tape.signal import CLOCK
from loaders.tape.transcribe.damage import Clarity
from loaders.tape.transcribe.heard import Heard
from loaders.tape.transcribe.transcript import Transcript, is_vouched_for

_NEAR = 0.15 * CLOCK
"""How far the two passes may differ on where something is: about three of the tone finder's steps."""
_SAME_TONE = 0.1
"""A fraction of a pilot's pulse, for a tone found by its spectrum."""
_LONGEST_DROP_OUT = 5 * _NEAR
"""If signal comes back this soon after a record, the record may have been cut short."""
_SURE_TONE = 0.6 * CLOCK
"""A shorter tone that leads to nothing good is more likely a run of equal bits in some custom loader's data."""
_MOST_FAILURES, _MOST_CLEAR_FAILURES = 5, 2
"""Tones that may lead to nothing, the longest first, before the rest are left as they were heard; and those among them
whose signal was clear. Each success earns one more. Music is full of tones, and each costs a tenth of a second."""
_BYTE = 0.02 * CLOCK
"""What the stop bits of a byte, and the signal's coming back, may take."""
_STUB = 256
"""Bytes. A shorter record has not reached its first CRC, so it was misread rather than written without one."""
_CLEAR = 0.95
"""The share of a record's signal that data and tones must describe, for it not to count as noisy."""


def _with_whole_pilot(record: Record, tones: Sequence[PilotTone], earliest: float) -> Record:
    """The record, with its pilot starting where the tone does. Noise can hide that from the first pass."""
    pulse = record.pilot.pulse
    same = (
        tone
        for tone in tones
        if abs(tone.pulse / pulse - 1) < _SAME_TONE and tone.start < record.start - _NEAR / 3 < tone.end + _NEAR
    )
    start = max(next((tone.start for tone in same), record.start), earliest)
    if start >= record.start or record.start < earliest + _NEAR:  # The tone may be the last record's closing 1s.
        return record
    return replace(record, pilot=Pilot(start, pulse, round((record.data_start - start) / pulse)))


def _is_flawed(record: Record) -> bool:
    return bool(record.breaks or record.clicks)


def _opens_in_a_gap(record: Record, heard: Heard) -> bool:
    """Whether its pilot and its data were both heard, but not the moment between, in which a byte may be lost."""
    start = record.data_start
    is_heard = heard.unbroken(start, start + _NEAR) and heard.between(record.start, start - _NEAR)
    lead = heard.unbroken(start - _BYTE, start)
    return bool(is_heard) and (
        lead is None or lead.pulses.duration < _BYTE - SILENCE or lead.pulses.runs.max() > SILENCE
    )


class _Judge:
    """Which readings to trust."""

    def __init__(self, heard: Heard, records: Sequence[Record]) -> None:
        self.signal_starts = [item.start for item in heard.outside(records) if item.pulses.count >= WINDOW]

    def is_sure(self, record: Record) -> bool:
        """Whether it needs no second pass. One that a drop-out cut short can look good, but its signal goes on."""
        after = bisect_left(self.signal_starts, record.end - _NEAR)
        goes_on = after < len(self.signal_starts) and self.signal_starts[after] < record.end + _LONGEST_DROP_OUT
        is_clear = record.ok is not False and not (
            record.weak_bits or goes_on or (is_vouched_for(record) and _is_flawed(record))
        )
        return is_clear or (is_vouched_for(record) and bool(record.scheme and record.scheme.has_strong_check))

    def is_foreign(self, record: Record) -> bool:
        """Whether it only starts like a record, so that writing it anew from its bits would spoil it."""
        has_a_check = replace(record, broken=False).ok is not None
        is_plain = bool(record.scheme and not record.scheme.has_checksum) and record.broken
        return record.is_garbled and not has_a_check and not is_plain

    def better(self, first: Record | None, second: Record | None) -> Record | None:
        """The reading to keep. A custom loader's block has no check for a second to pass, so a clear first stands."""
        if first is None or second is None:
            return first or second
        is_whole = (
            is_vouched_for(first)
            and not (first.weak_bits or _is_flawed(first))
            and second.signal_end < first.end + _NEAR / 3
        )
        if is_whole and first.ok and _is_flawed(second):
            return first
        if is_vouched_for(second):
            return second
        if is_vouched_for(first) and second.signal_end < first.end + _NEAR / 3:
            agreed = second.data == first.data and (first.ok or not first.weak_bits)
            return first if agreed or (first.ok and not first.weak_bits) else second
        is_custom = first.ok is None and (second.machine is not first.machine or len(second.fragments) < 2)
        return first if is_custom and not first.weak_bits else second


class _Lead(NamedTuple):
    """A pilot whose record the first pass missed, or was unsure of."""

    tone: PilotTone
    first: Record | None


def _leads(unsure: Sequence[Record], tones: Sequence[PilotTone], known: Sequence[Record]) -> list[_Lead]:
    """The likeliest first. The first pass knows just where a pilot ends, and finds those too short for a tone."""
    starts, unsure_starts = [record.start for record in known], [record.data_start for record in unsure]
    leads = [_Lead(PilotTone(record.start, record.data_start, record.pilot.pulse), record) for record in unsure]
    lengths: dict[PilotTone, float] = {}
    for tone, earlier in zip(tones, [None, *tones], strict=False):
        # Hum or fades can break a pilot into pieces. It is the last that leads anywhere, so that counts for them all.
        goes_on = earlier and abs(earlier.pulse / tone.pulse - 1) < _SAME_TONE and tone.start - earlier.end < _SURE_TONE
        lengths[tone] = tone.end - tone.start + (lengths[earlier] if earlier and goes_on else 0)
        if earlier and goes_on:
            lengths[earlier] = earlier.end - earlier.start
    for tone in sorted(tones, key=lambda tone: -lengths[tone]):
        before, near = bisect_left(starts, tone.end - _NEAR / 2), bisect_left(unsure_starts, tone.end - _NEAR)
        is_read = before and tone.end - _NEAR / 2 < known[before - 1].signal_end
        if not is_read and not any(start < tone.end + _NEAR for start in unsure_starts[near : near + 1]):
            leads.append(_Lead(tone, None))
    return leads


def demodulate(
    source: Source, schemes: Sequence[Scheme], is_firmware_own: Callable[[Record], bool], progress: Progress
) -> Transcript:
    """The recording's records, and all its signal."""
    calibration = calibrate(source)
    first_pass, heard, tones = read_through(source, calibration, schemes, progress)
    ends = [0, *(record.end for record in first_pass)]
    first_pass = [_with_whole_pilot(record, tones, end) for record, end in zip(first_pass, ends, strict=False)]
    first_pass = [with_flaws_of_pulses(record, heard) for record in first_pass]
    judge, transcript = _Judge(heard, first_pass), Transcript(heard, is_firmware_own)
    transcript.add_clear(list(filter(judge.is_sure, first_pass)))
    failures, foreign = 0, list[Record]()
    # Where the first pass read the firmware's records, clear signal that it could not read is a loader's own.
    machines = {record.machine for record in transcript.standing if is_firmware_own(record)}
    pilots = [tone for tone in tones if any(s.pilot_range[0] <= tone.pulse <= s.pilot_range[1] for s in schemes)]
    leads = _leads(list(filterfalse(judge.is_sure, first_pass)), pilots, transcript.records)
    clarity = Clarity(transcript.stretches() if leads else [])
    for tone, first in leads:
        records = transcript.records
        if any(record.start < tone.end - _NEAR / 2 < record.signal_end for record in records + foreign):
            continue
        if first and first.is_garbled and is_firmware_own(first) and (even := steadied(first, heard)):
            transcript.add_rescued(even, clarity=0)
            continue
        is_clear = clarity.share(tone.end - _NEAR, first.end if first else tone.end + _NEAR) > _CLEAR
        if first and is_clear and first.ok and not (first.weak_bits or first.spare or first.breaks):
            # It is just that signal follows.
            transcript.add_clear([first])
            continue
        is_expected = any(record.header for record in [r for r in records if r.end < tone.end][-1:])
        is_expected |= bool(first and first.scheme and first.scheme.has_strong_check and len(first.data) < _STUB)
        is_custom = not is_expected and (first is None or (first.ok is not False and not is_vouched_for(first)))
        most_failures = _MOST_FAILURES if not is_clear else 0 if machines else _MOST_CLEAR_FAILURES
        is_scrap = bool(first and not (is_expected or first.header or is_varied(first.data)))
        is_custom |= bool(is_scrap and first and machines and first.machine not in machines)
        if (is_custom and failures >= most_failures) or (is_scrap and failures >= _MOST_FAILURES):
            transcript.described += [first] if first and not first.is_garbled else []
            continue
        progress(tone.end / CLOCK, source.frames / source.rate)
        alike = (other.start for other in tones if abs(other.pulse / tone.pulse - 1) < _SAME_TONE)
        limit = next((start for start in alike if start > tone.end + _NEAR / 2), np.inf)
        tone = tone._replace(start=max([tone.start, *(record.end for record in records if record.end < tone.end)]))
        chosen = judge.better(
            first, read_again(source, calibration.mixes, tone, limit, schemes, first, is_vouched_for, mend)
        )
        is_announced = bool(is_expected and chosen and is_vouched_for(chosen))  # A flaw does not make that another's.
        if (
            chosen
            and chosen.scheme
            and not chosen.scheme.has_checksum
            and (_is_flawed(chosen) or _opens_in_a_gap(chosen, heard))
        ):
            chosen = replace(chosen, broken=True)
        is_good = bool(chosen and is_vouched_for(chosen))
        is_real = is_good and chosen and (chosen.header or is_varied(chosen.data))
        failures = max(failures - 1, 0) if is_real else failures + (is_custom or is_scrap)
        is_confirmed = first and chosen and is_good and (chosen.machine, chosen.data) == (first.machine, first.data)
        # Hiss after a block makes it look broken. Only where there is a length to go by is that doubt dropped.
        is_overruled = first and (first.is_garbled or (first.broken and (is_expected or first.header)))
        if chosen and any(map(judge.is_foreign, [chosen, first] if first and not is_good else [chosen])):
            foreign += [first] if first else []
        elif first and chosen and is_clear and is_confirmed and not is_overruled:
            transcript.add_clear([replace(first, breaks=chosen.breaks, clicks=chosen.clicks)])
        elif chosen and (first or is_good or is_announced or (tone.end - tone.start > _SURE_TONE and not is_clear)):
            transcript.add_rescued(chosen, clarity.share(tone.end - _NEAR, chosen.end))
    return transcript
