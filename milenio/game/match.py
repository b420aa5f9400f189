"""A game in progress: the rules, the computer players and the save, as the window and the terminal both use them."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import NamedTuple

from loaders import StorageError
from milenio.assets.model import Assets
from milenio.game.journey import HEADLINES, next_edition
from milenio.players import KINDS, decide
from milenio.rules.choices import Choice
from milenio.rules.engine import new_game, step
from milenio.rules.events import Event
from milenio.rules.house import MANUAL, HouseRules, applied
from milenio.rules.standings import Figures, Standing, counted, distances, ranking
from milenio.rules.state import Phase, State
from milenio.rules.values import NAME_LETTERS, PROFESSIONS
from milenio.storage.saves import Kept, Saved, SaveFile

STRENGTHS = {str(digit): kind for digit, kind in enumerate(KINDS, 1)}
"""What is typed instead of a name to seat a computer player."""
REMARK = "remark "
"""This starts the topic of a remark, which is made once in a game, and not once for these players."""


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


def _dealt(seats: Iterable[Seat], seed: int, house: HouseRules) -> Saved:
    names, professions, kinds = zip(*seats, strict=True)
    state = applied(house, new_game(list(zip(names, professions, strict=True)), seed))
    figures = (Figures(),) * len(kinds)
    return Saved(state, kinds, figures, house=house, edition=seed % HEADLINES, rounds=(distances(state),))


class Match:
    def __init__(self, saved: Saved, save_file: SaveFile) -> None:
        self.state, self.kinds, self.figures = saved.state, saved.kinds, saved.figures
        self.figures_whole, self.explained = saved.figures_whole, saved.explained
        self.house, self.edition, self.rounds = saved.house, saved.edition, saved.rounds
        self.save_file = save_file
        self.save_failure: str | None = None
        """Why the game could not be saved, if it could not. It goes on all the same."""
        self.untold: State | None = None
        """The scores show this while the final draws are being told, since `state` already says how they end."""
        self._save()

    @classmethod
    def begin(cls, seats: Iterable[Seat], seed: int, save_file: SaveFile, house: HouseRules = MANUAL) -> "Match":
        """Return a new game. It is saved beside the unfinished ones, and replaces none."""
        save_file.put_away()
        return cls(_dealt(seats, seed, house), save_file)

    @classmethod
    def resume(cls, kept: Kept, save_file: SaveFile) -> "Match":
        """Return an unfinished game, which goes on being saved in its own file."""
        return cls(save_file.take(kept), save_file)

    def rematch(self, seed: int) -> "Match":
        """Return a new game for the same players and house rules, with nothing explained twice and other headlines."""
        saved = _dealt(self.seats, seed, self.house)
        self.save_file.put_away()
        explained = frozenset(topic for topic in self.explained if not topic.startswith(REMARK))
        return Match(saved._replace(explained=explained, edition=next_edition(self.edition)), self.save_file)

    @property
    def seats(self) -> list[Seat]:
        """Who is playing."""
        players = zip(self.state.players, self.kinds, strict=True)
        return [Seat(player.name, player.profession, kind) for player, kind in players]

    @property
    def ranking(self) -> list[Standing]:
        return ranking(self.state, self.figures, self.house)

    def _save(self) -> None:
        played = self.state, self.kinds, self.figures, self.figures_whole, self.explained
        try:
            self.save_file.store(Saved(*played, self.house, self.edition, self.rounds))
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
        if self.state.turn < before.turn or self.state.phase is Phase.OVER:
            self.rounds += (distances(self.state),)
        self._save()
        if self.state.phase is Phase.OVER:
            try:
                self.save_file.wins.add([standing.player.name for standing in self.ranking])
            except StorageError as error:
                self.save_failure = str(error)
        return events
