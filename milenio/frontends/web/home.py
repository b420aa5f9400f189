"""The game's folder, as the browser keeps it: the desktop's own files, which go to and from its storage as text."""

import io
import json
import os
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from time import mktime

from loaders import FormatError, LimitError, Place, Text
from milenio.frontends.web.replies import Kept, Stored
from milenio.storage import saves
from milenio.storage.wins import ranked

_LARGEST_IMPORT = 1 << 21
"""An import has at most this many bytes, packed or not. A browser keeps 5 MB, and a hundred games take 2."""
_RESULT = re.compile(r"\d{4}-\d\d-\d\d-\w{1,32}\.json", re.ASCII)


class Home:
    def __init__(self, folder: Path, files: Mapping[str, Kept | None]) -> None:
        """Make the folder hold these files and no others."""
        self.folder, self._known = folder, dict[str, str]()
        shutil.rmtree(folder, ignore_errors=True)
        (folder / "wins").mkdir(parents=True)
        self.take(files)

    def take(self, files: Mapping[str, Kept | None]) -> None:
        """Put in the folder what the browser has, or what another tab has just changed."""
        for name, stored in files.items():
            if stored:
                (self.folder / name).write_bytes(stored["text"].encode("latin-1"))
                os.utime(self.folder / name, (stored["time"], stored["time"]))
                self._known[name] = stored["text"]
            elif self._known.pop(name, None) is not None:
                (self.folder / name).unlink(missing_ok=True)

    def changes(self) -> Stored:
        """Return what the game has written or removed since the last call."""
        results = [f"wins/{name}" for name in os.listdir(self.folder / "wins")]  # noqa: PTH208  (It runs every frame.)
        others = [path.name for path in self.folder.glob("*.json")]
        changes: Stored = dict.fromkeys(self._known.keys() - {*results, *others})
        for name in changes:
            del self._known[name]
        for name in (*others, *set(results) - self._known.keys()):  # A result is never replaced.
            path = self.folder / name
            if (text := path.read_bytes().decode("latin-1")) != self._known.get(name):
                self._known[name], changes[name] = text, Kept(text=text, time=path.stat().st_mtime)
        return changes

    def exported(self) -> bytes:
        """Return a ZIP of the folder, with the oldest file first."""
        with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for name in sorted(self._known, key=lambda name: ((self.folder / name).stat().st_mtime, name)):
                archive.write(self.folder / name, name)
        return packed.getvalue()

    def _add(self, name: str, content: bytes, time: float) -> None:
        """Add one file as what its content shows it to be. Raises ValueError, with the cause."""
        document = json.loads(content)
        if not isinstance(document, dict) or "format" not in document:
            raise ValueError("it has no format number")
        if "game" in document:
            saved, save_file = saves.decode(content), saves.SaveFile(self.folder / "save.json", is_shared=True)
            if all(kept.saved != saved for kept in save_file.unfinished()):
                save_file.store(saved)
                assert save_file.path
                os.utime(save_file.path, (time, time))
        elif "ranking" in document:
            ranked(content)
            own = name if _RESULT.fullmatch(name) else f"{zlib.crc32(content):08x}.json"
            if not (self.folder / "wins" / own).exists():
                (self.folder / "wins" / own).write_bytes(content)
        elif name.startswith("settings"):
            (self.folder / "settings.json").write_bytes(content)
        else:
            raise ValueError("it holds none of them")

    def bring_in(self, path: str) -> None:
        """Add the games and results of a ZIP or a JSON file, with their dates, and take its settings.

        No game that is here is replaced. After an error the caller must drop the changes, so that it is all or none.
        """
        for place, content, time in _files_in(path):
            try:
                self._add(PurePosixPath(place).name, content, time)
            except saves.NewerSaveError as error:
                what = Text("a newer Milenio saved this game; reload the page to get that version")
                raise FormatError(what, place=Place(place)) from error
            except (ValueError, RecursionError) as error:
                what = Text("it is not a saved game, a result or the settings of Milenio")
                if isinstance(cause := next(iter(error.args), None), Text):
                    what = Text("the saved game is damaged: {cause}", cause=cause)
                advice = Text("{what}; choose a file that Milenio exported or saved", what=what)
                raise FormatError(advice, place=Place(place)) from error


def _files_in(path: str) -> Iterator[tuple[str, bytes, float]]:
    """Yield the place, the bytes and the time of the file or, if it is a ZIP, of each JSON file in it."""
    too_much = LimitError(
        Text("it has more than {size} MB of saved games, which is the limit", size=_LARGEST_IMPORT >> 20),
        place=Place(path),
    )
    if Path(path).stat().st_size > _LARGEST_IMPORT:
        raise too_much
    if not zipfile.is_zipfile(path):
        yield path, Path(path).read_bytes(), Path(path).stat().st_mtime
        return
    try:
        with zipfile.ZipFile(path) as archive:
            names = (each for each in archive.infolist() if not re.search(r"-damaged-|(^|/)\._", each.filename))
            members = [each for each in names if each.filename.endswith(".json")]
            if sum(member.file_size for member in members) > _LARGEST_IMPORT:
                raise too_much
            if not members:
                raise FormatError(
                    Text("the ZIP holds no saved game or settings; choose one that Milenio exported"), place=Place(path)
                )
            for number, member in enumerate(members):
                # A ZIP keeps times to two seconds, so within those the order of its files tells.
                time = mktime((*member.date_time, 0, 0, -1)) + number / 1000
                with archive.open(member) as stream:
                    yield f"{path}/{member.filename}", stream.read(member.file_size), time
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise FormatError(Text("the ZIP cannot be read; export it again"), place=Place(path)) from error
