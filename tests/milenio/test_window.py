"""The window: events, bindings and scaling; and the real thing under Xvfb."""

import os
import re
import subprocess
import time
from pathlib import Path

import numpy as np
import pygame
import pytest

import loaders
from milenio import app
from milenio.assets.sources import packaged
from milenio.errors import MilenioError
from milenio.frontends.bindings import Bindings
from milenio.frontends.keyboard import Keyboard
from milenio.frontends.mixer import open_channels
from milenio.frontends.speaker import Speaker
from milenio.frontends.window import Window
from milenio.keys import Key
from milenio.scenes.flow import Session
from milenio.stage import Stage
from milenio.storage.saves import SaveFile
from milenio.storage.settings import Settings
from tests.milenio.desktop import until, x_server
from tests.milenio.driver import SETUP, Player, sensible_keys
from tests.milenio.test_releases import media
from tests.tools import MILENIO, saved, tool


def send(window, kind, **fields):
    window.handle(pygame.Event(kind, **fields))
    window.runner.settle()
    window.frame(0)


def chooser(settings):
    stage, session = Stage(packaged("en"), Settings(settings)), Session(SaveFile())
    return Window(
        stage,
        app.chooser(stage, session),
        on_drop=lambda path: app.loading(stage, loaders.read(path), session),
        complain=len,
    )


def test_the_chooser_remembers():
    window = chooser(Path("s.json"))
    for key in "32":
        window.runner.press(key)
    window = chooser(Path("s.json"))
    for _ in range(2):
        window.runner.press(Key.ENTER)
    assert (window.stage.computer.machine, type(window.stage.device).__name__) == ("cpc", "Drive")


@pytest.mark.parametrize(
    ("name", "command"), [("msx-tape", 'BLOAD"CAS:",R'), ("spectrum-tape", 'LOAD""'), ("cpc-disk", 'RUN"MILENIO')]
)
def test_a_dropped_file_goes_into_the_right_machine(name, command):
    window = chooser(None)
    send(window, pygame.DROPFILE, file=saved("junk.tap", b"hello"))
    assert "junk.tap" in window.advice and window.stage.computer is None
    send(window, pygame.DROPFILE, file=str(media(name)))
    assert window.stage.computer.machine == name.split("-")[0] and command in window.stage.hint.values.values()


def test_the_chooser_and_the_deck_obey_the_mouse():
    window = chooser(None)

    def click(x, y):
        window.frame(0)
        send(
            window,
            pygame.MOUSEBUTTONDOWN,
            button=1,
            pos=tuple(window.display.corner + pygame.Vector2(x, y) * window.display.scale),
        )

    click(80, 120)
    click(80, 220)
    click(320 + 50, 165)
    click(320 + 25, 194)
    assert (window.stage.computer.machine, window.stage.device.button, window.stage.device.volume) == (
        "msx",
        Key.PLAY,
        5,
    )


def test_pad_digits_gamepads_and_held_keys():
    player = Player("msx").in_window()
    window = player.window
    send(window, pygame.CONTROLLERBUTTONDOWN, button=pygame.CONTROLLER_BUTTON_A)
    send(window, pygame.KEYDOWN, key=pygame.K_KP2, mod=pygame.KMOD_NUM)
    send(window, pygame.TEXTINPUT, text="2")
    send(window, pygame.KEYDOWN, key=pygame.K_a, mod=0)
    for _ in range(3):
        send(window, pygame.TEXTINPUT, text="a")
    for value in (25_000, 30_000, 0, 25_000):
        send(window, pygame.CONTROLLERAXISMOTION, axis=pygame.CONTROLLER_AXIS_LEFTY, value=value)
    player.post("{ENTER}11")
    assert [seat.name for seat in player.state.players] == ["C", "TUERCA"]


@pytest.mark.parametrize(
    ("size", "scale"), [((816, 900), 3), ((1270, 700), 3.125), ((700, 2000), 2.5), ((200, 100), 0.375)]
)
def test_the_game_fills_any_window_with_each_pixel_in_its_exact_place(size, scale):
    player = Player("spectrum").in_window()
    surface, display = pygame.display.set_mode(size), player.window.display
    player.post("{SPEED}")
    assert display.scale == scale and player.window.advice == "Ritmo rápido"
    shown = 34 * int(8 * scale), 26 * int(8 * scale)
    area = surface.subsurface(display.corner + pygame.Vector2(24, 16) * scale, shown)
    picture = player.stage.computer.picture().to_pillow().crop((24, 16, 296, 224))
    expected = np.asarray(picture.resize((8 * shown[0], 8 * shown[1]), 0).reduce(8), int)
    drawn = pygame.surfarray.array3d(area).swapaxes(0, 1)
    assert abs(drawn - expected).max() <= (0 if scale == 3 else 40) and abs(drawn - expected).mean() < 1
    if scale > 1:
        player.post("{SCAN_LINES}")
        assert 0 < pygame.surfarray.array3d(area).sum() < drawn.sum()


def test_ticks_follow_the_clock_and_not_the_frames(monkeypatch):
    now = [100.0]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    window = Player("msx").in_window().window
    for rate in (24, 60, 144):
        assert sum(now.__setitem__(0, now[0] + 1 / rate) or window.ticks_due() for _ in range(rate * 10)) in (
            499,
            500,
            501,
        )


