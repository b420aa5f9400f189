"""Speed and memory, beside the peers, as Markdown: python scripts/benchmark.py [GROUP or X.wav]...

The groups are write, read, noise, music, loader, tzxwav, scale, limits, catalog, game, turns and web.
It needs GNU time, Xvfb, and the peers named in docs/measurements.md. Each figure is a whole process unless it says not.
"""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from random import Random
from statistics import mean, median, quantiles

import numpy as np
import soundfile
from numpy.typing import NDArray

import loaders
from loaders import CLOCK, Block, File, Tape, Timing
from milenio import app
from milenio.assets.sources import packaged
from milenio.machines.table import new_computer
from milenio.scenes.flow import Game, Session
from milenio.script import TICKS_A_SECOND
from milenio.stage import Runner, Stage
from milenio.storage.saves import SaveFile
from milenio.storage.settings import Settings

ROOT = Path(__file__).resolve().parent.parent
MILENIO = [sys.executable, "-c", "from milenio.cli import command; command()"]
"""What the installed `milenio` does."""
RATE = 44_100
Rows = Iterator[tuple[str, ...]]


def measure(*commands: list[str], runs: int = 7) -> list[tuple[float, float]]:
    """Each command's median seconds and peak megabytes. They take turns, so that a busy moment hits them all."""
    results: list[list[tuple[float, float]]] = [[] for _ in commands]
    for _ in range(runs):
        for command, result in zip(commands, results, strict=True):
            for old in Path().glob("out.*"):
                old.unlink()
            start = time.perf_counter()
            done = subprocess.run(["time", "-f", "%M", *command], capture_output=True)
            result.append((time.perf_counter() - start, int(done.stderr.split()[-1]) / 1024))
            if done.returncode and not any(
                words in done.stderr for words in (b"which is the limit", b"no tape signal")
            ):
                sys.exit(f"{command} failed: {done.stderr.decode()}")
    return [(median(seconds for seconds, _ in result), max(size for _, size in result)) for result in results]


def tape(machine: str, minutes: int, format: str) -> str:
    """Random files of 20 KB, and a shorter one to make up the time."""
    rng, name = Random(minutes), f"{machine}{minutes}.{format}"
    each = loaders.pack_tape([File("F", rng.randbytes(20_000), load=0x9000)], machine).seconds or 0
    count, rest = divmod(minutes * 60 / each, 1)
    sizes = [20_000] * int(count) + [int(20_000 * rest) + 1]
    loaders.write(
        loaders.pack_tape([File("F", rng.randbytes(size), load=0x9000) for size in sizes], machine),
        name,
        overwrite=True,
    )
    return name


def versus(job: str, peer: str, ours: list[str], theirs: list[str], target: str, runs: int = 7) -> tuple[str, ...]:
    (own, _), (other, _) = measure(ours, theirs, runs=runs)
    ratio = f"{other / own:.1f}× as fast" if "fast" in target else f"{own / other:.1f}× its time"
    return job, f"{own:.2f} s", f"{peer} {other:.2f} s: {ratio}", target


def write() -> Rows:
    spectrum, cpc, cas = tape("spectrum", 50, "tzx"), tape("cpc", 50, "cdt"), tape("msx", 50, "cas")
    wav = [*MILENIO, "wav", "-o", "out.wav"]
    for machine, ours, theirs in (("Spectrum", spectrum, spectrum), ("CPC", cpc, cpc), ("MSX", cas, spectrum)):
        peer = "`tape2wav`" + ", which reads no MSX tape, on the Spectrum's" * (ours != theirs)
        commands = [*wav, ours, "--bits", "8"], ["tape2wav", theirs, "out.wav"]
        yield versus(f"Write 50 minutes, 8 bits, {machine}", peer, *commands, "2× as fast")
    castool = ["castool", "convert", "fmsx", cas, "out.wav"]
    yield versus("Write 50 minutes, 16 bits, MSX", "`castool`", [*wav, cas], castool, "4× as fast")
    same = [*wav, cas, "--rate", "22050"]
    yield versus("The same at `castool`'s own 22,050 Hz", "`castool`", same, castool, "4× as fast")
    start, short = [sys.executable, "-c", "import numpy, construct"], tape("spectrum", 5, "tzx")
    yield versus("Write 5 minutes", "Python with NumPy and construct", [*wav, short], start, "within 2×")


