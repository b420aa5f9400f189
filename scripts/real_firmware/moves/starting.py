"""Starting a tape or a disk as a person would, and watching the screen."""

import tempfile
from collections.abc import Mapping
from itertools import accumulate
from pathlib import Path

import numpy as np
import PIL.Image

import loaders
from loaders import File, Image, Machine
from scripts.real_firmware.emulators import emulate
from scripts.real_firmware.trials import CPC464, CPC6128, MSX, MSX_DRIVE, PLAY, PLUS3, ZX48, Model, Step

LOOK = "LOOK"
_WATCHING = [(0, LOOK), (3, LOOK), *((wait, step) for key in " \n10" for wait, step in ((1, key), (4, LOOK)))]
"""Two looks once it has loaded, and one after each of the keys with which most programs go on."""
_FROM_DISK, _AFTER_TAPE = 45, 20
"""A disk is given so many seconds to load, and a tape so many beyond its own."""
_CRASHED = 0.002
"""A screen with fewer edges than this share of its pixels is blank, and shows nothing about a program."""


def _typed(image: Image, first: File) -> list[Step]:
    lines = loaders.load_command(first, image.machine, on_disk=image.seconds is None).splitlines() or [""]
    playing = [(2, PLAY), *[(1, " ")] * (image.machine is Machine.CPC)] if image.seconds else []
    loading = image.seconds * 1.05 + _AFTER_TAPE if image.seconds else _FROM_DISK
    return [(2, f"{lines[0]}\n"), *playing, (loading, LOOK), *((1, f"{line}\n") for line in lines[1:]), (3, LOOK)]


def _how(image: Image, first: File, was_tape: bool) -> tuple[Model, list[Step]]:
    """Return the machine and the steps. A program from a disk stays on a machine that has the drive's memory."""
    steps = _typed(image, first)
    if image.machine is Machine.MSX:
        return (
            (MSX, [(10, LOOK), *steps])
            if image.seconds
            else (MSX_DRIVE, [(25, "\n"), (5, LOOK), *steps[first.name == "AUTOEXEC.BAS" :]])
        )
    if image.machine is Machine.CPC:
        return (
            (CPC464, [(2, LOOK), *steps])
            if image.seconds and was_tape
            else (CPC6128, [(3, "|TAPE\n" if image.seconds else LOOK), *steps])
        )
    if image.seconds and was_tape:
        return ZX48, [(4, 'j""\n'), *((wait, "r\n" if text == "RUN\n" else text) for wait, text in steps[1:])]
    # The menu's Loader tries the drive first, and goes back to the menu if the program does not start by itself.
    to_basic = [(1, " "), (2, "DOWN"), (0.1, "RELEASE"), (1, "\n"), (3, "RUN\n")]
    rest = (each for step in steps[1:] for each in (to_basic if step[1] == "RUN\n" else [step]))
    return PLUS3, [(6, "\n"), (8 * bool(image.seconds), LOOK), *rest]


def watched(image: Image, first: File, was_tape: bool, advice: str, roms: Mapping[str, bytes]) -> list[PIL.Image.Image]:
    """Return the screens that a machine shows once it has loaded an image, starting with this file, as advised."""
    model, steps = _how(image, first, was_tape)
    steps = [*steps, *_WATCHING]
    times = accumulate(wait for wait, _ in steps)
    plan = {"STEPS": " ".join(f"{at} {text.encode().hex()}" for at, (_, text) in zip(times, steps, strict=True))}
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "image.wav" if image.seconds else "image.dsk")
        loaders.write(image, path, allow_loss=True)
        emulate(model, path, Path(__file__).parent, plan | {"CTRL": int("hold CTRL" in advice)}, roms, Path(scratch))
        looks = [PIL.Image.open(each).convert("RGB") for each in sorted(Path(scratch).rglob("look*.png"))]
    return looks[-sum(text == LOOK for _, text in _WATCHING) :]


def likeness(first: PIL.Image.Image, second: PIL.Image.Image) -> float:
    """Return the share of their edges that two screens have in common, from 0 to 1."""
    greys = (np.asarray(screen.convert("L"), np.int16) for screen in (first, second))
    one, other = (np.abs(np.diff(grey)) > 16 for grey in greys)
    if one.shape != other.shape or min(one.mean(), other.mean()) < _CRASHED:
        return 0
    return float((one & other).sum() / (one | other).sum())
