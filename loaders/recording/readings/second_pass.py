"""Readings of one record from the wave itself, through a matched filter, where its pulses did not give it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, islice, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from loaders.audio.source import Source, Wave
from loaders.recording.edges.pilot_tones import PilotTone
from loaders.recording.edges.raw import moving_mean
from loaders.recording.readings.clock_recovery import Clock, Cycles, pilot_breaks, recover_cycles, track
from loaders.recording.readings.confidence import WEAK_BIT, expected_errors
from loaders.recording.readings.equaliser import equalised, is_overturned
from loaders.recording.readings.flaws import with_flaws_of_cycles
from loaders.recording.readings.matched_filter import MatchedFilter, Shape
from loaders.recording.readings.reading import Fragment, Kind, Reading
from loaders.tape.decoder import decode
from loaders.tape.record import Pilot, Record, Scheme
from loaders.tape.signal import CLOCK, Lengths

# Responses are on the matched filter's scale, on which a clean edge is about 1.7.
_CLEAN = 1.7
_PHASES = range(0, 360, 30)
_TRIAL_CYCLES, _FIRST_CYCLES, _FALSE_STARTS = 160, 16, 8
"""A start is scored on 20 bytes, of which the first 2 must be audible. So many breaks in a pilot are tried."""
_AUDIBLE = 0.85
"""A mean strength under this is noise."""
_LONG_MEAN, _NEAR_MEAN, _SHORT_MEAN = 65, 33, 5
"""Means over so many cycles find the signal, reach its ends, and place them."""
_END_LEVEL, _LAST_LEVEL, _LAST_CYCLES = 0.7 * _AUDIBLE, 0.5 * _AUDIBLE, 3
"""These levels are enough at the ends of a stretch, and for its very last cycles, whose mean the silence drags down."""
_HOPELESS = 0.6
"""No record can be read from a start that scores less."""
_CLEAR_START = 1.5
"""A start that scores more is neither noisy nor dull, so no other way of hearing it would mend its record."""
_BONUS = 0.1
"""A clear sync, or a pilot of the usual length, adds this to a start's score. It only settles near ties."""
_OWN_TIMING = 0.05
"""If the first pass measured bits this far from the scheme's, that timing is tried too."""
_SILENCE_CYCLES = 1500
"""So many that are not heard, about a second, end a record."""
_PATTERN_REACH = 3000
"""No pattern for the next pilot is longer than so many cycles."""
_SHORTEST_FRAGMENT, _FLAW_MARGIN = 24, 4
"""A fragment has at least so many cycles, and leaves out those next to a flaw that may be of its making."""
_RUN_UP, _START_SECONDS = 0.2 * CLOCK, 0.68
"""The clock locks on this much of a pilot, and so much audio is filtered to find its end and the first bytes."""
_OPENING_CYCLES = 256
"""More than any reader looks at, to say whether a record is its own."""
_CLEAN_PILOT = 2000
"""So many pulses of pilot go before clean bits, which is enough for any scheme."""


class _Try(NamedTuple):
    """The settings for one attempt."""

    gain: float = 0.18
    """How readily the clock gives way."""
    start: int = 0
    """Which way of hearing the record's start it takes, counting from the clearest."""
    is_muffled: bool = False
    counts_bits: bool = False
    is_equalised: bool = False


_AGILE, _STEADY = 0.4, 0.09
_TRIES = (
    _Try(),
    _Try(_AGILE),  # The deck has wow.
    _Try(_STEADY),  # The tape is noisy.
)
_TRIES_FOR_A_POOR_START = (
    *(_Try(start=start) for start in range(1, 5)),  # Noise made another phase or channel seem the clearest.
    *(_Try(gain, start, is_muffled=True) for start in (0, 1) for gain in (0.18, _AGILE)),  # The head is dirty.
    *(  # An MP3 drops single cycles of a Kansas City byte, and smears each bit into the next.
        _Try(gain, counts_bits=True, is_equalised=is_equalised)
        for is_equalised in (False, True)
        for gain in (0.18, _STEADY)
    ),
)


class _Start(NamedTuple):
    """One way of hearing how a record starts."""

    score: float
    scheme: Scheme
    shape: Shape
    mix: Wave
    degrees: int
    clock: Clock


def _recorded(strengths: Lengths) -> NDArray[np.bool_]:
    """Return which cycles are signal. The long mean finds the stretches, and the short one their ends."""
    long = moving_mean(strengths, _LONG_MEAN) > _AUDIBLE
    near = moving_mean(long.astype(np.float64), _NEAR_MEAN) > 0
    recorded = near & (moving_mean(strengths.clip(max=_CLEAN), _SHORT_MEAN) > _END_LEVEL)
    for _ in range(_LAST_CYCLES):
        recorded[1:] |= recorded[:-1] & (strengths[1:] > _LAST_LEVEL)
    return recorded