def _convert(name: str) -> list[str]:
    return [*MILENIO, "convert", name, "out.tzx"]


def _reading(what: str, wave: NDArray[np.float64], target: str = "4× as fast") -> tuple[str, ...]:
    soundfile.write("five.wav", wave, RATE, "PCM_16")
    peer = ["audio2tape", "five.wav", "out.tzx"]
    return versus(f"Read 5 minutes of {what}", "`audio2tape`", _convert("five.wav"), peer, target, runs=3)


def _wave(image: loaders.Image) -> NDArray[np.float64]:
    wave = np.frombuffer(b"".join(loaders.render(image)), "<i2").astype(np.float64)
    return wave * (0.75 / float(wave.max()))  # It leaves room for the noise.


def read() -> Rows:
    loaders.write(loaders.read(tape("spectrum", 45, "tzx")), "side.wav")
    peer = ["audio2tape", "side.wav", "out.tzx"]
    yield versus("Read a side of 45 minutes", "`audio2tape`", _convert("side.wav"), peer, "100× as fast", runs=1)
    yield _reading("a clean recording", _wave(loaders.read(tape("spectrum", 5, "tzx"))), "25× as fast")


def noise() -> Rows:
    yield _reading("noise", np.random.default_rng(0).normal(0, 0.2, 300 * RATE).clip(-1, 1))


