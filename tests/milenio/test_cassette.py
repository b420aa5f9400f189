"""`milenio cassette`, with the real PyAudio on an ALSA device that is a pair of files."""

import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import loaders
from loaders import DeviceError
from loaders.audio import line
from tests.loaders import build as b
from tests.tools import MILENIO, noise, saved

BLOCKS = b.header(b"game", 200), b.flagged(255, noise(200))
TAP = b.tap(*BLOCKS)


@pytest.fixture
def card(tmp_path, monkeypatch):
    pytest.importorskip("pyaudio", reason="pyaudio is not installed")
    config = f"""pcm.!default {{ type asym
        playback.pcm {{ type file slave.pcm {{ type null }} file "{tmp_path}/played" format raw }}
        capture.pcm {{ type file slave.pcm {{ type null }} file "/dev/null"
            infile "{tmp_path}/heard" format raw }} }}"""
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(tmp_path / saved("alsa.conf", config.encode())))
    saved("heard", samples(TAP) + bytes(400_000))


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
    assert samples(TAP) in Path("played").read_bytes()
    run("play", "a.tap", "--start", "2")
    assert Path("played").read_bytes().rstrip(b"\0") == samples(b.tap(BLOCKS[1]))


def test_play_waits_where_the_tape_says_stop(card):
    saved("a.tzx", b.tzx(b.standard(BLOCKS[0]), b.pause(0), b.standard(BLOCKS[1])))
    with subprocess.Popen(
        [*MILENIO, "cassette", "play", "a.tzx"], stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        assert any("stopped here" in line for line in process.stderr)
        assert samples(b.tap(BLOCKS[1])) not in Path("played").read_bytes()
        assert "Block 3" in process.communicate("\n", timeout=60)[1]
    assert samples(b.tap(BLOCKS[1])) in Path("played").read_bytes()


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.tap"])
def test_record_names_blocks_as_they_come(card, name):
    assert "ZX Spectrum: header of game, checksum holds" in run("record", name, "--seconds", "12")
    assert loaders.to_bytes(loaders.read(name), "tap") == TAP and not list(Path().glob("*recording*"))


def test_record_warns_of_clipping(card):
    saved("heard", (np.sign(np.frombuffer(samples(TAP), "<i2")) * 32767).astype("<i2").tobytes())
    assert "clipping" in run("record", "a.wav", "--seconds", "2")


@pytest.mark.parametrize(("how", "kept"), [(signal.SIGINT, "a.wav"), (signal.SIGTERM, "a-recording-1.wav")])
def test_ctrl_c_or_a_kill_keeps_what_was_recorded(card, how, kept):
    with subprocess.Popen([*MILENIO, "cassette", "record", "a.wav"], stderr=subprocess.PIPE, text=True) as process:
        assert any("202 bytes" in line for line in process.stderr)
        process.send_signal(how)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert Path(kept).read_bytes()[44:].startswith(samples(TAP)[:-100_000])
    assert loaders.read(kept).files[0].ok


def test_a_lost_device_keeps_what_was_recorded(cli, monkeypatch):
    from contextlib import nullcontext

    from milenio.cli import cassette

    class Unplugged:
        left = samples(TAP)

        def read(self, frames, exception_on_overflow):
            if not self.left:
                raise OSError(-9999, "Unanticipated host error")
            part, self.left = self.left[: 2 * frames], self.left[2 * frames :]
            return part

    monkeypatch.setattr(cassette, "open_line", lambda *_, **__: nullcontext(line.Line(Unplugged())))
    assert "stopped working" in cli("cassette", "record", "a.tap", status=1).err
    assert Path("a.tap").read_bytes() == TAP and Path("a-recording-1.wav").exists()


def test_without_pyaudio_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyaudio", None)
    with pytest.raises(DeviceError, match="-m pip install pyaudio"):
        line.cards()
