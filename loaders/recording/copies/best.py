"""The best of each block, and of the signal between blocks, from several copies of a tape.

The copies are only more readings, for the same ranking and the same verdict. The tape is spliced from their own signal,
so a custom loader's is played as one of them heard it.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from loaders.common.file import FileType
from loaders.images.tape import Tape
from loaders.messages import NOWHERE, Remedy
from loaders.recording.blocks.stretches import Describer
from loaders.recording.copies.alignment import Group, Member, aligned, member_of
from loaders.recording.copies.splicing import Reel, alone, silence, spliced
from loaders.recording.readings.mending import mend
from loaders.recording.readings.reading import Reading
from loaders.recording.readings.voting import vote
from loaders.recording.strays.stray import Sort
from loaders.recording.tape import Recording, transcribe
from loaders.recording.transcript import Transcript
from loaders.recording.verdict.rules import Verdict, is_firmware_format, is_good, rank
from loaders.tape.record import Check, Record
from loaders.tape.signal import CLOCK

_LONG_PAUSE = CLOCK / 2
"""A loader's own signal is compared between copies from one such pause to the next."""
_SAME_COUNT = 16
"""Good copies of one signal differ by fewer pulses than this, at its ragged ends."""
_LONGEST_REMAINS = 15 * CLOCK
"""More signal than this beside a damaged or missing block is kept, as it may be a loader's own."""
_SLOWER_DECK = 1.2
"""One copy may take so many times as long as another over the same piece of tape."""

Span = tuple[float, float]


def _has_gap(reading: Reading, gaps: Sequence[float]) -> bool:
    return bisect_left(gaps, reading.record.data_start) < bisect_left(gaps, reading.end + _LONG_PAUSE / 2)


class _Copy:
    def __init__(self, number: int, tape: Tape) -> None:
        recording = transcribe(tape)
        assert isinstance(recording, Recording)
        self.reel, self.duration = Reel(recording.transcript), recording.transcript.duration
        self._losses = sorted(stray.start for stray, _ in recording.losses)
        gaps = sorted(stray.start for stray, _ in recording.losses if stray.sort is Sort.GAP)
        self.members = [
            member_of(number, reading, verdict is not Verdict.DAMAGED and not _has_gap(reading, gaps))
            for reading, _, verdict, _ in recording.verdicts
            if reading
        ]
        self._following = {id(a): b for a, b in pairwise([None, *self.members])}

    def following(self, member: Member | None) -> Member | None:
        """Return the record after this one or, for None, the first."""
        return self._following.get(id(member))

    def after(self, member: Member | None) -> Span:
        """Return the time between this record and the next."""
        start, following = member.reading.end if member else 0, self.following(member)
        return start, max(following.record.start if following else self.duration, start)

    def losses(self, span: Span) -> int:
        """Return how many signs of a loss start within this time."""
        return bisect_left(self._losses, span[1]) - bisect_left(self._losses, span[0] - _LONG_PAUSE / 2)

    def parted(self, span: Span) -> list[Span]:
        """Return this time cut at each long pause in it."""
        cuts = [b.start for a, b in pairwise(self.reel.recorded.between(*span)) if b.start - a.end > _LONG_PAUSE]
        return list(pairwise([span[0], *cuts, span[1]]))


def _merged(group: Group, before: Record | None) -> Iterator[Reading]:
    """Yield what the copies' bits make together."""
    readings = [member.reading for member in group]
    strength = readings[0].scheme.strength
    ways = [mend(readings)]
    if strength is Check.CRC:  # Where the evidence is even, the copies' order decides, and the CRC may say otherwise.
        ways.append(mend(readings[::-1]))
    if (
        strength is not Check.NONE or len(readings) > 2
    ):  # Two cannot outvote a fragment that was put in the wrong place.
        ways.append(vote(readings))
    longest = max(len(reading.record.data) for reading in readings)
    yield from (way for way in ways if way and (is_good(way, before) or len(way.record.data) >= longest))


def _best(group: Group, before: Record | None) -> tuple[list[Member], Reading | None]:
    """Return the copies whose reading is the best, or else none and a better one that all make together."""
    clean = [member for member in group if member.is_clean]
    clean = [member for member in clean if member.record.ok] or clean
    # One that is the start of another was cut where nothing showed it.
    clean = [a for a in clean if not any(b.content != a.content and b.content.startswith(a.content) for b in clean)]
    votes = Counter(member.content for member in clean).most_common(2)
    if len(votes) == 1 or (votes and votes[0][1] > votes[1][1]) or (votes and not is_firmware_format(clean[0].record)):
        return [member for member in clean if member.content == votes[0][0]], None
    best = max(clean or group, key=lambda member: rank(member.reading, before))
    merged = max(_merged(group, before) if group[1:] else (), key=lambda reading: rank(reading, before), default=None)
    if merged and (clean or rank(merged, before) > rank(best.reading, before)):
        return [], merged
    return ([], best.reading._replace(risk=1, is_rescued=True)) if clean else ([best], None)


