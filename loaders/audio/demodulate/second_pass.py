"""The second pass over one record that the first pass missed, misread or was unsure of."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from loaders.audio.demodulate.clock_recovery import Clock, Cycles, pilot_breaks, recover_cycles, track
from loaders.audio.demodulate.confidence import WEAK_BIT, is_in_doubt
from loaders.audio.demodulate.equaliser import equalised, is_overturned
from loaders.audio.demodulate.flaws import moving_mean, with_flaws_of_cycles
from loaders.audio.demodulate.matched_filter import MatchedFilter, Shape
from loaders.audio.demodulate.pilot_tones import PilotTone
from loaders.audio.source import Source, Wave
from loaders.tape.decoder import decode
from loaders.tape.record import Fragment, Pilot, Record, Scheme
from loaders.tape.signal import CLOCK, Lengths
from loaders.tape.timing import has_rom_timing

# Responses are on the matched filter's scale, on which a clean edge is about 1.7.
_CLEAN = 1.7
_PHASES = range(0, 360, 30)
_GAINS = (0.18, 0.4, 0.09)
"""Of the clock's loop, in the order tried: the usual one, one for wow, and one for noise."""
_TRIAL_CYCLES, _FIRST_CYCLES, _FALSE_STARTS = 160, 16, 8
"""A start is scored on 20 bytes, of which the first 2 must be audible. So many breaks in a pilot are tried."""
_AUDIBLE = 0.85
"""A mean strength under this is noise."""
_LONG_MEAN, _NEAR_MEAN, _SHORT_MEAN = 65, 33, 5
"""Widths in cycles: to find signal, to reach its ends, and to place them."""
_END_LEVEL, _LAST_LEVEL, _LAST_CYCLES = 0.7 * _AUDIBLE, 0.5 * _AUDIBLE, 3
"""What is enough at the ends of a stretch, and for its very last cycles, whose mean the silence drags down."""
_HOPELESS = 0.6
"""No record can be read from a start that scores less."""
_CLEAR_START = 1.5
"""A start that scores more is neither noisy nor dull, so no other way of hearing it would mend its record."""
_BONUS = 0.1
"""What a clear sync, or a pilot of the usual length, adds to a start's score. It only settles near ties."""
_RUNNERS_UP, _LIFTED_TRIES = 4, 2
_OWN_TIMING = 0.05
"""If the first pass measured bits this far from the scheme's, that timing is tried too."""
_SILENCE_CYCLES = 1500
"""So many that are not heard, about a second, end a record."""
_PATTERN_REACH = 3000
"""Cycles. No pattern for the next pilot is longer."""
_SHORTEST_FRAGMENT, _FLAW_MARGIN, _FRAGMENT_COST = 24, 4, 64
"""In cycles: the least worth keeping, those next to a flaw that may be of its making, and the harm of one more flaw."""
_RUN_UP, _START_SECONDS = 0.2 * CLOCK, 0.68
"""The clock locks on this much of a pilot, and so much audio is filtered to find its end and the first bytes."""
_OPENING_CYCLES = 256
"""More than any reader looks at, to say whether a record is its own."""
_CLEAN_PILOT = 2000
"""Pulses put before clean bits, which is enough for any scheme."""


class _Start(NamedTuple):
    """One way of hearing how a record starts."""

    score: float
    scheme: Scheme
    shape: Shape
    mix: Wave
    degrees: int
    clock: Clock
    is_equalised: bool = False


def _heard(strengths: Lengths) -> NDArray[np.bool_]:
    """Which cycles are signal. The long mean finds the stretches, and the short one their ends."""
    long = moving_mean(strengths, _LONG_MEAN) > _AUDIBLE
    near = moving_mean(long.astype(np.float64), _NEAR_MEAN) > 0
    heard = near & (moving_mean(strengths.clip(max=_CLEAN), _SHORT_MEAN) > _END_LEVEL)
    for _ in range(_LAST_CYCLES):
        heard[1:] |= heard[:-1] & (strengths[1:] > _LAST_LEVEL)
    return heard


