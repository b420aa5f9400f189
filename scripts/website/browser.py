"""The site in Chromium, for the tests, the benchmark and the docs' pictures."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread
from typing import Any

from playwright.sync_api import Browser, sync_playwright

from milenio.errors import MilenioError
from scripts.website.build import Site
from scripts.website.server import Server

PHONE: dict[str, Any] = {
    "viewport": {"width": 390, "height": 664},
    "device_scale_factor": 2,
    "has_touch": True,
    "is_mobile": True,
}
"""What a common phone's browser leaves of its screen, upright."""
SIDEWAYS = PHONE | {"viewport": {"width": 750, "height": 342}}


@contextmanager
def served(site: Site) -> Iterator[Server]:
    """Yield a server of these files on a free port of this computer."""
    with Server("127.0.0.1", 0) as server:
        server.site = site
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def chromium(**options: Any) -> Iterator[Browser]:
    """Yield the Chromium that is on the PATH."""
    if not (path := shutil.which("chromium")):
        raise MilenioError("chromium is not installed")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path, **options) as browser:
        yield browser
