"""Locomotive BASIC's prompt, and the firmware's tape and disk messages. With a disk it is a 6128, otherwise a 464."""

import re
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from loaders import CpcScreen, File, FileType, Record, files_in, find_screen
from milenio.boot.prompts.basic import FLASH_TICKS, Basic, BasicError, Request, TapeEnd
from milenio.boot.prompts.console import Console
from milenio.boot.prompts.statements import Dialect
from milenio.keys import Key
from milenio.machines.cpc import Cpc
from milenio.release import layout
from milenio.release.recipes.cpc import TITLE_COLUMN, TITLE_ROW
from milenio.script import Script

_COMMAND = re.compile(r'(RUN|LOAD) *"([^"]*)"? *(?:, *[&\w]+)?', re.IGNORECASE)
_GREETINGS = {
    False: " Amstrad 64K Microcomputer  (v1)\n\n ©1984 Amstrad Consumer Electronics plc\n{}\n\n BASIC 1.0\n",
    True: " Amstrad 128K Microcomputer  (v3)\n\n ©1985 Amstrad Consumer Electronics plc\n{}\n\n BASIC 1.1\n",
}
_MARKS = {FileType.BASIC: "$", FileType.PROTECTED: "%", FileType.ASCII: "*"}
_BLUE = 1
_DATA_SYNC, _BLOCK_BYTES = b"\x16", 2048
_SEGMENT, _TRAILERS = 258, (4, 5, 6)
"""A whole record is segments with their CRCs, and so many more bytes for its sync and its trailer."""
_PENS = 4


