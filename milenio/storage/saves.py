"""The saved game: the state itself as JSON, so that it outlives a corrected ruling, under a checksum."""

import json
import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

from loaders import StorageError, Text
from loaders.host import make_folder, write_bytes
from milenio.players import KINDS
from milenio.rules import values
from milenio.rules.choices import legal_choices
from milenio.rules.engine import new_game
from milenio.rules.house import MANUAL, HouseRules
from milenio.rules.standings import FINISH, Figures, distances
from milenio.rules.state import Calendar, Counter, Mode, Phase, Player, State, Talks, triple
from milenio.storage import set_aside
from milenio.storage.wins import Wins

FORMAT = 3
_LARGEST = 1 << 20
"""No more bytes of a save than this are read. A real one is under 20 KB."""
_JSON_NAMES = {"random_state": "luck"}
"""The fields of `State` that a save calls something else."""


class Saved(NamedTuple):
    state: State
    kinds: tuple[str | None, ...]
    """Each seat's kind of computer player; None for a person."""
    figures: tuple[Figures, ...]
    figures_whole: bool = True
    """False if they count only from a resume, because the game was begun in format 1, which kept none."""
    explained: frozenset[str] = frozenset()
    """The parts of the game that these players have had explained, and the remarks that they have heard."""
    house: HouseRules = MANUAL
    edition: int = 0
    """Picks the headlines, so that they differ from game to game."""
    rounds: tuple[tuple[int, ...], ...] = ()
    """How far everyone had come as each round began, for the chart of the race."""


def _checksum(game: object) -> int:
    return zlib.crc32(json.dumps(game, sort_keys=True).encode())


def encode(saved: Saved) -> bytes:
    def calendar(year: Calendar | None) -> object:
        return year and year._asdict() | {"visited": sorted(year.visited)}

    players = [
        player._asdict()
        | {"calendars": list(map(calendar, player.calendars)), "computer": kind, "figures": figures._asdict()}
        for player, kind, figures in zip(saved.state.players, saved.kinds, saved.figures, strict=True)
    ]
    game = {_JSON_NAMES.get(name, name): value for name, value in saved.state._asdict().items()}
    game |= {"players": players, "talks": saved.state.talks and saved.state.talks._asdict()}
    game |= {"figures_whole": saved.figures_whole, "explained": sorted(saved.explained)}
    game |= {"short": saved.house.short, "head_starts": sorted(saved.house.head_starts)}
    game |= {"edition": saved.edition, "rounds": saved.rounds}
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


def _state(game: Any, may_be_over: bool = False) -> State:
    players, talks = tuple(map(_player, game["players"])), None
    new_game([(player.name, player.profession) for player in players], 0)
    if game["phase"] == Phase.HATS:
        hidden, *lifted = (_number(n, 0, values.HATS - 1) for n in (game["talks"]["hidden"], *game["talks"]["lifted"]))
        talks = Talks(
            _number(game["talks"]["rival"], 0, len(players) - 1), Mode(game["talks"]["mode"]), hidden, tuple(lifted)
        )
    state = State(
        players,
        _number(game[_JSON_NAMES["random_state"]], 1, 0xFFFFFFFF),
        _number(game["turn"], 0, len(players) - 1),
        Phase(game["phase"]),
        None if game["last_white"] is None else bool(game["last_white"]),
        _number(game["white"], 0, values.BALLS),
        talks,
    )
    if may_be_over and state.phase is Phase.OVER:
        return state
    on_a_square = state.phase in (Phase.MOVE, Phase.GIFTS) or state.player.month in state.player.revealed
    if not on_a_square or not legal_choices(state) or (talks and talks.hidden in talks.lifted):
        raise ValueError("the game cannot go on from there")
    return state


def _figures(fields: Any) -> Figures:
    return Figures(*(_number(fields[name], 0, 1 << 30) for name in Figures._fields))


