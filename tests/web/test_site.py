"""The built site in Chromium, as a person uses it."""

import base64
import http.client
import io
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from playwright.sync_api import expect

import loaders
from loaders import File
from milenio import app
from milenio.assets.sources import packaged
from milenio.frontends.host import in_view
from milenio.scenes.flow import Session
from milenio.stage import Runner, Stage
from milenio.storage.saves import SaveFile
from milenio.storage.settings import Settings
from scripts.website.browser import PHONE, SIDEWAYS
from scripts.website.downloads import PAGE, fetch
from tests.milenio.desktop import running, until
from tests.tools import MEDIA, ROOT, noise, program, saved, tool
from tests.web.visiting import button, check_fit, downloaded, drop, kept


def test_the_script_is_linted_and_typed():
    npm = program("npm")
    fetch()
    tool(npm, "run", "check", cwd=PAGE)


@pytest.mark.slow
def test_a_whole_game_by_touch_on_a_phone_from_its_tape_with_a_reload(visit):
    page = visit.open("?seed=3", **PHONE)
    check_fit(page)
    page.get_by_role("link", name="Play").first.tap()
    for words in ("Amstrad CPC", "Tape", "Type it", "Play", "LOAD NOW"):
        button(page, words).tap()
        check_fit(page)
    expect(page.locator("#device")).to_be_hidden()
    button(page, "Start").tap()
    for words in (
        "2 players",
        "Z",
        "I'm Z",
        "Astronaut",
        "Computer: expert",
        "Game length: Full, 20 min",
        "Start the game",
    ):
        button(page, words).tap()
        check_fit(page)
    deadline, reloaded = time.monotonic() + 400, False
    while not any("/wins/" in name for name in kept(page)) or not page.locator("#choices button").count():
        assert time.monotonic() < deadline
        # Whatever is last: the longest move, passing, and ENTER for all else.
        target = page.evaluate(
            """() => { const all = [...document.querySelectorAll("#pad button")].filter(each => each.offsetWidth);
                 const { x, y, width, height } = all.at(-1).getBoundingClientRect();
                 return [x + width / 2, y + height / 2, all.at(-1).textContent] }"""
        )
        if target[2] == "Pass" and not reloaded:
            page.wait_for_timeout(1000)  # The last tap may still be on its way.
            if not (reloaded := button(page, "Pass").is_visible()):
                continue
            before = kept(page)
            page.set_viewport_size(SIDEWAYS["viewport"])
            page.reload()
            expect(button(page, "Pass")).to_be_visible()
            assert kept(page) == before and any("/save" in name for name in before)
            check_fit(page)
        else:
            page.touchscreen.tap(*target[:2])
    assert reloaded and not any("/save" in name for name in kept(page))
    expect(page.locator("#message")).to_be_hidden()


def pixels_on(page):
    address = page.evaluate("document.getElementById('screen').toDataURL()")
    return PIL.Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))).convert("RGB")


@pytest.mark.slow
def test_the_same_seed_and_keys_give_the_desktops_pixels(visit):
    page = visit.open()
    for machine, language in (("msx", "es"), ("spectrum", "en"), ("cpc", "es")):
        page.evaluate("localStorage.clear(), sessionStorage.clear()")
        page.goto(f"{visit.address}?machine={machine}&lang={language}&seed=130")
        expect(page.locator("#enter")).to_be_visible()
        stage = Stage(packaged(language), Settings())
        runner = Runner(stage, app.direct(stage, loaders.Machine(machine), Session(SaveFile(), 130, attended=True)))
        for key in [" ", "2", "a", "ñ", "enter", "5", "l", "enter", "1", "enter", " ", "2", "1", "2", "3"]:
            page.evaluate(
                "key => dispatchEvent(new KeyboardEvent('keydown', { key }))", key
            ) if key == "ñ" else page.keyboard.press(key.capitalize() if key == "enter" else key)
            runner.press(key)
            while not runner.wait.for_key and not runner.wait.for_reader:
                runner.step()
            if stage.pointer.buttons():
                left, top, width, height = in_view(stage)
                wanted = stage.screen.picture().to_pillow().crop((left, top, left + width, top + height))
                until(lambda: pixels_on(page).resize(wanted.size, PIL.Image.Resampling.NEAREST) == wanted)  # noqa: B023
            else:
                page.wait_for_timeout(300)


