import subprocess
import sys
from math import comb, prod
from pathlib import Path
from random import Random

import numpy as np
import pytest

from milenio.players import KINDS, decide
from milenio.players import expert_table as table
from milenio.players.expert_odds import TOLLS
from milenio.players.simulation import play_out
from milenio.players.view import view_of
from milenio.rules import events
from milenio.rules.choices import Decline, Draw, Exit, Give, Move, Stop, Talk
from milenio.rules.engine import new_game, step
from milenio.rules.state import Calendar, Counter, Mode, Phase, Player, State
from milenio.rules.values import FIRST_YEAR, HATS, MONTHS

SOLVER = Path(__file__).parents[2] / "scripts" / "solve_expert.py"
SYMBOLS = tuple(Counter) * 4
RIVAL = Player("B", 1)


def choice(phase, rival=RIVAL, last_white=None, white=0, visited=(), **mine):
    """The expert's choice, on a calendar that repeats Health, Money, Love, with its secrets in months 1 and 2."""
    me = Player("A", 0, **mine)
    calendars = list(me.calendars)
    calendars[me.year - FIRST_YEAR] = Calendar(SYMBOLS, 1, 2, frozenset({*visited, me.month} - {0}))
    state = State((me._replace(calendars=tuple(calendars)), rival), 1, phase=phase, last_white=last_white, white=white)
    return KINDS["expert"](view_of(state), Random(0))


def wins_against_sensible(games, seed):
    wins = 0
    for game in range(games):
        kinds = ("sensible", "expert") if game % 2 else ("expert", "sensible")
        *_, won = play_out(kinds, seed, game)
        wins += kinds[won.seat] == "expert"
    return wins


def test_it_is_the_strongest_kind():
    assert list(KINDS) == ["random", "sensible", "expert"]
    assert wins_against_sensible(60, seed=1) > 36
    assert sum([*play_out(("random", "expert"), 1, game)][-1].seat for game in range(10)) > 7


@pytest.mark.slow
def test_it_beats_sensible_seven_times_in_ten():
    assert wins_against_sensible(4000, seed=1987) >= 2800


@pytest.mark.parametrize("count", range(2, 7))
@pytest.mark.parametrize("rival", KINDS)
def test_it_finishes_games_with_legal_choices(count, rival):
    *_, last = play_out(["expert", rival] * (count // 2) + ["expert"] * (count % 2), seed=count)
    assert isinstance(last, events.Won)


def with_other_secrets(state, rng):
    """The same game to the eye, with all that is hidden drawn again."""

    def redrawn(calendar):
        blank = [month for month in range(1, MONTHS + 1) if month not in calendar.visited]
        swap = dict(zip(blank, rng.sample(blank, len(blank)), strict=True))
        back = {new: old for old, new in swap.items()}
        symbols = tuple(calendar.symbols[back.get(month, month) - 1] for month in range(1, MONTHS + 1))
        talks, tunnel = (swap.get(month, month) for month in (calendar.talks, calendar.tunnel))
        return Calendar(symbols, talks, tunnel, calendar.visited)

    players = tuple(p._replace(calendars=tuple(c and redrawn(c) for c in p.calendars)) for p in state.players)
    talks = state.talks
    if talks:
        talks = talks._replace(hidden=rng.choice([hat for hat in range(HATS) if hat not in talks.lifted]))
    return state._replace(players=players, talks=talks, random_state=rng.getrandbits(32))


def test_hidden_information_cannot_change_its_choice():
    rng, phases = Random(1), set()
    for seed in range(3):
        state = new_game([("A", 0), ("B", 1)], seed)
        while state.phase is not Phase.OVER:
            own_seed = rng.random()
            chosen = decide("expert", state, Random(own_seed))
            assert decide("expert", with_other_secrets(state, rng), Random(own_seed)) == chosen
            phases.add(state.phase)
            state, _ = step(state, chosen)
    assert phases == set(Phase) - {Phase.OVER}


def test_it_risks_a_star_only_on_good_odds():
    place = {"year": 1995, "month": 5, "star": 4, "counters": (4, 4, 4), "last_white": False}
    assert choice(Phase.DRAW, white=1, **place) == Decline()
    assert choice(Phase.DRAW, white=9, **place) == Draw()


@pytest.mark.parametrize("lacking", Counter)
def test_it_goes_to_the_symbol_that_it_lacks(lacking):
    chests = tuple(2 if counter is lacking else 10 for counter in Counter)
    move = choice(Phase.MOVE, year=1999, star=8, counters=(3, 3, 3), chests=chests, visited=range(1, 13))
    assert isinstance(move, Move)
    assert SYMBOLS[move.months - 1] is lacking


def test_it_aims_at_what_it_needs():
    assert choice(Phase.TUNNEL, year=1988, month=2, star=8, counters=(12, 12, 12)) == Stop(Exit.FORWARD2)
    assert choice(Phase.TUNNEL, year=1999, month=2, star=2, counters=(12, 12, 12)) == Stop(Exit.STARS)


def test_it_makes_war_only_with_less_to_lose():
    rich = {"year": 1995, "month": 1, "star": 4, "counters": (9, 9, 9)}
    safe = rich | {"counters": (1, 1, 1), "chests": (8, 8, 8)}
    assert choice(Phase.TALKS, RIVAL._replace(**rich), **safe) == Talk(1, Mode.WAR)
    assert choice(Phase.TALKS, RIVAL._replace(**safe), **rich) != Talk(1, Mode.WAR)


def test_it_keeps_points_for_tolls_until_a_gift_makes_the_win_sure():
    assert choice(Phase.GIFTS, year=1990, counters=(9, 4, 1)) == Give((5, 0, 0))
    assert choice(Phase.GIFTS, year=1999, star=10, counters=(2, 3, 30), chests=(8, 7, 0)) == Give((2, 3, 10))


def test_the_tolls_have_the_odds_of_rule_15():
    assert len(TOLLS) == 6
    assert all(chance == pytest.approx(1 / 9 if 2 in asked else 2 / 9) for asked, chance in TOLLS.items())


def test_the_table_is_read_on_first_use_and_without_numpy():
    program = """
import sys
from milenio.players import expert_table, simulation
assert expert_table._factors.cache_info().currsize == 0
list(simulation.play_out(["expert", "expert"], 1))
assert "numpy" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def matrices(path):
    """Each year's turns. The factors themselves may differ with the linear algebra library."""
    vectors = np.fromfile(path, "<i2").reshape(-1, table.RANK) / table.SCALE
    for year in table.YEARS:
        sizes = prod(table.PLACES), comb(len(table.stocks(year)) + 2, 3)
        places, holdings, vectors = np.split(vectors, np.cumsum(sizes))
        yield places @ holdings.T
    assert not len(vectors)


@pytest.mark.slow
def test_the_script_reproduces_the_table(tmp_path):
    subprocess.run([sys.executable, SOLVER, tmp_path / "table.bin"], check=True)
    for solved, kept in zip(matrices(tmp_path / "table.bin"), matrices(table.PATH), strict=True):
        assert abs(solved - kept).max() < 0.02
