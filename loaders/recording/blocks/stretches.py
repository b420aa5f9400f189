"""A stretch of pulses as bits, symbols and tones, with whatever is none of them left as it was heard."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from loaders.recording.blocks.bits import as_bits, find_bits, unpacked
from loaders.recording.blocks.symbols import LEAST_PULSES, find_symbols, shortest
from loaders.recording.blocks.tones import Piece, find_tones, tone_share
from loaders.recording.edges.raw import RawSignal
from loaders.tape.record import SILENCE
from loaders.tape.signal import Bits, Lengths, Pulses, Segment

_LONG_ROW, _SHORT_ROW = 32, 8
"""So many cycles show data. A short row comes by chance too, so it is only sought in what the others leave."""
PILOT, _SHORTEST_TONE = 48, 6
"""A tone of the first number of pulses means something. The second is the least that takes less room as a tone."""
_SHAPELESS = 400
"""So many pulses that nothing long describes are music or noise, unless they are all short tones."""
_NEARLY_ALL, _NO_CHANCE = 0.9, 0.5
"""A span with the first share in short pieces needs no symbols. With under the second, they came by chance."""
_PILOT_OF_BITS = 128
"""So many equal bits at the start of data, with no other pilot before them, are its pilot."""
_WORTH_REGROUPING = 256
"""Data of more bytes than this is tried as longer symbols."""
RAGGED = 3
"""A filter's ringing may add so many pulses at each end of a stretch."""
_TONE_AFTER_PAUSE = 16


def _data(pulses: Lengths, sample: float) -> Iterator[Piece]:
    """Long runs of bits, less any pilot that is made of bits; as longer symbols, if each bit is several cycles."""
    for first, last, segment in find_bits(pulses, sample, _LONG_ROW):
        assert isinstance(segment, Bits)
        bits, code = unpacked(segment), segment.code
        alike = int((bits != bits[0]).argmax())
        before = pulses[max(first - PILOT - RAGGED, 0) : first]
        if alike >= _PILOT_OF_BITS and not any(find_tones(before, sample, PILOT)):
            first, bits = first + 2 * alike, bits[alike:]
        piece = Piece(first, last, as_bits(bits, code))
        changes = np.diff(np.flatnonzero(np.diff(bits[: 8 * _WORTH_REGROUPING])))
        if len(bits) > 8 * _WORTH_REGROUPING and max(np.gcd.reduce(changes[::2]), np.gcd.reduce(changes[1::2])) > 1:
            regrouped = shortest(first, bits, [code.zero, code.one], 1)
            piece = regrouped if isinstance(regrouped.segment, Bits) and regrouped.segment.code != code else piece
        yield piece


def _gaps(pieces: list[Piece], size: int) -> list[tuple[int, int]]:
    starts, ends = [0, *(piece.last for piece in pieces)], [*(piece.first for piece in pieces), size]
    return [(start, end) for start, end in zip(starts, ends, strict=True) if end > start]


def _fill(pieces: list[Piece], pulses: Lengths, find: Callable[[Lengths], Iterable[Piece]], least: int) -> None:
    """Add what is found in each gap of at least so many pulses."""
    for start, end in _gaps(pieces, len(pulses)):
        if end - start >= least:
            pieces.extend(Piece(start + first, start + last, s) for first, last, s in find(pulses[start:end]))
    pieces.sort(key=lambda piece: piece.first)


def _short_pieces(pulses: Lengths, sample: float, share: float) -> list[Piece]:
    """Short runs of bits and short tones, if they make up that share of the pulses."""
    is_short = len(pulses) <= _SHAPELESS
    if not is_short and (share == _NEARLY_ALL or tone_share(pulses, sample, _SHORTEST_TONE) < _NEARLY_ALL):
        return []
    pieces = list(find_bits(pulses, sample, _SHORT_ROW)) if is_short else []
    _fill(pieces, pulses, lambda span: find_tones(span, sample, _SHORTEST_TONE), _SHORTEST_TONE)
    return pieces if sum(piece.last - piece.first for piece in pieces) >= share * len(pulses) else []


def pieces_of(signal: RawSignal) -> list[Piece]:
    """Pieces that follow one another from its first pulse to its last."""
    runs, sample = signal.pulses.runs, signal.sample
    pulses, pieces = runs.astype(np.float64), list[Piece]()
    _fill(pieces, pulses, lambda span: _data(span, sample), 2 * _LONG_ROW)
    _fill(pieces, pulses, lambda span: find_tones(span, sample, PILOT), PILOT)
    _fill(pieces, pulses, lambda span: _short_pieces(span, sample, _NEARLY_ALL), LEAST_PULSES)
    _fill(pieces, pulses, lambda span: find_symbols(span, sample), LEAST_PULSES)
    _fill(pieces, pulses, lambda span: _short_pieces(span, sample, _NO_CHANCE), 2 * _SHORT_ROW)
    pieces += (Piece(start, end, Pulses(runs[start:end])) for start, end in _gaps(pieces, len(pulses)))
    return sorted(pieces, key=lambda piece: piece.first)


class Stretch(NamedTuple):
    """Signal between two pauses, with its pieces."""

    signal: RawSignal
    pieces: list[Piece]

    @property
    def start(self) -> float:
        return self.signal.start

    @property
    def end(self) -> float:
        return self.signal.end

    def as_pulses(self) -> "Stretch":
        """Return it with nothing described."""
        return Stretch(self.signal, [Piece(0, self.signal.pulses.count, self.signal.pulses)])

    def timed(self) -> Iterator[tuple[Segment, float, float]]:
        """Yield each of its pieces, with when it was heard to start and to end."""
        durations = np.add.reduceat(self.signal.pulses.runs, [piece.first for piece in self.pieces], dtype=np.float64)
        edges = (self.start + np.cumsum([0, *durations])).tolist()
        return zip((piece.segment for piece in self.pieces), edges, edges[1:], strict=False)


def _between_pauses(signal: RawSignal) -> Iterator[RawSignal]:
    """A long pulse is a pause if a tone follows it, or nothing does. Anywhere else its level may matter."""
    runs, first, time = signal.pulses.runs, 0, signal.start
    long = np.flatnonzero(runs >= SILENCE)
    for at in long[np.diff(long, append=len(runs) + PILOT) > _TONE_AFTER_PAUSE + RAGGED].tolist():
        after = runs[at + 1 + RAGGED :][:_TONE_AFTER_PAUSE].astype(np.float64)
        if at == len(runs) - 1 or (
            len(after) == _TONE_AFTER_PAUSE and any(find_tones(after, signal.sample, len(after)))
        ):
            if at > first:
                yield signal.between(first, at, time)
            first, time = at + 1, time + float(runs[first : at + 1].sum())
    if len(runs) > first:
        yield signal.between(first, len(runs), time) if first else signal


class Describer:
    """Cuts signals into stretches and pieces. It remembers them, as that is the slowest step for a custom loader."""

    def __init__(self) -> None:
        self._done: dict[tuple[float, int, bool], list[Stretch]] = {}

    def stretches(self, signals: Iterable[RawSignal]) -> list[Stretch]:
        """Return the stretches of these signals, in order."""
        found = []
        for signal in signals:
            if (key := (signal.start, signal.pulses.count, signal.high)) not in self._done:
                self._done[key] = [Stretch(own, pieces_of(own)) for own in _between_pauses(signal)]
            found += self._done[key]
        return found
