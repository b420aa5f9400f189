"""The best reading of each stretch of a recording, with further tries where the pulses gave no good one."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from loaders.audio.source import Progress, Source, Wave
from loaders.machines.table import SCHEMES
from loaders.recording.blocks.coverage import Coverage
from loaders.recording.blocks.playback import has_marked_pilot
from loaders.recording.blocks.stretches import Describer
from loaders.recording.edges.first_pass import FirstPass
from loaders.recording.edges.pilot_tones import NEAR, PilotTone
from loaders.recording.edges.signals import Signals
from loaders.recording.readings.clicks import drowned_edges, loud_clicks, outlasts_its_pulses
from loaders.recording.readings.ends import with_flaws_at_its_ends
from loaders.recording.readings.flaws import with_flaws_of_pulses
from loaders.recording.readings.mending import mend
from loaders.recording.readings.reading import Flaw, Kind, Reading
from loaders.recording.readings.second_pass import readings_after
from loaders.recording.readings.steadying import steadied
from loaders.recording.verdict.losses import SHORTEST_BLOCK
from loaders.recording.verdict.rules import is_firmware_format, is_good, rank
from loaders.tape.record import Check, Pilot, Record, is_varied
from loaders.tape.signal import CLOCK

_WEAK_BIT_RISK = 0.5
"""A cycle that is about halfway between a 0's and a 1's may be either."""
_NOISY_PILOT_RISK = 0.05
"""Noise that breaks a pilot can also turn a bit, and leave no mark on the pulses."""
_HISS_BYTES = 2
"""The hiss after a block is read as no more bytes than this."""
_FEW_WEAK_BITS, _REAL_SPARE_BITS = 2, 4
"""Pulses with no more weak bits than the first number are clear. Hiss adds no more clean bits than the second."""
_CLEAR, _NOISE = 0.95, 0.5
"""Where tones and data describe more than the first share of the pulses, they are clear. Under the second, noise."""
_MOST_FAILURES, _MOST_CLEAR_FAILURES = 5, 2
"""So many tones that no header announced may lead to nothing before the rest are left as heard. Music is full of them,
and each takes a tenth of a second.
Fewer are tried whose pulses are clear, as those are more likely a custom loader's."""
_SURE_TONE = 0.6 * CLOCK
"""A shorter tone may be a run of equal bits."""
_DISPUTED = 30
"""The risk of a reading with no check is so many times higher if another, about as clear, has other bytes."""


def _as_announced(reading: Reading, before: Record | None) -> Reading | None:
    """Return the reading without whatever follows its last byte, if it is known to be whole, or else None.

    It is if a CRC holds or it has its announced length. The hiss after an XOR that holds may have added a byte or two.
    """
    record, strength = reading.record, reading.scheme.strength
    surplus = reading.scheme.surplus(record, before)
    if strength is Check.XOR and surplus and 0 < surplus <= _HISS_BYTES:
        record, surplus = replace(record, data=record.data[:-surplus], spare=()), 0
        reading = reading.flawed(Kind.CUT, [record.end])
    if not (record.ok if strength is Check.CRC else surplus == 0 and (record.ok or strength is Check.NONE)):
        return None
    flaws = tuple(flaw for flaw in reading.flaws if flaw != Flaw(record.end, Kind.GAP))
    fragments = tuple(part for part in reading.fragments if part.start < record.end)
    whole = reading._replace(record=replace(record, broken=False), flaws=flaws, fragments=fragments)
    return whole.flawed(Kind.CUT, [record.end] if record.spare else [])