@pytest.mark.slow
def test_dropped_files_are_shown_as_text_converted_or_refused(visit):
    page, message = visit.open(**PHONE), "#message-text"
    markup = '<img src="x">'
    program_file = loaders.tokenise(f"10 REM {markup}", "zx", name="<b>hi")
    tape = loaders.pack_tape([program_file, File("", noise(300), loaders.FileType.BLOCK)], "zx")
    loaders.write(tape, "año & co.tzx", title=markup)
    drop(page, "año & co.tzx")
    expect(page.locator("#listing pre")).to_contain_text(markup)
    expect(page.locator("#files td").first).to_have_text("<b>hi")
    expect(page.locator("#summary")).to_contain_text(markup)
    assert not page.locator("#result img, #result b").count()
    check_fit(page)
    assert downloaded(page, page.locator("#files button").first)[1] == program_file.data
    page.select_option("#format", "dsk")
    page.locator("#convert .main").click()
    expect(page.locator(message)).to_contain_text("has no header")
    name, content = downloaded(page, button(page, "Go on anyway"))
    assert name == "año & co.dsk" and loaders.read(content).files[0].data == program_file.data

    drop(page, saved("junk.tap", b"<html>" * 99))
    expect(page.locator(message)).to_contain_text("junk.tap: its first bytes")
    with Path("huge.dsk").open("wb") as stream:
        stream.truncate(200 << 20)
    page.set_input_files("#choose-file", "huge.dsk")
    expect(page.locator(message)).to_contain_text("huge.dsk: it is larger than 64 MB")

    loaders.write(tape, "side.wav")
    tool("sox", "side.wav", "-c", 2, "-r", 48000, "side.mp3", "vol", 0.5)
    for recording in ("side.wav", "side.mp3"):
        drop(page, recording)
        expect(page.locator("#image-name")).to_have_text(recording)
        page.select_option("#format", "tap")
        assert downloaded(page, page.locator("#convert .main"))[1] == loaders.to_bytes(tape, "tap")
    drop(page, MEDIA / "milenio-cpc.dsk")
    expect(page.locator("#picture canvas")).to_be_visible()


@pytest.mark.slow
def test_it_works_offline_and_takes_a_new_version_by_itself(visit):
    page, files = visit.open(), visit.server.site
    expect(page.locator("#state")).to_contain_text("no network")
    assert page.context.new_cdp_session(page).send("Page.getAppManifest")["errors"] == []
    visit.server.site = {}
    page.context.set_offline(True)
    page.goto(visit.address + "?machine=msx#deck")
    expect(page.locator("#command")).to_have_text('BLOAD"CAS:",R')
    page.context.set_offline(False)
    worker, words = "some/path/sw.js", "some/path/site.js"
    changes = {worker: (b'const VERSION = "', b'const VERSION = "2'), words: (b"Look inside", b"Look within")}
    visit.server.site = files | {name: files[name].replace(*change) for name, change in changes.items()}
    page.goto(visit.address)
    expect(page.get_by_role("heading", name="Look within")).to_be_visible()
    assert len(page.evaluate("caches.keys()")) == 1


def runs_in(samples):
    """The length of each stretch at one level, where it is not silent. Chromium fades the first 5 ms in."""
    loud = np.flatnonzero(samples)
    return np.diff(np.flatnonzero(np.diff(samples[loud[0] + 441 : loud[-1]])))


@pytest.mark.slow
@pytest.mark.parametrize("visit", [True], indirect=True)
def test_the_card_gets_the_tapes_own_samples_from_a_busy_page_and_the_deck_waits_at_a_stop(visit):
    parts = [loaders.pack_tape([File("", noise(400, seed), loaders.FileType.BLOCK)], "zx") for seed in (1, 2)]
    first, second = (loaders.to_bytes(part, "tzx") for part in parts)
    saved("two.tzx", first + b"\x20\0\0" + second[10:])
    page = visit.open("#deck", **PHONE)
    page.set_input_files("#own-tape-file", "two.tzx")
    expect(button(page, "Play")).to_be_enabled()
    check_fit(page)
    record = [program("parec"), "-d", "null.monitor", "--raw", "--format=s16le", "--rate=44100", "--channels=2"]
    with Path("heard.raw").open("wb") as heard, running([*record, "--latency-msec=100"], stdout=heard):
        until(lambda: Path("heard.raw").stat().st_size)
        button(page, "Play").tap()
        expect(button(page, "Pause")).to_be_visible()
        page.evaluate("() => { for (const end = Date.now() + 4000; Date.now() < end; ); }")
        expect(page.locator("#deck-status")).to_contain_text("asks to be stopped")
        page.wait_for_timeout(1000)
    assert page.locator("#blocks [aria-current] span").first.inner_text() == "3"
    samples = np.fromfile("heard.raw", "<i2")[::2]
    wanted = np.frombuffer(b"".join(loaders.render(parts[0])), "<i2")
    pulses = runs_in(wanted)
    heard = runs_in(samples)
    assert len(pulses) > 9000 and abs(len(heard) - len(pulses)) <= 1 and np.array_equal(heard[-9600:], pulses[-9600:])


@pytest.mark.slow
def test_the_server_gives_out_the_site_and_nothing_else(site):
    command = [sys.executable, "-m", "scripts.website"]
    with running([*command, "--port", "0"], cwd=ROOT, stdout=subprocess.PIPE, text=True) as server:
        port = int(server.stdout.readline().split(":")[2].partition("/")[0])
        for path, status in {
            "/": 200,
            "/worker.js?x": 200,
            "/README.md": 404,
            "/../README.md": 404,
            "/pyodide/": 404,
        }.items():
            connection = http.client.HTTPConnection("127.0.0.1", port)
            connection.request("GET", path)
            response = connection.getresponse()
            assert response.status == status and (status == 404 or response.read() in site.values())
            connection.close()
    Path("mine").mkdir()
    saved("mine/index.html", b"my own")
    refusal = subprocess.run([*command, "--build", Path("mine").resolve()], cwd=ROOT, capture_output=True, text=True)
    assert refusal.returncode == 1 and "name a new or an empty folder" in refusal.stderr
