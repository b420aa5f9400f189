"""What --force may replace, and what it may not."""

import os
import stat
import subprocess
import threading
import zipfile
from pathlib import Path

import pytest

import loaders
from loaders import StorageError
from loaders.host.storage import move_file, write_bytes
from tests.loaders import build as b
from tests.tools import MEDIA, MILENIO, link, noise, saved, tree

TAP = b.tap(b.header(b"game", 500), b.flagged(255, noise(500)))
TZX = (MEDIA / "milenio-spectrum.tzx").read_bytes()


def run(line, status=0):
    done = subprocess.run([*MILENIO, *line.split()], capture_output=True, encoding="utf-8", timeout=120)
    assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
    return done.stderr


@pytest.fixture
def inputs():
    saved("a.tzx", TZX)
    saved("game", TAP)
    saved("a.dsk", (MEDIA / "milenio-cpc.dsk").read_bytes())
    saved("a.wav", loaders.to_bytes(loaders.read(TAP), "wav"))
    saved("sound.tap", Path("a.wav").read_bytes())
    for name in ("a.zip", "zip.tzx"):
        with zipfile.ZipFile(name, "w") as archive:
            archive.writestr("side/a.tzx", TZX)
    os.link("a.tzx", "hard.wav")
    return tree(".")


def test_wav_spares_its_source(inputs):
    assert "a.tzx: writing it would destroy its own input" in run("wav a.tzx -o a.tzx --force", status=2)
    assert tree(".") == inputs


@pytest.mark.parametrize(
    "line",
    [
        "wav a.tzx -o ./a.tzx",
        "wav a.wav -o a.wav",
        "wav a.tzx -o hard.wav",
        "wav a.zip -o a.zip",
        "wav a.zip/side/a.tzx -o a.zip",
        "screen a.tzx -o a.tzx",
        "load a.tzx --fast --screenshot a.tzx",
        "pack game a.tzx -o a.tzx",
        "extract game -o .",
        "convert a.wav a.wav",
        "convert sound.tap sound.tap",
        "convert a.tzx a.tzx --blocks 1-2",
        "convert zip.tzx/side/a.tzx zip.tzx",
        "convert a.dsk cpc-disk a.dsk",
    ],
)
def test_no_command_destroys_its_input(cli, inputs, line):
    assert "would destroy" in cli(*line.split(), "--force", status=2).err
    assert tree(".") == inputs


@pytest.mark.parametrize("line", ["wav a.tzx -o link.wav", "wav link.wav -o a.tzx", "wav a.tzx -o here/a.tzx"])
def test_nor_through_a_link(line):
    link("link.wav", saved("a.tzx", TZX))
    link("here", ".")
    assert "would destroy the input" in run(f"{line} --force", status=2)
    assert Path("a.tzx").read_bytes() == TZX and Path("link.wav").is_symlink()


@pytest.mark.parametrize("source", sorted(MEDIA.iterdir()), ids=lambda path: path.name)
def test_converting_in_place_works_where_nothing_is_lost(cli, source):
    name = saved(source.name, source.read_bytes())
    cli("convert", name, name, "--force")
    assert tree(".") == {name: source.read_bytes()}


@pytest.mark.parametrize("format", ["tzx", "tap"])
def test_a_tape_can_be_joined_to_in_place(cli, format):
    name = saved(f"a.{format}", loaders.to_bytes(loaders.read(TAP), format))
    cli("convert", name, saved("b.tap", TAP), name, "--force")
    cli("convert", "b.tap", name, name, "--force")
    assert loaders.to_bytes(loaders.read(name), "tap") == TAP * 3


def test_a_release_by_name_is_no_file(cli):
    cli("screen", "cpc-disk", "-o", saved("cpc-disk", b"old"), "--force")
    assert Path("cpc-disk").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("there", [True, False])
def test_force_replaces_what_a_link_leads_to(there):
    Path("shelf").mkdir()
    if there:
        saved("shelf/real.tzx", b"old")
    link("a.tzx", link("shelf/next.tzx", "real.tzx"))
    assert "--force" in run("convert spectrum-tape a.tzx", status=1)
    run("convert spectrum-tape a.tzx --force")
    assert Path("a.tzx").is_symlink() and Path("shelf/next.tzx").is_symlink()
    assert Path("shelf/real.tzx").read_bytes() == TZX


def test_a_loop_of_links_or_a_folder_is_not_replaced(cli):
    Path("folder.tzx").mkdir()
    assert "it is a folder" in cli("convert", "spectrum-tape", "folder.tzx", "--force", status=1).err
    assert "cannot write" in cli("convert", "spectrum-tape", link("a.tzx", "a.tzx"), "--force", status=1).err
    assert Path("a.tzx").is_symlink() and not tree(".")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_force_keeps_the_mode(mode):
    Path(saved("a.tzx", b"old")).chmod(mode)
    run("convert spectrum-tape a.tzx --force")
    assert (stat.S_IMODE(Path("a.tzx").stat().st_mode), tree(".")) == (mode, {"a.tzx": TZX})
    move_file(saved("new", b"new"), "a.tzx", overwrite=True)
    assert (stat.S_IMODE(Path("a.tzx").stat().st_mode), tree(".")) == (mode, {"a.tzx": b"new"})


def test_a_finished_file_is_moved_by_the_same_rules():
    with pytest.raises(StorageError, match="already exists"):
        move_file(saved("new", b"new"), saved("real", b"old"))
    move_file("new", link("a", "real"), overwrite=True)
    assert Path("a").is_symlink() and tree(".") == {"a": b"new", "real": b"new"}


@pytest.mark.parametrize("target", ["../precious", "../missing", os.devnull])
def test_extract_follows_no_link_out_of_its_folder(target):
    saved("precious", b"mine")
    Path("out").mkdir()
    link("out/game", target)
    assert "is a link" in run(f"extract {saved('a.tap', TAP)} -o out --force", status=1)
    assert Path("precious").read_bytes() == b"mine" and not Path("missing").exists()


def test_the_output_folder_itself_may_be_a_link(cli):
    Path("real").mkdir()
    cli("extract", saved("a.tap", TAP), "-o", link("out", "real"))
    assert tree("real") == {"game": noise(500)}


@pytest.mark.parametrize("line", ["wav cpc-tape -o", "screen cpc-disk -o", "simulate --players random,random --log"])
def test_the_null_device_needs_no_force(line):
    assert not run(f"{line} {os.devnull}") and not list(Path().iterdir())


def test_a_file_named_like_a_device_is_written_or_refused_but_never_lost(cli):
    if os.name == "nt" and Path("nul.tzx").is_char_device():  # Windows 11 allows the name.
        assert "keeps this name for a device" in cli("convert", "spectrum-tape", "nul.tzx", status=1).err
    else:
        cli("convert", "spectrum-tape", "nul.tzx")
        assert tree(".") == {"nul.tzx": TZX}


def test_a_file_that_is_open_for_a_moment_is_still_replaced():
    with Path(saved("a", b"old")).open("rb") as scanner:
        (timer := threading.Timer(0.03, scanner.close)).start()
        write_bytes("a", b"new", overwrite=True)
        timer.join()
    assert tree(".") == {"a": b"new"}
