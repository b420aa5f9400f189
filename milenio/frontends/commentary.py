"""In sentences, what the window shows with pictures."""

from collections.abc import Iterator, Sequence

from milenio.assets.model import Assets
from milenio.game import journey
from milenio.game.chances import percentage
from milenio.game.narration import MODES, story
from milenio.rules import events, values
from milenio.rules.choices import Choice, Exit, Talk
from milenio.rules.engine import TUNNEL_YEARS
from milenio.rules.events import Event
from milenio.rules.standings import Standing, chance
from milenio.rules.state import Phase, Player, State
from milenio.storage.wins import Tally


class Commentary:
    def __init__(self, assets: Assets) -> None:
        self.assets, self.text = assets, assets.text
        self.edition = 0
        """Of the game that is being told."""

    def standing(self, state: State, seat: int) -> str:
        """Return where a player is, and what they hold.

        At the chests the old year is over, and the new one has not begun.
        """
        player = state.players[seat]
        is_between = state.phase in (Phase.GIFTS, Phase.OVER) and seat == state.turn
        return self._standing(player, self.text("terminal.year_end") if is_between else self._month(player.month))

    def _month(self, month: int) -> str:
        return self.text("terminal.months", month - 1)

    def _standing(self, player: Player, month: str) -> str:
        health, money, love = player.counters
        numbers = {"year": player.year, "health": health, "money": money, "love": love, "star": player.star}
        chests = ", ".join(map(str, player.chests))
        odds = percentage(chance(player), self.assets)
        return self.text("terminal.standing", name=player.name, month=month, chests=chests, chance=odds, **numbers)

    def tunnel_gains(self, player: Player) -> Iterator[str]:
        """Yield what each way out of the tunnel would really do for the player."""
        for index, way in enumerate(Exit):
            year = min(max(player.year + TUNNEL_YEARS[way], values.FIRST_YEAR), values.LAST_YEAR)
            star = min(player.star + values.TUNNEL_STARS, values.MAX_STAR)
            outcome = self.text("terminal.to_star" if way is Exit.STARS else "terminal.to_year", year=year, star=star)
            yield f"{self.text('terminal.ways', index)} ({outcome})"

    def news(self, player: Player, seat: int) -> str:
        headline = journey.headline(self.assets, player.year, seat, self.edition)
        return self.text("terminal.news", year=player.year, text=headline)

    def choice(self, state: State, choice: Choice) -> Iterator[str]:
        """Yield a choice that no event tells."""
        if isinstance(choice, Talk):
            names = {"name": state.player.name, "rival": state.players[choice.rival].name}
            yield self.text("terminal.offer", MODES.index(choice.mode), **names)

    def _details(self, event: Event) -> Iterator[str]:
        player = event.player
        match event:
            case events.TurnBegan():
                yield from ("", self.text("terminal.turn", name=player.name))
                yield self._standing(player, self._month(player.month))
            case events.Moved():
                landed = event.origin + event.months <= values.MONTHS
                place = self.text("terminal.landed" if landed else "terminal.at_toll", month=self._month(player.month))
                yield f"{self.text('terminal.moved', name=player.name, months=event.months)} {place}"
            case events.Donated():
                yield self.text("terminal.given", name=player.name, text=", ".join(map(str, event.given)))
                odds = percentage(chance(player), self.assets)
                yield self.text("terminal.chance", text=", ".join(map(str, player.chests)), chance=odds)
            case events.FinalDraws():
                yield self.text("final", name=player.name)
                names = [*self.assets.texts["scourge"], self.text("star")]
                for name, held, white in zip(
                    names, (*player.chests, player.star), (*event.chests, event.star), strict=True
                ):
                    yield self.text("terminal.draw", bool(white), word=name.capitalize(), white=held)
                    if not white:
                        break
            case events.Won():
                yield self.text("finale.grapes", name=player.name)
                yield self.text("won", name=player.name)

    def _sequel(self, event: Event, before: Player) -> Iterator[str]:
        player = event.player
        if isinstance(event, events.Donated) and player.year < values.LAST_YEAR:
            yield self.news(player._replace(year=player.year + 1), event.seat)
        if isinstance(event, events.TunnelStopped) and event.years:
            yield self.news(player, event.seat)
        if isinstance(event, events.RunEnded | events.TunnelStopped) and journey.rank(player) != journey.rank(before):
            yield self.text("terminal.career", text=journey.career(self.assets, player))

    def event(self, event: Event, before: State) -> Iterator[str]:
        """`before` is the state in which the choice was made."""
        yield from self._details(event)
        if told := story(event, self.assets):
            yield told.replace("★", self.text("star").capitalize())
        yield from self._sequel(event, before.players[event.seat])

    def ending(self, ranking: Sequence[Standing], tallies: Sequence[Tally]) -> Iterator[str]:
        yield ""
        for row in ranking:
            figures = {**row.figures._asdict(), "expected": row.figures.expected, "given": row.given}
            career = journey.career(self.assets, row.player)
            yield self.text("terminal.ranked", place=row.place, text=career, year=row.year, **figures)
        wins = (f"{tally.name} {tally.wins}/{tally.games}" for tally in tallies)
        yield self.text("terminal.record", text=", ".join(wins))
