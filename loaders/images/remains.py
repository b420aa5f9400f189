"""Blocks that a recording has lost, found by what is left of them: a leader, or data with none.

A loader of a tape's own may have either by design. So they count only where nothing near them is such a loader's.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from loaders.audio.demodulate.flaws import moving_mean
from loaders.common.file import File, FileType
from loaders.machines.table import FIRMWARE
from loaders.tape.record import SILENCE, Record
from loaders.tape.signal import CLOCK, Lengths
from loaders.tape.timing import Timing
from loaders.tape.transcribe.part import RawSignal, runs_of

_ROW, _SAME_CYCLE = 65, 0.13
"""Cycles are judged 65 at a time, and are a timing's if they are within this share of it."""
_TONE_SHARE, _DATA_SHARE, _ORDERLY_SHARE = 0.9, 0.8, 0.35
"""Of a row: that are the leader's cycles; that are bits; and that are like the cycle before, which in noise few are."""
_ALIKE, _CLICK = 0.06, 0.5
"""Cycles within this share are alike, and a pulse under this share of the shortest is a click."""
_SHORTEST_LEADER, _SHORTEST_DATA = 400, 0.02 * CLOCK
"""In pulses, and in T-states."""
_LEADER_STUB = 96
"""Pulses. Where no block was read at all, so few count, if data follows them as late as a whole leader's would."""
_OWN_SIGNAL = 0.2 * CLOCK
"""So much orderly signal in no firmware's timing is a loader's own."""
_MOST_PULSES = 1 << 17
"""Of one run that are looked at, which is well over any leader."""
_LONG_LEADER = 1.15
"""A leader that, with its gaps, is so many times the firmware's own is two."""
_LEAST_LEADER = 3000
"""Pulses. No firmware writes fewer."""
_WORN_LEADER = 0.6
"""The share of a leader that a gap may leave."""
_LONGEST_GAP = 1.6 * CLOCK
"""On a tape with a loader of its own, data that comes later than this after a leader is no part of its block."""
LONGEST_HEADER = 3.5 * CLOCK
"""With the pause after it."""
_SYNC = 0.05 * CLOCK
"""How far apart a leader and its data may seem, by the rows that they are judged in."""
_BY_CHANCE, _SHORTEST_MUSIC = 0.25, 2 * CLOCK
"""Of a sound so long, this share may pass for a firmware's data, as some chords do."""
_LOST_HEADER = "a block before the next one cannot be read, and may have been its header"


class _Part(NamedTuple):
    start: float
    end: float
    is_leader: bool
    run: int
    """Which run of pulses it is in. Silence or a click parts two."""


class _Remains(NamedTuple):
    parts: list[_Part]
    has_own_signal: bool


def _kinds(both: Lengths, timing: Timing) -> tuple[NDArray[np.bool_], ...]:
    """Which of these cycles are in a leader, which in data, and which in some other orderly signal."""

    def near(cycle: float) -> NDArray[np.bool_]:
        return abs(both - cycle) < _SAME_CYCLE * cycle

    def share(mask: NDArray[np.bool_]) -> Lengths:
        return moving_mean(mask.astype(np.float64), _ROW)

    is_leader = share(near(2 * timing.pilot)) > _TONE_SHARE
    is_bit = near(2 * timing.zero) | near(2 * timing.one) | near(timing.zero + timing.one)
    is_known = share(is_bit | near(2 * timing.pilot)) > _DATA_SHARE
    is_orderly = share(abs(both - np.roll(both, 2)) < _ALIKE * both) > _ORDERLY_SHARE
    return is_leader, is_known & (share(is_bit) > _DATA_SHARE) & ~is_leader, is_orderly & ~is_known


