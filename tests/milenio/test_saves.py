"""The saved game and the settings."""

import json
from pathlib import Path
from random import Random

import pytest
from hypothesis import given

from milenio.players import decide
from milenio.rules.engine import new_game, step
from milenio.storage import saves
from milenio.storage.saves import Saved, SaveFile
from milenio.storage.settings import Settings
from tests.loaders.test_bad_input import EDITS, mutated
from tests.milenio.driver import SETUP, Player, sensible_keys

SAVE = Path("año 2000/save.json")


def test_every_state_of_a_game_comes_back():
    state, whim = new_game([("IÑIGO", 1), ("B", 2), ("C", 3)], 2), Random(2)
    while state.phase != "over":
        saved = Saved(state, (None, "random", None))
        assert saves.decode(saves.encode(saved)) == saved
        state, _ = step(state, decide("sensible", state, whim))


def test_a_game_resumes_in_every_phase_on_another_machine():
    player, phases = Player("msx", save=SAVE).type(SETUP), set()
    while len(phases) < 6:
        if player.state.phase not in phases:
            phases.add(player.state.phase)
            assert (
                Player("cpc", save=SAVE, resume=True).type().state
                == Player("spectrum", save=SAVE).type("c").state
                == player.state
            )
        player.type(sensible_keys(player.state))
    player.play_out(player.type)
    assert not list(SAVE.parent.iterdir())


def test_a_choice_is_saved_before_its_animation():
    player = Player("msx", save=SAVE).type(SETUP)
    player.runner.press("4")
    assert SaveFile(SAVE).load().state.player.month == 4


def test_restart_keeps_the_save_until_a_new_game_has_begun():
    player = Player("msx", save=SAVE).type(SETUP + "3")
    before = SAVE.read_bytes()
    assert "CONTINUAR" in player.type("{RESTART}").screen
    player.type(" 2EVA{ENTER}1PIO{ENTER}")
    assert SAVE.read_bytes() == before
    player.type("2")
    assert SaveFile(SAVE).load().state.player.name == "EVA"


@pytest.mark.parametrize(
    "spoil",
    [
        lambda s: s[:99],
        lambda s: b"",
        lambda s: b"[1]",
        lambda s: s.replace(b"1987", b"1999"),
        lambda s: s.replace(b'"format": 1', b'"format": 9'),
    ],
)
def test_a_damaged_save_is_set_aside_with_a_message(spoil):
    Player("msx", save=SAVE).type(SETUP)
    SAVE.write_bytes(damaged := spoil(SAVE.read_bytes()))
    player = Player("msx", save=SAVE, resume=True).type()
    assert "Partida dañada" in player.screen and "save-damaged-1.json" in player.stage.complaints[0]
    assert [path.read_bytes() for path in SAVE.parent.iterdir()] == [damaged]


def test_a_folder_that_cannot_be_written_does_not_stop_the_game():
    Path("file").touch()
    player = Player("msx", save=Path("file/save.json")).type(SETUP)
    assert "No se puede guardar" in player.screen and len(player.stage.complaints) == 1
    assert player.type("3").state.player.month == 3


@given(EDITS)
def test_fuzz_a_save_under_a_good_checksum(edits):
    state, _ = step(state := new_game([("A", 1), ("B", 2)], 2), decide("sensible", state, Random(0)))
    try:
        document = json.loads(mutated(saves.encode(Saved(state, (None, None))), edits))
        document["checksum"] = saves._checksum(document["game"])
    except (ValueError, KeyError, TypeError):
        return
    try:
        state = saves.decode(json.dumps(document).encode()).state
    except ValueError:
        return
    assert step(state, decide("random", state, Random(0)))[1]


def test_settings_are_remembered_and_nonsense_is_ignored():
    path = Path("settings.json")
    path.write_text('{"speed": 99, "mute": true, "machine": "cpc", "later": [1]}')
    Settings(path).change(calm=True)
    settings = Settings(path)
    assert (settings.speed, settings.mute, settings.machine, settings.calm) == (1, True, "cpc", True)
    assert json.loads(path.read_text())["later"] == [1]
    path.write_bytes(b"\xff{")
    assert Settings(path).mute is False
