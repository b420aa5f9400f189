"""The record of wins: a folder with one small file for each finished game.

No file is ever replaced, so games that end at the same moment cannot lose each other's result.
"""

import json
from collections import Counter
from datetime import date
from os import urandom
from pathlib import Path
from typing import NamedTuple

from loaders.host import make_folder, write_bytes
from milenio.rules.engine import is_name
from milenio.storage import set_aside

FORMAT = 1
_LARGEST = 1 << 12
"""Bytes that are read of a result. A real one is under 200."""


class Tally(NamedTuple):
    name: str
    wins: int
    games: int


def ranked(content: bytes) -> list[str] | None:
    """Return the names in a result, the winner first; None if a later release wrote it.

    Raises ValueError, with the cause.
    """
    try:
        document = json.loads(content)
        if document["format"] > FORMAT:
            return None
        names = document["ranking"]
        if not (isinstance(names, list) and names and all(isinstance(name, str) and is_name(name) for name in names)):
            raise ValueError("its ranking is not a list of names")
    except (KeyError, TypeError, RecursionError) as error:
        raise ValueError("a part of it is missing") from error
    return names


class Wins:
    """With no folder, results last as long as this object."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._unwritten: list[list[str]] = []
        self.problems: list[str] = []
        """What the last `tallies` could not read, and what became of it."""

    def add(self, ranking: list[str]) -> None:
        """Keep a game's result: its players' names, the winner first. Raises `StorageError`."""
        self._unwritten.append(ranking)
        if self._folder:
            today = date.today().isoformat()
            content = json.dumps({"format": FORMAT, "date": today, "ranking": ranking}).encode() + b"\n"
            make_folder(self._folder)
            write_bytes(self._folder / f"{today}-{urandom(6).hex()}.json", content, overwrite=False)
            self._unwritten.pop()

    def _results(self) -> list[list[str]]:
        results, self.problems = list(self._unwritten), []
        for path in sorted(self._folder.glob("*.json")) if self._folder else ():
            if "damaged" in path.stem:
                continue
            try:
                with path.open("rb") as stream:
                    names = ranked(stream.read(_LARGEST))
            except OSError as error:
                self.problems.append(f"{path}: cannot read the result: {error.strerror}; it is left as it is")
            except ValueError as error:
                outcome = f"it is set aside as {name}" if (name := set_aside(path)) else "it is left as it is"
                self.problems.append(f"{path}: the result is damaged ({error}); {outcome}")
            else:
                if names:
                    results.append(names)
                else:
                    self.problems.append(f"{path}: a later release wrote this result; it is not counted")
        return results

    def tallies(self) -> list[Tally]:
        """Everyone who has finished a game: most wins first, and then fewest games."""
        results = self._results()
        wins, games = Counter(names[0] for names in results), Counter(name for names in results for name in names)
        tallies = (Tally(name, wins[name], played) for name, played in games.items())
        return sorted(tallies, key=lambda tally: (-tally.wins, tally.games, tally.name))
