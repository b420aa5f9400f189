"""A Kansas City record's bits, decided again by a filter that is fitted to the record itself.

The matched filter is the best there is against white noise. An MP3 or a dull deck instead smears each bit into its
neighbours, and a least-squares fit to the bits that were clear learns how.
"""

import numpy as np

from loaders.audio.source import Source, Wave
from loaders.recording.readings.clock_recovery import Cycles
from loaders.tape.signal import CLOCK, Lengths

_TAPS, _NEIGHBOURS = 8, (-2, -1, 1, 2)
"""The wave is summed over eighths of a bit, in the bit and one each side. These other bits are taken as known."""
_LEAST_BITS, _MOST_BITS = 512, 1 << 15
"""One filter is fitted to this range of bits. Fewer do not show every pattern, and more would only take memory."""
_WEAK_SHARE, _NO_MARGIN = 0.4, 0.01
"""Only a bit that was heard with under the first share of the usual response may be turned over."""


def whole_bits(cycles: Cycles) -> Cycles:
    """Return the cycles, with the two short ones of each 1 as the one decision that they are."""
    starts, soft_bits, strengths = cycles
    places = np.arange(len(starts))
    since_long = places - np.maximum.accumulate(np.where(soft_bits > 0, places, -1))
    firsts = np.flatnonzero((since_long == 0) | (since_long % 2 == 1))
    strongest = np.maximum.reduceat(strengths, firsts) if len(firsts) else strengths
    return Cycles(starts[firsts], soft_bits[firsts], strongest)


def _fitted(source: Source, mix: Wave, starts: Lengths, soft_bits: Lengths) -> Lengths:
    places = starts * (source.rate / CLOCK)
    bit = float(np.median(np.diff(places)))
    first = int(places[0] - 2 * bit)
    wave = source.read(first, int(places[-1] + 3 * bit)) @ mix
    sums = np.append(0, np.cumsum(wave - wave.mean(), dtype=np.float64))
    edges = places[:, np.newaxis] - first + bit * np.arange(-_TAPS, 2 * _TAPS + 1) / _TAPS
    taps = np.diff(np.interp(edges, np.arange(len(sums)), sums), axis=1)
    signs, is_clear = np.sign(soft_bits), abs(soft_bits) > _WEAK_SHARE * np.median(abs(soft_bits))
    known = np.column_stack([taps, *(np.roll(signs, shift) for shift in _NEIGHBOURS)])
    clear = known[is_clear]
    fit = known @ np.linalg.lstsq(clear.T @ clear, clear.T @ signs[is_clear])[0]
    fit *= abs(soft_bits).mean() / max(abs(fit).mean(), _NO_MARGIN)
    # A clear bit that the fit would turn over is left with no margin, so that it counts as a doubt.
    return np.where(is_clear & (fit * signs <= 0), signs * _NO_MARGIN, fit)


def _decided(source: Source, mix: Wave, bits: Cycles) -> Lengths:
    if len(bits.starts) < _LEAST_BITS:
        return bits.soft_bits
    pieces = (np.array_split(column, -(-len(column) // _MOST_BITS)) for column in (bits.starts, bits.soft_bits))
    return np.concatenate([_fitted(source, mix, *piece) for piece in zip(*pieces, strict=True)])


def equalised(source: Source, mix: Wave, cycles: Cycles) -> Cycles:
    """Return the same cycles, with their weakest bits decided again. A short record's are left as they are."""
    bits = whole_bits(cycles)
    soft_bits, numbers = _decided(source, mix, bits), np.arange(len(bits.starts))
    owners = numbers.repeat(np.where(soft_bits > 0, 1, 2))
    starts = np.interp(owners + np.append(False, owners[1:] == owners[:-1]) / 2, numbers, bits.starts)
    return Cycles(starts, soft_bits[owners], bits.strengths[owners])


def is_overturned(source: Source, mix: Wave, cycles: Cycles) -> bool:
    """Return whether the fitted filter decides any weak bit the other way."""
    bits = whole_bits(cycles)
    sizes = abs(bits.soft_bits)
    is_any_weak = len(sizes) and sizes.min() < _WEAK_SHARE * np.median(sizes)
    return bool(is_any_weak and (_decided(source, mix, bits) * bits.soft_bits < 0).any())
