"""From the text of a program to its numbered lines of tokens."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from loaders.common.file import is_saved_text, unpadded
from loaders.errors import FormatError
from loaders.host.text import decoded
from loaders.machines.basic.dialect import (
    ESCAPED,
    JOINT,
    Dialect,
    LineError,
    Remark,
    escaped,
    stored,
    whole_number,
)
from loaders.machines.basic.stand_ins import lacking, remedies_for
from loaders.messages import Message, Place, Tell, damage, note

UNCHECKED = "{!}"
"""After a line's number, this mark lets through a line that could not be typed."""
_NUMBER = re.compile(r"[ \t]*(?P<number>[0-9]+)(?P<unchecked>\{!\})?[ \t]?")
_PLAIN = re.compile(r"[ -\[\]-_a-z]*")
"""Characters that have their ASCII codes on every machine, and start no escape."""
_AUTOLINE = re.compile(r"[ \t]*#autoline\b[ \t]*([0-9]{0,5})(?:[ \t]*,[ \t]*([0-9]{1,4}))?", re.IGNORECASE)
"""Other tools' listings ask for their lines to be numbered with this, from one number and in steps of another."""
_USUAL_STEP = 10
"""Where `#autoline` gives no first number or no step, this is used for it."""
_MOST_FAULTS = 1000
"""A listing has fewer lines than this, so a text with more faults is something else."""
_LONGEST_TEXT = 1 << 20
"""A line may have this many characters, which is more than a machine's whole memory written in escapes."""


def source_text(raw: bytes, dialect: Dialect) -> str:
    """Return the text of a listing that an editor or the machine saved. The machine's own codes become escapes."""
    if dialect.longest_line is None or not is_saved_text(raw):  # A Spectrum saves no program as text.
        return decoded(raw, dialect.host_encoding)
    codes = {code: escaped(bytes([code])) for code in (*range(32), *range(127, 256)) if code not in b"\t\n\r"}
    return unpadded(raw).decode("latin-1").translate(codes)


def _codes(text: str, dialect: Dialect) -> tuple[str, Sequence[int]]:
    """Return a line's codes, and the place in the text of each, and of the end."""
    if _PLAIN.fullmatch(text):
        return text, range(len(text) + 1)
    codes, places, at, is_quoted = [], [], 0, False
    faults: dict[str, LineError] = {}
    while at < len(text):
        letter, end = text[at], at + 1
        if letter in "{\\" and (match := dialect.escape.match(text, at)):
            raw = bytes.fromhex(match["byte"]) if match["byte"] else dialect.unescape(match)
            new, end = [ESCAPED + byte for byte in raw] or [JOINT], match.end()
        elif letter == "\t" and not is_quoted:
            new = [ord(" ")]
        elif letter in dialect.characters:
            new = [dialect.characters[letter]]
        elif letter in dialect.compounds:
            new = [ESCAPED + byte for byte in dialect.compounds[letter]]
        else:
            new = []
            if letter not in faults and len(faults) < _MOST_FAULTS:
                cause = f"the machine {lacking(letter, dialect.characters)}"
                cause = f"write this control code as {escaped(letter.encode())}" if letter < " " else cause
                faults[letter] = LineError(at, cause, remedies=remedies_for(letter))
        is_quoted ^= letter == '"'
        codes += new
        places += [at] * len(new)
        at = end
    if faults:
        first, *others = faults.values()
        raise LineError(first.at, str(first), *others, remedies=first.remedies)
    return "".join(map(chr, codes)), [*places, at]


def line_bytes(text: str, dialect: Dialect) -> bytes:
    """Return a line of a listing in the machine's own characters, with no tokens."""
    return stored(_codes(text, dialect)[0])


def line_tokens(text: str, dialect: Dialect, remark: Remark, most: int | None = None) -> bytes:
    """Return the tokens for what follows a line's number, which may have `most` characters.

    Places are those of the text.
    """
    codes, places = _codes(text, dialect)
    # PRINT can be typed as ?, so a line may list longer than it could be typed.
    if most is not None and len(codes) > most:
        unquoted = re.sub(r'"[^"]*"?', "", codes)
        if (typed := len(codes) - codes.count(chr(JOINT)) - len("RINT") * unquoted.upper().count("PRINT")) > most:
            cause = f"the line is too long by {typed - most:,}: the machine takes {dialect.longest_line} characters"
            raise LineError(places[most - typed - 1], cause)
    try:
        return dialect.tokens(codes, lambda at, cause: remark(places[at], cause))
    except LineError as error:
        raise LineError(places[error.at], str(error)) from None


