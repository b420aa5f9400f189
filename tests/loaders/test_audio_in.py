"""Recordings: every form, every kind of wear, and several copies."""

import io
from contextlib import suppress
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings

import loaders
from loaders import Audio, File, LoaderError, LossError
from loaders.audio.source import open_source
from loaders.recording.edges.calibration import calibrate
from loaders.recording.edges.first_pass import read_through
from loaders.tape import signal
from tests.loaders import build as b
from tests.loaders import wear
from tests.loaders.test_bad_input import EDITS, mutated, zipped
from tests.tools import noise, saved, tool

DATA = noise(700) + bytes(150) + b"\xff" * 150 + noise(200, 1)
TAPES = [("spectrum", None), ("msx", 1200), ("msx", 2400), ("cpc", 1000), ("cpc", 2000)]
MACHINES = [("spectrum", None), ("msx", 1200), ("cpc", 2000)]


def tape(machine, baud, data=DATA):
    return loaders.pack_tape([File("A", data, load=0x9000)], machine, baud=baud)


@cache
def clean(machine, baud):
    return wear.samples_of(tape(machine, baud))


def assert_whole(image, machine):
    assert [(file.name, file.data) for file in image.files] == [("A", DATA)]
    assert (image.machine, image.faults, image.unknown_signal) == (machine, [], [])


@pytest.mark.parametrize(("machine", "baud"), TAPES)
@pytest.mark.parametrize(("harm", "amount"), wear.REQUIRED)
def test_bit_exact_through_wear(machine, baud, harm, amount):
    assert_whole(loaders.read(wear.as_file(harm(clean(machine, baud), amount))), machine)


@pytest.mark.parametrize(("machine", "baud"), TAPES)
@pytest.mark.parametrize(
    "audio", [Audio(rate=22050, bits=8), Audio(rate=96000, invert=True), Audio(rate=22050, smooth=True)]
)
def test_our_own_audio_comes_back_as_an_image(machine, baud, audio):
    image = loaders.read(loaders.to_bytes(tape(machine, baud), "wav", audio=audio))
    assert_whole(image, machine)
    format = {"spectrum": "tap", "msx": "cas", "cpc": "dsk"}[machine]
    assert loaders.to_bytes(image, format) == loaders.to_bytes(tape(machine, baud), format)
    assert_whole(loaders.read(loaders.to_bytes(image, "tzx")), machine)


@pytest.mark.parametrize(
    "words",
    [
        "-b 24 -r 48000 b.wav",
        "-b 32 -c 2 b.wav",
        "-e float -r 88200 b.wav gain -3",
        "b.wav remix 0 1",
        "b.wav remix 1 1v-1",
        "-r 32000 b.flac",
        "b.ogg",
        "-C 128 b.mp3",
        "b.aiff",
        "b.wav lowpass 3500 highpass 400 speed 0.92",
        "b.wav allpass 1200 1q overdrive 15 tremolo 4 90",
    ],
)
@pytest.mark.parametrize(("machine", "baud"), MACHINES)
def test_forms_and_filters_from_sox(machine, baud, words):
    tool("sox", "-R", saved("a.wav", wear.as_file(clean(machine, baud))), *words.split())
    assert_whole(loaders.read(next(Path().glob("b.*"))), machine)


@pytest.mark.parametrize(
    "spoil",
    [
        pytest.param(lambda wav: wav[:4] + bytes(4) + wav[8:40] + bytes(4) + wav[44:], id="zero length"),
        pytest.param(lambda wav: wav[:40] + b"\0\0\1\0" + wav[44:], id="too short"),
        pytest.param(lambda wav: wav[:40] + b"\xff" * 4 + wav[44:], id="too long"),
        pytest.param(lambda wav: wav[:36] + b"LIST\4\0\0\0INFO" + wav[36:] + b"LIST\4\0\0\0INFO", id="LIST"),
        pytest.param(lambda wav: zipped({"a.wav": wav}), id="zipped"),
    ],
)
def test_wav_files_as_recorders_leave_them(spoil):
    assert_whole(loaders.read(saved("a", spoil(wear.as_file(clean("cpc", 2000))))), "cpc")


def test_a_channel_of_loud_noise_is_left_out():
    wave = clean("msx", 1200) / 10
    assert_whole(loaders.read(wear.as_file(np.column_stack([wear.noise(wave, -15) - wave, wave]))), "msx")


def test_the_tape_from_tape2wav():
    loaders.write(tape("spectrum", None), "a.tzx")
    tool("tape2wav", "a.tzx", "a.wav")
    assert_whole(loaders.read("a.wav"), "spectrum")


