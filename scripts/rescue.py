"""Where each kind of wear breaks each reader, as Markdown: python scripts/rescue.py

Each cell is the worst dose that a reader survives, with every milder one, giving back a file of 2 KB bit for bit.
Ours must also not call it damaged. The peers run with no tuning.
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir, suppress
from importlib import import_module
from itertools import takewhile
from pathlib import Path
from random import Random

import loaders

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
wear = import_module("tests.loaders.wear")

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
    """The image that is written from it must hold the file too."""
    image = loaders.read("worn.wav")
    if image.faults:
        return False
    written = loaders.read(loaders.to_bytes(image, "tzx"))
    found = ([(file.name, file.data) for file in tape.files] for tape in (image, written))
    return all(files == [("A", DATA)] for files in found) and not written.faults


def peer(*command: str) -> Callable[[], bool]:
    def succeeds() -> bool:
        Path("out.tzx").write_bytes(b"")
        with suppress(subprocess.TimeoutExpired):
            return (
                DATA in subprocess.run(command, capture_output=True, timeout=60).stdout + Path("out.tzx").read_bytes()
            )
        return False

    return succeeds


def minimodem(baud: int) -> Callable[[], bool]:
    return peer(*f"minimodem --rx -q -8 --stopbits 2 -M {2 * baud} -S {baud} -f worn.wav {baud}".split())


READERS = [
    ("Spectrum", "spectrum", None, ours),
    ("`audio2tape`", "spectrum", None, peer("audio2tape", "worn.wav", "out.tzx")),
    ("`tzxwav`", "spectrum", None, peer("tzxwav", "-o", "out.tzx", "worn.wav")),
    ("MSX 1200", "msx", 1200, ours),
    ("`minimodem`", "msx", 1200, minimodem(1200)),
    ("MSX 2400", "msx", 2400, ours),
    ("`minimodem`", "msx", 2400, minimodem(2400)),
    ("CPC 1000", "cpc", 1000, ours),
    ("CPC 2000", "cpc", 2000, ours),
]


def worst(harm: str, machine: str, baud: int | None, reader: Callable[[], bool]) -> str:
    clean = wear.samples_of(loaders.pack_tape([loaders.File("A", DATA, load=0x9000)], machine, baud=baud))

    def survives(dose: float) -> bool:
        for signed in (dose, -dose) if harm == "speed" else (dose,):
            Path("worn.wav").write_bytes(wear.as_file(getattr(wear, harm)(clean, signed)))
            if not reader():
                return False
        return True

    doses = DOSES[harm][1]
    passed = list(takewhile(survives, doses))
    return f"{passed[-1]}{'*' * (len(passed) == len(doses))}" if passed else "none"


def main() -> None:
    print("| wear |", " | ".join(name for name, *_ in READERS), "|\n" + "|---" * (1 + len(READERS)) + "|")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for harm, (title, _) in DOSES.items():
            print(f"| {title} |", " | ".join(worst(harm, *reader[1:]) for reader in READERS), "|", flush=True)


if __name__ == "__main__":
    main()
