"""Sinclair BASIC's prompt, and its loader with the stripes."""

import re
from collections.abc import Callable, Mapping
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from loaders import File, FileType, SpectrumScreen, files_in
from milenio.assets.model import Tune
from milenio.boot.deck import TICK
from milenio.boot.prompts.basic import FLASH_TICKS, Basic, BasicError, Request
from milenio.boot.prompts.console import Console
from milenio.boot.prompts.statements import Dialect
from milenio.keys import Key
from milenio.machines.computer import HEIGHT
from milenio.machines.spectrum import ATTRIBUTES, BLACK, BLUE, CYAN, FLASH, RED, WHITE, YELLOW, Spectrum
from milenio.script import Script

_LOAD = re.compile(r'LOAD *"([^"]*)" *(CODE *\d*|SCREEN\$)?', re.IGNORECASE)
_HEADINGS = {FileType.BASIC: "Program", FileType.NUMBERS: "Number array", FileType.STRINGS: "Character array"}
_KEYWORD = "LOAD "
_BOTTOM = 23


@cache
def _beam() -> NDArray[np.intp]:
    """For each pixel, the sample of the frame at which the beam draws it: 224 states a line, two pixels a state."""
    states = (np.arange(HEIGHT)[:, np.newaxis] + 40) * 224 + np.arange(Spectrum.width) // 8 * 4
    return states * TICK // 69_888


def _ink_on(paper: int) -> int:
    return WHITE if paper < 4 else BLACK


