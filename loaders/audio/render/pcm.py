"""A tape's signal as PCM samples."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from loaders.audio.excerpt import Progress
from loaders.audio.render import smooth, square
from loaders.errors import OptionError
from loaders.tape.signal import CLOCK, MILLISECOND, Bits, Pause, Segment, Tone

RATES = range(22_050, 96_001)
_PEAK, _SMOOTH_PEAK = 0.98, 0.78
"""Of full scale. Clipping a square wave's overshoot moves no edge. A smooth wave overshoots by up to a quarter."""
_FEWEST_SAMPLES, _WHOLE_ENOUGH = 4, 1e-6
"""A pulse of fewer samples than this loses too much to rounding, unless it is this near a whole number of them."""
_TIGHTEST_PULSE = 280
"""So does one of fewer T-states than this, at any rate: no Z80's loader has time to spare at such a speed."""
_CLOSING_SILENCE = 20 * MILLISECOND
"""Enough for any player or emulator to get the last edge out."""


@dataclass(frozen=True, kw_only=True)
class Audio:
    """How to write tape audio."""

    rate: int = 44_100
    bits: int = 16
    invert: bool = False
    smooth: bool = False
    """Band-limited instead of square. A tape that is too fast for a square wave at this rate always is."""
    stereo: bool = False
    """Two channels in opposite phase."""

    @property
    def frame_bytes(self) -> int:
        """The bytes that one sample of every channel takes."""
        return self.bits // 8 * (1 + self.stereo)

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
    peak = _SMOOTH_PEAK if audio.smooth else _PEAK
    scaled = np.rint(wave * (-peak if audio.invert else peak) * (1 << audio.bits - 1))
    scaled = np.column_stack([scaled, -scaled]).ravel() if audio.stereo else scaled
    if audio.bits == 8:
        return bytes((scaled.clip(-127, 127) + 128).astype(np.uint8).data)
    return bytes(scaled.clip(-32767, 32767).astype("<i2").data)


def _is_too_fast(segments: Iterable[Segment], rate: int) -> bool:
    """Return whether some data has pulses so short that whole samples would make them uneven."""
    codes = {segment.code for segment in segments if isinstance(segment, Bits)}
    lengths = {length * rate / CLOCK for code in codes for length in (*code.zero, *code.one)}
    least = max(_FEWEST_SAMPLES, _TIGHTEST_PULSE * rate / CLOCK)
    return any(1 < each < least and abs(each - round(each)) > _WHOLE_ENOUGH for each in lengths)


def samples(segments: list[Segment], audio: Audio, progress: Progress | None = None) -> Iterator[bytes]:
    """Chunks of samples as a WAV file holds them."""
    if audio.smooth or _is_too_fast(segments, audio.rate):
        audio = replace(audio, smooth=True)
        chunks: Iterator[bytes] = (pcm(wave, audio) for wave in smooth.render(segments, audio.rate))
    else:
        chunks = square.render(segments, audio.rate, [pcm(np.array([level]), audio) for level in (-1.0, 1.0)])
    total, done = sample_total(segments, audio), 0
    for chunk in chunks:
        yield chunk
        done += len(chunk) // audio.frame_bytes
        if progress:
            progress(done / audio.rate, total / audio.rate)


def sample_total(segments: list[Segment], audio: Audio) -> int:
    return square.sample_count(sum(segment.duration for segment in segments), audio.rate)
