"""What the screens look like: that they can be read, say nothing false, and are each machine's own."""

from itertools import product
from random import Random

import numpy as np
import pytest

import loaders
from loaders import Machine, MsxScreen
from milenio.assets import languages, sources
from milenio.assets.model import ROWS, SEAT_ROLES, Sprite
from milenio.game import match
from milenio.game.narration import story
from milenio.machines.computer import HEIGHT, Tile
from milenio.machines.table import new_computer
from milenio.release import RELEASES
from milenio.rules import events
from milenio.rules.choices import Exit, Stop
from milenio.rules.engine import new_game, step
from milenio.rules.state import Counter, Phase
from milenio.scenes import board, chests, tunnel, ui
from milenio.scenes.canvas import Canvas
from tests.milenio.driver import SETUP, Player
from tests.tools import ROOT

SIX = " 6" + "".join(f"{letter * 6}{{ENTER}}1" for letter in "ABCDEÑ")
"""Six astronauts with the longest names."""
_CLASHING = {frozenset(pair) for pair in product("ro", "yt")}
_LEAST_CONTRAST = 48
"""Between the luma of a letter and that of its paper, out of 255."""


def start_with(monkeypatch, **start):
    def begin(entries, seed):
        state = new_game(entries, seed)
        return state._replace(players=tuple(player._replace(**start) for player in state.players))

    monkeypatch.setattr(match, "new_game", begin)


def faults_of(canvas):
    """What is wrong with the letters of the screen as it is shown: their colours, and the border beside them."""
    picture = canvas.computer.picture()
    luma, border = np.array(picture.palette) @ [0.3, 0.59, 0.11], picture.pixels[0, 0]
    left, top = (canvas.computer.width - 8 * canvas.columns) // 2, (HEIGHT - 8 * ROWS) // 2
    for (x, y), tile in canvas.cells.items():
        if tile.letter is None or not any(tile.pixels):
            continue
        cell = picture.pixels[top + 8 * y :, left + 8 * x :][:8, :8]
        if {tile.ink, tile.paper} in _CLASHING:
            yield f"red and yellow at {x},{y}"
        if np.ptp(luma[cell]) < _LEAST_CONTRAST and sum(map(bool, tile.pixels)) > 2:
            yield f"{tile.ink} on {tile.paper} is too faint at {x},{y}"
        is_coarse = canvas.computer.machine is Machine.CPC and not canvas.computer.rows[y].mode
        if is_coarse and any((line ^ line >> 1) & 0x55 for line in tile.pixels):
            yield f"mode 0 squashes the letter at {x},{y}"
        sides = (
            (y == 0, cell[0]),
            (y == ROWS - 1, cell[-1]),
            (x == 0, cell[:, 0]),
            (x == canvas.columns - 1, cell[:, -1]),
        )
        if tile.paper != "k" and any(at_edge and border in side for at_edge, side in sides):
            yield f"the text at {x},{y} runs into the border"


@pytest.fixture
def faults(monkeypatch):
    """Collects those of every screen that differs in its colours from the ones before."""
    found, seen, flush = set(), set(), Canvas.flush

    def checked(canvas):
        flush(canvas)
        colours = {(spot, *tile[1:3], canvas.seat) for spot, tile in canvas.cells.items() if any(tile.pixels)}
        if not colours <= seen:
            seen.update(colours)
            found.update(f"{canvas.palette}: {fault}" for fault in faults_of(canvas))
        found.update(f"{text!r} does not fit" for text in canvas.overflowed)

    monkeypatch.setattr(Canvas, "flush", checked)
    return found


def play_through(player):
    """To the end, by way of the help and the scores, and then through the ending's pages."""
    rng = Random(1)
    player.type("{HELP}  {TABLE} ")
    player.play_out(lambda keys: player.type(keys if rng.random() < 0.8 else rng.choice("123456")))
    player.type(" {RIGHT}{RIGHT}{LEFT}{LEFT}{LEFT}")


@pytest.mark.parametrize(("machine", "language"), [("msx", "es"), ("spectrum", "en"), ("cpc", "es")])
def test_every_screen_of_a_game_can_be_read(machine, language, faults, monkeypatch):
    start_with(monkeypatch, year=1998, counters=(4, 4, 4), chests=(6, 6, 6), star=6)
    play_through(Player(machine, language=language).type(SIX))
    assert faults == set()


