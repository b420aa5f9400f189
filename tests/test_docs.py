"""Every command and example in the docs runs, in the order of its page."""

import re
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest

from tests.milenio.driver import leave_unattended
from tests.milenio.test_cassette import BEST_CARD, file_card
from tests.tools import MEDIA, ROOT

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
ELSEWHERE = {"scripts/play", "scripts/test", "scripts/web"}
"""test_install.py runs the first, the second runs this, and test_site.py runs the third."""


def examples(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_the_examples_run(page, cli, monkeypatch):
    shutil.copytree(MEDIA, "media")
    leave_unattended(monkeypatch)
    names = {}
    for language, text in examples(page):
        if language == "python":
            exec(text, names)
        elif language == "basic":
            Path("hello.bas").write_text(text, "utf-8")
        elif language == "toml":
            Path("home").mkdir(exist_ok=True)
            Path("home/keys.toml").write_text(text)
            cli("play", "msx")
        else:
            for program, *words in (shlex.split(line, comments=True) for line in text.splitlines()):
                if "cassette" in words:
                    file_card(BEST_CARD, monkeypatch)
                if any(word.endswith(".z80") for word in words):
                    pytest.importorskip("skoolkit")
                assert program in ELSEWHERE or (program == "milenio" and cli(*words))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE) if anchor else []
        assert target.exists() and anchor in [
            "",
            *(re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings),
        ]


def test_the_version_is_the_one_that_the_changelog_names():
    newest = re.search(r"^## (.*)", (ROOT / "CHANGELOG.md").read_text("utf-8"), re.MULTILINE)[1]
    assert tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"] == newest
