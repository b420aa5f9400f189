"""The Z80 game beside the Python one: after every choice, the same state and the same picture."""

import struct
from random import Random

import numpy as np
import pytest

from loaders import Machine
from milenio.assets.sources import packaged
from milenio.game import match
from milenio.keys import Key
from milenio.release import pack
from milenio.release.recipes.table import recipe_of
from milenio.rules import events
from milenio.rules.choices import Exit
from milenio.rules.engine import new_game
from milenio.rules.state import Phase
from milenio.scenes import tunnel
from tests.milenio.driver import Player, sensible_keys
from tests.native.simulator import RESTART, RUBOUT, SIMULATORS, has_won

NAMES = ["ANA", "IÑIGO", "EVA", "MARCOS", "B", "ZOE"]
PLAYER_BYTES = 20 + 13 * 14
GAMES = [
    (1, 2, "es", {}),
    (2, 3, "en", {"year": 1997, "counters": (9, 9, 9), "chests": (5, 5, 5)}),
    (3, 6, "es", {"year": 1999, "counters": (3, 3, 3), "chests": (7, 7, 7), "star": 1}),
    (4, 2, "en", {"year": 1996, "counters": (120, 300, 9), "star": 10}),
    (6, 5, "en", {"year": 1999, "counters": (2, 2, 2), "chests": (1, 2, 3), "star": 10}),
    (5, 4, "es", {"year": 1999, "counters": (30, 30, 30), "chests": (10, 10, 10)}),
]
"""A seed, how many play, the language, and where everyone starts."""


def in_memory(player):
    """A player as state.h lays one out."""
    letters = list(packaged("es").font)
    numbers = player.year - 1987, player.month, player.star, player.profession, *player.chests, *player.counters
    years = (
        bytes(
            [
                year.talks,
                year.tunnel,
                *(symbol | 0x80 * (month in year.visited) for month, symbol in enumerate(year.symbols, 1)),
            ]
        )
        if year
        else bytes(14)
        for year in player.calendars
    )
    return struct.pack("<7B3H7s", *numbers, pack.encode_text(player.name, letters)) + b"".join(years)


class Pair:
    def __init__(self, machine, seed, count, language, start, monkeypatch):
        def begin(entries, seed):
            state = new_game(entries, seed)
            return state._replace(players=tuple(player._replace(**start) for player in state.players))

        monkeypatch.setattr(match, "new_game", begin)
        self.python, self.z80 = (
            Player(machine, language=language, seed=seed, manual=True).type(),
            SIMULATORS[machine](language),
        )
        z80 = self.z80.start(self.z80.files[2])
        z80.run_to("machine_key")
        self.same_picture()
        keys = f" {count}" + "".join(
            f"{name.lower()[:-1]}x{RUBOUT}{name[-1]}\r{seat + 3}" for seat, name in enumerate(NAMES[:count])
        )
        for key in keys[:-1].replace("ñ", "Ñ"):
            self.press(key)
            z80.run_to("key")
        self.press(keys[-1])
        z80.run_to("play")
        players = z80.symbols["players"]
        for seat, player in enumerate(self.python.state.players):
            assert z80.memory[players + seat * PLAYER_BYTES + 13 :][:7] == in_memory(player)[13:20]
            z80.cpu.set_memory_block(players + seat * PLAYER_BYTES, in_memory(player)[:3])
            z80.cpu.set_memory_block(players + seat * PLAYER_BYTES + 4, in_memory(player)[4:13])
        z80.cpu.set_memory_block(z80.symbols["random_state"], self.python.state.random_state.to_bytes(4, "little"))
        z80.run_to("key")

    def press(self, key):
        self.z80.press(key)
        self.python.runner.press({"\r": Key.ENTER, RUBOUT: Key.RUBOUT}.get(key, key))
        self.python.runner.settle()

    def same_picture(self):
        differing = np.argwhere(self.z80.picture().pixels != self.python.stage.computer.picture().pixels)
        assert not {self.python.game.ui.canvas.cell_at(x, y) for y, x in differing.tolist()}, self.python.screen

    def same_state(self):
        z80, state = self.z80, self.python.state
        assert bytes(z80.memory[z80.symbols["players"] :][: PLAYER_BYTES * len(state.players)]) == b"".join(
            map(in_memory, state.players)
        )
        assert (
            z80.peek("turn"),
            z80.word(z80.symbols["random_state"]) | z80.word(z80.symbols["random_state"] + 2) << 16,
        ) == (
            state.turn,
            state.random_state,
        )
        assert z80.peek("last_ball") == {None: 0, False: 1, True: 2}[state.last_white]
        assert state.phase is not Phase.DRAW or z80.peek("white") == state.white

    def stop_marker(self, zone):
        column = tunnel.WAY_COLUMNS * zone + 1
        for _ in range(column * tunnel.COLUMN_TICKS):
            self.python.runner.tick()
        self.z80.memory[self.z80.symbols["marker"]] = 255
        while self.z80.peek("marker") != column:
            self.z80.run_to("machine_key")

    def play(self, rng):
        """Mostly as the sensible player would, and now and then not."""
        while (state := self.python.state).phase is not Phase.OVER:
            keys = sensible_keys(state).replace("{enter}", "\r")
            if state.phase is Phase.TUNNEL:
                self.stop_marker(1 if state.player.star == 10 else rng.randrange(len(tunnel.WAYS)))
            elif rng.random() < (0.6 if state.phase is Phase.TALKS else 0.2):
                odd = {
                    Phase.MOVE: "123456",
                    Phase.DRAW: "12",
                    Phase.TALKS: [keys[:-1] + "2", keys[:-1] + "3"],
                    Phase.GIFTS: ["0\r", "123\r"],
                }
                keys = rng.choice(odd.get(state.phase, [keys]))
            for key in keys:
                self.press(key)
                self.z80.run_to("key", "ask_stop", "on_won")
            self.same_state()
            if self.python.state.phase not in (Phase.TUNNEL, Phase.OVER):
                self.same_picture()


