"""Outside tools, and small things that many tests use."""

import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from random import Random

import numpy as np
import pytest

ROOT = Path(__file__).parent.parent
MEDIA = ROOT / "media"
MILENIO = [sys.executable, "-m", "milenio"]


def program(name):
    found = shutil.which(name) or shutil.which(name, path=Path(sys.executable).parent)
    return found or pytest.skip(f"{name} is not installed")


def tool(name, *words, **options):
    """Run an outside tool and return its output. If it is not installed, the test is skipped."""
    done = subprocess.run([program(name), *map(str, words)], capture_output=True, timeout=200, **options)
    assert done.returncode == 0, (done.stdout[-2000:], done.stderr[-2000:])
    return done.stdout


def minimodem(path, baud=1200):
    return tool("minimodem", "--rx", "-q", "-8", "--stopbits", 2, "-M", 2 * baud, "-S", baud, "-f", path, baud)


def link(name, target):
    """A symbolic link. Windows makes one only for an administrator or a developer, and Wine 8 only pretends to."""
    with suppress(OSError):
        Path(name).symlink_to(target, Path(name).parent.joinpath(target).is_dir())
    return name if Path(name).is_symlink() else pytest.skip("this system makes no symbolic links")


def tree(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()
    }


def noise(size, seed=0):
    return Random(seed).randbytes(size)


def saved(name, content):
    Path(name).write_bytes(content)
    return name


def drawing(kind, seed=0):
    """Return a screen of rings round some point, which no machine's static is like."""
    chance, (y, x) = (
        Random(seed),
        np.mgrid[: 200 if kind.MACHINE == "cpc" else 192, : 320 if kind.MACHINE == "cpc" else 256],
    )
    rings = np.hypot(x - chance.randrange(256), y - chance.randrange(192)) // 9 % 2
    return kind.from_pixels(np.where(rings, 6, 1).astype(np.uint8))
