"""The talks: the table of all players, then the hats."""

from collections.abc import Sequence

from milenio.game.narration import MODES, story
from milenio.rules import events
from milenio.rules.choices import Choice, Lift, Talk, WalkAway
from milenio.rules.state import Counter, Mode, Player, State
from milenio.rules.values import HATS, MONTHS
from milenio.scenes import board
from milenio.scenes.robot import Face
from milenio.scenes.ui import GLANCE, MOMENT, READING, Ui
from milenio.script import Script

TABLE_LINES = 12
EMPTY = 2
"""The frame of the picture `prize` that follows the dove and the missile."""


def _line(seat: int, count: int) -> int:
    """Return a seat's first line in the table, over which the players are spread."""
    return (2 * seat + 1) * TABLE_LINES // (2 * count) - 1


def _draw_table(ui: Ui, players: Sequence[Player]) -> None:
    ui.draw("heading", text=ui.text("talks"))
    ui.draw("table")
    for seat, player in enumerate(players):
        month, line = ui.text("months", (player.month - 1) % (MONTHS + 1)), _line(seat, len(players))
        ui.draw("table_row", line, frame=player.profession, name=player.name, year=player.year, word=month, owner=seat)
        for counter in Counter:
            points = min(player.counters[counter], board.MOST_SHOWN)
            ui.draw("table_points", 3 * line + counter, points=points, in_chest=player.chests[counter])
        ui.draw("table_star", line, stars=player.star)


def ask_talks(ui: Ui, state: State, planned: Choice | None) -> Script[Choice]:
    yield from ui.pause(MOMENT)
    ui.open("table", "chests")
    board.draw_bar(ui, state.players, state.turn)
    _draw_table(ui, state.players)
    ui.tell(ui.text("talks_found"))
    ui.sound("turn")
    rivals, option = [seat for seat in range(len(state.players)) if seat != state.turn], 0

    def mark(option: int, lit: bool) -> None:
        ui.draw(
            "table_key_on" if lit else "table_key", _line(rivals[option], len(state.players)), digit=rivals[option] + 1
        )

    if len(rivals) > 1 and "rival" not in ui.draft:
        ui.prompt(ui.text("ask_rival", name=state.player.name), ui.text("rival_keys"))
        plan = rivals.index(planned.rival) if isinstance(planned, Talk) else len(rivals) if planned else None
        names = {str(seat + 1): ui.text("button.rival", name=state.players[seat].name) for seat in rivals}
        option = yield from ui.choose(names, mark, plan, more={"0": len(rivals)})
        if option == len(rivals):
            return WalkAway()
    option = ui.draft.setdefault("rival", option)
    ui.prompt(ui.text("ask_mode", rival=state.players[rivals[option]].name))
    plan = MODES.index(planned.mode) if isinstance(planned, Talk) else len(MODES) if planned else None
    mode = yield from ui.buttons("mode", plan, {"0": len(MODES)})
    return Talk(rivals[option], MODES[mode]) if mode < len(MODES) else WalkAway()


def ask_hat(ui: Ui, state: State, planned: Choice | None) -> Script[Choice]:
    talks = state.talks
    assert talks
    if ui.open("hats", "talks"):
        board.draw_bar(ui, state.players, state.turn)
        ui.draw("talks", frame=MODES.index(talks.mode))
        ui.tell(ui.text("hats", MODES.index(talks.mode)))
        for hat in range(HATS):
            ui.draw("hat_lifted" if hat in talks.lifted else "hat", hat, frame=EMPTY)
    ui.draw("talks_face", frame=Face.CALM)
    for side, seat in enumerate((state.turn, talks.rival)):
        ui.draw("talker", side, frame=state.players[seat].profession, name=state.players[seat].name, owner=seat)
    name = state.players[state.chooser].name
    ui.draw("talker_on", state.chooser != state.turn, name=name, owner=state.chooser)
    ui.prompt(ui.text("ask_hat", name=name), ui.text("desktop.skip" if planned else "digit_keys", last=HATS))
    hats = [hat for hat in range(HATS) if hat not in talks.lifted]

    def mark(option: int, lit: bool) -> None:
        ui.draw("hat_key_on" if lit else "hat_key", hats[option], digit=hats[option] + 1)

    plan = hats.index(planned.hat) if isinstance(planned, Lift) else None
    return Lift(
        hats[(yield from ui.choose({str(hat + 1): ui.text("button.hat", digit=hat + 1) for hat in hats}, mark, plan))]
    )


def lifted(ui: Ui, event: events.HatWasEmpty | events.TalksEnded, ticks: int = READING) -> Script[None]:
    """Show what was under the hat. A dove or a missile stays for so many ticks."""
    ui.prompt("")
    ui.draw("talks_face", frame=Face.LOOKING)
    yield from ui.build_up(lambda beat: ui.draw("hat_rising" if beat % 2 else "hat", event.hat))
    ui.tell(story(event, ui.assets))
    if isinstance(event, events.HatWasEmpty):
        ui.draw("hat_lifted", event.hat, frame=EMPTY)
        ui.draw("talks_face", frame=Face.BLINKING)
        ui.sound("step")
        yield from ui.pause(GLANCE)
    else:
        ui.draw("hat_lifted", event.hat, frame=MODES.index(event.mode))
        ui.draw("talks_face", frame=Face.SAD if event.mode is Mode.WAR else Face.HAPPY)
        ui.sound("missile" if event.mode is Mode.WAR else "star")
        yield from ui.pause(ticks)
