"""The Spectrum's escapes: ours in braces, and those with a backslash that zmakebas and BASin made usual."""

import re

from loaders.machines.basic.dialect import BYTE_ESCAPE, LineError, any_of, whole_number
from loaders.machines.spectrum import basic, numbers

_KEYWORDS = {word: code for code, word in basic.KEYWORDS.items()}
_CONTROLS = {word: code for code, word in basic.CONTROLS.items()}
_SIGNS = {"\\": ord("\\"), "@": ord("@"), "*": basic.CHARACTERS["©"], "`": basic.CHARACTERS["£"]}
_HALVES = {" ": 0, "'": 1, ".": 4, ":": 5}
"""A block graphic's right half, as bits of its code. The left half's are one place higher."""
_BLOCKS = 0x80
_BASIN = re.compile(r" *(?:[IPBFOT][0-9]{1,3}|V[IN]|A[0-9]{1,3},[0-9]{1,3})", re.IGNORECASE)
"""BASin writes a control code as a letter and its arguments, and several may share a pair of braces."""
_BASIN_WORDS = {word[0]: word for word in ("INK", "PAPER", "BRIGHT", "FLASH", "OVER", "AT", "TAB")} | {"V": "INVERSE"}

ESCAPE = re.compile(
    rf"{BYTE_ESCAPE}|\{{(?P<keyword>{any_of(_KEYWORDS)})\}}|\{{=(?P<value>-?{basic.DIGITS})\}}"
    rf"|\{{(?P<control>{any_of([*_CONTROLS, 'UDG'])}) (?P<arguments>[^{{}}]{{0,20}})\}}"
    r"|\\(?:(?P<graphic>[A-U])|(?P<block>[ '.:]{2})|(?P<sign>[\\@*`])|\{(?P<code>0X[0-9A-F]{1,9}|[0-9]{1,9})\}"
    rf"|#(?P<decimal>[0-9]{{3}})|\{{(?P<basin>(?:{_BASIN.pattern})+)\}})",
    re.IGNORECASE | re.ASCII,
)


def _graphic(letter: str, at: int) -> bytes:
    if not re.fullmatch("[A-Ua-u]", letter):
        raise LineError(at, "the user graphics go from {UDG A} to {UDG U}")
    return bytes([basic.GRAPHICS + ord(letter.upper()) - ord("A")])


def _control(word: str, arguments: list[str], at: int) -> bytes:
    wanted = 2 if word in ("AT", "TAB") else 1
    if word == "TAB" and len(arguments) == 1:
        arguments.append("0")
    if len(arguments) != wanted or not all(re.fullmatch("[0-9]+", argument) for argument in arguments):
        raise LineError(at, f"write this as {{{word} {','.join('N' * wanted)}}}, with N from 0 to 255")
    return bytes([_CONTROLS[word], *(whole_number(argument, 10, 255, at) for argument in arguments)])


def unescape(match: re.Match[str]) -> bytes:
    at = match.start()
    if word := match["keyword"]:
        return bytes([_KEYWORDS[word.upper()]])
    if value := match["value"]:
        try:
            return bytes([basic.NUMBER]) + numbers.nearest(float(value))
        except OverflowError:
            raise LineError(at, "the number is out of range: the most is 1.7E+38") from None
    if word := (match["control"] or "").upper():
        arguments = match["arguments"].replace(" ", "")
        return _graphic(arguments, at) if word == "UDG" else _control(word, arguments.split(","), at)
    if decimal := match["decimal"]:
        return bytes([whole_number(decimal, 10, 255, at)])
    if controls := (match["basin"] or "").upper().replace("VI", "V1").replace("VN", "V0"):
        found = re.findall(r"([A-Z])([0-9,]+)", controls)
        return b"".join(_control(_BASIN_WORDS[letter], arguments.split(","), at) for letter, arguments in found)
    if block := match["block"]:
        return bytes([_BLOCKS | _HALVES[block[0]] << 1 | _HALVES[block[1]]])
    if code := (match["code"] or "").upper():
        return bytes([whole_number(code.removeprefix("0X"), 16 if "X" in code else 10, 255, at)])
    return bytes([_SIGNS[match["sign"]]]) if match["sign"] else _graphic(match["graphic"], at)
