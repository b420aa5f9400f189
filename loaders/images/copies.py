"""One tape from several damaged copies of it.

The copies' records are aligned, and the evidence picks each. Then the tape is put together from the copies' own
signal, cut only at pauses, so that what no record stands for is played as it was heard.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise
from statistics import median
from typing import NamedTuple

from loaders.audio.demodulate.mending import mend
from loaders.audio.demodulate.voting import vote
from loaders.common.report import clock_time
from loaders.images.alignment import Group, Reading, aligned, reading_of
from loaders.images.drowning import Drowned
from loaders.images.recording import Recording, transcribe
from loaders.images.tape import Tape
from loaders.machines.table import FIRMWARE
from loaders.tape.record import Record
from loaders.tape.signal import CLOCK, Pulses
from loaders.tape.transcribe.breaks import breaks_in_data
from loaders.tape.transcribe.damage import holds_data
from loaders.tape.transcribe.parts import Stretch

Item = Record | Stretch

_MARGIN = CLOCK / 20
"""How far a record's ends may be from those of its signal."""
_LONG_PAUSE = CLOCK / 2
"""A loader's own signal is compared between copies from one such pause to the next."""
_SAME_COUNT = 16
"""Pulses. Good copies of one signal differ by fewer, at its ragged ends."""
_LONGEST_REMAINS = 15 * CLOCK
"""More signal than this beside a damaged or missing record is kept, as it may be a loader's own."""
_SLOWER_DECK = 1.2
"""How much longer one copy may take over the same piece of tape."""


def _moved(record: Record, shift: float) -> Record:
    return replace(
        record,
        pilot=record.pilot._replace(start=record.start + shift),
        data_start=record.data_start + shift,
        end=record.end + shift,
        fragments=tuple(part._replace(start=part.start + shift, end=part.end + shift) for part in record.fragments),
        breaks=tuple(time + shift for time in record.breaks),
        clicks=tuple(time + shift for time in record.clicks),
    )


def _is_own(record: Record) -> bool:
    return bool(record.machine and FIRMWARE[record.machine].could_have_saved(record))


class _Piece(NamedTuple):
    """Some of one copy's signal, with the records that lie in its stretches, from one time to another."""

    played: Sequence[Item]
    described: Sequence[Record]
    start: float
    end: float


class _Copy:
    def __init__(self, number: int, tape: Tape) -> None:
        doubted = tape.doubted_records()
        self._drowned = tape.drowned if isinstance(tape, Recording) else ()
        if isinstance(tape, Recording):
            self.played, records = tape.played, [record for record in tape.records if record.pilot.pulses]
        elif not tape.unknown_signal and all(record.pilot.pulses and _is_own(record) for record in tape.records):
            self.played, records = list(tape.records), tape.records
        else:
            heard = transcribe(tape)
            assert isinstance(heard, Recording)
            self.played, records = heard.played, [record for record in heard.records if record.pilot.pulses]
            doubted = heard.doubted_records()
        self.readings = [reading_of(number, record, id(record) not in doubted) for record in records]
        self.duration = tape.seconds * CLOCK
        self.standing = {id(item) for item in self.played if isinstance(item, Record)}
        self._starts, self._ends = [item.start for item in self.played], [item.end for item in self.played]
        self._following = {id(a): b for a, b in pairwise(records)}

    def following(self, record: Record | None) -> Record | None:
        """The record after this one; or, for None, the first."""
        return self._following.get(id(record)) if record else next((item.record for item in self.readings), None)

    def span(self, record: Record) -> tuple[int, int]:
        """The first index in `played` of a record's signal, and the one after its last."""
        if id(record) in self.standing:
            at = bisect_left(self._starts, record.start)
            return at, at + 1
        first = bisect_right(self._ends, min(record.start + _MARGIN, record.data_start))
        last = bisect_left(self._starts, max(record.signal_end - _MARGIN, record.data_start))
        while first < last - 1 and isinstance(self.played[first], Record):
            first += 1
        return first, max(last, first)

    def body(self, records: Sequence[Record]) -> _Piece:
        played = self.played[self.span(records[0])[0] : self.span(records[-1])[1]] or records
        described = [record for record in records if id(record) not in self.standing and played is not records]
        return _Piece(played, described, played[0].start, played[-1].end)

    def tail(self, record: Record | None) -> _Piece:
        """What lies between this record and the next."""
        after = self.following(record)
        first, last = self.span(record)[1] if record else 0, self.span(after)[0] if after else len(self.played)
        start = self._ends[first - 1] if first else 0
        end = self._starts[last] if last < len(self.played) else self.duration
        return _Piece(self.played[first:last], [], start, max(end, start))

    def drowned_after(self, record: Record | None) -> Sequence[Drowned]:
        """Where noise may hide a block, between this record and the next."""
        after = self.following(record)
        times = record.data_start if record else 0, after.data_start if after else self.duration
        first, last = (bisect_left(self._drowned, time, key=lambda item: item.start) for time in times)
        return self._drowned[first:last]


