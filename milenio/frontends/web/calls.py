"""All that the page's script can ask. page/replies.ts is generated from this list and its types."""

import io
import json
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import loaders
from loaders import (
    FormatError,
    Image,
    LoaderError,
    LossError,
    Message,
    MessageKind,
    OptionError,
    Place,
    StorageError,
    Text,
)
from milenio.assets.sources import packaged
from milenio.frontends.web.game import Page
from milenio.frontends.web.home import Home
from milenio.frontends.web.pictures import screen_of
from milenio.frontends.web.replies import (
    Bookmark,
    Description,
    Download,
    Frame,
    Happening,
    Listing,
    Reel,
    Refusal,
    Remedy,
    Screen,
    Stored,
    Success,
    Use,
)

_PART_BYTES = 1 << 20
"""A file goes to the script in parts of this size, so that hours of audio are never in Python's memory."""
_MOST_TRIED = 32
"""This many oddly named files are read, so that a folder of photographs is answered at once."""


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


def _refusal(error: Exception) -> Refusal:
    """Return what the page is to say of an error. Those that have only a system's words for it get ours."""
    if isinstance(error, LoaderError) and not isinstance(error, StorageError | OptionError):
        is_packed = isinstance(error.__cause__, ImportError)
        chosen = (each for each in error.remedies if each.value is not ... and each.argument != "package")
        return Refusal(
            error=error.text,
            kind="loss" if isinstance(error, LossError) else "packed audio" if is_packed else "input",
            remedies=[Remedy(argument=argument, value=value) for argument, value in chosen],
        )
    if isinstance(error, MemoryError):
        cause = Text("The browser ran out of memory. The milenio command takes larger files.")
        return Refusal(error=cause, kind="input", remedies=[])
    if isinstance(error, StorageError | OSError):
        cause = Text("The browser could not read that file. It may have been moved or changed; choose it again.")
        return Refusal(error=cause, kind="input", remedies=[])
    traceback.print_exception(error, file=sys.stderr)
    cause = Text("Milenio has a fault of its own, and could not do that. Your file is as it was.")
    return Refusal(error=cause, kind="ours", remedies=[])


class Calls:
    """One worker's state. Files that a person has chosen are in the current folder."""

    def __init__(self, folder: str, progress: Callable[[float, float], None], emit: Callable[[bytes], None]) -> None:
        """`folder` is for the game's files, and `emit` takes the parts of a file that is made."""
        self._folder, self._progress, self._emit = Path(folder), progress, emit
        self._page: Page
        self._images: dict[Use, Image] = {}
        """What the game, the deck and the look inside each have open."""
        self._runs: list[loaders.Run] = []
        self._told: list[str] = []

    def answer(self, name: str, arguments: str, language: str = "en") -> Success | Refusal:
        """Return the value of a call whose arguments are a JSON object, with what it told; or else one message."""
        self._told = []
        reply: Success | Refusal
        try:
            reply = Success(value=getattr(self, name)(**json.loads(arguments)), told=self._told)
        except Exception as error:  # A fault of ours on one file must not cost the page.
            reply = _refusal(error)
        return reply if name == "frame" and "value" in reply else cast(Success | Refusal, _in_language(reply, language))

    def _tell(self, message: Message) -> None:
        self._told.append(Text("loss allowed: {loss}", loss=message) if message.kind is MessageKind.LOSS else message)

    def prepare(self, language: str) -> None:
        packaged(language)

    # The game.

    def start(self, files: Stored, language: str, bookmark: Bookmark, seed: int | None, is_touch: bool) -> None:
        self._page = Page(Home(self._folder / "milenio", files), language, bookmark, seed, is_touch)

    def frame(self, events: list[Happening], ticks: int | None = None) -> Frame:
        return self._page.frame(events, ticks)

    def load(self) -> None:
        self._page.load(self._images.pop("game"))

    def export_home(self, files: Stored) -> Download:
        self._emit(Home(self._folder / "export", files).exported())

    def import_home(self, files: Stored, path: str) -> Stored:
        (home := Home(self._folder / "import", files)).bring_in(path)
        return home.changes()

    # Tapes and disks.

    def members(self, paths: list[str]) -> list[str]:
        """Return the paths of the images among some files, folders and ZIPs. Raises `FormatError` if there is none."""
        found = list(loaders.walk(paths))
        likely = [each.path for each in found if each.is_likely]
        # An image may have any name, so where none is named like one, a few are read to see.
        if images := likely or [each.path for each in found[:_MOST_TRIED] if each.read()]:
            return images
        raise FormatError(Text("there is no tape, disk or recording in it"), place=Place(", ".join(paths)))

    def read(self, use: Use, path: str, is_decoded: bool = False) -> None:
        """Open an image for a use. With `is_decoded` the script has made a WAV of the file, under its own name."""
        self._images[use] = image = loaders.read(path, progress=self._progress, or_file=use == "inside")
        if is_decoded:
            image.format = Path(path).suffix[1:].lower() or image.format

    def read_release(self, use: Use, name: str, language: str) -> None:
        from milenio.release.build import release_image

        self._images[use] = release_image(name, language)

    def hand_to_deck(self) -> None:
        self._images["deck"] = self._images["inside"]

    def thread(self, baud: int | None, is48k: bool, allow_loss: bool = False, files: list[str] | None = None) -> Reel:
        from milenio.frontends.web.deck import threaded

        self._runs, reply = threaded(
            self._images["deck"], baud, is48k, allow_loss=allow_loss, files=files, tell=self._tell
        )
        return reply

    def _write(self, image: Image, format: str, **how: Any) -> None:
        with io.BufferedWriter(_Parts(self._emit), _PART_BYTES) as stream:
            loaders.write(image, stream, format=format, progress=self._progress, tell=self._tell, **how)

    def sound(self, run: int, rate: int, invert: bool, stereo: bool = False) -> Download:
        """Make a WAV of one run. A square wave needs no more than 8 bits."""
        audio = loaders.Audio(rate=rate, bits=8, invert=invert, stereo=stereo)
        # As `milenio cassette play` does, it passes over a block that cannot be played.
        self._write(self._runs[run].tape, "wav", audio=audio, allow_loss=True)

    def describe(self) -> Description:
        from milenio.frontends.web.inside import described

        return described(self._images["inside"])

    def listing(self, index: int) -> Listing:
        from milenio.frontends.web.inside import listed

        return listed(self._images["inside"].files[index])

    def screen(self, index: int | None, mode: int | None = None, inks: list[int] | None = None) -> Screen | None:
        """Return the screen in the file with this index, or for None the image's own."""
        image = self._images["inside"]
        return screen_of(image, None if index is None else [image.files[index]], mode, inks)

    def extract(self, index: int) -> Download:
        self._emit(loaders.file_bytes(self._images["inside"].files[index]))

    def convert(
        self, format: str, allow_loss: bool = False, files: list[str] | None = None, layout: str | None = None
    ) -> Download:
        self._write(self._images["inside"], format, allow_loss=allow_loss, files=files, layout=layout)