def test_machines_and_speeds_may_change_and_blocks_have_their_times():
    parts = [wear.speed(clean(*kind), percent) for kind, percent in zip(TAPES, (7, -7, 3, 0, -5), strict=True)]
    image = loaders.read(wear.as_file(wear.noise(np.concatenate(parts), 15)))
    assert [(file.machine, file.data) for file in image.files] == [(machine, DATA) for machine, _ in TAPES]
    starts = np.cumsum([0, *map(len, parts[:-1])]) / 44100 + 0.5
    assert [block.start for block in image.blocks[::2]] == pytest.approx(starts, abs=0.15)
    assert [block.ok for block in image.blocks] == [True] * 2 + [None] * 4 + [True] * 4


def test_a_turbo_block_keeps_its_timing_through_noise():
    wave = wear.samples_of(loaders.read(b.tzx(b.turbo(b.flagged(0xFF, DATA), pilot=1500, zero=450, one=900))))
    image = loaders.read(loaders.to_bytes(loaders.read(wear.as_file(wear.noise(wave, 9))), "tzx"))
    assert (image.files[0].data, image.blocks[0].kind) == (DATA, "turbo speed data")
    assert (image.records[0].zero, image.records[0].pilot.pulse) == pytest.approx((450, 1500), rel=0.02)


def test_a_signal_that_is_not_understood_is_kept_as_pulses():
    lengths = np.random.default_rng(0).integers(600, 4000, 1000).tolist()
    odd = b"".join(b.sequence(*lengths[at : at + 250]) for at in range(0, 1000, 250))
    wave = wear.samples_of(loaders.read(b.tzx(b.standard(b.flagged(0xFF, DATA)), odd, b.pause(500))))
    image = loaders.read(wear.as_file(wear.noise(wave, 30)))
    kept = np.concatenate(
        list(
            signal.pulses(
                loaders.read(
                    loaders.to_bytes(loaders.pick(image, range(2, len(image.blocks) + 1)), "tzx")
                ).block_list.segments()
            )
        )
    )
    assert any(abs(kept[at : at + 980] - lengths[5:985]).max() < 130 for at in range(20))
    with pytest.raises(LossError, match="block 2"):
        loaders.to_bytes(image, "tap")


def test_a_signal_that_only_starts_like_a_record_is_kept_as_it_is():
    lengths = np.random.default_rng(0).integers(700, 1900, 1000).repeat(2).tolist()
    odd = b"".join(b.sequence(*lengths[at : at + 250]) for at in range(0, 2000, 250))
    original = loaders.read(b.tzx(b.turbo(b"\x42" + DATA[:40], 2168, 3000, 855, 1710, pause=0), odd, b.pause(500)))
    image = loaders.read(loaders.to_bytes(original, "wav"))
    assert [[file.data[:41] for file in tape.files] for tape in (original, image)] == [[b"\x42" + DATA[:40]]] * 2
    kept = loaders.read(loaders.to_bytes(image, "tzx")).pulses()
    assert any(abs(kept[-at - 1900 : -at] - lengths[-1910:-10]).max() < 130 for at in range(1, 30))


def test_silence_and_hiss_are_no_tape():
    for wave in (np.zeros(0), np.zeros(99_999), np.random.default_rng(0).normal(0, 0.1, 400_000)):
        assert "no tape signal" in loaders.read(wear.as_file(wave)).faults[0]


def spoiled(machine, baud, *shares, seconds=0.08, hiss=0.01):
    """With drop-outs at these shares of the way through the data."""
    record, wave = tape(machine, baud).records[1], clean(machine, baud)
    for share in shares:
        wave = wear.drop_out(
            wave, 0.5 + (record.data_start + share * (record.end - record.data_start)) / 3_500_000, seconds, hiss
        )
    return wave


@pytest.mark.parametrize(("machine", "baud"), MACHINES)
@pytest.mark.parametrize("seconds", [0.001, 0.004, 0.0092, 0.2])
@pytest.mark.parametrize("hiss", [0, 0.6])
def test_a_doubtful_block_is_never_called_good(machine, baud, seconds, hiss):
    image = loaders.read(wear.as_file(spoiled(machine, baud, 0.3, seconds=seconds, hiss=hiss)))
    assert (image.files[0].ok is False and "0:" in image.faults[0]) or image.files[0].data == DATA


def test_nor_is_an_msx_block_with_no_length_to_go_by():
    wave = wear.samples_of(loaders.read(b.cas(DATA)))
    assert loaders.read(wear.as_file(wear.drop_out(wave, 6, 0.1, 0))).files[0].ok is False