def of_pulses(records: Sequence[Record], recorded: Signals) -> list[Reading]:
    """Return the records that some pulses gave, each with the flaws that those pulses show."""
    readings: list[Reading] = []
    starts = [*(record.start for record in records if record.ok or is_firmware_format(record)), np.inf]
    for record in records:
        before, until = readings[-1].record if readings else None, starts[bisect_left(starts, record.data_start)]
        if readings and record.data_start < readings[-1].end:
            continue  # Its pilot is only a run of 1s, past a gap in the last record.
        risk = _WEAK_BIT_RISK * record.weak_bits + (_NOISY_PILOT_RISK if record.pilot.flaws else 0)
        reading = Reading(record, risk=risk).flawed(Kind.BREAK, record.odd_stops)
        whole = _as_announced(reading, before)
        if not whole:
            is_own = is_firmware_format(record) or reading.scheme.surplus(record, before) is not None
            reading = with_flaws_at_its_ends(
                with_flaws_of_pulses(reading, recorded), recorded, until if is_own else record.end
            )
        elif whole.flaws or whole.risk or not whole.record.ok:  # A clean end at the right length shows no slip.
            reading = with_flaws_at_its_ends(with_flaws_of_pulses(whole, recorded), recorded, record.end)
        # A custom loader's block is known only by its pilot. After a gap there, its pulses may be anyone's.
        if record.ok or is_firmware_format(record) or Flaw(record.data_start, Kind.GAP) not in reading.flaws:
            readings.append(reading)
    return readings


def _with_whole_pilot(record: Record, tones: Sequence[PilotTone], earliest: float) -> Record:
    """Return the record with its pilot starting where the tone does. Noise can hide that from the pulses."""
    pulse = record.pilot.pulse
    same = (tone for tone in tones if tone.start < record.start - NEAR / 3 < tone.end + NEAR)
    start = max(next((tone.start for tone in same if tone.has_pitch_of(pulse)), record.start), earliest)
    if start >= record.start or record.start < earliest + NEAR:  # The tone may be the last record's closing 1s.
        return record
    pulses = round((record.data_start - start) / pulse)
    return replace(record, pilot=Pilot(start, pulse, pulses, record.pilot.flaws + 1))


class _Place(NamedTuple):
    """A pilot tone with no good reading after it yet."""

    tone: PilotTone
    first: Reading | None
    """What its pulses gave."""
    length: float
    """How long the tone lasts, with any earlier pieces of it."""


