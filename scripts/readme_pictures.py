"""Draw the README's two pictures from the game itself: python scripts/readme_pictures.py"""

import os
from pathlib import Path

import PIL.Image
import pygame

from loaders import Machine
from milenio import app
from milenio.assets.sources import packaged
from milenio.frontends.typed_keys import parse_keys
from milenio.frontends.window import Window
from milenio.machines.table import new_computer
from milenio.release.build import release_image
from milenio.scenes import year
from milenio.scenes.flow import Session
from milenio.stage import Runner, Stage
from milenio.storage.saves import SaveFile
from milenio.storage.settings import Settings

DOCS = Path(__file__).resolve().parent.parent / "docs"
SESSION = Session(SaveFile(), seed=130)
KEYS = " 2ANA{ENTER}5LUIS{ENTER}1" + "21" * 4 + "2"


def side_by_side() -> None:
    """One turn on each machine, over a year's front page."""
    sheet, left = PIL.Image.new("RGB", (320 + 320 + 352 + 16, 2 * 240 + 8), "white"), 0
    for machine, when in zip(Machine, (1993, 1991, 1998), strict=True):
        stage = Stage(packaged("es"), Settings())
        stage.typeahead.extend(parse_keys(KEYS, machine))
        stage.switch_on(computer := new_computer(machine))
        game = app.game_on(stage, stage.assets, SESSION)
        Runner(stage, game.run()).settle()
        sheet.paste(computer.picture().to_pillow(), (left, 0))
        assert game.match
        players = tuple(player._replace(year=when, star=when % 10) for player in game.match.state.players)
        next(year.front_page(game.ui, game.match.state._replace(players=players), 1, edition=0))
        sheet.paste(computer.picture().to_pillow(), (left, 248))
        left += computer.width + 8
    sheet.save(DOCS / "machines.png", optimize=True)


def animation() -> None:
    """A Spectrum's load, speeded up. At under three pictures a second, its stripes do not flash."""
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    stage, frames = Stage(packaged("en"), Settings()), list[PIL.Image.Image]()
    window = Window(stage, app.loading(stage, release_image("spectrum-tape"), SESSION, auto=True))
    surface = pygame.display.set_mode((448, 264))
    while stage.device:
        window.frame(8 if len(frames) < 6 else 100 if len(frames) < 36 else 1200)
        frames.append(PIL.Image.frombytes("RGB", surface.size, pygame.image.tobytes(surface, "RGB")))
    frames[0].save(
        DOCS / "loading.gif",
        save_all=True,
        append_images=frames[1:],
        duration=[350] * (len(frames) - 1) + [3000],
        loop=0,
    )


if __name__ == "__main__":
    side_by_side()
    animation()