def test_the_faults_are_seen_when_they_are_there():
    canvas = Canvas(new_computer(Machine.MSX), sources.packaged("es"))
    letter = canvas.assets.font["A"]
    canvas.set_palette("title")
    canvas.put({(5, y): Tile(letter, *pair, letter="A") for y, pair in ((3, "ry"), (4, "pp"), (23, "wb"))})
    canvas.flush()
    assert list(faults_of(canvas)) == [
        "red and yellow at 5,3",
        "p on p is too faint at 5,4",
        "the text at 5,23 runs into the border",
    ]


@pytest.mark.parametrize("machine", Machine)
def test_no_layout_has_red_and_yellow_text_or_leaves_the_grid(machine):
    canvas = Canvas(new_computer(machine), sources.packaged("es"))
    for name, (items, at, step_, (across,)) in canvas.layouts.items():
        for item in items:
            assert item.kind != "text" or {item.ink, item.paper} not in _CLASHING, name
            assert item.kind != "sprite" or machine is Machine.MSX, name
            if name in sources.layouts() and item.kind in ("text", "fill", "box"):
                right = (
                    at[0] + (across - 1) * step_[0] + item.x + item.width * (1 + bool(item.flags & {"wide", "double"}))
                )
                assert at[0] + item.x >= 0 and right <= canvas.columns, name


def test_accented_capitals_are_whole_capitals_and_lines_stand_apart():
    font = sources.font("game")
    for accented, plain in zip("ÁÉÍÓÚÜÑ", "AEIOUUN", strict=True):
        assert font[accented][2:] == font[plain][2:] and font[accented][0]
    assert all(font[letter][0] > 0 < font[letter][1] > font[letter][0] for letter in "ÁÉÍÓÚ"), "they slant"
    assert {letter for letter, pixels in font.items() if pixels[0]} == set("ÁÉÍÓÚÜÑ")


@pytest.mark.parametrize("machine", Machine)
def test_six_of_one_profession_each_have_a_pawn_a_border_and_a_place_in_the_race(machine):
    player = Player(machine).type(SIX)
    canvas, pawns, borders = player.game.ui.canvas, set(), set()
    bar = [tile for (_, y), tile in sorted(canvas.cells.items()) if y == 0 and tile.letter is None]
    assert [tile.ink for tile in bar if sum(map(bool, tile.pixels)) > 1] == list(SEAT_ROLES)
    assert all(f"{letter * 6} 1987" in player.type("{TABLE}").screen + player.type(" ").screen for letter in "ABCDEÑ")
    for _ in range(6):
        spots = sorted(canvas.draw("start_pawn"))
        pawns.add(tuple(canvas.cells[spot].pixels for spot in spots))
        borders.add(player.stage.computer.picture().pixels[0, 0])
        seat = player.state.turn
        while player.state.turn == seat:
            player.type({Phase.MOVE: "1", Phase.DRAW: "2"}.get(player.state.phase, "{ENTER}"))
    assert len(pawns) == len(borders) == 6


def test_a_key_that_hurries_a_turn_does_not_hide_the_next_player():
    player = Player("msx").type(SETUP)
    while player.state.phase is not Phase.DRAW:
        player.type("1" if player.state.phase is Phase.MOVE else "{ENTER}")
    player.runner.press("2")
    player.runner.press("x")
    assert (player.game.ui.scene, player.runner.wait.ticks) == (("race", 1), ui.REVEAL)


@pytest.mark.parametrize("machine", Machine)
def test_each_number_of_a_move_is_on_the_page_of_its_month(machine):
    canvas = Canvas(new_computer(machine), sources.packaged("es"))
    for month in range(12):
        assert canvas.draw("step", month, months=1) < canvas.draw("month", month)


@pytest.mark.parametrize("language", languages())
@pytest.mark.parametrize(("star", "white"), list(product((0, 1, 9, 10), (False, True))))
def test_a_star_is_promised_or_threatened_only_if_it_is_at_stake(star, white, language):
    assets, player = sources.packaged(language), new_game([("A", 0), ("B", 0)], 1).player._replace(star=star)
    told = story(events.OddsShown(0, (player,), Counter(0), 5, white), assets)
    assert (assets.text("star").lower() in told.lower()) == (star != (10 if white else 0))


