"""What the window adds to the game: the menu, the mouse, explanations, quick computer turns and the ending."""

import json
from dataclasses import replace
from itertools import product
from pathlib import Path
from random import Random
from statistics import median

import pygame
import pytest

import loaders
from loaders import Machine
from milenio import app
from milenio.assets import languages
from milenio.assets.sources import packaged
from milenio.frontends.bindings import Bindings
from milenio.frontends.controls import HostControls
from milenio.frontends.typed_keys import parse_keys
from milenio.frontends.window import Window
from milenio.keys import Key
from milenio.rules import events
from milenio.rules.state import Counter, Phase
from milenio.rules.state import Player as Seat
from milenio.scenes import canvas, flow, recap
from milenio.stage import Stage
from milenio.storage.saves import SaveFile
from milenio.storage.settings import Settings
from scripts.benchmark import computer_turns
from tests.milenio import driver
from tests.milenio.driver import Player, sensible_keys, text_on
from tests.milenio.test_releases import media

SETUP = driver.SETUP + "{ENTER}"
"""With a person at the window, the house rules come last."""
ROWS = "go_on help scores language sound music pace display keys pad machine new_game saved quit".split()  # noqa: SIM905


def menu(row):
    return "{MENU}" + "{DOWN}" * ROWS.index(row)


class Desktop:
    """The window as `milenio` opens it, with files in the current folder, and worked by pygame's events."""

    def __init__(self, monkeypatch, language="en"):
        self.games, made = [], app.WindowGame
        monkeypatch.setattr(app, "WindowGame", lambda *parts: self.games.append(made(*parts)) or self.games[-1])
        self.stage, self.said = Stage(packaged(language), Settings(Path("settings.json"))), []
        session = flow.Session(SaveFile(Path("save.json")), seed=3, attended=True)
        self.window = Window(self.stage, app.chooser(self.stage, session), complain=self.said.append)
        self.window.frame(0)

    @property
    def match(self):
        return self.games[-1].match

    @property
    def screen(self):
        return text_on(self.stage.pointer.canvas)

    def send(self, kind, **fields):
        self.window.handle(pygame.Event(kind, **fields))
        self.window.runner.settle()
        self.window.frame(0)
        return self

    def type(self, text):
        self.stage.typeahead.extend(parse_keys(text, Machine.MSX))
        return self.send(pygame.NOEVENT)

    def press(self, key, mod=0):
        return self.send(pygame.KEYDOWN, key=key, mod=mod).send(pygame.KEYUP, key=key, mod=0)

    def places(self):
        """For each key that a click can stand for now, a point of the window where it does."""
        display, found = self.window.display, {}
        for y, x in product(range(4, 264, 8), range(4, self.stage.screen.width, 8)):
            point = tuple(map(int, display.corner + pygame.Vector2(x, y) * display.scale))
            found.setdefault(self.window.key_at(point), point)
        return found

    def point(self, key):
        return self.send(pygame.MOUSEMOTION, pos=self.places()[key])

    def click(self, *keys):
        for key in keys:
            self.send(pygame.MOUSEBUTTONDOWN, button=pygame.BUTTON_LEFT, pos=self.places()[key])
        return self

    def pixels(self):
        return self.stage.screen.picture().pixels.tobytes()


@pytest.fixture
def desktop(monkeypatch):
    return lambda language="en": Desktop(monkeypatch, language)


@pytest.mark.parametrize(("machine", "way"), [("1", "1"), ("2", "2"), ("3", "2")])
def test_the_mouse_alone_plays_from_the_chooser_to_a_rematch(desktop, machine, way):
    desk = desktop().click(machine, way)
    if desk.stage.device:
        desk.click(Key.FINISH)
    desk.click(Key.ENTER, "3", "another name", "accept name", "4", "Ñ", "U", "X", Key.RUBOUT, "accept name", "9", "3")
    desk.click("row 1 None", "row 3 None", "row 0 None")
    assert [player.year for player in desk.match.state.players] == [1997, 1998, 1997]
    assert [seat[:2] for seat in desk.match.seats[:2]] == [("LEO", 3), ("ÑU", 8)]
    asked = set()
    while (state := desk.match.state).phase is not Phase.OVER:
        asked.add(state.phase)
        keys = parse_keys(sensible_keys(state), Machine.MSX)
        if state.phase is Phase.MOVE:
            keys = [str(min(int(keys[0]), 13 - state.player.month))]
        desk.click(*keys)
        assert desk.match.state != state
    assert asked == set(Phase) - {Phase.OVER}
    assert "RANKING" in desk.screen and "Doves found" in desk.click("page 2").screen
    seats = desk.match.seats
    assert desk.click("R").match.seats == seats and desk.match.state.player.year == 1997 and desk.said == []


