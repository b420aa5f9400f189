"""Which reading of a record to trust, and whether it needs another."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from loaders.audio.demodulate.noise_gate import WINDOW
from loaders.audio.demodulate.pilot_tones import NEAR
from loaders.tape.record import SILENCE, Header, Record
from loaders.tape.signal import CLOCK
from loaders.tape.transcribe.heard import Heard
from loaders.tape.transcribe.transcript import is_vouched_for

_LONGEST_DROP_OUT = 5 * NEAR
"""If signal comes back this soon after a record, the record may have been cut short."""
_LONG_RECORD = 4096
"""Bytes. A shorter one takes under 0.2 s to read again."""
_STUB = 16
"""Bytes. Fewer, with no check that holds, may be all that the first pass made of a distorted record."""
_HISS_BYTES = 2
"""The most that the hiss after a block is read as."""
_LONG_PULSE, _LONG_SHARE = 1.5, 0.12
"""A pulse so many times the pilot's is a 0's. A third of the pulses of random bytes are."""
_BYTE = 0.02 * CLOCK
"""What the stop bits of a byte, and the signal's coming back, may take."""


def _is_flawed(record: Record) -> bool:
    return bool(record.breaks or record.clicks)


def is_foreign(record: Record) -> bool:
    """Whether it only starts like a record, so that writing it anew from its bits would spoil it."""
    has_a_check = replace(record, broken=False).ok is not None
    is_plain = bool(record.scheme and not record.scheme.has_checksum) and record.broken
    return record.is_garbled and not has_a_check and not is_plain


def is_as_announced(record: Record, before: Record | None) -> bool:
    """Whether its check holds, no bit is weak, and it is exactly as long as the header before it says."""
    header = before.header if before and before.ok else None
    is_as_long = header and header.length == len(record.payload) and not record.spare
    return bool(is_as_long and record.ok and not record.weak_bits)


def without_tail(record: Record, header: Header | None) -> Record:
    """The record, less a byte or two that hiss added, if it then has its header's length and its check holds."""
    extra = len(record.payload) - header.length if header and header.length else 0
    if record.ok is False and not _is_flawed(record) and 0 < extra <= _HISS_BYTES:
        trimmed = replace(record, data=record.data[:-extra], spare=())
        return trimmed if trimmed.ok else record
    return record


def _with_end_of(first: Record, second: Record) -> Record:
    """The second reading, ending as clear pulses did. Its filter blurs the end, and can finish a byte out of hiss."""
    if first.weak_bits:
        return second
    if second.data == first.data:
        return replace(second, is_cut=first.is_cut, spare=second.spare if first.spare else ())
    return replace(second, is_cut=bool(first.spare) and second.data[:-1] == first.data)


def better(first: Record | None, second: Record | None) -> Record | None:
    """The reading to keep. A custom loader's block has no check for a second to pass, so a clear first stands."""
    if first is None or second is None:
        return first or second
    covers_it_all = is_vouched_for(first) and second.signal_end < first.end + NEAR / 3
    if covers_it_all and first.ok and not (first.weak_bits or _is_flawed(first)) and _is_flawed(second):
        return first
    is_stub = covers_it_all and not second.ok and len(second.data) < len(first.data) and not first.is_garbled
    if is_vouched_for(second) and is_stub:  # It lost its way, at what looked like an end.
        return replace(second, broken=True) if first.weak_bits else first
    if is_vouched_for(second):
        return _with_end_of(first, second)
    if covers_it_all:
        agreed = second.data == first.data and (first.ok or not first.weak_bits)
        return first if agreed or (first.ok and not first.weak_bits) else second
    is_custom = first.ok is None and (second.machine is not first.machine or len(second.fragments) < 2)
    return first if is_custom and not first.weak_bits else second


class Judge:
    def __init__(self, heard: Heard, first_pass: Sequence[Record]) -> None:
        self._heard = heard
        self._signal_starts = [item.start for item in heard.outside(first_pass) if item.pulses.count >= WINDOW]

    def _goes_on(self, record: Record) -> bool:
        """One that a drop-out cut short can look good, but its signal goes on."""
        after = bisect_left(self._signal_starts, record.end - NEAR)
        return after < len(self._signal_starts) and self._signal_starts[after] < record.end + _LONGEST_DROP_OUT

    def fails_as_written(self, record: Record) -> bool:
        """Whether it is long, and fails its checksum though no bit is in doubt. A second pass would only agree."""
        is_spotless = not (record.weak_bits or record.broken or _is_flawed(record) or self._goes_on(record))
        return record.ok is False and len(record.data) > _LONG_RECORD and is_spotless

    def is_sure(self, record: Record) -> bool:
        """Whether it needs no second pass."""
        is_noisy = record.pilot.flaws and not record.ok  # Noise that breaks a pilot can turn a bit and leave no mark.
        if len(record.data) < _STUB and record.ok is None and record.scheme and record.scheme.has_checksum:
            return False
        is_clear = record.ok is not False and not (
            record.weak_bits or self._goes_on(record) or is_noisy or (is_vouched_for(record) and _is_flawed(record))
        )
        return is_clear or (is_vouched_for(record) and bool(record.scheme and record.scheme.has_strong_check))

    def _opens_in_a_gap(self, record: Record) -> bool:
        """Whether its pilot and its data were both heard, but not the moment between, in which a byte may be lost."""
        heard, start = self._heard, record.data_start
        is_heard = heard.unbroken(start, start + NEAR) and heard.between(record.start, start - NEAR)
        lead = heard.unbroken(start - _BYTE, start)
        return bool(is_heard) and (
            lead is None or lead.pulses.duration < _BYTE - SILENCE or lead.pulses.runs.max() > SILENCE
        )

    def _opens_late(self, record: Record) -> bool:
        """Whether its pilot, just before its first byte, has far more long pulses than noise gave it earlier."""

        def long_share(start: float, end: float) -> float:
            runs = [signal.pulses.runs for signal in self._heard.between(start, end)]
            return float(np.mean(np.concatenate(runs) > _LONG_PULSE * record.pilot.pulse)) if runs else 0

        start = record.data_start
        return long_share(start - _BYTE, start) > _LONG_SHARE + 2 * long_share(start - 2 * NEAR, start - NEAR)

    def doubted(self, record: Record) -> Record:
        """The record, as `broken` if its signal has a flaw and its scheme no checksum to answer for that."""
        if not record.scheme or record.scheme.has_checksum:
            return record
        is_doubted = _is_flawed(record) or self._opens_in_a_gap(record) or self._opens_late(record)
        return replace(record, broken=True) if is_doubted else record