@pytest.mark.parametrize(("year", "star"), list(product((1987, 1988, 1998, 1999), (0, 9, 10))))
def test_the_tunnels_signs_say_what_the_rules_then_do(year, star):
    state = new_game([("A", 0), ("B", 0)], 1)
    state = step(state, board.Move(1))[0]
    calendars = (state.player.calendar,) * len(state.player.calendars)
    player = state.player._replace(year=year, star=star, calendars=calendars)
    for way in Exit:
        stopped = step(state._replace(players=(player, player), phase=Phase.TUNNEL), Stop(way))[1][0]
        sign = tunnel.sign(way, player)
        said = "" if sign is None else sources.packaged("es").text("sign", sign)
        assert said == (f"{stopped.years:+}" if stopped.years else str(stopped.stars or ""))


def test_the_chests_show_what_the_gift_does():
    player = Player("cpc").type(SETUP)
    seated = player.state.player._replace(chests=(0, 9, 4), counters=(5, 7, 1))
    asking = chests.ask_gift(player.game.ui, player.state._replace(players=(seated, seated)), None)
    while not next(asking).for_key:
        pass
    assert "0 → 3 9 → 10 4 → 4 guardas 2 guardas 6 guardas 1" in player.screen


def test_the_cpc_has_forty_columns_and_two_modes():
    pixels = Player("cpc").type(SETUP).stage.computer.decode().pixels
    scene, panel = pixels[:148], pixels[156:]
    assert len(np.unique(scene)) > 10 and (scene[:, ::2] == scene[:, 1::2]).all()
    assert len(np.unique(panel)) == 4 and (panel[:, ::2] != panel[:, 1::2]).any()
    assert scene[:, :8].any() and scene[:, -8:].any()


def test_the_msx_has_what_a_spectrum_cannot_show():
    computer = Player("msx").type(SETUP + "1").stage.computer

    def most_colours(lines):
        runs = computer.decode().pixels.reshape(-1, lines, 32, 8).swapaxes(1, 2).reshape(-1, 8 * lines)
        return max(len(set(run)) for run in runs.tolist())

    assert most_colours(1) > 2
    computer.memory[0x1B00] = 208  # The end of the list of sprites.
    assert most_colours(1) == 2 < most_colours(8)


def test_sprites_are_drawn_as_the_video_chip_does():
    screen = MsxScreen()
    screen.memory[0x3800:0x3810] = b"\xff" * 16
    sprites = [
        (255, 0, 0, 2),
        (255, 4, 0, 3),
        (7, 56, 0, 0x84),
        (7, 40, 0, 5),
        (7, 80, 0, 6),
        (208, 0, 0, 0),
        (99, 0, 0, 7),
    ]
    screen.memory[0x1B00 : 0x1B00 + 28] = bytes(number for sprite in sprites for number in sprite)
    assert set(screen.picture().pixels.flat) == {1}
    screen.sprite_size = 16
    pixels = screen.picture().pixels
    assert pixels[0, :13].tolist() == [2] * 8 + [3] * 4 + [1], "the first is in front"
    assert pixels[8, 24] == 4, "the early clock moves it 32 to the left"
    assert (pixels[15, 80], pixels[16, 80]) == (1, 6), "the fifth on a line is not shown"
    assert 7 not in pixels


@pytest.mark.parametrize("name", RELEASES)
@pytest.mark.parametrize("version", [1, 2])
def test_an_older_release_plays_to_the_end_with_every_screen_readable(version, name, faults, monkeypatch):
    start_with(monkeypatch, year=1998, counters=(4, 4, 4), chests=(6, 6, 6), star=6)
    image = loaders.read(ROOT / "tests" / "fixtures" / f"format-{version}" / "releases.zip" / RELEASES[name].file_name)
    player = Player(image, auto=True).type().type(" 2WWWWWW{ENTER}6ÑÑÑÑÑÑ{ENTER}6")
    assert player.game.ui.assets.text("ask_stop").endswith("¡para la flecha!"), "the tape's own words"
    play_through(player)
    assert faults == set()


def test_what_no_longer_fits_comes_from_the_package():
    new = sources.packaged("es")
    old = new._replace(
        font={"H": b"\xff" * 7 + b"\0"},
        pictures={"pawn": Sprite(1, 1, new.pictures["blank"].frames * 9)},
        texts={"start": ("PULSA, {name}",), "toll": ("ADUANA",)},
    )
    assert old.over(new) == new._replace(texts={**new.texts, "toll": ("ADUANA",)})
