"""Where each kind of wear breaks each reader.

Each figure is the worst dose that a reader survives, with every milder one, giving back a file of 2 KB bit for bit.
Ours must also not call it damaged. The peers run with no tuning.
"""

import subprocess
from collections.abc import Iterator
from contextlib import chdir, suppress
from functools import partial
from itertools import takewhile
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import loaders

from .common import Row, Setting, wear

DATA = Random(0).randbytes(2048)
DOSES: dict[str, tuple[str, list[float]]] = {
    "noise": ("White noise, dB of signal to noise", [20, 12, 9, 6, 4, 3, 2, 1, 0, -1, -2]),
    "speed": ("A deck fast or slow, ± %", [4, 8, 15, 25, 40]),
    "wow": ("Wow at 2 Hz, %", [1, 3, 6, 10, 15, 25, 30, 40]),
    "hum": ("50 Hz hum, dB over the signal", [-12, 0, 10, 20, 30, 40]),
    "level": ("Level, dB", [-20, -40, -60, -70, -80]),
    "clipping": ("Clipping, dB of overdrive", [10, 20, 60]),
    "offset": ("DC offset, times the signal", [0.5, 2, 20, 200]),
    "low_pass": ("Low-pass, Hz", [5000, 3500, 2500, 1500, 1000, 700]),
    "high_pass": ("High-pass, Hz", [100, 400, 1000, 2500, 5000]),
    "phase": ("Phase shift, degrees", [20, 45, 90]),
    "fades": ("Fades, dB", [10, 20, 30, 40, 50, 60]),
    "mp3": ("MP3, kbit/s", [128, 96, 64, 48, 32, 24, 16]),
}


def ours() -> bool:
    """Return whether the recording, and the image that is written from it, hold the file and have no fault."""
    image = loaders.read("worn.wav")
    if image.faults:
        return False
    written = loaders.read(loaders.to_bytes(image, "tzx"))
    found = ([(file.name, file.data) for file in tape.files] for tape in (image, written))
    return all(files == [("A", DATA)] for files in found) and not written.faults


def peer(command: str) -> bool:
    """Return whether another reader's output holds the file."""
    Path("out.tzx").write_bytes(b"")
    with suppress(subprocess.TimeoutExpired):
        done = subprocess.run(command.split(), capture_output=True, timeout=60)
        return DATA in done.stdout + Path("out.tzx").read_bytes()
    return False


def _minimodem(baud: int) -> str:
    return f"minimodem --rx -q -8 --stopbits 2 -M {2 * baud} -S {baud} -f worn.wav {baud}"


Reader = tuple[str, str, int | None, str]
READERS: list[Reader] = [
    ("Spectrum", "spectrum", None, ""),
    ("`audio2tape`", "spectrum", None, "audio2tape worn.wav out.tzx"),
    ("`tzxwav`", "spectrum", None, "tzxwav -o out.tzx worn.wav"),
    ("MSX 1200", "msx", 1200, ""),
    ("`minimodem`", "msx", 1200, _minimodem(1200)),
    ("MSX 2400", "msx", 2400, ""),
    ("`minimodem`", "msx", 2400, _minimodem(2400)),
    ("CPC 1000", "cpc", 1000, ""),
    ("CPC 2000", "cpc", 2000, ""),
]
"""Each has a name, the machine and speed of its tape, and a command unless it is ours."""


def worst(harm: str, reader: Reader) -> str:
    """Return the last dose that the reader survives, with a star if that is the end of the series."""
    _, machine, baud, command = reader
    clean = wear.samples_of(loaders.pack_tape([loaders.File("A", DATA, load=0x9000)], machine, baud=baud))

    def survives(dose: float) -> bool:
        for signed in (dose, -dose) if harm == "speed" else (dose,):
            Path("worn.wav").write_bytes(wear.as_file(getattr(wear, harm)(clean, signed)))
            if not (peer(command) if command else ours()):
                return False
        return True

    doses = DOSES[harm][1]
    with TemporaryDirectory() as folder, chdir(folder):
        passed = list(takewhile(survives, doses))
    if not passed:
        return "none"
    return f"{passed[-1]}*" if passed == doses else str(passed[-1])


def rows(setting: Setting) -> Iterator[Row]:
    """Yield a row that names the readers, and then one for each kind of wear."""
    readers = [reader for reader in READERS if setting.has_peers or not reader[3]]
    yield Row("the rescue series", " / ".join(name for name, *_ in readers))
    for harm, (title, _) in DOSES.items():
        yield Row(title, " / ".join(setting.pool.map(partial(worst, harm), readers)))
