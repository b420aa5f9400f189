"""Choosing how to hear a recording: which mix of its channels, how much smoothing, and how much hysteresis."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from loaders.audio.source import Source, Wave
from loaders.recording.edges.edge_detector import BLOCK, USUAL_SMOOTHING, EdgeDetector, regular
from loaders.tape.signal import CLOCK, Lengths

_PROBES, _PROBE_BLOCKS = 32, 48
"""So many stretches of about 0.14 s are tried, which is enough for some to fall on data."""
_SMOOTHINGS = 0, USUAL_SMOOTHING, 160e-6
"""These are in seconds. The last suits the ROMs' formats under heavy hiss."""
_SMOOTHING_COST = 300
"""The share of its score that a second of smoothing loses. It must earn its place, as it blunts the fastest loaders."""
_NO_HISS, _NO_HISS_COST = 0.03, 4
"""Where the pauses are 30 dB down, the most smoothing costs four times as much. It would only even out jitter."""
_TIE_BREAK = 1e-3
"""Each later mix loses this share, so that a plain channel wins a tie."""
_LONGEST_PULSE = 0.002 * CLOCK
_LEVEL_PERCENTILES = 1, 90
"""These percentiles of the moments' levels are taken for the hiss and for the signal."""
PAUSE_LEVEL = 0.45
"""If the quietest moments are under this share of the loudest, they are pauses, and show the level of the hiss."""
_QUIET = 0.1
"""Hiss is quiet under this share of the signal's level, which is 20 dB down."""
_HYSTERESES = 0.2, 0.4
"""These are shares of the nearby peak. The first is a plain threshold, and the second passes over a deck's ringing."""
_JITTER = 60
"""Pulses are of one length if they are within about this many T-states, which is under a sample."""
_FINENESS = 4
"""That much is divided into so many bins."""
_TONE, _SAME_PITCH = 0.9, 0.12
"""A probe is of a pilot if a low threshold finds the first share of its cycles within the second of one length."""
_LEAST_AGREEMENT = 0.18
"""The pulses of a probe of data agree at least this well. Those of music and of noise do not."""
_CLEARLY_BETTER, _AS_GOOD = 1.03, 0.97
"""The highest threshold can lose edges, so it must score the first many times as well. Steps only move edges,
and so need no more than the second."""
_MORE_EDGES = 1.03
"""Steps find a few edges that the threshold misses. If they find more than this many times as many, those are false."""
MOMENT = 8
"""The levels of so many blocks, about 20 ms, are averaged."""


class Calibration(NamedTuple):
    mixes: list[Wave]
    """Ways to make one wave of the channels, as weights, with the clearest first."""
    smoothing: int
    quietest: float
    loudest: float
    hysteresis: float = 0
    """As in `EdgeDetector`."""
    has_clean_steps: bool = False
    """Whether edges are best found by the wave's steps: it has little hiss, and does not rebound after them."""

    def detector(self, rate: int) -> EdgeDetector:
        """Return an edge detector that hears in this way."""
        detector = EdgeDetector(rate, self.smoothing)
        detector.hysteresis, detector.seeks_steps = self.hysteresis, self.has_clean_steps
        return detector

    @property
    def has_little_hiss(self) -> bool:
        """Whether its pauses are quiet or, if none was met, it needed no smoothing."""
        has_pauses = self.quietest < PAUSE_LEVEL * self.loudest
        return self.quietest < _QUIET * self.loudest if has_pauses else self.smoothing == 1


def _steady_time(pulses: Lengths) -> float:
    return float(pulses[regular(pulses) & (pulses < _LONGEST_PULSE)].sum())


def _agreement(lengths: Lengths) -> float:
    """Return the chance that two of these lengths, picked by their time, are alike. Blur and false edges lower it."""
    lengths = lengths[lengths < _LONGEST_PULSE]
    times = np.bincount((lengths * (_FINENESS / _JITTER)).astype(np.intp), lengths, 1)
    near = np.convolve(times, np.bartlett(4 * _FINENESS + 1))[2 * _FINENESS :][: len(times)]
    return float(times @ near / max(times.sum(), 1) ** 2)


