"""A whole recording to records and raw signal: a first pass through all of it, and a second where needed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import filterfalse, zip_longest

import numpy as np

from loaders.audio.demodulate.calibration import calibrate
from loaders.audio.demodulate.first_pass import FirstPass, read_through
from loaders.audio.demodulate.flaws import with_flaws_of_pulses
from loaders.audio.demodulate.judge import Judge, better, is_as_announced, is_foreign, without_tail
from loaders.audio.demodulate.leads import SURE_TONE, Lead, Patience, leads, may_be_header
from loaders.audio.demodulate.masking import masked
from loaders.audio.demodulate.mending import mend
from loaders.audio.demodulate.pilot_tones import NEAR, PilotTone
from loaders.audio.demodulate.second_pass import read_again
from loaders.audio.demodulate.steadying import steadied
from loaders.audio.demodulate.thumps import rises, with_drowned_edges, with_loud_clicks
from loaders.audio.source import Progress, Source
from loaders.tape.record import Pilot, Record, Scheme, is_varied
from loaders.tape.signal import CLOCK
from loaders.tape.transcribe.damage import Clarity
from loaders.tape.transcribe.transcript import Masked, Transcript, is_vouched_for

_CLEAR = 0.95
"""The share of a record's signal that data and tones must describe, for it not to count as noisy."""


def _with_whole_pilot(record: Record, tones: Sequence[PilotTone], earliest: float) -> Record:
    """The record, with its pilot starting where the tone does. Noise can hide that from the first pass."""
    pulse = record.pilot.pulse
    same = (tone for tone in tones if tone.start < record.start - NEAR / 3 < tone.end + NEAR)
    start = max(next((tone.start for tone in same if tone.has_pitch_of(pulse)), record.start), earliest)
    if start >= record.start or record.start < earliest + NEAR:  # The tone may be the last record's closing 1s.
        return record
    flaws = record.pilot.flaws + 1 + int((record.start - start) / NEAR)
    return replace(record, pilot=Pilot(start, pulse, round((record.data_start - start) / pulse), flaws))


def _is_confirmed(lead: Lead, reading: Record) -> bool:
    """Whether a second reading only bears out the first, which then stands or not by how it plays back."""
    if not (lead.is_clear and (first := lead.first) and is_vouched_for(reading)):
        return False
    # Hiss after a block makes it look broken. Only where there is a length to go by is that doubt dropped.
    is_overruled = first.is_garbled or (first.broken and (lead.is_expected or first.header))
    return (reading.machine, reading.data) == (first.machine, first.data) and not is_overruled


