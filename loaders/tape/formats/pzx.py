"""PZX 1.0: tagged blocks of pulses, data and pauses, each of which states its own starting level."""

import io
from collections.abc import Iterator

import numpy as np
from construct import Byte, Bytes, ConstructError, GreedyBytes, Int16ul, Int32ul, Struct, this
from numpy.typing import NDArray

from loaders import limits
from loaders.common.fields import cause_of, length_of, sized, words
from loaders.errors import FormatError, LimitError
from loaders.sentences import Text
from loaders.tape import signal
from loaders.tape.model import Block, BlockList
from loaders.tape.signal import Bits, Code, Level, Pause, Pulses, Segment, Stop, Tone

SIGNATURE = b"PZXT"
Chunk = sized(Int32ul, "tag" / Bytes(4))
Data = Struct(
    "bits" / Int32ul,
    "tail" / Int16ul,
    "zero_pulses" / length_of(Byte, this.zero),
    "one_pulses" / length_of(Byte, this.one),
    "zero" / words(this.zero_pulses),
    "one" / words(this.one_pulses),
    "data" / GreedyBytes,
)

_HIGH = 1 << 31
"""In a count of bits or ticks, this bit is the starting level."""
_MORE = 0x8000
"""In a PULS block, this bit marks a word as a repeat count, or as the upper half of a length."""
_TONE = 256
"""This many equal pulses are kept as a tone, and not one by one."""
_TONE_COST = 20
"""A tone takes about as long to read as this many repeat counts."""
_KINDS = {
    b"PZXT": Text("header"),
    b"PULS": Text("pulses"),
    b"DATA": Text("data"),
    b"PAUS": Text("pause"),
    b"BRWS": Text("mark"),
    b"STOP": Text("stop"),
}


