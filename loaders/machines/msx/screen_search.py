"""Finding a loading screen inside a program, by the calls that copy it to video memory, or by how it looks."""

import re
import zlib
from collections.abc import Iterator

import numpy as np

from loaders.common.compression import decompress
from loaders.common.file import File
from loaders.machines.msx.video import MsxScreen

_NAMES, _COLOURS, _END, _TABLE_BYTES = 0x1800, 0x2000, 0x3800, 0x1800
_IN_ORDER = bytes(range(256)) * 3
_NO_SPRITES, _WHITE_ON_BLACK, _NEXT_ROW = b"\xd0", b"\xf1", 256
_MOST_EXTRA = 0x1000 + 256
"""Bytes besides the two tables: the rest of video memory, and a routine."""
_FAR, _LEAST_VARIETY = 100, 0.1
"""Pixels this far apart show how often they are equal by chance. A tenth must differ, or the screen is blank."""
_LEAST_LIKENESS = 0.2
"""Dithered pictures reach 0.25, and the programs on 17 real tapes 0.11 at most."""
_AS_GOOD = 0.9
"""The share of the best likeness that a few wrong cells leave."""
COMPRESSED = b"\xc9MLZ"
"""Opens a compressed copy of video memory. Its first byte is a return, in case it is run."""
_COPY = re.compile(rb"((?:[\x01\x11\x21]..){3})[\xf3\xfb]?[\xcd\xc3]\x5c\x00", re.DOTALL)
"""LD BC, LD DE and LD HL in any order, and then the BIOS's LDIRVM, which copies BC bytes from HL to DE."""
_BC, _DE, _HL = 0x01, 0x11, 0x21
_LEAST_COPIED = _TABLE_BYTES
"""All the patterns, if not their colours. A game's own tiles are fewer, or copied from one place thrice."""


def _by_copies(file: File, load: int) -> bytes | None:
    """Video memory after the file's first large copy to each place, or None if that is no whole picture."""
    copies: dict[int, tuple[int, int]] = {}
    for match in _COPY.finditer(file.data):
        loads = {match[1][at]: int.from_bytes(match[1][at + 1 : at + 3], "little") for at in (0, 3, 6)}
        if len(loads) == 3:
            start, target, size = loads[_HL] - load, loads[_DE], loads[_BC]
            if _TABLE_BYTES // 3 <= size <= MsxScreen.SIZE - target and 0 <= start <= len(file.data) - size:
                copies.setdefault(target, (start, size))
    memory = bytearray(bytes(_NAMES) + _IN_ORDER.ljust(_COLOURS - _NAMES, _NO_SPRITES)).ljust(
        MsxScreen.SIZE, _WHITE_ON_BLACK
    )
    for target, (start, size) in copies.items():
        memory[target : target + size] = file.data[start : start + size]
    return bytes(memory[:_END]) if sum(size for _, size in set(copies.values())) >= _LEAST_COPIED else None


def _likeness(memory: bytes) -> float:
    """From 0 for tiles in no order, to 1 for a picture whose lines run on from each row of cells into the next."""
    pixels = MsxScreen(memory).picture().pixels
    above, below = pixels[7:-1:8], pixels[8::8]
    by_chance = np.mean(above == np.roll(below, _FAR, axis=1))
    return float((np.mean(above == below) - by_chance) / (1 - by_chance)) if by_chance < 1 - _LEAST_VARIETY else 0


def _bitmap(patterns: bytes, colours: bytes) -> bytes:
    return patterns + _IN_ORDER.ljust(_COLOURS - _NAMES, _NO_SPRITES) + colours


def _by_content(data: bytes) -> Iterator[bytes]:
    """Video memory for each way in which the two tables could lie in a file that holds little else."""
    if not 0 <= len(data) - 2 * _TABLE_BYTES <= _MOST_EXTRA:
        return
    raw = np.frombuffer(data, np.uint8)
    runs_on = raw[: -_NEXT_ROW + 7] == raw[_NEXT_ROW - 7 :]  # A cell's last line, and the first of the cell below.
    phase = (max(range(8), key=lambda line: np.mean(runs_on[line::8])) + 1) % 8
    for gap in (_TABLE_BYTES, _COLOURS):
        for start in range(phase, len(data) - gap - _TABLE_BYTES + 1, 8):
            tables = data[start : start + _TABLE_BYTES], data[start + gap : start + gap + _TABLE_BYTES]
            yield from (_bitmap(*tables), _bitmap(*reversed(tables)))


def _likeliest(memories: list[bytes]) -> bytes | None:
    """Return the picture among these, or None.

    One shifted by a cell looks as good, but takes in code, which packs badly.
    """
    likeness = list(map(_likeness, memories))
    enough = max(max(likeness, default=0) * _AS_GOOD, _LEAST_LIKENESS)
    good = (memory for memory, score in zip(memories, likeness, strict=True) if score >= enough)
    return min(good, key=lambda memory: len(zlib.compress(memory)), default=None)


def hidden_screen(file: File) -> File | None:
    """Return the screen that a file carries, as a plain dump of video memory; or None.

    Of compressed ones, only our own are found.
    """
    if file.data.startswith(COMPRESSED):
        best: bytes | None = decompress(file.data[len(COMPRESSED) :]).ljust(_END, b"\0")[:_END]
    else:
        copied = _by_copies(file, file.load) if file.load else None
        best = _likeliest([copied] if copied else [])
        if not best and (best := _likeliest(list(_by_content(file.data)))):
            # Either table alone may look like a picture. The patterns are the one with more different bytes.
            best = _bitmap(*sorted((best[:_TABLE_BYTES], best[_COLOURS:]), key=lambda table: -len(set(table))))
    return File(file.name, best, load=MsxScreen.ADDRESS, ok=file.ok, machine=file.machine) if best else None
