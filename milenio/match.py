"""A game in progress: the rules, the computer players and the save, as the window and the terminal both use them."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import NamedTuple

from loaders import StorageError
from milenio.assets.model import Assets
from milenio.players import KINDS, decide
from milenio.rules.choices import Choice
from milenio.rules.engine import new_game, step
from milenio.rules.events import Event
from milenio.rules.state import Phase
from milenio.rules.values import NAME_LETTERS, PROFESSIONS
from milenio.standings import Figures, Standing, counted, ranking
from milenio.storage.saves import Saved, SaveFile

STRENGTHS = {str(digit): kind for digit, kind in enumerate(KINDS, 1)}
"""What is typed instead of a name to seat a computer player."""


class Seat(NamedTuple):
    name: str
    profession: int
    kind: str | None = None


def name_letter(typed: str) -> str:
    """A typed character as a name holds it, or nothing. An accent that Spanish lacks is dropped."""
    from unicodedata import normalize

    letter = typed.upper()
    return next(
        (
            form
            for form in (letter, normalize("NFD", letter)[:1])
            if len(typed) == len(form) == 1 and form in NAME_LETTERS
        ),
        "",
    )


def computer_seat(kind: str, seats: Sequence[Seat], assets: Assets) -> Seat:
    """Return a computer player's seat, with a name and a profession that nobody has yet."""
    name = next(name for name in assets.texts["robots"] if all(name != seat.name for seat in seats))
    return Seat(name, min(set(range(PROFESSIONS)) - {seat.profession for seat in seats}), kind)


class Match:
    def __init__(self, saved: Saved, save_file: SaveFile) -> None:
        self.state, self.kinds, self.figures, self.figures_whole, self.explained = saved
        self.save_file = save_file
        self.save_failure: str | None = None
        """Why the game could not be saved, if it could not. It goes on all the same."""
        self._save()

    @classmethod
    def begin(
        cls, seats: Iterable[Seat], seed: int, save_file: SaveFile, explained: frozenset[str] = frozenset()
    ) -> "Match":
        names, professions, kinds = zip(*seats, strict=True)
        state = new_game(list(zip(names, professions, strict=True)), seed)
        return cls(Saved(state, kinds, (Figures(),) * len(kinds), explained=explained), save_file)

    @property
    def seats(self) -> list[Seat]:
        """Who is playing, for a rematch."""
        players = zip(self.state.players, self.kinds, strict=True)
        return [Seat(player.name, player.profession, kind) for player, kind in players]

    @property
    def ranking(self) -> list[Standing]:
        return ranking(self.state, self.figures)

    def _save(self) -> None:
        try:
            self.save_file.store(Saved(self.state, self.kinds, self.figures, self.figures_whole, self.explained))
            self.save_failure = None
        except StorageError as error:
            self.save_failure = str(error)

    def first_time(self, topic: str) -> bool:
        """Return whether these players have yet to have a part of the game explained. From now on they have."""
        if topic in self.explained:
            return False
        self.explained |= {topic}
        self._save()
        return True

    def computer_choice(self) -> Choice | None:
        """Return the choice of the computer player who must choose now, or None if a person must.

        Its generator is seeded from the state alone, so a resumed game makes the same choices.
        """
        kind, state = self.kinds[self.state.chooser], self.state
        return (
            decide(kind, state, Random(f"{state.random_state} {state.phase} {state.talks} {state.player[:7]}"))
            if kind
            else None
        )

    def advance(self, choice: Choice) -> list[Event]:
        """Make the choice, save the game or record its result, and return the events."""
        before = self.state
        self.state, events = step(before, choice)
        self.figures = counted(self.figures, before, events)
        self._save()
        if self.state.phase is Phase.OVER:
            try:
                self.save_file.wins.add([standing.player.name for standing in self.ranking])
            except StorageError as error:
                self.save_failure = str(error)
        return events
