"""What the three BASICs share: a line to type on, and the waiting for a tape or a disk.

The prompts and routines are ours. They follow what the real ones do, and never run anything that they load.
"""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import closing
from typing import ClassVar, NamedTuple

from loaders import File, FoundPicture, Record
from milenio.assets import sources
from milenio.assets.model import Tune
from milenio.boot.deck import Deck
from milenio.boot.drive import Drive
from milenio.boot.prompts.console import Console
from milenio.boot.prompts.statements import BasicError as BasicError
from milenio.boot.prompts.statements import Dialect, Program
from milenio.boot.tape_input import TapeInput
from milenio.keys import Key
from milenio.machines.computer import Computer
from milenio.machines.sound import RATE
from milenio.script import TICKS_A_SECOND, FastLoad, Hint, Script, Sounds, Wait
from milenio.storage.settings import Settings

FLASH_TICKS = 16
"""Half a flash of the cursor, as on the Spectrum."""
_FAST_TICKS = 400
"""Ticks of tape that a fast load takes in at once: 8 s, so that NumPy gets long arrays."""
_LONGEST_LINE = 200
"""Characters: far more than any command, and a limit on what a held key adds."""
_QUOTES = str.maketrans(dict.fromkeys("“”„«»″", '"') | {"\xa0": " "})


class Request(NamedTuple):
    """A command that loads a file."""

    wants: Callable[[File], bool]
    """Returns whether a file is the one asked for, from its header alone."""
    runs: bool
    file: File | None = None
    """The file, if it is on the disk. Otherwise the tape is searched."""


class ReadError(BasicError):
    """The tape or disk was misread."""


class Break(Exception):
    """The restart key."""


class TapeEnd(Exception):
    pass


