"""Whether every statement of a program, and every byte of a file, is known to work from another medium."""

import re
from collections.abc import Collection, Iterator, Sequence
from math import prod

from loaders.machines.basic.moving import Rules, Trouble, Use
from loaders.machines.basic.statements import FLAGS, STRING, CannotMoveError, Program, Statement, constant
from loaders.sentences import Text

_LITERAL = re.compile(STRING)
_NUMBER = re.compile(r"&H?[0-9A-F]{3,4}|(?<![0-9.])(?:-|[0-9])[0-9]{4,5}(?![0-9])", FLAGS)
"""This finds the numbers that are large enough to be addresses, and not lines."""
_ARRAY, _ELEMENT = re.compile(r"([$%]?) *\(([^)]*)\)"), {"%": 2, "$": 3}
_FOR_VARIABLES = 1024
"""A program is taken to need this many bytes for its plain variables."""
_HEXADECIMAL = re.compile(r"(?:[0-9A-F]{2})+", FLAGS)


def _acting(program: Program, rules: Rules) -> list[Statement]:
    """Return all statements but the remarks."""
    is_remark = re.compile(f"(?=REM|')(?:{rules.remark})", FLAGS).match
    return [each for each in program.statements if not is_remark(each.text)]


def _is_data(statement: Statement) -> bool:
    return statement.text[:4].upper() == "DATA"


def hidden_bytes(program: Program) -> Iterator[bytes]:
    """Yield what a program's DATA would be in memory, read as numbers and as hexadecimal digits."""
    items = [item.strip(' "') for each in program.statements if _is_data(each) for item in each.text[4:].split(",")]
    yield bytes((constant(item) or 0) % 256 for item in items)
    yield bytes.fromhex("".join(item for item in items if _HEXADECIMAL.fullmatch(item)))


def _most(program: Program, bound: str, statement: Statement) -> int:
    """Return an array's bound, or the largest number that the program gives the variable which is that bound."""
    if (number := constant(bound)) is not None:
        return number
    given = re.compile(rf"(?:LET *)?{re.escape(bound.strip())} *=(.*)", FLAGS)
    values = [constant(found[1]) for each in program.statements if (found := given.match(each.text))]
    if not values or None in values:
        cause = Text(
            "{statement} works out an array's size, and a disk system leaves less room", statement=statement.quote
        )
        raise CannotMoveError(cause, statement.number)
    return max(filter(None, values), default=0)


def check_room(program: Program, room: int, real: int) -> None:
    """Raise `CannotMoveError` unless a program and its arrays fit in so many bytes. A number takes `real` of them."""
    size = len(program.file.data) + _FOR_VARIABLES
    for each in (each for each in program.statements if each.text[:3].upper() == "DIM"):
        for kind, bounds in _ARRAY.findall(each.text):
            size += _ELEMENT.get(kind, real) * prod(_most(program, bound, each) + 1 for bound in bounds.split(","))
    if size > room:
        raise CannotMoveError(Text("it takes about {size:,} bytes, which is more than a disk system leaves", size=size))


def trouble_in(contents: Collection[bytes], troubles: Sequence[Trouble]) -> str | None:
    """Return the words for the first of these troubles that any of the bytes have, or None."""
    return next((cause for pattern, cause in troubles if any(map(pattern.search, contents))), None)


def check_statements(program: Program, rules: Rules, rewritten: Collection[Statement], medium: str) -> None:
    """Raise `CannotMoveError` unless each statement is harmless, or is one of those that are rewritten.

    `medium` is the word for the old one.
    """
    statements, reserved, worked_out = _acting(program, rules), rules.reserved(program.file), None
    for each in statements:
        if _is_data(each) or rules.harmless.match(each.text):
            continue
        if each in rewritten and re.match(rules.remark, each.text, FLAGS):  # TR-DOS's call goes with its remark.
            continue
        allowed = Use.HARMLESS, Use.REACHES, *[Use.REWRITTEN] * (each in rewritten)
        uses = {
            rules.keywords.get(word.upper(), Use.UNSURE) for word in rules.word.findall(_LITERAL.sub('""', each.text))
        }
        if Use.TIED in uses:
            cause = Text("{statement} needs the {medium} itself", statement=each.quote, medium=medium)
            raise CannotMoveError(cause, each.number)
        if uses.difference(allowed):
            cause = Text("{statement} may not do the same there", statement=each.quote)
            raise CannotMoveError(cause, each.number)
        for found in rules.reaches.finditer(each.text):
            if found["port"] is not None and constant(found["port"]) not in rules.ports:
                cause = Text("{statement} may page memory or work a drive", statement=each.quote)
                raise CannotMoveError(cause, each.number)
            if found["port"] is None and (address := constant(found["address"])) is None:
                worked_out = worked_out or each
            elif found["port"] is None and address in reserved:
                cause = Text("{statement} uses an address that depends on the medium", statement=each.quote)
                raise CannotMoveError(cause, each.number)
    # An address that is worked out may come from any number in the program.
    for number in (n for each in statements for n in _NUMBER.findall(each.text)) if worked_out else ():
        if worked_out and constant(number) in reserved:
            cause = Text(
                "{statement} may use {address}, an address that depends on the medium",
                statement=worked_out.quote,
                address=number,
            )
            raise CannotMoveError(cause, worked_out.number)
