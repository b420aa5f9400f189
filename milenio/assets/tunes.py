"""Tunes from their files, and the music that is put together from some of them."""

from collections.abc import Iterable, Mapping
from typing import Any

from milenio.assets.model import HOLD, NOISE, SILENCE, Tune

_NOTES = ("C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B")
_MARKS = {"-": HOLD, ".": SILENCE, "x": NOISE}


def _step(word: str) -> int:
    return _MARKS[word] if len(word) == 1 else 12 * int(word[-1]) + 12 + _NOTES.index(word[:-1])


def _tunes(tables: Mapping[str, Any], prefix: str = "") -> dict[str, Tune]:
    return {
        prefix + name: Tune(tune["ticks"], tuple(bytes(map(_step, voice.split())) for voice in tune["voices"]))
        for name, tune in tables.items()
    }


def pieces(tunes: Iterable[str]) -> list[str]:
    """Of these names, those of the pieces of the music in play, in their order."""
    return [name for name in tunes if name.startswith("music_")]


def _medley(tunes: Mapping[str, Tune]) -> Tune:
    """Return each piece twice, the first time without its third voice, as native/sound.c plays them.

    A step is a tick.
    """
    voices = [b""] * 3
    for ticks, (melody, bass, third) in (tunes[name] for name in pieces(tunes)):
        for voice, steps in enumerate((melody * 2, bass * 2, bytes([SILENCE]) * len(third) + third)):
            held = bytearray([HOLD]) * (len(steps) * ticks)
            held[::ticks] = steps
            voices[voice] += held
    return Tune(1, tuple(voices))


def read_tunes(on_tape: Mapping[str, Any], desktop: Iterable[Mapping[str, Any]]) -> dict[str, Tune]:
    """Return the tunes in parsed TOML files, by name, and `desktop.play`, which is all the music in play."""
    tunes = _tunes(on_tape)
    for tables in desktop:
        tunes |= _tunes(tables, "desktop.")
    return tunes | {"desktop.play": _medley(tunes)}
