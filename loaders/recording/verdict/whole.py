"""The verdict on a whole recording: which of its image's blocks are damaged, and where others may be lost."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from loaders.common.file import Machine
from loaders.recording.blocks.coverage import LEAST_VARIETY, holds_data
from loaders.recording.blocks.stretches import Stretch
from loaders.recording.readings.reading import Reading
from loaders.recording.strays.stray import Sort, Stray
from loaders.recording.verdict.rules import Verdict, cases, could_have_saved, is_firmware_format, rule_for
from loaders.sentences import Text
from loaders.tape.record import Record, is_varied
from loaders.tape.signal import CLOCK

_ONE_LOSS = 2 * CLOCK
"""Signs of a loss within this time get one message, since one accident leaves several."""

Span = tuple[float, float]


def overlaps(spans: Sequence[Span], start: float, end: float) -> bool:
    """Return whether any of these spans, which are in order, lies between two times."""
    at = bisect_left(spans, start, key=lambda span: span[1])
    return at < len(spans) and spans[at][0] < end


def _shows_a_machine(reading: Reading) -> bool:
    """Return whether a reading is a header, a clear record or one with all kinds of bytes, which music never gives."""
    record = reading.record
    is_whole = record.ok is not False and not reading.flaws
    is_clear = not record.weak_bits and (is_whole or (could_have_saved(record) and is_varied(record.data)))
    is_real = is_clear or len(set(record.data)) >= LEAST_VARIETY
    return bool(record.header) or (is_firmware_format(record) and is_real)


def has_tape_signal(readings: Sequence[Reading], stretches: Sequence[Stretch]) -> bool:
    """Return whether any of a recording is a computer's signal, and not music or noise."""
    return any(map(_shows_a_machine, readings)) or holds_data(stretches)


class Judged(NamedTuple):
    """The verdict on a reading, on a record of the image, or on both where they are the same block."""

    reading: Reading | None
    record: Record | None
    verdict: Verdict
    reason: str
    """Why it is damaged. This is empty if its own check says so, or if our rules do not apply to it."""


def _paired(readings: Sequence[Reading], records: Sequence[Record]) -> list[tuple[Reading | None, Record | None]]:
    """Return each reading with the image's record whose data starts within it, and then any others, in order."""
    starts, claimed, others = [reading.record.start for reading in readings], dict[int, Record](), []
    for record in (record for record in records if record.scheme and record.pilot.pulses):
        at = bisect_right(starts, record.data_start) - 1
        if at < 0 or at in claimed or record.data_start >= readings[at].record.end:
            others.append((record.data_start, None, record))
        else:
            claimed[at] = record
    own = [(reading.record.data_start, reading, claimed.get(at)) for at, reading in enumerate(readings)]
    return [(reading, record) for _, reading, record in sorted([*own, *others], key=lambda each: each[0])]


def _is_ours(record: Record, machine: Machine | None) -> bool:
    """Return whether our rules apply to a record. They do not to another computer's, or to a mere pattern."""
    if machine is None:
        return is_firmware_format(record)
    # A loader that borrows another machine's scheme need not have its checksum.
    return record.machine is machine or (is_varied(record.data) and record.ok is not False)


def judged(readings: Sequence[Reading], records: Sequence[Record], machine: Machine | None) -> Iterator[Judged]:
    """Yield the verdict on each block. The image's bytes are judged, with the flaws that were heard there."""
    pairs = _paired(readings, records)
    shown = [(reading or Reading(record))._replace(record=record) if record else reading for reading, record in pairs]
    for (reading, record), case in zip(pairs, cases(list(filter(None, shown))), strict=True):
        rule = rule_for(case)
        is_damaged = rule.verdict is Verdict.DAMAGED and _is_ours(case.record, machine)
        reason = (rule.reason(case) if record else Text("a block is too damaged to be read")) if is_damaged else ""
        yield Judged(reading, record, rule.verdict, reason)


def unexplained(
    losses: Sequence[tuple[Stray, str]], verdicts: Sequence[Judged], damaged: Sequence[Span]
) -> Iterator[tuple[float, str]]:
    """Yield the time and the reason of each loss that no damaged file, and no loss just before it, accounts for."""
    listed, reached = [(each.record.start, each.record.end) for each in verdicts if each.record], -np.inf
    unlisted = [
        (Stray(reading.record.data_start, reading.end, Sort.DATA), reason)
        for reading, record, _, reason in verdicts
        if reading and reason and not record
        if not overlaps(listed, reading.record.data_start, reading.record.data_start + 1)
    ]
    run_over = Text("a header comes with no pause after the block before it, and is listed as a part of that")
    unlisted += (
        (Stray(reading.record.data_start, reading.end, Sort.DATA), run_over)
        for reading, record, verdict, _ in verdicts
        if reading and not record and reading.record.header and reading.record.ok and verdict is not Verdict.DAMAGED
    )
    for stray, reason in sorted([*losses, *unlisted], key=lambda loss: loss[0].start):
        if stray.start > reached + _ONE_LOSS and not overlaps(damaged, stray.start - _ONE_LOSS, stray.start):
            yield stray.end if stray.sort is Sort.PILOT else stray.start, reason
        reached = max(reached, stray.end)
