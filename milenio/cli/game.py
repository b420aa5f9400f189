"""The commands that open the game."""

import locale
import os
import sys

from loaders import Machine, OptionError
from loaders.host import refuse_existing
from milenio import app
from milenio.assets import ORIGINAL_LANGUAGE, languages
from milenio.assets.sources import packaged
from milenio.cli.console import complain, save_png
from milenio.cli.parser import Options
from milenio.scenes.flow import Session
from milenio.script import Script
from milenio.stage import Runner, Stage
from milenio.storage import data_folder, settings_folder
from milenio.storage.saves import SaveFile
from milenio.storage.settings import Settings


def system_language() -> str:
    """Return the first of the user's languages that the game has; else English, or Spanish if the system names none."""
    chosen = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
    if sys.platform == "win32" and not chosen:
        import ctypes

        chosen = locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    wanted = [name[:2].lower() for name in (*os.environ.get("LANGUAGE", "").split(":"), chosen)]
    named = [name for name in wanted if name not in ("", "c", "c.", "po")]
    return next((name for name in named if name in languages()), "en" if named else ORIGINAL_LANGUAGE)


def _set_up(options: Options) -> tuple[Stage, Session]:
    """Return the stage and how the game is to start. A run for a screenshot leaves the user's files alone."""
    if options.screenshot:
        refuse_existing(options.screenshot, options.force)
    settings = Settings(None if options.screenshot else settings_folder() / "settings.json")
    save_file = SaveFile(None if options.screenshot else data_folder() / "save.json")
    if options.resume and not save_file.exists():
        complain("there is no saved game to resume")
    return Stage(packaged(options.lang or settings.language or system_language()), settings), Session(
        save_file, options.seed, options.resume, attended=not getattr(options, "keys", None), short=options.short
    )


def _type(stage: Stage, options: Options, machine: Machine) -> None:
    if options.keys:
        from milenio.frontends.typed_keys import parse_keys

        stage.typeahead.extend(parse_keys(options.keys, machine))


def _run(stage: Stage, script: Script[None], session: Session, options: Options) -> None:
    if options.screenshot:
        from milenio.frontends.bindings import Bindings
        from milenio.frontends.controls import HostControls

        stage.controls = HostControls(stage, Bindings())
        runner = Runner(stage, script)  # It must outlive the picture: an open menu closes with it.
        runner.settle()
        assert stage.screen
        save_png(stage.screen.picture().to_pillow(), options.screenshot, options.force)
        return
    from milenio.frontends.window import Window

    def dropped(path: str) -> Script[None]:
        import loaders

        return app.loading(stage, loaders.read(path), session)

    try:
        Window(stage, script, keys_file=settings_folder() / "keys.toml", on_drop=dropped, complain=complain).run()
    finally:
        session.save_file.confirm()


def choose(options: Options) -> int:
    stage, session = _set_up(options)
    _run(stage, app.chooser(stage, session), session, options)
    return 0


def play(options: Options) -> int:
    if options.text and (options.keys or options.screenshot):
        raise OptionError("--text reads standard input and draws nothing, so it takes no --keys or --screenshot")
    stage, session = _set_up(options)
    if options.text:
        from milenio.frontends.terminal import Terminal

        for problem in stage.settings.problems:
            complain(problem)
        Terminal(stage.assets, session.save_file, complain).play(options.seed, options.resume, options.short)
        return 0
    machine = options.machine or stage.settings.machine
    _type(stage, options, machine)
    _run(stage, app.direct(stage, machine, session), session, options)
    return 0


def load(options: Options) -> int:
    from milenio.cli.sources import open_source

    stage, session = _set_up(options)
    image = open_source(options.source, options, stage.assets.language)
    script = app.loading(stage, image, session, auto=options.auto or options.fast)
    assert image.machine
    _type(stage, options, image.machine)
    stage.fast_load.on = options.fast
    _run(stage, script, session, options)
    if stage.failure:
        complain(f"{image.name}: the load failed: {'; '.join([stage.failure.splitlines()[0], *image.faults[:1]])}")
    return int(bool(stage.failure))