class Basic(ABC):
    has_remote: ClassVar[bool]
    """Whether the machine switches the deck's motor."""
    motor_wait: ClassVar[float] = 0
    """Seconds for which the firmware hears nothing after it starts the motor."""
    least_pilot: ClassVar[int]
    """Pulses of a pilot that it must hear, or it lets the block go by."""
    click: ClassVar[Tune | None]
    read_error: ClassVar[str]
    disk_error: ClassVar[str]
    break_message: ClassVar[str]
    stop_message: ClassVar[str]
    """For the restart key in a program."""
    starting_keys: ClassVar[tuple[str, ...]] = (Key.PLAY,)
    """The keys that get a tape going, after the command."""
    dialect: ClassVar[Dialect]
    breaks_when_idle: ClassVar[bool] = False
    """Whether the restart key gets an answer while a line is being typed."""
    console: Console

    def __init__(
        self,
        computer: Computer,
        deck: Deck,
        drive: Drive | None,
        *,
        hint: Hint,
        sounds: Sounds,
        fast_load: FastLoad,
        settings: Settings,
    ) -> None:
        self.computer, self.deck, self.drive = computer, deck, drive
        self.hint, self.sounds, self.fast_load, self.settings = hint, sounds, fast_load, settings
        self.font = sources.font("prompt")
        self.tape_input = TapeInput(deck, computer.machine)
        self._motor_ticks = 0
        """Ticks left of the wait for the motor."""
        self._heard: deque[Record] = deque()
        self._last: Record | None = None
        self._ran_out = False
        self.strict = True
        """A misread stops the command. Otherwise the machine reads on, and takes what it can."""
        self.quiet = False
        """Nothing is printed, because a picture is up."""
        self.ticks = 0
        self.program = Program(self, self.dialect)
        self.coming: FoundPicture | None = None
        """The picture of someone else's tape, until the tape has got to it."""

    # What each machine says and does.

    @abstractmethod
    def switch_on(self) -> None:
        """Clear the screen and greet."""

    @abstractmethod
    def usual_command(self, first: File | None) -> str:
        """Return what a person would type, given the first file on the tape or disk."""

    @abstractmethod
    def interpret(self, line: str) -> Script[Request | None]:
        """Carry out a command, or return what it asks to load. Raises `BasicError`."""

    @abstractmethod
    def report(self, message: str) -> None:
        """Say how a command ended (with no message, well), and get ready for the next."""

    @abstractmethod
    def find_on_tape(self, wants: Callable[[File], bool]) -> Script[File]:
        """The next wanted file, read as the ROM would. Raises `ReadError` and `TapeEnd`."""

    @abstractmethod
    def show(self, file: File) -> bool:
        """Put a file on the screen if it looks like a picture, and return whether it did."""

    @abstractmethod
    def clear(self) -> None:
        """Do what CLS does."""

    @property
    @abstractmethod
    def colour_commands(self) -> Mapping[str, Callable[..., None]]:
        """By keyword. Each takes its numbers, and raises ValueError or TypeError for ones that it cannot use."""

    def begin_loader(self, loader: File) -> None:  # noqa: B027
        """Show what our loader shows before it reads the picture."""

    def on_disk_progress(self, file: File, done: int) -> None:  # noqa: B027
        """Called as a file comes off a disk, with how many of its bytes are in."""

    def on_signal(self) -> None:  # noqa: B027
        """Called for each tick of tape, for the screen to follow the signal."""

    def on_idle(self) -> None:  # noqa: B027
        """Called when the machine stops listening."""

    def edited(self, line: str, key: str) -> str:
        return line[:-1] if key == Key.RUBOUT else (line + key)[:_LONGEST_LINE]

    def show_line(self, line: str) -> None:
        self.console.rewrite(line, cursor=" ")

    def enter_line(self, line: str) -> None:
        self.console.print(line)

    # The waiting.

    def glyph(self, letter: str) -> bytes:
        return self.font.get(letter) or self.font["?"]

    def wait(self, ticks: int, for_key: bool = False) -> Script[str | None]:
        key = yield Wait(ticks, for_key)
        self.ticks += ticks if key is None else 0
        while self.fast_load.on and self.deck.button in (Key.REWIND, Key.FORWARD):
            self.deck.tick(_FAST_TICKS)
        if key == Key.RESTART:
            raise Break
        self.fast_load.on |= key == Key.FINISH
        return key

    def read_line(self) -> Script[str | None]:
        """The line that is typed, or None if the finish key is pressed instead."""
        line = ""
        while True:
            self.show_line(line)
            try:
                key = yield from self.wait(FLASH_TICKS, for_key=True)
            except Break:
                if self.breaks_when_idle:
                    raise
                self.enter_line(line)
                line, key = "", None
            if key == Key.FINISH:
                return None
            if key == Key.ENTER:
                self.enter_line(line)
                if not self.program.store(line):
                    return line
                line = ""
            if key and (len(key) == 1 or key == Key.RUBOUT):
                line = self.edited(line, key.translate(_QUOTES))
                self.sounds.extend([self.click] if self.click else [])

    def run_statements(self, line: str) -> Script[bool]:
        """Carry out a line of simple BASIC. Returns False, having done nothing, if it is some other command."""
        if not self.program.knows(line):
            return False
        self.hint.show("running")
        with closing(self.program.run(line)) as steps:
            try:
                for _ in steps:
                    if (yield from self.wait(1, for_key=True)) == Key.FINISH:
                        raise Break
            except Break:
                raise BasicError(self.stop_message) from None
        return True

    def _show_passed_picture(self) -> None:
        tape, coming = self.deck.tape, self.coming
        if tape and coming and round(((coming.seconds or 0) + tape.lead_in) * RATE) <= self.deck.position:
            self.quiet |= self.show(coming.file)
            self.coming = None

    def next_record(self) -> Script[Record]:
        """The next record that the machine hears. Raises `TapeEnd` if the tape plays to its end first."""
        deck = self.deck
        if not deck.motor:
            self._motor_ticks = round(self.motor_wait * TICKS_A_SECOND)
        deck.set_motor(True)
        while not self._heard:
            if self._ran_out:
                self._last = None
                raise TapeEnd
            self.hint.show("loading" if deck.playing else "tape_over" if deck.at_end else "press_play")
            was_playing = deck.playing
            key = yield from self.wait(1, for_key=not deck.moving)
            if key == Key.FINISH:
                deck.press(Key.PLAY)
            if self.fast_load.on:
                was_playing |= deck.playing
                deck.tick(self._motor_ticks or _FAST_TICKS)
            if self._motor_ticks:
                self._motor_ticks = 0 if self.fast_load.on else self._motor_ticks - (key is None)
                self.tape_input.restart()
            self._heard += filter(self._has_enough_pilot, self.tape_input.listen())
            self.on_signal()
            self._show_passed_picture()
            self._ran_out = was_playing and deck.at_end
        self._last = self._heard.popleft()
        return self._last

    def _has_enough_pilot(self, record: Record) -> bool:
        """Return whether enough of its leader was heard. Someone else's loader may need less than the firmware does."""
        return record.pilot_pulses >= self.least_pilot or not self.strict

    def stop_motor(self) -> None:
        """Stop the tape where the last record ended. A fast load has run further, so that part is wound back."""
        if self.fast_load.on and self._last:
            self.tape_input.wind_back_to(self._last)
            if self._ran_out and not self.deck.at_end:
                self.deck.press(Key.PLAY)
            self.start_listening()
        self.deck.set_motor(False)

    def start_listening(self) -> None:
        self.tape_input = TapeInput(self.deck, self.computer.machine)
        self._heard.clear()
        self._last, self._ran_out = None, False

    def stop_listening(self) -> None:
        if self.fast_load.on and self._last:
            self.tape_input.wind_back_to(self._last)
        self.deck.set_motor(False)
        self.on_idle()

    def misread(self, message: str = "") -> None:
        if self.strict:
            raise ReadError(message or self.read_error)

    def read_disk(self, file: File | None) -> Script[None]:
        """Take the time to read the directory, and a file if there is one."""
        assert self.drive
        self.hint.show("reading")
        first = 1 + self.drive.disk.files.index(file) * 2 if file else 0
        waits = self.drive.ticks_to_read(file)
        for index, ticks in enumerate(waits):
            self.drive.work(index and first + index, ticks)
            if not self.fast_load.on:
                yield from self.wait(ticks)
            if file:
                self.on_disk_progress(file, len(file.data) * index // max(len(waits) - 1, 1))