@pytest.mark.parametrize(("machine", "baud"), TAPES)
@pytest.mark.parametrize("places", [[(0.2,), (0.8,)], [(0.1, 0.6), (0.3, 0.9), (0.45, 0.75)]])
def test_copies_with_drop_outs_make_one_good_tape(machine, baud, places):
    copies = [wear.as_file(wear.speed(spoiled(machine, baud, *shares), 3 * n - 3)) for n, shares in enumerate(places)]
    assert all(loaders.read(copy).faults for copy in copies)
    best = loaders.read_best(copies)
    assert_whole(best, machine)
    assert_whole(loaders.read(loaders.to_bytes(best, "tzx")), machine)


@pytest.mark.parametrize(("machine", "baud"), MACHINES)
@pytest.mark.parametrize("format", ["tzx", "wav"])
def test_copies_with_wrong_bytes_vote(machine, baud, format):
    content = loaders.to_bytes(tape(machine, baud), "tzx")
    start, copies = content.index(DATA[:20]), []
    for offset in (3, 40, 100):
        wrong = content[: start + offset] + bytes([content[start + offset] ^ 0x55]) + content[start + offset + 1 :]
        copies.append(loaders.to_bytes(loaders.read(wrong), format))
    assert_whole(loaders.read_best(copies), machine)
    two = loaders.read_best(copies[:2])
    assert two.faults or (machine == "cpc" and two.files[0].data == DATA)  # A CRC can vouch for a guess.


def test_copies_that_each_lack_a_block(cli):
    blocks = [b.header(b"one", 300), b.flagged(255, noise(300)), b.header(b"two", 300), b.flagged(255, noise(300, 1))]
    for name, missing in (("a.wav", 1), ("b.wav", 2)):
        loaders.write(loaders.read(b.tap(*blocks[:missing], *blocks[missing + 1 :])), name)
    cli("convert", "--best", "a.wav", "b.wav", "out.tap")
    assert Path("out.tap").read_bytes() == b.tap(*blocks)


@pytest.mark.parametrize("format", ["WAV", "FLAC", "MP3"])
def test_fuzz_recordings(format):
    content = wear.as_file(clean("cpc", 2000)[70_000:120_000], format=format)

    @settings(max_examples=settings.default.max_examples // 4)
    @given(EDITS)
    def check(edits):
        with suppress(LoaderError):
            image = loaders.read(mutated(content[:200], edits) + content[200:])
            assert len(image.blocks) >= len(image.files)

    check()


@pytest.mark.parametrize(
    ("machine", "baud", "harm", "dose"),
    [("spectrum", None, wear.high_pass, 1000), ("cpc", 1000, wear.high_pass, 1000), ("msx", 1200, wear.hum, 40)],
)
def test_the_image_holds_what_was_rescued_from_heavy_wear(machine, baud, harm, dose):
    image = loaders.read(wear.as_file(harm(clean(machine, baud), dose)))
    assert_whole(image, machine)
    assert_whole(loaders.read(loaders.to_bytes(image, "tzx")), machine)


@pytest.mark.parametrize(
    ("machine", "baud", "harm", "dose"),
    [
        ("msx", 1200, wear.noise, 4),
        ("msx", 2400, wear.speed, -25),
        ("msx", 1200, wear.high_pass, 1000),
        ("cpc", 2000, wear.low_pass, 1500),
    ],
)
def test_even_wear_is_no_flaw_and_adds_no_file(machine, baud, harm, dose):
    data = Random(0).randbytes(2048)
    image = loaders.read(wear.as_file(harm(wear.samples_of(tape(machine, baud, data)), dose)))
    for each in (image, loaders.read(loaders.to_bytes(image, "tzx"))):
        assert [(file.name, file.data) for file in each.files] == [("A", data)]
        assert not each.faults


def test_edges_keep_their_places_where_slow_pulses_give_way_to_quick_ones():
    """Also from one chunk to the next. Slow pulses sag, and are found in another way."""
    runs = np.random.default_rng(0).choice([8, 19, 19], 500).repeat(24)
    wave = wear.band(np.pad(np.repeat(np.resize([0.4, -0.4], len(runs)), runs), 20_000), 100, 6000)
    with open_source(io.BytesIO(wear.as_file(wear.noise(wave, 34)))) as source:
        heard = read_through(source, calibrate(source), [], lambda *_: None).recorded
    found = max(heard.signals, key=lambda signal: signal.pulses.count).pulses.runs * (wear.RATE / loaders.CLOCK)
    first = int(np.argmax(abs(found - runs[0]) < 2))
    assert abs(found[first:][: len(runs) - 1] - runs[:-1])[2:].max() < 1
