"""A release is three files in a row: a loader, the picture, the game. This is how they are sealed and recognised.

The game file is Z80 code, a header, a body, and a 16-bit sum that the MSX's loader checks. In format 1 the code is the
program and the body the pack of assets. In format 2 the body holds both, crunched, and the code expands them.
"""

import re
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from construct import Byte, Const, ConstructError, Int16ul, Int32ul, Struct

import loaders
from loaders import File, FileType, FormatError, Machine, find_screen
from milenio.assets.model import Assets
from milenio.release import pack
from milenio.release.crunch import crunch, expand

if TYPE_CHECKING:
    from numpy.typing import NDArray

FORMAT = 2
MAGIC = b"MILENIO\x1a"
SIGNATURE = b"MILENIO 1987-2000"
"""The text that each loader holds, by which it is recognised."""
COMPRESSED = b"\xc9MLZ"
"""Opens a picture that holds a compressed copy of video memory. Its first byte is a return, in case it is run."""
_LARGEST_LOADER = 2048
"""Bytes. The game's file may hold the signature too, and is far larger."""
Header = Struct(
    Const(MAGIC), "format" / Byte, "loader" / Int32ul, "picture" / Int32ul, "length" / Int16ul, "game" / Int32ul
)
"""Its three CRC-32s cover each file's addresses and bytes; the game's leaves out itself and the closing sum."""
_CRC_AT = Header.sizeof() - 4
BODY_LENGTH_AT = _CRC_AT - 2


class Payload(NamedTuple):
    """What a loader is told of the files that follow it."""

    picture: File
    game_end: int
    """The first address after the game file."""


class Recipe(NamedTuple):
    """How one machine's files are made."""

    palette: Sequence[tuple[int, int, int]]
    loader: Callable[[bool, Payload], File]
    """Makes the loader's file; the flag asks for a disk's."""
    picture: Callable[["NDArray[np.uint8]"], File]
    """Makes the picture's file from the loading screen's pixels."""
    game: File
    """The name and addresses of the game file."""
    top: int
    """The first address that the game file must not reach."""
    variables: int
    """Where the Z80 game's variables start. The expanded game must end below them."""
    stack: int
    sources: tuple[str, ...]
    """The machine's own files in native/."""
    constants: Mapping[str, int | bytes]
    """The constants that those files are compiled with."""
    baud: int | None = None


class Damaged(ValueError):
    pass


class TooNew(ValueError):
    pass


def _crc(file: File, data: bytes | None = None) -> int:
    """Return the CRC-32 of a file's bytes, and for code its addresses. Where BASIC loads depends on the machine."""
    addresses = f"{file.load or 0} {file.exec or 0} " if file.type == "code" else ""
    return zlib.crc32(addresses.encode() + (file.data if data is None else data))


def _sum(picture: File, game: bytes) -> bytes:
    return ((sum(picture.data) + sum(game)) % 0x10000).to_bytes(2, "little")


def crunched(program: bytes, assets: bytes) -> tuple[bytes, int]:
    """Return the game file's body, and how many bytes of memory it takes to expand it."""
    stream, room = crunch(program + assets)
    return len(program).to_bytes(2, "little") + stream, room


def sealed(loader: File, picture: File, game: File, body: bytes) -> File:
    """Return the game file, from one that holds only its code."""
    fields = {"format": FORMAT, "loader": _crc(loader), "picture": _crc(picture), "length": len(body), "game": 0}
    head = game.data + Header.build(fields)[:_CRC_AT]
    data = head + Int32ul.build(_crc(game, head + body)) + body
    return replace(game, data=data + _sum(picture, data))


def sealed_size(code: bytes, body: bytes) -> int:
    return len(code) + int(Header.sizeof()) + len(body) + 2


def in_memory(game: File) -> bytes:
    """Return the program and the pack, as they lie once a sound game file of format 2 has expanded itself."""
    return expand(game.data[game.data.index(MAGIC) + Header.sizeof() + 2 :])


def is_loader(file: File) -> bool:
    return SIGNATURE in file.data and len(file.data) < _LARGEST_LOADER


def loader_parameters(loader: File) -> bytes:
    """Return what the build put after a loader's signature. The earliest loaders have nothing there."""
    return loader.data.partition(SIGNATURE)[2]


def is_game(file: File) -> bool:
    return MAGIC in file.data


def is_ours(files: Sequence[File]) -> bool:
    """Return whether any of these was part of a release, damaged or not."""
    return any(is_loader(file) or is_game(file) for file in files)


def unpacked(file: File) -> File:
    """A compressed picture as the dump of video memory that it stands for. Any other file as it is."""
    return (file.data.startswith(COMPRESSED) and find_screen([file], Machine.MSX)) or file


def _as_on_tape(loader: File) -> File:
    """Return a loader as it was before `convert` moved it to a disk, which gave its LOADs their names."""
    if loader.type is FileType.BASIC and loader.machine and loader.stored:
        with suppress(FormatError):
            text = re.sub(r'LOAD "[^"]*"', 'LOAD ""', loaders.listing(loader, exact=True))
            return loaders.tokenise(text, loader.machine)
    return loader


def assets_in(files: Sequence[File]) -> Assets:
    """Return the assets of a whole, sound release among these files. Nothing of the program is run."""
    game = next(filter(is_game, files), None)
    if game is None:
        raise Damaged("the game's file is missing")
    at = game.data.index(MAGIC)
    try:
        header = Header.parse(game.data[at:])
    except ConstructError as error:
        raise Damaged("the game's file is cut short") from error
    body = game.data[at + Header.sizeof() :][: header.length]
    if _crc(game, game.data[: at + _CRC_AT] + body) != header.game:
        raise Damaged("the game's file fails its checksum")
    if header.format > FORMAT:
        raise TooNew(f"it is in format {header.format}, and this release knows up to {FORMAT}")
    crcs = {_crc(file): file for file in (*files, *map(_as_on_tape, filter(is_loader, files)))}
    for part in ("loader", "picture"):
        if header[part] not in crcs:
            raise Damaged(f"the {part} is missing, or fails its checksum")
    end = at + Header.sizeof() + header.length
    if game.data[end : end + 2] != _sum(crcs[header.picture], game.data[:end]):
        raise Damaged("the game's file fails its checksum")
    try:
        return pack.decode(body if header.format < 2 else expand(body[2:])[int.from_bytes(body[:2], "little") :])
    except ValueError as error:
        raise Damaged(f"the game's assets make no sense: {error}") from error