def _from_format_1(game: Any) -> Any:
    """Return a game of format 1 as format 2 has it.

    That kept no figures, so they start from nothing and are marked so.
    """
    players = [player | {"figures": Figures()._asdict()} for player in game["players"]]
    return game | {"players": players, "figures_whole": False, "explained": []}


def _from_format_2(game: Any) -> Any:
    """Return a game of format 2 as format 3 has it. Its chart of the race starts from where the players are."""
    return game | {"short": False, "head_starts": [], "edition": 0, "rounds": [distances(_state(game))]}


_MIGRATIONS = (_from_format_1, _from_format_2)


def _saved(game: Any, may_be_over: bool) -> Saved:
    state, kinds = _state(game, may_be_over), tuple(player["computer"] for player in game["players"])
    if not {None, *KINDS} >= set(kinds):
        raise ValueError("it has an unknown kind of computer player")
    if any(len(places) != len(kinds) for places in game["rounds"]):
        raise ValueError("a round of the race does not have every player")
    return Saved(
        state,
        kinds,
        tuple(_figures(player["figures"]) for player in game["players"]),
        bool(game["figures_whole"]),
        frozenset(map(str, game["explained"])),
        HouseRules(bool(game["short"]), frozenset(_number(seat, 0, len(kinds) - 1) for seat in game["head_starts"])),
        _number(game["edition"], 0, 1 << 32),
        tuple(tuple(_number(months, 0, FINISH) for months in places) for places in game["rounds"]),
    )


class NewerSaveError(ValueError):
    """A later release saved this game, in a format that this one does not know."""