def test_whatever_can_be_clicked_lights_up(desktop):
    desk = desktop()
    for keys in ("", "1", "3 ", "2", "ANA{ENTER}", "11", "{ENTER}", "{MENU}"):
        desk.type(keys)
        options = [key for key in desk.places() if key not in (None, Key.MENU, Key.RUBOUT) and "row" not in key]
        options = [
            key for key in options if desk.window.display.place_of(desk.places()[key])[1] < desk.window.display.bar.top
        ][:6]
        options = options or [f"row {row} None" for row in range(4)]
        assert len({desk.point(key).pixels() for key in options}) == len(options) > 1, keys


@pytest.mark.parametrize("keys", ["", "1", "11", "13", "13 2A", "13" + SETUP, "23" + SETUP + "3"])
def test_the_menu_opens_anywhere_and_leaves_all_as_it_was(desktop, keys):
    desk = desktop().type(keys)
    before = desk.pixels(), desk.window.advice
    assert "Switch machine" in desk.press(pygame.K_ESCAPE).screen
    assert (desk.press(pygame.K_ESCAPE).pixels(), desk.window.advice) == before
    assert "Resume" in desk.click(Key.MENU).screen and desk.click("row 0 None").pixels() == before[0]
    assert "Resume" in desk.send(pygame.CONTROLLERBUTTONDOWN, button=pygame.CONTROLLER_BUTTON_BACK).screen


@pytest.mark.parametrize("command", [("play", "msx"), ("load", "cpc-tape")])
def test_a_screenshot_shows_the_menu(cli, command):
    for presses in range(3):
        cli(*command, "--keys", "{MENU}" * presses, "--screenshot", f"{presses}.png")
    before, opened, closed = (Path(f"{presses}.png").read_bytes() for presses in range(3))
    assert before == closed != opened


def test_the_menu_holds_a_tape_and_the_keys_that_are_being_typed():
    player = Player(loaders.read(media("spectrum-tape")))
    stage, session = player.stage, flow.Session(SaveFile())
    runner = Window(stage, app.loading(stage, player.boot.image, session, auto=True)).runner
    deck = stage.device
    for ticks in (12, 200):
        for _ in range(ticks):
            runner.tick()
        runner.press(Key.MENU)
        held = deck.position, list(stage.typeahead)
        for _ in range(100):
            runner.tick()
        assert (deck.position, list(stage.typeahead)) == held and any(held)
        runner.press(Key.MENU)
    runner.settle()
    assert stage.hint.name == "window.game"


def test_settings_are_changed_and_kept(desktop):
    desk = desktop().type(menu("sound") + "{LEFT}{LEFT}{DOWN}{RIGHT}{DOWN}{RIGHT}{DOWN}{ENTER}{DOWN}{ENTER}{MENU}")
    kept = Settings(Path("settings.json"))
    assert (kept.sound_volume, kept.music_volume, kept.speed, kept.scan_lines) == (8, 7, 2, True)
    assert desk.click("row 4 3", "row 5 0").stage.settings.sound_volume == 3 and desk.stage.settings.music_volume == 6


@pytest.mark.parametrize(
    ("keys", "spanish"), [("13", "PULSA ESPACIO"), ("13 2ANA{ENTER}1", "JUGADOR 2"), ("13" + SETUP, "ANA, ¿cuántos")]
)
def test_the_language_changes_at_once(desktop, keys, spanish):
    desk = desktop().type(keys + menu("language") + "{ENTER}")
    assert "Otra máquina" in desk.screen and spanish in desk.type("{MENU}").screen
    assert "menú" in desk.window.advice and Settings(Path("settings.json")).language == "es"


def test_a_key_is_changed_on_screen_and_kept(desktop):
    to_help = menu("keys") + "{ENTER}" + "{DOWN}" * list(Key).index(Key.HELP) + "{ENTER}"
    desk = desktop().type("13" + to_help)
    assert "needed for typing" in desk.press(pygame.K_h).screen
    desk.press(pygame.K_LCTRL, pygame.KMOD_CTRL).press(pygame.K_j, pygame.KMOD_CTRL)
    assert "Help CTRL+J" in desk.screen
    desk = desktop().type("13")
    assert "CTRL+J help" in desk.window.advice and "HELP 1/3" not in desk.press(pygame.K_F1).screen
    assert "HELP 1/3" in desk.press(pygame.K_j, pygame.KMOD_CTRL).screen


def test_buttons_swap_and_can_be_reset(desktop):
    desk = desktop().type(menu("pad") + "{ENTER}{ENTER}")
    assert "Select B" in desk.send(pygame.CONTROLLERBUTTONDOWN, button=pygame.CONTROLLER_BUTTON_B).screen
    assert "Delete A" in desk.screen
    assert "Select A" in desk.type("{UP}{UP}{ENTER}").screen


