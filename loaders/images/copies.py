"""One tape from several damaged copies of it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from loaders.audio.demodulate.voting import vote
from loaders.images.recording import Recording
from loaders.images.tape import Tape
from loaders.machines.decoding import files_in
from loaders.machines.table import FIRMWARE
from loaders.tape.record import Record
from loaders.tape.signal import CLOCK
from loaders.tape.transcribe.parts import Stretch

_COMPARED_BYTES = 64
"""From the start of two records. After a drop-out their bytes are out of step."""
_LOOSE_TAIL = 8
"""Bytes at the end of a sound record that may differ between copies: a trailer, or noise."""
_LEAST_LIKENESS = 0.9
"""Of a possible 2, for equal bytes and equal lengths. Under it, two records are not paired."""
_OVERLAP = CLOCK / 10


def _likeness(first: Record, second: Record) -> float:
    """Above 0 if two records look like copies of one, by their first bytes and by how long their signal lasts."""
    if first.machine is not second.machine:
        return -1
    size = min(len(first.data), len(second.data), _COMPARED_BYTES)
    same = sum(a == b for a, b in zip(first.data[:size], second.data[:size], strict=True)) / size
    spans = [(record.signal_end - record.data_start) / record.pilot.pulse for record in (first, second)]
    if first.ok and second.ok and first.data[:-_LOOSE_TAIL] != second.data[:-_LOOSE_TAIL]:
        return -1
    return same + min(spans) / max(spans) - _LEAST_LIKENESS


def _bad_files(groups: Sequence[Sequence[Record]]) -> int:
    records = [max(group, key=lambda record: len(record.data)) for group in groups]
    return sum(file.ok is False for file in files_in(records))


def _aligned(groups: list[list[Record]], records: Sequence[Record]) -> list[list[Record]]:
    """Add one more copy's records to the groups, in order, for the most likeness. Either side may lack some."""
    totals = np.zeros((len(groups) + 1, len(records) + 1))
    for row, group in enumerate(groups, 1):
        likeness = [max(_likeness(member, record) for member in group) for record in records]
        totals[row, 1:] = np.maximum.accumulate(np.maximum(totals[row - 1, 1:], totals[row - 1, :-1] + likeness))

    def merged(theirs_last: bool) -> list[list[Record]]:
        found, row, column = [], len(groups), len(records)
        while row or column:
            theirs = column and totals[row, column] == totals[row, column - 1]
            ours = row and totals[row, column] == totals[row - 1, column]
            if theirs and (theirs_last or not ours):
                found.append([records[column := column - 1]])
            elif ours:
                found.append(groups[row := row - 1])
            else:
                row, column = row - 1, column - 1
                found.append([*groups[row], records[column]])
        return found[::-1]

    # Where each side has a record that the other lacks, the order is the one that makes more whole files.
    return min(map(merged, (True, False)), key=_bad_files)


def _best(copies: Sequence[Record]) -> Record:
    """The first sound copy; else their vote, with any parts that hold in some copy put in."""
    assert copies[0].machine
    firmware = FIRMWARE[copies[0].machine]
    sound = next((copy for copy in copies if copy.ok), None)
    if sound or len(copies) == 1 or all(copy.data == copies[0].data and not copy.broken for copy in copies):
        return sound or copies[0]
    voted = vote(copies, firmware.scheme) or max(copies, key=lambda copy: len(copy.data))
    return firmware.repair(voted, copies)


def best_of(tapes: Sequence[Tape]) -> Recording:
    """A tape with each record from a copy where it is whole, or else as the copies vote."""
    groups: list[list[Record]] = []
    for tape in tapes:
        groups = _aligned(groups, [record for record in tape.records if record.pilot.pulses])
    # The pauses, and any signal that is no record, are those of the copy that lacks least.
    guide = max(tapes, key=lambda tape: (len(tape.records), -len(tape.faults)))
    heard: list[Record | Stretch] = []
    time = 0.0
    for group in groups:
        record, own = _best(group), next((member for member in group if any(member is r for r in guide.records)), None)
        shift = time - record.start
        pilot = record.pilot._replace(start=time)
        heard.append(
            replace(record, pilot=pilot, data_start=record.data_start + shift, end=record.end + shift, fragments=())
        )
        time = record.end + shift
        rest = own.signal_end if own else np.inf
        following = next(
            (other.start for other in guide.records if other.start > rest - _OVERLAP and other is not own), np.inf
        )
        between = (
            [item for item in guide.stretches if rest < item.start < following - _OVERLAP]
            if isinstance(guide, Recording) and not (own and own.ok is False)
            else []
        )
        heard += [item._replace(signal=item.signal._replace(start=time + item.start - rest)) for item in between]
        time += max(following - rest, 0) if following < np.inf else (between[-1].end - rest if between else 0) + CLOCK
    best = Recording(", ".join(tape.name for tape in tapes), guide.format, heard, [], time, guide.block_list.machine)
    if guide.unknown_signal and not isinstance(guide, Recording):
        best.block_list.report.faults.append(f"{guide.name} has signal that is no block, and it was left out")
    best.block_list.report.faults += [] if heard else ["from start to end, no copy has a block that can be made out"]
    return best