def case_of(event):
    """The branch of the rules that an event took."""
    match event:
        case events.RunEnded():
            return "run", event.white, bool(event.stars)
        case events.TollAsked():
            return "toll", event.paid, event.starless
        case events.TalksEnded():
            return "talks", event.mode, event.finder == event.seat
        case events.TunnelStopped():
            return "tunnel", event.exit, bool(event.years or event.stars)
        case events.FinalDraws():
            return "final", event.star
    return type(event).__name__


EVERY_CASE = {
    *(("run", white, counted) for white in (False, True) for counted in (False, True)),
    *(("toll", *outcome) for outcome in ((True, False), (False, False), (False, True))),
    *(("talks", mode, own) for mode in ("war", "peace") for own in (False, True)),
    *(("tunnel", way, True) for way in Exit),
    *(("tunnel", way, False) for way in (Exit.FORWARD1, Exit.STARS)),
    *(("final", star) for star in (None, False, True)),
    *["TurnBegan", "Moved", "WalkedAway", "HatWasEmpty", "OddsShown", "Declined", "BallDrawn", "Donated", "Won"],
}


@pytest.mark.parametrize("machine", Machine)
def test_whole_games_agree_and_reach_every_rule(machine, monkeypatch):
    cases, step = set(), match.step

    def noting(state, choice):
        state, happened = step(state, choice)
        cases.update(map(case_of, happened))
        return state, happened

    monkeypatch.setattr(match, "step", noting)
    for seed, count, language, start in GAMES:
        pair = Pair(machine, seed, count, language, start, monkeypatch)
        pair.play(Random(seed))
        z80, recipe = pair.z80, recipe_of(machine)
        z80.run_to("machine_key")
        assert has_won(z80.memory, z80.symbols)
        # The stack has never come near the variables: what lies between them is as it was.
        between = recipe.variables + z80.symbols["l__DATA"]
        untouched = (z80.files[2].data[between - recipe.game.load :] + b"\x76" * 64)[:64]
        assert z80.memory[between : between + 64] == untouched
        if recipe.stack <= recipe.game.load:  # The MSX's stack has the loader's place, and must not outgrow it.
            assert z80.memory[recipe.constants["LOADER"] :][:256] == b"\x76" * 256
        else:
            assert between + 64 < recipe.stack
    assert cases >= EVERY_CASE


@pytest.mark.parametrize("machine", Machine)
def test_the_restart_key_forgets_the_players(machine, monkeypatch):
    z80 = Pair(machine, 1, 2, "es", {}, monkeypatch).z80
    z80.press(RESTART)
    z80.run_to("main")
    assert z80.peek("player_count") == 0