def _shapes(pulse: float, schemes: Sequence[Scheme], first: Record | None) -> Iterator[tuple[Scheme, Shape]]:
    """Each machine's own timing, if the pilot could be its; and the timing that the first pass measured."""
    for scheme in schemes:
        short, long = sorted(pulse * ratio for ratio in scheme.ratios)
        usual = Shape(pulse, tuple(pulse * ratio for ratio in scheme.opening), short, long)
        if scheme.pilot_range[0] <= pulse <= scheme.pilot_range[1]:
            yield scheme, usual
            if ratios := scheme.real_ratios(pulse):
                short, long = sorted(pulse * ratio for ratio in ratios)
                yield scheme, Shape(pulse, (long, long), short, long)
        if first and first.machine is scheme.machine and first.sync:
            scale = pulse / first.pilot.pulse
            if (
                abs(scale * (first.zero + first.one) / (usual.short + usual.long) - 1) > _OWN_TIMING
                or pulse < scheme.pilot_range[0]
            ):
                yield scheme, Shape(pulse, tuple(scale * n for n in first.sync), scale * first.zero, scale * first.one)


def _starts(source: Source, mix: Wave, tone: PilotTone, scheme: Scheme, shape: Shape) -> Iterator[_Start]:
    usual_end = tone.start + (scheme.pilot_pulses or np.inf) * tone.pulse
    for end in (tone.end, *[usual_end] * bool(usual_end < tone.end - _RUN_UP / 2)):
        begin = max(end - _RUN_UP, tone.start)
        matched = MatchedFilter(source, mix, shape, begin, _START_SECONDS)
        for degrees in _PHASES:
            wave = matched.at_phase(degrees)
            for clock, clearness in islice(pilot_breaks(matched, wave, shape, begin), _FALSE_STARTS):
                clock = clock._replace(time=clock.time + sum(shape.opening) * clock.stretch * (scheme.reader.has_sync))
                cycles = recover_cycles(matched, wave, shape, clock, _GAINS[0], _TRIAL_CYCLES)[0]
                kinds = np.bincount(cycles.soft_bits[:_FIRST_CYCLES] > 0, minlength=2)
                goes_on = bool(scheme.next_pilot) and kinds.min() < 2
                if (
                    len(cycles.soft_bits) >= _FIRST_CYCLES
                    and cycles.strengths[:_FIRST_CYCLES].mean() > _AUDIBLE
                    and not goes_on
                ):
                    # Like the eye of an eye diagram: the mean response, less its scatter.
                    responses = np.concatenate([abs(cycles.soft_bits), cycles.strengths])
                    score = float(responses.mean() - responses.std() + clearness * _BONUS)
                    yield _Start(score + (end < tone.end) * _BONUS, scheme, shape, mix, degrees, clock)
                    break


def _opens_a_record(start: _Start, cycles: Cycles) -> bool:
    """Whether the scheme's reader takes the first of these cycles. If not, minutes more of them would be wasted."""
    long = cycles.soft_bits[:_OPENING_CYCLES] > 0
    pulses = np.where(long, start.shape.long, start.shape.short).repeat(2)
    return record_from(start.scheme, start.shape, pulses) is not None


def _whole_run(source: Source, start: _Start, gain: float, limit: float) -> tuple[Cycles, NDArray[np.bool_]]:
    """The cycles up to a long silence or the next pilot, through any drop-outs, and which of them were heard."""
    parts: list[Cycles] = []
    letters, scheme = b"", start.scheme
    ending = re.compile(rb"-{%d}" % _SILENCE_CYCLES + (b"|" + scheme.next_pilot if scheme.next_pilot else b""))
    end = None
    for cycles in track(source, start.mix, start.shape, start.clock, start.degrees, gain):
        if not parts and not _opens_a_record(start, cycles):
            break
        parts.append(cycles)
        searched = max(len(letters) - _PATTERN_REACH, 0)
        letters += (
            np.where(_heard(cycles.strengths), np.where(cycles.soft_bits > 0, *b"Ls"), ord("-"))
            .astype(np.uint8)
            .tobytes()
        )
        if match := ending.search(letters, searched):
            end = match.end("kept") if match.groupdict().get("kept") is not None else match.start()
        if match or cycles.starts.max(initial=0) > limit:
            break
    parts = parts or [Cycles(*np.empty((3, 0)))]
    whole = Cycles(*(np.concatenate(column)[:end] for column in zip(*parts, strict=True)))
    heard = _heard(whole.strengths) & (whole.starts < limit)
    runs = [run.span() for run in re.finditer(rb"\x01{%d,}" % _SHORTEST_FRAGMENT, heard.tobytes())]
    stop = runs[-1][1] if runs else 0
    return Cycles(*(column[:stop] for column in whole)), heard[:stop]