class LocomotiveBasic(Basic):
    has_remote = True
    motor_wait = 2.6
    least_pilot = 2 * 256  # The firmware takes the speed from 256 cycles.
    click = None
    read_error = "Read error b\nRewind tape"
    disk_error = "Drive A: read fail"
    break_message = "*Break*"
    starting_keys = (Key.PLAY, " ")
    stop_message = "Break"
    breaks_when_idle = True
    dialect = Dialect(
        lambda value: f"{value: .9G} ",
        13,
        "Syntax error",
        "Improper argument",
        "Division by zero",
        "Overflow",
        "Line does not exist",
    )
    computer: Cpc
    _address: int | None = None
    """Where the block that is being read goes."""

    def _put(self, column: int, row: int, letter: str, cursor: bool) -> None:
        """The CPC's letters are a pixel bolder than the others'."""
        pixels = bytes(line >> 1 | line >> 2 for line in self.glyph(letter))
        pens = np.array([self._paper, self._pen], np.uint8)[np.unpackbits(np.frombuffer(pixels, np.uint8)) ^ cursor]
        place = CpcScreen.OFFSETS[8 * row : 8 * row + 8, 2 * column : 2 * column + 2]
        np.frombuffer(self.computer.memory, np.uint8)[place] = CpcScreen.encode(pens.reshape(8, 8), 1)
        self.computer.changed = True

    def _text_screen(self) -> None:
        computer = self.computer
        computer.memory[:] = bytes(CpcScreen.SIZE)
        computer.mode, computer.inks, computer.border, self.quiet = 1, CpcScreen.inks, _BLUE, False
        self._holds_motor = self._draws = False
        self._pen, self._paper = 1, 0
        self.console = Console(40, 25, self._put)

    def clear(self) -> None:
        blank = CpcScreen.encode(np.full((1, 4), self._paper, np.uint8), 1).tobytes()
        self.computer.memory[:], self.computer.changed = blank * CpcScreen.SIZE, True
        self.console = Console(40, 25, self._put)

    def _ink(self, pen: int, colour: int, flashing: int = 0) -> None:
        """Of two colours that flash, the first is shown."""
        if pen not in range(16) or not {colour, flashing} <= set(range(len(CpcScreen.PALETTE))):
            raise ValueError
        self.computer.inks = [*self.computer.inks[:pen], colour, *self.computer.inks[pen + 1 :]]
        self.computer.changed = True

    def _border(self, colour: int, flashing: int = 0) -> None:
        if not {colour, flashing} <= set(range(len(CpcScreen.PALETTE))):
            raise ValueError
        self.computer.border, self.computer.changed = colour, True

    def _choose(self, which: str, pen: int) -> None:
        if pen not in range(16):
            raise ValueError
        setattr(self, which, pen % _PENS)

    @property
    def colour_commands(self) -> Mapping[str, Callable[..., None]]:
        pens = {"PEN": partial(self._choose, "_pen"), "PAPER": partial(self._choose, "_paper")}
        return {"INK": self._ink, "BORDER": self._border, **pens}

    def switch_on(self) -> None:
        self._text_screen()
        self.uses_disk, self.cataloguing = self.drive is not None, False
        self.console.print("\n" + _GREETINGS[self.uses_disk].format("and Locomotive Software Ltd.".rjust(39)))
        self.report("")

    def report(self, message: str) -> None:
        if self.quiet:
            self._text_screen()
        if self.console.lines[self.console.row].strip():
            self.console.new_line()
        self.console.print(f"{message}\nReady" if message else "Ready")

    def usual_command(self, first: File | None) -> str:
        if not self.drive:
            return 'RUN"'
        names = [
            file.name
            for file in self.drive.disk.files
            if file.name.upper().endswith(".BAS") and file.name.isprintable()
        ]
        return 'RUN"' + (names[0][:-4] if names else first.name if first else "MILENIO")

    def _press_play(self) -> Script[None]:
        self.console.rewrite("Press PLAY then any key:", cursor=" ")
        self.hint.show("press_any")
        while (key := (yield from self.wait(FLASH_TICKS, for_key=True))) is None:
            pass
        if key == Key.FINISH:
            self.deck.press(Key.PLAY)
        self.console.print("Press PLAY then any key:")

    def _catalogue(self) -> Script[None]:
        if not self.uses_disk:
            yield from self._press_play()
            self.start_listening()
            self.strict, self.cataloguing = False, True
            try:
                yield from self.find_on_tape(lambda _: False)
            except TapeEnd:
                return
            finally:
                self.cataloguing = False
                self.stop_listening()
        assert self.drive
        yield from self.read_disk(None)
        sizes = sorted(
            (file.name, -(-len(file.stored or b"") // 1024)) for file in self.drive.disk.files if "/" not in file.name
        )
        entries = ["{:8}.{:3} {:3}K".format(*name.partition(".")[::2], size) for name, size in sizes]
        rows = -(-len(entries) // 2)
        table = "\n".join("   ".join(entries[row::rows]) for row in range(rows))
        self.console.print(f"\nDrive A: user  0\n\n{table}\n\n{max(178 - sum(size for _, size in sizes), 0)}K free\n")

    def interpret(self, line: str) -> Script[Request | None]:
        if (yield from self.run_statements(line)):
            return None
        command = line.strip().upper()
        if command in ("|TAPE", "|DISC", "|DISK"):
            self.uses_disk = command != "|TAPE"
            return None
        if command in ("", "RUN"):
            return None
        match = _COMMAND.fullmatch(command)
        if match is None and command != "CAT":
            raise BasicError("Unknown command" if command.startswith("|") else "Syntax error")
        if self.uses_disk and not self.drive:
            raise BasicError("\nDrive A: disc missing\n\nBad command")
        if match is None:
            yield from self._catalogue()
            return None
        name, runs = match[2].strip().removeprefix("!"), match[1] == "RUN"
        if not self.uses_disk:
            yield from self._press_play()
            return Request(lambda file: name in ("", file.name.upper().strip()), runs)
        assert self.drive
        name = name.removeprefix("A:")
        if not re.fullmatch(r"[^ .*?:]{1,8}(\.[^ .*?:]{0,3})?", name):
            raise BasicError("Bad command")
        for suffix in ("",) if "." in name else ("", ".BAS", ".BIN"):
            if file := self.drive.find(name.rstrip(".") + suffix):
                return Request(lambda _: True, runs, file)
        yield from self.read_disk(None)
        raise BasicError("\n{:8}.{:3} not found".format(*name.partition(".")[::2]))

    def _say(self, line: str) -> None:
        if not self.quiet:
            self.console.rewrite("".join(filter(str.isprintable, line)))

    def _checked(self, record: Record) -> None:
        """Error a is a pulse that is no bit, which cuts the record short. Error b is a CRC."""
        if not record.ok:
            is_whole = len(record.data) > _SEGMENT and len(record.data) % _SEGMENT in _TRAILERS
            self.misread(self.read_error if is_whole else self.read_error.replace("error b", "error a"))

    def begin_loader(self, loader: File) -> None:
        """A loader that carries the picture's inks shows its signature, and then the picture as it comes."""
        self._holds_motor, inks = True, layout.loader_parameters(loader)
        if len(inks) != len(CpcScreen.inks) or max(inks) >= len(CpcScreen.PALETTE):
            return
        computer, pens = self.computer, np.zeros((200, 160), np.uint8)
        for column, letter in enumerate(layout.SIGNATURE.decode(), TITLE_COLUMN):
            lines = np.array([[line >> 1 | line >> 2] for line in self.glyph(letter)], np.uint8)
            pens[8 * TITLE_ROW :, 8 * column :][:8, :8] = np.unpackbits(lines, axis=1) * (len(inks) - 1)
        computer.memory[:] = bytes(CpcScreen.SIZE)
        np.frombuffer(computer.memory, np.uint8)[CpcScreen.OFFSETS] = CpcScreen.encode(pens, 0)
        computer.mode, computer.inks, computer.border = 0, inks, inks[0]
        computer.changed = self.quiet = self._draws = True

    def _draw(self, address: int, data: bytes | bytearray) -> None:
        """Bytes that are loaded into the screen."""
        if self._draws and address >= CpcScreen.ADDRESS:
            at, shown = address - CpcScreen.ADDRESS, data[: 0x10000 - address]
            self.computer.memory[at : at + len(shown)], self.computer.changed = shown, True

    def on_disk_progress(self, file: File, done: int) -> None:
        self._draw(file.load or 0, file.data[:done])

    def on_signal(self) -> None:
        record = self.tape_input.decoder.current
        if record and self._address is not None and record.data[:1] == _DATA_SYNC:
            self._draw(self._address, record.payload[:_BLOCK_BYTES])

    def find_on_tape(self, wants: Callable[[File], bool]) -> Script[File]:
        taken: list[Record] = []
        while True:
            record = yield from self.next_record()
            self._checked(record)
            fields = record.header if record.ok else None
            if fields is None:
                if self.strict and taken:
                    self.misread()
                if not self.strict and not taken and not self.cataloguing:
                    return files_in([record])[0]
                continue
            named = File(fields.name, b"", fields.type, fields.load)
            name, number = named.name or "Unnamed file", fields.block
            loading = not self.cataloguing and (bool(taken) or (fields.is_first and (wants(named) or not self.strict)))
            if taken and number != len(taken) // 2 + 1:
                self.misread("Rewind tape")
            heading = f"{name:17}block {number} {_MARKS.get(named.type, '&')}" if self.cataloguing else ""
            self._say(heading or f"{'Loading' if loading else 'Found'} {name} block {number}")
            self.deck.block = number
            self._address = fields.load if taken else None  # A first block goes through the firmware's buffer.
            content = yield from self.next_record()
            self._address = None
            if self.strict and not self._holds_motor:  # The firmware stops it after each block.
                self.stop_motor()
            if loading:
                self._checked(content)
                self._draw(fields.load or 0, content.payload[: fields.length])
                taken += record, content
            if not self.quiet and (fields.is_last or not loading):
                self._say(self.console.lines[self.console.row] + "  Ok" * bool(heading and content.ok))
                self.console.new_line()
            if loading and fields.is_last:
                return files_in(taken)[0]

    def on_idle(self) -> None:
        self.deck.block = self._address = None
        self._holds_motor = False

    def show(self, file: File) -> bool:
        computer = self.computer
        if screen := CpcScreen.from_file(find_screen([file], "cpc") or File("", b"")):
            computer.memory[:], computer.mode, computer.inks = screen.memory, screen.mode, screen.inks
            computer.border, computer.changed = computer.inks[0], True
        return screen is not None
