"""Clicks that are louder than the signal. They can turn a bit and leave the timing whole."""

import numpy as np

from loaders.audio.source import Source, Wave
from loaders.recording.edges.edge_detector import BLOCK
from loaders.recording.edges.noise_gate import CHUNK
from loaders.recording.edges.raw import moving_mean
from loaders.recording.edges.signals import Signals
from loaders.tape.record import Record
from loaders.tape.signal import CLOCK

_AS_LOUD = 0.7
"""A cycle swings at least this share as far as those before it. So may the pulse that closes a block, but just once."""
_DROWNED, _MOST_THUMPS = 2.4, 8
"""A pulse so many times the longest has lost edges in a row. More such pulses, or rises, are wear."""
_LAST_PULSES = 6
"""The signal dies away over so many pulses at a record's end."""
_RISE, _AROUND, _FAINTEST = 1.25, (-4, -3, 3, 4), 1e-6
"""A block is worth a look if it swings so many times as far as these blocks round it."""
_LOUD, _LOUD_REACH, _USUAL_REACH = 1.35, 0.004, 0.03
"""A click is loud if the wave's peak within 4 ms of it is so many times its peak elsewhere within 30."""


def _rises(record: Record, source: Source, mix: Wave) -> list[float]:
    """Return when its wave's peak jumps for a moment, the greatest first."""
    first, last = (round(time / CLOCK * source.rate) for time in (record.data_start, record.end))
    parts = []
    for start in range(first, last - BLOCK, CHUNK):
        samples = source.read(start, start + min(CHUNK, (last - start) // BLOCK * BLOCK))
        blocks = (samples[:, 0] if source.channels == 1 else samples @ mix).reshape(-1, BLOCK)
        parts.append(blocks.max(axis=1) - blocks.min(axis=1))
    if not parts:
        return []
    peaks = np.concatenate(parts)
    ratios = peaks / np.maximum.reduce([np.roll(peaks, shift) for shift in _AROUND]).clip(_FAINTEST)
    found = np.flatnonzero(ratios > _RISE)
    blocks = found[np.argsort(-ratios[found])][:_MOST_THUMPS] + 0.5
    times: list[float] = ((first + blocks * BLOCK) * (CLOCK / source.rate)).tolist()
    return times


def outlasts_its_pulses(record: Record, first: Record, source: Source, mix: Wave) -> bool:
    """Return whether a record's last bits are in the wave, though `first`, from its pulses, lacks them.

    A thump after a block hides its last edges. A filter also makes bits of silence, but the wave does not swing there.
    """
    if not (record.ok and 0 < len(record.data) - len(first.data) <= 2 and record.data.startswith(first.data)):
        return False
    bits, heard = np.unpackbits(np.frombuffer(record.data, np.uint8)), 8 * len(first.data) + len(first.spare)
    times = 2 * np.cumsum(np.where(bits, first.one, first.zero))
    times += first.end - times[heard - 1] + first.zero / 2  # Half a pulse on, so that no edge lies on a bound.
    bounds = (times[max(heard - 9, 0) :] * source.rate / CLOCK).astype(int)
    wave = source.read(int(bounds[0]), int(bounds[-1]) + 1) @ mix
    swings = np.add.reduceat(abs(np.diff(wave)), bounds[:-1] - bounds[0])
    missing = len(bits) - heard
    return 1 < missing < len(swings) and bool(swings[-missing:].min() > _AS_LOUD * np.median(swings[:-missing]))


def loud_clicks(record: Record, source: Source, mix: Wave) -> list[float]:
    """Return the times at which the record's wave is far louder than round about."""
    near, far = (round(seconds * source.rate) for seconds in (_LOUD_REACH, _USUAL_REACH))

    def is_loud(time: float) -> bool:
        at = round(time / CLOCK * source.rate)
        wave = (source.read(at - far, at + far) @ mix).astype(np.float64)
        before, within, after = np.split(abs(wave - moving_mean(wave, near)), [far - near, far + near])
        return bool(within.max() > _LOUD * max(before.max(), after.max()))

    return list(filter(is_loud, _rises(record, source, mix)))


def drowned_edges(record: Record, recorded: Signals) -> list[float]:
    """Return the times at which a thump hid several edges. The matched filter levels those out."""
    longest = max(record.zero, record.one)
    signals = recorded.between(record.data_start, record.end - _LAST_PULSES * longest)
    times = [time for signal in signals for time in signal.starts()[:-1][signal.pulses.runs > _DROWNED * longest]]
    return list(map(float, times)) if len(times) <= _MOST_THUMPS else []
