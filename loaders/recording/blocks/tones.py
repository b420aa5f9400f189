"""Finding runs of pulses that are all alike."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from loaders.recording.edges.raw import runs_of
from loaders.tape.signal import Lengths, Segment, Tone

_SAMPLES, _DRIFT = 2, 0.04
"""A cycle may be off its tone's by so many samples, and this share for the deck's speed."""
_PULSE_SAMPLES = 1.5
"""One pulse may be off by so many, besides being lopsided."""
_STEP = 0.16
"""Two cycles in a row that differ by more than this share are not of one tone, however noisy."""
_LOPSIDED = 0.15
"""The share of a cycle by which its pulses may differ, as an off-centre threshold makes them."""
_SCATTER_SAMPLES, _SCATTER = 0.75, 0.015
"""Pulses that scatter by more than so many samples and this share of their length may be data."""


class Piece(NamedTuple):
    """The pulses from one index up to another, and a segment that plays them."""

    first: int
    last: int
    segment: Segment


def _split(pulses: Lengths, first: int, last: int, sample: float, least: int) -> Iterator[Piece]:
    """Yield the tones in a run whose neighbours are alike.

    It is cut where its pitch changes most, until each part holds.
    """
    waiting = [(first, last)]
    while waiting:
        first, last = waiting.pop()
        if last - first < least:
            continue
        run = pulses[first:last]
        steps, pulse = run[2:] - run[:-2], float(run.sum()) / len(run)
        if steps @ steps > 2 * len(steps) * (_SCATTER_SAMPLES * sample + _SCATTER * pulse) ** 2:
            continue
        is_steady = abs(run[:-1] + run[1:] - 2 * pulse).max() <= _SAMPLES * sample + 2 * _DRIFT * pulse
        if is_steady and abs(run - pulse).max() <= _LOPSIDED * pulse + _PULSE_SAMPLES * sample:
            yield Piece(first, last, Tone(round(pulse), last - first))
        else:
            cut = first + int(abs(np.cumsum(run - pulse))[:-1].argmax()) + 1
            waiting += (cut, last), (first, cut)


def _runs(pulses: Lengths, sample: float, least: int) -> list[list[int]]:
    """Of cycles that are evenly shared, and like the one before."""
    cycles = pulses[:-1] + pulses[1:]
    alike = abs(pulses[1:] - pulses[:-1]) <= _LOPSIDED * cycles + sample
    # A run's first cycle has none of its own to be compared with.
    alike[1:] &= ~alike[:-1] | (abs(cycles[1:] - cycles[:-1]) <= _STEP / 2 * cycles[1:] + _SAMPLES * sample)
    return runs_of(alike, least - 1)


def tone_share(pulses: Lengths, sample: float, least: int) -> float:
    """Return the most of these pulses that such tones could describe, from 0 to 1."""
    return sum(last + 1 - first for first, last in _runs(pulses, sample, least)) / len(pulses)


def find_tones(pulses: Lengths, sample: float, least: int) -> Iterator[Piece]:
    """Yield each tone of at least so many pulses."""
    for first, last in _runs(pulses, sample, least):
        yield from _split(pulses, first, last + 1, sample, least)
