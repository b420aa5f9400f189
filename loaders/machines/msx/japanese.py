"""MSX BASIC with the Japanese machines' characters: kana in the upper half, and a few kanji among the graphics."""

import re
import unicodedata
from collections.abc import Iterator

from loaders.common.file import File
from loaders.machines.basic.dialect import Line, Piece, Warn, character_pieces, character_table
from loaders.machines.msx import basic, tokeniser

_NONE = "\0"
_HALF_WIDTH = bytes(range(0xA1, 0xDE)).decode("cp932")
"""The katakana have the codes that Shift JIS gives their narrow forms."""
_LETTERS = (
    "".join(map(chr, range(128))).replace("\\", "¥")
    + f"♠♥♣♦○●をぁぃぅぇぉゃゅょっ{_NONE}あいうえおかきくけこさしすせそ{_NONE}"
    + unicodedata.normalize("NFKC", _HALF_WIDTH)
    + f"゛゜たちつてとなにぬねのはひふへほまみむめもやゆよらりるれろわん{_NONE}{_NONE}"
)
_GRAPHICS = {
    bytes([1, code]): sign for code, sign in enumerate("月火水木金土日年円時分秒百千万π┴┬┤├┼│─┌┐└┘╳大中小", 0x41)
}
_MARKS = {"\u3099": b"\xde", "\u309a": b"\xdf"}
"""A voiced kana is the plain one, and then one of these as a character of its own."""
_CHARACTERS = character_table(_LETTERS)
_PIECES = character_pieces(_CHARACTERS)


def _compounds() -> Iterator[tuple[str, bytes]]:
    yield from ((sign, raw) for raw, sign in _GRAPHICS.items())
    yield from ((bytes([code]).decode("cp932"), bytes([code])) for code in range(0xA1, 0xE0))
    yield "\u3000", b"\xa0"
    for letter, code in _CHARACTERS.items():
        for mark, raw in _MARKS.items():
            if len(voiced := unicodedata.normalize("NFC", letter + mark)) == 1:
                yield voiced, bytes([code]) + raw


def _decode(raw: bytes) -> str:
    """Return a text as the machine shows it, with an escape for each code that has no character."""
    parts = re.findall(rb"\x01[\x41-\x5f]|.", raw, re.DOTALL)
    return "".join(_GRAPHICS.get(part) or (chr(part[0]) if part < b" " else _PIECES[part[0]].text) for part in parts)


def _lines(file: File, warn: Warn) -> Iterator[Line]:
    for number, pieces in basic.lines(file, warn):
        shown: list[Piece] = []
        for piece in pieces:
            if basic.is_literal(piece) and shown and (sign := _GRAPHICS.get(both := shown[-1].raw + piece.raw)):
                shown[-1] = Piece(both, sign)
            else:
                shown.append(_PIECES[piece.raw[0]] if basic.is_literal(piece) else piece)
        yield Line(number, shown)


DIALECT = tokeniser.DIALECT._replace(
    characters=_CHARACTERS | {"\\": ord("\\")},
    decode=_decode,
    compounds=dict(_compounds()),
    lines=_lines,
    host_encoding="cp932",
)