def _shapes(pulse: float, schemes: Sequence[Scheme], first: Record | None) -> Iterator[tuple[Scheme, Shape]]:
    """Yield each machine's own timing, if the pilot could be its; and the timing that the first pass measured."""
    for scheme in schemes:
        short, long = sorted(pulse * ratio for ratio in scheme.ratios)
        usual = Shape(pulse, tuple(pulse * ratio for ratio in scheme.opening), short, long)
        if scheme.pilot_range[0] <= pulse <= scheme.pilot_range[1]:
            yield scheme, usual
            if ratios := scheme.real_ratios(pulse):
                short, long = sorted(pulse * ratio for ratio in ratios)
                yield scheme, Shape(pulse, (long, long), short, long)
        if first and first.machine is scheme.machine and 0 < sum(first.sync) < 4 * first.pilot.pulse:
            scale = pulse / first.pilot.pulse
            if (
                abs(scale * (first.zero + first.one) / (usual.short + usual.long) - 1) > _OWN_TIMING
                or pulse < scheme.pilot_range[0]
            ):
                yield scheme, Shape(pulse, tuple(scale * n for n in first.sync), scale * first.zero, scale * first.one)


def _starts(source: Source, mix: Wave, tone: PilotTone, scheme: Scheme, shape: Shape) -> Iterator[_Start]:
    sync = sum(shape.opening) if scheme.reader.has_sync else 0
    usual_end = tone.start + (scheme.pilot_pulses or np.inf) * tone.pulse
    for end in (tone.end, usual_end) if usual_end < tone.end - _RUN_UP / 2 else (tone.end,):
        begin = max(end - _RUN_UP, tone.start)
        matched = MatchedFilter(source, mix, shape, begin, _START_SECONDS)
        for degrees in _PHASES:
            wave = matched.at_phase(degrees)
            for clock, clearness in islice(pilot_breaks(matched, wave, shape, begin), _FALSE_STARTS):
                clock = clock._replace(time=clock.time + sync * clock.stretch)
                cycles = recover_cycles(matched, wave, shape, clock, _TRIES[0].gain, _TRIAL_CYCLES)[0]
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
    """Return whether the scheme's reader takes the first of these cycles.

    If not, minutes more of them would be wasted.
    """
    long = cycles.soft_bits[:_OPENING_CYCLES] > 0
    pulses = np.where(long, start.shape.long, start.shape.short).repeat(2)
    return record_from(start.scheme, start.shape, pulses) is not None


def _whole_run(source: Source, start: _Start, gain: float, limit: float) -> tuple[Cycles, NDArray[np.bool_]]:
    """Return the cycles up to a long silence or the next pilot, through any drop-outs, and which of them were heard."""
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
            np.where(_recorded(cycles.strengths), np.where(cycles.soft_bits > 0, *b"Ls"), ord("-"))
            .astype(np.uint8)
            .tobytes()
        )
        if match := ending.search(letters, searched):
            end = match.end("kept") if match.groupdict().get("kept") is not None else match.start()
        if match or cycles.starts.max(initial=0) > limit:
            break
    parts = parts or [Cycles(*np.empty((3, 0)))]
    whole = Cycles(*(np.concatenate(column)[:end] for column in zip(*parts, strict=True)))
    recorded = _recorded(whole.strengths) & (whole.starts < limit)
    runs = [run.span() for run in re.finditer(rb"\x01{%d,}" % _SHORTEST_FRAGMENT, recorded.tobytes())]
    stop = runs[-1][1] if runs else 0
    return Cycles(*(column[:stop] for column in whole)), recorded[:stop]


def _fragments(scheme: Scheme, cycles: Cycles, sure: NDArray[np.bool_]) -> Iterator[Fragment]:
    for run in re.finditer(rb"\x01{%d,}" % _SHORTEST_FRAGMENT, sure.tobytes()):
        first, last = run.span()
        first, last = first + _FLAW_MARGIN * (first > 0), last - _FLAW_MARGIN * (last < len(sure) - _SHORTEST_FRAGMENT)
        skipped, bits = scheme.reader.bits_of(cycles.soft_bits[first:last] > 0)
        yield Fragment(float(cycles.starts[first + skipped]), float(cycles.starts[last - 1]), bits)


