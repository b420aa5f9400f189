"""A tape image's records. A plain block between two pauses says what its record is, so its pulses are never made."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from loaders.tape import signal
from loaders.tape.decoder import Undecoded, decode
from loaders.tape.model import Block, BlockList
from loaders.tape.record import SILENCE, Check, Pilot, Record, Scheme
from loaders.tape.signal import CLOCK, Bits, Pause, Segment
from loaders.tape.timing import Timing

_LEAST_PILOT, _LEAST_BYTES = 2400, 3
"""With fewer pulses or bytes, the readers have doubts of their own."""
_USUAL = 0.05
"""Bits within this share of their scheme's are read alike whatever they spell."""
_TRIAL = bytes(range(0x55, 0x75))
_RUN_ON = b"\xff" * 64
"""Where a pilot is made of 1s, so many may be the next one."""


@lru_cache(maxsize=1024)
def _scheme_of(timing: Timing, first: int, schemes: tuple[Scheme, ...]) -> Scheme | None:
    """Return the scheme that the decoder finds for a block that starts so, if that is at the scheme's usual timing."""
    data = bytes([first]) + _TRIAL
    found = list(decode(signal.pulses([*timing.segments(data), Pause(CLOCK)]), schemes))
    record = next((item for item in found if isinstance(item, Record)), None)
    if not record or not record.scheme or record.data != data or record.weak_bits or record.pilot.flaws:
        return None
    ratios = np.array([timing.zero, timing.one]) / timing.pilot / record.scheme.ratios
    return record.scheme if abs(ratios - 1).max() < _USUAL else None


def _record(block: Block, start: float, schemes: tuple[Scheme, ...]) -> Record | None:
    timing, data, segments = block.timing, block.data, block.segments
    if not timing or not data or len(data) < _LEAST_BYTES or timing.pilot_pulses < _LEAST_PILOT or not timing.pilot:
        return None
    if len(segments) != 3 + bool(timing.sync) or not isinstance(bits := segments[-2], Bits) or bits.unused:
        return None
    if not isinstance(segments[-1], Pause) or segments[-1].length <= 2 * SILENCE or block.cut:
        return None
    scheme = _scheme_of(replace(timing, pilot_pulses=_LEAST_PILOT), data[0], schemes)
    if scheme is None or (scheme.strength is Check.CRC and _RUN_ON in data):
        return None
    data_start = start + timing.pilot * timing.pilot_pulses + sum(timing.sync)
    pilot, end = Pilot(start, timing.pilot, timing.pilot_pulses), data_start + bits.duration
    return Record(
        scheme, data, pilot, data_start, end, timing.zero, timing.one, timing.sync, stop_bits=len(timing.code.after)
    )


def decode_blocks(block_list: BlockList, schemes: Sequence[Scheme]) -> Iterator[Record | Undecoded]:
    """Yield what `decode` gives for the tape's pulses."""
    waiting: list[Segment] = []
    since, is_quiet, known = 0.0, True, tuple(schemes)
    for start, index in block_list.timeline():
        block = block_list.blocks[index]
        if is_quiet and (record := _record(block, start, known)):
            yield from (
                decode(signal.pulses(waiting), schemes, since) if any(not isinstance(s, Pause) for s in waiting) else ()
            )
            yield record
            waiting, since = [block.segments[-1]], record.end
        elif block.segments:
            waiting += block.segments
            is_quiet = block.pause * CLOCK > 2 * SILENCE if block.duration else is_quiet
    yield from decode(signal.pulses(waiting), schemes, since) if any(not isinstance(s, Pause) for s in waiting) else ()
