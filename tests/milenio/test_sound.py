"""The window's sound: on SDL's real mixer, and against a card whose clock is off."""

import os
import subprocess
import sys
import time
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from random import Random

import numpy as np
import pygame
import pytest

import loaders
from milenio.assets.model import Tune
from milenio.boot.deck import TICK, Deck
from milenio.frontends.mixer import open_channels
from milenio.frontends.speaker import Speaker
from milenio.frontends.tape_sound import TapeSound
from milenio.keys import Key
from milenio.release import RELEASES
from milenio.storage.saves import SaveFile
from tests.milenio.desktop import pulseaudio, running, stall, until, x_server
from tests.milenio.driver import SETUP, Player
from tests.milenio.test_releases import media
from tests.tools import MILENIO, program, tool

TAPES = [name for name in RELEASES if name.endswith("tape")]


class Card:
    """A channel with no queue, which is all that the real one can safely be."""

    def __init__(self):
        self.sound, self.restarts = None, 0

    def play(self, samples):
        self.sound, self.restarts = samples, self.restarts + 1

    def take(self, size):
        heard, self.sound = self.sound[:size], self.sound[size:]
        assert len(heard) == size
        return heard


def wav_samples(image):
    return loaders.to_bytes(image, "wav")[44:]


@pytest.mark.parametrize("name", TAPES)
@pytest.mark.parametrize("speed", [0.997, 1.003])
def test_what_is_heard_is_the_wav_within_50_ms_of_the_picture(name, speed):
    image, rng = loaders.read(media(name)), Random(0)
    samples = (np.sign(np.frombuffer(wav_samples(image), "<i2")) * 4096).tobytes()  # As loud as the music.
    deck, card = Deck(image, has_remote=False), Card()
    sound, near, now = TapeSound(card), 44100 * 50 // 1000, 0
    deck.press(Key.PLAY)
    while deck.position < deck.length - 44100:
        sound.follow(deck, now)
        ticks = rng.choice([1] * 30 + [2, 4])  # Now and then the display is slow.
        heard = card.take(round(ticks * TICK * speed))[:800].tobytes()
        assert heard in samples[2 * max(deck.position - near, 0) : 2 * (deck.position + near) + len(heard)]
        ticks += 15 * (rng.random() < 0.001)  # And now and then the process is stopped, with its mixer.
        deck.tick(ticks)
        now += ticks / 50
    assert card.restarts < 60


def loading():
    player = Player(loaders.read(media("spectrum-tape"))).in_window()
    player.window.speaker = Speaker(open_channels())
    player.deck.seek(30 * 44100)
    player.window.runner.press(Key.PLAY)
    player.window.frame(1)
    return player


@pytest.mark.parametrize("key", [Key.STOP, Key.REWIND, Key.MUTE])
def test_the_real_mixer_falls_silent_at_once(key):
    window = loading().window
    assert pygame.mixer.get_busy()
    window.press(key)
    window.frame(1)
    assert not pygame.mixer.get_busy()


def test_the_real_mixer_puts_out_the_tapes_own_samples(monkeypatch):
    monkeypatch.setenv("SDL_AUDIODRIVER", "disk")
    monkeypatch.setenv("SDL_DISKAUDIOFILE", "mixed")
    player = loading()
    before = Path("mixed").stat().st_size
    until(lambda: Path("mixed").stat().st_size > before + 100_000)
    pygame.mixer.quit()  # On Windows the file cannot be read while SDL has it.
    mixed = np.trim_zeros(np.fromfile("mixed", "<i2"))[:20_000]
    expected = np.frombuffer(wav_samples(loaders.read(media("spectrum-tape"))), "<i2")[player.deck.position :]
    assert np.array_equal(np.sign(mixed), np.sign(expected[:20_000]))


def playing(machine):
    """A game that has just begun, and its speaker."""
    stage = Player(machine).type(SETUP).stage
    stage.sounds.clear()
    return stage, Speaker(open_channels())


def mixed(monkeypatch, machine, change, samples=40_000):
    """What SDL puts out from its first sound on, once `change` has been made to the stage."""
    monkeypatch.setenv("SDL_AUDIODRIVER", "disk")
    monkeypatch.setenv("SDL_DISKAUDIOFILE", "mixed")
    stage, speaker = playing(machine)
    change(stage)
    until(lambda: speaker.update(stage) or pygame.mixer.get_busy())
    before = Path("mixed").stat().st_size
    until(lambda: Path("mixed").stat().st_size > before + 2 * samples + 20_000)
    pygame.mixer.quit()
    return stage, np.trim_zeros(np.fromfile("mixed", "<i2"), "f")[:samples]


@pytest.mark.parametrize(("machine", "volume"), [("msx", 10), ("cpc", 5)])
def test_a_game_has_music_at_the_musics_volume(monkeypatch, machine, volume):
    def change(stage):
        stage.settings.music_volume, stage.settings.sound_volume = volume, 0

    stage, heard = mixed(monkeypatch, machine, change)
    expected = np.concatenate([*stage.computer.chip.music(stage.assets.tunes["desktop.play"])])
    assert len(expected) > 150 * 44100 and np.abs(heard - expected[: len(heard)] * (volume / 10)).max() <= 1


