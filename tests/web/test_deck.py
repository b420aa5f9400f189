"""The page's deck keeps its tape and its place."""

import zipfile

import pytest
from playwright.sync_api import expect

from scripts.website.browser import PHONE
from tests.milenio.test_parts import STOP, STOP_48K, blocks, code, label, levels, tzx
from tests.web.visiting import button, check_fit

pytestmark = pytest.mark.slow


def test_the_block_the_stops_and_the_message_outlast_every_switch_a_cancel_and_a_reload(visit):
    files = blocks(code("A"), machine="msx")
    with zipfile.ZipFile("sides.zip", "w") as archive:
        archive.write(levels(), "a.tzx")
        archive.write(tzx(files, STOP, label("Two"), files, STOP_48K, files, name="b.tsx"))
    page = visit.open("#deck", **PHONE)
    current, play = page.locator("#blocks [aria-current] span").first, button(page, "Play")
    page.set_input_files("#own-tape-file", "sides.zip")
    page.select_option("#side", "sides.zip/b.tsx")
    expect(page.locator("#command")).to_contain_text("BLOAD")
    check_fit(page)
    page.locator("#blocks button").nth(1).tap()
    expect(current).to_have_text("2")
    play.press("Enter")
    expect(page.locator("#deck-status")).to_contain_text("asks to be stopped")
    expect(play).to_be_focused()

    def check():
        expect(page.locator("#job")).to_be_hidden()
        expect(play).to_be_enabled()
        assert current.inner_text() == "5" and "Two" in page.locator("#deck-part").inner_text()

    page.select_option("#speed", "3675")
    for switch in ("#invert", "#stereo", "#is-48k"):
        check()
        page.click(switch)
    check()
    assert page.locator("#blocks p").count() == 2 and "asks to be stopped" in page.locator("#deck-status").inner_text()
    page.evaluate("speed.value = '1200', speed.onchange(), document.getElementById('cancel').click()")
    check()
    page.reload()
    expect(current).to_be_visible()
    check()
    assert page.input_value("#speed") == "3675" and page.is_checked("#stereo")
    assert page.evaluate("navigator.mediaSession.metadata.title").startswith("Part 2: Two")
