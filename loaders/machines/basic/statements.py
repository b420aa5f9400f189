"""A stored program as statements of text, any of which can be changed while every other byte stays."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from loaders.common.file import File, FileType
from loaders.machines.basic.dialect import Dialect, Line, Piece
from loaders.machines.basic.source import line_bytes, line_tokens
from loaders.sentences import Text

FLAGS = re.IGNORECASE | re.ASCII | re.DOTALL
STRING = r'"[^"]*+"?+'
_HEAD = 4
"""In every dialect, this many bytes come before a line's tokens."""
_LEAD = re.compile(r"(?: |\{[A-Z]+ [0-9,]+\})*")
"""Spaces and the Spectrum's colours may come before a statement."""
_DATA = re.compile(rf'DATA(?:{STRING}|[^:"])*', FLAGS)
_NUMBER = re.compile(
    r'(?:VAL *")?(?:&H?(?P<hex>[0-9A-F]{1,4})|(?P<digits>-?[0-9]{1,5})[!#%]?)"?(?:\{=(?P<hidden>[0-9]{1,5})\})?', FLAGS
)
_SHORT_NUMBERS = {"NOT PI": 0, "BIN": 0, "SGN PI": 1, "INT PI": 3}
"""Spectrum programs write these to save memory."""
_MACHINE_CODE = re.compile(r"(?:REM|')(?>.*?\{(?:0[02-57]|1[89A-F]|<>)\}){2}")
"""Text has no use for these codes. The last is how a Spectrum lists the Z80's RET."""
_LONGEST_QUOTE = 60
"""A message quotes this many characters of a statement, so that its cause still shows on a terminal's line."""
_TEXT_LINE = re.compile(rb"(?<![^\r\n]) *([0-9]{1,5})([^\r\n]*)")


class Statement(NamedTuple):
    row: int
    """The index of the statement's line in the program, counted from 0."""
    number: int
    """The BASIC line number of the statement's line."""
    start: int
    """The place at which the statement starts in its line's text."""
    text: str
    condition: int
    """The number of THENs and ELSEs that come before the statement in its line."""

    @property
    def quote(self) -> str:
        """The statement's text as a message shows it."""
        return shortened(self.text)


class CannotMoveError(Exception):
    """Why a program would not run from another medium, with the line at fault and the index of its file, if known."""

    def __init__(self, cause: str, line: int | None = None, program: int | None = None) -> None:
        super().__init__(cause)
        self.cause, self.line, self.program = cause, line, program


def shortened(text: str) -> str:
    """Return as much of a statement as a message has room for."""
    return text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 1] + "…"


def constant(text: str | None) -> int | None:
    """Return the 16-bit value of a number in any of the dialects, or None if it has to be worked out."""
    text = (text or "").strip()
    if not (found := _NUMBER.fullmatch(text)):
        return _SHORT_NUMBERS.get(text)
    return int(found["hex"], 16) if found["hex"] else int(found["hidden"] or found["digits"]) % 0x10000


def quoted(name: str) -> str:
    """Return a string for a listing in which each of these characters stands for its ASCII code."""
    return '"' + re.sub(r"[{}`~^\\]", lambda found: f"{{{ord(found[0]):02X}}}", name) + '"'


