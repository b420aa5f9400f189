"""MSX BASIC from text, as the firmware takes a typed line. A keyword is one wherever it is, even inside a name."""

import re
from collections.abc import Iterable

from loaders.machines.basic.dialect import (
    BYTE_ESCAPE,
    ESCAPED,
    Dialect,
    LineError,
    Remark,
    any_of,
    stored,
    whole_number,
)
from loaders.machines.msx import basic, charset

_TOKENS = {word: bytes([code]) for code, word in basic.KEYWORDS.items()}
_TOKENS |= {word: bytes([0xFF, code]) for code, word in basic.FUNCTIONS.items()}
_TOKENS |= {"?": _TOKENS["PRINT"], "GO TO": _TOKENS["GOTO"], "ELSE": b":\xa1", "'": b":\x8f\xe6", "_": b"_"}
_BEFORE_LINE_NUMBERS = {
    *("AUTO", "DELETE", "ELSE", "ERL", "GO TO", "GOSUB", "GOTO", "LIST", "LLIST", "RENUM", "RESTORE", "RESUME"),
    *("RETURN", "RUN", "THEN"),
}
_LAST_LINE = 65529
_SINGLE, _DOUBLE = 6, 14
"""A single-precision and a double-precision number hold this many decimal digits."""
_FLAGS = re.IGNORECASE | re.ASCII | re.DOTALL
_ITEM = re.compile(
    rf'(?P<word>{any_of(_TOKENS)})|(?P<string>"[^"]*"?)|&H(?P<hex>[0-9A-F]*)|&O(?P<octal>[0-7]*)|.', _FLAGS
)
_LINE_NUMBER = re.compile(r"[0-9](?: *[0-9])*")
_NUMBER = re.compile(
    r"(?P<figures>[0-9](?: *[0-9])*(?: *\.(?: *[0-9])*)?|\.(?: *[0-9])*)"
    r"(?: *(?P<suffix>[%!#])| *(?P<letter>D|E(?! *[LQ]))(?P<power>(?: *[-+])?(?: *[0-9])*))?",
    _FLAGS,
)
_TEXT = {"DATA": re.compile(r'(?:"[^"]*"?|[^:"])*'), "REM": re.compile(".*", _FLAGS), "'": re.compile(".*", _FLAGS)}
_CALLED = re.compile(r"[^:(]*")


def _number(match: re.Match[str]) -> bytes:
    whole, point, fraction = match["figures"].replace(" ", "").partition(".")
    kind, power = (match["suffix"] or match["letter"] or "").upper(), (match["power"] or "").replace(" ", "")
    digits = (whole + fraction).lstrip("0")
    if kind == "%" or (not kind and not point and len(digits) < _SINGLE and int(digits or 0) < 0x8000):
        value = whole_number(whole, 10, 0x7FFF, match.start())
        return (
            bytes([0x11 + value])
            if value < 10
            else bytes([0x0F, value])
            if value < 256
            else b"\x1c" + value.to_bytes(2, "little")
        )
    code, size = (0x1F, _DOUBLE) if kind in ("#", "D") or (kind != "!" and len(digits) > _SINGLE) else (0x1D, _SINGLE)
    if not digits:
        return bytes([code]) + bytes(1 + size // 2)
    rounded = str((int(digits[: size + 1].ljust(size + 1, "0")) + 5) // 10)
    tens = int(power.lstrip("+-0")[:4] or 0) * (-1 if power.startswith("-") else 1)
    tens += len(digits) - len(fraction) + len(rounded) - size
    if not -64 < tens < 64:
        raise LineError(match.start(), "the number is out of range: they go from 1E-64 to under 1E+63")
    return bytes([code, 64 + tens]) + bytes.fromhex(rounded[:size])


def _text(codes: str, start: int, end: int) -> bytes:
    if (zero := codes.find(chr(ESCAPED), start, end)) >= 0:
        raise LineError(zero, "a zero would end the line: write CHR$(0)")
    return stored(codes[start:end])


def tokens(codes: str, remark: Remark) -> bytes:
    made, at, is_line, in_name = bytearray(), 0, False, False
    while item := _ITEM.match(codes, at):
        start, at = item.span()
        word = item[0].upper()
        if item["word"]:
            made += _TOKENS[word]
            if word[0].isalpha() or word == "?":
                is_line = word in _BEFORE_LINE_NUMBERS
            if word in _TEXT and (text := _TEXT[word].match(codes, at)):
                made += _text(codes, at, at := text.end())
            elif word in ("CALL", "_") and (text := _CALLED.match(codes, at)):
                made += _text(codes, at, at := text.end()).upper()
        elif item["string"]:
            made += _text(codes, start, at)
        elif len(word) > 1 and word[0] == "&":
            code, base = (0x0C, 16) if word[1] == "H" else (0x0B, 8)
            made += bytes([code]) + whole_number(word[2:], base, 0xFFFF, start).to_bytes(2, "little")
        elif is_line and (number := _LINE_NUMBER.match(codes, start)):
            value, at = whole_number(number[0].replace(" ", ""), 10, _LAST_LINE, start, "the line number"), number.end()
            made += b"\x0e" + value.to_bytes(2, "little")
        elif not in_name and not is_line and (number := _NUMBER.match(codes, start)):
            made += _number(number)
            at = number.end()
            continue
        elif 0x80 <= ord(item[0]) < ESCAPED:
            raise LineError(start, "this character can only be in a string, a remark or DATA")
        else:
            is_letter = item[0].isascii() and word.isalpha()
            made += stored(word if is_letter else item[0])
            is_line &= not is_letter and word != ":"
            in_name = is_letter or (in_name and word in "0123456789. ")
            continue
        in_name &= bool(item["string"])
    return bytes(made)


def program(lines: Iterable[tuple[int, bytes]]) -> bytes:
    made = bytearray()
    for number, body in lines:
        made += (basic.START + len(made) + len(body) + 5 | number << 16).to_bytes(4, "little") + body + b"\0"
    return bytes(made) + bytes(2)


DIALECT = Dialect(
    characters=basic.CHARACTERS,
    decode=charset.decode,
    escape=re.compile(BYTE_ESCAPE, re.IGNORECASE),
    line_numbers=range(_LAST_LINE + 1),
    longest_line=255,
    room=28_815,
    overhead=5,
    tokens=tokens,
    program=program,
    lines=basic.lines,
    tail=basic.tail,
)
