"""From stored lines to text. Each line is tokenised again, so that a listing knows whether it gives its bytes back."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from loaders.machines.basic.dialect import Dialect, Line, LineError, Piece, Warn, escaped
from loaders.machines.basic.source import UNCHECKED, check_number, line_tokens, most_after
from loaders.sentences import Text

_MOST_WORK = 8_000
"""About this many pieces are tokenised to mend a line. Machine code needs a try a byte, so it all goes in escapes."""
_LONGEST_ESCAPE = 40
"""An escape is looked for within this many pieces from its opening brace or backslash."""
_NAMED_LINES = 5
"""A warning names this many of the lines that would not give their bytes back, and counts the rest."""


def _guarded(pieces: Sequence[Piece], dialect: Dialect) -> list[str]:
    """Return the pieces' texts, with no brace or backslash left that would start an escape."""
    texts = [piece.text for piece in pieces]
    for at in reversed(range(len(texts))):
        if texts[at] in ("{", "\\") and dialect.escape.match("".join(texts[at : at + _LONGEST_ESCAPE])):
            texts[at] = escaped(pieces[at].raw)
    return texts


def _first_wrong(pieces: Sequence[Piece], texts: Sequence[str], dialect: Dialect) -> int | None:
    """Return the piece at which these texts stop giving the line's bytes, if they do."""
    raw = b"".join(piece.raw for piece in pieces)
    try:
        made = line_tokens("".join(texts), dialect, lambda at, cause: None)
    except LineError as error:
        return bisect_right(list(accumulate(map(len, texts))), error.at)
    if made == raw:
        return None
    same = next((at for at, (a, b) in enumerate(zip(made, raw, strict=False)) if a != b), min(len(made), len(raw)))
    return bisect_right(list(accumulate(len(piece.raw) for piece in pieces)), same)


def _mended(pieces: Sequence[Piece], dialect: Dialect, exact: bool) -> tuple[str, bool]:
    """Return the line's text, and whether it gives the line's bytes."""
    texts, safe = _guarded(pieces, dialect), [escaped(piece.raw) for piece in pieces]
    for _ in range(_MOST_WORK // (len(pieces) + 1) + 1):
        if (wrong := _first_wrong(pieces, texts, dialect)) is None:
            return "".join(texts), True
        at = next((at for at in range(min(wrong, len(pieces) - 1), -1, -1) if texts[at] != safe[at]), None)
        if at is None or not (exact or pieces[at].is_vital):
            break
        better = pieces[at].exact
        texts[at] = better if better and texts[at] != better else safe[at]
    text = "".join(safe if exact else texts)
    return text, exact and _first_wrong(pieces, safe, dialect) is None


def _can_be_typed(number: int, last: int | None, text: str, dialect: Dialect) -> bool:
    try:
        check_number(number, last, dialect)
        if (most := most_after(number, dialect)) and len(text) > most:
            line_tokens(text, dialect, lambda at, cause: None, most)
    except LineError:
        return False
    return bool(text)


def spelled(lines: Iterable[Line], dialect: Dialect, exact: bool, warn: Warn) -> Iterator[str]:
    last, inexact = None, []
    for number, pieces in lines:
        text, is_exact = _mended(pieces, dialect, exact)
        is_usual = _can_be_typed(number, last, text, dialect)
        if not is_exact or not (exact or is_usual):
            inexact.append(number)
        last = number
        yield f"{number}{UNCHECKED * (exact and not is_usual)} {text}"
    if inexact:
        named: str = ", ".join(map(str, inexact[:_NAMED_LINES]))
        if len(inexact) > _NAMED_LINES:
            named = Text("{places} and {count:,} more", places=named, count=len(inexact) - _NAMED_LINES)
        cause = Text.plural(
            "line {numbers} would not tokenise back as stored",
            "lines {numbers} would not tokenise back as stored",
            count=len(inexact),
            numbers=named,
        )
        warn(cause if exact else Text("{cause}, except from an exact listing", cause=cause))
