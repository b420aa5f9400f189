"""The unfinished games: the latest on the title, and a list of them all, to continue or delete."""

import time
from collections.abc import Callable, Sequence
from functools import partial

from loaders import StorageError
from milenio.keys import Key
from milenio.scenes import lists, title
from milenio.scenes.flow import Session
from milenio.scenes.lists import Row
from milenio.scenes.mouse import Target, box_round
from milenio.scenes.ui import Ui
from milenio.script import Script
from milenio.storage.saves import Kept, SaveFile

_A_PAGE, _LABEL_LENGTH = 10, 29
_CONTINUE, _LIST = "C", "L"


def _label(ui: Ui, kept: Kept) -> str:
    """Return when a game was last played, and as many of its players as fit in a row."""
    played, players = time.localtime(kept.time), kept.saved.state.players
    label = f"{played.tm_mday} {ui.text('months', played.tm_mon - 1)} {played.tm_hour:02}:{played.tm_min:02}"
    for player in players:
        label += f" {player.name}" if len(label) + 1 + len(player.name) <= _LABEL_LENGTH else ""
    return label


def _fate(ui: Ui, kept: Kept) -> Script[str | None]:
    """Return "continue" or "delete" for a game, or None to leave it."""
    names = "continue", "delete", "keep"
    rows = [Row(name, ui.text(f"saved.{name}"), about=kept.who, gap=name != names[0]) for name in names]
    fate = yield from lists.choose(ui, _label(ui, kept), rows)
    return fate if fate != "delete" or (yield from lists.confirm(ui, "saved.sure")) else None


def pick(ui: Ui, save_file: SaveFile, but_for_own: bool = False) -> Script[Kept | None]:
    """Return the game that is chosen to continue, or None. `but_for_own` leaves out the one that is being played."""
    first, failure = 0, ""
    while True:
        games = [kept for kept in save_file.unfinished() if not (but_for_own and save_file.holds(kept))]
        first = first if first < len(games) else 0
        page = enumerate(games[first : first + _A_PAGE], first)
        rows = [Row(str(number), _label(ui, kept), about=kept.who) for number, kept in page]
        more = [Row("more", ui.text("menu.more"), gap=True)] if len(games) > _A_PAGE else []
        back = Row("back", ui.text("menu.back"), about=ui.text("saved.about_back", bool(games)), gap=not more)
        name = yield from lists.choose(ui, failure or ui.text("saved.title"), [*rows, *more, back])
        if name is None or name == "back":
            return None
        if name == "more":
            first += _A_PAGE
            continue
        fate, failure = (yield from _fate(ui, games[int(name)])), ""
        if fate == "continue":
            return games[int(name)]
        try:
            if fate == "delete":
                save_file.delete(games[int(name)])
        except StorageError:
            failure = ui.text("saved.not_deleted")


def _card(ui: Ui, latest: Kept, notice: str) -> Sequence[Target]:
    """Draw the latest game over the title, with its players and their years, and return what can be clicked."""
    ui.draw("saved")
    players = enumerate(latest.saved.state.players)
    names = [ui.draw("saved_player", seat, name=player.name, year=player.year, owner=seat) for seat, player in players]
    if notice:
        ui.draw("saved_notice", text=notice)
    go_on = ui.link("saved_go_on", 0, _CONTINUE, ui.text("button.continue"), pinned=True)
    spots = {*go_on.spots, *box_round(spot for name in names for spot in name)}
    new, every = (
        ui.link("saved_new", 0, " ", ui.text("menu.new_game")),
        ui.link("saved_all", 0, _LIST, ui.text("menu.saved")),
    )
    return go_on._replace(spots=spots), new, every


def at_title(ui: Ui, session: Session, complain: Callable[[str], None]) -> Script[Kept | None]:
    """Show the title, and return the game to continue, or None for a new one. For a script, ENTER starts a new one."""
    save_file = session.save_file
    while True:
        latest = next(save_file.unfinished(), None)
        for problem in save_file.problems:
            complain(problem)
        notice = ui.text(save_file.notice) if save_file.notice else ""
        if latest and session.resume:
            return latest
        if not latest:
            yield from title.show(ui, notice=notice)
            return None
        with ui.offering(partial(_card, ui, latest, notice)):
            key = yield from title.show(ui, (_CONTINUE, Key.DOWN, _LIST, Key.UP))
        if key not in (_LIST, Key.UP):
            return None if key == " " or (key == Key.ENTER and not session.attended) else latest
        if chosen := (yield from pick(ui, save_file)):
            return chosen
