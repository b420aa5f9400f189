"""The robot and his ten balls, beside the calendar and the counters."""

from collections.abc import Sequence

from milenio.game.narration import story
from milenio.rules import events
from milenio.rules.choices import Choice, Decline, Draw, Move
from milenio.rules.state import Counter, Player, State
from milenio.rules.values import BALLS, FIRST_YEAR, LAST_YEAR, LONGEST_MOVE, MAX_PLAYERS, MONTHS
from milenio.scenes import robot
from milenio.scenes.robot import Arm, Ball, Face
from milenio.scenes.ui import BLINK, GLANCE, MOMENT, READING, Ui, digits, numbered
from milenio.script import Script

_BLANK = 3
"""The frame of the picture `page` that follows the three counters."""
BALL_HOPS = 7
"""How many balls the robot points at before the one that he takes."""
HANDOVER = 40
"""Ticks for which the next player is announced."""
MOST_SHOWN = 99
"""Points. A counter has room for two digits."""


def draw_bar(ui: Ui, players: Sequence[Player], seat: int) -> None:
    """Whose turn it is, in their colour, and a marker for everyone on the way to 2000."""
    ui.canvas.seat, place = seat, MAX_PLAYERS - len(players)
    ui.draw("bar", name=players[seat].name)
    for year in range(FIRST_YEAR, LAST_YEAR + 1):
        for owner, player in enumerate(players):
            if player.year == year:
                ui.draw("runner", place, owner=owner)
                place += 1
        ui.draw("race_step", place)
        place += 1


def _draw_company(ui: Ui, players: Sequence[Player], seat: int) -> None:
    draw_bar(ui, players, seat)
    robot.draw(ui)


def draw_counters(ui: Ui, player: Player) -> None:
    ui.draw("star_counter", ui.canvas.palette != "board", frame=robot.STAR, points=player.star)
    for counter in Counter:
        ui.draw("counter", counter, points=min(player.counters[counter], MOST_SHOWN))
        ui.draw("counter_chest", counter, white=player.chests[counter])


def _place(ui: Ui, player: Player, month: int, here: bool) -> None:
    """Draw a month, or the place before January, with the pawn or without."""
    if not month:
        ui.draw("start_pawn" if here else "no_start_pawn", frame=player.profession)
        return
    ui.draw("month", month - 1, frame=player.revealed.get(month, _BLANK))
    if here:
        ui.draw("month_pawn", month - 1, frame=player.profession)


def show(ui: Ui, players: Sequence[Player], seat: int) -> None:
    player = players[seat]
    if ui.open(("board", seat, player.year), "board"):
        _draw_company(ui, players, seat)
        ui.paint_skyline(player, ui.draw("skyline"))
        ui.draw("year", year=player.year)
        for month in range(MONTHS + 1):
            _place(ui, player, month, month == player.month)
        draw_counters(ui, player)


def ask_move(ui: Ui, state: State, planned: Choice | None) -> Script[Choice]:
    show(ui, state.players, state.turn)
    month = state.player.month
    ui.prompt(
        ui.text("ask_move", name=state.player.name),
        ui.text("desktop.skip" if planned else "digit_keys", last=LONGEST_MOVE),
    )

    def mark(option: int, lit: bool) -> None:
        name = "step" if month + option < MONTHS else "leave"
        if name == "step":
            _place(ui, state.player, month + option + 1, here=False)
        ui.draw(f"{name}_on" if lit else name, month + option, months=option + 1)

    every = digits(LONGEST_MOVE)
    names = [
        ui.text("button.move", n > 1, months=n, word=ui.text("button.months", month + n - 1))
        for n in range(1, min(LONGEST_MOVE, MONTHS - month) + 1)
    ]
    distinct = numbered([*names, ui.text("button.toll")][:LONGEST_MOVE])
    plan = planned.months - 1 if isinstance(planned, Move) else None
    option = yield from ui.choose(distinct, mark, plan, more={key: index for index, key in enumerate(every)})
    ui.draw("no_leave")
    for index in range(month, min(month + LONGEST_MOVE, MONTHS)):
        _place(ui, state.player, index + 1, here=False)
    ui.prompt("")
    return Move(option + 1)


def moved(ui: Ui, event: events.Moved) -> Script[None]:
    robot.draw(ui)
    for month in range(event.origin, min(event.origin + event.months, MONTHS + 1)):
        _place(ui, event.player, month, here=False)
        if month < MONTHS:
            _place(ui, event.player, month + 1, here=True)
        ui.sound("step")
        yield from ui.pause(BLINK + 1)


def ask_draw(ui: Ui, state: State, planned: Choice | None) -> Script[Choice]:
    player, odds = state.player, events.OddsShown.of(state)
    show(ui, state.players, state.turn)
    ui.draw("balls", white=state.white)
    ui.draw("odds", odds.white, frame=odds.counter, white=odds.white)
    ui.tell(story(odds, ui.assets))
    ui.prompt(ui.text("ask_draw", name=player.name))
    declines = yield from ui.buttons(
        "draw", isinstance(planned, Decline) if planned else None, {"S": 0, "Y": 0, "N": 1}
    )
    ui.prompt("")
    return Decline() if declines else Draw()


def ball_drawn(ui: Ui, event: events.BallDrawn, white_balls: int) -> Script[None]:
    """The rules draw only a colour. Which ball of that colour he takes is for show."""
    month = event.player.month
    taken = month % white_balls if event.white else white_balls + month % (BALLS - white_balls)
    ui.draw("face", frame=Face.LOOKING)
    ui.draw("arm", frame=Arm.UP)
    for hop in range(BALL_HOPS, -1, -1):
        ball = (taken - hop) % BALLS
        ui.draw("ball", ball, frame=Ball.POINTED_AT)
        ui.sound("click")
        yield from ui.pause(BLINK if hop else MOMENT)
        ui.draw("ball", ball, frame=Ball(ball < white_balls) if hop else Ball.TAKEN)
    ui.draw("arm", frame=Arm.HOLDING)
    ui.draw("held_ball", frame=Ball(event.white))
    ui.draw("face", frame=Face.HAPPY if event.white else Face.SAD)
    ui.sound("white" if event.white else "black")
    ui.tell(story(event, ui.assets))
    draw_counters(ui, event.player)
    yield from ui.pause(2 * MOMENT)


def run_ended(ui: Ui, event: events.RunEnded) -> Script[None]:
    if event.stars:
        ui.draw("star_card")
        ui.draw("face", frame=Face.LOOKING)
        yield from ui.build_up(lambda beat: ui.draw("big_star", frame=robot.NOTHING if beat % 2 else robot.STAR))
        ui.draw("star_won" if event.white else "star_lost")
        ui.draw("face", frame=Face.HAPPY if event.white else Face.SAD)
    ui.tell(story(event, ui.assets))
    ui.draw("no_odds", frame=robot.STAR)
    ui.draw("other_arm", frame=Arm(event.white))
    draw_counters(ui, event.player)
    ui.sound("star" if event.white else "loss")
    yield from ui.pause(READING)


def turn_began(ui: Ui, event: events.TurnBegan) -> Script[None]:
    yield from ui.pause(GLANCE // 2)
    ui.sound("turn")
    ui.open(("handover", event.seat), "board")
    _draw_company(ui, event.players, event.seat)
    ui.draw("face", frame=Face.HAPPY)
    ui.draw("arm", frame=Arm.UP)
    ui.draw("handover", frame=event.player.profession, name=event.player.name)
    ui.skipping = False  # A key that hurried the last turn must not hide whose this is.
    yield from ui.pause(HANDOVER)
    show(ui, event.players, event.seat)
