"""All that the page's script can ask. page/replies.ts has the same list, with the types of the answers."""

import io
import json
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import loaders
from loaders import FormatError, Image, LoaderError, LossError, Message, MessageKind, Text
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


def _in_language(value: Any, language: str) -> Any:
    """Return a reply with each of the library's sentences and labels in it translated."""
    if isinstance(value, dict):
        return {key: _in_language(each, language) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(_in_language(each, language) for each in value)
    return loaders.translated(value, language) if isinstance(value, Text) else value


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

    def answer(self, name: str, arguments: str, language: str = "en") -> Reply:
        """Return the value of a call whose arguments are a JSON object, with what it told; or else one message."""
        self._told = []
        try:
            reply: Reply = {"value": getattr(self, name)(**json.loads(arguments)), "told": self._told}
        except LoaderError as error:
            is_packed = isinstance(error.__cause__, ImportError)
            kind = "loss" if isinstance(error, LossError) else "packed audio" if is_packed else "input"
            reply = {
                "error": error.text,
                "kind": kind,
                "remedies": [each._asdict() for each in error.remedies if each.value is not ...],
            }
        except MilenioError as error:
            reply = {"error": error.args[0], "kind": "input", "remedies": []}
        except MemoryError:
            cause = Text("the browser ran out of memory; the milenio command takes larger files")
            reply = {"error": cause, "kind": "input", "remedies": []}
        except Exception:  # A fault of ours on one file must not cost the page.
            traceback.print_exc(file=sys.stderr)
            cause = Text("Milenio has a fault of its own, and could not do that. Your file is as it was.")
            reply = {"error": cause, "kind": "ours", "remedies": []}
        return reply if name == "frame" and "value" in reply else _in_language(reply, language)

    def _tell(self, message: Message) -> None:
        self._told.append(Text("loss allowed: {loss}", loss=message) if message.kind is MessageKind.LOSS else message)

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
        self._images[use] = loaders.read(path, machine=machine, progress=self._progress, or_file=use == "inside")

    def read_release(self, use: str, name: str, language: str) -> None:
        from milenio.release.build import release_image

        if name not in RELEASES:
            raise FormatError(
                Text("there is no release {name}; they are {names}", name=name, names=", ".join(RELEASES))
            )
        self._images[use] = release_image(name, language)

    def hand_to_deck(self) -> None:
        self._images["deck"] = self._images["inside"]

    def thread(self, baud: int | None, is48k: bool, allow_loss: bool = False, files: list[str] | None = None) -> Reply:
        from milenio.frontends.web.deck import threaded

        self._runs, reply = threaded(
            self._images["deck"], baud, is48k, allow_loss=allow_loss, files=files, tell=self._tell
        )
        return reply

    def _write(self, image: Image, format: str, **how: Any) -> None:
        with io.BufferedWriter(_Parts(self._emit), _PART_BYTES) as stream:
            loaders.write(image, stream, format=format, progress=self._progress, tell=self._tell, **how)

    def sound(self, run: int, rate: int, invert: bool) -> None:
        """Make a WAV of one run. A square wave needs no more than 8 bits."""
        audio = loaders.Audio(rate=rate, bits=8, invert=invert)
        # As `milenio cassette play` does, it passes over a block that cannot be played.
        self._write(self._runs[run].tape, "wav", audio=audio, allow_loss=True)

    def describe(self) -> Reply:
        from milenio.frontends.web.inside import described

        return described(self._images["inside"])

    def view(self, index: int) -> Reply:
        from milenio.frontends.web.inside import viewed

        return viewed(self._images["inside"], index)

    def extract(self, index: int) -> None:
        self._emit(loaders.file_bytes(self._images["inside"].files[index]))

    def convert(self, format: str, **remedies: Any) -> None:
        self._write(self._images["inside"], format, **remedies)
