"""The three ways to start: straight into the game, from a tape or disk, or from the chooser.

This is where the parts are put together, each with only what it needs of the stage. Whatever loads is imported late:
it brings the whole library with it, which a direct start does not need.
"""

from typing import TYPE_CHECKING

from loaders import Machine
from milenio.assets.model import Assets
from milenio.errors import MilenioError
from milenio.machines.table import new_computer
from milenio.release import RELEASES
from milenio.scenes.flow import Game, Session
from milenio.scenes.ui import Ui
from milenio.script import Script
from milenio.stage import Stage

if TYPE_CHECKING:
    from loaders import Image
    from milenio.boot.sequence import BootSequence


def game_on(stage: Stage, assets: Assets, session: Session) -> Game:
    """The game, ready to run on the machine that is switched on."""
    assert stage.computer
    stage.hint.show("game")
    ui = Ui(stage.computer, assets, stage.sounds, stage.settings, stage.play_music)
    return Game(ui, session, stage.complaints.append)


def boot(stage: Stage, image: "Image") -> "BootSequence":
    """Switch on the image's machine, with the image in its deck or drive, and return the load, ready to run."""
    from loaders import Disk, Tape
    from milenio.boot.deck import Deck
    from milenio.boot.drive import Drive
    from milenio.boot.prompts.table import basic_of
    from milenio.boot.sequence import BootSequence

    if image.machine is None:
        raise MilenioError(f"{image.name}: nothing in it says which machine it is for; name one with --machine")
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
    stage.switch_on(new_computer(machine))
    return game_on(stage, stage.assets, session).run()


def loading(stage: Stage, image: "Image", session: Session, auto: bool = False) -> Script[None]:
    sequence = boot(stage, image)

    def script() -> Script[None]:
        assets = yield from sequence.run(auto)
        yield from game_on(stage, assets, session).run()

    return script()


def chooser(stage: Stage, session: Session) -> Script[None]:
    from milenio.boot.chooser import Desk, choose

    desk = Desk()
    stage.show(desk, desk.key_at)
    stage.hint.show("chooser")
    machine, way = yield from choose(desk, stage.assets, stage.settings)
    if (name := f"{machine}-{way}") in RELEASES:
        from milenio.release.build import release_image

        yield from loading(stage, release_image(name, stage.assets.language), session)
    else:
        yield from direct(stage, machine, session)
