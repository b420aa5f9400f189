"""From switching on to the game: commands until one loads a whole, sound Milenio."""

from functools import cached_property

from loaders import Disk, File, FileType, Image, Machine, Tape
from milenio.assets import languages
from milenio.assets.model import Assets
from milenio.assets.sources import packaged
from milenio.boot.deck import Deck
from milenio.boot.drive import Drive
from milenio.boot.prompts.basic import FLASH_TICKS, Break, Failure, Refusal, Request, TapeEnd
from milenio.boot.prompts.table import basic_of
from milenio.keys import Key
from milenio.machines.table import new_computer
from milenio.release import layout
from milenio.stage import Script, Stage


def _anything(_: File) -> bool:
    return True


class Power:
    """A machine, with an image in its deck or its drive."""

    def __init__(self, stage: Stage, image: Image, machine: Machine) -> None:
        self.stage, self.image, kind = stage, image, basic_of(machine)
        self.drive = Drive(image) if isinstance(image, Disk) else None
        self.deck = Deck(image if isinstance(image, Tape) else None, kind.has_remote)
        stage.switch_on(computer := new_computer(machine))
        stage.device = self.drive or self.deck
        self.basic = kind(stage, computer, self.deck, self.drive)
        self._error = kind.disk_error if self.drive else kind.read_error
        self.ours = layout.is_ours(image.files)

    @cached_property
    def command(self) -> str:
        files = [file for file in self.image.files if file.type is not FileType.BLOCK]
        return self.basic.usual_command(next(filter(layout.is_loader, files), files[0] if files else None))

    def do_it_all(self) -> None:
        """Rewind, type the command and press PLAY, ahead of any other keys that are to be typed."""
        self.deck.seek(0)
        keys = [*self.command, Key.ENTER, *([] if self.drive else self.basic.starting_keys)]
        self.stage.typeahead.extendleft(reversed(keys))

    def _next_file(self, loaded: list[File]) -> Script[File]:
        if not self.drive:
            return (yield from self.basic.find_on_tape(_anything))
        file = next((file for file in self.image.files if all(file is not other for other in loaded)), None)
        if file is None:
            raise TapeEnd
        yield from self.basic.read_disk(file)
        return file

    def _our_loader(self, loaded: list[File]) -> Script[Assets]:
        """What the Z80 loader does: the picture, then the game, then the checks."""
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
        """Someone else's program is never run. The machine reads on, and shows whatever looks like a picture."""
        basic = self.basic
        while True:
            basic.quiet |= basic.show(loaded[-1])
            loaded.append((yield from self._next_file(loaded)))

    def _load(self, request: Request) -> Script[Assets | None]:
        basic = self.basic
        basic.fussy, basic.quiet = self.ours, False
        basic.start_listening()
        try:
            if request.file:
                yield from basic.read_disk(request.file)
                if request.file.ok is False and self.ours:
                    raise Failure(basic.disk_error)
            loaded = [request.file or (yield from basic.find_on_tape(request.wants))]
            if not self.ours:
                yield from self._browse(loaded)
            return (yield from self._our_loader(loaded)) if request.runs else None
        except layout.Damaged as error:
            self.stage.failure = str(error)
            raise Failure(self._error) from error
        finally:
            basic.stop_listening()

    def _stand(self, hint: str) -> Script[None]:
        """Nothing more can happen until the machine is restarted."""
        self.stage.advise(hint)
        self.stage.hurry = False
        try:
            while True:
                yield from self.basic.wait(FLASH_TICKS, for_key=True)
                self.basic.rest()
        except Break:
            self.basic.switch_on()

    def _command(self) -> Script[Assets | None]:
        basic, stage = self.basic, self.stage
        line = yield from basic.read_line()
        if line is None:
            self.do_it_all()
            return None
        try:
            request = yield from basic.interpret(line)
            if request and (assets := (yield from self._load(request))):
                return assets
        except TapeEnd:
            if self.ours:
                raise Failure(self._error) from None
            yield from self._stand("foreign")
        except layout.TooNew as error:
            stage.failure = str(error)
            yield from self._stand("newer")
        else:
            basic.report("")
        stage.hurry = False
        stage.advise("type", command=self.command)
        return None

    def run(self, auto: bool = False) -> Script[Assets]:
        """Returns the assets that were loaded, over those of the package."""
        basic, stage = self.basic, self.stage
        basic.switch_on()
        stage.advise("type", command=self.command)
        if auto:
            self.do_it_all()
        while True:
            try:
                if assets := (yield from self._command()):
                    break
            except (Refusal, Break) as error:
                failed = isinstance(error, Failure)
                if failed:
                    stage.failure = f"{error}" + (
                        f" ({stage.failure})" if isinstance(error.__cause__, layout.Damaged) else ""
                    )
                basic.report(str(error) or basic.break_message)
                stage.hurry = False
                stage.advise(("disk_failed" if self.drive else "failed") if failed else "type", command=self.command)
        stage.hurry, stage.device, stage.failure = False, None, None
        return assets.over(packaged(assets.language) if assets.language in languages() else stage.assets)
