"""Locomotive BASIC 1.0 and 1.1 from text, as the firmware takes a typed line. Both get the same tokens."""

import re
from collections.abc import Iterable

from loaders.machines.basic.dialect import (
    BYTE_ESCAPE,
    ESCAPED,
    JOIN,
    JOINT,
    Dialect,
    LineError,
    Remark,
    any_of,
    stored,
    whole_number,
)
from loaders.machines.cpc import basic, charset, header, numbers

_TOKENS = {word.replace(" ", ""): bytes([code]) for code, word in basic.KEYWORDS.items() if not word.startswith("{")}
_TOKENS |= {word: bytes([0xFF, code]) for code, word in basic.FUNCTIONS.items()}
_TOKENS |= {"?": _TOKENS["PRINT"], "=>": _TOKENS[">="], "=<": _TOKENS["<="], ":": b"\1"}
_TOKENS |= {word: b"\1" + _TOKENS[word] for word in ("ELSE", "'")}
_PHRASES = {
    "ONERRORGOTO0": "ON +ERROR +GO *TO +0",
    "ONBREAK": "ON +BREAK",
    "ONSQ": "ON +SQ",
    "GOTO": "GO *TO",
    "GOSUB": "GO *SUB",
}
_BEFORE_LINE_NUMBERS = {
    "AUTO",
    "DELETE",
    "EDIT",
    "ELSE",
    "ERL",
    "GOSUB",
    "GOTO",
    "LIST",
    "RENUM",
    "RESTORE",
    "RESUME",
    "RUN",
    "THEN",
}
_BEFORE_STATEMENTS = {":", "THEN", "ELSE"}
_BEFORE_TEXT = {"DATA", "DEFINT", "DEFREAL", "DEFSTR"}
_TYPES = {suffix: code for code, suffix in basic.SUFFIXES.items()}
_LONGEST_NAME = 40
_WORDS = any_of(word for word in _TOKENS if word[0].isalpha() and word[-1] != "$" and word not in _PHRASES)
_ITEM = re.compile(
    rf"""(?P<word>{any_of(word for word in _TOKENS if word[-1] == "$")}|(?:{"|".join(_PHRASES.values())}|{_WORDS})"""
    r"(?![A-Z0-9.])|FN|< *[=>]|> *=|= *[<>]|[-+*/^\\<=>?:'])"
    r"|(?P<name>[A-Z][A-Z0-9.]*)(?P<suffix>[%$!]?)"
    r"|(?P<number>(?:[0-9](?: *[0-9])*(?: *\.(?: *[0-9])*)?|\.(?: *[0-9])+)(?: *E(?: *[-+])?(?: *[0-9])+)?)"
    r"|&X(?P<binary>[01]+)|&H?(?P<hex>[0-9A-F]+)"
    r'|(?P<string>"[^"]*"?)|\|(?P<command>[A-Z0-9.]+)|.',
    re.IGNORECASE | re.ASCII | re.DOTALL,
)
_LATER_COMMANDS = {"CURSOR", "FILL", "FRAME", "GRAPHICS", "MASK"}
"""These commands are new in BASIC 1.1. Where one cannot be a command it is a name, as it is in BASIC 1.0."""
_NAME = re.compile(r"(?P<name>[A-Z][A-Z0-9.]*)(?P<suffix>[%$!]?)", re.IGNORECASE | re.ASCII)
_ASSIGNED = re.compile(r"[%$!]| *(?:[(\[][^:]*[)\]] *)?=")
_TEXT = re.compile(r'(?:"[^"]*"?|[^:"])*')


def _name(name: str) -> bytes:
    return name[:-1].encode() + bytes([ord(name[-1]) | 0x80])


def _number(digits: str, at: int, is_line: bool) -> bytes:
    value = int(digits) if digits.isdigit() and len(digits) < 256 else None
    if is_line and value is not None:
        return b"\x1e" + whole_number(digits, 10, 0xFFFF, at, "the line number").to_bytes(2, "little")
    if value is not None and value < 0x8000:
        return (
            bytes([0x0E + value])
            if value < 10
            else bytes([0x19, value])
            if value < 256
            else b"\x1a" + value.to_bytes(2, "little")
        )
    try:
        return b"\x1f" + numbers.typed(digits)
    except OverflowError:
        raise LineError(at, "the number is out of range: the most is 1.7E+38") from None


def tokens(codes: str, remark: Remark) -> bytes:
    made, at, is_line, after_name, starts_statement = bytearray(), 0, False, False, True
    while item := _ITEM.match(codes, at):
        if item[0].upper() in _LATER_COMMANDS and (not starts_statement or _ASSIGNED.match(codes, item.end())):
            item = _NAME.match(codes, at) or item
        start, at = item.span()
        kind, word = item.lastgroup, item[0].upper().replace(" ", "")
        if kind == "word":
            made += _TOKENS[word]
            if word[0].isalpha() or word in ":?":
                is_line = word in _BEFORE_LINE_NUMBERS
            if word in ("REM", "'"):
                return bytes(made + stored(codes[at:]))
            if word in _BEFORE_TEXT and (text := _TEXT.match(codes, at)):
                made += stored(text[0])
                at = text.end()
        elif kind == "suffix":
            if len(name := item["name"]) > _LONGEST_NAME:
                raise LineError(start, f"the name is too long: the machine takes {_LONGEST_NAME} characters")
            made += bytes([_TYPES.get(item["suffix"], basic.VARIABLE), 0, 0]) + _name(name)
            is_line = False
        elif kind == "number" and after_name:  # Nothing can follow a name so, and the firmware leaves it as it is.
            made += stored(codes[start : (at := start + 1)])
        elif kind == "number":
            made += _number(word, start, is_line)
        elif digits := item["binary"] or item["hex"]:
            code, base = (0x1B, 2) if item["binary"] else (0x1C, 16)
            made += bytes([code]) + whole_number(digits, base, 0xFFFF, start).to_bytes(2, "little")
        elif item["command"]:
            made += b"|\0" + _name(item["command"].upper())
            is_line = False
        elif not item["string"] and 0x80 <= ord(item[0]) < ESCAPED:
            raise LineError(start, "this character can only be in a string, a remark or DATA")
        else:
            made += stored(item[0])
        if word and word != chr(JOINT):
            after_name = kind == "suffix" or (after_name and kind not in ("word", None))
            starts_statement = word in _BEFORE_STATEMENTS
    return bytes(made)


def program(lines: Iterable[tuple[int, bytes]]) -> bytes:
    return b"".join(
        (len(body) + 5 | number << 16).to_bytes(4, "little") + body + b"\0" for number, body in lines
    ) + bytes(2)


DIALECT = Dialect(
    characters=basic.CHARACTERS | {"↑": ord("^")},
    decode=charset.decode,
    escape=re.compile(f"{BYTE_ESCAPE}|{re.escape(JOIN)}", re.IGNORECASE),
    line_numbers=range(1, 0x10000),
    longest_line=255,
    room=43_533,
    overhead=5,
    tokens=tokens,
    program=program,
    lines=basic.lines,
    tail=basic.tail,
    load=header.BASIC_START,
    plain=header.unscrambled,
)
