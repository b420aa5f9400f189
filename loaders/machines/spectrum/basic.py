"""Sinclair BASIC as text. What has no character, such as a colour code or a user graphic, is shown in braces."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress

from construct import Int16ub, Int16ul

from loaders.common.fields import sized
from loaders.common.file import File
from loaders.machines.basic import dialect
from loaders.machines.basic.dialect import Piece, Warn, escaped
from loaders.machines.spectrum import charset, numbers
from loaders.sentences import Text

Line = sized(Int16ul, "number" / Int16ub)

_WORDS = """RND INKEY$ PI FN POINT SCREEN$ ATTR AT TAB VAL$ CODE VAL LEN SIN COS TAN ASN ACS ATN LN EXP INT SQR SGN ABS
PEEK IN USR STR$ CHR$ NOT BIN OR AND <= >= <> LINE THEN TO STEP DEF_FN CAT FORMAT MOVE ERASE OPEN_# CLOSE_# MERGE VERIFY
BEEP CIRCLE INK PAPER FLASH BRIGHT INVERSE OVER OUT LPRINT LLIST STOP READ DATA RESTORE NEW BORDER CONTINUE DIM REM FOR
GO_TO GO_SUB INPUT LOAD LIST LET PAUSE NEXT POKE PRINT PLOT RUN SAVE RANDOMIZE IF CLS DRAW CLEAR RETURN COPY"""
KEYWORDS = {code: word.replace("_", " ") for code, word in enumerate(["SPECTRUM", "PLAY", *_WORDS.split()], 0xA3)}
NUMBER, ENTER = 0x0E, 0x0D
"""A number's digits are followed by this code and its five-byte value."""
CONTROLS = dict(enumerate(["INK", "PAPER", "FLASH", "BRIGHT", "INVERSE", "OVER", "AT", "TAB"], 0x10))
GRAPHICS, RND, _FN, BIN, _OR, DEF_FN, REM = 0x90, 0xA5, 0xA8, 0xC4, 0xC5, 0xCE, 0xEA
CHARACTERS = dialect.character_table(charset.decode(bytes(range(GRAPHICS))))
DIGITS = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[Ee][-+]?[0-9]+)?"
PARAMETER = bytes([NUMBER, 0, 0, 0, 0, 0])
"""The room that DEF FN keeps after each parameter, for its value."""
_VARIABLE = 0x40
"""A variable starts with a byte of this or more, and a line with less."""
_SAME_NUMBER = 1e-8
"""Within this ratio, a number differs from its digits only by the way in which it was rounded."""
_LONGEST_NUMBER = 60
"""A number's digits are looked for within this many bytes before its value."""
_PIECES = [
    *(piece._replace(is_vital=piece.text.isalpha()) for piece in dialect.character_pieces(CHARACTERS)[:GRAPHICS]),
    *(Piece(bytes([code]), f"{{UDG {chr(ord('A') + code - GRAPHICS)}}}") for code in range(GRAPHICS, RND)),
    *(Piece(bytes([code]), f"{{{KEYWORDS[code]}}}") for code in range(RND, 0x100)),
]


def spaces(code: int) -> tuple[bool, bool]:
    """Return whether the ROM lists a space before this keyword, and after it."""
    word = KEYWORDS[code]
    before = (code >= _OR or code < RND) and word[0].isalpha()
    return before, not RND <= code < _FN and (word[-1].isalpha() or word[-1] == "$")


def _hidden(before: bytes, raw: bytes) -> Piece:
    """Return a number's five bytes.

    They are shown if they are not what its digits say, as in many protected loaders.
    """
    value, said = numbers.value(raw[1:]), math.nan
    before = re.sub(rb"[\x10-\x15].| ", b"", before, flags=re.DOTALL)
    if binary := re.search(rb"\xc4([01]*)\Z", before):
        said = int(b"0" + binary[1], 2)
    elif digits := re.search(DIGITS + r"\Z", before.decode("latin-1")):
        said = float(digits[0])
        with suppress(OverflowError):
            if numbers.typed(digits[0]) == raw[1:]:
                return Piece(raw, "")
    exact = escaped(raw)
    for figures in range(12, 8, -1):
        with suppress(OverflowError):
            if numbers.nearest(float(text := f"{value:.{figures}G}")) == raw[1:]:
                exact = f"{{={text}}}"
    return Piece(raw, "" if math.isclose(value, said, rel_tol=_SAME_NUMBER) else exact, exact)