class _Demodulator:
    """The first pass is made at once. `follow` is the second, for one lead."""

    def __init__(
        self, source: Source, schemes: Sequence[Scheme], is_firmware_own: Callable[[Record], bool], progress: Progress
    ) -> None:
        self._source, self._schemes, self._progress = source, schemes, progress
        self._calibration = calibrate(source)
        first_pass = read_through(source, self._calibration, schemes, progress)
        records, heard, self._tones = list(self._examined(first_pass)), first_pass.heard, first_pass.tones
        self._judge, self.transcript = Judge(heard, records), Transcript(heard, is_firmware_own)
        sure, unsure = list[Record](), list[Record]()
        for record, following in zip_longest(records, records[1:]):
            (sure if self._judge.is_sure(record) and not may_be_header(record, following) else unsure).append(record)
        self.transcript.add_clear(sure)
        garbled = [record for record in records if record.is_garbled and is_firmware_own(record)]
        for even in steadied(heard, garbled, schemes, lambda even: is_vouched_for(even) and is_firmware_own(even)):
            self.transcript.add_rescued(self._judge.doubted(even), clarity=0)
        ranges = [scheme.pilot_range for scheme in schemes]
        pilots = [tone for tone in self._tones if any(low <= tone.pulse <= high for low, high in ranges)]
        self.leads = leads(unsure, pilots, self.transcript.records)
        self._clarity = Clarity(self.transcript.stretches() if self.leads else [])
        self._patience = Patience({record.machine for record in self.transcript.standing if is_firmware_own(record)})
        self._foreign: list[Record] = []
        self._spectrogram = first_pass.spectrogram

    def _examined(self, first_pass: FirstPass) -> Iterator[Record]:
        """Its records, with their whole pilots and their flaws."""
        for record, before in zip(first_pass.records, [None, *first_pass.records], strict=False):
            record = _with_whole_pilot(record, first_pass.tones, before.end if before else 0)
            if not is_as_announced(record, before):
                record = with_flaws_of_pulses(record, first_pass.heard)
            if record.scheme and not record.scheme.has_checksum:
                mix = self._calibration.mixes[0]
                record = with_loud_clicks(record, rises(record, self._source, mix), self._source, mix)
            yield record

    def is_hidden(self, lead: Lead) -> bool:
        """Whether its pilot ends within a record that is already known."""
        records = self.transcript.records + self._foreign
        return any(record.start < lead.tone.end - NEAR / 2 < record.signal_end for record in records)

    def follow(self, lead: Lead) -> None:
        tone, first, records = lead.tone, lead.first, self.transcript.records
        earlier = [record for record in records if record.end < tone.end]
        following = next((record for record in records if record.start > tone.end), None)
        lead = Lead(
            tone._replace(start=max([tone.start, *(record.end for record in earlier)])),
            first,
            is_clear=self._clarity.share(tone.end - NEAR, first.end if first else tone.end + NEAR) > _CLEAR,
            header=earlier[-1].header if earlier else None,
        )
        if first and self._settles(first, lead.is_clear):
            return
        if not (self._patience.lasts_for(lead) or (first and may_be_header(first, following))):
            self.transcript.described += [first] if first and not first.is_garbled else []
        elif reading := better(first, self._read_again(lead)):
            self._place(lead._replace(tone=tone), reading)
        else:
            self._patience.count(lead, None)

    def masked(self) -> list[Masked]:
        """Once every lead has been followed. Scraps that were made of a sound do not count as records."""
        described = (record for record in self.transcript.described if record.header or not record.is_garbled)
        records = [*self.transcript.standing, *(record for record in described if is_varied(record.data))]
        records.sort(key=lambda record: record.data_start)
        return list(masked(self._source, self._calibration.mixes[0], self._spectrogram, records, self.transcript))

    def _settles(self, first: Record, is_clear: bool) -> bool:
        """Take a record of the first pass that its own pulses settle. False if they do not."""
        if is_clear and first.ok and not (first.weak_bits or first.spare or first.breaks):
            self.transcript.add_clear([first])  # It is just that signal follows.
        elif is_clear and self._judge.fails_as_written(first):
            self.transcript.add_rescued(first, clarity=1)
        else:
            return False
        return True

    def _read_again(self, lead: Lead) -> Record | None:
        source, mixes, tone, first = self._source, self._calibration.mixes, lead.tone, lead.first
        self._progress(tone.end / CLOCK, source.frames / source.rate)
        later = (other for other in self._tones if other.start > tone.end + NEAR / 2)
        limit = next((other.start for other in later if other.has_pitch_of(tone.pulse)), np.inf)
        reading = read_again(source, mixes, tone, limit, self._schemes, first, is_vouched_for, mend)
        reading = reading and without_tail(reading, lead.header)
        if first and not first.is_garbled and reading and reading.scheme and not reading.scheme.has_checksum:
            reading = with_drowned_edges(reading, self.transcript.heard)
            return with_loud_clicks(reading, first.clicks, source, mixes[0])
        return reading

    def _place(self, lead: Lead, reading: Record) -> None:
        """Put a reading in the transcript, unless it is likelier some other scheme's signal, misread."""
        tone, first = lead.tone, lead.first
        is_announced = lead.is_expected and is_vouched_for(reading)  # A flaw does not make that another's.
        reading = self._judge.doubted(reading)
        self._patience.count(lead, reading)
        is_good, is_noisy_pilot = is_vouched_for(reading), tone.end - tone.start > SURE_TONE and not lead.is_clear
        if is_foreign(reading) or (first and not is_good and is_foreign(first)):
            self._foreign += [first] if first else []
        elif first and _is_confirmed(lead, reading):
            self.transcript.add_clear([replace(first, breaks=reading.breaks, clicks=reading.clicks)])
        elif first or is_good or is_announced or is_noisy_pilot:
            self.transcript.add_rescued(reading, self._clarity.share(tone.end - NEAR, reading.end))


def demodulate(
    source: Source, schemes: Sequence[Scheme], is_firmware_own: Callable[[Record], bool], progress: Progress
) -> Transcript:
    """The recording's records, and all its signal."""
    demodulator = _Demodulator(source, schemes, is_firmware_own, progress)
    hidden = []
    for lead in demodulator.leads:
        if demodulator.is_hidden(lead):
            hidden.append(lead)
        else:
            demodulator.follow(lead)
    for lead in filterfalse(demodulator.is_hidden, hidden):  # What hid it has turned out to be a misreading.
        demodulator.follow(lead)
    demodulator.transcript.masked = demodulator.masked()
    return demodulator.transcript
