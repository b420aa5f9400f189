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
from loaders.messages import Place
from loaders.sentences import Text
from loaders.tape.model import Block, BlockList, DecodedTape
from loaders.tape.record import Record
from loaders.tape.timing import ROM_DATA, ROM_HEADER, has_rom_timing

Entry = sized(Int16ul)
_PAUSE = 1
"""The file has no pauses, so each block is given this many seconds, as the ROM gives a header."""
_STANDARD = ("data", "standard speed data")
_TELLING_BLOCKS = 16
"""This many blocks are looked at, since other data seldom has lengths that add up for so long."""
_HEADER_BLOCK = 19
"""A header takes this many bytes, with its flag and its checksum."""


def match(content: bytes) -> Match:
    """Return how sure it is that these bytes are a TAP.

    One checksum holds by chance in every 256 tries, so good evidence is two things at once: a header's shape, a
    checksum that holds, or lengths that lead to the very end of the file. One of them alone is only a trace.
    """
    offset = evidence = 0
    for _ in range(_TELLING_BLOCKS):
        length = int.from_bytes(content[offset : offset + 2], "little")
        data = content[offset + 2 : offset + 2 + length]
        if length == _HEADER_BLOCK and data[:1] == b"\0" and data[1:2] < b"\4":
            evidence += 1 if offset else 2  # Those four bytes are as good as a signature, at a file's very start.
        offset += 2 + length
        if offset > len(content):
            break
        evidence += length > 2 and any(data) and data[0] in (0, 255) and reduce(xor, data) == 0
        if offset == len(content):
            evidence += any(content)
            break
    return Match.STRUCTURE if evidence > 1 else Match.BY_NAME if evidence else Match.NO


def _check_count(content: bytes) -> None:
    """Refuse too many blocks before any is parsed. Every block takes over two seconds to play."""
    offset = count = 0
    while offset < len(content):
        count += 1
        limits.PLAYING_TIME.check(2 * count, Place(block=count, offset=offset))
        offset += 2 + int.from_bytes(content[offset : offset + 2], "little")


def read(content: bytes) -> BlockList:
    _check_count(content)
    block_list, stream = BlockList(machine=Machine.SPECTRUM), io.BytesIO(content)
    while (offset := stream.tell()) < len(content):
        if offset == len(content) - 1:
            block_list.fault(offset, Text("the file ends inside the block's length"))
            break
        entry = Entry.parse_stream(stream)
        block_list.cut_short(offset, entry.missing)
        block_list.add(
            replace(
                Block.from_data(entry.data, pause=_PAUSE), kind=Text("data"), offset=offset, cut=bool(entry.missing)
            )
        )
    return block_list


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
        cause = Text("it is not whole bytes at the speed of the Spectrum's ROM, which are all that a TAP can hold")
        contents = [record.data for record in tape.records_for("TAP", cause, fits, ledger)]
    return b"".join(Entry.build({"data": data}) for data in contents)
