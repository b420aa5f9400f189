"""The built site in Safari's engine, by plain WebDriver."""

import http.client
import json
import os
import socket
from contextlib import suppress
from pathlib import Path

import pytest

from scripts.website.browser import served
from tests.milenio.desktop import pulseaudio, running, until, x_server
from tests.tools import program

pytestmark = pytest.mark.slow
PATIENCE = 120


class Safari:
    def __init__(self, port):
        self.port, self.path = port, "/session"
        self.path += "/" + until(self._session, PATIENCE)["sessionId"]

    def _session(self):
        with suppress(ConnectionError):
            return self.ask("", capabilities={})

    def ask(self, path, method="POST", **body):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        connection.request(method, self.path + path, json.dumps(body))
        response = connection.getresponse()
        value = json.load(response)["value"]
        connection.close()
        assert response.status == 200, value
        return value

    def value(self, script):
        return self.ask("/execute/sync", script=f"return {script}", args=[])

    def wait(self, script):
        return until(lambda: self.value(script), PATIENCE)

    def click(self, words):
        element = self.wait(
            f"""[...document.querySelectorAll("button, a")].find(each => each.offsetWidth && !each.disabled
                  && !each.closest("[aria-disabled=true], [aria-busy=true]") && each.innerText.includes({words!r}))"""
        )
        self.ask(f"/element/{next(iter(element.values()))}/click")


@pytest.fixture
def safari(site, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [program("WebKitWebDriver"), f"--port={port}"]
    with pulseaudio(monkeypatch), x_server() as display, served(site) as server:
        own = {"DISPLAY": display, "HOME": str(Path.cwd()), "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
        with running(command, env=os.environ | own):
            browser = Safari(port)
            browser.ask("/url", url=f"http://localhost:{server.server_port}/?lang=en&seed=3")
            yield browser
            browser.ask("", "DELETE")


def test_the_three_uses_work_in_safaris_engine(safari):
    for words in ("Play", "MSX", "Just play", "Start", "2 players", "I'm", "Chef", "expert", "Start the game"):
        safari.click(words)
    safari.wait("Object.keys(localStorage).some(name => name.startsWith('milenio/save'))")
    safari.ask("/refresh")
    safari.wait("document.querySelector('#play[aria-busy=false]') && !document.querySelector('#play').hidden")
    assert safari.value("JSON.parse(sessionStorage['milenio-bookmark']).save")
    for words in ("Home", "Look inside", "Try one of ours"):
        safari.click(words)
    assert "LOAD" in safari.wait("document.querySelector('#listing pre')?.textContent")
    safari.click("Play it on the deck")
    safari.click("Play")
    safari.wait("document.querySelector('audio').currentTime > 1")
    assert safari.value("document.querySelector('#message').hidden")
