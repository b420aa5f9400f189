"""Typing lines into the real firmware, in MAME or openMSX."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from loaders import Machine


class Model(NamedTuple):
    machine: Machine
    driver: str
    roms: tuple[str, ...]


class Answer(NamedTuple):
    program: bytes
    listed: bytes
    """What LIST printed, except on the Spectrum."""


MODELS = {
    "cpc464": Model(Machine.CPC, "cpc464", ("cpc464.rom",)),
    "cpc6128": Model(Machine.CPC, "cpc6128", ("cpc6128.rom", "cpcados.rom")),
    "msx": Model(Machine.MSX, "Philips_VG_8020-20", ("vg8020-20_basic-bios1.rom",)),
    "zx128": Model(Machine.SPECTRUM, "spec128", ("zx128_0.rom", "zx128_1.rom")),
}
_HERE = Path(__file__).parent
_PATIENCE = 150
"""Seconds."""


def answers(model: Model, lines: Sequence[str], roms: Mapping[str, bytes]) -> list[Answer]:
    """What the machine makes of each of these, typed as line 10."""
    if model.machine is Machine.MSX:
        name, words = "openmsx", ["-machine", model.driver, "-script", str(_HERE / "openmsx.tcl")]
    else:
        quiet = "-video none -sound none -nothrottle -frameskip 10 -skip_gameinfo -noreadconfig -rompath roms"
        name, words = "mame", [model.driver, *quiet.split(), "-autoboot_script", str(_HERE / "mame.lua")]
    program = shutil.which(name) or shutil.which(name, path="/usr/games")
    if program is None:
        raise SystemExit(f"{name} is not installed")
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        for folder in (home / "roms" / model.driver, home / "share" / "systemroms"):
            folder.mkdir(parents=True)
            for rom in model.roms:
                (folder / rom).write_bytes(roms[rom])
        (home / "typed").write_text("".join(f"{line}\n" for line in lines), "ascii")
        own = {"HOME": scratch, "OPENMSX_HOME": scratch, "OPENMSX_USER_DATA": str(home / "share")}
        own |= dict.fromkeys(("SDL_VIDEODRIVER", "SDL_AUDIODRIVER"), "dummy")
        done = subprocess.run([program, *words], cwd=home, env=os.environ | own, capture_output=True, timeout=_PATIENCE)
        rows = (home / "answers").read_text("ascii").split() if (home / "answers").exists() else []
    if len(rows) != len(lines):
        raise SystemExit(f"{name} stopped early: {(done.stdout + done.stderr).decode(errors='replace')[-500:].strip()}")
    return [Answer(*map(bytes.fromhex, row.split(","))) for row in rows]