def check_number(number: int, last: int | None, dialect: Dialect, at: int = 0) -> None:
    numbers = dialect.line_numbers
    if number not in numbers:
        raise LineError(at, f"the line number {number} is out of range: they go from {numbers[0]} to {numbers[-1]}")
    if number == last:
        raise LineError(at, f"the line number {number} is repeated")
    if last is not None and number < last:
        raise LineError(at, f"the line number {number} is out of order: it comes after {last}")


def most_after(number: int, dialect: Dialect) -> int | None:
    return dialect.longest_line and dialect.longest_line - len(f"{number} ")


def _rows(text: str) -> Iterator[tuple[int, str, int]]:
    """Yield each line of BASIC with its row, and the length of any number that `#autoline` put before it."""
    number, step = None, _USUAL_STEP
    text = unicodedata.normalize("NFC", text.removeprefix("\ufeff").rstrip("\0\x1a\r\n"))
    for row, found in enumerate(re.finditer(r"([^\r\n]*)(?:\r\n?|\n|\Z)", text), 1):
        line = found[1]
        if directive := _AUTOLINE.match(line):
            number, step = int(directive[1] or _USUAL_STEP), int(directive[2] or _USUAL_STEP)
        elif line.lstrip()[:1] not in ("", "#"):
            given = "" if number is None or _NUMBER.match(line) else f"{number} "
            yield row, given + line, len(given)
            number = number + step if number is not None and given else number


def all_at_once(faults: Iterable[Message]) -> FormatError:
    """Return one error with these faults of a text."""
    first = list(islice(faults, _MOST_FAULTS + 1))
    return FormatError(*first[:_MOST_FAULTS], *["the rest was not checked"] * (len(first) > _MOST_FAULTS))


def numbered_lines(text: str, dialect: Dialect, warn: Tell, *, any_order: bool = False) -> list[tuple[int, bytes]]:
    """Return each line's number and tokens, or raise `FormatError` with the line and column of each fault.

    `any_order` is for a text that the machine will read itself, and so sort.
    """
    lines, faults = list[tuple[int, bytes]](), list[Message]()
    last, size, row, start = None, 0, 0, 0

    def place(at: int) -> Place:
        return Place(line=row, column=max(start + at, 0) + 1)

    for row, line, added in _rows(text):  # noqa: B007  (`place` reads it.)
        start = -added
        try:
            if len(line) > _LONGEST_TEXT:
                raise LineError(_LONGEST_TEXT, "the line is too long")
            if "\x1a" in line:
                raise LineError(line.index("\x1a"), "1Ah marks the end of a text, and more follows it; delete it")
            if not (head := _NUMBER.match(line)):
                raise LineError(len(line) - len(line.lstrip(" \t")), "a line must start with its number")
            at, is_checked = head.start("number"), not head["unchecked"]
            most = dialect.line_numbers[-1] if is_checked else 0xFFFF
            number = whole_number(head["number"], 10, most, at, "the line number")
            before, last = None if any_order else last, number
            if is_checked:
                check_number(number, before, dialect, at)
            start, rest = head.end() - added, line[head.end() :]
            if is_checked and not rest:
                warn(note(f"{number} has nothing after it, and is left out as the machine would leave it", place(0)))
                continue
            longest = most_after(number, dialect) if is_checked else None
            tokens = line_tokens(rest, dialect, lambda at, cause: warn(note(cause, place(at))), longest)
            if (size := size + len(tokens) + dialect.overhead) > dialect.room:
                raise LineError(-start, f"the program is too long from here: the machine holds {dialect.room:,} bytes")
            lines.append((number, tokens))
        except LineError as error:
            faults += (damage(str(each), place(each.at), *each.remedies) for each in (error, *error.others))
            if len(faults) > _MOST_FAULTS or size > dialect.room:
                break
    if faults or not lines:
        raise all_at_once(faults) if faults else FormatError("the text has no line of BASIC")
    return lines