class _Verdict(NamedTuple):
    record: Record
    """The best reading, or a new record if no copy has a good one."""
    holders: Sequence[Reading]
    """The copies that have it so."""
    is_disputed: bool = False


def _merged(group: Group) -> Record | None:
    """The best that the copies' bits make together."""
    records = [item.record for item in group]
    assert records[0].machine
    firmware, best = FIRMWARE[records[0].machine], None
    # Where the evidence is even, the copies' order decides, and a checksum may prefer the other way.
    ways = [(mend, records), *[(mend, records[::-1])] * firmware.scheme.has_strong_check, (vote, records)]
    for combine, ordered in ways:
        if record := combine(ordered, firmware.scheme):
            record = firmware.scheme.repair(record, records)
            if record.ok or (record.ok is None and not firmware.scheme.has_checksum):
                return record
            best = best or record
        if not firmware.scheme.has_checksum and len(records) < 3:
            break  # Two cannot outvote a fragment that was put in the wrong place.
    return best if best and best.ok is False and len(best.data) >= max(len(r.data) for r in records) else None


def _verdict(group: Group) -> _Verdict:
    """Clean copies come first, and of those the most that agree. Failing that, all are merged."""
    clean = [item for item in group if item.is_clean]
    clean = [item for item in clean if item.record.ok] or clean
    # One that is the start of another was cut where nothing showed it.
    clean = [a for a in clean if not any(b.content != a.content and b.content.startswith(a.content) for b in clean)]
    votes = Counter(item.content for item in clean).most_common(2)
    if len(votes) == 1 or (votes and votes[0][1] > votes[1][1]):
        holders = [item for item in clean if item.content == votes[0][0]]
        return _Verdict(holders[0].record, holders)
    merged = _merged(group) if len(group) > 1 else None
    if merged:
        return _Verdict(merged, [])
    best = max(clean or group, key=lambda item: (-len(item.record.breaks + item.record.clicks), len(item.record.data)))
    return _Verdict(best.record, [best], sum(not item.record.weak_bits for item in clean) > 1)


def _sections(groups: Sequence[Group], copies: Sequence[_Copy]) -> Iterator[list[Group]]:
    """The groups, in runs that no copy has a pause within."""
    section: list[Group] = []
    reached = [0] * len(copies)
    for group in groups:
        spans = {item.copy: copies[item.copy].span(item.record) for item in group}
        if section and all(first >= reached[copy] for copy, (first, _) in spans.items()):
            yield section
            section = []
        section.append(group)
        for copy, (_, last) in spans.items():
            reached[copy] = last
    yield from [section] * bool(section)


def _roughness(played: Sequence[Item]) -> tuple[int, int]:
    """The breaks in its data, and then the pulses that nothing describes."""
    segments = (part.segment for item in played if isinstance(item, Stretch) for part in item.parts)
    return len(breaks_in_data(played)), sum(segment.count for segment in segments if isinstance(segment, Pulses))


def _smoothest(pieces: Sequence[_Piece]) -> _Piece:
    """That with the fewest breaks; of those, with the usual number of pulses, which a splice changes."""
    if len(pieces) == 1:
        return pieces[0]
    counts = [sum(item.signal.pulses.count for item in piece.played if isinstance(item, Stretch)) for piece in pieces]
    usual = median(counts) if len(counts) > 2 else max(counts)

    def badness(index: int) -> tuple[int, int, int]:
        breaks, raw = _roughness(pieces[index].played)
        return breaks, int(abs(counts[index] - usual)) // _SAME_COUNT, raw

    return pieces[min(range(len(pieces)), key=badness)]


def _parted(piece: _Piece) -> list[_Piece]:
    cuts = [at for at, (a, b) in enumerate(pairwise(piece.played), 1) if b.start - a.end > _LONG_PAUSE]
    times = [piece.start, *(piece.played[at].start for at in cuts), piece.end]
    spans = zip(pairwise([0, *cuts, len(piece.played)]), pairwise(times), strict=True)
    return [_Piece(piece.played[first:last], [], start, end) for (first, last), (start, end) in spans]


def _tail(readings: Sequence[Reading | None], following: Group | None, copies: Sequence[_Copy]) -> list[_Piece]:
    """The signal and the pauses up to the next group. `readings` is the last one, or a None for each copy."""
    nexts = {item.copy: item.record for item in following or []}
    whole, others = list[_Piece](), list[_Piece]()
    for number, item in enumerate(readings):
        number, record = (item.copy, item.record) if item else (number, None)
        is_whole = copies[number].following(record) is nexts.get(number) and (number in nexts or not following)
        # After a damaged record comes the rest of it, and before a missing one what is left of that.
        (whole if is_whole and (not item or item.is_clean) else others).append(copies[number].tail(record))
    if not whole:
        pauses = (piece.end - (piece.played[-1].end if piece.played else piece.start) for piece in others)
        longest = max(others, key=lambda piece: len(piece.played))
        has_more = sum(item.end - item.start for item in longest.played) > _LONGEST_REMAINS
        return [longest if has_more else _Piece([], [], 0, min(pauses))]
    parted = [_parted(piece) for piece in whole]
    if all(len(parts) == len(parted[0]) for parts in parted):
        return [_smoothest(pieces) for pieces in zip(*parted, strict=True)]
    return [_smoothest(whole)]