def _fragments(scheme: Scheme, cycles: Cycles, sure: NDArray[np.bool_]) -> Iterator[Fragment]:
    for run in re.finditer(rb"\x01{%d,}" % _SHORTEST_FRAGMENT, sure.tobytes()):
        first, last = run.span()
        first, last = first + _FLAW_MARGIN * (first > 0), last - _FLAW_MARGIN * (last < len(sure) - _SHORTEST_FRAGMENT)
        skipped, bits = scheme.reader.bits_of(cycles.soft_bits[first:last] > 0)
        yield Fragment(float(cycles.starts[first + skipped]), float(cycles.starts[last - 1]), bits)


def record_from(scheme: Scheme, shape: Shape, pulses: Lengths) -> Record | None:
    """The record that these clean data pulses open with, or None. One after a later leader among them is another."""
    opening = shape.opening if scheme.reader.has_sync else ()
    whole = np.concatenate([np.full(_CLEAN_PILOT, shape.pilot), opening, pulses, [CLOCK] * 2])
    record = next((item for item in decode([whole], [scheme]) if isinstance(item, Record)), None)
    return record if record and record.start < _CLEAN_PILOT * shape.pilot else None


def _attempt(
    source: Source, tone: PilotTone, start: _Start, gain: float, limit: float, others: Sequence[Record]
) -> Record | None:
    """One reading, or None. `others` are those made so far, by either pass."""
    scheme, shape = start.scheme, start.shape
    cycles, heard = _whole_run(source, start, gain, limit)
    if not len(heard):
        return None
    as_heard = cycles
    if start.is_equalised and heard.all():
        cycles = equalised(source, start.mix, cycles)
        heard = np.ones(len(cycles.starts), np.bool_)
    unbroken = int(np.argmin(np.append(heard, False)))
    sure = heard & (abs(cycles.soft_bits) > WEAK_BIT) & (cycles.strengths > WEAK_BIT)
    long = cycles.soft_bits[:unbroken] > 0
    record = record_from(scheme, shape, np.where(long, shape.long, shape.short).repeat(2))
    if record is None:
        return None
    pilot = Pilot(tone.start, shape.pilot, round((start.clock.time - tone.start) / shape.pilot))
    ends = 2 * np.cumsum(np.where(long, shape.long, shape.short))
    used = min(int(np.searchsorted(ends, record.end - record.data_start - 1)), unbroken - 1)
    goes_on = len(heard) - used > 3 * _SHORTEST_FRAGMENT
    places = np.searchsorted(record.data_start + ends, record.breaks).clip(max=used)
    record = replace(
        record,
        breaks=(*[start.clock.time] * start.clock.follows_gap, *cycles.starts[places].tolist()),
        pilot=pilot,
        data_start=start.clock.time,
        end=float(cycles.starts[used]) + 2 * shape.long,
        broken=record.broken or (goes_on and not scheme.has_strong_check),
        weak_bits=int(np.count_nonzero(~sure[:used])),
        fragments=tuple(_fragments(scheme, cycles, sure)),
        is_cut=False,  # The filter blurs the end by a few cycles.
    )
    decided = Cycles(*(column[: max(used - 2, 0)] for column in cycles))
    is_unchecked = not (scheme.has_checksum or record.broken or start.is_equalised)
    if is_in_doubt(record, decided, start.clock.half_bit is not None, others) or (
        is_unchecked and is_overturned(source, start.mix, decided)
    ):
        record = replace(record, broken=True)
    count = int(np.searchsorted(as_heard.starts, cycles.starts[used]))
    return with_flaws_of_cycles(record, Cycles(*(column[:count] for column in as_heard)), CLOCK / source.rate)


