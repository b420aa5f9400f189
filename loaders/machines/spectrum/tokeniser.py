"""Sinclair BASIC from text, as the 128K's editor takes a typed line: a keyword is a word that stands by itself."""

import re
from collections.abc import Iterable

from loaders.machines.basic.dialect import ESCAPED, Dialect, LineError, Remark, any_of, stored, whole_number
from loaders.machines.spectrum import basic, charset, escapes, numbers

_CODES = {word.replace(" ", ""): code for code, word in basic.KEYWORDS.items()}
_CODES |= {"RANDOMISE": _CODES["RANDOMIZE"]}
_THEN, _LET = _CODES["THEN"], _CODES["LET"]
_ONLY_128K = {_CODES["SPECTRUM"], _CODES["PLAY"]}
_COMMANDS = set(range(basic.DEF_FN, 0x100)) | _ONLY_128K
_ONLY_COMMANDS = _COMMANDS - {_CODES[word] for word in ("INK", "PAPER", "FLASH", "BRIGHT", "INVERSE", "OVER", "DATA")}
_ONE_LETTER_AFTER = {_CODES[word]: "a loop's counter" for word in ("FOR", "NEXT")}
_ONE_LETTER_AFTER |= {_CODES[word]: "a function" for word in ("FN", "DEFFN")}
_FLAGS = re.IGNORECASE | re.ASCII | re.DOTALL
_KEYWORD = re.compile(
    rf"(?:OPEN|CLOSE) *#|{any_of(word for word in _CODES if not word[-1].isalpha())}"
    rf"|(?:GO *TO|GO *SUB|DEF *FN|{any_of(word for word in _CODES if word.isalpha())})(?![A-Z])",
    _FLAGS,
)
_ITEM = re.compile(rf'(?P<string>"[^"]*"?)|(?P<name>[A-Z][A-Z0-9]*\$?)|(?P<number>{basic.DIGITS})|.', _FLAGS)
_SKIPPED = re.compile("(?: |[\u0110-\u0115].)*", _FLAGS)
"""This matches the spaces and colours that the ROM passes over before it puts in a number's five bytes."""
_BINARY = re.compile(f"(?:{_SKIPPED.pattern}[01])*", _FLAGS)
_VALUE = chr(ESCAPED + basic.NUMBER)


