"""The blocks of TZX 1.20, in the order of the specification: each one's layout, and then what it means."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from construct import (
    Array,
    BitsInteger,
    BitStruct,
    Byte,
    Bytes,
    ConstructError,
    Default,
    Flag,
    GreedyBytes,
    If,
    Int16sl,
    Int16ul,
    Int24ul,
    Int32ul,
    Padding,
    Prefixed,
    PrefixedArray,
    Struct,
    this,
)

from loaders import limits
from loaders.common.fields import Fields, length_of, sized, words
from loaders.errors import FormatError
from loaders.sentences import Text, joined
from loaders.tape.signal import CLOCK, MILLISECOND, Bits, Code, Level, Pause, Pulses, Samples, Segment, Stop, Tone
from loaders.tape.symbols import Symbols
from loaders.tape.timing import Timing, rom_timing


class Meaning(NamedTuple):
    """What a block plays and says."""

    segments: tuple[Segment, ...] = ()
    data: bytes | None = None
    note: str = ""
    timing: Timing | None = None
    labels: Sequence[str] = ()
    """What it says of the whole tape, such as its title."""


class Kind(NamedTuple):
    """One of the specification's blocks."""

    id: int
    name: str
    layout: Any
    meaning: Callable[[Fields], Meaning]

    def build(self, **fields: Any) -> bytes:
        """Return a block of this kind, with its ID."""
        return bytes([self.id]) + bytes(self.layout.build(fields))


KINDS: dict[int, Kind] = {}


def _kind(id: int, name: str, layout: Any) -> Callable[[Callable[[Fields], Meaning]], Kind]:
    def register(meaning: Callable[[Fields], Meaning]) -> Kind:
        KINDS[id] = Kind(id, Text(name), layout, meaning)
        return KINDS[id]

    return register


def _silent(id: int, name: str, layout: Any) -> Kind:
    return _kind(id, name, layout)(lambda _: Meaning())


def _pause(block: Fields) -> tuple[Segment, ...]:
    return (Pause(block.pause * MILLISECOND),) if block.pause else ()


def _unused(block: Fields) -> int:
    return 0 if block.get("missing") else 8 - min(int(block.used_bits), 8)


def _data(block: Fields, timing: Timing, unused_bits: int = 0) -> Meaning:
    return Meaning((*timing.segments(block.data, unused_bits), *_pause(block)), block.data, timing=timing)


def _text(raw: bytes) -> str:
    return " / ".join(raw.decode("latin-1").splitlines()).strip()


_UsedBits = Default(Byte, 8)


@_kind(0x10, "standard speed data", sized(Int16ul, "pause" / Int16ul))
def STANDARD(block: Fields) -> Meaning:
    return _data(block, rom_timing(block.data))


@_kind(
    0x11,
    "turbo speed data",
    sized(
        Int24ul,
        "pilot" / Int16ul,
        "sync" / words(2),
        "zero" / Int16ul,
        "one" / Int16ul,
        "pilot_pulses" / Int16ul,
        "used_bits" / _UsedBits,
        "pause" / Int16ul,
    ),
)
def TURBO(block: Fields) -> Meaning:
    sync = tuple(block.sync.tolist())
    timing = Timing(pilot=block.pilot, pilot_pulses=block.pilot_pulses, sync=sync, zero=block.zero, one=block.one)
    return _data(block, timing, _unused(block))


@_kind(0x12, "pure tone", Struct("length" / Int16ul, "pulses" / Int16ul))
def TONE(block: Fields) -> Meaning:
    return Meaning((Tone(block.length, block.pulses),))


@_kind(0x13, "pulse sequence", Struct("count" / length_of(Byte, this.pulses), "pulses" / words(this.count)))
def SEQUENCE(block: Fields) -> Meaning:
    return Meaning((Pulses(block.pulses),))


@_kind(0x14, "pure data", sized(Int24ul, "zero" / Int16ul, "one" / Int16ul, "used_bits" / _UsedBits, "pause" / Int16ul))
def PURE_DATA(block: Fields) -> Meaning:
    return _data(block, Timing(zero=block.zero, one=block.one), _unused(block))


@_kind(0x15, "direct recording", sized(Int24ul, "ticks" / Int16ul, "pause" / Int16ul, "used_bits" / _UsedBits))
def DIRECT(block: Fields) -> Meaning:
    samples = Samples(block.data, block.ticks, _unused(block))
    if not block.pause or not block.data:
        return Meaning((samples, *_pause(block)))
    last = bool(block.data[-1] >> min(samples.unused, 7) & 1)
    return Meaning((samples, Level(not last), *_pause(block)))