class _Chooser:
    """Holds the best reading so far of each stretch, in order."""

    def __init__(self, source: Source, mixes: Sequence[Wave], first_pass: FirstPass) -> None:
        self._source, self._mixes, self._recorded, self._tones = source, mixes, first_pass.recorded, first_pass.tones
        ends = [0, *(record.end for record in first_pass.records)]
        records = list(map(_with_whole_pilot, first_pass.records, [self._tones] * len(ends), ends))
        self.readings = [self._with_loud_clicks(reading) for reading in of_pulses(records, self._recorded)]

    def _with_loud_clicks(self, reading: Reading) -> Reading:
        """Return the reading with its loud clicks. They are sought only where no check would show what they did."""
        if reading.scheme.strength is not Check.NONE:
            return reading
        return reading.flawed(Kind.CLICK, loud_clicks(reading.record, self._source, self._mixes[0]))

    def _index(self, time: float) -> int:
        return bisect_left(self.readings, time, key=lambda reading: reading.record.data_start)

    def before(self, time: float) -> Record | None:
        """Return the last record before this time, other than a scrap that noise made of a pilot."""
        earlier = (self.readings[at].record for at in reversed(range(self._index(time - NEAR))))
        return next((record for record in earlier if record.header or is_varied(record.data)), None)

    def good_ones(self) -> list[Reading]:
        """Return the readings that need no further try."""
        return [reading for reading in self.readings if is_good(reading, self.before(reading.record.data_start))]

    def places(self) -> list[_Place]:
        """Return the pilots of the records that are not good, and then the other tones, the longest first."""
        places = []
        for reading in self.readings:
            if not is_good(reading, self.before(reading.record.data_start)):
                tone = PilotTone(reading.record.start, reading.record.data_start, reading.record.pilot.pulse)
                places.append(_Place(tone, reading, tone.end - tone.start))
        # Hum or fades can break a pilot into pieces. It is the last that leads anywhere, so that counts for them all.
        lengths: dict[PilotTone, float] = {}
        for tone, earlier in zip(self._tones, [None, *self._tones], strict=False):
            lengths[tone] = tone.end - tone.start
            if earlier and earlier.has_pitch_of(tone.pulse) and tone.start - earlier.end < _SURE_TONE:
                lengths[tone], lengths[earlier] = lengths[tone] + lengths[earlier], earlier.end - earlier.start
        for tone in sorted(self._tones, key=lambda tone: -lengths[tone]):
            is_pilot = any(scheme.pilot_range[0] <= tone.pulse <= scheme.pilot_range[1] for scheme in SCHEMES)
            if is_pilot and self._index(tone.end - NEAR) == self._index(tone.end + NEAR):
                places.append(_Place(tone, None, lengths[tone]))
        return places

    def is_settled(self, place: _Place) -> bool:
        """Return whether a good reading has been found that covers the end of this pilot."""
        time, at = place.tone.end - NEAR / 2, self._index(place.tone.end)
        near = (reading for reading in self.readings[max(at - 1, 0) : at + 1] if reading is not place.first)
        return any(
            reading.record.start < time < reading.record.end
            and is_good(reading, self.before(reading.record.data_start))
            for reading in near
        )

    def offer(self, reading: Reading) -> None:
        """Put a reading in place of those that it overlaps, if it ranks above them all."""
        record, before = reading.record, self.before(reading.record.data_start)
        first, last = self._index(record.start), self._index(reading.end)
        first -= first > 0 and self.readings[first - 1].record.end > record.data_start
        rivals = (rank(rival, self.before(rival.record.data_start)) for rival in self.readings[first:last])
        if all(rank(reading, before) > rival for rival in rivals):
            self.readings[first:last] = [reading]

    def _measured(self, reading: Reading, first: Reading | None, others: Sequence[Reading]) -> Reading:
        """Return a further reading with all that the pulses and the other readings show of it."""
        record = reading.record
        if record.ok is False:
            reading = reading._replace(record=reading.scheme.repair(record, [other.record for other in others]))
        whole = _as_announced(reading, self.before(record.data_start))
        reading = whole or reading
        if first and first.record.data == reading.record.data:
            # Two ways of hearing that agree vouch for each other, and the pulses show an end that the filter blurs.
            is_clear = not first.record.weak_bits
            ends = first.record if is_clear and not first.record.broken else reading.record
            record = replace(reading.record, is_cut=ends.is_cut, spare=ends.spare if first.record.spare else ())
            reading = reading._replace(record=record, risk=0 if is_clear or record.ok else reading.risk)
        if first and whole and outlasts_its_pulses(reading.record, first.record, self._source, self._mixes[0]):
            flaws = tuple(flaw for flaw in reading.flaws if flaw.kind is not Kind.CUT)
            reading = reading._replace(record=replace(reading.record, spare=()), flaws=flaws)
            reading = reading.flawed(Kind.BREAK, first.times_of(Kind.BREAK))
        elif first:
            reading = _with_flaws_of_first(reading, first, bool(whole))
        if reading.scheme.strength is Check.NONE:
            if any(_disputes(other.record, record) for other in ([first, *others] if first else others)):
                reading = reading._replace(risk=reading.risk * _DISPUTED)
            if first and not first.record.is_garbled:
                reading = self._with_loud_clicks(reading).flawed(Kind.CLICK, drowned_edges(record, self._recorded))
        following = self.readings[self._index(reading.end) :][:1]
        until = record.end if whole else following[0].record.start if following else np.inf
        return with_flaws_at_its_ends(reading, self._recorded, until)

    def further(self, place: _Place) -> Iterator[Reading]:
        """Yield readings of a place from its wave. Noise trips each in other places, so last comes one of them all."""
        tone, first = place.tone, place.first
        if before := self.before(tone.end):
            tone = tone._replace(start=min(max(tone.start, before.end), tone.end - NEAR))
        later = (other for other in self._tones if other.start > tone.end + NEAR / 2)
        limit = next((other.start for other in later if other.has_pitch_of(tone.pulse)), np.inf)
        made: list[Reading] = []
        for reading in readings_after(tone, limit, self._source, self._mixes, SCHEMES, first.record if first else None):
            made.append(self._measured(reading, first, made))
            yield made[-1]
            if first and reading.record.data == first.record.data and not reading.record.weak_bits:
                return  # The tape itself has these bytes.
        with_a_crc = [reading for reading in made if reading.scheme.strength is Check.CRC]
        if len(with_a_crc) > 2 and (mended := mend(with_a_crc)) and mended.record.ok:
            yield mended._replace(record=replace(mended.record, end=with_a_crc[0].end))


