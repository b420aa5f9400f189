"""The commands for tapes and disks, as a user runs them."""

import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

import PIL.Image
import pytest

import loaders
from milenio.frontends import description
from tests.loaders import build as b
from tests.tools import MEDIA, MILENIO, noise, saved, tree

CODE = noise(500)
TAP = b.tap(b.header(b"game", 500), b.flagged(255, CODE))


def test_info_json_goes_on_past_bad_files(cli):
    outcome = cli("info", "--json", "missing", saved("cut.tap", TAP[:-9]), saved("a.tap", TAP), status=1)
    missing, cut, good = map(json.loads, outcome.out.splitlines())
    assert (missing["path"], missing["files"], cut["files"][0]["ok"]) == ("missing", [], False)
    assert (good["format"], good["machine"], good["warnings"]) == ("tap", "spectrum", [])
    assert good["files"] == [
        {
            "name": "game",
            "type": "code",
            "size": 500,
            "load": 32768,
            "exec": None,
            "sha256": hashlib.sha256(CODE).hexdigest(),
            "ok": True,
            "modified": None,
        }
    ]
    assert "missing: cannot read" in outcome.err and "cut.tap: block 2 at offset 21" in outcome.err


def test_info_names_a_known_dump(cli, monkeypatch):
    assert "Known dump" not in cli("info", "cpc-disk").out
    monkeypatch.setitem(
        description.ORIGINALS, hashlib.sha1((MEDIA / "milenio-cpc.dsk").read_bytes()).hexdigest(), "this one"
    )
    assert "Known dump: this one" in cli("info", "cpc-disk").out


def test_hostile_names_stay_in_the_folder_and_off_the_terminal(cli):
    names = [b"../../x", b"/abs", b"\x1b[2J\x9b\7", b"same", b"SAME", b"", b"..", b"nul"]
    blocks = (part for n, name in enumerate(names) for part in (b.header(name, 1), b.flagged(255, bytes([n]))))
    saved("a.tzx", b.tzx(b.text(b"\x1b]0;title\7"), *map(b.standard, blocks)))
    shown = (
        cli("info", "a.tzx").out + cli("info", "--json", "a.tzx").out + cli("extract", "a.tzx", "-o", "deep/out").out
    )
    assert shown.replace("\n", "").isprintable()
    assert sorted(tree("deep/out").values()) == [bytes([n]) for n in range(len(names))] and len(tree(".")) == 1 + len(
        names
    )


def test_nothing_is_overwritten_without_force(cli):
    saved("a.tap", TAP)
    for command in (
        ["convert", "a.tap", "b.tzx"],
        ["wav", "a.tap", "-o", "b.wav"],
        ["extract", "a.tap", "-o", "."],
        ["build", "."],
        ["pack", "a.tap", "-o", "b.dsk", "--machine", "msx"],
        ["screen", "cpc-disk", "-o", "b.png"],
        ["play", "--screenshot", "c.png"],
        ["load", "cpc-disk", "--screenshot", "d.png"],
        ["simulate", "--players", "random,random", "--games", "1", "--log", "b.log"],
    ):
        before = tree(".")
        cli(*command)
        written = tree(".")
        for name in written.keys() - before.keys():
            saved(name, b"mine")
        mine = tree(".")
        assert "--force" in cli(*command, status=1).err and tree(".") == mine != written
        cli(*command, "--force")
        assert tree(".") == written


@pytest.mark.parametrize(
    ("machine", "out"),
    [("spectrum", "tap"), ("spectrum", "dsk"), ("msx", "cas"), ("msx", "dsk"), ("cpc", "cdt"), ("cpc", "dsk")],
)
def test_pack_and_extract_with_and_without_headers(cli, machine, out):
    cli("pack", saved("GAME", CODE), "-o", f"a.{out}", "--machine", machine, "--load", "&9000", "--exec", "0x9003")
    cli("extract", f"a.{out}", "-o", "bare", "--no-header")
    cli("extract", f"a.{out}", "game", "-o", "headed", "--header")
    assert tree("bare") == {"GAME": CODE}
    assert len(tree("headed")["GAME"]) == len(CODE) + (7 if machine == "msx" else 128)
    for again in ("b.dsk", f"c.{out}"):
        cli("pack", "headed/GAME", "-o", again)
        cli("extract", again, "-o", again + ".d", "--header")
        assert tree(again + ".d") == tree("headed")
    assert json.loads(cli("info", "--json", "b.dsk").out)["files"][0]["load"] == 0x9000


@pytest.mark.parametrize("machine", ["spectrum", "msx", "cpc"])
def test_a_disk_stores_files_exactly(cli, machine):
    files = {"A.TXT": b"10 PRINT\r\n", "B.BIN": b"\xfe" + CODE, "C": b"", "D.TXT": b"text\x1a"}
    cli("pack", *(saved(name, data) for name, data in files.items()), "-o", "a.dsk", "--machine", machine)
    cli("extract", "a.dsk", "-o", "out")
    assert tree("out") == files


