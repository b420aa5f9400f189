"""Print how long a game takes for each player: all that is shown, at the usual pace, and some time for each choice."""

from random import Random
from statistics import median

from loaders import Machine
from milenio import app
from milenio.assets.sources import packaged
from milenio.game.match import Match, Seat
from milenio.keys import Key
from milenio.machines.table import new_computer
from milenio.players import decide
from milenio.rules.choices import Choice
from milenio.rules.house import HouseRules
from milenio.rules.state import Phase, State
from milenio.scenes.flow import Session
from milenio.scenes.ui import Ui
from milenio.script import TICKS_A_SECOND, Script, Wait
from milenio.stage import Runner, Stage
from milenio.storage.saves import SaveFile
from milenio.storage.settings import Settings

GAMES, PLAYERS = 21, 3
THINKING = 3 * TICKS_A_SECOND
"""A person is taken to need this long for a choice, or to press a key."""


def minutes(seed: int, is_short: bool) -> float:
    """Return the length of a game between people who choose as `sensible` does."""
    stage, rng = Stage(packaged("en"), Settings()), Random(seed)
    stage.switch_on(new_computer(Machine.SPECTRUM))
    game = app.game_on(stage, stage.assets, Session(saves := SaveFile(), attended=True))
    seats = [Seat(name, seat) for seat, name in enumerate("ABCDEF"[:PLAYERS])]

    def think(ui: Ui, state: State, planned: Choice | None) -> Script[Choice]:
        yield Wait(THINKING, for_key=False)
        return decide("sensible", state, rng)

    game.questions |= dict.fromkeys((Phase.MOVE, Phase.DRAW, Phase.GIFTS, Phase.TALKS, Phase.TUNNEL), think)
    runner, ticks = (
        Runner(stage, game.run(lambda: game.go_on(Match.begin(seats, seed, saves, HouseRules(is_short))))),
        0,
    )
    while game.ui.scene != "winner":
        ticks += runner.wait.ticks or THINKING
        if not runner.step():
            runner.press(Key.ENTER)
    return ticks / TICKS_A_SECOND / 60


if __name__ == "__main__":
    for is_short in (False, True):
        each = median(minutes(seed, is_short) for seed in range(GAMES)) / PLAYERS
        print(f"{'short' if is_short else 'full'} game: {each:.1f} minutes for each player")