def _tries(starts: Callable[[bool], list[_Start]]) -> Iterator[tuple[_Start, float]]:
    """The clearest start at each gain, the next clearest, then with the treble lifted, and last counting bits."""
    plain = starts(False)
    yield from product(plain[:1], _GAINS)
    if plain and plain[0].score > _CLEAR_START:
        return
    yield from product(plain[1:][:_RUNNERS_UP], _GAINS[:1])
    lifted = (start for start in starts(True)[:_LIFTED_TRIES] if not plain or start.score > plain[0].score)
    yield from product(lifted, _GAINS[:2])
    if plain and not plain[0].scheme.reader.has_sync:
        counted = plain[0]._replace(clock=plain[0].clock._replace(half_bit=0))
        yield from product([counted, counted._replace(is_equalised=True)], _GAINS[::2])


def _is_final(record: Record, first: Record | None) -> bool:
    """Whether no other reading of its kind could be better: it is clear, and both passes agree or it has no check."""
    is_agreed = first is not None and record.data == first.data
    return not (record.weak_bits or record.broken) and (is_agreed or (record.ok is None and not has_rom_timing(record)))


def _ending_by(record: Record, end: float) -> Record:
    return replace(record, fragments=tuple(part for part in record.fragments if part.start < end))


def read_again(
    source: Source,
    mixes: Sequence[Wave],
    tone: PilotTone,
    limit: float,
    schemes: Sequence[Scheme],
    first: Record | None,
    is_good: Callable[[Record], bool],
    mend: Callable[[Sequence[Record], Scheme], Record | None],
) -> Record | None:
    """The first good reading of the record after this tone, or else the fullest. `first` is the first pass's.

    Noise trips each reading in other places, so `mend` makes one of them all, where a CRC can vouch for that.
    """

    def starts(muffled: bool) -> list[_Start]:
        ways = product(mixes, _shapes(tone.pulse, schemes, first))
        found = (_starts(source, mix, tone, scheme, shape._replace(muffled=muffled)) for mix, (scheme, shape) in ways)
        hopeful = (start for start in chain.from_iterable(found) if start.score > _HOPELESS)
        return sorted(hopeful, key=lambda start: -start.score)

    readings: list[Record] = []
    unchecked, may_have_a_crc = None, False
    for start, gain in _tries(starts):
        may_have_a_crc |= start.scheme.has_strong_check
        if unchecked and not start.scheme.has_strong_check:
            continue
        others = [*readings, first] if first else readings
        record = _attempt(source, tone, start, gain, np.inf if start.scheme.next_pilot else limit, others)
        if record and record.ok is False:
            record = start.scheme.repair(record, readings)
        if record and is_good(record):
            return _ending_by(record, record.end)
        if record and _is_final(record, first):
            if record.ok is not None or start.scheme.has_strong_check or not may_have_a_crc:
                return unchecked or record
            unchecked = record  # A dull CPC record, heard from a few bits in, also reads as a custom loader's.
        readings += [record] if record else []
    if unchecked:
        return unchecked
    # Noise in the next pilot lets a reading run on through it. A header has one length, so what follows is not its own.
    if ends := [record.end for record in readings if record.header and record.scheme and record.scheme.next_pilot]:
        readings = [_ending_by(record, max(ends)) for record in readings]
    scheme = readings[0].scheme if readings else None
    if scheme and scheme.has_strong_check and len(alike := [r for r in readings if r.scheme is scheme]) > 2:
        mended = mend(alike, scheme)
        if mended and is_good(mended := scheme.repair(mended, alike)):
            return replace(mended, end=alike[0].signal_end, fragments=alike[0].fragments)
    return max(
        readings, key=lambda record: sum(len(part.bits) - _FRAGMENT_COST for part in record.fragments), default=None
    )
