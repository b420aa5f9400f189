"""Any tape as TZX. A block that TZX already has is written as it was; any other is spelled out segment by segment."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from loaders import limits
from loaders.tape import signal
from loaders.tape.formats.tzx import blocks as kinds
from loaders.tape.formats.tzx.reader import Header, StoredBlock, StoredFile
from loaders.tape.model import Block, BlockList
from loaders.tape.signal import MILLISECOND, Bits, Level, Pause, Pulses, Segment, Stop, Tone
from loaders.tape.symbols import Symbols
from loaders.tape.timing import rom_timing

_WORD, _TRIPLE = 0xFFFF, 1 << 24
_SAMPLE_T_STATES = 20, 80
"""The limits of a direct recording's sample time: finer wastes room, and coarser than 44,100 Hz loses edges."""
_KANSAS_CITY = {
    "zero_pulses": 2,
    "one_pulses": 4,
    "start_bits": 1,
    "start_value": 0,
    "stop_bits": 2,
    "stop_value": 1,
    "high_bit_first": False,
}


def write(block_list: BlockList) -> bytes:
    if any(block.is_flow_control for block in block_list.blocks) and not all(
        _as_one(block_list, block) for block in block_list.blocks
    ):
        # Spelling a block out would shift the targets of jumps.
        block_list = block_list.pick(set(range(len(block_list.blocks))))
    raws: list[bytes] = []
    high, unplayed = False, list[Segment]()
    for block in block_list.blocks:
        if raw := _as_one(block_list, block):
            raws.append(raw)
            unplayed += block.segments
            continue
        raws += [kinds.TEXT.build(data=block.note.encode("latin-1", "replace")[:255])] if block.note else []
        for segment in block.segments:
            high, unplayed = _level_after(unplayed, high), [segment]
            raws += _spelled(segment, high)
    limits.BLOCKS.check(len(raws))
    (major, minor), trailer = block_list.stored if isinstance(block_list.stored, StoredFile) else StoredFile()
    return bytes(Header.build({"major": major, "minor": minor})) + b"".join(raws) + trailer


def _as_one(block_list: BlockList, block: Block) -> bytes | None:
    """Return the one TZX block that says all of this block, or None if it takes several."""
    if isinstance(block.stored, StoredBlock):  # A cut block's length would swallow whatever followed it.
        return block.stored.raw if not block.cut or block is block_list.blocks[-1] else None
    timing, data, pause = block.timing, block.data or b"", round(block.pause * 1000)
    if timing is None or len(data) >= _TRIPLE:
        return None
    fields = {name: round(getattr(timing, name)) for name in ("pilot", "pilot_pulses", "zero", "one")}
    used_bits = 8 - next(segment.unused for segment in block.segments if isinstance(segment, Bits))
    sync = list(map(round, timing.sync))
    if max(pause, *fields.values(), *sync) > _WORD:
        return None
    if timing.encoding == "kansas-city" and not sync:
        body = kinds.KansasBody.build(fields | {"pause": pause, "shape": _KANSAS_CITY, "data": data})
        return kinds.KANSAS.build(data=body)
    if timing == rom_timing(data) and used_bits == 8 and len(data) <= _WORD:
        return kinds.STANDARD.build(data=data, pause=pause)
    if timing.encoding == "two-pulse" and not sync and not timing.pilot_pulses:
        bits = {"zero": fields["zero"], "one": fields["one"]}
        return kinds.PURE_DATA.build(data=data, pause=pause, used_bits=used_bits, **bits)
    if timing.encoding == "two-pulse" and len(sync) == 2:
        return kinds.TURBO.build(data=data, pause=pause, used_bits=used_bits, sync=sync, **fields)
    return None


def _level_after(segments: Iterable[Segment], high: bool) -> bool:
    return high ^ (sum(len(lengths) for lengths in signal.played(segments, high)) % 2 == 1)


def _pauses(ticks: float) -> Iterator[bytes]:
    left = round(ticks / MILLISECOND)
    for done in range(0, left, _WORD):
        yield kinds.PAUSE.build(pause=min(left - done, _WORD))


def _level(high: bool) -> bytes:
    return kinds.LEVEL.build(data=bytes([high]))


