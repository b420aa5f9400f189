"""Which records of several copies of a tape are the same one. The time grows in step with their number."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from loaders.machines.decoding import files_in
from loaders.recording.readings.reading import Reading
from loaders.tape.record import Check, Record

_COMPARED_BYTES = 64
"""So many bytes are compared at each end of two records. After a drop-out their bytes are out of step."""
_LEAST_LIKENESS = 0.9
"""Equal bytes and equal lengths each count for up to 1. With less than this in all, two records are not paired."""
_LEAST_SAME, _EQUAL = 0.5, 1.0
"""The share of compared bytes that two clean records must have in common; and what being equal adds."""
_BAND = 16
"""Between records that pair for certain, a copy may be so many records out of step."""


class Member(NamedTuple):
    """A record as one copy has it."""

    copy: int
    reading: Reading
    is_clean: bool
    """Its own copy does not call it damaged."""
    content: bytes
    """Its bytes, less what may differ between good copies: a trailer, or padding."""

    @property
    def record(self) -> Record:
        return self.reading.record


Group = list[Member]


def member_of(copy: int, reading: Reading, is_clean: bool) -> Member:
    """Return a copy's reading in the form in which it is compared with others."""
    record, content = reading.record, reading.record.data
    if reading.scheme.strength is Check.CRC and record.ok:
        content = content[:1] + record.payload
    elif reading.scheme.strength is Check.NONE:
        content = content.rstrip(b"\0")
    return Member(copy, reading, is_clean, content)


def _name_two_files(first: Record, second: Record) -> bool:
    """Return whether both are headers, with names that no misreading is likely to have made of each other."""
    if not (first.header and second.header):
        return False
    changes = sum(a != b for a, b in zip_longest(first.header.name, second.header.name))
    return changes > (0 if first.ok and second.ok else 1)


def _likeness(ours: Member, theirs: Member) -> float:
    """Above 0 if two records look like copies of one, by their bytes and by how long their signal lasts."""
    first, second = ours.record, theirs.record
    if first.machine is not second.machine:
        return -1
    if ours.content == theirs.content:
        return 2 + _EQUAL - _LEAST_LIKENESS
    size = max(min(len(first.data), len(second.data), _COMPARED_BYTES), 1)
    ends = (slice(size), slice(-size, None))
    same = max(sum(a == b for a, b in zip(first.data[end], second.data[end], strict=False)) for end in ends) / size
    is_proved = ours.reading.scheme.strength is Check.CRC and first.ok and second.ok
    if ours.is_clean and theirs.is_clean and (is_proved or same < _LEAST_SAME or _name_two_files(first, second)):
        return -1
    spans = [(item.reading.end - item.record.data_start) / item.record.pilot.pulse for item in (ours, theirs)]
    return same + min(spans) / max(*spans, 1) - _LEAST_LIKENESS


def _anchors(groups: Sequence[Group], members: Sequence[Member]) -> list[tuple[int, int]]:
    """Return the most pairs, in order, of records that are equal and that each side has only once."""
    ours = [(content, row) for row, group in enumerate(groups) for content in {item.content for item in group}]
    rows, counts = dict(ours), Counter(content for content, _ in ours)
    theirs = Counter(item.content for item in members)
    tails, ends, before = list[int](), list[tuple[int, int]](), dict[tuple[int, int], tuple[int, int] | None]()
    for column, item in enumerate(members):
        if counts[item.content] == theirs[item.content] == 1:
            pair, length = (rows[item.content], column), bisect_left(tails, rows[item.content])
            before[pair] = ends[length - 1] if length else None
            tails[length : length + 1], ends[length : length + 1] = [pair[0]], [pair]
    chain, last = [], ends[-1] if ends else None
    while last:
        chain.append(last)
        last = before[last]
    return chain[::-1]


def _likeliest(
    groups: Sequence[Group], members: Sequence[Member], rows: range, columns: range
) -> list[tuple[int, int]]:
    """Return the pairs among these rows and columns, in order, with the most likeness."""
    Path = tuple[float, tuple[int, int] | None]
    best: dict[int, Path] = {}
    """For each column in the band, the best way of pairing up to it, and its last pair."""
    before: dict[tuple[int, int], tuple[int, int] | None] = {}
    behind: Path = (0, None)
    first = columns.start
    for step, row in enumerate(rows):
        middle = columns.start + step * len(columns) // len(rows)
        while first < middle - _BAND:
            behind, first = max(behind, best.pop(first, behind), key=lambda path: path[0]), first + 1
        diagonal = left = behind
        for column in range(first, min(middle + len(columns) // len(rows) + _BAND + 1, columns.stop)):
            above = max(diagonal, best.get(column, diagonal), key=lambda path: path[0])
            total = diagonal[0] + max(_likeness(member, members[column]) for member in groups[row])
            left = max(left, above, key=lambda path: path[0])
            if total > left[0]:
                left, before[row, column] = (total, (row, column)), diagonal[1]
            best[column], diagonal = left, above
    chain, last = [], max([behind, *best.values()], key=lambda path: path[0])[1]
    while last:
        chain.append(last)
        last = before[last]
    return chain[::-1]


def _pairs(groups: Sequence[Group], members: Sequence[Member]) -> Iterator[tuple[int, int]]:
    """They end with one that is just past both sides."""
    row = column = 0
    for anchor in [*_anchors(groups, members), (len(groups), len(members))]:
        yield from _likeliest(groups, members, range(row, anchor[0]), range(column, anchor[1]))
        yield anchor
        row, column = anchor[0] + 1, anchor[1] + 1


def _bad_files(groups: Sequence[Group]) -> int:
    records = [max(group, key=lambda item: (item.is_clean, len(item.record.data))).record for group in groups]
    return sum(file.ok is False for file in files_in(records))


def aligned(groups: Sequence[Group], members: Sequence[Member]) -> list[Group]:
    """Return the groups with one more copy's records among them. Either side may lack some."""
    ours_first, theirs_first = list[Group](), list[Group]()
    row = column = 0
    for pair in _pairs(groups, members):
        ours, theirs = list(groups[row : pair[0]]), [[item] for item in members[column : pair[1]]]
        both = [[*groups[pair[0]], members[pair[1]]]] if pair[0] < len(groups) else []
        ours_first += ours + theirs + both
        theirs_first += theirs + ours + both
        row, column = pair[0] + 1, pair[1] + 1
    # Where each side has a record that the other lacks, the order is the one that makes more whole files.
    return ours_first if ours_first == theirs_first else min(ours_first, theirs_first, key=_bad_files)