def _pieces(raw: bytes) -> list[Piece]:
    pieces: list[Piece] = []
    at = number_end = 0
    is_quoted = is_remark = in_parameters = False
    is_spaced = True
    while at < len(raw):
        code, is_literal = raw[at], is_quoted or is_remark
        arguments = 0 if code not in CONTROLS else 2 if CONTROLS[code] in ("AT", "TAB") else 1
        is_value = code == NUMBER and not is_quoted and (not is_remark or raw[at - 1 : at].isdigit())
        if is_value and len(token := raw[at : at + len(PARAMETER)]) == len(PARAMETER):
            before = raw[max(at - _LONGEST_NUMBER, number_end) : at]
            piece, number_end = Piece(PARAMETER, "") if in_parameters else _hidden(before, token), at + len(token)
        elif arguments and at + arguments < len(raw):
            token = raw[at : at + 1 + arguments]
            piece = Piece(token, f"{{{CONTROLS[code]} {','.join(map(str, token[1:]))}}}")
        elif code in KEYWORDS and not is_literal:
            leads, trails = spaces(code)
            text = " " * (leads and not is_spaced) + KEYWORDS[code] + " " * (trails and at + 1 < len(raw))
            piece = Piece(bytes([code]), text, f"{{{KEYWORDS[code]}}}")
            is_remark, in_parameters = code == REM, code == DEF_FN
        else:
            piece = _PIECES[code]
            is_quoted ^= code == ord('"')
            in_parameters &= code not in b")=:"
        is_spaced = code in KEYWORDS and piece.text.endswith(" ")
        pieces.append(piece)
        at += len(piece.raw)
    return pieces


def _stated_end(program: bytes, at: int) -> int:
    return at + 4 + int.from_bytes(program[at + 2 : at + 4], "little")


def _is_line(program: bytes, at: int) -> bool:
    end = _stated_end(program, at)
    return at + 4 < end <= len(program) and program[at] < _VARIABLE and program[end - 1] == ENTER


def _end(program: bytes, at: int) -> int:
    """Return where a line ends. Its length may be false, and an ENTER may be part of a number or of machine code."""
    stated, start = _stated_end(program, at), at + 4
    found = re.compile(rb'(?:"[^"\r]*"|\x0e.{5}|[\x10-\x15].|[^\r])*+\r', re.DOTALL).match(program, start)
    first = found.end() if found else len(program)
    if _is_line(program, at):
        following = first
        while following < stated and _is_line(program, following):
            following = _stated_end(program, following)
        if first < stated:
            return first if following == stated else stated
        if stated == len(program) or _is_line(program, stated) or not _is_line(program, first):
            return stated
    if (
        found
        and (first == len(program) or _is_line(program, first))
        and (first < stated or not _is_line(program, stated))
    ):
        return first
    return min(stated, len(program))


def _bounds(program: bytes) -> Iterator[tuple[int, int]]:
    at, filled = 0, len(program.rstrip(b"\0"))
    while at + 4 <= len(program) and at < filled and program[at] < _VARIABLE:
        yield at, (at := _end(program, at))


def lines(file: File, warn: Warn) -> Iterator[dialect.Line]:
    program = file.data[: file.variables or None]
    for at, end in _bounds(program):
        number, stated, body = int.from_bytes(program[at : at + 2]), _stated_end(program, at), program[at + 4 : end]
        if end != stated:
            warn(dialect.wrong_length(number, stated - at - 4, len(body)))
        elif not body.endswith(bytes([ENTER])):
            warn(Text("line {number} does not end with ENTER", number=number))
        yield dialect.Line(number, _pieces(body.removesuffix(bytes([ENTER]))))


def tail(file: File) -> bytes:
    """Return whatever lies between the program's last line and its variables."""
    program = file.data[: file.variables or None]
    return program[max((end for _, end in _bounds(program)), default=0) :]
