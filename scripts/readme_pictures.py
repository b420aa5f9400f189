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
from milenio.release.build import release_image
from milenio.scenes.flow import Session
from milenio.stage import Runner, Stage
from milenio.storage.saves import SaveFile
from milenio.storage.settings import Settings

DOCS = Path(__file__).resolve().parent.parent / "docs"
SESSION = Session(SaveFile(), seed=130)
KEYS = " 2ANA{ENTER}5LUIS{ENTER}1" + "21" * 4 + "2"


def side_by_side() -> None:
    sheet, left = PIL.Image.new("RGB", (320 + 320 + 352 + 16, 240), "white"), 0
    for machine in Machine:
        stage = Stage(packaged("es"), Settings())
        stage.typeahead.extend(parse_keys(KEYS, machine))
        Runner(stage, app.direct(stage, machine, SESSION)).settle()
        assert stage.screen
        sheet.paste(stage.screen.picture().to_pillow(), (left, 0))
        left += stage.screen.width + 8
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