def test_bad_keys_in_the_settings_are_reported_and_not_used(desktop):
    Path("settings.json").write_text(json.dumps({"keys": {"help": "a", "jump": "f1", "mute": "f12"}, "pad": 3}))
    desk = desktop()
    assert len(desk.said) == 3 and all("settings.json" in problem for problem in desk.said)
    assert [desk.window.controls.label(key) for key in (Key.HELP, Key.MUTE)] == ["F1", "F12"]


@pytest.mark.parametrize(("number", "name"), [("1", "CTRL+STOP"), ("2", "BREAK"), ("3", "CTRL+TAB")])
def test_the_restart_key_is_named(desktop, number, name):
    desk = desktop().type(number + "{LEFT}{ENTER}")
    assert "CTRL+R" not in desk.window.advice and f"CTRL+R Restart ({name})" in desk.type("{HELP}  ").screen


def test_escape_closes_the_help_and_the_scores(desktop):
    desk = desktop().type("13" + SETUP)
    board = desk.pixels()
    for page in (pygame.K_F1, pygame.K_TAB):
        assert desk.press(page).pixels() != board == desk.press(pygame.K_ESCAPE).pixels()


def test_enter_takes_a_suggested_name_but_not_from_a_script(desktop):
    assert [seat.name for seat in desktop().type("13 2{ENTER}1{ENTER}2{ENTER}").match.seats] == ["ADA", "LEO"]
    assert "JUGADOR 1" in Player("msx").type(" 2{ENTER}{ENTER}").screen


def test_a_game_moves_to_another_machine(desktop):
    desk = desktop().type("13" + SETUP + "3")
    state = desk.match.state
    desk.type(menu("machine") + "{ENTER}{DOWN}{DOWN}{ENTER}")
    assert (desk.stage.computer.machine, desk.match.state) == ("cpc", state)


def test_a_new_game_keeps_the_old_one_to_be_continued_or_deleted(desktop):
    desk = desktop().type("13" + SETUP + "3")
    first = desk.match.state
    second = desk.type(menu("new_game") + "{ENTER}2EVA{ENTER}12{ENTER}5").match.state
    listed = desk.type(menu("saved") + "{ENTER}").screen
    assert "ANA LUIS" in listed and "EVA" not in listed
    assert desk.click("row 0 None", "row 0 None").match.state == first
    assert [kept.saved.state for kept in desk.match.save_file.unfinished()] == [first, second]
    assert "can't be undone" in desk.type("{RESTART}").click("L", "row 1 None", "row 1 None").screen
    assert "EVA" in desk.click("row 0 None").screen
    assert "EVA" not in desk.click("row 1 None", "row 1 None", "row 1 None").screen
    assert [kept.saved.state for kept in SaveFile(Path("save.json")).unfinished()] == [first]


def test_a_script_of_keys_replaces_no_saved_game():
    states = [Player("msx", save=Path("save.json"), seed=seed).type(driver.SETUP + "3").state for seed in range(12)]
    assert {kept.saved.state for kept in SaveFile(Path("save.json")).unfinished()} == set(states)
    player = Player("cpc", save=Path("save.json")).type("l{UP}{UP}{ENTER}{DOWN}{ENTER}{ENTER}")
    assert player.state in states and player.game.ui.canvas.overflowed == []


def test_a_saved_game_is_offered_first(desktop):
    desk = desktop().type("32" + "{FINISH}" + SETUP + "3")
    assert "ANA 1987" in desk.type("{RESTART}").screen
    again = desktop().type("{ENTER}")
    assert (again.stage.computer.machine, again.match.state) == ("cpc", SaveFile(Path("save.json")).load().state)
    assert again.type(menu("quit") + "{ENTER}").stage.quitting


def test_each_part_is_explained_once_and_takes_no_key():
    player, explained = Player("msx", save=Path("save.json")).type(driver.SETUP), []
    plain = Player("msx", manual=True).type(driver.SETUP)
    while player.state.phase is not Phase.OVER:
        keys = sensible_keys(player.state)
        player.stage.typeahead.extend(parse_keys(keys, Machine.MSX))
        while player.runner.step():
            if player.runner.wait.for_reader and "QUÉ TE JUEGAS" in player.screen:
                explained.append(player.screen)
                assert len(SaveFile(Path("save.json")).load().explained) == len(explained)
        assert plain.type(keys).state == player.state
    assert len(set(explained)) == len(explained) == 4


def test_the_toll_is_explained_before_a_move_can_reach_it():
    player, months = Player("msx", language="en").type(driver.SETUP), []
    while not months:
        player.stage.typeahead.extend(parse_keys("4" if player.state.phase is Phase.MOVE else "{ENTER}", Machine.MSX))
        while player.runner.step():
            if "HOW IT WORKS THE TOLL" in player.screen:
                months.append((player.state.phase, player.state.player.month))
    assert months == [(Phase.MOVE, 8)]