class SinclairBasic(Basic):
    has_remote = False
    least_pilot = 1615 + 2 * 256  # The ROM lets a second of pilot go by, and then counts 256 cycles.
    click = Tune(1, (bytes([84]),))
    read_error = disk_error = "R Tape loading error, 0:1"
    break_message = "D BREAK - CONT repeats, 0:1"
    stop_message = "L BREAK into program, 0:1"
    dialect = Dialect(
        lambda value: f"{value:.8G}",
        16,
        "C Nonsense in BASIC, 0:1",
        "K Invalid colour, 0:1",
        "6 Number too big, 0:1",
        "6 Number too big, 0:1",
        "0 OK, 0:1",  # A jump past the last line just ends.
        "2 Variable not found, 0:1",
    )
    computer: Spectrum

    def _put(self, column: int, row: int, letter: str, cursor: bool) -> None:
        """The bottom line has the border's colour, and an ink that shows on it."""
        paper, ink = (self.border, _ink_on(self.border)) if row == _BOTTOM else (self.paper, self.ink)
        pixels = bytes(line >> 1 for line in self.glyph(letter))
        self.computer.put_cell(column, row, pixels, FLASH * cursor | paper << 3 | ink)

    def _clear(self, paper: int) -> None:
        self.paper = self.border = self.computer.border = paper
        self.ink = _ink_on(paper)
        self.clear()

    def clear(self) -> None:
        upper, lower = bytes([self.paper << 3 | self.ink]), bytes([self.border << 3 | _ink_on(self.border)])
        self.computer.memory[:] = bytes(ATTRIBUTES) + upper * 32 * (_BOTTOM - 1) + lower * 32 * 2
        self.computer.changed = True
        self.console = Console(32, _BOTTOM - 1, self._put)
        self.edit_line = Console(32, 1, lambda column, _, letter, cursor: self._put(column, _BOTTOM, letter, cursor))
        self._screen_done: int | None = None

    def _choose(self, which: str, colour: int) -> None:
        if colour not in range(8):
            raise ValueError
        setattr(self, which, colour)
        self.computer.border = self.border
        self.computer.memory[-32 * 2 :] = bytes([self.border << 3 | _ink_on(self.border)]) * 32 * 2

    @property
    def colour_commands(self) -> Mapping[str, Callable[..., None]]:
        return {which.upper(): partial(self._choose, which) for which in ("border", "paper", "ink")}

    def switch_on(self) -> None:
        self._clear(WHITE)
        self.report("© 1982 Sinclair Research Ltd")

    def report(self, message: str) -> None:
        """It stays on the bottom line until a key is pressed."""
        self.message = message or "0 OK, 0:1"
        self.edit_line.rewrite(self.message)

    def usual_command(self, first: File | None) -> str:
        return 'LOAD""' + "CODE" * bool(first and first.type is FileType.CODE)

    def edited(self, line: str, key: str) -> str:
        """J is the keyword LOAD, which rubs out whole. Any other key starts a word that is spelled out."""
        self.message = ""
        if key in "jJ" and not line:
            return _KEYWORD
        return "" if key == Key.RUBOUT and line == _KEYWORD else super().edited(line, key)

    def show_line(self, line: str) -> None:
        self._flash()
        if not self.message:
            self.edit_line.rewrite(line, cursor="L" if line else "K")

    def enter_line(self, line: str) -> None:
        self.message = ""
        self.edit_line.rewrite("")

    def interpret(self, line: str) -> Script[Request | None]:
        if (yield from self.run_statements(line)):
            return None
        self.clear()
        command = line.strip()
        if self.drive and command.upper() == "CAT":
            yield from self.read_disk(None)
            self.console.print(
                "\n".join(f"{file.name:13}{-(-len(file.stored or b'') // 1024):3}K" for file in self.drive.disk.files)
            )
        elif load := _LOAD.fullmatch(command):
            name, kind = load[1].strip().upper(), FileType.CODE if load[2] else FileType.BASIC

            def wants(file: File) -> bool:
                return file.type is kind and name[: None if self.drive else 10] in ("", file.name.upper())

            file = next(filter(wants, self.drive.disk.files), None) if self.drive else None
            if self.drive and not file:
                raise BasicError("File not found, 0:1")
            return Request(wants, kind is FileType.BASIC, file)
        elif command:
            raise BasicError("C Nonsense in BASIC, 0:1")
        return None

    def begin_loader(self, loader: File) -> None:
        self._clear(BLACK)

    def find_on_tape(self, wants: Callable[[File], bool]) -> Script[File]:
        record = yield from self.next_record()
        while True:
            header = record.header
            if header is None or not record.ok:
                if not record.ok:
                    self.misread()
                if not self.strict:
                    return files_in([record])[0]
                record = yield from self.next_record()
                continue
            named = File(header.name, b"", header.type, header.load)
            if not self.quiet:
                self.console.print(
                    f"\n{_HEADINGS.get(named.type, 'Bytes')}: {''.join(filter(str.isprintable, named.name))}"
                )
            on_screen = wants(named) and named.load == SpectrumScreen.ADDRESS
            self._screen_done = 0 if on_screen else None
            first, record = record, (yield from self.next_record())
            if on_screen:
                self._fill_screen(record.data)
            self._screen_done = None
            file = files_in([first, record])[0]
            if wants(named) and not file.ok:
                self.misread()
            if file != files_in([first])[0]:  # The second record was its data, and not the next header.
                if wants(named) or not self.strict:
                    return file
                record = yield from self.next_record()

    def _fill_screen(self, block: bytes) -> None:
        """The bytes go straight to video memory as they come: three thirds of pixels, then the colours."""
        done, arrived = self._screen_done or 0, block[1 : 1 + SpectrumScreen.SIZE]
        self.computer.memory[done : len(arrived)] = arrived[done:]
        self._screen_done = len(arrived)

    def _flash(self) -> None:
        self.computer.flash, self.computer.changed = self.ticks // FLASH_TICKS % 2 == 1, True

    def on_signal(self) -> None:
        record = self.tape_input.decoder.current
        if record and self._screen_done is not None:
            self._fill_screen(record.data)
        colours = np.array([BLUE, YELLOW] if record else [RED, CYAN], np.uint8)
        if self.settings.calm or not len(self.tape_input.edges):
            self.computer.border = int(colours[0 if self.settings.calm else self.ticks // 50 % 2])
        else:
            self.computer.border = colours[self.tape_input.level_at(self.deck.position - TICK + np.arange(TICK))][
                _beam()
            ]
        self._flash()

    def on_idle(self) -> None:
        self.computer.border, self._screen_done = self.border, None
        self._flash()

    def show(self, file: File) -> bool:
        if screen := SpectrumScreen.from_file(file):
            self.computer.memory[:], self.computer.changed = screen.memory, True
        return screen is not None
