"""The saved game and the settings."""

import json
from pathlib import Path
from random import Random

import pytest
from hypothesis import given

from milenio.players import decide
from milenio.rules.engine import new_game, step
from milenio.rules.standings import Figures
from milenio.storage import saves
from milenio.storage.saves import Saved, SaveFile
from milenio.storage.settings import Settings
from tests.loaders.test_bad_input import EDITS, mutated
from tests.milenio.driver import SETUP, Player, sensible_keys

FIXTURES = Path(__file__).parents[1] / "fixtures"
SAVE = Path("año 2000/save.json")


def test_every_state_of_a_game_comes_back():
    state, rng = new_game([("IÑIGO", 1), ("B", 2), ("C", 3)], 2), Random(2)
    while state.phase != "over":
        saved = Saved(state, (None, "random", None), (Figures(9, 4, 51, 1, 2),) * 3, False, frozenset({"toll"}))
        assert saves.decode(saves.encode(saved)) == saved
        state, _ = step(state, decide("sensible", state, rng))


def test_a_save_of_format_1_loses_nothing_and_is_marked_as_lacking_figures():
    content = (FIXTURES / "format-1" / "save.json").read_bytes()
    saved = saves.decode(content)
    assert not saved.figures_whole and set(saved.figures) == {Figures()}
    game = json.loads(saves.encode(saved))["game"]
    for added in ("figures_whole", "explained", "short", "head_starts", "edition", "rounds"):
        del game[added]
    for player in game["players"]:
        del player["figures"]
    assert game == json.loads(content)["game"]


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
    assert not list(SAVE.parent.glob("*.json"))


def test_a_choice_is_saved_before_its_animation():
    player = Player("msx", save=SAVE).type(SETUP)
    player.runner.press("4")
    assert SaveFile(SAVE).load().state.player.month == 4


def test_a_new_game_is_saved_beside_the_old_one():
    player = Player("msx", save=SAVE).type(SETUP + "3")
    before = SAVE.read_bytes()
    assert "CONTINUAR" in player.type("{RESTART}").screen
    player.type(" 2EVA{ENTER}1PIO{ENTER}")
    assert SAVE.read_bytes() == before
    player.type("2")
    assert SaveFile(SAVE).load().state.player.name == "EVA" and SAVE.read_bytes() == before


@pytest.mark.parametrize(
    "spoil",
    [
        lambda s: s[:99],
        lambda s: b"",
        lambda s: b"[1]",
        lambda s: s.replace(b"1987", b"1999"),
        lambda s: s.replace(b'"format": 3', b'"format": 0'),
    ],
)
def test_a_damaged_save_is_set_aside_with_a_message(spoil):
    Player("msx", save=SAVE).type(SETUP)
    SAVE.write_bytes(damaged := spoil(SAVE.read_bytes()))
    player = Player("msx", save=SAVE, resume=True).type()
    assert "Partida dañada" in player.screen and "save-damaged-1.json" in player.stage.complaints[0]
    assert [path.read_bytes() for path in SAVE.parent.iterdir()] == [damaged]


def test_a_save_of_a_newer_format_is_left_alone_and_the_game_says_why():
    Player("msx", save=SAVE).type(SETUP)
    SAVE.write_bytes(newer := SAVE.read_bytes().replace(b'"format": 3', b'"format": 9'))
    player = Player("msx", save=SAVE, resume=True).type()
    assert "Milenio nuevo" in player.screen and "a newer Milenio saved" in player.stage.complaints[0]
    player.type(SETUP)
    assert SAVE.read_bytes() == newer and sorted(path.name for path in SAVE.parent.iterdir()) == [
        "save-2.json",
        "save.json",
    ]


def test_a_folder_that_cannot_be_written_does_not_stop_the_game():
    Path("file").touch()
    player = Player("msx", save=Path("file/save.json")).type(SETUP)
    assert "No se puede guardar" in player.screen and len(player.stage.complaints) == 1
    assert player.type("3").state.player.month == 3


@given(EDITS)
def test_fuzz_a_save_under_a_good_checksum(edits):
    state, _ = step(state := new_game([("A", 1), ("B", 2)], 2), decide("sensible", state, Random(0)))
    try:
        document = json.loads(mutated(saves.encode(Saved(state, (None, None), (Figures(),) * 2)), edits))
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
    assert "speed is 99, not one of 0, 1, 2" in settings.problems[0]


@pytest.mark.parametrize(
    ("content", "cause"), [(b'{"mute": true,\n}', "line "), (b"\xff{", "not JSON"), (b"[1]", "not a JSON object")]
)
def test_damaged_settings_are_set_aside_with_a_message(content, cause):
    (path := Path("settings.json")).write_bytes(content)
    (settings := Settings(path)).change(calm=True)
    (problem,) = settings.problems
    assert cause in problem and "settings-damaged-1.json" in problem
    assert Path("settings-damaged-1.json").read_bytes() == content and Settings(path).calm


def test_settings_are_taken_as_meant():
    (path := Path("s.json")).write_text('{"machine": "MSX", "speed": "2", "way": " Disk", "mute": "True", "calm": 1}')
    settings = Settings(path)
    assert (settings.machine, settings.speed, settings.way, settings.mute, settings.calm) == ("msx", 2, "disk", 1, 1)
    assert settings.problems == []


def test_two_windows_keep_each_others_settings():
    first, second = Settings(path := Path("s.json")), Settings(path)
    first.change(mute=True)
    second.change(calm=True)
    assert Settings(path).mute and Settings(path).calm


def test_settings_that_cannot_be_written_say_so_once():
    Path("file").touch()
    settings = Settings(Path("file/s.json"))
    settings.change(mute=True)
    settings.change(calm=True)
    assert settings.mute and len(settings.problems) == 1


def names_saved():
    return sorted(saves.decode(path.read_bytes()).state.players[0].name for path in SAVE.parent.glob("*.json"))


@pytest.mark.parametrize("winner", [0, 1])
def test_with_two_games_open_a_win_leaves_the_other_saved(winner):
    games = [Player("msx", save=SAVE).type(f" 2{name}{{ENTER}}1Z{{ENTER}}2" + "3") for name in "AB"]
    games[winner].play_out(games[winner].type)
    other = games[1 - winner]
    other.game.session.save_file.confirm()
    assert names_saved() == ["AB"[1 - winner]]
    assert Player("cpc", save=SAVE, resume=True).type().state == other.state


def test_two_games_that_go_on_are_both_saved():
    games = [Player("msx", save=SAVE).type(f" 2{name}{{ENTER}}1Z{{ENTER}}2") for name in "AB"]
    for game in games * 3:
        game.type(sensible_keys(game.state))
    assert names_saved() == ["A", "B"]


def test_a_save_that_cannot_be_read_is_left_alone(monkeypatch):
    Player("msx", save=SAVE).type(SETUP)
    before, read = SAVE.read_bytes(), saves._content

    def denied(path):
        if path == SAVE:
            raise PermissionError(13, "Permission denied")
        return read(path)

    monkeypatch.setattr(saves, "_content", denied)
    player = Player("msx", save=SAVE).type(" 2EVA{ENTER}1PIO{ENTER}2")
    assert "cannot read the saved game" in player.stage.complaints[0]
    assert SAVE.read_bytes() == before and SaveFile(SAVE).load().state == player.state
