"""What is released keeps working. Lines may be added to fixtures/surface.txt, and the other fixtures never change."""

import argparse
import ast
import enum
import inspect
import json
import re
from importlib import import_module
from pathlib import Path

import pytest

import loaders
import loaders.host
from milenio.cli.parser import make_parser
from milenio.frontends.bindings import Bindings
from milenio.keys import Key
from milenio.players import KINDS
from milenio.release import layout
from milenio.storage import saves
from milenio.storage.settings import Settings
from milenio.storage.wins import Wins
from tests.milenio.driver import SETUP, Player

FIXTURES = Path(__file__).parent / "fixtures"


PAGE = (FIXTURES.parent.parent / "docs" / "library.md").read_text("utf-8")
BUILT_BY_USERS = ("Audio", "BlockInfo", "Decoder", "EdgeDetector", "File", "Picture", "Screen", "Timing")


def parameters(name, function):
    found = [parameter for parameter in inspect.signature(function).parameters.values() if parameter.name != "self"]
    yield from [] if found else [f"{name}()"]
    for place, parameter in enumerate(found):
        where = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else place
        yield f"{name}({where}: {parameter.replace(annotation=parameter.empty)})"


def members(name, kind):
    """Those that the library's page lists for a class. Each must exist: as a field, or on the class, or once made."""
    row = re.search(rf"^\| `{name}`[^|]*\|(.*)\|$", PAGE, re.MULTILINE)
    sources = "".join(inspect.getsource(base) for base in kind.__mro__ if base.__module__.startswith("loaders"))
    for member in re.findall(r"`(\w+)[`(]", re.sub(r" \([^)]*\)", "", row[1])) if row else ():
        assert hasattr(kind, member) or re.search(rf"self\.{member}\b[^(\n]* = |^    {member}: ", sources, re.MULTILINE)
        if callable(value := getattr(kind, member, None)):
            yield from parameters(f"{name}.{member}", value)
        else:
            yield f"{name}.{member}"


def library():
    for name in loaders.host.__all__:
        yield from parameters(f"host.{name}", getattr(loaders.host, name))
    for name in loaders.__all__:
        value = getattr(loaders, name)
        if inspect.isfunction(value) or name in BUILT_BY_USERS:
            yield from parameters(name, value)
        if isinstance(value, enum.EnumMeta):
            yield from (f"{name}.{member.name} = {member.value}" for member in value)
        if inspect.isclass(value):
            bases = (base.__name__ for base in value.__bases__)
            yield from (
                f"{name} is a {base}" for base in bases if base in loaders.__all__ or issubclass(value, Exception)
            )
            yield from () if issubclass(value, Exception) else members(name, value)
        elif not callable(value):
            yield name


def command_line(parser):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            yield from (line for command in action.choices.values() for line in command_line(command))
        elif not isinstance(action, argparse._HelpAction):
            for word in action.option_strings or [action.metavar]:
                yield f"{parser.prog} {word} (takes {action.nargs}, default {action.default})"


def surface(info):
    yield from library()
    yield from command_line(make_parser())
    yield from (f"key {key}" for key in Key)
    yield from (f"player {kind}" for kind in KINDS)
    yield from (f"info {field}" for field in info)
    yield from (f"info {part}[].{field}" for part in ("blocks", "files") for field in info[part][0])


def test_the_public_surface(cli):
    found = set(surface(json.loads(cli("info", "--json", "spectrum-tape").out)))
    assert found == set((FIXTURES / "surface.txt").read_text().splitlines())


def test_everything_public_is_documented():
    names = *loaders.__all__, *loaders.host.__all__
    assert [name for name in names if not re.search(rf"\b{name}\b", PAGE)] == []


def test_type_checkers_see_the_same_names_as_python():
    tree = ast.parse(inspect.getsource(loaders))
    imports = (
        node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) and node.module.startswith("loaders")
    )
    seen = {name.name: getattr(import_module(node.module), name.name) for node in imports for name in node.names}
    assert seen == {name: getattr(loaders, name) for name in loaders.__all__}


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
