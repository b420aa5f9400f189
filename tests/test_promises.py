"""What is released keeps working. The docs are the promise, and the fixtures never change."""

import inspect
import re
from pathlib import Path

import pytest

import loaders
import loaders.host
from milenio.frontends.bindings import Bindings
from milenio.release import layout
from milenio.storage import saves
from milenio.storage.settings import Settings
from milenio.storage.wins import Wins
from tests.milenio.driver import SETUP, Player

FIXTURES = Path(__file__).parent / "fixtures"


PAGE = (FIXTURES.parent.parent / "docs" / "library.md").read_text("utf-8")


CLASSES = [name for name in loaders.__all__ if inspect.isclass(getattr(loaders, name)) and not name.endswith("Error")]


@pytest.mark.parametrize("name", [name for name in CLASSES if f"\n| `{name}`" in PAGE])
def test_what_the_librarys_page_lists_for_a_class_exists(name):
    """Each member is a field, or is on the class, or is set when one is made."""
    kind, row = getattr(loaders, name), re.search(rf"^\| `{name}`[^|]*\|(.*)\|$", PAGE, re.MULTILINE)
    sources = "".join(inspect.getsource(base) for base in kind.__mro__ if base.__module__.startswith("loaders"))
    for member in re.findall(r"`(\w+)[`(]", re.sub(r" \([^)]*\)", "", row[1])):
        assert hasattr(kind, member) or re.search(rf"self\.{member}\b[^(\n]* = |^    {member}: ", sources, re.MULTILINE)


def test_everything_public_is_documented():
    names = *loaders.__all__, *loaders.host.__all__
    assert [name for name in names if not re.search(rf"\b{name}\b", PAGE)] == []


def test_the_game_keeps_out_of_the_librarys_objects_too():
    """import-linter sees only imports."""
    inner = re.compile(r"\.(block_list|segments|scheme|unknown_signal|report\.|volume\.)")
    sources = (FIXTURES.parent.parent / "milenio").rglob("*.py")
    assert [path.name for path in sources if inner.search(path.read_text("utf-8"))] == []


def test_a_saved_game_of_format_1_plays_on():
    Path("save.json").write_bytes(content := (FIXTURES / "format-1" / "save.json").read_bytes())
    state, kinds, *_ = saves.decode(content)
    assert ([player.name for player in state.players], kinds) == (["IÑIGO", "ANA", "TUERCA"], (None, None, "expert"))
    assert (state.phase, len(state.talks.lifted), state.player.year > 1987) == ("hats", 1, True)
    player = Player("cpc", save=Path("save.json"), resume=True).type()
    player.play_out(player.type)
    assert "gana la partida" in player.screen


def test_a_saved_game_of_format_2_keeps_its_figures_and_plays_on():
    Path("save.json").write_bytes(content := (FIXTURES / "format-2" / "save.json").read_bytes())
    saved = saves.decode(content)
    assert (saved.figures, saved.figures_whole) == (
        ((21, 15, 105, 0, 0), (22, 6, 103, 4, 0), (23, 14, 129, 1, 0)),
        True,
    )
    assert sorted(saved.explained) == ["chests", "talks", "toll", "tunnel"]
    player = Player("spectrum", save=Path("save.json"), resume=True).type()
    player.play_out(player.type)
    assert "gana la partida" in player.screen


def test_a_saved_game_of_format_3_keeps_its_house_rules_and_its_race():
    Path("save.json").write_bytes(content := (FIXTURES / "format-3" / "save.json").read_bytes())
    saved = saves.decode(content)
    assert (saved.house, saved.edition, saved.rounds[0], len(saved.rounds)) == ((True, {1}), 5, (120, 132, 120), 3)
    player = Player("msx", save=Path("save.json"), resume=True).type()
    player.play_out(player.type)
    assert "gana la partida" in player.screen


def test_the_record_of_wins_and_the_menus_settings():
    assert Wins(FIXTURES / "format-2" / "wins").tallies() == [("ANA", 1, 1), ("IÑIGO", 0, 1), ("TUERCA", 0, 1)]
    settings = Settings(FIXTURES / "format-2" / "settings.json")
    assert (settings.language, settings.sound_volume, settings.music_volume) == ("en", 7, 2)
    assert (settings.keys, settings.pad["menu"], settings.problems) == ({"help": "ctrl+j"}, "pad start", [])


def test_settings_and_keys_of_format_1():
    settings = Settings(FIXTURES / "format-1" / "settings.json")
    assert (settings.machine, settings.way, settings.speed) == ("cpc", "disk", 2)
    assert settings.mute and settings.scan_lines and settings.calm and settings.full_screen
    assert Bindings(FIXTURES / "format-1" / "keys.toml").labels("msx")["restart"] == "F12"


@pytest.mark.parametrize("name", ["msx.cas", "msx.dsk", "spectrum.tzx", "cpc.cdt", "cpc.dsk"])
@pytest.mark.parametrize("version", [1, 2])
def test_a_release_of_each_format_loads_and_plays(name, version):
    image = loaders.read(FIXTURES / f"format-{version}" / "releases.zip" / f"milenio-{name}")
    assert layout.MAGIC + bytes([version]) in image.files[2].data
    player = Player(image, auto=True).type(SETUP)
    player.play_out(player.type)
    assert "gana la partida" in player.screen