@pytest.mark.parametrize("language", languages())
def test_each_computer_leaves_a_summary_and_remarks_of_its_own_and_the_border_stays_black(language):
    player, remarks = Player("spectrum", language=language, short=True).type(" 612323"), {}
    player.runner.press("1")
    while player.state.phase is not Phase.OVER:
        player.runner.step()
        assert player.stage.computer.border == 0
        if player.game.ui.scene == ("race", player.state.turn):
            last = player.state.players[player.state.turn - 1]
            assert last.name in player.screen and f"{last.name} {last.year}" in player.screen
            remarks.setdefault(last.name, set()).add(player.screen.rpartition(f"{last.name}: ")[2])
    every = [remark for own in remarks.values() for remark in own]
    assert len(remarks) == 6 and len(set(every)) == len(every) > 12
    known = {text for name, texts in packaged(language).texts.items() if name.startswith("remarks.") for text in texts}
    assert set(every) <= known and player.game.ui.canvas.overflowed == []


def test_a_computers_talks_and_tunnels_take_longer_than_its_plain_turns():
    seconds = computer_turns(seed=1)
    assert len(seconds) > 20 and min(seconds) > 3 and 5 < median(seconds) < 15 < max(seconds)


def test_a_summary_leaves_nothing_out():
    before = Seat("RIVET", 0, 1990, counters=(1, 1, 1))
    after = before._replace(year=1992, counters=(1, 5, 1)), Seat("ADA", 0)
    ball, dove = events.BallDrawn(0, after, Counter.MONEY, True, False), events.TalksEnded(0, after, 1, "peace", 0, 0)
    happened = [ball, dove, events.TollAsked(0, after, (2, 0, 0), True, False), replace(dove, finder=1)]
    happened += [events.TunnelStopped(0, after, "forward1", 1, 0), replace(ball, white=False), replace(ball)]
    pages = recap.pages(recap.Turn(before, [*happened, events.Declined(0, after)]), packaged("en"))
    assert len(pages) == 3 and " ".join(pages) == (
        "RIVET draws 2 whites and a black, finds the dove, pays the toll, sees ADA find the dove, takes the tunnel, "
        "passes. RIVET is now in 1992: +4 Money."
    )


def test_every_great_moment_has_a_drum_roll_that_a_key_skips():
    player, rolls = Player("msx", short=True).type(driver.SETUP), set()
    while player.state.phase is not Phase.OVER:
        player.stage.typeahead.extend(parse_keys(sensible_keys(player.state), Machine.MSX))
        while player.runner.step():
            if player.stage.sounds and player.stage.sounds.pop() == player.stage.assets.tunes["drum"]:
                rolls.add(player.game.ui.canvas.palette)
                player.runner.press("x")
                assert player.stage.sounds[-1] != player.stage.assets.tunes["drum"]
    assert rolls == {"board", "toll", "talks", "chests"}


def test_the_ending_ranks_everyone_and_keeps_a_record():
    player = Player("cpc", language="en", save=Path("save.json")).type(driver.SETUP)
    for games in (1, 2):
        player.play_out(player.type)
        assert player.game.match.rounds[0] == (0, 0) and max(player.game.match.rounds[-1]) == 13 * 12
        first, second = player.game.match.ranking
        assert f"{first.player.name} wins the game" in player.screen
        assert f"{first.player.name} 2000" in player.type("{TABLE}").screen
        story = player.type("x{RIGHT}{RIGHT}{RIGHT}").screen
        assert f"Balls drawn {second.figures.draws} " in story and f"Points given {second.given} " in story
        assert [tally.games for tally in SaveFile(Path("save.json")).wins.tallies()] == [games] * 2
        assert "WON PLAYED" in player.type("{RIGHT}").screen
        assert [(p.name, p.year) for p in player.type("r").state.players] == [("ANA", 1987), ("LUIS", 1987)]


@pytest.mark.parametrize("language", languages())
@pytest.mark.parametrize("machine", Machine)
def test_no_wandering_through_the_menu_overflows_or_fails(machine, language, monkeypatch):
    canvases, made = [], canvas.Canvas.__init__
    monkeypatch.setattr(canvas.Canvas, "__init__", lambda self, *parts: (made(self, *parts), canvases.append(self))[0])
    player, rng = Player(machine, language=language).type(driver.SETUP), Random(2)
    player.stage.controls = HostControls(player.stage, Bindings())
    for _ in range(600):
        player.type(rng.choice(["{DOWN}", "{DOWN}", "{UP}", "{ENTER}", "{ENTER}", "{MENU}", "{RIGHT}", "{HELP}", "2"]))
        player.stage.quitting = False
        if not player.stage.computer:
            player.type("1{LEFT}{ENTER}")
    assert len(canvases) > 10 and [text for each in canvases for text in each.overflowed] == []
