"""Finding data in which each bit is one cycle, short or long, at any timing.

A cycle's length is steadier than its two pulses', which the deck's filters and an off-centre threshold trade between
them. So bits are told by the cycle, and the two pulses only have to share it as that kind of bit usually does.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from loaders.recording.blocks.tones import Piece
from loaders.tape.signal import Bits, Code, Lengths

_LEAST_RATIO, _MOST_RATIO = 1.2, 6
"""A 1's cycle over a 0's."""
_WIDEST = 0.33
"""However noisy the recording, a cycle may be off by only this share of the step from a 0 to a 1. Halfway is a
guess."""
_WIDEST_OF_CYCLE = 0.3
"""Where bits are far apart, it may be off by only this share of itself."""
_WIDEST_BALANCE = 0.18
"""A cycle's balance may be off by this share of it, and a sample. A short and a long pulse differ by a third."""
_SAMPLES, _DRIFT = 2, 0.03
"""The least that it may be off: so many samples, for its two edges, and this share, for the deck's speed."""
_SPREAD, _SPREAD_PERCENTILE = 3.2, 95
"""A cycle may be off by so many times the measured jitter, which chance does not reach once in a tape."""
_SIGMAS = 6
"""That is kept within so many times the jitter from one cycle to the next, with its neighbours' pull and wow."""
_ENOUGH_CYCLES, _MEASURED_CYCLES = 64, 768
"""Jitter is measured over at least the first number of cycles, and at most the second."""
_LOPSIDED = 0.12
"""Pulses that differ on average by more than this share of their cycle were written so."""
_LEAST_BALANCE, _MOST_BALANCE = 1.2, 2.5
"""Edges that jitter move a cycle's balance 1.7 times as much as its length. Outside these, one of them is data."""
_TWO_KINDS = 1.3
"""Cycles of one kind scatter by fewer samples than this, unless noise moves their edges."""
_FIRST_STEP = 256
"""So many cycles are tried at once. Each further step is four times as long."""


class _Kinds(NamedTuple):
    """Each field has a value for a 0 and one for a 1."""

    cycle: Lengths
    balance: Lengths
    """The first pulse less the second."""
    cycle_slack: Lengths
    balance_slack: Lengths

    def read(self, pairs: Lengths) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        """Return each pair's bit, and whether the pair is near enough to it."""
        cycles, balances = pairs[:, 0] + pairs[:, 1], pairs[:, 0] - pairs[:, 1]
        bits = (cycles > self.cycle.mean()).astype(np.intp)
        near = abs(cycles - self.cycle[bits]) <= self.cycle_slack[bits]
        return bits, near & (abs(balances - self.balance[bits]) <= self.balance_slack[bits])

    def reach(self, pairs: Lengths) -> int:
        """Return how many of these pairs, from the first, are bits."""
        done, step = 0, _FIRST_STEP
        while done < len(pairs):
            fits = self.read(pairs[done : done + step])[1]
            if not fits.all():
                return done + int(fits.argmin())
            done, step = done + step, 4 * step
        return len(pairs)


def _means(values: Lengths, groups: NDArray[np.intp]) -> Lengths:
    means: Lengths = np.bincount(groups, values, 2) / np.maximum(np.bincount(groups, minlength=2), 1)
    return means


def _loose_kinds(pairs: Lengths, bits: NDArray[np.intp], sample: float) -> _Kinds:
    cycle, balance = _means(pairs.sum(axis=1), bits), _means(pairs[:, 0] - pairs[:, 1], bits)
    slack = np.minimum(_WIDEST * (cycle[1] - cycle[0]), _WIDEST_OF_CYCLE * cycle)
    return _Kinds(cycle, balance, slack, _WIDEST_BALANCE * cycle + sample)


