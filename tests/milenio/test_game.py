"""The scenes, driven by keys."""

import ast
import re
from pathlib import Path
from random import Random

import numpy as np
import pytest

from loaders import Machine
from milenio.assets import languages, model, sources
from milenio.assets.model import ROLES, Tune
from milenio.cli.game import system_language
from milenio.frontends.advice import advice_lines
from milenio.frontends.bindings import Bindings
from milenio.keys import Key
from milenio.machines.table import new_computer
from milenio.rules import events
from milenio.rules.choices import Exit
from milenio.rules.state import Phase
from milenio.scenes import canvas, tunnel
from milenio.scenes.canvas import wrap
from tests.milenio.driver import SETUP, Player


def started(machine="msx", **options):
    return Player(machine, **options).type(SETUP)


def reach(phase, **changes):
    """A game that waits in that phase."""
    player = started()
    while player.state.phase is not phase or any(
        getattr(player.state.player, key) < value for key, value in changes.items()
    ):
        player.type("2" if player.state.phase is Phase.MOVE else "{ENTER}")
    return player


def test_names_take_spanish_letters_and_refuse_blanks_and_repeats():
    player = Player("cpc").type(" 2{ENTER}íñ1gx{DEL}oàrr{ENTER}3ÍÑGOAR{ENTER}")
    assert "ya está cogido" in player.screen
    assert [(p.name, p.profession) for p in player.type("{DEL}{ENTER}9").state.players] == [("ÍÑGOAR", 2), ("ÍÑGOA", 8)]


@pytest.mark.parametrize(
    ("machine", "own", "other"),
    [("msx", "CTRL+STOP", "CTRL+TAB"), ("cpc", "CTRL+TAB", "BREAK"), ("spectrum", "BREAK", "CTRL+STOP")],
)
def test_each_machine_has_its_restart_key(machine, own, other):
    player = started(machine).type(f"{{{other}}}")
    assert "¿cuántos meses?" in player.screen
    assert "PULSA ESPACIO" in player.type(f"{{{own}}}").screen


def test_a_whole_game_by_cursor_keys_alone():
    player = Player("spectrum").type("{ENTER}{ENTER}{DOWN}{DOWN}{RIGHT}{ENTER}{DOWN}{RIGHT}{ENTER}{UP}{ENTER}")
    assert [(p.name, p.profession) for p in player.state.players] == [("BA", 3), ("TUERCA", 0)]
    player.play_out(lambda keys: player.type("{RIGHT}{ENTER}" if player.state.phase is Phase.MOVE else "{ENTER}"))
    assert "gana la partida" in player.screen
    assert "PULSA ESPACIO" in player.type("{ENTER}").screen


def test_a_key_skips_an_animation_and_chooses_nothing():
    player = started()
    player.runner.press("3")
    assert not player.runner.wait.for_key
    before = player.state
    player.runner.press("1")
    assert player.runner.wait.for_key and player.state == before


@pytest.mark.parametrize(("overlay", "heading"), [("{HELP} x", "AYUDA 1/2"), ("{TABLE}x", "CÓMO VAMOS")])
def test_help_and_scores_leave_everything_as_it_was(overlay, heading):
    player = started("cpc")
    before = bytes(player.stage.computer.memory), player.state
    assert heading in player.type(overlay.split("}")[0] + "}").screen
    player.type(overlay.split("}")[1])
    assert (bytes(player.stage.computer.memory), player.state) == before


def test_the_gift_can_be_changed():
    player = reach(Phase.GIFTS)
    seat, held, chests = player.state.turn, player.state.player.counters, player.state.player.chests
    most = held.index(max(held))
    player.type(f"0{most + 1}{{ENTER}}")
    assert player.state.players[seat].chests == tuple(n + (chest == most) for chest, n in enumerate(chests))


@pytest.mark.parametrize("speed", range(3))
@pytest.mark.parametrize(
    ("ticks", "way"), [(0, Exit.FORWARD1), (6, Exit.STARS), (23, Exit.BACK), (24, Exit.FORWARD2), (80, Exit.FORWARD2)]
)
def test_the_tunnel_stops_where_the_ticks_put_it_at_any_speed(ticks, way, speed):
    player = reach(Phase.TUNNEL)
    player.stage.settings.speed, choices = speed, []
    advance = player.game.match.advance
    player.game.match.advance = lambda choice: choices.append(choice) or advance(choice)
    for _ in range(ticks):
        player.runner.tick()
    player.runner.press(" ")
    assert choices[0].exit is way and set(tunnel.WAYS) == set(Exit)


@pytest.mark.parametrize("language", languages())
def test_in_two_whole_games_no_text_overflows_or_lacks_a_value(language, monkeypatch):
    """Six players with the longest names play at random."""

    def strictly(template, values, fill=model.filled):
        assert set(re.findall(r"\{(\w+)\}", template)) <= set(values), template
        return fill(template, values)

    monkeypatch.setattr(model, "filled", strictly)
    monkeypatch.setattr(canvas, "filled", strictly)
    shown, rng = set(), Random(1)
    for seed in range(2):
        player = Player("spectrum", language=language, seed=seed).type("{HELP}   6")
        player.type("".join(f"{letter * 6}{{ENTER}}{seat + 1 + 3 * seed}" for seat, letter in enumerate("ABCDEÑ")))
        player.play_out(
            lambda keys, p=player: (
                p.type(keys if rng.random() < 0.7 else rng.choice("0123456")),
                shown.add(p.game.ui.told),
            )
        )
        assert player.game.ui.canvas.overflowed == []
    assert len(shown) > 100


