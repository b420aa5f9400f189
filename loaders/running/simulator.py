"""SkoolKit's simulator, which has the real ROMs. It is run as a separate program, on files that we have written."""

import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from subprocess import DEVNULL, PIPE
from tempfile import TemporaryDirectory
from threading import Event, local
from typing import NamedTuple

from loaders.errors import LoaderError
from loaders.host import storage_errors
from loaders.messages import Remedy
from loaders.running.snapshot import Snapshot
from loaders.sentences import Text
from loaders.tape.formats import pzx
from loaders.tape.model import Block, BlockList
from loaders.tape.signal import CLOCK, Segment

INSTALL = Remedy("package", "skoolkit")
_PATIENCE = 300
"""A run is given up after this many seconds of our own. The longest takes about ten."""
_GLANCE = 0.1
"""A run that is no longer wanted is stopped within this many seconds."""
_thread = local()
_SETTINGS = "finish-tape=1", "fast-load=0", "in-flags=5"
"""Every block is played as pulses, and is heard by any kind of IN at any address."""


class SimulatorError(LoaderError):
    """The simulator did not give a result."""


class Played(NamedTuple):
    snapshot: Snapshot
    has_ended: bool
    """Whether the tape was played to its end. It is stopped after each block, until something listens."""


class Continued(NamedTuple):
    snapshot: Snapshot
    executed: frozenset[int]
    """The address of each instruction that was run."""


@cache
def _programs() -> dict[str, Path]:
    from importlib import metadata  # Only a tape that is run pays for importing it.

    found = (file for each in metadata.distributions(name="skoolkit") for file in each.files or ())
    return {file.name: Path(str(file.locate())) for file in found if file.parent.name in ("bin", "Scripts")}


def is_installed() -> bool:
    """Return whether tapes can be run."""
    return "tap2sna.py" in _programs()


@contextmanager
def _folder() -> Iterator[Path]:
    with storage_errors("the simulator's temporary folder", "write"), TemporaryDirectory() as scratch:
        Path(scratch, "skoolkit.ini").touch()  # Or it would take the settings in the user's home.
        yield Path(scratch)


def _run(folder: Path, program: str, *arguments: str) -> tuple[Snapshot, bytes]:
    """Return the snapshot that a program leaves, and what it printed."""
    command = [sys.executable, str(_programs()[program]), *arguments, "out.z80"]
    deadline, given_up = time.monotonic() + _PATIENCE, getattr(_thread, "given_up", Event())
    with subprocess.Popen(command, cwd=folder, stdin=DEVNULL, stdout=PIPE, stderr=PIPE) as process:
        try:
            while not given_up.is_set() and time.monotonic() < deadline:
                with suppress(subprocess.TimeoutExpired):
                    printed, complaints = process.communicate(timeout=_GLANCE)
                    break
            else:
                raise SimulatorError(Text("the simulator took more than {seconds} seconds", seconds=_PATIENCE))
        finally:
            process.kill()
    if process.returncode or not (folder / "out.z80").exists():
        said = complaints.decode(errors="replace").strip().rpartition("\n")[2]
        raise SimulatorError(Text("the simulator failed: {said}", said=said or process.returncode))
    return Snapshot((folder / "out.z80").read_bytes()), printed


@contextmanager
def side_by_side() -> Iterator[ThreadPoolExecutor]:
    """Yield a pool for runs of the simulator. Any that are left when the block ends, as at Ctrl+C, are stopped."""
    given_up = Event()
    with ThreadPoolExecutor(initializer=lambda: setattr(_thread, "given_up", given_up)) as pool:
        try:
            yield pool
        finally:
            given_up.set()


def play(signal: Iterable[Segment], seconds: float, *, is_128k: bool = False, then_run: bool = False) -> Played:
    """Return a Spectrum that has loaded a signal until its end, or for so many seconds. It must end with data.

    `then_run` has a 48K start a program that does not start by itself.
    """
    settings = [*_SETTINGS, f"timeout={round(seconds)}", f"machine={128 if is_128k else 48}"]
    settings += ['load=LOAD "" : RUN'] * (then_run and not is_128k)
    with _folder() as folder:
        (folder / "in.pzx").write_bytes(pzx.write(BlockList([Block("", tuple(signal))])))
        snapshot, said = _run(folder, "tap2sna.py", *(f"-c{each}" for each in settings), "in.pzx")
    return Played(snapshot, b"Tape finished" in said)


def go_on(snapshot: Snapshot, seconds: float, pokes: Mapping[int, int] | None = None) -> Continued:
    """Return a Spectrum after so many more seconds with no tape and no key. `pokes` has bytes to be changed first."""
    changes = (f"-p{address},{value}" for address, value in (pokes or {}).items())
    with _folder() as folder:
        (folder / "in.z80").write_bytes(snapshot.content)
        after, _ = _run(folder, "trace.py", f"-M{round(seconds * CLOCK)}", "--map=map", *changes, "in.z80")
        return Continued(after, frozenset(int(line[1:], 16) for line in (folder / "map").read_bytes().split()))