C64_ROM = _silent(0x16, "Commodore 64 ROM data", sized(Int32ul))
C64_TURBO = _silent(0x17, "Commodore 64 turbo data", sized(Int32ul))

CswBody = Struct("pause" / Int16ul, "rate" / Int24ul, "compression" / Byte, "pulses" / Int32ul, "data" / GreedyBytes)


@_kind(0x18, "CSW recording", sized(Int32ul))
def CSW(block: Fields) -> Meaning:
    """Return what a CSW block plays. The reader supplies `block.runs`, as it counts how much the file expands."""
    body = CswBody.parse(block.data)
    # With no pause the level stays as the last pulse had it, so the edge that ends that pulse is undone.
    return Meaning((Pulses(block.runs, CLOCK / body.rate), *(_pause(body) or (Pulses(np.zeros(1)),))))


def _alphabet(total: Any, size: Any, width: Any) -> Any:
    """Return the field for a table of symbols, each a byte of flags and its pulses. A size of 0 stands for 256."""
    return If(total > 0, Bytes(((size - 1) % 256 + 1) * (1 + 2 * width)))


GeneralizedBody = Struct(
    "pause" / Int16ul,
    "pilot_total" / Int32ul,
    "pilot_width" / Byte,
    "pilot_symbols" / Byte,
    "data_total" / Int32ul,
    "data_width" / Byte,
    "data_symbols" / Byte,
    "pilot_alphabet" / _alphabet(this.pilot_total, this.pilot_symbols, this.pilot_width),
    "pilot_stream" / Bytes(3 * this.pilot_total),
    "data_alphabet" / _alphabet(this.data_total, this.data_symbols, this.data_width),
    "data" / GreedyBytes,
)


def _symbols(alphabet: bytes, width: int, stream: Any, repeats: Any = None) -> Symbols:
    rows = np.frombuffer(alphabet, np.uint8).reshape(-1, 1 + 2 * width)
    if len(stream) and stream.max() >= len(rows):
        raise FormatError(Text("it uses symbol {id} of an alphabet of {size}", id=int(stream.max()), size=len(rows)))
    return Symbols(rows[:, 0] & np.uint8(3), rows[:, 1:].copy().view("<u2"), stream, repeats)


