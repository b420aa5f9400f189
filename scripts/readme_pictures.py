"""Draw the docs' pictures from the game and the site themselves: python scripts/readme_pictures.py"""

import io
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
from scripts.website.browser import PHONE, chromium, served
from scripts.website.build import build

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


def site() -> None:
    """The page's three uses, each on a phone."""
    with served(build()) as server, chromium() as browser:
        page = browser.new_context(locale="en-GB", **PHONE).new_page()

        def save(name: str) -> None:
            page.wait_for_timeout(3000)
            PIL.Image.open(io.BytesIO(page.screenshot(scale="css"))).quantize().save(DOCS / name, optimize=True)

        page.goto(f"http://localhost:{server.server_port}/?machine=msx&seed={SESSION.seed}")
        page.locator("#enter").tap()
        for words in ("2 players", *"ANA", "I'm ANA", "Astronaut", "Computer: normal", "Start the game"):
            page.get_by_role("button", name=words, exact=True).tap()
        page.locator("#enter").wait_for()
        while not page.locator("#choices button").count():
            page.keyboard.press("Space")
            page.wait_for_timeout(1500)
        save("phone-play.png")
        page.evaluate("location.hash = 'deck'")
        page.locator("#ours [value=spectrum]").tap()
        page.locator("#deck-play").tap()
        page.locator("#ours").evaluate("part => part.scrollIntoView()")
        save("phone-deck.png")
        page.evaluate("location.hash = 'inside'")
        page.locator("#sample").tap()
        page.locator("#result").evaluate("part => setTimeout(() => part.scrollIntoView(), 2000)")
        save("phone-inside.png")


if __name__ == "__main__":
    side_by_side()
    animation()
    site()
