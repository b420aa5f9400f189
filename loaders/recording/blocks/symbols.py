"""Finding data whose pulses have a few lengths, in any other arrangement than one cycle to a bit."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from loaders.recording.blocks.bits import as_bits
from loaders.recording.blocks.tones import Piece
from loaders.recording.edges.raw import runs_of
from loaders.tape.signal import Code, Lengths, Segment
from loaders.tape.symbols import Symbols

_WINDOW = 1 << 16
"""So many pulses share an alphabet, so that it follows the deck's speed."""
LEAST_PULSES = 192
"""Fewer take less room as they are, and may be alike by chance."""
_MOST_LENGTHS, _RARE = 16, 0.0005
"""So many lengths make an alphabet, and one that a smaller share of the pulses has is left out of it."""
_VALLEY = 0.15
"""Two lengths are apart where the count between them falls to this share of the lower peak."""
_SAMPLES, _DRIFT = 3.5, 0.06
"""A pulse may be off its length by so many samples, which its neighbours' pull can reach, and this share."""
_WIDEST, _LEAST_SAMPLES = 0.35, 1.2
"""It may be off by no more than this share of the way to the next length, unless that is under so many samples."""
_LEAST_FITTING, _SHORTEST_RUN = 0.96, 48
"""The share of the pulses that must fit, and how many in a row then take less room than they do as they are."""
_PULLS, _WEIGHED, _WORTH_EQUALISING = (0.25, 0.5, 0.75, 1, 1.3, 1.6), 4096, 1.1
"""An edge may come so many samples early for each factor of e in its pulse. Each is tried on so many pulses."""
_LONGEST_GROUP, _MOST_PULSES = 4, 255
"""Up to 4 pulses are tried as one symbol, and with its repeats a symbol can have 255."""
_WORTH_GROUPING = 400
"""A run needs so many units for each one more in a symbol, or the larger alphabet takes the room that it saves."""
Alphabet = list[tuple[float, ...]]


def _equalised(pulses: Lengths, before: float, sample: float) -> Lengths:
    """The pulses with the deck's pull on them undone: the longer a pulse, the further it sags and the sooner it ends.

    The strength of that is whichever makes their lengths cluster most.
    """
    logs = np.log(np.maximum(np.append(before, pulses), sample))
    steps = np.diff(logs) * sample

    def clustering(pull: float) -> float:
        counts = np.bincount(((pulses + pull * steps)[:_WEIGHED] * (2 / sample)).clip(0).astype(np.intp))
        spread = np.convolve(counts, np.ones(3))
        return float(spread @ spread)

    plain, best = clustering(0), max(_PULLS, key=clustering)
    return (pulses + best * steps).clip(0) if clustering(best) > _WORTH_EQUALISING * plain else pulses


def _lengths(pulses: Lengths, sample: float) -> Lengths:
    """Return the lengths round which the pulses cluster: the means between the valleys of their histogram."""
    bins = np.rint(pulses / sample).astype(np.intp)
    counts = np.bincount(bins)
    counts = np.append(np.where(counts > _RARE * len(pulses), counts, 0), 0)
    cuts, peak, valley = [0], 0, 0
    for at, count in enumerate(counts.tolist()):
        if peak and (not counts[valley] or counts[valley] < _VALLEY * min(peak, count)) and valley > cuts[-1]:
            cuts.append(valley)
            peak = 0
        if count >= peak or count < counts[valley]:
            peak, valley = max(peak, count), at
    sums = np.bincount(bins, pulses, len(counts)) * (counts > 0)
    spans = (slice(*span) for span in pairwise([*cuts, len(counts)]))
    return np.array([sums[span].sum() / counts[span].sum() for span in spans if counts[span].any()])


