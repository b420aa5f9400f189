"""The race from 1987 to 2000: the road between turns and over the scores, and the chart of a whole game."""

from collections.abc import Iterable, Sequence

import numpy as np

from milenio.assets.model import COLUMNS, ROLES, SEAT_ROLES
from milenio.game.chances import calls, percentage
from milenio.game.match import Match
from milenio.rules.standings import FINISH, chance, distances, year_reached
from milenio.rules.state import State
from milenio.rules.values import FIRST_YEAR, MONTHS
from milenio.scenes import board, scenery
from milenio.scenes.ui import BLINK, GLANCE, READING, REVEAL, Ui
from milenio.script import Script

_START, _LENGTH, _LABEL = 1, 26, 11
"""In cells: where the road starts, its length, and the room for a name and a year."""
_MARK = 6
"""A year along the road takes this many cells, with the gap after it."""
_LONGEST_WALK = 30
"""A pawn takes no more ticks than this to get to its place."""
_LANE_ROWS = 13
"""That the lanes share."""
_TOP, _TOP_OVER_SCORES = 4, 2
"""The row of the years, with the lanes below it."""
_PEN = (0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)
"""The pixels of the chart's pen, which is three wide."""


def _first_year(places: Iterable[int]) -> int:
    """Return the months from 1987 to the start of the earliest of these places' years."""
    return min(places) // MONTHS * MONTHS


def _column(months: int, first: int) -> int:
    """Return where a pawn stands on a road that starts at `first`. The winner's is past the finishing line."""
    return _START + (months - first) * _LENGTH // (FINISH - first) + 2 * (months == FINISH)


def _lane(ui: Ui, state: State, seat: int, top: int, column: int) -> None:
    player, row = state.players[seat], top + 1 + seat * min(_LANE_ROWS // len(state.players), 4)
    ui.draw("lane", row)
    for behind in range(_START, column):
        ui.draw("lane_behind", row * COLUMNS + behind, frame=1, owner=seat)
    is_right = column <= _LABEL + 1
    layout, left = ("lane_label", column + 3) if is_right else ("lane_label_right", column - _LABEL - 1)
    ui.draw(layout, row * COLUMNS + left, text=f"{player.name} {year_reached(state, seat)}", owner=seat)
    odds = f" {percentage(chance(player), ui.assets)} " * (year_reached(state, seat) == player.year)
    for at, letter in enumerate(odds, column + 2 if is_right else column - len(odds)):
        ui.draw("lane_chance", row * COLUMNS + at, text=letter)
    ui.draw("lane_pawn", row * COLUMNS + column, frame=player.profession, owner=seat)


def _road(ui: Ui, state: State, top: int, places: Sequence[int], first: int) -> None:
    ui.draw("road_key", top + _LANE_ROWS)
    ui.draw("road_mark", top * COLUMNS + _START, year=FIRST_YEAR + first // MONTHS)
    every = -(-_MARK * (FINISH - first) // (_LENGTH * MONTHS)) * MONTHS
    for months in range(first + every, FINISH, every):
        if (column := _column(months, first)) + _MARK <= _START + _LENGTH:
            ui.draw("road_mark", top * COLUMNS + column, year=FIRST_YEAR + months // MONTHS)
    ui.draw("road_end", top)
    for seat, months in enumerate(places):
        _lane(ui, state, seat, top, _column(months, first))


def between_turns(ui: Ui, match: Match, places: Sequence[int], pages: Sequence[str], remark: str) -> Script[None]:
    """Walk the pawns from `places` to where they are, and say who plays next. `pages` sum up a computer's turn."""
    state, now = match.state, distances(match.state)
    first, called = _first_year([*match.rounds[0], *places, *now]), " ".join(calls(ui.assets, places, state))
    yield from ui.pause(GLANCE // 2)
    ui.sound("turn")
    ui.open(("race", state.turn), "race")
    ui.canvas.seat = state.turn
    ui.draw("help", text=ui.text("desktop.race"))
    ui.draw("next_up", name=state.player.name)
    ui.prompt(remark)
    ui.tell(pages[0] if pages else None)
    _road(ui, state, _TOP, places, first)
    ui.skipping = False  # A key that hurried the last turn must not hide whose this is.
    for seat, move in enumerate(zip(places, now, strict=True)):
        old, new = (_column(months, first) for months in move)
        for column in range(old + 1, new + 1) if new > old else range(old - 1, new - 1, -1):
            yield from ui.pause(max(min(2 * BLINK, _LONGEST_WALK // abs(new - old)), 1))
            _lane(ui, state, seat, _TOP, column)
    for page in pages:
        ui.tell(page)
        yield from ui.pause(READING)
    if called:
        ui.tell(called)
        ui.sound("desktop.call")
        ui.skipping = False  # Everyone is to hear this.
        yield from ui.pause(READING)
    elif not pages:
        yield from ui.pause(READING if remark else REVEAL)


def scores(ui: Ui, match: Match) -> Script[None]:
    """Show the road from where the game started, and under it everyone's points, Stars and chests."""
    state = match.untold or match.state
    ui.canvas.set_palette("race")
    ui.draw("clear")
    ui.draw("help", text=ui.text("desktop.standings"))
    _road(ui, state, _TOP_OVER_SCORES, distances(state), _first_year([*match.rounds[0], *distances(state)]))
    ui.draw("scores_heading")
    for seat, player in enumerate(state.players):
        points = "".join(f"{min(points, board.MOST_SHOWN):3} " for points in (*player.counters, player.star))
        chests = "·".join(map(str, player.chests))
        ui.draw("scores_row", seat, name=player.name, text=f"{points}{chests:>8}", owner=seat)
    ui.draw("keys", text=ui.text("desktop.any_key"))
    yield from ui.any_key()


def chart(ui: Ui, state: State, rounds: Sequence[Sequence[int]]) -> None:
    """Draw a line for each player: the rounds go from left to right, and the years upwards."""
    lowest = _first_year(map(min, rounds))
    ui.draw("chart", year=FIRST_YEAR + lowest // MONTHS)
    area = ui.draw("chart_area")
    width, height = scenery.size_of(area)
    picture, margin = np.full((height, width), ROLES.index("k"), np.uint8), 4
    across = np.linspace(margin, width - margin, len(rounds))
    for seat in sorted(range(len(state.players)), key=rounds[-1].__getitem__):  # The winner's line lies on top.
        down = np.interp([places[seat] for places in rounds], (lowest, FINISH), (height - margin, margin))
        along = np.linspace(0, len(rounds) - 1, len(rounds) * max(width, height))
        x, y = (np.interp(along, range(len(rounds)), points).round().astype(int) for points in (across, down))
        for dx, dy in _PEN:
            picture[y + dy, x + dx] = ROLES.index(SEAT_ROLES[seat])
        ui.draw("chart_name", seat, name=state.players[seat].name, owner=seat)
    scenery.paint(ui, area, picture)