class _Line:
    def __init__(self, codes: str, remark: Remark) -> None:
        self.codes, self.remark = codes, remark
        self.made, self.at = bytearray(), 0
        self.starts_statement, self.in_parameters = True, False
        self.last_keyword = 0

    def keyword_at(self, at: int) -> tuple[int, int] | None:
        """Return the code of a keyword that starts here, and its end.

        Where no command can be, `stop` or `new` is a name.
        """
        if not (match := _KEYWORD.match(self.codes, at)):
            return None
        code = _CODES[match[0].upper().replace(" ", "")]
        is_name = code in _ONLY_128K or (code in _ONLY_COMMANDS and not match[0].isupper())
        return None if is_name and not self.starts_statement else (code, match.end())

    def is_listed_space(self, at: int) -> bool:
        """Return whether this is a space that LIST puts before a keyword, and so is not stored."""
        keyword = self.codes.startswith(" ", at) and self.keyword_at(at + 1)
        return bool(keyword and basic.spaces(keyword[0])[0])

    def copy(self, end: int) -> None:
        self.made += stored(self.codes[self.at : end])
        self.at = end

    def add_value(self, value: bytes) -> None:
        skipped = _SKIPPED.match(self.codes, self.at)
        end = skipped.end() if skipped else self.at
        self.copy(end - (end > self.at and self.is_listed_space(end - 1)))
        if not self.codes.startswith(_VALUE, self.at):
            self.made += bytes([basic.NUMBER]) + value

    def add_keyword(self, code: int, end: int) -> None:
        if self.last_keyword == _LET and self.made[-1] == _LET:
            self.remark(self.at, f"{basic.KEYWORDS[code]} is a keyword, and cannot name a variable")
        is_spelled = ord(self.codes[self.at]) < ESCAPED
        self.made.append(code)
        self.at = end + (is_spelled and basic.spaces(code)[1] and self.codes.startswith(" ", end))
        self.starts_statement, self.in_parameters, self.last_keyword = code == _THEN, code == basic.DEF_FN, code
        if code == basic.REM:
            self.copy(len(self.codes))
        elif code == basic.BIN and is_spelled and (digits := _BINARY.match(self.codes, self.at)):
            value = whole_number(re.sub("[^01]", "", digits[0]), 2, 0xFFFF, self.at)
            self.copy(digits.end())
            self.add_value(numbers.nearest(float(value)))

    def needs_one_letter(self, name: re.Match[str]) -> str:
        """Return what a name stands for, if that is anything but a plain number, which alone may have a long one."""
        follows = _ONE_LETTER_AFTER.get(self.last_keyword) if self.made.endswith(bytes([self.last_keyword])) else None
        is_array = self.codes[name.end() :].lstrip(" ").startswith("(")
        return "a string" if name[0].endswith("$") else follows or ("an array" if is_array else "")

    def add_item(self, item: re.Match[str]) -> None:
        start = self.at
        if self.starts_statement and item["name"]:
            self.remark(start, f"a statement must start with a keyword, such as LET, and {item[0][:20]} is none")
        elif item["name"] and len(item[0].rstrip("$")) > 1 and (what := self.needs_one_letter(item)):
            self.remark(start, f"a Spectrum calls {item[0][:20]} nonsense: the name of {what} is one letter")
        if item["string"] and item[0].count('"') == 1:
            self.remark(start, "the string has no closing quote")
        self.copy(item.end())
        if item["number"]:
            try:
                self.add_value(numbers.typed(item[0]))
            except OverflowError:
                raise LineError(start, "the number is out of range: the most is 1.7E+38") from None
        elif item["name"] and self.in_parameters and not self.codes[self.at :].lstrip(" ").startswith("("):
            self.add_value(basic.PARAMETER[1:])
        self.in_parameters &= item[0] not in ")=:"
        self.starts_statement = item[0] == ":" or (self.starts_statement and item[0] == " ")

    def add_escaped(self, code: int) -> None:
        if code in basic.KEYWORDS:
            self.add_keyword(code, self.at + 1)
        elif chr(code).isalpha() and code < 128:  # With its first letter in an escape, a name is never a keyword.
            name = _ITEM.match(chr(code) + self.codes[self.at + 1 :])
            self.copy(self.at + (name.end() if name else 1))
            self.starts_statement = False
        else:
            size = len(basic.PARAMETER) if code == basic.NUMBER else 1
            size += code in basic.CONTROLS
            size += basic.CONTROLS.get(code) in ("AT", "TAB")
            self.copy(self.at + 1)
            while (size := size - 1) and self.codes[self.at : self.at + 1] >= chr(ESCAPED):
                self.copy(self.at + 1)

    def tokens(self) -> bytes:
        while item := _ITEM.match(self.codes, self.at):
            may_be_keyword = item["name"] or item[0] in " <>"
            if may_be_keyword and (keyword := self.keyword_at(self.at + self.is_listed_space(self.at))):
                self.add_keyword(*keyword)
            elif (code := ord(item[0][0])) >= ESCAPED:
                self.add_escaped(code - ESCAPED)
            else:
                self.add_item(item)
        return bytes(self.made)


def program(lines: Iterable[tuple[int, bytes]]) -> bytes:
    return b"".join(basic.Line.build({"number": number, "data": body + bytes([basic.ENTER])}) for number, body in lines)


DIALECT = Dialect(
    characters=basic.CHARACTERS | {"`": basic.CHARACTERS["£"], "↑": ord("^")},
    decode=charset.decode,
    escape=escapes.ESCAPE,
    unescape=escapes.unescape,
    line_numbers=range(10_000),
    longest_line=None,
    room=41_472,
    overhead=5,
    tokens=lambda codes, remark: _Line(codes, remark).tokens(),
    program=program,
    lines=basic.lines,
    tail=basic.tail,
)