def decode(content: bytes, may_be_over: bool = False) -> Saved:
    """Return the game in a save's bytes. Raises ValueError, with the cause."""
    try:
        document = json.loads(content)
        if type(document["format"]) is int and document["format"] > FORMAT:
            raise NewerSaveError(f"its format is {document['format']!r:.20}")
        if document["format"] not in range(1, FORMAT + 1):
            raise ValueError(f"its format is {document['format']!r:.20}, which this release does not know")
        if document["checksum"] != _checksum(document["game"]):
            raise ValueError(Text("its checksum fails"))
        game = document["game"]
        for migration in _MIGRATIONS[document["format"] - 1 :]:
            game = migration(game)
        return _saved(game, may_be_over)
    except (KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(Text("a part of it is missing")) from error


def _content(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(_LARGEST)


class Kept(NamedTuple):
    """An unfinished game, and the file that holds it."""

    saved: Saved
    path: Path
    content: bytes
    time: float
    """When it was last played, in seconds since 1970."""

    @property
    def who(self) -> str:
        """Its players and the years that they have reached, to know it by."""
        return ", ".join(f"{player.name} {player.year}" for player in self.saved.state.players)


class SaveFile:
    """Where the game in hand is kept, beside the other unfinished ones. With no path, nothing is read or kept.

    A file is replaced or removed only while it holds the very bytes that this object last read or wrote. Otherwise
    another game that is open has written it, or it cannot be read, and this game moves to save-2.json or the next.
    """

    def __init__(self, path: Path | None = None, is_shared: bool = False) -> None:
        """`is_shared` says that others write in the folder unseen, so that a new game takes a number at random."""
        self.path = self._first = path
        self._is_shared = is_shared
        self.is_unkept = False
        """The front end sets this while the folder's files fail to reach the place where they last."""
        self.finished: Saved | None = None
        """The game that has just been won, for as long as its ending is shown."""
        self.wins = Wins(path and path.parent / "wins")
        """The record of wins, which is kept beside the saves."""
        self.problems: list[str] = []
        """What the last `load` or `unfinished` could not read, and what became of it."""
        self.notice = ""
        """The name of the short text that tells of those problems on the screen, if there are any."""
        self._known: bytes | None = None
        self._unfinished: Saved | None = None

    def _is_ours(self) -> bool:
        try:
            return self.path is not None and _content(self.path) == self._known
        except OSError:
            return False

    def _paths(self) -> list[Path]:
        """Return the saves that are there: this game's own first, and then the newest."""
        if self._first is None:
            return []
        ages = {}
        for path in (self._first, *self._first.parent.glob(f"{self._first.stem}-[0-9]*.json")):
            with suppress(OSError):
                if "damaged" not in path.stem:
                    ages[path] = not (path == self.path and self._is_ours()), -path.lstat().st_mtime_ns
        return sorted(ages, key=ages.__getitem__)

    @property
    def has_game(self) -> bool:
        """Whether an unfinished game is in hand."""
        return self._unfinished is not None

    def exists(self) -> bool:
        return bool(self._paths())

    def unfinished(self) -> Iterator[Kept]:
        """Yield the games that can be read, the latest first. A damaged one is renamed, never deleted."""
        self.problems, self.notice = [], ""
        for path in self._paths():
            try:
                kept = Kept(decode(content := _content(path)), path, content, path.stat().st_mtime)
            except OSError as error:
                if os.path.lexists(path):
                    self.notice = "desktop.save_damaged"
                    self.problems.append(f"{path}: cannot read the saved game: {error.strerror}; it is left as it is")
            except NewerSaveError as error:
                self.notice = "desktop.save_newer"
                self.problems.append(
                    f"{path}: a newer Milenio saved this game ({error}); it is left as it is, so upgrade to continue it"
                )
            except ValueError as error:
                self.notice = "desktop.save_damaged"
                outcome = f"it is set aside as {name}" if (name := set_aside(path)) else "it is left as it is"
                self.problems.append(f"{path}: the saved game is damaged ({error}); {outcome}")
            else:
                yield kept

    def take(self, kept: Kept) -> Saved:
        """Return that game, which is now the one in hand."""
        self.put_away()
        self.path, self._known = kept.path, kept.content
        return kept.saved

    def load(self) -> Saved | None:
        """Return the latest game, which is now the one in hand, or None if there is none."""
        return next(map(self.take, self.unfinished()), None)

    def put_away(self) -> None:
        """Leave the game in hand in its file, so that the next one to be stored gets another."""
        with suppress(StorageError):  # The player was told when it could not be saved.
            self.confirm()
        self._known = self._unfinished = self.finished = None

    def holds(self, kept: Kept) -> bool:
        """Return whether that is the game in hand."""
        return (kept.path, kept.content) == (self.path, self._known)

    def delete(self, kept: Kept) -> None:
        """Remove a game for good, unless it has been played since it was listed. Raises `StorageError`."""
        try:
            if _content(kept.path) == kept.content:
                kept.path.unlink()
        except FileNotFoundError:
            pass
        except OSError as error:
            raise StorageError(f"{kept.path}: cannot delete the saved game: {error.strerror}") from error
        if self.holds(kept):
            self._known = self._unfinished = None

    def store(self, saved: Saved) -> None:
        """A finished game leaves no save. Raises `StorageError`."""
        if self.path is None or self._first is None:
            return
        self._unfinished, ours = None if saved.state.phase is Phase.OVER else saved, self._is_ours()
        self.finished = None if self._unfinished else saved
        if self._unfinished is None:
            if ours:
                with suppress(OSError):
                    self.path.unlink()
            return
        content = encode(saved)
        if not ours:
            lowest = int.from_bytes(os.urandom(5)) if self._is_shared else 2
            others = (self._first.with_stem(f"{self._first.stem}-{number}") for number in count(lowest))
            paths = others if self._is_shared else chain([self._first], others)
            self.path = next(path for path in paths if not os.path.lexists(path))
        elif content == self._known:
            return
        make_folder(self.path.parent)
        write_bytes(self.path, content, overwrite=ours)
        self._known = content

    def confirm(self) -> None:
        """On leaving: store the game again if another has taken its file meanwhile. Raises `StorageError`."""
        if self._unfinished:
            self.store(self._unfinished)