def _remains(signals: Sequence[RawSignal], timing: Timing, shortest_leader: int = _SHORTEST_LEADER) -> _Remains:
    parts, own, run = list[_Part](), 0.0, 0
    for signal in signals:
        pulses = signal.pulses.runs[:_MOST_PULSES].astype(np.float64)
        starts, runs = (
            signal.start + np.cumsum(pulses),
            run + np.cumsum((pulses >= SILENCE) | (pulses < _CLICK * min(timing.zero, timing.one))),
        )
        run = int(runs[-1]) + 1
        if len(pulses) < _ROW // 2:
            continue
        leader, data, other = _kinds(pulses[:-1] + pulses[1:], timing)
        if (own := own + float(pulses[1:][other & (pulses[1:] < SILENCE)].sum())) > _OWN_SIGNAL:
            return _Remains([], True)
        for mask, least in ((leader, shortest_leader * timing.pilot), (data, _SHORTEST_DATA)):
            parts += (
                _Part(float(starts[first]), float(starts[last]), mask is leader, int(runs[(first + last) // 2]))
                for first, last in runs_of(mask, _ROW if mask is data and timing.pilot == timing.one else _ROW // 2)
                if starts[last] - starts[first] > least
            )
    heard = sum(signal.pulses.runs[:_MOST_PULSES].sum(dtype=np.float64) for signal in signals)
    is_little = heard > _SHORTEST_MUSIC and sum(part.end - part.start for part in parts) < _BY_CHANCE * heard
    is_chance = is_little and not any(part.is_leader for part in parts)
    return _Remains([] if is_chance else sorted(parts), False)


def _is_own(record: Record) -> bool:
    return bool(record.machine and FIRMWARE[record.machine].could_have_saved(record))


def _timings(neighbours: Sequence[Record | None]) -> list[Timing]:
    """That of a record next to the signal, which has the deck's speed; or else each firmware's."""
    for record in neighbours:
        if record and _is_own(record):
            return [Timing(pilot=record.pilot.pulse, zero=record.zero, one=record.one)]
    blocks = (
        firmware.tape_blocks(File("", b"\0", FileType.BLOCK), baud)[0]
        for firmware in FIRMWARE.values()
        for baud in firmware.bauds or [None]
    )
    return [] if any(neighbours) else [block.timing for block in blocks if block.timing]


def _loss(parts: Sequence[_Part], timing: Timing, after: Record | None, is_plain: bool) -> tuple[float, str] | None:
    """What these parts, between two records, are left of. `is_plain` says that the tape has no loader of its own."""
    data = [part for part in parts if not part.is_leader]
    if after and after.machine and _is_own(after):
        if not data and after.data_start - parts[0].start < _LONG_LEADER * FIRMWARE[after.machine].leader(after):
            return None  # Its own leader, with a gap in it.
        is_short = sum(part.end - part.start for part in data) < LONGEST_HEADER
        if is_plain and is_short and not after.header and after.start - parts[-1].end < LONGEST_HEADER:
            return parts[0].end, _LOST_HEADER
    for leader, part in pairwise(parts):
        is_parted = part.run != leader.run or part.start > leader.end + _SYNC
        is_whole = is_plain or (
            part.start - leader.start > _LEAST_LEADER * timing.pilot and part.start < leader.end + _LONGEST_GAP
        )
        if leader.is_leader and not part.is_leader and is_parted and is_whole:
            return leader.end, "a block has lost its start, so its data cannot be read"
    if is_plain and not parts[0].is_leader:
        return parts[0].start, "data with no leader is all that is left of a block"
    return (parts[0].end, "a leader has nothing after it, so a block is lost") if is_plain and not data else None


def losses(records: Sequence[Record], left: Sequence[RawSignal]) -> Iterator[tuple[float, str]]:
    """When and how blocks were lost, going by the signal `left` outside the records."""
    starts, padded = [record.data_start for record in records], [None, *records, None]
    between: dict[int, list[RawSignal]] = {}
    for signal in left:
        between.setdefault(bisect_left(starts, signal.start), []).append(signal)
    found = [
        (at, timing, _remains(signals, timing))
        for at, signals in between.items()
        for timing in _timings([padded[at + 1], padded[at]])
    ]
    is_plain = bool(records) and all(map(_is_own, records)) and not any(item.has_own_signal for *_, item in found)
    seen = set()
    for at, timing, remains in found:
        if remains.parts and at not in seen and (loss := _loss(remains.parts, timing, padded[at + 1], is_plain)):
            seen.add(at)
            yield loss


def unread_block(signals: Sequence[RawSignal]) -> float | None:
    """When a firmware's leader is followed by its kind of bits, among signal in which no record of any was found."""
    for timing in _timings([None]):
        parts, start = _remains(signals, timing, _LEADER_STUB).parts, None
        for last, part in pairwise(parts):
            if last.is_leader and start is None:  # Wear breaks a leader into pieces.
                start = last.start
            if part.start > last.end + _LONGEST_GAP:
                start = None
            elif start is not None and not part.is_leader:
                if part.start - start > _WORN_LEADER * _LEAST_LEADER * timing.pilot:
                    return last.end
                start = None
    return None
