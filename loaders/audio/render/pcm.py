"""A tape's signal as PCM samples."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from loaders.audio.excerpt import Progress
from loaders.audio.render import smooth, square
from loaders.errors import OptionError
from loaders.tape.signal import MILLISECOND, Pause, Segment, Tone

RATES = range(22_050, 96_001)
_PEAK = 0.75
"""Of full scale. It leaves room for the overshoot that any filter or resampler adds to a square wave."""
_CLOSING_SILENCE = 20 * MILLISECOND
"""Enough for any player or emulator to get the last edge out."""


@dataclass(frozen=True, kw_only=True)
class Audio:
    """How to write tape audio."""

    rate: int = 44_100
    bits: int = 16
    invert: bool = False
    smooth: bool = False
    """Band-limited instead of square."""

    def __post_init__(self) -> None:
        if self.rate not in RATES:
            raise OptionError(f"the sample rate must be from {RATES[0]} to {RATES[-1]} Hz, not {self.rate}")
        if self.bits not in (8, 16):
            raise OptionError(f"a sample has 8 or 16 bits, not {self.bits}")


def closed(segments: Iterable[Segment]) -> list[Segment]:
    """Return the segments, with an edge and a moment of silence after the last pulse if the tape gives it none."""
    listed = list(segments)
    last = next((segment for segment in reversed(listed) if segment.duration), None)
    return listed if isinstance(last, Pause) else [*listed, Tone(MILLISECOND, 1), Pause(_CLOSING_SILENCE)]


def pcm(wave: NDArray[np.float64], audio: Audio) -> bytes:
    """Return a wave from -1 to 1 as the bytes of a WAV file."""
    scaled = np.rint(wave * (-_PEAK if audio.invert else _PEAK) * (1 << audio.bits - 1))
    if audio.bits == 8:
        return bytes((scaled.clip(-127, 127) + 128).astype(np.uint8).data)
    return bytes(scaled.clip(-32767, 32767).astype("<i2").data)


def samples(segments: list[Segment], audio: Audio, progress: Progress | None = None) -> Iterator[bytes]:
    """Chunks of samples as a WAV file holds them."""
    if audio.smooth:
        chunks: Iterator[bytes] = (pcm(wave, audio) for wave in smooth.render(segments, audio.rate))
    else:
        chunks = square.render(segments, audio.rate, [pcm(np.array([level]), audio) for level in (-1.0, 1.0)])
    total, done = sample_total(segments, audio), 0
    for chunk in chunks:
        yield chunk
        done += len(chunk) * 8 // audio.bits
        if progress:
            progress(done / audio.rate, total / audio.rate)


def sample_total(segments: list[Segment], audio: Audio) -> int:
    return square.sample_count(sum(segment.duration for segment in segments), audio.rate)
