"""Locomotive BASIC as text. A line is its length, its number, its tokens and a zero."""

import re
from collections.abc import Iterator

from loaders.common.file import File
from loaders.host.names import braced
from loaders.machines.cpc import charset, header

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
_KEYWORDS = {code: word.replace("_", " ") for code, word in enumerate(_WORDS.split(), 0x80)}
_FUNCTIONS = {code: word for first, words in _FUNCTION_WORDS.items() for code, word in enumerate(words.split(), first)}
_SUFFIXES = {0x02: "%", 0x03: "$", 0x04: "!"}

_TOKEN = re.compile(
    rb"""\x01?(?P<remark>\xc0.*)|(?P<rem>\xc5.*)|(?P<data>\x8c(?:"[^"]*"?|[^\x01"])*)|(?P<string>"[^"]*"?)
    |(?:[\x02-\x0d]..|\|.)(?P<name>[\0-\x7f]*[\x80-\xff])
    |\x01\x97|[\x19\xff].|[\x1a-\x1e]..|\x1f.{5}|.""",
    re.DOTALL | re.VERBOSE,
)


def _real(raw: bytes) -> str:
    """32 bits of mantissa, whose top bit is the sign and stands for a 1, and a power of two."""
    value = (int.from_bytes(raw[:4], "little") | 1 << 31) * 2.0 ** (raw[4] - 160) if raw[4] else 0
    return f"{-value if raw[3] & 0x80 else value:.9G}"


def _plain(raw: bytes) -> str:
    return braced(charset.decode(raw))


def _spelled(match: re.Match[bytes], numbers: dict[int, int]) -> str:
    token = match[0]
    code, value = token[0], int.from_bytes(token[1:], "little")
    if literal := match["remark"] or match["rem"] or match["data"]:
        return _KEYWORDS[literal[0]] + _plain(literal[1:])
    if name := match["name"]:
        return "|" * (code == ord("|")) + _plain(name[:-1] + bytes([name[-1] & 0x7F])) + _SUFFIXES.get(code, "")
    if match["string"]:
        return _plain(token)
    if len(token) == 1:
        return ":" if code == 1 else str(code - 0x0E) if 0x0E <= code <= 0x18 else _KEYWORDS.get(code) or _plain(token)
    match code:
        case 0x01:
            return _KEYWORDS[value]
        case 0x1B:
            return f"&X{value:b}"
        case 0x1C:
            return f"&{value:X}"
        case 0x1D:  # A line number that running the program has turned into an address.
            return str(numbers.get(value + 1, value))
        case 0x1F:
            return _real(token[1:])
        case 0xFF:
            return _FUNCTIONS.get(value, f"{{FF}}{{{value:02X}}}")
    return str(value)


def lines(file: File) -> Iterator[str]:
    program, at, bodies, numbers = header.unscrambled(file), 0, [], {}
    while (length := int.from_bytes(program[at : at + 2], "little")) > 4:
        numbers[header.BASIC_START + at] = int.from_bytes(program[at + 2 : at + 4], "little")
        bodies.append(program[at + 4 : at + length - 1])
        at += length
    for number, body in zip(numbers.values(), bodies, strict=True):
        text = ""
        for match in _TOKEN.finditer(body):
            word = _spelled(match, numbers)
            # LIST parts a word from what it would otherwise run into.
            runs_on = text[-1:].isalnum() and word[:1].isalnum() and not text.endswith("FN")
            text += " " * (runs_on and not 32 <= match[0][0] < 128) + word
        yield f"{number} {text}"