def test_the_music_loops_with_no_gap_and_goes_on_under_an_effect(monkeypatch):
    def change(stage):
        stage.music, stage.settings.music_volume = Tune(3, (bytes([60, 64]),)), 10

    stage, heard = mixed(monkeypatch, "msx", change)
    assert np.array_equal(heard, np.resize(np.concatenate([*stage.computer.chip.music(stage.music)]), len(heard)))
    stage, speaker = playing("msx")
    until(lambda: speaker.update(stage) or pygame.mixer.get_busy())
    stage.sounds.append(stage.assets.tunes["winner"])
    speaker.update(stage)
    assert sum(pygame.mixer.Channel(number).get_busy() for number in range(3)) == 2


def test_effects_follow_the_sounds_volume(monkeypatch):
    def change(stage):
        stage.settings.music_volume, stage.settings.sound_volume = 0, 5
        stage.sounds.append(stage.assets.tunes["title"])

    stage, heard = mixed(monkeypatch, "cpc", change)
    assert np.abs(heard - stage.computer.chip.play(stage.assets.tunes["title"])[: len(heard)] / 2).max() <= 1


def test_mute_silences_the_music_and_its_end_stops_it(monkeypatch):
    assert not len(mixed(monkeypatch, "msx", lambda stage: setattr(stage.settings, "mute", True), 10_000)[1])
    stage, speaker = playing("msx")
    until(lambda: speaker.update(stage) or pygame.mixer.get_busy())
    stage.play_music(None)
    speaker.update(stage)
    assert not pygame.mixer.get_busy()


def test_the_beeper_has_no_music():
    stage = Player("spectrum").type(SETUP).stage
    assert not list(stage.computer.chip.music(stage.assets.tunes["desktop.play"]))


def test_the_real_mixer_outlives_any_run_of_restarts():
    """In a process of its own, as the failure would be a crash. Freed memory is overwritten, so that it shows."""
    script = """if True:
        from random import Random
        import time
        from tests.milenio.test_sound import Key, loading
        player, rng = loading(), Random(1)
        for _ in range(600):
            player.window.press(rng.choice([Key.PLAY] * 6 + [Key.STOP, Key.MUTE, Key.VOLUME_UP, Key.VOLUME_DOWN]))
            player.deck.seek(rng.choice([rng.randrange(player.deck.length), player.deck.length - 1000]))
            player.window.speaker.update(player.stage)
            time.sleep(rng.random() / 200)
    """
    tool(sys.executable, "-c", script, cwd=Path(__file__).parents[2], env=os.environ | {"MALLOC_PERTURB_": "165"})


@pytest.mark.slow
def test_every_release_loads_in_real_time_through_stalls_and_the_decks_keys(monkeypatch):
    """All five at once, each in a window of its own, with SDL on a sound server. It takes as long as a tape."""

    def press(name, *keys):
        tool("xdotool", "mousemove", 400, 300, "key", "--delay", 60, *keys, env=environments[name])

    def lit(name):
        from PIL import ImageGrab

        return len(ImageGrab.grab(xdisplay=environments[name]["DISPLAY"]).getcolors(1 << 16)) > 3

    program("xdotool")
    with ExitStack() as stack:
        stack.enter_context(pulseaudio(monkeypatch))
        real = os.environ | {"SDL_VIDEODRIVER": "x11", "SDL_AUDIODRIVER": "pulseaudio", "MALLOC_PERTURB_": "165"}
        environments = {
            name: real | {"DISPLAY": stack.enter_context(x_server()), "MILENIO_HOME": name} for name in RELEASES
        }
        games = {
            name: stack.enter_context(running([*MILENIO, "load", name], env=environment, stderr=subprocess.PIPE))
            for name, environment in environments.items()
        }
        commands = {"msx-tape": 'BLOAD"CAS:",R', "msx-disk": 'BLOAD"MILENIO",R', "spectrum-tape": 'j""'}
        commands |= {"cpc-tape": 'RUN"', "cpc-disk": 'RUN"MILENIO'}
        for name in RELEASES:
            until(lambda name=name: lit(name))
            press(name, "F5", "F6", "F8", "F5", "F8", "F6", "F7")
            tool("xdotool", "sleep", 1, "type", "--delay", 60, commands[name] + "\r", env=environments[name])
            press(name, "F5", "space")
        assert len(tool("pactl", "list", "short", "sink-inputs").splitlines()) == len(RELEASES)
        rng, start, waiting = Random(0), time.monotonic(), dict(games)
        for turn in count():
            stall(rng.choice([0.05, 0.3, 0.8]), *games.values())
            for name, game in list(waiting.items()):
                assert game.poll() is None, (name, game.poll())
                # Knobs and mute while it loads; and at the title, the keys that seat two computer players.
                press(name, *(("Prior", "F2"), ("Next", "F2"))[turn % 2], "space", "2", "1")
                if SaveFile(Path(name, "save.json")).load():
                    del waiting[name]
                    assert name not in TAPES or time.monotonic() - start > 150
            if not waiting:
                break
            assert time.monotonic() - start < 900, list(waiting)
            time.sleep(3)
        for name, game in games.items():
            press(name, "ctrl+q")
            assert (game.wait(30), game.stderr.read()) == (0, b"")
