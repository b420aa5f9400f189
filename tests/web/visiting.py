"""What the tests do to the site in a browser."""

import base64
import json
from pathlib import Path

from playwright.sync_api import expect

PATIENCE = 60_000
"""Milliseconds. Python takes seconds to start on a busy machine."""
FINGER = 44
expect.set_options(timeout=PATIENCE)


class Visit:
    """A browser on the site, which a host keeps under a path. Any error or outside request fails the test."""

    def __init__(self, server, browser):
        self.server, self.browser, self.trouble = server, browser, []
        self.address = f"http://localhost:{server.server_port}/some/path/"

    def open(self, link="", **device):
        context = self.browser.new_context(locale="en-GB", **device)
        context.set_default_timeout(PATIENCE)
        context.on(
            "request",
            lambda request: (
                request.url.startswith(("data:", "blob:", self.address[:-10])) or self.trouble.append(request.url)
            ),
        )
        page = context.new_page()
        page.on("pageerror", self.trouble.append)
        page.on("console", lambda message: message.type == "error" and self.trouble.append(message.text))
        page.goto(self.address + link)
        return page


def button(page, words):
    return page.get_by_role("button", name=words, exact=True)


def kept(page):
    return {
        name: json.loads(value)["text"] for name, value in page.evaluate("({...localStorage})").items() if "/" in name
    }


def check_fit(page):
    """Nothing sticks out sideways, and a finger can hit every control."""
    sizes = page.evaluate(
        """() => [...document.querySelectorAll("button, a, select")].filter(each => each.checkVisibility())
             .map(each => [each.textContent, Math.min(each.offsetWidth, each.offsetHeight)])"""
    )
    assert sizes and [each for each in sizes if each[1] < FINGER] == []
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]


def drop(page, path):
    transfer = page.evaluate_handle(
        """([name, text]) => { const transfer = new DataTransfer();
             transfer.items.add(new File([Uint8Array.from(atob(text), letter => letter.charCodeAt())], name));
             return transfer }""",
        [Path(path).name, base64.b64encode(Path(path).read_bytes()).decode()],
    )
    page.dispatch_event("body", "drop", {"dataTransfer": transfer})


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value.suggested_filename, Path(download.value.path()).read_bytes()
