"""Transcribed signal as blocks, in the forms that every emulator knows wherever they will do."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from loaders.recording.blocks.bits import as_bits, unpacked
from loaders.recording.blocks.stretches import PILOT, RAGGED, Stretch
from loaders.recording.blocks.tones import Piece
from loaders.recording.edges.raw import RawSignal
from loaders.sentences import Text
from loaders.tape.model import Block
from loaders.tape.signal import MILLISECOND, Bits, Pause, Pulses, Segment, Tone, rounded
from loaders.tape.timing import Timing

_MOST_PILOT_PULSES = 0xFFFF
"""One block holds no longer a pilot."""
_DYING, _DYING_LEAST = 1.3, 0.8 * MILLISECOND
"""After the last bit, a pulse this much longer than a 1's, and at least this long, is the signal dying away."""
_HALF_BIT = 0.25
"""The first pulse of a last bit stands for both if it is within this fraction of a bit's."""
_SAME_PULSE = 0.06
"""A pilot within this fraction of the 1s is made of them, and then a 0 is its sync."""
_BITS_A_PULSE, _LEAST_SAMPLED = 16, 1024
"""A listed pulse takes 16 bits. So many of them go as samples, if those take less room."""
UNKNOWN = Text("unknown signal")


def _is_plain(segment: Segment) -> bool:
    """Return whether it is bits of two equal pulses each."""
    return isinstance(segment, Bits) and all(len(bit) == 2 and bit[0] == bit[1] for bit in segment.code[:2])


def _trimmed(pieces: list[Piece]) -> list[Piece]:
    """With a pilot's ragged start made even, and no ragged end after data. A last bit that no edge closed is whole."""
    if len(pieces) > 1 and isinstance(lead := pieces[0].segment, Pulses) and lead.count <= RAGGED:
        _, last, pilot = pieces[1]
        if isinstance(pilot, Tone) and pilot.count >= PILOT:
            first = lead.count - min(round(lead.duration / pilot.length), lead.count)
            pieces = [Piece(first, last, Tone(pilot.length, last - first)), *pieces[2:]]
    if len(pieces) < 2 or not isinstance(tail := pieces[-1].segment, Pulses) or tail.count > RAGGED:
        return pieces
    first, last, data = pieces[-2]
    if not isinstance(data, Bits) or not _is_plain(data):
        return pieces
    halves = np.array([data.code.zero[0], data.code.one[0]])
    holds_sync = len(pieces) > 2 and isinstance(pieces[-3].segment, Tone)
    if data.unused in (1, 1 - holds_sync) and (misfits := abs(tail.runs[0] / halves - 1)).min() < _HALF_BIT:
        return [*pieces[:-2], Piece(first, last + 1, as_bits(np.append(unpacked(data), misfits.argmin()), data.code))]
    return pieces[:-1] if tail.runs[0] > max(_DYING * halves[1], _DYING_LEAST) else pieces


def _plain_block(signal: RawSignal, segment: Segment) -> Block:
    if isinstance(segment, Tone):
        return Block(Text("pure tone"), (segment,))
    if isinstance(segment, Bits) and _is_plain(segment):
        timing = Timing(zero=segment.code.zero[0], one=segment.code.one[0])
        return Block(Text("pure data"), (segment,), segment.data, timing=timing)
    if not isinstance(segment, Pulses):
        return Block(Text("generalized data"), (segment,), segment.data if isinstance(segment, Bits) else None)
    if segment.count >= _LEAST_SAMPLED and 2 * segment.duration / signal.sample < _BITS_A_PULSE * segment.count:
        return Block(
            UNKNOWN, (Pulses(np.concatenate(list(rounded(segment.play(False), signal.sample))), signal.sample),)
        )
    return Block(UNKNOWN if segment.count >= PILOT else Text("pulse sequence"), (segment,))


def _turbo(signal: RawSignal, pieces: Sequence[Piece]) -> tuple[Block, int] | None:
    """The block of a pilot, two sync pulses and data, if these parts start so; and how many of them that takes."""
    _, end, pilot = pieces[0]
    taken = next((n for n, piece in enumerate(pieces[:3], 1) if _is_plain(piece.segment)), 0)
    if not isinstance(pilot, Tone) or pilot.pulses > _MOST_PILOT_PULSES or not taken:
        return None
    first, _, data = pieces[taken - 1]
    assert isinstance(data, Bits)
    is_led_by_ones = abs(pilot.length / data.code.one[0] - 1) < _SAME_PULSE
    if first == end and (data.unused or is_led_by_ones) and len(data.data) > 1:  # The sync was taken for a bit.
        data = as_bits(unpacked(data)[1:], data.code)
    elif first != end + 2:
        return None
    sync, bits = signal.pulses.runs[end : end + 2].tolist(), {"zero": data.code.zero[0], "one": data.code.one[0]}
    timing = Timing(pilot=pilot.length, pilot_pulses=pilot.pulses, sync=sync, **bits)  # type: ignore[arg-type]
    return Block.from_data(data.data, timing, pause=0, used_bits=8 - data.unused), taken


def blocks_of(stretch: Stretch, from_low: bool) -> Iterator[tuple[float, Block]]:
    """Yield its blocks, each with the time at which it was heard.

    `from_low` is for a stretch after a pause. There a first pulse is low, and lost in the silence, so it gains
    one if its own first is high; and a tone gains two if not.
    """
    signal, pieces = stretch.signal, _trimmed(stretch.pieces)
    first, last, opening = pieces[0]
    time = signal.start + float(signal.pulses.runs[:first].sum())
    is_high = signal.high ^ bool(first % 2)
    if from_low and isinstance(opening, Tone):
        pieces = [Piece(first, last, Tone(opening.length, opening.pulses + 2 - is_high)), *pieces[1:]]
    elif from_low and is_high:
        if isinstance(opening, Pulses):
            pieces = [Piece(first, last, Pulses(np.insert(opening.runs, 0, MILLISECOND))), *pieces[1:]]
        else:
            yield time, Block(Text("pulse sequence"), (Pulses(np.array([MILLISECOND])),))
    at = 0
    while at < len(pieces):
        block, taken = _turbo(signal, pieces[at : at + 3]) or (_plain_block(signal, pieces[at].segment), 1)
        yield time, block
        time += float(signal.pulses.runs[pieces[at].first : pieces[at + taken - 1].last].sum())
        at += taken


def with_pause(block: Block, milliseconds: int) -> Block:
    return replace(block, segments=(*block.segments, Pause(milliseconds * MILLISECOND))) if milliseconds else block
