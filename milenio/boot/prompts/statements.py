"""What people try at a prompt before they load: PRINT, CLS, colours, and a few numbered lines to LIST and RUN."""

import re
from collections.abc import Callable, Generator, Mapping
from typing import NamedTuple, Protocol

from milenio.boot.prompts.console import Console
from milenio.boot.prompts.expressions import evaluate

_STATEMENT = re.compile(r'(?:"[^"]*"?|[^:"])+')
_ITEM = re.compile(r'((?:"[^"]*"?|[^;,"])*)([;,]|$)')
_LAST_LINE = 9999
"""The Spectrum's. The others go higher, but nobody types that by hand."""


class BasicError(Exception):
    """One of the machine's messages, which ends the command."""


class Dialect(NamedTuple):
    """How one BASIC prints numbers, and what it calls each mistake."""

    number: Callable[[float], str]
    zone: int
    """The columns that a comma in PRINT moves on to a multiple of."""
    syntax: str
    out_of_range: str
    division: str
    overflow: str
    no_line: str
    no_variable: str | None = None
    """None where a variable that was never set is 0."""


class Screen(Protocol):
    console: Console

    def clear(self) -> None: ...

    @property
    def colour_commands(self) -> Mapping[str, Callable[..., None]]:
        """By keyword. Each takes its numbers, and raises ValueError or TypeError for ones that it cannot use."""


class Program:
    def __init__(self, screen: Screen, dialect: Dialect) -> None:
        self.screen, self.dialect = screen, dialect
        self.lines: dict[int, str] = {}
        self._printed = ""
        """The line that a PRINT left open, with a semicolon or a comma."""
        words = "|".join(("PRINT", r"\?", "CLS", "LIST", "NEW", "REM", "GO ?TO", "RUN(?= *$)", *screen.colour_commands))
        self._keyword = re.compile(rf" *({words})(.*)", re.IGNORECASE)

    def store(self, line: str) -> bool:
        """Keep a line that starts with a number, or drop it if it has no more. False for any other line."""
        match = re.fullmatch(r" *([0-9]+) *(.*)", line)
        if match and not 0 < int(match[1]) <= _LAST_LINE:
            raise BasicError(self.dialect.syntax)
        if match:
            self.lines[int(match[1])] = match[2]
            self.lines = {number: text for number, text in sorted(self.lines.items()) if text}
        return match is not None

    def knows(self, line: str) -> bool:
        return self._keyword.match(line) is not None

    def _variable(self, name: str) -> float | str:
        if self.dialect.no_variable:
            raise BasicError(self.dialect.no_variable)
        return "" if name.endswith("$") else 0.0

    def _print(self, items: str) -> None:
        console, separator = self.screen.console, ""
        for item, separator in _ITEM.findall(items.strip())[:-1]:
            value = evaluate(item, self._variable) if item.strip() else ""
            self._printed += value if isinstance(value, str) else self.dialect.number(value + 0)
            self._printed += " " * (-len(self._printed) % self.dialect.zone or self.dialect.zone) * (separator == ",")
        while len(self._printed) >= console.columns:
            console.print(self._printed[: console.columns])
            self._printed = self._printed[console.columns :]
        console.rewrite(self._printed)
        if not separator:
            self._printed = ""
            console.new_line()

    def _numbers(self, text: str) -> list[int | None]:
        values = [evaluate(item, self._variable) if item.strip() else None for item in text.split(",")]
        if any(isinstance(value, str) for value in values):
            raise SyntaxError
        return [None if value is None else int(value) for value in values]

    def _do(self, statement: str) -> int | None:
        """Carry out one statement. Returns the number of the line that it jumps to, if it does."""
        match = self._keyword.fullmatch(statement)
        if match is None:
            raise SyntaxError
        word, rest = match[1].upper().replace(" ", ""), match[2]
        if word in ("PRINT", "?"):
            self._print(rest)
        elif word in self.screen.colour_commands:
            self.screen.colour_commands[word](*self._numbers(rest))
        elif word == "GOTO":
            if (target := self._numbers(rest)[0]) not in self.lines:
                raise BasicError(self.dialect.no_line)
            return target
        elif rest.strip():
            raise SyntaxError
        elif word == "CLS":
            self._printed = ""
            self.screen.clear()
        elif word == "LIST":
            for number, text in self.lines.items():
                self.screen.console.print(f"{number} {text}")
        elif word == "NEW":
            self.lines = {}
        return next(iter(self.lines), None) if word == "RUN" else None

    def _do_line(self, line: str) -> int | None:
        dialect = self.dialect
        try:
            for statement in _STATEMENT.findall(line):
                if statement.lstrip().upper().startswith("REM"):
                    break
                if (target := self._do(statement)) is not None:
                    return target
        except (SyntaxError, TypeError, RecursionError):
            raise BasicError(dialect.syntax) from None
        except ValueError:
            raise BasicError(dialect.out_of_range) from None
        except ArithmeticError as error:
            raise BasicError(dialect.division if isinstance(error, ZeroDivisionError) else dialect.overflow) from None
        return None

    def run(self, line: str) -> Generator[None, None, None]:
        """Carry out a typed line, and any program that it starts, pausing before each of the program's lines."""
        try:
            number = self._do_line(line)
            while number is not None:
                yield
                following = next((later for later in self.lines if later > number), None)
                number = self._do_line(self.lines.get(number, "")) or following
        finally:
            if self._printed:
                self._printed = ""
                self.screen.console.new_line()
