"""A Kansas City record's bits, decided again by a filter that is fitted to the record itself.

The matched filter is the best there is against white noise. An MP3 or a dull deck instead smears each bit into its
neighbours, and a least-squares fit to the bits as first decided learns how.
"""

import numpy as np

from loaders.audio.demodulate.clock_recovery import Cycles
from loaders.audio.source import Source, Wave
from loaders.tape.signal import CLOCK, Lengths

_TAPS, _NEIGHBOURS = 8, (-2, -1, 1, 2)
"""The wave is summed over eighths of a bit, in the bit and one each side. These other bits are taken as known."""
_LEAST_BITS, _MOST_BITS = 2048, 1 << 15
"""That one filter is fitted to. With fewer it could learn their errors too, and more would only take memory."""
_ROUNDS = 2
"""Of fitting the filter to the bits, and deciding the bits by the filter."""
_WEAK_SHARE, _NO_MARGIN = 0.4, 0.01
"""Of the usual response. Only a bit that was heard more weakly than the first may be turned over."""


def _fitted(source: Source, mix: Wave, starts: Lengths, soft_bits: Lengths) -> Lengths:
    places = starts * (source.rate / CLOCK)
    bit = float(np.median(np.diff(places)))
    first = int(places[0] - 2 * bit)
    wave = source.read(first, int(places[-1] + 3 * bit)) @ mix
    sums = np.append(0, np.cumsum(wave - wave.mean(), dtype=np.float64))
    edges = places[:, np.newaxis] - first + bit * np.arange(-_TAPS, 2 * _TAPS + 1) / _TAPS
    taps = np.diff(np.interp(edges, np.arange(len(sums)), sums), axis=1)
    fit = soft_bits
    for _ in range(_ROUNDS):
        signs = np.sign(fit)
        known = np.column_stack([taps, *(np.roll(signs, shift) for shift in _NEIGHBOURS)])
        fit = known @ np.linalg.lstsq(known.T @ known, known.T @ signs)[0]
    return fit * float(abs(soft_bits).mean() / abs(fit).mean())


def whole_bits(cycles: Cycles) -> Cycles:
    """Cycles whose bits were counted, with the two short ones of each 1 as the one decision that they were."""
    starts, soft_bits, strengths = cycles
    firsts = np.flatnonzero((soft_bits > 0) | (np.cumsum(soft_bits <= 0) % 2 == 1))
    return Cycles(
        starts[firsts], soft_bits[firsts], np.maximum.reduceat(strengths, firsts) if len(firsts) else strengths
    )


def equalised(source: Source, mix: Wave, cycles: Cycles) -> Cycles:
    """The same cycles, with their weakest bits decided again. A short record's are left as they are."""
    starts, soft_bits, strengths = whole_bits(cycles)
    if len(starts) < _LEAST_BITS:
        return cycles
    pieces = (np.array_split(column, -(-len(starts) // _MOST_BITS)) for column in (starts, soft_bits))
    fit = np.concatenate([_fitted(source, mix, *piece) for piece in zip(*pieces, strict=True)])
    is_weak = abs(soft_bits) < _WEAK_SHARE * np.median(abs(soft_bits))
    # A clear bit that the fit turns over is left with no margin, so that it counts as a doubt.
    fit = np.where(is_weak | (fit * soft_bits > 0), fit, soft_bits * _NO_MARGIN)
    counts = np.where(fit > 0, 1, 2)
    bits = np.arange(len(starts)).repeat(counts)
    times = np.interp(bits + 0.5 * np.append(False, bits[1:] == bits[:-1]), np.arange(len(starts)), starts)
    return Cycles(times, fit[bits], strengths[bits])
