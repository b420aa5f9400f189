"""A search one move deep, with the real odds of this calendar, that ends in the table. Lower is better."""

from functools import cached_property
from math import prod
from operator import add, sub

from milenio.players.expert_odds import TOLLS, WHITE_CHANCES, tunnel_chances
from milenio.players.expert_table import turns_left
from milenio.players.view import View
from milenio.rules import values
from milenio.rules.choices import Exit
from milenio.rules.engine import TUNNEL_YEARS
from milenio.rules.state import Counter, Triple, triple
from milenio.rules.values import BALLS, FIRST_YEAR, LAST_YEAR, MAX_STAR, MONTHS


class Outlook:
    """The turns that the player in turn can expect to need after each choice."""

    def __init__(self, view: View) -> None:
        self.view, self.me, self.run = view, view.me, view.last_white
        self.blank = [month for month in range(1, MONTHS + 1) if month not in view.revealed]
        shown = list(view.revealed.values())
        self.unseen = {counter: MONTHS // len(Counter) - shown.count(counter) for counter in Counter}
        self.gains = [
            triple(held + values.WHITE_POINTS * (n == counter) for n, held in enumerate(self.me.counters))
            for counter in Counter
        ]

    def tunnel_after(self, month: int) -> float:
        """Return the chance that the tunnel lies past a month, if it is not on it."""
        others = [other for other in self.blank if other != month]
        return 0 if self.view.tunnel_found or not others else sum(other > month for other in others) / len(others)

    def ball(self, month: int, tunnel: float, star: int, white: bool, counters: Triple) -> float:
        """Return the turns left after a ball of this colour: rules 11 and 12."""
        me = self.me
        if white is not self.run:
            return turns_left(me.year, month, white, star, tunnel, counters, me.chests)
        star = min(star + 1, MAX_STAR) if white else max(star - 1, 0)
        return 1 + turns_left(me.year, month, None, star, tunnel, counters, me.chests)

    def decline(self, month: int, tunnel: float, star: int) -> float:
        return 1 + turns_left(self.me.year, month, None, star, tunnel, self.me.counters, self.me.chests)

    def should_draw(self) -> bool:
        me, chance, tunnel = self.me, self.view.white / BALLS, self.tunnel_after(self.me.month)
        white = self.ball(me.month, tunnel, me.star, True, self.gains[self.view.revealed[me.month]])
        black = self.ball(me.month, tunnel, me.star, False, me.counters)
        return black + chance * (white - black) <= self.decline(me.month, tunnel, me.star)

    def square(self, month: int, tunnel: float, star: int) -> float:
        """Return the turns left on landing, before the odds are shown, and maybe the symbol: rules 5 and 10."""
        symbols = self.unseen if month in self.blank else {self.view.revealed[month]: 1}
        black, declined = self.ball(month, tunnel, star, False, self.me.counters), self.decline(month, tunnel, star)
        total = 0.0
        for counter, ways in symbols.items():
            if ways:
                edge = self.ball(month, tunnel, star, True, self.gains[counter]) - black
                for chance in WHITE_CHANCES:
                    drawn = black + chance * edge
                    total += ways * (drawn if drawn < declined else declined)
        return total / sum(symbols.values()) / len(WHITE_CHANCES)

    @cached_property
    def jumps(self) -> dict[Exit, float]:
        """The turns left after each exit that changes the year. An earlier year's tunnel is taken as used."""
        me = self.me
        years = {way: min(max(me.year + jump, FIRST_YEAR), LAST_YEAR) for way, jump in TUNNEL_YEARS.items()}
        return {
            way: turns_left(year, 0, self.run, me.star, year > me.year, me.counters, me.chests)
            for way, year in years.items()
            if year != me.year
        }

    def exits(self, month: int) -> dict[Exit, float]:
        """Return the turns left after each exit of the tunnel: rules 23 and 24."""
        exits = self.jumps | {Exit.STARS: self.square(month, 0, min(self.me.star + values.TUNNEL_STARS, MAX_STAR))}
        if len(exits) < len(TUNNEL_YEARS):
            return dict.fromkeys(Exit, self.square(month, 0, self.me.star)) | exits
        return exits

    def move(self, months: int) -> float:
        """Return the turns left after a move: rules 7, 9 and 14."""
        month = self.me.month + months
        if month > MONTHS:
            return self.year_end()
        turns = self.square(month, self.tunnel_after(month), self.me.star)
        if month in self.blank and not self.view.tunnel_found:
            exits, (hit, miss) = self.exits(month).values(), tunnel_chances()
            turns += ((hit - miss) * min(exits) + miss * sum(exits) - turns) / len(self.blank)
        return turns

    def year_end(self) -> float:
        """Return the turns left on reaching the toll: rules 15 to 17."""
        me = self.me
        unpaid = self.decline(0, self.tunnel_after(0), me.star)
        if me.year == LAST_YEAR and me.star < values.STAR_TO_LEAVE:
            return unpaid
        total = 0.0
        for asked, chance in TOLLS.items():
            left = triple(map(sub, me.counters, asked))
            if min(left) < 0:
                total += chance * unpaid
            elif me.year == LAST_YEAR:
                total += chance * self.last_gift(left)[0]
            else:
                total += chance * turns_left(me.year + 1, 0, self.run, me.star, 1, left, me.chests)
        return total

    def last_gift(self, held: Triple) -> tuple[float, Triple]:
        """The turns left after the best last gift, and that gift: rules 25 and 26. A point kept may pay a toll."""
        me, tunnel = self.me, self.tunnel_after(0)

        def after(gift: Triple) -> tuple[float, Triple]:
            left, chests = triple(map(sub, held, gift)), triple(map(add, me.chests, gift))
            wins = prod(white / BALLS for white in (*chests, me.star))
            return (1 - wins) * (1 + turns_left(LAST_YEAR, 0, None, me.star, tunnel, left, chests)), gift

        best = after(triple(min(points, BALLS - chest) for points, chest in zip(held, me.chests, strict=True)))
        for counter in Counter:
            gift = best[1]
            for kept in range(1, min(gift[counter], values.TOLL_POINTS) + 1):
                best = min(best, after(triple(points - kept * (n == counter) for n, points in enumerate(gift))))
        return best