def _spelled(segment: Segment, high: bool) -> Iterator[bytes]:
    match segment:
        case Level():
            yield from [_level(segment.high)] if segment.high != high else []
        case Stop():
            yield kinds.STOP_48K.build(data=b"") if segment.only_48k else kinds.PAUSE.build(pause=0)
        case Pause(length) if length % MILLISECOND == 0 and length:
            yield from _pauses(length)
        case Tone(length, pulses) if length <= _WORD and length % 1 == 0:
            for done in range(0, pulses, _WORD):
                yield kinds.TONE.build(length=int(length), pulses=min(pulses - done, _WORD))
        case Bits(data, code, unused) if (
            data and not code.low_bit_first and all(0 < n <= _WORD for n in code.zero + code.one)
        ):
            yield _data(data, code.zero, code.one, unused)
        case Symbols(starts, table, stream, None) if len(table) > 1 and len(stream) and not starts.any():
            depth = (len(table) - 1).bit_length()
            bits = np.unpackbits(stream[:, np.newaxis], axis=1)[:, 8 - depth :]
            yield _generalized(table, len(stream), np.packbits(bits).tobytes())
        case Pulses(_, unit) if unit != 1:
            yield from _sampled(segment, high)
        case _:
            for runs in signal.rounded(segment.play(high), 1):
                yield from _sequences(runs.tolist())


def _data(data: bytes, zero: tuple[float, ...], one: tuple[float, ...], unused: int) -> bytes:
    if zero == zero[:1] * 2 and one == one[:1] * 2 and zero and one and len(data) < _TRIPLE:
        fields = {"zero": round(zero[0]), "one": round(one[0]), "used_bits": 8 - unused, "pause": 0}
        return kinds.PURE_DATA.build(data=data, **fields)
    return _generalized(signal.ragged([zero, one])[0], len(data) * 8 - unused, data)


def _generalized(table: NDArray[Any], symbols: int, data: bytes) -> bytes:
    body = {
        **dict.fromkeys(("pause", "pilot_total", "pilot_width", "pilot_symbols"), 0),
        "pilot_alphabet": None,
        "pilot_stream": b"",
        "data_total": symbols,
        "data_width": table.shape[1],
        "data_symbols": len(table) % 256,
        "data_alphabet": b"".join(b"\0" + row.astype("<u2").tobytes() for row in table),
        "data": data,
    }
    return kinds.GENERALIZED.build(data=kinds.GeneralizedBody.build(body))


def _sequences(runs: list[int]) -> Iterator[bytes]:
    """Yield pulse sequence blocks for these lengths in T-states.

    A pulse too long for 16 bits goes in parts, with a pulse of no length to undo each edge.
    """
    parts: list[int] = []
    for too_long, group in groupby(runs, _WORD.__lt__):
        for run in group if too_long else ():
            parts += [_WORD, 0] * (run // _WORD) + [run % _WORD]
        parts += group
    for start in range(0, len(parts), 255):
        yield kinds.SEQUENCE.build(pulses=parts[start : start + 255])


def _sampled(segment: Pulses, high: bool) -> Iterator[bytes]:
    """Yield recorded pulses as direct recordings, which more emulators read than CSW blocks.

    Their sample time is a whole number of ticks, so they run at twice the rate: each edge then stays within a
    quarter of a sample, and comes back exactly.
    """
    ticks = min(max(int(segment.unit / 2), _SAMPLE_T_STATES[0]), _SAMPLE_T_STATES[1])
    for runs in signal.rounded(segment.play(high), ticks):
        ends = np.cumsum(runs)
        for start in range(0, int(ends[-1]), _TRIPLE):
            part = np.diff(np.clip(ends, start, start + _TRIPLE), prepend=start).astype(np.intp)
            levels = np.repeat((np.arange(len(runs)) + high & 1).astype(np.uint8), part)
            fields = {"ticks": ticks, "pause": 0, "used_bits": (len(levels) - 1) % 8 + 1}
            yield kinds.DIRECT.build(data=np.packbits(levels).tobytes(), **fields)
        high ^= len(runs) % 2 == 1
    yield _level(high)
