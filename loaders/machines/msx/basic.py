"""MSX BASIC as text. A line is the address of the next, its number, its tokens and a zero."""

import re
from collections.abc import Iterator

from loaders.common.file import File
from loaders.host.names import braced
from loaders.machines.msx import charset

_WORDS = r"""END FOR NEXT DATA INPUT DIM READ LET GOTO RUN IF RESTORE GOSUB RETURN REM STOP PRINT CLEAR LIST NEW ON WAIT
DEF POKE CONT CSAVE CLOAD OUT LPRINT LLIST CLS WIDTH ELSE TRON TROFF SWAP ERASE ERROR RESUME DELETE AUTO RENUM DEFSTR
DEFINT DEFSNG DEFDBL LINE OPEN FIELD GET PUT CLOSE LOAD MERGE FILES LSET RSET SAVE LFILES CIRCLE COLOR DRAW PAINT BEEP
PLAY PSET PRESET SOUND SCREEN VPOKE SPRITE VDP BASE CALL TIME KEY MAX MOTOR BLOAD BSAVE DSKO$ SET NAME KILL IPL COPY CMD
LOCATE TO THEN TAB( STEP USR FN SPC( NOT ERL ERR STRING$ USING INSTR ' VARPTR CSRLIN ATTR$ DSKI$ OFF INKEY$ POINT
> = < + - * / ^ AND OR XOR EQV IMP MOD \ """
_FUNCTION_WORDS = """LEFT$ RIGHT$ MID$ SGN INT ABS SQR RND SIN LOG EXP COS TAN ATN FRE INP POS LEN STR$ VAL ASC CHR$
PEEK VPEEK SPACE$ OCT$ HEX$ LPOS BIN$ CINT CSNG CDBL FIX STICK STRIG PDL PAD DSKF FPOS CVI CVS CVD EOF LOC LOF MKI$ MKS$
MKD$"""
_KEYWORDS = dict(enumerate(_WORDS.split(), 0x81))
_FUNCTIONS = dict(enumerate(_FUNCTION_WORDS.split(), 0x81))
_START = 0x8001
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
    """Where each line starts and ends. Links are not followed: BASIC itself rebuilds them after loading."""
    at = 0
    while any(program[at : at + 2]):
        end = at + 4
        while token := _TOKEN.match(program, end):  # A number's bytes may be zeros, so the tokens must be walked.
            end = token.end()
        if end >= len(program):
            return
        yield at, end + 1
        at = end + 1


def stray_link(program: bytes) -> int | None:
    """The number of a line whose link is not as far on as the line is long, in a program where most are."""
    lines = list(_bounds(program))
    bases = [int.from_bytes(program[start : start + 2], "little") - end for start, end in lines]
    steps = [start for (start, _), base, last in zip(lines, bases, [_START, *bases], strict=False) if base != last]
    steps = [start for start in steps if start or abs(bases[0] - _START) < _NEAR_START]
    is_rare = 0 < len(steps) <= max(len(lines) // 2, 1)
    return int.from_bytes(program[steps[0] + 2 : steps[0] + 4], "little") if is_rare else None


def length(program: bytes) -> int | None:
    """The length of the program with its closing link, or None if it has no proper end."""
    end = max((end for _, end in _bounds(program)), default=0)
    return end + 2 if program[end : end + 2] == b"\0\0" else None


def _real(token: bytes) -> str:
    """A sign and power of ten, then decimal digits, two to a byte."""
    from decimal import Decimal  # Only a listing pays for importing it.

    double, digits, power = token[0] == 0x1F, token[2:].hex().rstrip("0"), token[1] % 128 - 64
    if not token[1] or not digits.isdigit():
        return "0#" if double else "0!"
    if not -1 <= power <= 14:
        return f"{digits[0]}.{digits[1:]}".rstrip(".") + f"{'D' if double else 'E'}{power - 1:+03d}"
    text = f"{Decimal(f'0.{digits}').scaleb(power):f}".lstrip("0")
    return text + ("#" if double else "" if "." in text else "!")


def _plain(raw: bytes) -> str:
    return braced(charset.decode(raw))


def _spelled(match: re.Match[bytes], numbers: dict[int, int]) -> str:
    token = match[0]
    code, value = token[0], int.from_bytes(token[1:], "little")
    if token.startswith(b":\x8f\xe6"):
        return "'" + _plain(token[3:])
    if match["remark"] or match["data"]:
        return _KEYWORDS[code] + _plain(token[1:])
    if match["string"] or (len(token) == 1 and code not in _KEYWORDS and not 0x11 <= code <= 0x1A):
        return _plain(token)
    match code:
        case 0x0B:
            return f"&O{value:o}"
        case 0x0C:
            return f"&H{value:X}"
        case 0x0D:  # A line number that running the program has turned into an address.
            return str(numbers.get(value + 1, value))
        case 0x0E | 0x0F | 0x1C:
            return str(value)
        case 0x1D | 0x1F:
            return _real(token)
        case 0xFF:
            return _FUNCTIONS.get(value, f"{{FF}}{{{value:02X}}}")
    return _KEYWORDS.get(token[-1], str(code - 0x11))


def lines(file: File) -> Iterator[str]:
    program, bounds = file.data, list(_bounds(file.data))
    numbers = {_START + start: int.from_bytes(program[start + 2 : start + 4], "little") for start, _ in bounds}
    for start, end in bounds:
        text = "".join(_spelled(match, numbers) for match in _TOKEN.finditer(program, start + 4, end - 1))
        yield f"{numbers[_START + start]} {text}"
