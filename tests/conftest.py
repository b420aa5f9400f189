import os
import re
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from milenio.cli import main

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=120, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", settings.get_profile("seeded"), derandomize=False, max_examples=20_000)
settings.load_profile("seeded")

LENGTHY = re.compile(
    r"native/|test_(application|audio_in|cassette|game|lost_blocks|process|releases|site|sound|verdicts|window)\.py"
)
"""These play whole games, wear out recordings or wait in real time, which takes most of a run."""


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the checks that take long")
    parser.addoption(
        "--quick", action="store_true", help="run the first case of each test, in all but the lengthy files"
    )


def pytest_collection_modifyitems(config, items):
    kept = [item for item in items if config.getoption("--slow") or "slow" not in item.keywords]
    if config.getoption("--quick"):
        firsts = {item.function: item for item in reversed(kept)}
        kept = [item for item in kept if firsts[item.function] is item and not LENGTHY.search(item.nodeid)]
    config.hook.pytest_deselected(items=list(set(items) - set(kept)))
    items[:] = kept


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"in CI a skip fails: {report.longrepr[2]}"
    return report


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Each test has a folder, a home and a silent, invisible desktop of its own."""
    monkeypatch.chdir(tmp_path)
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    chosen = {"MILENIO_HOME": str(tmp_path / "home"), "LANG": "C.UTF-8"}
    for name, value in (chosen | {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}).items():
        monkeypatch.setenv(name, value)


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run a command line. It must end with the status given."""

    def run(*words, status=0):
        capsys.readouterr()
        outcome = Outcome(main([str(word) for word in words]), *capsys.readouterr())
        assert outcome.status == status, outcome.err
        return outcome

    return run


@pytest.fixture
def without_simulator(monkeypatch):
    """SkoolKit is not installed."""
    monkeypatch.setattr("loaders.running.simulator._programs", dict)