def _without_repeats(stream: NDArray[np.intp], alphabet: Alphabet) -> tuple[int, int, NDArray[np.intp], Alphabet]:
    """If some symbol only ever comes in twos, or threes, those are one symbol. Also how many it drops at each end."""
    starts = np.flatnonzero(np.diff(stream, prepend=-1))
    values, sizes = stream[starts], np.diff(starts, append=len(stream))
    inner = [sizes[1:-1][values[1:-1] == symbol] for symbol in range(len(alphabet))]
    repeats = np.array([int(np.gcd.reduce(found)) or 1 for found in inner])
    repeats[repeats * [len(row) for row in alphabet] > _MOST_PULSES] = 1
    before, after = sizes[0] % repeats[values[0]], sizes[-1] % repeats[values[-1]] * (len(sizes) > 1)
    longer = [row * count for row, count in zip(alphabet, repeats.tolist(), strict=True)]
    return int(before), int(after), values.repeat(sizes // repeats[values]), longer


def _segment(stream: NDArray[np.intp], alphabet: Alphabet) -> Segment:
    if len(alphabet) <= 2:
        return as_bits(stream, Code(alphabet[0], alphabet[-1]))
    width = max(map(len, alphabet))
    table = np.array([row + (0,) * (width - len(row)) for row in alphabet], np.uint16)
    return Symbols(np.zeros(len(alphabet), np.uint8), table, stream.astype(np.uint8))


def shortest(first: int, kinds: NDArray[np.intp], units: Alphabet, longest_group: int = _LONGEST_GROUP) -> Piece:
    """These units, of equal numbers of pulses, in the alphabet that takes least room. A few at the ends may be left."""
    found, width = [], len(units[0])
    for size in range(1, min(longest_group, 1 + len(kinds) // _WORTH_GROUPING) + 1):
        for skip in range(size):
            groups = kinds[skip : skip + (len(kinds) - skip) // size * size].reshape(-1, size)
            codes = groups @ len(units) ** np.arange(size)
            used = np.flatnonzero(np.bincount(codes))
            if len(used) > 2 * _MOST_LENGTHS:
                continue
            digits = used[:, np.newaxis] // len(units) ** np.arange(size) % len(units)
            alphabet = [sum((units[kind] for kind in row), ()) for row in digits.tolist()]
            before, after, stream, alphabet = _without_repeats(np.searchsorted(used, codes), alphabet)
            room = len(stream) * max((len(used) - 1).bit_length(), 1) / 8 + 2 * sum(map(len, alphabet))
            start, end = skip + size * before, skip + size * (len(groups) - after)
            found.append((room, first + width * start, first + width * end, stream, alphabet))
    _, start, end, stream, alphabet = min(found, key=lambda way: way[0])
    return Piece(start, end, _segment(stream, alphabet))


def find_symbols(pulses: Lengths, sample: float) -> Iterator[Piece]:
    """Yield each long run of pulses that have a few lengths."""
    for start in range(0, len(pulses), _WINDOW):
        if len(recorded := pulses[start : start + _WINDOW]) < LEAST_PULSES:
            continue
        lengths = _lengths(window := _equalised(recorded, pulses[max(start - 1, 0)], sample), sample)
        if not 0 < len(lengths) <= _MOST_LENGTHS:
            continue
        kinds = np.searchsorted(middles := (lengths[1:] + lengths[:-1]) / 2, window)
        steps = np.diff(lengths, prepend=-np.inf, append=np.inf)
        room = np.maximum(_WIDEST * np.minimum(steps[1:], steps[:-1]), _LEAST_SAMPLES * sample)
        slack = np.minimum(_SAMPLES * sample + _DRIFT * lengths, room)
        fits = abs(window - lengths[kinds]) <= slack[kinds]
        if fits.mean() >= _LEAST_FITTING:
            # One that the equaliser moved to another length is in doubt, and stays as it was heard.
            fits &= (np.searchsorted(middles, recorded) == kinds) | (
                abs(recorded - lengths[kinds]) <= _LEAST_SAMPLES * sample
            )
            units: Alphabet = [(length,) for length in np.rint(lengths).tolist()]
            yield from (
                shortest(start + first, kinds[first:last], units) for first, last in runs_of(fits, _SHORTEST_RUN)
            )
