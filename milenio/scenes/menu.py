"""The menu. It is drawn on a spare machine, so it can cover the chooser, a prompt, a load or the game."""

from collections.abc import Callable
from contextlib import suppress
from enum import Enum, auto

from loaders import Machine
from milenio.assets import languages
from milenio.game.match import Match
from milenio.machines.table import new_computer
from milenio.rules.state import Phase
from milenio.scenes import ending, key_menu, lists, overlays, race, saved_games
from milenio.scenes.lists import Pick, Row
from milenio.scenes.ui import Translated, Ui
from milenio.script import Controls, Script
from milenio.storage.saves import Kept, SaveFile
from milenio.storage.settings import LOUDEST, PACES

_VOLUMES = ("sound_volume", "music_volume")
_SWITCHES = ("full_screen", "scan_lines", "calm")


class Wish(Enum):
    """How the menu is left. It may also be for a `Machine`, to carry the game to, or for a saved game."""

    GO_ON = auto()
    NEW_GAME = auto()
    CHOOSER = auto()
    QUIT = auto()


def _slider(volume: int) -> str:
    return f"-{'●' * volume:·<{LOUDEST}}+"


def _slid(volume: int, picked: Pick) -> int:
    """Return a volume after a key, or a click on its slider. ENTER goes up, and round from the top."""
    if picked.letter is None and not picked.step:
        return (volume + 1) % (LOUDEST + 1)
    if picked.letter in range(1, LOUDEST + 1):
        return picked.letter or 0
    return min(max(volume + (picked.step or (1 if picked.letter else -1)), 0), LOUDEST)


class Menu:
    def __init__(
        self,
        ui: Ui,
        match: Match | None,
        save_file: SaveFile,
        controls: Controls | None,
        translate: Callable[[str], None],
    ) -> None:
        """`translate` is called with the language that is chosen."""
        self.ui, self.match, self.controls, self.translate = ui, match, controls, translate
        self.save_file = save_file
        self.over = bool(match and match.state.phase is Phase.OVER)

    def _row(self, name: str, value: str = "", *, gap: bool = False) -> Row:
        label, about = self.ui.assets.texts[f"menu.{name}"]
        return Row(name, label, value, about, gap, slider=name in _VOLUMES)

    def _rows(self) -> list[Row]:
        ui, row, settings = self.ui, self._row, self.ui.settings
        return [
            row("go_on"),
            row("help"),
            row("scores"),
            row("language", ui.text("menu.language_name"), gap=True),
            *(row(name, _slider(0 if settings.mute else getattr(settings, name))) for name in _VOLUMES),
            row("pace", ui.text("menu.paces", settings.speed)),
            row("display"),
            *((row("keys"), row("pad")) if self.controls and not settings.is_touch else ()),
            row("machine"),
            row("new_game"),
            row("saved"),
            row("quit"),
        ]

    def _display(self) -> Script[None]:
        ui, picked = self.ui, Pick("")
        while True:
            rows = [self._row(name, ui.text("menu.switch", getattr(ui.settings, name))) for name in _SWITCHES]
            rows.append(self._row("back", gap=True))
            picked = yield from lists.pick(ui, ui.text("menu.display").upper(), rows, picked.name)
            if picked.back or picked == Pick("back"):
                return
            if picked.name in _SWITCHES:
                ui.settings.change(**{picked.name: not getattr(ui.settings, picked.name)})

    def _machine(self) -> Script[Wish | Machine | None]:
        if not self.match:
            return Wish.CHOOSER
        ui = self.ui
        rows = [Row(machine, new_computer(machine).title, about=ui.text("menu.carry")) for machine in Machine]
        rows += [self._row("chooser", gap=True), self._row("back", gap=True)]
        name = yield from lists.choose(ui, ui.text("menu.machine").upper(), rows)
        if name == "chooser":
            return Wish.CHOOSER if (yield from self._may_leave()) else None
        return Machine(name) if name and name != "back" else None

    def _may_leave(self) -> Script[bool]:
        """A game is saved at every choice, so it asks only if that has failed."""
        unsaved = self.match and not self.over and (self.match.save_failure or self.save_file.is_unkept)
        return (yield from lists.confirm(self.ui, "menu.unsaved")) if unsaved else True

    def _scores(self) -> Script[None]:
        if self.match:
            yield from race.scores(self.ui, self.match)
        else:
            yield from ending.record_alone(self.ui, self.save_file.wins.tallies())

    def _set(self, picked: Pick) -> None:
        """Change a setting, if that is what was picked."""
        ui, settings, step = self.ui, self.ui.settings, picked.step or 1
        if picked.name == "language":
            known = languages()
            self.translate(known[(known.index(now) + step) % len(known) if (now := ui.assets.language) in known else 0])
        elif picked.name in _VOLUMES:
            volume = _slid(0 if settings.mute else getattr(settings, picked.name), picked)
            settings.change(mute=False, **{picked.name: volume})
            if picked.name == "sound_volume":
                ui.sound("coins")
        elif picked.name == "pace":
            settings.change(speed=(settings.speed + step) % len(PACES))

    def _enter(self, name: str) -> Script[Wish | Machine | Kept | None]:
        """Do what a row says. Returns None to stay in the menu."""
        ui = self.ui
        match name:
            case "go_on":
                return Wish.GO_ON
            case "help":
                yield from overlays.help_pages(ui)
            case "scores":
                yield from self._scores()
            case "display":
                yield from self._display()
            case "keys" | "pad" if self.controls:
                yield from key_menu.show(ui, self.controls, pad=name == "pad")
            case "machine":
                return (yield from self._machine())
            case "new_game" if (yield from self._may_leave()):
                return Wish.NEW_GAME
            case "saved":
                kept = yield from saved_games.pick(ui, self.save_file, but_for_own=bool(self.match))
                return kept if kept and (yield from self._may_leave()) else None
            case "quit" if (yield from self._may_leave()):
                return Wish.QUIT
        return None

    def run(self) -> Script[Wish | Machine | Kept]:
        ui, picked = self.ui, Pick("")
        while True:
            with suppress(Translated):
                picked = yield from lists.pick(ui, ui.text("menu.title"), self._rows(), picked.name)
                if picked.back:
                    return Wish.GO_ON
                self._set(picked)
                if not picked.step and (wish := (yield from self._enter(picked.name))):
                    return wish
