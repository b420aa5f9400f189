"""What the three BASICs share: a line to type on, and the waiting for a tape or a disk.

The prompts and routines are ours. They follow what the real ones do, and never run anything that they load.
"""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from typing import ClassVar, NamedTuple

from loaders import File, Record
from milenio.assets import sources
from milenio.assets.model import Tune
from milenio.boot.deck import Deck
from milenio.boot.drive import Drive
from milenio.boot.ear import Ear
from milenio.boot.prompts.console import Console
from milenio.keys import Key
from milenio.machines.computer import Computer
from milenio.stage import TICKS_A_SECOND, Script, Stage, Wait

FLASH_TICKS = 16
_STRIDE = 400
"""Ticks of tape taken in at once, when in a hurry."""
_LONGEST_LINE = 200
_QUOTES = str.maketrans(dict.fromkeys("“”„«»″", '"') | {"\xa0": " "})


class Request(NamedTuple):
    """A command that loads a file."""

    wants: Callable[[File], bool]
    """Judges a file by its header alone."""
    runs: bool
    file: File | None = None
    """The file, if it is on the disk. Otherwise the tape is searched."""


class Refusal(Exception):
    """One of the machine's messages, which ends the command."""


class Failure(Refusal):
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
    starting_keys: ClassVar[tuple[str, ...]] = (Key.PLAY,)
    """What gets a tape going, after the command."""
    console: Console

    def __init__(self, stage: Stage, computer: Computer, deck: Deck, drive: Drive | None) -> None:
        self.stage, self.computer, self.deck, self.drive = stage, computer, deck, drive
        self.font = sources.font("prompt")
        self.ear = Ear(deck, computer.machine)
        self._deaf = 0
        """Ticks left of the wait for the motor."""
        self._heard: deque[Record] = deque()
        self._last: Record | None = None
        self._ran_out = False
        self.fussy = True
        """A misread stops the command. Otherwise the machine reads on, and takes what it can."""
        self.quiet = False
        """Nothing is printed, because a picture is up."""
        self.ticks = 0

    # What each machine says and does.

    @abstractmethod
    def switch_on(self) -> None:
        """Clear the screen and greet."""

    @abstractmethod
    def usual_command(self, first: File | None) -> str:
        """What a person would type, given the first file on the tape or disk."""

    @abstractmethod
    def interpret(self, line: str) -> Script[Request | None]:
        """Carry out a command, or return what it asks to load. Raises `Refusal`."""

    @abstractmethod
    def report(self, message: str) -> None:
        """Say how a command ended (with no message, well), and get ready for the next."""

    @abstractmethod
    def find_on_tape(self, wants: Callable[[File], bool]) -> Script[File]:
        """Read on to a wanted file, as the ROM would. Raises `Failure` and `TapeEnd`."""

    @abstractmethod
    def show(self, file: File) -> bool:
        """Put a file on the screen, if it looks like a picture."""

    def begin_loader(self, loader: File) -> None:  # noqa: B027
        """What our loader does before it reads the picture."""

    def arriving(self, file: File, done: int) -> None:  # noqa: B027
        """Called as a file comes off a disk, with how many of its bytes are in."""

    def watch(self) -> None:  # noqa: B027
        """Called for each tick of tape, for the screen to follow the signal."""

    def rest(self) -> None:  # noqa: B027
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
        while self.stage.hurry and self.deck.button in (Key.REWIND, Key.FORWARD):
            self.deck.tick(_STRIDE)
        if key == Key.RESTART:
            raise Break
        self.stage.hurry |= key == Key.FINISH
        return key

    def read_line(self) -> Script[str | None]:
        """None if the user would rather have it all done for them."""
        line = ""
        while True:
            self.show_line(line)
            key = yield from self.wait(FLASH_TICKS, for_key=True)
            if key == Key.FINISH:
                return None
            if key == Key.ENTER:
                self.enter_line(line)
                return line
            if key and (len(key) == 1 or key == Key.RUBOUT):
                line = self.edited(line, key.translate(_QUOTES))
                self.stage.sounds.extend([self.click] if self.click else [])

    def next_record(self) -> Script[Record]:
        """Raises `TapeEnd` if the tape plays to its end first."""
        deck = self.deck
        if not deck.motor:
            self._deaf = round(self.motor_wait * TICKS_A_SECOND)
        deck.set_motor(True)
        while not self._heard:
            if self._ran_out:
                self._last = None
                raise TapeEnd
            self.stage.advise("loading" if deck.playing else "tape_over" if deck.at_end else "press_play")
            was_playing = deck.playing
            key = yield from self.wait(1, for_key=not deck.moving)
            if key == Key.FINISH:
                deck.press(Key.PLAY)
            if self.stage.hurry:
                was_playing |= deck.playing
                deck.tick(self._deaf or _STRIDE)
            if self._deaf:
                self._deaf = 0 if self.stage.hurry else self._deaf - (key is None)
                self.ear.restart()
            self._heard += filter(self._caught, self.ear.listen())
            self.watch()
            self._ran_out = was_playing and deck.at_end
        self._last = self._heard.popleft()
        return self._last

    def _caught(self, record: Record) -> bool:
        """Whether enough of its leader was heard. Someone else's loader may need less than the firmware does."""
        return record.pilot_pulses >= self.least_pilot or not self.fussy

    def stop_motor(self) -> None:
        """Where the last record ended. In a hurry the tape has run further, so that part is wound back."""
        if self.stage.hurry and self._last:
            self.ear.wind_back_to(self._last)
            if self._ran_out and not self.deck.at_end:
                self.deck.press(Key.PLAY)
            self.start_listening()
        self.deck.set_motor(False)

    def start_listening(self) -> None:
        self.ear = Ear(self.deck, self.computer.machine)
        self._heard.clear()
        self._last, self._ran_out = None, False

    def stop_listening(self) -> None:
        if self.stage.hurry and self._last:
            self.ear.wind_back_to(self._last)
        self.deck.set_motor(False)
        self.rest()

    def misread(self, message: str = "") -> None:
        if self.fussy:
            raise Failure(message or self.read_error)

    def read_disk(self, file: File | None) -> Script[None]:
        """Take the time to read the directory, and a file if there is one."""
        assert self.drive
        self.stage.advise("reading")
        first = 1 + self.drive.disk.files.index(file) * 2 if file else 0
        waits = self.drive.ticks_to_read(file)
        for index, ticks in enumerate(waits):
            self.drive.work(index and first + index, ticks)
            if not self.stage.hurry:
                yield from self.wait(ticks)
            if file:
                self.arriving(file, len(file.data) * index // max(len(waits) - 1, 1))
