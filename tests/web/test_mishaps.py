"""The site in Chromium, under real fingers and when things go wrong."""

import io
import json
import re
import shutil
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

import loaders
from loaders import File
from milenio.storage.saves import decode
from scripts.website import server
from scripts.website.browser import PHONE, SIDEWAYS
from scripts.website.downloads import fetch
from tests.milenio.desktop import until
from tests.tools import MEDIA, ROOT, noise, tool
from tests.web.visiting import button, downloaded, drop, kept

pytestmark = pytest.mark.slow
SMALL = PHONE | {"viewport": {"width": 320, "height": 568}}
WASM = "some/path/pyodide/pyodide.asm.wasm"


def hold(page, control, *times):
    """Put a finger on the control's middle, and lift it and put it back after each of these milliseconds."""
    control.tap(trial=True)
    box, session = control.bounding_box(), page.context.new_cdp_session(page)
    finger = [{"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}]
    for number, milliseconds in enumerate((*times, 600)):
        kind, points = ("touchEnd", []) if number % 2 else ("touchStart", finger)
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        page.wait_for_timeout(milliseconds)


def begin(page, name):
    page.get_by_role("button", name=re.compile("^(Start|New game)$", re.IGNORECASE)).tap()
    for words in ("2 players", name, f"I'm {name}", "Astronaut", "Computer: expert", "Start the game"):
        button(page, words).tap()
    expect(button(page, "Start the game")).to_be_hidden()


def bookmark(page):
    return json.loads(page.evaluate("sessionStorage['milenio-bookmark']"))


def month_in(save):
    return decode(save.encode()).state.players[0].month


def test_a_touch_chooses_only_what_it_began_on_and_the_next_button_is_in_view(visit):
    page = visit.open("?machine=msx&seed=3", **SMALL)
    hold(page, button(page, "Start"), 450)
    expect(button(page, "2 players")).to_be_visible()
    button(page, "2 players").tap()
    for size in (SIDEWAYS["viewport"], {"width": 568, "height": 320}, SMALL["viewport"]):
        page.set_viewport_size(size)
        expect(page.get_by_role("button", name="I'm")).to_be_in_viewport(ratio=1)
    hold(page, page.get_by_role("button", name="I'm"), 60, 80, 60)
    hold(page, button(page, "Astronaut"), 60, 80, 60)  # A computer player's button comes up in its place.
    expect(button(page, "Computer: easy")).to_be_visible()
    for words in ("Computer: expert", "Start the game"):
        button(page, words).tap()
    for _ in range(12):
        hold(page, page.locator("#enter"), 100) if page.locator("#enter").is_visible() else None
    month = page.get_by_role("button", name="1 month")
    expect(month).to_be_visible()
    assert [month_in(text) for text in kept(page).values()] == [0]
    hold(page, month, 60, 80, 60)
    expect(button(page, "Pass")).to_be_visible()
    assert [month_in(text) for text in kept(page).values()] == [1]


def test_a_tab_keeps_its_own_game_through_a_reload_a_language_an_import_and_a_link(visit):
    page = visit.open("?machine=msx&seed=3", **PHONE)
    begin(page, "A")
    other = page.context.new_page()
    other.goto(visit.address + "?machine=msx")
    begin(other, "B")
    mine = bookmark(page)
    assert mine["save"] != bookmark(other)["save"] and len(kept(page)) == 2
    page.reload()
    page.get_by_role("link", name="Home").first.tap()
    button(page, "Español").tap()
    page.set_input_files("#import-file", ROOT / "tests/fixtures/browser-1/milenio-games.zip")
    expect(page.locator("#message")).to_contain_text("Importad")
    page.get_by_role("link", name="Jugar").first.tap()
    expect(page.locator("#play")).to_have_attribute("aria-busy", "false")
    page.goto(visit.address + "?machine=CPC")
    expect(page.locator("#play")).to_have_attribute("aria-busy", "false")
    assert bookmark(page) == mine | {"machine": "cpc"} and "machine" not in page.url


def test_quit_asks_first_when_the_storage_is_full(visit):
    page = visit.open("?machine=msx", **PHONE)
    page.evaluate(
        """() => { for (let size = 1 << 22, n = 0; size; n++)
             try { localStorage.setItem(n, "x".repeat(size)) } catch { size >>= 1 } }"""
    )
    begin(page, "A")
    expect(page.locator("#message")).to_contain_text("would not keep")
    for words in ("Close", "Menu", "Quit"):
        button(page, words).tap()
    page.wait_for_timeout(1000)
    expect(page.locator("#play")).to_be_visible()
    page.get_by_role("link", name="Home").first.tap()
    assert len(zipfile.ZipFile(io.BytesIO(downloaded(page, page.locator("#export"))[1])).namelist()) == 1


def test_a_broken_download_is_told_and_a_wrong_media_type_does_no_harm(visit, monkeypatch):
    whole = visit.server.site
    for broken in ({WASM: whole[WASM][:100_000]}, {"some/path/packages.zip": b"<html>"}):
        visit.server.site = whole | broken
        page = visit.open()
        expect(page.locator("#message")).to_contain_text("did not arrive whole")
        expect(page.locator("#starting")).to_be_hidden()
    visit.server.site = whole
    monkeypatch.setitem(server._TYPES, ".wasm", "application/octet-stream")
    button(page, "Try again").click()
    expect(page.locator("#state")).to_contain_text("Ready")
    visit.trouble.clear()  # The browser has its own say about each failure.


def test_a_dropped_folder_is_one_list_and_a_cancelled_job_costs_nothing(visit):
    Path("box/inner").mkdir(parents=True)
    shutil.copy(MEDIA / "milenio-cpc.dsk", "box/inner")
    files = [File(name, noise(99), load=0x9000) for name in ("ONE", "TWO")]
    with zipfile.ZipFile("tapes.bin", "w") as archive:
        archive.writestr("a.tap", loaders.to_bytes(loaders.pack_tape(files, "zx"), "tap"))
    page = visit.open()
    brought = {
        "items": [],
        "files": [str(Path(name).resolve()) for name in ("box", "tapes.bin")],
        "dragOperationsMask": 1,
    }
    session = page.context.new_cdp_session(page)
    for kind in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": kind, "x": 99, "y": 99, "data": brought})
    expect(page.locator("#member option")).to_have_text(["box/inner/milenio-cpc.dsk", "tapes.bin/a.tap"])
    page.select_option("#cpc-mode", "2")
    expect(page.locator("#picture select")).to_have_count(3)
    page.select_option("#member", "tapes.bin/a.tap")
    page.get_by_label("ONE", exact=True).uncheck()
    page.select_option("#format", "wav")
    page.evaluate("document.getElementById('convert').requestSubmit(), document.getElementById('cancel').click()")
    page.select_option("#format", "tap")
    assert [file.name for file in loaders.read(downloaded(page, page.locator("#convert .main"))[1]).files] == ["TWO"]


def test_a_slow_drop_gives_way_to_a_later_one(visit):
    loaders.write(loaders.read(MEDIA / "milenio-msx.cas"), "slow.wav")
    tool("sox", "slow.wav", "slow.ogg")
    page = visit.open("#inside")
    page.set_input_files("#choose-file", "slow.ogg")
    expect(page.locator("#job-name")).to_contain_text("slow.ogg")
    drop(page, MEDIA / "milenio-cpc.dsk")
    expect(page.locator("#picture canvas")).to_be_visible()
    expect(page.locator("#job")).to_be_hidden()
    assert page.locator("#image-name").inner_text() == "milenio-cpc.dsk" and page.locator("#message").is_hidden()


def test_a_new_version_waits_while_a_file_is_open(visit):
    page, worker = visit.open(), "some/path/sw.js"
    expect(page.locator("#state")).to_contain_text("no network")
    page.reload()
    drop(page, MEDIA / "milenio-cpc.dsk")
    expect(page.locator("#picture canvas")).to_be_visible()
    visit.server.site[worker] = visit.server.site[worker].replace(b'VERSION = "', b'VERSION = "2')
    page.evaluate("navigator.serviceWorker.ready.then((registration) => registration.update())")
    until(lambda: page.evaluate("navigator.serviceWorker.ready.then((registration) => !!registration.waiting)"))
    page.get_by_role("link", name="Home").last.click()
    page.get_by_role("link", name="Look inside").click()
    expect(page.locator("#picture canvas")).to_be_visible()


def test_the_site_is_small_and_carries_its_licences(site):
    assert sum(min(len(each), len(server.compressed(each))) for each in site.values()) <= 12e6
    text = site["licences.txt"].decode()
    assert "Mozilla Public License Version 2.0" in text and "PYTHON SOFTWARE FOUNDATION LICENSE" in text
    assert all(f"======== {wheel.name.partition('-')[0]}-" in text for wheel in fetch())
