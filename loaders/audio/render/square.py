"""Pulses to a square wave. The running time decides every edge, so each is within a sample of where it belongs."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from loaders.tape.signal import CLOCK, Bits, Code, Lengths, Segment, Tone

_PHASES = 4
"""A byte's waveform is ready-made for each quarter of a sample at which the byte can start."""
_TABLE_WORTH = 4096
"""With fewer bytes than this in one code, making its table costs more than it saves."""
_LONGEST_BYTE, _SHORTEST_PULSE, _MOST_TABLES = 2048, 2, 16
"""In samples, and a count. They bound the tables' memory, and let a last pulse be cut by one sample."""
_LEAST_TONE, _LEAST_BYTES = 256, 64
"""Shorter segments are quicker pulse by pulse."""
_CHUNK_SAMPLES, _FEW_PULSES = 1 << 19, 16


def sample_count(duration: float, rate: int) -> int:
    return int(duration * rate / CLOCK + 0.5)


class _Table:
    """The samples of every byte value in one code. Joining these is much faster than repeating sample by sample."""

    def __init__(self, code: Code, scale: float, levels: Sequence[bytes]) -> None:
        self.levels = levels
        bits = code.bits(bytes(range(256))).reshape(256, -1)
        self.counts = np.where(bits, len(code.one), len(code.zero)).sum(axis=1)
        self.lengths = np.where(bits, sum(code.one), sum(code.zero)).sum(axis=1) * scale
        self.keys = (1 - self.lengths.astype(np.intp)) * 256 + np.arange(256)
        """Each value's place among the waves of one phase, less 256 for each sample that it gets."""
        starts = np.cumsum(self.lengths) - self.lengths
        self.edges = np.cumsum(code.lengths(bits.ravel())) * scale - np.repeat(starts, self.counts)
        self.waves: dict[bool, NDArray[np.object_]] = {}

    def _waves(self, high: bool) -> list[bytes]:
        """By phase, by how many samples the last pulse is stretched (-1 to 2), and by value."""
        waves, size = [], len(self.levels[0])
        lasts = np.cumsum(self.counts) - 1
        firsts = lasts + 1 - self.counts
        levels = (np.arange(len(self.edges)) - np.repeat(firsts, self.counts) + high) & 1
        values = np.frombuffer(b"".join(self.levels), f"<u{size}")[levels]
        for phase in range(_PHASES):
            ends = (self.edges + (phase + 0.5) / _PHASES).astype(np.intp)
            ends[lasts] = self.lengths.astype(np.intp) + 2
            runs = np.diff(ends, prepend=0)
            runs[firsts] = ends[firsts]
            flat, stops = np.repeat(values, runs).tobytes(), (np.cumsum(ends[lasts]) * size).tolist()
            for cut in (3, 2, 1, 0):
                waves += [flat[start : stop - cut * size] for start, stop in zip([0, *stops], stops, strict=False)]
        return waves

    def render(self, data: bytes, time: float, high: bool) -> tuple[bytes, float]:
        """`time` is in samples, with half of one added, so that dropping the fraction rounds it."""
        values = np.frombuffer(data, np.uint8)
        lengths = self.lengths.take(values)
        times = np.concatenate([[time], lengths]).cumsum()
        whole = times.astype(np.intp)
        phases = ((times[:-1] - whole[:-1]) * _PHASES).astype(np.intp)
        keys = (phases * 4 + whole[1:] - whole[:-1]) * 256 + self.keys.take(values)
        if high not in self.waves:
            self.waves[high] = np.array(self._waves(high), np.object_)
        return b"".join(self.waves[high].take(keys).tolist()), float(times[-1])


def _as_bytes(segment: Segment) -> tuple[Bits, Segment] | None:
    """Return the part of a segment that is whole bytes which each leave the level as they found it, and the rest."""
    if isinstance(segment, Tone) and segment.pulses >= _LEAST_TONE:
        code = Code((segment.length,) * 2, (segment.length,) * 2)
        return Bits(bytes(segment.pulses // 16), code), Tone(segment.length, segment.pulses % 16)
    if (
        isinstance(segment, Bits)
        and len(segment.data) >= _LEAST_BYTES
        and len(segment.code.zero) % 2 == len(segment.code.one) % 2 == 0
    ):
        if not segment.unused:
            return segment, Segment()
        return Bits(segment.data[:-1], segment.code), Bits(segment.data[-1:], segment.code, segment.unused)
    return None


class _Renderer:
    def __init__(self, segments: Sequence[Segment], rate: int, levels: Sequence[bytes]) -> None:
        self.scale, self.levels = rate / CLOCK, levels
        self.values = np.frombuffer(b"".join(levels), f"<u{len(levels[0])}")
        self.time, self.high = 0.5, False
        self.parts = [_as_bytes(segment) for segment in segments]
        uses: Counter[Code] = Counter()
        for bits, _ in filter(None, self.parts):
            uses[bits.code] += len(bits.data)
        common = (code for code, size in uses.most_common(_MOST_TABLES) if size >= _TABLE_WORTH and self._suits(code))
        self.tables = {code: _Table(code, self.scale, levels) for code in common}

    def _suits(self, code: Code) -> bool:
        shortest = min(min(code.zero, default=0), min(code.one, default=0)) * self.scale
        return shortest >= _SHORTEST_PULSE and max(sum(code.zero), sum(code.one)) * 8 * self.scale <= _LONGEST_BYTE

    def from_table(self, bits: Bits) -> Iterator[bytes]:
        table = self.tables[bits.code]
        step = int(_CHUNK_SAMPLES / table.lengths.max())
        for start in range(0, len(bits.data), step):
            samples, self.time = table.render(bits.data[start : start + step], self.time, self.high)
            yield samples

    def from_pulses(self, lengths: Lengths) -> Iterator[bytes]:
        if len(lengths) <= _FEW_PULSES:  # A sync, or silence: here NumPy would cost more than it saves.
            for length in lengths.tolist():
                start, self.time = int(self.time), self.time + length * self.scale
                for at in range(start, int(self.time), _CHUNK_SAMPLES):
                    yield self.levels[self.high] * min(int(self.time) - at, _CHUNK_SAMPLES)
                self.high = not self.high
            return
        times = self.time + np.cumsum(lengths) * self.scale
        ends, start = times.astype(np.intp), int(self.time)
        values = self.values[np.arange(self.high, self.high + len(lengths)) & 1]
        self.time, self.high = float(times[-1]), self.high ^ (len(lengths) % 2 == 1)
        for at in range(start, ends[-1], _CHUNK_SAMPLES):
            bounds = np.concatenate([[at], np.minimum(np.maximum(ends, at), at + _CHUNK_SAMPLES)])
            yield np.repeat(values, bounds[1:] - bounds[:-1]).tobytes()


def render(segments: Sequence[Segment], rate: int, levels: Sequence[bytes]) -> Iterator[bytes]:
    """Samples in chunks, exactly `sample_count` of them. `levels` holds the low sample and the high one."""
    renderer = _Renderer(segments, rate, levels)

    def chunks() -> Iterator[bytes]:
        for segment, parts in zip(segments, renderer.parts, strict=True):
            if parts and parts[0].code in renderer.tables:
                yield from renderer.from_table(parts[0])
                segment = parts[1]
            for lengths in filter(len, segment.play(renderer.high)):
                yield from renderer.from_pulses(lengths)
        yield levels[renderer.high]  # In case the two sums of the same times round differently.

    left = sample_count(sum(segment.duration for segment in segments), rate) * len(levels[0])
    for chunk in chunks():
        if chunk and left > 0:
            yield chunk[:left]
            left -= len(chunk)
