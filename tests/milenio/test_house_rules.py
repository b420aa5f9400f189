"""The short game and the head start."""

import json
from pathlib import Path

from milenio.players.simulation import play_out
from milenio.rules import events
from milenio.rules.house import MANUAL, HouseRules

SHORT = HouseRules(short=True)


def series(kinds, house, games):
    """The moves of so many games, and the share that the last seat won. That seat plays last, which is no help."""
    happened = [event for game in range(games) for event in play_out(kinds, 1, game, house)]
    wins = sum(isinstance(event, events.Won) and event.seat == len(kinds) - 1 for event in happened)
    return sum(isinstance(event, events.Moved) for event in happened), wins / games


def test_a_short_game_takes_a_fifth_to_two_fifths_of_the_moves():
    short, full = (series(["sensible"] * 3, house, 60)[0] for house in (SHORT, MANUAL))
    assert 0.2 < short / full < 0.4


def test_skill_wins_a_short_game():
    assert series(["sensible", "expert"], SHORT, 80)[1] > 0.6


def test_a_head_start_helps_and_does_not_decide():
    assert 0.55 < series(["sensible"] * 2, HouseRules(True, frozenset([1])), 200)[1] < 0.9


def test_the_flag(cli):
    cli("simulate", "--players", "sensible,random", "--short", "--log", "log.jsonl")
    first = json.loads(Path("log.jsonl").read_text("utf-8").splitlines()[0])
    assert [(player["year"], player["chests"]) for player in first["players"]] == [(1997, [5, 5, 5])] * 2
    for command in (("play", "msx"), ("load", "msx-disk", "--fast")):
        for name, flags in (("full.png", ()), ("short.png", ("--short",))):
            cli(*command, *flags, "--keys", " 2A{ENTER}1B{ENTER}1", "--screenshot", name, "--force")
        assert Path("full.png").read_bytes() != Path("short.png").read_bytes()
