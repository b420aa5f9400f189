"""Pulses to a band-limited wave, for inputs that dislike square ones. Its edges can fall between samples."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from loaders.audio.render.square import sample_count
from loaders.tape import signal
from loaders.tape.signal import CLOCK, Segment

_CUTOFF, _HIGHEST_CUTOFF = 9000, 0.4
"""In hertz, which is over the fastest loader's tone; and at most this share of the sample rate."""
_KERNEL_HERTZ = 2000
"""The filter reaches one cycle of this each way, so that its ringing stays within a pulse."""
_STEP = 1 << 18


def _averages(segments: Sequence[Segment], rate: int) -> Iterator[NDArray[np.float64]]:
    """The mean level during each sample: the slope of the level's running sum, which is straight between edges."""
    total = sample_count(sum(segment.duration for segment in segments), rate)
    time, area, sign, done, before = 0.0, 0.0, -1.0, 0, 0.0
    for ticks in chain(signal.pulses(segments), [np.array([0, 2 * CLOCK / rate])]):
        lengths = ticks * (rate / CLOCK)
        signs = sign * (1 - 2 * (np.arange(len(lengths)) & 1))
        times, areas = np.cumsum(np.append(time, lengths)), np.cumsum(np.append(area, lengths * signs))
        time, area, sign = times[-1], areas[-1], -signs[-1]
        while done < (end := min(int(time), done + _STEP, total)):
            sums = np.interp(np.arange(done + 1, end + 1), times, areas)
            yield np.diff(sums, prepend=before)
            done, before = end, sums[-1]


def render(segments: Sequence[Segment], rate: int) -> Iterator[NDArray[np.float64]]:
    """Samples of about -1 to 1, in chunks, as many as the square wave has."""
    reach = rate // _KERNEL_HERTZ
    kernel = np.sinc(np.arange(-reach, reach + 1) * 2 * min(_CUTOFF / rate, _HIGHEST_CUTOFF)) * np.blackman(
        2 * reach + 1
    )
    held = np.full(reach, -1.0)
    for chunk in _averages(segments, rate):
        held = np.concatenate([held, chunk])
        if len(held) > 2 * reach:
            yield np.convolve(held, kernel / kernel.sum(), "valid")
            held = held[-2 * reach :]
    if len(held) > reach:
        yield np.convolve(np.pad(held, (0, reach), "edge"), kernel / kernel.sum(), "valid")
