"""The first screen: three machines on a desk, then tape, disk or straight to the game."""

from collections.abc import Callable, Sequence

import numpy as np

from loaders import Machine, Picture
from milenio.assets import sources
from milenio.assets.model import Assets
from milenio.keys import Key
from milenio.machines.table import new_computer
from milenio.release import RELEASES
from milenio.script import Script, Wait
from milenio.storage.settings import Settings

WAYS = ("tape", "disk", "direct")
_WIDTH, _HEIGHT, _BAY, _MARGIN = 448, 240, 144, 8
_WAYS_TOP = 196
_COLOURS = {
    " ": (16, 18, 40),
    "k": (8, 8, 10),
    "d": (52, 52, 58),
    "e": (118, 126, 134),
    "l": (200, 200, 192),
    "w": (255, 255, 255),
    "r": (226, 52, 44),
    "y": (255, 222, 40),
    "g": (40, 184, 72),
    "c": (60, 204, 236),
    "b": (84, 85, 237),
    "n": (0, 0, 128),
    "o": (112, 72, 44),
    "s": (38, 44, 88),
}
_NUMBERS = {letter: number for number, letter in enumerate(_COLOURS)}
_LOGO_COLOURS = "wyyr"


class Desk:
    """The chooser's screen."""

    width = _WIDTH

    def __init__(self) -> None:
        self.pixels = np.zeros((_HEIGHT, _WIDTH), np.uint8)
        self.changed = True
        self._options = 0, 0, 0

    def offer(self, count: int, top: int, bottom: int) -> None:
        """Let clicks choose among so many options, side by side between two lines."""
        self._options = count, top, bottom

    def key_at(self, x: int, y: int) -> str | None:
        """The digit of the option under a click. A click above the options goes back."""
        count, top, bottom = self._options
        left = (_WIDTH - count * _BAY) // 2
        inside = top <= y < bottom and 0 <= x - left < count * _BAY
        return str((x - left) // _BAY + 1) if inside else Key.RUBOUT if y < top else None

    def picture(self) -> Picture:
        return Picture(self.pixels, list(_COLOURS.values()))

    def fill(self, x: int, y: int, width: int, height: int, colour: str) -> None:
        self.pixels[y : y + height, x : x + width] = _NUMBERS[colour]
        self.changed = True

    def stamp(self, x: int, y: int, tile: bytes, colour: str) -> None:
        self.pixels[y : y + 8, x : x + 8][np.unpackbits(np.frombuffer(tile, np.uint8)).reshape(8, 8) > 0] = _NUMBERS[
            colour
        ]

    def write(self, middle: int, y: int, text: str, colour: str) -> None:
        for index, letter in enumerate(text):
            self.stamp(middle - 4 * len(text) + 8 * index, y, sources.font("game")[letter], colour)

    def bay(self, place: int, machine: Machine, lit: bool) -> None:
        """A television that shows the machine's prompt, over the machine itself."""
        computer, left = new_computer(machine), _MARGIN + place * _BAY
        paper, ink, prompt = computer.chooser_prompt
        self.fill(left + 2, 62, _BAY - 4, 98, "s" if lit else " ")
        self.fill(left + 28, 68, 88, 60, "d")
        self.fill(left + 33, 72, 66, 50, paper)
        for index, letter in enumerate(prompt):
            self.stamp(left + 37 + 6 * index, 76, sources.font("prompt")[letter], ink)
        self.fill(left + 37, 86, 5, 7, ink)
        for y in (74, 84):
            self.fill(left + 104, y, 7, 6, "l")
        for y in range(96, 122, 3):
            self.fill(left + 103, y, 9, 1, "k")
        rows = [row for row in computer.portrait.split("\n") if row]
        for y, row in enumerate(rows):
            for x, colour in enumerate(row):
                self.fill(left + _BAY // 2 - len(row) + 2 * x, 160 - 2 * (len(rows) - y), 2, 2, colour)
        self.fill(left + 2, 166, _BAY - 4, 12, "y" if lit else " ")
        self.write(left + _BAY // 2, 168, f"{place + 1} {computer.title}", "k" if lit else "l")


def _pick(count: int, at: int, mark: Callable[[int, bool], None], back: bool) -> Script[int | None]:
    """The index of the option chosen, or None to go back."""
    while True:
        for option in range(count):
            mark(option, option == at)
        key = yield Wait(None, for_key=True)
        if key and key in "123"[:count]:
            return int(key) - 1
        if key in (Key.ENTER, " "):
            return at
        if back and key in (Key.RUBOUT, Key.UP, Key.RESTART):
            return None
        at = (at + (key == Key.RIGHT) - (key == Key.LEFT)) % count


def _ways(desk: Desk, assets: Assets, ways: Sequence[str], last: str) -> Script[int | None]:
    def mark(option: int, lit: bool) -> None:
        left = (_WIDTH - len(ways) * _BAY) // 2 + option * _BAY
        desk.fill(left + 12, _WAYS_TOP + 14, _BAY - 24, 20, "y" if lit else "s")
        label = assets.text("window.ways", WAYS.index(ways[option]))
        desk.write(left + _BAY // 2, _WAYS_TOP + 20, f"{option + 1} {label}", "k" if lit else "w")

    desk.write(_WIDTH // 2, _WAYS_TOP, assets.text("window.choose_way"), "c")
    desk.offer(len(ways), _WAYS_TOP, _HEIGHT)
    return (yield from _pick(len(ways), ways.index(last) if last in ways else 0, mark, True))


def choose(desk: Desk, assets: Assets, settings: Settings) -> Script[tuple[Machine, str]]:
    """The machine chosen, and one of `WAYS`. The cursor starts on the last choice, so ENTER twice repeats it."""
    logo, machines = assets.pictures["logo"], list(Machine)
    for index, cell in enumerate(logo.frames[0]):
        row, column = divmod(index, logo.width)
        desk.stamp(_WIDTH // 2 - 4 * logo.width + 8 * column, 10 + 8 * row, cell.pixels, _LOGO_COLOURS[row])
    desk.write(_WIDTH // 2, 50, assets.text("window.choose_machine"), "c")
    desk.fill(0, 160, _WIDTH, 4, "o")
    machine = settings.machine
    while True:
        desk.fill(0, _WAYS_TOP, _WIDTH, _HEIGHT - _WAYS_TOP, " ")
        desk.offer(len(machines), 62, 180)
        place = yield from _pick(
            len(machines), machines.index(machine), lambda at, lit: desk.bay(at, machines[at], lit), False
        )
        machine = machines[place or 0]
        for at, other in enumerate(machines):
            desk.bay(at, other, other is machine)
        ways = [way for way in WAYS if way == WAYS[-1] or f"{machine}-{way}" in RELEASES]
        if (way := (yield from _ways(desk, assets, ways, settings.way))) is not None:
            settings.change(machine=machine, way=ways[way])
            return machine, ways[way]
