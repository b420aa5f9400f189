"""The pilots that the second pass may follow, and which of them are worth its time."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from typing import NamedTuple

from loaders.audio.demodulate.pilot_tones import NEAR, PilotTone
from loaders.common.file import Machine
from loaders.tape.record import Header, Record, is_varied
from loaders.tape.signal import CLOCK
from loaders.tape.transcribe.transcript import is_vouched_for

SURE_TONE = 0.6 * CLOCK
"""A shorter tone that leads to nothing good is more likely a run of equal bits in some custom loader's data."""
_MOST_FAILURES, _MOST_CLEAR_FAILURES = 5, 2
"""Tones that may lead to nothing, the longest first, before the rest are left as they were heard; and those among them
whose signal was clear. Each success earns one more. Music is full of tones, and each costs a tenth of a second."""
_STUB = 256
"""Bytes. A shorter record has not reached its first CRC, so it was misread rather than written without one."""
_HEADER_TO_DATA = 3 * CLOCK
"""The longest from a header's first bit to the next pilot: the CPC's at 1000 baud takes about half of this."""


class Lead(NamedTuple):
    """A pilot whose record the first pass missed, or was unsure of."""

    tone: PilotTone
    first: Record | None
    is_clear: bool = False
    """Data and tones describe its signal, so that noise is not what is wrong with it."""
    header: Header | None = None
    """What the record before it says, if that is a header."""

    @property
    def is_expected(self) -> bool:
        """Whether a firmware's record should be there."""
        first = self.first
        is_stub = first and first.scheme and first.scheme.has_strong_check and len(first.data) < _STUB
        return bool(self.header or is_stub)

    @property
    def is_scrap(self) -> bool:
        """Whether the first pass made a record of what is likely a tone or a pattern."""
        return bool(self.first and not (self.is_expected or self.first.header or is_varied(self.first.data)))


def _tone_of(record: Record) -> PilotTone:
    return PilotTone(record.start, record.data_start, record.pilot.pulse)


def leads(unsure: Sequence[Record], tones: Sequence[PilotTone], known: Sequence[Record]) -> list[Lead]:
    """The likeliest first. The first pass knows just where a pilot ends, and finds those too short for a tone."""
    starts, unsure_starts = [record.start for record in known], [record.data_start for record in unsure]
    found = [Lead(_tone_of(record), record) for record in unsure]
    lengths: dict[PilotTone, float] = {}
    for tone, earlier in zip(tones, [None, *tones], strict=False):
        lengths[tone] = tone.end - tone.start
        # Hum or fades can break a pilot into pieces. It is the last that leads anywhere, so that counts for them all.
        if earlier and earlier.has_pitch_of(tone.pulse) and tone.start - earlier.end < SURE_TONE:
            lengths[tone] += lengths[earlier]
            lengths[earlier] = earlier.end - earlier.start
    for tone in sorted(tones, key=lambda tone: -lengths[tone]):
        before, near = bisect_left(starts, tone.end - NEAR / 2), bisect_left(unsure_starts, tone.end - NEAR)
        is_read = before and tone.end - NEAR / 2 < known[before - 1].signal_end
        if not is_read and not any(start < tone.end + NEAR for start in unsure_starts[near : near + 1]):
            found.append(Lead(tone, None))
    return found


def may_be_header(record: Record, following: Record | None) -> bool:
    """Whether it is a scrap or another machine's block, and sound data soon follows a pilot of the same pitch."""
    if record.ok or not following or not following.ok or following.header:
        return False
    tone = _tone_of(record)
    is_alike = tone.end - tone.start > SURE_TONE and tone.has_pitch_of(following.pilot.pulse)
    is_misread = record.machine is not following.machine or not is_varied(record.data)
    return is_alike and is_misread and following.start - tone.end < _HEADER_TO_DATA


class Patience:
    """How many more leads may come to nothing, of those that are likely a custom loader's or music."""

    def __init__(self, machines: Collection[Machine | None]) -> None:
        """Where the first pass read the firmware of some `machines`, clear signal that it could not is a loader's."""
        self._machines, self._failures = machines, 0

    def _is_custom(self, lead: Lead) -> bool:
        if lead.is_expected or lead.first is None:
            return not lead.is_expected
        is_stray = lead.is_scrap and bool(self._machines) and lead.first.machine not in self._machines
        return is_stray or (lead.first.ok is not False and not is_vouched_for(lead.first))

    def lasts_for(self, lead: Lead) -> bool:
        if self._is_custom(lead) and lead.is_clear:
            return self._failures < (0 if self._machines else _MOST_CLEAR_FAILURES)
        return self._failures < _MOST_FAILURES or not (self._is_custom(lead) or lead.is_scrap)

    def count(self, lead: Lead, found: Record | None) -> None:
        """Take note of what a lead came to."""
        if found and is_vouched_for(found) and (found.header or is_varied(found.data)):
            self._failures = max(self._failures - 1, 0)
        else:
            self._failures += self._is_custom(lead) or lead.is_scrap
