"""What every scene does: draw, tell, sound, pause and ask."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from milenio.assets.model import Assets, Tune
from milenio.keys import Key
from milenio.machines.computer import Computer
from milenio.rules.state import Player
from milenio.scenes.canvas import Canvas
from milenio.scenes.mouse import Mouse, Spot, Target, box_round
from milenio.script import Controls, Script, Sounds, T, Wait
from milenio.storage.settings import PACES, Settings

BLINK, MOMENT, GLANCE, REVEAL, READING = 3, 8, 30, 60, 110
"""Pauses, in ticks: one step of an animation, a beat, and time to see a picture, take in a result and read a story."""
DRUM_BEATS = 6
"""A build-up has this many beats, which last as long as the tune `drum`."""
_HURRIED_SHARE = 0.3
"""In a computer's routine moves a pause lasts this share of its time, which still shows each ball and month."""
_PART_OF = {
    "step": "month",
    "count_pointer": "count_choice",
    "profession_key": "profession",
    "table_key": "table_row",
    "hat_key": "hat",
}
"""For the layout of an option's mark, that of the thing which it marks. A click on either chooses it."""

Offer = Callable[[], Sequence[Target]]


class Restart(Exception):
    """The machine's restart key was pressed."""


class Translated(Exception):
    """The language has changed, so the scene must be drawn again. `Ui.redrawn` does that."""


