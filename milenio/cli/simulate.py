"""`milenio simulate`."""

import json
from contextlib import nullcontext
from statistics import median

from loaders import OptionError
from loaders.host import new_file
from milenio.cli.console import progress_bar
from milenio.cli.parser import Options
from milenio.players import KINDS
from milenio.players.simulation import log_entry, play_out
from milenio.rules.events import TurnBegan, Won
from milenio.rules.house import HouseRules
from milenio.rules.values import MAX_PLAYERS, MIN_PLAYERS


def simulate(options: Options) -> int:
    kinds = [kind.strip().lower() for kind in options.players.split(",")]
    if not MIN_PLAYERS <= len(kinds) <= MAX_PLAYERS or not KINDS.keys() >= set(kinds):
        raise OptionError(
            f"--players takes {MIN_PLAYERS} to {MAX_PLAYERS} of {', '.join(KINDS)}, not {options.players}"
        )
    wins, turns = [0] * len(kinds), [0] * options.games
    with (
        new_file(options.log, options.force) if options.log else nullcontext() as log,
        progress_bar("Playing") as progress,
    ):
        for game in range(options.games):
            for event in play_out(kinds, options.seed, game, HouseRules(options.short)):
                turns[game] += isinstance(event, TurnBegan)
                wins[event.seat] += isinstance(event, Won)
                if log and (entry := log_entry(game, event)):
                    log.write(json.dumps(entry).encode() + b"\n")
            progress(game + 1, options.games)
    print(f"Games: {options.games}. Median turns: {median(turns):g}.")
    for seat, (kind, won) in enumerate(zip(kinds, wins, strict=True)):
        print(f"Player {seat} ({kind}) won {won}, {100 * won / options.games:.1f} %.")
    return 0
