"""From the text of a program to its numbered lines of tokens."""

import codecs
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress

from loaders.errors import FormatError
from loaders.host.names import printable
from loaders.machines.basic.dialect import ESCAPED, JOINT, Dialect, LineError, Remark, Warn, escaped, whole_number

UNCHECKED = "{!}"
"""After a line's number, it lets through a line that could not be typed."""
_NUMBER = re.compile(r"[ \t]*(?P<number>[0-9]+)(?P<unchecked>\{!\})?[ \t]?")
_PLAIN = re.compile(r"[ -\[\]-_a-z]*")
"""Characters that have their ASCII codes on every machine, and start no escape."""
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_END_OF_FILE = "\x1a"
_LONGEST_TEXT = 1 << 20
"""Characters in a line. It is more than a machine's whole memory written in escapes."""


def decoded(raw: bytes, dialect: Dialect, warn: Warn) -> str:
    """Unicode; or else Windows-1252 if the machine has all that it would then say; or else the machine's own codes."""
    if encoding := next((encoding for mark, encoding in _MARKS.items() if raw.startswith(mark)), None):
        return raw.decode(encoding, "replace")
    raw, was_saved, _ = raw.partition(_END_OF_FILE.encode())
    with suppress(UnicodeDecodeError):
        return raw.decode("utf-8")
    text = raw.decode("cp1252", "replace")
    fits = all(letter.isascii() or letter in dialect.characters for letter in set(text))
    if dialect.longest_line is None or (fits and not was_saved):  # A Spectrum saves no program as text.
        warn("the text is not UTF-8, and was read as Windows-1252")
        return text
    warn("the text is not UTF-8, and was read as the machine's own character codes")
    own = {code: escaped(bytes([code])) for code in range(128, 256)}
    return raw.decode("latin-1").translate(own)


def _codes(text: str, dialect: Dialect) -> tuple[str, Sequence[int]]:
    """A line's codes, and the place in the text of each, and of the end."""
    if _PLAIN.fullmatch(text):
        return text, range(len(text) + 1)
    codes, places, at, is_quoted = [], [], 0, False
    while at < len(text):
        letter, end = text[at], at + 1
        if letter in "{\\" and (match := dialect.escape.match(text, at)):
            raw = bytes.fromhex(match["byte"]) if match["byte"] else dialect.unescape(match)
            new, end = [ESCAPED + byte for byte in raw] or [JOINT], match.end()
        elif letter == "\t" and not is_quoted:
            new = [ord(" ")]
        elif letter in dialect.characters:
            new = [dialect.characters[letter]]
        elif letter < " ":
            raise LineError(at, f"write this control code as {escaped(letter.encode())}")
        else:
            raise LineError(at, f"the machine has no character {letter} (U+{ord(letter):04X})")
        is_quoted ^= letter == '"'
        codes += new
        places += [at] * len(new)
        at = end
    return "".join(map(chr, codes)), [*places, at]


def line_tokens(text: str, dialect: Dialect, remark: Remark, most: int | None = None) -> bytes:
    """The tokens for what follows a line's number, which may have `most` characters. Places are those of the text."""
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


def numbered_lines(text: str, dialect: Dialect, warn: Warn) -> Iterator[tuple[int, bytes]]:
    """Each line's number and tokens. Raises `FormatError` with the line and column of the text."""
    last, size, row, start = None, 0, 0, 0

    def placed(at: int, cause: str) -> str:
        return printable(f"line {row}, column {start + at + 1}: {cause}")

    text = unicodedata.normalize("NFC", text.removeprefix("\ufeff").partition(_END_OF_FILE)[0])
    for found in re.finditer(r"([^\r\n]*)(?:\r\n?|\n|\Z)", text):
        line, row, start = found[1], row + 1, 0
        if line.lstrip()[:1] in ("", "#"):
            continue
        try:
            if len(line) > _LONGEST_TEXT:
                raise LineError(_LONGEST_TEXT, "the line is too long")
            if not (head := _NUMBER.match(line)):
                raise LineError(len(line) - len(line.lstrip(" \t")), "a line must start with its number")
            at, is_checked = head.start("number"), not head["unchecked"]
            most = dialect.line_numbers[-1] if is_checked else 0xFFFF
            number = whole_number(head["number"], 10, most, at, "the line number")
            if is_checked:
                check_number(number, last, dialect, at)
            last, start = number, head.end()
            if is_checked and not line[start:]:
                warn(placed(0, f"{number} has nothing after it, and is left out as the machine would leave it"))
                continue
            longest = most_after(number, dialect) if is_checked else None
            tokens = line_tokens(line[start:], dialect, lambda at, cause: warn(placed(at, cause)), longest)
            if (size := size + len(tokens) + dialect.overhead) > dialect.room:
                raise LineError(-start, f"the program is too long from here: the machine holds {dialect.room:,} bytes")
        except LineError as error:
            raise FormatError(placed(error.at, str(error))) from None
        yield number, tokens
    if not size:
        raise FormatError("the text has no line of BASIC")
