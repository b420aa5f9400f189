"""After the fireworks: the chart of the race, the ranking, each player's story, and the record of wins."""

from collections.abc import Sequence

from milenio.game.match import Match
from milenio.game.narration import story
from milenio.keys import Key
from milenio.rules import events
from milenio.rules.standings import Standing
from milenio.scenes import race
from milenio.scenes.mouse import Target, box_round
from milenio.scenes.ui import Ui
from milenio.script import Script
from milenio.storage.wins import Tally

_CHART, _RANKING, _STORIES = range(3)
_RECORD_ROWS = 6
_REMATCH = ("R", Key.FINISH)
"""The second is a gamepad's X."""


def draw_record(ui: Ui, tallies: Sequence[Tally], playing: Sequence[str] = ()) -> None:
    """The best of all who have played. Those who are `playing` are shown whatever their place."""
    shown = sorted(range(len(tallies)), key=lambda index: tallies[index].name not in playing)[:_RECORD_ROWS]
    ui.draw("record" if tallies else "no_record")
    for place, index in enumerate(sorted(shown)):
        name, wins, games = tallies[index]
        ui.draw("record_row", place, digit=index + 1, name=name, wins=wins, games=games)


def record_alone(ui: Ui, tallies: Sequence[Tally]) -> Script[None]:
    """The record of wins, outside a game."""
    ui.canvas.set_palette("page")
    ui.draw("clear")
    ui.draw("help", text=ui.text("ending.tabs", 3))
    draw_record(ui, tallies)
    ui.draw("keys", text=ui.text("desktop.any_key"))
    yield from ui.any_key()


class Ending:
    """Its pages are the chart, the ranking, a story for each player in that order, and the record."""

    def __init__(self, ui: Ui, match: Match, tallies: Sequence[Tally]) -> None:
        self.ui, self.match, self.tallies, self.ranking = ui, match, tallies, match.ranking
        self.page, self.pages = 0, len(self.ranking) + _STORIES + 1

    def _ranking(self) -> list[Target]:
        ui, targets, state = self.ui, [], self.match.state
        ui.tell(story(events.Won(state.turn, state.players), ui.assets))
        ui.draw("ranking")
        for row, standing in enumerate(self.ranking):
            player, layout = standing.player, "rank" if len(self.ranking) > 4 else "roomy_rank"
            spots = ui.draw(
                layout,
                row,
                digit=standing.place,
                owner=standing.seat,
                frame=player.profession,
                year=standing.year,
                stars=player.star,
                gift=standing.given,
                luck=f"{standing.figures.luck:+}" if standing.figures.luck else 0,
            )
            name = ui.link(f"{layout}_name", row, f"page {row + _STORIES}", "", name=player.name, owner=standing.seat)
            targets.append(name._replace(spots=box_round(spots)))
        return targets

    def _verdict(self, standing: Standing) -> str:
        """Return a line on what stands out most in a player's game."""
        figures, most_given = standing.figures, max(other.given for other in self.ranking)
        if not self.match.figures_whole:
            kind = "partial"
        elif figures.missiles > 1:
            kind = "missiles"
        elif abs(figures.luck) > 1:
            kind = "lucky" if figures.luck > 0 else "unlucky"
        elif standing.given == most_given > 0:
            kind = "generous"
        else:
            kind = "doves" if figures.doves > 1 else "even"
        return self.ui.text(f"ending.{kind}", name=standing.player.name)

    def _story(self, standing: Standing) -> None:
        ui, player, figures = self.ui, standing.player, standing.figures
        ui.tell(self._verdict(standing))
        place = ui.text("ending.place", digit=standing.place, last=len(self.ranking), year=standing.year)
        ui.draw("life", frame=player.profession, name=player.name, text=place, owner=standing.seat)
        numbers = figures.draws, figures.whites, figures.expected, standing.given, figures.doves, figures.missiles
        for row, number in enumerate(numbers):
            ui.draw("life_figure", row, points=number)

    def _draw(self) -> list[Target]:
        ui, last = self.ui, self.pages - 1
        ui.scene = None
        ui.open("winner", "chart" if self.page == _CHART else "page")
        targets = []
        if self.page == _CHART:
            race.chart(ui, self.match.state, self.match.rounds)
            ui.tell(ui.text("ending.chart"))
        elif self.page == _RANKING:
            targets = self._ranking()
        elif self.page < last:
            self._story(self.ranking[self.page - _STORIES])
        else:
            draw_record(ui, self.tallies, [seat.name for seat in self.match.seats])
            ui.tell(ui.text("desktop.save_failed" if self.match.save_failure else "ending.record"))
        ui.prompt(ui.text("won", name=self.match.state.player.name))
        ui.draw("help", text="")
        next_story = self.page + 1 if _STORIES <= self.page < last - 1 else _STORIES
        for tab, page in enumerate((_CHART, _RANKING, next_story, last)):
            here = tab == min(self.page, _STORIES) + (self.page == last)
            targets.append(ui.link("open_tab" if here else "tab", tab, f"page {page}", ui.text("button.tabs", tab)))
        return [*targets, *ui.links("ending.links", ("R", Key.RIGHT, Key.ENTER), "button.ending")]

    def show(self) -> Script[bool]:
        """Returns True for a rematch, and False for the title."""
        while (key := (yield from self.ui.key(targets=self._draw()))) not in (" ", Key.ENTER, *_REMATCH):
            if key in (Key.LEFT, Key.RIGHT, Key.UP, Key.DOWN):
                self.page = (self.page + (1 if key in (Key.RIGHT, Key.DOWN) else -1)) % self.pages
            elif key and key.startswith("page "):
                self.page = int(key.removeprefix("page "))
        self.ui.sound("click")
        return key in _REMATCH
