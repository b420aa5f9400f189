"""Each year's scenery and headlines, and the careers."""

from functools import partial
from itertools import product

import pytest

from loaders import Machine
from milenio.assets import languages
from milenio.assets.sources import packaged
from milenio.game import journey
from milenio.machines.table import new_computer
from milenio.rules.engine import new_game
from milenio.rules.values import FIRST_YEAR, LAST_YEAR, MAX_STAR, PROFESSIONS
from milenio.scenes import board, scenery, year
from milenio.scenes.canvas import wrap
from milenio.scenes.ui import Ui
from milenio.storage.settings import Settings

YEARS = range(FIRST_YEAR, LAST_YEAR + 1)


def shown(machine, scene, language="es", seat=0, **player):
    """The screen of a scene, with every player changed in that way."""
    state = new_game([("AMPARO", 0), ("BEA", 1), ("CRUZ", 2)], 1)
    state = state._replace(players=tuple(each._replace(**player) for each in state.players))
    ui = Ui(computer := new_computer(machine), packaged(language), [], Settings())
    ui.paint_skyline = partial(scenery.band, ui)
    if scene is board.show:
        board.show(ui, state.players, seat)
    else:
        next(scene(ui, state, seat))
    ui.canvas.flush()
    assert not ui.canvas.overflowed
    return computer.picture()


@pytest.mark.parametrize("machine", Machine)
def test_every_year_has_its_own_scenery(machine):
    for scene, lines in ((partial(year.front_page, edition=0), slice(32, 128)), (board.show, slice(32, 56))):
        assert len({shown(machine, scene, year=when).pixels[lines].tobytes() for when in YEARS}) == len(YEARS)


@pytest.mark.parametrize("machine", Machine)
def test_the_board_shows_the_profession_growing_with_the_star(machine):
    ways = list(product(range(PROFESSIONS), (0, MAX_STAR // 2, MAX_STAR)))
    strips = {shown(machine, board.show, profession=job, star=star).pixels[32:56].tobytes() for job, star in ways}
    assert len(strips) == len(ways)


@pytest.mark.parametrize("language", languages())
def test_every_headline_and_every_rank_is_its_own_and_fits(language):
    assets = packaged(language)
    games = 4, journey.next_edition(4)
    read = {journey.headline(assets, *which) for which in product(YEARS, range(3), games)}
    assert len(read) == 3 * 2 * len(YEARS), "three players read nothing twice in a game and its rematch"
    assert len(set(assets.texts["journey.ranks"])) == 4 * PROFESSIONS
    texts = (text for name, listed in assets.texts.items() if name.startswith("journey.") for text in listed)
    assert set("".join(texts)) - set("{}") <= set(assets.font)
    for when, edition in product(YEARS, range(journey.HEADLINES)):
        shown("spectrum", partial(year.front_page, edition=edition), language, year=when)
        assert len(wrap(journey.headline(assets, when, 0, edition), 38)) <= 2, "on the CPC"
    for job in range(PROFESSIONS):
        shown("spectrum", year.promotion, language, profession=job, star=MAX_STAR)
