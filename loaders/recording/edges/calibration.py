"""Choosing how to hear a recording: which mix of its channels, how much smoothing, and how much hysteresis."""

from typing import NamedTuple

import numpy as np

from loaders.audio.source import Source, Wave
from loaders.recording.edges.edge_detector import BLOCK, USUAL_SMOOTHING, EdgeDetector, regular
from loaders.recording.edges.schmitt import schmitt_trigger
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
_MORE_EDGES = 1.03
"""Steps find a few edges that the threshold misses. If they find more than this many times as many, those are false."""
_SPIKY, _TONE_PERCENTILE = 2.3, 90
"""A deck that plays each edge as a spike has peaks of so many times its mean level. A square wave has 1, and a sine
1.6. It shows most in a pilot's pulses."""
_LONGEST_PILOT_SECONDS = 0.0008
"""Longer pulses than this sag on any deck, so they are left out of that measure."""
_HYSTERESES, _AS_STEADY = (0.25, 0.4, 0.55), 0.95
"""Such a deck rings after each spike. Of these shares of its peaks, the least is taken that leaves its tones steady."""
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


def _is_spiky(wave: Wave, rate: int, plain: Calibration) -> bool:
    filtered = EdgeDetector(rate, plain.smoothing).filtered(wave)
    is_loud = filtered.levels > plain.loudest / 4
    flips = schmitt_trigger(filtered.wave, plain.loudest / 2, False)
    is_loud &= np.bincount(flips // BLOCK, minlength=len(is_loud)) >= BLOCK / rate / _LONGEST_PILOT_SECONDS
    is_loud[1:-1] &= is_loud[2:] & is_loud[:-2]
    crests = abs(filtered.wave).reshape(-1, BLOCK).max(axis=1)[is_loud] / filtered.levels[is_loud]
    return bool(len(crests) and np.percentile(crests, _TONE_PERCENTILE) > _SPIKY)


def _for_the_deck(wave: Wave, rate: int, plain: Calibration) -> Calibration:
    """Return the calibration with hysteresis for a deck that rings, or with steps for one that is dull."""
    if _is_spiky(wave, rate, plain):
        ways = [plain._replace(hysteresis=share) for share in _HYSTERESES]
        times = [_steady_time(way.detector(rate).feed(wave)) for way in (plain, *ways)]
        for way, time in zip(ways, times[1:], strict=True):
            if time >= _AS_STEADY * max(times):
                return way

    def loud_edges(way: Calibration) -> int:
        starts = np.cumsum((detector := way.detector(rate)).feed(wave)) * (rate / CLOCK / BLOCK)
        return int(np.count_nonzero(detector.levels.take(starts.astype(np.intp), mode="clip") > plain.loudest / 2))

    by_steps = plain._replace(has_clean_steps=True)
    return by_steps if plain.has_little_hiss and loud_edges(by_steps) <= loud_edges(plain) * _MORE_EDGES else plain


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
    return _for_the_deck(probes @ best[0], source.rate, Calibration(best, smoothing, quietest, loudest))
