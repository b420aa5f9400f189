"""Where noise may hide a block: it is as loud as the records, or a leader's pitch shows through it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import ceil

import numpy as np
from numpy.typing import NDArray

from loaders.audio.demodulate.pilot_tones import Spectrogram
from loaders.audio.source import Source, Wave
from loaders.tape.record import Record
from loaders.tape.signal import CLOCK
from loaders.tape.transcribe.damage import SHORTEST_BLOCK, Clarity
from loaders.tape.transcribe.part import runs_of
from loaders.tape.transcribe.transcript import Masked, Transcript

_LOUD = 0.5
"""Of the power of a record's leader. Hiss through which a record can be read has less."""
_FAINTEST = 10 ** (-38 / 10)
"""Likewise. A fainter leader may have printed through from the next turn of the tape, or be on its other side."""
_SAME_PITCH, _SKIRT, _FLANK, _STANDS_OUT = 0.05, 2, 3, 2.5
"""A leader's bins are within this share of its pitch. Past two more each way lie three that it must stand so far over.
Noise does that in about one step of 300, and never for a block's length."""
_QUIET_PERCENTILE, _STOPPED = 10, 0.1
"""It must stand out from the quietest of its own gap too, which a motor's whine does not. With a tenth of the usual
hiss, the deck was not playing."""
_DESCRIBED = 0.5
"""A step is a loader's own signal if data and tones describe more than this share of it."""
_PROBES, _PROBE_SECONDS = 16, 0.1
"""A sound's spectrum is taken so many times, for long enough to part the notes of a chord."""
_BAND_BINS, _PEAK, _TONAL = 32, 10, 0.5
"""A peak has ten times the median power of its band, as one bin of noise in 1,000 has. Music is over half peaks."""


def _pitch(record: Record) -> float:
    return CLOCK / 2 / record.pilot.pulse


def _is_noise(source: Source, mix: Wave, start: float, end: float, pitches: Sequence[float]) -> bool:
    """Rather than music or speech. Leaders of these pitches, in hertz, may show through it."""
    bins = round(source.rate * _PROBE_SECONDS / 2 / _BAND_BINS) * _BAND_BINS
    firsts = np.linspace(start * source.rate / CLOCK, end * source.rate / CLOCK - 2 * bins, _PROBES).astype(int)
    probes = np.array([source.read(first, first + 2 * bins) @ mix for first in firsts.tolist()])
    power = abs(np.fft.rfft((probes - probes.mean(axis=1, keepdims=True)) * np.hanning(2 * bins))[:, 1:]) ** 2
    bands = power.reshape(_PROBES, -1, _BAND_BINS)
    is_peak = (bands > _PEAK * np.median(bands, axis=2, keepdims=True)).reshape(power.shape)
    for pitch in pitches:
        power[:, abs(np.arange(1, bins + 1) * source.rate / (2 * bins) / pitch - 1) < _SAME_PITCH] = 0
    return bool(np.median((power * is_peak).sum(axis=1) - _TONAL * power.sum(axis=1)) < 0)


def _suspect_steps(spectrogram: Spectrogram, gap: slice, record: Record) -> NDArray[np.bool_]:
    """Which steps of a gap are about as loud as the leader of the record beside it, or have its pitch."""
    power, step, hertz = spectrogram
    leader = power[int(record.start / step) : int(record.data_start / step) + 1].sum(axis=1)
    own, power = np.median(leader) if len(leader) else np.inf, power[gap]
    is_loud: NDArray[np.bool_] = power.sum(axis=1) > _LOUD * own
    reach = max(_SAME_PITCH * _pitch(record), (hertz[1] - hertz[0]) / 2)
    if not len(bins := np.flatnonzero(abs(hertz - _pitch(record)) <= reach)):
        return is_loud
    tone, offsets = power[:, bins].max(axis=1), _SKIRT + np.arange(_FLANK)
    below, above = (power.take(flank, 1, mode="clip").mean(axis=1) for flank in (bins[0] - offsets, bins[-1] + offsets))
    hiss = np.maximum(below, above)
    floor = np.maximum(hiss, np.percentile(tone[hiss >= _STOPPED * np.median(hiss)], _QUIET_PERCENTILE))
    is_tone: NDArray[np.bool_] = (tone > _STANDS_OUT * floor) & (tone > _FAINTEST * own)
    return is_loud | is_tone


def masked(
    source: Source, mix: Wave, spectrogram: Spectrogram, records: Sequence[Record], transcript: Transcript
) -> Iterator[Masked]:
    """The sounds between these records that are no data, and that last long enough for a block to be under them."""
    step, clarity = spectrogram.step, None
    opening, closing = (int(frame * CLOCK / source.rate / step) for frame in (source.first, source.frames))
    least = ceil(SHORTEST_BLOCK / step)
    for before, after in pairwise([None, *records, None] if records else []):
        first, last = int(before.end / step) + 1 if before else opening, int(after.start / step) if after else closing
        if last - first < least:
            continue
        beside = [record for record in (before, after) if record]
        suspect = np.any([_suspect_steps(spectrogram, slice(first, last), record) for record in beside], axis=0)
        if not runs_of(suspect, least):
            continue
        clarity = clarity or Clarity(transcript.stretches())
        times = ((first + np.flatnonzero(suspect)) * step).tolist()
        suspect[suspect] = [clarity.share(time, time + step) < _DESCRIBED for time in times]
        for run in runs_of(suspect, least):
            start, end = ((first + at) * step for at in run)
            yield Masked(start, end, _is_noise(source, mix, start, end, list(map(_pitch, beside))))
