"""The same game in plain lines, for a terminal or a screen reader: no cursor movement, no pictures, no colour."""

import re
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from itertools import count
from random import Random
from typing import TypeVar
from unicodedata import normalize

from loaders import StorageError
from milenio.assets.model import Assets
from milenio.frontends.commentary import Commentary
from milenio.game.chances import calls, gift_buys
from milenio.game.match import STRENGTHS, Match, Seat, computer_seat, name_letter
from milenio.game.narration import MODES
from milenio.game.remarks import remark
from milenio.players.plain import sensible_gift
from milenio.rules import events, values
from milenio.rules.choices import Choice, Decline, Draw, Exit, Give, Lift, Move, Stop, Talk, WalkAway, largest_gift
from milenio.rules.house import HouseRules, minutes
from milenio.rules.standings import distances
from milenio.rules.state import Phase, Player, State, triple
from milenio.storage.saves import Kept, SaveFile

T = TypeVar("T")
TUNNEL_SECONDS, TUNNEL_SLACK = 2, 0.15
_LEAVING = ("FIN", "END", "QUIT", "SALIR")


def tunnel_exit(aim: Exit, seconds: float) -> Exit:
    """Stopped in time, the marker is where it was aimed. Further out, the other ways pass by in turn."""
    off = round((seconds - TUNNEL_SECONDS) / (2 * TUNNEL_SLACK))
    others = [way for way in Exit if way is not aim]
    return others[off % len(others)] if off else aim