def music() -> Rows:
    """Chords of three notes with their harmonics, each fading for a quarter of a second or up to a whole one."""
    rng, chords = np.random.default_rng(0), list[NDArray[np.float64]]()
    while sum(map(len, chords)) < 300 * RATE:
        seconds = np.arange(rng.integers(1, 5) * RATE // 4) / RATE
        pitches = np.outer(110 * 2 ** (rng.integers(0, 48, 3) / 12), (1, 2, 3)).ravel()
        strengths = np.outer((0.3, 0.1, 0.05), (1, 0.4, 0.2)).ravel()
        chords.append(strengths @ np.sin(2 * np.pi * np.outer(pitches, seconds)) * np.exp(-2 * seconds))
    yield _reading("music", np.concatenate(chords) + rng.normal(0, 0.003, sum(map(len, chords))))


def loader() -> Rows:
    """A loader that plays a tune: short blocks, each after a pilot of its own pitch, with hiss over it all."""
    rng = Random(0)
    first = loaders.pack_tape([File("F", rng.randbytes(500), load=0x9000)], "spectrum")
    blocks = [first.block(1), first.block(2)]
    while sum(block.seconds for block in blocks) < 300:
        pulse = round(1200 * 2 ** (rng.randrange(13) / 12))
        timing = Timing(pilot=pulse, pilot_pulses=CLOCK // 3 // pulse, sync=(870, 635), zero=798, one=1596)
        blocks.append(Block.from_data(rng.randbytes(rng.randrange(260, 275)), timing, pause=0.013))
    wave = _wave(Tape.from_blocks(blocks[:-1]))
    yield _reading("a musical loader", wave + np.random.default_rng(0).normal(0, 0.02, len(wave)))


def recording(path: Path) -> Rows:
    """A WAV that is not ours to keep, such as a commercial tape's."""
    job = f"Read {path.stem}, {loaders.clock_time(soundfile.info(path).duration)}"
    yield versus(job, "`audio2tape`", _convert(str(path)), ["audio2tape", str(path), "out.tzx"], "4× as fast", runs=3)


def tzxwav() -> Rows:
    loaders.write(loaders.read(tape("spectrum", 5, "tzx")), "five.wav", overwrite=True)
    peer = ["tzxwav", "-o", "out.tzx", "five.wav"]
    yield versus("Read 5 minutes of a clean recording", "`tzxwav`", _convert("five.wav"), peer, "10× as fast", runs=3)


def _tenfold(job: str, tenth: str, commands: list[list[str]]) -> tuple[tuple[str, ...], float]:
    """The row for a job beside a tenth of it, and its peak megabytes."""
    (short, _), (long, size) = measure(*commands, runs=1)
    return (job, f"{long:.1f} s", f"{tenth} {short:.2f} s: {long / short:.1f}× its time", "within 11×"), size


def _collection(count: int) -> str:
    """A folder of different tapes: a short program and 1 to 40 KB of code, for the Spectrum or, one in four, a CPC."""
    rng, folder = Random(0), Path(f"tapes{count}")
    folder.mkdir()
    for number in range(count):
        machine, format = ("cpc", "cdt") if number % 4 == 3 else ("spectrum", "tzx")
        files = [File("F", rng.randbytes(size), load=0x4000) for size in (100, rng.randrange(1000, 40_000))]
        (folder / f"{number}.{format}").write_bytes(loaders.to_bytes(loaders.pack_tape(files, machine), format))
    return str(folder)


def catalog() -> Rows:
    few, many = ([*MILENIO, "catalog", "--csv", _collection(count)] for count in (1000, 10_000))
    each = ["sh", "-c", f'for tape in {few[-1]}/*; do tzxlist "$tape"; done']
    yield versus("`catalog` of 1,000 tapes", "`tzxlist` on each", few, each, "1× as fast", runs=3)
    (_, small), (_, large) = measure(few, many, runs=1)
    yield "Its peak memory, for 10,000", f"{large:.0f} MB", f"for 1,000 {small:.0f} MB", "the same"


def scale() -> Rows:
    for minutes in (9, 90):
        loaders.write(loaders.read(tape("spectrum", minutes, "tzx")), "mono.wav", overwrite=True)
        subprocess.run(["sox", "mono.wav", "-c", "2", f"{minutes}.wav"], check=True)
    row, size = _tenfold("Read 90 minutes of stereo", "9 minutes", [_convert("9.wav"), _convert("90.wav")])
    yield row
    yield "Its peak memory", f"{size:.0f} MB", "", "200 MB"
    second = 0.5 * np.sin(2 * np.pi * 2400 * np.arange(RATE) / RATE)
    with soundfile.SoundFile("90.wav", "w", RATE, 1, "PCM_16") as file:
        for _ in range(90 * 60):
            file.write(second)
    yield "Peak memory for 90 minutes of a tone", f"{measure(_convert('90.wav'), runs=1)[0][1]:.0f} MB", "", "200 MB"
    for count in (50, 500):
        rng = Random(count)
        files = [File(f"F{number}", rng.randbytes(20), load=0x9000) for number in range(count)]
        for format in ("tzx", "wav"):
            loaders.write(loaders.pack_tape(files, "spectrum"), f"{count}.{format}", overwrite=True)
    yield _tenfold("Read a recording of 1,000 blocks", "100 blocks", [_convert("50.wav"), _convert("500.wav")])[0]
    best = [[*MILENIO, "convert", "--best", *[f"{count}.tzx"] * 3, "out.tzx"] for count in (50, 500)]
    yield _tenfold("`--best` of three copies of 1,000 blocks", "100 blocks", best)[0]


def limits() -> Rows:
    sys.path.insert(0, str(ROOT))
    results = {}
    for name, make in import_module("tests.loaders.test_bad_input").BOMBS.items():
        Path("bomb").write_bytes(make())
        results[name] = measure([*MILENIO, "info", "bomb"], runs=1)[0]
    yield "Refusing a CAS of 60 MB", f"{results['one long CAS block'][1]:.0f} MB", "", "300 MB"
    for index, (what, shape, target) in enumerate((("Slowest", "{:.2f} s", "2 s"), ("Largest", "{:.0f} MB", "300 MB"))):
        worst = max(results, key=lambda name: results[name][index])
        yield f"{what} of {len(results)} refusals ({worst})", shape.format(results[worst][index]), "", target


def _in_window(setup: str, *words: str) -> list[str]:
    start = "import os, time; os.environ['OPENBLAS_NUM_THREADS'] = '1'\nfrom milenio.frontends.window import Window\n"
    return [sys.executable, "-c", f"{start}{setup}\nfrom milenio.cli import main; main({list(words)})"]


def _watch(body: str, *words: str) -> list[float]:
    """Run the real window, with `body` after each frame. It has `window`, `marks` and `report`."""
    setup = f"""
frame, marks = Window.frame, []
def report(*numbers): print(*numbers, flush=True); os._exit(0)
def watched(window, ticks):
    start = time.perf_counter(); frame(window, ticks)
    marks.append((start, time.perf_counter(), time.process_time()))
    {body}
Window.frame = watched"""
    return list(map(float, subprocess.run(_in_window(setup, *words), capture_output=True, check=True).stdout.split()))


def game() -> Rows:
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1920x1080x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        assert server.stdout
        os.environ.update(DISPLAY=f":{int(server.stdout.readline())}", SDL_AUDIODRIVER="dummy", MILENIO_HOME=".")
        try:
            bare = "import os, pygame as p; p.init(); p.display.set_mode((960, 792)); p.display.flip(); os._exit(0)"
            first = _in_window(
                "frame = Window.frame; Window.frame = lambda *both: (frame(*both), os._exit(0))", "play", "msx"
            )
            yield versus(
                "First frame", "a bare pygame-ce window", first, [sys.executable, "-c", bare], "within 2×", runs=15
            )
            timed = "marks[-1][0] - marks[0][0] > {} and report(*(end - start for start, end, _ in marks[1:]))"
            for job, words in (
                ("play", ("play", "cpc", "--seed", "1", "--keys", " 223")),
                ("a load", ("load", "spectrum-tape", "--auto")),
            ):
                frames = _watch(timed.format(25), *words)
                yield (
                    f"A frame of {job}, 99th percentile (in process)",
                    f"{1000 * quantiles(frames, n=100)[-1]:.1f} ms",
                    "",
                    "4 ms",
                )
            idle = "len(marks) > 400 and report((marks[-1][2] - marks[100][2]) / (marks[-1][1] - marks[100][1]))"
            share = _watch(idle, "play", "msx", "--keys", " 2A{ENTER}1B{ENTER}2")[0]
            yield "Waiting for a key (in process)", f"{100 * share:.1f} % of a core", "", "5 %"
            title = "window.stage.hint.name == 'window.game' and report(marks[-1][1] - marks[0][0])"
            slowest = max(
                _watch(title, "load", name, "--fast")[0]
                for name in ("msx-tape", "spectrum-tape", "cpc-tape", "cpc-disk")
            )
            yield "`--fast`, first frame to title, slowest release (in process)", f"{slowest:.2f} s", "", "1 s"
        finally:
            server.terminate()


def _ticks(runner: Runner) -> Iterator[int]:
    """Run until a key is needed, and give the length of each pause."""
    while not runner.wait.for_key:
        yield runner.wait.ticks or 0
        runner.step()


def _game(seed: int, keys: str) -> tuple[Game, Runner]:
    """A game with no window, at the default pace. The last of the keys has only just been pressed."""
    stage = Stage(packaged("es"), Settings())
    stage.switch_on(new_computer(loaders.Machine.MSX))
    game = app.game_on(stage, stage.assets, Session(SaveFile(), seed))
    runner = Runner(stage, game.run())
    for key in keys:
        runner.press(key)
    return game, runner


def computer_turns(seed: int) -> list[float]:
    """The seconds from each hand-over to the next, by the game's own clock, as a normal and an expert computer play."""
    (game, runner), starts, now = _game(seed, " 223"), list[int](), 0
    scene = None
    for ticks in _ticks(runner):
        if game.ui.canvas.palette == "race" and game.ui.scene != scene:
            scene = game.ui.scene
            starts.append(now)
        now += ticks
    return [(end - start) / TICKS_A_SECOND for start, end in pairwise(starts)]


def turns() -> Rows:
    seconds = [turn for seed in range(10) for turn in computer_turns(seed)]
    job = f"A computer's turn, mean of {len(seconds)} in 10 games (by the game's clock)"
    yield job, f"{mean(seconds):.2f} s", f"the longest {max(seconds):.2f} s", ""


def web() -> Rows:
    from scripts.website.measure import rows  # It needs Playwright, and the other groups do not.

    return rows()


def main(*names: str) -> None:
    for package in ("loaders", "milenio"):  # As pip does when it installs them.
        compileall.compile_dir(ROOT / package, quiet=1)
    groups = write, read, noise, music, loader, tzxwav, scale, limits, catalog, game, turns, web
    jobs: dict[str, Callable[[], Rows]] = {job.__name__: job for job in groups}
    jobs |= {name: partial(recording, Path(name).resolve()) for name in names if name.lower().endswith(".wav")}
    if unknown := set(names) - set(jobs):
        sys.exit(f"there is no group {min(unknown)}; they are {', '.join(jobs)}")
    os.environ["PYTHONPATH"] = str(ROOT)
    print("| job | Milenio | beside | target |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name in names or jobs:
            for row in jobs[name]():
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
