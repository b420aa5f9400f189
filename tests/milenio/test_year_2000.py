"""The gifts, the race and the ending say what is so, and wait for whoever is to read them."""

import re
from random import Random

import numpy as np
import pytest

from milenio.assets import languages
from milenio.assets.sources import packaged
from milenio.game import chances
from milenio.game.match import Match, Seat
from milenio.game.remarks import remark
from milenio.keys import Key
from milenio.players import decide
from milenio.rules import events
from milenio.rules.choices import Give
from milenio.rules.engine import new_game, step
from milenio.rules.house import HouseRules
from milenio.rules.standings import chance, distances
from milenio.rules.state import Phase
from milenio.scenes import overlays
from milenio.storage.saves import SaveFile
from tests.milenio.driver import SETUP, Player, sensible_keys
from tests.milenio.test_screens import start_with

ENGLISH = packaged("en")


def at_the_chests(monkeypatch, machine="msx", **start):
    start_with(monkeypatch, **{"year": 1999, "counters": (5, 5, 5), "chests": (4, 4, 4), "star": 5} | start)
    player = Player(machine, language="en").type(SETUP)
    while player.state.phase is not Phase.GIFTS:
        player.type(sensible_keys(player.state))
    return player


def run(player, seconds):
    """Let real time pass with no key, and return the names of the tunes that began."""
    names, heard = {tune: name for name, tune in ENGLISH.tunes.items()}, []
    for _ in range(50 * seconds):
        player.runner.tick()
        heard += map(names.get, player.stage.sounds)
        player.stage.sounds.clear()
    return heard


def test_the_chance_is_how_often_the_rules_give_a_win():
    state = new_game([("A", 0), ("B", 0)], 1)
    player = state.player._replace(year=1999, counters=(2, 0, 1), chests=(7, 9, 6), star=8)
    state, rng = state._replace(players=(player, player), phase=Phase.GIFTS), Random(1)
    games = [step(state._replace(random_state=rng.getrandbits(32)), Give((2, 0, 1)))[0] for _ in range(3000)]
    assert np.mean([game.phase is Phase.OVER for game in games]) == pytest.approx(chance(player, (2, 0, 1)), abs=0.03)


def test_a_chance_is_never_rounded_to_nothing_or_to_certainty():
    shown = [chances.percentage(share, packaged("es")) for share in (0, 0.0001, 0.0625, 0.9, 1)]
    assert shown == ["0%", "0,01%", "6,2%", "90%", "100%"]


def test_more_stops_at_the_most_and_less_at_nothing_and_the_panel_says_what_it_buys(monkeypatch):
    player = at_the_chests(monkeypatch, counters=(20, 20, 20))
    assert "from 2.6% to 40%. Last gift before the draw!" in player.screen and "I suggest" in player.screen
    assert "4 → 10 4 → 9 4 → 10" in player.type("111W").screen and "to 36%" in player.screen
    assert "I suggested 6 · 6 · 6" in player.screen
    assert "4 → 4 4 → 5 4 → 4" in player.type("0QQ{RIGHT}{UP}{UP}{DOWN}").screen


def test_a_person_makes_each_draw_and_a_win_has_twelve_chimes_and_lasts_until_a_key(monkeypatch):
    player = at_the_chests(monkeypatch, chests=(10, 10, 10), star=10)
    player.runner.press(Key.ENTER)
    for ask in ("first chest", "second chest", "third chest", "last ball"):
        assert "white" not in run(player, 40)[4:] and ask in player.screen and "100%" in player.screen
        player.runner.press(Key.TABLE)
        assert "ANA 1999" in player.screen, "the scores must not give the result away"
        for _ in range(2):
            player.runner.press(" ")
    assert run(player, 120).count("desktop.chime") == 12 and "for the results" in player.screen
    player.runner.press("x")
    assert "RANKING" in player.screen


def test_the_first_black_ball_ends_the_draws_with_a_sad_robot(monkeypatch):
    player = at_the_chests(monkeypatch, chests=(0, 10, 10))
    for key in ("0", Key.ENTER):
        player.runner.press(key)
    run(player, 10)
    player.runner.press(" ")
    heard = run(player, 60)
    assert "white" not in heard and heard[-1] == "desktop.lament" and "DISEASE: black!" in player.screen


def test_a_card_waits_for_its_key():
    player = Player("msx", language="en").type(SETUP)
    player.runner.replace(overlays.explanation(player.game.ui, "toll", player.state.player))
    run(player, 120)
    assert "THE TOLL" in player.screen