def test_mute_and_no_sound_device(monkeypatch):
    player = Player("msx").in_window()
    player.window.speaker = Speaker(open_channels())
    player.window.frame(0)
    assert pygame.mixer.get_busy()
    player.post("{MUTE}")
    assert not pygame.mixer.get_busy()
    pygame.mixer.quit()
    monkeypatch.setenv("SDL_AUDIODRIVER", "none at all")
    player.window.speaker = Speaker(open_channels())
    player.post("{MUTE}" + SETUP)
    assert player.state.phase == "move" and not pygame.mixer.get_init()


def test_bindings_can_be_changed_for_one_machine():
    saved("keys.toml", b'\xef\xbb\xbf[msx]\r\nrestart = "F12"\r\nhelp = ["Ctrl + R"]\r\n')
    bindings = Player("msx").in_window(keys_file=Path("keys.toml")).window.bindings
    assert [bindings.labels(machine)[key] for machine in ("msx", "cpc") for key in ("restart", "help")] == [
        "F12",
        "CTRL+R",
        "CTRL+R",
        "F1",
    ]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ('[msx]\n\nhelp = "f1', 3, "nterminated"),
        ('[msx]\nhelp = "f1"\n[atari]', 3, "atari"),
        ('[all]\nhelp = "f1"\n[cpc]\n# help me\nhelp = 5', 5, "in quotes"),
        ('[cpc]\nhelp = [\n"f1",\n"f99"]', 4, "no key 'f99'"),
        ('[cpc]\njump = "a"', 2, "jump"),
        ('[cpc]\nhelp = "hyper+a"', 2, "hyper"),
        ('[cpc]\nhelp = "f1"\nmute = "F1"', 3, "already"),
    ],
)
def test_a_mistake_in_the_bindings_names_its_line(text, line, cause):
    with pytest.raises(MilenioError, match=f"keys.toml, line {line}: .*{cause}"):
        Player("msx").in_window(keys_file=Path(saved("keys.toml", text.encode())))


@pytest.fixture
def desktop(monkeypatch):
    with x_server() as display:
        monkeypatch.setenv("DISPLAY", display)
        monkeypatch.setenv("SDL_VIDEODRIVER", "x11")
        yield


def test_every_function_key_has_a_second_key():
    for machine in loaders.Machine:
        bound = Bindings().on(machine)
        plain = {key for chord, key in bound.items() if not re.fullmatch(r"f\d+|pad .*|page .*|pause|end", chord.name)}
        assert plain == set(Key)


def keys_heard(*presses):
    """What the scenes get from these keys of the X server, on a Spectrum."""
    pygame.display.init()
    pygame.display.set_mode((800, 600))
    tool("xdotool", "mousemove", 400, 300)
    until(lambda: pygame.event.pump() or pygame.key.get_focused())
    tool("xdotool", "key", "--delay", 30, *presses, "F1")
    keyboard, bound, heard = Keyboard(), Bindings().on("spectrum"), []
    until(
        lambda: heard.extend(k for event in pygame.event.get() for k in keyboard.keys(event, bound)) or "help" in heard
    )
    pygame.quit()
    return heard[:-1]


@pytest.mark.parametrize(
    ("layout", "presses", "expected"),
    [
        (
            "fr",
            "shift+19 shift+10 12 ctrl+38",
            ["0", "1", '"', "quit"],
        ),  # By key code: the top row, and the A of QWERTY.
        ("es", "shift+19 19 ctrl+p", ["rubout", "0", "play"]),
        ("ru", "ctrl+24 ctrl+27 ctrl+33", ["quit", "restart", "play"]),
        ("us", "80 88 83 85 81 84 Num_Lock 80 88 90", ["up", "down", "left", "right", "volume_up", "8", "2", "0"]),
    ],
)
def test_other_layouts_and_the_keypad(desktop, layout, presses, expected):
    tool("setxkbmap", layout)
    assert keys_heard(*presses.split()) == expected


def test_a_whole_game_in_the_real_window_on_a_spanish_keyboard(desktop):
    """The saved game tells what the window waits for. X skips any animation, and chooses nothing."""
    from PIL import ImageGrab

    tool("setxkbmap", "es")
    save = SaveFile(Path("home/save.json"))
    with subprocess.Popen([*MILENIO, "play", "cpc", "--seed", "3", "--short"], stderr=subprocess.PIPE) as game:
        try:
            until(lambda: len(ImageGrab.grab(xdisplay=os.environ["DISPLAY"]).getcolors()) > 3)
            tool(
                "xdotool",
                "mousemove",
                400,
                300,
                "sleep",
                0.5,
                "key",
                "--delay",
                40,
                "space",
                "KP_2",
                "ntilde",
                "dead_acute",
                "u",
                "x",
                "BackSpace",
                "Return",
                "1",
                "2",
                "Return",
            )
            state = until(save.load).state
            assert state.player.name == "ÑÚ"
            while state:
                keys = [sensible_keys(state).replace("{enter}", "Return")] if state.chooser == 0 else []
                tool("xdotool", "key", "--delay", 1, "x", "x", *keys)
                before, deadline = state, time.monotonic() + 0.3
                while state == before and time.monotonic() < deadline:
                    state = (found := save.load()) and found.state
                assert game.poll() is None
            assert before.player.year == 1999
            tool("xdotool", "key", "ctrl+q")
            assert (game.wait(30), game.stderr.read()) == (0, b"")
        finally:
            game.kill()
