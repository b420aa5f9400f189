"""One trial in MAME or openMSX. The script that runs inside takes its plan from the environment, and leaves files.

Both scripts leave the same ones: `screenN` and `videoN` for each second of the load (what shows, and video memory),
`memory` as the game starts, `notes` (the melody's period, now and then), `turns` (how many were played, and in
how many seconds), `end.png`, and `outcome`, which is a word and the machine's time in seconds.
"""

import os
import shutil
import subprocess
from collections.abc import Mapping
from itertools import accumulate
from pathlib import Path

from loaders import File
from milenio import native
from milenio.release import RELEASES, layout
from milenio.release.recipes.table import recipe_of
from milenio.rules.values import FIRST_YEAR, LAST_YEAR

from .trials import MSX, Model, Trial

SET_UP = " 3a\n121"
"""A person, the normal computer player and the easy one."""
WATCHED_SET_UP = " 222"
KEYS = "4\n"
"""4 moves, and means little elsewhere. ENTER takes the first choice. In turn, the two bring any game to its end."""
_SPARE_SECONDS, _GAME_SECONDS = 40, 6000
"""Of the machine's time: for a load beyond its tape's length, and for a whole game."""
_PATIENCE = 3600
"""Seconds of our own time."""
_TAIL_BYTES = 32
"""Of the expanded game, by which a script tells that it is all there."""
_SLOTS = 2
"""For cartridges, on our MSX."""
_HERE = Path(__file__).parent
_INTERFACE = """<?xml version="1.0" ?><!DOCTYPE msxconfig SYSTEM 'msxconfig2.dtd'>
<msxconfig><info><name>interface</name></info><devices><primary slot="any"><secondary slot="any">
<WD2793 id="Disk interface"><connectionstyle>Philips</connectionstyle><drives>1</drives>
<rom><filename>disk.rom</filename></rom><mem base="0x4000" size="0x8000"/></WD2793>
</secondary></primary></devices></msxconfig>"""


class TrialError(Exception):
    pass


def _plan(trial: Trial, game: File, seconds: float) -> dict[str, object]:
    machine = RELEASES[trial.release].machine
    symbols, times = native.symbols(machine), list(accumulate(wait for wait, _ in trial.steps))
    expanded = layout.in_memory(game)
    set_up = WATCHED_SET_UP if trial.watches else SET_UP
    tail = expanded[-_TAIL_BYTES:]
    return {
        "TAIL": tail.hex(),
        "TAIL_WORD": int.from_bytes(tail[:2], "little"),
        "TAIL_AT": (game.load or 0) + len(expanded) - len(tail),
        "MACHINE": machine,
        "STEPS": " ".join(f"{at} {text.encode().hex()}" for at, (_, text) in zip(times, trial.steps, strict=True)),
        "BEGUN": times[-1],
        "DEADLINE": times[-1] + _SPARE_SECONDS + seconds * (not trial.advice),
        "GAME_SECONDS": _GAME_SECONDS * trial.plays,
        "KILOBYTES": trial.model.kilobytes,
        "REMOTE": int(trial.remote),
        "HELD": trial.held or "none",
        "SET_UP": set_up.encode().hex(),
        "KEYS": KEYS.encode().hex(),
        "WATCHES": int(trial.watches),
        "PLAYERS": set_up[1],
        "LAST_YEAR": LAST_YEAR - FIRST_YEAR,
        "STACK": recipe_of(machine).stack,
        "AFTER_ON_WON": min(address for address in symbols.values() if address > symbols["on_won"]),
        **{name.upper(): symbols[name] for name in ("main", "player_count", "me", "on_won")},
    }


def _command(model: Model, image: Path, scripts: Path, home: Path) -> tuple[list[object], Path]:
    """Return the emulator's command line, and the folder where it looks for ROMs."""
    on_disk = image.suffix == ".dsk"
    if model.driver == MSX.driver:
        (extensions := home / "share" / "extensions").mkdir(parents=True)
        (extensions / "interface.xml").write_text(_INTERFACE, "utf-8")
        plugged = ["-ext", "slotexpander"] * (model.interfaces > _SLOTS) + ["-ext", "interface"] * model.interfaces
        media = ["-diska" if on_disk else "-cassetteplayer", image]
        return ["openmsx", "-machine", model.driver, *plugged, *media, "-script", scripts / "openmsx.tcl"], extensions
    quiet = "-video none -sound none -nothrottle -skip_gameinfo -noreadconfig -rompath roms -snapshot_directory ."
    words = ["-flop1" if on_disk else "-cass", image, *quiet.split(), "-autoboot_script", scripts / "mame.lua"]
    return ["mame", model.driver, *words], home / "roms" / model.driver


def emulate(
    model: Model, image: Path, scripts: Path, plan: Mapping[str, object], roms: Mapping[str, bytes], home: Path
) -> str:
    """Return the `outcome` that one of a folder's two scripts leaves in `home`, when it is run on a machine."""
    (name, *words), folder = _command(model, image, scripts, home)
    program = shutil.which(str(name)) or shutil.which(str(name), path="/usr/games")
    if program is None:
        raise TrialError(f"{name} is not installed")
    for place in (folder, home / "share" / "systemroms"):  # openMSX finds its machine's ROM there by checksum.
        place.mkdir(parents=True, exist_ok=True)
        for rom in model.roms:
            (place / rom).write_bytes(roms[rom])
    own = {"HOME": home, "OPENMSX_HOME": home, "OPENMSX_USER_DATA": home / "share"}
    own_devices = dict.fromkeys(("SDL_VIDEODRIVER", "SDL_AUDIODRIVER"), "dummy")
    told = {f"TRIAL_{key}": value for key, value in plan.items()}
    environment = os.environ | {key: str(value) for key, value in (own | own_devices | told).items()}
    try:  # MAME's status is not 0 when a script ends it, so the outcome decides.
        done = subprocess.run(
            [program, *map(str, words)], cwd=home, env=environment, capture_output=True, timeout=_PATIENCE
        )
    except subprocess.TimeoutExpired:
        raise TrialError(f"{name} did not finish in {_PATIENCE} s") from None
    if not (home / "outcome").exists():
        raise TrialError(f"{name} stopped early: {(done.stdout + done.stderr).decode(errors='replace')[-500:].strip()}")
    return (home / "outcome").read_text("utf-8")


def run(
    trial: Trial, image: Path, game: File, seconds: float, roms: Mapping[str, bytes], home: Path
) -> tuple[str, float]:
    """The outcome (`lost`, `deaf`, `started`, `unfinished`, `won` or a fault) and its time. The rest is in `home`."""
    outcome, _, time = emulate(trial.model, image, _HERE, _plan(trial, game, seconds), roms, home).rpartition(" ")
    return outcome, float(time)
