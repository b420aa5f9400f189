"""Audio as it comes: every container, and a part of one."""

import io
import json
import sys
import threading
from pathlib import Path
from struct import pack

import av
import numpy as np
import pytest
import soundfile

import loaders
from loaders import Audio, File, FormatError, OptionError
from loaders.audio.source import open_source
from tests.tools import noise, saved, tool

RATE, DATA = 44_100, noise(300)
TAPE = loaders.pack_tape([File("ONE", DATA, load=0x9000)], "spectrum")
SAMPLES = b"".join(loaders.render(TAPE))
WAVE = np.frombuffer(SAMPLES, "<i2") / 32768
OTHER = np.frombuffer(b"".join(loaders.render(loaders.pack_tape([File("TWO", DATA, load=1)], "spectrum"))), "<i2")


def holds_the_file(tape):
    return ([file.data for file in tape.files], list(tape.faults)) == ([DATA], [])


@pytest.mark.parametrize("format", ["CAF", "AU", "W64", "RF64", "AIFF", "NIST", "IRCAM", "PVF", "AVR", "VOC"])
def test_every_container_is_told_by_its_content(format):
    soundfile.write("tape.tap", WAVE, RATE, "PCM_16", format=format)
    tape = loaders.read("tape.tap")
    assert tape.format == format.lower() and holds_the_file(tape)


@pytest.mark.parametrize(("format", "subtype"), [("MP3", None), ("OGG", None), ("WAV", "ULAW"), ("WAV", "IMA_ADPCM")])
def test_packed_audio_reads_the_same_in_any_order(format, subtype):
    soundfile.write("packed", WAVE[4 * RATE : 9 * RATE], RATE, subtype, format=format)
    whole = soundfile.read("packed", 5 * RATE, dtype="float32")[0]
    with Path("packed").open("rb") as stream, open_source(stream) as source:
        for start in (100_000, 7, 150_001, 30_000, 99_999):
            assert abs(source.read(start, start + 70_000)[:, 0] - whole[start : start + 70_000]).max() < 0.001
        assert not source.fault


def test_an_mp3_is_read_past_the_length_that_it_states():
    soundfile.write("a.mp3", np.random.default_rng(0).uniform(-0.5, 0.5, 8 * RATE), RATE)
    with open_source(io.BytesIO(Path("a.mp3").read_bytes() * 2)) as source:
        assert source.frames / RATE == pytest.approx(16, abs=0.2)


class Pipe(io.BytesIO):
    """A recorder that writes to one cannot go back to fill in the length."""

    def seekable(self):
        return False


@pytest.mark.parametrize(
    ("container", "codec", "format", "sink"),
    [
        ("ipod", "aac", "m4a", io.BytesIO),
        ("ipod", "alac", "m4a", io.BytesIO),
        ("adts", "aac", "aac", Pipe),
        ("webm", "libopus", "webm", Pipe),
        ("flac", "flac", "flac", Pipe),
        ("mp3", "libmp3lame", "mp3", Pipe),
    ],
)
def test_recordings_from_phones_browsers_and_pipes(container, codec, format, sink):
    with av.open(stream := sink(), "w", container) as file:
        track = file.add_stream(codec, rate=48_000, layout="mono")
        track.codec_context.bit_rate = 128_000
        frame = av.AudioFrame.from_ndarray(np.frombuffer(SAMPLES, "<i2")[np.newaxis], "s16", "mono")
        frame.sample_rate = RATE
        file.mux([*track.encode(frame), *track.encode(None)])
    tape = loaders.read(stream.getvalue())
    assert tape.format == format and holds_the_file(tape)


def test_a_tag_that_is_not_utf_8():
    with soundfile.SoundFile(stream := io.BytesIO(), "w", RATE, 1, format="FLAC") as file:
        file.title = "Cara A"
        file.write(WAVE)
    assert holds_the_file(loaders.read(stream.getvalue().replace(b"Cara A", b"Car\xe1 A")))


