"""Any tape as TZX. A block that TZX already has is written as it was; any other is spelled out segment by segment."""

from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np

from loaders.tape import signal
from loaders.tape.formats.tzx import blocks as kinds
from loaders.tape.formats.tzx import reader as tzx
from loaders.tape.model import Block, BlockList
from loaders.tape.signal import MILLISECOND, Bits, Level, Pause, Pulses, Segment, Stop, Tone

_WORD = 0xFFFF


def write(block_list: BlockList) -> bytes:
    if any(block.is_flow_control for block in block_list.blocks) and not all(
        _as_it_was(block_list, block) for block in block_list.blocks
    ):
        block_list = block_list.pick(
            set(range(len(block_list.blocks)))
        )  # Spelling a block out would shift the targets of jumps.
    raws: list[bytes | None] = []
    high, unplayed = False, list[Segment]()
    for block in block_list.blocks:
        if _as_it_was(block_list, block):
            raws.append(block.tzx)
            unplayed += block.segments
            continue
        raws += [tzx.block(kinds.TEXT, data=block.note.encode("latin-1", "replace")[:255]).tzx] if block.note else []
        for segment in block.segments:
            high, unplayed = _level_after(unplayed, high), [segment]
            raws += (spelled.tzx for spelled in _spelled(segment, high))
    return tzx.write(block_list, [raw for raw in raws if raw])


def _as_it_was(block_list: BlockList, block: Block) -> bool:
    """A cut block's length would swallow whatever followed it."""
    return block.tzx is not None and (not block.cut or block is block_list.blocks[-1])


def _level_after(segments: Iterable[Segment], high: bool) -> bool:
    return high ^ (sum(len(lengths) for lengths in signal.played(segments, high)) % 2 == 1)


def pause(ticks: float) -> Iterator[Block]:
    left = round(ticks / MILLISECOND)
    for done in range(0, left, _WORD):
        yield tzx.block(kinds.PAUSE, pause=min(left - done, _WORD))


def _level(high: bool) -> Block:
    return tzx.block(kinds.LEVEL, data=bytes([high]))


def _spelled(segment: Segment, high: bool) -> Iterator[Block]:
    match segment:
        case Level():
            yield from [_level(segment.high)] if segment.high != high else []
        case Stop():
            yield tzx.block(kinds.STOP_48K, data=b"") if segment.only_48k else tzx.block(kinds.PAUSE, pause=0)
        case Pause(length) if length % MILLISECOND == 0 and length:
            yield from pause(length)
        case Tone(length, pulses) if length <= _WORD and length % 1 == 0:
            for done in range(0, pulses, _WORD):
                yield tzx.block(kinds.TONE, length=int(length), pulses=min(pulses - done, _WORD))
        case Bits(data, code, unused) if data and not code.low_bit_first and all(code.zero + code.one):
            yield _data(data, code.zero, code.one, unused)
        case Pulses(_, unit) if unit != 1:
            yield from _sampled(segment, high)
        case _:
            for runs in signal.rounded(segment.play(high), 1):
                yield from _sequences(runs.tolist())


def _data(data: bytes, zero: tuple[float, ...], one: tuple[float, ...], unused: int) -> Block:
    if zero == zero[:1] * 2 and one == one[:1] * 2 and zero and one and len(data) < 1 << 24:
        fields = {"zero": round(zero[0]), "one": round(one[0]), "used_bits": 8 - unused, "pause": 0}
        return tzx.block(kinds.PURE_DATA, data=data, **fields)
    table, _ = signal.ragged([zero, one])
    body = {
        **dict.fromkeys(("pause", "pilot_total", "pilot_width", "pilot_symbols"), 0),
        "pilot_alphabet": None,
        "pilot_stream": b"",
        "data_total": len(data) * 8 - unused,
        "data_width": table.shape[1],
        "data_symbols": 2,
        "data_alphabet": b"".join(b"\0" + row.astype("<u2").tobytes() for row in table),
        "data": data,
    }
    return tzx.block(kinds.GENERALIZED, data=kinds.GeneralizedBody.build(body))


def _sequences(runs: list[int]) -> Iterator[Block]:
    """Pulses in ticks. One too long for 16 bits goes in parts, with a pulse of no length to undo each edge."""
    parts: list[int] = []
    for too_long, group in groupby(runs, _WORD.__lt__):
        for run in group if too_long else ():
            parts += [_WORD, 0] * (run // _WORD) + [run % _WORD]
        parts += group
    for start in range(0, len(parts), 255):
        yield tzx.block(kinds.SEQUENCE, pulses=parts[start : start + 255])


def _sampled(segment: Pulses, high: bool) -> Iterator[Block]:
    """Recorded pulses as direct recordings, which more emulators read than CSW blocks.

    Their sample time is a whole number of ticks, so they run at twice the rate: each edge then stays within a
    quarter of a sample, and comes back exactly.
    """
    ticks = min(max(int(segment.unit / 2), 20), 80)
    for runs in signal.rounded(segment.play(high), ticks):
        ends = np.cumsum(runs)
        for start in range(0, int(ends[-1]), 1 << 24):
            part = np.diff(np.clip(ends, start, start + (1 << 24)), prepend=start).astype(np.intp)
            levels = np.repeat((np.arange(len(runs)) + high & 1).astype(np.uint8), part)
            fields = {"ticks": ticks, "pause": 0, "used_bits": (len(levels) - 1) % 8 + 1}
            yield tzx.block(kinds.DIRECT, data=np.packbits(levels).tobytes(), **fields)
        high ^= len(runs) % 2 == 1
    yield _level(high)
