"""What a person at the table can see. It is all that a computer player is given."""

from typing import NamedTuple

from milenio.rules.choices import Choice, legal_choices
from milenio.rules.state import Counter, Phase, Player, State

AIM = 0.5
"""A computer player stops the tunnel's marker where it meant to this often."""


class View(NamedTuple):
    seat: int
    players: tuple[Player, ...]
    """With no calendars."""
    phase: Phase
    choices: list[Choice]
    revealed: dict[int, Counter]
    """The symbols showing on the calendar of the player in turn, by month."""
    tunnel_found: bool
    last_white: bool | None
    white: int

    @property
    def me(self) -> Player:
        return self.players[self.seat]


def view_of(state: State) -> View:
    calendar = state.player.calendar
    return View(
        seat=state.chooser,
        players=tuple(player._replace(calendars=()) for player in state.players),
        phase=state.phase,
        choices=legal_choices(state),
        revealed=state.player.revealed,
        tunnel_found=calendar is not None and calendar.tunnel in calendar.visited,
        last_white=state.last_white,
        white=state.white,
    )
