"""The saved game: the state itself as JSON, so that it outlives a corrected ruling, under a checksum."""

import json
import zlib
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from loaders.storage import make_folder, new_file
from milenio.errors import MilenioError
from milenio.players import KINDS
from milenio.rules import values
from milenio.rules.choices import legal_choices
from milenio.rules.engine import new_game
from milenio.rules.state import Calendar, Counter, Mode, Phase, Player, State, Talks, triple

FORMAT = 1
_LARGEST = 1 << 20


class Saved(NamedTuple):
    state: State
    kinds: tuple[str | None, ...]
    """Each seat's kind of computer player; None for a person."""


class UnreadableSave(MilenioError):
    pass


def _checksum(game: object) -> int:
    return zlib.crc32(json.dumps(game, sort_keys=True).encode())


def encode(saved: Saved) -> bytes:
    def calendar(year: Calendar | None) -> object:
        return year and year._asdict() | {"visited": sorted(year.visited)}

    players = [
        player._asdict() | {"calendars": list(map(calendar, player.calendars)), "computer": kind}
        for player, kind in zip(saved.state.players, saved.kinds, strict=True)
    ]
    game = saved.state._asdict() | {"players": players, "talks": saved.state.talks and saved.state.talks._asdict()}
    return json.dumps({"format": FORMAT, "checksum": _checksum(game), "game": game}).encode() + b"\n"


def _number(value: Any, lowest: int, highest: int) -> int:
    if type(value) is not int or not lowest <= value <= highest:
        raise ValueError(f"{value!r:.20} is not a number from {lowest} to {highest}")
    return value


def _calendar(fields: Any) -> Calendar:
    talks, tunnel, *visited = (
        _number(n, 1, values.MONTHS) for n in (fields["talks"], fields["tunnel"], *fields["visited"])
    )
    _number(len(fields["symbols"]), values.MONTHS, values.MONTHS)
    return Calendar(tuple(map(Counter, fields["symbols"])), talks, tunnel, frozenset(visited))


def _player(fields: Any) -> Player:
    years = values.LAST_YEAR - values.FIRST_YEAR + 1
    _number(len(fields["calendars"]), years, years)
    return Player(
        fields["name"].upper(),
        _number(fields["profession"], 0, values.PROFESSIONS - 1),
        _number(fields["year"], values.FIRST_YEAR, values.LAST_YEAR),
        _number(fields["month"], 0, values.MONTHS),
        triple(_number(points, 0, 1 << 30) for points in fields["counters"]),
        _number(fields["star"], 0, values.MAX_STAR),
        triple(_number(balls, 0, values.BALLS) for balls in fields["chests"]),
        tuple(None if year is None else _calendar(year) for year in fields["calendars"]),
    )


def _state(game: Any) -> State:
    players, talks = tuple(map(_player, game["players"])), None
    new_game([(player.name, player.profession) for player in players], 0)
    if game["phase"] == Phase.HATS:
        hidden, *lifted = (_number(n, 0, values.HATS - 1) for n in (game["talks"]["hidden"], *game["talks"]["lifted"]))
        talks = Talks(
            _number(game["talks"]["rival"], 0, len(players) - 1), Mode(game["talks"]["mode"]), hidden, tuple(lifted)
        )
    state = State(
        players,
        _number(game["luck"], 1, 0xFFFFFFFF),
        _number(game["turn"], 0, len(players) - 1),
        Phase(game["phase"]),
        None if game["last_white"] is None else bool(game["last_white"]),
        _number(game["white"], 0, values.BALLS),
        talks,
    )
    on_a_square = state.phase in (Phase.MOVE, Phase.GIFTS) or state.player.month in state.player.revealed
    if not on_a_square or not legal_choices(state) or (talks and talks.hidden in talks.lifted):
        raise ValueError("the game cannot go on from there")
    return state


def decode(content: bytes) -> Saved:
    """Raises ValueError, with the cause."""
    try:
        document = json.loads(content)
        if document["format"] != FORMAT:
            raise ValueError(f"its format is {document['format']!r:.20}, which this release does not know")
        if document["checksum"] != _checksum(document["game"]):
            raise ValueError("its checksum fails")
        kinds = tuple(player["computer"] for player in document["game"]["players"])
        if not {None, *KINDS} >= set(kinds):
            raise ValueError("it has an unknown kind of computer player")
        return Saved(_state(document["game"]), kinds)
    except (KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError("a part of it is missing") from error


class SaveFile:
    """With no path, nothing is read or kept."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path

    def load(self) -> Saved | None:
        """A save that cannot be understood is renamed, never deleted, and raises `UnreadableSave`."""
        if self.path is None:
            return None
        try:
            with self.path.open("rb") as stream:
                return decode(stream.read(_LARGEST))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise UnreadableSave(f"{self.path}: cannot read the saved game: {error.strerror}") from error
        except ValueError as error:
            names = (self.path.with_name(f"{self.path.stem}-damaged-{number}.json") for number in count(1))
            outcome = "it could not be set aside"
            with suppress(OSError):
                outcome = f"it is set aside as {self.path.rename(next(n for n in names if not n.exists())).name}"
            raise UnreadableSave(f"{self.path}: the saved game is damaged ({error}); {outcome}") from error

    def store(self, saved: Saved) -> None:
        """A finished game leaves no save. Raises `StorageError`."""
        if self.path and saved.state.phase is Phase.OVER:
            with suppress(OSError):
                self.path.unlink()
        elif self.path:
            make_folder(self.path.parent)
            with new_file(self.path, overwrite=True) as stream:
                stream.write(encode(saved))
