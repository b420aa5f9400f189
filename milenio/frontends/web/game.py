"""The game on the page: what a person did goes in, and a frame comes out."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from loaders import Image, Machine, Picture
from milenio import app
from milenio.assets.sources import packaged
from milenio.frontends.bindings import Bindings
from milenio.frontends.channel import CHANNELS
from milenio.frontends.host import Host, in_view
from milenio.frontends.speaker import Speaker
from milenio.frontends.web.home import Home
from milenio.frontends.web.pictures import label, rgba
from milenio.frontends.web.replies import Bookmark, Device, Frame, Happening, Knobs, Order, Panel, Pixels, Stored
from milenio.game.match import Match
from milenio.keys import Key
from milenio.machines.sound import RATE
from milenio.scenes.flow import Session
from milenio.script import Button, Wait
from milenio.stage import Stage
from milenio.storage.saves import Saved, SaveFile, decode, encode
from milenio.storage.settings import Settings

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_KEYS_FILE = Path(__file__).parent / "keys.toml"
_KEY_NAME = re.compile(
    r".|f\d\d?|page (up|down)|up|down|left|right|return|enter|escape|backspace|delete|insert|tab|space|home|end|pause"
)
_SIGNS = {Key.PLAY: "►", Key.STOP: "■", Key.REWIND: "◄◄", Key.FORWARD: "►►", Key.CALM: "☼"}
"""On the page's buttons, which the advice names in place of keys."""


class _Channel:
    """A sound channel that notes what it is told, for page/sound.ts to do."""

    def __init__(self, number: int, orders: list[Order]) -> None:
        self._number, self._orders = number, orders
        self._volume, self._playing, self._paused = 1.0, False, False

    def play(self, samples: "NDArray[np.int16]", loop: bool = False) -> None:
        self._playing, self._paused = True, False
        self._orders.append(Order(channel=self._number, samples=samples.tobytes(), rate=RATE, loop=loop))

    def stop(self) -> None:
        if self._playing:
            self._playing = False
            self._orders.append(Order(channel=self._number, samples=b""))

    def pause(self, paused: bool) -> None:
        if self._playing and paused != self._paused:
            self._paused = paused
            self._orders.append(Order(channel=self._number, paused=paused))

    def set_volume(self, volume: float) -> None:
        if volume != self._volume:
            self._volume = volume
            self._orders.append(Order(channel=self._number, volume=volume))


@lru_cache(maxsize=1)
def _encoded(saved: Saved) -> str:
    return encode(saved).decode()


def _marked_match(bookmark: Bookmark, save_file: SaveFile) -> Match | None:
    """Return the game that a tab was showing, if it is still there."""
    if bookmark["finished"]:
        with suppress(ValueError):
            return Match(decode(bookmark["finished"].encode(), may_be_over=True), save_file)
    games = save_file.unfinished() if bookmark["save"] else ()
    return next((Match.resume(kept, save_file) for kept in games if kept.path.name == bookmark["save"]), None)


