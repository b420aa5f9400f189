"""One test for each numbered rule."""

import collections
from random import Random
from statistics import median

import pytest

from milenio.players import decide
from milenio.players.simulation import play_out
from milenio.players.view import view_of
from milenio.rules import events
from milenio.rules.choices import Decline, Draw, Exit, Give, Lift, Move, Stop, Talk, WalkAway, legal_choices
from milenio.rules.engine import RuleError, new_game, step
from milenio.rules.generator import RandomGenerator
from milenio.rules.state import Calendar, Counter, Mode, Phase

SEEDS = range(600)
PLAIN = Calendar((Counter.HEALTH, Counter.MONEY, Counter.LOVE) * 4, talks=5, tunnel=6)


def game(seed=0, **first):
    """ANA, LUIS and EVA; ANA's calendars are all PLAIN."""
    state = new_game([("ana", 0), ("luis", 1), ("eva", 2)], seed)
    ana = state.players[0]._replace(**{"calendars": (PLAIN,) * 13, **first})
    return state._replace(players=(ana, *state.players[1:]))


def after(state, *choices):
    for choice in choices:
        state, _ = step(state, choice)
    return state


def ball(state, white):
    """Move one month, and draw a ball of that colour."""
    return after(after(state, Move(1))._replace(white=10 * white), Draw())


def only(kind, happened):
    (event,) = (event for event in happened if isinstance(event, kind))
    return event


def fresh_calendar(seed):
    return after(new_game([("A", 0), ("B", 0)], seed), Move(1)).player.calendar


def test_rule_01_two_to_six_players_with_names_of_six_letters():
    for count in (2, 6):
        assert len(new_game([(letter * 6, 0) for letter in "ABCDEF"[:count]], 0).players) == count
    for names in ("A", "ABCDEFG", ["A", "ABCDEFG"]):
        with pytest.raises(RuleError):
            new_game([(name, 0) for name in names], 0)


def test_rule_02_names_are_upper_case_and_distinct_and_professions_change_no_odds():
    assert [player.name for player in new_game([("iñigo", 0), ("josé", 8)], 0).players] == ["IÑIGO", "JOSÉ"]
    for second in (("", 0), ("ana", 0), ("R2", 0), ("EVA", 9)):
        with pytest.raises(RuleError):
            new_game([("ANA", 0), second], 0)
    odds = {after(new_game([("A", job), ("B", 0)], 7), Move(1))._replace(players=()) for job in range(9)}
    assert len(odds) == 1


def test_rule_03_play_goes_in_order_of_entry_from_1987():
    state, order = game(), []
    assert {player.year for player in state.players} == {1987}
    for _ in range(4):
        order.append(state.player.name)
        state = after(state._replace(phase=Phase.DRAW), Decline())
    assert order == ["ANA", "LUIS", "EVA", "ANA"]


def test_rule_04_everyone_starts_with_nothing_and_counters_have_no_cap():
    for player in game().players:
        assert (player.month, player.counters, player.star, player.chests) == (0, (0, 0, 0), 0, (0, 0, 0))
    assert ball(game(counters=(999, 0, 0)), True).player.counters == (1001, 0, 0)


def test_rule_05_four_squares_of_each_shuffled_and_blank_until_landed_on():
    calendars = [fresh_calendar(seed) for seed in SEEDS]
    assert all(sorted(calendar.symbols) == sorted(PLAIN.symbols) for calendar in calendars)
    assert len({calendar.symbols for calendar in calendars}) > 580
    assert game().player.revealed == {}
    assert after(game(), Move(2)).player.revealed == {2: Counter.MONEY}


def test_rule_06_each_year_has_talks_and_a_tunnel():
    for year in range(1987, 2000):
        starts = [game(seed=year, year=year, month=month, calendars=(None,) * 13) for month in range(12)]
        phases = collections.Counter(after(start, Move(1)).phase for start in starts)
        assert phases == {Phase.DRAW: 10, Phase.TALKS: 1, Phase.TUNNEL: 1}


def test_rule_07_specials_lie_on_different_months_come_first_and_are_used_up():
    calendars = [fresh_calendar(seed) for seed in SEEDS]
    assert all(calendar.talks != calendar.tunnel for calendar in calendars)
    assert {c.talks for c in calendars} == {c.tunnel for c in calendars} == set(range(1, 13))
    assert after(game(), Move(5), WalkAway()).phase is Phase.DRAW
    assert after(game(), Move(6), Stop(Exit.STARS)).phase is Phase.DRAW
    assert after(game(), Move(6), Stop(Exit.FORWARD1)).phase is Phase.MOVE
    used = game(calendars=(PLAIN._replace(visited=frozenset({5, 6})),) * 13)
    assert after(used, Move(5)).phase is after(used, Move(6)).phase is Phase.DRAW


