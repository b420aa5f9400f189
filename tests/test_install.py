"""As a new user gets it: into a clean environment, away from the checkout, under a path with spaces and accents."""

import os
import shutil
import sys
import venv
from pathlib import Path

import pytest

from tests.tools import MEDIA, ROOT, tool

pytestmark = pytest.mark.slow


@pytest.fixture
def checkout():
    """A repository of the files as they are now."""
    copy = Path("mi carpeta ñ/milenio").resolve()
    for name in (
        tool("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).decode().split("\0")
    ):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    for words in (
        ["init"],
        ["add", "-A"],
        ["-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "test"],
    ):
        tool("git", *words, cwd=copy)
    return copy


@pytest.mark.parametrize("form", ["wheel", "sdist", "git"])
def test_an_installed_package_is_whole(checkout, form):
    source = f"git+{checkout.as_uri()}"
    if form != "git":
        tool(sys.executable, "-m", "build", f"--{form}", "--outdir", "dist", checkout)
        (source,) = Path("dist").iterdir()
    venv.create("entorno ñ", with_pip=True)
    python, milenio = (
        str(Path("entorno ñ", "Scripts" if os.name == "nt" else "bin", name).absolute())
        for name in ("python", "milenio")
    )
    tool(python, "-m", "pip", "install", "--quiet", source)
    shutil.rmtree(checkout)
    tool(milenio, "build", "más cintas")
    assert all(Path("más cintas", path.name).read_bytes() == path.read_bytes() for path in MEDIA.iterdir())
    tool(milenio, "wav", "cpc-tape", "-o", "cinta ñ.flac")
    tool(milenio, "load", "cinta ñ.flac", "--fast", "--seed", 1, "--keys", " 233", "--screenshot", "a.png")
    tool(milenio, "play", "cpc", "--seed", 1, "--keys", " 233", "--screenshot", "b.png")
    assert Path("a.png").read_bytes() == Path("b.png").read_bytes()
    assert tool(python, "-c", "import loaders; print(loaders.read('más cintas/milenio-msx.dsk').machine)") == b"msx\n"


def test_the_readmes_first_command_sets_itself_up(checkout, monkeypatch):
    monkeypatch.delenv("MILENIO_EXTRAS", raising=False)
    monkeypatch.setenv("PYTHON", sys.executable)
    scripts = checkout / "scripts"
    command = [sys.executable, scripts / "environment.py", "play"] if os.name == "nt" else [str(scripts / "play")]
    tool(*command, "play", "zx", "--screenshot", "aquí.png")
    assert Path("aquí.png").read_bytes().startswith(b"\x89PNG")