def _smoothest(choices: Sequence[tuple[_Copy, Span]]) -> Transcript:
    """Return the piece with the fewest losses. Of those, it has the usual number of pulses, which a splice changes."""
    pieces = [copy.reel.piece(*span) for copy, span in choices]
    counts = [sum(signal.pulses.count for signal in piece.signals) for piece in pieces]
    usual = median(counts) if len(counts) > 2 else max(counts)

    def badness(index: int) -> tuple[int, float]:
        return choices[index][0].losses(choices[index][1]), abs(counts[index] - usual) // _SAME_COUNT

    return pieces[min(range(len(pieces)), key=badness)]


def _between(
    lasts: dict[int, Member | None], right: set[int], following: Group, copies: Sequence[_Copy]
) -> list[Transcript]:
    """Return the signal and the pauses from some copies' last records up to the next group.

    The copies in `right` have the last record as it should be. After a damaged one comes the rest of it.
    """
    nexts = {member.copy: member for member in following}
    spans = {number: copies[number].after(last) for number, last in lasts.items()}
    unbroken = [
        n for n, last in lasts.items() if copies[n].following(last) is nexts.get(n) and (n in nexts or not nexts)
    ]
    # A copy that starts late or stops early has not heard what a longer one has there.
    longest = max((spans[n][1] - spans[n][0] for n in unbroken if n in right and copies[n].losses(spans[n])), default=0)
    whole = [n for n in unbroken if n in right and _SLOWER_DECK * (spans[n][1] - spans[n][0]) >= longest]
    if not whole:
        pieces = [copies[number].reel.piece(*spans[number]) for number in unbroken or lasts]
        fullest = max(pieces, key=lambda piece: sum(signal.pulses.duration for signal in piece.signals))
        has_more = sum(signal.pulses.duration for signal in fullest.signals) > _LONGEST_REMAINS
        is_doubted = all(copies[number].losses(spans[number]) for number in unbroken or lasts) or longest > 0
        return [fullest if has_more or is_doubted else silence(min(CLOCK, *(p.duration for p in pieces)))]
    parted = [[(copies[number], part) for part in copies[number].parted(spans[number])] for number in whole]
    if any(len(parts) != len(parted[0]) for parts in parted):
        return [_smoothest([(copies[number], spans[number]) for number in whole])]
    return [_smoothest(choices) for choices in zip(*parted, strict=True)]


def _pieces(groups: Sequence[Group], copies: Sequence[_Copy]) -> Iterator[Transcript]:
    yield from _between(dict.fromkeys(range(len(copies))), set(range(len(copies))), groups[0] if groups else [], copies)
    before: Record | None = None
    for group, following in pairwise([*groups, []]):
        holders, merged = _best(group, before)
        if merged:
            yield alone(merged)
        else:
            yield _smoothest([(copies[held.copy], (held.record.start, held.reading.end)) for held in holders])
        before = merged.record if merged else holders[0].record
        lasts: dict[int, Member | None] = {member.copy: member for member in group}
        yield from _between(lasts, {held.copy for held in holders}, following, copies)


def _differences(tapes: Sequence[Tape], groups: Sequence[Group], best: Tape) -> Iterator[str]:
    """Yield whatever shows that these are not copies of one tape."""
    advice = "so they are not copies of one tape"
    if all(tape.records for tape in tapes) and tapes[1:] and not any(group[1:] for group in groups):
        yield f"they have no block in common, {advice}"
    orphans = {file.data for file in best.files if file.type is FileType.BLOCK}
    named = (file for tape in tapes for file in tape.files if file.ok is not False and file.type is not FileType.BLOCK)
    for name in dict.fromkeys(file.name for file in named if file.data in orphans):
        yield f"they have different data for {name}, {advice}"


def best_of(tapes: Sequence[Tape]) -> Recording:
    """Return a tape with each block from the copies where it is good, or else as they make it together."""
    copies, groups = [_Copy(number, tape) for number, tape in enumerate(tapes)], list[Group]()
    for copy in copies:
        groups = aligned(groups, copy.members)
    machine = next((tape.block_list.machine for tape in tapes if tape.block_list.machine), None)
    name = ", ".join(tape.name for tape in tapes)
    best = Recording(name, tapes[0].format, spliced(_pieces(groups, copies)), machine, Describer())
    for difference in _differences(tapes, groups, best):
        best.report.fault(difference, NOWHERE, Remedy("best", None))
    return best