class Page(Host):
    def __init__(self, home: Home, language: str, bookmark: Bookmark, seed: int | None, is_touch: bool) -> None:
        """The game starts where the bookmark says: in its game, or at its machine's title, or else at the chooser."""
        stage = Stage(packaged(language), Settings(home.folder / "settings.json"))
        stage.settings.full_screen = False  # A browser allows it only in answer to a click.
        stage.settings.is_touch = is_touch
        self.home, self.session = (
            home,
            Session(SaveFile(home.folder / "save.json", is_shared=True), seed, attended=True),
        )
        if bookmark["machine"] not in list(Machine):
            script = app.chooser(stage, self.session)
        elif match := _marked_match(bookmark, self.session.save_file):
            script = app.going_on(stage, Machine(bookmark["machine"]), self.session, match)
        else:
            script = app.direct(stage, Machine(bookmark["machine"]), self.session)
        super().__init__(stage, script, Bindings(_KEYS_FILE, lambda name: bool(_KEY_NAME.fullmatch(name))))
        self._orders: list[Order] = []
        self._speaker = Speaker([_Channel(number, self._orders) for number in range(CHANNELS)])
        self._shown: object = None
        self._wait: Wait | None = None
        self._buttons: list[Button] = []
        self._screen, self._number = object(), 0
        """What tells the screen that is up from the last one, and how many have been up."""
        self._panel: Panel | None = None

    def load(self, image: Image) -> None:
        """Switch on the image's machine, with the image in its deck or its drive."""
        script = app.loading(self.stage, image, self.session)
        self.runner.close_menu()
        self.runner.replace(script)

    def _place(self, x: int, y: int) -> tuple[int, int]:
        view = in_view(self.stage)
        return view.left + x, view.top + y

    def _note_screen(self) -> None:
        """Take the choices that are on offer, and count a new screen if they are not the last ones."""
        pointer, wait = self.stage.pointer, self.runner.wait
        self._buttons = pointer.buttons() if pointer else []
        screen = pointer, wait.scene, wait.closable, [button.key for button in self._buttons]
        self._number, self._screen = self._number + (screen != self._screen), screen

    def _take(self, files: Stored) -> None:
        """Take what another tab or an import has stored. The game in hand goes on."""
        self.home.take(files)
        if "settings.json" in files:
            is_full = self.stage.settings.full_screen
            self.stage.settings.load()
            self.stage.settings.full_screen = is_full

    def _speak(self, language: str) -> None:
        """Draw the screen again in this language, with whatever has been entered on it."""
        self.stage.translate(packaged(language))
        if self.stage.computer:
            self.runner.redraw()
        else:
            self.runner.replace(app.chooser(self.stage, self.session))

    def _handle(self, event: Happening) -> None:
        if event.get("screen", self._number) != self._number:
            return
        if event.keys() & {"key", "tap"}:  # A line that is being typed comes first, or its rest would reach the game.
            while self.stage.typeahead and self.runner.step():
                pass
        pointer = self.stage.pointer
        if "key" in event:
            if pointer:
                pointer.hover(None)
            self.press(event["key"])
        elif "tap" in event and pointer and (key := pointer.key_at(*self._place(*event["tap"]))):
            self.press(key)
        elif "hover" in event and pointer:
            pointer.hover(event["hover"] and self._place(*event["hover"]))
        elif "line" in event and not self.stage.typeahead:
            self.stage.typeahead.extend([*event["line"], Key.ENTER])
        elif "language" in event:
            self._speak(event["language"])
        elif "fullScreen" in event:
            self.stage.settings.full_screen = event["fullScreen"]
        elif "stored" in event:
            self._take(event["stored"])
        elif "isKept" in event:
            self.session.save_file.is_unkept = not event["isKept"]
        self._note_screen()

    def _bookmark(self) -> Bookmark:
        computer, saves = self.stage.computer, self.session.save_file
        return Bookmark(
            machine=str(computer.machine) if computer and not self.stage.device else None,
            save=saves.path.name if saves.path and saves.has_game else None,
            finished=saves.finished and _encoded(saves.finished),
        )

    def _picture(self) -> Pixels | None:
        """Return the picture, if it has changed."""
        screen, view = self.stage.screen, in_view(self.stage)
        assert screen
        if not screen.changed and self._shown == (screen, view):
            return None
        screen.changed, self._shown = False, (screen, view)
        pixels, palette = screen.picture()
        return rgba(Picture(pixels[view.top :, view.left :][: view.height, : view.width], palette))

    def _device(self) -> Device | None:
        if not (device := self.stage.device):
            return None
        from milenio.boot.deck import Deck  # Only a load brings the tape library.
        from milenio.boot.drive import Drive

        if isinstance(device, Drive):
            return {
                "label": label(device.disk),
                "moving": bool(device.busy),
                "readout": f"A: {device.track:02}",
                "deck": None,
            }
        assert isinstance(device, Deck)
        text, (minutes, seconds) = self.stage.assets.text, divmod(-(-(device.length - device.position) // RATE), 60)
        readout = [text("window.time_left", time=f"{minutes}:{seconds:02}")]
        readout += [text("window.block", block=device.block)] if device.block else []
        volume, tone = (f"{text(f'window.{name}')} {getattr(device, name)}" for name in ("volume", "tone"))
        deck = Knobs(button=str(device.button), volume=volume, tone=tone)
        return {"label": label(device.tape), "moving": device.moving, "readout": " · ".join(readout), "deck": deck}

    def _describe(self) -> Panel:
        """Return all that the controls beside the picture show."""
        stage, text, computer = self.stage, self.stage.assets.text, self.stage.computer
        names = {
            **_SIGNS,
            Key.FINISH: text("window.finish"),
            Key.VOLUME_UP: f"{text('window.volume')} +",
            Key.TONE_UP: f"{text('window.tone')} +",
            Key.RESTART: computer.restart_key if computer else "",
        }
        advice = text(stage.hint.name, **names, **stage.hint.values) if stage.device else ""
        wait, command = self.runner.wait, stage.hint.values.get("command") if stage.device else None
        is_skippable = not (wait.for_key or wait.for_reader)
        return {
            "screen": self._number,
            "buttons": [{"key": str(key), "words": words, "isPinned": pinned} for key, words, pinned in self._buttons],
            "enter": text(wait.does or f"button.{'any_key' if stage.device else 'skip' if is_skippable else 'go_on'}"),
            "isSkippable": is_skippable,
            "advice": self.notice or advice,
            "command": str(command) if command else None,
            "device": self._device(),
            "restartKey": names[Key.RESTART],
            "isOn": bool(computer and not (stage.device or stage.is_covered or wait.closable)),
            "bound": {str(chord).lower(): str(key) for chord, key in self.controls.bound.items()},
            "listening": self.controls.listening,
            "language": stage.assets.language,
            "mute": stage.settings.mute,
            "calm": stage.settings.calm,
            "scanLines": stage.settings.scan_lines,
            "fullScreen": stage.settings.full_screen,
            "bookmark": self._bookmark(),
            "quitting": stage.quitting,
        }

    def frame(self, events: Sequence[Happening], ticks: int | None = None) -> Frame:
        """Act on the events, run the ticks that are due, and return whatever has changed."""
        for event in events:
            self._handle(event)
        self.advance(self.ticks_due() if ticks is None else ticks)
        self._speaker.update(self.stage)
        has_run, self._wait = bool(events) or self.runner.wait is not self._wait, self.runner.wait
        if has_run:
            self._note_screen()
        before, self._panel = self._panel, self._describe()
        sounds, self._orders[:] = list(self._orders), []
        return {
            "picture": self._picture(),
            "panel": None if self._panel == before else self._panel,
            "sounds": sounds,
            "stored": self.home.changes() if has_run else {},
            "complaints": list(self.complaints()),
        }
