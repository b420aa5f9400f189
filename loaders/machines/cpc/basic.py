"""Locomotive BASIC as text. A line is its length, its number, its tokens and a zero."""

import re
from collections.abc import Iterator

from loaders.common.file import File
from loaders.machines.basic import dialect
from loaders.machines.basic.dialect import JOIN, Line, Piece, Warn, escaped
from loaders.machines.cpc import charset, header, numbers

_WORDS = r"""AFTER AUTO BORDER CALL CAT CHAIN CLEAR CLG CLOSEIN CLOSEOUT CLS CONT DATA DEF DEFINT DEFREAL DEFSTR DEG
DELETE DIM DRAW DRAWR EDIT ELSE END ENT ENV ERASE ERROR EVERY FOR GOSUB GOTO IF INK INPUT KEY LET LINE LIST LOAD LOCATE
MEMORY MERGE MID$ MODE MOVE MOVER NEXT NEW ON ON_BREAK ON_ERROR_GOTO_0 ON_SQ OPENIN OPENOUT ORIGIN OUT PAPER PEN PLOT
PLOTR POKE PRINT ' RAD RANDOMIZE READ RELEASE REM RENUM RESTORE RESUME RETURN RUN SAVE SOUND SPEED STOP SYMBOL TAG
TAGOFF TROFF TRON WAIT WEND WHILE WIDTH WINDOW WRITE ZONE DI EI FILL GRAPHICS MASK FRAME CURSOR {E2} ERL FN SPC STEP
SWAP {E8} {E9} TAB THEN TO USING > = >= < <> <= + - * / ^ \ AND MOD OR XOR NOT"""
_FUNCTION_WORDS = {
    0x00: """ABS ASC ATN CHR$ CINT COS CREAL EXP FIX FRE INKEY INP INT JOY LEN LOG LOG10 LOWER$ PEEK REMAIN SGN SIN
    SPACE$ SQ SQR STR$ TAN UNT UPPER$ VAL""",
    0x40: "EOF ERR HIMEM INKEY$ PI RND TIME XPOS YPOS DERR",
    0x71: "BIN$ DEC$ HEX$ INSTR LEFT$ MAX MIN POS RIGHT$ ROUND STRING$ TEST TESTR COPYCHR$ VPOS",
}
KEYWORDS = {code: word.replace("_", " ") for code, word in enumerate(_WORDS.split(), 0x80)}
FUNCTIONS = {code: word for first, words in _FUNCTION_WORDS.items() for code, word in enumerate(words.split(), first)}
SUFFIXES = {0x02: "%", 0x03: "$", 0x04: "!"}
_GRAPHICS = 0xC0
"""From this code on, the characters have no likeness in `charset`."""
CHARACTERS = dialect.character_table(charset.decode(bytes(range(_GRAPHICS))))
_PIECES = dialect.character_pieces(CHARACTERS)
VARIABLE = 0x0D

_TOKEN = re.compile(
    rb"""(?P<word>\x01?\xc0|\xc5)(?P<remark>.*)|(?P<data>\x8c(?:"[^"]*"?|[^\x01"])*)|(?P<string>"[^"]*"?)
    |(?:[\x02-\x0d]..|\|.)(?P<name>[\0-\x7f]*[\x80-\xff])
    |\x01\x97|[\x19\xff].|[\x1a-\x1e]..|\x1f.{5}|.""",
    re.DOTALL | re.VERBOSE,
)
_TO_THE_END = re.compile(
    rb"""(?:[\xc0\xc5][^\0]*|"[^"\0]*"?|(?:[\x02-\x0d]..|\|.)[\1-\x7f]*[\x80-\xff]
    |[\x19\xff].|[\x1a-\x1e]..|\x1f.{5}|[^\0])*+\0""",
    re.DOTALL | re.VERBOSE,
)


def _text(token: bytes) -> str:
    code, value = token[0], int.from_bytes(token[1:], "little")
    if len(token) == 1:
        if 0x0E <= code <= 0x18:
            return str(code - 0x0E)
        return ":" if code == 1 else KEYWORDS.get(code) or _PIECES[code].text
    match code:
        case 0x01:
            return KEYWORDS[value]
        case 0x1B:
            return f"&X{value:b}"
        case 0x1C:
            return f"&{value:X}"
        case 0x1F:
            return numbers.listed(token[1:])
        case 0xFF:
            return FUNCTIONS.get(value) or escaped(token)
    return str(value)