def _entries(body: bytes) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the lengths and repeat counts of a PULS block. Only marked words need a look one by one."""
    raw = np.frombuffer(body, "<u2", len(body) // 2)
    lengths, repeats, keep = raw.astype(np.int64), np.ones(len(raw), np.int64), np.ones(len(raw), np.bool_)
    end = 0
    for start in np.flatnonzero(raw >= _MORE).tolist():
        if start >= end:
            entry = [*raw[start : start + 3].tolist(), 0, 0]
            counted = entry[0] > _MORE
            length, low = entry[counted : counted + 2]
            end = start + counted + 1 + (length >= _MORE)
            if end > len(raw):
                raise FormatError(Text("it ends inside a pulse"))
            repeats[start] = entry[0] - _MORE if counted else 1
            lengths[start] = (length - _MORE) << 16 | low if length >= _MORE else length
            keep[start + 1 : end] = False
    return lengths[keep], repeats[keep]


def _pulses(body: bytes) -> Iterator[Segment]:
    lengths, repeats = _entries(body)
    yield Level(False)
    start = 0
    for tone in [*np.flatnonzero(repeats >= _TONE).tolist(), len(lengths)]:
        if tone > start:
            yield Pulses(np.repeat(lengths[start:tone].astype(np.uint32), repeats[start:tone]))
        if tone < len(lengths):
            yield Tone(int(lengths[tone]), int(repeats[tone]))
        start = tone + 1


class _Budget:
    """A count, made before anything is expanded, of what the PULS blocks of one file will come to."""

    def __init__(self) -> None:
        self.marked = self.pulses = 0

    def take(self, body: bytes) -> None:
        raw = np.frombuffer(body, "<u2", len(body) // 2)
        marked = raw[raw >= _MORE] - _MORE
        self.marked += len(marked) + _TONE_COST * int(np.count_nonzero(marked >= _TONE))
        self.pulses += len(raw) + int(marked[marked < _TONE].sum())
        limits.PZX_REPEATS.check(self.marked)
        limits.EXPANDED_BYTES.check(4 * self.pulses)


def _block(tag: bytes, body: bytes, cut: bool, offset: int) -> Block:
    segments: tuple[Segment, ...] = ()
    data, note = None, ""
    match tag:
        case b"PZXT":
            title, *pairs = body[2:].rstrip(b"\0").decode("utf-8", "replace").split("\0")
            lines = [f"{key}: {value}" for key, value in zip(pairs[::2], pairs[1::2], strict=False)]
            note = "\n".join([f"Title: {title}", *lines] if title else lines)
        case b"PULS":
            segments = tuple(_pulses(body[: len(body) - 6] if cut else body))
        case b"DATA":
            fields = Data.parse(body)
            bits = min(fields.bits % _HIGH, 8 * len(fields.data))
            if bits < fields.bits % _HIGH and not cut:
                raise FormatError(
                    Text("it promises {stated:,} bits and holds {bits:,}", stated=fields.bits % _HIGH, bits=bits)
                )
            data, code = fields.data[: (bits + 7) // 8], Code(tuple(fields.zero.tolist()), tuple(fields.one.tolist()))
            tail = [Tone(fields.tail, 1)] if fields.tail else []
            segments = Level(fields.bits >= _HIGH), Bits(data, code, -bits % 8), *tail
        case b"PAUS":
            high, length = divmod(Int32ul.parse(body), _HIGH)
            segments = Level(bool(high)), Tone(length, 1) if high else Pause(length)
        case b"BRWS":
            note = body.decode("utf-8", "replace")
        case b"STOP":
            segments = (Stop(only_48k=Int16ul.parse(body) == 1),)
    return Block(_KINDS.get(tag) or Text("unknown"), segments, data, note, offset, cut=cut, is_label=tag == b"BRWS")


def _check_count(content: bytes) -> None:
    """Refuse too many blocks before any is parsed, which is far slower."""
    offset = count = 0
    while offset < len(content):
        count += 1
        limits.BLOCKS.check(count)
        offset += 8 + int.from_bytes(content[offset + 4 : offset + 8], "little")


def read(content: bytes) -> BlockList:
    _check_count(content)
    block_list, stream, budget = BlockList(), io.BytesIO(content), _Budget()
    while (offset := stream.tell()) < len(content):
        if len(content) - offset < 8:
            block_list.fault(offset, Text("the file ends inside the block's tag and length"))
            break
        chunk = Chunk.parse_stream(stream)
        block_list.cut_short(offset, chunk.missing)
        try:
            budget.take(chunk.data if chunk.tag == b"PULS" else b"")
            block = _block(chunk.tag, chunk.data, bool(chunk.missing), offset)
        except LimitError as error:
            error.locate(block=len(block_list.blocks) + 1, offset=offset)
            raise
        except (ConstructError, FormatError) as error:
            if not chunk.missing:
                block_list.fault(offset, cause_of(error))
            block = Block(_KINDS[chunk.tag], offset=offset, cut=True)
        block_list.notes += block.note.splitlines() if chunk.tag == SIGNATURE else []
        block_list.add(block)
    return block_list


def _packed(lengths: NDArray[np.int64]) -> bytes:
    """Return pulses as the body of a PULS block."""
    starts = np.flatnonzero(np.diff(lengths, prepend=-1) | (np.arange(len(lengths)) % (_MORE - 1) == 0))
    repeats = np.diff(starts, append=len(lengths))
    # Short runs stay as single words: they are quicker to read back, and hardly larger.
    single = repeats < _TONE
    lengths = np.repeat(lengths[starts], np.where(single, repeats, 1))
    repeats = np.repeat(np.where(single, 1, repeats), np.where(single, repeats, 1))
    long = lengths >= _MORE
    table = np.column_stack([_MORE | repeats, _MORE | lengths >> 16, lengths & 0xFFFF]).astype("<u2")
    return bytes(table[np.column_stack([long | (repeats > 1), long, np.ones_like(long)])].tobytes())


def _fits(code: Code) -> bool:
    whole = all(length % 1 == 0 and length <= 0xFFFF for length in code.zero + code.one)
    return whole and not (code.low_bit_first or code.before or code.after)


def header(labels: list[tuple[str, str]]) -> bytes:
    """Return the body of a PZXT block: the version, the first title, and the other texts, each after its key."""
    title = next((label for label in labels if label[0] == "Title"), ("", ""))
    words = [title[1], *(word for label in labels if label is not title for word in label)]
    return b"\1\0" + b"".join(word.encode("utf-8", "replace") + b"\0" for word in words) * any(words)


def _chunks(block_list: BlockList) -> Iterator[tuple[bytes, bytes]]:
    notes = (note.replace("\0", " ").partition(": ") for note in block_list.notes)
    yield SIGNATURE, header([(key, text) if text else ("Comment", key) for key, _, text in notes if key])
    high, body, time, done = False, bytearray(), 0.0, 0
    for segment in block_list.segments():
        whole_block = isinstance(segment, Stop | Pause) or (isinstance(segment, Bits) and _fits(segment.code))
        if isinstance(segment, Pause) and high:
            held = min(round(segment.length), signal.MILLISECOND)
            body += _packed(np.array([held] if body else [0, held]))
            segment, high = Pause(segment.length - held), False
        if whole_block and body:
            yield b"PULS", bytes(body)
            body.clear()
        if isinstance(segment, Stop):
            yield b"STOP", Int16ul.build(segment.only_48k)
        elif isinstance(segment, Pause):
            length = round(segment.length)
            yield from ((b"PAUS", Int32ul.build(min(length - at, _HIGH - 1))) for at in range(0, length, _HIGH - 1))
        elif isinstance(segment, Bits) and whole_block:
            bits = max(8 * len(segment.data) - segment.unused, 0) + high * _HIGH
            zero, one = segment.code.zero, segment.code.one
            yield b"DATA", Data.build({"bits": bits, "tail": 0, "zero": zero, "one": one, "data": segment.data})
            high ^= segment.count % 2 == 1
        else:
            for lengths in filter(len, segment.play(high)):
                ends = time + np.cumsum(lengths)
                ticks = np.diff(np.rint(ends), prepend=done).astype(np.int64)
                time, done = ends[-1], round(ends[-1])
                body += (b"\0\0" if high and not body else b"") + _packed(_within_31_bits(ticks))
                high ^= len(lengths) % 2 == 1
    if body:
        yield b"PULS", bytes(body)


def _within_31_bits(ticks: NDArray[np.int64]) -> NDArray[np.int64]:
    """Split any pulse of over ten minutes, with a pulse of no length to undo each new edge."""
    while len(long := np.flatnonzero(ticks >= _HIGH)):
        ticks[long] -= _HIGH - 1
        ticks = np.insert(ticks, np.repeat(long, 2), np.tile([_HIGH - 1, 0], len(long)))
    return ticks


def write(block_list: BlockList) -> bytes:
    return b"".join(Chunk.build({"tag": tag, "data": body}) for tag, body in _chunks(block_list))
