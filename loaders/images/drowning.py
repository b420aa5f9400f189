"""Blocks that a recording may have lost whole, under noise or some other sound."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from loaders.images.remains import LONGEST_HEADER
from loaders.machines.table import FIRMWARE
from loaders.tape.record import Record
from loaders.tape.transcribe.damage import SHORTEST_BLOCK
from loaders.tape.transcribe.transcript import Masked

_OVER_A_HEADER = "another sound may hide the header of the next block, which has none"
_OVER_A_BLOCK = "noise may hide a block: it is as loud as the data, or a leader shows through it"


class Drowned(NamedTuple):
    start: float
    length: float
    problem: str


def _problem(sound: Masked, before: Record | None, after: Record | None) -> str:
    """What a sound between these records may hide; or nothing, if it is more likely harmless."""
    if after and after.machine:
        firmware = FIRMWARE[after.machine]
        if after.data_start - firmware.leader(after) - sound.start < SHORTEST_BLOCK:
            return ""  # It covers only the record's own leader.
        is_nameless = not (after.header or (before and before.header))
        is_plain = sound.is_noise or firmware.could_have_saved(after)
        if is_nameless and is_plain and after.start - sound.end < LONGEST_HEADER:
            return _OVER_A_HEADER
    return _OVER_A_BLOCK * sound.is_noise


def drowned(masked: Sequence[Masked], records: Sequence[Record]) -> Iterator[Drowned]:
    """Those of the sounds that count as faults. Music and speech do only where a header is missing."""
    records = sorted(records, key=lambda record: record.data_start)
    starts, padded = [record.data_start for record in records], [None, *records, None]
    for sound in masked:
        before, after = padded[bisect_left(starts, sound.start)], padded[bisect_left(starts, sound.end) + 1]
        if problem := _problem(sound, before, after):
            yield Drowned(sound.start, sound.end - sound.start, problem)