def _pieces(match: re.Match[bytes], line_numbers: dict[int, int]) -> Iterator[Piece]:
    token, literal, code = match[0], b"", match[0][0]
    if name := match["name"]:
        text = "".join(_PIECES[letter & 0x7F].text for letter in name)
        # Running the program writes where each variable is, and which type it turned out to have.
        start = b"|\0" if code == ord("|") else bytes([code if code in SUFFIXES else VARIABLE, 0, 0])
        yield Piece(start + name, "|" * (code == ord("|")) + text + SUFFIXES.get(code, ""))
        return
    if match["string"]:
        token, literal = b"", token
    elif match["word"] or match["data"]:
        token = match["word"] or token[:1]
        literal = match[0][len(token) :]
    elif code == 0x1D and (number := line_numbers.get(int.from_bytes(token[1:], "little") + 1)) is not None:
        token = b"\x1e" + number.to_bytes(2, "little")  # Running the program had turned it into an address.
    if token:
        yield Piece(token, _text(token), numbers.in_full(token[1:]) if code == 0x1F and token[1:] else "")
    yield from (_PIECES[letter] for letter in literal)


def _parted(pieces: list[Piece]) -> Iterator[Piece]:
    """Yield the pieces with a space before each word that would run into the last one, as LIST shows them."""
    last = ""
    for piece in pieces:
        is_literal = piece is _PIECES[piece.raw[0]]
        is_word = piece.text in SUFFIXES.values() or (piece.text[:1].isalnum() and not 32 <= piece.raw[0] < 128)
        runs_on = is_word and not is_literal and last[-1:].isalnum() and last != "FN"
        yield piece._replace(text=" " + piece.text, exact=JOIN + (piece.exact or piece.text)) if runs_on else piece
        last = piece.text


def _stated_end(program: bytes, at: int) -> int:
    return at + int.from_bytes(program[at : at + 2], "little")


def _is_line(program: bytes, at: int) -> bool:
    return at + 4 < (end := _stated_end(program, at)) <= len(program) and not program[end - 1]


def _end(program: bytes, at: int) -> int:
    """Return where a line ends. Its length may be false, and a zero may be part of a token or of machine code."""
    stated, found = _stated_end(program, at), _TO_THE_END.match(program, at + 4)
    first = found.end() if found else len(program)
    if first == stated:
        return stated
    following = first
    while following < stated and _is_line(program, following):
        following = _stated_end(program, following)
    if _is_line(program, at) and (_is_line(program, stated) or not any(program[stated:])):
        return first if following == stated else stated
    if _is_line(program, first) or not any(program[first:]) or stated <= at + 4:
        return first
    return stated if _is_line(program, at) else first


def _bounds(program: bytes) -> Iterator[tuple[int, int]]:
    at = 0
    while any(program[at : at + 2]) and at + 4 < len(program):
        yield at, (at := _end(program, at))


def lines(file: File, warn: Warn) -> Iterator[Line]:
    program, bodies, line_numbers = header.unscrambled(file), [], {}
    for at, end in _bounds(program):
        number = int.from_bytes(program[at + 2 : at + 4], "little")
        if end != (stated := _stated_end(program, at)):
            warn(dialect.wrong_length(number, stated - at, end - at))
        line_numbers[header.BASIC_START + at] = number
        bodies.append(program[at + 4 : end].removesuffix(b"\0"))
    for number, body in zip(line_numbers.values(), bodies, strict=True):
        pieces = [piece for match in _TOKEN.finditer(body) for piece in _pieces(match, line_numbers)]
        yield Line(number, list(_parted(pieces)))


def tail(file: File) -> bytes:
    """Return whatever follows the program's last line and its end mark, unless that is only zeros."""
    program = header.unscrambled(file)
    rest = program[max((end for _, end in _bounds(program)), default=0) :].removeprefix(b"\0\0")
    return rest if any(rest) else b""
