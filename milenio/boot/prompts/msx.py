"""MSX BASIC's prompt, and its tape and disk commands."""

import re
from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase

import numpy as np

from loaders import File, FileType, MsxScreen, files_in, find_screen
from milenio.assets.model import NOISE, Tune
from milenio.boot.prompts.basic import Basic, BasicError, Request
from milenio.boot.prompts.console import Console
from milenio.boot.prompts.statements import Dialect
from milenio.machines.msx import COLOURS, END, Msx
from milenio.release import layout
from milenio.release.recipes.msx import DOTS_AT, TITLE_AT
from milenio.script import Script

_COMMAND = re.compile(r'(BLOAD|CLOAD|LOAD|RUN|FILES) *(?:"([^"]*)"? *(?:, *([RS]))?)?', re.IGNORECASE)
_FUNCTION_KEYS = "color  auto   goto   list   run"
_TEXT_BLOCK = 256
_WHITE_ON_BLUE, _BLACK = 0xF4, 1
_COLUMNS, _MARGIN = 37, 20
"""The screen's 40 columns of 6 pixels, of which a European MSX uses 37."""


def _number(value: float) -> str:
    return f"{'-' if value < 0 else ' '}{f'{abs(value):.14G}'.lstrip('0') or 0} "


class MsxBasic(Basic):
    has_remote = True
    least_pilot = 2 * (1111 + 256)  # The BIOS waits for 1111 even cycles, and takes the speed from 256 more.
    click = Tune(1, (bytes([NOISE]),))
    read_error = "Device I/O error"
    disk_error = "Disk I/O error"
    break_message = read_error
    stop_message = "Break"
    dialect = Dialect(
        _number, 14, "Syntax error", "Illegal function call", "Division by zero", "Overflow", "Undefined line number"
    )
    computer: Msx
    _colours = _WHITE_ON_BLUE
    _dots: int | None = None
    """How many our loader has shown, while it reads the picture."""

    def _put(self, column: int, row: int, letter: str, cursor: bool) -> None:
        """SCREEN 0's narrow characters, drawn across the cells of the bitmap."""
        cell, shift = divmod(_MARGIN + 6 * column, 8)
        both = np.frombuffer(self.computer.memory, np.uint8, 16, (row * 32 + cell) * 8).reshape(2, 8)
        lines = (np.frombuffer(self.glyph(letter), np.uint8) ^ 0xFC * cursor).astype(np.uint16) << 8 - shift
        mask = 0xFC << 8 - shift
        both[0] = both[0] & (~mask >> 8 & 255) | lines >> 8
        both[1] = both[1] & (~mask & 255) | lines & 255
        self.computer.changed = True

    def _text_screen(self) -> None:
        self.computer.memory[:] = bytes(COLOURS).ljust(MsxScreen.SIZE, bytes([self._colours]))
        self.computer.as_bitmap()
        self.computer.border, self.quiet = self._colours & 15, False
        self.console = Console(_COLUMNS, 23, self._put)
        for column, letter in enumerate(_FUNCTION_KEYS):
            self._put(column, 23, letter, False)

    def clear(self) -> None:
        self._text_screen()

    def _color(self, ink: int | None, paper: int | None = None, border: int | None = None) -> None:
        """SCREEN 0 has no border of its own."""
        if any(colour not in (None, *range(16)) for colour in (ink, paper, border)):
            raise ValueError
        ink, paper = self._colours >> 4 if ink is None else ink, self._colours & 15 if paper is None else paper
        self._colours, self.computer.border = ink << 4 | paper, paper or _BLACK
        self.computer.memory[COLOURS:END], self.computer.changed = bytes([self._colours]) * (END - COLOURS), True

    @property
    def colour_commands(self) -> Mapping[str, Callable[..., None]]:
        return {"COLOR": self._color}

    def switch_on(self) -> None:
        self._colours = _WHITE_ON_BLUE
        self._text_screen()
        self.console.print("MSX BASIC version 1.0\nCopyright 1983 by Microsoft")
        self.console.print("23430 Bytes free\nDisk BASIC version 1.0" if self.drive else "28815 Bytes free")
        self.report("")

    def report(self, message: str) -> None:
        if self.quiet:
            self._text_screen()
        self.console.print(f"{message}\nOk" if message else "Ok")

    def usual_command(self, first: File | None) -> str:
        if self.drive:
            name = first.name if first else "MILENIO"
            return f'BLOAD"{name}",R' if first is None or first.type is FileType.CODE else f'RUN"{name}"'
        return {FileType.BASIC: "CLOAD", FileType.ASCII: 'RUN"CAS:"'}.get(
            first.type if first else FileType.CODE, 'BLOAD"CAS:",R'
        )

    def _files(self, pattern: str) -> Script[None]:
        assert self.drive
        yield from self.read_disk(None)
        files = (file.name for file in self.drive.disk.files if "/" not in file.name)
        names = [name.partition(".") for name in files if pattern in ("", "*.*") or fnmatchcase(name.upper(), pattern)]
        if not names:
            raise BasicError("File not found")
        for at in range(0, len(names), 2):
            self.console.print(" ".join(f"{stem:8}{dot:1}{suffix:3}" for stem, dot, suffix in names[at : at + 2]))

    def interpret(self, line: str) -> Script[Request | None]:
        if (yield from self.run_statements(line)):
            return None
        if not line.strip():
            return None
        match = _COMMAND.fullmatch(line.strip())
        if match is None:
            raise BasicError("Syntax error")
        word, quoted, option = match[1].upper(), match[2], (match[3] or "").upper()
        device, _, name = (part.strip() for part in (quoted or "").upper().rpartition(":"))
        if word == "FILES":
            if not self.drive:
                raise BasicError("Illegal function call")
            yield from self._files(name)
            return None
        if quoted is None and word != "CLOAD":
            if word == "RUN":
                return None
            raise BasicError("Missing operand")
        kinds = {"BLOAD": (FileType.CODE,), "CLOAD": (FileType.BASIC,)}.get(word, (FileType.ASCII,))
        runs = word == "RUN" or option == "R"
        if word == "CLOAD" or device == "CAS" or not (device or self.drive):
            return Request(lambda file: file.type in kinds and name[:6] in ("", file.name.upper()), runs)
        if not self.drive or device not in ("", "A") or not name:
            raise BasicError("Bad file name")
        file = self.drive.find(name.rstrip("."))
        if file is None:
            yield from self.read_disk(None)
            raise BasicError("File not found")
        if (file.type is FileType.CODE) != (word == "BLOAD") and file.ok is None:
            raise BasicError("Bad file mode")
        return Request(lambda _: True, runs, file)

    def _write(self, place: int, text: str) -> None:
        """Straight into the screen's 40 columns, of which BASIC's first is the third."""
        for at, letter in enumerate(text, place):
            if at % 40 >= 2 and at < 40 * 23:
                self._put(at % 40 - 2, at // 40, letter, False)

    def begin_loader(self, loader: File) -> None:
        """The earliest loaders leave the screen alone. None names the files that it reads."""
        if layout.loader_parameters(loader):
            self._text_screen()
            self._write(TITLE_AT, layout.SIGNATURE.decode())
            self._dots = 0
        self.quiet = True

    def on_signal(self) -> None:
        record = self.tape_input.decoder.current
        if record and self._dots is not None and len(record.data) // 256 > self._dots:
            self._dots = len(record.data) // 256
            self._write(DOTS_AT, "." * self._dots)

    def on_idle(self) -> None:
        self._dots = None

    def find_on_tape(self, wants: Callable[[File], bool]) -> Script[File]:
        while True:
            records = [(yield from self.next_record())]
            header = records[0].header
            if records[0].ok is False:
                self.misread()
            if header is None:
                if not self.strict:
                    return files_in(records)[0]
                continue
            wanted = wants(File(header.name, b"", header.type))
            if not self.quiet:
                self.console.print(("Found:" if wanted else "Skip :") + "".join(filter(str.isprintable, header.name)))
            if not wanted and self.strict:
                continue
            records.append((yield from self.next_record()))
            while (
                header.type is FileType.ASCII and 0x1A not in records[-1].data and len(records[-1].data) >= _TEXT_BLOCK
            ):
                records.append((yield from self.next_record()))
            file = files_in(records)[0]
            if file.ok is False:
                self.misread()
            return file

    def show(self, file: File) -> bool:
        if screen := MsxScreen.from_file(find_screen([file], "msx") or File("", b"")):
            self._dots = None
            self.computer.memory[:END] = screen.memory[:END]
            self.computer.border, self.computer.changed = _BLACK, True
        return screen is not None
