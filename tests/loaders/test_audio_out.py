"""Tape audio as it is written."""

import io
import wave
from fractions import Fraction

import numpy as np
import pytest
import soundfile

import loaders
from loaders import Audio, File
from loaders.audio.render import pcm
from loaders.tape import signal
from tests.loaders import build as b
from tests.loaders.test_tzx import PLAYED
from tests.tools import noise, tool

FILES = [File("A", noise(9000), load=0x9000)]
TAPES = {
    "spectrum": lambda: loaders.pack_tape(FILES, "spectrum"),
    "msx 2400": lambda: loaders.pack_tape(FILES, "msx", baud=2400),
    "cpc 2000": lambda: loaders.pack_tape(FILES, "cpc", baud=2000),
    "odd blocks": lambda: loaders.read(
        b.tzx(b.tone(300, 1), b.turbo(noise(5000), used=3, pause=0), b.tone(2000, 70), b.pause(9))
    ),
}


def heard(image, **audio):
    return soundfile.read(io.BytesIO(loaders.to_bytes(image, "wav", audio=Audio(**audio))))[0]


def edges(samples):
    return np.flatnonzero(np.diff(samples > 0)) + 1


@pytest.mark.parametrize("tape", TAPES)
@pytest.mark.parametrize(("rate", "bits"), [(22050, 8), (44100, 16), (48001, 8), (96000, 16)])
def test_every_edge_is_within_a_sample_of_its_time(tape, rate, bits):
    image = TAPES[tape]()
    lead_in = [signal.Pause(3 * 3_500_000)] * (image.machine == "cpc")
    true = np.cumsum(np.concatenate(list(signal.pulses([*lead_in, *image.block_list.segments()])))) * rate / 3_500_000
    samples = heard(image, rate=rate, bits=bits)
    assert len(samples) == round(true[-1])
    assert abs(edges(samples) - true[:-1]).max() < 0.63


@pytest.mark.parametrize("machine", ["msx", "spectrum"])
def test_the_end_of_a_90_minute_tape_has_not_drifted(machine):
    data = noise(30_000)
    if machine == "msx":
        image, count = loaders.read(b.cas(*[data] * 20)), 20
        block, last, tail = Fraction(4000, 2400) + Fraction(11 * 30_000, 1200) + 1, Fraction(1, 4800), 1
    else:
        image, count, ones = (
            loaders.read(b.tzx(b.standard(b"\xff" + data) * 31)),
            31,
            int.from_bytes(data).bit_count() + 8,
        )
        block = Fraction(3223 * 2168 + 667 + 735 + 1710 * (8 * 30_001 + ones), 3_500_000) + 1
        last, tail = Fraction(855 << (data[-1] & 1), 3_500_000), 1
    total, end = 0, b""
    for chunk in pcm.samples(pcm.closed(image.block_list.segments()), Audio(bits=8)):
        total, end = total + len(chunk), (end + chunk)[-100_000:]
    found = total - len(end) + edges(np.frombuffer(end, np.uint8) - 128.0)
    assert count * block > 5400 and abs(found - float((count * block - tail - last) * 44100)).min() < 0.63


@pytest.mark.parametrize("count", [10, 11])
def test_the_last_pulse_is_closed_in_both_polarities(count):
    image = loaders.read(b.tzx(b.tone(3500, count)))
    plain, inverted = heard(image), heard(image, invert=True)
    assert (plain == -inverted).all() and edges(plain)[count - 1] == round(44.1 * count)


@pytest.mark.parametrize("bits", [8, 16])
def test_wav_and_flac_hold_the_same_samples_for_other_programs(bits):
    image = loaders.read(b.tzx(*PLAYED.values()))
    for name in ("a.wav", "a.flac"):
        loaders.write(image, name, audio=Audio(rate=32000, bits=bits))
    with wave.open("a.wav") as file:
        assert file.getparams()[:3] == (1, bits // 8, 32000)
    assert tool("sox", "a.wav", "-t", "s16", "-") == tool("sox", "a.flac", "-t", "s16", "-")


def test_the_smooth_wave_keeps_the_edges_and_drops_the_treble():
    image = TAPES["spectrum"]()
    square, smooth = heard(image), heard(image, smooth=True)
    assert len(square) == len(smooth) and abs(edges(smooth) - edges(square)).max() <= 1

    def treble(samples):
        power = abs(np.fft.rfft(samples[1 << 19 : 1 << 20])) ** 2
        return power[len(power) * 2 // 3 :].sum() / power.sum()

    assert treble(smooth) < treble(square) / 1000
