"""Render every screen on every machine, to be looked at: python scripts/contact_sheet.py OUT_DIR [LANGUAGE]"""

import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random

import PIL.Image

from loaders import Machine
from milenio import app
from milenio.assets.model import Assets
from milenio.assets.sources import packaged
from milenio.keys import Key
from milenio.machines.table import new_computer
from milenio.scenes.flow import Session
from milenio.stage import Runner, Stage
from milenio.storage.saves import SaveFile
from milenio.storage.settings import Settings

CELL = 360, 248
SETUP = " 3ANA\n1IÑIGO\n52\n"
_BY_SOUND = {"white", "black", "star", "loss", "coins", "missile"}


def screens(machine: Machine, language: str, assets: Assets | None = None) -> Iterator[tuple[str, PIL.Image.Image]]:
    """Play a game, and name each picture by its scene and what last sounded in it."""
    stage = Stage(packaged(language), Settings())
    stage.switch_on(computer := new_computer(machine))
    game = app.game_on(stage, assets or stage.assets, Session(SaveFile(), seed=3, attended=True))
    runner, rng = Runner(stage, game.run()), Random(1)
    keys: list[str] = [Key.HELP, " ", " ", *(Key.ENTER if key == "\n" else key for key in SETUP)]
    last_keys: list[str] = [Key.RIGHT, Key.RIGHT, Key.TABLE, " "]
    names = {tune: name for name, tune in game.ui.assets.tunes.items() if name in _BY_SOUND}
    while True:
        scene = game.ui.scene[0] if isinstance(game.ui.scene, tuple) else game.ui.scene or f"title{len(keys)}"
        phase = game.match.state.phase if game.match and runner.wait.for_key else ""
        sound = names.get(stage.sounds[-1]) if stage.sounds and stage.sounds[-1] else None
        stage.sounds.clear()
        if runner.wait.for_reader:
            yield f"{scene} to read", computer.picture().to_pillow()
        elif runner.wait.for_key or sound or scene == "race":
            yield f"{scene} {sound or phase} {len(last_keys)}", computer.picture().to_pillow()
        if phase == "over":
            if not last_keys:
                return
            runner.press(last_keys.pop(0))
        elif runner.wait.for_key:
            runner.press(keys.pop(0) if keys else rng.choice("123456") if phase in ("move", "talks") else Key.ENTER)
        else:
            runner.step()


def sheet(pictures: list[PIL.Image.Image], across: int) -> PIL.Image.Image:
    whole = PIL.Image.new("RGB", (CELL[0] * across, CELL[1] * -(-len(pictures) // across)), "#303030")
    for index, picture in enumerate(pictures):
        whole.paste(picture, (index % across * CELL[0] + (CELL[0] - picture.width) // 2, index // across * CELL[1] + 4))
    return whole


def main(folder: str, language: str = "es") -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    for machine in Machine:
        last = dict(screens(machine, language))
        sheet(list(last.values()), 5).save(Path(folder, f"{machine}.png"))


if __name__ == "__main__":
    main(*sys.argv[1:])
