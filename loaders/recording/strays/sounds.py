"""What only the wave shows: noise, music and speech as loud as the data, and pilots that faded under the hiss."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from loaders.audio.source import Source, Wave
from loaders.recording.blocks.coverage import Coverage
from loaders.recording.edges.edge_detector import BLOCK
from loaders.recording.edges.raw import runs_of
from loaders.recording.strays.stray import Sort, Stray
from loaders.tape.record import Record
from loaders.tape.signal import CLOCK

_STEP_SECONDS, _LEAST_STEPS = 0.1, 2
_LOUD = 0.7
"""A sound is loud from this share of the data's level. Hiss through which a block can be read has less."""
_DESCRIBED = 0.5
"""A step is tape signal if data and tones describe more than this share of it."""
_PROBES = 8
"""A sound's spectrum is taken up to so many times, each for a step, which is long enough to part the notes of a
chord."""
_BAND_BINS, _PEAK, _TONAL = 32, 10, 0.5
"""A peak has ten times the median power of its band, as one bin of noise in 1,000 has. Music is over half peaks."""
_SAME_PITCH = 0.05
_FAINT_STEP, _FAINT_STEPS, _FRAME_SECONDS = 0.3 * CLOCK, 4, 0.05
"""A faint pilot is sought in a frame of each step, and must show in so many in a row."""
_FAINTEST = 10 ** (-38 / 10)
"""A pilot with less than this share of another's power may be print-through, or be on the tape's other side."""
_WHINE = 0.8
"""A tone that fills this share of the time between two blocks is a motor's whine."""


def _is_music(source: Source, mix: Wave, start: float, end: float, pitches: Sequence[float]) -> bool:
    """Return whether most of a sound's power is in notes, other than these pitches of pilots, which are in hertz."""
    bins = round(source.rate * _STEP_SECONDS / 2 / _BAND_BINS) * _BAND_BINS
    count = min(round((end - start) / CLOCK / _STEP_SECONDS / 2), _PROBES) or 1
    firsts = np.linspace(start * source.rate / CLOCK, end * source.rate / CLOCK - 2 * bins, count).astype(int)
    probes = np.array([source.read(first, first + 2 * bins) @ mix for first in firsts.tolist()])
    power = abs(np.fft.rfft((probes - probes.mean(axis=1, keepdims=True)) * np.hanning(2 * bins))[:, 1:]) ** 2
    bands = power.reshape(count, -1, _BAND_BINS)
    is_peak = (bands > _PEAK * np.median(bands, axis=2, keepdims=True)).reshape(power.shape)
    for pitch in pitches:
        power[:, abs(np.arange(1, bins + 1) * source.rate / (2 * bins) / pitch - 1) < _SAME_PITCH] = 0
    return bool(np.median((power * is_peak).sum(axis=1) - _TONAL * power.sum(axis=1)) >= 0)


def sounds(
    source: Source,
    mix: Wave,
    levels: NDArray[np.float16],
    blocks: Sequence[tuple[float, float]],
    coverage: Coverage,
    pitches: Sequence[float],
) -> Iterator[Stray]:
    """Yield the loud sounds that lie outside these blocks' times, and that are not tones or data."""
    size = round(_STEP_SECONDS * source.rate / BLOCK)
    step = size * BLOCK * CLOCK / source.rate
    steps = levels[: len(levels) // size * size].reshape(-1, size).mean(axis=1, dtype=np.float32)
    is_tape = coverage.share(times := np.arange(len(steps), dtype=np.float64) * step, times + step) > _DESCRIBED
    for start, end in blocks:
        is_tape[int(start / step) : int(end / step) + 1] = True
    if is_tape.any():
        for first, last in runs_of((steps > _LOUD * np.median(steps[is_tape])) & ~is_tape, _LEAST_STEPS):
            is_music = _is_music(source, mix, first * step, last * step, pitches)
            yield Stray(first * step, last * step, Sort.MUSIC if is_music else Sort.NOISE)


def faint_pilots(source: Source, mix: Wave, model: Record, taken: Sequence[tuple[float, float]]) -> Iterator[Stray]:
    """Yield the tones at this record's pilot's pitch that show through the hiss, outside the times that are taken."""
    size = round(_FRAME_SECONDS * source.rate / 2) * 2
    window = np.hanning(size)
    ratios = np.fft.rfftfreq(size, 1 / source.rate) * (2 * model.pilot.pulse / CLOCK)
    at_pitch, beside = abs(ratios - 1) < _SAME_PITCH, abs(ratios - 1) < 8 * _SAME_PITCH

    def powers(times: Sequence[float]) -> tuple[Wave, Wave]:
        firsts = (round(time * source.rate / CLOCK) for time in times)
        power = np.array([abs(np.fft.rfft(source.read(at, at + size) @ mix * window)[beside]) ** 2 for at in firsts])
        return power[:, at_pitch[beside]].max(axis=1), np.median(power, axis=1)

    own, reached = powers([model.data_start - _FAINT_STEP])[0][0], source.first * CLOCK / source.rate
    for start, end in [*sorted(taken), (source.frames * CLOCK / source.rate, np.inf)]:
        times, reached = np.arange(reached + _FAINT_STEP / 2, start - _FAINT_STEP / 2, _FAINT_STEP), max(reached, end)
        if len(times) >= _FAINT_STEPS:
            tone, hiss = powers(times.tolist())
            is_pilot = (tone > _PEAK * hiss) & (tone > _FAINTEST * own)
            for first, last in runs_of(is_pilot, _FAINT_STEPS) if is_pilot.mean() < _WHINE else ():
                yield Stray(float(times[first]), float(times[last - 1]), Sort.PILOT)