def test_rule_08_a_calendar_stays_as_it_was():
    state = after(game(year=1990), Move(6), Stop(Exit.FORWARD1), Move(6), Stop(Exit.BACK))
    assert (state.player.year, state.player.calendar) == (1990, PLAIN._replace(visited=frozenset({6})))


def test_rule_09_a_move_is_one_to_six_months():
    assert [after(game(), move).player.month for move in legal_choices(game())] == [1, 2, 3, 4, 5, 6]
    for months in (0, 7):
        with pytest.raises(RuleError):
            step(game(), Move(months))


def test_rule_10_one_to_nine_balls_are_white_evenly():
    seen = collections.Counter(after(game(seed), Move(1)).white for seed in range(1800))
    assert set(seen) == set(range(1, 10))
    assert all(150 < count < 250 for count in seen.values())


def test_rule_11_decline_or_draw():
    assert after(game(), Move(1), Decline()).turn == 1
    for white, counters in ((True, (2, 0, 0)), (False, (0, 0, 0))):
        state = ball(game(), white)
        assert (state.turn, state.phase, state.player.counters) == (0, Phase.MOVE, counters)
    whites = sum(after(after(game(seed), Move(1))._replace(white=3), Draw()).last_white for seed in SEEDS)
    assert 145 < whites < 215


@pytest.mark.parametrize(("star", "white", "then"), [(3, True, 4), (10, True, 10), (3, False, 2), (0, False, 0)])
def test_rule_12_two_in_a_row_move_the_star_and_end_the_turn(star, white, then):
    state = ball(ball(game(star=star), white), white)
    assert (state.turn, state.players[0].star) == (1, then)
    assert ball(ball(game(), white), not white).turn == 0


def test_rule_13_the_run_starts_each_turn_and_crosses_the_year():
    assert after(ball(game(), True), Move(1), Decline()).last_white is None
    state = after(ball(game(month=11, counters=(2, 2, 2)), True), Move(1), Give((0, 0, 0)))
    assert ball(state, True).players[0].star == 1


def test_rule_14_months_past_december_are_dropped():
    assert after(game(month=6), Move(6)).player.month == 12
    player = after(game(month=12, counters=(2, 2, 2)), Move(6), Give((0, 0, 0))).player
    assert (player.year, player.month) == (1988, 0)


def test_rule_15_the_toll_is_two_points_each_picked_evenly():
    seen = collections.Counter()
    for seed in range(900):
        state, happened = step(game(seed, month=12, counters=(2, 2, 2), star=4), Move(1))
        asked = only(events.TollAsked, happened).asked
        assert (state.player.counters, state.player.star) == (tuple(2 - points for points in asked), 4)
        seen[asked] += 1
    assert len(seen) == 6
    assert all(abs(count - (100 if 2 in asked else 200)) < 40 for asked, count in seen.items())


def test_rule_16_who_cannot_pay_pays_nothing_and_starts_the_year_again():
    state = after(game(year=1990, month=9, counters=(1, 0, 0)), Move(4))
    ana = state.players[0]
    assert (state.turn, ana.year, ana.month, ana.counters) == (1, 1990, 0, (1, 0, 0))


def test_rule_17_leaving_1999_takes_a_star():
    state = after(game(year=1999, month=12, counters=(5, 5, 5)), Move(1))
    assert (state.turn, state.players[0].month, state.players[0].counters) == (1, 0, (5, 5, 5))
    assert after(game(year=1999, month=12, counters=(5, 5, 5), star=1), Move(1)).phase is Phase.GIFTS


def test_rule_18_gifts_turn_balls_white_up_to_ten():
    state = game(counters=(5, 1, 0), chests=(8, 0, 0))._replace(phase=Phase.GIFTS)
    assert {gift.points for gift in legal_choices(state)} == {(a, b, 0) for a in range(3) for b in range(2)}
    player = after(state, Give((2, 1, 0))).player
    assert (player.counters, player.chests) == ((3, 0, 0), (10, 1, 0))


def test_rule_19_the_turn_goes_on_in_the_next_year():
    state = after(game(month=10, counters=(2, 2, 2)), Move(3), Give((0, 0, 0)))
    assert (state.turn, state.phase, state.player.year, state.player.month) == (0, Phase.MOVE, 1988, 0)


def test_rule_20_the_missile_takes_all_and_the_dove_gives_one_of_each():
    war = after(game(counters=(3, 4, 5), star=2), Move(5), Talk(2, Mode.WAR))
    loser = after(war, Lift(war.talks.hidden)).player
    assert (loser.counters, loser.star) == ((0, 0, 0), 2)
    peace = after(game(), Move(5), Talk(2, Mode.PEACE))
    state = after(peace, Lift((peace.talks.hidden + 1) % 6), Lift(peace.talks.hidden))
    assert [player.counters for player in state.players] == [(0, 0, 0), (0, 0, 0), (1, 1, 1)]


