"""Computer players. Each is a function from what a person sees to a choice."""

from collections.abc import Callable
from random import Random

from milenio.players import expert, plain
from milenio.players.view import AIM, View, view_of
from milenio.rules.choices import Choice, Exit, Stop
from milenio.rules.state import State

KINDS: dict[str, Callable[[View, Random], Choice]] = {
    "random": plain.random,
    "sensible": plain.sensible,
    "expert": expert.expert,
}
"""From the weakest to the strongest."""


def decide(kind: str, state: State, rng: Random) -> Choice:
    """Return the choice of a computer player. `rng` is the players' own generator, apart from the game's."""
    choice = KINDS[kind](view_of(state), rng)
    if isinstance(choice, Stop) and rng.random() >= AIM:
        return Stop(rng.choice([way for way in Exit if way is not choice.exit]))
    return choice
