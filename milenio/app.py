"""The three ways to start: straight into the game, from a tape or disk, or from the chooser.

This is where the parts are put together, each with only what it needs of the stage. Whatever loads is imported late:
it brings the whole library with it, which a direct start does not need.
"""

from functools import partial
from typing import TYPE_CHECKING

from loaders import LoaderError, Machine, Place, Remedy, Text
from milenio.assets.model import Assets
from milenio.assets.sources import font, packaged
from milenio.game.match import Match
from milenio.keys import Key
from milenio.machines.table import new_computer
from milenio.release import RELEASES
from milenio.scenes.additions import WindowGame
from milenio.scenes.flow import Session
from milenio.scenes.ui import Ui
from milenio.script import Button, Script
from milenio.stage import Menu, Stage
from milenio.storage.saves import Kept

if TYPE_CHECKING:
    from loaders import Image
    from milenio.boot.sequence import BootSequence


class _Prompt:
    """The mouse at a machine's prompt: a click on the screen does the loading."""

    def key_at(self, x: int, y: int) -> str | None:
        return Key.FINISH

    def hover(self, place: tuple[int, int] | None) -> None:
        pass

    def buttons(self) -> list[Button]:
        return []


def _menu(stage: Stage, session: Session, game: WindowGame | None) -> Menu:
    """Return the menu, on a spare machine of the kind that is on, and then what was asked of it."""
    from milenio.scenes import menu

    machine = stage.computer.machine if stage.computer else stage.settings.machine
    match, assets = game.match if game else None, stage.assets
    if game:
        assets = assets._replace(language=game.ui.assets.language, texts=game.ui.assets.texts)
    # The host's keys may be named with signs that only the prompt's font has.
    assets = assets._replace(font={**font("prompt"), **assets.font})
    ui = Ui(computer := new_computer(machine), assets, stage.sounds, stage.settings)
    ui.controls, stage.translators["menu"] = lambda: stage.controls, ui.translate

    def translate(language: str) -> None:
        stage.settings.change(language=language)
        stage.translate(packaged(language))

    with stage.covered(computer, ui.mouse):
        stage.hint.show("menu")
        wish = yield from menu.Menu(ui, match, session.save_file, stage.controls, translate).run()
    session = session._replace(resume=False, seed=game.next_seed if game else session.seed)
    match wish:
        case menu.Wish.QUIT:
            stage.quitting = True
        case menu.Wish.CHOOSER:
            return chooser(stage, session)
        case menu.Wish.NEW_GAME:
            game = game or _switched_on(stage, machine, session)
            return game.run(game.new_match)
        case Kept():
            game = game or _switched_on(stage, machine, session)
            return game.run(partial(game.go_on, Match.resume(wish, session.save_file)))
        case Machine():
            stage.settings.change(machine=wish)
            assert match
            return going_on(stage, wish, session, match)
    return None


def game_on(stage: Stage, assets: Assets, session: Session) -> WindowGame:
    """Return the game, ready to run on the machine that is switched on."""
    assert stage.computer
    stage.hint.show("game")
    ui = Ui(stage.computer, assets, stage.sounds, stage.settings, stage.play_music)
    ui.controls, stage.translators["game"] = lambda: stage.controls, ui.translate
    game = WindowGame(ui, session, stage.complaints.append)
    stage.point_with(ui.mouse)
    stage.menu = partial(_menu, stage, session, game)
    return game


def _switched_on(stage: Stage, machine: Machine, session: Session) -> WindowGame:
    stage.switch_on(new_computer(machine))
    return game_on(stage, stage.assets, session)


def boot(stage: Stage, image: "Image") -> "BootSequence":
    """Switch on the image's machine, with the image in its deck or drive, and return the load, ready to run."""
    from loaders import Disk, Tape
    from milenio.boot.deck import Deck
    from milenio.boot.drive import Drive
    from milenio.boot.prompts.table import basic_of
    from milenio.boot.sequence import BootSequence

    if image.machine is None:
        raise LoaderError(
            Text("nothing in it says which machine it is for"), place=Place(image.name), remedies=[Remedy("machine")]
        )
    computer, kind = new_computer(image.machine), basic_of(image.machine)
    deck = Deck(image if isinstance(image, Tape) else None, kind.has_remote)
    drive = Drive(image) if isinstance(image, Disk) else None
    basic = kind(
        computer, deck, drive, hint=stage.hint, sounds=stage.sounds, fast_load=stage.fast_load, settings=stage.settings
    )
    sequence = BootSequence(basic, image, stage.typeahead, stage.assets)
    stage.switch_on(computer, sequence)
    return sequence


def direct(stage: Stage, machine: Machine, session: Session) -> Script[None]:
    return _switched_on(stage, machine, session).run()


def going_on(stage: Stage, machine: Machine, session: Session, match: Match) -> Script[None]:
    """Return the script that goes on with a match, on a machine that is switched on for it."""
    game = _switched_on(stage, machine, session)
    return game.run(partial(game.go_on, match))


def loading(stage: Stage, image: "Image", session: Session, auto: bool = False) -> Script[None]:
    sequence, before = boot(stage, image), stage.assets
    stage.point_with(_Prompt())
    stage.menu = partial(_menu, stage, session, None)

    def script() -> Script[None]:
        game = game_on(stage, (yield from sequence.run(auto)), session)
        if stage.assets is not before:  # A language that was chosen during the load goes over the tape's.
            game.ui.translate(stage.assets)
        yield from game.run()

    return script()


def chooser(stage: Stage, session: Session) -> Script[None]:
    from milenio.boot.chooser import RESUME, Chooser, Desk

    desk = Desk()
    stage.show(desk, desk)
    stage.hint.show("chooser")
    stage.menu = partial(_menu, stage, session, None)
    saved = session.save_file.load()
    stage.complaints.extend(session.save_file.problems)
    machine, way = yield from Chooser(desk, lambda: stage.assets, stage.settings).run(
        saved and saved.state, session.save_file.notice
    )
    if (name := f"{machine}-{way}") in RELEASES:
        from milenio.release.build import release_image

        yield from loading(stage, release_image(name, stage.assets.language), session)
    else:
        yield from direct(stage, machine, session._replace(resume=session.resume or way == RESUME))
