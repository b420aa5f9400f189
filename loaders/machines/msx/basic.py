"""MSX BASIC as text. A line is the address of the next, its number, its tokens and a zero."""

import re
from collections import Counter
from collections.abc import Iterator

from loaders.common.file import File
from loaders.machines.basic import dialect
from loaders.machines.basic.dialect import Line, Piece, Warn, escaped
from loaders.machines.msx import charset
from loaders.sentences import Text

_WORDS = r"""END FOR NEXT DATA INPUT DIM READ LET GOTO RUN IF RESTORE GOSUB RETURN REM STOP PRINT CLEAR LIST NEW ON WAIT
DEF POKE CONT CSAVE CLOAD OUT LPRINT LLIST CLS WIDTH ELSE TRON TROFF SWAP ERASE ERROR RESUME DELETE AUTO RENUM DEFSTR
DEFINT DEFSNG DEFDBL LINE OPEN FIELD GET PUT CLOSE LOAD MERGE FILES LSET RSET SAVE LFILES CIRCLE COLOR DRAW PAINT BEEP
PLAY PSET PRESET SOUND SCREEN VPOKE SPRITE VDP BASE CALL TIME KEY MAX MOTOR BLOAD BSAVE DSKO$ SET NAME KILL IPL COPY CMD
LOCATE TO THEN TAB( STEP USR FN SPC( NOT ERL ERR STRING$ USING INSTR ' VARPTR CSRLIN ATTR$ DSKI$ OFF INKEY$ POINT
> = < + - * / ^ AND OR XOR EQV IMP MOD \ """
_FUNCTION_WORDS = """LEFT$ RIGHT$ MID$ SGN INT ABS SQR RND SIN LOG EXP COS TAN ATN FRE INP POS LEN STR$ VAL ASC CHR$
PEEK VPEEK SPACE$ OCT$ HEX$ LPOS BIN$ CINT CSNG CDBL FIX STICK STRIG PDL PAD DSKF FPOS CVI CVS CVD EOF LOC LOF MKI$ MKS$
MKD$"""
KEYWORDS = dict(enumerate(_WORDS.split(), 0x81))
FUNCTIONS = dict(enumerate(_FUNCTION_WORDS.split(), 0x81))
CHARACTERS = dialect.character_table(charset.decode(bytes(range(256))))
_PIECES = dialect.character_pieces(CHARACTERS)
START = 0x8001
_NEAR_START = 256
"""A program that seems to start nearer than this to the usual address did start there."""

_TOKEN = re.compile(
    rb"""(?P<remark>(?::\x8f\xe6|\x8f)[^\0]*)
    |(?P<data>\x84(?:"[^"\0]*"?|[^:"\0])*)
    |(?P<string>"[^"\0]*"?)
    |:\xa1|[\x0b-\x0e\x1c]..|\x0f.|\x1d.{4}|\x1f.{8}|\xff[^\0]|[^\0]""",
    re.DOTALL | re.VERBOSE,
)


def _bounds(program: bytes) -> Iterator[tuple[int, int]]:
    """Yield where each line starts and ends. Links are not followed: BASIC itself rebuilds them after loading."""
    at = 0
    while any(program[at : at + 2]):
        end = at + 4
        while token := _TOKEN.match(program, end):  # A number's bytes may be zeros, so the tokens must be walked.
            end = token.end()
        if end >= len(program):
            return
        yield at, end + 1
        at = end + 1


def first_end(program: bytes) -> int:
    """Return where the first line ends, or 0 if there is none."""
    return next((end for _, end in _bounds(program)), 0)


