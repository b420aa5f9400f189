"""TAP: the Spectrum ROM's blocks, each after its length. It has no signature, so it is told by its structure."""

import io
from dataclasses import replace
from functools import reduce
from operator import xor

from construct import Int16ul

from loaders import limits
from loaders.common.fields import sized
from loaders.common.file import Machine
from loaders.common.loss import Ledger
from loaders.common.match import Match
from loaders.tape.model import Block, BlockList, DecodedTape, place
from loaders.tape.record import Record
from loaders.tape.timing import ROM_DATA, ROM_HEADER, has_rom_timing

Entry = sized(Int16ul)
_PAUSE = 1
"""Seconds after each block. The file does not say."""
_STANDARD = ("data", "standard speed data")
_TELLING_BLOCKS = 16
"""How many are looked at. Other data seldom has lengths that add up for so long."""


def looks_like(content: bytes) -> bool:
    """Whether it opens with a header, has a block whose checksum holds, or is just a few blocks from end to end."""
    offset = 0
    for _ in range(_TELLING_BLOCKS):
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


def _check_count(content: bytes) -> None:
    """Every block takes over two seconds to play, so too many of them can be refused before any is parsed."""
    offset = count = 0
    while offset < len(content):
        count += 1
        limits.check(2 * count, limits.LONGEST_TAPE, f"seconds of playing time by {place(count, offset)}")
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
        block_list.add(
            replace(Block.from_data(entry.data, pause=_PAUSE), kind="data", offset=offset, cut=bool(entry.missing))
        )
    return block_list


def match(content: bytes) -> Match:
    return Match.STRUCTURE if looks_like(content) else Match.NO


def write(tape: DecodedTape, ledger: Ledger) -> bytes:
    def fits(record: Record) -> bool:
        whole = len(record.data) <= 0xFFFF and (not record.spare or bool(record.ok))
        return record.machine is Machine.SPECTRUM and has_rom_timing(record) and whole

    played = (tape.block_list.blocks[index] for index in tape.block_list.playing)
    blocks = [block for block in played if block.count > 1 or block.unplayable]
    if all(
        block.kind in _STANDARD and block.timing in (ROM_HEADER, ROM_DATA) and len(block.data or b"") <= 0xFFFF
        for block in blocks
    ):
        contents = [block.data or b"" for block in blocks]  # Empty blocks too, which the signal cannot show.
    else:
        holds = "whole bytes at the speed of the Spectrum's ROM"
        contents = [record.data for record in tape.records_for("TAP", holds, fits, ledger)]
    return b"".join(Entry.build({"data": data}) for data in contents)