def record_from(scheme: Scheme, shape: Shape, pulses: Lengths) -> Record | None:
    """Return the record that these clean data pulses open with, or None.

    One after a later pilot among them is another.
    """
    opening = shape.opening if scheme.reader.has_sync else ()
    whole = np.concatenate([np.full(_CLEAN_PILOT, shape.pilot), opening, pulses, [CLOCK] * 2])
    record = next((item for item in decode([whole], [scheme]) if isinstance(item, Record)), None)
    return record if record and record.start < _CLEAN_PILOT * shape.pilot else None


def _attempt(source: Source, tone: PilotTone, start: _Start, settings: _Try, limit: float) -> Reading | None:
    """Return the reading that these settings give, or None."""
    scheme, shape = start.scheme, start.shape
    if settings.counts_bits:
        start = start._replace(clock=start.clock._replace(half_bit=0))
    cycles, recorded = _whole_run(source, start, settings.gain, np.inf if scheme.next_pilot else limit)
    as_recorded = cycles
    if settings.is_equalised and len(recorded) and recorded.all():
        cycles = equalised(source, start.mix, cycles)
        recorded = np.ones(len(cycles.starts), np.bool_)
    unbroken = int(np.argmin(np.append(recorded, False)))
    halves = np.where(cycles.soft_bits[:unbroken] > 0, shape.long, shape.short)
    if not unbroken or (record := record_from(scheme, shape, halves.repeat(2))) is None:
        return None
    sure = recorded & (abs(cycles.soft_bits) > WEAK_BIT) & (cycles.strengths > WEAK_BIT)
    ends = record.data_start + 2 * np.cumsum(halves)
    used = min(int(np.searchsorted(ends, record.end - 1)), unbroken - 1)
    record = replace(
        record,
        pilot=Pilot(tone.start, shape.pilot, round((start.clock.time - tone.start) / shape.pilot)),
        data_start=start.clock.time,
        end=float(cycles.starts[used]) + 2 * shape.long,
        odd_stops=tuple(cycles.starts[np.searchsorted(ends, record.odd_stops).clip(max=used)].tolist()),
        weak_bits=int(np.count_nonzero(~sure[:used])),
        is_cut=False,  # The filter blurs the end by a few cycles.
    )
    decided = Cycles(*(column[: max(used - 2, 0)] for column in cycles))
    risk = expected_errors(decided, settings.counts_bits)
    if not (scheme.reader.has_sync or settings.is_equalised):
        risk += is_overturned(source, start.mix, decided)
    goes_on = len(recorded) - used > 3 * _SHORTEST_FRAGMENT
    fragments = (part for part in _fragments(scheme, cycles, sure) if goes_on or part.start < record.end)
    gaps = [time for time, is_gap in ((record.data_start, start.clock.follows_gap), (record.end, goes_on)) if is_gap]
    reading = Reading(record, (), risk, tuple(fragments), is_rescued=True).flawed(Kind.GAP, gaps)
    count = int(np.searchsorted(as_recorded.starts, cycles.starts[used]))
    within = Cycles(*(column[:count] for column in as_recorded))
    return with_flaws_of_cycles(reading.flawed(Kind.BREAK, record.odd_stops), within, CLOCK / source.rate)


def readings_after(
    tone: PilotTone,
    limit: float,
    source: Source,
    mixes: Sequence[Wave],
    schemes: Sequence[Scheme],
    first: Record | None,
) -> Iterator[Reading]:
    """Yield readings of the record after this tone, the likeliest first. It ends by `limit`.

    `first` is the record that its pulses gave, whose timing is tried too.
    """

    @cache
    def starts(is_muffled: bool) -> list[_Start]:
        ways = product(mixes, _shapes(tone.pulse, schemes, first))
        found = (
            _starts(source, mix, tone, scheme, shape._replace(muffled=is_muffled)) for mix, (scheme, shape) in ways
        )
        least = max([_HOPELESS, *(start.score for start in starts(False)[:1])]) if is_muffled else _HOPELESS
        hopeful = (start for start in chain.from_iterable(found) if start.score > least)
        return sorted(hopeful, key=lambda start: -start.score)

    is_clear = any(start.score > _CLEAR_START for start in starts(False)[:1])
    for settings in _TRIES if is_clear else _TRIES + _TRIES_FOR_A_POOR_START:
        for start in starts(settings.is_muffled)[settings.start :][:1]:
            suits = not (settings.counts_bits and start.scheme.reader.has_sync)
            if suits and (reading := _attempt(source, tone, start, settings, limit)):
                yield reading