def test_a_cut_flac_says_where_it_ends():
    content = loaders.to_bytes(TAPE, "flac")
    assert "should last until" in " ".join(loaders.read(content[: len(content) // 2]).faults)


def test_a_wav_needs_neither_pyav_nor_threads(monkeypatch):
    def refuse(_):
        raise RuntimeError("can't start new thread")

    monkeypatch.setitem(sys.modules, "av", None)
    monkeypatch.setattr(threading.Thread, "start", refuse)
    loaders.write(TAPE, "a.wav")
    assert holds_the_file(loaders.read("a.wav"))


@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE"])
@pytest.mark.parametrize("format", ["WAV", "WAVEX"])
def test_a_wav_has_the_samples_that_libsndfile_finds(format, subtype):
    soundfile.write("a.wav", np.random.default_rng(0).uniform(-1, 1, (999, 2)), RATE, subtype, format=format)
    with Path("a.wav").open("rb") as stream, open_source(stream) as source:
        assert source.read(0, 999) == pytest.approx(soundfile.read("a.wav")[0], abs=1e-6)


@pytest.mark.parametrize("stated", ["wrapped", 0, 0xFFFFFFFF])
def test_a_wav_over_4_gb_is_read_to_its_end(stated):
    frames = np.repeat(WAVE[:, np.newaxis], 8, axis=1).astype("<f4").tobytes()
    length = (1 << 32) + 3200 + len(frames)
    size = length % (1 << 32) if stated == "wrapped" else stated
    head = pack("<4sI8sIHHIIHH4sI", b"RIFF", size, b"WAVEfmt ", 16, 3, 8, RATE, 32 * RATE, 32, 32, b"data", size)
    with Path("long.wav").open("wb") as stream:
        stream.write(head)
        stream.seek(length - len(frames), io.SEEK_CUR)
        stream.write(frames)
    with Path("long.wav").open("rb") as stream, open_source(stream) as source:
        assert (source.format, source.frames, source.fault) == ("wav", length // 32, None)
        assert source.read(source.frames - len(WAVE), source.frames).tobytes() == frames
    Path("long.wav").unlink()


def voc(*blocks):
    body = b"".join(bytes([kind]) + len(data).to_bytes(3, "little") + data for kind, data in blocks)
    return b"Creative Voice File\x1a" + pack("<3H", 26, 0x114, 0x111F) + body + b"\0"


def test_a_voc_of_many_blocks():
    more = [(2, SAMPLES[at : at + 4096]) for at in range(4096, len(SAMPLES), 4096)]
    first = 9, pack("<IBBH4x", RATE, 16, 1, 4) + SAMPLES[:4096]
    content = voc((5, b"a note\0"), (3, pack("<HB", 19_999, 156)), first, *more)
    tape = loaders.read(content)
    assert tape.format == "voc" and holds_the_file(tape) and tape.blocks[0].start == pytest.approx(2, abs=0.05)
    assert "ends inside the VOC block" in loaders.read(content[:-5000]).faults[0]
    assert "changes the rate" in loaders.read(voc(first, *more, (1, b"\xe9\0abcdefgh"))).faults[0]
    with pytest.raises(FormatError, match="codec 1"):
        loaders.read(voc((1, b"\xe9\1abcdefgh")))


def test_a_voc_of_8_bits_with_a_loop():
    samples = b"".join(loaders.render(TAPE, Audio(rate=40_000, bits=8)))
    tape = loaders.read(voc((6, b"\1\0"), (1, b"\xe7\0" + samples[:999]), (2, samples[999:]), (7, b"")))
    assert [file.data for file in tape.files] == [DATA, DATA]


@pytest.mark.parametrize("words", [("-b", 16), ("-b", 8), ("-b", 8, "-c", 2)])
def test_a_voc_by_sox(words):
    loaders.write(TAPE, "a.wav")
    tool("sox", "a.wav", *words, "a.voc")
    assert holds_the_file(loaders.read("a.voc"))


@pytest.mark.parametrize("name", ["a.wav", "a.mp3"])
def test_a_range_keeps_the_recordings_times(name, cli):
    soundfile.write(name, np.concatenate([OTHER / 32768, WAVE, OTHER / 32768]), RATE)
    start, end = len(OTHER) / RATE - 0.5, (len(OTHER) + len(WAVE)) / RATE - 0.5
    found = json.loads(cli("info", "--json", name, "--from", f"{start:.2f}", "--to", f"0:{end:05.2f}").out)
    assert [file["name"] for file in found["files"]] == ["ONE"]
    assert found["blocks"][0]["start"] == pytest.approx(len(OTHER) / RATE, abs=0.1)
    kept = loaders.read(name, start=start, end=end, keep_pulses=True)
    assert holds_the_file(kept) and kept.seconds == pytest.approx(end - start, abs=0.1)


def test_a_channel(cli):
    soundfile.write("a.wav", np.column_stack([WAVE[: 10 * RATE], OTHER[: 10 * RATE] / 32768]), RATE)
    assert [loaders.read("a.wav", channel=n).files[0].name for n in (1, 2)] == ["ONE", "TWO"]
    assert "TWO" in cli("info", "a.wav", "--channel", "right").out
    assert "a.wav: there is no channel 3" in cli("info", "a.wav", "--channel", 3, status=2).err


@pytest.mark.parametrize(
    "command",
    ["info", "list", "extract -o x", "screen -o x.png", "wav -o x.wav", "cassette play", "load --screenshot x"],
)
def test_a_part_is_refused_where_it_cannot_apply(command, cli):
    loaders.write(TAPE, "a.tzx")
    loaders.write(TAPE, "a.wav")
    assert "only in audio" in cli(*command.split(), "a.tzx", "--from", 0, status=2).err
    assert "only in audio" in cli(*command.split(), "msx-tape", "--channel", 1, status=2).err
    assert "nothing from 1:00.0 on" in cli(*command.split(), "a.wav", "--from", "1:00", status=2).err
    assert "must end after" in cli(*command.split(), "a.wav", "--from", 5, "--to", 5, status=2).err


def test_times_that_are_none():
    for part in ({"start": -1}, {"end": float("nan")}, {"channel": 0}):
        with pytest.raises(OptionError):
            loaders.read(b"", **part)


@pytest.mark.parametrize("command", ["extract a.tzx ONE -o x", "convert a.tzx b.tzx --blocks 1-2", "list a.tzx"])
def test_other_commands_say_what_info_would(command, cli):
    program = File("ONE", b"\0\1\2\0\xea\r", loaders.FileType.BASIC)
    content = bytearray(loaders.to_bytes(loaders.pack_tape([program, File("TWO", DATA, load=1)], "spectrum"), "tzx"))
    content[-9] ^= 1
    image = loaders.read(saved("a.tzx", content + b"From an archive"))
    said = cli(*command.split()).err
    assert image.faults and image.warnings and all(line in said for line in (*image.faults, *image.warnings))
