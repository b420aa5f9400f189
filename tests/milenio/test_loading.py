"""The prompts, the deck and the loading routines."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest

import loaders
from loaders import File, FileType
from milenio.assets.sources import packaged
from milenio.boot.deck import TICK
from milenio.release import RELEASES, layout
from milenio.release.build import release_bytes, release_image
from tests.milenio.driver import Player
from tests.milenio.test_releases import COMMANDS, files, media
from tests.tools import drawing, noise, saved

ERRORS = {"msx-tape": "Device I/O error", "spectrum-tape": "R Tape loading error, 0:1", "cpc-tape": "Read error"}


def machine(name, **options):
    return Player(loaders.read(media(name)), **options)


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("msx-tape", "BLOAD “ CAS: “, R{ENTER}{PLAY}"),
        ("msx-tape", '{PLAY}bload"cas:mileni",rx{BS}{ENTER}'),
        ("msx-disk", "BLOAD “ MILENIO “, R{ENTER}"),
        ("msx-disk", 'bload "a:milenio",r{ENTER}'),
        ("spectrum-tape", 'j""{ENTER}{PLAY}'),
        ("spectrum-tape", "J{CAPS SHIFT+0}load “ “{ENTER}{PLAY}"),
        ("spectrum-tape", 'LOAD "MILENIO"{ENTER}{FINISH}'),
        ("cpc-tape", 'run ""{ENTER}{ENTER}{PLAY}'),
        ("cpc-tape", "|tape{ENTER}RUN “milenio{ENTER}{PLAY}x"),
        ("cpc-disk", '|TAPE{ENTER}|DISC{ENTER}run"milenio."{ENTER}'),
        *((name, "oops{FINISH}") for name in RELEASES),
    ],
)
def test_the_command_as_people_type_it(name, keys):
    assert "PULSA ESPACIO" in machine(name).type(keys).screen


@pytest.mark.parametrize(
    ("name", "keys", "answer"),
    [
        ("msx-tape", "hola{ENTER}", "Syntax error\nOk"),
        ("msx-tape", "CLOAD{ENTER}{PLAY}", "Skip :MILENI\n" * 3),
        ("msx-tape", 'RUN"CAS:{ENTER}{PLAY}', "Skip :MILENI"),
        ("msx-tape", 'BLOAD"CAS:{ENTER}{PLAY}', "Found:MILENI\nOk"),
        ("msx-tape", 'BLOAD"CAS:",R{ENTER}{CTRL+STOP}', "Device I/O error"),
        ("msx-disk", "files{ENTER}", "MILENIO      MILENIO .PIC\nMILENIO .DAT"),
        ("msx-disk", 'BLOAD"OTRO",R{ENTER}', "File not found"),
        ("msx-disk", 'RUN"MILENIO{ENTER}', "Bad file mode"),
        ("spectrum-tape", 'LOAD"{ENTER}', "C Nonsense in BASIC"),
        ("spectrum-tape", 'LOAD""{ENTER}{BREAK}', "D BREAK - CONT repeats"),
        ("spectrum-tape", 'LOAD"OTRO"{ENTER}{PLAY}', "Program: MILENIO\n\nBytes: MILENIO"),
        ("cpc-tape", "hola{ENTER}", "Syntax error\nReady"),
        ("cpc-tape", "cat{ENTER}{PLAY} ", "MILENIO.SCR      block 8 &  Ok"),
        ("cpc-tape", 'RUN"OTRO{ENTER}{PLAY} ', "Found MILENIO.DAT block 2"),
        ("cpc-tape", "|DISC{ENTER}CAT{ENTER}", "disc missing"),
        ("cpc-disk", "CAT{ENTER}", "MILENIO .SCR  17K"),
        ("cpc-disk", 'RUN"{ENTER}', "Bad command"),
        ("cpc-disk", 'RUN"OTRO{ENTER}', "OTRO    .    not found"),
    ],
)
def test_other_commands_get_the_machines_answers(name, keys, answer):
    player = machine(name).type(keys)
    assert answer in player.said and player.game is None


@pytest.mark.parametrize("name", ERRORS)
@pytest.mark.parametrize("part", range(6))
def test_one_flipped_bit_ends_in_the_machines_error(name, part):
    content, rng = bytearray(media(name).read_bytes()), Random(part)
    blocks = [block for block in loaders.read(bytes(content)).block_list.blocks if part % 2 or len(block.data) > 16]
    block = blocks[part * len(blocks) // 6]
    content[
        content.index(block.data, block.offset)
        + rng.randrange(min(len(block.data) - 6, 10 if len(block.data) == 16 else 9999))
    ] ^= 1 << rng.randrange(8)
    player = Player(loaders.read(bytes(content))).type(COMMANDS[name])
    assert ERRORS[name] in player.said and player.game is None and player.stage.hint.name == "window.failed"


@pytest.mark.parametrize(("name", "error"), [("msx-disk", "Disk I/O error"), ("cpc-disk", "Drive A: read fail")])
def test_a_damaged_disk_never_starts(cli, name, error):
    content = bytearray(media(name).read_bytes())
    content[content.index(layout.MAGIC) + 30] ^= 1
    player = Player(loaders.read(bytes(content))).type(COMMANDS[name])
    assert error in player.said and player.game is None
    assert error in cli("load", saved("bad.dsk", content), "--fast", "--screenshot", "s.png", status=1).err


@pytest.mark.parametrize("name", ERRORS)
def test_a_cut_tape_never_starts(name):
    player = Player(loaders.read(media(name).read_bytes()[:-3000])).type(COMMANDS[name])
    assert ERRORS[name] in player.said and player.game is None


def test_a_newer_release_is_not_started(monkeypatch):
    monkeypatch.setattr(layout, "FORMAT", layout.FORMAT + 1)
    image = release_image("msx-disk")
    monkeypatch.undo()
    player = Player(image).type(COMMANDS["msx-disk"])
    assert (player.stage.hint.name, player.game) == ("window.newer", None)


@pytest.mark.parametrize("name", RELEASES)
def test_a_changed_text_on_the_tape_shows_in_the_game(name):
    assets = packaged("es")._replace(texts={**packaged("es").texts, "start": ("¡A JUGAR, ÑU!",)})
    assert "¡A JUGAR, ÑU!" in Player(loaders.read(release_bytes(RELEASES[name], assets))).type(COMMANDS[name]).screen


@pytest.mark.parametrize("name", ERRORS)
@pytest.mark.parametrize(
    ("wrong", "right", "turns"),
    [
        ("VOLUME_DOWN", "VOLUME_UP", 4),
        ("VOLUME_DOWN", "VOLUME_UP", 6),
        ("VOLUME_UP", "VOLUME_DOWN", 4),
        ("TONE_DOWN", "TONE_UP", 7),
    ],
)
def test_a_bad_setting_fails_and_a_good_one_then_loads(name, wrong, right, turns):
    player = machine(name).type(f"{{{wrong}}}" * turns + COMMANDS[name])
    assert ERRORS[name] in player.said and player.game is None
    assert player.type("{REWIND}" + f"{{{right}}}" * turns + COMMANDS[name]).game


@pytest.mark.parametrize("name", ERRORS)
@pytest.mark.parametrize("knob", ["VOLUME_DOWN", "VOLUME_UP", "TONE_DOWN", "TONE_UP"])
def test_a_step_from_the_usual_setting_still_loads(name, knob):
    assert machine(name).type(f"{{{knob}}}" + COMMANDS[name]).game


@pytest.mark.parametrize(
    ("name", "format"),
    [
        ("spectrum-tape", "tap"),
        ("spectrum-tape", "dsk"),
        ("msx-tape", "tsx"),
        ("msx-tape", "dsk"),
        ("msx-disk", "cas"),
        ("cpc-tape", "dsk"),
        ("cpc-disk", "csw"),
        ("msx-tape", "wav"),
        ("cpc-tape", "flac"),
    ],
)
def test_our_image_in_another_container_starts(name, format):
    content = loaders.to_bytes(loaders.read(media(name)), format, allow_loss=True)
    assert Player(loaders.read(content), auto=True).type().game


@pytest.mark.parametrize("make", [loaders.pack_tape, loaders.pack_disk])
@pytest.mark.parametrize("name", ERRORS)
def test_someone_elses_image_shows_its_screen_and_is_not_run(name, make):
    picture = replace(layout.unpacked(files(name)[1]), name="PIC")
    image = make(
        [File("OTHER", noise(300), load=0x9000), picture, File("MORE", noise(900), load=0xA000)], RELEASES[name].machine
    )
    player = Player(image, auto=True).type()
    assert (player.stage.hint.name, player.game) == ("window.foreign", None)
    assert player.stage.computer.memory[:6000] == picture.data[:6000]


def test_a_foreign_tape_is_read_on_past_damage_and_headerless_blocks():
    screen = bytes(drawing(loaders.SpectrumScreen).memory)
    content = bytearray(
        loaders.to_bytes(
            loaders.pack_tape([File("A", b"\0\1\1\0\r", FileType.BASIC), File("", screen, FileType.BLOCK)], "zx"), "tap"
        )
    )
    content[25] ^= 1
    player = Player(loaders.read(bytes(content)), auto=True).type()
    assert (player.stage.hint.name, player.stage.computer.memory) == ("window.foreign", screen)


@pytest.mark.parametrize(("name", "runs"), [("spectrum-tape", True), ("msx-tape", False), ("cpc-tape", False)])
def test_the_motor_obeys_the_msx_and_the_cpc(name, runs):
    player = machine(name).type("{PLAY}")
    for _ in range(50):
        player.runner.tick()
    assert player.deck.position == runs * 50 * TICK


def test_the_spectrum_shows_stripes_and_then_its_screen_in_thirds():
    player = machine("spectrum-tape", auto=True)
    computer, picture = player.stage.computer, files("spectrum-tape")[1].data

    def at(seconds):
        while player.deck.position < seconds * 44100:
            player.runner.tick()
        return computer.picture().pixels[:, 0]

    pilot = at(2)
    assert set(pilot) == {2, 5} and np.count_nonzero(np.diff(pilot)) in (24, 25)  # 240 lines of 224 states, over 2168.
    assert set(at(30)) == {1, 6}
    assert computer.memory[:2048] == picture[:2048] and not any(computer.memory[4096:6144])
    assert set(computer.memory[0x1800:]) == {7}
    player.stage.settings.calm = True
    assert len(set(at(31))) == 1
    at(56)
    assert computer.memory == picture


def test_a_disk_takes_its_time():
    player = machine("cpc-disk", auto=True)
    ticks = next(tick for tick in range(5000) if player.runner.tick() or player.game)
    assert 8 * 50 < ticks < 20 * 50
