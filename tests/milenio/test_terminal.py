"""`play --text`."""

import io
import re
import shutil
import sys
from itertools import chain, cycle
from math import prod
from pathlib import Path

import pytest

from milenio.assets import languages
from milenio.frontends.terminal import tunnel_exit
from milenio.rules.choices import Exit


@pytest.fixture
def play(cli, monkeypatch):
    def run(typed, *words):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        return cli("play", "--text", "--seed", 2, *words)

    return run


@pytest.mark.parametrize("language", languages())
def test_a_whole_game_in_plain_lines(cli, monkeypatch, language):
    answers = chain(["3", "ana", "1", "josé", "2", "2"], cycle(["2", "1", "1", "", "3", "4", "5", "6", "1"]))
    monkeypatch.setattr("builtins.input", answers.__next__)
    out = cli("play", "--text", "--seed", 2, "--lang", language).out
    assert ("gana la partida" if language == "es" else "wins the game") in out
    assert "JOSÉ" in out and out.replace("\n", "").isprintable() and not {*"{}★"} & {*out}


def test_mistakes_help_leaving_and_resuming(play):
    out = play("9\n2\nR2D2\nana\nchef\nana\nluis\n1\n?\n7\n3\nfin\n").out
    assert all(
        words in out
        for words in ("Las opciones son: 2, 3", "sin cifras", "ya está cogido", "El peaje.", "queda guardada")
    )
    assert Path("home/save.json").exists()
    assert "ANA: marzo de 1987" in play("", "--resume").out


def test_the_tunnel_is_timed():
    assert [tunnel_exit(Exit.STARS, seconds) is Exit.STARS for seconds in (0, 1.8, 1.9, 2.14, 2.2, 3.2)] == [
        False,
        False,
        True,
        True,
        False,
        False,
    ]
    assert {tunnel_exit(Exit.STARS, tenths / 10) for tenths in range(40)} == set(Exit)


def test_it_says_when_saving_fails_in_the_middle_of_a_game(cli, monkeypatch):
    answers = iter(["2", "ana", "1", "luis", "2", "3"])

    def answer():
        if (typed := next(answers, "fin")) == "3":
            shutil.rmtree("home")
            Path("home").touch()
        return typed

    monkeypatch.setattr("builtins.input", answer)
    outcome = cli("play", "--text", "--seed", 1, "--lang", "en", status=1)
    assert outcome.out.count("Can't save the game") == 2 and "The game is saved" not in outcome.out
    assert "home: cannot make the folder" in outcome.err


def test_it_tells_what_the_window_shows(play):
    out = play("2\n2\n3\nR\n", "--lang", "en").out
    assert "SPARK declares war on RIVET." in out and out.count("wins the game") == 2
    assert "In the papers of 1999: " in out and "The game is saved" not in out
    assert len(re.findall(r"^[12]\. (RIVET|SPARK) .*, in (2000|19..)\. White balls", out, re.MULTILINE)) == 4
    assert re.search(r"so far: (RIVET|SPARK) [12]/2, ", out)
    for *chests, chance in re.findall(r"chests: (\d+), (\d+), (\d+)\. The chance of three whites is ([\d.]+)", out):
        assert float(chance) == prod(map(int, chests)) / 10


def test_at_the_chests_the_year_has_ended_and_their_use_is_told(cli, monkeypatch, capsys):
    told = []

    def answer():
        told.append(capsys.readouterr().out)
        return "fin" if "how much Health" in told[-1] else next(answers)

    answers = chain(["2", "ana", "1", "2"], cycle("123456"))
    monkeypatch.setattr("builtins.input", answer)
    cli("play", "--text", "--seed", 2, "--lang", "en")
    assert "ANA: the end of 19" in told[-1] and "white ball from all three chests" in told[-1]


def test_saved_games_are_listed_to_be_continued_or_deleted_and_a_person_is_offered_the_house_rules(cli, monkeypatch):
    def play(*typed):
        answers = iter(typed)
        monkeypatch.setattr("builtins.input", lambda: next(answers, "end"))
        return cli("play", "--text", "--seed", 1, "--lang", "en").out

    play("2", "ana", "1", "luis", "2")
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    assert "Nobody is called BOB" in play("", "2", "eva", "1", "pio", "2", "short", "bob", "eva")
    assert "EVA 1998, PIO 1997" in (told := play("c 2")) and "It is ANA's turn" in told
    assert "Saved game 2" not in play("d 2", "c").rpartition("Saved game 1")[2]
    assert len(list(Path("home").glob("save*.json"))) == 1