def _with_flaws_of_first(reading: Reading, first: Reading, is_whole: bool) -> Reading:
    """Return a further reading with what clear pulses showed there: their breaks, and where they end.

    The matched filter rides over a splice, and makes a bit or two of the silence after the last.
    """
    ours, theirs = reading.record, first.record
    is_same = ours.data.startswith(theirs.data) and len(ours.data) <= len(theirs.data) + 1
    # Framing shows a splice by itself. Other bytes, of just the announced length, show that the pulses were wrong.
    if theirs.weak_bits <= _FEW_WEAK_BITS and reading.scheme.strength is Check.XOR and (is_same or not is_whole):
        reading = reading.flawed(Kind.BREAK, first.times_of(Kind.BREAK))
    if theirs.weak_bits or len(theirs.spare) <= _REAL_SPARE_BITS or not is_same:
        return reading
    return reading.flawed(Kind.CUT if ours.data == theirs.data else Kind.FADE, [theirs.end])


def _disputes(other: Record, record: Record) -> bool:
    """Return whether another reading, about as clear, has other bytes. Its last may be of its own breaking off."""
    count = max(min(len(other.data), len(record.data)) - 1, 0)
    is_as_clear = other.scheme is record.scheme and other.weak_bits <= record.weak_bits + 2
    return is_as_clear and other.data[:count] != record.data[:count]


def _may_replace_pulses(reading: Reading, before: Record | None, coverage: float, recorded: Signals) -> bool:
    """Return whether the image would be no worse with this reading in place of the pulses that were heard there.

    The clearer those are, the likelier it is that they are a custom loader's and that the reading is wrong.
    """
    record = reading.record
    if coverage > _NOISE and has_marked_pilot(record, recorded):
        return False
    if is_good(reading, before):
        return coverage < _CLEAR or is_firmware_format(record) or record.weak_bits == 0
    if is_firmware_format(record):
        return coverage < _CLEAR and record.data_start - record.start > _SURE_TONE and not record.is_garbled
    return coverage < _CLEAR and is_varied(record.data) and not (record.weak_bits or reading.flaws)


def best_readings(
    source: Source, mixes: Sequence[Wave], first_pass: FirstPass, describer: Describer, progress: Progress
) -> list[Reading]:
    """Return the best reading of each stretch that has one, in order."""
    chooser, recorded = _Chooser(source, mixes, first_pass), first_pass.recorded
    garbled = [record for record in first_pass.records if record.is_garbled and is_firmware_format(record)]
    for reading in steadied(recorded, garbled, SCHEMES):
        if is_firmware_format(reading.record) and is_good(reading, chooser.before(reading.record.data_start)):
            chooser.offer(reading)
    places = [place for place in chooser.places() if not chooser.is_settled(place)]
    good = [reading.record for reading in chooser.good_ones()] if places else []
    coverage, failures = Coverage(describer.stretches(recorded.outside(good)) if places else []), 0
    for place in places:
        tone, first = place.tone, place.first
        before = chooser.before(tone.end)
        is_expected = bool(before and before.header) or bool(
            first and is_firmware_format(first.record) and (first.record.header or place.length > _SURE_TONE)
        )
        is_clear = coverage.share(tone.end - NEAR, first.record.end if first else tone.end + NEAR) > _CLEAR
        patience = (0 if good else _MOST_CLEAR_FAILURES) if is_clear else _MOST_FAILURES
        if chooser.is_settled(place) or not (is_expected or failures < patience):
            continue
        progress(tone.end / CLOCK, source.frames / source.rate)
        failures += 1
        # A tone that is shorter than any firmware's pilot gets one try.
        for reading in islice(chooser.further(place), None if is_expected or place.length > SHORTEST_BLOCK else 1):
            share = float(coverage.share(tone.end - NEAR, reading.record.end))
            if first and is_clear and reading.record.data == first.record.data and not first.record.broken:
                chooser.offer(first._replace(flaws=reading.flaws, risk=reading.risk))
            elif _may_replace_pulses(reading, before, share, recorded):
                chooser.offer(reading)
            if is_good(reading, before):
                failures = max(failures - 2, 0)
                break
    return chooser.readings