class Terminal:
    def __init__(self, assets: Assets, save_file: SaveFile, complain: Callable[[str], None]) -> None:
        self.assets, self.text, self.save_file, self.complain = assets, assets.text, save_file, complain
        self.match: Match | None = None
        self.commentary = Commentary(assets)
        self._chests_explained = False

    def say(self, key: str, index: int = 0, /, **values: object) -> None:
        print(self.text(key, index, **values), flush=True)

    def _print(self, lines: Iterable[str]) -> None:
        for line in lines:
            print(line, flush=True)

    def _scores(self) -> None:
        if self.match:
            state = self.match.state
            self._print(self.commentary.standing(state, seat) for seat in range(len(state.players)))

    def line(self, question: str, commands: bool = True) -> str:
        """Raises EOFError when the player leaves."""
        while True:
            print(question, flush=True)
            try:
                answer = normalize("NFC", input()).strip().upper()
            except UnicodeDecodeError:
                continue
            if answer == "?":
                for topic in zip(
                    *(self.assets.texts[f"desktop.help_{part}"] for part in ("titles", "texts")), strict=True
                ):
                    print(f"{topic[0].capitalize()}. {topic[1]}")
            elif commands and answer == "T":
                self._scores()
            elif commands and answer in _LEAVING:
                raise EOFError
            else:
                return answer

    def pick(self, question: str, options: Mapping[int, T], labels: Mapping[int, str] | None = None) -> T:
        """Return one of some numbered options. A label's first letters do too."""
        menu = ", ".join(f"{number} {label.lower()}" for number, label in (labels or {}).items())
        while True:
            answer = self.line(f"{question} {menu}." if menu else question)
            numbers = [
                n for n in options if answer == str(n) or (answer and labels and labels[n].upper().startswith(answer))
            ]
            if len(numbers) == 1:
                return options[numbers[0]]
            self.say("terminal.again", options=", ".join(map(str, options)))

    def _menu(self, question: str, options: list[T], labels: str) -> T:
        return self.pick(question, dict(enumerate(options, 1)), dict(enumerate(self.assets.texts[labels], 1)))

    def _seat(self, seats: list[Seat]) -> Seat:
        while (typed := self.line(self.text("terminal.name", seat=len(seats) + 1), commands=False)) not in STRENGTHS:
            name = "".join(map(name_letter, typed))
            if not 0 < len(name) == len(typed) <= values.NAME_LENGTH:
                self.say("terminal.bad_name")
            elif any(name == seat.name for seat in seats):
                self.say("name_taken")
            else:
                return Seat(
                    name,
                    self._menu(self.text("ask_profession", name=name), list(range(values.PROFESSIONS)), "profession"),
                )
        return computer_seat(STRENGTHS[typed], seats, self.assets)

    def _unfinished(self) -> list[Kept]:
        games = list(self.save_file.unfinished())
        for problem in self.save_file.problems:
            self.complain(problem)
        return games

    def _saved(self, resume: bool) -> Kept | None:
        """Return the saved game that the player wants to continue, or None for a new game."""
        while games := self._unfinished():
            if resume:
                return games[0]
            for number, kept in enumerate(games, 1):
                played = time.strftime("%Y-%m-%d %H:%M", time.localtime(kept.time))
                self.say("terminal.kept", number=number, time=played, text=kept.who)
            asked = re.fullmatch(r"([CD]) *([0-9]{0,9})", self.line(self.text("terminal.resume")))
            if not asked:
                break
            number = int(asked[2] or (asked[1] == "C"))
            if not 0 < number <= len(games):
                self.say("terminal.again", options=f"1-{len(games)}")
            elif asked[1] == "C":
                return games[number - 1]
            else:
                self.save_file.delete(games[number - 1])
        return None

    def _house_rules(self, seats: list[Seat], short: bool) -> HouseRules:
        """Return the house rules that a person asks for. A script is not asked, as it would not expect to be."""
        if not sys.stdin.isatty():
            return HouseRules(short)
        question = self.text("terminal.length", full=minutes(len(seats), False), short=minutes(len(seats), True))
        short = short or self._menu(question, [False, True], "house.lengths")
        names = [seat.name for seat in seats]
        while unknown := (ahead := set(re.findall(r"\w+", self.line(self.text("terminal.head_start"))))) - set(names):
            self.say("terminal.nobody", name=min(unknown))
        return HouseRules(short, frozenset(map(names.index, ahead)))

    def _begin(self, seed: int, resume: bool, short: bool) -> Match:
        if kept := self._saved(resume):
            self.say("desktop.resumed")
            return Match.resume(kept, self.save_file)
        seats: list[Seat] = []
        for _ in range(
            self.pick(self.text("terminal.how_many"), {n: n for n in range(values.MIN_PLAYERS, values.MAX_PLAYERS + 1)})
        ):
            seats.append(self._seat(seats))
        house = self._house_rules(seats, short)
        self.say("begin")
        return Match.begin(seats, seed, self.save_file, house)

    def _move(self, player: Player) -> Choice:
        if (
            player.month == values.MONTHS and sys.stdin.isatty()
        ):  # Every move leads to the toll. A script still types one.
            return Move(1)
        ahead = sorted((month, symbol) for month, symbol in player.revealed.items() if month > player.month)
        if ahead:
            seen = (
                f"{self.text('terminal.months', month - 1)}, {self.text('counter', symbol)}" for month, symbol in ahead
            )
            self.say("terminal.known", months="; ".join(seen))
        question, to_toll = self.text("terminal.move", name=player.name), values.MONTHS + 1 - player.month
        question += f" {self.text('terminal.toll_from', months=to_toll)}" * (to_toll <= values.LONGEST_MOVE)
        return self.pick(question, {months: Move(months) for months in range(1, values.LONGEST_MOVE + 1)})

    def _gift(self, state: State) -> Choice:
        player = state.player
        most, usual = largest_gift(player), sensible_gift(player)
        if not self._chests_explained:
            self.say("terminal.chests")
        self._chests_explained = True
        self._print([self.commentary.standing(state, state.turn)])
        self._print([gift_buys(self.assets, player, usual)])
        spelled = {"most": " ".join(map(str, most)), "usual": " ".join(map(str, usual))}
        while answer := self.line(self.text("terminal.gift", name=player.name, **spelled)):
            if re.fullmatch(r"[0-9]{1,2}([ ,;]+[0-9]{1,2}){2}", answer):
                points = triple(map(int, re.findall(r"\d+", answer)))
                if all(given <= limit for given, limit in zip(points, most, strict=True)):
                    return Give(points)
        return Give(usual)

    def _talks(self, state: State) -> Choice:
        self.say("talks_found")
        self._scores()
        rivals = {seat + 1: seat for seat in range(len(state.players)) if seat != state.turn}
        names = {number: state.players[seat].name for number, seat in rivals.items()}
        question = self.text("ask_rival", name=state.player.name)
        question += "" if question.endswith("?") else ":"
        rival = self.pick(question, rivals, names) if len(rivals) > 1 else next(iter(rivals.values()))
        choices: list[Choice] = [*(Talk(rival, mode) for mode in MODES), WalkAway()]
        return self._menu(self.text("ask_mode", rival=state.players[rival].name), choices, "mode")

    def _tunnel(self, player: Player) -> Choice:
        self.say("terminal.tunnel_found")
        gains = self.commentary.tunnel_gains(player)
        aim = self.pick(self.text("terminal.tunnel"), dict(enumerate(Exit, 1)), dict(enumerate(gains, 1)))
        self.line(self.text("terminal.ready", seconds=TUNNEL_SECONDS))
        start = time.monotonic()
        self.line(self.text("terminal.go"))
        seconds = time.monotonic() - start
        self.say("terminal.timed", time=f"{seconds:.2f}".replace(".", self.text("chances.decimal_point")))
        return Stop(tunnel_exit(aim, seconds))

    def _ask(self, state: State) -> Choice:
        if state.talks:
            hats = {hat + 1: Lift(hat) for hat in range(values.HATS) if hat not in state.talks.lifted}
            return self.pick(
                f"{self.text('ask_hat', name=state.players[state.chooser].name)}: {', '.join(map(str, hats))}.", hats
            )
        match state.phase:
            case Phase.MOVE:
                return self._move(state.player)
            case Phase.GIFTS:
                return self._gift(state)
            case Phase.TALKS:
                return self._talks(state)
            case Phase.TUNNEL:
                return self._tunnel(state.player)
        choices: list[Choice] = [Draw(), Decline()]
        return self._menu(self.text("ask_draw", name=state.player.name), choices, "draw")

    def _play(self, match: Match) -> None:
        state, warned, commentary = match.state, False, self.commentary
        commentary.edition = match.edition
        self._print(["", self.text("terminal.turn", name=state.player.name), commentary.standing(state, state.turn)])
        self._print([commentary.news(state.player, state.turn)])
        start, happened, years_read = state, list[events.Event](), {state.player.year}
        if state.phase is Phase.DRAW:
            self._print(commentary.event(events.OddsShown.of(state), state))
        while (state := match.state).phase is not Phase.OVER:
            if match.save_failure and not warned:
                self.say("desktop.save_failed")
                self.complain(match.save_failure)
            warned = bool(match.save_failure)
            if state.talks and not state.talks.lifted:
                self.say("hats", MODES.index(state.talks.mode))
            choice = match.computer_choice() or self._ask(state)
            self._print(commentary.choice(state, choice))
            for event in match.advance(choice):
                if not isinstance(event, events.TurnBegan):
                    happened.append(event)
                    self._print(commentary.event(event, state))
                    continue
                self._print(filter(None, [remark(match, start.player, happened, self.assets)]))
                self._print([*commentary.event(event, state), *calls(self.assets, distances(start), match.state)])
                if len(match.rounds) == 1 and event.player.year not in years_read:
                    years_read.add(event.player.year)
                    self._print([commentary.news(event.player, event.seat)])
                start, happened = match.state, []
        self.match = None
        self._print(commentary.ending(match.ranking, self.save_file.wins.tallies()))
        for problem in filter(None, (match.save_failure, *self.save_file.wins.problems)):
            self.complain(problem)

    def play(self, seed: int | None, resume: bool, short: bool = False) -> None:
        self.say("terminal.title")
        seeds = iter(partial(Random().getrandbits, 32), None) if seed is None else count(seed)
        try:
            self.match = match = self._begin(next(seeds), resume, short)
            self._play(match)
            while self.line(self.text("terminal.rematch")) == "R":
                self.match = match = match.rematch(next(seeds))
                self._play(match)
        except EOFError:
            if self.match and self.save_file.path:
                try:
                    self.save_file.confirm()
                except StorageError:
                    self.say("desktop.save_failed")
                    raise
                self.say("terminal.saved")
        except BaseException:
            with suppress(StorageError):  # Whatever ended the game is the news.
                self.save_file.confirm()
            raise
