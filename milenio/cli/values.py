"""The values that flags take. Each function returns one from its text, or says what a right one looks like."""

import re
from argparse import ArgumentTypeError

from loaders import Machine


def machine(text: str) -> Machine:
    try:
        return Machine(text)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not msx, spectrum or cpc") from None


def address(text: str) -> int:
    hexadecimal = re.fullmatch(r"(?:0x|&h?|\$|#)([0-9a-f]{1,4})|0?([0-9a-f]{1,4})h", text.lower())
    if hexadecimal:
        return int(hexadecimal[1] or hexadecimal[2], 16)
    if not re.fullmatch(r"[0-9]{1,5}", text) or int(text) > 0xFFFF:
        raise ArgumentTypeError(f"{text!r} is not an address such as 32768, 0x8000, &8000 or 8000h")
    return int(text)


def count(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text) or not int(text):
        raise ArgumentTypeError(f"{text!r} is not a number from 1 up")
    return int(text)


def line(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,4}", text):
        raise ArgumentTypeError(f"{text!r} is not a line number from 0 to 9999")
    return int(text)


def spans(text: str) -> list[tuple[int, int | None]]:
    parts = [re.fullmatch(r"([0-9]{1,9})(-([0-9]{1,9})?)?", part.strip()) for part in text.split(",")]
    found = [(int(m[1]), int(m[3]) if m[3] else None if m[2] else int(m[1])) for m in parts if m]
    if len(found) < len(parts) or any(last is not None and last < first for first, last in found):
        raise ArgumentTypeError(f"{text!r} is not a list of blocks such as 2-5 or 1,3,7-")
    return found


def names(text: str) -> list[str]:
    if not all(listed := [name.strip() for name in text.split(",")]):
        raise ArgumentTypeError(f"{text!r} is not a list of files such as GAME.BAS,GAME.BIN or '#1,#3'")
    return listed


def inks(text: str) -> list[int]:
    if not re.fullmatch(r"[0-9]{1,2}(, ?[0-9]{1,2})*", text):
        raise ArgumentTypeError(f"{text!r} is not a list of inks such as 0,26,6,24")
    return [int(ink) for ink in text.split(",")]


def time(text: str) -> float:
    if not re.fullmatch(r"[0-9]{1,6}(:[0-5][0-9]){0,2}(\.[0-9]{1,9})?", text):
        raise ArgumentTypeError(f"{text!r} is not a time such as 95, 1:35 or 1:35.25")
    return sum(float(part) * 60.0**place for place, part in enumerate(reversed(text.split(":"))))


def channel(text: str) -> int:
    if not re.fullmatch(r"left|right|[1-8]", text.lower()):
        raise ArgumentTypeError(f"{text!r} is not left, right or a number from 1 to 8")
    return {"left": 1, "right": 2}.get(text.lower()) or int(text)