class Ui:
    def __init__(
        self,
        computer: Computer,
        assets: Assets,
        sounds: Sounds,
        settings: Settings,
        play_music: Callable[[Tune | None], None] = lambda _: None,
    ) -> None:
        assets = assets.for_touch() if settings.is_touch else assets
        self.assets, self.settings, self._sounds, self._play_music = assets, settings, sounds, play_music
        self.canvas = Canvas(computer, assets)
        self.mouse = Mouse(self.canvas)
        self.scene: object = None
        """Whatever the scene on the screen passed to `open`."""
        self.told = ""
        self.skipping = False
        self.hurried = False
        """Whether a computer player is making routine moves."""
        self.paint_skyline: Callable[[Player, Sequence[Spot]], None] = lambda player, area: None
        """Draws over the board's skyline."""
        self.controls: Callable[[], Controls | None] = lambda: None
        self.overlays: dict[str, Callable[[], Script[None]]] = {}
        """Screens that a key brings up at any time."""
        self.drawn: dict[tuple[str, int], Sequence[Spot]] = {}
        """The cells of each layout at each place, as it was last drawn."""
        self.draft: dict[str, Any] = {}
        """What a player has entered in the scene so far, such as half a name, which outlasts a change of language."""
        self._last_drawn = "", 0
        self._offer: Offer = tuple
        self._translation: Assets | None = None
        self._is_covered = False

    def draw(self, layout: str, place: int = 0, **values: Any) -> Sequence[Spot]:
        """As `Canvas.draw`."""
        self._last_drawn = layout, place
        spots = self.drawn[layout, place] = tuple(self.canvas.draw(layout, place, **values))
        return spots

    def text(self, key: str, index: int = 0, /, **values: object) -> str:
        return self.assets.text(key, index, **values)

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
        self._play_music(self.assets.tunes.get(name) if name else None)

    # The language.

    def translate(self, texts: Assets) -> None:
        """Take these assets' words at the next wait for a key. The art stays, as it may be a tape's."""
        texts, font = texts.for_touch() if self.settings.is_touch else texts, {**texts.font, **self.assets.font}
        self._translation = self.assets._replace(language=texts.language, texts=texts.texts, font=font)

    def _take_translation(self) -> None:
        if self._translation:
            self.assets = self.canvas.assets = self._translation
            self._translation, self.scene, self.told = None, None, ""
            raise Translated

    def redrawn(self, scene: Callable[[], Script[T]]) -> Script[T]:
        """Return what a scene does. It starts again whenever the language changes, with its `draft` as it was."""
        outer, self.draft = self.draft, {}
        try:
            while True:
                with suppress(Translated):
                    return (yield from scene())
        finally:
            self.draft = outer

    # The mouse.

    def link(self, layout: str, place: int, key: str, words: str, /, *, pinned: bool = False, **values: Any) -> Target:
        """Draw something to click on, and return its target. Under the mouse it is the layout `NAME_on`."""

        def light(lit: bool) -> Sequence[Spot]:
            return self.draw(f"{layout}_on" if lit else layout, place, **values)

        return Target(key, light(False), light, words, pinned)

    def links(self, labels: str, keys: Sequence[str], names: str, pinned: bool = True) -> list[Target]:
        """Draw two or three texts on the bottom line, and return their targets. `names` lists their buttons' words."""
        self.draw("keys", text="")
        rows = enumerate(zip(keys, self.assets.texts[labels], self.assets.texts[names], strict=True))
        layout = f"link_of_{len(keys)}"
        return [self.link(layout, place, key, words, pinned=pinned, text=text) for place, (key, text, words) in rows]

    @contextmanager
    def offering(self, offer: Offer) -> Iterator[None]:
        """Give the mouse to a scene that knows only keys: `offer` is called whenever it waits for one."""
        before, self._offer = self._offer, offer
        try:
            yield
        finally:
            self._offer = before

    # Waiting.

    def overlay(self, screen: Callable[[], Script[None]]) -> Script[None]:
        """Show another screen, and then put this one back."""
        overlays, self.overlays, self._is_covered = self.overlays, {}, True
        snapshot, drawn = self.canvas.snapshot(), dict(self.drawn)
        try:
            with self.offering(tuple):
                yield from screen()
        finally:
            self.overlays, self._is_covered = overlays, False
        self.canvas.restore(snapshot)
        self.drawn = drawn

    def _wait(self, wait: Wait, targets: Sequence[Target] = ()) -> Script[str | None]:
        self.mouse.offer(targets)
        self.canvas.flush()
        key = yield wait._replace(closable=self._is_covered, scene=(self.scene, wait.scene))
        self.mouse.offer(())
        if key == Key.RESTART:
            raise Restart
        if key is None or key not in self.overlays:
            return key.upper() if key and len(key) == 1 else key
        yield from self.overlay(self.overlays[key] if wait.for_key else partial(self.redrawn, self.overlays[key]))
        return None

    def pause(self, ticks: int) -> Script[None]:
        """A key skips this pause and all that follow, up to the next choice. That key chooses nothing."""
        if not self.skipping:
            paced = ticks * PACES[self.settings.speed] * (_HURRIED_SHARE if self.hurried else 1)
            self.skipping = (yield from self._wait(Wait(max(round(paced), 1), for_key=False))) is not None

    def build_up(self, draw: Callable[[int], object]) -> Script[None]:
        """Roll the drum before a result is shown. `draw` is called with the number of each beat."""
        if not self.skipping:
            self.sound("drum")
        for beat in range(DRUM_BEATS):
            draw(beat)
            yield from self.pause(MOMENT)

    def let_read(self, ticks: int | None, *, page: object = None, does: str = "") -> Script[bool]:
        """Pause, whatever the pace, and return whether a key of its own ended that. A script of keys passes at once."""
        key = yield from self._wait(Wait(ticks, for_key=False, for_reader=True, scene=page, does=does))
        self.skipping = False
        return key is not None

    def hold(self, *, page: object = None, does: str = "") -> Script[None]:
        """Wait for a person's key, however long it takes. A script of keys needs none."""
        while not (yield from self.let_read(None, page=page, does=does)):
            pass

    def key(
        self, ticks: int | None = None, targets: Sequence[Target] = (), *, page: object = None, does: str = ""
    ) -> Script[str | None]:
        """Return the next key, in upper case; or None, if that many ticks pass first or an overlay was shown.

        `page` tells apart the screens of one scene, and `does` names the text that says what ENTER does.
        """
        self.skipping = False
        self._take_translation()
        key = yield from self._wait(Wait(ticks, for_key=True, scene=page, does=does), [*targets, *self._offer()])
        self._take_translation()
        return key

    def any_key(self) -> Script[str]:
        while (key := (yield from self.key())) is None:
            pass
        return key

    def choose(
        self,
        options: Mapping[str, str],
        mark: Callable[[int, bool], object],
        planned: int | None = None,
        *,
        more: Mapping[str, int] | None = None,
        across: int = 1,
    ) -> Script[int]:
        """Return the index of the option that is chosen by its key, one of `more`, the cursor or a click.

        `options` has each key with the words for its button, and `mark` draws one. `planned` is a computer player's
        choice, which is only shown.
        """
        keys = list(options)
        at = 0 if planned is None else min(planned, len(keys) - 1)

        def point(option: int, lit: bool = True) -> None:
            nonlocal at
            if lit:
                mark(at, False)
                mark(at := option, True)

        if planned is not None:
            for option in range(len(keys)):
                mark(option, option == at)
            self.skipping &= self.hurried  # One key skips all of a computer's routine moves.
            yield from self.pause(GLANCE)
            return planned
        targets = []
        for option, key in enumerate(keys):
            mark(option, False)
            layout, place = self._last_drawn
            spots = box_round([*self.drawn[layout, place], *self.drawn.get((_PART_OF.get(layout, ""), place), ())])
            targets.append(Target(key, spots, partial(point, option), options[key]))
        mark(at, True)
        direct = {**(more or {}), **{key: option for option, key in enumerate(keys)}}
        moves: dict[str | None, int] = {Key.LEFT: -1, Key.RIGHT: 1, Key.UP: -across, Key.DOWN: across}
        while (pressed := (yield from self.key(targets=targets))) != Key.ENTER:
            if pressed in direct:
                at = direct[pressed]
                break
            if pressed in moves:
                point((at + moves[pressed]) % len(keys))
        self.sound("click")
        return at

    def buttons(self, labels: str, planned: int | None, more: Mapping[str, int]) -> Script[int]:
        """Return the index of the text that is chosen from a list, which is shown as buttons on the bottom line."""
        texts = self.assets.texts[labels]

        def mark(option: int, lit: bool) -> None:
            # Two buttons take the outer two of the three places.
            self.draw(
                "button_on" if lit else "button", option * 2 // (len(texts) - 1), digit=option + 1, text=texts[option]
            )

        with self.offering(tuple):
            return (yield from self.choose(numbered(self.assets.texts[f"button.{labels}"]), mark, planned, more=more))


def numbered(names: Iterable[str], first: int = 1) -> dict[str, str]:
    """Return these names of options, each by the digit that chooses it."""
    return {str(digit): name for digit, name in enumerate(names, first)}


def digits(last: int, first: int = 1) -> list[str]:
    return [str(digit) for digit in range(first, last + 1)]