@pytest.mark.parametrize("out", ["a.tap", "a.cas", "a.cdt"])
def test_a_tape_takes_any_bytes_with_no_address(cli, out):
    files = {"A": b"\x1a" + CODE, "B": b"10 PRINT\r\n", "C": b""}
    cli("pack", *(saved(name, data) for name, data in files.items()), "-o", out)
    cli("extract", out, "-o", "out")
    assert tree("out") == files


def test_convert_joins_and_picks(cli):
    cli("convert", saved("a.tap", TAP), "a.tap", "both.tzx")
    cli("convert", "both.tzx", "part.tap", "--blocks", "1,3-")
    assert Path("part.tap").read_bytes() == TAP[:21] + TAP


@pytest.mark.parametrize(
    ("name", "size"), [("msx-tape", (256, 192)), ("spectrum-tape", (256, 192)), ("cpc-disk", (160, 200))]
)
def test_screen_gives_back_our_own_art(cli, name, size):
    from milenio.assets import FOLDER

    cli("screen", name, "-o", "s.png")
    drawn = PIL.Image.open(FOLDER / "screens" / f"{name.split('-')[0]}.png").convert("RGB")
    assert (PIL.Image.open("s.png").size, PIL.Image.open("s.png").tobytes()) == (size, drawn.tobytes())


def test_list(cli):
    assert 'LOAD ""SCREEN$' in cli("list", "spectrum-tape").out
    assert "no BASIC" in cli("list", "msx-disk", status=1).err
    assert "MILENIO.DAT" in cli("list", "msx-disk", "NOPE", status=1).err


@pytest.mark.parametrize(
    "line",
    [
        "play vic20",
        "play --keys {NOPE} --screenshot s.png",
        "wav msx-tape -o a.wav --rate 8000",
        "wav spectrum-tape -o a.wav --baud 2400",
        "convert msx-tape a.xyz",
        "convert msx-tape a.cas --blocks 5-2",
        "convert msx-tape a.cas --blocks 99",
        "screen cpc-disk -o a.png --inks 40",
        "simulate --players sensible",
        "simulate --players sensible,genius",
        "cassette",
    ],
)
def test_a_wrong_command_line_is_status_2(cli, line):
    assert cli(*line.split(), status=2).err and not tree(".")


def test_simulate_is_repeatable_and_logs_as_documented(cli):
    for name in "ab":
        cli("simulate", "--players", "sensible,random,random", "--games", 3, "--seed", 5, "--log", name)
    entries = list(map(json.loads, Path("a").read_text().splitlines()))
    assert Path("a").read_bytes() == Path("b").read_bytes()
    assert [entry["game"] for entry in entries if entry["event"] == "won"] == [0, 1, 2]
    assert entries[0]["players"][2] == {
        "year": 1987,
        "month": 0,
        "health": 0,
        "money": 0,
        "love": 0,
        "star": 0,
        "chests": [0, 0, 0],
    }
    assert {entry["event"]: " ".join(list(entry)[3:]) for entry in entries} == {
        "turn": "players",
        "won": "players",
        "moved": "months",
        "talks": "rival mode finder",
        "tunnel": "result",
        "square": "counter white",
        "declined": "",
        "ball": "white",
        "toll": "asked paid",
        "donated": "given",
        "final": "chests star",
    }


def test_info_and_wav_load_no_pygame():
    commands = "main(['info', 'msx-tape']); main(['wav', 'cpc-tape', '-o', 'a.wav'])"
    code = f"import sys; from milenio.cli import main; {commands}; sys.exit('pygame' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0


def test_a_closed_pipe_is_quiet():
    with subprocess.Popen(
        [*MILENIO, "wav", "msx-tape", "-o", "-"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        assert process.stdout.read(4) == b"RIFF"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.skipif(os.name == "nt", reason="needs resource limits")
def test_a_full_disk_is_one_message_and_leaves_the_old_file():
    import resource

    saved("a.wav", b"old")
    done = subprocess.run(
        [*MILENIO, "wav", "msx-tape", "-o", "a.wav", "--force"],
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20)),
    )
    assert (done.returncode, done.stderr.count(b"\n"), tree(".")) == (1, 1, {"a.wav": b"old"})
    assert b"a.wav: cannot write" in done.stderr


def test_with_no_display_it_says_what_still_works(cli, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "x11")
    assert "play --text" in cli("play", "AMSTRAD", status=1).err


def test_list_warns_of_a_line_that_only_an_exact_listing_keeps(cli):
    loaders.write(loaders.pack_tape([loaders.tokenise("10 MODE{|}1", "cpc", name="P")]), "p.cdt")
    plain, exact = cli("list", "p.cdt"), cli("list", "p.cdt", "--exact")
    assert plain.out == "10 MODE 1\n" and "p.cdt: warning: line 10 " in plain.err
    assert (exact.out, exact.err) == ("10 MODE{|}1\n", "")
