"""`milenio cassette` on three sound cards: a pair of files behind ALSA, a stand-in for it, and PulseAudio."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
import soundfile

import loaders
from loaders import DeviceError
from loaders.audio import soundcard
from tests.loaders import build as b
from tests.milenio import stand_in_pyaudio
from tests.milenio.desktop import pulseaudio, stall, until
from tests.tools import MILENIO, noise, saved

BLOCKS = b.header(b"game", 200), b.flagged(255, noise(200))
TAP = b.tap(*BLOCKS)


on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs ALSA")


def alsa_device(text, monkeypatch):
    pytest.importorskip("pyaudio", reason="pyaudio is not installed")
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(Path(saved("alsa.conf", text.encode())).resolve()))


def file_card(kind, monkeypatch):
    """A card that plays into the file `played`, and records from `heard`, with no waiting."""
    saved("heard", stereo(samples(TAP) + bytes(400_000)))
    if kind == "alsa":
        config = f"""pcm.!default {{ type asym
            playback.pcm {{ type file slave.pcm {{ type null }} file "{Path.cwd()}/played" format raw }}
            capture.pcm {{ type file slave.pcm {{ type null }} file "/dev/null"
                infile "{Path.cwd()}/heard" format raw }} }}"""
        alsa_device(config, monkeypatch)
    else:
        (folder := Path.cwd() / "modules").mkdir(exist_ok=True)
        shutil.copy(stand_in_pyaudio.__file__, folder / "pyaudio.py")
        monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
        monkeypatch.setitem(sys.modules, "pyaudio", stand_in_pyaudio)


FILE_CARDS = ["alsa", "stand-in"] if sys.platform == "linux" else ["stand-in"]
"""Linux puts both through the same tests, which holds the stand-in to the real PyAudio."""
BEST_CARD = FILE_CARDS[0] if find_spec("pyaudio") else "stand-in"


@pytest.fixture(params=FILE_CARDS)
def card(request, monkeypatch):
    file_card(request.param, monkeypatch)


@pytest.fixture
def stand_in(monkeypatch):
    file_card("stand-in", monkeypatch)


@pytest.fixture
def pulse(monkeypatch):
    """A card that runs in real time, and records what it plays."""
    with pulseaudio(monkeypatch):
        alsa_device("pcm.!default { type pulse }", monkeypatch)
        yield


def stereo(mono):
    """The left channel is dead."""
    right = np.frombuffer(mono, "<i2")
    return np.column_stack([0 * right, right]).tobytes()


def played():
    """Without the silence that a stream opens and closes with."""
    return np.trim_zeros(np.fromfile("played", "<i2")).tobytes()


def samples(content):
    return loaders.to_bytes(loaders.read(content), "wav")[44:]


def run(*words, status=0, **options):
    done = subprocess.run(
        [*MILENIO, "cassette", *words], capture_output=True, text=True, timeout=60, **({"input": ""} | options)
    )
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr


def test_devices(card):
    assert "default (plays and records)" in run("devices")
    assert "no sound card 'nope'" in run("play", "msx-tape", "--device", "nope", status=1)


def test_play_sends_the_samples_of_the_wav_and_names_the_blocks(card):
    assert "Block 2 of 2: game" in run("play", saved("a.tap", TAP), "--device", "def")
    assert samples(TAP) in played()
    run("play", "a.tap", "--start", "2")
    assert played() == samples(b.tap(BLOCKS[1]))


def test_play_gives_a_cpc_its_lead_in(card):
    tape = loaders.pack_tape([loaders.File("A", noise(100))], "cpc")
    run("play", saved("a.cdt", loaders.to_bytes(tape, "cdt")))
    assert played() == loaders.to_bytes(tape, "wav")[44:]
    assert len(set(np.frombuffer(played(), "<i2", 3 * 44100))) == 1


def test_play_waits_where_the_tape_says_stop(card):
    saved("a.tzx", b.tzx(b.standard(BLOCKS[0]), b.pause(0), b.standard(BLOCKS[1])))
    with subprocess.Popen(
        [*MILENIO, "cassette", "play", "a.tzx"], stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        assert any("stopped here" in line for line in process.stderr)
        assert samples(b.tap(BLOCKS[1])) not in played()
        assert "Block 3" in process.communicate("\n", timeout=60)[1]
    assert samples(b.tap(BLOCKS[1])) in played()


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.tap"])
def test_record_names_blocks_as_they_come(card, name):
    assert "ZX Spectrum: header of game, checksum holds" in run("record", name, "--seconds", "12")
    assert loaders.to_bytes(loaders.read(name), "tap") == TAP and not list(Path().glob("*recording*"))


def test_record_warns_of_clipping(card):
    saved("heard", stereo((np.sign(np.frombuffer(samples(TAP), "<i2")) * 32767).astype("<i2").tobytes()))
    assert "clipping" in run("record", "a.wav", "--seconds", "2")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals")
@pytest.mark.parametrize(("how", "kept"), [(signal.SIGINT, "a.wav"), (signal.SIGTERM, "a-recording-1.wav")])
def test_ctrl_c_or_a_kill_keeps_what_was_recorded(card, how, kept):
    with subprocess.Popen([*MILENIO, "cassette", "record", "a.wav"], stderr=subprocess.PIPE, text=True) as process:
        assert any("202 bytes" in line for line in process.stderr)
        process.send_signal(how)
        said = process.communicate(timeout=60)[1]
        assert "Traceback" not in said and (kept in said) == (how == signal.SIGTERM)
    assert Path(kept).read_bytes()[44:].startswith(stereo(samples(TAP)[:-100_000]))
    assert loaders.read(kept).files[0].ok


@pytest.mark.parametrize("name", ["a.wav", "a.flac"])
def test_record_keeps_both_channels(card, name):
    run("record", name, "--seconds", "2")
    assert soundfile.read(name, dtype="int16")[0].tobytes() == Path("heard").read_bytes()[: 2 * 44100 * 4]


def test_a_card_with_one_channel_records_one(stand_in, cli, monkeypatch):
    monkeypatch.setitem(stand_in_pyaudio.CARD, "maxInputChannels", 1)
    saved("heard", samples(TAP))
    cli("cassette", "record", "a.wav", "--seconds", 2)
    assert Path("a.wav").read_bytes()[44:] == samples(TAP)[: 2 * 44100 * 2]


def test_a_lost_device_keeps_what_was_recorded(stand_in, cli, monkeypatch):
    monkeypatch.setattr(stand_in_pyaudio, "LAST_BUFFER", 4 * 14)
    monkeypatch.setattr(soundcard, "_DEAD_AFTER_POLLS", 10)
    assert "stopped working after 14.0 s" in cli("cassette", "record", "a.tap", status=1).err
    assert Path("a.tap").read_bytes() == TAP and Path("a-recording-1.wav").exists()
    assert "stopped working" in cli("cassette", "play", "msx-tape", status=1).err


def test_a_gap_is_reported_with_its_time_and_the_rest_is_kept(stand_in, cli, monkeypatch):
    monkeypatch.setattr(stand_in_pyaudio, "LATE_BUFFER", 4 * 5)
    assert "at 0:05.0, the sound card lost" in cli("cassette", "record", "a.wav", "--seconds", 14, status=1).err
    assert soundfile.info("a.wav").duration == 14
    assert "0:05.0  GAP in block 1" in cli("cassette", "play", saved("a.tap", TAP), status=1).err
    assert samples(TAP) in played()


@on_linux
def test_in_real_time_a_short_stall_costs_nothing_and_a_long_one_is_reported(pulse):
    saved("a.tap", TAP)
    with subprocess.Popen([*MILENIO, "cassette", "record", "a.wav"], stderr=subprocess.PIPE, text=True) as recorder:
        until(lambda: Path("a-recording-1.wav").exists())
        with playing() as player:
            assert "Block 1" in player.stderr.readline()
            for _ in range(10):
                time.sleep(0.7)
                stall(0.2, player, recorder)
            assert (player.wait(60), "GAP" in player.stderr.read()) == (0, False)
        assert any("202 bytes, checksum holds" in line for line in recorder.stderr)
        recorder.send_signal(signal.SIGINT)
        assert recorder.wait(60) == 0
    assert loaders.to_bytes(loaders.read("a.wav"), "tap") == TAP
    with playing() as player:
        assert "Block 1" in player.stderr.readline()
        time.sleep(1)
        stall(3, player)
        assert (player.wait(60), "GAP in block 1" in player.stderr.read()) == (1, True)


@on_linux
def test_a_key_pauses_and_nothing_is_skipped(pulse):
    import pty

    saved("a.tap", TAP)
    keys, terminal = pty.openpty()
    with subprocess.Popen([*MILENIO, "cassette", "record", "a.wav"], stderr=subprocess.DEVNULL) as recorder:
        until(lambda: Path("a-recording-1.wav").exists())
        with playing(stdin=terminal) as player:
            assert "Block 1" in player.stderr.readline()
            os.write(keys, b" ")
            assert "Paused" in player.stderr.readline()
            os.write(keys, b"\n")
            assert player.wait(60) == 0
        time.sleep(1)
        recorder.send_signal(signal.SIGINT)
    os.close(keys), os.close(terminal)
    heard = soundfile.read("a.wav", dtype="int16")[0][:, 0]
    assert heard[heard != 0].tobytes() == samples(TAP)


def playing(stdin=subprocess.DEVNULL):
    return subprocess.Popen([*MILENIO, "cassette", "play", "a.tap"], stdin=stdin, stderr=subprocess.PIPE, text=True)


def test_without_pyaudio_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyaudio", None)
    with pytest.raises(DeviceError, match="-m pip install pyaudio"):
        loaders.sound_cards()


def test_at_a_stop_keys_wind_to_the_last_part_the_next_or_the_same_again(card):
    from tests.milenio.test_parts import levels

    command = [*MILENIO, "cassette", "play", levels()]
    said = subprocess.run(
        command, input="r\n\nn\nb\nn\n\n", capture_output=True, text=True, timeout=120, check=True
    ).stderr
    assert re.findall(r"^Part \d of 3: (.*)", said, re.MULTILINE) == ["GAME", "GAME", "Level 2"]
    assert "B last part, R this again, N next part" in said
