"""The site's rows of the benchmark, measured in Chromium."""

import io
import re
import shutil
import time
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

import av
import numpy as np
from playwright.sync_api import Browser

import loaders
from loaders import Machine
from milenio.release.build import release_image
from scripts.website.browser import PHONE, chromium, served
from scripts.website.build import Site, build
from scripts.website.server import compressed

_VISITS, _SECONDS_OF_PLAY = 5, 20
_SIDE_SECONDS, _RATE = 45 * 60, 44_100
_BARE_WORKER = b"""
import { loadPyodide } from "./pyodide/pyodide.js";
import createPyodideModule from "./pyodide/asm.js";
const numpy = fetch("numpy.zip").then((response) => response.arrayBuffer());
const pyodide = await loadPyodide({ indexURL: "pyodide/", createPyodideModule });
pyodide.unpackArchive(await numpy, "zip");
pyodide.runPython("import numpy");
postMessage("");
"""
_BARE_SCRIPT = b'new Worker("bare-worker.js", { type: "module" }).onmessage = () => (document.body.ariaBusy = "false");'
_FRAMES = """seconds => new Promise(done => {
    const frames = [];
    document.getElementById("play").addEventListener("frame", ({ detail }) => detail.drew && frames.push(detail.ms));
    setTimeout(() => done(frames), 1000 * seconds);
})"""


def _bare(site: Site) -> Site:
    """Return a page that only starts the same Pyodide and imports the same NumPy."""
    with (
        zipfile.ZipFile(io.BytesIO(site["packages.zip"])) as whole,
        zipfile.ZipFile(packed := io.BytesIO(), "w") as part,
    ):
        for member in whole.infolist():
            if member.filename.startswith("numpy"):
                part.writestr(member, whole.read(member))
    page = b'<!doctype html><body>.<script src="bare.js"></script>'
    return {"bare.html": page, "bare.js": _BARE_SCRIPT, "bare-worker.js": _BARE_WORKER, "numpy.zip": packed.getvalue()}


def _first_visit(browser: Browser, address: str) -> float:
    """Return the seconds until a browser with nothing cached has the page ready."""
    with browser.new_context(**PHONE) as context:
        page, start = context.new_page(), time.perf_counter()
        page.goto(address)
        page.wait_for_selector("[aria-busy=false]", timeout=120_000)
        return time.perf_counter() - start


def _frames(browser: Browser, address: str) -> list[float]:
    """Return the milliseconds from asking for each frame to having drawn it, while two computers play."""
    with browser.new_context(**PHONE) as context:
        page = context.new_page()
        page.goto(address)
        page.wait_for_selector("[aria-busy=false]", timeout=120_000)
        for key in ("Space", "2", "2", "3", "Enter"):
            page.wait_for_timeout(1000)
            page.keyboard.press(key)
        return list(page.evaluate(_FRAMES, _SECONDS_OF_PLAY))


def _side(path: Path) -> int:
    """Write a stereo M4A of a tape, over and over for 45 minutes, and return how many files it holds."""
    tape = release_image("spectrum-tape", "en")
    wave = np.frombuffer(b"".join(loaders.render(tape)), "<i2").astype(np.float32) / 0x10000
    times = -(-_SIDE_SECONDS * _RATE // len(wave))
    with av.open(str(path), "w") as container:
        stream = container.add_stream("aac", _RATE, layout="stereo", options={"aac_coder": "fast"})
        for _ in range(times):
            frame = av.AudioFrame.from_ndarray(np.stack([wave, wave]), "fltp", "stereo")
            frame.sample_rate = _RATE
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return times * len(tape.files)


def _megabytes(process: int) -> float:
    """Return a process's share of the memory in use, as Linux counts it."""
    try:
        found = re.search(r"Pss:\s+(\d+)", Path(f"/proc/{process}/smaps_rollup").read_text())
    except OSError:
        return 0
    return int(found[1]) / 1000 if found else 0


def _long_recording(browser: Browser, address: str) -> tuple[str, ...]:
    with TemporaryDirectory() as folder:
        files = _side(side := Path(folder, "side.m4a"))
        # Any other context is a private window, whose disk is in memory.
        launch = partial(browser.browser_type.launch_persistent_context, executable_path=shutil.which("chromium"))
        with launch(Path(folder, "profile"), **PHONE) as context:
            page = context.pages[0]
            page.goto(address + "#inside")
            page.wait_for_selector("body.ready", timeout=120_000)
            assert context.browser
            session, start, tab, whole = context.browser.new_browser_cdp_session(), time.perf_counter(), 0.0, 0.0
            page.set_input_files("#choose-file", side)
            while page.locator("#result").is_hidden() and page.locator("#message").is_hidden():
                sizes = [_megabytes(each["id"]) for each in session.send("SystemInfo.getProcessInfo")["processInfo"]]
                tab, whole = max(tab, *sizes), max(whole, sum(sizes))
                page.wait_for_timeout(200)
            found = page.locator("#files tbody tr:not(.bad)").count()
    job = f"Peak memory of the tab for a 45-minute stereo M4A, which gave {found} of {files} files"
    return job, f"{tab:.0f} MB", f"the whole browser {whole:.0f} MB; {time.perf_counter() - start:.0f} s", "500 MB"


def rows() -> Iterator[tuple[str, ...]]:
    site = build()
    size = sum(min(len(compressed(content)), len(content)) for content in site.values())
    yield "The site's download, compressed", f"{size / 1e6:.1f} MB", "", "12 MB"
    with served(site | _bare(site)) as server, chromium() as browser:
        address = f"http://localhost:{server.server_port}/"
        for content in server.site.values():
            compressed(content)
        visits = [[_first_visit(browser, address + page) for page in ("#play", "bare.html")] for _ in range(_VISITS)]
        ours, bare = map(median, zip(*visits, strict=True))
        beside = f"a bare Pyodide with NumPy {bare:.1f} s: {ours / bare:.2f}× its time"
        yield "A first visit, until the game takes keys", f"{ours:.1f} s", beside, "within 1.5×"
        frames = [ms for machine in Machine for ms in _frames(browser, f"{address}?machine={machine}&seed=1")]
        job = f"A tick with its picture in the browser, 99th percentile of {len(frames):,}"
        yield job, f"{quantiles(frames, n=100)[98]:.1f} ms", f"the median {median(frames):.1f} ms", "20 ms"
        yield _long_recording(browser, address)