def _drowned(groups: Sequence[Group], copies: Sequence[_Copy]) -> Iterator[Drowned | None]:
    """For before each group, and after the last: noise that may hide a block, if no copy shows that it does not."""
    latest: list[Record | None] = [None] * len(copies)
    for group, following in pairwise([[], *groups, []]):
        for item in group:
            latest[item.copy] = item.record
        noises = [copy.drowned_after(record) for copy, record in zip(copies, latest, strict=True)]
        spanning = set(range(len(copies))).intersection(*({item.copy for item in g} for g in (group, following) if g))
        # A copy that starts late or stops early has not heard what another's noise is over.
        length = max((item.length for at in spanning for item in noises[at]), default=0)
        clear = (copies[at].tail(latest[at]) for at in spanning if not noises[at])
        is_heard = any(noises) and any(_SLOWER_DECK * (tail.end - tail.start) >= length for tail in clear)
        yield None if is_heard else next((found[0] for found in noises if found), None)


def _body(section: Sequence[Group], verdicts: Sequence[_Verdict], copies: Sequence[_Copy]) -> list[_Piece]:
    """The signal of a section: that of a copy which has all its records right, or else the records themselves."""
    wins = Counter(item.copy for verdict in verdicts for item in verdict.holders)

    def piece(copy: int) -> _Piece:
        return copies[copy].body([item.record for group in section for item in group if item.copy == copy])

    if whole := [piece(copy) for copy, count in wins.items() if count == len(section)]:
        return [next((found for found in whole if not found.described), None) or _smoothest(whole)]
    if wins and not all(_is_own(verdict.record) or verdict.record.ok for verdict in verdicts):
        return [piece(wins.most_common(1)[0][0])]
    pieces = []
    for group, (record, *_), following in zip(section, verdicts, [*section[1:], None], strict=True):
        pieces.append(_Piece([record], [], record.start, record.end))
        pauses = [b.record.start - a.record.signal_end for a in group for b in following or [] if a.copy == b.copy]
        pieces += [_Piece([], [], 0, max(min(pauses, default=CLOCK), 0))] * bool(following)
    return pieces


def best_of(tapes: Sequence[Tape]) -> Recording:
    """A tape with each record from the copies where it is clean, or else as they make it together."""
    copies, groups = [_Copy(number, tape) for number, tape in enumerate(tapes)], list[Group]()
    for copy in copies:
        groups = aligned(groups, copy.readings)
    played, described, faults = list[Item](), list[Record](), list[str]()
    noises, drowned, time = _drowned(groups, copies), list[Drowned](), 0.0

    def add(pieces: Sequence[_Piece]) -> None:
        nonlocal time
        for piece in pieces:
            shift, time = time - piece.start, time + piece.end - piece.start
            described.extend(_moved(record, shift) for record in piece.described)
            played.extend(
                _moved(item, shift)
                if isinstance(item, Record)
                else item._replace(signal=item.signal._replace(start=item.start + shift))
                for item in piece.played
            )

    def add_noises(gaps: int) -> None:
        drowned.extend(item._replace(start=time) for item in islice(noises, gaps) if item)

    sections = list(_sections(groups, copies))
    add_noises(1)
    add(_tail([None] * len(copies), groups[0] if groups else None, copies))
    for section, following in zip(sections, [*(s[0] for s in sections[1:]), None], strict=False):
        verdicts = list(map(_verdict, section))
        if any(verdict.is_disputed for verdict in verdicts):
            faults.append(f"at {clock_time(time / CLOCK)}, the copies differ, and nothing shows which is right")
        add(_body(section, verdicts, copies))
        add_noises(len(section))
        right = {item.copy for item in verdicts[-1].holders}
        add(
            _tail(
                [item._replace(is_clean=item.is_clean and item.copy in right) for item in section[-1]],
                following,
                copies,
            )
        )
    machine = next((tape.block_list.machine for tape in tapes if tape.block_list.machine), None)
    name = ", ".join(tape.name for tape in tapes)
    best = Recording(name, tapes[0].format, played, described, time, machine, drowned)
    best.report.faults += faults + best.signal_damage()
    if not groups and not holds_data(played):
        best.report.faults[:] = ["from start to end, no copy has a block that can be made out"]
    return best
