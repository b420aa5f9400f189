"""The way that a program takes from its start, as far as that can be told without running it."""

import re
from collections.abc import Callable
from typing import NamedTuple

from loaders.machines.basic.statements import FLAGS, Program, Statement, constant

_JUMP = re.compile(r"(?P<if>IF.*?)?(?:GO *TO|RUN(?![A-Z.$%!]|.*\$))(?P<line>.*)|(?P<bare>[0-9]+)$", FLAGS)
_CALL = re.compile(r"GO *SUB(?P<line>.*)", FLAGS)
_WORD = re.compile(r"(?P<returns>RETURN)(?!.*=)|(?P<stops>END|STOP|NEW)$", FLAGS)
_GOES_BACK = re.compile(r"GO *(?:TO|SUB)|^(?:NEXT|WEND|RESUME|RUN *[0-9]*$|[0-9]+$)", FLAGS)
_MOST_STEPS = 3000
"""A program is followed for this many statements. A loader takes a few dozen, and a game is in play long before."""


class Step(NamedTuple):
    statement: Statement
    is_sure: bool
    """Whether the statement is reached without depending on any IF."""


class _Frame(NamedTuple):
    """A subroutine that has been called."""

    back: int
    is_sure: bool


def may_loop(program: Program) -> bool:
    """Return whether a program has any statement that could make another run twice."""
    return any(_GOES_BACK.search(statement.text) for statement in program.statements)


def main_path(program: Program, ends: Callable[[Statement], bool]) -> list[Step]:
    """Return the statements that run if no IF leaves the way, except the only IF that leaves a loop.

    What an IF does without jumping is among them. `ends` says whether a statement replaces the program.
    """
    statements, at, stack = program.statements, program.index_of(program.file.exec or 0), tuple[_Frame, ...]()
    path, seen = list[Step](), dict[tuple[int, tuple[_Frame, ...]], int]()
    exits = list[tuple[int, int]]()

    def target(line: str) -> int:
        number = constant(line.strip() or "0")
        return len(statements) if number is None else program.index_of(number)

    while len(path) < _MOST_STEPS:
        if (since := seen.get((at, stack))) is not None:
            ways = {way for step, way in exits if step >= since and (way, stack) not in seen}
            at = ways.pop() if len(ways) == 1 else len(statements)
        if at >= len(statements):  # The way ends here, unless an IF led to it.
            if (last := max((n for n, frame in enumerate(stack) if not frame.is_sure), default=None)) is None:
                break
            at, stack = stack[last].back, stack[:last]
            continue
        seen[at, stack], statement = len(path), statements[at]
        is_plain, word = not statement.condition, found.lastgroup if (found := _WORD.match(statement.text)) else None
        path.append(Step(statement, is_plain and all(frame.is_sure for frame in stack)))
        at += 1
        if is_plain and (word == "stops" or ends(statement)):
            at = len(statements)
        elif (jump := _JUMP.match(statement.text)) and not ends(statement):
            way = target(jump["bare"] or jump["line"])
            if is_plain and not jump["if"]:
                at = way
            elif (way, stack) not in seen:
                exits.append((len(path) - 1, way))
        elif (call := _CALL.match(statement.text)) and (way := target(call["line"])) < len(statements):
            if all(frame.back != at for frame in stack):
                at, stack = way, (*stack, _Frame(at, is_plain))
        elif word == "returns" and is_plain:
            at, stack = (stack[-1].back, stack[:-1]) if stack else (len(statements), stack)
    return path
