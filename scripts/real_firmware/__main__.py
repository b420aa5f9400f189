"""Load the releases on real firmware: python -m scripts.real_firmware ROMS [TRIAL ...]

It needs MAME and openMSX. The status is 0 only if every chosen trial ran and passed.
"""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase
from pathlib import Path

import loaders
from milenio.assets import ORIGINAL_LANGUAGE, languages
from milenio.assets.sources import packaged
from milenio.release import RELEASES
from milenio.release.build import release_bytes, release_files

from . import emulators, roms
from .emulators import TrialError
from .trials import TRIALS
from .verdict import judged

_FASTEST = {"msx": 2400, "cpc": 2000}
"""In baud."""


def attempt(name: str, found: Mapping[str, bytes], options: argparse.Namespace) -> tuple[bool, str]:
    """Whether a trial passed, and what to say of it."""
    trial = TRIALS[name]._replace(plays=TRIALS[name].plays and not options.no_game)
    if missing := [rom for rom in trial.model.roms if rom not in found]:
        return False, f"NOT RUN: {options.roms} lacks {roms.described(missing)}"
    release, assets = RELEASES[trial.release], packaged(options.lang)
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        (path := home / release.file_name).write_bytes(release_bytes(release, assets))
        files = release_files(release, assets)
        if trial.packed:
            chosen = files if release.machine is loaders.Machine.MSX else files[-1:]
            packed = loaders.pack_tape(chosen, release.machine, baud=_FASTEST[release.machine])
            path.write_bytes(loaders.to_bytes(packed, "tzx"))
        image = loaders.read(path)
        if trial.as_audio and not release.on_disk:
            loaders.write(image, path := path.with_suffix(".wav"))
        try:
            outcome, _ = emulators.run(trial, path, files[-1], image.seconds or 0, found, home)
            if options.pictures and (home / "end.png").exists():
                options.pictures.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(home / "end.png", options.pictures / f"{name}.png")
            return True, f"ok: {judged(trial, files, outcome, home)}"
        except TrialError as error:
            return False, f"FAILED: {error}"


def main(words: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser("real_firmware", description=__doc__, epilog=f"Trials: {', '.join(TRIALS)}.")
    parser.add_argument("roms", type=Path, help="a folder of your own ROMs, under any names")
    parser.add_argument("trials", nargs="*", default=["*"], help="names, or patterns such as 'cpc*' (default: all)")
    parser.add_argument("--no-game", action="store_true", help="stop once the players are set up")
    parser.add_argument("--lang", choices=languages(), default=ORIGINAL_LANGUAGE)
    parser.add_argument("--pictures", type=Path, metavar="DIR", help="keep each trial's last screen there")
    parser.add_argument("--jobs", type=int, default=1, help="how many trials run at once")
    options = parser.parse_intermixed_args(words)
    for pattern in options.trials:
        if not any(fnmatchcase(name, pattern) for name in TRIALS):
            parser.error(f"there is no trial {pattern}; they are {', '.join(TRIALS)}")
    if not options.roms.is_dir():
        parser.error(f"{options.roms} is not a folder")
    try:
        found = roms.find(options.roms)
    except OSError as error:
        parser.error(f"{error.filename}: {error.strerror}")
    names = [name for name in TRIALS if any(fnmatchcase(name, pattern) for pattern in options.trials)]
    passed = 0
    with ThreadPoolExecutor(max(options.jobs, 1)) as pool:
        for name, (ok, said) in zip(names, pool.map(lambda name: attempt(name, found, options), names), strict=True):
            print(f"{name:19}{said}", flush=True)
            passed += ok
    print(f"{passed} of {len(names)} passed")
    return int(passed < len(names))


if __name__ == "__main__":
    sys.exit(main())