@pytest.mark.parametrize("year", [1987, 1990, 1998, 1999])
@pytest.mark.parametrize("language", languages())
def test_the_tunnels_card_has_only_the_ways_that_the_tunnel_has(year, language):
    player = Player("msx", language=language).type(SETUP)
    next(overlays.explanation(player.game.ui, "tunnel", player.state.player._replace(year=year, star=9)))
    assert set(re.findall(r"[-+]\d", player.screen)) == {
        f"{years:+}" for years in (-1, 1, 2) if 1987 <= year + years <= 1999
    }
    assert " 2 " not in player.screen and not player.game.ui.canvas.overflowed


def test_the_balls_that_a_house_rule_gives_are_no_gift():
    match = Match.begin([Seat("A", 0), Seat("B", 0)], 1, SaveFile(), HouseRules(True, frozenset({1})))
    assert [standing.given for standing in match.ranking] == [0, 0]


def test_everyone_reads_the_paper_of_their_own_first_year():
    player, years = Player("msx", language="en").type(), []
    match = Match.begin([Seat("A", 0), Seat("B", 0)], 1, SaveFile(), HouseRules(True, frozenset({0})))
    player.runner.replace(player.game.run(lambda: player.game.go_on(match)))
    while not (match.state.turn and player.runner.wait.for_key):
        years += [player.game.ui.scene[2]] if player.game.ui.scene[0] == "year" else []
        player.runner.step() or player.runner.press(Key.ENTER if match.state.phase is not Phase.DRAW else "2")
    assert years == [1998, 1997]


def test_the_race_starts_at_the_games_first_year_and_has_each_chance():
    screen = Player("spectrum", language="en", short=True).type(SETUP + "{TABLE}").screen
    assert "1997 1998 1999 2000" in screen and "1987" not in screen and screen.count(" 6.2% ") == 2


def test_the_robot_calls_an_overtake_and_a_player_who_can_win():
    state = new_game([("A", 0), ("B", 0), ("C", 0)], 1)
    first = state.player._replace(year=1999, star=1, chests=(1, 1, 1))
    state = state._replace(players=(first, *state.players[1:]))
    assert list(chances.calls(ENGLISH, (0, 5, 9), state)) == [
        "A overtakes B and takes the lead!",
        "A can win this turn!",
    ]
    hopeless = state._replace(players=(first._replace(star=0), *state.players[1:]))
    assert list(chances.calls(ENGLISH, distances(state), hopeless)) == []


@pytest.mark.parametrize("language", languages())
def test_a_computer_answers_people_by_name_and_says_nothing_twice(language):
    saves, assets, rng = SaveFile(), packaged(language), Random(1)
    match = Match.begin([Seat("MARCOS", 0), Seat("TUERCA", 1, "sensible")], 1, saves)
    said, before, happened = [], match.state.player, []
    while match.state.phase is not Phase.OVER:
        for event in match.advance(decide("sensible", match.state, rng)):
            if isinstance(event, events.TurnBegan):
                said += filter(None, [remark(match, before, happened, assets)])
                before, happened = event.player, []
            else:
                happened.append(event)
    assert len(set(said)) == len(said) > 20 and sum("MARCOS" in each for each in said) > 5
    lines = (
        text for name, texts in assets.texts.items() if name.startswith(("remarks.", "replies.")) for text in texts
    )
    assert [text for text in lines if len(f"TUERCA: {text}".replace("{name}", "MARCOS")) > 30] == []


def test_december_asks_a_script_for_its_move_but_not_a_person(monkeypatch):
    start_with(monkeypatch, counters=(5, 5, 5))
    for attended in (False, True):
        player = Player("msx", language="en").type(SETUP)
        player.game.session = player.game.session._replace(attended=attended)
        match = player.game.match
        match.state = match.state._replace(players=(match.state.player._replace(month=12), match.state.players[1]))
        player.runner.replace(player.game.run(lambda: player.game.go_on(match)))  # noqa: B023
        assert player.type().state.phase is (Phase.GIFTS if attended else Phase.MOVE)


def test_on_the_cpc_a_player_has_one_colour_on_every_screen(monkeypatch):
    start_with(monkeypatch, year=1998, counters=(4, 4, 4), chests=(6, 6, 6), star=6)
    player, colours = Player("cpc").type(SETUP), {}
    canvas = player.game.ui.canvas

    def press(keys):
        picture = canvas.computer.decode()
        for (x, y), tile in canvas.cells.items():
            if tile.is_owned and tile.letter:
                pens = set(picture.pixels[4 + 8 * y :, 8 * x :][:8, :8].flat)
                colours.setdefault(canvas.palette, set()).update((tile.ink, picture.palette[pen]) for pen in pens)
        player.type(keys)

    player.play_out(press)
    press("{RIGHT}"), press("")
    assert {"board", "chests", "page"} <= set(colours)
    assert all(each <= colours["board"] for each in colours.values())
