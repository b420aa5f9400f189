"""What scripts/real_firmware does without an emulator: finding ROMs, and judging what a trial left."""

import zlib
from pathlib import Path

import pytest

from milenio.release import layout
from scripts.real_firmware import roms
from scripts.real_firmware.__main__ import main
from scripts.real_firmware.emulators import TrialError
from scripts.real_firmware.trials import TRIALS
from scripts.real_firmware.verdict import judged
from tests.milenio.test_releases import files
from tests.tools import noise, saved


def test_roms_are_found_under_any_name_joined_or_split(monkeypatch):
    a, b, c, d = (noise(0x4000, seed) for seed in range(4))
    known = {"split": (a, b), "joined": (c,), "half there": (a, d)}
    monkeypatch.setattr(roms, "ROMS", {name: roms.Rom("", tuple(map(zlib.crc32, it))) for name, it in known.items()})
    Path("roms/deep").mkdir(parents=True)
    saved("roms/one", a), saved("roms/deep/two.bin", c + b), saved("roms/notes.txt", b"")
    assert roms.find(Path("roms")) == {"split": a + b, "joined": c}


def test_a_missing_rom_is_named_and_is_no_pass(capsys):
    assert main([".", "cpc6128-d*"]) == 1
    said = capsys.readouterr().out
    assert "NOT RUN" in said and "cpcados.rom (AMSDOS" in said and "0 of 1 passed" in said


def left(outcome="started", blank=20, spoil=None, notes=b"169 169 142 0 190"):
    _, picture, game = release = files("msx-disk")
    written = {
        "memory": bytearray(game.load) + layout.in_memory(game),
        "video3": bytearray(layout.unpacked(picture).data),
    }
    saved("notes", notes)
    if spoil:
        written[spoil][-3000] ^= 1
    for name, content in written.items():
        saved(name, content)
    for second, screen in enumerate([b"Ok" + b" " * 38, *[b" " * 40] * blank, noise(40), b" " * 40]):
        saved(f"screen{second}", screen)
    return release, outcome, Path()


def test_a_sound_load_passes():
    assert "blank for 20 s" in judged(TRIALS["msx-two-disk"], *left())


@pytest.mark.parametrize(
    ("trial", "fault", "cause"),
    [
        ("msx-two-disk", {"outcome": "lost"}, "never started"),
        ("msx-two-disk", {"blank": 21}, "nothing for 21 s"),
        ("msx-two-disk", {"spoil": "memory"}, "differs from its file"),
        ("msx-two-disk", {"spoil": "video3"}, "never whole"),
        ("msx-two-disk", {"notes": b"169 169 0"}, "no music"),
        ("msx-tape", {"outcome": "unfinished"}, "nobody won"),
        ("msx-32k-tape", {"outcome": "lost"}, "needs 64 KB"),
    ],
)
def test_any_fault_fails(trial, fault, cause):
    with pytest.raises(TrialError, match=cause):
        judged(TRIALS[trial], *left(**fault))