def stray_link(program: bytes) -> int | None:
    """Return the number of a line whose link is not as far on as the line is long, in a program where most are."""
    lines = list(_bounds(program))
    bases = [int.from_bytes(program[start : start + 2], "little") - end for start, end in lines]
    steps = [start for (start, _), base, last in zip(lines, bases, [START, *bases], strict=False) if base != last]
    steps = [start for start in steps if start or abs(bases[0] - START) < _NEAR_START]
    is_rare = 0 < len(steps) <= max(len(lines) // 2, 1)
    return int.from_bytes(program[steps[0] + 2 : steps[0] + 4], "little") if is_rare else None


def length(program: bytes) -> int | None:
    """Return the length of the program with its closing link, or None if it has no proper end."""
    end = max((end for _, end in _bounds(program)), default=0)
    return end + 2 if program[end : end + 2] == b"\0\0" else None


def _real(token: bytes) -> str:
    """Return the text of a real number's token, which has a sign and power of ten, and then two digits to a byte."""
    from decimal import Decimal  # Only a listing pays for importing it.

    double, digits, power = token[0] == 0x1F, token[2:].hex().rstrip("0"), token[1] % 128 - 64
    if not token[1] or not digits.isdigit():
        return "0#" if double else "0!"
    if not -1 <= power <= 14:
        return f"{digits[0]}.{digits[1:]}".rstrip(".") + f"E{power - 1:+03d}"
    text = f"{Decimal(f'0.{digits}').scaleb(power):f}".lstrip("0")
    return text + ("#" if double else "" if "." in text else "!")


def _text(token: bytes) -> str:
    code, value = token[0], int.from_bytes(token[1:], "little")
    if len(token) == 1:
        return KEYWORDS.get(code) or (
            str(code - 0x11) if 0x11 <= code <= 0x1A else _PIECES[code].text if code < 128 else escaped(token)
        )
    match code:
        case 0x0B:
            return f"&O{value:o}"
        case 0x0C:
            return f"&H{value:X}"
        case 0x0D | 0x0E | 0x0F | 0x1C:
            return str(value)
        case 0x1D | 0x1F:
            return _real(token)
        case 0xFF:
            return FUNCTIONS.get(value) or escaped(token)
    return KEYWORDS[token[-1]]


def is_literal(piece: Piece) -> bool:
    """Return whether a piece is a character of a string, a remark or DATA."""
    return piece is _PIECES[piece.raw[0]]


def _pieces(match: re.Match[bytes], numbers: dict[int, int]) -> Iterator[Piece]:
    token, literal = match[0], b""
    if match["string"]:
        token, literal = b"", token
    elif match["remark"] or match["data"]:
        size = 3 if token.startswith(b":") else 1
        token, literal = token[:size], token[size:]
    elif token[0] == 0x0D and (number := numbers.get(int.from_bytes(token[1:], "little") + 1)) is not None:
        token = b"\x0e" + number.to_bytes(2, "little")  # Running the program had turned it into an address.
    if token:
        text = _text(token)  # LIST writes E for either precision, which only the number of digits then tells.
        yield Piece(token, text, text.replace("E", "D") if token[0] == 0x1F else "")
    yield from (_PIECES[code] for code in literal)


def lines(file: File, warn: Warn) -> Iterator[Line]:
    program, bounds = file.data, list(_bounds(file.data))
    numbers = {START + start: int.from_bytes(program[start + 2 : start + 4], "little") for start, _ in bounds}
    bases = {
        numbers[START + start]: int.from_bytes(program[start : start + 2], "little") - end for start, end in bounds
    }
    usual = [base for base, _ in Counter(bases.values()).most_common(1)]
    odd = (number for number, base in bases.items() if base not in usual)
    if (stray := stray_link(program)) is not None or (stray := next(odd, None)) is not None:
        warn(Text("line {number} has a link to the next that does not agree with its length", number=stray))
    for start, end in bounds:
        matches = _TOKEN.finditer(program, start + 4, end - 1)
        yield Line(numbers[START + start], [piece for match in matches for piece in _pieces(match, numbers)])
    rest = program[bounds[-1][1] if bounds else 0 :]
    if any(rest[:2]) and len(rest) > 4:
        number = int.from_bytes(rest[2:4], "little")
        warn(Text("line {number} is cut short", number=number))
        yield Line(number, [piece for match in _TOKEN.finditer(rest, 4) for piece in _pieces(match, numbers)])


def tail(file: File) -> bytes:
    """Return whatever follows the program's end mark, unless that is only padding."""
    rest = file.data[max((end for _, end in _bounds(file.data)), default=0) :]
    return rest[2:] if not any(rest[:2]) and rest.strip(b"\0\x1a") else b""
