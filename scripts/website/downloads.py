"""What the site takes from others. Each download is checked against its pinned hash, and kept for the next build."""

import shutil
import subprocess
import sys
from hashlib import sha256
from pathlib import Path

from filelock import FileLock

from milenio.errors import MilenioError

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "milenio" / "frontends" / "web" / "page"
PYODIDE = PAGE / "node_modules" / "pyodide"
MEDIABUNNY = PAGE / "node_modules" / "mediabunny"
_WHEELS = Path(__file__).parent / "wheels.txt"
_CACHE = ROOT / "build" / "website"
_PLATFORM = "--only-binary", ":all:", "--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14"


def run(program: str, *words: str | Path) -> None:
    """Run a program in the page's folder. Raises `MilenioError`, with the end of what it said, if it fails."""
    found = shutil.which(program)
    if not found:
        raise MilenioError(f"building the site needs {program}, which comes with Node.js 20 or later; install that")
    done = subprocess.run([found, *words], cwd=PAGE, capture_output=True, text=True, errors="replace")
    if done.returncode:
        said = " ".join((done.stdout + done.stderr).split())[-600:]
        raise MilenioError(f"{Path(program).name} {' '.join(map(str, words[:3]))} failed: {said}")


def _stamp(pins: Path) -> str:
    return sha256(pins.read_bytes()).hexdigest()[:16]


def fetch() -> list[Path]:
    """Install Pyodide and the script's tools beside the page, and return the wheels."""
    _CACHE.mkdir(parents=True, exist_ok=True)
    installed, wheels = PAGE / "node_modules" / f".{_stamp(PAGE / 'package-lock.json')}", _CACHE / _stamp(_WHEELS)
    with FileLock(_CACHE / "lock"):
        if not installed.exists():
            run("npm", "ci")
            installed.touch()
        if not wheels.exists():
            pip = "-m", "pip", "download", "--no-deps", "--require-hashes", *_PLATFORM
            run(sys.executable, *pip, "--requirement", _WHEELS, "--dest", draft := wheels.with_suffix(".part"))
            draft.rename(wheels)
    return sorted(wheels.glob("*.whl"))
