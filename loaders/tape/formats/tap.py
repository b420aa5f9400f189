"""TAP: the Spectrum ROM's blocks, each after its length. It has no signature, so it is told by its structure."""

import io
from collections.abc import Iterable
from dataclasses import replace
from functools import reduce
from operator import xor

from construct import Int16ul

from loaders import limits
from loaders.common.fields import sized
from loaders.common.file import Machine
from loaders.tape.formats.tzx import blocks as tzx_blocks
from loaders.tape.formats.tzx import reader as tzx
from loaders.tape.model import Block, BlockList, place

Entry = sized(Int16ul)
PAUSE = 1000
"""Milliseconds after each block. The file does not say."""


def looks_like(content: bytes) -> bool:
    """Whether it opens with a header, has a block whose checksum holds, or is just a few blocks from end to end."""
    offset = 0
    for _ in range(16):
        length = int.from_bytes(content[offset : offset + 2], "little")
        data = content[offset + 2 : offset + 2 + length]
        offset += 2 + length
        if length == 19 and data[:1] == b"\0" and data[1:2] < b"\4":
            return True
        if offset > len(content):
            return False
        if (any(data) and length > 2 and reduce(xor, data) == 0 and data[0] in (0, 255)) or (
            offset == len(content) and any(content)
        ):
            return True
    return False


def block(data: bytes, pause: int = PAUSE) -> Block:
    return tzx.block(tzx_blocks.STANDARD, data=data, pause=pause)


def _check_count(content: bytes) -> None:
    """Every block takes over two seconds to play, so too many of them can be refused before any is parsed."""
    offset = count = 0
    while offset < len(content):
        count += 1
        limits.check(2 * count, limits.SECONDS, f"seconds of playing time by {place(count, offset)}")
        offset += 2 + int.from_bytes(content[offset : offset + 2], "little")


def read(content: bytes) -> BlockList:
    _check_count(content)
    block_list, stream = BlockList(machine=Machine.SPECTRUM), io.BytesIO(content)
    while (offset := stream.tell()) < len(content):
        if offset == len(content) - 1:
            block_list.fault(offset, "the file ends inside the block's length")
            break
        entry = Entry.parse_stream(stream)
        block_list.cut_short(offset, entry.missing)
        block_list.add(replace(block(entry.data), kind="data", offset=offset, cut=bool(entry.missing)))
    return block_list


def write(blocks: Iterable[bytes]) -> bytes:
    return b"".join(Entry.build({"data": data}) for data in blocks)