class _Hearing(NamedTuple):
    """What one way of hearing makes of each probe."""

    agreement: Lengths
    steadiness: Lengths
    """The share of its cycles that are of one length."""
    edges: Lengths
    is_loud: NDArray[np.bool_]


def _hearing(way: Calibration, wave: Wave, rate: int, count: int) -> _Hearing:
    pulses = (detector := way.detector(rate)).feed(wave)
    probes = np.split(
        pulses, np.searchsorted(np.cumsum(pulses), np.arange(1, count) * (len(wave) // count) * CLOCK / rate)
    )
    levels = np.resize(detector.levels, len(wave) // BLOCK).reshape(count, -1)
    cycles = [each[:-1] + each[1:] for each in probes]
    return _Hearing(
        np.array([(_agreement(a) + _agreement(b / 2)) / 2 for a, b in zip(probes, cycles, strict=True)]),
        np.array([np.mean(abs(each / np.median(each) - 1) < _SAME_PITCH) if len(each) else 0 for each in cycles]),
        np.array([len(each) for each in probes]),
        np.median(levels, axis=1) > way.loudest / 4,
    )


def _clearest(wave: Wave, rate: int, count: int, usual: Calibration) -> Calibration:
    """Return the way of hearing whose data falls most cleanly into its lengths, and which keeps the pilots whole."""
    ways = [usual, *(usual._replace(hysteresis=share) for share in _HYSTERESES)]
    ways += [usual._replace(has_clean_steps=True)] * usual.has_little_hiss
    first, plain, *_ = hearings = [_hearing(way, wave, rate, count) for way in ways]
    is_tone = np.maximum(first.steadiness, plain.steadiness) > _TONE
    is_data = first.is_loud & ~is_tone & (np.maximum(first.agreement, plain.agreement) > _LEAST_AGREEMENT)
    best, least = usual, 0.0
    for way, (agreement, steadiness, edges, _) in zip(ways, hearings, strict=True):
        score = (agreement[is_data].mean() if is_data.any() else 1) * (
            steadiness[is_tone].mean() if is_tone.any() else 1
        )
        if not way.has_clean_steps:
            margin = _CLEARLY_BETTER if way.hysteresis > _HYSTERESES[0] else 1
            best, least = (way, score) if score > margin * least else (best, least)
        elif score >= _AS_GOOD * least and edges[first.is_loud].sum() <= _MORE_EDGES * first.edges[first.is_loud].sum():
            best = way
    return best


def calibrate(source: Source) -> Calibration:
    """Return the way of hearing that gives the most regular pulses, on stretches from all through the recording."""
    size = _PROBE_BLOCKS * BLOCK * -(-source.rate // 48_000)
    starts = np.linspace(source.first, max(source.frames - size, source.first), _PROBES).astype(int)
    probes = np.concatenate([source.read(start, start + size) for start in dict.fromkeys(starts.tolist())])
    mixes = list(np.eye(source.channels, dtype=np.float32))
    if source.channels == 2:
        mixes += [np.array([0.5, sign], np.float32) for sign in (0.5, -0.5)]
    trials = []
    for number, mix in enumerate(mixes):
        for seconds in _SMOOTHINGS:
            detector = EdgeDetector(source.rate, max(round(seconds * source.rate), 1))
            pulses = detector.feed(probes @ mix)
            levels = detector.levels[: len(detector.levels) // MOMENT * MOMENT].reshape(-1, MOMENT).mean(axis=1)
            quietest, loudest = np.percentile(levels, _LEVEL_PERCENTILES).tolist()
            is_quiet = quietest < _NO_HISS * loudest
            cost = _SMOOTHING_COST * seconds * (_NO_HISS_COST if seconds > USUAL_SMOOTHING and is_quiet else 1)
            score = _steady_time(pulses) * (1 - cost) * (1 - number * _TIE_BREAK)
            trials.append((float(score), number, detector.smoothing, quietest, loudest))
    trials.sort(reverse=True)
    _, _, smoothing, quietest, loudest = trials[0]
    useful = dict.fromkeys(number for score, number, *_ in trials if score >= trials[0][0] / 2)
    best = [mixes[number] for number in useful]
    return _clearest(
        probes @ best[0], source.rate, len(probes) // size, Calibration(best, smoothing, quietest, loudest)
    )
