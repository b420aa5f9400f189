"""The built site, and a browser on it."""

from contextlib import nullcontext

import pytest

from scripts.website.browser import chromium, served
from scripts.website.build import build
from tests.milenio.desktop import pulseaudio
from tests.tools import program
from tests.web.visiting import Visit


@pytest.fixture(scope="session")
def site():
    program("npm"), program("chromium")
    return build()


@pytest.fixture
def visit(site, request, monkeypatch):
    has_card = getattr(request, "param", False)
    with (
        pulseaudio(monkeypatch) if has_card else nullcontext(),
        served({f"some/path/{name}": content for name, content in site.items()}) as server,
        chromium(ignore_default_args=["--mute-audio"] * has_card) as browser,
    ):
        yield (visit := Visit(server, browser))
    assert not visit.trouble