class Program:
    """A program as statements. `remark` is a pattern for what opens one that takes the rest of its line."""

    def __init__(self, file: File, dialect: Dialect, remark: str) -> None:
        self.file, self._dialect = file, dialect
        self.is_text = file.type is FileType.ASCII
        if self.is_text:
            self._places = list(_TEXT_LINE.finditer(file.data))
            self.lines = [
                Line(int(found[1]), [Piece(bytes([code]), chr(code)) for code in found[2]]) for found in self._places
            ]
        else:
            self.lines = list(dialect.lines(file, lambda _: None))
        self._texts = ["".join(piece.text for piece in line.pieces) for line in self.lines]
        self._remark = re.compile(remark, FLAGS)
        ends = "|".join([":", "THEN", "ELSE", *["'"] * bool(self._remark.match("'"))])
        self._statement = re.compile(rf'(?P<text>(?:{STRING}|(?!{ends})[^"])*)(?P<end>:|THEN|ELSE)?', FLAGS)
        self.statements = [statement for row in range(len(self.lines)) for statement in self._split(row)]
        self._numbers = list(accumulate((statement.number for statement in self.statements), max))
        self._edits = defaultdict[Statement, list[tuple[int, int, str]]](list)

    def _split(self, row: int) -> Iterator[Statement]:
        text, at, condition = self._texts[row], 0, 0
        while (lead := _LEAD.match(text, at)) and (at := lead.end()) < len(text):
            number = self.lines[row].number
            if self._remark.match(text, at):
                yield Statement(row, number, at, text[at:].rstrip(), condition)
                return
            found = self._statement.match(text, (data.end() if (data := _DATA.match(text, at)) else at))
            assert found
            yield Statement(row, number, at, text[at : found.end("text")].rstrip(), condition)
            at, condition = found.end(), condition + (found["end"] not in (None, ":"))

    def index_of(self, number: int) -> int:
        """Return the index of the first statement in this line, or in the first one after it."""
        return bisect_left(self._numbers, number)

    def _offset(self, row: int, place: int) -> int:
        """Return the byte of a line at which this character of its text lies. A keyword's spaces take no bytes."""
        pieces = self.lines[row].pieces
        starts = list(accumulate((len(piece.text) for piece in pieces), initial=0))
        index = bisect_right(starts, place) - 1
        index += bool(self._texts[row][starts[index] : place].strip())
        return sum(len(piece.raw) for piece in pieces[:index])

    def string(self, statement: Statement, start: int, end: int) -> bytes:
        """Return the bytes of the string between two places of a statement, without its quotes."""
        first, last = (self._offset(statement.row, statement.start + place) for place in (start, end))
        return b"".join(piece.raw for piece in self.lines[statement.row].pieces)[first:last].strip(b'"')

    def edit(self, statement: Statement, start: int, end: int, text: str) -> None:
        """Have this text of a listing take the place of a part of a statement."""
        if statement.text[start:end] != text and (start, end, text) not in self._edits[statement]:
            self._edits[statement].append((start, end, text))

    def changes(self) -> Iterator[tuple[Statement, str]]:
        """Yield each statement that was edited, with its new text."""
        for statement, edits in sorted(self._edits.items()):
            text = statement.text
            for start, end, new in sorted(edits, reverse=True):
                text = text[:start] + new + text[end:]
            yield statement, text

    def _with_edits(self, bodies: Sequence[bytes]) -> list[bytes]:
        edited = list(bodies)
        for statement, edits in sorted(self._edits.items(), reverse=True):
            row = statement.row
            for start, end, text in sorted(edits, reverse=True):
                first, last = (self._offset(row, statement.start + place) for place in (start, end))
                new = (
                    line_bytes(text, self._dialect)
                    if self.is_text
                    else line_tokens(text, self._dialect, lambda *_: None)
                )
                edited[row] = edited[row][:first] + new + edited[row][last:]
        return edited

    def _edited_text(self) -> bytes:
        data, parts, at = self.file.data, [], 0
        for found, body in zip(self._places, self._with_edits([found[2] for found in self._places]), strict=True):
            if body != found[2] and len(found[1] + body) > (self._dialect.longest_line or 0):
                raise CannotMoveError(Text("the line would be longer than the machine takes"), int(found[1]))
            parts += [data[at : found.start(2)], body]
            at = found.end()
        return b"".join([*parts, data[at:]])

    def _stored(self, data: bytes) -> tuple[list[bytes], bytes]:
        """Return each line's bytes as they are, but for addresses in place of line numbers; and what follows them."""
        bodies, at, line_end = [], 0, self._dialect.program([(0, b"")])[_HEAD]
        for number, pieces in self.lines:
            starts = list(accumulate((len(piece.raw) for piece in pieces), initial=at + _HEAD))
            if data[starts[-1] : starts[-1] + 1] != bytes([line_end]):
                raise CannotMoveError(Text("the line is protected against being changed"), number)
            parts = zip(pieces, starts, starts[1:], strict=False)
            bodies.append(b"".join(piece.raw if piece.text.strip().isdigit() else data[a:b] for piece, a, b in parts))
            at = starts[-1] + 1
        return bodies, data[at + len(self._dialect.program([])) :]

    def edited(self, called: Sequence[int]) -> File:
        """Return the program with its edits. `called` has the offsets in it at which machine code may be started."""
        if not self._edits:
            return self.file
        if self.is_text:
            return replace(self.file, data=self._edited_text(), stored=None)
        data, variables = self._dialect.plain(self.file), self.file.variables
        bodies, tail = self._stored(data)
        edited = self._with_edits(bodies)
        new = self._dialect.program(zip((line.number for line in self.lines), edited, strict=True)) + tail
        if moved := [row for row, body in enumerate(bodies) if len(body) != len(edited[row])]:
            start = sum(len(body) + self._dialect.overhead for body in bodies[: moved[0]])
            in_tail = variables is None and len(tail.strip(b"\0\x1a\xe5")) > _HEAD
            in_remark = any(_MACHINE_CODE.match(each.text) for each in self.statements if each.row >= moved[0])
            if in_tail or in_remark or any(start < offset < len(data) for offset in called):
                changed = min(each for each in self._edits if each.row == moved[0])
                cause = Text(
                    "a change to {statement} would move the machine code that follows it", statement=changed.quote
                )
                raise CannotMoveError(cause, changed.number)
        variables = variables and variables + len(new) - len(data)
        return replace(self.file, data=new, stored=None, variables=variables)

    def as_text(self) -> File:
        """Return the program as the machine would save it as text."""
        _, tail = self._stored(self._dialect.plain(self.file))
        if len(tail.strip(b"\0\x1a\xe5")) > _HEAD:
            raise CannotMoveError(
                Text("a program is started from a tape only as text, and this one carries machine code")
            )
        rows = []
        for (number, _), text in zip(self.lines, self._texts, strict=True):
            rows.append(row := b"%d %b" % (number, line_bytes(text, self._dialect)))
            if len(row) > (self._dialect.longest_line or 0) or re.search(rb"[\r\n\x1a]", row):
                cause = Text("a program is started from a tape only as text, and this line cannot be read so")
                raise CannotMoveError(cause, number)
        return replace(self.file, data=b"".join(row + b"\r\n" for row in rows), type=FileType.ASCII, stored=None)