def _generalized_segments(body: Fields, cut: bool) -> Iterator[Segment]:
    if body.pilot_total:
        runs = np.frombuffer(body.pilot_stream, [("symbol", "u1"), ("repeats", "<u2")])
        yield _symbols(body.pilot_alphabet, body.pilot_width, runs["symbol"], runs["repeats"])
    if not body.data_total:
        return
    depth = ((body.data_symbols or 256) - 1).bit_length()
    if not depth:
        yield _symbols(body.data_alphabet, body.data_width, np.zeros(1, np.uint8), np.array([body.data_total]))
        return
    total = min(body.data_total, len(body.data) * 8 // depth)
    if total < body.data_total and not cut:
        raise FormatError(
            Text("it promises {stated:,} symbols and holds {total:,}", stated=body.data_total, total=total)
        )
    bits = np.unpackbits(np.frombuffer(body.data, np.uint8), count=total * depth)
    stream = bits if depth == 1 else np.packbits(bits.reshape(total, depth), axis=1).ravel() >> 8 - depth
    yield _symbols(body.data_alphabet, body.data_width, stream)


@_kind(0x19, "generalized data", sized(Int32ul))
def GENERALIZED(block: Fields) -> Meaning:
    limits.EXPANDED_BYTES.check(len(block.data) * 8)
    body = GeneralizedBody.parse(block.data)
    segments = *_generalized_segments(body, bool(block.get("missing"))), *_pause(body)
    return Meaning(segments, body.data if body.data_symbols == 2 and body.data_total else None)


@_kind(0x20, "pause", Struct("pause" / Int16ul))
def PAUSE(block: Fields) -> Meaning:
    return Meaning(_pause(block)) if block.pause else Meaning((Stop(),), note=Text("stop the tape"))


def _titled(block: Fields) -> Meaning:
    return Meaning(note=_text(block.data))


def _written(block: Fields) -> Meaning:
    return Meaning(note=(text := _text(block.data)), labels=[text] if text else [])


GROUP_START = _kind(0x21, "group start", sized(Byte))(_titled)
GROUP_END = _silent(0x22, "group end", Struct())


@_kind(0x23, "jump", Struct("jump" / Int16sl))
def JUMP(block: Fields) -> Meaning:
    return Meaning(note=f"{block.jump:+d}")


@_kind(0x24, "loop start", Struct("repeats" / Int16ul))
def LOOP_START(block: Fields) -> Meaning:
    return Meaning(note=Text("{count} times", count=block.repeats))


LOOP_END = _silent(0x25, "loop end", Struct())
CALL = _silent(0x26, "call sequence", Struct("count" / length_of(Int16ul, this.calls), "calls" / words(this.count)))
RETURN = _silent(0x27, "return", Struct())

_Text = Prefixed(Byte, GreedyBytes)
_Selections = PrefixedArray(Byte, Struct("jump" / Int16sl, "text" / _Text))


def _listed(layout: Any, block: Fields) -> list[Fields]:
    """Return the entries of a block that only informs. If they are garbled, that costs the notes and not the tape."""
    with suppress(ConstructError):
        return list(layout.parse(block.data)) if block.get("wanted", True) else []
    return []


def choices(select: Fields) -> list[int]:
    """Return how far each choice of a select block jumps."""
    return [entry.jump for entry in _listed(_Selections, select)]


@_kind(0x28, "select", sized(Int16ul))
def SELECT(block: Fields) -> Meaning:
    return Meaning(note="; ".join(f"{_text(entry.text)} ({entry.jump:+d})" for entry in _listed(_Selections, block)))


@_kind(0x2A, "stop if 48K", sized(Int32ul))
def STOP_48K(block: Fields) -> Meaning:
    return Meaning((Stop(only_48k=True),))


@_kind(0x2B, "set level", sized(Int32ul))
def LEVEL(block: Fields) -> Meaning:
    high = any(block.data[:1])
    return Meaning((Level(high),), note=Text("high") if high else Text("low"))


TEXT = _kind(0x30, "text", sized(Byte))(_written)
MESSAGE = _kind(0x31, "message", sized(Byte, "seconds" / Byte))(_written)

ArchiveEntries = PrefixedArray(Byte, Struct("topic" / Byte, "text" / _Text))
TOPICS = dict(
    enumerate(
        [
            Text("Title"),
            Text("Publisher"),
            Text("Author"),
            Text("Year"),
            Text("Language"),
            Text("Type"),
            Text("Price"),
            Text("Loader"),
            Text("Origin"),
        ]
    )
)


@_kind(0x32, "archive info", sized(Int16ul))
def ARCHIVE(block: Fields) -> Meaning:
    entries = _listed(ArchiveEntries, block)
    labels = [joined([TOPICS.get(entry.topic) or Text("Comment"), _text(entry.text)], ": ") for entry in entries]
    return Meaning(note=labels[0] if labels else "", labels=labels)


HARDWARE = _silent(0x33, "hardware type", Struct("count" / Byte, "entries" / Bytes(3 * this.count)))
EMULATION = _silent(0x34, "emulation info", Struct("settings" / Array(4, Int16ul)))


@_kind(0x35, "custom info", sized(Int32ul, "title" / Bytes(16)))
def CUSTOM(block: Fields) -> Meaning:
    return Meaning(note=_text(block.title.rstrip(b"\0")))


SNAPSHOT = _silent(0x40, "snapshot", sized(Int24ul, "type" / Byte))

KansasBody = Struct(
    "pause" / Int16ul,
    "pilot" / Int16ul,
    "pilot_pulses" / Int16ul,
    "zero" / Int16ul,
    "one" / Int16ul,
    "shape"
    / BitStruct(
        "zero_pulses" / BitsInteger(4),
        "one_pulses" / BitsInteger(4),
        "start_bits" / BitsInteger(2),
        "start_value" / BitsInteger(1),
        "stop_bits" / BitsInteger(2),
        "stop_value" / BitsInteger(1),
        Padding(1),
        "high_bit_first" / Flag,
    ),
    "data" / GreedyBytes,
)


@_kind(0x4B, "Kansas City data", sized(Int32ul))
def KANSAS(block: Fields) -> Meaning:
    body = KansasBody.parse(block.data)
    shape = body.shape
    code = Code(
        zero=(body.zero,) * (shape.zero_pulses or 16),
        one=(body.one,) * (shape.one_pulses or 16),
        low_bit_first=not shape.high_bit_first,
        before=(shape.start_value,) * shape.start_bits,
        after=(shape.stop_value,) * shape.stop_bits,
    )
    timing = Timing(
        encoding="kansas-city", pilot=body.pilot, pilot_pulses=body.pilot_pulses, zero=body.zero, one=body.one
    )
    segments = Tone(body.pilot, body.pilot_pulses), Bits(body.data, code), *_pause(body)
    return Meaning(segments, body.data, timing=timing if timing.code == code else None)


GLUE = _silent(0x5A, "glue", Struct("signature" / Bytes(7), "major" / Byte, "minor" / Byte))

UNKNOWN = Kind(-1, "unknown", sized(Int32ul), lambda _: Meaning())
"""The specification promises that any later block starts with its length."""
