"""From switching on to the game: commands until one loads a whole, sound Milenio."""

from collections import deque
from functools import cached_property

from loaders import File, FileType, Image, find_picture
from milenio.assets import languages
from milenio.assets.model import Assets
from milenio.assets.sources import packaged
from milenio.boot.deck import Deck
from milenio.boot.drive import Drive
from milenio.boot.prompts.basic import FLASH_TICKS, Basic, BasicError, Break, ReadError, Request, TapeEnd
from milenio.keys import Key
from milenio.release import layout
from milenio.script import Script


def _anything(_: File) -> bool:
    return True


class BootSequence:
    """A machine, with an image in its deck or its drive."""

    def __init__(self, basic: Basic, image: Image, typeahead: deque[str], fallback: Assets) -> None:
        """`fallback` gives what a release lacks, if the package does not have that release's language."""
        self.basic, self.image, self.typeahead, self._fallback = basic, image, typeahead, fallback
        self.deck, self.drive, self.hint, self.fast_load = basic.deck, basic.drive, basic.hint, basic.fast_load
        self.device: Deck | Drive | None = self.drive or self.deck
        """None once the game has loaded."""
        self.failure: str | None = None
        """Why the last load failed."""
        self._error = basic.disk_error if self.drive else basic.read_error
        self.ours = layout.is_ours(image.files)
        self._picture = None if self.ours or self.drive else find_picture(image)
        """This is found before the tape starts, since that may take seconds."""

    @cached_property
    def command(self) -> str:
        files = [file for file in self.image.files if file.type is not FileType.BLOCK]
        return self.basic.usual_command(next(filter(layout.is_loader, files), files[0] if files else None))

    def autotype(self) -> None:
        """Rewind, type the command and press PLAY, ahead of any other keys that are to be typed."""
        self.deck.seek(0)
        keys = [*self.command, Key.ENTER, *([] if self.drive else self.basic.starting_keys)]
        self.typeahead.extendleft(reversed(keys))

    def _next_file(self, loaded: list[File]) -> Script[File]:
        if not self.drive:
            return (yield from self.basic.find_on_tape(_anything))
        file = next((file for file in self.image.files if all(file is not other for other in loaded)), None)
        if file is None:
            raise TapeEnd
        yield from self.basic.read_disk(file)
        return file

    def _our_loader(self, loaded: list[File]) -> Script[Assets]:
        """The game's assets, after doing what the Z80 loader does: the picture, the game, and then the checks."""
        basic = self.basic
        basic.begin_loader(loaded[0])
        while not any(map(layout.is_game, loaded)):
            loaded.append(file := (yield from self._next_file(loaded)))
            if file.ok is False:
                raise layout.Damaged(f"{file.name} cannot be read whole")
            if not layout.is_game(file):
                basic.quiet |= basic.show(layout.unpacked(file))
        return layout.assets_in(loaded)

    def _browse(self, loaded: list[File]) -> Script[None]:
        """Read on through someone else's program, which is not started, and show its pictures."""
        basic = self.basic
        while True:
            if found := find_picture(self.image, loaded[-1:]):
                basic.quiet |= basic.show(found.file)
            loaded.append((yield from self._next_file(loaded)))

    def _load(self, request: Request) -> Script[Assets | None]:
        basic = self.basic
        basic.strict, basic.quiet, basic.coming = self.ours, False, self._picture
        basic.start_listening()
        try:
            if request.file:
                yield from basic.read_disk(request.file)
                if request.file.ok is False and self.ours:
                    raise ReadError(basic.disk_error)
            loaded = [request.file or (yield from basic.find_on_tape(request.wants))]
            if not self.ours:
                yield from self._browse(loaded)
            return (yield from self._our_loader(loaded)) if request.runs else None
        except layout.Damaged as error:
            self.failure = str(error)
            raise ReadError(self._error) from error
        finally:
            basic.stop_listening()

    def _halt(self, hint: str) -> Script[None]:
        """Show a hint, and wait for the restart key."""
        self.hint.show(hint)
        self.fast_load.on = False
        try:
            while True:
                yield from self.basic.wait(FLASH_TICKS, for_key=True)
                self.basic.on_idle()
        except Break:
            self.basic.switch_on()

    def _command(self) -> Script[Assets | None]:
        basic = self.basic
        line = yield from basic.read_line()
        if line is None:
            self.autotype()
            return None
        try:
            request = yield from basic.interpret(line)
            if request and (assets := (yield from self._load(request))):
                return assets
        except TapeEnd:
            if self.ours:
                raise ReadError(self._error) from None
            yield from self._halt("foreign")
        except layout.TooNew as error:
            self.failure = str(error)
            yield from self._halt("newer")
        else:
            basic.report("")
        self.fast_load.on = False
        self.hint.show("type", command=self.command)
        return None

    def run(self, auto: bool = False) -> Script[Assets]:
        """Returns the assets that were loaded, over those of the package."""
        basic = self.basic
        basic.switch_on()
        self.hint.show("type", command=self.command)
        if auto:
            self.autotype()
        while True:
            try:
                if assets := (yield from self._command()):
                    break
            except (BasicError, Break) as error:
                failed = isinstance(error, ReadError)
                if failed:
                    self.failure = f"{error}" + (
                        f" ({self.failure})" if isinstance(error.__cause__, layout.Damaged) else ""
                    )
                basic.report(str(error) or basic.break_message)
                self.fast_load.on = False
                self.hint.show(("disk_failed" if self.drive else "failed") if failed else "type", command=self.command)
        self.fast_load.on, self.device, self.failure = False, None, None
        return assets.over(packaged(assets.language) if assets.language in languages() else self._fallback)
