"""The three ways to start: straight into the game, from a tape or disk, or from the chooser."""

from typing import TYPE_CHECKING

from loaders import Machine
from milenio.errors import MilenioError
from milenio.machines.table import new_computer
from milenio.release import RELEASES
from milenio.scenes.flow import Game, Session
from milenio.stage import Script, Stage

if TYPE_CHECKING:
    from loaders import Image


def direct(stage: Stage, machine: Machine, session: Session) -> Script[None]:
    stage.switch_on(new_computer(machine))
    return Game(stage, stage.assets, session).run()


def loading(stage: Stage, image: "Image", session: Session, auto: bool = False) -> Script[None]:
    from milenio.boot.power import Power  # It brings the whole library with it, which a direct start does not need.

    if image.machine is None:
        raise MilenioError(f"{image.name}: nothing in it says which machine it is for; name one with --machine")
    power = Power(stage, image, image.machine)

    def script() -> Script[None]:
        assets = yield from power.run(auto)
        yield from Game(stage, assets, session).run()

    return script()


def chooser(stage: Stage, session: Session) -> Script[None]:
    from milenio.boot.chooser import choose

    machine, way = yield from choose(stage)
    if (name := f"{machine}-{way}") in RELEASES:
        from milenio.release.build import release_image

        yield from loading(stage, release_image(name, stage.assets.language), session)
    else:
        yield from direct(stage, machine, session)
