"""The first screen: three machines on a desk, then tape, disk or straight to the game."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from loaders import Machine, Picture
from milenio.assets import sources
from milenio.assets.model import Assets
from milenio.keys import Key
from milenio.machines.table import new_computer
from milenio.release import RELEASES
from milenio.rules.state import State
from milenio.script import Button, Script, Wait
from milenio.storage.settings import Settings

WAYS = ("tape", "disk", "direct")
RESUME = "resume"
"""The way that goes on with the saved game."""
_WIDTH, _HEIGHT, _BAY, _MARGIN = 448, 240, 144, 8
_BAYS_TOP, _BAYS_HEIGHT, _LOWER_TOP = 62, 118, 186
_WAYS_TOP = 196
_SAVED = "c"
_SAVED_ACROSS, _SAVED_WIDTH = 3, 120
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


class Option(NamedTuple):
    """A key, the pixels where a click stands for it, and the words for its button."""

    key: str
    left: int
    top: int
    width: int
    height: int
    words: str


class Desk:
    """The chooser's screen."""

    width = _WIDTH

    def __init__(self) -> None:
        self.pixels = np.zeros((_HEIGHT, _WIDTH), np.uint8)
        self.changed = True
        self.options: Sequence[Option] = ()
        self.point: Callable[[str], None] = lambda _: None
        """Called with the key of the option that the mouse comes over."""

    def key_at(self, x: int, y: int) -> str | None:
        """Return the key of the option under a click."""
        inside = (o.key for o in self.options if 0 <= x - o.left < o.width and 0 <= y - o.top < o.height)
        return next(inside, None)

    def hover(self, place: tuple[int, int] | None) -> None:
        if key := place and self.key_at(*place):
            self.point(key)

    def buttons(self) -> list[Button]:
        return [Button(option.key, option.words, option.key in (_SAVED, Key.RUBOUT)) for option in self.options]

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


