"""CSW 1 and 2: the length of each pulse in samples, plain or compressed."""

import zlib

import numpy as np
from construct import Byte, Bytes, Const, ConstructError, GreedyBytes, Int16ul, Int32ul, Padding, Struct, this
from numpy.typing import NDArray

from loaders import limits
from loaders.common.fields import Fields, length_of
from loaders.errors import FormatError
from loaders.sentences import Text
from loaders.tape import signal
from loaders.tape.model import Block, BlockList
from loaders.tape.signal import CLOCK, Level, Pulses

SIGNATURE = b"Compressed Square Wave\x1a"
PLAIN, ZLIB = 1, 2
_USUAL_RATE = 44_100
"""A CSW is written at this sample rate if none is asked for and the tape has none of its own."""

Version1 = Struct(
    Const(SIGNATURE + b"\1"),
    "minor" / Byte,
    "rate" / Int16ul,
    "compression" / Byte,
    "flags" / Byte,
    Padding(3),
    "data" / GreedyBytes,
)
Version2 = Struct(
    Const(SIGNATURE + b"\2"),
    "minor" / Byte,
    "rate" / Int32ul,
    "pulses" / Int32ul,
    "compression" / Byte,
    "flags" / Byte,
    "extension_length" / length_of(Byte, this.extension),
    "application" / Bytes(16),
    "extension" / Bytes(this.extension_length),
    "data" / GreedyBytes,
)


class Budget:
    """How much of the limits one file has used, as it may hold many compressed parts."""

    def __init__(self) -> None:
        self.bytes = self.long_pulses = 0

    def take(self, size: int) -> None:
        self.bytes += size
        limits.EXPANDED_BYTES.check(self.bytes)


def runs(fields: Fields, budget: Budget) -> tuple[NDArray[np.uint32], bool]:
    """Return the pulses, and whether they were whole. Each is a byte, or a zero byte and then 32 bits."""
    if not fields.rate or fields.compression not in (PLAIN, ZLIB):
        cause = Text(
            "a CSW rate of {rate} with compression {id} means nothing", rate=fields.rate, id=fields.compression
        )
        raise FormatError(cause)
    data, whole = limits.inflate(fields.data, budget.bytes) if fields.compression == ZLIB else (fields.data, True)
    budget.take(len(data))
    marks, at = list[int](), data.find(0)
    while 0 <= at <= len(data) - 5 and budget.long_pulses + len(marks) <= limits.LONG_CSW_PULSES:
        marks.append(at)
        at = data.find(0, at + 5)
    budget.long_pulses += len(marks)
    limits.LONG_CSW_PULSES.check(budget.long_pulses)
    raw = np.frombuffer(data, np.uint8, len(data) if at < 0 else at)
    starts = np.array(marks, np.intp)
    tails = starts[:, np.newaxis] + np.arange(1, 5)
    lengths = np.delete(raw, tails.ravel()).astype(np.uint32)
    lengths[starts - 4 * np.arange(len(starts))] = raw[tails].view("<u4").ravel()
    return lengths, whole and at < 0


def read(content: bytes) -> BlockList:
    try:
        fields = (Version1 if content[len(SIGNATURE) :].startswith(b"\1") else Version2).parse(content)
    except ConstructError as error:
        cause = Text("the CSW header is cut, or of an unknown version, at offset {at}", at=len(SIGNATURE))
        raise FormatError(cause) from error
    block_list, offset = BlockList(), len(content) - len(fields.data)
    lengths, whole = runs(fields, Budget())
    # Some writers count one pulse more than they store.
    if not whole or len(lengths) + 1 < fields.get("pulses", 0):
        block_list.fault(offset, Text("the pulses end early, after {count:,}", count=len(lengths)))
    segments = Level(bool(fields.flags & 1)), Pulses(lengths, CLOCK / fields.rate)
    block_list.add(Block(Text("recording at {rate} Hz", rate=fields.rate), segments, offset=offset, cut=not whole))
    return block_list


def write(block_list: BlockList, rate: int | None) -> bytes:
    """Return a compressed CSW 2. With no rate, it has that of the tape's own samples, if it has nothing else."""
    timed = [segment for segment in block_list.segments() if segment.duration]
    own = timed[0].unit if len(timed) == 1 and isinstance(timed[0], Pulses) else 0
    rate = rate or (round(CLOCK / own) if own > 1 else _USUAL_RATE)
    pulses = signal.pulses(signal.at_rate(block_list.segments(), rate))
    whole = (Pulses(lengths) for lengths in signal.rounded(pulses, CLOCK / rate))
    packer, parts, count, high = zlib.compressobj(), [], 0, False
    for chunk in signal.pulses(whole):  # Again, because rounding can leave pulses of no length.
        high |= not chunk[0]
        lengths = chunk[chunk > 0].astype("<u4")
        long = np.flatnonzero(lengths > 255)
        short = np.where(lengths > 255, 0, lengths).astype(np.uint8)
        parts.append(packer.compress(np.insert(short, np.repeat(long + 1, 4), lengths[long].view(np.uint8)).data))
        count += len(lengths)
    fields = {"minor": 0, "rate": rate, "pulses": count, "compression": ZLIB, "flags": int(high), "extension": b""}
    data = b"".join(parts) + packer.flush()
    return bytes(Version2.build(fields | {"application": b"Milenio".ljust(16, b"\0"), "data": data}))
