"""Ways to play the game from a test."""

import io
import sys

import pygame
import pytest

from milenio import app
from milenio.assets.sources import packaged
from milenio.frontends.typed_keys import parse_keys
from milenio.frontends.window import Window
from milenio.keys import Key
from milenio.players.plain import sensible
from milenio.players.view import view_of
from milenio.rules.choices import Decline, Draw, Lift, Move, Talk
from milenio.scenes import flow
from milenio.scenes.ui import Ui
from milenio.stage import Runner, Stage
from milenio.storage.saves import SaveFile
from milenio.storage.settings import Settings

SETUP = " 2ANA{ENTER}1LUIS{ENTER}2"


def text_on(canvas):
    """A screen read back as text."""
    rows = [[tile.letter for (_, y), tile in sorted(canvas.cells.items()) if y == row] for row in range(24)]
    return " ".join(" ".join("".join(" " if letter is None else letter for letter in row) for row in rows).split())


class Player:
    """The stage, with the game that is on it once there is one."""

    def __init__(
        self, source, *, language="es", seed=1, save=None, resume=False, auto=False, manual=False, short=False
    ):
        """`source` is a machine to start directly, or an image to load. `manual` leaves out the window's additions."""
        self.manual = manual
        self.stage, self.game = Stage(packaged(language), Settings()), None
        session = flow.Session(SaveFile(save), seed, resume, short=short)
        if isinstance(source, str):
            self.stage.switch_on(app.new_computer(source))
            script = self._start(self.stage.assets, session)
        else:
            self.boot = app.boot(self.stage, source)
            self.deck, self.basic = self.boot.deck, self.boot.basic
            script = self._load(session, auto)
        self.script = script

    def _start(self, assets, session):
        self.game = app.game_on(self.stage, assets, session)
        if self.manual:
            self.game = flow.Game(Ui(self.stage.computer, assets, self.stage.sounds, self.stage.settings), session)
            self.game.ui.canvas.row_by_row = False
        yield from self.game.run()

    def _load(self, session, auto):
        yield from self._start((yield from self.boot.run(auto)), session)

    @property
    def runner(self):
        if not hasattr(self, "_runner"):
            self._runner = Runner(self.stage, self.script)
        return self._runner

    def type(self, text=""):
        runner = self.runner
        self.stage.typeahead.extend(parse_keys(text, self.stage.computer.machine))
        runner.settle()
        return self

    def in_window(self, **options):
        self.window = Window(self.stage, self.script, **options)
        self._runner = self.window.runner
        return self

    def post(self, text):
        """As real key events, each once the machine waits for it."""
        names = {key: chord for chord, key in reversed(self.window.bindings.on(self.stage.computer.machine).items())}
        for key in parse_keys(text, self.stage.computer.machine):
            self.runner.settle()
            chord = names.get(key)
            code = pygame.key.key_code(chord.name) if chord else ord(key.lower())
            held = pygame.KMOD_CTRL * bool(chord and "ctrl" in chord.modifiers)
            pygame.event.post(pygame.Event(pygame.KEYDOWN, key=code, mod=held))
            if not chord:
                pygame.event.post(pygame.Event(pygame.TEXTINPUT, text=key))
            pygame.event.post(pygame.Event(pygame.KEYUP, key=code, mod=0))
            self.window.frame(0)
        self.runner.settle()

    @property
    def state(self):
        return self.game.match.state

    @property
    def screen(self):
        """The game's screen read back as text."""
        return text_on(self.game.ui.canvas)

    @property
    def said(self):
        """What BASIC has printed."""
        return self.basic.console.text + getattr(self.basic, "message", "")

    def play_out(self, press):
        for _ in range(5000):
            if self.state.phase == "over":
                return
            press(sensible_keys(self.state))
        pytest.fail("the game does not end")


def sensible_keys(state):
    from random import Random

    match sensible(view_of(state), Random(0)):
        case Move(months):
            return str(months)
        case Draw() | Decline() as choice:
            return "1" if choice == Draw() else "2"
        case Talk(rival, _):
            return f"{rival + 1}" * (len(state.players) > 2) + "1"
        case Lift(hat):
            return str(hat + 1)
    return f"{{{Key.ENTER}}}"


def leave_unattended(monkeypatch):
    """Nobody types in the terminal, and any window closes as soon as it runs."""
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    run = Window.run
    monkeypatch.setattr(Window, "run", lambda window: pygame.event.post(pygame.Event(pygame.QUIT)) and run(window))
