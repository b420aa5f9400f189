"""The Z80 game's computer players beside the Python ones: given the same dice, the same choices."""

from random import Random

import pytest

from loaders import Machine
from milenio import players
from milenio.assets.sources import packaged
from milenio.game.match import STRENGTHS, Seat, computer_seat
from milenio.release import pack
from milenio.rules import events
from milenio.rules.choices import Decline, Exit, Give, Lift, Stop, Talk, WalkAway
from milenio.rules.engine import new_game, step
from milenio.rules.generator import RandomGenerator
from milenio.rules.state import Phase
from milenio.rules.values import WHITE_POINTS
from tests.native.simulator import SIMULATORS, has_won
from tests.native.test_lockstep import PLAYER_BYTES, in_memory

ASSETS = packaged("es")
TEXTS = pack.text_numbers(ASSETS)
QUESTIONS = {
    "choose_move": Phase.MOVE,
    "choose_draw": Phase.DRAW,
    "choose_talks": Phase.TALKS,
    "choose_hat": Phase.HATS,
    "choose_stop": Phase.TUNNEL,
    "choose_gift": Phase.GIFTS,
    "on_won": Phase.OVER,
}
GAMES = [
    ("22", {}),
    ("12", {"year": 1995, "counters": (4, 9, 6), "chests": (5, 5, 5)}),
    ("112", {"year": 1996, "counters": (12, 9, 11), "chests": (0, 3, 8)}),
    ("121112", {"year": 1998, "counters": (5, 5, 5), "chests": (8, 9, 8), "star": 4}),
]
"""The key that seats each player, and where everyone starts."""


class Dice(Random):
    """Chance as the Z80's players have it: from the game's generator, and for a gift, chest by chest."""

    def __init__(self, state):
        self.generator = RandomGenerator(state)

    def random(self):
        return self.generator.below(2) / 2

    def choice(self, options):
        if isinstance(options[-1], Give):
            return Give(tuple(self.generator.below(most + 1) for most in options[-1].points))
        return options[self.generator.below(len(options))]


def typed(machine, keys, language="es"):
    """The Z80 game, which has taken all but the last key."""
    z80 = SIMULATORS[machine](language)
    z80.start(z80.files[2]).run_to("machine_key")
    for key in keys[:-1]:
        z80.press(key)
        z80.run_to("key")
    z80.press(keys[-1])
    return z80


def seated(keys, language="es", people=()):
    seats = list(people)
    for key in keys:
        seats.append(computer_seat(STRENGTHS[key], seats, packaged(language)))
    return seats


def held(z80, count):
    return bytes(z80.memory[z80.symbols["players"] :][: PLAYER_BYTES * count])


def summary_of(told, player, first_year):
    """What the Z80 game should say of a turn with these events; None if it ended in the final draws."""
    last = next(event for event in reversed(told) if not isinstance(event, events.TurnBegan))
    match last:
        case events.FinalDraws():
            return None
        case events.RunEnded():
            ending = 1 + last.white if last.stars else 3
        case _:
            ending = {events.Declined: 0, events.TollAsked: 4}[type(last)]
    balls = [event.white for event in told if isinstance(event, events.BallDrawn)]
    text = ASSETS.text(
        "summary",
        name=player.name,
        gift=WHITE_POINTS * sum(balls),
        word=ASSETS.text("summary_end", ending),
        rival=ASSETS.text("summary_tunnel") * any(isinstance(event, events.TunnelStopped) for event in told),
        text=ASSETS.text("summary_year", (player.year > first_year) + 2 * (player.year < first_year), year=player.year),
    )
    return pack.encode_text(text, list(ASSETS.font))


def whole_game(machine, seed, keys, start):
    """Each choice that was made, with the kind of player who made it."""
    z80, seats = typed(machine, f" {len(keys)}{keys}"), seated(keys)
    z80.run_to("play")
    state = new_game([seat[:2] for seat in seats], seed)
    assert held(z80, len(seats)) == b"".join(map(in_memory, state.players))
    state = state._replace(players=tuple(player._replace(**start) for player in state.players))
    z80.cpu.set_memory_block(z80.symbols["players"], b"".join(map(in_memory, state.players)))
    z80.cpu.set_memory_block(z80.symbols["random_state"], state.random_state.to_bytes(4, "little"))
    told, year, summary = [], state.player.year, None
    while True:
        while (stop := z80.run_to(*QUESTIONS, "tell")) == "tell":
            if z80.cpu.a == TEXTS["summary"]:
                z80.run_to("fill_in")
                said = z80.cpu.hl
                z80.run_to("pause")
                assert bytes(z80.memory[said:][: len(summary)]) == summary
                summary = None
        assert QUESTIONS[stop] is state.phase and summary is None
        assert held(z80, len(seats)) == b"".join(map(in_memory, state.players))
        assert int.from_bytes(z80.memory[z80.symbols["random_state"] :][:4], "little") == state.random_state
        if state.phase is Phase.OVER:
            break
        dice, kind = Dice(state.random_state), seats[state.chooser].kind
        choice = players.decide(kind, state, dice)
        yield kind, choice
        before = state
        state, happened = step(state._replace(random_state=dice.generator.state), choice)
        told += happened
        if state.turn != before.turn:
            summary = summary_of(told, state.players[before.turn], year)
            told, year = [], state.player.year
    for _ in range(500):  # No computer player may close the winner's screen.
        z80.run_to("machine_key")
    assert has_won(z80.memory, z80.symbols)


def case_of(choice):
    return choice.mode if isinstance(choice, Talk) else choice.exit if isinstance(choice, Stop) else type(choice)


@pytest.mark.parametrize("machine", Machine)
def test_whole_games_of_computer_players_agree(machine):
    made = {(kind, case_of(c)) for seed, game in enumerate(GAMES * 3) for kind, c in whole_game(machine, seed, *game)}
    both = {(kind, case) for kind in ("random", "sensible") for case in (Decline, Give, Lift, "peace", *Exit)}
    assert made >= both | {("random", "war"), ("random", WalkAway)}


def test_a_computer_takes_a_name_and_a_profession_that_are_free_and_then_waits_for_a_person():
    z80 = typed("msx", " 3rivet\r121", "en")
    z80.run_to("play")
    seats = seated("21", "en", [Seat("RIVET", 0)])
    assert held(z80, 3) == b"".join(map(in_memory, new_game([seat[:2] for seat in seats], 0).players))
    z80.run_to("key")
    for _ in range(500):
        assert z80.run_to("machine_key", "on_moved") == "machine_key"


def test_the_experts_key_seats_nobody_and_says_why():
    z80 = typed("cpc", " 23")
    z80.run_to("tell")
    assert z80.cpu.a == TEXTS["no_expert"]
    z80.run_to("key")
    assert z80.peek("seat") == z80.peek("kinds") == 0
