"""What the library needs to know about one BASIC. Each machine's tokeniser fills in one `Dialect`.

A tokeniser is given a line as *codes*: a string with one character for each of the machine's. What was written as an
escape is `ESCAPED` higher, so that no pattern takes it for a quote, a digit or a letter.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from loaders.common.file import File
from loaders.messages import Remedy
from loaders.sentences import Text

ESCAPED = 0x100
BYTE_ESCAPE = r"\{(?P<byte>[0-9A-F]{2})\}"
JOIN, JOINT = "{|}", 2 * ESCAPED
"""An escape that parts two words and stores nothing, and its code."""

Warn = Callable[[str], None]
Remark = Callable[[int, str], None]
"""A function that takes a place among a line's codes, and what is odd there."""


class LineError(Exception):
    """What is wrong at a place in a line, and at any later ones."""

    def __init__(self, at: int, cause: str, *others: "LineError", remedies: Sequence[Remedy] = ()) -> None:
        super().__init__(cause)
        self.at, self.others, self.remedies = at, others, remedies


class Piece(NamedTuple):
    """A token or a character of a stored line."""

    raw: bytes
    """Its bytes, less anything that running the program has left in them."""
    text: str
    exact: str = ""
    """How to write it where `text` would give other bytes, if there is a better way than byte by byte."""
    is_vital: bool = False
    """Whether even a plain listing writes it that way."""


class Line(NamedTuple):
    number: int
    pieces: Sequence[Piece]


class Dialect(NamedTuple):
    characters: Mapping[str, int]
    decode: Callable[[bytes], str]
    """A function that returns the text of some of these characters, as the machine shows it."""
    escape: re.Pattern[str]
    line_numbers: range
    longest_line: int | None
    """The most characters that can be typed in a line, with its number."""
    room: int
    """The bytes of program that the machine holds, with no disk drive."""
    overhead: int
    """The bytes that a line takes beside its tokens."""
    tokens: Callable[[str, Remark], bytes]
    program: Callable[[Iterable[tuple[int, bytes]]], bytes]
    lines: Callable[[File, Warn], Iterator[Line]]
    tail: Callable[[File], bytes]
    """The bytes that follow a program's last line and its end mark, other than a Spectrum's variables."""
    load: int | None = None
    unescape: Callable[[re.Match[str]], bytes] = lambda _: b""
    """The bytes of any escape but `BYTE_ESCAPE`. It raises `LineError` for a bad one."""
    plain: Callable[[File], bytes] = lambda file: file.data
    """A program's bytes as they are in memory, where a disk may keep them scrambled."""
    compounds: Mapping[str, bytes] = {}
    """Further characters that a text may have, each of which takes one code or more."""
    host_encoding: str = "cp1252"
    """The encoding of a text which is not Unicode."""


def stored(codes: str) -> bytes:
    return bytes(ord(code) % ESCAPED for code in codes if ord(code) != JOINT)


def escaped(raw: bytes) -> str:
    return "".join(f"{{{byte:02X}}}" for byte in raw)


def character_table(characters: str) -> dict[str, int]:
    """Return the code of each character that can be shown. Where two codes look alike, it is the first."""
    return {letter: code for code, letter in reversed(list(enumerate(characters))) if letter.isprintable()}


def character_pieces(table: Mapping[str, int]) -> list[Piece]:
    """Return the piece for each code, where it stands for itself."""
    shown = {code: letter for letter, code in table.items()}
    return [Piece(bytes([code]), shown.get(code) or escaped(bytes([code]))) for code in range(256)]


def any_of(words: Iterable[str]) -> str:
    """Return a pattern for the longest of these words that fits."""
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


def whole_number(digits: str, base: int, most: int, at: int, what: str = "the number") -> int:
    digits = digits.lstrip("0") or "0"
    if len(digits) > most.bit_length() or int(digits, base) > most:
        raise LineError(at, f"{what} is out of range: the most is {most}")
    return int(digits, base)


def wrong_length(number: int, stated: int, found: int) -> str:
    return Text(
        "line {number} gives its length as {stated:,} bytes, but has {found:,}",
        number=number,
        stated=stated,
        found=found,
    )
