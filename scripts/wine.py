"""Run the README's two Windows commands under Wine, with a Windows Python. This needs wine, micromamba and git.

python scripts/wine.py play [ARGUMENT...]
python scripts/wine.py test [PYTEST ARGUMENT...]

They run in a copy of the checkout, so that Windows has a .venv of its own. The copy, the Python and Wine's prefix are
kept in milenio/wine in the user's cache, or in the folder that MILENIO_WINE names.
"""

import filecmp
import os
import shutil
import signal
import stat
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from struct import pack

ROOT = Path(__file__).resolve().parent.parent
_USUAL = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "milenio", "wine")
CACHE = Path(os.environ.get("MILENIO_WINE") or _USUAL).resolve()
PREFIX, PYTHON = CACHE / "prefix", CACHE / "python"
COPY = CACHE / "mi carpeta ñ"
"""With a space and an accent, as a user's folder may be."""
VERSION = "3.11"
"""Python 3.12 calls things that Wine 8 lacks."""
WINE = {
    "WINEPREFIX": str(PREFIX),
    "WINEDEBUG": "-all",
    # No offer to fetch .NET, no debugger or menu entries, and Microsoft's C library, which comes with the Python.
    "WINEDLLOVERRIDES": "mscoree,mshtml=;winedbg.exe,winemenubuilder.exe=;ucrtbase=n,b",
}


def forwarding_dll(name: str, function: str, target: str) -> bytes:
    """A 64-bit DLL with no code: only an export table, which sends its one function on to `library.function`."""
    address, alignment = 0x1000, 0x200
    own, exported, forwarded = (text.encode() + b"\0" for text in (name, function, target))
    tables, texts = address + 40, address + 50
    exports = pack("<12x7I", texts, 1, 1, 1, tables, tables + 4, tables + 8)
    exports += pack("<IIH", texts + len(own + exported), texts + len(own), 0) + own + exported + forwarded
    headers = b"".join(
        (
            pack("<2s58xI", b"MZ", 64),
            pack("<4sHH12xHH", b"PE", 0x8664, 1, 240, 0x2022),  # One section; a DLL for x86-64.
            pack("<H22xQII6H4xII", 0x20B, 0x1_8000_0000, address, alignment, 6, 0, 0, 0, 6, 0, 2 * address, alignment),
            pack("<4xHH36xI", 3, 0x140, 16),  # For the console, at any address; 16 directories, of which one is used.
            pack("<II120x", address, len(exports)),
            pack("<8s4I12xI", b".edata", len(exports), address, alignment, alignment, 0x4000_0040),
        )
    )
    return headers.ljust(alignment, b"\0") + exports.ljust(alignment, b"\0")


def set_up(environment: dict[str, str]) -> None:
    stamp = CACHE / f"ready-{VERSION}"
    if stamp.exists():
        return
    print(f"Setting up Wine and a Windows Python in {CACHE}. This happens once.", file=sys.stderr)
    CACHE.mkdir(parents=True, exist_ok=True)
    create = ["micromamba", "create", "--yes", "--quiet", "--prefix", str(PYTHON), "--platform", "win-64"]
    for command in ([*create, "--channel", "conda-forge", f"python={VERSION}"], ["wine", "winecfg", "-v", "win10"]):
        subprocess.run(command, env=environment, check=True, stdout=sys.stderr)
    # Ruff and import-linter, like everything in Rust, take random numbers from a library that Wine 8 lacks.
    if not (library := PREFIX / "drive_c" / "windows" / "system32" / "bcryptprimitives.dll").exists():
        library.write_bytes(forwarding_dll(library.name, "ProcessPrng", "advapi32.SystemFunction036"))
    stamp.touch()


def copy_checkout() -> None:
    """Bring the copy up to date with the files as they are now, committed or not."""
    listed = subprocess.check_output(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], cwd=ROOT)
    names = {name for name in os.fsdecode(listed).split("\0") if (ROOT / name).is_file()}
    index = CACHE / "copied"
    for name in set(os.fsdecode(index.read_bytes()).split("\0") if index.exists() else []) - names:
        if (COPY / name).is_file():
            (COPY / name).unlink()
    index.write_bytes(listed)
    for name in names:
        if not (COPY / name).is_file() or not filecmp.cmp(ROOT / name, COPY / name, shallow=False):
            (COPY / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(ROOT / name, COPY / name)


def run(command: list[str], environment: dict[str, str]) -> int:
    """Its exit status. Wine 8 cannot give Python a file as a standard stream, so `cat` stands between the two."""
    with ExitStack() as stack:
        source, *sinks = (stat.S_ISREG(os.fstat(number).st_mode) for number in range(3))
        stdin = stack.enter_context(subprocess.Popen("cat", stdout=subprocess.PIPE)).stdout if source else None
        stdout, stderr = (
            stack.enter_context(subprocess.Popen("cat", stdin=subprocess.PIPE, stdout=number)).stdin if sink else None
            for number, sink in enumerate(sinks, 1)
        )
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C reaches the command too, which decides how to end.
        return subprocess.call(command, env=environment, stdin=stdin, stdout=stdout, stderr=stderr)


def main(arguments: list[str]) -> int:
    if not arguments or arguments[0] not in ("play", "test"):
        print(__doc__, file=sys.stderr)
        return 2
    # What steers this system's Python would send the Windows one to the wrong files, or hide Windows' own encodings.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")} | WINE
    try:
        set_up(environment)
        copy_checkout()
        command = ["wine", str(PYTHON / "python.exe"), str(COPY / "scripts" / "environment.py"), *arguments]
        return run(command, environment)
    except (subprocess.CalledProcessError, OSError) as error:
        sys.exit(f"Could not set up {CACHE}: {error}")
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
