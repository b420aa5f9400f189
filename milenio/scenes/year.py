"""The journey's two moments: the front page of a new year, and a step up in a career."""

from milenio.game import journey
from milenio.rules.state import State
from milenio.scenes import board, scenery
from milenio.scenes.ui import GLANCE, READING, Ui
from milenio.script import Script


def _hold(ui: Ui, text: str, ticks: int) -> Script[None]:
    """Keep the screen up with this text, and then give the panel its story back."""
    told = ui.told
    ui.tell(text)
    ui.prompt("", ui.text("desktop.skip"))
    try:
        yield from ui.let_read(ticks)
    finally:
        ui.told = told


def front_page(ui: Ui, state: State, seat: int, edition: int) -> Script[None]:
    player = state.players[seat]
    ui.open(("year", seat, player.year), "news")
    board.draw_bar(ui, state.players, seat)
    scenery.view(ui, str(player.year), ui.draw("year_view"))
    ui.draw("front_page", year=player.year, text=journey.headline(ui.assets, player.year, seat, edition))
    yield from _hold(ui, f"{journey.career(ui.assets, player)}.", 2 * READING)


def promotion(ui: Ui, state: State, seat: int) -> Script[None]:
    player = state.players[seat]
    ui.open(("promotion", seat), "news")
    board.draw_bar(ui, state.players, seat)
    ui.draw("heading", text=ui.text("journey.promoted"))
    ui.draw("promotion", frame=player.profession)
    scenery.emblem(ui, player, ui.draw("promotion_emblem"))
    for rank, stars in enumerate((0, *journey.PROMOTIONS)):
        text = journey.step(ui.assets, player.profession, rank) if rank <= journey.rank(player) else "?"
        ui.draw("career_step_on" if rank == journey.rank(player) else "career_step", rank, stars=stars, text=text)
    ui.sound("star")
    yield from _hold(ui, f"{journey.career(ui.assets, player)}.", READING + GLANCE)
