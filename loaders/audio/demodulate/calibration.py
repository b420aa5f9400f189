"""Choosing how to hear a recording: which mix of its channels, and how much smoothing."""

from typing import NamedTuple

import numpy as np

from loaders.audio.demodulate.edge_detector import BLOCK, USUAL_SMOOTHING, EdgeDetector, regular
from loaders.audio.source import Source, Wave
from loaders.tape.signal import CLOCK

_PROBES, _PROBE_BLOCKS = 32, 48
"""So many stretches of about 0.14 s are tried, which is enough for some to fall on data."""
_SMOOTHINGS = 0, USUAL_SMOOTHING, 160e-6
"""In seconds. The last suits the ROMs' formats under heavy hiss."""
_SMOOTHING_COST = 300
"""The share of its score that a second of smoothing loses. It must earn its place, as it blunts the fastest loaders."""
_NO_HISS, _NO_HISS_COST = 0.03, 4
"""Where the pauses are 30 dB down, the most smoothing costs four times as much. It would only even out jitter."""
_TIE_BREAK = 1e-3
"""Each later mix loses this share, so that a plain channel wins a tie."""
_LONGEST_PULSE = 0.002 * CLOCK
_LEVEL_PERCENTILES = 1, 90
"""Of the moments' levels: those taken for the hiss, and for the signal."""
PAUSE_LEVEL = 0.45
"""If the quietest moments are under this share of the loudest, they are pauses, and show the level of the hiss."""
_QUIET = 0.1
"""Of the signal's level: hiss 20 dB down."""
_MORE_EDGES = 1.03
"""Steps find a few edges that the threshold misses. If they find more than this many times as many, those are false."""
MOMENT = 8
"""Blocks whose levels are averaged, which is about 20 ms."""


class Calibration(NamedTuple):
    mixes: list[Wave]
    """Ways to make one wave of the channels, as weights, with the clearest first."""
    smoothing: int
    quietest: float
    loudest: float
    has_clean_steps: bool
    """Whether edges are best found by the wave's steps: it has little hiss, and does not rebound after them."""


def _has_clean_steps(wave: Wave, rate: int, smoothing: int, quietest: float, loudest: float) -> bool:
    if not (quietest < _QUIET * loudest if quietest < PAUSE_LEVEL * loudest else smoothing == 1):
        return False
    counts = []
    for seeks_steps in (False, True):
        detector = EdgeDetector(rate, smoothing)
        detector.seeks_steps = seeks_steps
        starts = np.cumsum(detector.feed(wave)) * (rate / CLOCK / BLOCK)
        counts.append(np.count_nonzero(detector.levels.take(starts.astype(np.intp), mode="clip") > loudest / 2))
    return bool(counts[1] <= counts[0] * _MORE_EDGES)


def calibrate(source: Source) -> Calibration:
    """The mixes and the smoothing that give the most regular pulses, on stretches from all through the recording."""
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
            in_step = pulses[regular(pulses) & (pulses < _LONGEST_PULSE)].sum()
            score = in_step * (1 - cost) * (1 - number * _TIE_BREAK)
            trials.append((float(score), number, detector.smoothing, quietest, loudest))
    trials.sort(reverse=True)
    _, _, smoothing, quietest, loudest = trials[0]
    useful = dict.fromkeys(number for score, number, *_ in trials if score >= trials[0][0] / 2)
    best = [mixes[number] for number in useful]
    return Calibration(
        best,
        smoothing,
        quietest,
        loudest,
        _has_clean_steps(probes @ best[0], source.rate, smoothing, quietest, loudest),
    )
