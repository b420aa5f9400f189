"""What is released keeps working. Lines may be added to fixtures/surface.txt, and the other fixtures never change."""

import argparse
import dataclasses
import enum
import inspect
import json
import re
from pathlib import Path

import pytest

import loaders
from milenio.cli.parser import make_parser
from milenio.frontends.bindings import Bindings
from milenio.keys import Key
from milenio.players import KINDS
from milenio.storage import saves
from milenio.storage.settings import Settings
from tests.milenio.driver import SETUP, Player

FIXTURES = Path(__file__).parent / "fixtures"


def library():
    for name in loaders.__all__:
        value = getattr(loaders, name)
        if isinstance(value, enum.EnumMeta):
            yield from (f"{name}.{member.name} = {member.value}" for member in value)
        elif inspect.isfunction(value) or dataclasses.is_dataclass(value):
            for place, parameter in enumerate(inspect.signature(value).parameters.values()):
                where = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else place
                yield f"{name}({where}: {parameter.replace(annotation=parameter.empty)})"
        elif issubclass(value, Exception):
            yield from (f"{name} is a {base.__name__}" for base in value.__bases__)
        else:
            yield from (f"{name}.{member}" for member in (*vars(value), "name", "format") if member[0] != "_")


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
    page = (FIXTURES.parent.parent / "docs" / "library.md").read_text("utf-8")
    assert [name for name in loaders.__all__ if not re.search(rf"\b{name}\b", page)] == []


def test_a_saved_game_of_format_1_plays_on():
    Path("save.json").write_bytes(content := (FIXTURES / "format-1" / "save.json").read_bytes())
    state, kinds = saves.decode(content)
    assert ([player.name for player in state.players], kinds) == (["IÑIGO", "ANA", "TUERCA"], (None, None, "expert"))
    assert (state.phase, len(state.talks.lifted), state.player.year > 1987) == ("hats", 1, True)
    player = Player("cpc", save=Path("save.json"), resume=True).type()
    player.play_out(player.type)
    assert "gana la partida" in player.screen


def test_settings_and_keys_of_format_1():
    settings = Settings(FIXTURES / "format-1" / "settings.json")
    assert (settings.machine, settings.way, settings.speed) == ("cpc", "disk", 2)
    assert settings.mute and settings.scan_lines and settings.calm and settings.full_screen
    assert Bindings(FIXTURES / "format-1" / "keys.toml").labels("msx")["restart"] == "F12"


@pytest.mark.parametrize("name", ["msx.cas", "msx.dsk", "spectrum.tzx", "cpc.cdt", "cpc.dsk"])
def test_a_release_of_format_1_loads_and_plays(name):
    player = Player(loaders.read(FIXTURES / "format-1" / "releases.zip" / f"milenio-{name}"), auto=True).type(SETUP)
    player.play_out(player.type)
    assert "gana la partida" in player.screen