class Chooser:
    def __init__(self, desk: Desk, assets: Callable[[], Assets], settings: Settings) -> None:
        """`assets` gives those of the language of the moment."""
        self.desk, self.assets, self.settings = desk, assets, settings
        self.machines = list(Machine)
        self.bays = [
            Option(str(place + 1), _MARGIN + place * _BAY, _BAYS_TOP, _BAY, _BAYS_HEIGHT, machine.full_name)
            for place, machine in enumerate(self.machines)
        ]

    def _text(self, key: str) -> str:
        return (self.assets().for_touch() if self.settings.is_touch else self.assets()).text(key)

    def _draw(self, lit: Machine | None) -> None:
        """All but the part under the desk, which is cleared."""
        desk, logo = self.desk, self.assets().pictures["logo"]
        desk.fill(0, 0, _WIDTH, _HEIGHT, " ")
        for index, cell in enumerate(logo.frames[0]):
            row, column = divmod(index, logo.width)
            desk.stamp(_WIDTH // 2 - 4 * logo.width + 8 * column, 10 + 8 * row, cell.pixels, _LOGO_COLOURS[row])
        desk.write(_WIDTH // 2, 50, self.assets().text("window.choose_machine"), "c")
        desk.fill(0, 160, _WIDTH, 4, "o")
        for place, machine in enumerate(self.machines):
            desk.bay(place, machine, machine is lit)

    def _pick(
        self, options: Sequence[Option], at: str, draw: Callable[[str], None], back: Option | None = None
    ) -> Script[str | None]:
        """The key of the option chosen, or None to go back. `draw` is given the key of the one that is lit."""
        keys = [option.key for option in options]

        def point(key: str) -> None:
            nonlocal at
            if key in keys and key != at:
                draw(at := key)

        self.desk.options, self.desk.point = [*options, *([back] if back else [])], point
        while True:
            draw(at)
            key = yield Wait(None, for_key=True)
            if key and key.lower() in keys:
                return key.lower()
            if key in (Key.ENTER, " "):
                return at
            if back and key in (Key.RUBOUT, Key.UP, Key.RESTART):
                return None
            if _SAVED in keys and key in (Key.UP, Key.DOWN):
                at = _SAVED if key == Key.DOWN else self.bays[self.machines.index(self.settings.machine)].key
            else:
                at = keys[(keys.index(at) + (key == Key.RIGHT) - (key == Key.LEFT)) % len(keys)]

    def _saved(self, saved: State, card: Option, lit: bool) -> None:
        desk = self.desk
        desk.fill(card.left, card.top, card.width, card.height, "y" if lit else "s")
        desk.write(_WIDTH // 2, card.top + 6, self._text("window.go_on"), "k" if lit else "y")
        for seat, player in enumerate(saved.players):
            row, column = divmod(seat, _SAVED_ACROSS)
            across = min(len(saved.players) - row * _SAVED_ACROSS, _SAVED_ACROSS)
            middle = _WIDTH // 2 + (2 * column + 1 - across) * _SAVED_WIDTH // 2
            top = card.top + 21 + 12 * row + 5 * (len(saved.players) <= _SAVED_ACROSS)
            desk.write(middle, top, f"{player.name} {player.year}", "n" if lit else "w")

    def _machine(self, machine: Machine | None, saved: State | None, notice: str) -> Script[Machine | None]:
        """The machine chosen, or None for the saved game. The cursor starts on `machine`, in the same terms."""
        card = Option(_SAVED, 32, _LOWER_TOP, _WIDTH - 64, 48, self.assets().text("button.continue"))
        by_key = {bay.key: machine for bay, machine in zip(self.bays, self.machines, strict=True)}

        def draw(lit: str) -> None:
            self._draw(by_key.get(lit))
            if saved:
                self._saved(saved, card, lit == _SAVED)
            elif notice:
                self.desk.write(_WIDTH // 2, _WAYS_TOP, self.assets().text(notice), "y")

        at = self.bays[self.machines.index(machine)].key if machine else _SAVED
        return by_key.get((yield from self._pick([*self.bays, *([card] if saved else [])], at, draw)) or "")

    def _way(self, machine: Machine) -> Script[str | None]:
        desk, ways = self.desk, [way for way in WAYS if way == WAYS[-1] or f"{machine}-{way}" in RELEASES]
        left = (_WIDTH - len(ways) * _BAY) // 2
        names = [self.assets().text("window.ways", WAYS.index(way)) for way in ways]
        options = [
            Option(str(n + 1), left + n * _BAY, _WAYS_TOP, _BAY, _HEIGHT - _WAYS_TOP, name)
            for n, name in enumerate(names)
        ]

        def draw(lit: str) -> None:
            self._draw(machine)
            desk.write(_WIDTH // 2, _WAYS_TOP, self.assets().text("window.choose_way"), "c")
            for option in options:
                desk.fill(option.left + 12, _WAYS_TOP + 14, _BAY - 24, 20, "y" if option.key == lit else "s")
                label = f"{option.key} {option.words}"
                desk.write(option.left + _BAY // 2, _WAYS_TOP + 20, label, "k" if option.key == lit else "w")

        at = options[ways.index(self.settings.way) if self.settings.way in ways else 0].key
        back = Option(Key.RUBOUT, 0, 0, _WIDTH, _WAYS_TOP, self.assets().text("menu.back"))
        key = yield from self._pick(options, at, draw, back)
        return ways[int(key) - 1] if key else None

    def run(self, saved: State | None, notice: str) -> Script[tuple[Machine, str]]:
        """The machine chosen, and one of `WAYS` or `RESUME`.

        The cursor starts on the saved game, or else on the last choice, so that ENTER twice repeats it.
        """
        machine = None if saved else self.settings.machine
        while machine := (yield from self._machine(machine, saved, notice)):
            if way := (yield from self._way(machine)):
                self.settings.change(machine=machine, way=way)
                return machine, way
        return self.settings.machine, RESUME