@pytest.mark.parametrize("language", languages())
def test_the_fonts_have_every_letter_of_every_text(language):
    assets = sources.packaged(language)
    for name, texts in assets.texts.items():
        font = sources.font("prompt") if name.startswith("window.") else assets.font
        assert name.startswith("terminal.") or set(re.sub(r"\{\w+\}|\n", "", "".join(texts))) <= set(font), name


@pytest.mark.parametrize("language", languages())
def test_every_story_fits_the_panel_at_its_longest(language):
    from milenio.game.narration import story
    from milenio.rules.state import Counter, Mode
    from milenio.rules.state import Player as Seat

    assets, happened = sources.packaged(language), []
    for profession in range(9):
        who = 0, (Seat("WWWWWW", profession, 1998),)
        happened += [
            events.Won(*who),
            events.WalkedAway(*who),
            events.Declined(*who),
            events.Donated(*who, (10, 10, 10)),
        ]
        for flag, other, counter in (
            (flag, other, counter) for flag in (False, True) for other in (0, 1) for counter in Counter
        ):
            asked = tuple(other * (n != counter) or (2 - 2 * other) * (n == counter) for n in range(3))
            happened += [events.RunEnded(*who, flag, other), events.BallDrawn(*who, counter, flag, False)]
            happened += [
                events.OddsShown(*who, counter, 9, flag if other else None),
                events.TollAsked(*who, asked, flag, counter == other),
            ]
            happened += [
                events.TalksEnded(*who, 0, list(Mode)[flag], 0, 0),
                events.TunnelStopped(*who, list(Exit)[counter + 1], flag * (2 * other - 1), other),
            ]
            happened += [events.FinalDraws(*who, tuple(flag or n != counter for n in range(3)), None)]
    assert max(len(wrap(story(event, assets), 30)) for event in happened) == 3


@pytest.mark.parametrize("language", languages())
def test_advice_fits_its_two_lines_and_languages_match(language):
    assets, spanish = sources.packaged(language), sources.packaged("es")
    values = Bindings().labels("spectrum") | {
        "restart_key": "BREAK",
        "rubout_key": "CAPS SHIFT+0",
        "command": 'BLOAD"MILENIO",R',
    }
    for name in (name for name in assets.texts if name.startswith("window.")):
        assert len(advice_lines(assets.text(name, **values), 320 if name == "window.game" else 448)) <= 2, name

    def shape(texts):
        return [(name, [set(re.findall(r"\{\w+\}", text)) for text in listed]) for name, listed in texts.items()]

    assert shape(assets.texts) == shape(spanish.texts)


@pytest.mark.parametrize(
    ("variables", "language"),
    [
        ({}, "es"),
        ({"LANG": "es_AR.UTF-8"}, "es"),
        ({"LANG": "en_GB"}, "en"),
        ({"LANG": "fr_FR"}, "en"),
        ({"LANG": "ca_ES", "LANGUAGE": "ca:es"}, "es"),
        ({"LC_ALL": "en_US", "LANG": "es_ES"}, "en"),
    ],
)
def test_the_systems_language(monkeypatch, variables, language):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert system_language() == language


@pytest.mark.parametrize("machine", Machine)
def test_the_picture_is_video_memory_and_nothing_else(machine):
    computer = started(machine).stage.computer
    assert set(computer.colours) == set(ROLES) - {".", "s"}
    assert 4 <= len(np.unique(computer.decode().pixels)) <= 16
    computer.memory[:] = bytes(len(computer.memory))
    assert len(np.unique(computer.decode().pixels)) == 1


@pytest.mark.parametrize(("machine", "heard"), [("msx", [262, 440]), ("cpc", [262, 440]), ("spectrum", [440])])
def test_the_ay_plays_chords_and_the_beeper_one_voice(machine, heard):
    samples = new_computer(machine).chip.play(Tune(50, (bytes([69]), bytes([60]))))
    spectrum = abs(np.fft.rfft(samples))[:500]
    peaks = [
        hertz
        for hertz in range(1, 499)
        if spectrum[hertz] == spectrum[max(hertz - 20, 0) : hertz + 20].max() > spectrum.max() / 3
    ]
    assert peaks == pytest.approx(heard, rel=0.01)
    assert (len(set(abs(samples)) - {0}) == 1) == (machine == "spectrum")


def strings_in(value):
    """The strings that an argument can be: itself, or either side of a conditional."""
    return strings_in(value.body) | strings_in(value.orelse) if isinstance(value, ast.IfExp) else {value.value}


def test_the_scenes_name_every_tune_and_no_other():
    trees = [ast.parse(path.read_bytes()) for path in Path(tunnel.__file__).parent.glob("*.py")]
    calls = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call)]
    named = [strings_in(call.args[0]) for call in calls if getattr(call.func, "attr", "") == "sound"]
    assert set().union(*named) == {
        name for name in sources.packaged("es").tunes if not re.match("music_|desktop.play", name)
    }


def test_a_tunes_voices_are_of_one_length():
    assert all(len({len(voice) for voice in tune.voices}) == 1 for tune in sources.packaged("es").tunes.values())


def test_the_title_plays_its_tune_and_a_key_clicks():
    player = Player("msx").type()
    assert player.stage.sounds[-1] == player.stage.assets.tunes["title"]
    tune, starts = player.stage.sounds.pop(), []
    for tick in range(1, 2000):
        player.runner.tick()
        starts += [tick] * (bool(player.stage.sounds) and player.stage.sounds.pop() == tune)
    assert len(starts) == 3 and 0 < starts[0] - tune.ticks * len(tune.voices[0]) < 100, "again, after a breath"
    player.runner.press(Key.ENTER)
    assert player.stage.sounds[-1] == player.stage.assets.tunes["click"]