def _measured_kinds(pairs: Lengths, row: int, sample: float) -> _Kinds | None:
    """Return the two kinds of bit that these pairs start with, with as much slack as their jitter needs; or None."""
    cycles = pairs[:row].sum(axis=1)
    kinds = _loose_kinds(pairs[:row], (2 * cycles > cycles.min() + cycles.max()).astype(np.intp), sample)
    pairs = pairs[: kinds.reach(pairs)]
    if len(pairs) < row:
        return None
    kinds = _loose_kinds(pairs, bits := kinds.read(pairs)[0], sample)
    errors, balances = pairs.sum(axis=1) - kinds.cycle[bits], pairs[:, 0] - pairs[:, 1]
    # A pulse is pulled towards its neighbours, so bits are compared with those that have the same ones.
    context = 4 * bits[:-2] + 2 * bits[1:-1] + bits[2:]
    pulls = _means(errors[1:-1], context)
    scatter = float(np.std(balances[1:-1] - _means(balances[1:-1], context)[context]))
    jitter = float(np.std(np.diff(errors[1:-1] - pulls[context]))) / np.sqrt(2)
    if scatter > _MOST_BALANCE * jitter + sample:
        return None
    # Two kinds that were taken for one differ in one pulse, and that moves the balance only as far as the cycle.
    spread, sway = float(np.std(errors)), float(np.std(balances - kinds.balance[bits]))
    is_sudden = len(pairs) < _ENOUGH_CYCLES or jitter > sample  # Unlike wow.
    if is_sudden and spread > _TWO_KINDS * sample and sway < _LEAST_BALANCE * spread:
        return None
    slack = _SAMPLES * sample + _DRIFT * kinds.cycle
    if len(pairs) >= _ENOUGH_CYCLES and (scatter > _LEAST_BALANCE * jitter or jitter < sample / 2):
        seen = _SPREAD * np.sort(abs(errors))[len(errors) * _SPREAD_PERCENTILE // 100]
        slack = np.clip(seen, slack, slack + _SIGMAS * jitter + abs(pulls).max() + _DRIFT * kinds.cycle)
    return kinds._replace(cycle_slack=np.minimum(slack, kinds.cycle_slack))


def _seeds(pulses: Lengths, row: int) -> list[int]:
    """Return where rows of so many cycles start that are of just two lengths, and change between them several times."""
    found = []
    for parity in (0, 1):
        count = (len(pulses) - parity) // (2 * row) * 2 * row
        cycles = (pulses[parity : parity + count : 2] + pulses[parity + 1 : parity + count : 2]).reshape(-1, row).T
        cycles = np.ascontiguousarray(cycles)
        low, high = cycles.min(axis=0, initial=np.inf), cycles.max(axis=0, initial=0)
        slack = np.minimum(_WIDEST * (high - low), 2 * _WIDEST_OF_CYCLE * low)
        ones = cycles > high - slack
        is_seed = (ones | (cycles < low + slack)).all(axis=0) & (high > _LEAST_RATIO * low) & (high < _MOST_RATIO * low)
        is_seed &= np.count_nonzero(ones[1:] != ones[:-1], axis=0) >= max(row // 8, 2)
        found.append(parity + 2 * row * np.flatnonzero(is_seed))
    starts: list[int] = np.sort(np.concatenate(found)).tolist()
    return starts


def as_bits(bits: NDArray[np.intp], code: Code) -> Bits:
    return Bits(np.packbits(bits.astype(np.uint8)).tobytes(), code, -len(bits) % 8)


def unpacked(bits: Bits) -> NDArray[np.intp]:
    return np.unpackbits(np.frombuffer(bits.data, np.uint8), count=8 * len(bits.data) - bits.unused).astype(np.intp)


def _segment(pairs: Lengths, kinds: _Kinds, sample: float) -> Bits:
    bits = kinds.read(pairs)[0]
    cycle, balance = _means(pairs[:, 0] + pairs[:, 1], bits), _means(pairs[:, 0] - pairs[:, 1], bits)
    if (abs(balance) <= _LOPSIDED * cycle + sample / 2).all():
        balance = np.zeros(2)
    zero, one = (tuple(np.rint([(c + b) / 2, (c - b) / 2]).tolist()) for c, b in zip(cycle, balance, strict=True))
    return as_bits(bits, Code(zero, one))


def find_bits(pulses: Lengths, sample: float, row: int) -> Iterator[Piece]:
    """Yield each run of bits that has a row of so many with both kinds in it, as far either way as it goes."""
    done, kinds = 0, None
    for seed in _seeds(pulses, row):
        if seed < done:
            continue
        ahead = pulses[seed : len(pulses) - (len(pulses) - seed) % 2].reshape(-1, 2)
        # Some loaders have thousands of short runs, all at one timing.
        forwards = kinds.reach(ahead[:_MEASURED_CYCLES]) if kinds else 0
        if not row <= forwards < _MEASURED_CYCLES // 2:
            kinds = _measured_kinds(ahead[:_MEASURED_CYCLES], row, sample)
            forwards = kinds.reach(ahead) if kinds else 0
        if kinds is None or forwards < row // 2:
            continue
        first = seed - 2 * kinds.reach(pulses[done + (seed - done) % 2 : seed].reshape(-1, 2)[::-1])
        segment = _segment(pulses[first : seed + 2 * forwards].reshape(-1, 2), kinds, sample)
        if 0 < sum(segment.code.zero) < sum(segment.code.one):  # Both kinds are still among them.
            yield Piece(first, done := seed + 2 * forwards, segment)
