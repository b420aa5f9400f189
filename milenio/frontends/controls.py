"""The keys and buttons in force on the machine that is on: the files' bindings, under those chosen in the menu."""

from milenio.frontends.bindings import MODIFIERS, PAD_BUTTONS, Bindings, Chord
from milenio.keys import Key
from milenio.stage import Stage

_NEEDED = (Key.ENTER, Key.UP, Key.DOWN, Key.MENU)
"""Without these, a change could not be undone."""


class HostControls:
    def __init__(self, stage: Stage, bindings: Bindings) -> None:
        self._stage, self._bindings = stage, bindings
        self.listening = False
        """While this is on, the front end sends the next key or button by its own name."""
        self._made: tuple[object, dict[Chord, Key], dict[str, object]] | None = None
        self._take_settings()

    def _can_be(self, chord: Chord, pad: bool) -> bool:
        """Whether the host has such a key, and it types nothing: names and commands need every letter and sign."""
        if pad or chord.on_pad:
            return pad and chord.on_pad and chord.name.removeprefix("pad ") in PAD_BUTTONS and not chord.modifiers
        types = len(chord.name.strip("[]")) <= 1 or chord.name == "space"
        known = chord.modifiers <= set(MODIFIERS) and self._bindings.is_key(chord.name)
        return known and not (types and chord.modifiers <= {"shift"})

    def _take_settings(self) -> None:
        settings = self._stage.settings
        chosen: dict[Key, list[Chord]] = {}
        for pad, stored in enumerate((settings.keys, settings.pad)):
            for action, text in stored.items():
                if action in list(Key) and self._can_be(chord := Chord.parse(text), bool(pad)):
                    chosen.setdefault(Key(action), []).append(chord)
                else:
                    settings.report_entry(f"{text!r:.40} cannot stand for {action!r:.40}")
        self._bindings.chosen, self._made = chosen, None

    def _current(self) -> tuple[dict[Chord, Key], dict[str, object]]:
        computer = self._stage.computer
        if self._made is None or self._made[0] is not computer:
            machine = computer.machine if computer else None
            own = {"restart_key": computer.restart_key, "rubout_key": computer.rubout_key} if computer else {}
            self._made = computer, self._bindings.on(machine), self._bindings.labels(machine) | own
        return self._made[1:]

    @property
    def bound(self) -> dict[Chord, Key]:
        return self._current()[0]

    @property
    def labels(self) -> dict[str, object]:
        """Each action's first key, and the machine's own names for two of them."""
        return self._current()[1]

    def _chords(self, action: Key, pad: bool) -> list[Chord]:
        return [chord for chord, key in self.bound.items() if key is action and chord.on_pad == pad]

    def label(self, action: Key, pad: bool = False) -> str:
        return next((chord.label.removeprefix("PAD ") for chord in self._chords(action, pad)), "-")

    def _keep(self, pad: bool, chosen: dict[str, str]) -> None:
        self._stage.settings.change(**{"pad" if pad else "keys": chosen})
        self._take_settings()

    def change(self, action: Key, chord: str, pad: bool) -> bool:
        """If it was another action's first, the two swap. It is refused if one of `_NEEDED` would be left bare."""
        new, settings = Chord.parse(chord), self._stage.settings
        if not self._can_be(new, pad):
            return False
        chosen, other = dict(settings.pad if pad else settings.keys), self.bound.get(new, action)
        if other is not action and self._chords(other, pad)[0] == new:
            spare = [old for old in self._chords(action, pad) if self._can_be(old, pad)]
            if spare:
                chosen[other] = str(spare[0]).lower()
            elif len(self._chords(other, pad)) == 1 and other in _NEEDED:
                return False
            else:
                chosen.pop(other, None)
        self._keep(pad, chosen | {action: str(new).lower()})
        return True

    def reset(self, pad: bool) -> None:
        self._keep(pad, {})
