"""Sinclair BASIC as text. What has no character, such as a colour code or a user graphic, is shown in braces."""

from collections.abc import Iterator

from construct import Int16ub, Int16ul

from loaders.common.fields import sized
from loaders.common.file import File
from loaders.host.names import braced
from loaders.machines.spectrum import charset

Line = sized(Int16ul, "number" / Int16ub)

_WORDS = """RND INKEY$ PI FN POINT SCREEN$ ATTR AT TAB VAL$ CODE VAL LEN SIN COS TAN ASN ACS ATN LN EXP INT SQR SGN ABS
PEEK IN USR STR$ CHR$ NOT BIN OR AND <= >= <> LINE THEN TO STEP DEF_FN CAT FORMAT MOVE ERASE OPEN_# CLOSE_# MERGE VERIFY
BEEP CIRCLE INK PAPER FLASH BRIGHT INVERSE OVER OUT LPRINT LLIST STOP READ DATA RESTORE NEW BORDER CONTINUE DIM REM FOR
GO_TO GO_SUB INPUT LOAD LIST LET PAUSE NEXT POKE PRINT PLOT RUN SAVE RANDOMIZE IF CLS DRAW CLEAR RETURN COPY"""
KEYWORDS = {code: word.replace("_", " ") for code, word in enumerate(["SPECTRUM", "PLAY", *_WORDS.split()], 0xA3)}
NUMBER, ENTER = 0x0E, 0x0D
"""A number's digits are followed by this code and its five-byte value."""
_CONTROLS = dict(enumerate(["INK", "PAPER", "FLASH", "BRIGHT", "INVERSE", "OVER", "AT", "TAB"], 0x10))
_GRAPHICS, _RND, _FN, _OR = 0x90, 0xA5, 0xA8, 0xC5


def _keyword(code: int, after_space: bool) -> str:
    """With the spaces that the ROM puts round it."""
    word = KEYWORDS[code]
    before = (code >= _OR or code < _RND) and word[0].isalpha() and not after_space
    after = not _RND <= code < _FN and (word[-1].isalpha() or word[-1] == "$")
    return " " * before + word + " " * after


def _text(raw: bytes) -> str:
    parts, at, quoted = [""], 0, False
    while at < len(raw):
        code = raw[at]
        at += 1
        quoted ^= code == ord('"')
        if code == NUMBER and not quoted:
            at += 5
        elif code in _CONTROLS:
            count = 2 if _CONTROLS[code] in ("AT", "TAB") else 1
            parts.append(f"{{{_CONTROLS[code]} {','.join(map(str, raw[at : at + count]))}}}")
            at += count
        elif code >= _RND or (code in KEYWORDS and not quoted):  # In a string, the 128K's two words are graphics.
            parts.append(_keyword(code, parts[-1].endswith(" ")))
        elif code >= _GRAPHICS:
            parts.append(f"{{UDG {chr(ord('A') + code - _GRAPHICS)}}}")
        else:
            parts.append(braced(charset.decode(bytes([code]))))
    return "".join(parts).strip(" ")


def lines(file: File) -> Iterator[str]:
    program, at = file.data[: file.variables or None], 0
    while at + 4 <= len(program) and program[at] < 0x40:  # A variable starts with a byte of 40h or more.
        line = Line.parse(program[at:])
        yield f"{line.number} {_text(line.data.removesuffix(bytes([ENTER])))}"
        at += 4 + line.length
