"""The game on the page: what a person did goes in, and a frame comes out."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from loaders import Image, Machine, Picture
from milenio import app
from milenio.assets.sources import packaged
from milenio.frontends.bindings import Bindings
from milenio.frontends.channel import CHANNELS
from milenio.frontends.host import Host, in_view
from milenio.frontends.speaker import Speaker
from milenio.frontends.web.home import Home
from milenio.frontends.web.pictures import Reply, label, rgba
from milenio.keys import Key
from milenio.machines.sound import RATE
from milenio.scenes.flow import Session
from milenio.script import Wait
from milenio.stage import Stage
from milenio.storage.saves import SaveFile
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
    """It notes what it is told, for page/sound.ts to do."""

    def __init__(self, number: int, orders: list[Reply]) -> None:
        self._number, self._orders = number, orders
        self._volume, self._playing, self._paused = 1.0, False, False

    def _order(self, **what: object) -> None:
        self._orders.append({"channel": self._number, **what})

    def play(self, samples: "NDArray[np.int16]", loop: bool = False) -> None:
        self._playing, self._paused = True, False
        self._order(samples=samples.tobytes(), rate=RATE, loop=loop)

    def stop(self) -> None:
        if self._playing:
            self._playing = False
            self._order(stop=True)

    def pause(self, paused: bool) -> None:
        if self._playing and paused != self._paused:
            self._paused = paused
            self._order(paused=paused)

    def set_volume(self, volume: float) -> None:
        if volume != self._volume:
            self._volume = volume
            self._order(volume=volume)


class Page(Host):
    def __init__(self, home: Home, language: str, machine: str | None, seed: int | None, resume: bool) -> None:
        """With a machine the game starts on it, and with none at the chooser."""
        stage = Stage(packaged(language), Settings(home.folder / "settings.json"))
        stage.settings.full_screen = False  # A browser allows it only in answer to a click.
        self.home, self.session = home, Session(SaveFile(home.folder / "save.json"), seed, resume, attended=True)
        script = app.direct(stage, Machine(machine), self.session) if machine else app.chooser(stage, self.session)
        super().__init__(stage, script, Bindings(_KEYS_FILE, lambda name: bool(_KEY_NAME.fullmatch(name))))
        self._orders: list[Reply] = []
        self._speaker = Speaker([_Channel(number, self._orders) for number in range(CHANNELS)])
        self._shown: object = None
        self._wait: Wait | None = None
        self._buttons: list[tuple[str, str]] = []
        self._panel: Reply = {}

    def load(self, image: Image) -> None:
        """Switch on the image's machine, with the image in its deck or its drive."""
        script = app.loading(self.stage, image, self.session)
        self.runner.close_menu()
        self.runner.replace(script)

    def _place(self, x: int, y: int) -> tuple[int, int]:
        view = in_view(self.stage)
        return view.left + x, view.top + y

    def _handle(self, event: dict[str, Any]) -> None:
        if event.keys() & {"key", "tap"}:  # A line that is being typed comes first, or its rest would reach the game.
            while self.stage.typeahead and self.runner.step():
                pass
        pointer = self.stage.pointer
        match event:
            case {"key": key}:
                if pointer:
                    pointer.hover(None)
                self.press(key)
            case {"tap": [x, y]} if pointer and (key := pointer.key_at(*self._place(x, y))):
                self.press(key)
            case {"hover": place} if pointer:
                pointer.hover(place and self._place(*place))
            case {"line": text} if not self.stage.typeahead:
                self.stage.typeahead.extend([*text, Key.ENTER])
            case {"fullScreen": on}:
                self.stage.settings.full_screen = on
            case {"stored": files}:
                self.home.take(files)

    def _picture(self) -> Reply | None:
        """Return the picture, if it has changed."""
        screen, view = self.stage.screen, in_view(self.stage)
        assert screen
        if not screen.changed and self._shown == (screen, view):
            return None
        screen.changed, self._shown = False, (screen, view)
        pixels, palette = screen.picture()
        return rgba(Picture(pixels[view.top :, view.left :][: view.height, : view.width], palette))

    def _device(self) -> Reply | None:
        if not (device := self.stage.device):
            return None
        from milenio.boot.deck import Deck  # Only a load brings the tape library.
        from milenio.boot.drive import Drive

        if isinstance(device, Drive):
            return {"label": label(device.disk), "moving": bool(device.busy), "readout": f"A: {device.track:02}"}
        assert isinstance(device, Deck)
        text, (minutes, seconds) = self.stage.assets.text, divmod(-(-(device.length - device.position) // RATE), 60)
        readout = [text("window.time_left", time=f"{minutes}:{seconds:02}")]
        readout += [text("window.block", block=device.block)] if device.block else []
        knobs = {name: f"{text(f'window.{name}')} {getattr(device, name)}" for name in ("volume", "tone")}
        deck = {"button": str(device.button), **knobs}
        return {"label": label(device.tape), "moving": device.moving, "readout": " · ".join(readout), "deck": deck}

    def _describe(self) -> Reply:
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
        return {
            "buttons": self._buttons,
            "advice": self.notice or advice,
            "command": stage.hint.values.get("command") if stage.device else None,
            "device": self._device(),
            "restartKey": names[Key.RESTART],
            "isOn": bool(computer and not stage.device),
            "bound": {str(chord).lower(): str(key) for chord, key in self.controls.bound.items()},
            "listening": self.controls.listening,
            "language": stage.assets.language,
            "mute": stage.settings.mute,
            "calm": stage.settings.calm,
            "scanLines": stage.settings.scan_lines,
            "fullScreen": stage.settings.full_screen,
            "playingOn": str(computer.machine) if computer and self.session.save_file.has_game else None,
            "quitting": stage.quitting,
        }

    def frame(self, events: Sequence[dict[str, Any]], ticks: int | None = None) -> Reply:
        """Act on the events, run the ticks that are due, and return whatever has changed."""
        for event in events:
            self._handle(event)
        self.advance(self.ticks_due() if ticks is None else ticks)
        self._speaker.update(self.stage)
        has_run, self._wait = bool(events) or self.runner.wait is not self._wait, self.runner.wait
        if has_run:
            self._buttons = (
                [(str(key), words) for key, words in self.stage.pointer.buttons()] if self.stage.pointer else []
            )
        before, self._panel = self._panel, self._describe()
        sounds, self._orders[:] = list(self._orders), []
        return {
            "picture": self._picture(),
            "panel": None if self._panel == before else self._panel,
            "sounds": sounds,
            "stored": self.home.changes() if has_run else {},
            "complaints": list(self.complaints()),
        }
