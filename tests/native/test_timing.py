"""Every lead-in and gap that we write, against the time that each real firmware takes to listen."""

import io
from itertools import groupby

import numpy as np
import pytest
import soundfile

import loaders
from loaders import File, FileType
from milenio.keys import Key
from milenio.release import layout
from tests.loaders import build as b
from tests.milenio.driver import Player
from tests.milenio.test_releases import media
from tests.native.cassette import Cassette
from tests.tools import ROOT, noise

FILES = [File("ONE", noise(5000), load=0x9000), File("TWO", noise(300, 1), load=0xA000)]
NO_LEAD_IN = ROOT / "tests" / "fixtures" / "format-1" / "releases.zip" / "milenio-cpc.cdt"


def through(image, *formats, **options):
    for format in formats:
        image = loaders.read(loaders.to_bytes(image, format, **options))
    return image


def silence(image, format="wav"):
    samples, rate = soundfile.read(io.BytesIO(loaders.to_bytes(image, format)), frames=10 * 44100)
    return np.argmax(samples != samples[0]) / rate


@pytest.mark.parametrize("remote", [True, False])
@pytest.mark.parametrize("baud", [1000, 2000])
@pytest.mark.parametrize("route", [["cdt"], ["wav"], ["wav", "cdt"], ["pzx"], ["csw"], ["dsk", "cdt"]], ids="-".join)
def test_a_cpc_hears_each_file_that_is_packed(route, baud, remote):
    cassette = Cassette(through(loaders.pack_tape(FILES, "cpc", baud=baud), *route), remote)
    assert [cassette.cpc_file().data for _ in FILES] == [file.data for file in FILES]


def test_the_lead_in_takes_no_block_number_and_goes_with_its_file():
    image = through(loaders.pack_tape(FILES, "cpc", baud=2000), "cdt")
    assert [block.note for block in image.blocks] == ["ONE"] * 6 + ["TWO"] * 2
    assert Cassette(through(loaders.pick(image, [7, 8]), "cdt"), remote=True).cpc_file().name == "TWO"


def test_a_tape_with_no_lead_in_fails_until_it_is_audio_or_is_written_anew():
    image = loaders.read(NO_LEAD_IN)
    assert Cassette(image, remote=True).cpc_file().name == "MILENIO.SCR"
    for mended in (through(image, "wav"), through(image, "cdt", baud=2000)):
        assert Cassette(mended, remote=True).cpc_file().name == "MILENIO"


@pytest.mark.parametrize(("machine", "baud"), [("spectrum", None), ("msx", 1200), ("msx", 2400)])
def test_with_no_remote_lead_basic_has_a_second_between_blocks(machine, baud):
    text = [File("TEXT", b"10 REM\r\n" * 80, FileType.ASCII)] * (machine == "msx")
    image = loaders.pack_tape([*FILES, *text], machine, baud=baud)
    cassette = Cassette(image, remote=False)
    for record in image.records:
        assert cassette.hear(machine) is record
        cassette.work(1)


@pytest.mark.parametrize("format", ["wav", "flac"])
@pytest.mark.parametrize(("own", "total"), [(0, 3), (1200, 3), (5000, 5)])
def test_audio_tops_up_the_silence_of_someone_elses_tape(own, total, format):
    blocks = [block.stored.raw for block in loaders.read(NO_LEAD_IN).block_list.blocks[:2]]
    image = loaders.read(b.tzx(*[b.pause(own)] * bool(own), *blocks))
    assert silence(image, format) == pytest.approx(total, abs=0.003)
    assert silence(through(image, "csw"), format) == pytest.approx(total, abs=0.003)


@pytest.mark.parametrize(("name", "seconds"), [("cpc-tape", 3), ("msx-tape", 0), ("spectrum-tape", 0)])
def test_the_silence_does_not_grow_with_each_copy(name, seconds):
    image = loaders.pick(loaders.read(media(name)), [1, 2])
    assert [silence(image), silence(through(image, "wav"))] == pytest.approx([seconds] * 2, abs=0.003)


def ticking(player, until):
    for _ in range(20_000):
        player.runner.tick()
        if until():
            return
    pytest.fail("it never happened")


@pytest.mark.parametrize("fast", [True, False])
def test_the_windows_cpc_misses_a_loader_with_no_lead_in(fast, monkeypatch):
    monkeypatch.setattr(loaders.Tape, "lead_in", 0)
    player = Player(loaders.read(NO_LEAD_IN), auto=True)
    if fast:
        assert player.type().game is None
    else:
        ticking(player, lambda: "Loading" in player.said)
        assert "Loading MILENIO.SCR block 1" in player.said


@pytest.mark.parametrize(
    ("name", "late", "loads"),
    [("spectrum-tape", 3.4, True), ("spectrum-tape", 4, False), ("msx-tape", 5.9, True), ("msx-tape", 6.3, False)],
)
def test_the_windows_machines_need_as_much_leader_as_the_real_ones(name, late, loads):
    player = Player(loaders.read(media(name))).type()
    player.deck.seek(round(late * 44100))
    player.deck.press(Key.PLAY)
    assert bool(player.type(player.boot.command + "{ENTER}").game) == loads


@pytest.mark.parametrize("name", ["cpc-tape", "cpc-disk", "msx-tape", "spectrum-tape"])
def test_the_window_shows_a_load_going_on_until_the_picture_is_whole(name):
    image = loaders.read(media(name))
    player, picture = Player(image, auto=True), layout.unpacked(image.files[1]).data
    computer, seconds = player.stage.computer, []
    while computer.memory[: len(picture)] != picture:
        assert len(seconds) < 150
        for _ in range(50 if image.seconds else 5):
            player.runner.tick()
        seconds.append(computer.picture().pixels.tobytes())
    assert max(len(list(run)) for _, run in groupby(seconds)) < (25 if image.seconds else 30)
