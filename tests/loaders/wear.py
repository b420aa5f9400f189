"""What forty years do to a cassette. Each takes samples at 44.1 kHz and an amount; the scoreboard uses them too."""

import io
import json
from pathlib import Path

import numpy as np
import soundfile

import loaders

RATE = 44_100
DECKS = json.loads(Path(__file__).with_name("decks.json").read_text())
"""Three real decks' impulse responses, fitted by least squares to public recordings."""


def samples_of(image, **options):
    """Silence is at the middle, as it is on any real tape, and the peak is 0.5. The lead-in is half a second."""
    wave = soundfile.read(io.BytesIO(loaders.to_bytes(image, "wav", **options)), dtype="float32")[0]
    wave /= 2 * abs(wave).max()
    edges = np.flatnonzero(np.diff(wave, prepend=0, append=0))
    for start, end in np.column_stack([edges[:-1], edges[1:]])[np.diff(edges) > 200]:
        wave[start + 44 : end] = 0
    lead_in = edges[1] if edges[1] > RATE else 0
    return np.pad(wave[lead_in:], RATE // 2)


def as_file(wave, rate=RATE, format="WAV", subtype=None, **options):
    stream = io.BytesIO()
    with soundfile.SoundFile(stream, "w", rate, wave.ndim, subtype, format=format, **options) as file:
        for start in range(0, len(wave), 1 << 16):
            file.write(
                wave[start : start + (1 << 16)] / max(1, abs(wave).max() * 1.01)
                if abs(wave).max() > 0.99
                else wave[start : start + (1 << 16)]
            )
    return stream.getvalue()


def _time(wave):
    return np.arange(len(wave)) / RATE


def _filtered(wave, response):
    size = 1 << len(wave).bit_length()
    return np.fft.irfft(np.fft.rfft(wave, size) * response(np.fft.rfftfreq(size, 1 / RATE)), size)[: len(wave)]


def noise(wave, decibels, seed=0):
    """White, across the whole band, against the signal where there is one."""
    level = np.sqrt(np.mean(wave[abs(wave) > abs(wave).max() / 100] ** 2))
    return wave + np.random.default_rng(seed).normal(0, level * 10 ** (-decibels / 20), len(wave))


def speed(wave, percent):
    return np.interp(np.arange(0, len(wave), 1 + percent / 100), np.arange(len(wave)), wave)


def wow(wave, percent, hertz=2):
    return np.interp(
        _time(wave) + percent / 100 / (2 * np.pi * hertz) * np.sin(2 * np.pi * hertz * _time(wave)), _time(wave), wave
    )


def hum(wave, decibels):
    return wave + 0.5 * np.sqrt(2) * 10 ** (decibels / 20) * np.sin(2 * np.pi * 50 * _time(wave))


def level(wave, decibels):
    return wave * 10 ** (decibels / 20)


def clipping(wave, decibels):
    """A rounded wave, off centre, driven so far into the rails."""
    return ((low_pass(wave, 6000) + 0.05) * 2 * 10 ** (decibels / 20)).clip(-0.98, 0.98)


def offset(wave, times):
    """So many times the signal's peak."""
    return (wave + 0.5 * times) / (1 + times)


def _butterworth(hertz, corner):
    return 1 / (1 + np.sqrt(2) * 1j * hertz / corner - (hertz / corner) ** 2)


def low_pass(wave, corner):
    return _filtered(wave, lambda hertz: _butterworth(hertz, corner))


def high_pass(wave, corner):
    return _filtered(wave, lambda hertz: -((hertz / corner) ** 2) * _butterworth(hertz, corner))


def band(wave, low, high):
    """Both filters at once, in single precision, which is quick."""
    size = min(base << shift for base in (4, 5, 6) for shift in range(11, 26) if base << shift >= len(wave))
    hertz = np.fft.rfftfreq(size, 1 / RATE).astype(np.float32)
    response = -((hertz / low) ** 2) * _butterworth(hertz, low) * _butterworth(hertz, high)
    return np.fft.irfft(np.fft.rfft(wave.astype(np.float32), size) * response.astype(np.complex64))[: len(wave)]


def phase(wave, degrees):
    return _filtered(wave, lambda _: np.exp(1j * np.radians(degrees)))


def all_pass(wave, corner):
    return _filtered(wave, lambda hertz: (1 - 1j * hertz / corner) / (1 + 1j * hertz / corner))


def fades(wave, decibels):
    """Three times a second."""
    return wave * 10 ** (-decibels / 20 * (1 + np.sin(2 * np.pi * 3 * _time(wave))) / 2)


def mp3(wave, kilobits):
    """Under 32 kbit/s, MP3 needs half the sampling rate."""
    options = {"format": "MP3", "bitrate_mode": "CONSTANT"}
    if kilobits >= 32:
        packed = as_file(wave, **options, compression_level=min((320 - kilobits) / 288, 0.99))
        return soundfile.read(io.BytesIO(packed))[0]
    size = 1 << len(wave).bit_length()
    half = np.fft.irfft(np.fft.rfft(wave, size)[: size // 4 + 1])[: len(wave) // 2] / 2
    half = soundfile.read(io.BytesIO(as_file(half, RATE // 2, **options, compression_level=(160 - kilobits) / 152)))[0]
    return 2 * np.fft.irfft(np.fft.rfft(half, size), 2 * size)[: 2 * len(half)]


def mix(wave, times):
    """Milder doses of several at once."""
    worn = fades(wow(speed(wave, 4 * times), 1.5 * times), 6 * times)
    worn = high_pass(low_pass(phase(worn, 30), 5000), 200 * times)
    return offset(level(hum(noise(worn, 20 - 4 * times), -12), -20), 0.05)


def deck(wave, name, seed=0):
    """As a real deck plays it, with hiss 36 dB under its peaks."""
    played = np.convolve(wave.astype(np.float32), np.float32(DECKS[name]), "same")
    played *= 0.7 / abs(played).max()
    return played + np.random.default_rng(seed).standard_normal(len(wave), np.float32) * (0.7 * 10 ** (-36 / 20))


def drop_out(wave, start, seconds, hiss=0.01):
    damaged = wave.copy()
    part = damaged[int(start * RATE) : int((start + seconds) * RATE)]
    part[:] = np.random.default_rng(1).normal(0, hiss, len(part))
    return damaged


def burst(wave, start, seconds, decibels, seed=0):
    """Noise for a while."""
    part, damaged = slice(int(start * RATE), int((start + seconds) * RATE)), wave.copy()
    damaged[part] = noise(wave, decibels, seed)[part]
    return damaged


REQUIRED = [
    (noise, 6),
    (speed, 8),
    (speed, -8),
    (wow, 3),
    (hum, 0),
    (level, -40),
    (clipping, 20),
    (offset, 2),
    (low_pass, 3500),
    (high_pass, 400),
    (phase, 90),
    (phase, -45),
    (all_pass, 1500),
    (fades, 20),
    (mp3, 128),
    (mix, 1),
]


def click(wave, start, times=3, seconds=0.001, hertz=1500):
    """A ring that dies away, and starts at so many times the signal's peak."""
    damaged = wave.copy()
    part = damaged[int(start * RATE) :][: int(4 * seconds * RATE)]
    part += times * 0.5 * np.exp(-_time(part) / seconds) * np.cos(2 * np.pi * hertz * _time(part))
    return damaged


def splice(wave, start, seconds):
    """So long is heard twice; or, if it is below 0, is lost."""
    at = int(start * RATE)
    return np.concatenate([wave[:at], wave[max(at - round(seconds * RATE), 0) :]])