def test_rule_21_everyone_is_in_view_at_the_table():
    view = view_of(after(game(counters=(1, 2, 3)), Move(5)))
    assert [(p.name, p.month, p.counters) for p in view.players] == [
        ("ANA", 5, (1, 2, 3)),
        ("LUIS", 0, (0, 0, 0)),
        ("EVA", 0, (0, 0, 0)),
    ]
    assert not any(player.calendars for player in view.players)


def test_rule_22_six_hats_by_turns_or_walk_away():
    table = after(game()._replace(last_white=True), Move(5))
    assert Talk(0, Mode.WAR) not in legal_choices(table)
    assert after(table, WalkAway()).last_white is True
    state, lifters = after(table, Talk(1, Mode.PEACE)), []
    for hat in sorted(range(6), key=lambda hat: hat == state.talks.hidden):
        lifters.append(state.chooser)
        assert len(legal_choices(state)) == 7 - len(lifters)
        state = after(state, Lift(hat))
    assert (lifters, state.phase, state.last_white) == ([0, 1, 0, 1, 0, 1], Phase.DRAW, True)


def test_rule_23_the_four_ways_out_of_the_tunnel():
    tunnel = after(game(year=1990), Move(6))
    ends = [after(tunnel, stop).player for stop in legal_choices(tunnel)]
    assert [(player.year, player.star) for player in ends] == [(1991, 0), (1992, 0), (1990, 2), (1989, 0)]


@pytest.mark.parametrize(
    ("year", "way", "place", "change"),
    [
        (1987, Exit.BACK, (1987, 6), (0, 0)),
        (1998, Exit.FORWARD2, (1999, 0), (1, 0)),
        (1999, Exit.FORWARD1, (1999, 6), (0, 0)),
        (1990, Exit.STARS, (1990, 6), (0, 1)),
    ],
)
def test_rule_24_the_tunnel_is_free_and_keeps_within_limits(year, way, place, change):
    tunnel = after(game(year=year, star=9, counters=(1, 1, 1)), Move(6))
    state, happened = step(tunnel, Stop(way))
    stopped = only(events.TunnelStopped, happened)
    assert ((state.player.year, state.player.month), (stopped.years, stopped.stars)) == (place, change)
    assert (state.turn, state.player.counters) == (0, (1, 1, 1))
    assert state.phase is Phase.DRAW or state.random_state == tunnel.random_state


def last_gift(seed, points=(0, 0, 0), **first):
    return step(game(seed, year=1999, **first)._replace(phase=Phase.GIFTS), Give(points))


def test_rule_25_three_white_chests_and_a_white_star_win():
    state, happened = last_gift(0, chests=(10, 10, 10), star=10)
    assert (state.phase, only(events.Won, happened).seat, legal_choices(state)) == (Phase.OVER, 0, [])
    draws = only(events.FinalDraws, last_gift(0, chests=(0, 10, 10), star=10)[1])
    assert (draws.chests, draws.star) == ((False, True, True), None)


def test_rule_26_last_gifts_count_and_a_failure_keeps_everything():
    assert last_gift(0, (10, 0, 0), counters=(10, 0, 0), chests=(0, 10, 10), star=10)[0].phase is Phase.OVER
    ends = [last_gift(seed, counters=(1, 2, 3), chests=(10, 10, 10), star=3)[0] for seed in SEEDS]
    lost = [state for state in ends if state.phase is not Phase.OVER]
    assert 385 < len(lost) < 455
    kept = game(year=1999, counters=(1, 2, 3), chests=(10, 10, 10), star=3).player
    assert {(state.turn, state.players[0]) for state in lost} == {(1, kept)}


def test_the_generator_is_marsaglias():
    generator = RandomGenerator(2463534242)
    generator.below(2)
    assert generator.state == 723471715  # The first value for the seed in his paper.


@pytest.mark.parametrize("seed", range(15))
def test_whole_games_end_and_keep_their_bounds(seed):
    rng = Random(seed)
    kinds = rng.choices(["random", "sensible"], k=2 + seed % 5)
    state = new_game([("ABCDEF"[seat], 0) for seat in range(len(kinds))], seed)
    for _ in range(50_000):
        before, choice = state, decide(kinds[state.chooser], state, rng)
        state, _ = step(state, choice)
        assert step(before, choice)[0] == state
        for old, new in zip(before.players, state.players, strict=True):
            assert 1987 <= new.year <= 1999 and 0 <= new.month <= 12 and 0 <= new.star <= 10
            assert min(new.counters) >= 0
            assert all(was <= now <= 10 for was, now in zip(old.chests, new.chests, strict=True))
        if state.phase is Phase.OVER:
            break
    assert (state.phase, state.player.year) == (Phase.OVER, 1999)


def test_sensible_games_last_as_long_as_the_reference_model_says():
    turns = [sum(isinstance(e, events.TurnBegan) for e in play_out(["sensible"] * 2, 1, n)) for n in range(150)]
    assert 33 <= median(turns) <= 39
