"""What every scene does: draw, tell, sound, pause and ask."""

from collections.abc import Callable, Mapping, Sequence

from milenio.assets.model import Assets, Tune
from milenio.keys import Key
from milenio.machines.computer import Computer
from milenio.scenes.canvas import Canvas
from milenio.script import Script, Sounds, Wait
from milenio.storage.settings import PACES, Settings

BLINK, MOMENT, GLANCE, READING = 3, 8, 30, 110
"""Pauses, in ticks: one step of an animation, a beat between two, time to see a picture, and to read a story."""


class Restart(Exception):
    """The machine's restart key was pressed."""


class Ui:
    def __init__(
        self,
        computer: Computer,
        assets: Assets,
        sounds: Sounds,
        settings: Settings,
        play_music: Callable[[Tune | None], None] = lambda _: None,
    ) -> None:
        self.assets, self.settings, self._sounds, self._play_music = assets, settings, sounds, play_music
        self.canvas = Canvas(computer, assets)
        self.draw, self.text = self.canvas.draw, assets.text
        self.scene: object = None
        """Whatever the scene on the screen passed to `open`."""
        self.told = ""
        self.skipping = False
        self.is_computer = False
        """Whether this is a computer player's turn."""
        self.extras = True
        """Whether to add what the Z80 game lacks. With this off, the two games match pixel for pixel."""
        self.overlays: dict[str, Callable[[], Script[None]]] = {}
        """Screens that a key brings up at any time."""

    def open(self, scene: object, palette: str) -> bool:
        """Clear the screen for a scene, keeping the last story. Returns False, and does nothing, if it is up."""
        if scene == self.scene:
            return False
        if self.scene is None:
            self.draw("clear")
            self.draw("panel")
        self.scene = scene
        self.canvas.set_palette(palette)
        self.draw("stage")
        self.tell(self.told)
        self.prompt("")
        return True

    def tell(self, story: str | None) -> None:
        if story is not None:
            self.told = story
            self.draw("story", text=story)

    def prompt(self, question: str, keys: str = "") -> None:
        self.draw("prompt", text=question)
        self.draw("keys", text=keys)

    def sound(self, name: str | None) -> None:
        self._sounds.append(self.assets.tunes[name] if name else None)

    def music(self, name: str | None) -> None:
        """Play a tune over and over, under the sounds. None stops it, and so does a name that the assets lack."""
        self._play_music(self.assets.tunes.get(name) if name and self.extras else None)

    def _wait(self, wait: Wait) -> Script[str | None]:
        self.canvas.flush()
        key = yield wait
        if key == Key.RESTART:
            raise Restart
        if key is None or key not in self.overlays:
            return key.upper() if key and len(key) == 1 else key
        overlays, self.overlays = self.overlays, {}
        cells, palette = dict(self.canvas.cells), self.canvas.palette
        try:
            yield from overlays[key]()
        finally:
            self.overlays = overlays
        self.canvas.set_palette(palette)
        self.canvas.cells = cells
        return None

    def pause(self, ticks: int) -> Script[None]:
        """A key skips this pause and all that follow, up to the next choice. That key chooses nothing."""
        if not self.skipping:
            paced = max(round(ticks * PACES[self.settings.speed]), 1)
            self.skipping = (yield from self._wait(Wait(paced, for_key=False))) is not None

    def key(self, ticks: int | None = None) -> Script[str | None]:
        """The next key, with letters in upper case; or None, if that many ticks pass first or an overlay was shown."""
        self.skipping = False
        return (yield from self._wait(Wait(ticks, for_key=True)))

    def any_key(self) -> Script[str]:
        while (key := (yield from self.key())) is None:
            pass
        return key

    def choose(
        self,
        keys: Sequence[str],
        mark: Callable[[int, bool], object],
        planned: int | None = None,
        *,
        more: Mapping[str, int] | None = None,
        across: int = 1,
    ) -> Script[int]:
        """The index of the option chosen by its key, one of `more`, or the cursor. `mark` draws one, lit or not.

        `planned` is a computer player's choice, which is only shown.
        """
        at = 0 if planned is None else min(planned, len(keys) - 1)
        for option in range(len(keys)):
            mark(option, option == at)
        if planned is not None:
            self.skipping = False
            yield from self.pause(GLANCE)
            return planned
        direct = {**(more or {}), **{key: option for option, key in enumerate(keys)}}
        moves: dict[str | None, int] = {Key.LEFT: -1, Key.RIGHT: 1, Key.UP: -across, Key.DOWN: across}
        while (key := (yield from self.key())) != Key.ENTER:
            if key in direct:
                at = direct[key]
                break
            if key in moves:
                mark(at, False)
                at = (at + moves[key]) % len(keys)
                mark(at, True)
        self.sound("click")
        return at

    def buttons(self, labels: str, planned: int | None, more: Mapping[str, int]) -> Script[int]:
        """The index of the text chosen from a list, which is shown as buttons on the bottom line."""
        texts = self.assets.texts[labels]

        def mark(option: int, lit: bool) -> None:
            # Two buttons take the outer two of the three places.
            self.draw(
                "button_on" if lit else "button", option * 2 // (len(texts) - 1), digit=option + 1, text=texts[option]
            )

        return (yield from self.choose(digits(len(texts)), mark, planned, more=more))


def digits(last: int, first: int = 1) -> list[str]:
    return [str(digit) for digit in range(first, last + 1)]
