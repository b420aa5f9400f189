"""All that the page's script can ask. page/replies.ts has the same list, with the types of the answers."""

import io
import json
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import loaders
from loaders import Image, LoaderError, LossRefusedError
from loaders.host import printable
from milenio.assets.sources import packaged
from milenio.errors import MilenioError
from milenio.frontends.web.game import Page
from milenio.frontends.web.home import Changes, Home
from milenio.frontends.web.pictures import Reply
from milenio.release import RELEASES

if TYPE_CHECKING:
    from milenio.runs import Run

_PART_BYTES = 1 << 20
"""A file goes to the script in parts of this size, so that hours of audio are never in Python's memory."""


class _Parts(io.RawIOBase):
    def __init__(self, emit: Callable[[bytes], None]) -> None:
        self._emit = emit

    def writable(self) -> bool:
        return True

    def write(self, part: Any) -> int:
        self._emit(bytes(part))
        return len(part)


class Calls:
    """One worker's state. Files that a person has chosen are in the current folder."""

    def __init__(self, folder: str, progress: Callable[[float, float], None], emit: Callable[[bytes], None]) -> None:
        """`folder` is for the game's files, and `emit` takes the parts of a file that is made."""
        self._folder, self._progress, self._emit = Path(folder), progress, emit
        self._page: Page
        self._images: dict[str, Image] = {}
        """What the game, the deck and the look inside each have open."""
        self._runs: list[Run] = []
        self._told: list[str] = []

    def answer(self, name: str, arguments: str) -> Reply:
        """Return the value of a call whose arguments are a JSON object, with what it told; or else one message."""
        self._told = []
        try:
            return {"value": getattr(self, name)(**json.loads(arguments)), "told": self._told}
        except (LoaderError, MilenioError) as error:
            is_packed = isinstance(error.__cause__, ImportError)
            kind = "loss" if isinstance(error, LossRefusedError) else "packed audio" if is_packed else "input"
            return {"error": printable(str(error)), "kind": kind}
        except MemoryError:
            return {"error": "the browser ran out of memory; the milenio command takes larger files", "kind": "input"}
        except Exception as error:  # A fault of ours on one file must not cost the page.
            traceback.print_exc(file=sys.stderr)
            return {"error": printable(f"it failed unexpectedly: {error!r}"), "kind": "ours"}

    def prepare(self, language: str) -> None:
        packaged(language)

    # The game.

    def start(self, files: Changes, language: str, machine: str | None, seed: int | None, resume: bool) -> None:
        self._page = Page(Home(self._folder / "milenio", files), language, machine, seed, resume)

    def frame(self, events: list[dict[str, Any]], ticks: int | None = None) -> Reply:
        return self._page.frame(events, ticks)

    def load(self) -> None:
        self._page.load(self._images.pop("game"))

    def export_home(self, files: Changes) -> None:
        self._emit(Home(self._folder / "export", files).exported())

    def import_home(self, files: Changes, path: str) -> Changes:
        home = Home(self._folder / "import", files)
        self._told += home.bring_in(path)
        return home.changes()

    # Tapes and disks.

    def members(self, path: str) -> list[str]:
        """Return the paths of a ZIP's images, or else just this path."""
        return [found.path for found in loaders.walk([path]) if found.is_likely] or [path]

    def read(self, use: str, path: str, machine: str | None = None) -> None:
        self._images[use] = loaders.read(path, machine=machine, progress=self._progress)

    def read_release(self, use: str, name: str, language: str) -> None:
        from milenio.release.build import release_image

        if name not in RELEASES:
            raise MilenioError(f"there is no release {name}; they are {', '.join(RELEASES)}")
        self._images[use] = release_image(name, language)

    def hand_to_deck(self) -> None:
        self._images["deck"] = self._images["inside"]

    def thread(self, baud: int | None, is48k: bool, allow_loss: bool) -> Reply:
        from milenio.frontends.web.deck import threaded

        self._runs, reply = threaded(self._images["deck"], baud, is48k, allow_loss, self._told.append)
        return reply

    def _write(self, image: Image, format: str, **how: Any) -> None:
        with io.BufferedWriter(_Parts(self._emit), _PART_BYTES) as stream:
            loaders.write(image, stream, format=format, progress=self._progress, tell=self._told.append, **how)

    def sound(self, run: int, rate: int, invert: bool) -> None:
        """Make a WAV of one run. A square wave needs no more than 8 bits."""
        audio = loaders.Audio(rate=rate, bits=8, invert=invert)
        self._write(
            self._runs[run].tape, "wav", audio=audio, allow_loss=True
        )  # As `milenio cassette play`, it passes over such blocks.

    def describe(self) -> Reply:
        from milenio.frontends.web.inside import described

        return described(self._images["inside"])

    def view(self, index: int) -> Reply:
        from milenio.frontends.web.inside import viewed

        return viewed(self._images["inside"], index)

    def extract(self, index: int) -> None:
        self._emit(loaders.file_bytes(self._images["inside"].files[index]))

    def convert(self, format: str, allow_loss: bool) -> None:
        self._write(self._images["inside"], format, allow_loss=allow_loss)
